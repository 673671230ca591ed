"""The partial derivatives of one operation: sympy's, unless its row gives a safer form."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from symgd.derive import algebra
from symgd.derive.algebra import div, exact, mul, power, sub
from symgd.derive.cones import slopes_of
from symgd.derive.ranges import Ranges, whole
from symgd.disk.files import cache_folder, write_atomically
from symgd.errors import SymgdError
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import ONE, TWO, ZERO, Node, node, number, substitute, variable, walk
from symgd.read import read_expressions
from symgd.version import VERSION

U, V = variable("u"), variable("v")

_TIDY: dict[str, Callable[..., Node]] = {"mul": mul, "div": div, "neg": algebra.neg}
_LEVEL_OFF = ("tanh", "atan", "erf", "erfc", "normcdf", "sigmoid")


class Link(NamedTuple):
    """One link of the chain rule: the slope with respect to `operand`, or 0 unless `guard`."""

    operand: Node
    slope: Node
    guard: Node | None = None
    steep: bool = False  # the slope is infinite where the operand is 0
    fades: bool = False  # the slope tends to 0 as the operand grows
    overflows: bool = False  # value and slope can overflow at an everyday operand


@cache
def sympy_slopes(op: str) -> tuple[Node, ...]:
    """sympy's partial derivatives of op(u) or op(u, v).

    They are kept on disk, because importing sympy takes longer than a whole run.
    """
    kept = cache_folder() / VERSION / f"{op}.rule"
    operands = (U, V)[: FUNCTIONS[op].arity if op in FUNCTIONS else 1 if op == "neg" else 2]
    with suppress(OSError, ValueError):  # A rule that is cut short or damaged is derived again.
        if len(slopes := _read(kept.read_text(encoding="utf-8"))) == len(operands):
            return slopes
    from symgd.derive.symbolic import to_sympy

    expression = to_sympy(node(op, *operands))
    text = ", ".join(str(expression.diff(to_sympy(operand))) for operand in operands)
    with suppress(SymgdError):
        write_atomically(kept, f"[{text}]")
    return _read(f"[{text}]")


def _read(text: str) -> tuple[Node, ...]:
    return tuple(read_expressions(text, known=("u", "v")))


@cache
def _definition(op: str) -> Node:
    return _read(FUNCTIONS[op].computed or FUNCTIONS[op].means)[0]


def defined(op: str, args: Sequence[Node]) -> Node:
    """A function that has no code of its own, in terms of those that have."""
    return substitute(_definition(op), dict(zip((U, V), args, strict=False)))


@cache
def _rule(op: str) -> tuple[tuple[Node, ...], list[Node]]:
    """An operation's slopes in u and v, and the nodes they are made of."""
    own = ("1/v", "-(u/v)/v") if op == "div" else FUNCTIONS[op].slopes if op in FUNCTIONS else ()
    slopes = _read(f"[{', '.join(own)}]") if own else sympy_slopes(op)
    return slopes, walk(slopes, skip=(U, V))


def links(each: Node, ranges: Ranges) -> list[Link]:
    """How `each` depends on its operands."""
    found = _links(each, ranges)
    if each.op in ("div", "pow", "exp", "expm1", "sinh", "cosh", *_LEVEL_OFF):
        u, v = ranges[each.args[0]], ranges[each.args[-1]]
        grows = each.op in ("sinh", "cosh") or (each.op in ("exp", "expm1") and u.high > 700)
        if each.op == "pow" and len(found) == 2:
            return [found[0], found[1]._replace(overflows=True, fades=True)]
        if each.op == "pow":
            return [found[0]._replace(fades=v.high < 0)]
        fades = each.op not in ("sinh", "cosh") and (u.low < -700 or not grows)
        return [*found[:-1], found[-1]._replace(fades=fades, overflows=grows)]
    return found


def _links(each: Node, ranges: Ranges) -> list[Link]:
    u, v = (*each.args, ZERO)[:2]
    match each.op:
        case "frozen" | "largest":
            return []
        case "sum":
            return [Link(u, ONE)]
        case "where":
            return [Link(v, ONE, u), Link(each.args[2], ONE, node("not", u))]
        case "max" | "min":
            lead = node("sign", sub(u, v) if each.op == "max" else sub(v, u))
            return [
                Link(u, node("div", node("add", ONE, lead), TWO), node("gt", lead, number(-1))),
                Link(v, node("div", node("sub", ONE, lead), TWO), node("lt", lead, ONE)),
            ]
        case "hypot":
            guard = _nonzero(each, ranges)
            return [Link(u, div(u, each), guard), Link(v, div(v, each), guard)]
        case "magnitude":
            return [Link(part, slope) for part, slope in slopes_of(each)]
        case "polygamma":
            return [Link(v, node("polygamma", number(u.value + 1), v))]
        case "pow":
            return _power_links(each, ranges)
    slopes, parts = _rule(each.op)
    made = {U: u, V: v}
    for part in parts:
        args = [made[arg] for arg in part.args]
        if part.op == each.op and part.args == (U, V)[: len(args)]:
            made[part] = each
        elif part.op in _TIDY:
            made[part] = _TIDY[part.op](*args)
        elif part.op in FUNCTIONS and not FUNCTIONS[part.op].arrays:
            made[part] = defined(part.op, args)
        else:
            made[part] = node(part.op, *args, value=part.value)
    if each.op in ("sqrt", "cbrt"):
        return [_root_link(u, made[slopes[0]], ranges)]
    return [Link(arg, made[slope]) for arg, slope in zip(each.args, slopes, strict=True)]


def _nonzero(each: Node, ranges: Ranges) -> Node | None:
    return node("ne", each, ZERO) if ranges[each].holds_zero else None


def _root_link(base: Node, slope: Node, ranges: Ranges) -> Link:
    """A base that cannot go below 0 has a kink there, as a norm has, and the slope is 0."""
    if ranges[base].low == 0:
        return Link(base, slope, _nonzero(base, ranges))
    return Link(base, slope, steep=ranges[base].holds_zero)


def _power_links(each: Node, ranges: Ranges) -> list[Link]:
    base, exponent = each.args[0], exact(each.args[1])
    degree = {"sqrt": 2, "cbrt": 3}.get(base.op)
    if degree and (whole(exponent) or 0) >= degree:  # Smooth at 0, though the root is not.
        slope = power(base, number(exponent.value - degree))
        return [Link(base.args[0], mul(number(exponent.value / degree), slope))]
    slope = each.args[0] if exponent is TWO else power(base, sub(exponent, ONE))
    slope = mul(exponent, slope)
    if exponent.op == "number":
        return [_root_link(base, slope, ranges) if 0 < exponent.value < 1 else Link(base, slope)]
    if not ranges[base].holds_zero:
        return [Link(base, slope), Link(exponent, mul(each, node("log", base)))]
    guard = node("ne", base, ZERO)
    growth = Link(exponent, mul(each, node("log", base)), guard)
    if ranges[base].low == 0 and base.op != "max":
        return [Link(base, slope, guard), growth]
    unless_flat = _nonzero(exponent, ranges)
    return [Link(base, slope, unless_flat and node("or", guard, unless_flat)), growth]
