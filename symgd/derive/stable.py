"""Rewrite a formula, keeping its value and domain, so that it survives far out in the tails.

The result holds no `mean`, and no function that is only a name for its definition.
"""

from functools import reduce

from symgd.derive.algebra import exact, neg, power, where
from symgd.derive.corners import as_corner
from symgd.derive.ranges import Ranges, whole
from symgd.derive.rules import defined
from symgd.derive.tails import Tails
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import (
    COMPARISONS,
    ONE,
    TWO,
    ZERO,
    Node,
    fold,
    node,
    number,
    walk,
)
from symgd.formula.products import chained

NAN = node("div", ZERO, ZERO)


def stabilise(root: Node) -> Node:
    return stabilise_all(root)[root]


def stabilise_all(root: Node) -> dict[Node, Node]:
    """What each node under `root` becomes."""
    ranges, tails = Ranges(), Tails(10_000 + 8 * len(walk([root])))
    doubts: dict[Node, Node | None] = {}

    def rewrite(old: Node, args: list[Node]) -> Node:
        new = old if tuple(args) == old.args else node(old.op, *args, value=old.value)
        match old.op:
            case "sum":
                return chained(args[0], args[1])
            case "mean":
                return node("div", node("sum", *args), node("sum", ONE, args[1]))
            case "log" if args[0].op == "gamma":
                (u,) = args[0].args
                return where(
                    node("gt", u, ZERO) if ranges[u].low < 0 else None, node("lgamma", u), new
                )
            case "log":
                return tails.logarithm(args[0]) or new
            case "log1p" if args[0].op == "exp":
                return node("softplus", *args[0].args)
            case "log2" | "log10" if natural := tails.logarithm(args[0]):
                return node("div", natural, node("log", number(int(old.op[3:]))))
            case "div":
                return tails.quotient(args[0], args[1]) or new
            case "sub" if args[0] is ONE and args[1].op in ("sigmoid", "normcdf"):
                return node(args[1].op, neg(args[1].args[0]))
            case "pow":
                return _power(args[0], exact(args[1]), ranges, tails)
            case "where" if not doubts[args[0]] and (corner := as_corner(*args)):
                return corner
            case "where":  # A condition that is not real makes the result NaN, not `otherwise`.
                return where(doubt, NAN, new) if (doubt := doubts[args[0]]) else new
            case op if op in COMPARISONS or op in ("and", "or", "not"):
                doubts[new] = _doubt(new, doubts, ranges)
            case op if op in FUNCTIONS and not FUNCTIONS[op].arrays:
                return defined(op, args)
        return new

    return fold([root], rewrite)


def _doubt(test: Node, doubts: dict[Node, Node | None], ranges: Ranges) -> Node | None:
    """The condition under which `test` compares something that is not real."""
    if test.op in COMPARISONS:
        causes = [node("ne", side, side) for side in test.args if ranges[side].restricted]
    else:
        first, *rest = test.args
        reached = first if test.op == "and" else node("not", first)
        later = [node("and", reached, doubt) for arg in rest if (doubt := doubts[arg])]
        causes = [cause for cause in (doubts[first], *later) if cause]
    return reduce(lambda a, b: node("or", a, b), causes) if causes else None


def _power(base: Node, exponent: Node, ranges: Ranges, tails: Tails) -> Node:
    degree = whole(exponent)
    if degree and degree % 2 == 0 and base.op == "abs":
        base = base.args[0]
    if degree == 2 and base.op == "hypot":
        return node("add", *(node("pow", side, TWO) for side in base.args))
    negative = exponent.op == "number" and exponent.value < 0
    inverse = tails.quotient(ONE, base) if negative else None
    if inverse and (degree or inverse.op == "sigmoid"):
        return power(inverse, neg(exponent))
    plain = node("pow", base, exponent)
    # NaN^0 and 1^NaN are 1 in IEEE arithmetic.
    if ranges[exponent].holds_zero and ranges[base].restricted:
        plain = where(node("ne", base, base), NAN, plain)
    if ranges[exponent].restricted and ranges[base].low <= 1 <= ranges[base].high:
        plain = where(node("ne", exponent, exponent), NAN, plain)
    return plain
