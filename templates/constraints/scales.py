"""The units of f and of each constraint, which are measured so that the user's do not matter."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..choices import BOXED, HAS_VECTORS, INDEXED, LISTED, Array, Vector
from ..inputs import by_variable
from ..vectors import norm
from .limits import Limits, gaps_of, gaps_on_arrays, handed, unpenalised
from .pulls import breach_of, improved, scales_of, weighed, widened, work_of, worst_of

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


def joined(params: Any, heed: float, leeway: float, weights: Any, shifts: Any, apart: Any) -> Any:
    """The params of the penalised formula."""
    if LISTED:
        return params + (heed, leeway) + weights + shifts
    if INDEXED:
        return (*params, heed, leeway, *apart(weights), *apart(shifts))
    return (*params, heed, leeway, *weights.tolist(), *shifts.tolist())


@functools.lru_cache(1)
def ways_for(length: int) -> Any:
    turns = range(1, 10) if INDEXED else (1, 2, -3)  # Among many, some miss a few by chance.
    return tuple(map(handed, STRIDE * np.sin(np.outer(turns, np.arange(1, length + 1) ** 2))))


def mirrored(x: Vector, point: Vector, low: Vector, high: Vector) -> Vector:
    if BOXED:  # What would cross a bound goes the other way.
        point = np.where((point < low) | (point > high), 2.0 * x - point, point)
        point = np.clip(point, low, high)
    return point


def spans_at(x: Vector, size: Vector, setting: Any, params: Any, data: Any) -> tuple[Any, Any]:
    """How much each gap changes over such a distance, and each breach."""
    way: Vector
    low: Vector
    high: Vector
    ways, spans, (low, high), (least, most) = setting
    here = gaps_of(x, params, data)
    for way in ways:
        point = mirrored(x, x + size * way, low, high)
        spans = widened(spans, here, gaps_of(point, params, data), STRIDE)
    return spans, breach_of(here, least, most)


def change_over(g: Vector, size: Vector) -> float:
    """That of f, for one variable."""
    changes = g * size
    return norm(np.where(np.abs(changes) < math.inf, changes / math.sqrt(len(size)), 0.0))


def height_at(x: Vector, size: Vector, setting: Any, params: Any, data: Any) -> float:
    """How much f changes over such a distance, by its slope and by its curvature."""
    way: Vector
    low: Vector
    high: Vector
    g: Vector
    beside: Vector
    way, (low, high) = setting[0][0], setting[2]
    near = mirrored(x, x + size * way, low, high)
    _, g = unpenalised(x, params, data)
    _, beside = unpenalised(near, params, data)
    slope, bend = change_over(g, size), change_over((beside - g) / STRIDE, size)
    if bend * LOOSE > slope > 0.0:  # It may grow far faster than a power, and say nothing of here.
        _, beside = unpenalised(x + LOOSE * (near - x), params, data)
        bend = min(bend, max(change_over((beside - g) / STRIDE, size) / LOOSE / LOOSE, slope))
    return slope + bend


def is_within(x: Vector, centre: Vector, size: Vector) -> Any:
    return np.all(np.abs(x - centre) <= size / 2.0)


def slope_left(x: Vector, g: Vector, size: Vector, box: Any) -> Any:
    """The most that f changes over the size of a variable that no bound holds."""
    low: Vector
    high: Vector
    if BOXED:
        low, high = box
        g = np.where(np.where(g < 0.0, x < high, x > low), g, 0.0)
    return np.max(np.abs(size * g))


class Scales(Limits):
    def begin(self, x: Array) -> None:
        self.start = self.first = x
        self.height = self.heed = 1.0
        if not np.count_nonzero(x):  # The origin has no size, and rounding must not give it one.
            self.start = np.minimum(x + 1, self.high)
        self.stiffness = self.softest = STIFF / (1 + len(x) / GENTLE)
        self.ranges = per_constraint(self.least), per_constraint(self.most)
        self.pulls = self.slack = per_constraint(np.zeros(len(self.least)))
        self.box = handed(self.low), handed(self.high)
        self.setting = ways_for(len(x)), self.slack, self.box, self.ranges
        self.adopt(x, *self.measure(x))

    def measure(self, x: Array) -> tuple[Array, float, Any, Any]:
        """The size of x, how much f and each gap change over that, and each breach."""
        size = np.abs(x) + np.abs(x - self.start)
        if HAS_VECTORS:  # An element that happens to be small is no smaller than its fellows.
            parts = by_variable(size, self.given, self.data).values()
            size = np.concatenate([np.maximum(part, np.mean(part)).ravel() for part in parts])
        if np.count_nonzero(size) < len(x):
            size = np.where(size > 0, size, np.minimum(self.high - self.low, 1))
        given = handed(x), handed(size), self.setting, self.fixed, self.data
        return size, height_at(*given), *spans_at(*given)

    def spans(self, x: Array, size: Array) -> Any:
        return np.array(spans_at(handed(x), handed(size), self.setting, self.fixed, self.data))

    def adopt(self, x: Array, size: Array, height: float, spans: Any, breach: Any) -> None:
        self.centre, self.size, (self.scales, strides) = x, size, scales_of(spans, breach)
        height *= min(max(strides / ASTRAY, 1), 1 / LOOSE)  # From afar, they must still outpull f.
        self.height = max(height or self.height, work_of(self.pulls, self.scales))

    def strays(self, x: Array, gaps: Any, ended: str) -> bool:
        """Did f draw x far from the constraints? If x only moved far, it is measured again."""
        if ended == "unbounded" and not self.keeps_to(x, LOOSE * np.abs(x)):
            return True
        has_left = not worst_of(gaps, self.scales, *self.ranges) < ASTRAY
        if is_within(handed(x), handed(self.centre), handed(self.size)):
            return has_left
        found = self.measure(x)
        if has_left and not (found[3] <= STRIDE * np.array(found[2])).all():
            return True
        self.adopt(x, *found)
        return False

    def keeps_to(self, x: Array, size: Array) -> Any:
        """Is each breach less than its gap changes over such a distance?"""
        spans, breach = self.spans(x, size)
        return (breach <= spans).all() and not self.has_vanished(x)

    def has_vanished(self, x: Array) -> Any:
        """A gap that has underflowed to 0 all around x says nothing of whether it is met."""
        if not self.underflows(gaps_on_arrays, x):
            return False
        return ((self.gaps(x) == 0) & (self.spans(x, LOOSE * (np.abs(x) + 1))[0] == 0)).any()

    def underflows(self, formula: Callable[..., Any], x: Array) -> bool:
        try:
            with np.errstate(under="raise", over="raise"):  # 1/cosh(y) is 0 by overflow.
                formula(x, self.fixed, self.data)
        except FloatingPointError:
            return True
        return False

    def improved(self, gaps: Any) -> tuple[Any, float]:
        return improved(self.pulls, gaps, self.scales, self.stiffness * self.height, *self.ranges)

    def params(self) -> Any:
        weights, shifts = weighed(self.pulls, self.scales, self.stiffness * self.height)
        return joined(self.fixed, self.heed, 0.0, weights, shifts, self.apart)
