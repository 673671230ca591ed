"""Where a question is asked: anywhere, at a point, at whole numbers, or along a curve."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from mpmath import libmp

from symgd.formula.graph import ZERO, Node, node, substitute, variable
from symgd.teach.arithmetic.evaluate import Inexact, NoValue, evaluate
from symgd.teach.arithmetic.floats import Array, table
from symgd.teach.arithmetic.intervals import NOTHING, Sample, holds_zero, intervals, size
from symgd.teach.judging import points
from symgd.teach.working.guards import guards
from symgd.teach.working.textbook import derivative, names_in

Fixed = tuple[tuple[str, Node], ...]  # letters, and the values that they are held at
Whole = tuple[tuple[str, int, int], ...]  # letters that are a multiple of this, plus that

_STARTS = 40  # of each size, from which to look for a curve
_SIZES = (0.1, 0.5, 1, 2, 4, 8, 30, 1000)


class Ground:
    """The points at which `region` is real. `names` are the letters that are free to vary."""

    def __init__(
        self, region: Node, names: tuple[str, ...], fixed: Fixed = (), whole: Whole = ()
    ) -> None:
        self.region, self.names, self.whole = region, names, whole
        self.fixed = {variable(name): value for name, value in fixed}
        self.kinks = guards([region], kinks_only=True)

    @cached_property
    def round(self) -> list[Sample]:
        return _usual(points.round_points, self.names, tuple(self.fixed.items()), self.whole)

    @cached_property
    def plain(self) -> list[Sample]:
        return _usual(points.plain_points, self.names, tuple(self.fixed.items()), self.whole)

    def held(self, graph: Node) -> Node:
        """With the fixed letters replaced by their values."""
        return substitute(graph, self.fixed) if self.fixed else graph

    def placed(self, samples: Iterable[Sample]) -> Iterator[Sample]:
        """Each, moved to a point that the question is about."""
        for sample in samples:
            yield Sample(self._rounded(sample.point), sample.generic, self.fixed)

    def _rounded(self, point: dict[str, Fraction]) -> dict[str, Fraction]:
        for name, step, rest in self.whole:
            if name in point:
                x = point[name]
                near = round(x) if not x or 0.75 < abs(x) < 2000 else 1 + hash(x) % 6
                near = abs(near) if x > 0 else -abs(near)
                point = {**point, name: Fraction(near + (rest - near) % step)}
        return point

    def around(self, sample: Sample) -> Iterator[Sample]:
        return self.placed(points.around(sample))

    def survey(self, truth: Node, answer: Node) -> Iterator[Sample]:
        """Points in each region of the question and an answer, and beside each edge."""
        region, truth, answer = map(self.held, (self.region, truth, answer))
        if self.names:
            yield from self.placed(points.Survey(region, truth, answer, self.names).samples())


@lru_cache(8)
def _usual(
    kind: Callable[[tuple[str, ...]], Iterable[Sample]],
    names: tuple[str, ...],
    fixed: tuple[tuple[Node, Node], ...],
    whole: Whole,
) -> list[Sample]:
    """Questions share these, and so the values of the parts that they have in common."""
    anywhere = Ground(ZERO, names, tuple((x.value, graph) for x, graph in fixed), whole)
    return list(anywhere.placed(kind(names)))


class Locus(Ground):
    """The points at which `equation` is 0 as well. It is solved for the letter `unknown`."""

    def __init__(
        self, region: Node, names: tuple[str, ...], whole: Whole, equation: Node, unknown: str
    ) -> None:
        super().__init__(region, names, (), whole)
        self.equation, self.unknown = equation, unknown
        self.slope = derivative(equation, variable(unknown))

    def placed(self, samples: Iterable[Sample]) -> Iterator[Sample]:
        return (_Solved(self, self._rounded(each.point), each.generic) for each in samples)

    @cached_property
    def _cloud(self) -> Array:
        """Points on the curve, where Newton's shortest steps lead from all around."""
        draw = np.random.default_rng(4)
        cloud = draw.normal(size=(len(self.names), _STARTS * len(_SIZES))) * np.tile(
            _SIZES, _STARTS
        )
        cloud[:, ::3] = abs(cloud[:, ::3])
        nodes = [self.equation, *(derivative(self.equation, variable(n)) for n in self.names)]
        move = np.zeros_like(cloud)
        with np.errstate(all="ignore"):
            for _ in range(40):
                rows = table(nodes, self.names, cloud)
                step = -rows[0] * rows[1:] / (rows[1:] ** 2).sum(axis=0)
                lost = ~np.isfinite(step).all(axis=0)  # Those go half of the way back.
                step = np.where(lost, -move / 2, step)
                cloud, move = cloud + step, np.where(lost, move / 2, step)
                near = ~lost & (abs(step) <= 1e-9 * abs(cloud) + 1e-30).all(axis=0)
                if near.mean() > 0.95:
                    break
        cloud = cloud[:, near]
        return cloud[:, np.argsort(abs(np.log(abs(cloud) + 1e-30)).max(axis=0), kind="stable")]

    def _samples(self, columns: Array) -> Iterator[Sample]:
        places = (dict(zip(self.names, map(Fraction, x), strict=True)) for x in columns.T.tolist())
        return self.placed(Sample(place, generic=True) for place in places)

    @cached_property
    def round(self) -> list[Sample]:
        return list(self.placed(points.round_points(self.names)))

    @cached_property
    def plain(self) -> list[Sample]:
        real = np.isfinite(table([self.region], self.names, self._cloud)[0])
        return list(self._samples(self._cloud[:, real][:, :200:16]))

    def survey(self, truth: Node, answer: Node) -> Iterator[Sample]:
        """Where floats see a difference, and a point for each pattern of signs."""
        edges = [each for each in guards([self.region, truth, answer]) if names_in([each])]
        watched = [*edges[:100], *map(variable, self.names), self.slope]
        right, yours, *rows = table([truth, answer, *watched], self.names, self._cloud)
        with np.errstate(all="ignore"):
            differs = np.isfinite(right) & ~(abs(right - yours) <= 1e-6 * abs(right))
        signs = np.nan_to_num(np.sign([*rows, differs]), nan=2)
        _, firsts = np.unique(signs, axis=1, return_index=True)
        return self._samples(self._cloud[:, sorted({*firsts, *np.flatnonzero(differs)[:4]})])


