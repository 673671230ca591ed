"""Rewrite a formula, keeping its value and domain, so that it survives far out in the tails.

The result holds no `mean`, and no function that is only a name for its definition.
"""

from functools import cache, reduce
from typing import NamedTuple

from symgd.derive.algebra import div, exact, mul, neg, power, sub, where
from symgd.derive.ranges import Ranges, whole
from symgd.derive.rules import U, V
from symgd.functions import FUNCTIONS
from symgd.graph import COMPARISONS, ONE, TWO, ZERO, Node, fold, node, number, substitute
from symgd.read import read_expressions

NAN = node("div", ZERO, ZERO)
MOST_TERMS = 10_000


class Term(NamedTuple):
    """factor*exp(exponent), or its sum `over` an index. A constant has the exponent 0."""

    factor: Node
    exponent: Node
    over: Node | None = None


def stabilise(root: Node) -> Node:
    return stabilise_all(root)[root]


def stabilise_all(root: Node) -> dict[Node, Node]:
    """What each node under `root` becomes."""
    ranges = Ranges()
    doubts: dict[Node, Node | None] = {}

    def rewrite(old: Node, args: list[Node]) -> Node:
        new = old if tuple(args) == old.args else node(old.op, *args, value=old.value)
        match old.op:
            case "mean":
                return node("div", node("sum", *args), node("sum", ONE, args[1]))
            case "log":
                return _logarithm(args[0]) or new
            case "log1p" if args[0].op == "exp":
                return node("softplus", *args[0].args)
            case "log2" | "log10" if natural := _logarithm(args[0]):
                return node("div", natural, node("log", number(int(old.op[3:]))))
            case "div":
                return _quotient(args[0], args[1]) or new
            case "sub" if args[0] is ONE and args[1].op == "sigmoid":
                return node("sigmoid", neg(args[1].args[0]))
            case "pow":
                return _power(args[0], exact(args[1]), ranges)
            case "where":  # A condition that is not real makes the result NaN, not `otherwise`.
                return where(doubt, NAN, new) if (doubt := doubts[args[0]]) else new
            case op if op in COMPARISONS or op in ("and", "or", "not"):
                doubts[new] = _doubt(new, doubts, ranges)
            case op if op in FUNCTIONS and not FUNCTIONS[op].arrays:
                return substitute(_definition(op), dict(zip((U, V), args, strict=False)))
        return new

    return fold([root], rewrite)


@cache
def _definition(op: str) -> Node:
    return read_expressions(FUNCTIONS[op].means, known=("u", "v"))[0]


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


def _power(base: Node, exponent: Node, ranges: Ranges) -> Node:
    degree = whole(exponent)
    if degree and degree % 2 == 0 and base.op == "abs":
        base = base.args[0]
    if degree == 2 and base.op == "hypot":
        return node("add", *(node("pow", side, TWO) for side in base.args))
    if exponent.op == "number" and exponent.value < 0 and (inverse := _quotient(ONE, base)):
        return (
            power(inverse, neg(exponent))
            if degree or inverse.op == "sigmoid"
            else node("pow", base, exponent)
        )
    plain = node("pow", base, exponent)
    # NaN^0 and 1^NaN are 1 in IEEE arithmetic.
    if ranges[exponent].holds_zero and ranges[base].restricted:
        plain = where(node("ne", base, base), NAN, plain)
    if ranges[exponent].restricted and ranges[base].low <= 1 <= ranges[base].high:
        plain = where(node("ne", exponent, exponent), NAN, plain)
    return plain


def _term(each: Node, depth: int = 4) -> Term | None:
    """`each` as a multiple of one exponential, if it is one."""
    if each.op == "exp":
        return Term(ONE, each.args[0])
    if not depth or each.op not in ("mul", "div", "neg", "sum"):
        return None
    if term := _term(each.args[0], depth - 1):
        if each.op == "sum":
            plain = not term.over and term.exponent.loop is each.args[1]
            return term._replace(over=each.args[1]) if plain else None
        return term._replace(factor=_apply(each, term.factor))
    if each.op == "mul" and (term := _term(each.args[1], depth - 1)):
        return term._replace(factor=mul(each.args[0], term.factor))
    return None


