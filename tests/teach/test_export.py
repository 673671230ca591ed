"""`symgd mark --key`, on exports laid out as the platforms write them."""

import csv
import os
import re
import shlex
import time
from pathlib import Path

import pytest
import xlsxwriter

from symgd.teach.marking.key import KeyQuestion, read_key
from symgd.teach.marking.mark import Mark, Task
from symgd.teach.marking.workers import marked

ANSWERS = [
    ["2x cos(x^2)", "f'(x) = 4x^3\nf''(x) = 12x²"],
    ["cos(x^2)", "<p>12x<sup>2</sup></p>"],
    ["see my paper", "-"],
]
FIRST, SECOND = "Differentiate sin(x^2).", "Find f''(x),\nwhere f(x) = x^4"
# The headers around each question's own, and how a teacher might name the two in the key.
PLATFORMS = {
    "moodle": (
        ["Last name", "First name", "Email address", "State", "Grade/5.00"],
        [
            ["Question 1", "Response 1", "Right answer 1"],
            ["Question 2", "Response 2", "Right answer 2"],
        ],
        ["response 1", "Response 2"],
    ),
    "canvas": (
        ["name", "id", "sis_id", "section", "submitted", "attempt"],
        [["", f"4711: {FIRST}", "2.0"], ["", f"4712: {SECOND}", "2.0"]],
        ["4711", "Find f''(x)"],
    ),
    "google": (
        ["Timestamp", "Username", "Total score"],
        [["", q, f"{q} [Score]", f"{q} [Feedback]"] for q in (FIRST, SECOND)],
        [FIRST, "Find f''(x)"],
    ),
    "microsoft": (
        ["ID", "Start time", "Completion time", "Email", "Name", "Total points", "Quiz feedback"],
        [["", f"{q}\xa0\n", f"Points - {q}", f"Feedback - {q}"] for q in (FIRST, SECOND)],
        ["Differentiate", "Find f''(x), where f(x) = x^4"],
    ),
}


def write(path, rows, **style):
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for k, row in enumerate(rows):
                sheet.write_row(k, 0, row)
    else:
        with path.open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file, **style).writerows(rows)
    return path


def load(path, **style):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file, **style))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_each_platform(cli, tmp_path, platform, suffix):
    lead, groups, names = PLATFORMS[platform]
    rows = [lead + [header for group in groups for header in group if header]]
    for k, answers in enumerate(ANSWERS):
        rows.append([f"s{k}"] * len(lead))
        for group, answer in zip(groups, answers, strict=True):
            rows[-1] += [answer if n == 1 else "0" for n, header in enumerate(group) if header]
    key = [
        ["Question", "Formula", "Ask", "Points"],
        [names[0], "sin(x^2)", "", "2"],
        [names[1], "x^4", "f''", "3"],
    ]
    export = write(tmp_path / f"quiz{suffix}", rows)
    report = cli("mark", export, "--key", write(tmp_path / f"key{suffix}", key), "--json").json
    assert report["totals"] == [5, 3, 0]
    assert [(each["question"], each["answer"]) for each in report["review"]] == [
        (names[0], "see my paper")
    ]
    marks, width = load(tmp_path / "quiz-marks.csv"), len(rows[0])
    assert [[cell.removeprefix("'") for cell in row[:width]] for row in marks[1:]] == rows[1:]
    assert marks[2][width:][:2] == ["wrong", "chain-rule"]
    verdict, _, _, points, *second, total, waiting = marks[3][width:]
    assert (verdict, points, second[0], second[3], total, waiting) == (
        "unreadable",
        "",
        "blank",
        "0",
        "0",
        names[0],
    )


def test_each_student_has_their_own_numbers(cli, tmp_path):
    rows = [
        ["name", "a", "Seat no.", "Q1", "Q2"],
        ["s1", "3", "2", "6x", "12"],
        ["s2", "0,5", "3", "x", "12"],
        ["s3", "-4", "1", "2ax", "3"],
        ["s4", "", "1", "2x", "3"],
    ]
    key = [
        ["question", "formula", "at", "points"],
        ["Q1", "ax^2", "", "1,5"],
        ["Q2", "x^3", "{Seat no.}", ""],
    ]
    files = (write(tmp_path / n, r, delimiter=";") for n, r in (("e.csv", rows), ("k.csv", key)))
    report = cli("mark", next(files), "--key", next(files), "--json").json
    assert report["totals"] == [2.5, 1.5, 2.5, 1]
    assert [(each["row"], each["question"]) for each in report["review"]] == [(5, "Q1")]
    assert load(tmp_path / "e-marks.csv", delimiter=";")[1][-2] == "2,5"


def test_canvas_gives_the_numbers_of_a_formula_question(cli, tmp_path):
    rows = [
        ["name", "7: Slope?"],
        ["s1", "a=>3,p=>2,12"],
        ["s2", "a=>1.5,p=>2,12"],
        ["s3", "a=>1,p=>2,"],
        ["s4", r"a=>1.0e-01,p=>2,0\,4"],
    ]
    key = write(tmp_path / "key.csv", [["question", "formula", "at"], ["7", "a*x^2", "p"]])
    report = cli("mark", write(tmp_path / "e.csv", rows), "--key", key, "--json").json
    assert (report["totals"], report["wrong"], report["blank"]) == ([1, 0, 0, 1], 1, 1)


