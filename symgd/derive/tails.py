"""Logarithms and quotients of sums of exponentials, in forms that do not overflow."""

from functools import reduce
from typing import NamedTuple

from symgd.derive.algebra import add, div, exact, mul, neg, power, sub
from symgd.derive.ranges import whole
from symgd.formula.graph import ONE, TWO, ZERO, Node, node, number

_NORMAL = ("normcdf", "erfc")  # Their logarithms are known, so they count as exponentials.


class Term(NamedTuple):
    """factor*exp(exponent), or its sum `over` an index. A constant has the exponent 0."""

    factor: Node
    exponent: Node
    over: Node | None = None


class Tails:
    """Each method gives the safer form, or None where it knows none.

    Sums that overlap heavily could swell the formula, so once `budget` parts have been looked
    at, only short sums are.
    """

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.sums: dict[Node, list[Term]] = {}
        self.shifts: dict[Node, tuple[Node, Node]] = {}

    def logarithm(self, argument: Node) -> Node | None:
        if argument.op == "cosh":
            return node("logcosh", *argument.args)
        if argument.op == "sigmoid":
            return node("neg", node("softplus", neg(argument.args[0])))
        if argument.op in ("mul", "div"):  # A positive constant factor comes out.
            rest, factor = argument.args
            if argument.op == "mul" and _positive(rest):
                rest, factor = factor, rest
            if rest.op in ("add", "sigmoid", "cosh") and _positive(factor):
                inner, op = self.logarithm(rest), "add" if argument.op == "mul" else "sub"
                return inner and node(op, inner, node("log", factor))
        if argument.op == "div" and (share := self._log_share(*argument.args)):
            return share
        terms = self.terms(argument)
        if not terms:
            return None
        if (pair := _pair(terms)) and ZERO in pair:
            return node("softplus", pair[pair[0] is ZERO])
        if len(terms) == 1 and not terms[0].over:
            factor, exponent, _ = terms[0]
            return exponent if factor is ONE else node("add", exponent, node("log", factor))
        peak, lowered = self.shifted(argument)
        return node("add", peak, node("log", lowered))

    def _log_share(self, top: Node, bottom: Node) -> Node | None:
        """The logarithm of a softmax, which `quotient` has already lowered by its peak."""
        lowered = top.op == "exp" and top.args[0].op == "sub" and top.args[0].args[1].op == "frozen"
        return node("sub", top.args[0], node("log", bottom)) if lowered else None

    def quotient(self, top: Node, bottom: Node) -> Node | None:
        degree = (whole(bottom.args[1]) or 0) if bottom.op == "pow" else 1
        base = bottom.args[0] if bottom.op == "pow" else bottom
        below = self.terms(base)
        if bottom.op in _NORMAL and (term := _term(top)) and not term.over:
            ratio = node("exp", sub(term.exponent, below[0].exponent))
            return mul(div(term.factor, below[0].factor), ratio)
        if degree < 1 or not below or (len(below) == 1 and not below[0].over):
            return None
        above = self.terms(top) or [Term(top, ZERO)]
        if pair := _pair(below):
            for a, b in (pair, pair[::-1]):
                if named := _logistic(above, a, b, degree):
                    return named
        self.budget -= len(above)
        peak, lowered = self.shifted(base)
        exponent = number(degree)
        return node("div", _lowered(above, mul(exponent, peak)), power(lowered, exponent))

    def shifted(self, total: Node) -> tuple[Node, Node]:
        """The largest exponent, and the sum divided by its exponential.

        Which exponent is chosen changes no result, so it is frozen: it has no slope.
        """
        if total not in self.shifts:
            terms = self.sums[total]
            tops = (node("largest", t.exponent, t.over) if t.over else t.exponent for t in terms)
            peak = node("frozen", reduce(lambda a, b: node("max", a, b), dict.fromkeys(tops)))
            self.shifts[total] = peak, _lowered(terms, peak)
        return self.shifts[total]

    def terms(self, total: Node) -> list[Term]:
        """`total` as a sum of exponentials and constants, or nothing."""
        if total not in self.sums:
            self.sums[total] = self._flattened(total)
        return self.sums[total]

    def _flattened(self, total: Node) -> list[Term]:
        terms = []
        pending = [(total, False)]
        for _ in range(max(self.budget // 4, 16)):
            if not pending:
                break
            self.budget -= 1
            part, negated = pending.pop()
            if part.op in ("add", "sub"):
                pending += [(part.args[0], negated), (part.args[1], negated != (part.op == "sub"))]
            elif term := Term(part, ZERO) if part.op in ("number", "param") else _term(part):
                terms.append(term._replace(factor=neg(term.factor)) if negated else term)
            else:
                return []
        return terms[::-1] if not pending and any(t.exponent is not ZERO for t in terms) else []


def _term(each: Node, depth: int = 4) -> Term | None:
    """`each` as a multiple of one exponential, if it is one."""
    if each.op == "exp":
        return Term(ONE, each.args[0])
    if each.op == "normcdf":
        return Term(ONE, node("normlogcdf", *each.args))
    if each.op == "erfc":
        return Term(TWO, node("normlogcdf", mul(neg(node("sqrt", TWO)), *each.args)))
    if each.op == "pow" and _positive(each.args[0]) and exact(each.args[1]).op != "number":
        return Term(ONE, mul(node("log", each.args[0]), each.args[1]))
    if not depth or each.op not in ("mul", "div", "neg", "sum"):
        return None
    first, last = each.args[0], each.args[-1]
    if not (term := _term(first, depth - 1)) and each.op == "mul":
        term, last = _term(last, depth - 1), first
    if not term:
        return None
    if each.op == "sum":
        varies = last in term.exponent.indices
        return term._replace(over=last) if varies and not term.over else None
    if each.op == "neg":
        return term._replace(factor=neg(term.factor))
    if each.op == "mul" and last.op in _NORMAL and not term.over and (other := _term(last)):
        return Term(mul(term.factor, other.factor), add(term.exponent, other.exponent))
    if term.over and term.over in last.indices:  # This factor cannot move inside the sum.
        return None
    return term._replace(factor=(mul if each.op == "mul" else div)(term.factor, last))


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


def _logistic(above: list[Term], a: Node, b: Node, degree: int) -> Node | None:
    """above/(exp(a) + exp(b))^degree, if it is a sigmoid, its slope or a tanh."""
    if len(above) == 1 and above[0][1:] == (a, None):
        share = node("sigmoid", sub(a, b))
        if degree == 1 or a is ZERO:
            return mul(above[0].factor, power(share, number(degree)))
        if b is ZERO:
            rest = power(node("sigmoid", neg(a)), number(degree - 1))
            return mul(above[0].factor, mul(share, rest))
    if degree == 1 and len(above) == 2 and set(above) == {Term(ONE, a), Term(number(-1), b)}:
        return node("tanh", a if b is neg(a) else div(sub(a, b), TWO))
    return None


def _positive(each: Node) -> bool:
    return exact(each).op == "number" and exact(each).value > 0
