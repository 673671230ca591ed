"""Numbers, counts and columns of text, as every report writes them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

LABEL_WIDTH = 11


def number(value: float, digits: int = 6) -> str:
    if math.isnan(value):
        return "undefined"
    mantissa, _, power = f"{value + 0.0:.{digits}g}".partition("e")
    return f"{mantissa}e{int(power)}" if power else mantissa


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def few(names: Sequence[str]) -> str:
    """A list of names, without its middle if it is long."""
    return ", ".join(names if len(names) <= 8 else (*names[:3], "...", names[-1]))


def columns_text(columns: Mapping[str, str]) -> str:
    """The names of columns, each with its header where that differs."""
    return ", ".join(name if name == h else f"{name} = {h!r}" for name, h in columns.items())


def labelled(fields: Iterable[tuple[str, Sequence[str]]]) -> list[str]:
    """Each field's lines, with its label before the first."""
    return [
        f"{'' if place else label:<{LABEL_WIDTH}}{line}"
        for label, lines in fields
        for place, line in enumerate(lines)
    ]


def in_columns(rows: Sequence[Sequence[str]], sides: str, gap: int = 3) -> list[str]:
    """`sides` has < or > for each column. A row may end early."""
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    cells = (zip(row, sides, widths, strict=False) for row in rows)
    return [(" " * gap).join(f"{c:{side}{w}}" for c, side, w in row).rstrip() for row in cells]
