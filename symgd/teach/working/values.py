"""Derivatives at one point: exact where that is short, and by their definition on a kink."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from mpmath import libmp

from symgd.errors import SymgdError
from symgd.formula.graph import Node, node, number, substitute, variable, walk
from symgd.teach.arithmetic.evaluate import Inexact, NoValue, Undefined
from symgd.teach.arithmetic.intervals import (
    BITS,
    NOTHING,
    Interval,
    Sample,
    decimal,
    holds_zero,
    intervals,
    middle,
    size,
    width,
)
from symgd.teach.working.exercise import Equation, Exercise, Target
from symgd.teach.working.guards import guards
from symgd.teach.working.lowest import exact_form
from symgd.teach.working.textbook import derivative, names_in

_FINEST = 16 * BITS
_CLOSE = -36  # in bits: two quotients that are this near have the same limit
_APPLY = intervals(_FINEST).apply
_NONE = Undefined("there is no derivative.")

Point = Mapping[Node, Node]
Slope = Interval | NoValue


class Value(NamedTuple):
    interval: Slope
    graph: Node | None = None  # a constant that it equals
    kink: bool = False  # the slope jumps, or f does, or this is the edge of its domain
    midpoint: bool = False  # there is no derivative, and this is the mean of the two sides

    @property
    def exact(self) -> Node | None:
        """A short closed form."""
        return self.graph and exact_form(self.graph)

    @property
    def number(self) -> Any:
        """An mpmath number, where there is a finite value."""
        return None if isinstance(self.interval, NoValue) else middle(self.interval)

    @property
    def rounded(self) -> str:
        return "undefined" if self.number is None else decimal(self.number, 10)

    @property
    def is_rounded(self) -> bool:
        return self.number is not None and self.rounded != decimal(self.number, 40)


def point_of(exercise: Exercise) -> dict[Node, Node]:
    """The values of the params and the point. The point has to be one of the question's."""
    values = {variable(name): x for name, x in exercise.values.items()}
    point = values | {variable(n): substitute(x, values) for n, x in exercise.point.items()}
    root = substitute(exercise.formula.root, point)
    if isinstance(exercise, Equation) and exercise.point and exercise.name not in exercise.point:
        raise SymgdError(f"a point of the curve needs a value for {exercise.name} too.")
    if names_in([root]):
        return point
    height = _precisely(Sample({}), root)
    if isinstance(height, NoValue):
        state = "is not real" if isinstance(height, Undefined) else "cannot be worked out"
        raise SymgdError(f"the formula {state} at that point: {height} Choose another point.")
    if isinstance(exercise, Equation) and not holds_zero(height):
        gap = decimal(abs(middle(height)), 3)
        raise SymgdError(f"the point is not on the curve: the two sides differ by {gap} there.")
    return point


