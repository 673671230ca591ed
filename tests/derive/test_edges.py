"""The gradient at kinks, zeros and tails, against closed forms."""

import math
from math import exp, inf, log, nan

import numpy as np
import pytest
import sympy

import symgd
from symgd.derive.rules import U, V
from symgd.derive.symbolic import to_sympy
from symgd.driver import make
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import node

CASES = [
    # Kinks take the midpoint.
    ("abs(x) + relu(y)", [0, 0], 0, [0, 0.5]),
    ("max(x, y, z)", [1, 1, 0], 1, [0.5, 0.5, 0]),
    ("relu(x)^2 + min(x, 0)", [0], 0, [0.5]),
    ("sqrt(x^2) + sqrt(abs(y))", [0, 0], 0, [0, 0]),
    # A zero base or norm.
    ("(x^2 + y^2)^0.75 + x", [0, 0], 0, [1, 0]),
    ("hypot(x, y) + y", [0, 0], 0, [0, 1]),
    ("sqrt(x^2 + x*y + y^2) + x", [0, 0], 0, [1, 0]),
    ("sqrt(1 - cos(x))", [0], 0, [0]),
    ("x*sqrt(x) + sqrt(y^3) + sqrt(z)^3", [0, 0, 0], 0, [0, 0, 0]),
    ("sqrt(x)^2 + cbrt(y)^3 + cbrt(z^4)", [0, 0, 0], 0, [1, 1, 0]),
    ("sqrt(x)", [0], 0, [inf]),
    ("x^y", [0, 3], 0, [0, 0]),
    ("x^0 + x^1", [0], 1, [1]),
    ("abs(x)^y", [0, 0.5], 0, [0, 0]),
    # A branch that is not taken.
    ("where(x > 0, x*log(x), 0)", [-1], 0, [0]),
    ("where(x > 0, log(x), 0)*y + where(x > 0, sqrt(x), y)", [-1, 2], 2, [0, 1]),
    ("where(x > 0 and log(x) < 1, 5, x)", [-1], -1, [1]),
    ("where(x > 0, where(y > 0, log(x*y), 1/y), x)", [-2, 0], -2, [1, 0]),
    ("min(exp(x), 3)", [800], 3, [0]),
    ("u = sqrt(x); where(x > 0, u + u^3, -x)", [-4], 4, [-1]),
    # Tails.
    ("1/(1 + exp(-x))", [-800], 0, [0]),
    ("1/(1 + exp(-x))", [40], 1, [exp(-40)]),
    ("(1 + exp(-x))^-1", [-800], 0, [0]),
    ("exp(x)/(1 + exp(x))", [800], 1, [0]),
    ("exp(-x)/(1 + exp(-x))^2", [-800], 0, [0]),
    ("5/(1 + y*exp(-x))", [-800, 2], 0, [0, 0]),
    ("log(1 + exp(x))", [800], 800, [1]),
    ("log(1 + exp(x))", [-50], exp(-50), [exp(-50)]),
    ("log1p(exp(x))", [800], 800, [1]),
    ("log2(1 + exp(x))", [800], 800 / log(2), [1 / log(2)]),
    ("-log(sigmoid(x)) - log(1 - 1/(1 + exp(-y)))", [-800, 800], 1600, [-1, 1]),
    ("log(exp(x) + exp(y) + exp(z))", [-900, -900, -2000], -900 + log(2), [0.5, 0.5, 0]),
    ("log(0.25*exp(x) + 0.75*exp(y))", [900, 900], 900, [0.25, 0.75]),
    ("log(exp(x)/(exp(x) + exp(y) + exp(z)))", [0, 900, 0], -900, [1, -1, 0]),
    ("log(exp(x)/(exp(x) + exp(y)))", [0, 900], -900, [1, -1]),
    ("exp(x)/(exp(x) + exp(y) + exp(z))", [900, 900, 0], 0.5, [0.25, -0.25, 0]),
    ("log(cosh(x))", [-900], 900 - log(2), [-1]),
    ("log(cosh(x))", [1e-9], 5e-19, [1e-9]),
    ("log((exp(x) + exp(-x))/2)", [900], 900 - log(2), [1]),
    ("(exp(x) - exp(-x))/(exp(x) + exp(-x))", [900], 1, [0]),
    ("(exp(2x) - 1)/(exp(2x) + 1)", [20], 1, [4 * exp(-40)]),
    ("log(exp(-x^2/2)/sqrt(2pi))", [50], -1250 - log(2 * math.pi) / 2, [-50]),
    ("atan(x)", [1e150], math.pi / 2, [1e-300]),
    ("x/y", [1e200, 1e200], 1, [1e-200, -1e-200]),
    ("log(sum(exp(x)))", [900, 900], 900 + log(2), [0.5, 0.5]),
    ("1/cosh(x) + exp(-exp(y)) + tanh(exp(z))", [800, 800, 800], 1, [0, 0, 0]),
    ("exp(-exp(-x)) + 1/(y + exp(y))", [-800, 800], 0, [0, 0]),
    ("1/(1 + 10^-x)", [-400], 0, [0]),
    ("log(1 + 2^x)", [1100], 1100 * log(2), [log(2)]),
    ("exp(exp(x))", [800], inf, [inf]),
    # Outside the real domain.
    ("sqrt(x)^2", [-4], nan, [nan]),
    ("exp(log(x)) + y", [-4, 1], nan, [nan, nan]),
    ("0*log(x) + x", [-4], nan, [nan]),
    ("log(x)^0 + x", [-4], nan, [nan]),
    ("x^(1/3)", [-8], nan, [nan]),
    ("where(log(x) > 0, 1, 2) + x", [-1], nan, [nan]),
    ("max(1, sqrt(x))", [-1], nan, [nan]),
]


