"""Constrained runs, against closed forms, SciPy's programmes, and problems built from answers."""

import json
import tracemalloc

import numpy as np
import pytest
import scipy.optimize
from families import METHODS, outcome
from programmes import (
    PROGRAMMES,
    endless_curve,
    linear_programme,
    on_a_sphere,
    plateau,
    sparsest,
    volume,
)

import symgd

HS71 = "a*d*(a + b + c) + c s.t. a*b*c*d >= 25, a^2 + b^2 + c^2 + d^2 = 40"
HS71_BOX = dict.fromkeys("abcd", (1, 5))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("family", PROGRAMMES, ids=lambda family: family.__name__)
def test_success_is_at_the_known_minimum_and_a_failure_has_its_reason(family, seed):
    problem = family(np.random.default_rng(seed))
    assert {outcome(problem, method) for method in METHODS} == {"right"}


def test_a_programme_that_is_infeasible_is_so_though_f_has_a_free_way_down():
    problem = linear_programme(np.random.default_rng(1026))
    assert {outcome(problem, method) for method in METHODS} == {"right"}


@pytest.mark.parametrize(
    ("family", "seed"),
    [
        pytest.param(sparsest, 9021, id="a kink in a constraint"),
        pytest.param(linear_programme, 9034, id="an endless fall beside an equation"),
        pytest.param(linear_programme, 9041, id="an endless fall beside a fixed variable"),
        pytest.param(endless_curve, 12027, id="a cubic fall along a parabola"),
        pytest.param(endless_curve, 12058, id="a steady fall along a parabola"),
        pytest.param(endless_curve, 12072, id="a quintic fall along a parabola"),
        pytest.param(endless_curve, 12253, id="a first round that ends on the far plateau"),
        pytest.param(plateau, 50039, id="a fade that ends a hundred million waves away"),
        pytest.param(volume, 9035, id="an answer a millionth of the start"),
    ],
)
def test_an_awkward_programme_ends_rightly(family, seed):
    problem = family(np.random.default_rng(seed))
    assert {outcome(problem, method) for method in METHODS} == {"right"}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("least", "may_stall"), [(1e-2, False), (1e-4, True)])
def test_a_fall_that_a_constraint_ends_far_away_is_not_unbounded(method, least, may_stall):
    formula = f"-y s.t. y*(x - 1) <= 1, 2*x + z >= {2 + 2 * least}, z = 0"
    result = symgd.build(formula, method=method).minimize([2, 0, 0])
    is_right = result.success and result.fun == pytest.approx(-1 / least, rel=1e-6)
    assert is_right or (may_stall and result.reason == "stalled")


@pytest.mark.parametrize("seed", [3001, 3010, 3014, 3017])
def test_a_start_at_the_centre_of_a_sphere_finds_it(seed):
    problem = on_a_sphere(np.random.default_rng(seed))
    assert not any(problem.start)
    assert {outcome(problem, method) for method in METHODS} == {"right"}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("formula", "start", "least"),
    [
        ("x + y + z s.t. x*y*z >= 1000, x, y, z >= 0", [0, 0, 0], 30),
        ("x + y + z s.t. x*y*z >= 1e9, x, y, z >= 0", [1, 1, 1], 3000),
        ("2x + y s.t. x*y = 0.05, x, y >= 0", [1, 1], 0.4**0.5),
        ("2x + y s.t. x*y = 2e-18, x, y >= 0", [1, 1], 4e-9),
        ("r^2 + r*h s.t. r^2*h >= 2e-15, r, h >= 0", [1, 1], 3e-10),
        ("3x + 7y s.t. x^0.3*y^0.7 >= 1e6, x, y >= 0", [1, 1], 1e7),
        ("3x + 7y s.t. x^0.3*y^0.7 = 1e-6, x, y >= 0", [1, 1], 1e-5),
        ("t s.t. normcdf((t - 1000)/20) >= 0.95, t >= 0", [1], 1000 + 20 * 1.6448536269514722),
        ("t s.t. normcdf(t - 10) >= 0.95", [1], 11.6448536269514722),
    ],
)
def test_a_breach_without_a_slope_is_no_dead_end(formula, start, least, method):
    result = symgd.build(formula, method=method).minimize(start)
    assert result.success
    assert result.fun == pytest.approx(least, rel=1e-7, abs=0)


