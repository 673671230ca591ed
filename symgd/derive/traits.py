"""The traits of a formula that decide which guards and tests its module needs."""

import math
from collections.abc import Iterator
from functools import cached_property, reduce

import numpy as np

from symgd.derive.algebra import add, exact, total, where
from symgd.derive.derivatives import Derivatives, is_unknown
from symgd.derive.ranges import GAMMAS, Ranges, domain, whole
from symgd.derive.sweep import partials
from symgd.formula.constants import value_of
from symgd.formula.graph import ONE, SIZE, ZERO, Node, fold, nest, node, number, substitute, walk

MOST_CLEAR = 40  # variables
MODEST = 1e3  # The most that a clear bowl's curvatures may differ, or its bottom lie from 0.


class Traits:
    def __init__(self, derived: Derivatives) -> None:
        self.derived = derived
        # The degree of each node as a polynomial in the variables, which is inf if it is none.
        self.degrees: dict[Node, float] = fold([derived.value, derived.formula.root], _degree)
        self.degree = self.degrees[derived.value]
        self.corners = any(
            e.op in ("abs", "max", "min", "relu") and self.degrees[e] for e in derived.kinks
        )

    def is_clear_bowl(self, maximize: bool) -> bool:
        """Is it a quadratic, with one minimum that rounding cannot blur?"""
        derived, count = self.derived, len(self.derived.scalars)
        if self.degree != 2 or derived.has_sums or derived.formula.params or count > MOST_CLEAR:
            return False
        hessian, at_zero = np.zeros((count, count)), dict.fromkeys(derived.scalars, ZERO)
        for place, entry in (derived.hessian or {}).items():
            hessian[place] = hessian[place[::-1]] = value_of(substitute(entry, at_zero))
        slopes = [value_of(substitute(slope, at_zero)) for slope in derived.gradient.values()]
        if not np.isfinite(hessian).all():
            return False
        least, *_, most = np.linalg.eigvalsh(-hessian if maximize else hessian).repeat(2)
        return bool(1 / MODEST < least < MODEST and max(most, math.hypot(*slopes)) < MODEST * least)

    @cached_property
    def side(self) -> Node:
        """A number that changes when a step jumps over a pole, since a divisor changes sign."""
        ranges, found = Ranges(), dict[Node, None]()
        for each in walk([self.derived.value]) if self.derived.has_poles else ():
            if each.op == "div" or (each.op == "pow" and ranges[each.args[1]].high < 0):
                found |= dict.fromkeys(self._factors(each.args[each.op == "div"]))
            elif each.op in GAMMAS and self.degrees[each]:
                found[each.args[-1]] = None
            elif each.op == "tan" and self.degrees[each]:
                found[node("cos", *each.args)] = None
        crossing = (each for each in found if ranges[each].low < 0 < ranges[each].high)
        terms = (
            reduce(total, nest(each.loop), where(node("lt", each, ZERO), number(weight)))
            for weight, each in enumerate(crossing, 1)
        )
        return reduce(add, terms, ZERO)

    def _factors(self, divisor: Node) -> Iterator[Node]:
        """The parts at whose zeros it is zero, as x and y are for x^2*abs(y)."""
        pending, seen = [divisor], set()
        while pending:
            if (each := pending.pop()) in seen or not self.degrees[each]:
                continue
            seen.add(each)
            if each.op in ("mul", "neg", "abs", "sqrt", "pow"):
                pending += each.args[:1] if each.op == "pow" else each.args
            else:
                yield each

    @cached_property
    def edges(self) -> dict[str, tuple[float | None, float | None]]:
        """Bounds that the domain sets, and at which f is still defined, as sqrt(x) has at 0."""
        if any(each.op in ("where", "fmin", "fmax") for each in self.derived.kinks):
            return {}
        sides: dict[str, list[float]] = {}
        for each in self.derived.kinks:
            leaves = (
                [*filter(is_unknown, walk(each.args[:1]))]
                if self.degrees[each.args[0]] == 1
                else []
            )
            if len(leaves) != 1 or not _is_whole(leaf := leaves[0]):
                continue
            argument = each.args[0]
            slope, offset = (
                value_of(e)
                for e in (*partials(argument, leaves), substitute(argument, {leaf: ZERO}))
            )
            if math.isfinite(slope + offset) and slope:
                ends = (0.0, math.inf) if each.op == "pow" else domain(each.op)
                low, high = sorted((end - offset) / slope for end in ends)
                known = sides.get(leaf.value, [low, high])
                sides[leaf.value] = [max(low, known[0]), min(high, known[1])]
        return {
            name: (low if low > -math.inf else None, high if high < math.inf else None)
            for name, (low, high) in sides.items()
            if low <= high and high - low < math.inf or math.isfinite(low) != math.isfinite(high)
        }


def _is_whole(leaf: Node) -> bool:
    """Is it a variable, or every element of one?"""
    return leaf.op == "variable" or (
        leaf.args[0].op == "index" and leaf.args[0].args == (ZERO, SIZE, ONE)
    )


def _degree(each: Node, below: list[float]) -> float:
    if is_unknown(each) or not any(below):
        return is_unknown(each)
    if each.op in ("add", "sub", "neg", "sum", "mean") or (each.op == "div" and not below[1]):
        return max(below)
    if each.op == "pow" and (power := whole(exact(each.args[1])) or 0) > 0:
        return below[0] * min(power, 1e6)
    return sum(below) if each.op == "mul" else math.inf
