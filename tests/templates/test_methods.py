"""Each method against its published update rule, in every form."""

import math

import numpy as np
import pytest

import symgd

BOWL = "x0**2 + x1**2"
ROSENBROCK = "(1 - x)^2 + 100*(y - x^2)^2"
BACKENDS = ["auto", "numpy", "numba"]


def slope(point):
    x, y = point
    return np.array([-2 * (1 - x) - 400 * x * (y - x**2), 200 * (y - x**2)])


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_tutorials_four_ways(backend):
    def run(**options):
        return symgd.build(BOWL, backend=backend, **options).minimize([100, 100])

    grid = run(method="grid", bounds={"x0": (-50, 49), "x1": (-50, 49)}, points=100)
    assert (grid.x.tolist(), grid.nfev, grid.success) == ([0, 0], 10_000, True)
    assert run(method="neighbors", lr=0.03, max_iter=5000).x == pytest.approx(
        [0.00999999999696713] * 2, rel=1e-14
    )
    capped = run(lr=0.03, stop="none", max_iter=5000)
    assert capped.x == pytest.approx([4.35780706e-133] * 2, rel=1e-8, abs=0)
    assert (capped.nit, capped.success) == (5000, True)
    stopped = run(lr=0.03, stop="step=1e-6", max_iter=5000)
    assert stopped.x == pytest.approx([1.09676626e-05] * 2, rel=1e-8, abs=0)
    assert (stopped.nit, stopped.reason) == (259, "step")


def textbook(method, lr, rates=lambda k: 1, low=-np.inf):
    """Thirty steps by the algorithms that torch.optim documents, with its default coefficients."""
    x, m, v = np.array([-1.2, 1.0]), 0, 0
    for k in range(1, 31):
        g = slope(x)
        m = 0.9 * m + (0.1 * g if method == "adam" else g)
        v = {"adagrad": v + g**2, "rmsprop": 0.99 * v + 0.01 * g**2}.get(
            method, 0.999 * v + 0.001 * g**2
        )
        direction = {
            "gd": g,
            "momentum": m,
            "nesterov": g + 0.9 * m,
            "adagrad": g / (np.sqrt(v) + 1e-10),
            "rmsprop": g / (np.sqrt(v) + 1e-8),
            "adam": m / (1 - 0.9**k) / (np.sqrt(v / (1 - 0.999**k)) + 1e-8),
        }[method]
        x = np.maximum(x - lr * rates(k - 1) * direction, low)
    return x


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("method", ["gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"])
def test_fixed_rate_methods(method, backend):
    module = symgd.build(
        ROSENBROCK, method=method, lr=5e-4, stop="none", max_iter=30, backend=backend
    )
    np.testing.assert_allclose(module.minimize([-1.2, 1]).x, textbook(method, 5e-4), rtol=1e-11)
    traced = module.minimize([-1.2, 1], lr=2e-4, trace=True)
    np.testing.assert_allclose(traced.x, textbook(method, 2e-4), rtol=1e-11)


