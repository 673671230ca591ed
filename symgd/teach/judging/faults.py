"""The rules of differentiation as students misremember them."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from symgd.derive.algebra import add, exact, mul, neg, power, sub
from symgd.formula.graph import ONE, TWO, ZERO, Node, node, number
from symgd.teach.working.textbook import E, Slope, filled, names_in, outer_slope, over, slopes

# Functions whose derivatives are taken for one another.
_LOOKALIKES = (
    ("sin", "cos", "tan", "sec", "csc", "cot"),
    ("asin", "atan", "atanh", "asinh", "acosh", "tan"),
    ("sinh", "sin"),
    ("cosh", "cos"),
    ("tanh", "tan"),
)


Slips = list[tuple[str, Node]]  # how a rule went wrong, and what it gave


class Fault(NamedTuple):
    name: str
    says: str  # may mention the {whole} operation and its operands {u} and {v}
    result: Node
    rare: bool = False  # named only when no common one fits


def faults(each: Node, d: Slope, x: Node) -> Iterator[Fault]:
    """Wrong derivatives of one operation, given the right ones of its operands."""
    if each.op in ("add", "sub"):
        yield from _sum(each, d)
    elif each.op == "mul":
        yield from _product(each, d)
    elif each.op == "div":
        yield from _quotient(each, d)
    elif each.op == "pow" or len(each.args) == 1 and each.op != "neg":
        if each.op in ("pow", "sqrt", "cbrt", "exp"):
            yield from _power(each, d)
        yield from _function(each, d, x)
    if each.op not in ("add", "sub"):
        yield Fault("sign", "The derivative of {whole} has the wrong sign.", neg(d(each)))
        says = "{whole} was copied, not differentiated."
        yield Fault("not-differentiated", says, each, rare=True)


def _sum(each: Node, d: Slope) -> Iterator[Fault]:
    (u, v), join = each.args, add if each.op == "add" else sub
    for label, term in (("{u}", u), ("{v}", v)):

        def instead(slope: Node, first: bool = label == "{u}") -> Node:
            return join(slope, d(v)) if first else join(d(u), slope)

        if d(term) is not ZERO:
            yield Fault("missing-term", f"The derivative of {label} is missing.", instead(ZERO))
            says = f"The derivative of {label} has the wrong sign."
            yield Fault("sign", says, instead(neg(d(term))))
            says = f"{label} was copied, not differentiated."
            yield Fault("not-differentiated", says, instead(term))
        else:
            name = "wrong-variable" if names_in([term]) else "constant-term"
            says = f"{label} is constant here, so its derivative is 0."
            yield Fault(name, says, instead(term))


def _product(each: Node, d: Slope) -> Iterator[Fault]:
    u, v = each.args
    du, dv = d(u), d(v)
    if du is ZERO or dv is ZERO:
        label, factor, slope = ("{u}", u, dv) if du is ZERO else ("{v}", v, du)
        says = f"In {{whole}}, {label} is a constant factor, which stays."
        yield Fault("constant-factor", says, slope)
        if names_in([factor]):
            yield Fault("wrong-variable", says, slope)
        yield Fault(
            "product-rule", says + " Its own derivative is 0.", add(d(each), v if du is ZERO else u)
        )
        return
    first, second = mul(du, v), mul(u, dv)
    common = [
        ("the derivatives of the factors were multiplied", mul(du, dv)),
        ("the derivatives of the factors were added", add(du, dv)),
        ("the two terms were subtracted", sub(first, second)),
        ("the two terms were subtracted", sub(second, first)),
    ]
    rare = [
        ("the two terms were multiplied", mul(first, second)),
        ("each factor was paired with its own derivative", add(mul(u, du), mul(v, dv))),
        ("the two derivatives were put in one term", add(mul(du, dv), each)),
    ]
    yield from _listed("product-rule", common, rare, " The rule is (uv)' = u'v + uv'.")
    for label, result in (("{u}", first), ("{v}", second)):
        says = f"In {{whole}}, only {label} was differentiated. The rule is (uv)' = u'v + uv'."
        yield Fault("product-rule", says, result)
        yield Fault("missing-term", says, result)


def _quotient(each: Node, d: Slope) -> Iterator[Fault]:
    u, v = each.args
    du, dv = d(u), d(v)
    if dv is ZERO:
        yield Fault("constant-factor", "In {whole}, the division by {v} stays.", du)
        return
    first, second, square = mul(du, v), mul(u, dv), power(v, TWO)
    top = sub(first, second)
    common = [
        ("the denominator was not squared", over(top, v)),
        ("top and bottom were differentiated separately", over(u if du is ZERO else du, dv)),
    ]
    rare = [
        ("the denominator is missing", top),
        ("the denominator was differentiated too", over(top, power(dv, TWO))),
        ("the denominator was differentiated too", over(top, dv)),
        ("the numerator was squared in place of the denominator", over(top, power(u, TWO))),
    ]
    recall = " The rule is (u/v)' = (u'v - uv')/v^2."
    if du is not ZERO:
        halves = [
            ("only {u} was differentiated", over(du, v)),
            ("only {v} was differentiated", over(neg(second), square)),
        ]
        common += [
            ("the terms of the numerator are reversed", over(sub(second, first), square)),
            ("the terms of the numerator were added", over(add(first, second), square)),
            *halves,
        ]
        rare.append(("the product rule was used", add(first, second)))
        yield from _listed("missing-term", halves, [], recall)
    yield from _listed("quotient-rule", common, rare, recall)
    if dv is not ONE:
        says = "In {whole}, the inner derivative, that of {v}, is missing."
        yield Fault("chain-rule", says, over(sub(first, u), square))
    if du is ZERO:  # A negative power.
        base, n = _as_power(v) or (v, ONE)
        if d(n) is ZERO:
            yield from _constant_power(base, neg(n), mul(u, d(base)))
        says = "{whole} was integrated, not differentiated."
        yield Fault("integrated", says, mul(u, node("log", node("abs", v))))


def _as_power(each: Node) -> tuple[Node, Node] | None:
    if each.op in ("sqrt", "cbrt"):
        return each.args[0], number(Fraction(1, 2 if each.op == "sqrt" else 3))
    if each.op == "exp":
        return E, each.args[0]
    return (each.args[0], exact(each.args[1])) if each.op == "pow" else None


def _power(each: Node, d: Slope) -> Iterator[Fault]:
    base, n = _as_power(each) or (each, ONE)
    if d(n) is ZERO:
        yield from _constant_power(base, n, d(base))
        if n.op != "number":
            says = "In {whole}, the base varies and the exponent does not: use the power rule."
            yield Fault("power-rule", says, mul(mul(each, node("log", base)), d(base)))
        return
    lowered, grown = mul(n, power(base, sub(n, ONE))), mul(each, d(n))
    says = "The power rule does not hold for {whole}, whose exponent varies."
    for factor in dict.fromkeys((ONE, d(n), d(base))):
        if factor is not ZERO:
            yield Fault("power-rule", says, mul(lowered, factor))
    yield Fault("power-rule", says, mul(d(n), power(base, sub(n, ONE))))
    if d(base) is not ZERO:
        says = "In {whole}, the base varies as well as the exponent."
        yield Fault("power-rule", says, mul(grown, node("log", base)))
    elif base is not E:
        says = "The derivative of {whole} needs a factor log({u})."
        yield Fault("exponential-rule", says, grown)
        yield Fault("exponential-rule", says, over(grown, node("log", base)))


def _constant_power(base: Node, n: Node, inner: Node) -> Iterator[Fault]:
    less, more = sub(n, ONE), add(n, ONE)
    common = [
        ("the exponent was not lowered", mul(n, power(base, n))),
        ("the exponent was not brought down", power(base, less)),
        ("the exponent went up by 1, not down", mul(n, power(base, more))),
    ]
    rare = [
        ("the new exponent was brought down, not the old", mul(less, power(base, less))),
        ("the exponent went down by 2", mul(n, power(base, sub(n, TWO)))),
        ("the power was dropped", mul(n, base)),
    ]
    for fault in _listed("power-rule", common, rare, " The rule is (u^n)' = n u^(n-1) u'."):
        yield fault._replace(result=mul(fault.result, inner))
    if more is not ZERO:
        says = "{whole} was integrated, not differentiated."
        yield Fault("integrated", says, over(power(base, more), more))


def _function(each: Node, d: Slope, x: Node) -> Iterator[Fault]:
    inner, label = each.args[0], "{u}"
    if each.op == "pow" and d(each.args[1]) is not ZERO:
        if d(inner) is not ZERO:
            return
        inner, label = each.args[1], "{v}"
    slope = d(inner)

    def at(place: Node) -> Node:
        return node(each.op, *(place if arg is inner else arg for arg in each.args))

    def outer(place: Node) -> Node:
        if label == "{u}":
            return outer_slope(each, place)
        return mul(at(place), node("log", each.args[0]))

    for other in {op: 0 for group in _LOOKALIKES if each.op in group for op in group}:
        if other != each.op:
            says = f"{{whole}} was given the derivative of {other}."
            result = mul(filled(slopes(other)[0], inner), slope)
            yield Fault("wrong-function", says, result, rare=True)
    if inner is x:
        return
    swapped = f"{label} was replaced by its derivative"
    common = [
        (f"the inner derivative, that of {label}, is missing", outer(inner)),
        (swapped, outer(slope)),
    ]
    rare = [
        (f"only the inner function {label} was differentiated", mul(each, slope)),
        (f"only the inner function {label} was differentiated", slope),
        (swapped, at(slope)),
        (swapped, mul(outer(slope), slope)),
        (f"the outer derivative lost its argument {label}", mul(outer(x), slope)),
        (f"the outer derivative lost its argument {label}", outer(x)),
        (f"the derivative of {label} was added, not multiplied", add(outer(inner), slope)),
        (f"the derivative of {label} divides, where it should multiply", over(outer(inner), slope)),
        (f"the factor is {label} itself, not its derivative", mul(outer(inner), inner)),
        (f"the derivative of {label} was used twice", mul(d(each), slope)),
    ]
    yield from _listed("chain-rule", common, rare)


def _listed(name: str, common: Slips, rare: Slips, recall: str = "") -> Iterator[Fault]:
    for k, (how, result) in enumerate(common + rare):
        yield Fault(name, f"In {{whole}}, {how}.{recall}", result, rare=k >= len(common))
