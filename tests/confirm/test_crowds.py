"""The auto rule among many variables, where it does not probe each."""

import numpy as np
import pytest
from crowds import CROWDS, faint_in_a_crowd, lost_in_a_crowd
from families import outcome

import symgd

SCALABLE = ("gd", "lbfgs")


@pytest.mark.parametrize("method", SCALABLE)
@pytest.mark.parametrize(
    ("family", "seed"),
    [
        *((family, seed) for family in CROWDS for seed in (3, 4, 5)),
        *((lost_in_a_crowd, seed) for seed in (11, 124, 132, 138, 153, 170, 174, 228, 249, 434)),
        *((faint_in_a_crowd, seed) for seed in (0, 29, 132, 167, 171, 249)),
    ],
)
def test_success_is_at_the_known_minimum_and_nowhere_else(family, seed, method):
    assert outcome(family(np.random.default_rng(seed)), method) == "right"


def test_a_valley_is_not_level_if_its_walls_are_too_steep_to_tell():
    assert outcome(lost_in_a_crowd(np.random.default_rng(654)), "gd") == "right"


@pytest.mark.parametrize("count", [30, 200])
def test_a_saddle_between_two_of_many_is_left(count):
    for k in range(1, 9):
        module = symgd.build(f"d = x[0] - x[{k}]; sum((x - 1)^2) - d^2 + d^4")
        result = module.minimize(np.zeros(count))
        assert result.success and result.fun == pytest.approx(-1 / 16)


@pytest.mark.parametrize("method", SCALABLE)
@pytest.mark.parametrize("count", [30, 200])
def test_a_faint_slope_among_steep_ones_is_followed(count, method):
    formula = "1e6*sum((x[i]^2 - 2)^2 for i in range(1, n)) + 1e-14*(x[0] - 50)^2"
    result = symgd.build(formula, method=method).minimize(np.ones(count))
    assert result.success and result.x[0] == pytest.approx(50, abs=1e-6)


def test_a_fading_slope_among_steep_ones_is_no_minimum():
    formula = "1e4*sum((x[i]^2 - 2)^2 for i in range(1, n)) + exp(-x[0])"
    assert not symgd.build(formula, method="lbfgs").minimize(np.ones(130)).success


@pytest.mark.parametrize("method", SCALABLE)
@pytest.mark.parametrize(("rows", "rank"), [(200, 3), (600, 2)])
def test_a_factorisation_reaches_the_truncated_svd(rows, rank, method):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, rank)) @ rng.normal(size=(rank, 20)) + rng.normal(size=(rows, 20))
    formula = f"f(U[m,{rank}], V[{rank},d]) = sum((X - U@V)^2)"
    module = symgd.build(formula, data={"X": x}, method=method)
    result = module.minimize(rng.normal(size=(rows + 20) * rank), data={"X": x})
    assert result.success
    assert result.fun == pytest.approx(np.square(np.linalg.svdvals(x)[rank:]).sum(), rel=1e-12)


def test_a_wide_lasso_meets_its_conditions_in_a_few_thousand_evaluations():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 300))
    data = {"X": x, "y": x[:, :10].sum(axis=1) + rng.normal(size=500)}
    module = symgd.build("mean((X@w - y)^2)/2 + 0.1*norm(w, 1)", data=data)
    result = module.minimize(np.zeros(300), data=data)
    pull, used = x.T @ (data["y"] - x @ result.x) / 500, result.x != 0
    assert result.success and result.nfev < 8000
    np.testing.assert_allclose(pull[used], 0.1 * np.sign(result.x[used]), atol=1e-10)
    assert np.abs(pull[~used]).max() <= 0.1


@pytest.mark.parametrize("method", SCALABLE)
def test_thousands_of_variables_on_their_bounds_need_no_kicks(method):
    module = symgd.build("sum((x - arange(n))^2) subject to sum(x) = 1, x >= 0", method=method)
    result = module.minimize(np.ones(10_000))
    assert result.success and result.nfev < 5000
    np.testing.assert_allclose(result.x, np.arange(10_000) == 9_999, atol=1e-9)
