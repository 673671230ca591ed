"""Values and errors, against SciPy, closed forms and NIST."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import symgd

MODEL = "y = a*exp(-b*x) + c"
TRUE = [3.0, 0.7, 0.4]


def decay(x, a, b, c):
    return a * np.exp(-b * x) + c


def noisy(rows=40, seed=0):
    x = np.linspace(0, 8, rows)
    s = 0.02 + 0.01 * x
    return {"x": x, "y": decay(x, *TRUE) + np.random.default_rng(seed).normal(0, s), "s": s}


def scipy_fit(data, **options):
    tight = {"xtol": 1e-14, "ftol": 1e-14, "gtol": 1e-14}
    return optimize.curve_fit(decay, data["x"], data["y"], TRUE, **tight, **options)


def values(mapping):
    return list(mapping.values())


@pytest.mark.parametrize("rows", [40, 6000, 150_000])
@pytest.mark.parametrize("weights", [None, "relative", "absolute"])
def test_values_and_covariance_match_scipy(rows, weights):
    data, absolute = noisy(rows), weights == "absolute"
    result = symgd.fit(MODEL, data, sigma=weights and "s", absolute_sigma=absolute)
    sigma = data["s"] if weights else np.ones(rows)
    best, covariance = scipy_fit(data, sigma=sigma, absolute_sigma=absolute)
    errors = np.sqrt(np.diag(covariance))
    rss = np.sum(((data["y"] - decay(data["x"], *best)) / sigma) ** 2)
    total = np.sum(((data["y"] - np.average(data["y"], weights=sigma**-2)) / sigma) ** 2)
    assert result.success
    assert values(result.params) == pytest.approx(best, rel=1e-6)
    assert values(result.stderr) == pytest.approx(errors, rel=1e-4)
    assert result.correlation == pytest.approx(covariance / np.outer(errors, errors), abs=1e-4)
    assert (result.rss, result.r_squared) == pytest.approx((rss, 1 - rss / total), rel=1e-9)


@pytest.mark.parametrize("rows", [3, 4, 5, 12, 100, 50_000])
def test_a_line_has_the_textbook_intervals(rows):
    data = noisy(rows)
    result, line = symgd.fit("y = a*x + b", data), stats.linregress(data["x"], data["y"])
    interval = stats.t.interval(0.95, rows - 2, line.slope, line.stderr)
    assert result.intervals["a"] == pytest.approx(interval, rel=1e-9)
    assert result.r_squared == pytest.approx(line.rvalue**2)


def test_known_errors_give_normal_intervals_and_may_be_an_array():
    data = noisy(6)
    result = symgd.fit(MODEL, data, sigma=data["s"], absolute_sigma=True)
    interval = stats.norm.interval(0.95, result.params["b"], result.stderr["b"])
    assert result.intervals["b"] == pytest.approx(interval)


@pytest.mark.parametrize("loss", ["huber", "soft_l1", "cauchy"])
@pytest.mark.parametrize("scale", [None, 0.1])
def test_a_robust_fit_matches_scipy(loss, scale):
    data = noisy()
    data["y"][[3, 20, 33]] += [5, -40, 1000]
    result = symgd.fit(MODEL, data, loss=loss, loss_scale=scale)
    best, _ = scipy_fit(data, method="trf", loss=loss, f_scale=result.loss_scale)
    assert result.success and result.loss_scale == pytest.approx(scale or 0.1, rel=0.7)
    assert values(result.params) == pytest.approx(best, rel=1e-5)
    assert values(result.params) == pytest.approx(TRUE, rel=0.1)


def test_robust_errors_match_the_scatter_of_repeated_fits(tmp_path):
    x, random = np.linspace(0, 1, 60), np.random.default_rng(0)
    samples = [{"x": x, "y": 2 * x + random.standard_t(1.5, 60)} for _ in range(200)]
    module = {}
    exec(symgd.fit("y = a*x + b", samples[0], loss="huber").source, module)
    fits = [module["fit"](sample) for sample in samples]
    assert np.mean([f.intervals["a"][0] < 2 < f.intervals["a"][1] for f in fits]) > 0.9
    scatter = np.std([f.params["a"] for f in fits])
    assert np.mean([f.stderr["a"] for f in fits]) == pytest.approx(scatter, rel=0.15)


def test_a_wild_row_does_not_draw_a_robust_peak_to_itself():
    x = np.linspace(0, 10, 50)
    y = 3 * np.exp(-((x - 4) ** 2)) + np.random.default_rng(0).normal(0, 0.05, 50)
    y[40] = 1e4
    result = symgd.fit("y = a*exp(-(x - m)^2/s^2)", {"x": x, "y": y}, loss="huber")
    assert result.success and values(result.params) == pytest.approx([3, 4, 1], rel=0.03)


@pytest.mark.parametrize(
    "bounds", [{"c": (0.5, None)}, {"b": (1, 2), "a": (None, 2.9)}, {"a": (0, 9), "b": (0, None)}]
)
def test_bounds_match_scipy(bounds):
    data = noisy()
    result = symgd.fit(MODEL, data, bounds=bounds)
    low, high = np.array([bounds.get(name, (None, None)) for name in "abc"], float).T
    low, high = np.nan_to_num(low, nan=-np.inf), np.nan_to_num(high, nan=np.inf)
    best = optimize.least_squares(
        lambda p: decay(data["x"], *p) - data["y"],
        np.clip(TRUE, low, high),
        bounds=(low, high),
        method="dogbox",
        ftol=1e-15,
        xtol=1e-15,
        gtol=1e-15,
    )
    assert result.success and values(result.params) == pytest.approx(best.x, rel=1e-6)
    assert np.isnan(values(result.stderr)).tolist() == (best.active_mask != 0).tolist()
    assert ("At a bound" in result.message) == best.active_mask.any()


def test_a_fixed_parameter_is_a_constant():
    data = noisy()
    fixed = symgd.fit(MODEL, data, params={"c": 0.4})
    written = symgd.fit("y = a*exp(-b*x) + 0.4", data)
    assert fixed.params == pytest.approx(written.params | {"c": 0.4})
    assert fixed.stderr == pytest.approx(written.stderr) and fixed.dof == 38


def test_the_left_side_may_be_an_expression():
    data = noisy()
    result = symgd.fit("log(y) = a*x + b", data)
    assert values(result.params) == pytest.approx(np.polyfit(data["x"], np.log(data["y"]), 1))


@pytest.mark.parametrize("start", [[1, 1, 1], {"b": 2}, {"a": 0, "b": 1e4, "c": 0}, [1, -900, 1]])
def test_any_start_ends_at_the_best_fit(start):
    result = symgd.fit(MODEL, noisy(), start)
    assert result.success and values(result.params) == pytest.approx(scipy_fit(noisy())[0])


def test_the_start_decides_which_term_is_which():
    x = np.linspace(0, 5, 60)
    data = {"x": x, "y": 2 * np.exp(-0.5 * x) + 3 * np.exp(-4 * x)}
    model = "y = a*exp(-b*x) + c*exp(-d*x)"
    assert values(symgd.fit(model, data, [1, 1, 1, 3]).params) == pytest.approx([2, 0.5, 3, 4])
    assert values(symgd.fit(model, data, [1, 3, 1, 1]).params) == pytest.approx([3, 4, 2, 0.5])


def test_the_result_predicts_prints_and_pickles():
    result = pickle.loads(pickle.dumps(symgd.fit(MODEL, pd.DataFrame(noisy()))))
    assert result.predict({"x": [0, 9]}) == pytest.approx(decay(np.array([0, 9]), **result.params))
    assert f"{result.params['b']:.7g}" in repr(result) and "95% interval" in str(result)


def test_names_of_the_module_itself_may_be_parameters():
    result = symgd.fit("y = p*exp(-data*x) + np", noisy())
    assert [result.params[n] for n in ("p", "data", "np")] == pytest.approx(scipy_fit(noisy())[0])


@pytest.mark.parametrize("start", ["start1", "start2", "none"])
def test_nist_certified_values(shared_cases, start):
    for case in json.loads((shared_cases / "nist" / "problems.json").read_text()):
        result = symgd.fit(case["model"], shared_cases / "nist" / case["data"], case.get(start))
        ours, theirs = (np.sort(np.abs(values(p))) for p in (result.params, case["certified"]))
        assert result.success and ours == pytest.approx(theirs, rel=1e-6, abs=0), case["name"]


@pytest.mark.parametrize("shape", ["a*x", "exp(-a*x)", "b*sin(a*x)", "b*max(x - a, 0)"])
@pytest.mark.parametrize("loss", [None, "huber", "cauchy"])
def test_the_options_work_together(shape, loss):
    x = np.linspace(0, 4, 30)
    y = eval(shape, {**vars(np), "max": np.maximum, "x": x, "a": 1.3, "b": 2}) + 0.5 + x / 4
    options = {"sigma": 1 + x, "bounds": {"a": (0, 9)}, "params": {"k": 4}, "loss": loss}
    result = symgd.fit(f"y = {shape} + c + x/k", {"x": x, "y": y}, **options)
    assert result.success and (result.params["a"], result.params["c"]) == pytest.approx((1.3, 0.5))
