"""Many starts: run them all, and gather their ends into distinct minima."""

import math
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symgd.run.problem import Array, Problem
from symgd.run.valleys import Terrain
from symgd.run.verdict import Verdict, judge
from symgd.run.watch import watched_many

MOST_TRIED = 3  # A new minimum may join this many of the nearest that are known.
SAMPLE = 30  # Once this many ends are shown to share a valley, those between them need no proof.
WIDER = 2  # They lie within this many times the usual gap in the sample.

Places = NDArray[np.intp]


@dataclass
class Minimum:
    result: Any  # of the best run that reached it
    start: Array  # of that run
    verdict: Verdict
    count: int
    shape: str  # point, or a valley or plateau of equal minima


@dataclass
class Sweep:
    starts: Array
    results: Any  # from minimize_many
    minima: list[Minimum]  # best first
    reached: Places  # for each start, its place in `minima`, or -1
    unrun: int  # starts that Ctrl-C cut off
    lowest: int  # the start whose run ended best, at a minimum or not


def sweep(problem: Problem, starts: Array) -> Sweep:
    results = watched_many(problem, starts)
    unrun, starts = len(starts) - len(results.x), starts[: len(results.x)]
    heights = -results.fun if problem.plan.maximize else results.fun
    heights = np.where(np.isfinite(heights) & (results.reason != "infeasible"), heights, np.inf)
    sought = "maximum" if problem.plan.maximize else "minimum"
    terrain = Terrain(problem, np.ptp(starts, axis=0))
    groups, verdicts = _Groups(terrain, results.x, heights, results.success), {}
    for end in range(len(starts)):  # The order of the starts makes a fair sample.
        if not groups.pending[end]:
            continue
        near = groups.around(end)
        best = near[heights[near].argmin()]
        same = np.append(near if best == end else groups.around(best), end)
        result = row(results, best)
        verdicts[best] = judge(problem, result, starts[best])
        groups.pending[same] = False
        if verdicts[best].kind == sought:
            groups.add(best, same, is_exact=math.isfinite(getattr(result, "distance", math.nan)))
            groups.absorb(groups.owner[best])
    found = sorted(groups.members, key=lambda group: heights[groups.best(group)])
    places, minima = np.full(len(starts) + 1, -1), []
    places[found] = range(len(found))
    reached = places[groups.owner]
    for group, count in zip(found, np.bincount(reached[reached >= 0]).tolist(), strict=True):
        best = groups.best(group)
        result, shape = row(results, best), groups.shape(group)
        minima.append(Minimum(result, starts[best], verdicts[best], count, shape))
    return Sweep(starts, results, minima, reached, unrun, int(heights.argmin()))


class _Groups:
    """The ends that share a minimum, or a valley of them. A group is named by one of its ends."""

    def __init__(
        self, terrain: Terrain, ends: Array, heights: Array, wanted: NDArray[np.bool_]
    ) -> None:
        self.terrain, self.ends, self.heights = terrain, ends, heights
        self.pending = wanted.copy()  # those that are still to be looked at
        self.axis = int(np.ptp(ends[wanted], axis=0).argmax()) if wanted.any() else 0
        self.order = ends[:, self.axis].argsort()  # so that an end's neighbours are found quickly
        self.line = ends[self.order, self.axis]
        self.owner = np.full(len(ends), -1)
        self.members: dict[int, list[int]] = {}  # the ends that were examined
        self.bottoms: dict[int, Array] = {}  # for those in no clear bowl, the minimum itself
        self.levels = np.full(len(ends), np.nan)  # and its height

    def around(self, end: int) -> Places:
        """The pending ends that are the same point as this one."""
        x = self.ends[end]
        reach = self.terrain.reach(x)
        first, last = self.line.searchsorted([(x + way * reach)[self.axis] for way in (-2, 2)])
        among = self.order[first:last]
        among = among[self.pending[among]]
        return np.sort(among[(np.abs(self.ends[among] - x) <= reach).all(axis=1)])

    def add(self, end: int, same: Places, is_exact: bool) -> None:
        terrain = self.terrain
        self.owner[same], self.members[end] = end, [end]
        x = self.ends[end] if is_exact else terrain.settle(self.ends[end])
        if x is None or terrain.is_bowl(x):
            return
        level = terrain.problem.objective(x) * (-1 if terrain.problem.plan.maximize else 1)
        alike = np.flatnonzero(np.abs(self.levels - level) <= terrain.change(x, terrain.reach(x)))
        alike = alike[terrain.gap(x, self.ends[alike]).argsort()]
        firsts = np.sort(np.unique(self.owner[alike], return_index=True)[1])
        for other in alike[firsts[:MOST_TRIED]]:
            if terrain.joins(x, self.bottoms[other]):
                group = self.owner[other]
                self.owner[self.owner == group] = end
                self.members[end] += self.members.pop(group)
        self.bottoms[end], self.levels[end] = x, level

    def absorb(self, group: int) -> None:
        """Take in the ends that lie among the group's, and are as low."""
        members = self.members[group]
        if len(members) < SAMPLE:
            return
        points, heights = self.ends[members], self.heights[members]
        spacing = np.median([np.partition(self.terrain.gap(x, points), 1)[1] for x in points])
        lowest = self.levels[members].min() - self.terrain.noise(points[0])
        as_low = (lowest <= self.heights) & (self.heights <= heights.max())
        level = np.flatnonzero(self.pending & as_low)
        for x in points:
            near = self.terrain.gap(x, self.ends[level]) <= WIDER * spacing
            self.owner[level[near]], level = group, level[~near]
        self.pending &= self.owner < 0

    def best(self, group: int) -> int:
        return min(self.members[group], key=self.heights.__getitem__)

    def shape(self, group: int) -> str:
        points = [self.bottoms[end] for end in self.members[group] if end in self.bottoms]
        return self.terrain.shape(np.array(points)) if points else "point"


def row(results: Any, place: Any) -> SimpleNamespace:
    """One start's result."""
    fields = {name: rows[place] for name, rows in vars(results).items()}
    plain = {name: value.item() for name, value in fields.items() if not value.ndim}
    return SimpleNamespace(**fields | plain, trace=None)
