"""Constant subexpressions: their float64 values, and how to write them."""

import math

import numpy as np

from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import Node, walk

_UFUNCS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "pow": np.power,
    "neg": np.negative,
} | {op: getattr(np, row.arrays[3:]) for op, row in FUNCTIONS.items() if row.arrays[:3] == "np."}


def constant_values(order: list[Node]) -> dict[Node, float]:
    """The value of each node that needs no point. `order` has arguments before their users."""
    values: dict[Node, float] = {}
    with np.errstate(all="ignore"):
        for each in order:
            if each.op == "number":
                values[each] = float(each.value)
            elif each.op == "constant":
                values[each] = getattr(math, each.value)
            elif each.op in _UFUNCS and each.args[0] in values and each.args[-1] in values:
                values[each] = float(_UFUNCS[each.op](*(values[arg] for arg in each.args)))
    return values


def value_of(root: Node) -> float:
    """Its value, or NaN if it is no constant."""
    return constant_values(walk([root])).get(root, math.nan)


def literal(value: float, whole: bool = False) -> str:
    """Python for a float; if `whole`, 2.0 is written 2."""
    if not math.isfinite(value):
        return str(value).replace("inf", "np.inf").replace("nan", "np.nan")
    return str(int(value)) if whole and value % 1 == 0 and 0 < abs(value) < 1e7 else repr(value)
