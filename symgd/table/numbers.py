"""Turning the cells of columns into numbers, whichever marks they use for decimals and thousands.

A column is one string, with SEPARATOR before and after each cell. That is compact, and one search
of it shows which convention the column follows.
"""

import math
import re
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from symgd.errors import SymgdError

SEPARATOR = "\0"
Floats = NDArray[np.float64]

_OTHER = {".": ",", ",": "."}
_SPELLINGS = str.maketrans("−–dD’\u00a0\u202f\u2009", "--ee'   ")
_GROUPS = r"[1-9]\d{0,2}"
_UNCLEAR = re.compile(rf"[-+]?{_GROUPS}([.,])\d{{3}}")
_GROUPED = re.compile(rf"([-+]?{_GROUPS}([.,' ])\d{{3}}(?:\2\d{{3}})*)((?!\2)[.,]\d*)?")


def parse_columns(
    columns: Mapping[str, str],
    place: Callable[[int, str], str],
    delimiter: str = "",
    others: str = "",
) -> dict[str, Floats]:
    """Each column's numbers, with NaN for what is no number. `place` words a row and a header.

    `others` holds more cells of the same table, which may show its convention.
    """
    texts = {header: text.translate(_SPELLINGS) for header, text in columns.items()}
    everything = "".join([*texts.values(), others])
    numbers = {}
    for header, text in texts.items():
        roles = {mark: _role(mark, text, everything, delimiter) for mark in ".," if mark in text}
        if list(roles.values()) == ["decimal"]:
            text = text.replace(",", ".")
        cells = text.split(SEPARATOR)[1:-1]
        try:
            if "_" not in text and roles.get(".", "decimal") == "decimal":
                numbers[header] = np.fromiter(map(float, cells), float, len(cells))
                continue
        except ValueError:
            pass
        if list(roles.values()) == ["decimal"]:
            roles = {".": "decimal"}
        values = []
        for row, cell in enumerate(cells):
            value = _parse(cell.strip(), roles)
            if value is None:
                raise SymgdError(
                    f"{place(row, header)}: {cell.strip()} may mean "
                    f"{cell.strip().replace(',', '.')} or {re.sub('[.,]', '', cell.strip())}. "
                    "Save the table with one decimal mark and no thousands separators."
                )
            values.append(value)
        numbers[header] = np.array(values, float)
    return numbers


def _shows(role: str, mark: str, text: str) -> bool:
    """Is there a cell in which `mark` can only have this role?"""
    if mark not in text:
        return False
    this, other = re.escape(mark), re.escape(_OTHER[mark])
    if role == "decimal":
        cell = rf"(?!{_GROUPS}{this}\d{{3}} *\0)[\d{other}' ]*{this}\d+([eE][-+]?\d+)?"
    else:
        cell = rf"{_GROUPS}(({this}\d{{3}}){{2,}}|({this}\d{{3}})+{other}\d+)"
    return bool(re.search(rf"\0 *[-+]?{cell} *\0", text))


def _role(mark: str, column: str, everything: str, delimiter: str) -> str:
    """What the mark in 1,234 or 1.234 stands for here: decimal, thousands or unclear."""
    other = _OTHER[mark]
    for text in (column, everything):
        decimal, thousands = (_shows(role, mark, text) for role in ("decimal", "thousands"))
        if mark == "," and delimiter == "," and not decimal:
            thousands = thousands or _shows("decimal", other, text)
        if decimal != thousands:
            return "decimal" if decimal else "thousands"
        if decimal or (other in text and _shows("decimal", other, text)):
            return "unclear"
    return "decimal" if mark == "." or delimiter == ";" else "unclear"


def _parse(cell: str, roles: Mapping[str, str]) -> float | None:
    """One cell's number: NaN if it holds none, and None if it could be either of two."""
    if unclear := _UNCLEAR.fullmatch(cell):
        if roles[unclear[1]] == "unclear":
            return None
        cell = cell.replace(unclear[1], "." if roles[unclear[1]] == "decimal" else "")
    elif grouped := _GROUPED.fullmatch(cell):
        cell = grouped[1].replace(grouped[2], "") + (grouped[3] or "")
    try:
        return math.nan if "_" in cell else float(cell.replace(",", "."))
    except ValueError:
        return math.nan
