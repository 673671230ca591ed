"""Write a table for a spreadsheet. Text stays text, and no one's edits are replaced."""

import csv
import hashlib
import io
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from symgd.disk.files import cache_folder, write_atomically
from symgd.disk.outputs import check_output
from symgd.errors import SymgdError

_LIVE = re.compile(r"\s*[-+=@＝＋－＠]|[\t\r]")  # how a spreadsheet's formula may start
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")


def check_sheet(path: Path, inputs: Iterable[Any], force: bool) -> None:
    why = "was edited, or was not written by symgd on this computer"
    check_output(path, inputs, force, lambda file: _receipt(file.read()).exists(), why)


def write_sheet(
    path: Path, rows: Iterable[Iterable[Any]], delimiter: str = ",", encoding: str = "utf-8-sig"
) -> None:
    """Semicolons go with decimal commas. A number that is not finite leaves its cell empty."""

    def written(cell: Any) -> str:
        if isinstance(cell, float):
            digits = str(cell) if math.isfinite(cell) else ""
            return digits.replace(".", ",") if delimiter == ";" else digits
        text = str(cell)
        return "'" + text if _LIVE.match(text) and not _NUMBER.fullmatch(text) else text

    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows(map(written, row) for row in rows)
    try:
        content = table.getvalue().encode(encoding)
    except UnicodeEncodeError:
        content = table.getvalue().encode("utf-8-sig")
    write_atomically(path, content)
    with suppress(SymgdError):
        write_atomically(_receipt(content), "")


def _receipt(content: bytes) -> Path:
    return cache_folder() / "marks" / hashlib.sha256(content).hexdigest()
