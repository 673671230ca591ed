"""`sprint` for many curves at once. With numba, threads share them."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from ..choices import BOUNDED, Array
from . import given
from .given import BEND_COUNT, BENDS, JITTED, NONLINEAR, WEIGHTED
from .posing import SQUARABLE
from .problem import BLOCK, Problem, weighed
from .sprint import (
    ARRIVED,
    BLUR,
    LEAST_DAMPING,
    NEAR,
    SPRINT,
    damped,
    holds,
    inverted,
    is_fair,
    is_firm,
    sprint,
    stepped,
)


def sprint_all(problem: Problem, starts: Array, max_iter: int) -> Any:
    """What `sprint` gives, with a row for each curve."""
    (curves, rows), count = problem.y.shape, starts.shape[1]
    starts = starts if NONLINEAR else np.nan_to_num(starts)
    inverses, residuals = np.zeros((curves, count, count)), np.zeros((curves, rows))
    found = starts.copy(), inverses, residuals, np.full(curves, np.nan)
    if rows <= count:
        return found
    if not JITTED:
        return march(problem, found, max_iter)
    data = np.stack(np.broadcast_arrays(*map(np.atleast_2d, problem.data)), axis=1)
    y, sigma = np.require(problem.y, float, ["C", "W"]), np.atleast_2d(problem.sigma)
    walls = np.array([problem.low, problem.high])

    def run(first: int) -> None:
        last = min(first + share, curves)
        sprint_each(first, last, found, y, data, problem.fixed, sigma, walls, max_iter)

    share = 1 + 8 * BLOCK // rows
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list((threads.map if curves > share else map)(run, range(0, curves, share)))
    return found


def sprint_each(
    first: int,
    last: int,
    found: Any,
    y: Any,
    data: Any,
    fixed: Any,
    sigma: Any,
    walls: Any,
    max_iter: int,
) -> None:
    for k in range(first, last):
        if WEIGHTED:
            errors = sigma[k % len(sigma)]
            one = sprint(found[0][k], y[k], data[k % len(data)], fixed, errors, walls, max_iter)
        else:
            one = sprint(found[0][k], y[k], data[k % len(data)], fixed, walls, max_iter)  # type: ignore[call-arg]
        found[3][k] = one[3]
        for j in range(len(one[0])):
            found[0][k, j] = one[0][j]
            for i in range(len(one[0])):
                found[1][k, j, i] = one[1][j, i]
        for i in range(y.shape[1]):
            found[2][k, i] = one[2][i]


def march(problem: Problem, found: Any, max_iter: int) -> Any:
    """The steps of `sprint`, with an entry in each array for each curve that is still going."""
    heights = weighed(problem, problem.y)
    size = np.sqrt(np.vecdot(heights, heights))
    live = np.flatnonzero((SQUARABLE[0] < size) & (size < SQUARABLE[1]))
    p, size, damping = found[0][live].T.copy(), size[live], np.zeros(len(live))
    cost, push, normal, hessian, bends = now = measured_all(problem, p, live)
    near, before, has_before = np.full(len(live), not NONLINEAR), hessian, np.zeros(len(live), bool)
    for _ in range(min(max_iter, SPRINT)):
        inverse = inverted(np.where(near, hessian, damped(normal, damping)))
        step, foretold = stepped(inverse, push)
        short, trial = ARRIVED * np.sqrt(cost) + BLUR * size, p + step
        going = cost < np.inf
        if BOUNDED:
            going &= ~((problem.low >= trial.T) | (problem.high <= trial.T)).any(axis=1)
        if (done := going & near & has_before & (foretold <= short * short)).any():
            done &= holds(inverse, hessian - before)
            firm = done & is_firm(inverse, normal, unit := inverted(normal), bends, short)
            found[0][live[firm]], found[1][live[firm]] = trial.T[firm], unit.T[firm]
            found[3][live[firm]], going = 0.0, going & ~done
        if not going.any():
            break
        if not going.all():
            state = live, p, trial, size, damping, near, foretold, short, *now
            live, p, trial, size, damping, near, foretold, short, *now = (
                each.compress(going, axis=-1) for each in state
            )
        new, cost, before = measured_all(problem, trial, live), now[0], now[3]
        better = is_fair(cost - new[0], foretold, np.sqrt(cost), size)
        eased = np.where(damping > LEAST_DAMPING, damping / 10, 0.0)
        raised = np.where(near, 0.0, np.maximum(10 * damping, 10 * LEAST_DAMPING))
        has_before = better & near
        near = better & (damping == 0) & (foretold < NEAR * cost + short * short)
        p, damping = np.where(better, trial, p), np.where(better, eased, raised)
        cost, push, normal, hessian, bends = now = [np.where(better, *two) for two in zip(new, now)]
    for which, r, _, _ in tables_of(problem, found[0].T, np.arange(len(found[0]))):
        found[2][which] = r.T
    found[3][:] += np.vecdot(found[2], found[2])
    return found


def tables_of(problem: Problem, p: Array, live: Any) -> Any:
    """For some curves at a time, one a column: their places, r, the slopes, and the errors."""
    share = 1 + 2 * BLOCK // problem.y.shape[1]
    for first in range(0, len(live), share):
        which = slice(first, first + share)

        def its(column: Any, curves: Any = live[which]) -> Any:
            return column[:, None] if column.ndim == 1 else column[curves].T

        values = given.model(*p[:, which], *map(its, problem.data), *problem.fixed)
        r, errors = -next(values), its(problem.sigma) if WEIGHTED else None
        r = np.add(r, its(problem.y), order="C")
        yield which, r / errors if WEIGHTED else r, values, errors


def measured_all(problem: Problem, p: Array, live: Any) -> Any:
    """As `measured`, with the square of each parameter's own second derivative."""
    count = len(p)
    first, bends = np.zeros((2, 2 + count + BEND_COUNT, len(live)))
    normal = np.empty((count, count, len(live)))
    for which, r, values, errors in tables_of(problem, p, live):
        a = [r, r, *(np.broadcast_to(row / errors if WEIGHTED else row, r.shape) for row in values)]
        for k in range(1, len(a)):
            np.einsum("ij,ij->j", r, a[k], out=first[k, which])
        for j in range(count):
            for k in range(j + 1):
                both = np.einsum("ij,ij->j", a[2 + j], a[2 + k])
                normal[j, k, which] = normal[k, j, which] = both
            if k := BENDS[j, j]:
                np.einsum("ij,ij->j", a[k], a[k], out=bends[k, which])
    return first[1], first[2 : 2 + count], normal, normal - first[BENDS], bends[BENDS.diagonal()]
