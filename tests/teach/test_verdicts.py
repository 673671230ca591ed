"""Verdicts on answers that fool simplification, or sampling near the origin."""

# ruff: noqa: E501

import json
from fractions import Fraction

import pytest
import sympy

import symgd


def rows(table):
    return [
        tuple(part.strip() for part in line.split(" :: ")) for line in table.strip().split("\n")
    ]


# formula :: a right derivative by x :: a wrong one
PAIRS = rows(r"""
sqrt((x - 1e6)*(1000000.001 - x)) :: (1000000.0005 - x)/sqrt(x - 1e6)/sqrt(1000000.001 - x) :: 0
sqrt(-x^2 + 2001x - 1001000) :: (2001 - 2x)/(2sqrt(x - 1000)sqrt(1001 - x)) :: 1/(2sqrt(x - 1000))
log(x - 1e20) + log(1e20 + 1 - x) :: 1/|x - 1e20| - 1/|1e20 + 1 - x| :: 1/(x - 1e20)
asin(1e9*(x + 77.7)) :: 1e9/cos(asin(1e9*(x + 77.7))) :: 1e9/(1 - 1e18*(x + 77.7)^2)
acosh(-x - 5e8) :: -1/sqrt((x + 5e8)^2 - 1) :: 1/sqrt((x + 5e8)^2 - 1)
log(1e-12 - (x - pi)^2) :: 2(pi - x)/|1e-12 - (x - pi)^2| :: 2(3.14159265 - x)/(1e-12 - (x - pi)^2)
sqrt(sin(x) - 0.999999) :: sin(x + pi/2)/(2sqrt(sin(x) - 0.999999)) :: |cos(x)|/(2sqrt(sin(x) - 0.999999))
log(log(log(log(x)))) :: 1/|x log(x) log(log(x)) log(log(log(x)))| :: 1/(x log(x) log(log(x)))
log(log(x) - 100) :: 1/|x (log(x) - 100)| :: 1/(log(x) - 100)
log(1e-30 - x) + log(x) :: 1/|x| + 1/(x - 1e-30) :: 1/x + 1/(1e-30 - x)
sqrt(exp(x) - exp(900)) :: exp(x - log(2))/sqrt(exp(x) - exp(900)) :: exp(x/2)/2
log(x - 5000) + |sin(x)| :: 1/(x - 5000) + sin(2x)/(2|sin(x)|) :: 1/(x - 5000) + cos(x)
x^2 + exp(-1e6*(x - 123.456)^2) :: 2x - 2e6*(x - 123.456)/exp(1e6*(x - 123.456)^2) :: 2x
x + exp(-1e20*(x + sqrt(2))^2) :: 1 - 2e20*(x + 2^0.5)*exp(-1e20*(x + sqrt(2))^2) :: 1
x + exp(-5e4*x^2 + 3e7*x - 4.5e9) :: 1 - 1e5*(x - 300)*exp(-5e4*(x - 300)^2) :: 1
x + 1e-40*exp(-1e8*(x - 40)^2) :: 1 - 2e-32*(x - 40)*exp(-1e8*(x - 40)^2) :: 1
x + tanh(1e5*(x - 31)) :: 1 + 1e5/cosh(1e5*(x - 31))^2 :: 1
x + softplus(100*(x - 5000)) :: 1 + 100*sigmoid(100*(x - 5000)) :: 1
x + max(0, 1e-6 - |x - 42.42|) :: 1 - where(|x - 42.42| < 1e-6, sign(x - 42.42), 0) :: 1
x + relu(1e-8 - (x - 900)^2)^2 :: 1 - 4(x - 900)relu(1e-8 - (x - 900)^2) :: 1
x^2 :: 2x + relu(-x^2) :: 2x + exp(-1e9*(x - 613)^2)
x^2 :: where(x > 3, 2|x|, x + x) :: where(7.001 < x < 7.002, 0, 2x)
x^2 :: 2*x^2/x :: where(x == 4, 0, 2x)
x^2 :: 2cbrt(x^3) :: 2x + relu(x - 1e15)
x^2 :: 2log(exp(x)) :: 2exp(log(x))
x^2 :: 2sinh(asinh(x)) :: 2sqrt(x)^2
x^2 :: 2tan(atan(x)) :: 2x + 0*log(x + 1e5)
x^2 :: 2x*(sin(x)^2 + cos(x)^2) :: 2x*(|x| + x)/(|x| + x)
x^2 :: 2x*(cosh(x)^2 - sinh(x)^2) :: 2x*(sqrt(x^2) + x)/(sqrt(x^2) + x)
x^2 :: x + x + y - y :: 2x + 1e-300
x^2/2 :: 1000*atanh(tanh(x/1000)) :: 1000*atan(tan(x/1000))
sin(x)^2 + 1e-100*x :: sin(2x) + 1e-100 :: sin(2x)
sin(x)^2 + exp(-700)*x :: sin(2x) + exp(-700) :: sin(2x)
sin(x)^2 + x*exp(-x^2 - 500) :: sin(2x) + (1 - 2x^2)*exp(-x^2 - 500) :: sin(2x)
1e-200*sin(x)^2 :: 1e-200*sin(2x) :: 0
pi*x :: 4atan(1) :: 3.14159265358979323846264338327950288419716939937510582097494459230781640628
x/3 :: 1/3 :: 0.33333333333333333333333333333333333333333333333333333333333333333333
exp(x) :: cosh(x) + sinh(x) :: 1 + x + x^2/2 + x^3/6 + x^4/24 + x^5/120
(x + 1e60)^2 - 2e60*x :: 2|x|sign(x) :: 2x + 1
sqrt(x^2 + 1e80) - 1e40 :: sin(atan(x/1e40)) :: x/1e40
log(1 + exp(x)) :: 1 - 1/(1 + exp(x))*sign(exp(x)) :: where(x > 40, 1, sigmoid(x))
tanh(x) :: 4/(exp(|x|) + exp(-|x|))^2 :: where(|x| < 300, 1 - tanh(x)^2, 0)
log(cosh(x)) :: sign(x)*sqrt(1 - 1/cosh(x)^2) :: sqrt(1 - 1/cosh(x)^2)
log(x + sqrt(x^2 + 1)) :: 1/cosh(asinh(x)) :: 1/(x + sqrt(x^2 + 1))
(1 - cos(x))/x^2 :: (x sin(x) - 4sin(x/2)^2)/x^3 :: -x/12
exp(-1/x^2) :: 2exp(-1/x^2)/x^3*sign(x)^2 :: 2exp(-1/x^2)/|x|^3
exp(exp(exp(x))) :: exp(x + exp(x) + exp(exp(x))) :: exp(exp(x) + exp(exp(x)))
exp(x) + relu(x - 300) :: cosh(x) + sinh(x) + where(x > 300, 1, 0) :: cosh(x) + sinh(x)
|x - 1e7| :: (x - 1e7)/|x - 1e7| :: -1
|x| :: where(x >= 0, 1, -1) :: 1
relu(x) :: where(x > 0, 1, 0) :: where(x > 1e-20, 1, 0)
relu(x - 0.1) :: where(x >= 0.1, 1, 0) :: where(x >= 0.1000000001, 1, 0)
|x^2 - 2.0001x + 1.0001| :: (2x - 2.0001)sign(x - 1)sign(x - 1.0001) :: 2x - 2.0001
|(x - 3)^2 - 1e-14| :: 2(x - 3)sign((x - 3)^2 - 1e-14) :: 2(x - 3)
max(x, x) + |x - x| :: 1 :: 0.5
sqrt(relu(x)) :: where(x > 0, 1/(2sqrt(x)), 0) :: 1/(2sqrt(x))
max(0, max(0, x)) :: (1 + sign(x))/2 :: where(x > 0, 1, 0.5)
min(x^2, 1e6) :: where(|x| < 1000, 2x, 0) :: 2x
where(|x| <= 1, x^2/2, |x| - 1/2) :: max(-1, min(1, x)) :: min(1, x)
where(x > 0, x log(x), 0) :: where(x > 0, 1 + log(x), 0) :: 1 + log(x)
x*floor(x) :: ceil(x) - 1 + where(x == floor(x), 1, 0) :: floor(x + 1e-9)
x*floor(x/1000) :: -ceil(-x/1000) :: where(x < 0, -1, 0)
acos(cos(x/500)) :: sign(sin(x/500))/500 :: sign(x)/500
sqrt(1 - cos(x)) :: sin(x)/(2sqrt(2)|sin(x/2)|) :: cos(x/2)/sqrt(2)
sqrt(x^2 + 2000x + 1e6) :: sign(x + 1000) :: 1
log(-x) :: -1/|x| :: -1/x
sqrt(-x)^3 :: -1.5sqrt(|x|) :: -1.5sqrt(x)
log(x^2 - 1) :: 1/(x - 1) + 1/(x + 1) :: 2x/(sqrt(x - 1)*sqrt(x + 1))^2
sqrt(x^2 - 1e4) :: sign(x)/sqrt(1 - 1e4/x^2) :: 1/sqrt(1 - 1e4/x^2)
acos(1/x) :: 1/(|x|sqrt(x^2 - 1)) :: 1/(x sqrt(x^2 - 1))
x^(1/3) :: 1/(3cbrt(x^2)) :: 0.3333*x^(-2/3)
cbrt(x) :: x^(-2/3)/3 :: x^(-1/3)/3
(x^2)^(1/3) :: 2/(3cbrt(x)) :: 2/(3|x|^(1/3))
x^n :: n*exp((n - 1)*log(x)) :: n*x^n
x^(1/x) :: x^(1/x - 2)*log(e/x) :: x^(1/x - 1)/x
log10(x) + log2(x) :: log10(e)/x + log2(e)/x :: 2/x
erf(x) :: exp(-x^2)/sqrt(pi/4) :: exp(-x^2)
sec(x) + csc(x) + cot(x) :: sin(x)/cos(x)^2 - 1/(1 - cos(x)) :: sec(x)tan(x) + csc(x)cot(x) - csc(x)^2
sin(1e6*x) :: 1e6*(1 - 2sin(5e5*x)^2) :: 1e6*cos(1000001x)
x^1000000 :: 1e6*x*|x|^999998 :: 1e6*|x|^999999
atan2(y, x) :: -sin(atan2(y, x))/hypot(x, y) :: -|y|/(x^2 + y^2)
hypot(x, y) :: cos(atan2(y, x)) :: 1/sqrt(1 + y^2/x^2)
log(x*y)*x :: 1 + log|x| + log|y| :: 1 + log(x) + log(y)
sqrt(1 - (x - 100)^2 - (y + 200)^2) :: (100 - x)/sqrt|1 - (x - 100)^2 - (y + 200)^2| :: |100 - x|/sqrt(1 - (x - 100)^2 - (y + 200)^2)
log(600x + 800y - x^2 - y^2 - 249999.99) :: (600 - 2x)/|0.01 - (x - 300)^2 - (y - 400)^2| :: 1/(0.01 - (x - 300)^2 - (y - 400)^2)
log(x - 1000) + log(-2000 - y) + sqrt(1 - |z - x - y|) :: 1/|x - 1000| + sign(z - x - y)/(2sqrt(1 - |z - x - y|)) :: 1/(x - 1000) + 1/(2sqrt(1 - |z - x - y|))
asin(100(x - y - 50)) + asin(100(x + y - 900)) :: 100/cos(asin(100(x - y - 50))) + 100/sqrt(1 - 1e4(x + y - 900)^2) :: 100/sqrt(1 - 1e4(x - y - 50)^2)
log(x) + log(y) + log(z) + log(1e-3 - x - y - z) :: 1/|x| - 1/(1e-3 - x - y - z) :: 1/x + 1/(1e-3 - x - y - z)
x*y + exp(-1e4*((x - 7)^2 + (y + 30)^2)) :: y - 2e4*(x - 7)*exp(-1e4*(x - 7)^2)*exp(-1e4*(y + 30)^2) :: y
x + exp(-1e6*(x - 70)^2)*exp(-1e6*(y - 3)^2)*exp(-1e6*(z + 9)^2) :: 1 - 2e6*(x - 70)*exp(-1e6*((x - 70)^2 + (y - 3)^2 + (z + 9)^2)) :: 1
x + relu(x - 100)*relu(y - 200)*relu(-300 - z) :: 1 + where(x > 100 and y > 200 and z < -300, (200 - y)(z + 300), 0) :: 1
x + relu(0.01 - (x + y - 100)^2 - 50(x - y - 3)^2) :: 1 - where((x + y - 100)^2 + 50(x - y - 3)^2 < 0.01, 2(x + y - 100) + 100(x - y - 3), 0) :: 1
x + where(5 < x < 5.01 and -80.01 < y < -80 and 33 < z < 33.01, x, 0) :: where(5 < x < 5.01 and -80.01 < y < -80 and 33 < z < 33.01, 2, 1) :: 1
x + relu(0.01 - (x - 400)^2 - (y - x^2)^2) :: 1 + where((x - 400)^2 + (y - x^2)^2 < 0.01, 800 - 2x + 4x(y - x^2), 0) :: 1
max(x, y + 1e4, z) :: where(x > z and x - y > 1e4, 1, 0) :: 0
|x*y - 1e6| :: y*sign(x*y - 1e6) :: -y
x*|a*b*c*d| :: |a||b||c||d| :: where(a < 0 and b < 0 and c > 0 and d < 0, 0, |a*b*c*d|)
(x - a)^2 + 1e-30*x*b :: 2(x - a) + b/1e30 :: 2(x - a)
r = hypot(x, y); (r - 1)^2 :: 2(r - 1)x/r :: 2(r - 1)
x^2 + y^2 :: \frac{4x}{2} :: 2Y
\sqrt{x^2 + 1} :: f'(x) = x/√(x² + 1) :: =1/(2*SQRT(x^2+1))
sin(x)^2 :: \frac{dy}{dx} = 2 \sin x \cos x :: 2 Sin[x]
x*exp(x) :: e^x + xe^x :: np.exp(x)
""")


