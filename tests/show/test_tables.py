import csv
from fractions import Fraction
from pathlib import Path

import pytest

from symgd.show import iterations, trace

TUTORIAL = ("run", "x0^2 + x1^2", "--start", "100,100", "--lr", "0.03", "--stop", "step=1e-6")


def fractions(cli, *words):
    table = cli("run", *words, "--exact", "--json").json["table"]
    return [[Fraction(c) if isinstance(c, str) else c for c in row] for row in table["rows"]]


def test_a_row_is_what_a_student_works_out(cli):
    lines = [line.split() for line in cli(*TUTORIAL, "--table").out.splitlines()]
    assert ["1", "94", "94", "17672", "188", "188", "-5.64", "-5.64"] in lines
    assert len(next(line for line in lines if line[:1] == ["259"])) == 6
    assert len(lines) < 40


@pytest.mark.parametrize("nit", [0, 30, 31, 259, 100_000, 10**9 + 7])
def test_thinning_keeps_both_ends(nit):
    kept = iterations.thinned(nit)
    assert len(kept) <= 50
    assert {*range(min(nit, 10)), nit} <= set(kept)


def test_many_variables_are_summed_up_by_lengths(cli):
    words = ("sum(x^2)", "--size", "100", "--start", "1", "--lr", "0.25")
    table = cli("run", *words, "--table", "--json").json["table"]
    assert table["columns"][-3:] == ["f", "|gradient|", "|step|"]
    assert table["rows"][1] == pytest.approx([1, *[0.5] * 6, 25, 10, 2.5])


def test_fractions_come_from_the_typed_decimals_and_end_while_readable(cli):
    rows = fractions(cli, "x^2", "--start", "1", "--lr", "0.35")
    assert 3 < len(rows) < 12
    for k, x, f, slope, step in rows:
        assert x == Fraction(3, 10) ** k
        assert (f, slope, step) == (x * x, 2 * x, Fraction(-7, 10) * x)


def test_fractions_with_a_parameter_bounds_and_climbing(cli):
    words = ("-(x - a)^2", "--param", "a=2.1", "--maximize", "--bounds", "x=:1.7")
    rows = fractions(cli, *words, "--start", "0.1", "--lr", "0.25")
    assert [10 * row[1] for row in rows[:4]] == [1, 11, 16, 17]


def test_fractions_of_sums_over_data_and_vectors(cli):
    Path("d.csv").write_text("t,h\n1,0.1\n2,0.5\n")
    rows = fractions(cli, "mean((h - w*t)^2)", "--data", "d.csv", "--start", "0", "--lr", "0.1")
    assert rows[0] == [0, 0, Fraction(13, 100), Fraction(-11, 10), Fraction(11, 100)]
    pairs = "sum(sum((x[i] - x[j])^2 for j in range(i)) for i in range(n))"
    assert fractions(cli, pairs, "--start", "0,1,3", "--lr", "0.1")[0][4:8] == [14, -8, -2, 10]


def test_an_irrational_value_is_marked_and_the_steps_stay_exact(cli):
    out = cli("run", "x - log(x)", "--start", "2", "--lr", "0.5", "--exact").out
    assert ["1", "7/4", "≈1.19038", "3/7", "-3/14"] in [line.split() for line in out.splitlines()]


def test_fractions_end_with_the_run(cli):
    rows = fractions(cli, "x^2", "--start", "8", "--lr", "0.25", "--max-iter", "2")
    assert rows[-1] == [2, 2, 4, 4, None]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["x^2"], "--lr"),
        (["x^2", "--lr", "0.1", "--method", "adam"], "gd"),
        (["sin(x)", "--lr", "0.1"], "not a fraction"),
        (["log(x - 5)", "--lr", "0.1"], "not defined"),
    ],
)
def test_exact_refuses_before_it_runs(cli, words, cause):
    outcome = cli("run", *words, "--start", "1", "--exact")
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err


def test_latex_is_only_the_table(cli):
    words = ("run", "theta_1^2", "--start", "1", "--lr", "0.35", "--latex")
    lines = cli(*words, "--exact", "--trace", "t.csv").out.splitlines()
    assert lines[0] == r"\begin{tabular}{rrrrr}"
    assert lines[2].startswith(r"$k$ & $\theta_{1}$ & $f$")
    assert lines[5].startswith(r"$1$ & $\frac{3}{10}$ & $\frac{9}{100}$ & $\frac{3}{5}$ & $-\frac")
    assert all(line.startswith("%") for line in lines[lines.index(r"\end{tabular}") + 1 :])
    assert r"$8.1 \times 10^{-5}$" not in cli(*words, "--max-iter", "2").out
    assert r"$6.561 \times 10^{-5}$" in cli(*words).out


def test_a_trace_has_every_iteration_to_the_last_bit(cli):
    report = cli(*TUTORIAL, "--trace", "out/t.csv", "--json").json
    rows = list(csv.DictReader(Path("out/t.csv").read_text().splitlines()))
    assert len(rows) == report["nit"] + 1
    x = 100.0
    for k, row in enumerate(rows):
        assert (int(row["k"]), float(row["x0"]), float(row["df/dx1"])) == (k, x, 2 * x)
        x -= 0.03 * (2 * x)


def test_a_variable_may_be_called_k(cli):
    cli("run", "k^2", "--start", "3", "--trace", "t.csv")
    assert Path("t.csv").read_text().startswith("k_,k,f,df/dk,")


def test_a_huge_trace_leaves_out_the_points_and_says_so(cli, monkeypatch):
    monkeypatch.setattr(trace, "MOST_NUMBERS", 1000)
    outcome = cli(
        "run", "sum(x^2)", "--size", "500", "--max-iter", "250", "--trace", "t.csv", "--json"
    )
    assert outcome.json["success"]
    assert "lengths only" in outcome.err
    assert Path("t.csv").read_text().startswith("k,f,gradient_norm,step_length\n")


@pytest.mark.parametrize(
    "words",
    [
        ["log(x)", "--start", "-1"],
        ["x^2", "--start", "1", "--lr", "2"],
        ["x^2", "--method", "grid", "--bounds", "x=-1:3"],
    ],
)
def test_the_last_row_is_the_result_however_it_ended(cli, words):
    report = cli("run", *words, "--table", "--latex", "--trace", "t.csv", "--json").json
    assert report["table"]["rows"][-1][:3] == [report["nit"], *report["x"], report["fun"]]
    assert len(Path("t.csv").read_text().splitlines()) == report["nit"] + 2


def test_the_fractions_say_where_they_reach_the_minimum(cli):
    out = cli("run", "x^2 + 2y^2 + x*y - x", "--start", "1,1", "--method", "cg", "--exact").out
    assert "The gradient is exactly 0 at k = 2." in out


def test_the_second_iterate_is_exact_where_only_its_value_is_too_long(cli):
    words = ("x^4 - 3x", "--start", "1", "--method", "newton", "--line-search", "none", "--exact")
    rows = [line.split()[:3] for line in cli("run", *words).out.splitlines()]
    assert ["2", "1979/2178", "≈-2.04426"] in rows  # 11/12 - (35/432)/(121/12)
