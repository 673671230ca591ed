"""A teacher's key: the questions of one sheet."""

import math
import os
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple

from symgd.errors import SymgdError
from symgd.table import Table, read_table
from symgd.teach.judging.verdict import Verdict
from symgd.teach.kinds import examiner

DESCENT = ("start", "steps", "lr", "method", "line_search", "momentum")  # for iterates
SETTINGS = ("ask", "wrt", "at", "direction", "assume", *DESCENT)  # a column each, beside `formula`


class KeyQuestion(NamedTuple):
    question: str  # its name, which is a header of the export
    formula: str
    ask: str = ""
    wrt: str = ""
    at: str = ""
    direction: str = ""
    assume: str = ""
    points: float = 1
    params: tuple[tuple[str, str], ...] = ()  # one student's own numbers
    start: str = ""
    steps: str = ""
    lr: str = ""
    method: str = ""
    line_search: str = ""
    momentum: str = ""

    def examiner(self) -> Any:
        """Raises SymgdError if the question cannot be read."""
        return _examiner(self)

    def check(self, answer: str, hint: bool = False, strict: bool = False) -> Verdict:
        """Raises SymgdError if the answer cannot be read."""
        verdict: Verdict = self.examiner().judge(answer, hint, strict, fixed=True)
        return verdict


@lru_cache(256)
def _examiner(asked: KeyQuestion) -> Any:
    given = {name: value for name in SETTINGS if (value := getattr(asked, name))}
    return examiner(asked.formula, **given, params=dict(asked.params))


def read_key(path: str | os.PathLike[str]) -> list[KeyQuestion]:
    names = ("question", "formula", *SETTINGS, "points")
    table = read_table(path, names)
    columns = find_columns(table, str(path), names[:2], names[2:])
    for header in table.headers:  # Other columns are passed over, but not a slip of the pen.
        meant = get_close_matches(header.strip().casefold(), set(names) - set(columns), 1, 0.8)
        if meant and header.strip().casefold() not in names:
            raise SymgdError(
                f"{path} has a column {header!r}. Name it {meant[0]}, or something else."
            )
    key: dict[str, KeyQuestion] = {}
    for line, row in zip(table.line_numbers, table.rows, strict=True):
        place, cells = f"{path}, row {line}", {name: cell(row[k]) for name, k in columns.items()}
        if len(row) > len(table.headers) or any(row[k].strip() for k in _unnamed(table)):
            raise SymgdError(f"{place} {too_wide(table)}")
        if missing := [name for name in names[:2] if not cells[name]]:
            raise SymgdError(f"{place} has no {missing[0]}.")
        if cells["question"] in key:
            raise SymgdError(f"{place} repeats the question {cells['question']!r}.")
        points = _points(cells.pop("points", "") or "1", place)
        key[cells["question"]] = KeyQuestion(**cells, points=points)  # type: ignore[arg-type]
    if not key:
        raise SymgdError(f"{path} has no questions.")
    return list(key.values())


def _unnamed(table: Table) -> list[int]:
    return [k for k, header in enumerate(table.headers) if not header.strip()]


def _points(written: str, place: str) -> float:
    try:
        points = float(written.replace(",", "."))
    except ValueError:
        points = math.nan
    if not 0 <= points < math.inf:
        raise SymgdError(f"{place}: the points are a number, 0 or more, and not {written!r}.")
    return points


def find_columns(
    table: Table, name: str, needed: tuple[str, ...], optional: tuple[str, ...]
) -> dict[str, int]:
    """The place of each of these headers that the table has, in any letter case."""
    headers = [header.strip().casefold() for header in table.headers]
    for each in (*needed, *optional):
        if headers.count(each) > 1:
            raise SymgdError(f"{name} has two columns named {each}. Rename one.")
        if each in needed and each not in headers:
            raise SymgdError(
                f"{name} has no column named {each}. It needs {' and '.join(needed)}, and may "
                f"have {', '.join(optional)}. It has {', '.join(map(repr, table.headers[:20]))}."
            )
    return {each: headers.index(each) for each in (*needed, *optional) if each in headers}


def cell(written: str) -> str:
    """Without the apostrophe that keeps a cell as text."""
    return written.strip().removeprefix("'").strip()


def too_wide(table: Table) -> str:
    return (
        f'has more cells than the header. Put "quotes" around a cell that holds a {table.delimiter}'
    )
