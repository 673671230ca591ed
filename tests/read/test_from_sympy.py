from fractions import Fraction

import pytest
import sympy as sp

import symgd
from symgd.formula.text import reading
from symgd.read import read, read_expressions

x, y = sp.symbols("x y", real=True)


@pytest.mark.parametrize(
    "expression",
    [
        100 * (y - x**2) ** 2 + (1 - x) ** 2,
        -x / (3 * y) + sp.Rational(-2, 7) * x**-2 + 1 / sp.sqrt(y) + y ** sp.Rational(1, 3),
        sp.E**x * sp.pi + sp.E + sp.GoldenRatio * sp.atan2(y, x) - 0.25 * sp.erf(x),
        sp.gamma(x) + sp.loggamma(y) + sp.erfc(x) + sp.factorial(y),
        sp.Max(x, y, 1) + sp.Min(x, y) + sp.Abs(x - y) * sp.sign(x - y) + sp.ceiling(y),
        sp.Piecewise((x, x > y), (y**2, (x < 1) & ~sp.Eq(y, 2)), (0, True)),
        sp.Piecewise((x, x < y))
        + sp.Heaviside(x)
        + sp.sinc(x)
        + sp.acot(-y)
        + sp.asech(x)
        + sp.acsch(y)
        + sp.sech(y)
        + sp.log(y, 3),
    ],
    ids=str,
)
def test_agrees_with_sympy(expression, value):
    formula = read(expression)
    meant = float(expression.subs({x: 0.3, y: 1.7}))
    assert value(formula.root, x=0.3, y=1.7) == pytest.approx(meant)
    assert read(reading(formula), variables=formula.variables).root is formula.root


def test_a_float_is_the_shortest_decimal_with_its_value():
    formula = read((0.1 + 0.2) * x)
    assert float(formula.root.args[0].value) == 0.1 + 0.2
    assert read(0.1 * x).root.args[0].value == Fraction(1, 10)
    assert read(reading(formula)).root is formula.root


def test_symbols_of_any_name():
    names = [r"\theta_{1}", "e", "flow rate", "2nd", "if", "sin", "x'); print('"]
    formula = read(sum(map(sp.Symbol, names)) + sp.IndexedBase("w")[3] * sp.E)
    assert formula.variables == ("e", "flow_rate", "if_", "sin", "theta1", "v2nd", "w3", "x_print")
    assert read(reading(formula), variables=formula.variables).root is formula.root


def test_variables_and_params_may_be_symbols():
    a = sp.Symbol("a")
    formula = read(a * x + y, variables=[y, x], params={a: 2})
    assert (formula.variables, formula.params) == (("y", "x"), {"a": 2})


def test_the_sign_of_a_symbol_bounds_it():
    p, q = sp.Symbol("p", positive=True), sp.Symbol("q", nonpositive=True)
    bowl = (p + 50) ** 2 + (q - 3) ** 2
    assert list(symgd.build(bowl).minimize([1, -1]).x) == [0, 0]
    narrower = symgd.build(bowl, bounds={"p": (-9, 9), "q": (None, -1)})
    assert list(narrower.minimize([1, -2]).x) == [0, -1]
    with pytest.raises(symgd.SymgdError, match="rule out"):
        symgd.build(bowl, bounds={"p": (-9, -1)})
    with pytest.raises(symgd.SymgdError, match="assumptions"):
        symgd.build(bowl, params={p: -1})


def test_an_integer_symbol_is_not_minimised_over():
    k = sp.Symbol("k", integer=True)
    with pytest.raises(symgd.SymgdError, match="integer"):
        symgd.build((x - k) ** 2)
    assert symgd.build((x - k) ** 2, params={k: 3}).objective([1]) == 4
    assert symgd.check(x**k, "k*x^(k - 1)", wrt="x").correct


def test_depth_is_no_limit():
    expression = x
    for _ in range(3000):
        expression = sp.Pow(expression, 2, evaluate=False)
    assert read(expression).root is read("(" * 3000 + "x" + ")^2" * 3000).root


def test_a_matrix_of_answers():
    assert read_expressions(sp.Matrix([2 * x, y])) == read_expressions("[2x, y]")


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        (sp.zeta(x), "zeta"),
        (sp.Function("g")(x), "g is not supported"),
        (sp.Symbol("z", imaginary=True) ** 2, "not real"),
        (sp.polygamma(x, y), "whole number"),
        (sp.I * x, "ImaginaryUnit"),
        (sp.Integral(x, x), "doit"),
        (sp.Matrix([x, y]), "Matrix"),
        (sp.Eq(x, 1), "equation"),
        (sp.Float(10) ** 999999999 * x, "range of float64"),
        (sp.IndexedBase("w")[sp.Symbol("i")], "whole number"),
        (sp.Symbol("x_1") + sp.Symbol("x1"), "both be x1"),
        (sp.Integer(3), "no variable"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_refusal(expression, cause, refusal):
    assert cause in refusal(expression)
