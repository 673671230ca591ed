"""Parameters for each label, separate fits, and several equations."""

import csv
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize

import symgd


def decays(groups, rows=8):
    random = np.random.default_rng(groups)
    code = random.permutation(np.arange(groups * rows) % groups)
    t, a, k = random.uniform(0, 9, len(code)), *random.uniform((3, 0.3), (6, 0.5), (groups, 2)).T
    y = a[code] * np.exp(-k[code] * t) + 1 + random.normal(0, 0.02, len(code))
    return {
        "batch": [f"g{each}" for each in code],
        "t": t,
        "y": y,
        "side": code * 0 + (t > 4),
    }, code


def ordered(values, name, groups):
    return [values[f"{name}[g{each}]"] for each in range(groups)]


@pytest.mark.parametrize("groups", [3, 25])  # Past 40 parameters, they are solved group by group.
@pytest.mark.parametrize("options", [{}, {"sigma": "sqrt(y)"}])
def test_a_parameter_for_each_label_agrees_with_scipy(groups, options):
    data, code = decays(groups)
    derive = "half = log(2)/k; gap = a[g1] - a[g0]"
    result = symgd.fit("y = a[batch]*exp(-k[batch]*t) + c", data, derive=derive, **options)

    def model(t, *p):
        return np.array(p)[code] * np.exp(-np.array(p)[groups + code] * t) + p[-1]

    start, sigma = [4] * groups + [0.4] * groups + [1], data["y"] ** 0.5 if options else None
    p, covariance = optimize.curve_fit(
        model, data["t"], data["y"], start, sigma, ftol=1e-15, xtol=1e-15
    )
    errors = np.diag(covariance) ** 0.5
    assert result.success and result.dof == len(code) - len(p)
    for got, wanted in (result.params, p), (result.stderr, errors):
        listed = [*ordered(got, "a", groups), *ordered(got, "k", groups), got["c"]]
        assert listed == pytest.approx(wanted, rel=1e-5)
    half, gap = result.derived["half[g1]"], np.array([-1, 1])
    assert half["stderr"] == pytest.approx(half["value"] * errors[groups + 1] / p[groups + 1], 1e-5)
    assert result.derived["gap"]["stderr"] ** 2 == pytest.approx(
        gap @ covariance[:2, :2] @ gap, 1e-5
    )
    assert result.predict(data) == pytest.approx(model(data["t"], *p), rel=1e-6)


@pytest.mark.parametrize("groups", [4, 45])
def test_crossed_labels_in_a_likelihood_agree_with_statsmodels(groups):
    data, code = decays(groups)
    data["y"] = np.random.default_rng(0).poisson(5 * data["y"])
    model = "y ~ poisson(exp(a[batch] + b[side] + c*t))"
    assert "cannot separate" in symgd.fit(model, data).message
    result = symgd.fit(model, data, params={"b[0]": 0})
    design = np.c_[np.eye(groups)[code], data["side"], data["t"]]
    theirs = sm.Poisson(data["y"], design).fit(disp=0)
    for got, wanted in (result.params, theirs.params), (result.stderr, theirs.bse):
        assert [*ordered(got, "a", groups), got["b[1]"], got["c"]] == pytest.approx(wanted, 1e-5)
    assert result.success and result.aic == pytest.approx(theirs.aic)


@pytest.mark.parametrize("groups", [5, 45])
def test_each_group_s_peak_is_found(groups):
    random, x = np.random.default_rng(0), np.tile(np.linspace(0, 10, 60), groups)
    centres, well = random.uniform(1, 9, groups), np.arange(groups).repeat(60)
    y = 3 * np.exp(-(((x - centres[well]) / 0.3) ** 2)) + random.normal(0, 0.1, len(x))
    result = symgd.fit("y = a*exp(-((x - m[well])/s)^2)", {"x": x, "y": y, "well": well})
    found = [result.params[f"m[{k}]"] for k in range(groups)]
    assert result.success and found == pytest.approx(centres, abs=0.05)


@pytest.mark.parametrize("groups", [4, 45])
def test_a_group_that_is_not_pinned_down_is_named(groups):
    data, code = decays(groups)
    counts = data | {"y": np.round(3 * data["y"]) * (code != 2)}
    result = symgd.fit("y ~ poisson(exp(a[batch] + b*t))", counts)
    assert not result.success and "a[g2]" in result.message and "a[g1]" not in result.message
    result = symgd.fit("y = a[batch] + b[batch]*t", data | {"t": np.where(code == 2, 1, data["t"])})
    assert "cannot separate a[g2] and b[g2]" in result.message and result.stderr["a[g1]"] > 0
    assert "cannot separate" in symgd.fit("y = a[batch] + c + b*t", data).message


