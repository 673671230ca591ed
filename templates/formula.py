"""How the loop reaches the formula. With --inline, `evaluate` and `slope_at` are copies of it."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

from .choices import COMPILED, FLOATS, MAXIMIZE, ON_FLOATS, RAISES, SUMS, Array, Point, Vector

HOT = True  # `evaluate` is called at every iteration.

# The formula's own functions, which the generator prints. The bare ones check nothing.
printed: Any = None
objective = gradient = hessian = side = check_positions = shapes = printed
bare_objective = bare_gradient = bare_hessian = printed


def using(formula: Any, **names: Any) -> Callable[..., Any]:
    """The same formula, bare, with other meanings for some names."""
    bare = formula.__wrapped__
    return FunctionType(bare.__code__, {**bare.__globals__, **names}, None, bare.__defaults__)


def evaluate(x: Point, *inputs: Any) -> tuple[float, Vector]:
    """What is minimised, and its gradient."""
    if MAXIMIZE:
        g: Vector
        f, g = as_typed(x, *inputs)
        return -f, -g
    return as_typed(x, *inputs)


def slope_at(x: Point, *inputs: Any, batch: Any = None) -> Point:
    if MAXIMIZE:
        uphill: Vector
        uphill = slope_as_typed(x, *inputs, batch=batch)
        return -uphill
    return slope_as_typed(x, *inputs, batch=batch)


def as_typed(x: Point, *inputs: Any) -> tuple[float, Vector]:
    if COMPILED:
        return bare_objective(x, *inputs), bare_gradient(x, *inputs)
    if SUMS:
        return float(bare_objective(arrayed(x), *inputs)), packed(
            bare_gradient(arrayed(x), *inputs)
        )
    if not (ON_FLOATS and HOT):
        return float(objective(x, *inputs)), packed(gradient(x, *inputs))
    try:
        return bare_objective(listed(x), *inputs), gathered(bare_gradient(listed(x), *inputs))
    except (ArithmeticError, ValueError):  # Floats raise where numpy gives inf or NaN.
        return float(objective(x, *inputs)), packed(gradient(x, *inputs))


def slope_as_typed(x: Point, *inputs: Any, batch: Any) -> Point:
    if COMPILED:
        return bare_gradient(x, *inputs, batch=batch)
    if SUMS:
        return packed(bare_gradient(arrayed(x), *inputs, batch=batch))
    if not ON_FLOATS:
        return gradient(x, *inputs)
    if not RAISES:
        return gathered(bare_gradient(listed(x), *inputs))
    try:
        return gathered(bare_gradient(listed(x), *inputs))
    except (ArithmeticError, ValueError):  # Floats raise where numpy gives inf or NaN.
        return packed(gradient(x, *inputs))


def slope_alone(x: Array, *inputs: Any) -> Any:
    return -gradient.__wrapped__(x, *inputs) if MAXIMIZE else gradient.__wrapped__(x, *inputs)


def curvature_at(x: Point, *inputs: Any) -> Any:
    if MAXIMIZE:
        return -(bare_hessian(x, *inputs) if COMPILED or SUMS else hessian(x, *inputs))
    return bare_hessian(x, *inputs) if COMPILED or SUMS else hessian(x, *inputs)


def packed(array: Array) -> Point:
    """An array as the loop holds a vector."""
    return (tuple(array.tolist()) if COMPILED else array.tolist()) if FLOATS else array


def arrayed(x: Point) -> Any:
    return np.array(x) if FLOATS else x


def listed(x: Point) -> Any:
    return x if FLOATS else x.tolist()


def gathered(parts: Any) -> Point:
    return parts if FLOATS else np.array(parts, float)
