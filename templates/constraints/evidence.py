"""How a constrained run ends where Newton's method finds no clear bowl.

Up to a constant, the penalised formula is nowhere above f where the constraints are met. So a
minimum of it at which the two agree is one along the constraints, and the survey confirms it.
"""

import copy
import math
from typing import Any

import numpy as np

from ..choices import KINKS, POWERS, Array, Point, State
from ..confirm.curvature import SLIGHT, inside
from ..confirm.descent import FINE, KICK, MOST_KICKED, PROBE, SHRINKS, SPENT
from ..confirm.judge import survey, surveyor
from ..formula import evaluate, packed
from ..limits import DEEP, FAR
from ..vectors import norm
from .limits import f_on_arrays, handed, unpenalised
from .newton import FIRM, FIRMEST, Newton
from .pulls import TIGHT, work_of, worst_of
from .scales import LOOSE, STIFF, STRIDE, mirrored, slope_left

STIFFEST = 1e9  # If this does not close the gaps, nothing will.
RESTARTS = 5  # of the search for a point that meets the constraints
BEYOND = {0.03: 0.003, 0.3: 0.03, 3.0: 1.0}  # times the way that was travelled, out and back
BEHIND = (0.5, 0.2, 0.05, 0.01, 0.0)  # shares of it
OCTAVES = np.outer(2.0 ** np.arange(-100, 100), (1, -1)).ravel()  # times the size of x

Outcome = tuple[str, Point, float]  # how the run ends ("" if it goes on), where, and the distance


