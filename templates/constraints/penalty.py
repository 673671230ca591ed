"""The method of multipliers: minimise f with a penalty, improve the penalty, and repeat.

Up to a constant, the penalised formula is nowhere above f where the constraints are met. So a
minimum of it at which the two agree is one along the constraints, and the usual test confirms it.
"""

import copy
import math
from typing import Any

import numpy as np

from ..choices import BOXED, DIRECT, KINKS, MAXIMIZE, Array, Point, State
from ..confirm.curvature import inside
from ..confirm.descent import FINE, MOST_DENSE, PROBE, SPENT
from ..confirm.judge import MOST_LOOKS, survey, surveyor
from ..formula import gradient, objective, packed
from ..limits import DEEP, FAR
from ..vectors import norm
from .newton import FIRM, FIRMEST, NEAR, Newton
from .pulls import TIGHT, work_of, worst_of
from .scales import LOOSE, STIFF, per_constraint

ROUND = 50  # iterations of the method, between looks at the constraints
WAITS = 5  # After this many looks without arriving, Newton's method helps in every round.
RESIDUE = 0.1  # A round has arrived if its slope is at most this share of the change in the pulls.
STIFFEST = 1e9  # If this does not close the gaps, nothing will.
BEYOND = (0.03, 0.3, 3.0)  # times the way that was travelled
BEHIND = (0.5, 0.2, 0.05, 0.01, 0.0)  # shares of it
SETBACKS_ALLOWED = 2  # rounds in a row that do not halve the widest gap

Outcome = tuple[str, Point, float]  # how the run ends ("" if it goes on), where, and the distance


