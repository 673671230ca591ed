"""Vectors and matrices: from a file of their own, and from the columns of a table."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from symgd.errors import SymgdError
from symgd.formula.graph import Formula
from symgd.formula.shapes import Length
from symgd.table.data import Data
from symgd.table.file import File
from symgd.table.numbers import Floats
from symgd.table.opening import open_grids

_DOUBT = "may be a header or numbers. Remove it, or mend it."


def read_array(
    path: str | os.PathLike[str], decimal: str | None = None
) -> tuple[Floats, list[str]]:
    """All the numbers of a table or of numpy's .npy, and what else the file holds.

    One row or one column of a table is a vector.
    """
    if Path(path).suffix.lower() == ".npy":
        try:
            return np.load(path), []
        except (OSError, ValueError, EOFError) as error:
            raise SymgdError(
                f"cannot read {path}: {getattr(error, 'strerror', 0) or error}"
            ) from None
    table = File(open_grids(Path(path)), (), decimal)
    layout, notes = table.layout, [f"{path}, {phrase}" for phrase in table.left_out]
    if lines := layout.header_lines:
        if not table.headers[0]:
            raise SymgdError(
                f"the first column of {path} has no header, so it may number the rows. "
                "Remove it, or name it."
            )
        if any(re.search(r"\d[.,]\d|^\W*\d+$", header) for header in table.headers):
            raise SymgdError(f"{path}, row {lines.start} {_DOUBT}")
        notes.append(f"{path}, the header: {', '.join(table.headers)[:60]!r}")
    elif _are_numbered(table.head):
        raise SymgdError(f"{path}, row {layout.first} {_DOUBT}")
    # A matrix goes by position, so its headers may be alike.
    table.headers = [f"col{k + 1}" for k in range(len(table.headers))]
    try:
        matrix = np.column_stack([*table.numbers(table.headers)[0].values()])
    except SymgdError as error:
        raise SymgdError(re.sub(r" Mend it, or .*", " Mend it.", str(error))) from None
    return matrix.ravel() if 1 in matrix.shape else matrix, notes


def _are_numbered(rows: list[list[str]]) -> bool:
    """Whether fractions stand under 0, 1, 2, as pandas heads the columns of a bare array."""
    counts = len(rows[0]) > 2 and rows[0] == [*map(str, range(len(rows[0])))]
    return counts and len(rows) > 1 and all("." in cell for row in rows[1:] for cell in row)


def matrices_of(table: Data, given: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    """The headers in each matrix, from a list of them or from text such as "c0:c7,age"."""
    if not isinstance(given, Mapping):
        raise SymgdError('matrix maps names to columns, as in matrix={"X": "c0:c7"}.')
    found = {}
    for name, listed in given.items():
        if table.widths([name]):  # It was put together already.
            continue
        if name in table.headers:
            raise SymgdError(f"--matrix: {name} is already a column. Give the matrix another name.")
        parts = listed.split(",") if isinstance(listed, str) else [*map(str, listed)]
        found[name] = tuple(h for part in parts if part.strip() for h in _span(table, part.strip()))
        if not found[name]:
            raise SymgdError(f"--matrix: {name} has no columns. Write it as {name}=c0:c7.")
    return found


def _span(table: Data, typed: str) -> Sequence[str]:
    ends = [typed] if typed in table.headers or typed.count(":") != 1 else typed.split(":")
    first, last = (_place(table, end.strip(' `"')) for end in (ends[0], ends[-1]))
    if first > last:
        raise SymgdError(f"--matrix: {ends[0]} comes after {ends[1]} in {table.name}. Swap them.")
    return table.headers[first : last + 1]


def _place(table: Data, typed: str) -> int:
    """As in a formula, letter case and a unit in brackets may be left out."""
    alike = [h for h in table.headers if re.split(r" ?[(\[]", h)[0].casefold() == typed.casefold()]
    exact = typed in table.headers or len(alike) != 1
    return table.headers.index(table.header(typed) if exact else alike[0])


def gather(table: Data, formula: Formula, drop_missing: bool) -> tuple[dict[str, Any], int]:
    """What the formula's module takes as its data, and how many rows were dropped."""
    headers, labels = [*formula.columns.values()], [formula.columns[n] for n in formula.labels]
    matrices = {formula.columns[name]: each for name, each in formula.matrices.items()}
    matrices = {header: each for header, each in matrices.items() if header not in table.headers}
    parts = {h: matrices.get(h, [h]) for h in headers if h not in labels}
    read = table.columns([p for each in parts.values() for p in each], drop_missing, labels)
    stacked = {
        h: np.column_stack([read.values[p] for p in matrices[h]]) for h in parts if h in matrices
    }
    return {h: stacked[h] if h in stacked else read.values[h] for h in headers}, read.dropped


def labels_of(formula: Formula, data: Mapping[str, Any]) -> dict[Length, list[str]]:
    """The labels along each axis that columns pick from, in the module's order."""
    found = {}
    for axis in formula.labels.values():
        cells = [data[formula.columns[n]] for n, own in formula.labels.items() if own == axis]
        labels = np.unique(np.concatenate(cells)).tolist()
        found[axis] = [
            each if type(each) is str else str(each).removesuffix(".0") for each in labels
        ]
    return found
