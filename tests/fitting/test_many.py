"""The sprint from a start, and many curves at once."""

import numpy as np
import pytest
from scipy import optimize

import symgd
from symgd.emit.load import from_source

MODEL, START = "y = a*exp(-b*x) + c", {"a": 2, "b": 1, "c": 0.5}
RANDOM, X = np.random.default_rng(0), np.linspace(0, 5, 30)
TRUE = RANDOM.uniform((1, 0.5, 0), (4, 2, 1), (40, 3))


def decay(x, a, b, c):
    return a * np.exp(-b * x) + c


CURVES = decay(X, *TRUE.T[..., None]) + RANDOM.normal(0, 0.03, (40, 30))


def row(many, k):
    return {name: row(v, k) if isinstance(v, dict) else v[k] for name, v in many.items()}


def assert_alike(one, other):
    for name, value in one.items():
        if isinstance(value, dict):
            assert_alike(value, other[name])
        elif isinstance(value, str):
            assert value == other[name]
        else:
            assert value == pytest.approx(other[name], rel=1e-5, abs=1e-7, nan_ok=True), name


@pytest.mark.parametrize("backend", [None, "numba"])
def test_one_curve_and_many_agree_with_scipy(backend):
    options = {"sigma": "1 + x", "bounds": {"b": (0, None)}, "search": False, "backend": backend}
    many = symgd.fit_many(MODEL, {"x": X, "y": CURVES}, START, **options)
    assert many.success.all() and many.covariance.shape == (40, 3, 3)
    for k in range(0, 40, 4):
        p, covariance = optimize.curve_fit(
            decay, X, CURVES[k], TRUE[k], 1 + X, ftol=1e-15, xtol=1e-15
        )
        one = symgd.fit(MODEL, {"x": X, "y": CURVES[k]}, START, **options)
        assert [*one.params.values()] == pytest.approx(p, rel=1e-6)
        assert one.covariance == pytest.approx(covariance, rel=1e-4) and not one.hints
        assert_alike(row(many, k), vars(one))


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (MODEL, {"derive": "half = log(2)/b", "params": {"c": 0.5}}),
        (MODEL, {"bounds": {"b": (None, 1)}}),
        (MODEL, {"loss": "huber"}),
        ("y = a + b*x + c*x^2", {}),
        ("y ~ normal(a*exp(-b*x) + c, s)", {}),
        ("y = a*exp(-b*x) + c; log(y + 1) = d - b*x/4", {}),
    ],
)
def test_each_row_is_the_fit_of_that_curve_alone(model, options):
    x = X + np.arange(3)[:, None] / 10
    many = symgd.fit_many(model, {"x": x, "y": CURVES[:3]}, **options)
    start = {name: 1.01 * many.params[name] - 0.02 for name in many.stderr}
    again = symgd.fit_many(model, {"x": x, "y": CURVES[:3]}, start, search=False, **options)
    one = vars(symgd.fit(model, {"x": x[2], "y": CURVES[2]}, **options))
    assert_alike(row(many, 2), one)
    assert again.params["b"] == pytest.approx(many.params["b"], rel=1e-3)


@pytest.mark.parametrize("start", [None, START])
def test_a_curve_that_fails_does_not_stop_the_others(start):
    y = CURVES.copy()
    y[1], y[2, 5], y[3] = 1 - X, np.nan, 2.0
    many = symgd.fit_many(MODEL, {"x": X, "y": y}, start, search=not start)
    assert np.flatnonzero(~many.success).tolist() == [1, 2, 3] and "index 5" in many.message[2]
    assert many.params["b"][4:] == pytest.approx(TRUE[4:, 1], rel=0.15)


