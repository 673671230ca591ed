"""gradient descent at a fixed rate

x <- x - lr*g
"""

from ..choices import Vector


def update(g: Vector, lr: float) -> tuple[Vector]:
    step = lr * g
    return (step,)
