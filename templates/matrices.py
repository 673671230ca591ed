"""The linear algebra of newton and lbfgs."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from .choices import BOUNDED, EXACT, FLOATS, WAVY, Array, Point, Vector
from .formula import packed
from .limits import FAR, TINY
from .vectors import norm

NO_BEND = 1e-13  # An eigenvalue below this share of the largest is only rounding.
FIRM = 1e-10  # In a bowl, each of Cholesky's pivots is above this share of its diagonal entry.

# The steps S and the changes Y in the gradient, the diagonal of S Y', the inverse of its upper
# triangle, and the count of pairs so far. The newest takes the place of the oldest.
Pairs = tuple[Array, Array, Array, Array, int]


def down_bowl(hess: Any, push: Point, free: Point, damping: float) -> Vector:
    """Solve (H + damping*I) d = -g, or give NaN unless H is clearly positive definite."""
    bends = np.where(free, np.diag(hess), 1.0) if BOUNDED else np.diag(hess)
    unit = np.sqrt(np.where((bends > TINY) & (bends < math.inf), bends, math.nan))
    scaled = (np.where(np.outer(free, free), hess, 0.0) if BOUNDED else hess) / np.outer(unit, unit)
    np.fill_diagonal(scaled, 1.0 + np.minimum(damping / bends, FAR))
    d: Vector = math.nan * push
    with suppress(np.linalg.LinAlgError):
        if np.isfinite(scaled).all() and np.diag(np.linalg.cholesky(scaled)).min() ** 2 > FIRM:
            d = -np.linalg.solve(scaled, push / unit) / unit
    return d


@np.errstate(all="ignore")
def down_any(
    hess: Any, x: Point, push: Point, free: Point, steepness: float, reach: float
) -> Vector:
    """Newton's step, with the eigenvalues of H made positive."""
    if FLOATS:
        hess, push = np.array(hess), np.array(push)
    hess = np.where(
        np.isfinite(hess) & np.outer(free, free) if BOUNDED else np.isfinite(hess), hess, 0.0
    )
    bends = np.abs(np.diag(hess))
    # In these units, each variable has curvature 1.
    unit = np.sqrt(np.where(bends > TINY, bends, max(bends.max(), steepness, TINY)))
    curvatures, axes = np.linalg.eigh(hess / unit / unit.reshape(-1, 1))
    bends = np.maximum(np.abs(curvatures), NO_BEND)
    d = -(axes @ ((push / unit) @ axes / bends)) / unit
    if WAVY and not EXACT and norm(d) > reach:  # It is not trusted so far. Keep nearer the slope.
        damping = np.diag(np.minimum(steepness / (reach + TINY) / unit / unit, FAR))
        d = -np.linalg.solve((axes * bends) @ axes.T + damping, push / unit) / unit
    elif not WAVY and curvatures[0] < NO_BEND and norm(x) + 1.0 < norm(d) < math.inf:
        d = d * ((norm(x) + 1.0) / norm(d))  # The model has no minimum to leap to.
    return packed(d)  # type: ignore[no-any-return]


def room_for(pairs: int, length: int) -> Pairs:
    shape = pairs, length
    return np.zeros(shape), np.zeros(shape), np.zeros(pairs), np.zeros((pairs, pairs)), 0


def times_estimate(history: Pairs, rate: float, d: Array) -> Any:
    """H*d, by the two-loop recursion in its compact form (Byrd, Nocedal and Schnabel, 1994)."""
    steps, turns, bends, inverse, count = history
    if not count:
        return rate * d
    weights = inverse.dot(steps.dot(d))  # On small arrays, `dot` takes half the time of `@`.
    d = rate * (d - weights.dot(turns))
    return d + (bends * weights - turns.dot(d)).dot(inverse).dot(steps)


def remember(history: Pairs, s: Point, y: Point, bend: float, memory: int) -> Pairs:
    steps, turns, bends, inverse, count = history
    if count == len(bends) < memory:  # Rows of zeros do nothing, until they are filled.
        steps, turns, bends, inverse, _ = room_for(min(memory, 2 * count + 10), len(s))
        steps[:count], turns[:count], bends[:count], inverse[:count, :count] = history[:4]
    k = count % memory
    steps[k], turns[k], bends[k], inverse[k] = s, y, bend, 0.0
    inverse[:, k] = inverse.dot(steps.dot(turns[k]) / -bend)
    inverse[k, k] = 1.0 / bend
    return steps, turns, bends, inverse, count + 1
