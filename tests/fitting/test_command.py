"""`symgd fit`, the module that it keeps and the picture that it draws."""

import ast
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import symgd

MODEL = "y = a*exp(-b*x)"
X = np.arange(0.5, 8)
TRUE = pytest.approx({"a": 1234.5678, "b": 0.4})


def write(header="x,y", extra=""):
    rows = (f"{x},{1234.5678 * np.exp(-0.4 * x)}\n" for x in X)
    Path("d.csv").write_text(f"{header}\n{''.join(rows)}{extra}")


def test_the_report_says_which_names_are_which(cli):
    write()
    done = cli("fit", MODEL, "d.csv")
    lines = [" ".join(line.split()) for line in done.out.splitlines()]
    assert done.status == 0 and {"Columns y, x", "Parameters a, b", "Converged."} <= set(lines)


@pytest.mark.parametrize(
    ("header", "model"),
    [
        ("X,Y", MODEL),
        ("x,y", "a*exp(-b*x)"),
        ("Time (s),SIGNAL [mV]", "signal = a*exp(-b*time)"),
        ("time since start,2nd run", "`2nd run` = a*exp(-b*`time since start`)"),
    ],
)
def test_ways_to_name_columns(cli, header, model):
    write(header)
    assert cli("fit", model, "d.csv", "--json").json["params"] == TRUE


def test_another_case_is_refused_where_it_could_be_a_parameter(cli):
    Path("d.csv").write_text("X,Y,A\n1,2,3\n2,3,5\n3,5,6\n")
    done = cli("fit", "y = a*x + b", "d.csv")
    assert done.status == 2 and "only in its case" in done.err


def test_missing_numbers_are_refused_or_counted(cli):
    write(extra="9,n/a\n")
    assert "row 10, column 'y'" in cli("fit", MODEL, "d.csv").err
    report = cli("fit", MODEL, "d.csv", "--drop-missing", "--json").json
    assert (report["params"], report["rows"], report["dropped"]) == (TRUE, 8, 1)


def test_no_success_exits_with_1_and_null_errors(cli):
    write()
    done = cli("fit", "y = a*c*exp(-b*x)", "d.csv", "--json")
    assert done.status == 1 and done.json["stderr"]["a"] is None


@pytest.mark.parametrize("start", ["1000,1", "b=1"])
def test_options_reach_the_fit(cli, start):
    write()
    options = ["--fix", "c=0", "--bounds", "b=0.5:", "--sigma", "x", "--absolute-sigma"]
    report = cli("fit", MODEL + " + c", "d.csv", "--start", start, *options, "--json").json
    shape = np.exp(-0.5 * X) / X
    assert report["params"]["b"] == 0.5 and report["fixed"] == {"c": 0}
    assert report["stderr"]["a"] == pytest.approx(1 / np.linalg.norm(shape))


def test_the_kept_module_stands_alone(cli):
    write()
    assert cli("fit", MODEL + " + c", "d.csv", "--fix", "c=0", "-o", "kept.py").status == 0
    text = Path("kept.py").read_text(encoding="utf-8")
    nodes = list(ast.walk(ast.parse(text)))
    imported = {n.module for n in nodes if isinstance(n, ast.ImportFrom)}
    imported |= {n.names[0].name for n in nodes if isinstance(n, ast.Import)}
    assert imported <= {"numpy", *sys.stdlib_module_names}
    assert not any(word in text for word in ("1234.5", "sigma", "loss", "BOUNDS", "frequency"))

    kept = runpy.run_path("kept.py")
    result = kept["fit"]({"x": X * 1e6, "y": 7 * np.exp(-0.2 * X) + 2}, params={"c": 2})
    assert result.params == pytest.approx({"a": 7, "b": 2e-7, "c": 2})
    assert kept["predict"]({"x": 0}, result.params) == pytest.approx(9)


def test_no_output_replaces_the_data_or_a_stranger(cli):
    write()
    Path("mine.py").write_text("precious")
    Path("link.svg").symlink_to("d.csv")
    assert "not written by symgd" in cli("fit", MODEL, "d.csv", "-o", "mine.py").err
    assert "is an input" in cli("fit", MODEL, "d.csv", "--plot", "link.svg").err
    assert Path("mine.py").read_text() == "precious" and Path("d.csv").read_text()[:3] == "x,y"


