"""gradient descent with a backtracking line search (Armijo, 1966)

x <- x - t*g,  for the first t of lr, lr*shrink, lr*shrink^2, ...
at which f(x - t*g) <= f(x) - armijo*t*|g|^2
"""

import math

from ..choices import Inputs, Vector
from ..limits import TINY
from ..searches import Found, attempt


def search(
    x: Vector,
    f: float,
    push: Vector,
    lr: float,
    shrink: float,
    armijo: float,
    nfev: int,
    home: float,
    low: Vector,
    high: Vector,
    inputs: Inputs,
) -> Found:
    t = lr
    while True:
        trial, value, slope, step, moved, nfev = attempt(
            x - t * push, x, nfev, home, low, high, inputs
        )
        if -math.inf < value <= f + armijo * (push @ step) or not t:
            break
        t = t * shrink if t > TINY else 0.0
    return trial, value, slope, step, moved, nfev
