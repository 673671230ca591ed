"""Find the Euclidean norms that may reach 0, and give each a node that keeps its parts in view.

    op            args                              value
    magnitude     a sum of squares for each part    how many indices each is summed over
    directions    the same                          the same
    direction     directions, and a summed part     which part's share of the unit vector it is
    square        a part, under its sums

A part that is not summed stands for itself. The auto rule rounds the tip of each such cone.
"""

from collections.abc import Container
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from symgd.derive.algebra import div, mul, where
from symgd.derive.ranges import Ranges
from symgd.formula.graph import ONE, TWO, ZERO, Node, fold, node, number

HALF = number(Fraction(1, 2))
CONES = ("magnitude", "directions")


class Part(NamedTuple):
    node: Node
    inner: tuple[Node, ...] = ()  # the indices that its square is summed over, outermost first


def parts_of(cone: Node) -> list[Part]:
    found = []
    for each, depth in zip(cone.args, cone.value, strict=True):
        inner: tuple[Node, ...] = ()
        for _ in range(depth):
            each, inner = each.args[0], (*inner, each.args[1])
        found.append(Part(each.args[0] if depth else each, inner))
    return found


def slopes_of(cone: Node) -> list[tuple[Node, Node]]:
    """Each part, with the slope of the magnitude along it."""
    whole = node("directions", *cone.args, value=cone.value)
    return [
        (part, node("direction", whole, *[part] * bool(inner), value=place))
        for place, (part, inner) in enumerate(parts_of(cone))
    ]


def with_cones(root: Node, norms: Container[Node], varying: Container[Node]) -> dict[Node, Node]:
    """What each node becomes, when those of `norms` that are cones are written as such."""
    ranges, made = Ranges(), dict[Node, Node]()

    def rewrite(old: Node, args: list[Node]) -> Node:
        parts = _parts(old, ranges, varying, 4 * len(made)) if old in norms else []
        if parts and _is_regular(parts, old):
            sums = (
                reduce(lambda term, index: node("sum", term, index), inner[::-1], square)
                for part, inner in parts
                for square in [node("square", new(part)) if inner else new(part)]
            )
            made[old] = node("magnitude", *sums, value=tuple(len(p.inner) for p in parts))
            return made[old]
        # A square of a norm is smooth already, and a root or a pole of one has no cone's tip.
        if old.op in ("pow", "sqrt", "log", "div") or (old.op == "mul" and args[0] is args[1]):
            for k in (0, 1) if old.op == "mul" else (int(old.op == "div"),):
                args[k] = old.args[k] if ranges[old.args[k]].holds_zero else args[k]
        made[old] = node(old.op, *args, value=old.value)
        return made[old]

    def new(part: Node) -> Node:
        return made.get(part) or node(part.op, *map(new, part.args), value=part.value)

    return fold([root], rewrite)


def _radicand(each: Node) -> Node | None:
    """The square of a root."""
    if each.op == "hypot":
        return node("add", *(node("pow", side, TWO) for side in each.args))
    is_root = each.op == "sqrt" or (each.op == "pow" and each.args[1] is HALF)
    return each.args[0] if is_root else None


def _parts(norm: Node, ranges: Ranges, varying: Container[Node], most: int) -> list[Part]:
    """Those whose squares add up to the square of `norm`. None, unless the variables move each."""
    found: list[Part] = []
    pending: list[tuple[Node | None, Node, Node | None, tuple[Node, ...]]]
    pending = [(_radicand(norm), ONE, None, ())]
    while pending:
        each, factor, test, inner = pending.pop()
        if each is None or (most := most - 1) < 0:  # Shared sums may unfold without end.
            return []
        first, last = each.args[:1] + each.args[-1:] or (each, each)
        fixed = [arg not in varying and ranges[arg].low >= 0 for arg in (first, last)]
        if (each.op == "pow" and last is TWO) or (each.op == "mul" and first is last):
            if (square := _radicand(first)) and not ranges[first].restricted:
                pending.append((square, factor, test, inner))
            elif first in varying:
                found.append(Part(where(test, mul(factor, first)), inner))
            else:
                return []
        elif each.op == "add":
            pending += [(last, factor, test, inner), (first, factor, test, inner)]
        elif each.op == "sum":
            pending.append((first, factor, test, (*inner, last)))
        elif each.op == "mul" and any(fixed):
            weight, rest = (first, last) if fixed[0] else (last, first)
            pending.append((rest, mul(factor, node("sqrt", weight)), test, inner))
        elif each.op == "div" and fixed[1]:
            pending.append((first, div(factor, node("sqrt", last)), test, inner))
        elif each.op == "where" and last is ZERO and first not in varying:
            pending.append(
                (each.args[1], factor, node("and", test, first) if test else first, inner)
            )
        else:
            return []
    return found


def _is_regular(parts: list[Part], norm: Node) -> bool:
    """Is it one number, or else are its parts all single numbers, or all vectors?"""
    depths = {len(part.inner) for part in parts}
    bound = [index for part in parts for index in part.inner]
    return (
        (not norm.indices or depths in ({0}, {1}))
        and all(index in part.indices for part, inner in parts for index in inner)
        and not any(index in norm.indices for index in bound)
    )
