"""steepest descent with an exact line search (Cauchy, 1847)

x <- x - t*g,  where t is the first minimum of f along that line
"""

from ..choices import Inputs, Vector
from ..searches import Found, lowest_along


def search(
    x: Vector,
    f: float,
    g: Vector,
    push: Vector,
    nfev: int,
    home: float,
    low: Vector,
    high: Vector,
    inputs: Inputs,
) -> Found:
    d = -push
    trial, value, slope, step, moved, nfev = lowest_along(d, x, f, g, nfev, home, low, high, inputs)
    return trial, value, slope, step, moved, nfev
