"""A table's columns as numbers, from a file or from a mapping such as a DataFrame."""

from __future__ import annotations

import os
import re
from array import array
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np

from symgd.errors import SymgdError
from symgd.table.layout import SPACES, WIDE_GAPS, filled, find_regular, read_lines
from symgd.table.numbers import SEPARATOR, Floats, parse_columns

_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_DROP = "Mend it, or leave such rows out with --drop-missing (drop_missing=True)."


@dataclass(frozen=True)
class Columns:
    values: dict[str, Floats]
    dropped: int
    row_numbers: Sequence[int]  # of the rows that were kept, as the user counts them


class Data:
    """Named columns, which are read as numbers only when they are asked for."""

    name: str
    headers: list[str]

    def numbers(
        self, headers: Iterable[str], drop_missing: bool = False
    ) -> tuple[dict[str, Floats], int]:
        """The columns by header, and how many rows were dropped for a missing number."""
        columns = self.columns(headers, drop_missing)
        return columns.values, columns.dropped

    def columns(self, headers: Iterable[str], drop_missing: bool = False) -> Columns:
        """As `numbers`, with the place of each row in the source."""
        wanted = list(dict.fromkeys(headers))
        for header in wanted:
            if header not in self.headers:
                known = ", ".join(repr(name) for name in self.headers[:30] if name)
                raise SymgdError(f"{self.name} has no column {header!r}. It has {known}.")
            if self.headers.count(header) > 1:
                raise SymgdError(f"{self.name} has two columns named {header!r}. Rename one.")
        values, rows = self._read(wanted, drop_missing)
        if not len(rows):
            raise SymgdError(f"{self.name} has no rows of data.")
        good = np.ones(len(rows), bool)
        for header, column in values.items():
            finite = np.isfinite(column)
            if not finite.any():
                raise SymgdError(
                    f"{self._place(rows[0], header)}: {self._fault(0, header)}, "
                    "and no other row of that column holds a number."
                )
            good &= finite
        if good.all():
            return Columns(values, 0, rows)
        if not drop_missing:
            at = int(np.argmin(good))
            header = next(name for name in wanted if not np.isfinite(values[name][at]))
            raise SymgdError(f"{self._place(rows[at], header)}: {self._fault(at, header)}. {_DROP}")
        if not good.any():
            raise SymgdError(f"no row of {self.name} has a number in each of {', '.join(wanted)}.")
        kept = {header: column[good] for header, column in values.items()}
        return Columns(kept, int(np.sum(~good)), np.asarray(rows)[good].tolist())

    def _place(self, row: int, header: str) -> str:
        return f"{self.name}, row {row}, column {header!r}"

    def _fault(self, at: int, header: str) -> str:
        cell = self._cell(at, header).strip()
        return f"{cell[:40]!r} is not a finite number" if cell else "the cell is empty"

    def _read(
        self, headers: list[str], drop_missing: bool
    ) -> tuple[dict[str, Floats], Sequence[int]]:
        """The columns, with NaN for what is no number, and the number of each row."""
        raise NotImplementedError

    def _cell(self, at: int, header: str) -> str:
        raise NotImplementedError


