"""Numbers as a student writes them, with the rounding that shows in them."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from symgd.errors import SymgdError
from symgd.formula.constants import value_of
from symgd.formula.graph import number, substitute, variable
from symgd.read import read_expressions
from symgd.read.source import clip
from symgd.teach.iterates.rules import typed

_DECIMAL = re.compile(
    r"[-+]? ?(\d*)(?:\.(\d*))?(?:(?:e| ?(?:[*×x·]|\\times) ?10\^[({]?)([-+]?\d{1,3})[)}]?)?", re.I
)
_PAIRS = {"(": ")", "[": "]", "{": "}", "⟨": "⟩"}


class Number(NamedTuple):
    value: float
    places: int | None = None  # after the point, if it is a decimal or a whole number
    figures: int = 0  # significant


def read_number(text: str, known: Mapping[str, float] | None = None) -> Number:
    """A decimal, or a constant such as 52/85 or sqrt(2). It may use the `known` letters."""
    text = re.sub(r"(?<=\d)(\.\.\.|…)$", "", text.replace("−", "-").strip())
    found = _DECIMAL.fullmatch(text)
    if found and (found[1] or found[2]):
        whole, decimals, power = found[1], found[2] or "", int(found[3] or 0)
        value = float(f"{'-' * text.startswith('-')}0{whole}.{decimals}e{power}")
        written = Number(value, len(decimals) - power, len((whole + decimals).lstrip("0")))
    else:
        given = {variable(name): number(typed(it)) for name, it in (known or {}).items()}
        try:
            [graph] = read_expressions(text, known or ())
            written = Number(value_of(substitute(graph, given)))
        except ValueError:
            written = Number(math.nan)
    if not math.isfinite(written.value):
        raise SymgdError(f"{clip(text)!r} is not a number.")
    return written


def split(text: str, pattern: str) -> list[str]:
    """Where the pattern occurs outside all brackets."""
    parts, depth, last = [], 0, 0
    for found in re.finditer(rf"([(\[{{⟨])|([)\]}}⟩])|{pattern}", text):
        depth += bool(found[1]) - bool(found[2])
        if not (found[1] or found[2]) and depth <= 0:
            parts.append(text[last : found.start()])
            last = found.end()
    return [part.strip() for part in (*parts, text[last:])]


def inside(text: str) -> str | None:
    """What one pair of brackets around the whole text holds."""
    if len(text) < 2 or _PAIRS.get(text[0]) != text[-1]:
        return None
    depth = 0
    for sign in text[:-1]:
        if (depth := depth + (sign in _PAIRS) - (sign in _PAIRS.values())) == 0:
            return None
    return text[1:-1].strip()


def read_numbers(text: str, count: int, known: Mapping[str, float] | None = None) -> list[Number]:
    """One number or a list. `count` is how many are expected, which settles a decimal comma."""
    text = re.sub(r"(?<=[)\]⟩]) ?(\^ ?[({]?(T|t|\\top|⊤)[)}]?|\.T|[ᵀT'])$", "", text.strip())
    while (within := inside(text)) is not None:
        text = within
    if len(items := split(text, ";")) == 1:
        ways = [split(text, ","), split(text, ",(?= )"), [text], split(text, r" (?=[-+]?[\d.])")]
        items = next((way for way in ways if len(way) == count), ways[0])
    items = [re.sub(r"^([-−]?\d+),(\d+)$", r"\1.\2", inside(item) or item) for item in items]
    return [read_number(item, known) for item in items]


def finest(numbers: Sequence[Number]) -> int:
    return max((each.places or 0 for each in numbers), default=0)


def agrees(written: Number, value: float, places: int, scale: float) -> bool:
    """Is it the value, rounded or cut off as it shows? A whole number counts to `places`.

    `scale` is the size of the numbers that went into the value, whose float error is allowed for.
    """
    slack, error = 1e-9 * abs(value) + 1e-13 * scale, abs(written.value - value)
    if written.places is None or error <= slack:
        return error <= slack
    if written.places == 0 and (places or written.figures < 3):
        return places > 0 and error <= 10.0**-places / 2 + slack
    unit = 10.0 ** -min(written.places, 300)
    is_cut = written.figures >= 2 and 0 < written.value / (value or math.inf) < 1
    return error < unit - slack if is_cut else error <= unit / 2 + slack
