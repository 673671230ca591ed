"""The names of the mistakes here are model-labelled."""

import pytest

import symgd

# formula :: a wrong derivative by x :: the likeliest mistake
CASES = """
x^3 + cos(x) :: 3x^2 + sin(x) :: sign
1/x :: 1/x^2 :: sign
x*cos(x) :: cos(x) + x sin(x) :: product-rule
exp(cos(x)) :: sin(x) exp(cos(x)) :: sign
x^2 - 5x :: 2x + 5 :: sign
x^2 - x :: 2x + 1 :: sign
5x^3 + x :: 3x^2 + 1 :: constant-factor
x^4/4 + sin(x) :: 7x^3 + cos(x) :: constant-factor
x^2*sin(x) :: 5x sin(x) + x^2 cos(x) :: constant-factor
log10(x) :: 1/x :: constant-factor
sqrt(2)*x^2 + x :: 2.828x + 1 :: rounded-constant
x^(1/3) :: 0.333x^(-0.667) :: rounded-constant
(3x + 1)^5 :: 5(3x + 1)^4 :: chain-rule
sqrt(1 + x^2) :: 1/(2sqrt(1 + x^2)) :: chain-rule
1/(1 + x^2) :: -1/(1 + x^2)^2 :: chain-rule
2^(x^2) :: 2^(x^2) log(2) :: chain-rule
e^(3x) :: e^(3x) :: chain-rule
x*exp(x^2) :: exp(x^2) + x exp(x^2) :: chain-rule
sin(2x) + cos(3x) :: cos(2x) - sin(3x) :: chain-rule
exp(sin(x^2)) :: exp(sin(x^2)) :: chain-rule
log(cos(x)) :: -1/sin(x) :: chain-rule
sin(x^2) :: 2x cos(x) :: chain-rule
sin(x^2) :: 2x sin(x^2) :: chain-rule
sin(x)^3 :: 3cos(x)^2 :: chain-rule
(x*w - y)^2 :: 2(x*w - y) :: chain-rule
sqrt((x - 1000)*(1001 - x)) :: 1/(2sqrt((x - 1000)*(1001 - x))) :: chain-rule
x^2*sin(x) :: 2x cos(x) :: product-rule
x^2*sin(x) :: 2x sin(x) :: product-rule
x^2*sin(x)*exp(x) :: 2x cos(x) exp(x) :: product-rule
x^2*sin(x)*log(x) :: 2x + cos(x) + 1/x :: product-rule
log(x^2*sin(x)) :: 2x cos(x)/(x^2 sin(x)) :: product-rule
exp(x)/x^2 :: exp(x)/(2x) :: quotient-rule
(x + 1)/(x - 1) :: 2/(x - 1)^2 :: quotient-rule
x + log(x)/x :: 1 + (1 - log(x))/x :: quotient-rule
sin(x)/x :: x cos(x) - sin(x) :: quotient-rule
x^4 + x^3 :: 4x^4 + 3x^3 :: power-rule
x^(-2) :: -2/x :: power-rule
5/x^3 :: -15/x^2 :: power-rule
sqrt(x) :: sqrt(x)/2 :: power-rule
2^x :: x*2^(x - 1) :: power-rule
x^x :: x^x log(x) :: power-rule
x^pi :: x^pi log(x) :: power-rule
2^x :: 2^x :: exponential-rule
x^2*y :: x^2 :: wrong-variable
x^2 + y^2 :: 2x + y^2 :: wrong-variable
x*y*z :: y*z + x*z + x*y :: wrong-variable
x^2 :: 2t :: wrong-variable
x^3 + x^2 + x :: 3x^2 + 2x :: missing-term
x^3 + x^2 + x :: 3x^2 + 1 :: missing-term
(1 - x)^2 + 100(y - x^2)^2 :: -400x(y - x^2) :: missing-term
log(x^2 + x) :: 2x/(x^2 + x) :: missing-term
x^3 + x^2 + x + sin(x) :: 3x^2 + cos(x) :: missing-term
(1 - x)^2 + 100(y - x^2)^2 :: 400x^3 - 400x y + 2x :: missing-term
x^2 + 1e-30*x^4 :: 2x :: missing-term
x^2 :: x^3/3 + C :: integrated
x*exp(2x) :: (2x - 1)exp(2x)/4 :: integrated
log(x) :: x log(x) - x :: integrated
x^2 + 5 :: 2x + 5 :: constant-term
x^2 + log(2) :: 2x + 1/2 :: constant-term
x^2 :: 2x + C :: constant-term
x^2 + sin(x) :: 2x + sin(x) :: not-differentiated
x^4 :: 12x^2 :: differentiated-twice
atan(x) :: 1/sqrt(1 - x^2) :: wrong-function
sqrt(x^2) :: 1 :: absolute-value
max(x, 2x) :: 2 :: missing-case
x*log|x| :: log(x) + 1 :: domain
x^2 :: 2x*q :: unknown-name
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_the_likeliest_mistake(case):
    formula, answer, name = case.split(" :: ")
    assert symgd.check(formula, answer, wrt="x").mistakes[:1] == [name]


@pytest.mark.parametrize(
    ("formula", "answer"),
    [("sin(x^2)", "tan(x) + 7"), ("x^3*exp(x)", "42"), ("x/(1 + x^2)", "x^5"), ("x^2", "1/0")],
)
def test_none_is_named_when_none_fits(formula, answer):
    assert symgd.check(formula, answer).mistakes == []


def test_it_says_where():
    verdict = symgd.check("x^3 + log(1 + exp(sin(4x)))", "3x^2 + cos(4x)*sigmoid(sin(4x))")
    assert "In sin(4*x), the inner derivative, that of 4*x, is missing." in verdict.feedback


def test_a_hint_keeps_the_solution_back():
    plain, hinted = (symgd.check("x^2", "14x", hint=hint) for hint in (False, True))
    assert "the derivative is 2" in plain.feedback and "7 times" in plain.feedback
    assert hinted.mistakes == ["constant-factor"]
    assert "2" not in hinted.feedback and "7" not in hinted.feedback
