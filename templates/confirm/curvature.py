"""The evidence at a smooth point: Newton's step is short, and the curvature holds across it."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..choices import BOXED, CLEAR, COMPILED, DIRECT, FEW, KINKS, Inputs, Point, Vector
from ..formula import evaluate
from ..limits import FAR, TINY
from ..vectors import norm

SLIGHT = 1e-4  # No variable counts as smaller than this share of the largest, or of 1.
STEADY = 0.01  # The curvature holds if it changes by less than this share.

Slope = Callable[[Point], Vector]


def floors(x: Vector, start: Vector) -> Vector:
    """What is added to each variable to give its size: the way that it came, up to 1."""
    if KINKS:  # A search across a kink at 0 shortens its step until it underflows. That is no way.
        x = np.where(np.abs(x) + np.abs(start) < 1.0 / FAR, start, x)
    way = np.minimum(np.abs(x - start), 1.0)
    most = min(np.max(np.abs(x) + way) or 1.0, 1.0)
    return np.where(np.abs(x) + way > 0.0, np.maximum(way, SLIGHT * most), most)


def inside(x: Vector, low: Vector, high: Vector) -> Vector:
    return np.clip(x, low, high) if BOXED else x


def movable(slope: Slope, x: Vector, g: Vector, probe: Vector, low: Vector, high: Vector) -> Vector:
    # A bound holds a variable that presses on it, and still does so a little way inside.
    way = np.where((x <= low) & (g > 0.0), 1.0, np.where((x >= high) & (g < 0.0), -1.0, 0.0))
    inward: Vector = slope(np.clip(x + way * probe, low, high))
    loose = (low < high) & ~(way * inward > 0.0)
    return loose


def still_held(
    slope: Slope, x: Vector, g: Vector, step: Vector, probe: Vector, low: Vector, high: Vector
) -> Any:
    # What presses on a bound may be no more than the step of the others is about to take away.
    span = np.max(np.abs(step) / (np.abs(probe) + TINY)) + TINY
    after: Vector = slope(np.clip(x + step / span, low, high))
    eased = (g + 2.0 * span * (after - g)) * np.sign(g)
    return not np.any((probe == 0.0) & (low < high) & (eased <= 0.0))


def newton_step(
    slope: Slope, x: Vector, g: Vector, probe: Vector, low: Vector, high: Vector, blind: float = 1.0
) -> tuple[Vector, float]:
    """Newton's step, and its length if it ends at the bottom of a clear bowl within `probe`."""
    d: Vector
    s: Vector
    y: Vector
    bend: float
    clear: Any
    known: list[tuple[Vector, Vector, float]]
    if BOXED:
        loose = movable(slope, x, g, probe, low, high)
        probe = np.where(loose, np.where(high - x < x - low, -probe, probe), 0.0)
        whole = g
        g = np.where(loose, g, 0.0)
    if COMPILED:  # numba must see the list made alone.
        known = []
        newton, drift, clear, count = np.zeros_like(x), np.zeros_like(x), True, 0
    else:
        newton, drift, known, clear, count = np.zeros_like(x), np.zeros_like(x), [], True, 0
    if not FEW:
        steps, turns = np.zeros((2, len(x), len(x)))
    for d in np.diag(probe):
        if BOXED and not np.any(d != 0.0):
            continue
        if FEW:
            for s, y, bend in known:  # Conjugate directions can be solved one by one.
                d = d - (y @ d) / bend * s
        else:
            d = d - (turns[:count] @ d) @ steps[:count]  # Conjugate directions add up.
        if DIRECT or BOXED:
            ahead: Vector = slope(inside(x + d, low, high))
            behind: Vector = slope(
                inside(x - math.e * d, low, high)
            )  # Unevenly, so that a kink shows.
            turn = np.where(loose, ahead - g, 0.0) if BOXED else ahead - g
            skew = turn + (np.where(loose, behind - g, 0.0) if BOXED else behind - g) / math.e
        else:
            turn = slope(x + d) - g
            skew = turn + (slope(x - math.e * d) - g) / math.e  # Unevenly, so that a kink shows.
        fall, curve, error = d @ g, d @ turn, abs(d @ skew)
        if CLEAR:
            if not (error < STEADY * curve and abs(fall) < curve):
                return newton, math.nan
            newton, known = newton - fall / curve * d, [*known, (d, turn, curve)]
        else:
            if FEW:
                for s, _, bend in known:  # What is left of those must not pass for curvature.
                    error += (s @ turn) / bend * (s @ turn)
            else:  # What is left of those before must not pass for curvature.
                error += np.square(steps[:count] @ turn).sum()
            clear = clear and error < STEADY * curve and abs(fall) < curve
            if curve > TINY:
                drift = drift + skew / curve
                if FEW:
                    known.append((d, turn, curve))
                else:
                    steps[count], turns[count] = d / math.sqrt(curve), turn / math.sqrt(curve)
                    count += 1
            if error < STEADY * curve:
                newton = newton - fall / max(curve, TINY) * d
            elif blind and abs(fall) > SLIGHT * (np.abs(d) @ np.abs(g)):  # It is no level valley.
                newton = (
                    newton
                    - fall / (abs(curve) + (error >= abs(curve)) * abs(fall) / blind + TINY) * d
                )
    if CLEAR:
        return newton, norm(newton)
    clear = clear and abs(drift @ newton) < STEADY and np.all(np.abs(newton) <= np.abs(probe))
    if BOXED and clear and not np.all(loose):
        clear = still_held(slope, x, whole, newton, probe, low, high)
    return newton, norm(newton) if clear else math.nan


def step_in_floats(
    x: Vector, g: Vector, probe: Vector, box: Any, blind: float, inputs: Inputs
) -> tuple[Vector, float]:
    """`newton_step` on the formula itself, at a fraction of its cost on arrays."""
    low: Vector
    high: Vector
    low, high = box
    newton, distance = newton_step(
        lambda point: evaluate(point, *inputs)[1], x, g, probe, low, high, blind
    )
    return newton, distance


def distance_in_bowl(
    x: Vector, g: Vector, start: Vector, auto_tol: float, box: Any, inputs: Inputs
) -> float:
    """This settles the usual case without a survey."""
    floor = floors(x, start)
    _, distance = step_in_floats(x, g, auto_tol * (np.abs(x) + floor), box, 1.0, inputs)
    return distance
