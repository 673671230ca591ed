"""Turning the cells of columns into numbers, whichever marks they use for decimals and thousands.

A column is one string, with SEPARATOR before and after each cell. That is compact, and one search
of it shows which convention the column follows.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symgd.errors import SymgdError

SEPARATOR = "\0"
Floats = NDArray[np.float64]
Place = Callable[[int, str], str]

_OTHER = {".": ",", ",": "."}
_SPELLINGS = str.maketrans("−–－．dD’\u00a0\u202f\u2009", "---.ee'   ")
_GROUPS = r"[1-9]\d{0,2}"
_REAL = (float, int, np.floating, Decimal, Fraction)
_WHOLE = re.compile(r"\0 *[-+]?\d+ *\0")
_UNCLEAR = re.compile(rf"[-+]?{_GROUPS}([.,])\d{{3}}")
_GROUPED = re.compile(rf"([-+]?{_GROUPS}([.,' ])\d{{3}}(?:\2\d{{3}})*)((?!\2)[.,]\d*)?")


def parse_values(
    columns: Mapping[str, Sequence[Any]], place: Place, decimal: str | None
) -> dict[str, Floats]:
    """As `parse_columns`, for cells of any type. One that is a number already stays that number."""
    texts = {}
    for header, cells in columns.items():
        words = ("nan" if isinstance(c, _REAL) else str(c).replace(SEPARATOR, "?") for c in cells)
        texts[header] = SEPARATOR.join(["", *words, ""])
    numbers = parse_columns(texts, place, decimal)
    for header, cells in columns.items():
        real = [at for at, cell in enumerate(cells) if isinstance(cell, _REAL)]
        numbers[header][real] = [cells[at] for at in real]
    return numbers


def parse_columns(
    columns: Mapping[str, str],
    place: Place,
    decimal: str | None,
    delimiter: str = "",
    others: str = "",
) -> dict[str, Floats]:
    """Each column's numbers, with NaN for what is no number. `place` words a row and a header.

    `others` holds more cells of the same table, which may show its convention.
    """
    texts = {header: text.translate(_SPELLINGS) for header, text in columns.items()}
    numbers = {}
    for header, text in texts.items():
        marks = [mark for mark in ".," if mark in text]
        if decimal:
            roles = {mark: "decimal" if mark == decimal else "thousands" for mark in marks}
            if stray := _shows("decimal", _OTHER[decimal], text):
                raise SymgdError(
                    f"{place(text.count(SEPARATOR, 0, stray.start()), header)}: "
                    f"{stray[0].strip(SEPARATOR + ' ')} does not agree with --decimal {decimal}"
                )
        else:
            roles = {m: _role(m, text, [*texts.values()], others, delimiter) for m in marks}
        if list(roles.values()) == ["decimal"]:
            text, roles = text.replace(",", "."), {".": "decimal"}
        cells = text.split(SEPARATOR)[1:-1]
        with suppress(ValueError):
            if "_" not in text and roles.get(".", "decimal") == "decimal":
                numbers[header] = np.fromiter(map(float, cells), float, len(cells))
                continue
        values = [_parse(cell.strip(), roles) for cell in cells]
        if None in values:
            cell = cells[row := values.index(None)].strip()
            raise SymgdError(
                f"{place(row, header)}: {cell} may mean {cell.replace(',', '.')} or "
                f"{re.sub('[.,]', '', cell)}. Give the decimal mark, with --decimal . or "
                '--decimal , (decimal="." or ",").'
            )
        numbers[header] = np.array(values, float)
    return numbers


def _shows(role: str, mark: str, text: str) -> re.Match[str] | None:
    """A cell in which `mark` can only have this role."""
    if mark not in text:
        return None
    this, other = re.escape(mark), re.escape(_OTHER[mark])
    if role == "decimal":
        cell = rf"(?!{_GROUPS}{this}\d{{3}} *\0)[\d{other}' ]*{this}(\d+|(?=[eE]))([eE][-+]?\d+)?"
    elif not re.search(rf"{this}\d\d\d[.,]", text):  # This is quicker to rule out.
        return None
    else:
        cell = rf"{_GROUPS}(({this}\d{{3}}){{2,}}|({this}\d{{3}})+{other}\d+)"
    return re.search(rf"\0 *[-+]?{cell} *\0", text)


def _role(mark: str, column: str, used: list[str], others: str, delimiter: str) -> str:
    """What the mark in 1,234 or 1.234 stands for here: decimal, thousands or unclear."""
    other = _OTHER[mark]
    for texts in ([column], used if delimiter == "," else [*used, others]):
        text = "".join(texts)
        decimal, thousands = (bool(_shows(role, mark, text)) for role in ("decimal", "thousands"))
        if mark == "," and delimiter == "," and not decimal:
            thousands = thousands or bool(_shows("decimal", other, text))
        if decimal != thousands:
            return "decimal" if decimal else "thousands"
        if decimal or _shows("decimal", other, text):
            return "unclear"
    if mark == "." and delimiter == "," and _shows("decimal", mark, others):
        return "decimal"
    # Three decimals throughout are a fixed format, if the mark is the one that goes with the
    # separator. Every language uses tabs, so there all of the columns must have that format.
    usual = mark == ("," if delimiter == ";" else ".")
    whole = any(_WHOLE.search(text) for text in (used if delimiter == "\t" else [column]))
    return "decimal" if usual and not whole else "unclear"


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