@pytest.mark.parametrize("answer", ["f''(x) = 6x", "f'(1) = 3", "f^(9)(x) = 0"])
def test_a_label_cannot_choose_an_easier_question(answer):
    assert KeyQuestion("Q", "x^3").check(answer).correct is None
    assert KeyQuestion("Q", "x^3", ask="f'").check(answer).correct is False
    assert KeyQuestion("Q", "x*y").check("fx = y").correct is None


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("question,formula\nQ3,x^2", "no column named 'Q3'"),
        ("question,formula\nQ1,x^^2", "cannot be read"),
        ("question,formula\nQ1,x^2\nQ1,x^3", "repeats"),
        ("question,formula,points\nQ1,x^2,two", "points"),
        ("question,formula\nQ1,", "no formula"),
        ("question,formula,at\nQ1,x*y,1,2", "quotes"),
        ("question,function\nQ1,x^2", "no column named formula"),
        ("question,formula,pionts\nQ1,x^2,3", "pionts"),
    ],
)
def test_a_faulty_key_stops_the_marking(cli, tmp_path, key, cause):
    (tmp_path / "key.csv").write_text(key)
    outcome = cli(
        "mark", write(tmp_path / "e.csv", [["name", "Q1"], ["s", "2x"]]), "--key", "key.csv"
    )
    assert outcome.status == 2 and cause in outcome.err
    assert not (tmp_path / "e-marks.csv").exists()


def test_a_key_may_ask_for_iterates(cli, tmp_path):
    rows = [["name", "p", "Q"], ["s1", "4", "x1 = 2, x2 = 1"], ["s2", "8", "x1 = 2, x2 = 1"]]
    key = [["question", "formula", "start", "lr", "steps"], ["Q", "x^2", "p", "1/4", "2"]]
    export = write(tmp_path / "e.csv", rows)
    assert cli("mark", export, "--key", write(tmp_path / "k.csv", key), "--json").json[
        "totals"
    ] == [1, 0]


def test_a_starting_time_is_no_question(cli, tmp_path):
    rows = [["Start", "formula", "answer"], ["09:00", "x^2", "2x"]]
    assert cli("mark", write(tmp_path / "class.csv", rows), "--json").json["correct"] == 1


def test_the_key_is_never_replaced(cli, tmp_path):
    key = write(tmp_path / "key.csv", [["question", "formula"], ["Q1", "x^2"]])
    export = write(tmp_path / "e.csv", [["name", "Q1"], ["s", "2x"]])
    assert cli("mark", export, "--key", key, "-o", key, "--force").status == 2
    assert read_key(key) == [KeyQuestion("Q1", "x^2")]


def test_the_summary_fits_a_screen(cli, tmp_path):
    names = [f"Response {k}" for k in range(1, 11)]
    key = write(tmp_path / "key.csv", [["question", "formula"], *([n, "x^2"] for n in names)])
    export = write(tmp_path / "e.csv", [names, *([text] * 10 for text in ["2x", "x", "?", ""] * 9)])
    lines = cli("mark", export, "--key", key).out.splitlines()
    assert len(lines) <= 25 and max(map(len, lines[:-1])) <= 80
    assert "For you to mark, 90 answers:" in lines


def unruly(task):
    if task.answer == "stalls":
        time.sleep(600)
    if task.answer == "dies":
        os._exit(1)
    return Mark("correct", "", "")


def test_no_answer_stalls_the_rest():
    tasks = [Task(KeyQuestion("Q", "x"), answer) for answer in ("1", "stalls", "2", "dies", "3")]
    marks = dict(marked(tasks, unruly, patience=3))
    assert [marks[task].verdict for task in tasks] == ["correct", "undecided"] * 2 + ["correct"]


