"""From a path to its grids: a workbook's sheets, or a text split in each possible way."""

import csv
from collections.abc import Sequence
from pathlib import Path

from symgd.errors import SymgdError
from symgd.table.grid import DELIMITERS, Grid, Text

MOST_BYTES = 1_000_000_000


def open_grids(path: Path, sheet: str | None = None) -> Sequence[Grid]:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size  # A pipe has none.
            content = b"" if size > MOST_BYTES else file.read(size or MOST_BYTES + 1)
    except OSError as error:
        raise SymgdError(f"cannot read {path}: {error.strerror}.") from None
    if max(size, len(content)) > MOST_BYTES:
        raise SymgdError(f"{path} is larger than 1 GB. Save only the columns that you need.")
    if content.startswith(b"PK\x03\x04"):
        from symgd.table.workbook import sheets

        return sheets(content, str(path), sheet)
    from symgd.disk.decoding import decode

    if sheet is not None:
        raise SymgdError(f"{path} is not an .xlsx workbook, so it has no use for --sheet.")
    mend = 'Save it again as "CSV UTF-8", or as .xlsx without a password.'
    text, encoding = decode(content, str(path), mend)
    del content
    if not text or text.isspace():
        raise SymgdError(f"{path} is empty.")
    # The csv module's own limit would refuse a whole file for one long cell.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.rstrip("\n\x1a").removesuffix("\n```").split("\n")  # a pasted code fence
    # Splitting at tabs is always tried, since without any it gives one column.
    possible = [each for each in DELIMITERS if each == "\t" or each in text]
    return [Text(str(path), lines, each, encoding) for each in possible]
