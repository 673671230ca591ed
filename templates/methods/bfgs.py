"""BFGS (Broyden, Fletcher, Goldfarb and Shanno, 1970)

x <- x - t*H*g,  where H begins as I, and learns from each step s and change y in the gradient:
H <- (I - s*y'/(s.y))*H*(I - y*s'/(s.y)) + s*s'/(s.y)
"""

import math
from typing import Any

import numpy as np

from ..choices import BOUNDED, EXACT, Array, Inputs, Vector
from ..limits import ROUNDING, TINY
from ..searches import change_of_slope, first_step, lowest_along, wolfe


def prepare(x: Vector) -> tuple[Array, float]:
    if len(x) > 3000:
        raise ValueError("bfgs takes up to 3,000 variables. Use lbfgs.")
    inverse, reach = np.eye(len(x)), first_step(x)
    return inverse, reach


def search(
    inverse: Array,
    reach: float,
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
    d = -(inverse @ push)
    if BOUNDED:
        d = np.where(free, d, 0.0)
    if not -math.inf < push @ d < 0.0:  # Rounding has spoilt H, so begin again.
        inverse, d = np.eye(len(x)), -push
    if EXACT:
        trial, value, slope, step, moved, nfev = lowest_along(
            d, x, f, g, nfev, home, low, high, inputs
        )
    else:
        trial, value, slope, step, moved, nfev, reach = wolfe(
            d, reach, x, f, g, push, nfev, home, low, high, inputs
        )
    y, bend, turn = change_of_slope(step, slope, g)
    if TINY + ROUNDING * moved * turn < bend < math.inf:
        half = inverse - np.outer(step / bend, y @ inverse)
        inverse = half + np.outer(step - half @ y, step / bend)
    return trial, value, slope, step, moved, nfev, inverse, reach