@pytest.mark.parametrize(("third", "method"), [(1, "gd"), (1, "lbfgs"), (1.99999, "lbfgs")])
def test_a_ring_of_minima_whose_multipliers_differ_is_confirmed(third, method):
    module = symgd.build(
        "f(W[3,2]) = trace(W.T@S@W) subject to W.T@W = eye(2)",
        params={"S": np.diag([3, 2, third])},
        maximize=True,
        method=method,
    )
    result = module.minimize([0.6, 0.8, 0, 0, -0.8, 0.6])  # a saddle
    assert result.success
    assert result.fun == pytest.approx(5, abs=1e-9)


@pytest.mark.parametrize("seed", [13, 16, 31, 55, 68, 82, 97, 119, 2091, 7013])
def test_a_descent_that_fades_along_a_curve_is_no_success(seed):
    problem = endless_curve(np.random.default_rng(seed))
    assert {outcome(problem, method) for method in METHODS} == {"right"}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"inline": False},
        {"method": "lbfgs"},
        {"method": "lbfgs", "backend": "numpy"},
        {"backend": "numba"},
        {"method": "newton"},
        {"method": "bfgs"},
        {"method": "cg"},
        {"line_search": "exact"},
        {"line_search": "armijo"},
    ],
    ids=str,
)
def test_every_form_finds_the_published_answer(options):
    result = symgd.build(HS71, bounds=HS71_BOX, **options).minimize([1, 5, 5, 1])
    assert result.success
    assert result.x == pytest.approx([1, 4.7429996, 3.8211500, 1.3794083], abs=1e-6)
    assert result.fun == pytest.approx(17.0140173)
    assert result.multipliers == pytest.approx([0.5522937, -0.1614686], abs=1e-6)
    assert result.bound_multipliers == pytest.approx([1.0878712, 0, 0, 0], abs=1e-6)
    assert result.violation < 1e-11


@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize(
    "typed", ["x + 2y <= b", "-x - 2y >= b - 2", "x + 2y = b", "3x <= b", "1 >= b + y"]
)
def test_a_multiplier_is_the_rate_at_which_the_best_f_changes(typed, maximize):
    formula = f"{'-' * maximize}((x - 2)^2 + (y - 3)^4 + x*y/4)"
    module = symgd.build(formula, constraints=[typed], params={"b": 1}, maximize=maximize)
    below, result, above = (module.minimize([0, 0], params={"b": 1 + h}) for h in (-1e-5, 0, 1e-5))
    assert result.multipliers[0] == pytest.approx((above.fun - below.fun) / 2e-5, rel=1e-6)
    assert abs(result.multipliers[0]) > 0.1


@pytest.mark.parametrize("options", [{}, {"lr": 0.1}, {"method": "adam", "lr": 0.1}], ids=str)
def test_a_simple_bound_is_kept_exactly_by_any_method(options):
    module = symgd.build("(x + 1)^2 + (y - 2)^2 s.t. -x <= 0, 10y - 1 <= 2, x >= -5", **options)
    result = module.minimize([-3, 9], trace=True)
    assert result.success
    assert result.trace.x[:, 0].min() == 0 and result.trace.x[:, 1].max() == 0.3
    assert result.multipliers == pytest.approx([-2, -0.34, 0])
    assert not hasattr(module, "Penalty")


def test_the_trace_and_the_callback_show_f_and_change_nothing():
    module, seen = symgd.build("x*y s.t. x + y = 10", maximize=True), []
    plain = module.minimize([1, 2])
    traced = module.minimize(
        [1, 2],
        trace=True,
        callback=lambda intermediate_result: seen.append(intermediate_result.fun),
    )
    assert (traced.nit, *traced.x) == (plain.nit, *plain.x)
    assert traced.trace.fun == pytest.approx(traced.trace.x.prod(axis=1))
    assert seen == pytest.approx(traced.trace.fun[1:])
    assert traced.jac == pytest.approx([5, 5])