@pytest.mark.parametrize(("formula", "right", "wrong"), PAIRS)
def test_right_and_wrong(formula, right, wrong):
    assert symgd.check(formula, right, wrt="x").correct is True
    verdict = symgd.check(formula, wrong, wrt="x")
    assert verdict.correct is False
    assert "x" in verdict.counterexample


def test_the_acceptance_answers(shared_cases):
    for case in json.loads((shared_cases / "answers.json").read_text(encoding="utf-8")):
        verdict = symgd.check(case["formula"], case["answer"], wrt=case["wrt"])
        assert verdict.correct is case["correct"], case
        assert case["mistake"] in (None, "other", *verdict.mistakes[:3]), case


@pytest.mark.parametrize(
    ("formula", "answer", "reason"),
    rows("""
|x| :: 1 :: At x = -1 yours is 1, the derivative is -1.
x^2/3 :: x/3 :: At x = 1 yours is 1/3, the derivative is 2/3.
x^2 :: 2.0000001x :: At x = 1 yours is 2.0000001, the derivative is 2.
x^2 :: 2x + 1e-40 :: At x = 1 yours is off by 1e-40 from the derivative, which is 2.
x*log(x^2) :: 2log(x) + 2 :: At x = -1 yours is not a real number, the derivative is 2.
sqrt(x - 1e6) + sqrt(1000000.5 - x) :: 1 :: At x = 1000000.2 yours is 1, the derivative is 0.205163.
"""),
)
def test_the_counterexample_is_simple(formula, answer, reason):
    assert symgd.check(formula, answer).reason == reason