def test_a_thousand_groups_take_memory_that_grows_linearly():
    data, code = decays(1000)
    symgd.fit("y = a[batch] + b*t", decays(3)[0])
    tracemalloc.start()
    result = symgd.fit("y = a[batch] + b*t", data)
    assert tracemalloc.get_traced_memory()[1] < 4e6  # One matrix of all the parameters is 8 MB.
    tracemalloc.stop()
    t, y = (data[name] - (np.bincount(code, data[name]) / 8)[code] for name in "ty")
    noise = np.sum((y - t @ y / (t @ t) * t) ** 2) / (8000 - 1001)
    assert (result.params["b"], result.stderr["b"]) == pytest.approx(
        (t @ y / (t @ t), (noise / (t @ t)) ** 0.5)
    )
    band = result.predict({"batch": ["g7"], "t": [data["t"][code == 7].mean()]}, "confidence")
    assert band.high - band.value == pytest.approx(1.96 * (noise / 8) ** 0.5, rel=1e-3)


def test_separate_fits_are_those_of_each_group_alone():
    random, x = np.random.default_rng(0), np.tile(np.linspace(0, 10, 40), 50)
    well, rates = np.arange(50).repeat(40), random.uniform(1, 9, 50)
    data = {"x": x, "y": np.sin(rates[well] * x + 1) + random.normal(0, 0.1, 2000), "well": well}
    fits = symgd.fit("y = a*sin(w*x + f)", data, by="well")
    assert fits.success and [abs(one.params["w"]) for one in fits.groups.values()] == pytest.approx(
        rates, abs=0.05
    )
    alone = symgd.fit("y = a*sin(w*x + f)", data, where="well == 7")
    assert fits[7].params == pytest.approx(alone.params) and fits[7].stderr == pytest.approx(
        alone.stderr, 1e-5
    )


def test_one_group_that_fails_does_not_stop_the_others(cli):
    rows = [
        f"{name},{t},{y}" for name in ("=1+1", "B") for t, y in [(0, 4), (1, 2), (2, 1.1), (3, 0.5)]
    ]
    Path("d.csv").write_text(
        "\n".join(["batch,t,y", *rows, "short,1,1", "dip,1,1", "dip,2,-1", "dip,3,1"])
    )
    words = [
        "fit",
        "y = a*exp(-k*t)",
        "d.csv",
        "--by",
        "batch",
        "--sigma",
        "sqrt(y)",
        "-o",
        "fits.csv",
    ]
    done = cli(*words, "--derive", "half = log(2)/k", "--plot", "fits.png")
    assert done.status == 1 and "2 of 4 groups converged" in done.out and "row 12 (" in done.out
    table = [*csv.DictReader(Path("fits.csv").read_text(encoding="utf-8-sig").splitlines())]
    assert [row["batch"] for row in table] == ["'=1+1", "B", "short", "dip"]
    assert float(table[1]["half"]) == pytest.approx(1, rel=0.05) and table[2]["k"] == ""
    groups = cli(*words, "--json").json["groups"]
    assert [one["reason"] for one in groups.values()] == ["converged"] * 2 + ["refused"] * 2
    Path("fits.csv").write_text(
        Path("fits.csv").read_text(encoding="utf-8") + "my note", encoding="utf-8"
    )
    assert "was edited" in cli(*words).err and "is an input" in cli(*words[:-1], "d.csv").err


