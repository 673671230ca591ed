"""relative step {measure:.3g} (tolerance {relative_step_tol:g})"""

from ..choices import Vector
from ..limits import TINY
from ..vectors import norm


def measure(step: Vector, x: Vector) -> float:
    return norm(step) / max(norm(x), TINY)


def met(step: Vector, x: Vector, relative_step_tol: float) -> bool:
    return norm(step) <= relative_step_tol * norm(x)
