"""The units of f and of each constraint, which are measured so that the user's do not matter."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..choices import BOXED, HAS_VECTORS, INDEXED, LISTED, Array, Point
from ..formula import gradient
from ..inputs import by_variable
from ..vectors import norm
from .limits import Limits, gaps_at
from .pulls import improved, weighed, work_of, worst_of

STIFF = 60.0  # How much more sharply than f the penalty curves, at first.
GENTLE = 20  # With more variables than this it starts softer, since they find their places sooner.
STRIDE = 0.1  # of a variable's size, over which the changes are measured
ASTRAY = 3.0  # A gap that grows to this many times its scale shows that the penalty is too weak.
LOOSE = 1e-4  # A rough tolerance, as for the first round.


def on_one_point(formula: Callable[..., Any]) -> Callable[..., Any]:
    """For the penalised formula, whose `params` end with those of the penalty."""

    def at(point: Any, params: Any, data: Any) -> Any:
        numbers = tuple(map(np.float64, params))
        return np.asarray(formula(np.asarray(point, float), numbers, data), float)[()]

    return functools.wraps(formula)(at)


def per_constraint(array: Array) -> Any:
    return tuple(array.tolist()) if LISTED else array


class Scales(Limits):
    def begin(self, x: Array, params: Any) -> None:
        self.start = self.first = x
        self.fixed, self.height, self.heed = tuple(params), 1.0, 1.0
        if not x.any():  # The origin has no size, and rounding must not give it one.
            self.start = np.minimum(x + 1, self.high)
        self.stiffness = self.softest = STIFF / (1 + len(x) / GENTLE)
        self.ranges = per_constraint(self.least), per_constraint(self.most)
        self.pulls = per_constraint(np.zeros(len(self.least)))
        turns = range(10) if INDEXED else (0, 1, 2, -3)  # Among many, some miss a few by chance.
        self.ways = STRIDE * np.sin(np.outer(turns, np.arange(1, len(x) + 1) ** 2))
        self.adopt(x, *self.measure(x))

    def gaps_of(self, x: Point) -> Any:
        if LISTED:
            return tuple(map(float, gaps_at(np.array(x), self.given, self.data)))
        return self.gaps(np.asarray(x))

    def measure(self, x: Array) -> tuple[Array, float, Array, Array]:
        """The size of x, how much f and each gap change over that, and each breach."""
        size = np.abs(x) + np.abs(x - self.start)
        if HAS_VECTORS:  # An element that happens to be small is no smaller than its fellows.
            parts = by_variable(size, self.given, self.data).values()
            size = np.concatenate([np.maximum(part, np.mean(part)).ravel() for part in parts])
        if not size.all():
            size = np.where(size > 0, size, np.minimum(self.high - self.low, 1))
        points = self.around(x, size)
        slope, bend = self.change_of_f(x, points[1], size)
        if bend * LOOSE > slope:  # It may grow far faster than a power, and say nothing of f here.
            nearer = self.change_of_f(x, x + LOOSE * (points[1] - x), size)[1] / LOOSE
            bend = min(bend, max(nearer / LOOSE, slope)) if slope else bend
        return size, slope + bend, *self.spans(points)

    def change_of_f(self, x: Array, near: Array, size: Array) -> tuple[float, float]:
        """For one variable over its size: that from the slope, and that from the curvature."""
        g, beside = (gradient.__wrapped__(point, self.given, self.data) for point in (x, near))
        changes = np.array([g, np.subtract(beside, g) / STRIDE]) * size
        slope, bend = np.where(np.isfinite(changes), changes, 0) / math.sqrt(len(x))
        return norm(slope), norm(bend)

    def around(self, x: Array, size: Any) -> Any:
        return self.mirrored(x, x + size * self.ways)

    def mirrored(self, x: Array, points: Array) -> Array:
        if BOXED:  # What would cross a bound goes the other way.
            points = np.where((points < self.low) | (points > self.high), 2 * x - points, points)
            points = np.minimum(np.maximum(points, self.low), self.high)
        return points

    def spans(self, points: Array) -> tuple[Array, Array]:
        if INDEXED:
            gaps = np.array([*map(self.gaps, points)])
        else:
            gaps = np.array([gaps_at(point, self.given, self.data) for point in points])
        spans = np.abs(gaps - gaps[0]) / STRIDE
        return spans.max(axis=0, initial=0, where=spans < math.inf), self.breach_of(gaps[0])

    def breach_of(self, gaps: Array) -> Any:
        return np.abs(np.minimum(np.maximum(gaps, self.least), self.most))

    def adopt(self, x: Array, size: Array, height: float, spans: Array, breach: Array) -> None:
        scales = np.fmax(spans, breach)
        self.scales = per_constraint(np.where((scales > 0) & (scales < math.inf), scales, 1.0))
        self.centre, self.size = x, size
        if (breach > spans).any():  # From afar, the constraints must still outpull f.
            height *= float(np.clip(np.nanmax(breach / spans) / ASTRAY, 1, 1 / LOOSE))
        self.height = max(height or self.height, work_of(self.pulls, self.scales))

    def strays(self, x: Array, gaps: Any, ended: str) -> bool:
        """Did f draw x far from the constraints? If x only moved far, it is measured again."""
        if ended == "unbounded" and not self.keeps_to(x, LOOSE * np.abs(x)):
            return True
        has_left = not worst_of(gaps, self.scales, *self.ranges) < ASTRAY
        if (np.abs(x - self.centre) <= self.size / 2).all():
            return has_left
        found = self.measure(x)
        spans, breach = found[2:]
        if has_left and not (breach <= STRIDE * spans).all():
            return True
        self.adopt(x, *found)
        return False

    def keeps_to(self, x: Array, size: Array) -> Any:
        """Is each breach less than its gap changes over such a distance?"""
        spans, breach = self.spans(self.around(x, size))
        return (breach <= spans).all() and not self.has_vanished(x)

    def has_vanished(self, x: Array) -> Any:
        """A gap that has underflowed to 0 all around x says nothing of whether it is met."""
        try:
            with np.errstate(under="raise"):
                self.gaps(x)
        except FloatingPointError:
            spans = self.spans(self.around(x, LOOSE * (np.abs(x) + 1)))[0]
            return ((self.gaps(x) == 0) & (spans == 0)).any()
        return False

    def improved(self, gaps: Any) -> tuple[Any, float]:
        return improved(self.pulls, gaps, self.scales, self.stiffness * self.height, *self.ranges)

    def params(self) -> Any:
        """Those of the penalised formula."""
        return self.joined(*weighed(self.pulls, self.scales, self.stiffness * self.height))

    def joined(self, weights: Any, shifts: Any, leeway: float = 0.0) -> Any:
        if LISTED:
            return (*self.fixed, self.heed, leeway, *weights, *shifts)
        if INDEXED:
            return (*self.fixed, self.heed, leeway, *self.apart(weights), *self.apart(shifts))
        return (*self.fixed, self.heed, leeway, *weights.tolist(), *shifts.tolist())
