"""The fit of a model with groups. A few are fitted as any model is, and many in `arrow`."""

from typing import Any

import numpy as np

from ..choices import Array
from .arrow import descend_arrow, examine_arrow, is_dense, members_of
from .given import GENTLE, OWN_BENT, PATIENCE
from .marquardt import FINISHED, confined, descend, finish
from .problem import Problem
from .search import DISTINCT, OPENING, WARY, explore, locate
from .sharing import share_finds, tried
from .verdict import examine

REGROUPS = 3  # times at most that each group is fitted by itself, and then all together


def refit_groups(problem: Problem, point: Array, max_iter: int) -> Any:
    if is_dense(problem):
        return examine(problem, finish(problem, point, max_iter))
    return examine_arrow(problem, descend_arrow(problem, point, max_iter), max_iter)


def approach(problem: Problem, point: Array, max_iter: int) -> tuple[Any, Array]:
    """Fit the groups' own parameters, and then all. Gives the cost's level, and the point."""
    held = np.isin(range(len(point)), problem.common)
    low, high = (np.where(held, point, side) for side in (problem.low, problem.high))
    for each in problem.but(low=low, high=high), problem:
        if is_dense(problem):
            ends = descend(each, point[None], min(max_iter, OPENING), FINISHED, WARY, project=False)
        else:
            ends = descend_arrow(each, point, min(max_iter, OPENING))
        point = ends.p[0]
    return problem.levels(ends.cost[0]), point


def regroup(problem: Problem, point: Array, max_iter: int) -> Array:
    """Fit each group by itself, with the common parameters held, and search those that need it."""
    parts, found = [], []
    for rows in members_of(problem):
        places, part = problem.places[:, rows], problem.rows(rows)
        middle = point[places].mean(axis=1)
        middle[problem.local] = point[places[problem.local, 0]]
        part.places, part.low, part.high = None, middle.copy(), middle.copy()
        part.low[problem.local] = problem.low[places[problem.local, 0]]
        part.high[problem.local] = problem.high[places[problem.local, 0]]
        parts.append(part)
        found.append(middle)

    def search(k: int) -> Array:
        start = np.where(parts[k].low < parts[k].high, np.nan, parts[k].low)
        return explore(parts[k], start, max_iter, PATIENCE)[0]

    if GENTLE:
        best = np.array([tried(part, middle, max_iter) for part, middle in zip(parts, found)])
    else:
        best = share_finds(parts, np.array(found), search, max_iter)
    point = point.copy()
    point[problem.own] = best[:, problem.local]
    return point


def locate_groups(problem: Problem, start: Array, search: bool, max_iter: int) -> tuple[Any, bool]:
    """As `locate`. The search begins with all the rows as one group, and with the largest alone."""
    own = [] if np.isnan(start).any() else [approach(problem, start, max_iter)]
    found = [*own]
    if search:
        low = np.minimum.reduceat(problem.low, problem.firsts)
        pooled = problem.but(
            places=None, low=low, high=np.maximum.reduceat(problem.high, problem.firsts)
        )
        largest = [] if GENTLE else sorted(members_of(problem), key=len)[-2:]
        for part in pooled, *(pooled.rows(rows) for rows in largest if len(rows) > len(low)):
            end, _ = locate(part, start[problem.firsts], search, max_iter)
            found.append(approach(problem, confined(problem, end.p[problem.owners]), max_iter))
    level, point = min(found, key=lambda each: each[0])
    for _ in range(REGROUPS if OWN_BENT and search and level < np.inf else 0):
        lower, other = approach(problem, regroup(problem, point, max_iter), max_iter)
        if not lower < level - DISTINCT:
            break
        level, point = lower, other
    led = bool(own) and own[0][0] <= level + DISTINCT
    return refit_groups(problem, own[0][1] if led else point, max_iter), led
