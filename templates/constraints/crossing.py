"""Among many variables, when to try the interior-point method, and what to do where it ends."""

import itertools
import math

import numpy as np

from ..choices import GUIDED, Point
from ..confirm.descent import SPENT
from .evidence import Evidence, Outcome
from .interior import Interior
from .newton import FIRM, FIRMEST

DUE = 10  # Each try waits until the rounds have cost this many times as much as the last.
STIFFNESSES = SPENT * FIRM, FIRM, FIRMEST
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
            guide, self.stiffness = None, self.softest
            for damping, stiffness in itertools.product((0.0, LEVEL), STIFFNESSES):
                if way.guide(holds, stiffness * self.height / 10, damping):  # with a margin
                    guide = way.guide(holds, stiffness * self.height, damping)
                    self.stiffness = stiffness
                    break
            found = self.polish(x, self.gaps_of(x), guide=guide)
            return self.finish(*found) if found else ("", x, math.nan)