@pytest.mark.parametrize(
    ("options", "rates"),
    [
        ({"schedule": "inverse-time", "decay": 0.5}, lambda k: 1 / (1 + 0.5 * k)),
        ({"schedule": "exponential", "decay": 0.9}, lambda k: 0.9**k),
        ({"schedule": "step", "period": 7}, lambda k: 0.5 ** (k // 7)),
        ({"schedule": "cosine"}, lambda k: (1 + math.cos(math.pi * k / 30)) / 2),
    ],
)
def test_schedules(options, rates):
    module = symgd.build(
        ROSENBROCK, method="momentum", lr=5e-4, stop="none", max_iter=30, **options
    )
    np.testing.assert_allclose(
        module.minimize([-1.2, 1]).x, textbook("momentum", 5e-4, rates), rtol=1e-11
    )


def test_a_fixed_rate_is_clipped_to_the_bounds():
    module = symgd.build(
        ROSENBROCK,
        method="momentum",
        lr=5e-4,
        stop="none",
        max_iter=30,
        bounds={"x": (-1.2, None), "y": (1, None)},
    )
    np.testing.assert_allclose(
        module.minimize([-1.2, 1]).x, textbook("momentum", 5e-4, low=[-1.2, 1])
    )


def test_armijo_backtracks_as_in_the_textbook():
    module = symgd.build(ROSENBROCK, line_search="armijo", stop="none", max_iter=20)
    x = np.array([-1.2, 1.0])
    for _ in range(20):
        t, g = 1.0, slope(x)
        while module.objective(x - t * g) > module.objective(x) - 1e-4 * t * g @ g:
            t /= 2
        x = x - t * g
    np.testing.assert_allclose(module.minimize([-1.2, 1]).x, x, rtol=1e-10)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("method", ["gd", "lbfgs", "newton"])
def test_methods_that_choose_their_steps(method, backend):
    module = symgd.build(ROSENBROCK, method=method, backend=backend)
    plain, traced = module.minimize([-1.2, 1]), module.minimize([-1.2, 1], trace=True)
    assert plain.success
    np.testing.assert_allclose(plain.x, [1, 1], atol=1e-7)
    assert (plain.x.tolist(), plain.nit, plain.nfev) == (traced.x.tolist(), traced.nit, traced.nfev)
    assert len(traced.trace.x) == plain.nit + 1


def test_newton_takes_one_step_on_a_quadratic():
    module = symgd.build("(x - 1e6)^2 + 3*(x - y)^2", method="newton", stop="gradient=1e-6")
    assert module.minimize([0, 5]).nit == 1


ALL = [
    {},
    {"line_search": "armijo"},
    {"lr": 0.1},
    {"method": "momentum", "lr": 0.05},
    {"method": "nesterov", "lr": 0.05},
    {"method": "adagrad", "lr": 1},
    {"method": "rmsprop", "lr": 0.05, "schedule": "exponential", "decay": 0.995},
    {"method": "adam", "lr": 0.05},
    {"method": "lbfgs"},
    {"method": "newton"},
    {"method": "neighbors", "lr": 0.125, "neighborhood": "all"},
    {"method": "neighbors", "lr": 0.125, "neighborhood": "axes"},
    {"method": "grid", "points": 41},
]


@pytest.mark.parametrize("backend", ["auto", "numpy"])
@pytest.mark.parametrize("options", ALL, ids=str)
def test_every_method_climbs_within_bounds(options, backend):
    bounds = {"x": (0, 1), "y": (-5, 5), "z": (2, 2)}
    module = symgd.build(
        "7 - (x - a)^2 - (y + x)^2 - z^2",
        params={"a": 9},
        bounds=bounds,
        maximize=True,
        backend=backend,
        **options,
    )
    seen, evaluate = [], module.evaluate
    module.evaluate = lambda point, *rest: seen.append(point) or evaluate(point, *rest)
    result = module.minimize([-3, 3, 0], params={"a": 4})
    assert result.success, result.message
    np.testing.assert_allclose([*result.x, result.fun], [1, -1, 2, -6], atol=1e-6)
    np.testing.assert_allclose(result.jac, [6, 0, -4], atol=1e-5)
    assert (np.array(seen) >= [0, -5, 2]).all() and (np.array(seen) <= [1, 5, 2]).all()


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "lbfgs"}, {"method": "newton"}, {"method": "adam", "lr": 0.05}],
    ids=str,
)
@pytest.mark.parametrize(
    "formula", ["(x - a)^2 + 1/y + y", "sum((x[i] - a*i)^2 for i in range(n))"]
)
def test_numba_with_bounds_and_parameters(formula, options):
    def run(backend):
        module = symgd.build(
            formula, params={"a": 3}, bounds={"x": (0.5, 2)}, backend=backend, **options
        )
        return module.minimize([1, 4])

    compiled, plain = run("numba"), run("auto")
    assert compiled.success and plain.success
    np.testing.assert_allclose(compiled.x, plain.x, atol=1e-7)


def test_many_variables_use_arrays():
    module = symgd.build(" + ".join(f"(x{k} - {k})^2" for k in range(300)), method="lbfgs")
    np.testing.assert_allclose(module.minimize(np.zeros(300)).x, np.arange(300), atol=1e-7)


def test_a_grid_skips_undefined_points_across_blocks():
    bounds = {"x": (-1, 3), "y": (-1, 3)}
    result = symgd.build(
        "x - log(x) + (y - 2)^2", method="grid", bounds=bounds, points=401
    ).minimize()
    assert (result.x.tolist(), result.nfev, result.nit) == ([1, 2], 401**2, 3)
    nowhere = symgd.build("log(x)", method="grid", bounds={"x": (-2, -1)}).minimize()
    assert (nowhere.success, nowhere.reason) == (False, "undefined")


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    ("formula", "lr", "reason", "slope"),
    [
        ("x^2 + 8*x - log(x)", 0.1, "undefined", lambda x: 2 * x + 8 - 1 / x),
        ("x^2 + 8*x + x^1.5", 0.1, "undefined", lambda x: 2 * x + 8 + 1.5 * x**0.5),
        ("x^2", 1.1, "diverged", lambda x: 2 * x),
        ("x^4", 1, "diverged", lambda x: 4 * x**3),
        ("cosh(x)", 1, "diverged", np.sinh),
    ],
)
def test_a_run_that_goes_wrong_keeps_the_last_defined_point(formula, lr, reason, slope, backend):
    module = symgd.build(formula, lr=lr, stop="step=1e-9", backend=backend)
    x, nit = 5.0, 0
    while math.isfinite(module.objective([x - lr * slope(x)])):
        x, nit = x - lr * slope(x), nit + 1
    for result in (module.minimize([5]), module.minimize([5], trace=True)):
        assert (result.success, result.reason, result.nit) == (False, reason, nit)
        assert [result.x[0], result.fun] == pytest.approx([x, module.objective([x])], rel=1e-9)
        assert "lr" in result.message


def test_floats_carry_on_where_numpy_has_a_limit():
    module = symgd.build("x + tanh(1000*x)", lr=0.5, stop="none", max_iter=3)
    assert module.minimize([10]).x.tolist() == [8.5]
