"""A column as text, and a table that is cut to some of its rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symgd.errors import SymgdError
from symgd.table.data import Data
from symgd.table.memory import InMemory
from symgd.table.numbers import Floats

Labels = NDArray[np.object_]


def labels(table: Data, header: str) -> Labels:
    """The text in each row, which is empty where the cell is."""
    header = table.header(header)
    if not isinstance(table, InMemory):
        cells: list[Any] = [*table._texts(header)]
    else:
        column = np.asarray(table.source[table.keys[table.headers.index(header)]])
        if column.dtype.kind == "M":
            column = np.where(np.isnat(column), "", np.datetime_as_string(column, "auto"))
        cells = (column.astype(str) if column.dtype.kind in "Sm" else column).ravel().tolist()
    known: dict[Any, str] = {}
    return np.array([known.get(c) or known.setdefault(c, _text(c)) for c in cells], object)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return str(cell + 0.0).removesuffix(".0") if cell == cell else ""
    return "" if cell is None or repr(cell) == "<NA>" else str(cell).strip()


class Part(Data):
    """Columns that were read with their gaps, at the rows `kept`. Only those rows are checked."""

    def __init__(
        self, table: Data, values: Mapping[str, Floats], rows: Sequence[int], kept: NDArray[np.intp]
    ) -> None:
        self.table, self.values, self.rows, self.kept = table, values, rows, kept
        self.name, self.headers = table.name, table.headers

    def _read(
        self, headers: list[str], drop_missing: bool
    ) -> tuple[dict[str, Floats], Sequence[int]]:
        found = {header: self.values[header][self.kept] for header in headers}
        return found, np.asarray(self.rows)[self.kept].tolist()

    def _cell(self, at: int, header: str) -> str:
        try:
            return self.table._cell(int(self.kept[at]), header)
        except SymgdError:  # It is a column of dates, which serve as labels.
            return ""


def with_gaps(
    table: Data, numbers: Sequence[str], texts: Sequence[str], drop_missing: bool
) -> tuple[dict[str, Floats], dict[str, Labels], Sequence[int]]:
    """Columns of numbers with NaN for what is none, columns of labels, and each row's number."""
    values, rows = table._checked([*map(table.header, numbers)], drop_missing)
    found = {header: labels(table, header) for header in texts}
    for header in (header for header in found if len(found[header]) != len(rows)):
        raise SymgdError(f"column {header!r} has {len(found[header])} rows, and not {len(rows)}.")
    return values, found, rows
