"""Nesterov's momentum (in the form of Sutskever and others, 2013)

v <- momentum*v + g
x <- x - lr*(g + momentum*v)
"""

import numpy as np

from ..choices import Vector


def prepare(x: Vector) -> tuple[Vector]:
    v = np.zeros_like(x)
    return (v,)


def update(v: Vector, g: Vector, lr: float, momentum: float) -> tuple[Vector, Vector]:
    v = momentum * v + g
    step = lr * (g + momentum * v)
    return step, v
