"""A class's file with one row for each answer, which holds its question too."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from symgd.table import read_table
from symgd.teach.marking.key import DESCENT, SETTINGS, KeyQuestion, cell, find_columns, too_wide
from symgd.teach.marking.mark import (
    FOR_THE_TEACHER,
    VERDICTS,
    Mark,
    Task,
    question_fault,
    tally,
    to_review,
)


class ClassFile:
    verdicts = VERDICTS

    def __init__(self, path: Path, sheet: str | None = None) -> None:
        self.table = table = read_table(path, ("formula", "answer", *SETTINGS), sheet)
        columns = find_columns(table, str(path), ("formula", "answer"), SETTINGS)
        if "start" not in columns or not columns.keys() & {"lr", "method", "line_search"}:
            # Alone, a column named start or method is more likely about the student.
            columns = {name: k for name, k in columns.items() if name not in DESCENT}
        self.formulas = list(columns.values())
        self.cells: list[Task] = []
        for line, row in zip(table.line_numbers, table.rows, strict=True):
            given = {name: cell(row[k]) for name, k in columns.items()}
            answer = given.pop("answer")
            question = KeyQuestion("", **given)  # type: ignore[arg-type]
            self.cells.append(Task(question, answer, (line, columns["answer"]) in table.numbers))

    def tasks(self) -> list[Task]:
        return sorted(set(self.cells))

    def _marks(self, marks: Mapping[Task, Mark]) -> list[Mark]:
        wide = Mark("unreadable", "", f"The row {too_wide(self.table)}")
        rows = zip(self.table.rows, self.cells, strict=True)
        return [wide if len(row) > len(self.table.headers) else marks[task] for row, task in rows]

    def columns(self, marks: Mapping[Task, Mark]) -> list[Sequence[str]]:
        return [Mark._fields, *self._marks(marks)]

    def report(self, marks: Mapping[Task, Mark]) -> dict[str, Any]:
        questions: dict[KeyQuestion, list[Mark]] = {}
        review = []
        for line, task, mark in zip(
            self.table.line_numbers, self.cells, self._marks(marks), strict=True
        ):
            questions.setdefault(task.question, []).append(mark)
            if mark.verdict in FOR_THE_TEACHER and task.answer:
                review.append(to_review(line, task.question.formula, task, mark))
        described = [
            {
                "formula": question.formula,
                **{name: getattr(question, name) or None for name in SETTINGS},
                **tally(given, VERDICTS),
                "problem": question_fault(question) if given[0].verdict == "unreadable" else None,
            }
            for question, given in questions.items()
        ]
        return {"questions": described, "review": review}
