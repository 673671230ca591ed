"""Newton's method

x <- x - t*H^-1*g,  where H is the Hessian with its eigenvalues made positive
"""

import math
from typing import Any

import numpy as np

from ..choices import BOUNDED, COMPILED, EXACT, FLOATS, SEVERAL, WAVY, Inputs, Vector
from ..formula import curvature_at
from ..limits import TINY
from ..matrices import down_any, down_bowl
from ..searches import first_step, lowest_along, wolfe
from ..vectors import norm


def prepare(x: Vector) -> tuple[float]:
    reach = first_step(x)
    return (reach,)


def search(
    reach: float,
    x: Vector,
    f: float,
    g: Vector,
    push: Vector,
    free: Vector,
    steepness: float,
    nfev: int,
    home: float,
    low: Vector,
    high: Vector,
    inputs: Inputs,
) -> tuple[Any, ...]:
    d: Vector
    hess = curvature_at(x, *inputs)
    if FLOATS or (SEVERAL and not COMPILED):  # In a bowl, Cholesky gives the same step far sooner.
        d = down_bowl(hess, push, free, 0.0)
        length = norm(d)
        if not length < math.inf:
            d = down_any(hess, x, push, free, steepness, reach)
        elif WAVY and not EXACT and length > reach:
            d = down_bowl(hess, push, free, steepness / (reach + TINY))
    else:
        d = down_any(hess, x, push, free, steepness, reach)
    if BOUNDED:
        d = np.where(free, d, 0.0)
    if EXACT:
        trial, value, slope, step, moved, nfev = lowest_along(
            d, x, f, g, nfev, home, low, high, inputs
        )
    else:
        trial, value, slope, step, moved, nfev, reach = wolfe(
            d, reach, x, f, g, push, nfev, home, low, high, inputs
        )
    return trial, value, slope, step, moved, nfev, reach
