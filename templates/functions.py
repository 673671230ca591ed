"""Functions that a printed formula may call. A module gets only those that it does call.

Each is for arrays, or for one float. Those for floats are also what numba compiles.
"""

import math
from typing import Any

import numpy as np

LINEAR = 20.0  # Beyond this, log(cosh(u)) is |u| - log(2) to the last digit.


def sigmoid(u: Any) -> Any:
    return 1 / (1 + np.exp(-u))


def expit(u: float) -> float:
    """The sigmoid of one float."""
    small = math.exp(-abs(u))
    return (small if u < 0 else 1.0) / (1.0 + small)


def softplus(u: Any) -> Any:
    """log(1 + exp(u)), without overflow."""
    return np.maximum(u, 0.0) + np.log1p(np.exp(-np.abs(u)))


def log1pexp(u: float) -> float:
    """The softplus of one float."""
    return (0.0 if u < 0 else u) + math.log1p(math.exp(-abs(u)))


def logcosh(u: Any) -> Any:
    """log(cosh(u)), without overflow, and accurate near 0."""
    size = np.abs(u)
    return np.where(size > LINEAR, size - np.log(2), np.log1p(2 * np.sinh(size / 2) ** 2))[()]


def lncosh(u: float) -> float:
    """log(cosh(u)) of one float."""
    return abs(u) - math.log(2.0) if abs(u) > LINEAR else math.log1p(2.0 * math.sinh(u / 2) ** 2)


def erf(u: Any) -> Any:
    return np.array(np.frompyfunc(math.erf, 1, 1)(u), float)[()]


def sign(u: float) -> float:
    return 1.0 if u > 0 else -1.0 if u < 0 else u


def floor(u: float) -> float:
    return float(math.floor(u)) if math.isfinite(u) else u


def ceil(u: float) -> float:
    return float(math.ceil(u)) if math.isfinite(u) else u


def where(condition: bool, then: float, otherwise: float) -> float:
    return then if condition else otherwise


def negation(condition: bool) -> bool:
    return not condition