def test_a_header_stays_text_in_the_picture_and_the_module(cli):
    write('x ($\\nope$ """),y')
    assert cli("fit", MODEL, "d.csv", "--plot", "fit.PNG").status == 0
    assert Path("fit.PNG").read_bytes()[:4] == b"\x89PNG"


def test_the_picture_holds_the_curve_and_the_residuals():
    result = symgd.fit("log(y) = a*x + b", {"x": X, "y": np.exp(2 * X) + 1})
    above, below = result.plot().axes
    x, curve = above.lines[-1].get_data()
    assert curve == pytest.approx(result.params["a"] * x + result.params["b"])
    assert list(above.lines[0].get_ydata()) == pytest.approx(np.log(np.exp(2 * X) + 1))
    assert list(below.lines[-1].get_ydata()) == pytest.approx(result.residuals)


def test_without_matplotlib_the_mend_comes_before_any_work(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    done = cli("fit", MODEL, "absent.csv", "--plot", "fit.png")
    assert done.status == 2 and "pip install" in done.err


def test_only_an_earlier_picture_is_replaced_unasked(cli):
    write()
    Path("mine.svg").write_text("precious")
    refused = cli("fit", MODEL, "d.csv", "--plot", "mine.svg")
    assert (refused.status, refused.out) == (2, "") and "--force" in refused.err
    with pytest.raises(symgd.SymgdError, match="--force"):
        symgd.fit(MODEL, "d.csv").plot("mine.svg")
    assert Path("mine.svg").read_text() == "precious"
    for flags in (["--force"], []):
        assert cli("fit", MODEL, "d.csv", "--plot", "mine.svg", *flags).status == 0


def test_from_python_force_does_not_replace_the_data(cli):
    write()
    result = symgd.fit(MODEL, "d.csv")
    for name, method in [("link.py", result.save), ("link.svg", result.plot)]:
        Path(name).symlink_to("d.csv")
        with pytest.raises(symgd.SymgdError, match="is an input"):
            method(name, force=True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["y = 2*x"], "no parameter to fit"),
        (["y = a*x", "--fix", "a=2"], "no parameter to fit"),
        (["y = ax + b"], "y = a*x + b"),
        (["y = x*exp"], "another name"),
    ],
)
def test_a_refusal_advises_no_flag_that_fit_lacks(cli, words, cause):
    write()
    refused = cli("fit", words[0], "d.csv", *words[1:])
    assert cause in refused.err and "--vars" not in refused.err


@pytest.mark.parametrize("start", ["[1000 1]", "(a=1000, b=1)", "start.txt"])
def test_a_start_is_written_as_for_run(cli, start):
    write()
    Path("start.txt").write_text("1000\n1\n")
    report = cli("fit", MODEL, "d.csv", "--start", start, "--no-search", "--json").json
    assert report["params"] == TRUE


def test_what_means_nothing_is_not_given():
    exact = symgd.fit("y = a*x + b", {"x": [1, 2], "y": [1, 3]})
    assert np.isnan(exact.stderr["a"]) and "no more rows than parameters" in exact.message
    assert np.isnan(symgd.fit("y = a*x", {"x": [1, 2, 3], "y": [0.1] * 3}).r_squared)
    with pytest.raises(symgd.SymgdError, match="Change its unit"):
        symgd.fit(MODEL, {"x": X, "y": 1e-160 * np.exp(-X)})


def test_the_table_may_be_given_as_run_takes_it(cli):
    Path("line.csv").write_text("x,y\n0,1\n1,3\n2,5\n3,7\n")
    found = cli("fit", "y = a*x + b", "--data", "line.csv", "--json").json
    assert found["params"] == pytest.approx({"a": 2, "b": 1})
    for tables in ([], ["line.csv", "--data", "line.csv"]):
        assert "give one table" in cli("fit", "y = a*x + b", *tables).err
