"""Comparing two arrays at several small, unequal sizes, and at many points of each.

Floats find where to look. Only interval arithmetic decides.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from symgd.formula.graph import COMPARISONS, ELEMENTS, Array, Node, extent, variable, walk
from symgd.formula.positions import Indices
from symgd.teach.arithmetic.evaluate import NoValue, Undefined, evaluate
from symgd.teach.arithmetic.floats import Floats
from symgd.teach.arithmetic.intervals import Interval, Sample, apart, size, width
from symgd.teach.matrices.assumed import Assumed
from symgd.teach.matrices.elements import Elements, element_name
from symgd.teach.matrices.indices import multiples
from symgd.teach.matrices.lesson import Lesson
from symgd.teach.matrices.slopes import Network

# Along a row no two are equal, and down the columns no sum or difference of two is constant.
_SIZES = ((3, 2, 4, 5, 6, 7), (2, 5, 3, 4, 7, 6), (5, 4, 2, 6, 3, 7))
# The least and the greatest magnitude, and the sign, or 0 for both.
_SPANS = (
    (0.05, 1.5, 0),
    (0.1, 2, 1),
    (0.02, 0.98, 1),
    (0.1, 2, -1),
    (1, 4, 1),
    (0.001, 0.1, 0),
    (0.001, 0.1, 1),
    (0.1, 8, 0),
    (1, 60, 0),
    (60, 300, 1),
    (100, 30_000, 0),
    (1e5, 1e9, 0),
    (1e-10, 1e-4, 0),
)
_POINTS = 240
_MOST_DOUBTS = 6  # of each kind, that are looked at closely


class Witness(NamedTuple):
    """An element at which two arrays differ."""

    trial: "Trial"
    sample: Sample
    place: tuple[int, ...]
    yours: Interval | NoValue
    truth: Interval


class Trial:
    """One choice of the sizes, with points at which the formula is real."""

    def __init__(
        self, lesson: Lesson, network: Network, sizes: Mapping[str, int], assumed: Assumed
    ) -> None:
        self.lesson, self.sizes, self.assumed = lesson, sizes, assumed
        given = lesson.params | lesson.point
        self.elements = Elements(sizes, network.shapes, given, network.definitions)
        self.root: Node = self.elements(Array(network.root))[()]
        self.free = [name for name in lesson.formula.variables if name not in given]
        for name in self.free:
            self.elements.named(name)
        self._floats: dict[Node, Any] = {}
        self._samples: dict[int, Sample] = {}

    @cached_property
    def points(self) -> dict[str, Any]:
        """The tamest come first. The first axis of each array runs through the points."""
        random = np.random.default_rng([*self.sizes.values(), 1])
        many = sum(self.elements.named(name).size for name in self.free) > 1000
        count = 1 if not self.free else 36 if many else _POINTS
        spans = np.array([*_SPANS, *self._near_constants()])
        together = np.repeat([0, *range(len(spans))], 2 if many else 6)[:count]
        found = {}
        for name in self.free:
            shape = (count, *self.elements.shape(name))
            kinds = [*together, *random.integers(len(spans), size=count - len(together))]
            low, high, sign = spans[kinds].T.reshape(3, count, *[1] * len(shape[1:]))
            signs = np.where(sign, sign, random.choice([-1, 1], shape))
            found[name] = signs * random.uniform(low, high, shape)
        found = self.assumed.applied(found)
        with np.errstate(all="ignore"):
            heights = self._rough([self.root], self._leaves(found), count)[0]
            real = np.isfinite(heights) & self.assumed.holds(found, count)
        self.count = int(real.sum()) if self.free else 1
        return {name: x[real] for name, x in found.items()}

    def _near_constants(self) -> list[tuple[float, float, int]]:
        """The formula may change its case at one of its own large or small numbers."""
        numbers = (each.value for each in walk([self.root]) if each.op == "number")
        odd = [abs(float(x)) for x in numbers if 1e-99 < abs(x) < 0.01 or 8 < abs(x) < 1e99]
        return [
            span
            for c in odd[:4]
            for span in ((c / 2, 2 * c, 0), (c - min(c / 2, 1), c + min(c, 1), 1))
        ]

    @property
    def is_empty(self) -> bool:
        return self.points is None or not self.count

    def _leaves(self, points: Mapping[str, Any]) -> dict[Node, Any]:
        return {
            variable(element_name(name, place)): x[:, *place]
            for name, x in points.items()
            for place in np.ndindex(x.shape[1:])
        }

    def _rough(self, nodes: list[Node], known: dict[Node, Any], count: int) -> Any:
        with np.errstate(all="ignore"):
            evaluate(nodes, known, Floats())
        table = np.empty((len(nodes), count))
        for row, each in zip(table, nodes, strict=True):
            row[:] = known[each]
        return table

    def rough(self, nodes: Any) -> Any:
        """Floats, with a row for each element and a column for each point."""
        if not self._floats or len(self._floats) > 100_000:
            self._floats = self._leaves(self.points)
        return self._rough([*nodes.flat], self._floats, self.count)

    def sample(self, k: int) -> Sample:
        if k not in self._samples:
            point = {e.value: Fraction(x[k]) for e, x in self._leaves(self.points).items()}
            self._samples[k] = Sample(point)
        return self._samples[k]

    def _doubts(self, yours: Any, truth: Any) -> list[int]:
        """The points at which floats suggest that they differ."""
        a, b = self.rough(yours), self.rough(truth)
        with np.errstate(all="ignore"):
            known = np.isfinite(b).all(axis=0)
            gap = (abs(a - b) > 1e-7 * (abs(b) + 1e-4 * abs(b).max(axis=0, initial=1e-5))).any(
                axis=0
            )
        lost = ~np.isfinite(a).all(axis=0)
        kinds = (np.flatnonzero(known & kind) for kind in (gap & ~lost, lost))
        return [int(k) for found in kinds for k in _spaced(found)]

    def witness(self, yours: Any, truth: Any) -> Witness | None:
        """Where they differ by enough for floats to notice."""
        found = (self.at(self.sample(k), yours, truth) for k in self._doubts(yours, truth))
        return next((each for each in found if isinstance(each, Witness)), None)

    def compare(self, yours: Any, truth: Any) -> Witness | bool:
        """Where they differ at all, or else whether they surely agree at some point."""
        found = (self.at(self.sample(k), yours, truth) for k in range(min(self.count, 12)))
        return self.witness(yours, truth) or next(filter(None, found), False)

    def at(self, sample: Sample, yours: Any, truth: Any) -> Witness | bool:
        """Whether they surely agree here, unless they surely differ."""
        rights = [*map(sample.value, truth.flat)]
        if any(isinstance(each, NoValue) for each in (sample.value(self.root), *rights)):
            return False
        sharp = True
        for place, right in zip(np.ndindex(truth.shape), rights, strict=True):
            own = sample.value(yours[place])
            assert not isinstance(right, NoValue)
            if isinstance(own, Undefined) or (not isinstance(own, NoValue) and apart(own, right)):
                return Witness(self, sample, place, own, right)
            room = max(size(right), 0) - 60
            sharp = sharp and not isinstance(own, NoValue) and max(width(own), width(right)) < room
        return sharp


def _spaced(found: Any) -> Any:
    """A few from all along, so that the rounding in one region cannot crowd out another."""
    return found[np.linspace(0, len(found) - 1, min(len(found), _MOST_DOUBTS)).astype(int)]


def trials(lesson: Lesson, network: Network, assumed: Assumed | None = None) -> Iterator[Trial]:
    """Up to three, at sizes that the formula's positions allow."""
    spare, seen = _reach(lesson, network), []

    def candidates() -> Iterator[Trial]:
        for times in (1, 2, 3, 4):  # Pairs and strides may need a multiple.
            for row in _SIZES:
                names = [name for name in lesson.size_names if name not in lesson.sizes]
                sizes = {name: times * (row[k % 6] + spare) for k, name in enumerate(names)}
                if sizes not in seen:
                    seen.append(sizes)
                    yield Trial(lesson, network, sizes | lesson.sizes, assumed or lesson.assumed)
            if not any(e.op in ("mul", "div") for e in walk(_positions(network))):
                break

    return islice((each for each in candidates() if not each.is_empty), len(_SIZES))


def _positions(network: Network) -> list[Node]:
    """All that says where something is: subscripts, limits, and tests of indices."""
    found: list[Node] = []
    for each in walk([network.whole]):
        if each.op in (*ELEMENTS, "index") or (each.op in COMPARISONS and multiples(each.args[0])):
            found += each.args
    return found


def _reach(lesson: Lesson, network: Network) -> int:
    """How much larger the sizes must be, so that x[7] exists and range(n - 7) is not empty."""
    shapes = network.shapes.values()
    fixed = {length.offset + k for s in shapes for length in s if not length.size for k in (0, 1)}
    positions = [e for e in _positions(network) if e.op != "number" or e.value not in fixed]
    lengths = [extent(length) for shape in shapes for length in shape if length.size]
    numbers = [e.value for e in walk(positions + lengths, skip=Indices()) if e.op == "number"]
    numbers += [p for t in lesson.targets for by in t for p in by.places if isinstance(p, int)]
    return max(int(max(numbers, default=0)) - 1, 0)
