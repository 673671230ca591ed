"""moving to the lowest neighbour

x <- the lowest of x + lr*move, for each move in MOVES, until none is lower
"""

import itertools
import math
from typing import Any

import numpy as np

from .. import formula
from ..choices import BOUNDED, COMPILED, FLOATS, HAS_VECTORS, MAXIMIZE, VARIABLES, Inputs, Vector
from ..formula import evaluate
from ..searches import Found
from ..vectors import norm

AXES_ONLY = False
DIAGONALS_ONLY = False
SIGNS = (-1.0, 1.0) if DIAGONALS_ONLY else (-1.0, 0.0, 1.0)
WAYS = (
    np.vstack([-np.eye(len(VARIABLES)), np.eye(len(VARIABLES))])
    if AXES_ONLY
    else np.array([*filter(any, itertools.product(SIGNS, repeat=len(VARIABLES)))])
)
MOVES: Any = WAYS.tolist() if FLOATS and not COMPILED else WAYS
MOST_MOVES = 2**20


def moves_of(size: int) -> Any:
    """MOVES, for a point of any length."""
    if (size * size if AXES_ONLY else float(len(SIGNS)) ** min(size, 99)) > MOST_MOVES:
        raise ValueError("This point has too many neighbours to try. Use another method.")
    if AXES_ONLY:
        ways = np.vstack((-np.eye(size), np.eye(size)))
    else:
        digits = np.arange(len(SIGNS) ** size).reshape(-1, 1) // len(SIGNS) ** np.arange(size)[::-1]
        ways = digits % len(SIGNS) * (SIGNS[1] - SIGNS[0]) - 1.0
    return ways


def search(
    x: Vector, f: float, g: Vector, lr: float, nfev: int, low: Vector, high: Vector, inputs: Inputs
) -> Found:
    move: Vector
    trial = x
    value, slope = f, g
    if HAS_VECTORS:
        moves = moves_of(len(x))
    if FLOATS or COMPILED or HAS_VECTORS:
        for move in moves if HAS_VECTORS else MOVES:
            near = np.clip(x + lr * move, low, high) if BOUNDED else x + lr * move
            height, tilt = evaluate(near, *inputs)
            if -math.inf < height < value:
                trial = near
                value, slope = height, tilt
    else:
        around = np.clip(x + lr * MOVES, low, high) if BOUNDED else x + lr * MOVES
        heights = (
            -formula.objective(around, *inputs) if MAXIMIZE else formula.objective(around, *inputs)
        )
        best = np.where(np.isfinite(heights), heights, np.inf).argmin()
        if -math.inf < heights[best] < value:
            trial, value = around[best], heights[best]
            slope = evaluate(trial, *inputs)[1]
    step = trial - x
    moved, nfev = norm(step), nfev + len(moves if HAS_VECTORS else MOVES)
    return trial, value, slope, step, moved, nfev


def met(moved: float) -> bool:
    """No neighbour is {better}"""
    return moved == 0.0
