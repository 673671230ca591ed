"""Random formulas against mpmath, and against sympy.diff of the whole formula."""

import math
import random

import mpmath
import numpy as np
import pytest
import sympy

import symgd

X, Y = sympy.symbols("x y", real=True)
SMOOTH = {
    "sin": sympy.sin,
    "cos": sympy.cos,
    "tan": sympy.tan,
    "sec": sympy.sec,
    "csc": sympy.csc,
    "cot": sympy.cot,
    "atan": sympy.atan,
    "asin": sympy.asin,
    "acos": sympy.acos,
    "sinh": sympy.sinh,
    "cosh": sympy.cosh,
    "tanh": sympy.tanh,
    "asinh": sympy.asinh,
    "acosh": sympy.acosh,
    "atanh": sympy.atanh,
    "exp": sympy.exp,
    "log": sympy.log,
    "sqrt": sympy.sqrt,
    "erf": sympy.erf,
    "expm1": lambda u: sympy.exp(u) - 1,
    "log1p": lambda u: sympy.log(1 + u),
    "log2": lambda u: sympy.log(u, 2),
    "log10": lambda u: sympy.log(u, 10),
    "sigmoid": lambda u: 1 / (1 + sympy.exp(-u)),
    "softplus": lambda u: sympy.log(1 + sympy.exp(u)),
    "logcosh": lambda u: sympy.log(sympy.cosh(u)),
}
SMOOTH_SHAPES = [
    *["({} + {})", "({} - {})", "({}*{})", "({}/{})"] * 3,
    "({}**2)",
    "({}**3)",
    "({}**-2)",
    "(-{})",
    "(2**{})",
    "log(exp({}) + exp({}))",
    "log(3 + 2*exp({}))",
    "({}/(1 + exp({})))",
    "({}/(2*exp({}) + exp({}))**2)",
    "log({}*exp({}))",
]
KINKED_SHAPES = [
    "abs({})",
    "max({}, {})",
    "min({}, {})",
    "relu({})",
    "cbrt({})",
    "hypot({}, {})",
    "atan2({}, {})",
    "({}**{})",
    "({}**1.5)",
    "(sign({})*{})",
    "(floor({}) + ceil({}))",
    "where({} < {}, {}, {})",
    "where({} > 0 and {} < 1, {}, {})",
]


def formula(rng, depth, shapes):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(["x", "y", "x", "y", "x", "y", "2", "0.75", "3"])
    shape = f"{rng.choice(list(SMOOTH))}({{}})" if rng.random() < 0.3 else rng.choice(shapes)
    return shape.format(*(formula(rng, depth - 1, shapes) for _ in range(shape.count("{}"))))


def real(function):
    """Outside its real domain an mpmath function turns complex. Make that an error."""

    def checked(*args):
        value = function(*args)
        if isinstance(value, mpmath.mpc | complex) or not abs(value) < 1e30:
            raise ArithmeticError
        return value

    return checked


MPMATH = {name: real(sympy.lambdify(X, f(X), "mpmath")) for name, f in SMOOTH.items()} | {
    "relu": lambda u: max(u, 0),
    "cbrt": lambda u: mpmath.sign(u) * mpmath.cbrt(abs(u)),
    "where": lambda condition, a, b: a if condition else b,
    **{name: getattr(mpmath, name) for name in ("hypot", "atan2", "sign", "floor", "ceil")},
}


def close(got, want):
    want = np.array(want, float)
    return np.allclose(got, want, rtol=1e-7, atol=1e-9 * (1 + np.abs(want).max()))


@pytest.mark.parametrize("seed", range(8))
def test_value_gradient_and_hessian_match_mpmath(seed):
    rng, compared = random.Random(seed), 0
    for _ in range(25):
        text = f"x*y/7 + {formula(rng, 3, SMOOTH_SHAPES + KINKED_SHAPES)}"
        code = compile(text, "<test>", "eval")
        f = real(lambda x, y, code=code: eval(code, MPMATH, {"x": x, "y": y}))
        module = symgd.build(text, hessian=True)
        for point in ([rng.uniform(-2, 2), rng.uniform(-2, 2)] for _ in range(3)):
            try:
                with mpmath.workdps(40):
                    orders = [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (1, 1), (0, 2)]
                    want = [float(mpmath.diff(f, point, order)) for order in orders]
            except (ArithmeticError, AttributeError, TypeError, ValueError):  # Not real here.
                continue
            if max(map(abs, want)) > 1e8:
                continue
            compared += 1
            value, slope = module.evaluate(tuple(point))
            assert close([value, *slope], want[:3]), (text, point)
            assert close([module.objective(point), *module.gradient(point)], want[:3]), (
                text,
                point,
            )
            assert close(module.gradient([[point] * 2] * 3)[2, 1], want[1:3]), (text, point)
            assert close(module.hessian(point).ravel(), want[3:]), (text, point)
    assert compared > 25


@pytest.mark.parametrize("seed", range(3))
def test_gradient_and_hessian_match_sympy(seed):
    rng, compared = random.Random(100 + seed), 0
    for _ in range(12):
        text = f"x*y/7 + {formula(rng, 2, SMOOTH_SHAPES)}"
        module = symgd.build(text, hessian=True)
        point = [rng.uniform(0.1, 1), rng.uniform(0.1, 1)]
        if not abs(module.objective(point)) < 1e6:
            continue
        whole = eval(text, SMOOTH | {"x": X, "y": Y})
        wanted = [whole.diff(*names) for names in ((X,), (Y,), (X, X), (X, Y), (Y, X), (Y, Y))]
        want = [float(each.evalf(30, subs={X: point[0], Y: point[1]})) for each in wanted]
        assert close([*module.gradient(point), *module.hessian(point).ravel()], want), text
        compared += 1
    assert compared > 5


@pytest.mark.parametrize("seed", range(4))
def test_floats_and_arrays_agree_on_awkward_points(seed):
    rng = random.Random(200 + seed)
    for _ in range(30):
        text = f"x + y + {formula(rng, 3, SMOOTH_SHAPES + KINKED_SHAPES)}"
        module = symgd.build(text)
        for point in (
            (rng.choice([0.0, 1.0, -1.0, -4.0, 800.0]), rng.choice([0.0, 2.0])) for _ in range(6)
        ):
            value = module.evaluate(point)[0]
            assert isinstance(value, float), (text, point)
            want = module.objective(point)
            if abs(want) < 1e6 or not math.isfinite(want):
                assert value == pytest.approx(want, rel=1e-6, abs=1e-6, nan_ok=True), (text, point)
