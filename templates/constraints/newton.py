"""Newton's method on x and the pulls together, with the same evidence as at any smooth point.

It is sequential quadratic programming, stabilised by the penalty (Wright 1998), on the constraints
that hold. It needs no Jacobian, and redundant constraints do no harm.
"""

import math
from typing import Any

import numpy as np

from ..choices import BOXED, CORNERS, DIRECT, FLOATS, GUIDED, INDEXED, MANY, Array, Point, Vector
from ..confirm.curvature import floors, inside, newton_step
from ..confirm.descent import FINE, KICK, MOST_DENSE, MOST_KICKED, PROBE, SHRINKS, SPENT
from ..confirm.sparse import newton_step_of_many
from ..formula import evaluate, packed
from ..limits import TINY
from ..vectors import norm
from .limits import gaps_of, handed
from .pulls import SURE, TIGHT, improved, steadied, tangent, unblocked
from .scales import Scales, joined

NEAR = 0.3  # of its scale. With no gap wider than this, Newton's method is worth a try.
FIRM = 1e4  # its stiffness, at first
FIRMEST = 1e6  # Past this stiffness, rounding would hide the curvature of f.
SPARE = 3.0  # steps that get no nearer, and one more for each variable up to four times as many
PINS = 3  # tries at a step that keeps to the bounds
GROPE = 0.01  # of the size of x: its first step along a way on which f does not curve up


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
    guide: Any,
    data: Any,
) -> tuple[Vector, float, int]:
    calls: list[None] = []

    def slope(point: Vector) -> Any:
        calls.append(None)
        return tilted(point, tilt, steady, data)

    step, distance = newton_step_of_many(slope, x, g, probe, low, high, blind, guide=guide)
    return step, distance if distance < math.inf else math.nan, len(calls)


def step_along(
    x: Vector,
    start: Vector,
    probe: float,
    box: Any,
    params: Any,
    steady: Any,
    blind: float,
    many: bool,
    guide: Any,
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
        if MANY and many:
            step, distance, spent = step_of_many(
                x, g, tilt, probe * size, low, high, blind, steady, guide, data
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
    if BOXED and MANY and many:  # The step bends at the bounds that it meets.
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


def arrive(
    x: Point,
    gaps: Any,
    pulls: Any,
    stiffness: float,
    units: Any,
    start: Point,
    box: Any,
    auto_tol: float,
    grope: float,
    many: bool,
    guide: Any,
    params: Any,
    apart: Any,
    data: Any,
) -> tuple[Any, ...]:
    """Whether it gets there, the point, the pulls, the distance in a clear bowl, and the cost."""
    height, scales, least, most = units
    stiffness = min(max(SPENT * FIRM if many else FIRM, stiffness), FIRMEST)
    probe, moved, distance, nfev = auto_tol, 0.0, math.nan, 0
    gap, last, spare = math.inf, math.inf, SPARE + min(len(x), 4.0 * SPARE)
    while spare > 0.0:
        strength, blind = stiffness * height, max(grope, 2.0 * moved) / probe if grope else 0.0
        weights, shifts, hiding, faintest = steadied(pulls, gaps, scales, strength, least, most)
        true = joined(params, 1.0, math.inf, weights, shifts, apart)
        steady = joined(params, 1.0, math.inf, weights, hiding, apart)
        ahead, middle, share, moved, distance, spent = step_along(
            x, start, probe, box, true, steady, blind, many, guide, data
        )
        before, gaps, nfev = gaps, gaps_of(ahead, params, data), nfev + spent
        is_long = moved > auto_tol
        clear = unblocked(before, gaps, weights, least, most) if is_long and not many else 1.0
        if not (share >= 1.0 and clear >= 1.0):  # It met a bound or a constraint, which now holds.
            x = part_way(x, ahead, clear) if clear < 1.0 else ahead
            gaps, gap, last, spare = gaps_of(x, params, data), math.inf, math.inf, spare - 0.5
            continue
        straight = tangent(before, gaps_of(middle, params, data), gaps) if is_long else gaps
        x, was = ahead, gap
        pulls, gap = improved(pulls, straight, scales, strength, least, most)
        if moved > auto_tol * math.sqrt(len(x)) or not SURE * faintest > max(gap, TIGHT):
            distance = math.nan  # It is not there yet, or a faint pull may let go.
        if moved < auto_tol and gap <= FINE and math.isnan(distance) and probe < PROBE:
            probe *= 10.0  # The penalty magnifies the rounding of a narrow one.
        elif not gap < NEAR or (gap <= TIGHT and (distance >= 0.0 or moved < FINE)):
            break
        elif GUIDED and guide and gap <= FINE and distance >= 0.0:  # It can get no nearer.
            break
        last, spare = moved + gap, spare if moved + gap < SHRINKS * last else spare - 1.0
        if gap > SPENT * was and moved > SPENT * stiffness * gap:  # The pulls lag behind.
            stiffness = min(10.0 * stiffness, FIRMEST)
    has_arrived = gap <= PROBE and moved < KICK and not (CORNERS and math.isnan(distance))
    return has_arrived, x, pulls, distance if gap <= FINE else math.nan, nfev


class Newton(Scales):
    auto_tol: float
    nfev: int
    is_hard: bool  # The method alone does not solve a round.

    def has_many(self) -> bool:
        """Then conjugate gradients take the steps, which meet their limits all at once."""
        return MANY and len(self.low) > (MOST_DENSE if self.is_hard else MOST_KICKED)

    def polish(
        self, x: Array, gaps: Any, grope: float = GROPE, guide: Any = None
    ) -> tuple[Point, float] | None:
        """The point at which it arrives, if any, and the distance if that is in a clear bowl."""
        has_arrived, point, pulls, distance, nfev = arrive(
            handed(x),
            gaps,
            self.pulls,
            self.stiffness,
            (self.height, self.scales, *self.ranges),
            handed(self.start),
            self.box,
            self.auto_tol,
            grope,
            self.has_many(),
            guide,
            self.fixed,
            self.apart if INDEXED else None,
            self.data,
        )
        self.nfev += nfev
        if not has_arrived:
            return None
        self.pulls = pulls
        return point if DIRECT else packed(point), distance
