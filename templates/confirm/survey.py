"""Where the bowl is not clear: find the nearest minimum, and the evidence that it is one."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..choices import BOXED, FADES, FENCED, FLOATS, KINKS, MANY, POLES, Array, Evaluate
from ..formula import packed
from ..limits import DEEP, FAR, ROUNDING, TINY
from ..vectors import norm
from .curvature import SLIGHT, floors, inside, newton_step
from .sparse import newton_step_of_many

KICK = 1e-3  # of a variable's size: far enough to feel the shape of a flat bottom
PROBE = 1e-7  # near enough to measure the curvature, yet not lost in rounding
FINE = 1e-11  # too short to matter
SPENT = 0.01  # What is left of a slope that has levelled, or of a kick that is undone.
ROUNDS = 100  # Newton's steps in one descent
SHRINKS = 0.9  # What is less than this share of the last is shrinking.
RUN = 3  # A descent fades if this many of its last falls shrink, but not their steps.
FARTHER = 7  # How often a kick along a level valley is made ten times as hard.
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
        self.evaluate, self.start, self.floor, self.nfev = evaluate, start, floors(x, start), 0
        self.low, self.high, self.slopes, self.fences = low, high, slopes, fences
        if KINKS or POLES:
            self.share = 1.0

    def size(self, x: Array) -> Array:
        return self.share * np.abs(x) + self.floor if KINKS or POLES else np.abs(x) + self.floor

    def sample(self, x: Array) -> tuple[float, Array]:
        (f, g), self.nfev = self.evaluate(packed(x)), self.nfev + 1
        return f, np.array(g) if FLOATS else g

    def slope(self, x: Array) -> Array:
        return self.sample(x)[1]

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
            fall = SLIGHT * (self.sample(self.start)[0] - f)
            return "flat" if abs(g @ x) < fall < math.sqrt(FAR) else "unbounded", given, math.nan
        if not math.isnan(distance):
            return "auto" if distance < math.inf else "", x, distance
        self.floor = np.minimum(self.floor, floors(x, self.start))
        size, rounding, ended = self.size(x), self.noise(x, ROUNDING * np.abs(x)), "auto"
        noise, distance, level = self.noise(x, FINE * size), FINE * norm(size), False
        for kick in KICK * size * scatter(len(x)):
            kicked = inside(x + kick, self.low, self.high)
            if KINKS and (lower := self.beyond(x, g, kick, f - noise)) is not None:
                return "", lower, math.nan
            if (KINKS or POLES) and (doubt := self.obstacle(x, f, g, kicked)):
                # A closed edge may stop a kick, if the opposite one is undone.
                opposite = inside(x - kick, self.low, self.high)
                if POLES or doubt != "edge" or self.obstacle(x, f, g, opposite):
                    ended = "pole" if "pole" in (doubt, ended) else "stalled"
                continue
            rise = abs(self.sample(kicked)[0] - f)
            end, value, *_ = self.settle(kicked, f - noise - rise)
            if np.all(np.abs(end - x) <= SPENT * np.abs(kick)):
                distance = max(distance, norm(end - x))
                continue
            if not value <= f + noise + PROBE * rise or (KINKS and self.is_rough(end, kick)):
                ended = "stalled" if not POLES or ended == "auto" else ended
            elif FADES and ended == "auto" and self.underflows(kicked):
                ended = "flat"
            for _ in range(FARTHER):  # While f is level, kick harder.
                if value < f - rounding - self.noise(end, ROUNDING * np.abs(end)):
                    return "", end, math.nan
                if value <= f + noise + PROBE * rise:
                    end, value, *_ = self.settle(
                        inside(x + 10 * (end - x), self.low, self.high), f - noise
                    )
            level = True
        # A valley may only seem level. Then a descent into it fades, and never arrives.
        way, fall = x - self.start, self.sample(self.start)[0] - f
        if level and norm(way) > norm(self.start) and noise > PROBE * fall + FINE * abs(f):
            ended = "stalled"
        while level and ended == "auto" and norm(way := way / 3) > SPENT * norm(self.floor):
            ended = (
                "flat" if self.settle(self.start + 2 * way, f + noise, True)[-1] > RUN else ended
            )
        return ended, given if level and self.sample(given)[0] <= f + noise else x, distance

    def settle(
        self, x: Array, until: float, patient: bool = False
    ) -> tuple[Array, float, Array, float, int]:
        """Newton's method, until f is below `until`: x, f, g, the way left, and its fading."""
        (f, g), last, fell, pace, fading = self.sample(x), 0 * x, math.inf, 0.0, 0
        for _ in range(ROUNDS):
            if f < until or norm(x) > FAR:
                return x, f, g, math.inf, fading
            if BOXED:
                x, f, g = self.onto_bounds(x, f, g)
            size = self.size(x)
            # The probes keep well within the last step, and a blind step may be twice as long.
            probe = min(max(SPENT * norm(last / size), FINE), PROBE) if last.any() else PROBE
            blind = 0 if patient else max(2 * norm(last / size) / probe, 1)
            if MANY:
                solve = newton_step if len(x) <= MOST_DENSE else newton_step_of_many
                d, left = solve(self.slope, x, g, probe * size, self.low, self.high, blind)
            else:
                d, left = newton_step(self.slope, x, g, probe * size, self.low, self.high, blind)
            point, value, slope = self.slide(x, f, g, d, patient)
            step, fall = point - x, along(g, x - point)
            if norm(step) > SPENT * pace and value < f:
                fading, pace = (
                    fading + 1 if norm(step) > SHRINKS * pace and fall < fell else 0,
                    norm(step),
                )
            wanders = value >= f - ROUNDING * abs(f) and fall >= SHRINKS * fell and step @ last <= 0
            if wanders or np.all(np.abs(step) <= (SPENT * PROBE if left >= 0 else FINE) * size):
                return point, value, slope, left, fading
            x, f, g, last, fell = point, value, slope, step, fall
        return x, f, g, math.inf, 0

    def slide(
        self, x: Array, f: float, g: Array, d: Array, patient: bool
    ) -> tuple[Array, float, Array]:
        """Go along d to where f stops falling, or if patient no farther than d."""
        span = norm(d / (np.abs(x) + self.floor))
        best, short, t, long = (x, f, g), 0.0, 1 / max(span, 1), math.inf
        while long - short > KICK * short and ROUNDING < t * span < FAR:
            point = inside(x + t * d, self.low, self.high)
            value, slope = self.sample(point)
            tilt = along(slope, np.where(point == x + t * d, d, 0) if BOXED else d) / abs(
                along(g, d)
            )
            if FENCED and self.fences(packed(point)) != self.fences(packed(x)):
                value = math.inf
            rise = value - best[1]
            if tilt < SPENT and (
                -math.inf < rise <= 0 or abs(rise) <= self.noise(x, FINE * self.size(x))
            ):
                best, short = (point, value, slope), t
                if tilt > -SPENT or value < DEEP or patient:
                    break
            else:
                long = t
            t = min(2 * t, (short + long) / 2)
        return best

    def noise(self, x: Array, near: Array) -> float:
        """How much f wavers over steps of a few times `near`."""
        (f, g), steps = self.sample(x), 8 * near * scatter(len(x))
        if BOXED:
            is_free = (self.low < x + steps) & (x + steps < self.high) & np.isfinite(g)
            steps = np.where(is_free, steps, 0)
        strays = [abs(self.sample(x + step)[0] - f - along(g, x + step - x)) for step in steps]
        return 4 * max(TINY, ROUNDING * abs(f), *filter(math.isfinite, strays))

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
            return "edge" if math.isnan(value) else "jump"
        foretold = along(g, kicked - x)
        if FENCED and self.fences(packed(kicked)) != self.fences(packed(x)):
            if abs(value - f - foretold) < SPENT * abs(foretold):
                return ""  # The divisor cancels, as in sin(x)/x.
            if value < f:
                return "jump"
        if value - f <= ABRUPT * np.abs(slope) @ np.abs(kicked - x) + self.noise(
            kicked, FINE * self.size(x)
        ):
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

    def beyond(self, x: Array, g: Array, kick: Array, until: float) -> Array | None:
        """The lowest point, if any, that moving the variables which f does not feel leads to."""
        lowest = None
        while 0 < np.abs(kick).max() < (1 + np.abs(x).max()) / PROBE:
            point = inside(x + kick, self.low, self.high)
            value, slope = self.sample(point)
            if -math.inf < value < until:
                lowest, until = point, value
            elif lowest is not None and value > until:
                break
            kick = np.where(slope == g, 2 * kick, 0)
        return lowest

    def underflows(self, x: Array) -> bool:
        try:
            with np.errstate(under="raise", over="raise"):
                np.multiply(self.slopes(x), FINE**3)  # as it does when it is probed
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
