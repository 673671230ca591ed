"""Constraints along long vectors, against answers that are found otherwise."""

import numpy as np
import pytest
import scipy.optimize
from programmes import endless_curve
from symgd.templates.constraints.bands import Band

import symgd

RISING = "x[i] <= x[i+1] for i in range(n - 1)"
CART = (
    "sum(u^2) s.t. x[i+1] = x[i] + v[i]/n for i in range(n - 1),"
    " v[i+1] = v[i] + u[i]/n for i in range(n - 1), x[0] = 0, v[0] = 0, x[n-1] = 1, v[n-1] = 0"
)
LINK = "(x[i+1] - x[i])^2 + (y[i+1] - y[i])^2"
ENDS = "x[0] = 0, y[0] = 0, x[n-1] = 1, y[n-1] = 0"


def noisy(n):
    return np.linspace(0, 3, n) + np.random.default_rng(n).normal(size=n)


@pytest.mark.parametrize("options", [{}, {"method": "lbfgs"}, {"method": "newton"}], ids=str)
@pytest.mark.parametrize("more", ["", ", x[i] <= x[i+2] for i in range(n - 2)"])
def test_isotonic_regression_pools_long_runs(options, more):
    y = noisy(1000)
    result = symgd.build(
        f"sum((x - y)^2) s.t. {RISING}{more}", params={"y": y}, **options
    ).minimize(0 * y)
    best = scipy.optimize.isotonic_regression(y).x
    assert result.success and result.nfev < 5000
    assert result.x == pytest.approx(best, abs=1e-7)
    if not more:
        assert result.multipliers[0] == pytest.approx(2 * np.cumsum(best - y)[:-1], abs=1e-5)


def test_a_sum_may_be_fixed_beside_a_chain():
    y = noisy(300)
    result = symgd.build(f"sum((x - y)^2) s.t. {RISING}, sum(x) = 0", params={"y": y}).minimize(y)
    assert result.x == pytest.approx(scipy.optimize.isotonic_regression(y).x - y.mean(), abs=1e-7)


@pytest.mark.parametrize("n", [80, 200])
def test_a_linear_programme_with_many_answers_is_not_flat(n):
    y = noisy(n)
    module = symgd.build(f"h s.t. -h <= x - y <= h, {RISING}", params={"y": y})
    result = module.minimize(np.zeros(n + 1))
    assert result.success
    assert result.fun == pytest.approx((np.maximum.accumulate(y) - y).max() / 2)


def least_effort(n):
    effects = np.array([np.arange(n - 2, -1, -1) / n**2, np.full(n - 1, 1 / n)])
    return np.r_[np.linalg.lstsq(effects, [1, 0], rcond=None)[0], 0]


@pytest.mark.parametrize("n", [30, 400])
def test_a_cart_is_moved_with_the_least_effort(n):
    result = symgd.build(CART).minimize(np.zeros(3 * n))
    assert result.success
    assert result.point["u"] == pytest.approx(least_effort(n), abs=1e-5)


def test_the_faint_slope_of_a_chain_is_no_sign_that_it_is_infeasible(monkeypatch):
    module = symgd.build(f"{CART}, -5 <= u <= 5".replace("u^2", "u^2/n"), method="lbfgs")
    guided = module.minimize(np.zeros(90))
    monkeypatch.setattr(module, "MOST_ENTRIES", 0)  # as for one that is too large for matrices
    result = module.minimize(np.zeros(90))
    assert result.success and result.fun == pytest.approx(guided.fun)


@pytest.mark.parametrize("link", [f"{LINK} = L^2", f"{LINK} <= L^2", f"sqrt({LINK}) = L"])
def test_a_chain_hangs_with_slopes_in_even_steps(link):
    n, length = 200, 1.5 / 199
    steps = np.arange(n - 1) - (n - 2) / 2
    rate = scipy.optimize.brentq(lambda k: (length / np.hypot(1, k * steps)).sum() - 1, 0, 1)
    formula, t = f"sum(y) s.t. {link} for i in range(n - 1), {ENDS}", np.linspace(0, 1, n)
    result = symgd.build(formula, params={"L": length}).minimize(np.r_[t, t * (t - 1)])
    assert result.success
    slopes = np.diff(result.point["y"]) / np.diff(result.point["x"])
    assert slopes == pytest.approx(rate * steps, abs=1e-6)


