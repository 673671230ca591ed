"""Newton's method

x <- x - t*H^-1*g,  where H is the Hessian with its eigenvalues made positive
"""

import math
from typing import Any

import numpy as np

from ..choices import BOUNDED, EXACT, MAXIMIZE, WAVY, Inputs, Vector
from ..formula import curvature_at
from ..limits import FAR, TINY
from ..searches import first_step, lowest_along, wolfe
from ..vectors import norm

NO_BEND = 1e-13  # An eigenvalue below this share of the largest is only rounding.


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
    hess = -curvature_at(x, *inputs) if MAXIMIZE else curvature_at(x, *inputs)
    hess = np.where(
        np.isfinite(hess) & np.outer(free, free) if BOUNDED else np.isfinite(hess), hess, 0.0
    )
    bends = np.abs(np.diag(hess))
    # In these units, each variable has curvature 1.
    unit = np.sqrt(np.where(bends > TINY, bends, max(bends.max(), steepness, TINY)))
    curvatures, axes = np.linalg.eigh(hess / unit / unit.reshape(-1, 1))
    bends = np.maximum(np.abs(curvatures), NO_BEND)
    d = -(axes @ ((push / unit) @ axes / bends)) / unit
    if (
        WAVY and not EXACT and norm(d) > reach
    ):  # Where the model is not trusted so far, keep nearer the slope.
        damping = np.diag(np.minimum(steepness / (reach + TINY) / unit / unit, FAR))
        d = -np.linalg.solve((axes * bends) @ axes.T + damping, push / unit) / unit
    elif not WAVY and curvatures[0] < NO_BEND and norm(x) + 1.0 < norm(d) < math.inf:
        d = d * ((norm(x) + 1.0) / norm(d))  # The model has no minimum to leap to.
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
