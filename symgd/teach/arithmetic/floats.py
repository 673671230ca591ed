"""Rough values at many points at once, for finding where to look. They never decide a verdict."""

import math
import operator
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import COMPARISONS, Node, variable
from symgd.teach.arithmetic.evaluate import evaluate

Array = Any

_OPERATIONS: dict[str, Any] = {
    **{op: getattr(operator, op) for op in (*COMPARISONS, "add", "sub", "mul", "neg")},
    "div": operator.truediv,
    "pow": np.power,
    "where": np.where,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
}


class Floats:
    def leaf(self, value: Fraction | str) -> Array:
        return np.float64(getattr(math, value) if isinstance(value, str) else to_float(value))

    def knows(self, op: str) -> bool:
        return FUNCTIONS[op].arrays.startswith("np.")

    def apply(self, op: str, *args: Array) -> Array:
        if op in _OPERATIONS:
            return _OPERATIONS[op](*args)
        if self.knows(op):
            return getattr(np, FUNCTIONS[op].arrays.removeprefix("np."))(*args)
        return np.vectorize(lambda *x: _scalar(op, x), otypes=[float])(*args)


def _scalar(op: str, args: tuple[float, ...]) -> float:
    try:
        return float(getattr(math, op)(*args))
    except (ArithmeticError, AttributeError, ValueError):
        return math.nan


def to_float(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def table(nodes: Sequence[Node], names: Iterable[str], points: Array) -> Array:
    """A row for each node and a column for each point. `points` has a row for each name."""
    values = {variable(name): row for name, row in zip(names, points, strict=True)}
    with np.errstate(all="ignore"):
        evaluate(nodes, values, Floats())
    result = np.empty((len(nodes), points.shape[1]))
    for row, each in zip(result, nodes, strict=True):
        row[:] = values[each]
    return result
