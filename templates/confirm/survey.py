"""Where the bowl is not clear: find the nearest minimum, and the evidence that it is one."""

import math
from typing import Any

import numpy as np

from ..choices import (
    BOXED,
    FADES,
    FENCED,
    KINKS,
    LEAPS,
    MANY,
    PENALISED,
    POLES,
    QUADRATIC,
    RISES,
    WAVY,
    Array,
)
from ..formula import packed
from ..limits import DEEP, FAR, TINY
from ..vectors import norm
from .curvature import SLIGHT, floors, inside
from .descent import FINE, KICK, PROBE, SPENT, Descent, along
from .sparse import unheld

LOOKS = 10  # each a thousand times closer than the last
ABRUPT = 5.0  # Beside a minimum, even a cusp, f rises by less than this times slope times way.

# How the run ends ("" if it goes on), where, and how far from there the minimum may be.
Ending = tuple[str, Any, float]


class Survey(Descent):
    if PENALISED and WAVY:
        bought: Any = staticmethod(lambda _: 0.0)  # A rounded formula gets no allowance.
        would_crawl = False  # The penalty is so stiff that a replay would seem to fade.

        def excuse(self, x: Array, value: float, f: float, noise: float) -> float:
            """The value at x, less as much of its fall from f as breaches have bought."""
            if not value < f:
                return value
            fair = min(value + self.bought(x), f)
            self.would_crawl |= value < f - noise <= fair
            return fair

    def locate(self, x: Array) -> Ending:
        """As `examine`, but ever more closely, since f may have a finer shape."""
        for _ in range(LOOKS):
            ended, x, distance = self.examine(x)
            closest = self.share < 1 and all(self.floor <= abs(x))
            if closest or ended not in ("stalled", "pole"):
                break
            self.share, self.floor = KICK, KICK * self.floor
        return "unbounded" if ended == "pole" else ended, x, distance

    def examine(self, given: Array) -> Ending:
        """A minimum lies in a clear bowl, or else every kick away from it is undone or level."""
        x, f, g, distance, faded = self.settle(given, -math.inf if RISES else DEEP, proves=True)
        if not RISES and (f < DEEP or norm(x) > FAR):  # x ran away. Did f go with it?
            fall = SLIGHT * (self.sample(self.start)[0] - f)
            levels = abs(g @ x) < fall < math.sqrt(FAR)
            return ("flat", given, math.nan) if levels else ("unbounded", x, math.nan)
        if FADES and distance == math.inf and abs(g) @ self.size(x) < TINY / FINE**2:
            return "flat", given, math.nan
        if distance >= 0:
            return ("auto", x, distance) if distance < math.inf else ("", x, math.nan)
        if not RISES and norm(x - given) > FINE * norm(self.size(given)):
            self.floor = np.minimum(self.floor, floors(x, self.start))
        if (WAVY and not RISES) or not LEAPS:
            level: list[Array] = []  # the directions in which f stays so
        if WAVY and not RISES:
            long: list[Array] = []  # those in which it goes on, even if no kick fell that way
            climbs: list[Array] = []  # points along them at which it climbs
            uneven = 0.0  # how far from level it is
        if WAVY:
            noise, distance, ended, is_point = self.noise(x, FINE), 0.0, "auto", True  # No valley.
        else:
            noise, distance, ended = self.noise(x, FINE), FINE * norm(self.size(x)), "auto"
        if BOXED and MANY:
            loose = unheld(self.slope, x, g, PROBE * self.size(x), self.low, self.high)
        for kick in KICK * self.size(x) * self.ways:
            if BOXED and MANY:
                leads, kick = kick[0] > 0, kick * loose
            if KINKS and (lower := self.beyond(x, g, kick, f - noise)) is not None:
                return "", lower, math.nan
            if (KINKS or POLES) and (doubt := self.obstacle(x, f, g, kick)):
                # A closed edge may stop a kick, if the opposite one is undone.
                if POLES or doubt != "edge" or self.obstacle(x, f, g, -kick):
                    ended = "pole" if "pole" in (doubt, ended) else "stalled"
                continue
            rise = abs(self.sample(inside(x + kick, self.low, self.high))[0] - f)
            end, value = self.settle(inside(x + kick, self.low, self.high), f - noise - rise)[:2]
            if PENALISED and WAVY:
                value = self.excuse(end, value, f, noise)
            if not all(abs(end - x) <= SPENT * abs(kick)):
                if not RISES and value < f - self.noise(x, 0) - self.noise(end, 0):
                    return "", end, math.nan
                if not (value - f if RISES else abs(value - f)) <= noise + PROBE * rise or (
                    KINKS and self.is_rough(end, kick)
                ):
                    ended = "stalled" if not POLES or ended == "auto" else ended
                elif (
                    FADES
                    and ended == "auto"
                    and self.underflows(inside(x + kick, self.low, self.high))
                ):
                    ended = "flat"
                elif (WAVY and not RISES) or not LEAPS:
                    level.append(end - x)
                    if WAVY and not RISES:
                        uneven = max(uneven, abs(value - f))
            elif not WAVY:
                distance = max(distance, norm(end - x))
            if WAVY:
                for step in (way := end - x), -way:  # Go out the flattest way, while f is level.
                    while (leads if BOXED and MANY else kick[0] > 0) and 0 < norm(
                        step / (self.size(x) + 1 if PENALISED else self.size(x))
                    ) < 1 / KICK:  # once a pair
                        if FENCED and self.fences(packed(x + step)) != self.fences(packed(x)):
                            break
                        end, value = self.settle(inside(x + step, self.low, self.high), f + noise)[
                            :2
                        ]
                        if PENALISED:  # Far out, its steep sides would pass for noise.
                            value = self.excuse(end, value, f, noise)
                            if value < f - noise and value < f - noise - self.noise(end, 0):
                                return "", end, math.nan
                        elif value < f - noise and value < f - noise - self.noise(end, FINE):
                            return "", end, math.nan
                        is_point &= value > f + noise or norm(end - x) < self.floor.max() / 2
                        if not RISES:
                            out = inside(x + step, self.low, self.high)
                        step = (
                            (end - x)
                            / SPENT
                            * (value <= f + noise and (end - x - step / 2) @ step > 0)
                        )
                        if not RISES:
                            climbs += [out] * (not step.any())
                            long += [step] * (norm(step / self.size(x)) > 1)
                distance = max(distance, is_point * norm(way), PROBE * norm(self.size(x)))
        if WAVY and not RISES and (level or long) and ended == "auto":
            if self.is_blurred(x, f, max(uneven, noise / self.share if KINKS or POLES else noise)):
                return "stalled", x, math.nan
            if not (QUADRATIC or (PENALISED and self.would_crawl)):
                ended = self.arrival(x, f, noise, level or long, climbs, bool(long))
        if not LEAPS and level and self.sample(given)[0] <= f + noise:
            x = given  # It is as good as any point of the valley.
        if PENALISED and WAVY and level and ended == "auto":
            return "level", x, distance  # The constraints have more to ask of it.
        return ended, x, distance if ended == "auto" else math.nan

    def arrival(
        self, x: Array, f: float, noise: float, valley: Any, climbs: Any, is_long: bool
    ) -> str:
        """A valley may only seem level. Then a descent into it fades, and never arrives."""
        way, fall = x - self.start, self.sample(self.start)[0] - f
        points, near = [], SPENT * min(norm(self.floor), norm(self.start) or 1)
        while norm(way := way / 3) > near:
            points.append(self.start + 2 * way)
        passed = [self.sample(point)[1] for point in points]
        felt = any(not abs(g @ d) <= PROBE * (abs(g) @ abs(d)) for g in passed for d in valley)
        until = f + min(noise, self.noise(self.start, FINE))  # The way may be clearer than its end.
        points = points if felt or climbs else points[-1:]  # Steep sides may have hidden it.
        points += [self.foot(x, up, f + noise / PROBE) for up in climbs if is_long]
        for point in points:  # The feet show a fade that was over before the start.
            for blindly in False, True:  # Beside a kink or on a ridge, no curvature leads.
                end, value, _, left, lowest = self.settle(point, until, True, blindly)
                if left < math.inf or not is_long and norm(end - x) <= SPENT * norm(self.start - x):
                    break  # It came to a clear bowl, or however slowly to the same point.
                if KICK * (lowest - f) <= abs(value - f) + noise <= KICK * fall + 2 * noise:
                    return "flat"  # It faded almost as far as it got, and it got to this valley.
                if value <= f + noise:
                    break
        return "auto"

    def foot(self, x: Array, wall: Array, height: float) -> Array:
        """Where f passes this height, on the line from x through a wall."""
        short, t, long = 0.0, 1.0, 1 / KICK
        while long - short > PROBE * max(t, KICK):
            point = inside(x + t * (wall - x), self.low, self.high)
            short, long = (t, long) if self.sample(point)[0] < height else (short, t)
            t = min(2 * t, (short + long) / 2)
        return point

    def is_blurred(self, x: Array, f: float, blur: float) -> Any:
        """Far out, the probes may be too coarse to tell a level valley from a sloping one."""
        fall = self.sample(self.start)[0] - f
        return norm(x - self.start) > norm(self.start) and blur > PROBE * fall + FINE * abs(f)

    def obstacle(self, x: Array, f: float, g: Array, kick: Array) -> str:
        """What a kick from x meets, if anything: an edge, a jump or a pole."""
        kicked = inside(x + kick, self.low, self.high)
        value, slope = self.sample(kicked)
        if not math.isfinite(value):
            return "edge" if math.isnan(value) else "jump"
        foretold = along(g, kicked - x)
        if FENCED and self.fences(packed(kicked)) != self.fences(packed(x)):
            if abs(value - f - foretold) < SPENT * abs(foretold):
                return ""  # The divisor cancels, as in sin(x)/x.
            if value < f:
                return "jump"
        if value - f <= ABRUPT * np.abs(slope) @ np.abs(kicked - x) + self.noise(kicked, FINE):
            return ""
        return "pole" if POLES and np.abs(g).max() * SPENT > np.abs(slope).max() else "jump"

    def is_rough(self, x: Array, kick: Array) -> bool:
        """Does the slope change as much in a tiny step as in a long one?"""
        if BOXED:
            kick = np.where((self.low < x) & (x < self.high), kick, 0)
        shares = PROBE / KICK, -PROBE / KICK, 1, -1
        tilts = [self.sample(inside(x + k * kick, self.low, self.high))[1] @ kick for k in shares]
        return not abs(tilts[0] - tilts[1]) <= SPENT * abs(tilts[2] - tilts[3])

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