def _apply(each: Node, first: Node) -> Node:
    return (
        neg(first) if each.op == "neg" else (mul if each.op == "mul" else div)(first, each.args[1])
    )


def _terms(each: Node) -> list[Term]:
    """`each` as a sum of exponentials and constants, or nothing."""
    terms: list[Term] = []
    pending = [(each, False)]
    while pending:
        part, negated = pending.pop()
        if part.op in ("add", "sub"):
            pending += [(part.args[1], negated != (part.op == "sub")), (part.args[0], negated)]
            continue
        term = Term(part, ZERO) if part.op in ("number", "param") else _term(part)
        if (
            not term
            or len(terms) > MOST_TERMS
            or (term.over and term.factor.loop is not term.over and term.factor.loop)
        ):
            return []
        terms.append(term._replace(factor=neg(term.factor)) if negated else term)
    return terms if any(term.exponent is not ZERO for term in terms) else []


def _peak(terms: list[Term]) -> Node:
    """The largest exponent. Dividing by its exponential changes no result, so it has no slope."""
    tops = [node("largest", t.exponent, t.over) if t.over else t.exponent for t in terms]
    return node("frozen", reduce(lambda a, b: node("max", a, b), dict.fromkeys(tops)))


def _lowered(terms: list[Term], peak: Node) -> Node:
    """The sum of the terms, divided by exp(peak)."""
    parts = []
    for factor, exponent, index in terms:
        part = mul(factor, node("exp", sub(exponent, peak)))
        parts.append(node("sum", part, index) if index else part)
    return reduce(lambda a, b: node("add", a, b), parts)


def _pair(terms: list[Term]) -> tuple[Node, Node] | None:
    """The a and b of exp(a) + exp(b)."""
    if len(terms) == 2 and all(term.factor is ONE and not term.over for term in terms):
        return terms[0].exponent, terms[1].exponent
    return None


def _logarithm(argument: Node) -> Node | None:
    if argument.op == "cosh":
        return node("logcosh", *argument.args)
    if argument.op == "sigmoid":
        return node("neg", node("softplus", neg(argument.args[0])))
    if argument.op in ("mul", "div"):  # A positive constant factor comes out.
        for factor, rest in (argument.args[::-1], argument.args)[: 1 + (argument.op == "mul")]:
            if rest.op in ("add", "sigmoid", "cosh") and _positive(exact(factor)):
                inner = _logarithm(rest)
                return inner and node(
                    "add" if argument.op == "mul" else "sub", inner, node("log", factor)
                )
    terms = _terms(argument)
    if (pair := _pair(terms)) and ZERO in pair:
        return node("softplus", pair[pair[0] is ZERO])
    if len(terms) == 1 and not terms[0].over:
        factor, exponent, _ = terms[0]
        return exponent if factor is ONE else node("add", exponent, node("log", factor))
    if not terms:
        return None
    peak = _peak(terms)
    return node("add", peak, node("log", _lowered(terms, peak)))


def _positive(each: Node) -> bool:
    return each.op == "number" and each.value > 0


def _quotient(top: Node, bottom: Node) -> Node | None:
    degree = (whole(bottom.args[1]) or 0) if bottom.op == "pow" else 1
    below = _terms(bottom.args[0] if bottom.op == "pow" else bottom)
    if degree < 1 or not below or (len(below) == 1 and not below[0].over):
        return None
    above = _terms(top) or [Term(top, ZERO)]
    if pair := _pair(below):
        for a, b in (pair, pair[::-1]):
            share = node("sigmoid", sub(a, b))  # exp(a)/(exp(a) + exp(b))
            if len(above) == 1 and above[0][1:] == (a, None):
                if degree == 1 or a is ZERO:
                    return mul(above[0].factor, power(share, number(degree)))
                if b is ZERO:
                    rest = power(node("sigmoid", neg(a)), number(degree - 1))
                    return mul(above[0].factor, mul(share, rest))
            if (
                degree == 1
                and set(above) == {Term(ONE, a), Term(number(-1), b)}
                and len(above) == 2
            ):
                return node("tanh", a if b is neg(a) else div(sub(a, b), TWO))
    peak = _peak(below)
    exponent = number(degree)
    return node("div", _lowered(above, mul(exponent, peak)), power(_lowered(below, peak), exponent))
