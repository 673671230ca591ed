"""The evidence at the corners of abs, max and min.

Each corner |u| is rounded to the largest of m*u - width*(m - multiplier)^2/2, for -1 <= m <= 1.
That is smooth, and nowhere above |u|. The multipliers are improved until it touches f at its own
minimum, which is then one of f. This is the method of multipliers (Hestenes 1969, Powell 1969).
"""

import math
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..choices import CONES, MAXIMIZE, PENALISED, Array
from ..formula import using
from ..limits import DEEP, FAR, ROUNDING, TINY
from .curvature import floors, inside
from .descent import FINE, KICK, PROBE, SPENT
from .survey import Ending, Survey

# The widths to try, as shares of how much u changes over the size of x. A narrow one keeps to the
# nearest basin, and a wide one lets Newton's method follow a steep kink that curves.
SOFTNESS = (0.1, 1e-4, 1e4)
UPDATES = 40  # of the multipliers
SETBACKS = 4  # descents that do not arrive, or arrive at no minimum


class Rounded:
    """The formula with its corners rounded. They are told apart by the order of their calls."""

    def __init__(self, objective: Any, gradient: Any, *inputs: Any) -> None:
        common = vars(np) | {"abs": self.abs, "maximum": self.maximum, "minimum": self.minimum}
        self.objective = using(objective, np=SimpleNamespace(**common))
        self.gradient = using(gradient, np=SimpleNamespace(**common | {"sign": self.sign}))
        self.given = [*inputs]
        self.corners: list[tuple[Any, Any]] = []  # the multipliers and the widths
        self.seen: list[Any] = []  # u at each corner, in the last evaluation

    def evaluate(self, x: Any) -> tuple[float, Array]:
        x, self.seen = np.array(x), []  # The gradient's corners come first, as they do in a probe.
        g, f = (
            np.array(self.gradient(x, *self.given), float),
            float(self.objective(x, *self.given)),
        )
        return (-f, -g) if MAXIMIZE else (f, g)

    def slope(self, x: Array) -> Array:
        self.seen = []
        g = np.array(self.gradient(x, *self.given), float)
        return -g if MAXIMIZE else g

    def sign(self, u: Any) -> Any:
        self.seen.append(u)
        if not self.corners:
            return np.sign(u)
        multiplier, width = self.corners[len(self.seen) - 1]
        return np.minimum(np.maximum(multiplier + u / width, -1), 1)

    def sag(self, u: Any) -> Any:
        """How far the rounded corner lies below |u|."""
        m = self.sign(u)
        multiplier, width = self.corners[len(self.seen) - 1] if self.corners else (m, 0)
        return np.where(m == np.sign(u), 0, np.abs(u) - m * u) + width / 2 * (m - multiplier) ** 2

    def abs(self, u: Any) -> Any:
        return np.abs(u) - self.sag(u)

    def maximum(self, a: Any, b: Any) -> Any:
        return np.maximum(a, b) - self.sag(a - b) / 2

    def minimum(self, a: Any, b: Any) -> Any:
        return np.minimum(a, b) + self.sag(b - a) / 2

    def open(self, x: Array, around: list[Array], softness: float) -> bool:
        """Give each corner a width, by how much u differs a kick away. Is any so near?"""
        self.corners, seen = [], []
        for point in (x, *around):
            self.evaluate(point)
            seen.append(self.seen)
        for u, *others in zip(*seen):
            change = np.nan_to_num(np.abs(np.array(others) - u).max(axis=0)) + TINY
            change = np.maximum(change, np.mean(change))  # No element is sharper than its fellows.
            # Off centre, so that a corner that points upwards throws the search off it.
            self.corners.append((np.clip(KICK + u / change, -1, 1), change / KICK * softness))
        return any(np.any(np.abs(multiplier) < 1) for multiplier, _ in self.corners)

    def update(self, x: Array) -> float:
        """Make each multiplier the slope that its corner has at x. Returns the largest change."""
        self.evaluate(x)
        arguments, self.seen = self.seen, []
        before, self.corners = (
            self.corners,
            [(self.sign(u), c[1]) for u, c in zip(arguments, self.corners)],
        )
        changes = (np.abs(new[0] - old[0]) for new, old in zip(self.corners, before))
        return float(max(np.max(change, initial=0) for change in changes))

    def narrow(self) -> None:
        self.corners = [(multiplier, width / 10) for multiplier, width in self.corners]


