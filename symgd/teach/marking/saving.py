"""Saving a class's marks without losing anyone's work."""

from collections.abc import Collection, Sequence
from itertools import count
from pathlib import Path

from symgd.disk.sheets import check_sheet, write_sheet
from symgd.errors import SymgdError
from symgd.table import Table

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


def check_place(output: Path, inputs: Sequence[Path], force: bool) -> None:
    """Only marks that symgd wrote, and nobody has changed since, are replaced unasked."""
    if output.suffix.lower() in _WORKBOOKS:
        raise SymgdError(f"the marks are a text table: end the name {output} with .csv.")
    check_sheet(output, inputs, force)


def save(
    output: Path, table: Table, added: Sequence[Sequence[str]], formulas: Collection[int]
) -> None:
    """The table and the `added` columns, headers first, so that the same spreadsheet opens it.

    In the columns of `formulas`, even -2 is kept as text.
    """
    width = max(map(len, [table.headers, *table.rows]))
    headers, new = list(table.headers), {name.casefold() for name in added[0]}
    for k, header in enumerate(headers):
        if header.strip().casefold() in new:
            names = (f"{header} ({n})" for n in count(1))
            headers[k] = next(name for name in names if name not in headers)
    rows = []
    for row, more in zip([headers, *table.rows], added, strict=True):
        cells = ["'" * (k in formulas and c.startswith(("-", "+"))) + c for k, c in enumerate(row)]
        rows.append([*cells, *[""] * (width - len(row)), *more])
    write_sheet(output, rows, table.delimiter.replace(" ", ","), table.encoding)
