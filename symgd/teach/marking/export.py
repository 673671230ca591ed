"""A course platform's export, with one row for each student, and its key."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from symgd.errors import SymgdError
from symgd.table import read_table
from symgd.teach.marking.key import SETTINGS, KeyQuestion, cell, read_key, too_wide
from symgd.teach.marking.mark import (
    FOR_THE_TEACHER,
    VERDICTS,
    Mark,
    Task,
    question_fault,
    tally,
    to_review,
)
from symgd.teach.marking.own import drawn, numbers_of, with_columns
from symgd.teach.marking.roll import not_students
from symgd.teach.typed.markup import lines_of

_BLANK = Mark("blank", "", "No answer was given.")
_NOTHING = ("", "-")  # Moodle writes a dash.


class Export:
    verdicts = (*VERDICTS, "blank")

    def __init__(self, path: Path, key: Path, sheet: str | None = None) -> None:
        self.key = read_key(key)
        self.table = table = read_table(path, [each.question for each in self.key], sheet)
        self.formulas = [_column(each.question, table.headers, path) for each in self.key]
        if len(set(self.formulas)) < len(self.formulas):
            raise SymgdError(f"two questions of {key} name the same column of {path}.")
        others = {h.strip(): k for k, h in enumerate(table.headers) if k not in self.formulas}
        self.summaries = not_students(table, self.formulas)
        rows = zip(table.line_numbers, table.rows, strict=True)
        self.students = {line: row for line, row in rows if line not in self.summaries}
        self.own: dict[str, list[str]] = {}  # for each question, the columns of its numbers
        self.cells: list[list[Task]] = []  # for each question, each student's answer
        for question, column in zip(self.key, self.formulas, strict=True):
            asked, places = with_columns(question, others)
            self.own[question.question] = [table.headers[k] for k in places.values()]
            tasks = self._tasks(asked, column, places)
            given = [task.question for task in tasks if task.answer] or [t.question for t in tasks]
            usable = (each for each in given if all(x for _, x in each.params))
            faults = [question_fault(each) for each in islice(dict.fromkeys(usable), 5)]
            if faults and all(faults):
                raise SymgdError(f"{key}, {question.question}: {faults[0]}")
            self.cells.append(tasks)

    def _tasks(self, asked: KeyQuestion, column: int, places: Mapping[str, int]) -> list[Task]:
        """Each student's answer. `places` has the column of each of their own numbers."""
        numbers = {}
        for name, k in places.items():
            cells = {line: row[k] for line, row in self.students.items()}
            numbers[name] = numbers_of(self.table.headers[k], cells, self.table.delimiter)
        tasks = []
        for student, (line, row) in enumerate(self.students.items()):
            beside, answer = drawn(_answer(row[column]), asked)
            params = [(name, each[student]) for name, each in numbers.items()]
            is_number = (line, column) in self.table.numbers
            tasks.append(Task(asked._replace(params=(*params, *beside)), answer, is_number))
        return tasks

    def tasks(self) -> list[Task]:
        return sorted({task for tasks in self.cells for task in tasks if task.answer})

    def _rows(self, marks: Mapping[Task, Mark]) -> list[list[Mark]]:
        """Each student's marks."""
        width = len(self.table.headers)
        wide = Mark("unreadable", "", f"The row {too_wide(self.table)}")

        def mark(row: Sequence[str], task: Task) -> Mark:
            if len(row) > width:
                return wide
            if not task.answer:
                return _BLANK
            # A letter that nothing explains may be a unit or a remark, which the teacher can tell.
            doubtful = marks[task].mistake == "unknown-name"
            return marks[task]._replace(verdict="undecided") if doubtful else marks[task]

        rows = enumerate(self.students.values())
        return [[mark(row, tasks[k]) for tasks in self.cells] for k, row in rows]

    def _total(self, row: Sequence[Mark]) -> float:
        pairs = zip(self.key, row, strict=True)
        return _plain(sum(each.points for each, mark in pairs if mark.verdict == "correct"))

    def columns(self, marks: Mapping[Task, Mark]) -> list[Sequence[str]]:
        """What waits for the teacher has no points yet, and not 0."""
        point = "," if self.table.delimiter == ";" else "."
        parts = ("verdict", "mistake", "feedback", "points")
        headers = [f"{each.question} {part}" for each in self.key for part in parts]
        headers += ["total", "to review"]
        added = {line: [""] * len(headers) for line in self.table.line_numbers}
        for line, row in zip(self.students, self._rows(marks), strict=True):
            cells, waiting = [], []
            for each, mark in zip(self.key, row, strict=True):
                points = str(_plain(each.points * (mark.verdict == "correct"))).replace(".", point)
                if mark.verdict in FOR_THE_TEACHER:
                    points = ""
                    waiting.append(each.question)
                cells += [*mark, points]
            added[line] = [*cells, str(self._total(row)).replace(".", point), ", ".join(waiting)]
        return [headers, *added.values()]

    def report(self, marks: Mapping[Task, Mark]) -> dict[str, Any]:
        rows = self._rows(marks)
        questions = [
            {
                "question": each.question,
                "formula": each.formula,
                **{name: getattr(each, name) or None for name in SETTINGS},
                "points": _plain(each.points),
                "columns": self.own[each.question],
                **tally([row[k] for row in rows], self.verdicts),
            }
            for k, each in enumerate(self.key)
        ]
        review = [
            to_review(line, self.key[k].question, self.cells[k][student], mark)
            for student, (line, row) in enumerate(zip(self.students, rows, strict=True))
            for k, mark in enumerate(row)
            if mark.verdict in FOR_THE_TEACHER
        ]
        return {
            "students": len(rows),
            "out_of": _plain(sum(each.points for each in self.key)),
            "totals": [self._total(row) for row in rows],
            "questions": questions,
            "review": review,
            "not_students": [{"row": n, "label": label} for n, label in self.summaries.items()],
        }


def _plain(points: float) -> float:
    return int(points) if points % 1 == 0 else round(points, 9)


def _answer(written: str) -> str:
    answer = cell(written)
    empty = answer in _NOTHING or (len(answer) < 200 and answer[0] == "<" and not lines_of(answer))
    return "" if empty else answer


def _words(header: str) -> str:
    return " ".join(header.split()).casefold()


def _column(question: str, headers: Sequence[str], path: Path) -> int:
    """A header may be given by its start, and Canvas's "4711: Find f'" by either of its parts."""
    wanted, names = _words(question), [_words(header) for header in headers]
    # Beside each question, in any language, a form's export has "Q [Score]" or "Points - Q".
    beside = {n for n in names if re.sub(r" \[[^][]+\]$", "", n) in {*names} - {n}}
    beside |= {n for n in names if n.partition(" - ")[2] in {*names} - {""}}
    tests = (
        lambda name: name == wanted,
        lambda name: wanted in re.split(r"(?<=\d): ", name, maxsplit=1),
        lambda name: name not in beside and re.match(rf"(?:\d+: )?{re.escape(wanted)}(?!\w)", name),
    )
    for test in tests:
        places = [k for k, name in enumerate(names) if test(name)]
        if len(places) == 1:
            return places[0]
        if places:
            raise SymgdError(f"{path} has {len(places)} columns that {question!r} may mean.")
    listed = ", ".join(repr(header[:40]) for header in headers[:30])
    raise SymgdError(f"{path} has no column named {question!r}. It has {listed}.")