@pytest.mark.parametrize(
    ("count", "energy"), [(3, 3**0.5), (4, 6 / (8 / 3) ** 0.5), (6, 1.5 + 12 / 2**0.5)]
)
def test_charges_on_a_sphere_have_a_minimum_though_it_may_turn(count, energy):
    module = symgd.build(
        "sum(1/sqrt((x[i] - x[j])^2 + (y[i] - y[j])^2 + (z[i] - z[j])^2)"
        " for i in range(n) for j in range(n) if j < i) s.t. x^2 + y^2 + z^2 = 1"
    )
    result = module.minimize(np.random.default_rng(0).normal(size=3 * count))
    assert result.success and result.fun == pytest.approx(energy)


def test_a_start_on_a_saddle_of_many_variables_is_left():
    module = symgd.build("sum(d*x^2) s.t. x@x = 1", params={"d": np.arange(1.0, 41)})
    result = module.minimize(np.eye(40)[7])
    assert result.success and result.fun == pytest.approx(1)


@pytest.mark.parametrize(
    ("formula", "reasons"),
    [
        (f"sum(x^2) s.t. {RISING}, x[0] = 1, x[n-1] = 0", {"infeasible"}),
        (f"sum(x) s.t. {RISING}", {"unbounded"}),
        (f"sum(exp(-x)) s.t. {RISING}", {"flat", "stalled"}),
        (f"sum(1/(1 + x^2)) s.t. {RISING}, x >= 1", {"flat", "stalled"}),
        ("sum(x) s.t. x[i]*x[i+1] >= 1 for i in range(n - 1), x[0] <= -1", {"unbounded"}),
    ],
)
def test_a_chain_with_no_minimum_says_why(formula, reasons):
    assert symgd.build(formula).minimize(np.linspace(-2, -1, 30)).reason in reasons


@pytest.mark.parametrize(("seed", "height"), [(90007, 1e4), (90079, 1e-4), (90081, 1e4)])
def test_a_level_start_at_0_is_no_minimum_beside_variables_that_move(seed, height):
    problem = endless_curve(np.random.default_rng(seed))
    module = symgd.build(
        f"{problem.formula} + {height}*sum((z - t)^2)",
        constraints=[*problem.options["constraints"], RISING.replace("x", "z")],
        params={"t": np.arange(20) / 10},
    )
    result = module.minimize(np.r_[problem.start, np.ones(20)])
    assert result.reason in ("unbounded", "flat", "stalled")


@pytest.mark.parametrize(("length", "width"), [(5, 9), (37, 1), (64, 2), (101, 4)])
@pytest.mark.parametrize("few", [0, 2])
def test_a_band_is_solved_as_its_full_matrix_is(length, width, few):
    rng, size = np.random.default_rng(length), length + few
    line, border = np.split(rng.permutation(size), [length])
    entries = rng.normal(size=(size, size))
    entries[np.ix_(line, line)] *= abs(np.subtract.outer(range(length), range(length))) <= width
    matrix = entries + entries.T + 30 * np.eye(size)
    band, wide = Band(line, width, border), rng.normal(size=(few, size))
    right, give = rng.normal(size=size + few), np.full(few, 1e-6)

    def solve(matrix):
        turns = np.array([matrix[comb].sum(0) for comb in band.combs])
        return np.concatenate(band.solve(turns, right[:size], wide, give, right[size:]))

    whole = np.block([[matrix, wide.T], [wide, np.diag(-give)]])
    assert solve(matrix) == pytest.approx(np.linalg.solve(whole, right))
    with pytest.raises(np.linalg.LinAlgError):
        solve(matrix - 60 * np.eye(size))
