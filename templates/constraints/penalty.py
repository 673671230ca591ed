"""The method of multipliers: minimise f with a penalty, improve the penalty, and repeat."""

import math
from typing import Any

import numpy as np

from ..choices import DIRECT, GUIDED, KINKS, POLYNOMIAL, Array, Point
from ..confirm.descent import FINE, MOST_KICKED, SPENT
from ..confirm.judge import MOST_LOOKS
from ..formula import packed
from ..vectors import norm
from .crossing import Crossing
from .evidence import RESTARTS, STIFFEST, Outcome
from .limits import handed
from .newton import FIRM, NEAR
from .pulls import TIGHT
from .scales import LOOSE, slope_left

ROUND = 50  # iterations of the method, between looks at the constraints
WAITS = 5  # After this many looks without arriving, Newton's method helps in every round.
NEARER = 0.03  # Among many variables, Newton's method waits for gaps this small.
RESIDUE = 0.1  # A round is solved if its slope is at most this share of the change in the pulls.
SETBACKS_ALLOWED = 2  # rounds in a row that do not halve the widest gap


class Penalty(Crossing):
    def open(self, x: Array, auto_tol: float) -> None:
        self.begin(x)
        self.anchor, self.auto_tol, self.settled, self.gap = packed(x), auto_tol, LOOSE, math.inf
        self.nfev = self.rounds = self.waits = self.setbacks = self.restarts = 0
        self.patience = WAITS + min(len(x) // WAITS, MOST_LOOKS)
        self.is_hard, self.early, self.scope = False, [x], norm(x) + 1

    def enforce(self, point: Point, g: Point, ended: str) -> Outcome:
        """What to do after some iterations of the method, which `ended` so."""
        ended, point, distance = self.review(point, g, ended)
        x = np.array(point) if ended else self.start
        is_small = ended in ("auto", "stalled") and (np.abs(x) < SPENT * self.size).any()
        if is_small and not self.is_met(x):
            return self.restore(x)
        if not POLYNOMIAL and ended == "auto" and self.slides_on(x):
            return "flat", point, math.nan
        if ended in ("unbounded", "stalled", "flat") and self.is_far(x):
            if self.has_plunged(x, LOOSE):
                ended = "unbounded"
            if (nearby := self.restore(x))[0] == "infeasible":  # So far out, no breach shows.
                return nearby
        return ended, point, distance

    def review(self, point: Point, g: Point, ended: str) -> Outcome:
        x = np.array(point)
        if GUIDED and len(x) > MOST_KICKED and (outcome := self.cut_across(ROUND)):
            return outcome
        if self.rounds > MOST_LOOKS or self.strays(x, gaps := self.gaps_of(x), ended):
            return self.retreat(x)
        if ended == "unbounded":
            return ended, point, math.nan
        self.waits += 1  # Short steps prove little where the variables differ in size.
        slope = slope_left(handed(x), g if DIRECT else np.array(g), handed(self.size), self.box)
        slope /= self.height
        is_solved = slope <= RESIDUE * self.stiffness * self.improved(gaps)[1]
        if self.is_hard or self.waits > self.patience:
            self.is_hard, (ended, x, _) = True, self.look(x, KINKS)
            point = packed(x)
            if self.strays(x, gaps := self.gaps_of(x), ended):
                return self.retreat(x)
            if ended == "unbounded":
                return ended, point, math.nan
            is_solved = bool(ended)
        elif not (is_solved or (ended and slope <= SPENT)):
            self.settled = max(self.settled / 10, FINE) if ended else self.settled
            return "", point, math.nan
        return self.close_round(point, x, gaps, is_solved)

    def close_round(self, point: Point, x: Array, gaps: Any, is_solved: bool) -> Outcome:
        """Improve the pulls. If the gaps close slowly, blame the penalty or else the method."""
        self.anchor, self.rounds, self.waits, before = point, self.rounds + 1, 0, self.gap
        self.early = [*self.early, x][:2]
        self.improve(gaps)
        if self.gap > before / 2 and (afresh := self.regrip(x)):
            return afresh
        near = NEARER if self.has_many() else NEAR
        if self.gap < near and (found := self.polish(x, gaps)):
            return self.finish(*found)
        self.settled = max(
            min(self.settled * (0.1 if is_solved else SPENT), SPENT * self.gap), FINE
        )
        self.setbacks = self.setbacks + 1 if self.gap > before / 2 else 0
        if self.gap <= TIGHT or (self.gap <= FINE and self.setbacks):
            return self.confirm(x)
        if is_solved and self.setbacks > SETBACKS_ALLOWED and self.stiffness >= FIRM:
            return self.restore(x)
        is_finer = self.has_shrunk(x).all() and ((self.low < x) & (x < self.high)).any()
        if self.gap > before / 4 and self.restarts < RESTARTS and is_finer:
            self.zoom(x, x)
        elif is_solved and self.gap > before / 4:
            self.stiffness = min(10 * self.stiffness, STIFFEST)
        is_stuck = self.gap > NEAR or (not is_solved and self.settled == FINE)
        self.is_hard = self.is_hard or (self.setbacks > 0 and is_stuck)
        return "", point, math.nan
