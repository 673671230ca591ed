"""The arithmetic of the multipliers. Here a vector has an entry for each constraint.

A gap is a constraint's left side less its right, and its scale is how much that changes over the
size of x. A gap as large as its scale costs strength/2.
"""

import math

import numpy as np

from ..choices import Vector
from ..limits import TINY

TIGHT = 1e-14  # of a scale: a gap that is closed, as far as rounding allows
SURE = 0.01  # A pull is real if its last change was less than this share of it.
SLIVER = 1e-6  # of a step: how far it goes past a constraint that it meets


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


def breach_of(gaps: Vector, least: Vector, most: Vector) -> Vector:
    breach: Vector = np.abs(np.clip(gaps, least, most))
    return breach


def widened(spans: Vector, here: Vector, there: Vector, stride: float) -> Vector:
    """The most that each gap has been seen to change, for a stride of 1."""
    change = np.abs(there - here) / stride
    spans = np.where((spans < change) & (change < math.inf), change, spans)
    return spans


def scales_of(spans: Vector, breach: Vector) -> tuple[Vector, float]:
    """With them comes the most strides of 1 that it takes to close a breach."""
    scales = np.where(breach > spans, breach, spans)
    scales = np.where((scales > 0.0) & (scales < math.inf), scales, 1.0)
    return scales, float(np.max(np.where(breach > spans, breach / (spans + TINY), 1.0)))


def steadied(
    pulls: Vector, gaps: Vector, scales: Vector, strength: float, least: Vector, most: Vector
) -> tuple[Vector, Vector, Vector, float]:
    """The weights and shifts of the constraints that hold, and shifts that hide their gaps.

    With those the curvature is the Lagrangian's. Last comes the faintest pull of an inequality.
    """
    root = math.sqrt(strength)
    pulled = np.abs(pulls) * scales / strength
    breach = np.abs(np.clip(gaps, least, most)) / scales
    holds = (pulled > TIGHT / SURE) | (breach > TIGHT) | (least == -most)
    weights = np.where(holds, root / scales, 0.0)
    shifts = np.where(holds, pulls * scales / root, 0.0)
    faintest = np.min(np.where(holds & (least != -most), pulled, math.inf))
    return weights, shifts, shifts - weights * gaps, faintest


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
