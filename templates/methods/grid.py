"""searching a grid

x <- the lowest of `points` values a side, spread evenly over the bounds
"""

import math

import numpy as np

from .. import formula
from ..choices import COMPILED, MAXIMIZE, SUMS, Inputs, Vector
from ..formula import evaluate
from ..searches import Found

BLOCK = 2**16  # The points of one iteration, so that memory stays small.
MOST_GRID = 10**9


def first_corner(low: Vector, high: Vector, points: int) -> Vector:
    if not np.isfinite(high - low).all() or points ** int((low < high).sum()) > MOST_GRID:
        wanted = f"closed bounds and at most {MOST_GRID:,} points"
        raise ValueError(f"A grid needs {wanted}, not {points}^{len(low)}.")
    return low


def search(
    x: Vector,
    f: float,
    g: Vector,
    nit: int,
    points: int,
    nfev: int,
    low: Vector,
    high: Vector,
    inputs: Inputs,
) -> Found:
    counts = np.where(low < high, points, 1)
    rest = np.arange((nit - 1) * BLOCK, min(nit * BLOCK, counts.prod()))
    grid = np.empty((len(x), len(rest)))
    for axis in range(len(x) - 1, -1, -1):
        place, rest = rest % counts[axis], rest // counts[axis]
        spacing = (high[axis] - low[axis]) / (points - 1)
        grid[axis] = np.where(place == points - 1, high[axis], low[axis] + place * spacing)
    if COMPILED or SUMS:
        heights = np.array([evaluate(row, *inputs)[0] for row in grid.T.copy()])
    else:
        heights = (
            -formula.objective(grid.T, *inputs) if MAXIMIZE else formula.objective(grid.T, *inputs)
        )
    best = np.where(np.isfinite(heights), heights, np.inf).argmin()
    trial, value, slope = x, f, g
    if math.isfinite(heights[best]) and not -math.inf < f <= heights[best]:
        trial = grid[:, best].copy()
        value, slope = evaluate(trial, *inputs)
    step, moved, nfev = trial - x, 0.0, nfev + len(heights)
    return trial, value, slope, step, moved, nfev


def met(nit: int, points: int, low: Vector, high: Vector) -> bool:
    """The whole grid was searched"""
    return bool(nit * BLOCK >= np.where(low < high, points, 1).prod())
