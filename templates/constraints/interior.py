"""A primal-dual interior-point method, for the many variables on which a penalty is slow.

Each inequality has a room, which is to equal minus its gap. The product of each room and its pull
is led down to 0, as the barrier is. This only proposes a point, which must then pass the test.
"""

import math
from typing import Any

import numpy as np

from ..choices import Array
from ..confirm.descent import FINE, PROBE, ROUNDS, SPENT
from ..limits import ROUNDING
from .pulls import TIGHT
from .scales import LOOSE, STRIDE, per_constraint
from .tangents import Tangents

GIVE = 1e-8  # A gap yields this much to a change in its pull, so that it may be redundant.
SLIGHTEST = 1e-12  # damping, which keeps the steps finite along a level valley
DEAR = 1.5  # In the line search, a breach costs this many times its pull.


def share_of(amounts: Array, changes: Array, most: float) -> Any:
    """Of the changes, if no amount is to lose more than `most` of itself."""
    return 1 / max(1, (-changes / amounts).max(initial=0) / most)


class Interior(Tangents):
    def cross(self) -> bool:
        """Whether it gets to a point that meets the conditions for a minimum."""
        self.x, self.barrier, self.damping, self.length = self.start, STRIDE, 1.0, math.inf
        self.pulls = self.prices = 1.0 * self.sided
        self.f, self.gaps = self.values(self.x)
        is_roomy = (self.gaps < -SPENT / 2) | (np.arange(len(self.gaps)) >= len(self.rows))
        self.rooms = self.sided * np.where(is_roomy, -self.gaps, STRIDE)
        for count in range(2 * ROUNDS):
            self.differentiate(self.x, self.pulls)
            last, (step, change, tugs) = self.length, self.aim()
            if not count:  # Until the equalities pull, their curvature does not show.
                self.pulls = np.where(self.sided, self.pulls, tugs)
            elif not self.advance(step, change, tugs):
                return False
            is_still = self.length < PROBE or (self.length > last and np.abs(self.g).max() < FINE)
            if is_still and self.barrier < TIGHT and np.abs(self.gaps + self.rooms).max() < FINE:
                return True
        return False

    def aim(self) -> tuple[Array, Array, Array]:
        """Newton's step, damped until it is in a bowl, and two changes in the pulls.

        The second is for the equalities. Great damping would swell it, were they breached.
        """
        self.aims, self.ratios = np.where(
            self.sided, [self.barrier / self.pulls, self.rooms / self.pulls], 0.0
        )
        self.give, gaps = self.ratios + GIVE + PROBE * self.barrier, self.gaps + self.aims
        was = self.damping
        while not (found := self.newton(self.g, gaps, self.give, self.damping)):
            self.damping *= 10
            if self.damping > 1 / FINE:
                return math.nan * self.x, self.pulls, self.pulls
        if self.damping == was and self.length < math.inf:
            return *found, found[1]
        return *found, self.newton(self.g, gaps * self.sided, self.give, self.damping)[1]

    def advance(self, step: Array, change: Array, tugs: Array) -> bool:
        """Take as much of the step as is safe, unless there is no way on."""
        sided, extent = self.sided, np.abs(self.x).max() + 1
        opening, self.length = self.aims - self.rooms - self.ratios * change, np.abs(step).max()
        most, dear = 1 - min(SPENT, max(self.barrier, PROBE)), DEAR * np.abs(self.pulls + change)
        whole = min(
            extent / STRIDE / self.length, share_of(self.rooms[sided], opening[sided], most)
        )
        dual = share_of(self.pulls[sided], change[sided], most)
        self.prices = np.maximum(dear, (self.prices + dear) / 2)
        share = self.slide(step, opening, whole)
        self.pulls = self.pulls + np.where(sided, dual * change, whole * tugs)
        if share == whole:
            self.damping = max(self.damping / 10, SLIGHTEST)
        elif share < whole / 4:
            self.damping = max(self.damping * 10, PROBE)
        mean = (self.rooms * self.pulls)[sided].mean() if sided.any() else self.barrier
        cut = max((1 - min(share, dual)) ** 2, min(max(self.length, LOOSE), STRIDE))
        self.barrier = max(mean * cut, ROUNDING)
        return bool(share > FINE and extent < 1 / PROBE and np.abs(self.pulls).max() < 1 / FINE)

    def slide(self, step: Array, opening: Array, share: float) -> float:
        """A line search. If its first try fails, the line is bent to follow the constraints."""
        bend, widening = 0 * step, 0 * opening
        bar = self.merit(self.f, self.gaps, self.rooms) + SLIGHTEST * (
            abs(self.f) + self.prices.sum()
        )
        while share > FINE:
            x = self.x + share * (step + share * bend)
            (f, gaps), rooms = self.values(x), self.rooms + share * (opening + share * widening)
            if self.merit(f, gaps, rooms) <= bar:
                self.x, self.f, self.gaps, self.rooms = x, f, gaps, rooms
                break
            left = (gaps + rooms - (1 - share) * (self.gaps + self.rooms)) / share**2
            if bend.any() or not 0 < np.abs(left).max() < math.inf:
                share /= 2
            else:
                bend, tugs = self.newton(0 * x, left, self.give, self.damping)
                widening, share = -self.ratios * tugs, share if bend.any() else share / 2
        return share

    def merit(self, f: float, gaps: Array, rooms: Array) -> Any:
        walls = self.barrier * np.log(rooms[self.sided]).sum()
        return f - walls + self.prices @ np.abs(gaps + rooms)

    def end(self) -> tuple[Array, Any, Any]:
        """The point, on any bounds that hold it, with the pulls and which gaps hold."""
        holds, x = ~self.sided | (self.pulls > self.rooms), self.x.copy()
        pressed = holds[len(self.rows) :]
        x[self.places[pressed]] = math.inf * self.signs[pressed]
        return self.point(x), per_constraint(self.kept_as(self.pulls * holds)), holds
