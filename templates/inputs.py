"""The checks of what a module is given: points, parameters, data and bounds."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .choices import (
    BOUNDS,
    COLUMNS,
    HAS_VECTORS,
    PARAMS,
    RESTRICTED,
    SUMS,
    VARIABLES,
    VECTORS,
    Array,
)
from .formula import check_positions, objective

COVERS = False  # Only a call can tell whether the formula's positions are in range.


def on_points(formula: Callable[..., Any]) -> Callable[..., Any]:
    """Let a formula take a list of numbers, or an array with a point along its last axis."""

    def at(point: Any, params: Any = None, data: Any = None) -> Any:
        point = np.asarray(point, float)
        if HAS_VECTORS:
            places(point.shape[-1] if point.ndim else 0)
        elif point.shape[-1:] != (len(VARIABLES),):
            raise ValueError(f"A point lists a value for each of {VARIABLES}, unlike {point}.")
        params = np.array(constants(params))
        table, data = data, columns(data)
        if COVERS:
            check_positions(point.shape[-1], data)
        with np.errstate(all="ignore"):
            if SUMS and point.ndim > 1:
                found = np.apply_along_axis(formula, -1, point, params, data)
            elif SUMS:
                found = np.asarray(formula(point, params, data), float)[()]
            else:
                found, zero = formula(point.T, params, data), np.zeros(point.T.shape[1:])[()]
        if not RESTRICTED:
            return found if SUMS else stacked(found, zero)
        found = found if SUMS else stacked(found, zero)
        if np.ndim(found) >= point.ndim:  # Outside the domain of f there is no slope.
            found[np.isnan(objective(point, params, table))] = np.nan
        return found

    return functools.wraps(formula)(at)


def stacked(found: Any, zero: Any) -> Any:
    """Adding 0 gives a constant the shape of the rest."""
    return (np.array([p + zero for p in found]) if type(found) is tuple else found + zero).T


def quiet(function: Callable[..., Any]) -> Callable[..., Any]:
    """Without numpy's warnings, since a run expects to meet overflow."""

    @functools.wraps(function)
    def quietly(*args: Any, **named: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*args, **named)

    return quietly


def places(length: int) -> list[int]:
    """How many places each variable takes in a point of this length."""
    n, spare = divmod(length - len(VARIABLES) + len(VECTORS), len(VECTORS))
    if n < 1 or spare:
        wanted = f"{len(VECTORS)}*n + {len(VARIABLES) - len(VECTORS)}"
        raise ValueError(f"A point has length {wanted} for some n of at least 1, not {length}.")
    return [n if name in VECTORS else 1 for name in VARIABLES]


def by_variable(x: Array) -> dict[str, Any]:
    if HAS_VECTORS:
        parts = zip(VARIABLES, np.split(x, np.cumsum(places(len(x)))[:-1]))
        return {name: part if name in VECTORS else float(part[0]) for name, part in parts}
    return dict(zip(VARIABLES, x))


def starting_point(start: Any) -> Array:
    if HAS_VECTORS:
        start = (
            np.hstack([start.get(name, np.nan) for name in VARIABLES])
            if isinstance(start, dict)
            else start
        )
        x = np.array(start, float, ndmin=1)
        if x.ndim > 1 or not np.isfinite(x).all():
            raise ValueError(f"start must be one list of finite numbers, for {VARIABLES}.")
        places(len(x))
    else:
        x = np.array(
            [*map(start.get, VARIABLES)] if isinstance(start, dict) else start, float, ndmin=1
        )
        if x.shape != (len(VARIABLES),) or not all(map(math.isfinite, x.tolist())):
            raise ValueError(f"start must be a finite number for each of {VARIABLES}, not {start}.")
    return x


def constants(params: Any) -> tuple[float, ...]:
    """The parameters in order. They are given so, or by name where they differ from PARAMS."""
    if not isinstance(params, tuple | np.ndarray):
        params = {**PARAMS, **({} if params is None else params)}.values()
    if len(params) != len(PARAMS) or not all(map(math.isfinite, params)):
        raise ValueError(f"params takes finite values for {', '.join(PARAMS)}, and no others.")
    return tuple(map(float, params))


def column_of(data: Any, name: str) -> Array:
    """One of COLUMNS, from a dict, a DataFrame or a structured array. A gap becomes NaN."""
    try:
        headers = getattr(getattr(data, "dtype", 0), "names", ()) or getattr(data, "columns", data)
        keys = {str(key).strip(): key for key in headers}
        column = data[keys[COLUMNS[name] if COLUMNS[name] in keys else name]]
        if np.asarray(column).dtype.kind in "cmM":  # Complex numbers, durations and dates.
            raise TypeError
        return np.asarray(np.ma.filled(np.ma.asarray(column, float), np.nan))
    except (LookupError, TypeError, ValueError):
        raise ValueError(f"data must map {COLUMNS[name]!r} to an array of real numbers.") from None


def columns(data: Any) -> tuple[Array, ...]:
    found = tuple(np.ascontiguousarray(column_of(data, name)) for name in COLUMNS)
    if any(column.shape != (len(found[0]),) or not len(column) for column in found):
        raise ValueError("The columns of data must have the same length, of at least 1.")
    return found


def complete(data: tuple[Array, ...]) -> tuple[Array, ...]:
    for header, column in zip(COLUMNS.values(), data):
        for row in np.flatnonzero(~np.isfinite(column)):
            raise ValueError(
                f"Column {header} is missing or infinite at index {row}. Drop or fill it."
            )
    return data


def sides(given: Mapping[str, Any] | None, length: int, *inputs: Any) -> tuple[Array, Array]:
    """The lowest and the highest value of each variable, with BOUNDS for any that is not given."""
    if not isinstance(given, dict | None):
        raise ValueError(f"bounds go by name, as in {BOUNDS}.")
    box = {**BOUNDS, **(given or {})}
    pairs = np.array([box.get(name, (None, None)) for name in VARIABLES], float)
    low, high = np.where(np.isnan(pairs), (-np.inf, np.inf), pairs).T.copy()
    if not set(box) <= set(VARIABLES) or (low > high).any():
        raise ValueError(f"bounds must map variables to (low, high), low first, not {box}.")
    return (low.repeat(places(length)), high.repeat(places(length))) if HAS_VECTORS else (low, high)
