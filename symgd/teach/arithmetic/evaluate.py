"""The value of a graph in any kind of number, and the exact kind: fractions."""

import math
import operator
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import Any, Protocol

from symgd.errors import SymgdError
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import COMPARISONS, Node, variable, walk
from symgd.read import read_expressions

U, V = variable("u"), variable("v")
MOST_BITS = 100_000  # of an exact value


class NoValue(SymgdError):
    """Why a node has no value. It stands in for the value, and spreads as a NaN does."""


class Undefined(NoValue):
    """The node is not a real number here."""


class Inexact(NoValue):
    """The node may be real, but this kind of number cannot hold it."""


class Arithmetic(Protocol):
    """A kind of number."""

    def leaf(self, value: Fraction | str) -> Any:
        """A literal, or the constant of this name."""

    def apply(self, op: str, *args: Any) -> Any:
        """One operation or comparison. It may raise NoValue."""

    def knows(self, op: str) -> bool:
        """Whether `apply` has this function, which otherwise goes by its definition."""


@cache
def in_u_and_v(text: str) -> Node:
    """A text from the table of functions, as a graph."""
    return read_expressions(text, known=("u", "v"))[0]


def evaluate(roots: Iterable[Node], values: dict[Node, Any], arithmetic: Arithmetic) -> None:
    """Add to `values`, which holds the variables, every node under the roots."""
    for each in walk(roots, skip=values):
        try:
            values[each] = _value(each, [values[arg] for arg in each.args], arithmetic)
        except NoValue as reason:
            values[each] = reason.with_traceback(None)


def _value(each: Node, args: list[Any], arithmetic: Arithmetic) -> Any:
    op = each.op
    if op in ("number", "constant"):
        return arithmetic.leaf(each.value)
    if op == "frozen":
        return args[0]
    if args and isinstance(args[0], bool):  # What a condition rules out may have no value.
        if op == "where":
            return args[1] if args[0] else args[2]
        if op in ("and", "or"):
            return args[0] if args[0] == (op == "or") else args[1]
        return not args[0]
    if op == "ne" and each.args[0] is each.args[1]:  # The test for NaN.
        return isinstance(args[0], Undefined)
    if op in FUNCTIONS and FUNCTIONS[op].means and not arithmetic.knows(op):
        definition, inner = in_u_and_v(FUNCTIONS[op].means), dict(zip((U, V), args, strict=False))
        evaluate([definition], inner, arithmetic)
        return inner[definition]
    reasons = [arg for arg in args if isinstance(arg, NoValue)]
    if reasons:
        if op in ("where", "and", "or"):
            return reasons[0]
        return next((r for r in reasons if isinstance(r, Undefined)), reasons[0])
    return arithmetic.apply(op, *args)


class Fractions:
    """Exact arithmetic."""

    def leaf(self, value: Fraction | str) -> Fraction:
        if isinstance(value, str):
            raise Inexact(f"{value} is not a fraction.")
        return value

    def knows(self, op: str) -> bool:
        return False

    def apply(self, op: str, *args: Fraction) -> Fraction | bool:
        if op in COMPARISONS:
            return bool(getattr(operator, op)(*args))
        try:
            result = Fraction(_EXACT[op](*args) if op in _EXACT else _special_value(op, args))
        except ZeroDivisionError:
            raise Undefined("it divides by zero.") from None
        if bit_length(result) > MOST_BITS:
            raise Inexact("its fractions grow too long.")
        return result


def bit_length(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if base < 0 and exponent.denominator > 1:
        raise Undefined("it takes a root of a negative number.")
    if (bit_length(base) - 1) * abs(exponent) > MOST_BITS:
        raise Inexact("its fractions grow too long.")
    top, bottom = (_root(part, exponent.denominator) for part in base.as_integer_ratio())
    return Fraction(top, bottom) ** exponent.numerator


def _root(whole: int, degree: int) -> int:
    if degree == 1 or whole < 2:
        return whole
    if degree < whole.bit_length():
        root = 1 << -(-whole.bit_length() // degree)
        while (better := ((degree - 1) * root + whole // root ** (degree - 1)) // degree) < root:
            root = better
        if root**degree == whole:
            return root
    raise Inexact("it takes a root that is not a fraction.")


def _special_value(op: str, args: tuple[Fraction, ...]) -> int:
    """Such as cos(0) or log(1). At other fractions these functions are irrational."""
    if op not in FUNCTIONS:
        raise Inexact("sums over vectors and data have no exact form.")
    with suppress(AttributeError, OverflowError):
        try:
            result = getattr(math, op)(*args)
        except ValueError:
            raise Undefined(f"it takes {op} outside its domain.") from None
        if all(arg in (0, 1) for arg in args) and result % 1 == 0:
            return int(result)
    raise Inexact(f"it takes {op} where that is not a fraction.")


_EXACT: dict[str, Any] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": _power,
    "sqrt": lambda u: _power(u, Fraction(1, 2)),
    "abs": abs,
    "sign": lambda u: (u > 0) - (u < 0),
    "floor": math.floor,
    "ceil": math.ceil,
    "min": min,
    "max": max,
}


def exactly(roots: Iterable[Node], point: Mapping[str, Fraction]) -> list[Fraction]:
    """The roots' values at a point, which names each variable and parameter.

    Raises Undefined where one is not real, and Inexact where one is not a fraction.
    """
    roots = list(roots)
    values: dict[Node, Any] = {
        each: Fraction(point[each.value])
        for each in walk(roots)
        if each.op in ("variable", "param")
    }
    evaluate(roots, values, Fractions())
    for root in roots:
        if isinstance(values[root], NoValue):
            raise values[root]
    return [values[root] for root in roots]