def test_several_equations_share_their_parameters():
    t, noise = np.linspace(0, 9, 20), np.random.default_rng(0).normal(0, 0.05, (2, 20))
    data = {"t": t, "u": 3 * np.exp(-t / 2) + noise[0], "v": 2 - 2 * np.exp(-t / 2) + noise[1]}
    model = "left = exp(-k*t)\nu = a*left\nv = b*(1 - left)"
    result = symgd.fit(model, data, sigma=["1", "1 + t"])

    def stacked(t, a, b, k):
        return np.r_[a * np.exp(-k * t), b * (1 - np.exp(-k * t))]

    p, covariance = optimize.curve_fit(
        stacked, t, np.r_[data["u"], data["v"]], sigma=np.r_[t**0, 1 + t], ftol=1e-15
    )
    assert [*result.params.values()] == pytest.approx(p) and result.covariance == pytest.approx(
        covariance, 1e-5
    )
    assert result.predict({"t": t}, "prediction")["v"].value == pytest.approx(stacked(t, *p)[20:])
    assert len(result.plot().axes) == 4


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        ("y = a[bach]*t", {}, "bach must be one of the columns"),
        ("y = a[batch]*t + a", {}, "different parameters"),
        ("y = a[batch]*t", {"start": {"a[h]": 1}}, r"a\[h\] is not among"),
        ("y = a[batch]*t", {"derive": "d = a[h]"}, r"a\[h\] is not among"),
        ("y = a[t]*t + b", {}, "need at least"),
        ("y = a[batch]*t + a[side]", {}, "labels of two columns"),
        ("y = a*t; y = b*t^2", {}, "two equations predict y"),
        ("y = a*t", {"by": "bach"}, "must be one of the columns"),
        ("t = t - 1; y = a*t", {}, "If this is a step, rename it"),
    ],
)
def test_refusals(model, options, words):
    with pytest.raises(symgd.SymgdError, match=words):
        symgd.fit(model, decays(3)[0], **options)


@pytest.mark.parametrize("count", [3, 45])
def test_a_group_of_zero_counts_rests_on_its_bound_and_counts_in_the_criteria(count):
    batch, t = np.arange(count).repeat(4), np.tile(np.arange(4.0), count)
    y = np.random.default_rng(0).poisson(9, len(t)) * (batch != 1)
    data = {"batch": batch, "t": t, "y": y}
    result = symgd.fit("y ~ poisson(a[batch]*exp(b*t))", data, bounds={"a": (0, None)})
    assert result.success and result.params["a[1]"] == 0 and "At a bound" in result.message
    share = np.exp(result.params["b"] * t[:4]).sum()
    assert result.params["a[0]"] == pytest.approx(y[:4].sum() / share)
    assert result.aic == pytest.approx(2 * (count + 1) - 2 * result.loglik)


def test_beside_a_label_n_and_a2_are_parameters_like_any_other():
    batch, t = np.array(["u", "v"]).repeat(6), np.tile(np.arange(1.0, 7), 2)
    y = np.where(batch == "u", 2, 3) * t**1.5 + 4
    result = symgd.fit("y = a[batch] t^n + a2", {"batch": batch, "t": t, "y": y})
    assert result.params == pytest.approx({"a[u]": 2, "a[v]": 3, "a2": 4, "n": 1.5})


def test_separate_fits_by_two_columns_or_with_a_parameter_for_each_label():
    random, t = np.random.default_rng(0), np.tile(np.arange(4.0), 4)
    data = {"day": np.repeat([1, 2], 8), "batch": np.tile(np.repeat(["u", "v"], 4), 2), "t": t}
    data["y"] = t + random.normal(size=16)
    both = symgd.fit("y = a + b*t", data, by=["day", "batch"])
    assert [*both.groups] == ["1, u", "1, v", "2, u", "2, v"] and both.by == "day, batch"
    assert both[2, "u"].params["b"] == pytest.approx(np.polyfit(t[:4], data["y"][8:12], 1)[0])
    data["day"][0] = 3
    days = symgd.fit("y = a[batch] + b*t", data, by="day")
    columns = np.c_[np.eye(2).repeat(4, axis=0), t[8:]]
    assert [*days[2].params.values()] == pytest.approx(np.linalg.lstsq(columns, data["y"][8:])[0])
    assert days[3].reason == "refused" and "2 of 3 groups" in str(days)


def test_dates_serve_as_labels_and_a_model_needs_no_other_column():
    days = np.array(["2024-01-01", "2024-01-02"] * 2, "M8[ns]")
    result = symgd.fit("y = a[day]", {"day": days, "y": [1, 5, 3, 9]})
    assert result.params == pytest.approx({"a[2024-01-01]": 2, "a[2024-01-02]": 7})
    assert result.predict({"day": days}) == pytest.approx([2, 7, 2, 7]) and result.plot().axes


def test_where_and_by_take_text_and_say_so():
    data = {"x": np.arange(9.0), "y": np.arange(9.0) ** 2}
    assert symgd.fit("y = a*x", data, where=["x > 2", "x < 7"]).rows == 4
    for option in ("where", "by"):
        with pytest.raises(symgd.SymgdError, match=f"{option} is"):
            symgd.fit("y = a*x", data, **{option: data["x"] > 2})
