"""What people type, beside what it means in Python or in the plainest spelling."""

import json
import math
import random

import pytest

from symgd import SymgdError
from symgd.formula.functions import FUNCTIONS, Function
from symgd.formula.graph import node, number, variable
from symgd.read import read

x, y = variable("x"), variable("y")

SAME = {
    "2*x*(x + 1)": [
        "2x(x+1)",
        "2 x (x + 1)",
        "2·x×(x+1)",
        "2.*x.*(x+1)",
        "２ｘ（ｘ＋１）",
        r"2x\,\bigl(x+1\bigr)",
    ],
    "x^2*y": ["x^2 y", "x²y", "x^{2}y", "x**2*y", "x.^2.*y", "$x^2y$", "pow(x, 2)y", "𝑥²𝑦"],
    "x^3 + y^3 - 3*x*y": ["x^3 + y^3 - 3xy", "x³+y³−3xy"],
    "3*x^2*y + 2*x*y^3": ["3x^2y + 2xy^3"],
    "a^2*b + a*b^2": ["a^2b + ab^2"],
    "exp(x*y)": ["e^(xy)", "e^{xy}"],
    "t*exp(-t)": ["te^-t", "te^{-t}"],
    "x*y*exp(x)": ["xye^x"],
    "x*log(x)": ["xlnx", "xln(x)", "x lnx"],
    "sin(x)*cos(2*y)": ["sinxcos2y", "sinx cos2y"],
    "sin(t) + t + cos(y)": ["sint + t + cosy"],
    "log(2)*x + sqrt(3)": ["ln2 * x + sqrt3"],
    "x1*x2": ["x1x2"],
    "4/3*pi*r^3": ["4/3 pi r^3", "4/3 πr³"],
    "-1/2*(y - x)^2": ["-1/2 (y - x)^2"],
    "asin(x)": ["sin^-1(x)", "sin⁻¹x", r"\sin^{-1} x", "sin^(-1)(x)", "arcsinx"],
    "atanh(x) + acot(x)": ["tanh^-1 x + cot^-1 x"],
    "x^2*(x + 1)": ["x^2(x+1)", "np.square(x)*[x + 1]", r"x^2\left(x+1\right)"],
    "x^2*exp(x)": ["x^2e^x", "x²eˣ", r"x^2\mathrm{e}^{x}", "x^2 Exp[x]", "x**2*math.e**x"],
    "exp(-x^2)": [
        "e^-x^2",
        "e^{-x^2}",
        r"\exp\left(-x^2\right)",
        "EXP(-x^2)",
        "ℯ^(−x²)",
        "e⁻ˣ²",
        r"{\rm e}^{-x^2}",
    ],
    "sin(x)^2": ["sin^2 x", "sin²x", "sin²(x)", r"\sin^{2}{\left(x \right)}", "Sin[x]^2"],
    "sin(2*pi*x)": ["sin 2πx", r"\sin 2\pi x", "SIN(2*PI()*x)", "Sin[2 Pi x]", "sin\u2061(2πx)"],
    "sin(x)*cos(y)": ["sin x cos y", r"\sin x\,\cos y", "sin x*cos y", "sin(x)cos(y)"],
    "sin(x)/x": ["sin x / x", r"\frac{\sin x}{x}", "sin(x) ÷ x"],
    "exp(-k*t) + x^(1/2)": ["e⁻ᵏᵗ + x¹ᐟ²"],
    "alpha*pi": [r"\[Alpha] \[Pi]"],
    "sin(x^2)": ["sin x^2", "sin x²"],
    "log(abs(x))/2": ["ln|x|/2", r"\frac{\ln\left|x\right|}2", r"\log\lvert x\rvert / 2"],
    "log2(x)": ["log_2(x)", "log_2x", "log₂x", r"\log_2x", r"\log_{2} x", "log(x, 2)", "Log[2, x]"],
    "log(x)/log(b)": [r"\log_b x", "log_b(x)", "log(x, b)", "LOG(x, b)"],
    "1/2*x": ["½x", r"\frac12 x", r"\dfrac{1}{2}x", r"\tfrac 1 2 x"],
    "sqrt(x)/2": ["√x/2", r"\sqrt x/2", r"\frac{\sqrt{x}}{2}", "Sqrt[x]/2"],
    "cbrt(x)": ["∛x", r"\sqrt[3]{x}", "nthroot(x, 3)", "CubeRoot[x]"],
    "abs(abs(x) - 1)": ["||x| - 1|", "fabs(Abs[x] - 1)"],
    "abs(x)*y + 2*abs(z)": ["|x|y + 2*|z|", "|x| y + 2 abs z"],
    "max(0, x)": [r"\max\{0, x\}", "np.maximum(0, x)", "MAX(0; x)", "max([0, x])"],
    "atan2(y, x)": ["np.arctan2(y, x)", "ArcTan[x, y]"],
    "x1^2": ["x_1^2", "x[1]**2", "x₁²", "x_{1}^{2}", "x^2_1", "x²₁", "x[[1]]^2"],
    "w1*x1 + w2*x2": ["w_1x_1 + w_2x_2", "w₁x₁ + w₂x₂", "w[1]x[1] + w[2] x[2]"],
    "theta0*x": [r"\theta_0x", "θ₀x", "θ_0 x", r"\vartheta_{0}\cdot x", "𝜃0*x"],
    "y_hat - x_max": [r"\hat{y} - x_{max}", r"\hat y - x_{\text{max}}", "y_hat - xₘₐₓ"],
    "0.0015*x": ["1.5e-3x", "1.5E-3*x", "1.5*^-3 x", ".0015x"],
    "1000*x": ["1_000x", "1e3x", "1000.*x", "1.e3 x"],
    "A1^2 + B2": ["=A1^2+B2", "=POWER($A$1,2)+B$2", "=$A1^2+$B$2", "=SUM(A1^2, B2)"],
    "x^2 + y^2": [
        "z = x^2 + y^2",
        "x^2\n  + y^2",
        "x^2 +\r\n y^2;",
        "x^2 + ...\n y^2",
        "x^2 \\\n + y^2  # a bowl",
        "\ufeffx^2\xa0+ y\u200b^2",
        "lambda x, y: x**2 + y**2",
        "def f(x, y):\n    return x**2 + y**2",
        "f = @(x, y) x.^2 + y.^2",
        "f[x_, y_] := x^2 + y^2",
        r"{\displaystyle f(x,y)=x^{2}+y^{2}.}",
        r"\[ \mathcal{L}(x, y) = x^2 + y^2 \]",
        "'x^2 + y^2'",
        r"\begin{aligned} f(x, y) &= x^2 \\ &+ y^2 \end{aligned}",
        "=SUMSQ(x, y)",
    ],
    "where(0 < x and x < 1, x, y)": [
        "where(0 < x < 1, x, y)",
        "x if 0 < x < 1 else y",
        "np.where((0 < x) & (x < 1), x, y)",
        "=IF(AND(0<x,x<1),x,y)",
        "If[0 < x && x < 1, x, y]",
    ],
    "where(x == 0 or not y != 1, x, y)": [
        "IF(OR(x=0, NOT(y<>1)), x, y)",
        "where((x == 0) | ~(y ≠ 1), x, y)",
        "where(x == 0 || !(y ~= 1), x, y)",
    ],
}


