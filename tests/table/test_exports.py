"""Files in the styles of instruments and programs, each holding the line y = 1 + 2*x."""

import numpy as np
import pytest

import symgd
from symgd import SymgdError
from symgd.table import load

X = [0.5, 1.5, 2.5, 4.0]


def rows(pattern):
    return "".join(pattern.format(k=k, x=x, y=1 + 2 * x) + "\n" for k, x in enumerate(X))


TABS, COMMAS, SPACES = rows("{x}\t{y}"), rows("{x},{y}"), rows("  {x:.4E}   {y:.4E}")
SETTINGS = "".join(f"Setting {letter}\t{k}\n" for k, letter in enumerate("ABCDEFGHIJKLMNOPQRST"))

HEADLESS = {
    "bare": COMMAS,
    "spaces": SPACES,
    "padded commas": rows("{x}, {y}"),
    "decimal commas and spaces": rows("{x} {y}").replace(".", ","),
    "decimal commas and semicolons": rows("{x};{y}").replace(".", ","),
    "trailing separators": rows("{x},{y},"),
    "fibre spectrometer": "Data from run_004.txt Node\n\nDate: Tue Mar 03 10:15:22 CET 2026\n"
    "Integration Time (sec): 1.000000E-1\nNumber of Pixels in Spectrum: 4\n"
    f">>>>>Begin Spectral Data<<<<<\n{TABS}>>>>>End Spectral Data<<<<<\n",
    "keys above and below": f"TITLE\t\nXUNITS\tNANOMETERS\n{SETTINGS}XYDATA\n{TABS}\n"
    f"##### Extended Information\n[Comments]\nSample name\tquartz\n{SETTINGS}",
    "keys that end in a number": f"Operator\tAnn\nPixels\t4\n{TABS}",
    "a key that holds a parameter's name": f"Sample\ta\nPixels\t4\n{TABS}",
    "keys with colons": f"Operator:,Ann\nSample:,quartz\n{COMMAS}",
    "colons and spaces": f"Operator: Ann\nSample: quartz\n{SPACES}",
    "hashes": f"##TITLE=film\n##NPOINTS=4\n##XYPOINTS=(XY..XY)\n{rows('{x}, {y}')}##END=\n",
    "a count and a date": f"4\n2026-03-03 10:15\n{TABS}2026-03-03 10:20\n",
    "a spreadsheet's title": f"Spectrometer log,\n,\n{COMMAS},\nMean,5.25\n",
    "metadata with spaces above commas": f"Log\nOperator: A\nPixels: 4\n{COMMAS}",
    "comments that hold numbers": "# 10 20\n# a b c\n1,3\n2,5\n3,7\n4,9\n# end 5\n",
    "a count above whole numbers": "4\n1,3\n2,5\n3,7\n4,9\n",
    "numbers above a marker": f"1024\t16\n>>>Begin<<<\n{TABS}",
    "a date and a time": f"Date,2026-03-03\nTime,10:30\n{COMMAS}",
    "one key above whole numbers": "Operator: A\n1,3\n2,5\n3,7\n4,9\n",
    "a title": f"Decay\n{COMMAS}",
    "a long preamble": "".join(f'*KEY_{k} "{k}"\n' for k in range(400)) + SPACES + "*END\n",
}

