import csv
import datetime
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

import symgd
from symgd import SymgdError
from symgd.table import load


def line(slope):
    return [["x", "y"], *([x, slope * x] for x in (1, 2, 3))]


def test_a_table_anywhere_on_its_sheet(workbook):
    body = [[1, 400], [2, 1.125], [3, ("=1/3", 1 / 3)], [4, "2,5"], [], [5, 1e-20]]
    rows = [["Decay"], [], *([None, *row] for row in [["x", "y"], *body]), [], ["Checked by Ann"]]
    data = load(workbook(Run=rows), ["x", "y"])
    columns = data.columns(["x", "y"])
    assert columns.values["y"].tolist() == [400, 1.125, 1 / 3, 2.5, 1e-20]
    assert list(columns.row_numbers) == [4, 5, 6, 7, 9]
    assert [phrase.partition(",")[0] for phrase in data.left_out] == ["line 1", "line 11"]


def test_a_number_does_not_depend_on_the_decimal_mark(workbook):
    path = workbook(Run=[[1, 1.125], [2, "1.200"]])
    assert load(path, decimal=",").numbers(["y"])[0]["y"].tolist() == [1.125, 1200]


def test_the_first_sheet_with_the_columns_is_read_and_the_choice_is_told(workbook):
    path = workbook(_old=line(9), Notes=[["Read me"]], Empty=[], First=line(2), Second=line(3))
    result = symgd.fit("y = a*x", path)
    assert result.params == pytest.approx({"a": 2})
    assert "'First'" in result.left_out[0] and "--sheet" in result.left_out[0]
    assert symgd.fit("y = a*x", path, sheet="second").params == pytest.approx({"a": 3})
    assert symgd.fit("y = a*x", path, sheet="_old").left_out == []
    with pytest.raises(SymgdError, match="no sheet 'Third'. It has '_old', 'Notes'"):
        load(path, sheet="Third")


def test_every_command_takes_the_sheet(cli, workbook):
    path, loss = workbook(A=line(2), B=line(3), C=[["u", "v"], [1, 2]]), "mean((y - a*x)^2)"
    sheet = ("--sheet", "B", "--json")
    assert cli("fit", "y = a*x", path, *sheet).json["params"] == pytest.approx({"a": 3})
    assert cli("run", loss, "--data", path, *sheet).json["x"] == pytest.approx([3])
    assert cli("compare", loss, "--data", path, *sheet).json["best"]["x"] == pytest.approx([3])
    assert cli("generate", loss, "--data", path, "--sheet", "B").status == 0
    assert cli("generate", loss, "--data", path, "--sheet", "C").status == 2


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (("=1/0", "#DIV/0!"), "'#DIV/0!' is not a finite number"),
        (None, "the cell is empty"),
        (datetime.date(2026, 5, 1), "is a time or date"),
    ],
)
def test_a_bad_cell_is_named(workbook, cell, message):
    with pytest.raises(SymgdError, match=f"sheet 'Run', row 5, column 'y': .*{message}"):
        load(workbook(Run=[*line(2), [4, cell]])).numbers(["x", "y"])


@pytest.mark.parametrize("cell", [datetime.datetime(2026, 3, 3, 10), datetime.time(10, 15)])
def test_a_column_of_times_says_how_to_use_it(workbook, cell):
    with pytest.raises(SymgdError, match="time or date.* since the first row"):
        symgd.fit("y = a*t", workbook(Run=[["t", "y"], [cell, 1], [cell, 2]]))


def test_a_workbook_past_the_limit_is_refused_unread(workbook):
    path = workbook(Run=line(2))
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet2.xml", "w") as part,
    ):
        for _ in range(251):
            part.write(b" " * 10**6)
    with pytest.raises(SymgdError, match="unpacks to 251 MB, and the limit .* 250 MB"):
        load(path)


@pytest.mark.parametrize("corner", [(0, 0), (1_048_000, 16_000)])
def test_a_stray_cell_far_away_is_refused(tmp_path, corner):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(*corner, "x")
        sheet.write(1_048_575, 16_383, 1)
    with pytest.raises(SymgdError, match="stray cell"):
        load(tmp_path / "t.xlsx")


def test_what_is_no_whole_workbook_is_refused(workbook, saved):
    content = workbook(Run=line(2)).read_bytes()
    for broken in (content[:1000], content[:1200] + bytes(900) + content[2100:]):
        with pytest.raises(SymgdError, match="is damaged"):
            load(saved(broken))
    with zipfile.ZipFile(path := saved(""), "w") as archive:
        archive.writestr("content.xml", "")
    with pytest.raises(SymgdError, match="not an .xlsx workbook"):
        load(path)
    with pytest.raises(SymgdError, match="no use for --sheet"):
        load(saved("x,y\n1,2\n"), sheet="Run")
    with pytest.raises(SymgdError, match="is empty"):
        load(workbook(Run=[]))


def test_a_class_is_marked_from_a_workbook(cli, workbook):
    rows = [["Quiz 1"], ["name", "formula", "answer"], ["Zoë", "2*x", 2], ["Bo", "x^2", "x"]]
    rows.append(["Cy", "x/2", datetime.date(2026, 1, 2)])  # what a spreadsheet makes of 1/2
    report = cli("mark", workbook(Notes=[["None"]], Quiz=rows), "--sheet", "Quiz", "--json").json
    assert report["left_out"] == ["line 1, above the table: 'Quiz 1'"]
    marks = csv.DictReader(Path(report["path"]).read_text(encoding="utf-8-sig").splitlines())
    verdicts = [(row["name"], row["verdict"]) for row in marks]
    assert verdicts == [("Zoë", "correct"), ("Bo", "wrong"), ("Cy", "unreadable")]


@pytest.mark.parametrize(("given", "written"), [("cp1252", "utf-8-sig"), ("utf-16", "utf-16")])
def test_marks_open_in_the_spreadsheet_that_saved_the_answers(cli, saved, given, written):
    path = saved("name\tformula\tanswer\r\nZoë\tx³\t3·x²\r\n".encode(given))
    assert cli("mark", path, "-o", "marks.csv").status == 0
    content = Path("marks.csv").read_bytes()
    assert content.startswith("".encode(written))
    assert "Zoë\tx³\t3·x²\tcorrect" in content.decode(written)


def test_a_start_from_a_workbook_or_unicode_text(cli, workbook, saved):
    for path in (workbook(Start=[["x"], [1], [2.5]]), saved("1\r\n2.5\r\n".encode("utf-16"))):
        assert cli("run", "sum(x^2)", "--start", path, "--json").json["start"] == [1, 2.5]


@pytest.mark.parametrize("saved_as", [0, ""])
@pytest.mark.parametrize("first", [2, 4, 6])
@pytest.mark.parametrize("command", [("fit", "y = a*x"), ("run", "sum((a*x - y)^2)", "--data")])
def test_a_formula_without_a_value_is_no_number(cli, workbook, command, first, saved_as):
    rows = [[k, 2 * k if k < first else (f"=A{k}*2", saved_as)] for k in range(2, 7)]
    outcome = cli(*command, workbook(Data=[["x", "y"], *rows]))
    assert outcome.status == 2
    assert f"row {first}, column 'y': '=A{first}*2' is a formula with no saved" in outcome.err


def test_a_formula_may_come_to_zero(workbook):
    rows = [["x", "y"], *([k, (f"=A{k + 2}*2", 2 * k)] for k in range(3))]
    assert load(workbook(Data=rows), ["x", "y"]).numbers(["y"])[0]["y"].tolist() == [0, 2, 4]
