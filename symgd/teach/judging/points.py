"""Repeatable points at which to compare: plain ones, one in each region, and beside each edge.

Two formulas that are smooth in a region, and agree to many digits at a generic point of it, agree
throughout. So the work is in finding the regions, which the zeros of the guards mark out.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np

from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import Node, variable, walk
from symgd.teach.arithmetic.floats import Array, table
from symgd.teach.arithmetic.intervals import Sample
from symgd.teach.judging import zeros
from symgd.teach.working.guards import guards
from symgd.teach.working.textbook import CONDITIONS, derivative, names_in

_ROUND = [Fraction(x) for x in ("1", "2", "3", "-1", "-2", "1/2", "-1/2", "1/4", "-3", "5", "0")]
_SIZES = (0.6, 0.3, 2, 7, 0.02, 40, 1e-4, 700, 1e-9, 1e5, 1e12)
_MOST_LINES = 30
_MOST_WATCHED = 400


def round_points(names: Sequence[str]) -> list[Sample]:
    """Simplest first."""
    count = len(_ROUND)
    points = [
        {name: _ROUND[(first + stride * k) % count] for k, name in enumerate(names)}
        for stride in ((1, 0, 3) if len(names) > 1 else (1,))
        for first in range(count)
    ]
    return [Sample(point) for point in points]


def plain_points(names: Sequence[str], seed: int = 1) -> list[Sample]:
    """Generic points of both signs and many sizes, moderate ones first."""
    draw = random.Random(seed)
    points = [
        {name: sign * size * draw.uniform(0.7, 1.4) for name in names}
        for size in _SIZES
        for sign in (1, -1)
    ]
    if len(names) > 1:
        points += [
            {name: draw.choice(_SIZES[:reach]) * draw.uniform(-1.4, 1.4) for name in names}
            for reach in (3, 3, 3, 3, 4, 4, 6, 6, 8, 11)
        ]
    return [Sample({n: Fraction(x) for n, x in point.items()}, generic=True) for point in points]


def around(sample: Sample) -> Iterator[Sample]:
    """Generic points ever closer to this one."""
    draw = random.Random(2)
    for closeness in (1, 2, 3, 5, 7, 10, 14, 20, 28):
        for _ in range(2):
            shift = {n: Fraction(draw.uniform(-1, 1)) / 10**closeness for n in sample.point}
            yield Sample({n: x + (x or 1) * shift[n] for n, x in sample.point.items()}, True)


class Survey:
    """Finds the regions of a formula, its derivative and an answer.

    For an answer that has no graph, the derivative stands in.
    """

    def __init__(self, formula: Node, truth: Node, answer: Node, names: Sequence[str]) -> None:
        self.formula, self.names = formula, names
        self.rivals = others = [truth, answer]
        self.draw = np.random.default_rng(3)
        self.guards = [g for g in guards([formula, *others]) if names_in([g])][:_MOST_WATCHED]
        self.parts = [e for e in walk(self.guards) if e.op not in (*CONDITIONS, "number")]
        self.parts = list(dict.fromkeys([*self.guards, *self.parts]))[:_MOST_WATCHED]
        self.checked = [e for e in walk([formula]) if e.op in FUNCTIONS or e.op == "pow"]
        self.outputs = [e for e in walk([formula, *others]) if e.op in FUNCTIONS or e.op == "mul"]
        del self.checked[_MOST_WATCHED:], self.outputs[_MOST_WATCHED:]
        self.seen: Counter[object] = Counter()

    def samples(self) -> Iterator[Sample]:
        used = set(names_in(self.guards))
        moving = [k for k, name in enumerate(self.names) if name in used]
        base = self.draw.uniform(0.3, 0.9, len(self.names))
        if len(moving) > 1:
            centres = [base, *self._centres(base, [self.names[k] for k in moving])]
            spread = np.repeat(np.logspace(0, -16, 17), 4)
            noise = self.draw.normal(size=(len(base), len(spread))) * spread
            cloud = np.hstack(
                [c[:, None] + noise * np.maximum(1, abs(c))[:, None] for c in centres]
            )
            signs = self._kinds(self.parts, cloud)
            yield from self._new(cloud, signs, None, 1)
            base = self._best(cloud, lively=True)
        lines = moving if len(moving) < 2 else moving * 5
        for count, k in enumerate(lines[:_MOST_LINES]):
            samples, base = self._line(base, k, lively=count < 2 * len(moving))
            yield from samples

    def _centres(self, start: Array, names: list[str]) -> Iterator[Array]:
        """The peaks of guards in several variables, and corners where several edges meet."""
        joint = [guard for guard in self.guards if len(names_in([guard])) > 1][:8]
        groups = [[derivative(g, variable(n)) for n in names_in([g])[:20]] for g in joint]
        groups += map(_squared, joint)
        for pool in [_squared(*self.guards), *[self.guards] * 5]:
            picks = sorted(self.draw.permutation(len(pool))[: len(names)])
            groups.append([pool[k] for k in picks])
        for group in dict.fromkeys(map(tuple, groups)):
            if group:
                with np.errstate(all="ignore"):
                    centre = zeros.together(group, self.names, start)
                yield centre.clip(-1e300, 1e300)

    def _line(self, base: Array, k: int, lively: bool) -> tuple[list[Sample], Array]:
        """The points to try as variable k moves, and where to go on from."""
        name = self.names[k]
        slopes = [derivative(guard, variable(name)) for guard in self.guards[:50]]
        watched = list(dict.fromkeys([*self.parts, *slopes]))
        nodes = [self.formula, *watched]

        def spots(grid: Array) -> Array:
            points = np.repeat(base[:, None], len(grid), axis=1)
            points[k] = grid
            return points

        with np.errstate(all="ignore"):
            found, grid = zeros.along(lambda x: table(nodes, self.names, spots(x)), base[k])
        edges = np.array(sorted(found) or [0.0])
        signs = self._kinds(watched, spots(grid))
        # Each run of like points is spoken for by one at a moderate distance from its edges.
        distance = abs(grid[:, None] - edges).min(axis=1)
        awkward = abs(np.log10(distance + 1e-300)) + self.draw.uniform(0, 1, len(grid))
        breaks = np.flatnonzero((signs[:, 1:] != signs[:, :-1]).any(axis=0)) + 1
        picks = np.array([a + awkward[a:b].argmin() for a, b in pairwise([0, *breaks, len(grid)])])
        picks = picks[np.argsort(awkward[picks] + np.log10(1 + abs(grid[picks] - base[k])))]
        samples = self._new(spots(grid[picks]), signs[:, picks], k, 3 if len(base) == 1 else 1)
        point = dict(zip(self.names, map(Fraction, base.tolist()), strict=True))
        if (suspect := self._suspect(spots(grid), awkward)) is not None:
            samples.insert(0, Sample({**point, name: Fraction(grid[suspect])}, generic=True))
        for rough, row in found.items():
            self.seen[k, nodes[row]] += 1
            if self.seen[k, nodes[row]] <= 4:
                edge = zeros.polished(nodes[row], point, name, rough)
                step = (abs(edge) or 1) * Fraction(1234567, 10**31)
                samples += [Sample({**point, name: edge + way * step}) for way in (1, -1, 0)]
                if self.rivals[0] is self.rivals[1]:  # Floats cannot tell where it goes wrong.
                    rungs = (edge + way * step * 10**n for n in range(15, 26) for way in (1, -1))
                    samples += [Sample({**point, name: rung}, generic=True) for rung in rungs]
        return samples, self._best(spots(grid[picks[:12]]), lively) if len(base) > 1 else base

    def _kinds(self, watched: list[Node], points: Array) -> Array:
        """For each point, the signs of the watched nodes, and which functions vanish or fail."""
        rows = table(watched + self.outputs, self.names, points)
        rows[len(watched) :] = abs(rows[len(watched) :])
        return np.nan_to_num(np.sign(rows), nan=2).astype(np.int8)

    def _suspect(self, points: Array, awkward: Array) -> int | None:
        """The point at which, by floats, the answer is most plainly wrong."""
        formula, truth, answer = table([self.formula, *self.rivals], self.names, points)
        with np.errstate(all="ignore"):
            gap = abs(answer - truth) / (abs(answer) + abs(truth) + 1e-6)
        doubtful = np.flatnonzero((gap > 1e-4) & np.isfinite(formula))
        return int(doubtful[awkward[doubtful].argmin()]) if len(doubtful) else None

    def _new(self, points: Array, signs: Array, line: int | None, most: int) -> list[Sample]:
        """Those of the points that lie in a kind of region not yet seen `most` times."""
        samples = []
        for point, kind in zip(points.T.tolist(), signs.T, strict=True):
            self.seen[key := (line, kind.tobytes())] += 1
            if self.seen[key] <= most and np.isfinite(point).all():
                place = dict(zip(self.names, map(Fraction, point), strict=True))
                samples.append(Sample(place, generic=True))
        return samples

    def _best(self, points: Array, lively: bool) -> Array:
        """A point where most of the formula is real and, if `lively`, least of it is flat."""
        score = 1000.0 * np.isnan(table(self.checked, self.names, points)).sum(axis=0)
        if lively:
            score += (table(self.outputs, self.names, points) == 0).sum(axis=0)
        size = np.log10(1 + abs(points).max(axis=0)) / 400
        return points[:, (score + size + self.draw.uniform(0, 0.01, len(score))).argmin()]


def _squared(*roots: Node) -> list[Node]:
    """The outermost parts that are squared or measured, as a and b are in a^2 + |b|."""
    parts = [
        arg
        for each in walk(roots)
        if each.op in ("pow", "abs", "hypot")
        for arg in each.args[: 1 if each.op == "pow" else 2]
    ]
    inner = set(walk(arg for part in parts for arg in part.args))
    return [part for part in dict.fromkeys(parts) if part not in inner and names_in([part])]