class Evidence(Newton):
    anchor: Point  # the end of the last round
    early: list[Array]  # the start, and the end of the first round
    scope: float  # the size of x that the start and the constraints account for
    restarts: int
    setbacks: int

    def look(self, x: Array, closely: bool) -> tuple[str, Array, float]:
        """The survey of the penalised formula, or only the descent that it begins with."""
        params, data, box = self.params(), self.data, (self.low, self.high)
        inputs = params, data
        if closely:
            would_crawl = self.stiffness >= FIRM and self.has_stayed(x) and self.has_curved(x)
            ended, x, distance, self.nfev = survey(
                x, self.start, self.nfev, box, inputs, (self.bought, would_crawl)
            )
            return ended, x, distance
        numbers = tuple(map(np.float64, params))
        around = surveyor(x, self.start, box, numbers, inputs)
        x, f, _, left, _ = around.settle(x, DEEP)
        self.nfev += around.nfev
        ran_away = f < DEEP or np.abs(x).max() > FAR
        return "unbounded" if ran_away else "" if left == math.inf else "auto", x, math.nan

    def bought(self, x: Array) -> Any:
        """A little more than breaches gain at x, along a valley of minima whose pulls differ.

        No penalty is stiff enough to level that, but the firmest leaves too little to hide much.
        """
        change = np.subtract(self.improved(self.gaps_of(x))[0], self.pulls) * self.scales
        gain = change @ change / (2 * self.stiffness * self.height)
        return (self.stiffness >= FIRMEST) * (1 + SPENT) * gain

    def confirm(self, x: Array) -> Outcome:
        """Where the bowl is not clear. A penalty far steeper than f here would hide its slope."""
        is_back = norm(x - self.early[0]) <= self.scope  # Then the first round shows the way.
        self.start = max(self.start, *self.early[: 1 + is_back], key=lambda p: norm(x - p))
        most = min(np.abs(x).max(), 1)  # What has hardly left 0 takes its size from the others.
        is_idle = (self.first == 0) & (np.abs(x) + np.abs(x - self.start) < SLIGHT * most)
        self.start = np.where(is_idle, mirrored(x, x + most, self.low, self.high), self.start)
        height, self.stiffness, self.is_hard = self.height, min(self.stiffness, FIRMEST), True
        self.adopt(x, *self.measure(x))
        if self.height < SPENT * height:
            return "", packed(x), math.nan
        centre, (ended, x, distance) = self.centre, self.look(x, True)
        if self.strays(x, gaps := self.gaps_of(x), ended):
            return self.retreat(x)
        self.improve(gaps)
        if ended in ("auto", "level") and (self.is_far(x) or self.centre is not centre):
            ended = "flat" if self.is_far(x) else ""  # The penalty was weighed somewhere else.
        # The last gap may be what made the bowl. At a kink, Newton's method could not tell.
        is_dented = not KINKS and ended == "auto" and self.gap > TIGHT
        if (ended == "level" or is_dented) and self.gap <= FINE:
            ended = self.arrival(x)
        if self.gap > FINE and ended != "unbounded":
            self.stiffness *= 10
            return "", packed(x), math.nan
        return ended, packed(x), distance if ended == "auto" else math.nan

    def has_curved(self, x: Array) -> Any:
        """Does a constraint that pulls bend, between the start and x?"""
        part = 1 / math.e  # No wave in a constraint keeps time with it.
        chord = part * self.gaps(x) + (1 - part) * self.gaps(self.start)
        bends = chord - self.gaps(self.start + part * (x - self.start))
        return (np.abs(bends) > FINE * np.array(self.scales))[np.nonzero(self.pulls)].any()

    def has_stayed(self, x: Array) -> bool:
        """Powers fade so slowly that none can have done so, unless x has grown tenfold."""
        return POWERS and STRIDE * norm(x) < max(map(norm, self.early))

    def arrival(self, x: Array) -> str:
        """A valley that curves with the constraints may only seem level, since f fades along it.

        It is real if Newton's method comes back from beyond x, or finds it all along the way.
        """
        if self.has_stayed(x) or not self.has_curved(x):
            return "auto"
        way = x - self.start
        whole = norm(way / self.size)
        for out, back in BEYOND.items():
            if norm((self.level_from(x + out * way, x) - x) / self.size) <= back * whole:
                return "auto"
        ends = (self.level_from(self.start + share * way, x) for share in BEHIND)
        return "flat" if any(np.isnan(end).any() for end in ends) else "auto"

    def level_from(self, point: Array, x: Array) -> Any:
        """Where Newton's method arrives from a point, or NaN unless f there is as at x."""
        trial, point = copy.copy(self), inside(point, self.low, self.high)
        trial.stiffness = STIFF
        trial.adopt(point, *self.measure(point))
        found = trial.polish(point, self.gaps_of(point), 0.0)
        self.nfev = trial.nfev
        if found and abs(self.bare(found)[1] - self.bare((x,))[1]) <= FINE * trial.height:
            return np.array(found[0])
        return math.nan * x

    def slides_on(self, x: Array) -> bool:
        """Rounding in the pulls hides a faint slope of f. Does one lead where no gap feels it?"""
        g = np.array(self.bare((x,))[2])
        faint = (np.abs(g) * np.minimum(self.size, self.scope) < PROBE * self.height).nonzero()[0]
        if not g[faint].all() and not self.underflows(f_on_arrays, x):
            faint = faint[g[faint] != 0]
        for k in faint[:MOST_KICKED]:
            there = x.copy()
            there[k] -= math.copysign(KICK * self.size[k], g[k])
            is_downhill = np.sign(self.bare((there,))[2][k]) == np.sign(g[k])
            if is_downhill and self.low[k] < there[k] < self.high[k]:
                before, after = (
                    worst_of(self.gaps_of(p), self.scales, *self.ranges) for p in (x, there)
                )
                if after < 10 * max(before, TIGHT):
                    return True
        return False

    def is_far(self, x: Array) -> bool:
        """So far out, rounding hides the shape of f."""
        return norm(x) * FINE > self.scope

    def has_plunged(self, x: Array, share: float) -> Any:
        """f has fallen vastly, and moving x by this share of itself would close every breach."""
        first, f = self.bare((self.early[0],))[1], self.bare((x,))[1]
        return first - f > (abs(first) + 1) / LOOSE and self.keeps_to(x, share * np.abs(x))

    def has_shrunk(self, x: Array) -> Any:
        """Then the constraints may have a shape that is far finer than their scales."""
        return (np.abs(x) < SPENT * self.size) & (x != self.first)

    def restart(self, start: Array, origin: Array) -> None:
        """Only the move from `origin` to the new start widens the scope. A fall of f never does."""
        size = norm(start) + 1
        self.scope = min(size, self.scope * max(1, size / (norm(origin) + 1)))
        self.start, self.gap, self.restarts = start, math.inf, self.restarts + 1

    def zoom(self, x: Array, origin: Array) -> None:
        """Begin again, as if from a start that is far nearer."""
        self.restart(x + KICK * (self.start - x), origin)
        self.early, self.stiffness = [self.start, x], self.softest
        self.adopt(x, *self.measure(x))

    def unmet(self, x: Array) -> tuple[Any, Any]:
        """The breaches that no slope closes within the tolerance, and the gaps that have none."""
        size = np.minimum(self.size, np.abs(self.first) + 1)  # A detour must not loosen it.
        size = self.auto_tol * np.maximum(size, np.abs(x))
        (wide, breach), (narrow, _) = (self.spans(x, k * size) for k in (1, KICK))
        is_numb = narrow <= STRIDE * KICK * wide
        return breach > np.where(is_numb & (narrow > 0), 0, wide), is_numb

    def is_met(self, x: Array) -> bool:
        return not self.unmet(x)[0].any()

    def regrip(self, x: Array) -> Outcome | None:
        """A breach with no slope, as that of x*y >= 1 at 0, holds x however stiff its penalty is.

        So begin again where it is least on a line through x, at any scale.
        """
        if self.restarts >= RESTARTS or not (stuck := np.logical_and(*self.unmet(x))).any():
            return None
        if self.is_far(x):  # There it is rounding that takes the slope away.
            return None
        breach = self.excess(x)[stuck]

        def left(point: Array) -> Any:
            return np.abs(self.excess(point)[stuck] / breach).max()

        def towards(step: Array) -> Any:
            return mirrored(x, x + step, self.low, self.high)

        best = min((towards(k * self.size) for k in OCTAVES), key=left)
        best = min((towards(k * (best - x)) for k in np.geomspace(0.5, 2)), key=left)
        if not left(best) < SHRINKS:
            return None
        self.restart(best, x)
        self.early, self.anchor, self.setbacks = [best], packed(best), 0
        self.pulls = self.slack
        self.stiffness = self.softest * 10**self.restarts
        self.adopt(best, *self.measure(best))
        return "", self.anchor, math.nan

    def restore(self, x: Array) -> Outcome:
        """Leave f aside, and look for any point that meets the constraints."""
        if afresh := self.regrip(x):
            return afresh
        pulls, was, self.heed, self.pulls = self.pulls, x, 0.0, self.slack
        if self.is_far(x) or self.is_far(self.centre):  # f ran away, and took the scales along.
            x, pulls = self.early[0], self.pulls
            self.adopt(x, *self.measure(x))
        origin = x
        for _ in range(RESTARTS):
            ended, x, _ = self.look(x, True)
            if ended:
                break
        is_stuck = ended == "flat" or (ended in ("auto", "level") and (KINKS or self.is_lasting(x)))
        if is_stuck and not self.is_met(x):
            self.improve(self.gaps_of(x))
            return "infeasible", packed(x), math.nan
        self.anchor, self.setbacks, self.heed = packed(x), 0, 1.0
        is_new = self.has_shrunk(was) | (np.abs(x - was) > np.abs(was))
        if self.restarts < RESTARTS and is_new.any():
            self.zoom(x, origin)
            return "", self.anchor, math.nan
        ended = "stalled" if self.stiffness >= STIFFEST else ""
        self.pulls, self.stiffness = pulls, self.stiffness / SPENT
        return ended, self.anchor, math.nan

    def is_lasting(self, x: Array) -> Any:
        """Along a chain a breach has so little slope that it seems level. Would that close it?"""
        f, g = evaluate(packed(x), self.params(), self.data)
        slope = slope_left(handed(x), handed(np.array(g)), handed(self.size), self.box)
        return slope <= SPENT * f / len(x) + TIGHT * self.stiffness * self.height

    def retreat(self, x: Array) -> Outcome:
        """f drew x astray. A vast fall hides the breaches of the variables that stay behind."""
        ray = np.where(np.abs(x) > FINE * np.abs(x).max(), x, self.anchor)
        if np.abs(ray).max() > FAR and self.has_plunged(ray, PROBE):
            return "unbounded", packed(ray), math.nan
        if self.is_far(np.array(self.anchor)):
            return "stalled", self.anchor, math.nan
        self.stiffness *= STIFF
        if self.stiffness > STIFFEST:
            return self.restore(np.array(self.anchor))
        return "", self.anchor, math.nan

    def improve(self, gaps: Any) -> None:
        self.pulls, self.gap = self.improved(gaps)
        self.height = max(self.height, work_of(self.pulls, self.scales))

    def bare(self, state: State) -> State:
        """x, f and g, without the penalty."""
        return state[0], *unpenalised(handed(np.asarray(state[0])), self.fixed, self.data)
