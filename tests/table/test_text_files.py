from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from symgd import SymgdError
from symgd.table import load, read_table

X, Y = [0.5, 1.5, 2.0], [1234.5, -0.25, 0.003]
BODY = "0.5,1234.5\n1.5,-0.25\n2,3e-3\n"
CLEAN = "x,y\n" + BODY

SAME = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": 'x,y\n"0,5","1234,5"\n"1,5","-0,25"\n2,"0,003"\n',
    "aligned": "  x      y\n  0.5 1234.5 \n 1.5\t-0.25\n2   3e-3\n",
    "aligned text": "name    x   y\nrun a   0.5   1234.5\nrun b   1.5   -0.25\nrun c   2   3e-3\n",
    "savetxt": "# made today\n# x y\n" + BODY.replace(",", " "),
    "padded": CLEAN.replace(",", " , "),
    "quotes": '"x", "y"\n"0.5", "1234.5"\n"1.5" ,"-0.25"\n"2","3e-3"\n',
    "empty rows": "\nx,y\n\n0.5,1234.5\n  \n1.5,-0.25\n,\n2,3e-3\n,\n\n",
    "title": "Decay; first run\n" + CLEAN,
    "title with a comma": "Decay, first run\n\n" + CLEAN,
    "title with a comma, close": "Decay, first run\n" + CLEAN,
    "padded title": "Decay,\n,\n" + CLEAN,
    "details": "Operator,Ann\nRows,3\n" + CLEAN,
    "fenced": f"```csv\n{CLEAN}```\n",
    "one stray separator": CLEAN.replace("-0.25", "-0.25,"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "groups": "Input,Output\n" + CLEAN,
    "bare units row": "x,y\ns,m\n" + BODY,
    "dashes for units": "x,y\n-,-\n" + BODY,
    "wide digits": CLEAN.replace("-0.25", "－０．２５"),
    "no header": BODY,
    "no header and an empty margin": "," + BODY.replace("\n", "\n,"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": ("20 °C\n" + CLEAN).encode("cp1252"),
    "units row": "x,y\n(s),[m]\n" + BODY,
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below": "x,y\n" + BODY.replace("\n", ",\n"),
    "index": ",x,y\n0,0.5,1234.5\n1,1.5,-0.25\n2,2,3e-3\n",
    "text": 'n,x,y,note\na;b,0.5,1234.5,"one,\ntwo"\nc d,1.5,-0.25\n5" disk,2,3e-3,\n',
    "thousands": 'x,y\n0.5,"1,234.5"\n1.5,−0.25\n2,3D-3\n',
    "thousands points": "x;y\n0,5;1.234,5\n1,5;-0,25\n2;0,003\n",
    "thousands spaces": "x;y\n0,5;1\u202f234,5\n1,5;-0,25\n2;0,003\n",
    "both marks": "x;y\n0,5;1234.5\n1.5;-0,25\n2;0,003\n",
}


@pytest.mark.parametrize("name", SAME)
def test_every_way_of_saving_gives_the_same_numbers(saved, name):
    values, dropped = load(saved(SAME[name]), expect=["a", "x", "y"]).numbers(["x", "y"])
    assert (values["x"].tolist(), values["y"].tolist(), dropped) == (X, Y, 0)


@pytest.mark.parametrize(
    ("text", "headers"),
    [
        ("Time (s) Signal [V]\n1 2\n3 4\n", ["Time (s)", "Signal [V]"]),
        ("Time, s;Signal, V\n1,5;2,5\n3,5;4,5\n", ["Time, s", "Signal, V"]),
        ("Signal V\n1,5\n2,5\n", ["Signal V"]),
        ("t,400,500\n1,2,3\n4,5,6\n", ["t", "400", "500"]),
        ("Decay, first run\n\nx,y\n1,2\n3,4\n", ["x", "y"]),
    ],
)
def test_headers_stay_whole(saved, text, headers):
    assert load(saved(text)).headers == headers


@pytest.mark.parametrize(
    ("text", "y"),
    [
        ("x;y\n1;1,234\n2;2,500\n", [1.234, 2.5]),
        ("x,y\n1,1.234\n2,2.500\n", [1.234, 2.5]),
        ("x\ty\n1.000\t1.234\n2.000\t2.500\n", [1.234, 2.5]),
        ("x,y,z\n1,1.125,0.5\n2,3,1\n", [1.125, 3]),
        ("x;y\n1;1.234\n2;2.500.000\n", [1234, 2500000]),
        ('x,y\n1.5,"1,234"\n2,987\n', [1234, 987]),
        ("x\ty\n1,5\t1,234\n2\t987\n", [1.234, 987]),
    ],
)
def test_other_cells_settle_a_mark_before_three_digits(saved, text, y):
    assert load(saved(text)).numbers(["x", "y"])[0]["y"].tolist() == y


@pytest.mark.parametrize(
    "text", ['x,y\n1,"1,234"\n2,987\n', "x;y\n1,5;1.234\n2;987\n", "x\ty\n1\t1,234\n2\t987\n"]
)
def test_an_unsettled_mark_is_refused_and_never_dropped(saved, text):
    with pytest.raises(SymgdError, match=r"row 2, column 'y'.* 1\.234 or 1234"):
        load(saved(text)).numbers(["x", "y"], drop_missing=True)


@pytest.mark.parametrize("cell", ["", "n/a", "NaN", "inf", "#DIV/0!", "about 3", "5%", "1_0", "<2"])
@pytest.mark.parametrize("row", [0, 2])
def test_a_bad_cell_is_named_or_counted(saved, cell, row):
    rows = BODY.splitlines()
    rows.insert(row, f"7,{cell}")
    data = load(saved("Title\n\nx,y\n" + "\n".join(rows)))
    with pytest.raises(SymgdError, match=f"row {row + 4}, column 'y'.*--drop-missing"):
        data.numbers(["x", "y"])
    columns = data.columns(["x", "y"], drop_missing=True)
    assert (columns.values["x"].tolist(), columns.dropped) == (X, 1)
    assert row + 4 not in columns.row_numbers
    assert data.numbers(["x"])[1] == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "CSV UTF-8"),
        ("x,y\n1,2\n1,5,2\n3,4\n", "row 3 has 3 cells under 2 headers"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "row 2 has 4 cells under 2 headers"),
        ("x,y,note\n1,2,\n1,5,2,\n3,4,a\n", "row 3 has 4 cells under 3 headers"),
        ("x;y;z\n1;1.234;0,5\n2;987;1\n", "may mean 1.234 or 1234"),
        ("x y z\n1 2 3\n1 3\n4 5 6\n", "row 3 has 2 cells under 3 headers"),
        ("x,y,y\n1,2,3\n", "two columns named 'y'"),
        ("x,z\n1,2\n", "no column 'y'. It has 'x', 'z'"),
        ('x,y,n\n1,2,"a\n3,4,b\n5,6,c\n', "row 2 .* quotation mark"),
        (CLEAN + CLEAN, "row 5, column 'x'"),
        ("n,x,y\na,1,2\nb,3,4\nTotal,4,6\n", "row 4 is labelled 'Total'"),
    ],
)
def test_refusals_name_the_cause(saved, content, message):
    with pytest.raises(SymgdError, match=message):
        load(saved(content)).numbers(["x", "y"])


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(SymgdError, match="cannot read .*No such file"):
        load(tmp_path / "none.csv")


