"""Tables as people save them: as cells of text, or as columns of numbers."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from symgd.table.data import Columns, Data, load
from symgd.table.layout import filled, find_named, find_regular, read_lines

__all__ = ["Columns", "Data", "Table", "load", "read_table"]


@dataclass(frozen=True)
class Table:
    """A short row is padded with empty cells. A row that is too long keeps all of its cells."""

    headers: list[str]
    rows: list[list[str]]
    line_numbers: list[int]
    delimiter: str


def read_table(path: str | os.PathLike[str], expect: Collection[str] = ()) -> Table:
    """Read a file's cells as text. `expect` holds headers to look for, in any letter case."""
    lines = read_lines(Path(path))
    layout = find_named(lines, expect) or find_regular(lines, Path(path))
    numbered = list(layout.rows())
    widest = max((filled(cells) for _, cells in numbered), default=0)
    headers = layout.headers[: max(filled(layout.headers), widest)]
    width = len(headers)
    rows = [(cells + [""] * width)[: max(width, filled(cells))] for _, cells in numbered]
    return Table(headers, rows, [line for line, _ in numbered], layout.delimiter[0])
