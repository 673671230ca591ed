"""Where one step leads: rightly, with the roundings of work by hand, and with the usual slips."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from symgd.teach.arithmetic.evaluate import NoValue
from symgd.teach.iterates.rules import Kept, Rule, Vector
from symgd.wording import number

MOST_IN_TURN = 12  # variables, for the slip of updating them one at a time


@dataclass
class Step:
    """The step from the kth iterate, x."""

    rule: Rule
    k: int
    x: Vector
    kept: Kept
    earlier: list[Vector]  # the iterates before x

    def __post_init__(self) -> None:
        self.g = self.rule.slope(self.x)
        self.d, self.after = self.rule.direction(self.kept, self.x, self.g)
        self.size = self.rule.size(self.x, self.d, self.k)

    @cached_property
    def end(self) -> Vector:
        return self.x + self.size * self.d

    def _direction(self, g: Vector, kept: Kept | None = None) -> Vector:
        return self.rule.direction(self.kept if kept is None else kept, self.x, g)[0]

    def _along(self, d: Vector) -> Vector:
        return self.x + self.rule.size(self.x, d, self.k) * d

    def roughly(self, places: int) -> Iterator[tuple[str, Vector]]:
        """Other ends that deserve credit, each with why. `places` is how the student rounds."""
        family, x = self.rule.plan.family, self.x
        if self.rule.plan.line_search == "exact":
            for digits in range(2, 9):
                size = float(f"{self.size:.{digits}g}")
                yield f"It is right, with the step size {number(size, 9)}.", x + size * self.d
        if places > 1:
            with suppress(NoValue):
                d = self._direction(self.g.round(places))
                yield "It is right, with the gradient rounded.", x + self.size * d
        if family == "cg" and self.kept and any(before := self.kept[1]):
            with suppress(NoValue):
                d = self.g @ self.g / (before @ before) * self.kept[0] - self.g
                yield "It is right, with Fletcher and Reeves's beta.", self._along(d)
        if family == "momentum" and self.earlier:  # The velocity as their own last step shows it.
            yield "", self._along(self._direction(self.g, ((self.earlier[-1] - x) / self.size,)))

    def wrongly(self) -> Iterator[tuple[str, str, Vector]]:
        """Each slip's name, what to tell the student, and where it leads."""
        for name, says, end in self._slips():
            with suppress(NoValue):
                yield name, says, end()

    def _slips(self) -> Iterator[tuple[str, str, Callable[[], Vector]]]:
        rule, x, g, d, size = self.rule, self.x, self.g, self.d, self.size
        plan = rule.plan
        rate = "step size" if plan.method.searches else "learning rate"
        way = (
            "downhill. To maximise, go along"
            if plan.maximize
            else "uphill. To minimise, go against"
        )
        uphill = f"The step goes {way} the gradient."
        forgotten = f"The step was not multiplied by the {rate}."
        yield "downhill" if plan.maximize else "uphill", uphill, lambda: x - size * d
        for old in self.earlier[-1:] + self.earlier[:1]:
            says = "This uses the gradient of an earlier point. Work it out again at each new one."
            yield "stale-gradient", says, partial(self._with_slope_at, old)
        if self.earlier and plan.method.searches:
            says = "This repeats the last step. Work out the gradient again at the new point."
            yield "stale-gradient", says, lambda: 2 * x - self.earlier[-1]
        if 1 < len(x) <= MOST_IN_TURN:
            says = (
                "One variable was updated before the next slope was worked out. "
                "Take every slope at the old point, and then move."
            )
            yield "one-at-a-time", says, lambda: self._in_turn(range(len(x)))
            yield "one-at-a-time", says, lambda: self._in_turn(reversed(range(len(x))))
        yield "forgotten-rate", forgotten, lambda: x + d
        yield "forgotten-rate", f"{forgotten} {uphill}", lambda: x - d
        if self.kept:
            says = "This leaves out what the method carries over from the last step."
            yield "forgotten-memory", says, lambda: self._along(self._direction(g, rule.begin(x)))
        if plan.family == "newton":
            says = "The gradient is multiplied by the Hessian, and not by its inverse."
            yield "no-inverse", says, lambda: x - size * rule.sign * rule.ground.hessian(x) @ g
        for part in (size * d, -size * d):
            says = "This is only the step. The new point is the old point together with it."
            yield "step-only", says, part.copy
        yield "gradient-only", "This is the gradient, and not the new point.", lambda: rule.sign * g
        if self.earlier:
            says = "The step is taken from an earlier point, and not from the latest."
            yield "old-point", says, lambda: self.earlier[-1] + size * d
        if plan.family == "gd":
            says = "The gradient was scaled to length 1. Use it as it is."
            yield "unit-gradient", says, lambda: x + size * d / np.linalg.norm(d)
        if len(x) == 2:
            yield "swapped", "The two slopes have changed places.", lambda: x + size * d[::-1]
            yield "swapped", "The two coordinates have changed places.", lambda: self.end[::-1]
        for factor in (10, 0.1, 2, 0.5) if not plan.method.searches else ():
            says = f"The step is {number(factor)} times what the {rate} gives."
            yield "wrong-rate", says, (x + factor * size * d).copy

    def _with_slope_at(self, point: Vector) -> Vector:
        return self.x + self.size * self._direction(self.rule.slope(point))

    def _in_turn(self, places: Any) -> Vector:
        x = self.x.copy()
        for place in places:
            x[place] += self.size * self._direction(self.rule.slope(x))[place]
        return x
