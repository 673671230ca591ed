"""A fit of its own for each of many curves or tables. One that fails does not stop the others."""

from typing import Any

import numpy as np

from ..choices import COLUMNS, Array
from ..inputs import column_of, constants, quiet
from ..result import Result
from .batch import sprint_all
from .given import HAS_FIXED, NONLINEAR, QUICK, ROBUST, WEIGHTED
from .posing import check_complete, check_rows, checked_start, pose, table_of
from .problem import Problem
from .report import errors_of, result_of, summary
from .sharing import CALM, share_finds
from .solving import choose_scale, solve
from .sprint import at_once, converged


@quiet
def fit_many(data: Any, start: Any = None, **keywords: Any) -> Result:
    """Fit many curves. The fitted column has a row for each, as any other column or start may.

    Each field of the result has a row for each curve.
    """
    search, max_iter, loss_scale = keywords["search"], keywords["max_iter"], keywords["loss_scale"]
    table = {name: column_of(data, name) for name in COLUMNS}
    shape = max((column.shape for column in table.values()), key=len)
    others = any(column.shape not in (shape, shape[1:]) for column in table.values())
    fixed = np.array(constants(keywords["params"] if HAS_FIXED else None))
    fits = len(shape) == 2 and all(shape) and not others
    if not fits or (whole := pose(table, fixed, keywords["bounds"])).y.ndim < 2:
        shapes = ", ".join(f"{name} has the shape {column.shape}" for name, column in table.items())
        words = "the fitted column needs a row for each curve, and the others the same or one row"
        raise ValueError(f"{words}, but {shapes}.")
    starts = starts_of(whole, start, shape[0])
    if NONLINEAR:
        check_complete(starts, search)

    def part(k: int) -> Any:
        its = {COLUMNS[name]: each[k] if each.ndim > 1 else each for name, each in table.items()}
        return accepted(its, fixed, keywords["bounds"])

    found, results = starts, {}
    if NONLINEAR and search:
        found, results = searched([*map(part, range(len(starts)))], starts, max_iter, loss_scale)
    if QUICK:
        many = converged(whole, *sprint_all(whole, found, max_iter))
        sound = many["rss"] >= 0
        for column in table.values():
            sound &= np.isfinite(np.vecdot(column, column))
        if WEIGHTED:
            sound &= ((whole.sigma > 0) & (whole.sigma < np.inf)).all(axis=-1)
    else:
        many, sound = refused(whole, found, ""), np.zeros(len(found), bool)
    for k in np.union1d(np.flatnonzero(~sound), np.array([*results], int)).tolist():
        one = results.get(k) or settled(part(k), starts[k], found[k], search, max_iter, loss_scale)
        put(many, k, refused(whole, found[k], one) if isinstance(one, str) else one)
    return many


@quiet
def fit_each(tables: Any, start: Any = None, **keywords: Any) -> list[Result]:
    """Fit each of these tables, which may differ in length."""
    search, max_iter, loss_scale = keywords["search"], keywords["max_iter"], keywords["loss_scale"]
    fixed = np.array(constants(keywords["params"] if HAS_FIXED else None))
    parts = [accepted(data, fixed, keywords["bounds"]) for data in tables]
    blank = pose(dict.fromkeys(COLUMNS, np.ones(1)), fixed, keywords["bounds"])
    starts = starts_of(blank, start, len(parts))
    found, results = starts, {}
    if NONLINEAR:
        check_complete(starts, search)
    if NONLINEAR and search:
        found, results = searched(parts, starts, max_iter, loss_scale)
    ends = (
        results.get(k) or settled(part, starts[k], found[k], search, max_iter, loss_scale)
        for k, part in enumerate(parts)
    )
    return [refused(blank, starts[0], one) if isinstance(one, str) else one for one in ends]


def starts_of(problem: Problem, start: Any, count: int) -> Any:
    """A start for each of `count` curves, from one for all or from an array for any parameter."""
    start = {} if start is None else start
    try:
        if hasattr(start, "keys"):
            sides: Any = (dict.fromkeys(problem.names) | dict(start)).values()
            start = np.array([np.broadcast_to(side, count) for side in sides], float).T
        starts = np.array(start, float, ndmin=2)
        starts = np.broadcast_to(starts, (count, starts.shape[1])).copy()
    except (TypeError, ValueError):
        raise ValueError(
            "a start is one number for each parameter, or one for each curve."
        ) from None
    for extreme in np.fmin, np.fmax:
        checked_start(problem, extreme.reduce(starts))
    return starts


def accepted(data: Any, fixed: Any, bounds: Any) -> Any:
    """The problem for one table, or the words that refuse it."""
    try:
        check_rows(problem := pose(table_of(data), fixed, bounds))
    except ValueError as error:
        return str(error)
    return problem


def searched(parts: list[Any], starts: Array, max_iter: int, loss_scale: Any) -> Any:
    """A good start for each part, and the results of those that were searched to find them."""
    sound = [k for k, part in enumerate(parts) if not isinstance(part, str)]
    found, results = starts * np.nan, {}

    def search(at: int) -> Array:
        part = parts[k := sound[at]].but()
        results[k] = solve(part, starts[k], True, max_iter, loss_scale)
        return np.array([results[k].params[name] for name in part.names])

    if len(sound) > CALM:  # Each of fewer gets a search of its own.
        if ROBUST:
            for k in sound:
                choose_scale(parts[k], loss_scale)
        found[sound] = share_finds([parts[k] for k in sound], starts[sound], search, max_iter)
    return found, results


def settled(
    part: Any, start: Array, found: Array, search: bool, max_iter: int, loss_scale: Any
) -> Any:
    """The result from the start that was found or, where that fails, from a search of its own."""
    if isinstance(part, str):
        return part
    if QUICK and (result := at_once(part, found, max_iter)):
        return result
    if NONLINEAR and search and not np.isnan(found).any():
        if (result := solve(part, found, False, max_iter, loss_scale)).success:
            return result
    return solve(part, start, search, max_iter, loss_scale)


def refused(problem: Problem, p: Array, words: str) -> Result:
    """A result that holds no numbers, for each row of p if it has several."""
    none = np.full(p.shape[:-1], np.nan)
    errors = errors_of(np.full((*p.shape, p.shape[-1]), np.nan), none)
    if ROBUST:
        problem = problem.but(scale=np.nan)
    fields = summary(problem, p * np.nan, errors, none + 0, 0, 0, none + 0)
    residuals = np.full((*none.shape, problem.y.shape[-1]), np.nan)
    return result_of("refused", words, fields, residuals, none + 0, np.nan)


def put(many: Any, k: int, one: Any) -> None:
    for name, value in one.items():
        if isinstance(value, dict):
            put(many[name], k, value)
        else:
            many[name][k] = value
