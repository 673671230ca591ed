"""The subexpressions whose zeros are the edges, poles and kinks of a formula."""

from collections.abc import Iterable
from functools import cache

from symgd.derive.ranges import whole
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import COMPARISONS, ZERO, Node, node, walk
from symgd.read import read_condition
from symgd.teach.arithmetic.evaluate import in_u_and_v
from symgd.teach.working.textbook import filled

_PI = node("constant", value="pi")


def guards(roots: Iterable[Node], kinks_only: bool = False) -> list[Node]:
    """Between the zeros of these, the roots are smooth, and real everywhere or nowhere."""
    return list(dict.fromkeys(g for each in walk(roots) for g in _guards(each, kinks_only)))


def _guards(each: Node, kinks_only: bool) -> list[Node]:
    if each.op in (*COMPARISONS, "min", "max", "fmin", "fmax"):
        return [] if each.args[0] is each.args[1] else [_difference(*each.args)]
    if each.op in ("floor", "ceil"):
        return [node("sin", node("mul", _PI, each.args[0]))]
    if each.op == "div":
        return [] if kinks_only else [each.args[1]]
    if each.op == "pow":
        degree = whole(each.args[1])
        if degree is None:
            return list(each.args[: 1 if kinks_only else 2])
        return [each.args[0]] if degree < 0 else []
    if each.op not in FUNCTIONS or (kinks_only and not FUNCTIONS[each.op].kinks):
        return []
    edges = [filled(edge, *each.args) for edge in _edges(each.op)]
    return (edges or list(each.args)) if kinks_only else [*each.args, *edges]


@cache
def _edges(op: str) -> list[Node]:
    """The guards of a function's domain and definition, in u and v."""
    row = FUNCTIONS[op]
    parts = [read_condition(row.domain)] if row.domain else []
    return guards([*parts, in_u_and_v(row.means)] if row.means else parts)


def _difference(a: Node, b: Node) -> Node:
    return a if b is ZERO else b if a is ZERO else node("sub", a, b)