@pytest.mark.parametrize(
    ("formula", "bounds", "named", "innocent"),
    [
        (
            "x*y s.t. x + y >= 3, x - y <= 9, x^2 + y^2 <= 1",
            {},
            ["x + y >= 3", "y^2 <= 1"],
            "x - y",
        ),
        ("x*y s.t. x >= 2, y <= 5, x <= 1", {}, ["x >= 2", "x <= 1"], "y <= 5"),
        (
            "x*y s.t. x + y >= 3, x <= 1",
            {"y": (0, 1)},
            ["x + y >= 3", "x <= 1", "bounds of y"],
            "of x",
        ),
        ("-x s.t. x + y >= 3, x + y <= 1", {}, ["x + y >= 3", "x + y <= 1"], "bounds"),
        ("x + y s.t. x^2 + y^2 = -1", {}, ["x^2 + y^2 = -1"], "bounds"),
    ],
)
def test_infeasible_names_the_constraints_that_conflict(formula, bounds, named, innocent):
    result = symgd.build(formula, bounds=bounds).minimize([0.3, 0.6])
    assert (result.success, result.reason) == (False, "infeasible")
    assert all(name in result.message for name in named) and innocent not in result.message
    assert result.violation > 0.1 and np.isnan(result.multipliers).all()


@pytest.mark.parametrize(
    ("formula", "start"),
    [
        ("x s.t. x*y = 1", [1, 1]),
        ("x s.t. y = x^2", [1, 1]),
        ("y s.t. y = x^3", [0, 0]),
        ("(x - y)^2 - (x + y)^2 s.t. x + y >= 0", [-1, 1]),
        ("(x - y)^2 - (x + y)^3 s.t. x + y >= 0", [-1, -2]),
        ("y s.t. y >= exp(-x)", [0, 2]),
        ("x^3 + y^3 s.t. x = y", [0, 0]),
    ],
)
@pytest.mark.parametrize("method", METHODS)
def test_no_minimum_along_the_constraint_is_no_success(formula, start, method):
    assert not symgd.build(formula, method=method, max_iter=3000).minimize(start).success


@pytest.mark.parametrize("backend", ["auto", "numba"])
def test_arrays_and_their_multipliers_agree_with_a_linear_programme(backend):
    rng = np.random.default_rng(1)
    cost, supply, demand = (
        rng.uniform(1, 9, (3, 4)),
        np.array([5.0, 7, 9]),
        np.array([2.5, 4.1, 3.3, 6.2]),
    )
    formula = "sum(C*X) s.t. sum(X, axis=1) <= s, sum(X, axis=0) = t, X >= 0"
    params = {"C": cost, "s": supply, "t": demand}
    module = symgd.build(
        formula, variables="X[m,k]", params=params, method="lbfgs", backend=backend
    )
    result = module.minimize({"X": np.ones((3, 4))})
    rows, columns = np.kron(np.eye(3), np.ones(4)), np.kron(np.ones(3), np.eye(4))
    best = scipy.optimize.linprog(cost.ravel(), rows, supply, columns, demand)
    assert result.success and result.x == pytest.approx(best.x, abs=1e-8)
    marginals = best.ineqlin.marginals, best.eqlin.marginals, best.lower.marginals.reshape(3, 4)
    for ours, theirs in zip(result.multipliers, marginals, strict=True):
        assert ours == pytest.approx(theirs, abs=1e-7)


def test_a_constraint_for_each_row_gives_the_minimax_line():
    t = np.linspace(0, 1, 21)
    data = {"t": t, "y": t**2}
    result = symgd.build("h s.t. -h <= a + b*t - y <= h", data=data).minimize([0, 0, 0], data=data)
    assert result.success and result.x == pytest.approx([-1 / 8, 1, 1 / 8])  # Chebyshev's


def test_a_range_may_have_a_start_and_a_step():
    formula = "sum((x - 1)^2) s.t. x[i] + x[i-1] <= i/10 for i in range(1, n, 2)"
    result = symgd.build(formula).minimize(np.zeros(6))
    assert result.x == pytest.approx(np.repeat([0.05, 0.15, 0.25], 2))
    assert result.multipliers[0] == pytest.approx([-1.9, -1.7, -1.5])


def test_ten_thousand_constraints_take_little_memory():
    y = np.arange(10_001) / 3 + np.sin(np.arange(10_001))
    formula = "sum((x - y)^2) s.t. x[i+1] >= x[i] for i in range(n - 1)"
    module = symgd.build(formula, params={"y": y}, method="lbfgs")
    tracemalloc.start()
    result, peak = module.minimize(y), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.success and peak < 20e6
    assert result.x == pytest.approx(scipy.optimize.isotonic_regression(y).x, abs=1e-6)


def test_many_starts_give_a_row_of_multipliers_each():
    results = symgd.build("x + y s.t. x^2 + y^2 = 2").minimize_many([[1, 1], [0, 0], [3, -4]])
    assert results.x == pytest.approx(-np.ones((3, 2)))
    assert results.multipliers == pytest.approx(np.full((3, 1), -0.5))


