"""Arithmetic on nodes that drops zeros and ones and gathers modest constant factors.

Nothing else is rearranged, so nothing here can cost accuracy or range.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from symgd.formula.graph import ONE, ZERO, Node, node, number

Factor = int | Fraction  # Whole factors stay ints, which are far quicker.


def _modest(value: Factor) -> bool:
    return value.numerator.bit_length() <= 50 and value.denominator.bit_length() <= 50


def _factor(literal: Node) -> Factor:
    value: Fraction = literal.value
    return value.numerator if value.denominator == 1 else value


def split(term: Node) -> tuple[Factor, Node]:
    """A term as a constant factor and the rest."""
    if term.op == "number":
        return (_factor(term), ONE) if _modest(term.value) else (1, term)
    if term.op == "neg":
        return -1, term.args[0]
    if term.op in ("mul", "div"):
        left, right = term.args
        if left.op == "number" and _modest(left.value):
            return _factor(left), right if term.op == "mul" else node("div", ONE, right)
        if left.op == "neg":
            return -1, node(term.op, left.args[0], right)
        if left.op == "mul" and left.args[0].op == "number" and _modest(left.args[0].value):
            return _factor(left.args[0]), node(term.op, left.args[1], right)
    return 1, term


def scale(factor: Factor, rest: Node) -> Node:
    if factor == 1:
        return rest
    if rest is ONE or not factor:
        return number(factor)
    head, *tail = rest.args if rest.op in ("mul", "div") else (rest,)
    if head is ONE:
        head = number(factor)
    elif factor == -1:
        head = head.args[0] if head.op == "neg" else node("neg", head)
    else:
        head = node("mul", number(factor), head)
    return node(rest.op, head, *tail) if tail else head


def neg(a: Node) -> Node:
    factor, rest = split(a)
    return scale(-factor, rest)


def add(a: Node, b: Node) -> Node:
    if a is ZERO or b is ZERO:
        return b if a is ZERO else a
    if a.op == b.op == "number" and _modest(a.value + b.value):
        return number(a.value + b.value)
    if a is b:
        return mul(number(2), a)
    factor, rest = split(b)
    return node("sub", a, scale(-factor, rest)) if factor < 0 else node("add", a, b)


def sub(a: Node, b: Node) -> Node:
    return add(a, neg(b))


def mul(a: Node, b: Node) -> Node:
    if a is ONE or b is ONE:
        return b if a is ONE else a
    (p, left), (q, right) = split(a), split(b)
    if not _modest(factor := p * q):
        return node("mul", a, b)
    if left is ONE or right is ONE:
        return scale(factor, right if left is ONE else left)
    if right.op == "div" and right.args[0] is ONE:
        return scale(factor, node("div", left, right.args[1]))
    if left.op == "div" and left.args[0] is ONE:
        return scale(factor, node("div", right, left.args[1]))
    return scale(factor, node("mul", left, right))


def div(a: Node, b: Node) -> Node:
    if b.op == "number" and b.value and _modest(b.value):
        return mul(a, number(1 / b.value))
    factor, rest = split(a)
    return scale(factor, node("div", rest, b))


def power(base: Node, exponent: Node) -> Node:
    if exponent is ZERO or exponent is ONE:
        return ONE if exponent is ZERO else base
    return node("pow", base, exponent)


def where(condition: Node | None, then: Node, otherwise: Node = ZERO) -> Node:
    if condition is None or then is otherwise:
        return then
    if condition.op == "not":
        return node("where", condition.args[0], otherwise, then)
    return node("where", condition, then, otherwise)


def total(term: Node, index: Node) -> Node:
    """The sum of `term` over `index`, with what does not vary taken outside."""
    if index not in term.indices:
        return mul(term, node("sum", ONE, index))
    factor, rest = split(term)
    if rest.op in ("mul", "div") and index not in rest.args[1].indices:
        return scale(factor, node(rest.op, node("sum", rest.args[0], index), rest.args[1]))
    if rest.op == "mul" and index not in rest.args[0].indices:
        return scale(factor, node("mul", rest.args[0], node("sum", rest.args[1], index)))
    return scale(factor, node("sum", rest, index))


def grand_total(term: Node, indices: Sequence[Node]) -> Node:
    """The sum over several indices, each of which comes after any that it depends on."""
    return reduce(total, reversed(indices), term)


def exact(term: Node) -> Node:
    """A signed fraction such as -(1/2) as one number, and anything else unchanged."""
    if term.op not in ("neg", "div"):
        return term
    sign, body = (-1, term.args[0]) if term.op == "neg" else (1, term)
    top, bottom = body.args if body.op == "div" else (body, ONE)
    if top.op == "neg":
        sign, top = -sign, top.args[0]
    if top.op == bottom.op == "number" and bottom.value and _modest(top.value / bottom.value):
        return number(sign * top.value / bottom.value)
    return term
