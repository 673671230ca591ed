"""Among many variables, when to try the interior-point method, and what to do where it ends."""

import itertools
import math

import numpy as np

from ..choices import GUIDED, QUADRATIC, Point
from ..confirm.descent import SPENT
from .evidence import Evidence, Outcome
from .interior import Interior
from .newton import FIRM, FIRMEST

DUE = 10  # Each try waits until the rounds have cost this many times as much as the last.
LEVEL = 1e-5  # The damping that outweighs the noise in the curvature along a valley.
MOST_ENTRIES = 4e6  # in a matrix that it may form


class Crossing(Evidence):
    def finish(self, point: Point, distance: float) -> Outcome:
        """Where Newton's method has arrived."""
        return ("auto", point, distance) if distance >= 0 else self.confirm(np.array(point))

    if GUIDED:
        way: Interior | None = None  # one that is waiting
        work: float = 0  # iterations of the method so far
        wait: float = 0  # until they and the probes are this many

        def cut_across(self, iterations: int) -> Outcome | None:
            """Along a band it is cheap, and goes first. With full matrices the rounds do."""
            self.work += iterations
            if (cost := self.work + self.nfev) < self.wait:
                return None
            way = self.way = self.way or Interior(self, np.array(self.anchor))
            fits = 0 < len(way.band.combs) * max(len(way.size), len(way.rows)) < MOST_ENTRIES
            self.wait = DUE * way.band.is_full * len(way.size) if fits else math.inf
            if cost < self.wait:
                return None
            has_crossed, self.way = way.cross(), None
            self.nfev, self.wait = self.nfev + way.nfev, DUE * (cost + way.nfev)
            return self.land(way) if has_crossed else None

        def land(self, way: Interior) -> Outcome:
            """Take the softest penalty that has a bowl there, and put the point to the test."""
            x, self.pulls, holds = way.end()
            self.anchor = x
            self.adopt(x, *self.measure(x))
            for damping, stiffness in itertools.product(
                (0.0, LEVEL), (SPENT * FIRM, FIRM, FIRMEST)
            ):
                self.stiffness, strength = stiffness, stiffness * self.height
                if way.guide(holds, strength / 10, damping):  # with a margin
                    break
            guide = way.guide(holds, strength, damping)
            found = self.polish(x, self.gaps_of(x), guide=guide)
            if found and not (QUADRATIC or found[1] >= 0):
                self.stiffness = FIRMEST  # The pulls may differ along a valley of minima.
            return self.finish(*found) if found else ("", x, math.nan)
