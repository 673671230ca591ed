"""What was set: a formula, a start and a method. And the paths that the method takes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from symgd.driver import make
from symgd.emit.layout import Layout
from symgd.emit.load import from_source
from symgd.errors import SymgdError
from symgd.read import canonical
from symgd.teach.arithmetic.evaluate import NoValue, Undefined
from symgd.teach.iterates.answer import MOST_STEPS
from symgd.teach.iterates.numbers import read_number, read_numbers, split
from symgd.teach.iterates.rules import Ground, Kept, Rule, Vector, is_by_hand
from symgd.teach.iterates.slips import Step
from symgd.teach.working.given import in_order_of

MOST_PLACES = 100  # in a point
_BY_HAND = {"newton": "none", "bfgs": "exact"}  # the line search that an exercise means
_WORDS = ("method", "line_search", "schedule", "neighborhood", "variables")  # not numbers


@dataclass(frozen=True)
class Path:
    """Iterates so far, and what the method has kept along them."""

    points: list[Vector]
    kept: Kept


class Question:
    """`options` are those of `symgd.build` that choose a method. A number may be given as text."""

    def __init__(self, formula: Any, start: Any, params: Any = None, **options: Any) -> None:
        values = {name: _value("param", it, {}) for name, it in (params or {}).items()}
        known = {name: it for name, it in values.items() if isinstance(it, int | float)}
        # A student's own number may be in the start or the rate alone.
        elsewhere = set(re.findall(r"\w+", f"{start} {options.get('lr')}"))
        for name in (elsewhere - set(re.findall(r"[^\W\d]\w*", str(formula)))) & known.keys():
            del values[name]
        options = {k: it if k in _WORDS else _value(k, it, known) for k, it in options.items()}
        steps = options.pop("steps", 0)
        if not (isinstance(steps, int | float) and 0 <= steps <= MOST_STEPS and steps % 1 == 0):
            raise SymgdError(f"--steps is a whole number, up to {MOST_STEPS}.")
        self.steps = int(steps)  # The answer must get this far.
        method = str(options.get("method", "gd")).strip().lower()
        if method == "grid":
            raise SymgdError("grid has no iterates to mark.")
        if method == "gd" and not options.keys() & {"lr", "line_search"}:
            raise SymgdError("give the rate, such as --lr 0.1, or --line-search exact.")
        defaults: dict[str, Any] = {"line_search": _BY_HAND.get(method), "stop": "none"}
        defaults["max_iter"] = self.steps or None
        derived, self.plan, source = make(formula, params=values, **defaults | options)
        if self.plan.bounds and self.plan.method.searches:
            raise SymgdError("iterates within --bounds are marked only at a fixed rate.")
        self.formula, self.module = derived.formula, from_source(source)
        self.rule = Rule(self.plan, Ground.of(self.module, {})) if is_by_hand(self.plan) else None
        try:
            self.start = self._start(start, known)
            if not np.isfinite(self.module.objective(self.start)):
                raise SymgdError("f is not a real number there.")
        except (TypeError, ValueError) as error:
            raise SymgdError(f"--start: {error}") from None
        layout = Layout.of(self.formula)
        self.names = layout.labels(len(self.start))
        self.order = tuple(self.names)  # of the numbers in a bare tuple
        if not (self.formula.vectors or options.get("variables")):
            self.order = in_order_of(_named(start), self.order, formula)
        self.box = layout.corners(self.plan.bounds, len(self.start))
        self.begun = Path([self.start], self.rule.begin(self.start) if self.rule else ())
        self._truth = self.begun

    def _start(self, given: Any, known: Mapping[str, float]) -> Vector:
        names = self.formula.variables
        misfit = SymgdError(f"give one value for each of {', '.join(names[:12])}.")
        if isinstance(given, str) and "=" in given:
            pairs = (pair.partition("=") for pair in split(given.strip(), "[,;]"))
            given = {name.strip(): read_number(it, known).value for name, _, it in pairs}
        elif isinstance(given, str):
            count = 0 if self.formula.vectors else len(names)
            given = [each.value for each in read_numbers(given, count, known)]
        if isinstance(given, Mapping):
            given = {canonical(str(name)): it for name, it in given.items()}
            if given.keys() != set(names):
                raise misfit
            given = np.concatenate([np.ravel(given[name]) for name in names])
        start = np.array(given, float).ravel()
        if not self.formula.vectors and len(start) != len(names):
            raise misfit
        if len(start) > MOST_PLACES:
            raise SymgdError(f"iterates are marked in up to {MOST_PLACES} variables.")
        return start

    def step(self, path: Path) -> Step | None:
        """From the path's end. None for a method that is not worked by hand."""
        *earlier, x = path.points
        if not np.isfinite([self.module.objective(x), *self.module.gradient(x)]).all():
            raise Undefined("f has no gradient there.")
        return Step(self.rule, len(earlier), x, path.kept, earlier) if self.rule else None

    def extended(self, path: Path, to: int, places: int = 0) -> Path:
        """By the method, as far as that iterate. With `places`, each is rounded on the way."""
        while len(path.points) <= to:
            if step := self.step(path):
                x, kept = step.end.clip(*self.box), step.after
            elif self.plan.name == "neighbors":
                x, kept = self.module.minimize(path.points[-1], max_iter=1).x, ()
            else:  # What it keeps is the module's own, so no other path can be followed.
                x, kept = self.module.minimize(self.start, max_iter=len(path.points)).x, ()
            path = Path([*path.points, x.round(places) if places else x], kept)
        return path

    def true(self, k: int) -> Vector:
        try:
            self._truth = self.extended(self._truth, k)
        except NoValue as reason:
            raise SymgdError(f"The method does not get as far as step {k}: {reason}") from None
        return self._truth.points[k]


def _named(start: Any) -> list[str]:
    if isinstance(start, str):
        return [canonical(name.strip()) for name in re.findall(r"([^,;=]+)=", start)]
    return [canonical(str(name)) for name in start] if isinstance(start, Mapping) else []


def _value(name: str, given: Any, known: Mapping[str, float]) -> Any:
    if not isinstance(given, str):
        return given
    try:
        written, *others = read_numbers(given, 1, known)
        if others:
            raise SymgdError("give one number.")
    except SymgdError as error:
        raise SymgdError(f"--{name}: {error}") from None
    return written.value