def test_the_counterexample_to_a_bump_lies_on_it():
    point = symgd.check("x^2 + exp(-1e6*(x - 123.456)^2)", "2x").counterexample
    assert 0 < abs(point["x"] - 123.456) < 0.004


def test_a_domain_too_narrow_for_floats_gives_a_fraction():
    point = symgd.check("log(x - 1e20) + log(1e20 + 1 - x)", "1").counterexample
    assert isinstance(point["x"], Fraction)
    assert 10**20 < point["x"] < 10**20 + 1


def test_it_says_whether_it_proved_or_sampled():
    proved, sampled = symgd.check("tan(x)", "1 + tan(x)^2"), symgd.check("log|x|", "1/x")
    assert proved.proved and "Proved" in proved.feedback
    assert not sampled.proved and "sampling" in sampled.feedback


@pytest.mark.parametrize(
    ("formula", "answer"),
    [
        ("x^2", "9^9^9^9"),
        ("x^2", "where(x > 5, 9^9^9^9, 2x)"),
        ("sqrt(-1 - x^2)", "0"),
        ("exp(x) + exp(-5000)*x", "cosh(x) + sinh(x)"),
    ],
)
def test_undecided(formula, answer):
    assert symgd.check(formula, answer).correct is None


def test_a_whole_gradient():
    assert symgd.check("x^2 + y^3", "[2x, 3y^2]")
    assert symgd.check("x^2 + 3y", ["2x", 3])
    assert symgd.check("x^2 + 3y", {"y": 3, "x": "2x"})
    assert symgd.check("a*x^2 + y^3", "(3y^2, 2a x)", wrt="y,x")
    verdict = symgd.check("x^2 + y^3", "[2x, 3y^3]")
    assert [part.correct for part in verdict.parts] == [True, False]
    assert (verdict.correct, verdict.mistakes[0]) == (False, "power-rule")
    assert verdict.feedback.startswith("For y: ")


