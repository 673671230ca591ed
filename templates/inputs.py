"""The checks of what a module is given: points, parameters, data and bounds."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .choices import (
    BOUNDS,
    COLUMNS,
    HAS_ARRAYS,
    HAS_VECTORS,
    LABELLED,
    LABELS,
    MATRICES,
    PARAMS,
    PINNED,
    RANKS,
    RESTRICTED,
    SHAPED,
    STACKS,
    SUMS,
    VARIABLES,
    WIDE,
    Array,
)
from .formula import check_positions, objective, shapes

HAS_DATA = False
PLAIN = False
COVERS = False  # Only a call can tell whether the formula's positions are in range.


def on_points(formula: Callable[..., Any]) -> Callable[..., Any]:
    """Let a formula take a list of numbers, or an array with a point along its last axis."""

    def at(point: Any, params: Any = None, data: Any = None) -> Any:
        point = np.asarray(point, float)
        if not HAS_VECTORS and point.shape[-1:] != (len(VARIABLES),):
            raise ValueError(f"A point lists a value for each of {VARIABLES}, unlike {point}.")
        params = constants(params) if HAS_ARRAYS else np.array(constants(params))
        table, data = data, columns(data)
        if SHAPED:
            layout(point.shape[-1] if point.ndim else 0, params, data)
        if COVERS:
            check_positions(point.shape[-1], params, data)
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


def layout(length: int, params: Any = None, data: Any = None) -> dict[str, tuple[int, ...]]:
    """The shape of each variable, once it is sure that the point and the given arrays fit."""
    wanted = shapes(length, params, data)
    if (HAS_ARRAYS or WIDE) and not PLAIN:
        given = dict(zip(PARAMS, params)) if HAS_ARRAYS else {}
        for name, array in (given | dict(zip(COLUMNS, data)) if HAS_DATA else given).items():
            if name in RANKS and array.shape != wanted[name]:
                raise ValueError(f"{name} has the shape {array.shape}, but needs {wanted[name]}.")
    if LABELLED and not PLAIN:
        for axis, count in zip(LABELS, data[len(COLUMNS) :]):
            if count != wanted[axis][0]:
                raise ValueError(
                    f"{LABELS[axis][0]} has {count} labels, but needs {wanted[axis][0]}."
                )
    found = {name: wanted[name] for name in VARIABLES}
    if sum(map(math.prod, found.values())) != length or min(sum(found.values(), (1,))) < 1:
        raise ValueError(f"A point of length {length} does not fit the shapes {found}.")
    return found


def by_variable(x: Array, *inputs: Any) -> dict[str, Any]:
    if HAS_VECTORS:
        found = layout(len(x), *inputs)
        parts = zip(found, np.split(x, np.cumsum([*map(math.prod, found.values())])[:-1]))
        return {
            name: part.reshape(found[name]) if found[name] else float(part[0])
            for name, part in parts
        }
    return dict(zip(VARIABLES, x))


def starting_point(start: Any, *inputs: Any) -> Array:
    if HAS_VECTORS:
        parts = (
            [start.get(name, np.nan) for name in VARIABLES] if isinstance(start, dict) else [start]
        )
        x = np.concatenate([np.asarray(part, float).ravel() for part in parts])
        found = [*layout(len(x), *inputs).values()]
        if not np.isfinite(x).all() or [*map(np.shape, parts)] not in (found, [x.shape], [()]):
            raise ValueError(
                f"start must be finite numbers for {VARIABLES}, in the shapes {found}."
            )
    else:
        x = np.array(
            [*map(start.get, VARIABLES)] if isinstance(start, dict) else start, float, ndmin=1
        )
        if x.shape != (len(VARIABLES),) or not all(map(math.isfinite, x.tolist())):
            raise ValueError(f"start must be a finite number for each of {VARIABLES}, not {start}.")
        if SHAPED:
            layout(len(x), *inputs)
    return x


def constants(params: Any) -> tuple[Any, ...]:
    """The parameters in order. They are given so, or by name where they differ from PARAMS."""
    if not isinstance(params, tuple | np.ndarray):
        params = {**PARAMS, **({} if params is None else params)}.values()
    if HAS_ARRAYS:
        if len(params) != len(PARAMS):
            raise ValueError(f"params takes values for {', '.join(PARAMS)}, and no others.")
        params = tuple(np.asarray(value, float, order="C")[()] for value in params)
        for name, value in zip(PARAMS, params):
            finite = math.isfinite(np.vdot(value, value)) or np.isfinite(value).all()
            if value.ndim != RANKS.get(name, 0) or not value.size or not finite:
                kind = ("number", "vector", "matrix")[RANKS.get(name, 0)]
                raise ValueError(f"params must give {name} as a finite {kind}.")
        return tuple(params)
    if len(params) != len(PARAMS) or not all(map(math.isfinite, params)):
        raise ValueError(f"params takes finite values for {', '.join(PARAMS)}, and no others.")
    return tuple(map(float, params))


def column_of(data: Any, name: str) -> Array:
    """One of COLUMNS, from a dict, a DataFrame or a structured array. A gap becomes NaN."""
    try:
        headers = getattr(getattr(data, "dtype", 0), "names", ()) or getattr(data, "columns", data)
        keys = {str(key).strip(): key for key in headers}
        if STACKS and name in MATRICES and name not in keys:
            column = np.ma.column_stack([data[keys[header]] for header in MATRICES[name]])
        else:
            column = data[keys[COLUMNS[name] if COLUMNS[name] in keys else name]]
        if LABELLED and name in sum(LABELS.values(), ()):
            return np.asarray(column)
        if np.asarray(column).dtype.kind in "cmM":  # Complex numbers, durations and dates.
            raise TypeError
        return np.asarray(np.ma.filled(np.ma.asarray(column, float), np.nan))
    except (LookupError, TypeError, ValueError):
        raise ValueError(f"data must map {COLUMNS[name]!r} to an array of real numbers.") from None


def columns(data: Any) -> tuple[Any, ...]:
    found = tuple(np.ascontiguousarray(column_of(data, name)) for name in COLUMNS)
    if WIDE:
        for name, column in zip(COLUMNS, found):
            if column.ndim != RANKS[name] or len(column) != len(found[0]) or not column.size:
                kind = ("vector", "matrix")[RANKS[name] - 1]
                raise ValueError(
                    f"data must give {name} as a {kind}, with as many rows as the rest."
                )
    elif any(column.shape != (len(found[0]),) or not len(column) for column in found):
        raise ValueError("The columns of data must have the same length, of at least 1.")
    return numbered(dict(zip(COLUMNS, found))) if LABELLED else found


def numbered(found: dict[str, Any]) -> tuple[Any, ...]:
    """With each label replaced by its place in sorted order. The numbers of labels follow."""
    counts = []
    for names in LABELS.values():
        cells = np.concatenate([found[name] for name in names])
        if (cells != cells).any() or (cells.dtype == object and None in cells):
            raise ValueError(f"A label is missing in {' or '.join(names)}. Drop or fill it.")
        labels, places = np.unique(cells, return_inverse=True)
        found |= zip(names, np.split(places, len(names)))
        counts.append(len(labels))
    return *found.values(), *counts


def complete(data: tuple[Array, ...]) -> tuple[Array, ...]:
    for header, column in zip(COLUMNS.values(), data):
        if WIDE and math.isfinite(np.vdot(column, column)):  # This is far quicker.
            continue
        for row in (
            np.nonzero(~np.isfinite(column))[0] if WIDE else np.flatnonzero(~np.isfinite(column))
        ):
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
    if (set(box) - set(VARIABLES) and not PINNED) or (low > high).any():
        raise ValueError(f"bounds must map variables to (low, high), low first, not {box}.")
    if HAS_VECTORS:
        counts = [*map(math.prod, layout(length, *inputs).values())]
        low, high = low.repeat(counts), high.repeat(counts)
    if PINNED:
        places = by_variable(np.arange(float(length)), *inputs)
        for key in box.keys() - VARIABLES:  # An element's own bounds, as in W[0, 1].
            name, _, place = key.rstrip("]").partition("[")
            try:
                at = int(places[name][tuple(map(int, place.split(",")))])
            except (LookupError, TypeError, ValueError):
                raise ValueError(f"{key} is no element of {name}.") from None
            low[at], high[at] = np.where(
                np.isnan(pair := np.array(box[key], float)), (-np.inf, np.inf), pair
            )
            if low[at] > high[at]:
                raise ValueError(f"The bounds of {key} must have the low side first.")
    return low, high
