"""`symgd diff`, `check` and `mark`, as a teacher uses them."""

import csv
import math

import pytest

CLASS = [
    ["student", "formula", "wrt", "answer", "late"],
    ["s1", "sin(x^2)", "x", "2x cos(x²)", "0"],
    ["s2", "sin(x^2)", "x", "cos(x^2)", "-2"],
    ["s3", "sin(x^2)", "x", "-2x*cos(x^2)", "=1+1"],
    ["s4", "sin(x^2)", "x", "", "@home"],
    ["s5", "sin(x^2)", "x", "9^9^9^9", ""],
    ["s6", "sin(x^2)", "x", "no idea", ""],
    ["s7", "sin(x^2)", "x", "x+" * 5000, ""],
    ["s8", "sin(x^2)", "x", "cos(x*x)", ""],
    ["s9", "x^2*y", "", "[2xy, x^2]", ""],
    ["s10", "x^^2", "", "1", ""],
]
VERDICTS = "correct wrong wrong unreadable undecided unreadable unreadable wrong correct unreadable"


def write(path, rows, encoding="utf-8", **style):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **style).writerows(rows)


def load(path, **style):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file, **style))


@pytest.fixture
def answers(tmp_path):
    write(tmp_path / "class.csv", CLASS)
    return tmp_path / "class.csv"


def test_diff_at_a_point(cli):
    shown = cli("diff", "x^2/y + sin(x)", "--at", "x=1,y=3").out
    assert "df/dy = -1/9 ≈ -0.1111111111" in shown
    report = cli("diff", "x^2/y + sin(x)", "--at", "pi,3", "--hessian", "--json").json
    assert report["gradient"] == ["2*x/y + cos(x)", "-x^2/y^2"]
    assert report["at"]["gradient"] == pytest.approx([2 * math.pi / 3 - 1, -(math.pi**2) / 9])
    assert report["at"]["hessian"][1][0] == pytest.approx(-2 * math.pi / 9)


def test_diff_at_a_kink_gives_the_midpoint(cli):
    at = cli("diff", "relu(x) + |y| + hypot(x, y)", "--at", "0,0", "--json").json["at"]
    assert (at["gradient"], at["kink"]) == ([0.5, 0], True)


@pytest.mark.parametrize(
    ("at", "cause"),
    [("x=-1,y=1", "not real"), ("x=1", "for y"), ("x=1,q=2", "no q"), ("1", "each")],
)
def test_diff_refuses_a_bad_point(cli, at, cause):
    outcome = cli("diff", "y*log(x)", "--at", at)
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err


def test_diff_as_latex_and_with_steps(cli):
    assert r"\frac{d f}{d x} &= \sin\left(x\right)" in cli("diff", "-cos(x)", "--latex").out
    lines = cli("diff", "x*exp(x)", "--steps", "--json").json["steps"]["df/dx"]
    assert lines[1] == {"expression": "exp(x) + x*d/dx[exp(x)]", "rule": "product rule"}


def test_check(cli):
    assert cli("check", "cos(x)", "-sin(x)").status == 0
    wrong, hinted = (cli("check", "sin(x^3)", "cos(x^3)", *flags) for flags in ([], ["--hint"]))
    assert wrong.status == hinted.status == 1
    assert "chain-rule" in wrong.out and "The derivative is 3*x^2*cos(x^3)" in wrong.out
    assert "chain-rule" in hinted.out and "3*x^2" not in hinted.out and "1.62" not in hinted.out
    assert cli("check", "x^2").status == 2


def test_check_as_json(cli):
    report = cli("check", "x^2 + y^2", "[2x, y]", "--json").json
    assert (report["verdict"], report["counterexample"]) == ("wrong", {"x": 1, "y": 2})
    assert [part["derivative"] for part in report["parts"]] == [None, "2*y"]
    hinted = cli("check", "x^2", "x", "--json", "--hint").json
    assert hinted["parts"][0]["derivative"] is None


def test_mark_keeps_every_row_and_column(cli, answers, tmp_path):
    outcome = cli("mark", answers, "-o", "marks.csv")
    rows = load(tmp_path / "marks.csv")
    assert outcome.status == 0
    assert list(rows[0]) == [*CLASS[0], "verdict", "mistake", "feedback"]
    assert [[cell.removeprefix("'") for cell in row.values()][:5] for row in rows] == CLASS[1:]
    assert [row["verdict"] for row in rows] == VERDICTS.split()
    assert all(row["feedback"] for row in rows)
    assert "  chain-rule (2), sign (1)" in outcome.out and "row 7, sin(x^2): no idea" in outcome.out


