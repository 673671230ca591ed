"""Adagrad (Duchi, Hazan and Singer, 2011)

v <- v + g^2
x <- x - lr*g/(sqrt(v) + eps)
"""

import numpy as np

from ..choices import Vector


def prepare(x: Vector) -> tuple[Vector]:
    v = np.zeros_like(x)
    return (v,)


def update(v: Vector, g: Vector, lr: float, eps: float) -> tuple[Vector, Vector]:
    v = v + g * g
    step = lr * g / (np.sqrt(v) + eps)
    return step, v
