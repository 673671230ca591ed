"""Do two minima lie on one ring, valley or plateau? They do if a chain of minima joins them."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.linalg import norm

from symgd.derive.penalty import is_penalised
from symgd.run.examiner import examiner
from symgd.run.problem import Array, Problem
from symgd.run.verdict import MOST_EXACT, curvatures

SAME = 1e-3  # Points are one if they are nearer than this share of the region,
SIZE = 0.02  # and than this share of their size.
FINE = 1e-11  # Over this share of a point's size, f changes by little more than rounding.
ROUND = 1e-4  # A bowl whose least curvature is this share of its greatest holds one minimum.
SHRINKS = 0.9  # A link of a chain must split into parts that are shorter than this share of it.
STRIDE = 16  # Every link is split down to this many times the distance at which points are one,
MOST_SPLITS = 64  # or this often. After that only the longest is split further.


class Terrain:
    """The surroundings of a problem's minima, as seen from a region with these spans."""

    def __init__(self, problem: Problem, spans: Array) -> None:
        self.problem, self.spans, self.box = problem, spans, problem.box(len(spans))
        self.is_penalised = is_penalised(problem.formula)
        kicks = np.random.default_rng(0).normal(size=(2, len(spans)))
        self.kicks = np.vstack([kicks, -kicks]) / np.abs(kicks).max()

    @cached_property
    def settler(self) -> Problem:
        return examiner(self.problem)

    def reach(self, x: Array) -> Array:
        """How far each variable may be from x in what is still the same point."""
        size = 1 + np.abs(x)
        reach: Array = np.minimum(SAME * self.spans, SIZE * size) + 1e-6 * size
        return reach

    def gap(self, x: Array, others: Array) -> Any:
        """The distance from x, in which points nearer than 1 are the same."""
        return norm((others - x) / self.reach(x), axis=-1)

    def change(self, x: Array, steps: Array) -> float:
        """The most that f changes over such steps from x, rounding included."""
        f, *around = self.problem.objective(np.vstack([x, x + steps * self.kicks]).clip(*self.box))
        return float(np.nan_to_num(np.abs(around - f), posinf=0).max() + np.spacing(abs(f)))

    def noise(self, x: Array) -> float:
        return 4 * self.change(x, FINE * (np.abs(x) + self.reach(x)))

    def is_bowl(self, x: Array) -> bool:
        """The usual case, in which the curvature shows at once that a minimum stands alone."""
        reach, (low, high) = self.reach(x), self.box
        inside = (low < x - reach).all() and (x + reach < high).all()
        if self.problem.derived.kinks or self.is_penalised or not inside or len(x) > MOST_EXACT:
            return False
        least, most = curvatures(self.problem, x)
        holds = self.change(x, reach) <= most * (reach @ reach)  # It does not on a flat bottom.
        return bool(holds and least > ROUND * most)

    def settle(self, x: Array, level: float = math.nan, noise: float = 0) -> Array | None:
        """The minimum that x leads to. A point as low as the minima at `level` needs no proof."""

        def watch(intermediate_result: Any) -> None:
            if abs(intermediate_result.fun - level) <= noise:
                raise StopIteration

        level = math.nan if self.is_penalised else level  # It might break a constraint.
        if abs(self.problem.objective(x) - level) <= noise:
            return x
        result = self.settler.minimize(x, callback=None if math.isnan(level) else watch)
        return result.x if result.success or result.reason == "callback" else None

    def joins(self, a: Array, b: Array) -> bool:
        """Can the way between two minima be halved, again and again, by further minima?

        Between separate minima there comes a link whose middle slides back to one of its ends.
        """
        level, noise = float(self.problem.objective(a)), max(self.noise(a), self.noise(b))
        links, splits = [(self.gap(a, b), a, b)], 0
        while links[-1][0] > 1:
            gap, a, b = links.pop()
            middle = self.settle((a + b) / 2, level, noise)
            if middle is None or max(norm(middle - a), norm(middle - b)) > SHRINKS * norm(a - b):
                return False
            halves = [(self.gap(middle, end), middle, end) for end in (a, b)]
            splits += 1
            others = links if gap > STRIDE and splits < MOST_SPLITS else []
            links = sorted(others + halves, key=lambda link: link[0])
        return True

    def shape(self, points: Array) -> str:
        """What these joined minima lie on: a point, a valley or a plateau."""
        x = points[0]
        if self.gap(x, points).max() <= 1:  # Then see whether a kick is undone.
            kicked = (x + STRIDE * self.reach(x) * self.kicks[:3]).clip(*self.box)
            ends = (end for end in map(self.settle, kicked) if end is not None)
            other = next((e for e in ends if self.gap(x, e) > 1 and self.joins(x, e)), None)
            if other is None:
                return "point"
            points = np.array([x, other])
        level, noise = self.problem.objective(x), self.noise(x)
        for each in (points.mean(axis=0), *points):
            off = abs(self.problem.objective(each) - level)
            if off <= noise and self.change(each, self.reach(each)) <= self.noise(each):
                return "plateau"
        return "valley" if len(x) > 1 else "plateau"