@pytest.mark.parametrize(
    ("typed", "plain"), [(typed, plain) for plain in SAME for typed in SAME[plain]]
)
def test_spelling(typed, plain):
    assert read(typed).root is read(plain).root


@pytest.mark.parametrize(
    ("typed", "python"),
    [
        ("-x^2 + 2^3^x", "-x**2 + 2**3**x"),
        ("2^-x*y - x/y/2 - -y", "2**-x*y - x/y/2 - -y"),
        ("x - y - 1 + x*-y", "x - y - 1 + x*-y"),
        ("sech(x) + csch(x) + coth(y)", "1/cosh(x) + 1/sinh(x) + cosh(y)/sinh(y)"),
        ("asec(y) + acsc(y) + acoth(y)", "acos(1/y) + asin(1/y) + log((y + 1)/(y - 1))/2"),
        ("clip(x, 1, 2) + clip(y, 0, 1) + clip(x, 0, 1)", "1 + 1 + x"),
        ("logaddexp(x, y) + logsumexp([x, y])", "2*log(exp(x) + exp(y))"),
        ("hypot(x, y, 2) + min(y, 3, x)", "hypot(x, y, 2) + x"),
        ("logit(x) + exp2(y) + log3(y)", "log(x/(1 - x)) + 2**y + log(y, 3)"),
        (r"\sqrt[5]{-x} + \sqrt[4]{y}", "-x**0.2 + y**0.25"),
        ("heaviside(x) + heaviside(-x) + heaviside(0*y)", "1.5"),
        ("radians(x) + degrees(y)", "radians(x) + degrees(y)"),
        ("AVERAGE(x, y, 1) + norm([x, y]) + dot([x, 2], [y, y])", "(x+y+1)/3+hypot(x,y)+x*y+2*y"),
        ("⌊y⌋ + ⌈x⌉", "2"),
    ],
)
def test_value(typed, python, value):
    at = {"x": 0.3, "y": 1.7}
    assert value(read(typed).root, **at) == pytest.approx(eval(python, vars(math) | at))


def test_nothing_is_folded():
    nine = number(9)
    tower = node("pow", nine, node("pow", nine, nine))
    assert read("0*x + 9^9^9").root is node("add", node("mul", number(0), x), tower)
    assert read("-2*y").root is node("mul", node("neg", number(2)), y)


def test_literals_are_exact():
    assert read("0.1*x").root.args[0].value * 10 == 1
    assert read("100000000000000000000001*x").root.args[0].value == 10**23 + 1
    assert read("0e999999999*x").root.args[0].value == 0


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_in_the_table(name):
    args = [number(3), y][-FUNCTIONS[name].arity :]
    assert read(f"{name}({', '.join(str(a.value) for a in args)})").root is node(name, *args)


@pytest.mark.parametrize("name", ["gudermann", "sech"])
def test_a_new_row_is_readable(name, monkeypatch):
    monkeypatch.setitem(FUNCTIONS, name, Function("", ""))
    assert read(f"{name} x + np.{name}(y)").root is node("add", node(name, x), node(name, y))


def test_acceptance_cases(shared_cases, value):
    names = {**vars(math), "abs": abs, "min": min, "max": max}
    for case in json.loads((shared_cases / "spellings.json").read_text(encoding="utf-8")):
        try:
            formula = read(case["typed"])
        except SymgdError:
            assert case["means"] is None or case.get("may_refuse"), case
            continue
        generator = random.Random(0)
        at = {name: generator.uniform(0.1, 0.9) for name in formula.variables}
        meant = eval(case["means"], names | at | {"lambda_": at.get("lambda")})
        assert value(formula.root, **at) == pytest.approx(meant), case
