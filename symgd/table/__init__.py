"""Tables as people save them: as cells of text, or as columns of numbers."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symgd.errors import SymgdError
from symgd.table.data import Columns, Data
from symgd.table.file import File
from symgd.table.grid import filled
from symgd.table.layout import find_named, find_text
from symgd.table.memory import InMemory
from symgd.table.opening import open_grids

__all__ = ["Columns", "Data", "Table", "load", "read_table"]


@dataclass(frozen=True)
class Table:
    """A short row is padded with empty cells. A row that is too long keeps all of its cells."""

    headers: list[str]
    rows: list[list[str]]
    line_numbers: list[int]
    delimiter: str
    encoding: str  # in which to write a table for the same spreadsheet
    left_out: list[str]
    numbers: frozenset[tuple[int, int]] = frozenset()  # the line and column of each stored as one


def read_table(
    path: str | os.PathLike[str], expect: Collection[str] = (), sheet: str | None = None
) -> Table:
    """Read a file's cells as text. `expect` holds headers to look for, in any letter case."""
    grids = open_grids(Path(path), sheet)
    layout = find_named(grids, expect) or find_text(grids)
    numbered = list(layout.rows())
    widest = max((filled(cells) for _, cells in numbered), default=0)
    headers = layout.headers[: max(filled(layout.headers), widest)]
    width, grid = len(headers), layout.grid
    rows = [(cells + [""] * width)[: max(width, filled(cells))] for _, cells in numbered]
    lines = [line for line, _ in numbered]
    typed = ((n, k, x) for n in lines if grid.values for k, x in enumerate(grid.values[n - 1]))
    numbers = frozenset((n, k) for n, k, x in typed if type(x) in (int, float))
    left_out = layout.left_out(grids)
    return Table(headers, rows, lines, grid.delimiter[0], grid.encoding, left_out, numbers)


def load(
    data: Any, expect: Collection[str] = (), decimal: str | None = None, sheet: str | None = None
) -> Data:
    """Open a path, or a mapping of columns such as a DataFrame or a structured array.

    `expect` holds words that may be headers. It settles which of several rows is the header.
    `decimal` is the decimal mark, "." or ",", and `sheet` names a workbook's sheet.
    """
    if decimal not in (None, ".", ","):
        raise SymgdError(f"--decimal is the decimal mark, . or , and not {decimal!r}.")
    if isinstance(data, Data):
        return data
    if isinstance(data, str | os.PathLike):
        return File(open_grids(Path(data), sheet), expect, decimal)
    if sheet is not None:
        raise SymgdError("sheet picks a part of a workbook, but the data is not a file.")
    if hasattr(data, "keys"):
        return InMemory(data, data.keys(), decimal)
    if names := getattr(data, "columns", None) or getattr(getattr(data, "dtype", 0), "names", None):
        return InMemory(data, names, decimal)
    raise SymgdError(
        f'data must be a path or named columns, like {{"x": x, "y": y}}, not {type(data).__name__}.'
    )
