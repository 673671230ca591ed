"""L-BFGS (Nocedal, 1980)

x <- x - t*H*g,  where H estimates the inverse Hessian
from the last few steps s and changes y in the gradient
"""

import math
from typing import Any

import numpy as np

from ..choices import BOUNDED, COMPILED, FLOATS, VARIABLES, Inputs, Vector
from ..formula import arrayed, packed
from ..limits import ROUNDING, TINY
from ..matrices import remember, room_for, times_estimate
from ..searches import change_of_slope, first_step, wolfe
from ..vectors import norm

PAIRED = False  # The variables are so few that a list of each s, y and 1/(s.y) beats matrices.
History = Any


def prepare(x: Vector) -> tuple[float, Any, float]:
    history: Any
    if COMPILED and FLOATS:  # Between stretches it is an array, which numba passes far faster.
        history = np.zeros((0, 3, len(VARIABLES)))
    elif PAIRED:
        history = []
    else:
        history = room_for(0, len(x))
    rate, reach = 0.0, first_step(x)
    return rate, history, reach


def resume(history: Any, x: Vector, memory: int) -> tuple[History]:
    s: Vector
    y: Vector
    if COMPILED and FLOATS:  # A pair of weight 0 does nothing, but shows numba what the list holds.
        rows, history = history, [(x, x, 0.0)]
        for s, y, rho in rows:
            history.append((1.0 * s, 1.0 * y, rho[0]))
        history = history[-memory:]
    return (history,)


def suspend(history: Any) -> tuple[Any]:
    if COMPILED and FLOATS:
        pairs, history = history, np.zeros((len(history), 3, len(VARIABLES)))
        for k, pair in enumerate(pairs):
            history[k, 0], history[k, 1], history[k, 2, 0] = pair
    return (history,)


def search(
    rate: float,
    history: History,
    reach: float,
    x: Vector,
    f: float,
    g: Vector,
    push: Vector,
    free: Vector,
    memory: int,
    nfev: int,
    home: float,
    low: Vector,
    high: Vector,
    inputs: Inputs,
) -> tuple[Any, ...]:
    d: Vector
    s: Vector
    y: Vector
    weight: float
    if not rate:
        rate = min(first_step(x) / (norm(push) or 1.0), 1.0 / TINY)
    d = -push
    if PAIRED:
        weights = []
        for s, y, rho in history[::-1]:
            weight = rho * (s @ d)
            d = d - weight * y
            weights.append(weight)
        d = rate * d
        for s, y, rho in history:
            weight = weights.pop() - rho * (y @ d)
            d = d + weight * s
    else:
        d = packed(times_estimate(history, rate, arrayed(d)))
    if BOUNDED:
        d = np.where(free, d, 0.0)
    trial, value, slope, step, moved, nfev, reach = wolfe(
        d, reach, x, f, g, push, nfev, home, low, high, inputs
    )
    y, bend, turn = change_of_slope(step, slope, g)
    if TINY + ROUNDING * moved * turn < bend < math.inf and turn:
        if PAIRED:
            history.append((step, y, 1.0 / bend))
            if len(history) > memory:
                history.pop(0)
        else:
            history = remember(history, step, y, bend, memory)
        rate = bend / turn / turn
    return trial, value, slope, step, moved, nfev, rate, history, reach