class Evaluator:
    """The values of one question's derivatives at its point."""

    def __init__(self, exercise: Exercise, steps: Point | None = None) -> None:
        self.exercise, self.point = exercise, point_of(exercise)
        others = (name for name in exercise.letters if variable(name) not in self.point)
        generic = {name: Fraction(617 + 89 * k, 1009) for k, name in enumerate(others)}
        self.sample = Sample(generic, fixed={**self.point, **(steps or {})})
        root = exercise.formula.root
        patched = [each.args[0] for each in walk([root]) if each.op == "sinc"]
        self._all_kinks = [*guards([root], kinks_only=True), *patched]
        self.moving = {name for kink in self._kinks(self.sample) for name in names_in([kink])}

    def _kinks(self, sample: Sample) -> list[Node]:
        """Those that this point is on."""
        kinks = self._all_kinks
        values = (sample.value(kink, 4 * BITS) for kink in kinks)
        return [
            k for k, v in zip(kinks, values, strict=True) if isinstance(v, tuple) and holds_zero(v)
        ]

    def is_smooth(self, target: Target) -> bool:
        if type(self.exercise) is Exercise:
            return not self.moving.intersection(target.by)
        return not self.moving

    def value(self, target: Target, graph: Node) -> Value:
        """`graph` is the derivative wherever the formula is smooth."""
        found = _precisely(self.sample, graph)
        if isinstance(found, Undefined) and self._is_singular():
            return Value(Inexact("the equation does not settle the slope at this point."))
        plain = type(self.exercise) is Exercise and not target.kind
        if not target.by or (self.is_smooth(target) and not (plain and isinstance(found, NoValue))):
            fits = isinstance(found, tuple) and len(walk([graph])) < 2000
            return Value(found, substitute(graph, self.point) if fits else None)
        if not plain:
            return Value(Inexact("the point is on a kink."), kink=True)
        left, right = self._sides(target, self.point)
        found, midpoint = _joined(left, right), False
        if found is _NONE and isinstance(left, tuple) and isinstance(right, tuple):
            found = _APPLY("div", _APPLY("add", left, right), intervals(_FINEST).leaf(Fraction(2)))
            midpoint = len(target.by) == 1
            found = found if midpoint else _NONE
        kink = midpoint or not all(isinstance(each, tuple) for each in (left, right, found))
        return Value(_settled(found), _fraction(found), kink, midpoint)

    def _is_singular(self) -> bool:
        """Is an equation flat in every direction here, as where its curve crosses itself?"""
        formula = self.exercise.formula
        slopes = (
            self.sample.value(derivative(formula.root, variable(x))) for x in formula.variables
        )
        flat = (isinstance(slope, NoValue) or holds_zero(slope) for slope in slopes)
        return isinstance(self.exercise, Equation) and all(flat)

    def _slope(self, target: Target, point: Point) -> Slope:
        sample = Sample({}, fixed=point)
        height = sample.value(self.exercise.outputs[target.name], _FINEST)
        if isinstance(height, NoValue) or not target.by:
            return height
        if set(names_in(self._kinks(sample))).intersection(target.by):
            return _joined(*self._sides(target, point))
        return sample.value(self.exercise.tidied(target), _FINEST)

    def _sides(self, target: Target, point: Point) -> list[Slope | None]:
        """The limits of the difference quotient from below and above. None is outside the domain.

        Each further derivative takes far longer steps, so that the one before it counts as exact.
        """
        *earlier, x = target.by
        before = Target(target.name, tuple(earlier))
        here = self._slope(before, point)
        if isinstance(here, NoValue) or len(earlier) > 4:
            return [here if isinstance(here, NoValue) else Inexact("the order is too high.")] * 2

        def limit(way: int, bits: int) -> Slope | None:
            quotients: list[Interval] = []
            for step in (Fraction(way, 2**bits), Fraction(3 * way, 2 ** (bits + 3))):
                moved = {**point, variable(x): node("add", point[variable(x)], number(step))}
                there = self._slope(before, moved)
                if isinstance(there, NoValue):
                    return None if isinstance(there, Undefined) else there
                rise = _APPLY("sub", there, here)
                quotients.append(_APPLY("div", rise, intervals(_FINEST).leaf(step)))
            if _are_close(*quotients):
                return quotients[1]
            unclear = bits < 32 or size(quotients[1]) < -6 or max(map(width, quotients)) > _CLOSE
            return Inexact("the limit could not be found.") if unclear else _NONE

        sides = [limit(way, 640 >> len(earlier)) for way in (-1, 1)]
        # What is too small to work out so near, as exp(-1/x^2) is, is flat from farther off.
        return [
            limit(way, 24) if isinstance(s, Inexact) else s
            for way, s in zip((-1, 1), sides, strict=True)
        ]


def _joined(left: Slope | None, right: Slope | None) -> Slope:
    sides = [side for side in (left, right) if side is not None]
    found = [side for side in sides if isinstance(side, tuple)]
    if len(found) < len(sides) and not any(isinstance(side, Undefined) for side in sides):
        return next(side for side in sides if isinstance(side, NoValue))
    return (
        found[-1]
        if found and len(found) == len(sides) and _are_close(found[0], found[-1])
        else _NONE
    )


def _are_close(a: Interval, b: Interval) -> bool:
    return size(_APPLY("sub", a, b)) < _CLOSE + max(0, size(a))


def _fraction(limit: Slope) -> Node | None:
    if isinstance(limit, NoValue) or size(limit) > 40:
        return None
    rough = Fraction(*libmp.to_rational(limit[0])) if size(limit) > -3000 else Fraction(0)
    guess = rough.limit_denominator(1000)
    return exact_form(number(guess)) if abs(guess - rough) < 2.0**_CLOSE else None


def _settled(limit: Slope) -> Slope:
    """The simple fraction that a limit is, or else an interval that holds it."""
    if isinstance(limit, NoValue):
        return limit
    if exact := _fraction(limit):
        return Sample({}).value(exact)
    slack = libmp.mpf_shift(libmp.fone, int(_CLOSE + max(0, size(limit))))
    return libmp.mpf_sub(limit[0], slack, BITS), libmp.mpf_add(limit[1], slack, BITS)


def _precisely(sample: Sample, graph: Node) -> Slope:
    found = sample.value(graph)
    if isinstance(found, Undefined) or found == NOTHING:
        return found
    sharp = isinstance(found, tuple) and width(found) <= size(found) - 140
    return found if sharp else sample.value(graph, _FINEST)
