import math

import numpy as np
import pandas as pd
import pytest

import symgd

BOWL = "x^2 + 10*y^2"


def test_three_rules_stop_where_the_closed_form_says():
    rules = ["step=1e-6", "gradient=1e-6", "change=1e-6"]
    found = symgd.compare("x0^2 + x1^2", start=[100, 100], lr=0.03, stop=rules)
    assert [(row["stop"], row["nit"]) for row in found.rows] == [
        *zip(rules, [259, 315, 176], strict=True)
    ]
    for row in found.rows:
        assert row["distance"] == pytest.approx(100 * math.sqrt(2) * 0.94 ** row["nit"])
        assert row["seconds"] > 0
        assert row["verdict"] == "minimum"


def test_each_option_goes_to_the_methods_that_can_use_it():
    found = symgd.compare(
        BOWL,
        start=[9, 2],
        method=["gd", "momentum", "newton", "grid"],
        lr=[0.01, 0.02],
        stop=["step=1e-6", "gradient=1e-6"],
        momentum=0.5,
        points=5,
        bounds={"x": (-10, 10), "y": (-10, 10)},
    )
    methods = [row["method"] for row in found.rows]
    assert methods == ["gd"] * 4 + ["momentum"] * 4 + ["newton"] * 2 + ["grid"]
    assert found.rows[-1]["nfev"] == 25
    for row in found.rows[4:8]:
        alone = symgd.build(BOWL, method="momentum", momentum=0.5, lr=row["lr"], stop=row["stop"])
        assert row["nit"] == alone.minimize([9, 2]).nit


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "lbfgs", "lr": 0.1}, "no use for --lr"),
        ({"method": ["gd", "momentum"], "momentum": 2}, "below 1"),
        ({"lr": [0.1, -1]}, "positive"),
        ({"method": ["gd", "adma"]}, "Did you mean adam"),
        ({"stop": ["auto", "step"]}, "step=1e-6"),
        ({"lr": np.linspace(0.1, 1, 500)}, "500 combinations"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(symgd.SymgdError, match=words):
        symgd.compare(BOWL, **options)


@pytest.mark.parametrize("sign", ["", "-"])
def test_rates_follow_from_the_eigenvalues_even_if_every_entry_diverges(sign):
    least, most = np.linalg.eigvalsh([[2, 1], [1, 6]])
    found = symgd.compare(
        f"{sign}((x - 1)^2 + (x - 1)*y + 3*y^2)",
        start=[4, 2],
        method=["gd", "momentum"],
        lr=5,
        maximize=bool(sign),
    )
    assert [row["reason"] for row in found.rows] == ["diverged"] * 2
    assert found.best.x == pytest.approx([1, 0])
    assert found.rates.stable == pytest.approx({"gd": 2 / most, "momentum": 3.8 / most}, 1e-5)
    assert found.rates.best == pytest.approx(2 / (least + most), 1e-5)


@pytest.mark.parametrize(
    ("formula", "bounds", "shape"),
    [
        ("|x|", None, "kink"),
        ("x^4", None, "flat"),
        ("x", {"x": (0, 2)}, "bounds"),
        ("x", None, "unknown"),
    ],
)
def test_no_rate_is_claimed_without_a_curvature(formula, bounds, shape):
    rates = symgd.compare(formula, start=[1], method="gd", bounds=bounds).rates
    assert (rates.shape, rates.stable, rates.best) == (shape, {}, None)


def test_an_entry_that_falls_for_ever_is_not_the_best():
    found = symgd.compare("x^3 - 3x", start=[2], lr=[0.05, 1])
    assert found.best.x == pytest.approx([1])
    assert math.isnan(found.rows[1]["distance"])
    assert "failed: diverged" in str(found)
    assert "e30" not in str(found)


def test_data_is_shared_and_rows_make_a_frame():
    data = {"t": [1, 2, 3, math.nan], "h": [2, 4, 7, 1]}
    found = symgd.compare("mean((h - w*t)^2)", data=data, drop_missing=True, lr=[0.01, None])
    frame = pd.DataFrame(found.rows)
    assert np.stack(frame.x) == pytest.approx(31 / 14)
    assert frame.lr.isna().tolist() == [False, True]
    assert len(found._repr_html_().split("<tr>")) == 4


def test_the_command_is_done_once_its_table_is_made(cli):
    words = ["compare", BOWL, "--start", "9,2", "--lr", "0.05,auto", "--lr", "0.2"]
    outcome = cli(*words, "--json")
    assert outcome.status == 0
    assert [entry["success"] for entry in outcome.json["entries"]] == [True, True, False]
    assert outcome.json["stable_rate"] == pytest.approx(0.1)
    assert outcome.json["best_rate"] == pytest.approx(1 / 11)
    assert "0 < lr < 0.1" in cli(*words).out
    assert cli(*words, "--latex").out.startswith(r"\begin{tabular}")


def test_a_stored_module_takes_other_rates(cli):
    cli("generate", "x^2", "--lr", "0.1", "--stop", "step=1e-3", "-o", "kept.py")
    entries = cli("compare", "kept.py", "--start", "1", "--lr", "0.5,0.25", "--json").json[
        "entries"
    ]
    assert [entry["nit"] for entry in entries] == [2, 10]


def test_stopping_rules_may_be_joined_by_commas(cli):
    words = ("x^2 + y^2", "--start", "100,100", "--lr", "0.03", "--stop", "step=1e-6,change=1e-6")
    assert [entry["nit"] for entry in cli("compare", *words, "--json").json["entries"]] == [
        259,
        176,
    ]


def test_rounding_the_best_point_does_not_move_it():
    found = symgd.compare("(x - 0.123456789)^2 + 1000", method="lbfgs", start=[1])
    assert found.rows[0]["distance"] < 1e-12
    assert found.rows[0]["point"]["x"] == pytest.approx(0.123456789, abs=1e-12)


def test_python_takes_lists_as_the_command_does():
    rows = symgd.compare("x^2", method="gd, momentum", lr=["auto", 0.1, 0.2], start=[1]).rows
    assert [(row["method"], row["lr"]) for row in rows] == [
        *(("gd", rate) for rate in (None, 0.1, 0.2)),
        *(("momentum", rate) for rate in (0.001, 0.1, 0.2)),
    ]
    with pytest.raises(symgd.SymgdError, match="a start is numbers"):
        symgd.compare("x^2 + y^2", start="1,1")
