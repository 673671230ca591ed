"""The rules of differentiation as a textbook states them, applied from the outside in."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from symgd.derive.algebra import add, exact, mul, neg, power, sub, where
from symgd.derive.ranges import Ranges
from symgd.derive.rules import sympy_slopes
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import COMPARISONS, ONE, TWO, ZERO, Node, node, substitute, walk
from symgd.teach.arithmetic.evaluate import U, V, in_u_and_v

Slope = Callable[[Node], Node]  # gives the derivative of an operand, which is ZERO for a constant

CONDITIONS = (*COMPARISONS, "and", "or", "not")
E = node("constant", value="e")

# Where a textbook's form is neither sympy's nor the row's.
_CUSTOMARY = {
    "tan": ("sec(u)^2",),
    "sec": ("sec(u)*tan(u)",),
    "csc": ("-csc(u)*cot(u)",),
    "cot": ("-csc(u)^2",),
    "acosh": ("1/sqrt(u^2 - 1)",),
    "invmills": ("-invmills(u)*(u + invmills(u))",),
    "sigmoid": ("sigmoid(u)*(1 - sigmoid(u))",),
    "hypot": ("u/hypot(u, v)", "v/hypot(u, v)"),
}
# Their rows are written for floats, and sympy has the familiar form.
_FAMILIAR = ("asin", "acos", "atan", "atan2", "tanh", "asinh", "atanh")


class Rule(NamedTuple):
    name: str
    result: Node
    inner: Node | None = None  # for the chain rule


@cache
def slopes(op: str) -> tuple[Node, ...]:
    """A function's partial derivatives, in u and v."""
    row = FUNCTIONS[op]
    if op in _CUSTOMARY:
        return tuple(map(in_u_and_v, _CUSTOMARY[op]))
    if row.slopes and op not in _FAMILIAR:
        return tuple(map(in_u_and_v, row.slopes))
    if row.means:
        return tuple(derivative(in_u_and_v(row.means), x) for x in (U, V)[: row.arity])
    return sympy_slopes(op)


@lru_cache(1024)
def filled(template: Node, *operands: Node) -> Node:
    """A graph in u and v, with the operands in their place."""
    return substitute(template, dict(zip((U, V), operands, strict=False)))


def outer_slope(each: Node, inner: Node) -> Node:
    """The derivative of a function or a constant power, taken at `inner`."""
    if each.op != "pow":
        return filled(slopes(each.op)[0], inner)
    exponent = exact(each.args[1])
    return mul(exponent, power(inner, sub(exponent, ONE)))


def over(top: Node, bottom: Node) -> Node:
    return top if top is ZERO else node("div", top, bottom)


def chained(outer: Node, inner: Node) -> Node:
    """Where the inner function is flat, the outer one need have no slope."""
    if inner.op == "where" and ZERO in inner.args:
        return where(inner.args[0], *(mul(outer, branch) for branch in inner.args[1:]))
    return mul(outer, inner)


def rule(each: Node, d: Slope) -> Rule:
    """The derivative of one operation, in terms of the derivatives of its operands."""
    if each.op == "where":
        condition, a, b = each.args
        if _is_a_point(condition, d, "eq", "and") or _is_a_point(condition, d, "ne", "or"):
            return Rule("away from the one point", d(b if condition.op in ("eq", "and") else a))
        return Rule("each case on its own", where(condition, d(a), d(b)))
    u, v = (*each.args, ZERO)[:2]
    du, dv = d(u), d(v)
    match each.op:
        case "add":
            return Rule("sum rule", add(du, dv))
        case "sub":
            return Rule("sum rule", sub(du, dv))
        case "neg":
            return Rule("constant multiple rule", neg(du))
        case "mul" if du is ZERO or dv is ZERO:
            return Rule("constant multiple rule", mul(u, dv) if du is ZERO else mul(v, du))
        case "mul":
            return Rule("product rule", add(mul(du, v), mul(u, dv)))
        case "div" if dv is ZERO:
            return Rule("constant multiple rule", over(du, v))
        case "div":
            return Rule("quotient rule", over(sub(mul(du, v), mul(u, dv)), power(v, TWO)))
        case "max" | "min":
            u, v, du, dv = (v, u, dv, du) if du is ZERO else (u, v, du, dv)
            wins = node("gt" if each.op == "max" else "lt", u, v)
            return Rule("each case on its own", where(wins, du, dv))
        case "polygamma":
            return _chain("derivative of polygamma", node("polygamma", add(u, ONE), v), v, dv)
        case "fmax" | "fmin":
            both = rule(node(each.op[1:], u, v), d)
            for side, other in ((v, du), (u, dv)):
                if Ranges()[side].restricted:
                    both = both._replace(result=where(node("ne", side, side), other, both.result))
            return both
        case "pow" if dv is ZERO:
            return _chain("power rule", outer_slope(each, u), u, du)
        case "pow" if du is ZERO:
            return _chain("exponential rule", each if u is E else mul(each, node("log", u)), v, dv)
        case "pow":
            growth = add(mul(dv, node("log", u)), over(mul(v, du), u))
            return Rule("logarithmic differentiation", mul(each, growth))
    if len(each.args) == 1:
        return _chain(f"derivative of {each.op}", outer_slope(each, u), u, du)
    first, second = (filled(slope, u, v) for slope in slopes(each.op))
    return Rule(f"chain rule for {each.op}", add(chained(first, du), chained(second, dv)))


def _is_a_point(condition: Node, d: Slope, sign: str, join: str) -> bool:
    """Does it single out one value, as x == 0 does? The case for that says nothing of the slope."""
    if condition.op == join:
        return any(_is_a_point(part, d, sign, join) for part in condition.args)
    moving = [side for side in condition.args if d(side) is not ZERO]
    return condition.op == sign and [side.op for side in moving] == ["variable"]


def _chain(name: str, outer: Node, inner: Node, slope: Node) -> Rule:
    return Rule(name, chained(outer, slope), None if inner.op == "variable" else inner)


def derivatives(
    nodes: Iterable[Node], known: dict[Node, Node], by: Callable[[Node, Slope], Rule] = rule
) -> dict[Node, Node]:
    """Add the derivative of each of the nodes, which are in walking order, that is not constant.

    `known` starts with the derivatives of the variables.
    """

    def d(operand: Node) -> Node:
        return known.get(operand, ZERO)

    for each in nodes:
        if each.op not in CONDITIONS and any(arg in known for arg in each.args):
            known[each] = by(each, d).result
    return known


def derivative(root: Node, x: Node) -> Node:
    return derivatives(walk([root]), {x: ONE}).get(root, ZERO)


def terms(root: Node) -> list[tuple[int, Node]]:
    """The terms of a - b + c, each with its sign."""
    found = []
    while root.op in ("add", "sub"):
        found.append((1 if root.op == "add" else -1, root.args[1]))
        root = root.args[0]
    return [(1, root), *reversed(found)]


def total(parts: Iterable[tuple[int, Node]]) -> Node:
    """The sum of signed terms."""
    result = ZERO
    for sign, term in parts:
        result = (add if sign > 0 else sub)(result, term)
    return result


def names_in(roots: Iterable[Node]) -> list[str]:
    return [each.value for each in walk(roots) if each.op == "variable"]
