"""A hand-written gradient of arrays as an answer. It is called, so this runs a user's code."""

import inspect
import sys
import warnings
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from symgd.errors import SymgdError
from symgd.teach.arithmetic.evaluate import NoValue, Undefined
from symgd.teach.arithmetic.intervals import BITS, intervals, middle
from symgd.teach.judging.comparing import mistaken
from symgd.teach.judging.slips import Finding
from symgd.teach.judging.verdict import Verdict
from symgd.teach.matrices.lesson import Lesson
from symgd.teach.matrices.part import agreed, refuted, undecided
from symgd.teach.matrices.slopes import Target
from symgd.teach.matrices.trials import Trial, Witness

_LARGEST = 2  # Further out, right code may round to 0/0 or log(0).
_MOST_POINTS = 30


class Code:
    """Calls the function with the arrays that it names, or else with the variables in order."""

    def __init__(self, function: Callable[..., Any], lesson: Lesson) -> None:
        self.function, self.lesson = function, lesson
        required = None
        with suppress(TypeError, ValueError):
            parameters = inspect.signature(function).parameters.values()
            required = [p.name for p in parameters if p.default is p.empty and p.kind < 2]
        variables = lesson.formula.variables
        named = required and {*required} <= {*variables, *lesson.params}
        self.names = required if required and named else [*variables]

    def judge(self, target: Target, tried: list[Trial], hint: bool) -> Verdict:
        count, truth = 0, self.lesson.network.slope(target)
        for trial in tried:
            right = trial.elements(truth)
            rough = trial.rough(right)
            for k in _tame(trial, rough):
                yours, room = self._at(trial, k, target)
                if yours.shape != right.shape:
                    reason = f"Yours has the shape {yours.shape}, where it should be {right.shape}."
                    finding = Finding("shape", "A gradient has the shape of its variable.")
                    return mistaken("", reason, [finding], hint)
                wanted = rough[:, k].reshape(right.shape)
                room = np.array(room * (abs(wanted) + abs(wanted).max() + 1e-3))
                for place in map(tuple, np.argwhere(~(abs(yours - wanted) <= room))):
                    exact = trial.sample(k).value(right[place])
                    if (
                        isinstance(exact, NoValue)
                        or abs(yours[place] - float(middle(exact))) <= room[place]
                    ):
                        continue
                    own = _interval(yours[place])
                    verdict = refuted(Witness(trial, trial.sample(k), place, own, exact), hint)
                    named = mistaken("", verdict.reason, _findings(yours, wanted, trial), hint)
                    return replace(named, counterexample=verdict.counterexample)
                count += 1
        return agreed(count, len(tried)) if count else undecided("no point suits floats.")

    def _at(self, trial: Trial, k: int, target: Target) -> tuple[Any, Any]:
        """What the function gives for this derivative, and the share of it that may be rounding."""
        arrays = [trial.rough(trial.elements.named(name))[:, k] for name in self.names]
        given = [
            x.reshape(trial.elements.shape(n))[()] for n, x in zip(self.names, arrays, strict=True)
        ]
        try:
            with (
                np.errstate(all="ignore"),
                warnings.catch_warnings(action="ignore"),
                redirect_stdout(sys.stderr),
            ):
                result = self.function(*given)
        except (Exception, SystemExit) as error:
            raise SymgdError(
                f"the function raised {type(error).__name__}: {error}. "
                f"It should take {', '.join(self.names)}."
            ) from None
        part = self._picked(result, target)
        with suppress(TypeError, ValueError):
            if part is not None:
                single = getattr(part, "dtype", None) == np.float32
                return np.array(part, float), 1e-4 if single else 1e-8
        labels = ", ".join(map(self.lesson.label, self.lesson.targets))
        raise SymgdError(f"the function returned {repr(result)[:60]}. It should return {labels}.")

    def _picked(self, result: Any, target: Target) -> Any:
        targets = self.lesson.targets
        if isinstance(result, Mapping):
            return result.get(target[0].name, result.get(f"d{target[0].name}"))
        if len(targets) == 1:
            return result
        several = isinstance(result, list | tuple) or np.ndim(result) == 1
        return result[targets.index(target)] if several and len(result) == len(targets) else None


def _tame(trial: Trial, rough: Any) -> list[int]:
    """The points at which no number is large, or failing that the first few."""
    known = np.isfinite(rough).all(axis=0)
    small = known.copy()
    for x in trial.points.values():
        small &= abs(x).reshape(len(x), -1).max(axis=1) <= _LARGEST
    found = np.flatnonzero(small)[:_MOST_POINTS] if small.any() else np.flatnonzero(known)[:3]
    return [*map(int, found)]


def _interval(value: float) -> Any:
    finite = np.isfinite(value)
    return intervals(BITS).leaf(Fraction(value)) if finite else Undefined("it is not finite.")


def _findings(yours: Any, wanted: Any, trial: Trial) -> list[Finding]:
    found = {Finding("sign", "The sign is wrong."): -wanted}
    for size, count in trial.sizes.items():
        says = f"It is {size} times too large: a factor 1/{size} may be missing."
        found[Finding("missing-mean", says)] = count * wanted
    for factor in (2, 1 / 2):
        found[Finding("constant-factor", f"Yours is {factor} times the derivative.")] = (
            factor * wanted
        )
    return [finding for finding, wrong in found.items() if np.allclose(yours, wrong, 1e-5, 0)]
