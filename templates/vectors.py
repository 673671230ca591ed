"""The length of a vector."""

import math

import numpy as np

from .choices import COMPILED, FLOATS, Point
from .limits import TINY


def norm(v: Point) -> float:
    """The Euclidean length, even where its square is out of range."""
    if COMPILED and FLOATS:
        square = 0.0
        for k in range(len(v)):
            square += v[k] * v[k]
    else:
        square = v.dot(v)
    if TINY < square < math.inf or square != square:
        return math.sqrt(square)
    if COMPILED and FLOATS:  # With no call in it, a processor can take several at once.
        scale, square = 2.0**600 if square < 1.0 else 2.0**-600, 0.0
        for k in range(len(v)):
            square += v[k] * scale * (v[k] * scale)
        return math.sqrt(square) * (2.0**-600 if scale > 1.0 else 2.0**600)
    if COMPILED:
        largest = 0.0
        for part in v:
            largest = math.hypot(largest, part)
        return largest
    largest = float(np.abs(v).max())
    return largest * norm(v / largest) if 0.0 < largest < math.inf else largest
