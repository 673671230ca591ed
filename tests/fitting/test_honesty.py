"""A fit that is no proper minimum says so, and bad input is refused with its cause."""

import numpy as np
import pytest
from scipy import optimize, stats
from symgd.templates.fit.verdict import is_ample

import symgd

X = np.linspace(0, 10, 50)
NOISE = np.random.default_rng(0).normal(0, 0.1, 50)
LINE = {"x": X, "y": 2 * X + 1 + NOISE}
WAVE = {"x": X, "y": np.sin(3 * X) + NOISE}


@pytest.mark.parametrize("model", ["y = a*b*x + c", "y = (a + b)*x + c", "y = a*exp(b)*x + c"])
def test_parameters_that_cannot_be_separated_are_named(model):
    result = symgd.fit(model, LINE)
    assert (result.success, result.reason) == (False, "undetermined")
    assert "cannot separate a and b" in result.message and "nan" not in str(result)
    assert np.isnan([result.stderr["a"], result.stderr["b"], *result.intervals["a"]]).all()
    assert result.stderr["c"] == pytest.approx(stats.linregress(X, LINE["y"]).intercept_stderr)


@pytest.mark.parametrize(
    ("model", "x", "y", "culprit"),
    [
        ("y = a*(1 - exp(-b*x))", X, 2 * X, "a"),
        ("y = a*x/(b + x)", X, 2 * X, "a"),
        ("y = a*(1 - exp(-b*x))", X + 1, 3 + 0 * X, "b"),
        ("y = a*(1 - exp(-b*x))", X + 1, 3 - 0.05 * X + NOISE, "b"),
        ("y = a*exp(-b*x)", X, 0 * X, "b"),
        ("y = a*exp(-b*x) + c*exp(-d*x)", X, (1 + 3 * X) * np.exp(-X), "a"),
    ],
)
def test_a_runaway_or_a_plateau_is_no_success(model, x, y, culprit):
    result = symgd.fit(model, {"x": x, "y": y})
    assert not result.success and np.isnan(result.stderr[culprit])


def test_a_poor_local_minimum_is_left_unless_the_search_is_off():
    found = symgd.fit("y = a*sin(w*x)", WAVE, {"a": 1, "w": 1})
    assert found.params["w"] == pytest.approx(3, rel=0.01) and "poorer fit" in found.message
    local = symgd.fit("y = a*sin(w*x)", WAVE, {"a": 1, "w": 1}, search=False)
    assert local.params["w"] < 2


def test_the_iteration_cap_is_no_success():
    data = {"x": X, "y": np.exp(-X) + NOISE}
    result = symgd.fit("y = a*exp(-b*x)", data, [1, 30], search=False, max_iter=1)
    assert (result.success, result.reason) == (False, "max-iter")


def test_a_minimum_at_a_kink_is_a_success():
    y = 2 * np.abs(X - X[20]) - (X[20] == X)
    result = symgd.fit("y = a*abs(x - m) + c", {"x": X, "y": y})
    assert result.success and result.params["m"] == pytest.approx(X[20], rel=1e-5)


@pytest.mark.parametrize("rows", [50, 50_000])
@pytest.mark.parametrize(
    ("model", "start", "bounds"),
    [
        ("sin(x + b)", [np.pi], None),
        ("sin(x + b)", [np.pi], {"b": (None, np.pi)}),
        ("sin(x + b)", [np.pi], {"b": (np.pi, None)}),
        ("sin(x + b) + c", [np.pi, 0], None),
        ("sin(x + b + c) + 3*(b - c)", [np.pi / 2, np.pi / 2], None),
    ],
)
def test_a_start_on_a_maximum_or_a_saddle_is_left(model, start, bounds, rows):
    x = np.linspace(0, 2 * np.pi, rows, endpoint=False)
    result = symgd.fit(f"y = {model}", {"x": x, "y": np.sin(x)}, start, bounds=bounds, search=False)
    assert result.success and result.rss < 1e-20


def test_a_maximum_that_one_row_of_a_long_table_makes_is_seen():
    x, y = np.r_[0, np.ones(99_999)], np.r_[1e5, np.zeros(99_999)]
    result = symgd.fit("y = b*x + b^2*(1 - x)", {"x": x, "y": y}, [0], search=False)
    assert result.success and result.params["b"] ** 2 == pytest.approx(1e5 - 99_999 / 2)


@pytest.mark.parametrize(
    "model", ["sigmoid(a + b*x)", "(1 + erf(k*(x - m)))/2", "sigmoid(a + abs(b)*x)"]
)
@pytest.mark.parametrize("wrong", [0, 1])
@pytest.mark.parametrize("start", [None, [0.5, 3]])
def test_a_step_through_separable_points_is_no_success(model, wrong, start):
    y = np.r_[wrong, X[1:] > 6]
    assert not symgd.fit(f"y = {model}", {"x": X, "y": y}, start, search=not start).success