@pytest.mark.parametrize(
    ("model", "y", "start"),
    [
        ("y = sigmoid(a + b*x)", np.r_[1, X[1:] > 3], [-300, 100]),
        ("y = sigmoid(a + b*x)", X > 3, [-3, 1]),
        ("y = a*(1 - exp(-b*(x + 1)))", 3 + 0 * X, [3, 40]),
        ("y = a*(1 - exp(-b*(x + 1)))", 3 + 1e-3 * np.sin(9 * X) * (X > 1), [3, 20]),
        ("y = a*b*x", X + np.sin(9 * X), [1, 1]),
        ("y = sin(x + a) + b*x", np.sin(X), [np.pi, 0]),
        ("y = a*x + (a^2/2 - a^3)*(1 - x) + b*0*x", X < 0, [1e-6, 0]),
    ],
)
def test_a_sprint_succeeds_only_where_the_careful_fit_does(model, y, start):
    data, scope = {"x": X, "y": 1.0 * y}, {}
    quick = symgd.fit(model, data, start, search=False)
    exec(quick.source + "\nat_once = lambda *_: None", scope)
    careful = scope["fit"](data, start, search=False)
    many = symgd.fit_many(model, {"x": X, "y": [1.0 * y]}, start, search=False)
    assert quick.reason == careful.reason == many.reason[0]
    assert quick.rss == pytest.approx(careful.rss)


def test_what_numba_cannot_serve_is_said():
    result = symgd.fit(MODEL, {"x": X, "y": CURVES[0]}, loss="huber", backend="numba")
    assert result.success and "Nothing is compiled" in str(result)


@pytest.mark.parametrize(
    ("data", "start", "words"),
    [
        ({"x": X, "y": CURVES[0]}, None, "a row for each curve"),
        ({"x": X, "y": CURVES.T}, None, r"y has the shape \(30, 40\)"),
        ({"x": X, "y": CURVES}, {"a": [1, 2]}, "one for each curve"),
        ({"x": X, "y": CURVES}, [1, 2], "finite numbers for a, b, c"),
    ],
)
def test_refusals(data, start, words):
    with pytest.raises(symgd.SymgdError, match=words):
        symgd.fit_many(MODEL, data, start)


@pytest.mark.parametrize("interval", [None, "confidence", "prediction"])
@pytest.mark.parametrize(
    ("model", "options"),
    [(MODEL, {"sigma": "sqrt(y)", "params": {"c": 0.5}}), ("y ~ normal(a*exp(-b*x) + c, s)", {})],
)
def test_a_prediction_has_a_row_for_each_curve_even_with_as_many_points(model, options, interval):
    many = symgd.fit_many(model, {"x": X, "y": CURVES[:3]}, **options)
    one = symgd.fit(model, {"x": X, "y": CURVES[1]}, **options)
    found, wanted = (np.array(each.predict({"x": [1, 2, 3]}, interval)) for each in (many, one))
    assert found[..., 1, :] == pytest.approx(wanted, rel=1e-5)


def test_many_fits_print_as_a_summary():
    y = np.array([X, 2 * X, 6 * X, np.nan * X]) + np.cos(9 * X) / 1e9
    *_, values, outcome = str(symgd.fit_many("y = a*x", {"x": X, "y": y})).splitlines()
    assert values.split() == ["a", "1", "2", "6"]
    assert outcome == "3 of 4 curves converged; 1 refused."


@pytest.mark.parametrize(
    "model", [MODEL, "y = a*sin(b*x + c)", "y = a*exp(b*x + c*x^2)", "y = a^3*x + b^2 + c*x^2"]
)
def test_the_test_for_a_minimum_confirms_whatever_a_sprint_accepts(model):
    """From wild starts, on good curves and on noise, one at a time and all at once."""
    module, random = (
        from_source(symgd.fit(model, {"x": X, "y": CURVES[0]}).source),
        np.random.default_rng(1),
    )
    y, starts = np.vstack([CURVES, random.normal(size=CURVES.shape)]), random.normal(size=(80, 3))
    with np.errstate(all="ignore"):
        points, _, _, rss = module.sprint_all(module.pose({"y": y, "x": X}), starts, 500)
        ends = [(k, points[k]) for k in np.flatnonzero(rss >= 0)]
        problems = [module.pose({"y": each, "x": X}) for each in y]
        found = (module.sprinted(*pair, 500) for pair in zip(problems, starts, strict=True))
        ends += [(k, each[0]) for k, each in enumerate(found) if each]
        assert len(ends) > 10
        for k, point in ends:
            assert module.is_pinned(
                module.examine(problems[k], module.finish(problems[k], point, 0))
            )