class _File(Data):
    def __init__(self, path: Path, expect: Collection[str]) -> None:
        self.layout = find_regular(read_lines(path), path, expect)
        self.name, self.headers = str(path), self.layout.headers[: filled(self.layout.headers)]
        self.head = [cells for _, cells in islice(self.layout.rows(), 100)]
        self.usual_width = mode([*map(len, self.head), len(self.layout.headers)])
        self.ends_in_notes = any(filled(cells) < len(self.layout.headers) for cells in self.head)

    def _read(
        self, headers: list[str], drop_missing: bool
    ) -> tuple[dict[str, Floats], Sequence[int]]:
        width, lines = len(self.layout.headers), array("q")
        pieces: dict[int, list[str]] = {self.headers.index(name): [""] for name in headers}
        rows, last = self.layout.rows(), []
        while batch := list(islice(rows, 256)):
            lines.extend([line for line, _ in batch])
            even = [c if len(c) == width else self._even(n, c, drop_missing) for n, c in batch]
            for position, column in pieces.items():
                column.append(SEPARATOR.join([cells[position] for cells in even]))
            last = even[-1]
        if not lines:
            return {}, lines
        texts = {self.headers[k]: SEPARATOR.join([*column, ""]) for k, column in pieces.items()}
        delimiter = self.layout.delimiter
        others = SEPARATOR.join(["", *(cell for cells in self.head for cell in cells), ""])
        values = parse_columns(
            texts, lambda at, h: self._place(lines[at], h), delimiter, others * (delimiter != ",")
        )
        label = next((cell for cell in last if _SUMMARY.fullmatch(cell.strip())), None)
        if label and all(np.isfinite(column[-1]) for column in values.values()):
            above = islice(self.layout.rows(), len(lines) - 1)
            if not any(label in cells for _, cells in above):
                raise SymgdError(
                    f"{self.name}, row {lines[-1]} is labelled {label.strip()!r}, so it seems to "
                    "sum up the rows above. Delete it or, if it is data, give it another label."
                )
        return values, lines

    def _even(self, line: int, cells: list[str], drop_missing: bool) -> list[str]:
        """A row of another width than the header, unless its cells may have changed places."""
        width = len(self.layout.headers)
        spaced = self.layout.delimiter in (SPACES, WIDE_GAPS)
        # 1,5,2, under x,y,note is a decimal comma that has pushed a number into the notes.
        pushed = filled(cells) == width >= self.usual_width and self.ends_in_notes
        if filled(cells) <= width and not (spaced or pushed):
            return (cells + [""] * width)[:width]
        if drop_missing and filled(cells) < width:
            return [""] * width
        if len(cells) < width:
            mend = _DROP
        elif spaced:
            mend = "Put text that holds a space in quotation marks."
        else:
            mend = f"Put a cell that holds {self.layout.delimiter!r} in quotation marks."
        raise SymgdError(
            f"{self.name}, row {line} has {len(cells)} cells under {width} headers. {mend}"
        )

    def _cell(self, at: int, header: str) -> str:
        _, cells = next(islice(self.layout.rows(), at, None))
        return (cells + [""] * len(self.headers))[self.headers.index(header)]


class _Mapping(Data):
    def __init__(self, source: Any, keys: Iterable[Any]) -> None:
        self.source, self.keys = source, list(keys)
        self.name, self.headers = "the data", [str(key).strip() for key in self.keys]

    def _column(self, header: str) -> Any:
        column = self.source[self.keys[self.headers.index(header)]]
        try:
            if np.ma.isMaskedArray(column):
                column = np.ma.filled(column.astype(float), np.nan)
            column = np.asarray(column)
        except ValueError:
            column = None
        if column is None or column.ndim != 1:
            raise SymgdError(f"column {header!r} must be a flat sequence, with one number a row.")
        if column.dtype.kind in "cmM":
            raise SymgdError(f"column {header!r} holds {column.dtype}. Convert it to real numbers.")
        return column

    def _read(
        self, headers: list[str], drop_missing: bool
    ) -> tuple[dict[str, Floats], Sequence[int]]:
        values = {}
        for header in headers:
            column = self._column(header)
            if column.dtype.kind in "biuf":
                values[header] = np.ascontiguousarray(column, float)
            else:
                cells = (str(cell).replace(SEPARATOR, "?") for cell in column)
                text = SEPARATOR.join(["", *cells, ""])
                values |= parse_columns({header: text}, lambda at, h: self._place(at + 1, h))
        lengths = {len(column) for column in values.values()}
        if len(lengths) > 1:
            sizes = ", ".join(f"{name} has {len(column)}" for name, column in values.items())
            raise SymgdError(f"the columns differ in length: {sizes}.")
        return values, range(1, max(lengths, default=0) + 1)

    def _cell(self, at: int, header: str) -> str:
        return str(self._column(header)[at])


def load(data: Any, expect: Collection[str] = ()) -> Data:
    """Open a path, or a mapping of columns such as a DataFrame or a structured array.

    `expect` holds words that may be headers. It settles which of several rows is the header.
    """
    if isinstance(data, Data):
        return data
    if isinstance(data, str | os.PathLike):
        return _File(Path(data), expect)
    if hasattr(data, "keys"):
        return _Mapping(data, data.keys())
    if names := getattr(data, "columns", None) or getattr(getattr(data, "dtype", 0), "names", None):
        return _Mapping(data, names)
    raise SymgdError(
        f'data must be a path or named columns, like {{"x": x, "y": y}}, not {type(data).__name__}.'
    )
