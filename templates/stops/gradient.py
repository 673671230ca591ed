"""gradient norm {measure:.3g} (tolerance {gradient_tol:g})"""

import numpy as np

from ..choices import BOUNDED, Vector
from ..vectors import norm


def measure(x: Vector, g: Vector, low: Vector, high: Vector) -> float:
    """What only presses on a bound does not count."""
    if BOUNDED:
        return norm(np.where(((x > low) | (g < 0.0)) & ((x < high) | (g > 0.0)), g, 0.0))
    return norm(g)


def met(x: Vector, g: Vector, low: Vector, high: Vector, gradient_tol: float) -> bool:
    return measure(x, g, low, high) < gradient_tol
