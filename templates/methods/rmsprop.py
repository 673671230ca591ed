"""RMSprop (Tieleman and Hinton, 2012)

v <- alpha*v + (1 - alpha)*g^2
x <- x - lr*g/(sqrt(v) + eps)
"""

import numpy as np

from ..choices import Vector


def prepare(x: Vector) -> tuple[Vector]:
    v = np.zeros_like(x)
    return (v,)


def update(v: Vector, g: Vector, lr: float, alpha: float, eps: float) -> tuple[Vector, Vector]:
    v = alpha * v + (1.0 - alpha) * g * g
    step = lr * g / (np.sqrt(v) + eps)
    return step, v