@pytest.mark.parametrize("options", [{"lr": 0.1}, {"stop": "step=1e-6"}, {"plain": True}], ids=str)
def test_what_cannot_keep_constraints_is_refused(options):
    with pytest.raises(symgd.SymgdError, match="constraints"):
        symgd.build("x*y s.t. x + y = 1", **options)


def test_only_a_constrained_module_holds_this_code():
    module = symgd.build("x^4 + abs(y)", bounds={"x": (0, 1)})
    assert not {"Limits", "CONSTRAINTS", "step_along"} & vars(module).keys()
    assert "multipliers" not in module.minimize([1, 1])


def test_run_shows_what_holds_and_a_written_module_runs_again(cli):
    typed = "3x + 2y", "--maximize", "--subject-to", "x + y <= 4, x + 3y <= 7", "--bounds", "x=0:3"
    lines = [" ".join(line.split()) for line in cli("run", *typed).out.splitlines()]
    assert {"Subject to x + y <= 4 holds multiplier 2", "x + 3*y <= 7 slack by 1"} <= {*lines}
    assert "Bounds x <= 3 holds multiplier 1" in lines
    cli("generate", *typed, "-o", "plan.py")
    report = json.loads(cli("run", "plan.py", "--json").out)
    assert report["x"] == pytest.approx([3, 1]) and report["multipliers"] == pytest.approx([2, 0])


@pytest.mark.parametrize("volume", [1e-15, 3.3e-4, 330, 1e12])
def test_the_best_can_is_as_tall_as_it_is_wide_at_any_size(cli, volume):
    point = cli("run", f"2*pi*r^2 + 2*pi*r*h s.t. pi*r^2*h = {volume}, r, h > 0", "--json").json[
        "point"
    ]
    radius = (volume / 2 / np.pi) ** (1 / 3)
    assert [point["r"] / radius, point["h"] / radius] == pytest.approx([1, 2], rel=1e-5)


def test_a_tiny_breach_far_from_the_constraint_is_no_success():
    result = symgd.build("x + y s.t. x*y >= 1e-12, x, y >= 0").minimize([0.6, 0.3])
    assert not result.success or result.x * 1e6 == pytest.approx([1, 1], rel=1e-5)
    result = symgd.build("x + y s.t. x^2 + y^2 = 1e-12").minimize([0.6, 0.3])
    assert result.success and result.fun * 1e6 == pytest.approx(-(2**0.5))


def test_run_says_infeasible_only_if_no_start_meets_the_constraints(cli):
    assert cli("run", "x s.t. x*y = 1, x >= 0", "--json").json["reason"] in ("flat", "stalled")


@pytest.mark.parametrize("method", METHODS)
def test_a_constraint_that_underflows_does_not_make_f_unbounded(method):
    result = symgd.build("x + z^2 s.t. exp(y)*(x - z) = 0", method=method).minimize([1, 1, 1])
    assert result.fun == pytest.approx(-0.25) if result.success else result.reason == "stalled"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "formula",
    ["x - tanh(y) s.t. (2 + cos(3y))*(x - 1) = 0", "x + exp(-y^2) s.t. (2 + sin(y))*(x - 1) >= 0"],
)
def test_a_bowl_that_only_the_last_gap_makes_is_no_success(formula, method):
    module = symgd.build(formula, method=method)
    reasons = {module.minimize([x, y]).reason for x in (0, 1, 3) for y in (7, 10, 15, 20, 25)}
    assert reasons == {"flat"}


@pytest.mark.parametrize("start", [[0, 7, 0], [1, 7, 0], [3, 20, 0]])
def test_a_far_detour_does_not_excuse_a_breach(start):
    module = symgd.build("x^2 + z^2 + 1/(1 + exp(y)) s.t. (1 + y^2)*(x + z - 1) = 0")
    assert not module.minimize(start).success


@pytest.mark.parametrize("method", METHODS)
def test_a_bound_that_only_the_rounding_of_a_pull_presses_on_does_not_hold(method):
    formula = "-exp(-((x - 10000)/11000)^2 - (y - 1)^2/2) s.t. x + 3y = 0"
    module = symgd.build(formula, bounds={"x": (0, 20000), "y": (-10, 10)}, method=method)
    for start in [6000, 1.5], [30, -10], [300, -9]:
        result = module.minimize(start)
        assert not result.success or result.x == pytest.approx([0, 0], abs=1e-7)