HEADED = {
    "markers": ("y", "x", f"== data ==\nx\ty\n{TABS}== end ==\n"),
    "markers as wide as the table": ("y", "x", f"x y k\nBEGIN\n{rows('{x} {y} {k}')}== end ==\n"),
    "a label before the header": ("y", "x", f"Sample notes\n\nData:   x      y\n{SPACES}"),
    "a label and commas": ("y", "x", "# Columns: y,x\n" + rows("{y},{x}")),
    "a label of two words": ("y", "x", "# Columns: y x\n" + rows("{y} {x}")),
    "a percent sign": ("y", "x", f"% Model: beam\n% x   y\n{SPACES}"),
    "certified values": (
        "y",
        "x",
        "Data:  1 Response (y)\n  4 Observations\n\n  b1 =  500  250  2.3E+02  2.7E+00\n"
        f"  b2 =  1  2  5.5E-04  7.2E-06\n\nDegrees of Freedom:  2\n\nData:  x  y\n{SPACES}",
    ),
    "potentiostat": (
        "current",
        "potential",
        f"Mar. 3, 2026   10:15:22\nInit E (V) = 0\n\nPotential/V, Current/A\n\n{COMMAS}",
    ),
    "slashes and decimal commas": (
        "Ewe",
        "time",
        "Nb header lines : 3\n\nmode\ttime/s\tEwe/V\t\n"
        + rows("1\t{x:.6E}\t{y:.6E}").replace(".", ","),
    ),
    "indented table with units": (
        "Vf",
        "T",
        "TAG\tCORPOT\nAREA\tQUANT\t1.0\tArea\nCURVE\tTABLE\t4\n\tPt\tT\tVf\tOver\n"
        "\t#\ts\tV vs. Ref.\tbits\n" + rows("\t{k}\t{x}\t{y}\t....."),
    ),
    "oscilloscope": (
        "CH1",
        "X",
        "X,CH1,Start,Increment,\nSequence,Volt,-6.0e-03,1.0e-05\n" + rows("{x},{y},"),
    ),
    "numbered channels": ("`1`", "x_axis", f"x-axis,1\nsecond,Volt\n{COMMAS}"),
    "data logger": (
        "Temp",
        "Batt",
        '"TOA5","site","CR1000","1234"\n"TIMESTAMP","RECORD","Batt","Temp"\n'
        '"TS","RN","Volts","Deg C"\n"","","Min","Smp"\n'
        + rows('"2026-03-03 10:0{k}:00",{k},{x},{y}'),
    ),
    "a log after the scan": (
        "`Abs`",
        "wavelength",
        f"sample1,,\nWavelength (nm),Abs,\n{rows('{x},{y},')}\nsample1,\n"
        "Collection Time: 3/3/2026 10:15:22 AM\nStart (nm)   800.0\nScan Rate,600.000\n",
    ),
    "segments": (
        "Voltage",
        "X_Value",
        "Writer_Version\t2\nSeparator\tTab\n***End_of_Header***\t\n\nChannels\t1\t\nX0\t0.0\t\n"
        f"***End_of_Header***\t\t\nX_Value\tVoltage\tComment\n{TABS}",
    ),
    "colons in every header": (
        "`Latest: Force (N)`",
        "`Latest: Time (s)`",
        f'"Latest: Time (s)","Latest: Force (N)"\n{COMMAS}',
    ),
    "a query's output": ("y", "x", f" x | y\n---+---\n{rows(' {x} | {y}')}(4 rows)\n"),
    "greek": ("phi", "theta", f"Operator,Ann\nθ,φ\n{COMMAS}"),
    "a header that begins with a digit": ("I", "`2θ`", f"Scan\n2θ,I\n{COMMAS}"),
    "a number among the headers": ("y", "`0`", f"0,y\n{COMMAS}"),
    "a title with the names": ("y", "x", f"% y against x\nx y k\n{rows('{x} {y} {k}')}# 4 rows\n"),
    "units that are also parameters": ("y", "x", f"x,y\na,b\n{COMMAS}"),
    "pandas without names": ("`1`", "`0`", ",0,1\n" + rows("{k},{x},{y}")),
    "a second table": ("y", "x", f"gain,offset\n7,8\n9,10\n\nx,y\n{COMMAS}"),
    "a note with a line break": ("y", "x", f'x,y,note\n{COMMAS[:-1]},"two\nlines"\nEND\n'),
}


def holds_the_line(result):
    return result.rows == len(X) and result.params == pytest.approx({"a": 1, "b": 2})


@pytest.mark.parametrize("model", ["y = a + b*x", "col2 = a + b*col1", "y = a + b*col1", "a + b*x"])
@pytest.mark.parametrize("name", HEADLESS)
def test_a_table_without_a_header(saved, name, model):
    assert holds_the_line(symgd.fit(model, saved(HEADLESS[name])))


@pytest.mark.parametrize("name", HEADED)
def test_a_table_with_a_header(saved, name):
    y, x, text = HEADED[name]
    assert holds_the_line(symgd.fit(f"{y} = a + b*{x}", saved(text)))


def test_x_and_y_never_stand_for_columns_that_have_other_names(saved):
    with pytest.raises(SymgdError, match="The columns are: signal, time"):
        symgd.fit("y = a + b*x", saved(f"signal,time\n{COMMAS}"))
    with pytest.raises(SymgdError, match="The columns are: col1, col2, col3"):
        symgd.fit("y = a + b*x", saved(rows("{x},{y},{k}")))


def test_a_marker_under_the_header_does_not_move_x(saved):
    data = load(saved(f"signal,x\nBEGIN\n{COMMAS}"), ["x"])
    assert data.numbers(["x"])[0]["x"].tolist() == [2, 4, 6, 9]


