"""A method as it is worked by hand: a direction, then a step size. In floats or in fractions."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from symgd.emit.options import Plan
from symgd.teach.arithmetic.evaluate import Inexact, Undefined

Vector = Any  # an array of floats, or of Fractions
Kept = tuple[Any, ...]


class Ground(NamedTuple):
    """The formula, in its own sign."""

    f: Callable[[Vector], Any]
    gradient: Callable[[Vector], Vector]
    hessian: Callable[[Vector], Any]

    @classmethod
    def of(cls, module: Any, inputs: Mapping[str, Any]) -> "Ground":
        def bound(name: str) -> Callable[[Vector], Any]:
            return lambda x: getattr(module, name)(np.array(x, float), **inputs)

        return cls(bound("objective"), bound("gradient"), bound("hessian"))


def has_direction(plan: Plan) -> bool:
    return plan.method.descends and plan.family != "lbfgs" and "batch_size" not in plan.settings


def is_by_hand(plan: Plan) -> bool:
    """Its step size has a rule that one can work, too."""
    return has_direction(plan) and plan.line_search not in ("adaptive", "wolfe")


def typed(value: float) -> Fraction:
    """What was typed: a simple fraction that gives this float, or else the shortest decimal."""
    simple = Fraction(value).limit_denominator(1000)
    return simple if float(simple) == value else Fraction(repr(float(value)))


class Rule:
    """It works in fractions if it is given an `exact` ground, and raises NoValue where it fails."""

    def __init__(self, plan: Plan, floats: Ground, exact: Ground | None = None) -> None:
        self.plan, self.floats, self.ground = plan, floats, exact or floats
        self.sign = -1 if plan.maximize else 1
        self.settings = {k: typed(v) if exact else v for k, v in plan.settings.items()}
        self._template = _template(f"methods.{plan.name}")

    def slope(self, x: Vector) -> Vector:
        """The gradient of what is minimised."""
        return self.sign * self.ground.gradient(x)

    def begin(self, x: Vector) -> Kept:
        """What the method keeps from one step to the next."""
        if self.plan.method.searches or not hasattr(self._template, "prepare"):
            return ()
        return tuple(self._template.prepare(x))

    def direction(self, kept: Kept, x: Vector, g: Vector) -> tuple[Vector, Kept]:
        match self.plan.family:
            case "gd":
                return -g, ()
            case "newton":
                return -_solved(self.sign * self.ground.hessian(x), g), ()
            case "cg":
                last, before = kept or (0 * g, 0 * g)
                beta = max(g @ (g - before) / (before @ before), 0) if any(before) else 0
                d = beta * last - g
                return (d, (d, g)) if g @ d < 0 else (-g, (-g, g))
            case "bfgs":
                inverse, last, before = kept or (np.eye(len(x), dtype=int), x, g)
                s, y = x - last, g - before
                if (bend := s @ y) > 0:
                    half = inverse - np.outer(s / bend, y @ inverse)
                    inverse = half + np.outer(s - half @ y, s / bend)
                return -(inverse @ g), (inverse, x, g)
        step, *after = _called(self._template.update, *kept, **self.settings | {"g": g, "lr": 1})
        return -step, tuple(after)

    def size(self, x: Vector, d: Vector, k: int) -> Any:
        """Of the step from the kth iterate."""
        if self.plan.line_search == "exact":
            if self.plan.family == "newton" and not self._is_bowl(x):
                raise Undefined("the Hessian is not definite, so the line search alters it.")
            return self._lowest(x, d)
        if self.plan.line_search == "armijo":
            return self._backtracked(x, d)
        if not self.plan.schedule:
            return self.settings["lr"]
        name = {"step": "stepped"}.get(self.plan.schedule, self.plan.schedule.replace("-", "_"))
        return _called(getattr(_template("schedules"), name), k=k, **self.settings)

    def _is_bowl(self, x: Vector) -> bool:
        return bool(np.linalg.eigvalsh(self.sign * self.floats.hessian(x))[0] > 0)

    def _backtracked(self, x: Vector, d: Vector) -> Any:
        t, f, fall = self.settings["lr"], self.sign * self.ground.f(x), self.slope(x) @ d
        for _ in range(200):
            if self.sign * self.ground.f(x + t * d) <= f + self.settings["armijo"] * t * fall:
                return t
            t *= self.settings["shrink"]
        raise Undefined("no step size lowers f enough.")

    def _lowest(self, x: Vector, d: Vector) -> Any:
        near = self._first_minimum(np.array(x, float), np.array(d, float))
        if self.ground is self.floats or not near:
            return near
        tries = [Fraction(near).limit_denominator(10**digits) for digits in (1, 3, 6)]
        probe = max(tries[-1], Fraction(near) / 2)
        fall, end = self.slope(x) @ d, self.slope(x + probe * d) @ d
        tries += [probe * fall / (fall - end)] if fall != end else []  # right for a parabola
        for t in reversed(tries):
            if abs(t - near) < 1e-3 * near and self.slope(x + t * d) @ d == 0:
                return t
        raise Inexact("the best step size is not a fraction.")

    @np.errstate(all="ignore")
    def _first_minimum(self, x: Vector, d: Vector) -> float:
        def falls(t: float) -> bool:
            there = x + t * d
            is_real = math.isfinite(self.floats.f(there))
            return is_real and bool(self.sign * self.floats.gradient(there) @ d < 0)

        if not falls(0.0):
            return 0.0
        short, long = 0.0, 0.01 * max(math.hypot(*x), 1.0) / math.hypot(*d)
        while falls(long):
            short, long = long, 2 * long
            if long * math.hypot(*d) > 1e30:
                raise Undefined("f has no minimum along the line.")
        for _ in range(60):
            middle = (short + long) / 2
            short, long = (middle, long) if falls(middle) else (short, middle)
        return short


def _template(name: str) -> Any:
    return import_module(f"symgd.templates.{name}")


def _called(part: Any, *kept: Any, **names: Any) -> Any:
    """A template's function, with those of the names that it takes."""
    return _template("choices").by_name(part)(*kept, **names)


def _solved(matrix: Any, right: Vector) -> Vector:
    """By Gauss and Jordan, since numpy's solver takes no fractions."""
    if not any(right):
        return right
    rows = np.column_stack([matrix, right])
    for k in range(len(right)):
        best = k + int(np.argmax(np.abs(rows[k:, k])))
        rows[[k, best]] = rows[[best, k]]
        if not rows[k, k]:
            raise Undefined("the Hessian is singular.")
        pivot = rows[k] / rows[k, k]
        rows = rows - np.outer(rows[:, k], pivot)
        rows[k] = pivot
    return rows[:, -1]
