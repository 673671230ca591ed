"""How small a difference in f can still be told from rounding."""

import numpy as np

from symgd.pictures.plane import affordable
from symgd.run.best import Best
from symgd.run.problem import Array, Problem

_SHARES = np.geomspace(1e-2, 1e-20, 160)  # of the way from the minimum to the start


def rounding_floor(problem: Problem, best: Best, start: Array) -> float:
    """The noise in f at its minimum, which depends on how it is written, and not on its value.

    On the way in, a true f turns once at most, where it passes the minimum. Noise begins where
    the computed one stands still or turns again, and is as large as its changes from there on.
    """
    least = abs(best.fun) * 2.0**-53
    if affordable(problem, best.x) < 10 * len(_SHARES):
        return least
    changes = np.diff([problem.objective(best.x + t * (start - best.x)) for t in _SHARES])
    signs = np.sign(changes := changes[np.isfinite(changes)])
    turns = np.cumsum(np.diff(signs, prepend=signs[:1]) != 0)
    noisy = np.logical_or.accumulate((signs == 0) | (turns > 1))
    return max(least, float(np.abs(changes[noisy]).max(initial=0)))