def test_numbered_columns_settle_a_line_that_could_be_a_header(saved):
    result = symgd.fit("col2 = a + b*col1", saved(f"Spectrometer log\n{SPACES}"))
    assert holds_the_line(result)
    assert result.left_out == ["line 1, above the table: 'Spectrometer log'"]


def test_a_header_that_is_spelled_out_frees_its_first_letter():
    data = {"m/z": X, "y": [3 * (x - 1) for x in X]}
    assert symgd.fit("y = a*(`m/z` - m)", data).params == pytest.approx({"a": 3, "m": 1})


@pytest.mark.parametrize(
    "words", [("fit", "y = a*x"), ("run", "mean((y - a*x)^2)", "--data")], ids=lambda w: w[0]
)
def test_each_line_that_is_left_out_is_reported(cli, saved, words):
    path = saved(f"Log\n\nOperator: Ann\nx\ty\ns\tV\n{TABS}\t\n== end ==\n")
    told = [
        "lines 1 to 3, above the table: 'Log', 'Operator: Ann'",
        "line 5, under the header: 's V'",
        "line 11, below the table: '== end =='",
    ]
    assert cli(*words, path, "--json").json["left_out"] == told
    shown = cli(*words, path).out
    assert all(phrase in shown for phrase in told)
    assert "Left out" not in cli(*words, saved(f"x,y\n{COMMAS}")).out


@pytest.mark.parametrize("header", ["", "x,y\n"])
@pytest.mark.parametrize("row", ["7,", ",7", "7,lost", "n/a,7", "<0.1,<0.1", "n/a,n/a"])
def test_a_bad_row_at_either_end_is_not_taken_for_a_note(saved, header, row):
    texts = [f"{header}{COMMAS}{row}\n"]
    if header or "<" not in row:  # Without a header, that first row could be one.
        texts.append(f"{header}{row}\n{COMMAS}")
    for text in texts:
        data = load(saved(text), ["x", "y"])
        with pytest.raises(SymgdError, match="--drop-missing"):
            data.numbers(["x", "y"])
        assert data.numbers(["x", "y"], drop_missing=True)[1] == 1


def test_a_marker_between_two_runs_does_not_join_them(saved):
    with pytest.raises(SymgdError, match="row 6, column"):
        symgd.fit("y = a*x", saved(f"x,y\n{COMMAS}# run 2\n{COMMAS}"))


@pytest.mark.parametrize(
    "cell", ["10:1{}:00", "2026-03-0{}", "3/{}/2026", "0{}.03.2026", "{}-Mar-26", "0{}:30.5"]
)
def test_a_column_of_times_says_how_to_use_it(saved, cell):
    text = "t,y\n" + "".join(f"{cell.format(k)},{k}\n" for k in range(1, 5))
    with pytest.raises(SymgdError, match="row 2, column 't'.* time or date.* since the first row"):
        symgd.fit("y = a*t", saved(text), drop_missing=True)


def test_a_stored_module_runs_on_a_table_without_a_header(cli, saved):
    loss = "mean((y - a - b*x)^2)"
    assert cli("generate", loss, "--data", saved(f"x,y\n{COMMAS}"), "-o", "m.py").status == 0
    assert np.allclose(cli("run", "m.py", "--data", saved(COMMAS), "--json").json["x"], [1, 2])


def test_methods_are_compared_on_a_table_without_a_header(cli, saved):
    report = cli("compare", "mean((y - a - b*x)^2)", "--data", saved(COMMAS), "--json").json
    assert np.allclose(report["best"]["x"], [1, 2])


def test_every_command_takes_the_decimal_mark(cli, saved):
    path, loss = saved("x;y\n1;400\n2;800\n3;1.200\n"), "mean((y - a*x)^2)"
    mark = ("--decimal", ",", "--json")
    assert "--decimal" in cli("fit", "y = a*x", path).err
    assert cli("fit", "y = a*x", path, *mark).json["params"] == pytest.approx({"a": 400})
    assert cli("run", loss, "--data", path, *mark).json["x"] == pytest.approx([400])
    entries = cli("compare", loss, "--data", path, "--method", "gd,lbfgs", *mark).json["entries"]
    assert [entry["fun"] for entry in entries] == pytest.approx([0, 0], abs=1e-6)
    assert cli("generate", loss, "--data", path, *mark).status == 0