class Penalty(Newton):
    def open(self, x: Array, auto_tol: float, params: Any) -> None:
        self.begin(x, params)
        self.anchor, self.auto_tol, self.settled, self.gap = packed(x), auto_tol, LOOSE, math.inf
        self.nfev = self.rounds = self.waits = self.setbacks = 0
        self.patience = WAITS + min(len(x) // WAITS, MOST_LOOKS)
        self.is_hard, self.early = False, [x]

    def enforce(self, point: Point, g: Point, ended: str) -> Outcome:
        """What to do after some iterations of the method, which `ended` so."""
        ended, point, distance = self.review(point, g, ended)
        if ended in ("stalled", "flat") and self.is_far(x := np.array(point)):
            first, f = self.bare((self.early[0],))[1], self.bare((x,))[1]
            keeps_to = worst_of(self.gaps_of(x), self.scales, *self.ranges) < LOOSE
            ended = "unbounded" if keeps_to and first - f > (abs(first) + 1) / LOOSE else ended
        return ended, point, distance

    def is_far(self, x: Array) -> bool:
        """So far out, rounding hides the shape of f."""
        return norm(x) * FINE > norm(self.early[0]) + 1

    def review(self, point: Point, g: Point, ended: str) -> Outcome:
        x = np.array(point)
        if self.rounds > MOST_LOOKS or self.strays(x, gaps := self.gaps_of(x), ended):
            return self.retreat()
        if ended == "unbounded":
            return ended, point, math.nan
        slope, self.waits = self.slope_left(x, g), self.waits + 1
        is_solved = slope <= RESIDUE * self.stiffness * self.improved(gaps)[1]
        if self.is_hard or self.waits > self.patience:
            self.is_hard, (ended, x, _) = True, self.look(x, KINKS)
            if self.strays(x, gaps := self.gaps_of(point := packed(x)), ended):
                return self.retreat()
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
        near = NEAR if len(x) <= MOST_DENSE else LOOSE / 10
        if self.gap < near and (found := self.polish(point if DIRECT else x, gaps)):
            return ("auto", *found) if found[1] >= 0 else self.confirm(np.array(found[0]))
        self.settled = max(
            min(self.settled * (0.1 if is_solved else SPENT), SPENT * self.gap), FINE
        )
        self.setbacks = self.setbacks + 1 if self.gap > before / 2 else 0
        if self.gap <= TIGHT or (self.gap <= FINE and self.setbacks):
            return self.confirm(x)
        if is_solved and self.setbacks > SETBACKS_ALLOWED and self.stiffness >= FIRM:
            return self.restore(x)
        if is_solved and self.gap > before / 4:
            self.stiffness = min(10 * self.stiffness, STIFFEST)
        self.is_hard = self.is_hard or (
            self.setbacks > 0 and not is_solved and self.settled == FINE
        )
        return "", point, math.nan

    def slope_left(self, x: Array, g: Point) -> Any:
        """As a share of that of f. Short steps prove little where the variables differ in size."""
        if BOXED:
            g = np.where(np.less(g, 0), x < self.high, x > self.low) * g
        return np.abs(self.size * g).max() / self.height

    def improve(self, gaps: Any) -> None:
        self.pulls, self.gap = self.improved(gaps)
        self.height = max(self.height, work_of(self.pulls, self.scales))

    def retreat(self) -> Outcome:
        self.stiffness *= STIFF
        if self.stiffness > STIFFEST:
            return self.restore(np.array(self.anchor))
        return "", self.anchor, math.nan

    def look(self, x: Array, closely: bool) -> tuple[str, Array, float]:
        """The survey of the penalised formula, or only the descent that it begins with."""
        params, data, box = self.params(), self.data, (self.low, self.high)
        inputs = params, data
        if closely:
            ended, x, distance, self.nfev = survey(x, self.start, self.nfev, box, inputs)
            return ended, x, distance
        numbers = tuple(map(np.float64, params))
        around = surveyor(x, self.start, box, numbers, inputs)
        x, f, _, left, _ = around.settle(x, DEEP)
        self.nfev += around.nfev
        ran_away = f < DEEP or np.abs(x).max() > FAR
        return "unbounded" if ran_away else "" if left == math.inf else "auto", x, math.nan

    def confirm(self, x: Array) -> Outcome:
        """Where the bowl is not clear. A penalty far steeper than f here would hide its slope."""
        self.start = max(self.early, key=lambda early: norm(x - early))  # It may have come back.
        height, self.stiffness, self.is_hard = self.height, min(self.stiffness, FIRMEST), True
        self.adopt(x, *self.measure(x))
        if self.height < SPENT * height:
            return "", packed(x), math.nan
        ended, x, distance = self.look(x, True)
        if self.strays(x, gaps := self.gaps_of(x), ended):
            return self.retreat()
        self.improve(gaps)
        if ended == "level" and self.gap <= FINE:
            ended = self.arrival(x)
        return (
            ended if self.gap <= FINE or ended == "unbounded" else "",
            packed(x),
            distance if ended == "auto" else math.nan,
        )

    def arrival(self, x: Array) -> str:
        """A valley that curves with the constraints may only seem level, since f fades along it.

        It is real if Newton's method comes back from beyond x, or finds it all along the way.
        """
        way, middle = x - self.start, (x + self.start) / 2
        if self.is_far(x):
            return "flat"
        bends = self.gaps(x) + self.gaps(self.start) - 2 * self.gaps(middle)
        if not (np.abs(bends) > FINE * np.array(self.scales))[np.nonzero(self.pulls)].any():
            return "auto"
        if any(norm(self.level_from(x + k * way, x) - x) <= k * norm(way) / 2 for k in BEYOND):
            return "auto"
        ends = (self.level_from(self.start + share * way, x) for share in BEHIND)
        return "flat" if any(np.isnan(end).any() for end in ends) else "auto"

    def level_from(self, point: Array, x: Array) -> Any:
        """Where Newton's method arrives from a point, or NaN unless f there is as at x."""
        trial, point = copy.copy(self), inside(point, self.low, self.high)
        trial.stiffness = STIFF
        trial.adopt(point, *self.measure(point))
        found = trial.polish(packed(point) if DIRECT else point, self.gaps_of(point), 0.0)
        self.nfev = trial.nfev
        if found and abs(self.bare(found)[1] - self.bare((x,))[1]) <= PROBE * trial.height:
            return np.array(found[0])
        return math.nan * x

    def restore(self, x: Array) -> Outcome:
        """Leave f aside, and look for any point that meets the constraints."""
        pulls, stiffness = self.pulls, self.stiffness
        self.pulls, self.stiffness = per_constraint(np.zeros(len(pulls))), FINE**-4
        for _ in range(WAITS):
            ended, x, _ = self.look(x, True)
            if ended:
                break
        gaps = self.gaps_of(x)
        if (
            ended in ("auto", "level", "flat")
            and worst_of(gaps, self.scales, *self.ranges) > self.auto_tol
        ):
            self.improve(gaps)
            return "infeasible", packed(x), math.nan
        self.pulls, self.stiffness, self.setbacks = pulls, stiffness / SPENT, 0
        return "stalled" if stiffness >= STIFFEST else "", packed(x), math.nan

    def bare(self, state: State) -> State:
        """x, f and g, without the penalty."""
        x, sign = np.array(state[0]), -1 if MAXIMIZE else 1
        f, g = (each.__wrapped__(x, self.given, self.data) for each in (objective, gradient))
        return state[0], sign * float(f), sign * np.array(g, float)