def test_the_manual_shows_what_is_printed(cli, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", manual, re.MULTILINE):
        program, *words = shlex.split(command)
        if program == "cat":
            (tmp_path / words[0]).write_text(shown, encoding="utf-8")
        else:
            assert cli(*words).out == shown
    assert load(tmp_path / "quiz-marks.csv")[1][-2] == "8"


def test_a_row_of_totals_is_no_student(cli, tmp_path):
    rows = [
        ["name", "email", "Q1", "score"],
        ["    Points Possible", "", "2", "2"],
        ["s1", "", "2x", "0"],
        ["Mean", "mean@example.org", "2", "0"],
        ["Overall average", "", "", "1.5"],
    ]
    key = write(tmp_path / "key.csv", [["question", "formula"], ["Q1", "x^2"]])
    report = cli("mark", write(tmp_path / "quiz.csv", rows), "--key", key, "--json").json
    assert report["totals"] == [1, 0]
    assert [each["row"] for each in report["not_students"]] == [2, 5]
    marks = load(tmp_path / "quiz-marks.csv")
    assert [row[4] for row in marks[1:]] == ["", "correct", "wrong", ""]
    assert marks[4] == rows[4] + [""] * 6


def test_a_letter_that_nothing_explains_is_left_to_the_teacher(cli, tmp_path):
    key = write(tmp_path / "key.csv", [["question", "formula"], ["Q1", "x^2"]])
    export = write(tmp_path / "quiz.csv", [["name", "Q1"], ["s1", "2x (nx^(n-1))"], ["s2", "2t"]])
    report = cli("mark", export, "--key", key, "--json").json
    assert [each["row"] for each in report["review"]] == [2]
    assert report["wrong"] == 1


@pytest.mark.parametrize(
    ("delimiter", "small", "large"),
    [(",", "1.5", "1,200"), (";", "1,5", "1 200"), (",", "3/2", "1200")],
)
def test_own_numbers_with_a_mark_for_thousands(cli, tmp_path, delimiter, small, large):
    rows = [["name", "a", "Q1"], ["s1", small, "3x"], ["s2", large, "2400x"]]
    key = write(tmp_path / "key.csv", [["question", "formula"], ["Q1", "a x^2"]])
    export = write(tmp_path / "quiz.csv", rows, delimiter=delimiter)
    assert cli("mark", export, "--key", key, "--json").json["totals"] == [1, 1]


@pytest.mark.parametrize(
    ("header", "number", "cause"),
    [("a", "1,200", "row 3, a: 1,200 may mean 1.200 or 1200. Take"), ("A", "3", "Write {A}")],
)
def test_own_numbers_that_are_in_doubt(cli, tmp_path, header, number, cause):
    rows = [["name", header, "Q1"], ["s1", "2", "4x"], ["s2", number, "6x"]]
    key = write(tmp_path / "key.csv", [["question", "formula"], ["Q1", "a x^2"]])
    assert cause in cli("mark", write(tmp_path / "quiz.csv", rows), "--key", key).err


@pytest.mark.parametrize(
    ("under", "label"),
    [
        (["", "", "2", "3"], "points"),
        (["Points", "", "2", "3"], "points"),
        (["", "", "(2 marks)", "/3"], "points"),
        (["", "kg", "[m/s]", "m/s^2"], "units"),
        (["Units", "", "-", "cm"], "units"),
        (["Max", "", "2", "3"], None),
        (["1001", "", "2", "3"], None),
        (["", "", "2x", "6"], None),
        (["", "ann@example.org", "2", "3"], None),
    ],
)
def test_a_row_of_points_or_units_is_no_student(cli, tmp_path, under, label):
    rows = [["name", "more", "Q1", "Q2"], under, ["s1", "", "2x", "6"], ["s2", "", "2", "3"]]
    key = [["question", "formula", "at"], ["Q1", "x^2", ""], ["Q2", "x^2", "3"]]
    files = write(tmp_path / "quiz.csv", rows), "--key", write(tmp_path / "key.csv", key)
    report = cli("mark", *files, "--json").json
    assert report["not_students"] == [{"row": 2, "label": label}] * bool(label)
    assert report["totals"][not label :] == [2, 0]


def test_a_formula_that_was_saved_without_a_value_is_marked_as_typed(cli, tmp_path):
    rows = [["name", "Q1"], ["s1", "=2x"], ["s2", "=x"], [None, "=x+x"]]
    key = write(tmp_path / "key.csv", [["question", "formula"], ["Q1", "x^2"]])
    report = cli("mark", write(tmp_path / "quiz.xlsx", rows), "--key", key, "--json").json
    assert (report["totals"], report["blank"]) == ([1, 0, 1], 0)
    assert load(tmp_path / "quiz-marks.csv")[1][:2] == ["s1", "'=2x"]


def test_a_form_in_another_language(cli, tmp_path):
    asked = "Dérivez x^2"
    headers = ["Horodateur", asked, f"{asked} [Score]", f"{asked} [Commentaires]"]
    export = write(tmp_path / "quiz.csv", [headers, ["2026/01/05", "2x", "-- / 1", ""]])
    key = write(tmp_path / "key.csv", [["question", "formula"], ["Dérivez", "x^2"]])
    assert cli("mark", export, "--key", key, "--json").json["totals"] == [1]


def test_a_numeric_cell_may_have_lost_its_last_zeros(cli, tmp_path):
    key = write(tmp_path / "key.csv", [["question", "formula", "at"], ["Q", "sin(x)", "1"]])
    answers = [0.54, "0.540", "0.54", 0.5, 0.55, -0.54]
    quiz = write(tmp_path / "quiz.xlsx", [["name", "Q"], *(["s", each] for each in answers)])
    assert cli("mark", quiz, "--key", key, "--json").json["totals"] == [1, 1, 0, 0, 0, 0]
    rows = [["formula", "at", "answer"], *(["sin(x)", 1, each] for each in answers)]
    assert cli("mark", write(tmp_path / "each.xlsx", rows), "--json").json["correct"] == 2
