"""The arithmetic of the multipliers. Here a vector has an entry for each constraint.

A gap is a constraint's left side less its right, and its scale is how much that changes over the
size of x. A gap as large as its scale costs strength/2.
"""

import math

import numpy as np

from ..choices import Vector
from ..limits import TINY

TIGHT = 1e-14  # of a scale: a gap that is closed, as far as rounding allows
SLIVER = 3e-7  # of a scale: farther than a probe reaches


def weighed(pulls: Vector, scales: Vector, strength: float) -> tuple[Vector, Vector]:
    """The weights and the shifts of the penalised formula."""
    weights = math.sqrt(strength) / scales
    shifts = pulls / weights
    return weights, shifts


def improved(
    pulls: Vector, gaps: Vector, scales: Vector, strength: float, least: Vector, most: Vector
) -> tuple[Vector, float]:
    """The pulls that the penalty exerts, and how far the worst constraint is from agreeing."""
    change = strength * (gaps / scales) / scales
    change = np.clip(change, least - pulls, most - pulls)
    return pulls + change, np.max(np.abs(change) * scales) / strength


def work_of(pulls: Vector, scales: Vector) -> float:
    """The most that a constraint changes f, over the size of x."""
    return float(np.max(np.abs(pulls) * scales))


def worst_of(gaps: Vector, scales: Vector, least: Vector, most: Vector) -> float:
    return float(np.max(np.abs(np.clip(gaps, least, most)) / scales))


def steadied(
    pulls: Vector,
    gaps: Vector,
    scales: Vector,
    strength: float,
    least: Vector,
    most: Vector,
    sure: float,
) -> tuple[Vector, Vector, Vector, Vector]:
    """Weights and shifts for the slope, and others for the curvature, of the constraints that hold.

    The slope counts each on either side. The curvature is the Lagrangian's, whatever the gaps.
    A pull above `sure` is made large enough that no probe turns it off.
    """
    root = math.sqrt(strength)
    shifts = pulls * scales / root
    breach = np.clip(gaps, least, most) / scales
    holds = (np.abs(shifts) > root * TIGHT) | (np.abs(breach) > TIGHT) | (least == -most)
    weights = np.where(holds, root / scales, 0.0)
    shifts = np.where(holds, shifts, 0.0)
    exerted = shifts + weights * gaps
    sides = np.where((least <= exerted) & (exerted <= most), 1.0, -1.0)
    steady = np.where(shifts != 0.0, shifts, np.clip(exerted, -root * SLIVER, root * SLIVER))
    is_faint = (root * sure < np.abs(shifts)) & (np.abs(shifts) < root * SLIVER)
    steady = np.where(is_faint, np.sign(shifts) * (root * SLIVER), steady)
    return sides * weights, sides * shifts, weights, steady - weights * gaps


def tangent(before: Vector, halfway: Vector, after: Vector) -> Vector:
    """The gaps that a step would have led to, were the constraints straight."""
    straight = 4.0 * halfway - 2.0 * before - after
    return straight


def unblocked(before: Vector, after: Vector, weights: Vector, least: Vector, most: Vector) -> float:
    """The share of a step at which it just breaks a constraint that did not hold."""
    breaks = (weights == 0.0) & (np.clip(after, least, most) != 0.0)
    return float(
        np.min(np.where(breaks, np.abs(before) / (np.abs(after - before) + TINY) + SLIVER, 1.0))
    )
