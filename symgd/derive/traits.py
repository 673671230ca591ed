"""The traits of a formula that decide which guards and tests its module needs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, reduce
from itertools import product

import numpy as np

from symgd.derive.algebra import add, exact, grand_total, where
from symgd.derive.derivatives import Derivatives, is_unknown
from symgd.derive.ranges import GAMMAS, Ranges, domain, whole
from symgd.derive.sweep import partials
from symgd.formula.constants import value_of
from symgd.formula.graph import ONE, ZERO, Node, extent, fold, node, number, substitute, walk
from symgd.formula.shapes import Shape

MOST_CLEAR = 40  # variables
MOST_EXPANDED, MOST_TERMS = 300, 64  # nodes and terms, past which leading terms are not worked out
MODEST = 1e3  # The most that a clear bowl's curvatures may differ, or its bottom lie from 0.
SLOW = "add sub neg mul div sum mean where sqrt cbrt hypot abs log log1p sin cos"

Terms = dict[tuple[str, ...], float]  # the factor of each product of variables


class Traits:
    def __init__(self, derived: Derivatives) -> None:
        self.derived = derived
        # The degree of each node as a polynomial in the variables, which is inf if it is none.
        self.degrees: dict[Node, float] = fold([derived.value, derived.formula.root], _degree)
        self.degree = self.degrees[derived.value]
        self.corners = any(self.degrees.get(each) for each in derived.corners)

    def fades_slowly(self, roots: list[Node]) -> bool:
        """Can nothing in them fade faster than a power of the variables?"""
        return all(
            each.op in SLOW.split() or (each.op == "pow" and not self.degrees[each.args[1]])
            for each in walk(roots)
            if self.degrees.get(each) == math.inf
        )

    def is_clear_bowl(self, maximize: bool) -> bool:
        """Is it a quadratic, with one minimum that rounding cannot blur?"""
        derived, count = self.derived, len(self.derived.scalars)
        if self.degree != 2 or derived.has_sums or derived.formula.params or count > MOST_CLEAR:
            return False
        hessian, at_zero = np.zeros((count, count)), dict.fromkeys(derived.scalars, ZERO)
        for place, entry in (derived.hessian or {}).items():
            hessian[place] = hessian[place[::-1]] = value_of(substitute(entry, at_zero))
        values = fold(derived.gradient.values(), _at_zero)
        slope = math.hypot(*(values[each] for each in derived.gradient.values()))
        # Where the slope's terms cancel at 0, the bottom has no size to set a tolerance by.
        terms = [values[arg] for each in values if each.op in ("add", "sub") for arg in each.args]
        if not np.isfinite(hessian).all() or max(map(abs, terms), default=0) > MODEST * slope:
            return False
        least, *_, most = np.linalg.eigvalsh(-hessian if maximize else hessian).repeat(2)
        return bool(1 / MODEST < least < MODEST and max(most, slope) < MODEST * least)

    def rises(self, maximize: bool) -> bool:
        """Is it a polynomial led by even powers, among them one of each variable alone?"""
        derived, degree = self.derived, self.degree
        if not 0 < degree < math.inf or derived.has_sums or len(self.degrees) > MOST_EXPANDED:
            return False
        terms = fold([derived.value], self._leading)[derived.value] or {}
        even = all(count % 2 == 0 for term in terms for count in Counter(term).values())
        positive = all(-c > 0 if maximize else c > 0 for c in terms.values())
        return even and positive and all((v.value,) * int(degree) in terms for v in derived.scalars)

    def _leading(self, each: Node, below: list[Terms | None]) -> Terms | None:
        """The terms of the highest degree, unless there are many."""
        if not each.args or not self.degrees[each]:
            return {(each.value,): 1.0} if is_unknown(each) else {(): value_of(each)}
        if None in below or self.degrees[each] > MOST_TERMS:
            return None
        parts, terms = [*filter(None, below)], defaultdict[tuple[str, ...], float](float)
        if each.op in ("add", "sub", "neg"):
            signs = (1, 1) if each.op == "add" else (1, -1)[-len(parts) :]
            for arg, part, sign in zip(each.args, parts, signs, strict=True):
                for term, factor in part.items() if self.degrees[arg] == self.degrees[each] else ():
                    terms[term] += sign * factor
            return terms
        if each.op == "div":
            parts[1] = {(): 1 / (parts[1][()] or math.nan)}
        factors = [parts[0]] * int(parts[1][()]) if each.op == "pow" else parts
        if math.prod(map(len, factors)) > MOST_TERMS:
            return None
        for chosen in product(*(factor.items() for factor in factors)):
            terms[tuple(sorted(name for term, _ in chosen for name in term))] += math.prod(
                c for _, c in chosen
            )
        return terms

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
            grand_total(where(node("lt", each, ZERO), number(weight)), each.indices)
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
            if len(leaves) != 1 or not _is_whole(leaf := leaves[0], self.derived.formula.shapes):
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


def _is_whole(leaf: Node, shapes: Mapping[str, Shape]) -> bool:
    """Is it a variable, or every element of one?"""
    ranges = [(ZERO, extent(length), ONE) for length in shapes.get(leaf.value, ())]
    return leaf.args == leaf.indices and [index.args for index in leaf.args] == ranges


def _degree(each: Node, below: list[float]) -> float:
    if is_unknown(each) or not any(below):
        return is_unknown(each)
    is_fixed = each.op in ("div", "where") and not below[each.op == "div"]  # divisor or condition
    if each.op in ("add", "sub", "neg", "sum", "mean") or is_fixed:
        return max(below)
    if each.op == "pow" and (power := whole(exact(each.args[1])) or 0) > 0:
        return below[0] * min(power, 1e6)
    return sum(below) if each.op == "mul" else math.inf


def _at_zero(each: Node, below: list[float]) -> float:
    if is_unknown(each):
        return 0.0
    if not all(map(math.isfinite, below)):
        return math.nan
    return value_of(node(each.op, *map(number, below), value=each.value))