def test_no_cell_is_a_spreadsheet_formula(cli, answers, tmp_path):
    cli("mark", answers, "-o", "marks.csv")
    cells = {cell for row in load(tmp_path / "marks.csv") for cell in row.values()}
    assert {cell for cell in cells if cell.startswith(("=", "+", "-", "@"))} == {"-2"}


def test_mark_reads_a_file_as_a_spreadsheet_saves_it(cli, answers, tmp_path):
    rows = [["Quiz 3"], [], [name.title() for name in CLASS[0]], *CLASS[1:4], [""] * 5, *CLASS[4:]]
    write(answers, rows, "utf-8-sig", delimiter=";")
    report = cli("mark", answers, "--json").json
    marks = tmp_path / "class-marks.csv"
    assert [row["verdict"] for row in load(marks, delimiter=";")] == VERDICTS.split()
    assert marks.read_bytes().startswith(b"\xef\xbb\xbf")
    assert (report["answers"], report["questions"][0]["mistakes"]["chain-rule"]) == (10, 2)


def test_marks_can_be_marked_again(cli, answers, tmp_path):
    cli("mark", answers, "-o", "first.csv")
    cli("mark", "first.csv", "-o", "second.csv")
    rows = load(tmp_path / "second.csv")
    assert [row["verdict"] for row in rows] == [row["verdict (1)"] for row in rows]


def test_an_unquoted_comma_loses_no_cell(cli, answers, tmp_path):
    answers.write_text("formula,answer\nx*y,[y, x]\nx^2,2x\n")
    cli("mark", answers, "-o", "marks.csv")
    first, second = load(tmp_path / "marks.csv")
    assert (first["verdict"], first[""].strip(), second["verdict"]) == (
        "unreadable",
        "x]",
        "correct",
    )


def test_mark_loses_nobodys_work(cli, answers, tmp_path):
    before, marks = answers.read_bytes(), tmp_path / "marks.csv"
    (tmp_path / "link.csv").symlink_to(answers)
    assert cli("mark", answers, "-o", "link.csv", "--force").status == 2
    assert answers.read_bytes() == before
    assert [cli("mark", answers, "-o", marks).status for _ in range(2)] == [0, 0]
    marks.write_bytes(edited := marks.read_bytes().replace(b"undecided", b"wrong"))
    assert "--force" in cli("mark", answers, "-o", marks).err
    assert marks.read_bytes() == edited
    assert cli("mark", answers, "-o", marks, "--force").status == 0
    assert marks.read_bytes() != edited


def test_mark_names_a_missing_column(cli, answers):
    answers.write_text("formula,response\nx^2,2x\n")
    assert "no column named answer" in cli("mark", answers).err


@pytest.mark.parametrize("at", ["(1/2, 1/4)", "[x=0.5, y=0.25]", "(1)/2,1/(4)"])
def test_a_point_may_stand_in_brackets(cli, at):
    assert cli("diff", "x*y", "--at", at, "--json").json["at"]["gradient"] == [0.25, 0.5]


@pytest.mark.parametrize(
    ("output", "cause"), [("marks.xlsx", ".csv"), ("class.csv/marks.csv", "not a folder")]
)
def test_mark_refuses_a_bad_output(cli, answers, output, cause):
    outcome = cli("mark", answers, "-o", output)
    assert (outcome.status, outcome.out) == (2, "") and cause in outcome.err


def test_marks_are_kept_when_the_cache_is_gone(cli, answers, tmp_path, monkeypatch):
    assert cli("mark", answers, "-o", "marks.csv", "--json").json["path"] == "marks.csv"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "elsewhere"))
    assert "--force" in cli("mark", answers, "-o", "marks.csv").err


@pytest.mark.parametrize("words", [["run"], ["compare"], ["diff"], ["check", "2x"]])
def test_json_names_the_formula_alike(cli, words):
    report = cli(words[0], "x²", *words[1:], "--json").json
    assert (report["formula"], report["variables"], report["hints"]) == ("x^2", ["x"], [])
