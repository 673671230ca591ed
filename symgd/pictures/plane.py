"""The ground that a picture stands on: f over a window of one or two variables."""

import math
import time
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symgd.pictures.fences import Fence, fences_of
from symgd.run.problem import Array, Problem
from symgd.wording import number

SECONDS = 1.5  # A costly formula is sampled more coarsely, to take about this long.
BANDS = 18
_BLOCK = 10**6  # numbers evaluated at one time


def affordable(problem: Problem, point: Array) -> float:
    """At how many points there is time to evaluate f, however busy the machine is."""
    for count in (1, 1, 16, 256):
        began = time.thread_time()
        problem.objective(points := np.broadcast_to(point, (count, len(point))))
        problem.constraints(points)
        if (spent := time.thread_time() - began) > 0.01 or 16 * count * len(point) > _BLOCK:
            break
    return SECONDS * count / max(spent, 1e-9)


def params_text(problem: Problem) -> str:
    """Those that are single numbers."""
    given = {**problem.formula.params, **problem.inputs.get("params", {})}
    return ", ".join(f"{name} = {number(x)}" for name, x in given.items() if not np.ndim(x))


@dataclass
class Plane:
    """The variables at `places` vary, and any others stay as they are in `anchor`."""

    problem: Problem
    anchor: Array
    places: list[int]

    @property
    def sign(self) -> int:
        return -1 if self.problem.plan.maximize else 1

    @cached_property
    def labels(self) -> list[str]:
        """Of every variable."""
        return self.problem.labels(len(self.anchor))

    @property
    def names(self) -> list[str]:
        return [self.labels[place] for place in self.places]

    @property
    def is_slice(self) -> bool:
        return len(self.anchor) > 2

    @cached_property
    def box(self) -> tuple[Array, Array]:
        low, high = self.problem.box(len(self.anchor))
        return low[self.places], high[self.places]

    @cached_property
    def given_box(self) -> tuple[Array, Array]:
        """Without the constraints that are simple bounds."""
        low, high = self.problem.given_box(len(self.anchor))
        return low[self.places], high[self.places]

    def caption(self, through: str) -> str:
        """Which slice this is."""
        if not self.is_slice:
            return ""
        others = [place for place in range(len(self.anchor[:6])) if place not in self.places]
        held = ", ".join(f"{self.labels[p]} = {number(self.anchor[p], 4)}" for p in others)
        return f"Slice along {' and '.join(self.names)} through {through}" + (
            f", with {held}" * (len(self.anchor) <= 5)
        )

    def points(self, spots: Array) -> Array:
        """The whole point for each row of spots."""
        points = np.tile(self.anchor, (len(spots), 1))
        points[:, self.places] = spots
        return points

    def heights(self, spots: Array) -> Array:
        """f at spots of the plane, given along the last axis. NaN where it is not finite."""
        flat, found = spots.reshape(-1, len(self.places)), []
        for part in np.array_split(
            flat, min(len(flat), 1 + len(flat) * len(self.anchor) // _BLOCK)
        ):
            found.append(np.broadcast_to(self.problem.objective(self.points(part)), len(part)))
        values = np.concatenate(found).reshape(spots.shape[:-1])
        return np.where(np.abs(values) < 1e300, values, np.nan)


class Ground:
    """f sampled from `low` to `high`. In two variables, `z` has a row for each y."""

    def __init__(
        self, plane: Plane, low: Array, high: Array, most: int = 361, patience: float = 1.0
    ) -> None:
        self.plane, self.low, self.high = plane, low, high
        samples = patience * affordable(plane.problem, plane.anchor)
        side = np.clip(samples, 41, 4 * most) if len(low) == 1 else min(math.sqrt(samples), most)
        coarse = np.linspace(low, high, max(int(side), 13)).T
        self.sampled = np.stack(np.meshgrid(*coarse), axis=-1)
        self.side = most if len(low) == 2 and side < most / 2 else len(self.sampled)
        self.z = self._filled(plane.heights(self.sampled))
        self.ticks = list(np.linspace(low, high, len(self.z)).T)

    def _filled(self, grid: Array) -> Array:
        """A coarse grid made fine. Straight lines would put false pits in a valley."""
        return grid if len(grid) == self.side else _finer(_finer(grid, self.side).T, self.side).T

    @cached_property
    def bounds(self) -> Fence | None:
        """If any is in view."""
        sides = zip(np.meshgrid(*self.ticks, sparse=True), *self.plane.given_box, strict=True)
        each = [np.maximum(low - x, x - high) / np.ptp(x) for x, low, high in sides]
        beyond = np.maximum(each[0], each[-1]).clip(-1, 1)
        return Fence("out of bounds", beyond) if (beyond > 0).any() else None

    @cached_property
    def constraints(self) -> list[Fence]:
        """Those of which a line or a shade is in view."""
        if not self.plane.problem.formula.constraints:
            return []
        found = fences_of(self.plane.problem, self.plane.points, self.sampled)
        return [
            each._replace(excess=self._filled(each.excess))
            for each in found
            if (each.excess > 0).any() and (each.rules_out or (each.excess < 0).any())
        ]

    @property
    def square(self) -> bool:
        """Can both axes have one scale, so that a gradient is seen to cross contours squarely?"""
        return bool(len(self.low) == 2 and 0.4 < np.divide(*(self.high - self.low)) < 2.5)

    @cached_property
    def levels(self) -> Array:
        """Rising heights that cut the window into bands, by area: fewest near the best values.

        In a round bowl they are evenly spaced rings, and in a narrow valley they trace its floor.
        """
        values = self.z[np.isfinite(self.z)] * self.plane.sign
        if not values.size:
            return np.array([0.0, 1.0])
        levels: Array = np.unique(np.quantile(values, np.linspace(0, 1, BANDS + 1) ** 1.8))
        if len(levels) < 2:
            only = self.plane.sign * levels[0]
            return np.array([only - abs(only) - 1, only + abs(only) + 1])
        gaps = np.diff(levels)
        for place, room in enumerate(np.minimum(gaps[:-1], gaps[1:]), 1):  # Round them a little.
            levels[place] = round(levels[place].item(), -math.floor(math.log10(room) - 0.3))
        return np.unique(levels * self.plane.sign)

    def height_range(self, seen: Array) -> tuple[float, float]:
        """Limits for f as an axis: those of `seen`, and of the ground less poles and walls."""
        ground, seen = self.z[np.isfinite(self.z)], seen[np.isfinite(seen)]
        if not ground.size + seen.size:
            return 0.0, 1.0
        sign = self.plane.sign
        usual = sign * np.quantile(sign * (ground if ground.size else seen), [0.1, 0.75])
        low, high = min([*usual, *seen]), max([*usual, *seen])
        room = (high - low) * 0.3 or abs(low) / 10 or 1.0
        least, most = ground.min(initial=low), ground.max(initial=high)
        low, high = max(least, low - room), min(most, high + room)
        return (low, high) if high - low > 1e-12 * abs(low) else (low - room, high + room)


def _finer(rows: Array, count: int) -> Array:
    """`count` rows, each from the cubic through the four nearest."""
    at = np.linspace(0, len(rows) - 1, count)
    first = (at.astype(int) - 1).clip(0, len(rows) - 4)
    weights = (math.prod((at - first - j) / (i - j) for j in range(4) if j != i) for i in range(4))
    return np.asarray(sum(np.c_[weight] * rows[first + i] for i, weight in enumerate(weights)))


def nearest_defined(plane: Plane, spot: Array) -> Array:
    """A spot near this one at which f has a value, or else this one."""
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    ways = np.column_stack([np.cos(turns), np.sin(turns)]) if len(spot) == 2 else [[1.0], [-1.0]]
    reach = (np.abs(spot).max() or 1.0) * 1.3 ** np.arange(-4, 30)
    around = (spot + reach[:, None, None] * np.array(ways)).reshape(-1, len(spot))
    return np.asarray([*around[np.isfinite(plane.heights(around))], spot][0])


@np.errstate(all="ignore")
def window(plane: Plane, spots: Array) -> tuple[Array, Array]:
    """A window around these spots, with one scale on both axes unless f says that they differ."""
    low, high = spots.min(axis=0), spots.max(axis=0)
    if (np.ptp(plane.box, axis=0) <= 15 * (high - low).max()).all():  # It can all be in view.
        low, high = np.minimum(low, plane.box[0]), np.maximum(high, plane.box[1])
    centre, span = (low + high) / 2, high - low
    if not span.any():
        span = np.where(centre == 0, 2.0, np.abs(centre))
    span = np.maximum(span, 1e-9 * np.abs(centre))
    if len(span) == 2:
        long, short = np.argsort(-span, kind="stable")

        def rise(axis: int, width: float) -> float:
            line = centre + np.linspace(-0.5, 0.5, 7)[:, None] * width * np.eye(2)[axis]
            values = plane.heights(line)
            return float(np.fmax.reduce(values) - np.fmin.reduce(values))

        width, usual = span[long], rise(long, span[long])
        while (
            width > max(4 * span[short], 1e-12 * span[long])
            and rise(short, width) > 200 * usual > 0
        ):
            width /= 4
        span[short] = width
    low, high = centre - 0.6 * span, centre + 0.6 * span
    # Show a strip beyond a bound, and no more.
    strip = 0.08 * (np.minimum(high, plane.box[1]) - np.maximum(low, plane.box[0]))
    strip = np.where(strip > 0, strip, span)
    return np.maximum(low, plane.box[0] - strip), np.minimum(high, plane.box[1] + strip)
