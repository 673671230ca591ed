"""What a kept module offers: `fit` and `predict`."""

from typing import Any

import numpy as np

from ..choices import BOUNDED, COLUMNS, PARAMS, VARIABLES, Array
from ..inputs import column_of, columns, complete, constants, quiet, sides
from ..result import Result
from . import given
from .given import ABSOLUTE, CONVEX, HAS_FIXED, INPUTS, NONLINEAR, ROBUST, TRANSFORMED, WEIGHTED
from .losses import LOSS, scale_of
from .marquardt import HEADWAY, confined, finish
from .problem import Problem
from .report import explain, statistics
from .search import locate
from .verdict import examine, go_on

SQUARABLE = 1e-140, 1e150  # Outside these, the squares of residuals are out of range.
RESCALES = 30  # at most, until the scale of the loss and the fit agree


def predict(data: Any, params: Any) -> Any:
    """The right side of the model, for each row of data."""
    fixed = np.array(constants({name: params[name] for name in PARAMS if name in params}))
    point = np.array([params[name] for name in VARIABLES], float)
    return next(given.model(*point, *(column_of(data, name) for name in INPUTS), *fixed))


@quiet
def fit(data: Any, start: Any = None, **keywords: Any) -> Result:
    """Find the parameters that fit the data best. `start` gives all, some or none, by name."""
    max_iter, table = keywords["max_iter"], dict(zip(COLUMNS, complete(columns(data))))
    fixed = np.array(constants(keywords["params"] if HAS_FIXED else None))
    problem = Problem(y=given.observed(*table.values(), *fixed), fixed=fixed)
    problem.data = [table[name] for name in INPUTS]
    if WEIGHTED:
        problem.sigma = table[given.SIGMA]
    if BOUNDED:
        problem.low, problem.high = sides(keywords["bounds"], len(VARIABLES))
    start = checked_start(problem, {} if start is None else start)
    check_rows(problem)
    if NONLINEAR and not keywords["search"] and np.isnan(start).any():
        raise ValueError(f"without the search, give starts for all of {', '.join(VARIABLES)}.")
    if ROBUST:
        problem.loss, spread = LOSS, np.abs(problem.spread())
        spread[spread == 0] = spread.mean()  # A flat baseline says nothing of the noise.
        problem.scale = keywords["loss_scale"] or scale_of(problem, spread)
        if NONLINEAR and not keywords["loss_scale"]:  # A first fit shows how large the noise is.
            end, _ = locate(problem, start, keywords["search"], max_iter)
            problem.scale = scale_of(problem, problem.residuals(end.p))
    if NONLINEAR:
        end, led = locate(problem, start, keywords["search"], max_iter)
    else:
        end = examine(problem, finish(problem, confined(problem, np.nan_to_num(start)), max_iter))
    if ROBUST and not keywords["loss_scale"]:
        for _ in range(RESCALES):
            scale = scale_of(problem, problem.residuals(end.p))
            if not abs(scale / problem.scale - 1) > 1 - HEADWAY:
                break
            problem.scale = scale
            end = examine(problem, finish(problem, end.p, max_iter))
    end = end if CONVEX else go_on(problem, end, max_iter)
    reason, message = explain(end)
    values = dict(zip(VARIABLES, end.p.tolist()))
    if not ABSOLUTE and len(problem.y) == len(end.root):
        message += " There are no more rows than parameters, so there are no errors."
    if NONLINEAR and not (led or np.isnan(start).any() or reason == "undefined"):
        message += " The start led to a poorer fit, so this one comes from the search."
    return Result(
        params=values | dict(zip(PARAMS, fixed.tolist())) if HAS_FIXED else values,
        success=reason == "converged",
        reason=reason,
        message=message,
        **statistics(problem, end),
    )


def checked_start(problem: Problem, start: Any) -> Array:
    """The start as an array, with NaN for each value that is not given."""
    try:
        named = dict.fromkeys(VARIABLES) | dict(start) if hasattr(start, "keys") else {}
        point = np.array([*named.values()] or start, float, ndmin=1)
    except (TypeError, ValueError):
        point = np.empty(0)
    if point.shape != (len(VARIABLES),) or np.isinf(point).any():
        raise ValueError(f"the start must be finite numbers for {', '.join(VARIABLES)}.")
    if BOUNDED:
        for j in np.flatnonzero((point < problem.low) | (point > problem.high)):
            raise ValueError(f"the start {VARIABLES[j]} = {point[j]:g} is outside its bounds.")
    return point


def check_rows(problem: Problem) -> None:
    if len(problem.y) < len(VARIABLES):
        raise ValueError(f"{len(VARIABLES)} parameters need at least that many rows of data.")
    if TRANSFORMED:
        for row in np.flatnonzero(~np.isfinite(problem.y)):
            raise ValueError(f"the left side of the model has no finite value at index {row}.")
    if WEIGHTED:
        for row in np.flatnonzero(problem.sigma <= 0):
            raise ValueError(f"sigma is not positive at index {row}.")
    largest = max(problem.y.max(), -problem.y.min())
    if largest and not SQUARABLE[0] <= largest <= SQUARABLE[1]:
        raise ValueError(f"the left side, near {largest:.0e}, cannot be squared. Change its unit.")
