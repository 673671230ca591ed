"""Find the `where` that only chooses the larger or the smaller of its two branches."""

import operator
from fractions import Fraction
from random import Random

from symgd.formula.graph import Node, node

DEEPEST = 6  # Below this many operations, a part counts as one unknown number.
_ARITHMETIC = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "neg": operator.neg}


def as_corner(test: Node, then: Node, otherwise: Node) -> Node | None:
    """`max` or `min` of the branches, if they differ by a fixed multiple of what the test compares.

    So where(r > 0, 0.8*r, -0.2*r) is max(0.8*r, -0.2*r), whose kink the auto rule can confirm.
    """
    if test.op not in ("lt", "le", "gt", "ge"):
        return None
    random, multiples = Random(0), set()
    for _ in range(3):  # Polynomials that agree at random points are the same.
        known = {side: _drawn(random) for side in test.args if side.op != "number"}
        a, b, p, q = (
            _value(each, known, random, DEEPEST) for each in (*test.args, then, otherwise)
        )
        multiples.add((p - q) / (a - b) if a != b else 0)
    if len(multiples) > 1 or not (multiple := multiples.pop()):
        return None
    return node("max" if (multiple > 0) == (test.op in ("gt", "ge")) else "min", then, otherwise)


def _drawn(random: Random) -> Fraction:
    return Fraction(random.getrandbits(60) + 1)


def _value(each: Node, known: dict[Node, Fraction], random: Random, depth: int) -> Fraction:
    if each.op == "number":
        return Fraction(each.value)
    if each not in known and depth:
        if each.op in _ARITHMETIC:
            parts = (_value(arg, known, random, depth - 1) for arg in each.args)
            return Fraction(_ARITHMETIC[each.op](*parts))  # type: ignore[operator]
        if each.op == "div" and each.args[1].op == "number" and each.args[1].value:
            return _value(each.args[0], known, random, depth - 1) / Fraction(each.args[1].value)
    return known.setdefault(each, _drawn(random))
