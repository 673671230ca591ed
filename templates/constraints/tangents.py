"""The problem as the interior-point method sees it, with its Jacobian and Hessian from probes.

Here x, f and the gaps are in their own units, every inequality is `gap <= 0`, and the bounds
follow the constraints as gaps of their own.
"""

import functools
import math
from typing import Any

import numpy as np

from ..choices import INDEXED, Array
from ..confirm.descent import MOST_KICKED, PROBE, SPENT
from ..formula import evaluate
from ..inputs import by_variable
from .bands import Band
from .scales import LOOSE, Scales, joined, per_constraint

FAINT = 1e-100  # With so small a weight, a constraint's pull does not depend on its gap.


class Tangents:
    def __init__(self, held: Scales, start: Array) -> None:
        self.held, self.height, self.nfev = held, held.height, 0
        self.size = np.where(held.size > 0, held.size, 1.0)
        self.rows, self.is_free = (held.factors == 0).nonzero()[0], held.low < held.high
        self.low, self.high = sides = np.array([held.low, held.high]) / self.size
        side, self.places = (np.isfinite(sides) & self.is_free).nonzero()
        self.walls, self.signs = sides[side, self.places], 2.0 * side - 1
        self.sided = np.r_[(held.least != -held.most)[self.rows], self.signs != 0]
        margin = SPENT * np.minimum(self.high - self.low, 1)
        self.start = np.clip(start / self.size, self.low + margin, self.high - margin)
        ways = np.sin(np.arange(1, len(start) + len(self.rows) + 1) ** 2)
        self.spot = self.start + margin / 2 * ways[: len(start)]  # No slope is 0 here by chance.
        spans = held.spans(self.point(self.spot), LOOSE * self.size)[0] / LOOSE
        spans = np.where(spans > 0, spans, held.scales)
        self.units = np.where(held.most > 0, spans, -spans)[self.rows]
        self.arrange(ways[len(start) :])

    def arrange(self, pulls: Array) -> None:
        """Deal the long variables out in turn, and see how far the terms of the middle reach."""
        held = self.held
        parts = [*map(np.atleast_1d, by_variable(self.start, held.given, held.data).values())]
        steps = np.concatenate([np.indices(part.shape)[0].ravel() for part in parts])
        is_long = np.repeat([len(p) > MOST_KICKED for p in parts], [p.size for p in parts])
        line, border = np.argsort(steps, kind="stable"), (self.is_free & ~is_long).nonzero()[0]
        line = line[(self.is_free & is_long)[line]]
        fellows = np.bincount(held.owners)[held.owners] if INDEXED else np.ones(len(held.factors))
        self.wide = fellows[self.rows] <= MOST_KICKED  # These may hold any variables, as sums do.
        g, width = self.sample(self.spot, self.params(pulls))[1], 1
        for k in np.isin(steps[line], steps[line[len(line) // 2 :][:1]]).nonzero()[0]:
            tugged = self.params(pulls * (1 + self.feel(line[k])))
            felt = np.abs(self.sample(self.nudged(self.spot, line[k]), tugged)[1] - g) > FAINT
            width = np.abs(felt[line].nonzero()[0] - k).max(initial=width)
            if 4 * width >= len(line):
                break
        if 4 * width >= len(line):
            line, width, border = self.is_free.nonzero()[0], len(steps), border[:0]
            self.wide[:] = False
        self.band = Band(line, width, border)

    @functools.cached_property
    def teeth(self) -> Any:
        return self.band.teeth_of(self.feel, len(self.rows))

    def feel(self, places: Any) -> Any:
        """Which of the constraints that are not wide hold any of these variables."""
        change = self.gaps_in(self.nudged(self.spot, places)) - self.gaps_in(self.spot)
        return (change != 0) & ~self.wide

    def nudged(self, x: Array, places: Any) -> Array:
        there = x.copy()
        there[places] += PROBE
        return there

    def point(self, x: Array) -> Any:
        return (x * self.size).clip(self.held.low, self.held.high)

    def gaps_in(self, x: Array) -> Any:
        return self.held.gaps(self.point(x))[self.rows] / self.units

    def values(self, x: Array) -> tuple[float, Array]:
        """f and all the gaps."""
        gaps = np.concatenate([self.gaps_in(x), self.signs * (x[self.places] - self.walls)])
        return self.sample(x, self.params(0 * self.rows))[0], gaps

    def kept_as(self, pulls: Any) -> Array:
        """The pulls as the rest of the solver has them."""
        whole = np.zeros(len(self.held.factors))
        whole[self.rows] = pulls[: len(self.rows)] * self.height / self.units
        return whole

    def params(self, pulls: Any, heed: float = 1.0) -> Any:
        """With these, the gradient is the Lagrangian's. With no pulls, the value is f."""
        held, shifts = self.held, self.kept_as(pulls) / FAINT
        weights, shifts = per_constraint(FAINT * (shifts != 0)), per_constraint(shifts)
        return joined(held.fixed, heed, math.inf, weights, shifts, held.apart)

    def sample(self, x: Array, params: Any) -> tuple[float, Array]:
        held, self.nfev = self.held, self.nfev + 1
        f, g = evaluate(self.point(x), params, held.data)
        return f / self.height, g * self.size / self.height

    def differentiate(self, x: Array, pulls: Array) -> None:
        """The Lagrangian's slope, and how it and the gaps change along each comb."""
        count, params = len(self.rows), self.params(pulls)
        self.g = np.where(self.is_free, self.sample(x, params)[1], 0.0)
        self.g += self.pressed(self.signs * pulls[count:])
        x = np.minimum(x, self.high - self.is_free * PROBE)
        points = [x, *(self.nudged(x, comb) for comb in self.band.combs)]
        turns = np.array([self.sample(point, params)[1] for point in points])
        rates = np.array([*map(self.gaps_in, points)])
        self.turns = (turns[1:] - turns[0]) / PROBE
        self.rates = (rates[1:] - rates[0]) / PROBE * ~self.wide
        alone = (self.params(np.arange(count) == k, 0.0) for k in self.wide.nonzero()[0])
        self.normals = np.reshape([self.sample(x, each)[1] for each in alone], (-1, len(x)))

    def pressed(self, amounts: Array) -> Any:
        """The sum for each variable, of an amount for each bound."""
        return np.bincount(self.places, amounts, len(self.size))

    def spread(self, pulls: Array) -> Any:
        """The slope that these pulls give, leaving out those that are wide."""
        return np.bincount(self.teeth.ravel(), (self.rates * pulls).ravel(), len(self.size))

    def newton(self, g: Array, gaps: Array, give: Array, damping: float) -> Any:
        """The changes in x and the pulls that undo g, and leave each gap at give*change.

        It is None unless that is at the bottom of a bowl.
        """
        count, band, force = len(self.rows), self.band, gaps / give
        turns, wide = self.turns.copy(), self.wide.nonzero()[0]
        turns[band.owners, band.places] += (self.pressed(1 / give[count:]) + damping)[band.places]
        if band.is_full:
            turns[:, band.line] += self.rates / give[:count] @ self.rates.T
        else:
            turns += [*map(self.spread, self.rates / give[:count])]
        g = g + self.spread(force[:count]) + self.pressed(self.signs * force[count:])
        try:
            step, tugs = band.solve(turns, -g, self.normals, give[wide], -gaps[wide])
        except np.linalg.LinAlgError:
            return None
        moves = (self.rates * step[self.teeth]).sum(0), self.signs * step[self.places]
        change = force + np.concatenate(moves) / give
        change[wide] = tugs
        return step, change

    def guide(self, holds: Any, strength: float, damping: float) -> Any:
        """What undoes a slope of the penalised formula with these gaps, unless it curves down."""
        stiff = strength / self.height * (self.units / np.array(self.held.scales)[self.rows]) ** 2
        give = np.where(holds, np.r_[1 / stiff, np.full(len(self.signs), FAINT)], 1 / FAINT)

        def undone(g: Array) -> Any:
            found = self.newton(-g * self.size / self.height, 0 * give, give, damping)
            return found and found[0] * self.size

        return None if undone(self.size) is None else undone
