"""Newton's method on x and the pulls together, with the same evidence as at any smooth point.

It is sequential quadratic programming, stabilised by the penalty (Wright 1998), on the constraints
that hold. It needs no Jacobian, and redundant constraints do no harm.
"""

import math
from typing import Any

import numpy as np

from ..choices import BOXED, CORNERS, DIRECT, FLOATS, MANY, Point, Vector
from ..confirm.curvature import floors, inside, newton_step
from ..confirm.descent import FINE, KICK, MOST_DENSE, PROBE, SHRINKS, SPENT
from ..confirm.sparse import newton_step_of_many
from ..formula import evaluate, packed
from ..limits import TINY
from ..vectors import norm
from .pulls import SURE, TIGHT, improved, steadied, tangent, unblocked
from .scales import Scales

NEAR = 0.3  # of its scale. With no gap wider than this, Newton's method is worth a try.
FIRM = 1e4  # its stiffness, at first
FIRMEST = 1e6  # Past this stiffness, rounding would hide the curvature of f.
SPARE = 3  # steps that get no nearer, and one more for each variable up to four times as many
PINS = 3  # tries at a step that keeps to the bounds
GROPE = 0.01  # of the size of x: its step along a way on which f does not curve up


def tilted(x: Point, tilt: Vector, params: Any, data: Any) -> Any:
    g: Vector
    if FLOATS and not DIRECT:
        return np.add(evaluate(packed(x), params, data)[1], tilt)
    _, g = evaluate(x, params, data)
    return g + tilt


def step_of_many(
    x: Vector,
    g: Vector,
    tilt: Vector,
    probe: Vector,
    low: Vector,
    high: Vector,
    blind: float,
    steady: Any,
    data: Any,
) -> tuple[Vector, float, int]:
    calls: list[None] = []

    def slope(point: Vector) -> Any:
        calls.append(None)
        return tilted(point, tilt, steady, data)

    step, distance = newton_step_of_many(slope, x, g, probe, low, high, blind)
    return step, distance if distance < math.inf else math.nan, len(calls)


def step_along(
    x: Vector,
    start: Vector,
    probe: float,
    box: Any,
    params: Any,
    steady: Any,
    blind: float,
    data: Any,
) -> tuple[Any, ...]:
    """Where the step leads, its middle, the share that was taken, its length, evidence and cost."""
    low: Vector
    high: Vector
    g: Vector
    tilt: Vector
    low, high = box
    g = tilted(x, np.zeros_like(x), params, data)
    tilt = tilted(x, -g, steady, data)
    tilt = -tilt  # The slope is that of `params`, and the curvature that of `steady`.
    floor = floors(x, start)
    size, doubt, nfev = np.abs(x) + floor, 0.0, 2
    for _ in range(PINS if BOXED else 1):
        if MANY and len(x) > MOST_DENSE:
            step, distance, spent = step_of_many(
                x, g, tilt, probe * size, low, high, blind, steady, data
            )
            nfev += spent
        else:
            step, distance = newton_step(
                lambda p: tilted(p, tilt, steady, data), x, g, probe * size, low, high, blind
            )
            nfev += 2 * len(x)
        if BOXED:  # A variable that the step would push out of its bounds stays there.
            out = ((x <= low) & (step < -FINE * size)) | ((x >= high) & (step > FINE * size))
            if not np.any(out):
                break
            low = np.where(out, x, low)
            high = np.where(out, x, high)
            doubt = math.nan
    share = 1.0 / max(2.0 * norm(step / size), 1.0)
    if BOXED and MANY and len(x) > MOST_DENSE:  # The step bends at the bounds that it meets.
        whole = inside(x + step, low, high) - x
        share = 1.0 / max(np.abs(whole / size).max(), 1.0)
        ahead = inside(x + share * step, low, high)
        if norm((whole - step) / size) > SPENT * norm(step / size) + FINE:
            share = 0.0  # Then the gaps say nothing of the pulls.
    else:
        if BOXED:
            room = np.where(step > 0.0, high - x, x - low)
            room = np.where(room > 0.0, (1.0 + FINE) * room / (np.abs(step) + TINY), 1.0)
            share = min(share, np.min(room))
        ahead = inside(x + share * step, low, high)
    return ahead, (x + ahead) / 2.0, share, norm((ahead - x) / size), distance + doubt, nfev


def part_way(x: Vector, ahead: Vector, share: float) -> Vector:
    between: Vector = x + share * (ahead - x)
    return between


class Newton(Scales):
    auto_tol: float
    nfev: int

    def polish(self, x: Point, gaps: Any, grope: float = GROPE) -> tuple[Point, float] | None:
        """The point at which it arrives, if any, and the distance if that is in a clear bowl."""
        many = len(x) > MOST_DENSE  # Then it meets its limits all at once, not one by one.
        start, box = self.start, (self.low, self.high)
        if DIRECT:
            start, box = packed(start), (packed(self.low), packed(self.high))
        pulls, stiffness = (
            self.pulls,
            min(max(SPENT * FIRM if many else FIRM, self.stiffness), FIRMEST),
        )
        probe = self.auto_tol
        gap, last, spare = math.inf, math.inf, SPARE + min(len(x), 4 * SPARE)
        while spare:
            terms = self.scales, stiffness * self.height, *self.ranges
            weights, shifts, hiding, faintest = steadied(pulls, gaps, *terms)
            true, steady = (self.joined(weights, each, math.inf) for each in (shifts, hiding))
            ahead, middle, share, moved, distance, nfev = step_along(
                x, start, probe, box, true, steady, grope / probe, self.data
            )
            before, gaps, self.nfev = gaps, self.gaps_of(ahead), self.nfev + nfev
            clear = (
                unblocked(before, gaps, weights, *self.ranges)
                if moved > self.auto_tol and not many
                else 1
            )
            if not (share >= 1 and clear >= 1):  # It met a bound or a constraint, which now holds.
                x, gap, last, spare = (
                    part_way(x, ahead, clear) if clear < 1 else ahead,
                    math.inf,
                    math.inf,
                    spare - 1,
                )
                gaps = self.gaps_of(x)
                continue
            straight = (
                tangent(before, self.gaps_of(middle), gaps) if moved > self.auto_tol else gaps
            )
            x, was, (pulls, gap) = ahead, gap, improved(pulls, straight, *terms)
            if moved > self.auto_tol * math.sqrt(len(x)) or not SURE * faintest > max(gap, TIGHT):
                distance = math.nan  # It is not there yet, or a faint pull may let go.
            if moved < self.auto_tol and gap <= FINE and math.isnan(distance) and probe < PROBE:
                probe *= 10  # The penalty magnifies the rounding of a narrow one.
            elif not gap < NEAR or (gap <= TIGHT and (distance >= 0 or moved < FINE)):
                break
            last, spare = moved + gap, spare - (not moved + gap < SHRINKS * last)
            if gap > SPENT * was and moved > SPENT * stiffness * gap:  # The pulls lag behind.
                stiffness = min(10 * stiffness, FIRMEST)
        if not (gap <= PROBE and moved < KICK) or (CORNERS and math.isnan(distance)):
            return None
        self.pulls = pulls
        return x if DIRECT else packed(x), distance if gap <= FINE else math.nan