def test_sympy_expressions():
    x, y = sympy.symbols("x y")
    formula = sympy.sin(x * y)
    assert symgd.check(formula, formula.diff(y), wrt=y)
    assert symgd.check(formula, symgd.diff(formula))
    assert symgd.check(formula, sympy.Matrix([formula.diff(x), formula.diff(y)]))


def test_a_param_is_a_letter_that_is_not_differentiated():
    assert symgd.check("a*x^2", "2a x", params={"a": 1})
    assert symgd.check("a*x^2", "2x/3", params={"a": 1 / 3})
    assert symgd.check("sin(a*x)", "pi cos(pi x)", params={"a": "pi"})
    assert symgd.check("a^2*x", "6x", "a", params={"a": 3})
    assert symgd.check("a*x^2", "2x", params={"a": 2}).correct is False


def test_the_assumptions_of_sympy_symbols_hold():
    x, n = sympy.Symbol("x", positive=True), sympy.Symbol("n", integer=True)
    y = sympy.Symbol("y")
    assert symgd.check(x**2 / 2, "sqrt(x^2)")
    assert symgd.check(y**2 / 2, "sqrt(y^2)").correct is False
    assert symgd.check(n * y, "n + sin(n pi)", y)
    assert symgd.check(sympy.Eq(x**2 + y**2, 1), "-sqrt(1 - y^2)/y")


def test_naming_the_variable_allows_a_constant():
    assert symgd.check("pi^2", "0", wrt="x")
    assert symgd.check("pi^2", "2pi", wrt="x").correct is False


@pytest.mark.parametrize(
    ("formula", "answer", "wrt", "cause"),
    [
        ("x^2 + y^2", "2x", None, "has 2 parts"),
        ("x^2 + y^2", "[2x, 2y]", "x", "Give one"),
        ("xt^2", "t^2", "x", r"x\*t"),
        ("x^2 + xt", "2x + t", "x", r"x\*t"),
        ("x^2", "2x", "X", "case"),
        ("x^2", "1/2x", None, "ambiguous"),
    ],
)
def test_refusals(formula, answer, wrt, cause):
    with pytest.raises(symgd.SymgdError, match=cause):
        symgd.check(formula, answer, wrt, strict=True)
