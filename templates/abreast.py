"""Many runs at a fixed rate with numpy alone: each of the loop's floats becomes an array."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from . import formula
from .choices import AUTO, ENDINGS, MAXIMIZE, OUT_OF_ITERATIONS, VARIABLES, Array
from .confirm.curvature import distance_in_bowl
from .confirm.judge import MARGIN
from .limits import TINY
from .stops.auto import is_auto

HAS_PARAMS = False
MEASURED = 1  # The count of numbers that a message may quote.
KEYS = tuple(ENDINGS)
FEWEST = 32  # Fewer runs than this are quicker one by one.
LEG = 64  # After this many iterations, the runs that have ended are taken out.

# The generator derives these from `begin` and `descend`.
begin_abreast: Any = None
descend_abreast: Any = None


def slope_at_abreast(x: Any, *inputs: Any) -> Any:
    g = formula.gradient.__wrapped__(x, *inputs)
    return [-part for part in g] if MAXIMIZE else g


def evaluate_abreast(x: Any, *inputs: Any) -> Any:
    f = formula.objective.__wrapped__(x, *inputs)
    return -f if MAXIMIZE else f, slope_at_abreast(x, *inputs)


def lengths(first: Any, *parts: Any) -> Any:
    """Euclidean lengths, even where their squares are out of range."""
    square = sum((part * part for part in parts), first * first)
    if np.min(square) > TINY and np.max(square) < math.inf:
        return np.sqrt(square)
    return functools.reduce(np.hypot, parts, abs(first))


def both(first: Any, second: Callable[[], Any]) -> Any:
    return first & second() if np.count_nonzero(first) else first


def picked_runs(values: Any, rows: Any) -> Any:
    """Of each array in a state. A plain number is that of every run."""
    if isinstance(values, tuple | list):
        return [picked_runs(each, rows) for each in values]
    return values[rows] if getattr(values, "ndim", 0) else values


class Ends:
    """How each run has ended, and its numbers at that moment."""

    def __init__(self, going: Any) -> None:
        self.going, self.endings = going, np.full(len(going), -1)
        self.noted: Any = None

    def note(self, met: Any, ended: str, *values: Any) -> bool:
        """Is every run now over?"""
        if self.noted is None:
            self.noted = np.zeros((len(values), len(self.going)))
        (rows,) = (met & self.going).nonzero()
        if not len(rows):
            return False
        self.going[rows], self.endings[rows] = False, KEYS.index(ended) if ended else len(KEYS)
        for column, value in zip(self.noted, picked_runs(values, rows)):
            column[rows] = value
        return not self.going.any()

    def give_up(self, met: Any) -> None:
        self.going &= ~met


def descend_together(
    starts: Array,
    found: tuple[Array, ...],
    most: int,
    auto_tol: float,
    lr: float,
    settings: Any,
    box: Any,
    numbers: Any,
) -> None:
    """Run the loop from all starts at once. The ending -1 marks a run that needs more than that."""
    points, values, gradients, counts, measured = found
    counts[:], rows, nit, nfev = (0, 0, -1), np.arange(len(starts)), 0, 1
    elapsed, order, settled, data = 0.0, None, auto_tol / MARGIN, None
    if HAS_PARAMS:
        params: Any = [*np.array(numbers[0] if len(numbers) == 1 else numbers.T, order="C")]
    inputs = params, data
    state = begin_abreast([*starts.T.copy()], inputs)
    while len(rows) >= FEWEST:
        ends, last = Ends(np.isfinite(state[1] + np.zeros(len(rows)))), min(nit + LEG, most)
        state, reached, _, nfev, measures = descend_abreast(
            state, nit, last, nfev, settled, elapsed, order, lr, settings, box, inputs, ends
        )
        sound = np.isfinite(sum(state[0], state[1])) & (ends.endings >= 0)
        going = ends.endings == len(KEYS)
        if last == most:
            ends.endings[going], going[:] = KEYS.index(OUT_OF_ITERATIONS), False
        (over,), (left,) = (sound & ~going).nonzero(), (sound & going).nonzero()
        distance, spent = math.nan, reached + 1
        columns = [*points.T, values, *gradients.T, *counts.T]
        news = [*state[0], state[1], *state[2], reached, spent, ends.endings]
        if MEASURED:
            columns, news = [*columns, *measured.T], [*news, measures, distance]
        for column, new in zip(columns, picked_runs(news, over)):
            column[rows[over]] = new
        state, rows, nit = picked_runs(state, left), rows[left], last
        if HAS_PARAMS:
            params = picked_runs(params, left)
    if AUTO:
        autos = [k for k, ended in enumerate(KEYS) if is_auto(ended)]
        for row in np.flatnonzero(np.isin(counts[:, 2], autos)).tolist():
            if HAS_PARAMS:
                params = [*map(float, numbers[row % len(numbers)])]
            x, g, start = points[row].tolist(), gradients[row].tolist(), starts[row].tolist()
            measured[row, -1] = distance_in_bowl(x, g, start, auto_tol, box, inputs)
            counts[row, 1] += 2 * len(VARIABLES)
        counts[np.isin(counts[:, 2], autos) & np.isnan(measured[:, -1]), 2] = -1
