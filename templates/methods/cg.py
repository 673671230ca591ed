"""conjugate gradients (Polak and Ribiere, 1969), with an exact line search

d <- -g + beta*d,  where beta = g.(g - g_before)/|g_before|^2, or 0 if that is negative
x <- x + t*d,  where t is the first minimum of f along that line
"""

from typing import Any

import numpy as np

from ..choices import BOUNDED, Inputs, Vector
from ..searches import lowest_along
from ..vectors import norm


def prepare(x: Vector) -> tuple[Vector, Vector]:
    d = np.zeros_like(x)
    before = np.zeros_like(x)
    return d, before


def search(
    d: Vector,
    before: Vector,
    x: Vector,
    f: float,
    g: Vector,
    push: Vector,
    free: Vector,
    nfev: int,
    home: float,
    low: Vector,
    high: Vector,
    inputs: Inputs,
) -> tuple[Any, ...]:
    size = norm(before)
    turn = push @ (push - before)
    beta = max(turn / size / size, 0.0) if size else 0.0
    d = beta * d - push
    if BOUNDED:
        d = np.where(free, d, 0.0)
    if not push @ d < 0.0:  # Begin again, downhill.
        d = -push
    before = 1.0 * push
    trial, value, slope, step, moved, nfev = lowest_along(d, x, f, g, nfev, home, low, high, inputs)
    return trial, value, slope, step, moved, nfev, d, before