@pytest.mark.parametrize(("formula", "point", "value", "slope"), CASES)
def test_value_and_gradient(formula, point, value, slope):
    module = symgd.build(formula)
    single = [module.objective(point), *module.gradient(point)]
    batch = [module.objective([point] * 3)[2], *module.gradient([point] * 3)[2]]
    in_loop = module.evaluate(
        np.array(point, float) if "sum" in formula else tuple(map(float, point))
    )
    for got in (single, batch, [in_loop[0], *in_loop[1]]):
        np.testing.assert_allclose(got, [value, *slope], rtol=1e-12, atol=0)


@pytest.mark.parametrize("formula", ["abs(x)^2 + y^2", "hypot(x, y)^2", "sqrt(x^2 + y^2)^2"])
def test_hessian_of_a_squared_norm_at_zero(formula):
    assert symgd.build(formula, hessian=True).hessian([0, 0]).tolist() == [[2, 0], [0, 2]]


@pytest.mark.parametrize(
    "name",
    [name for name, row in FUNCTIONS.items() if row.slopes not in ((), ("0",)) and name != "cbrt"],
)
def test_a_rows_own_slopes_equal_sympys(name):
    point = [1.7 if name == "acosh" else 0.6, -0.8]
    at = dict(zip(sympy.symbols("u v", real=True), point, strict=True))
    function = to_sympy(node(name, *(U, V)[: FUNCTIONS[name].arity]))
    for own, symbol in zip(FUNCTIONS[name].slopes, at, strict=False):
        got = symgd.build(own, variables="u,v").objective(point)
        assert got == pytest.approx(float(function.diff(symbol).subs(at)), abs=1e-14)


@pytest.mark.parametrize(
    "formula", ["x^2 + y^2", "sqrt(1 + x^2) + exp(y)", "sin(x)*y^3 + log(1 + x^2)", "x/(1 + y^2)"]
)
def test_an_everyday_formula_gets_no_guard(formula):
    source = make(formula, lr=0.1, stop="none").source
    assert "where(" not in source
    assert "isnan" not in source


@pytest.mark.parametrize(
    ("formula", "point", "hessian"),
    [
        ("y*sqrt(x)", [1, 0], [[0, 0.5], [0.5, 0]]),
        ("sqrt(x^2 + x*y + y^2)", [0, 1], [[0.75, 0], [0, 0]]),
        ("y/cosh(x)", [log(2), 0], [[0, -0.48], [-0.48, 0]]),
        ("x^y", [2, 0], [[0, 0.5], [0.5, log(2) ** 2]]),
    ],
)
def test_guards_leave_second_derivatives_whole(formula, point, hessian):
    np.testing.assert_allclose(
        symgd.build(formula, hessian=True).hessian(point), hessian, atol=1e-15
    )


def test_chained_steps_do_not_swell():
    def size(count):
        steps = [f"u{k + 1} = sin(u{k}) + u{k}*cos(u{k})/3" for k in range(count)]
        return len(make("; ".join(["u0 = x*y", *steps, f"u{count}"]), hessian=True).source)

    assert size(200) < 2.2 * size(100)


def test_a_dense_hessian_stays_linear_in_the_formula():
    def formula(n):
        return f"({' + '.join(f'x{k}' for k in range(n))})^4"

    assert len(make(formula(400), hessian=True).source) < 2.2 * len(
        make(formula(200), hessian=True).source
    )
    hessian = symgd.build(formula(200), hessian=True).hessian(np.full(200, 0.01))
    np.testing.assert_allclose(hessian, np.full((200, 200), 12 * 2.0**2))


def test_overlapping_sums_of_exponentials_do_not_swell():
    def size(count):
        steps = [f"u{k + 1} = u{k} + exp({k}*x)" for k in range(count)]
        logs = " + ".join(f"log(u{k + 1})" for k in range(count))
        return len(make("; ".join(["u0 = exp(y)", *steps, logs])).source)

    assert size(400) < 2.2 * size(200)


def test_deep_nesting_compiles():
    module = symgd.build("sin(" * 3000 + "x" + ")" * 3000)
    value, slope = 1.0, 1.0
    for _ in range(3000):
        value, slope = math.sin(value), slope * math.cos(value)
    assert [module.objective([1]), *module.gradient([1])] == pytest.approx([value, slope])