class _Solved(Sample):
    """A point whose unknown letter is a root of the equation, between ends of opposite sign."""

    def __init__(self, locus: Locus, point: dict[str, Fraction], generic: bool) -> None:
        super().__init__(point, generic)
        self.locus = locus

    def leaves(self, bits: int) -> dict[Node, Any]:
        name = self.locus.unknown
        root = self._root(self.point[name], bits)
        if isinstance(root, tuple):
            self.point[name] = Fraction(libmp.to_str(root[0], 10))
        return super().leaves(bits) | {variable(name): root}

    def _root(self, start: Fraction, bits: int) -> Any:
        locus, apply = self.locus, intervals(bits).apply
        others = super().leaves(bits)

        def at(y: Any, graph: Node) -> Any:
            values = others | {variable(locus.unknown): (y, y)}
            evaluate([graph], values, intervals(bits))
            return values[graph]

        y = intervals(bits).leaf(start)[0]
        for _ in range(14):
            step = at(y, node("div", locus.equation, locus.slope))
            if isinstance(step, NoValue):
                break
            if step == NOTHING:
                return y, y
            if holds_zero(step) or size(step) < size((y, y)) - bits + 16:
                reach = libmp.mpf_shift(libmp.fone, int(max(size(step), size((y, y)) - bits)) + 4)
                ends = libmp.mpf_sub(y, reach), libmp.mpf_add(y, reach)
                low, high = (at(end, locus.equation) for end in ends)
                if isinstance(low, NoValue) or isinstance(high, NoValue):
                    break
                product = apply("mul", low, high)
                if not holds_zero(product) and product[0][0]:
                    return ends
                break
            y = libmp.mpf_sub(y, step[0], bits)
        return Inexact("no point of the curve was found here.")


ground, locus = lru_cache(64)(Ground), lru_cache(64)(Locus)
