"""last step {measure:.3g} (tolerance {step_tol:g})"""

from ..choices import Vector
from ..vectors import norm


def measure(step: Vector) -> float:
    return norm(step)


def met(step: Vector, step_tol: float) -> bool:
    return norm(step) < step_tol