def locate_at_corners(survey: Survey, rounded: Any, given: Array) -> Ending:
    """As `survey.locate`, which has the last word wherever the rounded formula proves nothing."""

    def around(x: Array) -> list[Array]:
        kicks = KICK * survey.size(x) * survey.ways
        return [inside(x + kick, survey.low, survey.high) for kick in kicks]

    if CONES:
        survey.floor = felt_floors(survey, given)
    if not rounded.open(given, around(given), 1):
        given, _, _, distance, _ = survey.settle(given, DEEP)  # No corner is near, as yet.
        if distance < math.inf or not rounded.open(given, around(given), 1):
            return survey.locate(given)
    f = survey.sample(given)[0]
    if CONES:
        lost = True  # Every descent so far has failed to arrive, and later looks would fare alike.
    for softness in SOFTNESS:
        rounded.open(given, around(given), softness)
        smooth = Survey(
            rounded.evaluate,
            given,
            survey.start,
            survey.low,
            survey.high,
            survey.slopes,
            survey.fences,
            prober=lambda point: rounded.slope(point),
        )
        if CONES:
            smooth.floor = survey.floor
        ended, x, distance = follow_multipliers(smooth, rounded, given, softness)
        survey.nfev += smooth.nfev
        if CONES:
            lost &= ended == "lost"
        value, noise = survey.sample(x)[0], survey.noise(x, FINE)
        if CONES:  # A run that jams on a tip has no way of its own to go by.
            felt = smooth.floor if ended == "auto" else felt_floors(survey, x)
            survey.floor = felt if value <= f + noise else np.fmin(survey.floor, felt)
        if not value <= f + noise:
            continue
        if ended in ("flat", "unbounded"):
            return ended, x, distance
        # The rounded formula must touch f at x, and lie under it nearby.
        touches = (
            ended in ("auto", "level") if PENALISED else ended == "auto"
        ) and rounded.evaluate(x)[0] >= value - noise
        if CONES and touches:
            touches = all(map(rounded.lies_under, around(x)))
        if touches and not any(
            rounded.evaluate(p)[0] > survey.sample(p)[0] + noise for p in around(x)
        ):
            zeroed = inside(
                np.where(np.abs(x) < SPENT * PROBE * survey.size(x), 0.0, x),
                survey.low,
                survey.high,
            )
            return ended, zeroed if survey.sample(zeroed)[0] <= value + noise else x, distance
        if not CONES or value < f:  # Far out, the noise may be vast.
            given, f = x, value
    if CONES and lost:
        ended, x, distance = survey.locate(given)
        return ended or "stalled", x, distance
    return survey.locate(given)


def felt_floors(survey: Survey, x: Array) -> Array:
    """As `floors`. At a tip, variables move by amounts that f cannot feel, and that is no way."""
    (f, g), start = survey.sample(x), survey.start
    falls = (np.abs(g) + np.abs(survey.sample(start)[1])) * np.abs(x - start)
    return floors(np.where(falls <= FINE * abs(f), start, x), start)


def follow_multipliers(smooth: Survey, rounded: Any, x: Array, softness: float) -> Ending:
    given, gap, setbacks = x, math.inf, 0
    if CONES:  # Narrow tips find their multipliers sooner, but are too sharp to examine.
        wide, opened = min(softness, SOFTNESS[0]), smooth.size(x).max()
    for _ in range(UPDATES):
        x, f, _, left, _ = smooth.settle(x, DEEP)
        setbacks += left == math.inf
        if not DEEP < f < math.inf or np.abs(x).max() > FAR or setbacks > SETBACKS:
            break
        gap, before = softness * rounded.update(x), gap
        if gap <= ROUNDING or FINE > gap > before / 2:
            if CONES:
                smooth.floor = felt_floors(smooth, x)
                if smooth.size(x).max() < SPENT * opened:
                    break  # The widths and the gap were reckoned for a far larger x.
                rounded.sharpen(x)
                if softness < wide:
                    rounded.widen(wide / softness)
                    softness = wide
            elif np.any(np.abs(x - given) > FINE * smooth.size(given)):
                smooth.floor = floors(x, smooth.start)
            ended, x, distance = smooth.examine(x)
            if ended and softness * rounded.update(x) < FINE:
                return ended, x, distance + gap * np.linalg.norm(smooth.size(x))
            setbacks += 1
        elif gap > before / 4 and softness > PROBE / SPENT:
            rounded.narrow()
            softness /= 10
    return "lost" if CONES and setbacks > SETBACKS else "", x, math.nan
