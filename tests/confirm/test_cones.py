"""Minima at the tip of a Euclidean norm, against answers that are known by other means."""

import numpy as np
import pytest
from cones import CONES, group_lasso, hidden_peak, root_lasso, variation
from families import METHODS, outcome

import symgd

A = np.random.default_rng(0).normal(size=(10, 20))
SPARSE = np.eye(20)[3] - 2 * np.eye(20)[9]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("family", CONES, ids=lambda family: family.__name__)
def test_success_is_at_the_known_minimum_and_nowhere_else(family, seed):
    problem = family(np.random.default_rng(seed))
    assert [outcome(problem, method) for method in METHODS] == ["right"] * len(METHODS)


@pytest.mark.parametrize(
    ("family", "seed", "method"),
    [
        pytest.param(group_lasso, 123, "lbfgs", id="every group vanishes, as at the start"),
        pytest.param(group_lasso, 100, "newton", id="the curvature overflows on the tip"),
        pytest.param(root_lasso, 179, "lbfgs", id="the zeros lie among large values"),
        pytest.param(variation, 133, "lbfgs", id="the multipliers need narrow tips"),
    ],
)
def test_hard_cases_take_little_work(family, seed, method):
    problem = family(np.random.default_rng(seed))
    result = symgd.build(problem.formula, method=method, **problem.options).minimize(problem.start)
    assert result.success and problem.is_minimum(result)
    assert result.nit < 500 and result.nfev < 15_000


@pytest.mark.parametrize("family", [group_lasso, hidden_peak])
@pytest.mark.parametrize("unit", [1e-7, 1e-10])
def test_a_start_on_the_tip_finds_the_scale_of_tiny_variables(family, unit, monkeypatch):
    monkeypatch.setattr("cones.units", lambda rng: (unit, 1.0))
    for seed in range(4):
        problem = family(np.random.default_rng(seed))
        assert outcome(problem._replace(start=0 * problem.start), "lbfgs") == "right"


@pytest.mark.parametrize("method", METHODS)
def test_the_square_root_lasso_has_exact_zeros(method):
    formula, params = "norm(A@x - b) + 0.1*norm(x, 1)", {"A": A, "b": A @ SPARSE}
    result = symgd.build(formula, method=method, params=params).minimize(np.zeros(20))
    assert result.success and result.nfev < 5000
    np.testing.assert_allclose(result.x, SPARSE, rtol=1e-9, atol=0)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("formula", "options", "best"),
    [
        ("sqrt(x^2 + y^2) + x/2", {}, [0, 0]),
        ("-hypot(x - 1, y) - x/3", {"maximize": True}, [1, 0]),
        ("hypot(x - 1, y - 2) + x/2", {"bounds": {"x": (1, None)}}, [1, 2]),
        ("hypot(x - 1, y) + x/2 subject to x + y >= 0", {}, [1, 0]),
        ("hypot(1 - x, 10*(y - x^2))", {}, [1, 1]),
        ("hypot(hypot(x, y) - 1, y) + x/2 - hypot(x, y)/4", {"bounds": {"x": (0.5, 9)}}, [1, 0]),
    ],
)
def test_a_tip_among_other_features(formula, options, best, method):
    result = symgd.build(formula, method=method, **options).minimize([3, 4])
    assert result.success
    np.testing.assert_allclose(result.x, best, rtol=1e-9, atol=0)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "formula",
    ["hypot(x, y) + 0.71*(x + y)", "-hypot(x, y)", "hypot(x, y) - 1.01*abs(x)", "x*hypot(x, y)"],
)
def test_a_tip_with_a_way_down_is_left(formula, method):
    assert symgd.build(formula, method=method).minimize([0, 0]).reason == "unbounded"


def test_a_run_without_a_minimum_gives_up_soon():
    result = symgd.build("hypot(x*y - 1, x)", method="lbfgs").minimize([1, 1])
    assert result.reason == "stalled" and result.fun < 1e-3 and result.nfev < 50_000


@pytest.mark.parametrize(
    "norms",
    [
        "norm(U)",
        "sum(norm(U - Y, axis=0))",
        "sum(norm(U@Y.T, axis=1))",
        "sqrt(mean((U - Y)^2) + 3*U[0, 1]^2)",
        "sum(hypot(U, U[0, 0] - 1))",
        "sum(norm(U[i] - U[j]) for i in range(4) for j in range(i))",
        "sum(norm(U[i] - Y[j]) for i in range(4) for j in range(4))",
        "sum(sqrt(sum(U[j, 0]^2 for j in range(i + 1))) for i in range(4))",
        "sqrt(sum((U[i, 0] - U[j, 1])^2 for i in range(4) for j in range(4)))",
        "sum(sqrt(sum(U[i, j]^2 for j in range(3) if j != i)) for i in range(4))",
    ],
)
def test_a_norm_has_the_same_value_and_slope_under_any_rule(norms):
    formula, params = f"f(U[4,3]) = {norms} + sum(U*Y)", {"Y": A[:4, :3]}
    auto, other = (symgd.build(formula, params=params, stop=stop) for stop in ("auto", "none"))
    points = np.r_[A[:2, -12:], np.zeros((1, 12))]
    for x in points, *points:
        np.testing.assert_allclose(auto.objective(x), other.objective(x), rtol=1e-12)
        np.testing.assert_allclose(auto.gradient(x), other.gradient(x), rtol=1e-10)


@pytest.mark.parametrize(
    "formula", ["sqrt(1 + x^2 + y^2)", "hypot(x, y)^2", "hypot(x, 2) + abs(y)", "1/hypot(x, y)"]
)
def test_a_formula_without_a_tip_carries_no_code_for_one(formula):
    assert not hasattr(symgd.build(formula), "Blunted")


def test_corners_of_unlike_sizes_keep_their_places_in_a_probe():
    params = {"A": A, "b": A @ SPARSE}
    module = symgd.build("norm(x, 1)^2/100 + norm(A@x - b, 1)", method="lbfgs", params=params)
    result = module.minimize(np.zeros(20))
    assert result.success
    np.testing.assert_allclose(result.x, SPARSE, atol=1e-9)
