"""Numbers, points and parts of formulas, as they appear in a sentence."""

from collections.abc import Mapping
from fractions import Fraction

from mpmath import libmp

from symgd.formula.graph import Node, fold
from symgd.formula.text import text
from symgd.teach.arithmetic.intervals import (
    BITS,
    Interval,
    apart,
    decimal,
    intervals,
    middle,
    size,
    width,
)


def length(*roots: Node) -> int:
    """How many operations it takes to write out the longest, counting each repeat."""
    lengths: dict[Node, int] = fold(roots, lambda _, args: min(1 + sum(args), 10**9))
    return max(lengths.values())


def brief(root: Node, most: int = 70) -> str:
    written = text(root) if length(root) < 2000 else "a long expression"
    return written if len(written) <= most else written[: most - 3].rstrip() + "..."


def simple(value: Interval, digits: int = 6) -> str:
    """As a short fraction if it is one, and otherwise as a decimal."""
    if -20 < size(value) < 20 and width(value) < -60:
        guess = Fraction(*libmp.to_rational(value[0])).limit_denominator(100)
        if 100 % guess.denominator and not apart(value, intervals(BITS).leaf(guess)):
            return str(guess)
    return decimal(middle(value), digits)


def contrasted(a: Interval, b: Interval) -> tuple[str, str]:
    """Two values, with enough digits to tell them apart if 18 are enough."""
    for digits in (6, 9, 12, 18):
        if simple(a, digits) != simple(b, digits):
            return simple(a, digits), simple(b, digits)
    return simple(a), simple(b)


def place(point: Mapping[str, Fraction]) -> str:
    shown = [f"{name} = {decimal(x, 46)}" for name, x in list(point.items())[:12]]
    return ", ".join(shown) + (", ..." if len(point) > 12 else "")