def test_many_rows_keep_every_digit(saved):
    x = np.random.default_rng(0).normal(size=3000) * 1e3
    text = "x;y\n" + "".join(f"{v!r};{k}\n".replace(".", ",") for k, v in enumerate(x.tolist()))
    assert np.array_equal(load(saved(text)).numbers(["x"])[0]["x"], x)


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_class_list_keeps_its_text(saved, delimiter):
    text = (
        'Quiz: formula and answer\n\nName|Formula|Answer|\nAnn|"r = x; r^2"|"max(x, 0)"\n'
        '||\nBo|x^2\nCy|"say ""x"""|"a\nb"|\nDi|x|max(x|0)|1\n'
    )
    table = read_table(saved(text.replace("|", delimiter)), expect=["formula", "answer", "wrt"])
    assert (table.headers[:3], table.delimiter) == (["Name", "Formula", "Answer"], delimiter)
    assert [row[:3] for row in table.rows[:3]] == [
        ["Ann", "r = x; r^2", "max(x, 0)"],
        ["Bo", "x^2", ""],
        ["Cy", 'say "x"', "a\nb"],
    ]
    assert table.rows[3] == ["Di", "x", "max(x", "0)", "1"]
    assert table.line_numbers == [4, 6, 7, 9]


def test_a_class_list_without_the_expected_headers_shows_its_own(saved):
    table = read_table(saved("question;reply\nx^2;2x\nsin(x);cos(x)\n"), expect=["formula"])
    assert table.headers == ["question", "reply"]


def test_one_huge_cell_is_only_a_cell(saved):
    table = read_table(saved("formula,answer\nx," + "9" * 500_000 + "\nx,1\n"), ["formula"])
    assert [len(row[1]) for row in table.rows] == [500_000, 1]


@pytest.mark.parametrize(
    "data",
    [
        {"x": X, "y": tuple(Y), "note": "unused"},
        {"x": ["0.5", "1.5", "2"], "y": np.array(Y, object)},
        pd.DataFrame({"x": X, "y": Y, "note": list("abc")}, index=[7, 3, 5]),
        np.rec.fromarrays([X, Y], names="x,y"),
    ],
)
def test_columns_in_memory(data):
    values, _ = load(data).numbers(["x", "y"])
    assert (values["x"].tolist(), values["y"].tolist()) == (X, Y)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, None, 3], "row 2, column 'y'"),
        (np.ma.array([1, 2, 3], mask=[0, 1, 0]), "row 2, column 'y'"),
        (pd.array([1, None, 3], dtype="Int64"), "row 2, column 'y'"),
        ([1, 2], "differ in length"),
        ([[1, 2], [3]], "flat sequence"),
        ([1j, 2, 3], "real numbers"),
    ],
)
def test_bad_columns_in_memory(y, message):
    with pytest.raises(SymgdError, match=message):
        load({"x": X, "y": y}).numbers(["x", "y"])


