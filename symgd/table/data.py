"""The one check of data: named columns become finite numbers, or a message says why not."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from symgd.errors import SymgdError
from symgd.table.numbers import Floats

DROP = "Mend it, or leave such rows out with --drop-missing (drop_missing=True)."
_TIME = re.compile(
    r"\d:\d\d|\d[-/.]\d\d?[-/.]\d|^\d{4}-\d\d$|\d days?\b"
    r"|(\b|\d)(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-. ,]*\d|^\d+[- ][a-z]{3}$",
    re.IGNORECASE,
)
ELAPSED = (
    "Add a column of the time since the first row, in the unit that you want, and use that. "
    "For seconds, write =(A2-A$2)*86400 in a spreadsheet and format it as a number, "
    'or (t - t.min())/np.timedelta64(1, "s") in Python.'
)


@dataclass(frozen=True)
class Columns:
    values: dict[str, Any]
    dropped: int
    row_numbers: Sequence[int]  # of the rows that were kept, as the user counts them


class Data:
    """Named columns, which are read as numbers only when they are asked for."""

    name: str
    headers: list[str]
    left_out: Sequence[str] = ()  # a phrase for each part of a file that is not in the table

    def widths(self, words: Collection[str]) -> dict[str, int]:
        """The number of columns in each entry that is a matrix, and that a formula names."""
        return {}

    def numbers(
        self, headers: Iterable[str], drop_missing: bool = False
    ) -> tuple[dict[str, Floats], int]:
        """The columns by header, and how many rows were dropped for a missing number."""
        columns = self.columns(headers, drop_missing)
        return columns.values, columns.dropped

    def columns(
        self, headers: Iterable[str], drop_missing: bool = False, labels: Iterable[str] = ()
    ) -> Columns:
        """As `numbers`, with the place of each row in the source.

        The columns in `labels` are numbers if all their cells are, and otherwise text.
        """
        own = {header: self.header(header) for header in headers}
        values: dict[str, Any]
        labels = [*labels]
        values, rows = (
            self._checked(list(dict.fromkeys(own.values())), drop_missing)
            if own or not labels
            else ({}, self._rows(self.header(labels[0])))
        )
        known: dict[str, Any] = {
            h: np.isfinite(v).reshape(len(v), -1).all(axis=1) for h, v in values.items()
        }
        for header in labels:
            name = own[header] = self.header(header)
            texts = np.array([cell.strip() for cell in self._texts(name)])
            if len(texts) != len(rows):
                raise SymgdError(
                    f"the columns differ in length: {name} has {len(texts)}, not {len(rows)}."
                )
            known[name] = ~np.isin(texts, ["", "nan", "None", "<NA>"])
            values[name] = _as_labels(texts, known[name])
        good = np.ones(len(rows), bool)
        for column in known.values():
            good &= column
        if good.all():
            return Columns({header: values[own[header]] for header in own}, 0, rows)
        if not drop_missing:
            at = int(np.argmin(good))
            header = next(name for name in values if not known[name][at])
            raise SymgdError(f"{self._place(rows[at], header)}: {self._fault(at, header)}. {DROP}")
        if not good.any():
            raise SymgdError(f"no row of {self.name} has a number in each of {', '.join(own)}.")
        kept = {header: values[own[header]][good] for header in own}
        return Columns(kept, int(np.sum(~good)), np.asarray(rows)[good].tolist())

    def inputs(self, columns: Mapping[str, str]) -> dict[str, Floats]:
        """For a prediction: each header's column, or its name's, with NaN where a row lacks it."""
        own = {header: self.header(header, name) for name, header in columns.items()}
        values = self._every_row(list(dict.fromkeys(own.values())))
        return {header: values[own[header]] for header in own}

    def _every_row(self, headers: list[str]) -> dict[str, Floats]:
        return self._checked(headers, drop_missing=True)[0]

    def header(self, *names: str) -> str:
        """The header that answers to the first of these names that any does."""
        for name in names:
            found = [h for h in self.headers if name in (h, getattr(h, "alias", h))]
            if len(found) > 1:
                raise SymgdError(f"{self.name} has two columns named {name!r}. Rename one.")
            if found:
                return found[0]
        known = ", ".join(repr(name) for name in self.headers[:30] if name)
        raise SymgdError(f"{self.name} has no column {names[0]!r}. It has {known}.")

    def _checked(
        self, headers: list[str], drop_missing: bool
    ) -> tuple[dict[str, Floats], Sequence[int]]:
        """As `_read`, where each column holds some number."""
        values, rows = self._read(headers, drop_missing)
        if not len(rows):
            raise SymgdError(f"{self.name} has no rows of data.")
        for header in (name for name in values if not np.isfinite(values[name]).any()):
            first = self._cell(0, header).strip()[:40]
            times = _TIME.search(first) and not first.startswith("=")
            advice = (
                f". {ELAPSED}" if times else ", and no other row of that column holds a number."
            )
            raise SymgdError(f"{self._place(rows[0], header)}: {self._fault(0, header)}{advice}")
        return values, rows

    def _place(self, row: int, header: str) -> str:
        return f"{self.name}, row {row}, column {header!r}"

    def _fault(self, at: int, header: str) -> str:
        cell = self._cell(at, header).strip()[:40]
        if re.match(r"=[^=\s]", cell):
            return f"{cell!r} is a formula with no saved value (save the file from a spreadsheet)"
        if _TIME.search(cell):
            return f"{cell!r} is a time or date, not a number"
        return f"{cell!r} is not a finite number" if cell else "the cell is empty"

    def _read(
        self, headers: list[str], drop_missing: bool
    ) -> tuple[dict[str, Floats], Sequence[int]]:
        """The columns, with NaN for what is no number, and the number of each row."""
        raise NotImplementedError

    def _cell(self, at: int, header: str) -> str:
        raise NotImplementedError

    def _rows(self, header: str) -> Sequence[int]:
        return range(1, len([*self._texts(header)]) + 1)

    def _texts(self, header: str) -> Iterable[str]:
        """A column's cells, for each row that `_read` gives."""
        raise NotImplementedError


def _as_labels(texts: Any, known: Any) -> Any:
    """Numbers, so that 2 comes before 10, unless that would make two labels one."""
    try:
        numbers = np.where(known, texts, "0").astype(float)
    except ValueError:
        return texts
    same = np.isfinite(numbers).all() and len({*numbers[known]}) == len({*texts[known]})
    return numbers if same else texts
