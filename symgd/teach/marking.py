"""Marking a class's answers, and saving the marks without losing anyone's work."""

import codecs
import csv
import hashlib
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from symgd.errors import SymgdError
from symgd.files import cache_folder, write_atomically
from symgd.graph import Formula
from symgd.table import read_table
from symgd.teach.given import read_answer, read_question
from symgd.teach.textbook import names_in
from symgd.teach.verdict import MOST_OPERATIONS, judged

VERDICTS = ("correct", "wrong", "undecided", "unreadable")
LONGEST_ANSWER = 5000  # characters
_LIVE = re.compile(r"\s*[-+=@＝＋－＠]|[\t\r]")  # how a spreadsheet's formula may start
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")


class Mark(NamedTuple):
    verdict: str
    mistake: str
    feedback: str


@lru_cache(256)
def _asked(formula: str, wrt: str) -> tuple[Formula, list[str]] | Mark:
    try:
        return read_question(formula, wrt, None, None, MOST_OPERATIONS)
    except SymgdError as error:
        return Mark("unreadable", "", f"The question cannot be read. {_one_line(error)}")


@lru_cache(4096)
def mark_answer(formula: str, wrt: str, answer: str, hint: bool = False) -> Mark:
    asked = _asked(formula, wrt)
    if isinstance(asked, Mark):
        return asked
    if not answer:
        return Mark("unreadable", "", "No answer was given.")
    if len(answer) > LONGEST_ANSWER:
        return Mark("unreadable", "", f"The answer is longer than {LONGEST_ANSWER:,} characters.")
    try:
        verdict = judged(*asked, answer, hint)
    except SymgdError as error:
        return Mark("unreadable", "", _one_line(error))
    except (ArithmeticError, MemoryError, RecursionError):
        return Mark("undecided", "", "It cannot be judged: it is too large to work out.")
    if "unknown-name" in verdict.mistakes:
        names = names_in(read_answer(answer, *asked, MOST_OPERATIONS))
        if not set(names) & {*asked[0].variables, *asked[1]}:  # Words, such as "no idea".
            return Mark(
                "unreadable", "", verdict.explanations[verdict.mistakes.index("unknown-name")]
            )
    return Mark(verdict.verdict, "".join(verdict.mistakes[:1]), verdict.feedback)


def _one_line(error: SymgdError) -> str:
    """The message without the lines that point at the place, which a cell cannot line up."""
    lines = str(error).splitlines()
    pointers = [k for k, line in enumerate(lines) if re.fullmatch(r"\s*\^+\s*", line)]
    kept = [line for k, line in enumerate(lines) if k not in pointers and k + 1 not in pointers]
    said = " ".join(" ".join(kept).split())
    return said if re.match(r"\w{1,2}\b", said) else said[:1].upper() + said[1:]


class ClassFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.table = read_table(path, expect=("formula", "answer", "wrt"))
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
                "problem": asked.feedback
                if isinstance(asked := _asked(formula, wrt), Mark)
                else None,
            }
            for (formula, wrt), given in questions.items()
        ]

    def check_output(self, output: Path, force: bool) -> None:
        """Only marks that symgd wrote, and nobody has changed since, are replaced unasked."""
        try:
            if not output.exists():
                return
            if output.samefile(self.path):
                raise SymgdError(f"{output} is the file of answers. Choose another with -o.")
            if force or not output.is_file() or _receipt(output.read_bytes()).exists():
                return
        except OSError as error:
            raise SymgdError(f"cannot read {output}: {error.strerror}.") from None
        raise SymgdError(
            f"{output} was edited, or was not written by symgd here. "
            "Choose another file with -o, or replace it with --force."
        )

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
        with self.path.open("rb") as file:
            marked = file.read(3) == codecs.BOM_UTF8
        content = written.getvalue().encode("utf-8-sig" if marked else "utf-8")
        self.check_output(output, force)
        write_atomically(output, content)
        with suppress(SymgdError):
            write_atomically(_receipt(content), "")


def _as_text(cell: str, always: bool) -> str:
    """An apostrophe stops a spreadsheet from running a cell. A score such as -2 stays a number."""
    return "'" + cell if _LIVE.match(cell) and (always or not _NUMBER.fullmatch(cell)) else cell


def _receipt(content: bytes) -> Path:
    return cache_folder() / "marks" / hashlib.sha256(content).hexdigest()
