"""Where the bowl is not clear: find the nearest minimum, and the evidence that it is one."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..choices import BOXED, FADES, FENCED, FLOATS, KINKS, MANY, POLES, Array, Evaluate
from ..formula import packed
from ..limits import DEEP, FAR, ROUNDING
from ..vectors import norm
from .curvature import SLIGHT, inside, newton_step, sizes
from .sparse import newton_step_of_many

KICK = 1e-3  # of a variable's size: far enough to feel the shape of a flat bottom
PROBE = 1e-7  # near enough to measure the curvature, yet not lost in rounding
FINE = 1e-11  # too short to matter
SPENT = 0.01  # What is left of a slope that has levelled, or of a kick that is undone.
ROUNDS = 100  # Newton's steps in one descent
FADED = 1e9  # A fall is all but over when it is less than this many times the rounding.
LOOKS = 10  # each a thousand times closer than the last
ABRUPT = 5.0  # Beside a minimum, even a cusp, f rises by less than this times slope times way.
MOST_DENSE = 120  # Past this many variables, conjugate gradients are quicker than probing each.

# How the run ends ("" if it goes on), the point to move to if any, and how far off the minimum is.
Ending = tuple[str, Any, float]


class Survey:
    """A point is a minimum if it lies in a clear bowl, or if every kick away from it is undone."""

    def __init__(
        self,
        evaluate: Evaluate,
        x: Array,
        start: Array,
        low: Array,
        high: Array,
        slopes: Callable[[Array], Any],
        fences: Callable[[Any], float],
    ) -> None:
        size = sizes(x, start)
        self.evaluate, self.start, self.floor, self.nfev = evaluate, start, size - np.abs(x), 0
        self.low, self.high, self.slopes, self.fences = low, high, slopes, fences
        if KINKS or POLES:
            self.share = 1.0

    def size(self, x: Array) -> Array:
        return self.share * np.abs(x) + self.floor if KINKS or POLES else np.abs(x) + self.floor

    def sample(self, x: Array) -> tuple[float, Array]:
        (f, g), self.nfev = self.evaluate(packed(x)), self.nfev + 1
        return f, np.array(g) if FLOATS else g

    def locate(self, x: Array) -> Ending:
        """As `examine`, but ever more closely, since f may have a finer shape."""
        for _ in range(LOOKS):
            ended, x, distance = self.examine(x)
            if ended not in ("stalled", "pole") or (
                self.share < 1 and np.all(self.floor <= np.abs(x))
            ):
                break
            self.share, self.floor = KICK, KICK * self.floor
        return "unbounded" if ended == "pole" else ended, x, distance

    def examine(self, given: Array) -> Ending:
        """How the run ends ("" if it goes on), where, and how far from there the minimum may be."""
        x, f, g, distance, _ = self.settle(given, DEEP)
        if f < DEEP or norm(x) > FAR:  # x ran away. Did f go with it?
            levels = (
                np.abs(g) @ np.abs(x) < SLIGHT * (self.sample(self.start)[0] - f) < math.sqrt(FAR)
            )
            return "flat" if levels else "unbounded", given, math.nan
        if not math.isnan(distance):
            return "auto" if distance < math.inf else "", x, distance
        noise, distance, level = self.noise(x), FINE * norm(self.size(x)), False
        for kick in KICK * self.size(x) * scatter(len(x)):
            kicked = inside(x + kick, self.low, self.high)
            if (KINKS or POLES) and (doubt := self.obstacle(x, f, g, kicked)):
                if POLES or doubt != "edge":
                    return "pole" if doubt == "pole" else "stalled", x, math.nan
                continue
            end, value, _, left, _ = self.settle(kicked, f - noise)
            if value < f - noise:
                return "", end, math.nan
            if np.all(np.abs(end - x) <= SPENT * np.abs(kick)):
                distance = max(distance, norm(end - x))
            elif (
                left == math.inf
                or not value <= f + noise + self.noise(end)
                or (KINKS and self.is_rough(end, kick))
            ):
                return "stalled", x, math.nan
            elif (FADES or KINKS) and (
                lower := self.beyond_plateau(end, kick, f - noise)
            ) is not None:
                return "", lower, math.nan
            elif FADES and self.underflows(kicked):
                return "flat", given, math.nan
            else:
                level = True
        # A valley that is level may only seem so. Then a descent into it fades, and never arrives.
        if level and any(
            self.settle(x + back * (self.start - x), f - noise, 1)[-1] for back in (0.1, 0.5, 1)
        ):
            return "flat", given, math.nan
        return "auto", given if level and self.sample(given)[0] <= f + noise else x, distance

    def settle(
        self, x: Array, until: float, most: float = math.inf
    ) -> tuple[Array, float, Array, float, bool]:
        """Newton's method, until f is below `until`: x, f, g, the distance left, and if it faded."""
        (f, g), fall, moved, steady, faded = self.sample(x), math.inf, 0.0, 0, False
        for _ in range(ROUNDS):
            if f < until or norm(x) > FAR:
                break
            if BOXED:
                x, f, g = self.onto_bounds(x, f, g)
            if MANY:
                step = newton_step if len(x) <= MOST_DENSE else newton_step_of_many
                newton, distance = step(
                    lambda p: self.sample(p)[1], x, g, PROBE * self.size(x), self.low, self.high
                )
            else:
                newton, distance = newton_step(
                    lambda p: self.sample(p)[1], x, g, PROBE * self.size(x), self.low, self.high
                )
            (point, value, slope), before = self.slide(x, f, g, newton, most), (fall, moved)
            fall, moved = along(g, x - point), norm(point - x)
            steady = steady + 1 if fall < 0.9 * before[0] and moved > 0.9 * before[1] else 0
            faded = faded or (steady > 3 and fall < FADED * self.noise(x))
            idle = value >= f - ROUNDING * abs(f) and not fall < 0.9 * before[0]
            if idle or np.all(
                np.abs(point - x) <= (SPENT * PROBE if distance >= 0 else FINE) * self.size(x)
            ):
                return point, value, slope, distance, faded
            x, f, g = point, value, slope
        return x, f, g, math.inf, faded

    def slide(
        self, x: Array, f: float, g: Array, d: Array, most: float
    ) -> tuple[Array, float, Array]:
        """Go along d to where f stops falling, but at most this many times d."""
        best, short, t, long = (x, f, g), 0.0, 1.0, math.inf
        while (
            long - short > KICK * short
            and short < most
            and ROUNDING < t * norm(d / self.size(x)) < FAR
        ):
            point = inside(x + t * d, self.low, self.high)
            value, slope = self.sample(point)
            tilt = along(slope, np.where(point == x + t * d, d, 0) if BOXED else d) / abs(
                along(g, d)
            )
            if FENCED and self.fences(packed(point)) != self.fences(packed(x)):
                value = math.inf
            if tilt < SPENT and (
                -math.inf < value <= best[1] or abs(value - best[1]) <= self.noise(x)
            ):
                best, short = (point, value, slope), t
                if tilt > -SPENT or value < DEEP:
                    break
            else:
                long = t
            t = min(2 * t, (short + long) / 2)
        return best

    def noise(self, x: Array) -> float:
        """How much f wavers over steps that are too short to matter."""
        (f, g), steps = self.sample(x), 10 * FINE * self.size(x) * scatter(len(x))
        if BOXED:
            steps = np.where(
                (self.low < x + steps) & (x + steps < self.high) & np.isfinite(g), steps, 0
            )
        strays = [abs(self.sample(x + step)[0] - f - along(g, x + step - x)) for step in steps]
        return 4 * max(
            [ROUNDING * abs(f), *(filter(math.isfinite, strays) if KINKS or POLES else strays)]
        )

    def onto_bounds(self, x: Array, f: float, g: Array) -> tuple[Array, float, Array]:
        """Put each variable on the bound that it is pressing towards and has all but reached."""
        point = np.clip(x - np.sign(g) * PROBE * self.size(x), self.low, self.high)
        point = np.where((point == self.low) | (point == self.high), point, x)
        value, slope = self.sample(point) if (point != x).any() else (f, g)
        return (point, value, slope) if -math.inf < value <= f + ROUNDING * abs(f) else (x, f, g)

    def obstacle(self, x: Array, f: float, g: Array, kicked: Array) -> str:
        """What lies between x and a point nearby, if anything: an edge, a jump or a pole."""
        value, slope = self.sample(kicked)
        if not math.isfinite(value):
            return "edge"
        foretold = along(g, kicked - x)
        if FENCED and self.fences(packed(kicked)) != self.fences(packed(x)):
            if abs(value - f - foretold) < SPENT * abs(foretold):
                return ""  # The divisor cancels, as in sin(x)/x.
            if value < f:
                return "jump"
        if value - f <= ABRUPT * np.abs(slope) @ np.abs(kicked - x) + self.noise(kicked):
            return ""
        return "pole" if POLES and np.abs(g).max() * SPENT > np.abs(slope).max() else "jump"

    def is_rough(self, x: Array, kick: Array) -> bool:
        """Does the slope change as much in a tiny step as in a long one?"""
        if BOXED:
            kick = np.where((self.low < x) & (x < self.high), kick, 0)
        near, far = (
            np.subtract(
                *(
                    self.sample(inside(x + k * kick, self.low, self.high))[1]
                    for k in (share, -share)
                )
            )
            @ kick
            for share in (PROBE / KICK, 1)
        )
        return not abs(near) <= SPENT * abs(far)

    def beyond_plateau(self, x: Array, kick: Array, until: float) -> Array | None:
        """A lower point, found by moving ever farther the variables that f does not feel."""
        g = self.sample(x)[1]
        while 0 < np.abs(kick).max() < (1 + np.abs(x).max()) / PROBE:
            point = inside(x + kick, self.low, self.high)
            value, slope = self.sample(point)
            if -math.inf < value < until:
                return point
            kick = np.where(slope == g, 2 * kick, 0)
        return None

    def underflows(self, x: Array) -> bool:
        try:
            with np.errstate(under="raise", over="raise"):
                self.slopes(x)
        except (FloatingPointError, OverflowError):  # The slope is out of range, not 0.
            return True
        return False


def scatter(count: int) -> Array:
    """Four repeatable directions, in opposite pairs, that move every variable."""
    draws = np.random.default_rng(0).normal(size=(2, count))
    return np.tanh(np.vstack([draws, -draws]) + np.sign([*draws, *-draws]) / 2)


def along(g: Array, d: Array) -> Any:
    """The slope along d. One that is infinite does not count where d is 0."""
    return np.where(d == 0, 0, g) @ d if KINKS else g @ d
