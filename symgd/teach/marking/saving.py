"""Saving a class's marks without losing anyone's work."""

import csv
import hashlib
import io
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from symgd.disk.files import cache_folder, write_atomically
from symgd.disk.outputs import check_output
from symgd.errors import SymgdError
from symgd.table import Table

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_LIVE = re.compile(r"\s*[-+=@＝＋－＠]|[\t\r]")  # how a spreadsheet's formula may start
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")


def check_place(output: Path, inputs: Sequence[Path], force: bool) -> None:
    """Only marks that symgd wrote, and nobody has changed since, are replaced unasked."""
    if output.suffix.lower() in _WORKBOOKS:
        raise SymgdError(f"the marks are a text table: end the name {output} with .csv.")
    why = "was edited, or was not written by symgd on this computer"
    check_output(output, inputs, force, _has_receipt, why)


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
    written = io.StringIO()
    writer = csv.writer(written, delimiter=table.delimiter.replace(" ", ","))
    for row, more in zip([headers, *table.rows], added, strict=True):
        cells = [*row, *[""] * (width - len(row)), *more]
        writer.writerow(_as_text(cell, k in formulas) for k, cell in enumerate(cells))
    try:
        content = written.getvalue().encode(table.encoding)
    except UnicodeEncodeError:
        content = written.getvalue().encode("utf-8-sig")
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
