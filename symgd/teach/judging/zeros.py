"""Where expressions are zero: along a line, or all at once."""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np
from mpmath import libmp

from symgd.formula.graph import Node
from symgd.teach.arithmetic.evaluate import NoValue
from symgd.teach.arithmetic.floats import Array, table
from symgd.teach.arithmetic.intervals import Sample, middle

_MOST_EACH = 12  # zeros of one expression on one line
_MOST_AT_ONCE = 96
_ODD = 1.0137035999  # keeps the grid off round numbers
_SIZES = _ODD * np.concatenate(
    [np.logspace(-300, -12, 9), np.logspace(-9, 9, 91), np.logspace(10, 300, 30)]
)
_OFFSETS = np.concatenate([-_SIZES, _SIZES])
_GRID = np.concatenate([_OFFSETS, _ODD * np.linspace(-12.03, 12.04, 120), [0]])
_BESIDE = _ODD * np.outer([-1, 1], np.logspace(-14, 0, 15)).ravel()
_EVEN = np.linspace(0, 1, 17)
_AROUND = np.outer([-1, 1], np.logspace(-15, -2, 8)).ravel()


def along(values: Callable[[Array], Array], start: float) -> tuple[dict[float, int], Array]:
    """The zeros and poles of the rows of `values`, each with its row, and a grid dense at them.

    The first row is the formula. Zeros where it is real, and near `start`, are preferred.
    """
    grid = np.unique(np.concatenate([_GRID, start + _OFFSETS]))
    found: dict[float, int] = {}
    room: dict[int, int] = {}
    for _ in range(4):  # Zeros that lie close together show once the one between them is known.
        rows = values(grid)
        signs, outside = np.sign(rows[1:]), np.isnan(rows[0])
        crossing = signs[:, :-1] * signs[:, 1:] < 0
        touching = (signs[:, 1:-1] == 0) & (signs[:, :-2] != 0) & (signs[:, 2:] != 0)
        crossing[:, 1:] |= touching
        known = np.array(sorted(found))
        crossing &= np.searchsorted(known, grid[:-1]) == np.searchsorted(known, grid[1:], "right")
        row, place = np.nonzero(crossing)
        chosen: list[int] = []
        for k in np.lexsort((abs(grid[place] - start), outside[place] & outside[place + 1])):
            if room.get(row[k], _MOST_EACH) and len(chosen) < _MOST_AT_ONCE:
                room[row[k]] = room.get(row[k], _MOST_EACH) - 1
                chosen.append(k)
        if not chosen:
            break
        row, place = row[chosen] + 1, place[chosen]
        ends = np.stack([place, place + 1], axis=1)
        zeros = _narrowed(values, row, grid[ends], rows[row[:, None], ends])
        found |= dict(zip(zeros.tolist(), row.tolist(), strict=True))
        known = np.array(sorted(found))
        beside = zeros[:, None] + np.maximum(abs(zeros), 1e-9)[:, None] * _BESIDE
        between = known[:-1] + 0.381966 * np.diff(known)
        grid = np.unique(np.concatenate([grid, beside.ravel(), between]))
    return found, np.setdiff1d(grid, [0, *found])


def _narrowed(values: Callable[[Array], Array], row: Array, ends: Array, heights: Array) -> Array:
    """Close in on a sign change of each row, trying even steps and the secant's guess together."""
    each = np.arange(len(row))
    for _ in range(14):
        span = ends[:, 1] - ends[:, 0]
        if np.all((span <= 1e-15 * abs(ends[:, 0])) | (heights == 0).any(axis=1)):
            break
        guess = np.nan_to_num(heights[:, 0] / (heights[:, 0] - heights[:, 1]))
        shares = np.hstack([np.tile(_EVEN, (len(row), 1)), guess[:, None] + _AROUND])
        tries = ends[:, :1] + span[:, None] * np.sort(shares.clip(0, 1))
        tries[:, -1] = ends[:, 1]
        seen = values(tries.ravel()).reshape(-1, *tries.shape)[row, each]
        first = (np.sign(seen[:, 1:]) != np.sign(seen[:, :1])).argmax(axis=1)
        pair = each[:, None], np.stack([first, first + 1], axis=1)
        ends, heights = tries[pair], seen[pair]
    return ends[each, np.nan_to_num(abs(heights), nan=np.inf).argmin(axis=1)]


def polished(each: Node, point: dict[str, Fraction], name: str, rough: float) -> Fraction:
    """A zero that was found in floats, to far more digits than floats have."""
    best = Fraction(f"{rough:.14g}")
    step = (abs(best) or 1) * Fraction(1, 10**30)
    here = Sample({**point, name: best}).value(each)
    if isinstance(here, NoValue) or not middle(here):
        return best
    there = Sample({**point, name: best + step}).value(each)
    if isinstance(there, NoValue):
        return best
    rise = libmp.mpf_sub(there[0], here[0], 192)
    steps = libmp.mpf_div(here[0], rise, 128) if rise[1] else None
    if not steps or not -200 < steps[2] + steps[3] < 64:
        return best
    return best - step * Fraction(*libmp.to_rational(steps))


def together(nodes: Sequence[Node], names: Sequence[str], start: Array) -> Array:
    """A point where all the nodes are zero, or as near as Gauss-Newton gets."""
    point = start
    for _ in range(12):
        steps = 1e-6 * np.maximum(abs(point), 1)
        rows = table(nodes, names, np.column_stack([point, point[:, None] + np.diag(steps)]))
        slopes = (rows[:, 1:] - rows[:, :1]) / steps
        if not np.isfinite(slopes).all():
            break
        scale = abs(slopes).max(axis=1) + 1e-300
        move = np.linalg.lstsq(slopes / scale[:, None], rows[:, 0] / scale, rcond=1e-9)[0]
        if not np.isfinite(point - move).all():
            break
        point = point - move
        if np.all(abs(move) <= 1e-8 * steps):
            break
    return point
