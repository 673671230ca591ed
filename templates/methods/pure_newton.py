"""Newton's method with no line search

x <- x - lr*H^-1*g,  where H is the Hessian as it is
"""

import math

import numpy as np

from ..choices import Inputs, Vector
from ..formula import curvature_at


def update(x: Vector, g: Vector, lr: float, inputs: Inputs) -> tuple[Vector]:
    full: Vector
    hess = curvature_at(x, *inputs)
    if np.isfinite(hess).all() and np.isfinite(g).all() and np.linalg.slogdet(hess)[0]:
        full = np.linalg.solve(hess, g)
    else:  # There is no step, unless none is needed.
        full = np.full(len(x), math.nan if np.any(g != 0.0) else 0.0)
    step = lr * full
    return (step,)
