"""The same evidence for many variables, in memory that grows only as their number."""

import math

import numpy as np

from ..choices import BOXED, Array
from ..vectors import norm
from .curvature import STEADY, Slope, inside, movable

SOLVED = 1e-3  # The share of the slope that Newton's step may leave.
WORK = 2e8  # The most numbers that one solution may go through.


def newton_step_of_many(
    slope_of: Slope, x: Array, g: Array, probe: Array, low: Array, high: Array, blind: float
) -> tuple[Array, float]:
    """As `newton_step`, by conjugate gradients.

    A random slope has a part along every direction. If it can be undone, f curves up along all.
    """
    if BOXED:
        loose = movable(slope_of, x, g, probe, low, high)

    def turn(d: Array, probes: float = 1.0) -> Array:
        """The Hessian times d, from a point this many probes along it."""
        length = np.abs(d / probe).max() / probes
        found: Array = (slope_of(inside(x + d / length, low, high)) - g) * length
        return np.where(loose, found, 0.0) if BOXED else found

    def undo(rest: Array, share: float) -> tuple[Array, bool]:
        """The step that takes the slope `rest` away, and whether the curvature holds along it."""
        rest = np.where(loose, rest, 0.0) if BOXED else rest
        d, size = np.zeros_like(x), norm(rest)
        rest = rest / (size or 1)
        along, square = -rest, rest @ rest
        for _ in range(int(min(3 * len(x), WORK / len(x) + 50))):
            if square <= share**2:
                return size * d, not size or holds(d)
            if not (bend := along @ (change := turn(along))) > 0:
                return size * d if d.any() else along / np.abs(along / probe).max() * blind, False
            d, rest = d + square / bend * along, rest + square / bend * change
            along, square = rest @ rest / square * along - rest, rest @ rest
        return size * d, False

    def holds(d: Array) -> bool:
        curve = d @ turn(d)
        return bool(abs(curve - d @ turn(d, -math.e)) < STEADY * curve)

    newton, clear = undo(g, SOLVED)
    if not (clear or blind):
        return 0 * x, math.nan
    if clear := clear and bool((np.abs(newton) <= probe).all()):
        mixture = np.random.default_rng(0).choice([-1.0, 1.0], len(x))
        _, clear = undo(mixture, STEADY / math.sqrt(len(x)))
    return newton, norm(newton) if clear else math.nan
