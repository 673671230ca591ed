"""Derived quantities, bands, criteria, chosen rows, and errors as a formula."""

from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm

import symgd

X = np.linspace(1, 9, 15)
Y = 2 + X + np.random.default_rng(0).normal(0, 0.3, 15)
DATA, DESIGN = {"x": X, "y": Y}, sm.add_constant(X)


@pytest.mark.parametrize("sigma", [None, "sqrt(x)"])
@pytest.mark.parametrize("level", [0.95, 0.999])
def test_bands_and_criteria_agree_with_statsmodels(sigma, level):
    result, new = symgd.fit("y = a + b*x", DATA, sigma=sigma), np.array([2.0, 20, 0.5])
    theirs = sm.WLS(Y, DESIGN, 1 / X if sigma else 1.0).fit()
    wanted = theirs.get_prediction(sm.add_constant(new), weights=1 / new if sigma else None)
    frame = wanted.summary_frame(1 - level).to_numpy().T
    assert result.predict({"x": new}, "confidence", level=level) == pytest.approx(frame[[0, 2, 3]])
    assert result.predict({"x": new}, interval="prediction", level=level) == pytest.approx(
        frame[[0, 4, 5]]
    )
    got = result.loglik, result.aic, result.bic, result.r_squared
    assert got == pytest.approx((theirs.llf, theirs.aic, theirs.bic, theirs.rsquared))


def test_a_derived_quantity_has_the_error_of_a_model_that_is_written_in_it():
    result = symgd.fit("y = a + b*x*c", DATA, params={"c": 2}, derive=["root = -a/(b*c)", "2 root"])
    direct = symgd.fit("y = b*(x - root)", DATA)
    value, error, interval = result.derived["root"].values()
    assert (value, error, *interval) == pytest.approx(
        (direct.params["root"], direct.stderr["root"], *direct.intervals["root"])
    )
    assert result.derived["2 root"]["stderr"] == pytest.approx(2 * error) and "root" in str(result)


def test_what_rests_on_a_parameter_with_no_error_has_none():
    result = symgd.fit("y = a*b*x + c", DATA, derive={"d": "2*a", "f": "2*c"})
    assert np.isnan(result.derived["d"]["stderr"])
    assert result.derived["f"]["stderr"] == pytest.approx(2 * result.stderr["c"])
    assert np.isnan(result.predict({"x": 1}, "confidence").low)


def test_the_prediction_stands_in_for_the_fitted_column_in_sigma():
    result = symgd.fit("y = a + b*x", DATA, sigma="sqrt(y)", absolute_sigma=True)
    (value, _, inner), (*_, outer) = (
        result.predict({"x": 30}, k) for k in ("confidence", "prediction")
    )
    assert (outer - value) ** 2 - (inner - value) ** 2 == pytest.approx(1.959964**2 * value)


def test_the_picture_holds_both_bands():
    result = symgd.fit("y = a + b*x", DATA)
    outer, inner = (
        each.get_paths()[0].vertices[:, 1].max() for each in result.plot().axes[0].collections
    )
    assert (inner, outer) == pytest.approx(
        [result.predict({"x": 9}, k).high for k in ("confidence", "prediction")]
    )


TABLE = "Lab name,t (s),y\nA,1,3\nA,2,5\nA,3,7\nA,9,n/a\nB b,,1\nB b,1,0\nB b,2,0\n,7,1\n"


@pytest.mark.parametrize(
    "where",
    [
        't < 5 and `Lab name` == "A"',
        "not (t > 3 or lab_name != 'A')",
        '"A" = Lab_name and 0 < sqrt(t) <= 2',
        "y > 2 and t < 5",
        't in (1, 2, 3) and Lab_name not in ["B b"]',
    ],
)
def test_only_the_chosen_rows_need_their_numbers(cli, where):
    Path("d.csv").write_text(TABLE)
    report = cli("fit", "y = a + b*t", "d.csv", "--where", where, "--json").json
    assert report["params"] == pytest.approx({"a": 1, "b": 2}) and report["rows"] == 3


def test_a_gap_that_leaves_the_condition_undecided_is_refused_or_counted(cli):
    Path("d.csv").write_text(TABLE)
    words = "fit", "y = a*t", "d.csv", "--where", 'Lab_name != "A"', "--where", "t > 0"
    assert "row 6, column 't (s)'" in cli(*words).err
    report = cli(*words, "--drop-missing", "--json").json
    assert (report["rows"], report["dropped"]) == (2, 2)


@pytest.mark.parametrize(
    ("option", "words"),
    [
        (["--where", "Lab_name == A"], "label in quotes"),
        (["--where", 'Lab_name != "a"'], "Labels are A, B b"),
        (["--where", "t > 99 and y > 99"], "no row"),
        (["--where", "t +"], "A condition is such as"),
        (["--derive", "h = 1/q"], "q is not a parameter"),
        (["--derive", "a = 2*b"], "a is taken"),
        (["--sigma", "a*t"], "write y ~ normal"),
        (["--where", "y > 2 and t < 5", "--sigma", "1/abs(t - 2)"], "sigma is not finite"),
        (["-o", "fits.csv"], "Give --by"),
    ],
)
def test_refusals(cli, option, words):
    Path("d.csv").write_text(TABLE)
    done = cli("fit", "y = a + b*t", "d.csv", *option)
    assert done.status == 2 and words in done.err


def test_options_name_a_column_as_the_model_does():
    result = symgd.fit("y = a*x", {"X": X, "Y": Y}, sigma="sqrt(y)", where="x > 2")
    assert result.params["a"] == pytest.approx(X[2:].sum() / (X[2:] ** 2 / Y[2:]).sum())


def test_options_that_print_alike_do_not_share_a_module():
    for low in (2.0, 2 + 1e-11):
        assert symgd.fit("y = a*x", DATA, bounds={"a": np.array([low, 9])}).params["a"] == low


def test_one_error_for_all_rows_serves_a_new_row_too():
    data = {"x": [-1, 0, 1], "y": [0, 2, 1]}
    result = symgd.fit("y = a + b*x", data, sigma=0.5, absolute_sigma=True)
    _, _, high = result.predict({"x": [0]}, "prediction")
    assert high == pytest.approx(1 + 1.959964 * 0.5 * (1 + 1 / 3) ** 0.5)


def test_a_derived_quantity_outlives_fixing_its_parameter():
    data = {"x": [-1, 0, 1], "y": [0, 2, 1]}
    result = symgd.fit("y = a + b*x", data, params={"b": 2}, derive="h = 1/b")
    assert result.derived["h"] == {"value": 0.5, "stderr": 0, "interval": (0.5, 0.5)}
    assert "0.5 to 0.5" in str(result)
