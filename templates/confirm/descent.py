"""Newton's method on probes of the gradient: how the survey finds the bottom of what it is in."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..choices import (
    BOXED,
    COSTLY,
    DIRECT,
    FENCED,
    FLOATS,
    KINKS,
    MANY,
    POLES,
    RISES,
    SEVERAL,
    Array,
    Evaluate,
)
from ..formula import packed
from ..limits import DEEP, FAR, ROUNDING, TINY
from ..vectors import norm
from .curvature import floors, inside, newton_step
from .sparse import newton_step_of_many

KICK = 1e-3  # of a variable's size: far enough to feel the shape of a flat bottom
PROBE = 1e-7  # near enough to measure the curvature, yet not lost in rounding
FINE = 1e-11  # too short to matter
SPENT = 0.01  # What is left of a slope that has levelled, or of a kick that is undone.
SHRINKS = 0.9  # What is less than this share of the last is shrinking.
RUN = 3  # A descent fades while more than this many falls in a row shrink, but not their steps.
ROUNDS = 100  # Newton's steps in one descent
MOST_KICKED = 12  # With more variables than this, one pair of kicks is varied enough.
MOST_DENSE = 120  # Past this many variables, it takes too long to probe each.

Sample = tuple[Array, float, Array]  # x, f and g


class Descent:
    def __init__(
        self,
        evaluate: Evaluate,
        x: Array,
        start: Array,
        low: Array,
        high: Array,
        slopes: Callable[[Array], Any],
        fences: Callable[[Any], float],
        prober: Any = None,
    ) -> None:
        self.floor = floors(x, start)
        if SEVERAL and len(x) > MOST_KICKED:
            self.ways = np.outer((1, -1), np.sin(np.arange(1, len(x) + 1) ** 2))
        else:
            self.ways = np.sin(np.outer((1, 2, -1, -2), np.arange(1, len(x) + 1) ** 2))  # in pairs
        self.evaluate, self.start, self.nfev = evaluate, start, 0
        self.low, self.high, self.slopes, self.fences = low, high, slopes, fences
        if KINKS or POLES:
            self.share = 1.0
        if COSTLY:
            self.prober = prober
        if MANY:
            self.is_easy = len(x) > MOST_KICKED

    def size(self, x: Array) -> Array:
        return self.share * np.abs(x) + self.floor if KINKS or POLES else np.abs(x) + self.floor

    def sample(self, x: Array) -> tuple[float, Array]:
        (f, g), self.nfev = self.evaluate(packed(x)), self.nfev + 1
        return f, np.array(g) if FLOATS else g

    def slope(self, x: Array) -> Array:
        self.nfev += 1
        return np.asarray(self.prober(x) if COSTLY else self.evaluate(packed(x))[1])

    if MANY or DIRECT:

        def newton(
            self, x: Array, g: Array, probe: Array, blind: float, proves: bool
        ) -> tuple[Array, float]:
            """In most bowls conjugate gradients need few probes, so they serve until they fail."""
            given, must = (self.slope, x, g, probe, self.low, self.high, blind), len(x) > MOST_DENSE
            if MANY and (must or self.is_easy):
                d, left = newton_step_of_many(*given, proves, passes=3 if must else 1)
                if must or left >= 0:
                    return d, left if proves and left < math.inf else math.nan
                self.is_easy = False
            return newton_step(*given)

    def settle(
        self,
        x: Array,
        until: float,
        patient: bool = False,
        gropes: bool = True,
        proves: bool = False,
    ) -> tuple[Array, float, Array, float, float]:
        """Newton's method, until f is below `until`. With x, f and g comes the way still to go."""
        (f, g), last, fell, crawls = self.sample(x), 0 * x, math.inf, False
        if not RISES:
            pace, gain, run, faded = 0.0, math.inf, 0, math.inf  # A step that tidies up is no pace.
        for _ in range(ROUNDS):
            if f < until or (not RISES and norm(x) > FAR):
                return x, f, g, math.inf, faded
            if BOXED:
                x, f, g = self.onto_bounds(x, f, g)
            size, went = self.size(x), norm(last / self.size(x))
            probe = min(max(SPENT * went, FINE), PROBE) if crawls else PROBE  # Within the steps.
            blind = max(2 * went / probe, 1) if RISES or gropes else 0
            if MANY or DIRECT:
                d, left = self.newton(x, g, probe * size, blind, proves)
            elif COSTLY:
                d, left = newton_step(self.slope, x, g, probe * size, self.low, self.high, blind)
            else:
                d, left = newton_step(
                    lambda p: self.sample(p)[1], x, g, probe * size, self.low, self.high, blind
                )
            point, value, slope = self.slide(x, f, g, d, patient)
            step, fall = point - x, along(g, x - point)
            if not RISES and norm(step) > SPENT * pace and value < f:  # Do only the falls shrink?
                run = run + 1 if norm(step) > SHRINKS * pace and fall < gain else 0
                pace, gain = norm(step), fall
            if not RISES and run > RUN:
                faded = value
            idle = value >= f - ROUNDING * abs(f) and fall >= SHRINKS * fell
            wanders = idle and (step @ last <= 0 or went < PROBE / SPENT)
            if SEVERAL and left >= 0 and all(abs(step - d) <= SPENT * PROBE * size):
                return point, value, slope, min(left, SPENT * PROBE * norm(size)), faded
            if wanders or all(abs(step) <= (SPENT * PROBE if left >= 0 else FINE) * size):
                return point, value, slope, left, faded
            x, f, g, last, fell, crawls = point, value, slope, step, fall, fall > KICK * fell
        return x, f, g, math.inf, faded

    def slide(self, x: Array, f: float, g: Array, d: Array, patient: bool) -> Sample:
        """Go along d to where f stops falling."""
        span = np.abs(d / (np.abs(x) + self.floor if KINKS or POLES else self.size(x))).max()
        best, short, t, long = (x, f, g), 0.0, 1 / max(span, 1), math.inf
        while long - short > KICK * short and (
            t * span > ROUNDING if RISES else ROUNDING < t * span < FAR
        ):
            point = inside(x + t * d, self.low, self.high)
            value, slope = self.sample(point)
            if FENCED and self.fences(packed(point)) != self.fences(packed(x)):
                value = math.inf
            tilt, rise = (
                along(slope, np.where(point == x + t * d, d, 0) if BOXED else d) / abs(along(g, d)),
                value - best[1],
            )
            if tilt < SPENT and (-math.inf < rise <= 0 or abs(rise) <= self.noise(x, FINE)):
                best, short = (point, value, slope), t
                if tilt > -SPENT or (not RISES and (value < DEEP or patient)):
                    break
            else:
                long = t
            t = min(2 * t, (short + long) / 2)
        return best

    def noise(self, x: Array, part: float) -> float:
        """How much f wavers over this part of each variable's size, or by rounding alone."""
        step: Array  # noqa: F842
        steps: Any
        (f, g), steps = self.sample(x), 8 * (part * self.size(x) + ROUNDING * abs(x)) * self.ways
        if BOXED:
            least = np.where(abs(g) < math.inf, self.low, math.inf)
            steps = [
                np.where((least < x + step) & (x + step < self.high), step, 0.0) for step in steps
            ]
        strays = [abs(self.sample(x + step)[0] - f - along(g, x + step - x)) for step in steps]
        return 4 * max([TINY, ROUNDING * abs(f)] + [stray for stray in strays if stray < math.inf])

    def onto_bounds(self, x: Array, f: float, g: Array) -> Sample:
        """Put each variable on the bound that it is pressing towards and has all but reached."""
        slope: Array
        point = np.clip(x - np.sign(g) * PROBE * self.size(x), self.low, self.high)
        point = np.where((point == self.low) | (point == self.high), point, x)
        value, slope = self.sample(point) if (point != x).any() else (f, g)
        return (point, value, slope) if -math.inf < value <= f + ROUNDING * abs(f) else (x, f, g)


def along(g: Array, d: Array) -> Any:
    """The slope along d. One that is infinite does not count where d is 0."""
    return np.where(d == 0, 0, g) @ d if KINKS else g @ d