def test_a_markdown_table(tmp_path):
    (path := tmp_path / "t.md").write_text("| x | y |\n|:--|--:|\n| 1 | 2 |\n| 3 | 4.5 |\n")
    values, dropped = load(path).numbers(["x", "y"])
    assert (list(values["x"]), list(values["y"]), dropped) == ([1, 3], [2, 4.5], 0)


@pytest.mark.parametrize("delimiter", [";", "\t", " ", "|"])
@pytest.mark.parametrize("group", ["1.200", "1,200"])
def test_whole_numbers_beside_groups_of_three_need_the_decimal_mark(saved, delimiter, group):
    path = saved(f"x;y\n1;400\n2;800\n3;{group}\n".replace(";", delimiter))
    with pytest.raises(SymgdError, match="row 4, column 'y'.*--decimal"):
        load(path).numbers(["x", "y"], drop_missing=True)
    for decimal in ".,":
        values, _ = load(path, decimal=decimal).numbers(["x", "y"])
        assert values["y"].tolist() == [400, 800, 1.2 if decimal in group else 1200]


@pytest.mark.parametrize(
    "text", ["x;y\n3;1.200\n4;1.600\n", "x\ty\n3\t1.200\n4\t1.600\n", "x,y\n3,1.200\n1,400\n"]
)
def test_a_point_that_may_group_thousands_is_not_guessed(saved, text):
    with pytest.raises(SymgdError, match="1.200 may mean 1.200 or 1200"):
        load(saved(text)).numbers(["x", "y"])


def test_a_decimal_mark_that_the_cells_contradict_is_refused(saved):
    with pytest.raises(SymgdError, match="row 3, column 'y': 0.5 does not agree with --decimal ,"):
        load(saved("x;y\n1;1.200\n2;0.5\n"), decimal=",").numbers(["y"], drop_missing=True)
    with pytest.raises(SymgdError, match="--decimal is the decimal mark"):
        load(saved(CLEAN), decimal="comma")


def test_a_decimal_comma_is_not_also_the_separator(saved):
    assert load(saved("1,5\n2,5\n"), decimal=",").numbers(["col1"])[0]["col1"].tolist() == [
        1.5,
        2.5,
    ]
    assert load(saved("1,5\n2,5\n")).headers == ["col1", "col2"]


def test_one_named_column_of_decimal_commas_is_not_a_title_above_two(saved):
    assert load(saved("x\n1,5\n2,5\n"), ["x", "y"]).numbers(["x"])[0]["x"].tolist() == [1.5, 2.5]


def test_numbers_in_memory_are_never_read_as_text():
    mixed = [400, 1.125, "2.5", Decimal("1.200")]
    assert load({"y": mixed}).numbers(["y"])[0]["y"].tolist() == [400, 1.125, 2.5, 1.2]
    assert load({"y": ["400", "1.200"]}, decimal=",").numbers(["y"])[0]["y"].tolist() == [400, 1200]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("header", ["µ", "T (°C)", "€ £", "Größe", "x²·e^x", "a–b “q”", "Ø ½"])
@pytest.mark.parametrize("rows", [1, 5, 2000])
def test_text_is_decoded_as_it_was_saved(saved, encoding, header, rows):
    for headers in ([header, "y"], ["y", header]):
        text = ",".join(headers) + "\r\n" + "1,0.37\r\n" * rows
        assert load(saved(text.encode(encoding))).headers == headers


@pytest.mark.parametrize("header", ["σ", "时间", "−1 ±2", "√x"])
def test_utf8_is_never_taken_for_windows_text(saved, header):
    assert load(saved(f"t,{header}\n" + "1,0.37\n" * 5)).headers == ["t", header]


@pytest.mark.parametrize("odd", ['"7",8', "", ",", "7,8,", " 7 , 8"])
def test_an_odd_row_far_down_a_plain_file(saved, odd):
    path = saved("x,y\n" + "1,2\n" * 30_000 + odd + "\n" + "3,4\n" * 5)
    columns = load(path).columns(["x", "y"])
    assert columns.values["y"].tolist() == [2] * 30_000 + [8] * ("8" in odd) + [4] * 5
    assert columns.row_numbers[-1] == 30_007


def test_a_long_row_and_a_short_one_do_not_cancel(saved):
    with pytest.raises(SymgdError, match="row 5 has 3 cells"):
        load(saved("x,y\n1,2\n1,2\n1,2\n1,2,3\n4\n5,6\n")).numbers(["x", "y"])
