"""The robust losses. Each step is a least-squares step with the weights ρ'."""

from typing import Any

import numpy as np

from ..choices import Array
from ..limits import FAR
from .given import TUNING
from .problem import Problem, weighed

MEDIAN_SIZE = 0.6745  # of normal noise, in standard deviations
QUIETEST = 1e-9  # No noise counts as less than this share of the data, so that rounding is inside.


def huber(z: Array) -> Any:
    """ρ(z), ρ'(z) and ρ' + 2zρ''. The cost is the sum of c²ρ(r²/c²), at the scale c."""
    root = np.sqrt(np.maximum(z, 1))
    return np.where(z > 1, 2 * root - 1, z), 1 / root, z <= 1


def soft_l1(z: Array) -> Any:
    """ρ(z), ρ'(z) and ρ' + 2zρ''. The cost is the sum of c²ρ(r²/c²), at the scale c."""
    root = np.sqrt(1 + z)
    return 2 * z / (root + 1), 1 / root, root**-3


def cauchy(z: Array) -> Any:
    """ρ(z), ρ'(z) and ρ' + 2zρ''. The cost is the sum of c²ρ(r²/c²), at the scale c."""
    return np.log1p(z), 1 / (1 + z), (1 - z) / (1 + z) ** 2


LOSS = huber


def scale_of(problem: Problem, residuals: Array) -> Any:
    """Where outliers begin, by the size of noise that the median tells."""
    sizes = np.sort(np.abs(residuals))[len(problem.names) - 1 :]  # That many can always be made 0.
    heights = np.abs(weighed(problem, problem.y))
    least = max(QUIETEST * (np.median(heights) or heights.mean()), 1 / FAR)
    return max(TUNING * np.median(sizes) / MEDIAN_SIZE, least)
