"""What can be known of a node's values without a point, so that guards go only where needed."""

from functools import cache
from math import e, exp, inf, isnan, pi
from typing import NamedTuple

from symgd.derive.algebra import exact
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import Node, walk
from symgd.read import read_condition

GAMMAS = ("gamma", "lgamma", "digamma", "polygamma")  # with poles at 0, -1, -2, ...


class Range(NamedTuple):
    low: float = -inf
    high: float = inf
    restricted: bool = False  # it, or something it is made of, is not real everywhere

    @property
    def holds_zero(self) -> bool:
        return self.low <= 0 <= self.high

    @property
    def nears_zero(self) -> bool:
        return self.low < 1e-9 and self.high >= 0 and self.low != self.high


class Ranges(dict[Node, Range]):
    """Each node's range, worked out when first asked for."""

    def __missing__(self, root: Node) -> Range:
        for each in walk([root], skip=self):
            args = [self[arg] for arg in each.args]
            low, high = _limits(each, args)
            restricted = any(arg.restricted for arg in args) or _leaves_domain(each, args)
            self[each] = Range(
                -inf if isnan(low) else low, inf if isnan(high) else high, restricted
            )
        return self[root]


def whole(exponent: Node) -> int | None:
    exponent = exact(exponent)
    return (
        int(exponent.value) if exponent.op == "number" and exponent.value.denominator == 1 else None
    )


def kinks(nodes: list[Node], ranges: Ranges) -> list[Node]:
    """The nodes that may jump, bend sharply, or end at a finite value on the edge of a domain."""

    def kinked(each: Node) -> bool:
        if each.op in ("sqrt", "cbrt", "abs", "hypot"):
            return all(ranges[arg].holds_zero for arg in each.args)
        if each.op == "pow":
            return whole(each.args[1]) is None and ranges[each.args[0]].holds_zero
        return each.op == "where" or (each.op in FUNCTIONS and FUNCTIONS[each.op].kinks)

    return list(filter(kinked, nodes))


def has_poles(nodes: list[Node], ranges: Ranges) -> bool:
    """May one of the nodes be infinite at a finite point, or all but?"""

    def pole(each: Node) -> bool:
        if each.op == "div":
            return ranges[each.args[1]].nears_zero
        if each.op == "pow":
            return ranges[each.args[0]].nears_zero and ranges[each.args[1]].low < 0
        if each.op in ("log", "log2", "log10"):
            return ranges[each.args[0]].nears_zero
        if each.op in GAMMAS:
            return ranges[each.args[-1]].low < 1e-9
        return each.op in FUNCTIONS and FUNCTIONS[each.op].poles

    return any(map(pole, nodes))


@cache
def domain(op: str) -> tuple[float, float]:
    """The ends of a function's domain."""
    low, high = -inf, inf
    for test in walk([read_condition(FUNCTIONS[op].domain)] if FUNCTIONS[op].domain else []):
        if test.op in ("lt", "le", "gt", "ge"):
            less, more = map(exact, test.args if test.op in ("lt", "le") else test.args[::-1])
            low = float(less.value) if less.op == "number" else low
            high = float(more.value) if more.op == "number" else high
    return low, high


def _leaves_domain(each: Node, args: list[Range]) -> bool:
    if each.op == "pow":
        return args[0].low < 0 and whole(each.args[1]) is None
    if each.op in FUNCTIONS and FUNCTIONS[each.op].domain:
        low, high = domain(each.op)
        return args[0].low < low or args[0].high > high
    return False


def _limits(each: Node, args: list[Range]) -> tuple[float, float]:
    u, v = (*args, Range(), Range())[:2]
    match each.op:
        case "number":
            return (float(each.value),) * 2
        case "constant":
            return (pi, pi) if each.value == "pi" else (e, e)
        case "size":
            return 1, inf
        case "index":
            return u.low if args[2].low > 0 else -inf, inf
        case "neg" if each.args[0].op == "frozen":
            return -inf, 0
        case "neg":
            return -u.high, -u.low
        case "exp" if u.high < 700:
            return 0, exp(u.high)
        case "add":
            return u.low + v.low, u.high + v.high
        case "sub" if each.args[1].op == "frozen":  # An exponent, less the largest of them.
            return -inf, 0
        case "sub":
            return u.low - v.high, u.high - v.low
        case "mul" if each.args[0] is each.args[1]:
            return 0, inf
        case "mul" | "div" if each.op == "mul" or not v.holds_zero:
            factors = v[:2] if each.op == "mul" else (1 / v.low, 1 / v.high)
            corners = [a * b if a and b else 0 for a in u[:2] for b in factors]
            return min(corners), max(corners)
        case "div" | "sum" if u.low >= 0 and (each.op == "sum" or v.low >= 0):
            return 1 if each.op == "sum" and u.low >= 1 else 0, inf
        case "pow" if u.low >= 0 or (whole(each.args[1]) or 0) % 2 == 0:
            if v.low >= 0 and u.low >= -1 and u.high <= 1:
                return 0, 1
            return _least_power(u.low, v.low if v.low == v.high else None), inf
        case "sqrt":
            return _least_power(u.low, 0.5), inf
        case "abs" | "hypot":
            return max(max(arg.low, -arg.high, 0) for arg in args), inf
        case "magnitude":
            return 0, inf
        case "direction":
            return -1, 1
        case "cosh":
            return 1, inf
        case "max":
            return max(u.low, v.low), max(u.high, v.high)
        case "min":
            return min(u.low, v.low), min(u.high, v.high)
        case "where":
            return min(v.low, args[2].low), max(v.high, args[2].high)
        case "mean" | "largest" | "frozen":
            return u[:2]
        case op if op in FUNCTIONS:
            row = FUNCTIONS[op]
            never_negative = row.sign == "+" or (row.sign == "u" and u.low >= 0)
            return 0 if never_negative else -row.limit, row.limit
    return -inf, inf


def _least_power(base: float, exponent: float | None) -> float:
    if base <= 0 or exponent is None or exponent < 0:
        return 0
    return float(min(base, 1) ** exponent)
