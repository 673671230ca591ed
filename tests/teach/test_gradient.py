"""`diff`: tidy closed forms and worked steps, against sympy and the generated gradient."""

import random
import re

import mpmath
import pytest
import sympy

import symgd
from symgd.derive.symbolic import to_sympy
from symgd.read import read, read_expressions

X, Y = sympy.symbols("x y", real=True)
SMOOTH = "sin cos tan sec cot exp log sqrt atan asin tanh sinh asinh erf sigmoid softplus log10"
POWERS = ["2", "3", "(-1)", "(-2)", "(1/2)", "(-3/2)", "1.5", "y", "x"]


def random_formula(draw, depth):
    if not depth:
        return draw.choice(["x", "x", "x", "y", "2", "0.5", "pi", "(x - 1/3)", "(2*x + y)"])
    a, b, kind = random_formula(draw, depth - 1), random_formula(draw, depth // 2), draw.random()
    if kind < 0.45:
        return f"({a} {draw.choice('+-*/')} {b})" if depth > 1 else f"({a}*x)"
    if kind < 0.6:
        return f"({a})^{draw.choice(POWERS)}"
    if kind < 0.7:
        return draw.choice([f"abs({a})", f"hypot({a}, x)", f"where(x > y, {a}, -{a}*x)"])
    return f"{draw.choice(SMOOTH.split())}({a})"


def meaning(printed):
    """A printed expression in sympy, which works out each d/dx[...] that is left in it."""
    left = {}

    def held(found):
        name = f"held{len(left)}"
        left[name] = meaning(found[2]).diff(sympy.Symbol(found[1], real=True))
        return name

    [graph] = read_expressions(re.sub(r"d/d(\w+)\[(.*?)\]", held, printed), known=["x", "y", *left])
    return to_sympy(graph, left)


def value(expression, point):
    named = {symbol: point[symbol.name] for symbol in expression.free_symbols}
    return float(expression.xreplace(named).n(30))


@pytest.mark.parametrize("seed", range(60))
def test_every_printed_line_is_true(seed):
    draw = random.Random(seed)
    for _ in range(100):
        formula = f"f(x, y) = {random_formula(draw, 3)} - x*y"
        module = symgd.build(formula)
        point = [draw.uniform(-2, 2), draw.uniform(-2, 2)]
        if all(abs(v) < 1e6 for v in (module.objective(point), *module.gradient(point))):
            break
    place = {name: sympy.Float(v, 30) for name, v in zip("xy", point, strict=True)}
    whole, gradient = to_sympy(read(formula).root), symgd.diff(formula, steps=True)
    blocks = repr(gradient).split("\n\n")[1:]
    rows = zip((X, Y), module.gradient(point), gradient, blocks, strict=True)
    for symbol, generated, closed, block in rows:
        true = pytest.approx(value(whole.diff(symbol), place), rel=1e-9, abs=1e-9)
        assert generated == true
        assert value(closed, place) == true
        for line in block.splitlines():
            assert value(meaning(line.split(" = ")[1].split("#")[0]), place) == true, line


@pytest.mark.parametrize(
    ("formula", "printed"),
    [
        ("x^3/3 - x/2 + 7", "x^2 - 1/2"),
        ("0.1*x^3", "0.3*x^2"),
        ("x^(2/3)", "2/(3*x^(1/3))"),
        ("sqrt(x^2 + 1)", "x/sqrt(x^2 + 1)"),
        ("(x + 1)/(x - 1)", "-2/(x - 1)^2"),
        ("sqrt(x^2 + 1)/(x - 1)", "-(x + 1)/((x - 1)^2*sqrt(x^2 + 1))"),
        ("(x + 2)^3*(x - 1)^4", "(x + 2)^2*(x - 1)^3*(7*x + 5)"),
        ("x*log(x) - x", "log(x)"),
        ("log|x|", "1/x"),
        ("tan(x)", "sec(x)^2"),
        ("log(sec(x) + tan(x))", "sec(x)"),
        ("sin(x)/(1 + cos(x))", "1/(1 + cos(x))"),
        ("x^x", "x^x*(log(x) + 1)"),
        ("e^(-x^2/2)", "-x*exp(-x^2/2)"),
        ("atan(x)", "1/(x^2 + 1)"),
        ("relu(x)", "where(x > 0, 1, 0)"),
        ("r = sqrt(x^2 + y^2); r^3", "3*x*r"),
    ],
)
def test_tidy_forms(formula, printed):
    assert repr(symgd.diff(formula, "x")).splitlines()[-1] == f"df/dx = {printed}"


def test_it_is_a_sequence_of_sympy_expressions():
    x, y = sympy.symbols("x y")
    gradient = symgd.diff("x^2*y/3", hessian=True)
    assert gradient == [2 * x * y / 3, x**2 / 3]
    assert (len(gradient), gradient[-1], gradient["y"]) == (2, x**2 / 3, x**2 / 3)
    assert gradient.hessian == sympy.hessian(x**2 * y / 3, (x, y))


def test_the_callers_symbols_come_back():
    rate = sympy.Symbol("x_1", positive=True)
    assert symgd.diff(rate**3) == [3 * rate**2]


def test_it_is_typeset_in_a_notebook():
    shown = symgd.diff("theta_1^2*sin(rate)^2/2")._repr_latex_()
    assert shown.startswith("$$") and shown.endswith("$$")
    line = (
        r"\frac{\partial f}{\partial \theta_{1}} &= \theta_{1} \sin^{2}\left(\mathrm{rate}\right)"
    )
    assert line in shown


def test_steps_name_their_rules():
    shown = repr(symgd.diff("3x^2 + x*sin(x^2)/(1 + x)", steps=True))
    for rule in ("sum", "constant multiple", "product", "quotient", "power"):
        assert f"{rule} rule" in shown
    assert "chain rule with inner function x^2" in shown


def test_an_enormous_form_goes_through_named_steps():
    chain = "".join(f"u{k + 1} = sin(u{k})*u{k} + cos(u{k});" for k in range(40))
    gradient = symgd.diff(f"u0 = x*y; {chain} u40", "x", hessian=True, steps=True)
    known = {"x": sympy.Float(0.3, 30), "y": sympy.Float(0.7, 30)}
    for name, body in gradient.steps:
        known[name.name] = body.xreplace({s: known[s.name] for s in body.free_symbols})

    def f(x):
        u = x * 0.7
        for _ in range(40):
            u = mpmath.sin(u) * u + mpmath.cos(u)
        return u

    with mpmath.workdps(80):
        slope, bend = (float(mpmath.diff(f, 0.3, order)) for order in (1, 2))
    assert value(gradient[0], known) == pytest.approx(slope, rel=1e-9, abs=0)
    assert value(gradient.hessian[0], known) == pytest.approx(bend, rel=1e-9, abs=0)
    assert len(repr(gradient)) < 100_000


def test_a_huge_power_is_not_written_out():
    assert str(symgd.diff("x*9^9^9")[0]) == "9**387420489"


def test_a_partial_is_found_by_any_spelling_of_its_variable():
    gradient = symgd.diff("3θ + 5x_1")
    assert (gradient["θ"], gradient["theta"], gradient["x_1"]) == (3, 3, 5)