@pytest.mark.parametrize("seed", range(5))
def test_a_model_that_loses_digits_converges(seed):
    def survival(t, k, m, n):
        return n + np.log10(-np.expm1(m * np.log1p(-(10 ** (k * t)))))

    t, true = np.array([1, 4, 8, 15, 25, 35, 45, 52, 60.0]), (-0.2, 2e5, 7)
    y = survival(t, *true) + np.random.default_rng(seed).normal(0, 0.05, 9)
    best, covariance = optimize.curve_fit(survival, t, y, true, xtol=1e-14, ftol=1e-14)
    result = symgd.fit("y = n + log10(1 - (1 - 10^(k*t))^m)", {"t": t, "y": y})
    assert result.success and [*result.params.values()] == pytest.approx(best, rel=2e-3)
    assert [*result.stderr.values()] == pytest.approx(np.diag(covariance) ** 0.5, rel=0.01)


@pytest.mark.parametrize("offset", [1e6, 1e10, 1e13])
def test_exact_data_converge_in_a_model_that_loses_digits(offset):
    model = f"y = (a*exp(-b*x) + {offset}) - {offset}"
    result = symgd.fit(model, {"x": X, "y": 3 * np.exp(-X)})
    assert result.success and result.params == pytest.approx({"a": 3, "b": 1}, rel=1e-15 * offset)


@pytest.mark.parametrize(
    ("slope", "ample"),
    [
        (lambda d: d + d**2 + 0.01 * np.sin(1e3 * d), True),  # noisy and lopsided
        (lambda d: d * [1, 0.1], False),  # too slight for a rough measure
        (lambda d: d + 2 * d[::-1], False),  # a saddle that no axis shows
        (lambda d: d + np.sign(d), False),  # a kink
        (np.sinh, False),  # a tail that fades
    ],
)
def test_a_rough_measure_does_only_for_an_ample_steady_curvature(slope, ample):
    assert is_ample(lambda x: (0, slope(x - 1)), np.ones(2), 1) == ample


def test_a_parameter_with_a_slight_share_in_a_lost_direction_has_no_error():
    result = symgd.fit("y = a*(x + 1e-5) + b*x + c", LINE)
    assert "cannot separate a, b and c" in result.message


@pytest.mark.parametrize("loss", ["huber", "cauchy"])
def test_exact_data_with_a_wild_row_converge(loss):
    y = 3 * np.exp(-X) + 1e4 * (X[7] == X)
    result = symgd.fit("y = a*exp(-b*x)", {"x": X, "y": y}, loss=loss)
    assert result.success and result.params == pytest.approx({"a": 3, "b": 1})


@pytest.mark.parametrize("seed", range(6))
def test_a_minimum_on_a_slanting_kink_is_found(seed):
    """The row at the corner is so high that the corner stays there: b = a*x[25]."""
    y = np.minimum(X, X[25]) + np.random.default_rng(seed).normal(0, 0.02, 50) + (X[25] == X)
    result = symgd.fit("y = min(a*x, b) + c", {"x": X, "y": y}, [1.2, 5, 0], search=False)
    a, c = np.polyfit(np.minimum(X, X[25]), y, 1)
    assert result.success and [*result.params.values()] == pytest.approx([a, a * X[25], c], 1e-4)


def test_a_true_value_on_its_bound_converges():
    data = {"x": X, "y": 3 * np.exp(-X)}
    result = symgd.fit("y = a*exp(-b*x) + c", data, bounds={"c": (0, None), "b": (None, 1)})
    assert result.success and result.params == pytest.approx({"a": 3, "b": 1, "c": 0})


def test_no_spare_row_leaves_no_error():
    result = symgd.fit("y = a*exp(b*x)", {"x": [0, 1], "y": [1, 2]})
    assert result.params == pytest.approx({"a": 1, "b": np.log(2)})
    assert np.isnan(result.stderr["a"])


def test_a_mistyped_column_is_pointed_out():
    result = symgd.fit("y = a*x + presure", LINE | {"pressure": X})
    assert "Did you mean the column `pressure`?" in str(result)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("log(y - 2) = a*x", {}, r"row 1 \(.*left side"),
        ("y = a*log(x) + b", {}, r"row 1 \(.*x = 0\).*no finite value"),
        ("y = a*log(x + b)", {"start": [1, -50], "search": False}, "at the start"),
        ("y = a*x", {"sigma": "x"}, "row 1 .*sigma is not positive"),
        ("y = a*x", {"sigma": "dy"}, "must be one of the columns"),
        ("y = a*x", {"sigma": [1, 2]}, "one number for each row"),
        ("y = a*x", {"absolute_sigma": True}, "needs --sigma"),
        ("y = a*x", {"start": {"q": 1}}, "q is not in the model"),
        ("y = a*x", {"start": [1, 2]}, "finite numbers for a"),
        ("y = a*x", {"bounds": {"x": (0, 1)}}, "x is a column"),
        ("y = a*x", {"bounds": {"a": (0, 1)}, "start": [3]}, "outside its bounds"),
        ("y = a*x", {"loss": "hubr"}, "Did you mean huber"),
        ("y = a*x", {"loss_scale": 1}, "needs a robust"),
        ("y = a*x", {"max_iter": 0}, "at least 1"),
        ("y = a*exp(b*x)", {"search": False}, "give starts"),
        ("y = " + "+".join(f"a{k}*x" for k in range(51)), {}, "51 parameters need"),
        ("y = " + "+".join(f"a{k}*x" for k in range(201)), {}, "at most 200"),
    ],
)
def test_refusals(model, options, message):
    with pytest.raises(symgd.SymgdError, match=message):
        symgd.fit(model, LINE, **options)
