"""From what a user gives to a problem and a start, checked."""

import math
from typing import Any

import numpy as np

from ..choices import BOUNDED, COLUMNS, VARIABLES, Array
from ..inputs import columns, complete, sides
from . import given
from .given import (
    GROUPED,
    HAS_DEMANDS,
    INPUTS,
    LIKELIHOOD,
    NONLINEAR,
    RESPONSES,
    STACKED,
    WEIGHTED,
)
from .likelihood import Likelihood
from .problem import Problem

SQUARABLE = 1e-140, 1e150  # Outside these, the squares of residuals are out of range.


def table_of(data: Any) -> dict[str, Any]:
    """The columns by name. Clean arrays in a dict pass at once, since a small fit is that quick."""
    if type(data) is dict:
        table, shape = {}, None
        for name, header in COLUMNS.items():
            column = table[name] = data.get(header)
            if type(column) is not np.ndarray or column.dtype != float or column.ndim != 1:
                break
            if not 0 < len(column) == (shape := shape or len(column)) < 5000:
                break
            if not column.dot(column) < math.inf:
                break
        else:
            return table
    return dict(zip(COLUMNS, complete(columns(data))))


def pose(table: dict[str, Any], fixed: Any, bounds: Any) -> Problem:
    if STACKED:
        rows = next(iter(table.values())).shape[-1]
        table = {name: np.tile(column, len(RESPONSES)) for name, column in table.items()}
        table[INPUTS[-1]] = np.arange(len(RESPONSES), dtype=float).repeat(rows)
    problem = (Likelihood if LIKELIHOOD else Problem)(
        names=VARIABLES,
        table=table,
        y=given.observed(*table.values(), *fixed),
        data=[table[name] for name in INPUTS],
        fixed=fixed,
    )
    if WEIGHTED:
        problem.sigma = given.row_errors(*table.values(), *fixed) + np.zeros(problem.y.shape[-1])
    if BOUNDED and not GROUPED:
        problem.low, problem.high = sides(bounds, len(VARIABLES))
    return problem


def check_rows(problem: Problem) -> None:
    rows = len(problem.y) // len(RESPONSES) if STACKED else len(problem.y)
    if len(problem.y) < len(problem.names):
        raise ValueError(f"{len(problem.names)} parameters need at least that many rows of data.")
    if HAS_DEMANDS:
        for met, words in given.demands(*problem.table.values(), *problem.fixed):
            for row in np.flatnonzero(np.logical_not(met)):
                raise ValueError(f"{words} at index {row % rows}.")
    largest = max(problem.y.max(), -problem.y.min())
    if largest and not SQUARABLE[0] <= largest <= SQUARABLE[1]:
        raise ValueError(f"the left side, near {largest:.0e}, cannot be squared. Change its unit.")


def checked_start(problem: Problem, start: Any) -> Array:
    """The start as an array, with NaN for each value that is not given."""
    names = problem.names
    try:
        if start is None or hasattr(start, "keys"):
            start = dict.fromkeys(names) | dict({} if start is None else start)
            start = [*start.values()]
        point = np.array(start, float, ndmin=1)
    except (TypeError, ValueError):
        point = np.empty(0)
    if point.shape != (len(names),) or any(map(math.isinf, point.tolist())):
        raise ValueError(f"the start must be finite numbers for {', '.join(names[:50])}.")
    if BOUNDED:
        for j in np.flatnonzero((point < problem.low) | (point > problem.high)):
            raise ValueError(f"the start {names[j]} = {point[j]:g} is outside its bounds.")
    return point


def check_complete(start: Array, search: bool) -> None:
    if NONLINEAR and not search and np.isnan(start).any():
        raise ValueError(f"without the search, give starts for all of {', '.join(VARIABLES)}.")
