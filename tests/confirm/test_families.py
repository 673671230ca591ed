"""The auto rule on problems whose answers are known by other means."""

import numpy as np
import pytest
import scipy.optimize
from families import KNOWN, METHODS, endless, outcome, wavy

import symgd


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("family", KNOWN, ids=lambda family: family.__name__)
def test_success_is_at_the_known_minimum_and_nowhere_else(family, seed):
    problem = family(np.random.default_rng(seed))
    assert {method: outcome(problem, method) for method in METHODS} == dict.fromkeys(
        METHODS, "right"
    )


@pytest.mark.parametrize(
    "seed",
    [
        7027,
        7220,
        7330,
        7453,
        8160,
        10128,
        20125,
        20190,
        30095,
        30411,
        30440,
        30682,
        40384,
        50173,
        51272,
        90288,
        91187,
    ],
)
def test_valleys_that_fade_in_a_narrow_window_or_beside_a_kink(seed):
    problem = endless(np.random.default_rng(seed))
    assert {outcome(problem, method) for method in METHODS} == {"right"}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "formula", ["(x*y - 1)^2 + softplus(-x) + 5", "1e4*(y - sqrt(1 + x^2))^4 + exp(-x^2)"]
)
def test_a_curved_valley_that_fades_is_no_minimum(formula, method):
    assert not symgd.build(formula, method=method, max_iter=5000).minimize([1, 2]).success


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("start", [[30, 30], [300, 300]])
@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("exp(-u) + v^2 + 1", "flat"),
        ("v^2 - tanh(u)", "flat"),
        ("exp(-u) + v subject to v = 2", "flat"),
        ("max(0, exp(-u) - 1)^2 + v^2 + 1", "auto"),
        ("max(0, -u)^4 + v^2 + 1", "auto"),
    ],
)
def test_a_valley_that_is_level_at_the_start_is_judged_at_its_end(formula, reason, start, method):
    module = symgd.build(f"u = x + 0.3y; v = x - 0.7y; {formula}", method=method)
    assert module.minimize(start).reason == reason


@pytest.mark.parametrize("method", METHODS)
def test_a_very_flat_bottom_is_no_fading_valley(method):
    formula = "(x^2 + y^3 - z^4)^2 + (2x*y*z)^2 + (2x*y - 3y*z + x*z)^2"
    result = symgd.build(formula, method=method).minimize([10, 10, 10])
    assert result.success and np.linalg.norm(result.x) <= result.distance < 0.01


def test_a_corner_whose_slope_is_no_number_does_not_spoil_the_rate():
    formula, box = "3x + 5y + 1000*(x^0.3*y^0.7 - 0.001)^2", dict.fromkeys("xy", (0, None))
    result = symgd.build(formula, bounds=box, max_iter=50).minimize([1, 1])
    assert result.x.tolist() == [0, 0]


def test_runs_end_where_the_gradient_flow_does():
    problems = [wavy(np.random.default_rng(seed)) for seed in range(100)]
    for method in METHODS:
        assert sum(outcome(each, method) == "right" for each in problems) >= 97, method


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("formula", "start", "low", "high"),
    [
        ("x + 1/x", 40, 0, np.inf),
        ("1/(x - 1) + (x + 5)^2", 30, 1, np.inf),
        ("x^2 + 1e-6/(x - 2)^3", 9, 2, np.inf),
        ("1/cos(x) + 5x", 1.5, -np.pi / 2, np.pi / 2),
        ("tan(x)^2 + 50x", 1.4, -np.pi / 2, np.pi / 2),
    ],
)
def test_no_step_crosses_a_pole(formula, start, low, high, method):
    result = symgd.build(formula, method=method).minimize([start], trace=True)
    assert result.success
    assert low < result.trace.x.min() and result.trace.x.max() < high


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("start", [-0.5, 0.2, 0.9])
def test_an_optimum_on_the_way_is_not_passed(start, method):
    assert symgd.build("x/(1 + x^2)", method=method).minimize([start]).x == pytest.approx([-1])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("formula", "best"),
    [
        ("(1 - x)^2 + 100*(y - x^2)^2", [1, 1]),
        ("(x - 1)^4 + (y + 2)^2", [1, -2]),
        ("(x - 1)^6 + (y - x)^4", [1, 1]),
        ("exp(x) - 2x + cosh(y - 3)", [np.log(2), 3]),
        ("1e8 + (x - 1)^2 + 1e-6*(y - 2)^2", [1, 2]),
        ("x^2 + y^2 + 1e8*abs(x + y - 1)", [0.5, 0.5]),
        ("hypot(x - 1, y - 2) + x/2", [1, 2]),
    ],
)
def test_the_distance_is_honest(formula, best, method):
    module = symgd.build(formula, method=method)
    for start in np.random.default_rng(0).uniform(-3, 3, (4, 2)):
        result = module.minimize(start)
        assert result.success
        assert np.linalg.norm(result.x - best) <= 10 * result.distance + 1e-14
        assert result.distance < 1e-4


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "bottom",
    ["(x - 1)^6 + (y - 1)^6", "1e-6*((x - 1)^6 + (y - 1)^6)", "1e-6*(cosh(x + y - 2) - 1)^2"],
)
def test_the_distance_owns_to_a_bottom_that_rounding_blurs(bottom, method):
    module = symgd.build(f"100 + {bottom} + 1000*(0.37*x - 0.91*y + 0.54)^2", method=method)
    for start in np.random.default_rng(0).uniform(-3, 3, (4, 2)):
        result = module.minimize(start)
        assert result.success
        assert np.linalg.norm(result.x - 1) <= 10 * result.distance < 0.2


