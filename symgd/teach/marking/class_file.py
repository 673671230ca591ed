"""A class's file of answers, and saving its marks without losing anyone's work."""

import csv
import hashlib
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from symgd.disk.files import cache_folder, write_atomically
from symgd.disk.outputs import check_output
from symgd.errors import SymgdError
from symgd.table import read_table
from symgd.teach.marking.mark import VERDICTS, Mark, mark_answer, question_fault

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_LIVE = re.compile(r"\s*[-+=@＝＋－＠]|[\t\r]")  # how a spreadsheet's formula may start
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")


class ClassFile:
    def __init__(self, path: Path, sheet: str | None = None) -> None:
        self.path = path
        self.table = read_table(path, ("formula", "answer", "wrt"), sheet)
        headers = [header.strip().casefold() for header in self.table.headers]
        for name in ("formula", "answer", "wrt"):
            if headers.count(name) > 1:
                raise SymgdError(f"{path} has two columns named {name}. Rename one.")
            if name not in headers and name != "wrt":
                raise SymgdError(
                    f"{path} has no column named {name}. It needs formula and answer, and may "
                    f"have wrt. It has {', '.join(map(repr, self.table.headers[:20]))}."
                )
        self.columns = [
            headers.index(n) if n in headers else -1 for n in ("formula", "wrt", "answer")
        ]

    def _given(self, row: list[str]) -> tuple[str, ...]:
        """The formula, wrt and answer, without the apostrophe that keeps a cell as text."""
        return tuple(row[k].strip().removeprefix("'") if k >= 0 else "" for k in self.columns)

    def marks(self, hint: bool) -> Iterator[Mark]:
        for row in self.table.rows:
            if len(row) > len(self.table.headers):
                advice = f'Put "quotes" around a cell that holds a {self.table.delimiter}'
                yield Mark("unreadable", "", f"The row has more cells than the header. {advice}")
            else:
                yield mark_answer(*self._given(row), hint)

    def summary(self, marks: Sequence[Mark]) -> list[dict[str, Any]]:
        """For each question, how many got each verdict, and its mistakes from the commonest."""
        questions: dict[tuple[str, ...], list[Mark]] = {}
        for row, mark in zip(self.table.rows, marks, strict=True):
            questions.setdefault(self._given(row)[:2], []).append(mark)
        return [
            {
                "formula": formula,
                "wrt": wrt or None,
                "answers": len(given),
                **{word: sum(mark.verdict == word for mark in given) for word in VERDICTS},
                "mistakes": dict(Counter(m.mistake for m in given if m.mistake).most_common()),
                "problem": question_fault(formula, wrt),
            }
            for (formula, wrt), given in questions.items()
        ]

    def check_output(self, output: Path, force: bool) -> None:
        """Only marks that symgd wrote, and nobody has changed since, are replaced unasked."""
        if output.suffix.lower() in _WORKBOOKS:
            raise SymgdError(f"the marks are a text table: end the name {output} with .csv.")
        why = "was edited, or was not written by symgd on this computer"
        check_output(output, [self.path], force, _has_receipt, why)

    def save(self, output: Path, marks: Sequence[Mark], force: bool) -> None:
        """In the style of the file of answers, so that the same spreadsheet opens it."""
        table = self.table
        width = max(map(len, [table.headers, *table.rows]))
        headers = list(table.headers)
        for k, header in enumerate(headers):
            if header.strip().casefold() in Mark._fields:
                names = (f"{header} ({n})" for n in count(1))
                headers[k] = next(name for name in names if name not in headers)
        written = io.StringIO()
        writer = csv.writer(written, delimiter=table.delimiter.replace(" ", ","))
        for row, added in [(headers, Mark._fields), *zip(table.rows, marks, strict=True)]:
            cells = [*row, *[""] * (width - len(row)), *added]
            writer.writerow(_as_text(cell, k in self.columns) for k, cell in enumerate(cells))
        content = written.getvalue().encode(table.encoding)
        self.check_output(output, force)
        write_atomically(output, content)
        with suppress(SymgdError):
            write_atomically(_receipt(content), "")


def _as_text(cell: str, always: bool) -> str:
    """An apostrophe stops a spreadsheet from running a cell. A score such as -2 stays a number."""
    return "'" + cell if _LIVE.match(cell) and (always or not _NUMBER.fullmatch(cell)) else cell


def _receipt(content: bytes) -> Path:
    return cache_folder() / "marks" / hashlib.sha256(content).hexdigest()


def _has_receipt(file: BinaryIO) -> bool:
    return _receipt(file.read()).exists()