@pytest.mark.parametrize("formula", ["(x^2 + y^2 - 1)^2", "sin(x + y)", "(x + y - 1)^2"])
def test_in_a_valley_the_distance_is_to_its_floor(formula):
    assert symgd.build(formula).minimize([2.3, -0.7]).distance < 1e-6


@pytest.mark.parametrize("method", ["gd", "lbfgs"])
def test_total_variation_agrees_with_its_dual(method):
    signal, differences = np.sin(np.arange(60)), np.diff(np.eye(60), axis=0)
    dual = scipy.optimize.lsq_linear(differences.T, signal, (-0.5, 0.5), "bvls", tol=1e-14).x
    formula = "sum((x[i] - sin(i))^2 for i in range(n)) + sum(abs(x[1:] - x[:-1]))"
    result = symgd.build(formula, method=method).minimize(np.zeros(60))
    assert result.success
    np.testing.assert_allclose(result.x, signal - differences.T @ dual, atol=1e-7)


@pytest.mark.parametrize("loss", ["where(r > 0, 0.8*r, -0.2*r)", "max(0.8*r, -0.2*r)"])
def test_the_pinball_loss_finds_a_quantile(loss):
    data = {"y": np.random.default_rng(0).normal(size=101)}
    result = symgd.build(f"r = y - q; sum({loss})", data=data).minimize([0], data=data)
    assert result.success
    assert result.x[0] == pytest.approx(np.sort(data["y"])[80], abs=1e-10)


def test_softmax_regression_on_unscaled_columns():
    rng = np.random.default_rng(1)
    columns = np.c_[
        rng.uniform(18, 80, 400), rng.lognormal(10.5, 0.5, 400), rng.normal(size=(400, 6))
    ]
    standard = np.c_[np.ones(400), (columns - columns.mean(0)) / columns.std(0)]
    labels = np.eye(4)[
        (standard @ rng.normal(size=(9, 4)) / 2 + rng.gumbel(size=(400, 4))).argmax(1)
    ]

    def loss(weights):
        scores = standard @ weights.reshape(9, 4)
        return -(labels * scipy.special.log_softmax(scores, axis=1)).sum(axis=1).mean()

    data = {f"c{k}": columns[:, k] for k in range(8)} | {f"y{j}": labels[:, j] for j in range(4)}
    scores = [f"z{j} = b{j}" + "".join(f" + w{j}{k}*c{k}" for k in range(8)) for j in range(4)]
    formula = "mean(log(exp(z0) + exp(z1) + exp(z2) + exp(z3)) - y0*z0 - y1*z1 - y2*z2 - y3*z3)"
    module = symgd.build("; ".join([*scores, formula]), data=data, method="lbfgs")
    result = module.minimize(np.zeros(36), data=data)
    assert result.success and result.nfev < 5000
    assert result.fun == pytest.approx(scipy.optimize.minimize(loss, np.zeros(36)).fun, abs=1e-7)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("wall", [1e12, 1e16])
def test_a_bound_that_only_a_steep_wall_presses_on_does_not_hold(wall, method):
    formula = f"{wall}*(x + 3*y - 0.1)^2 + (y - 1)^2/1e4 + (y - 1)^4/1e9"
    module = symgd.build(formula, bounds={"y": (-10, 10)}, method=method)
    for x in np.random.default_rng(0).uniform(20, 40, 10):
        assert module.minimize([x, -10]).x == pytest.approx([-2.9, 1], abs=1e-3)
