"""The verdict on what is offered for one derivative."""

import re
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from symgd.errors import SymgdError
from symgd.formula.graph import ZERO, Array, Node
from symgd.read.source import clip
from symgd.teach.arithmetic.evaluate import NoValue
from symgd.teach.arithmetic.intervals import Sample, apart, decimal
from symgd.teach.arithmetic.words import contrasted, simple
from symgd.teach.judging.comparing import FEWEST_DIGITS, ROUNDED, mistaken, with_rounding
from symgd.teach.judging.slips import Finding
from symgd.teach.judging.verdict import Verdict
from symgd.teach.matrices.answers import Answers, Reading
from symgd.teach.matrices.assumed import Assumed
from symgd.teach.matrices.elements import element_name
from symgd.teach.matrices.indices import leaves, length_of
from symgd.teach.matrices.mistakes import Diagnosis
from symgd.teach.matrices.question import listed
from symgd.teach.matrices.slopes import By
from symgd.teach.matrices.solution import Solution
from symgd.teach.matrices.trials import Trial, Witness
from symgd.teach.matrices.values import is_on_kink
from symgd.teach.typed.spelling import for_a_student

_RANKS = {True: 0, None: 1, False: 2}
_LONGEST_POINT = 200  # characters


class Part:
    def __init__(
        self, solution: Solution, answers: Answers, tried: list[Trial], hint: bool
    ) -> None:
        self.solution, self.answers, self.trials, self.hint = solution, answers, tried, hint
        self.lesson, self.target = solution.lesson, answers.target

    def judge(self, written: str, strict: bool) -> Verdict:
        """One right reading is enough."""
        judged = []
        for reading in readings(self.answers, written, strict):
            judged.append((self._verdict(reading), reading))
            if judged[-1][0].correct:
                break
        verdict, reading = min(judged, key=lambda e: (_RANKS[e[0].correct], not e[1].array))
        array, notes = reading.array, [reading.guess] * bool(reading.guess)
        if verdict.correct is False and "unknown-name" not in verdict.mistakes:
            findings = Diagnosis(self.solution, self.answers, reading, self.trials).findings()
            findings += map(Finding, verdict.mistakes, verdict.explanations)
            named = mistaken("", verdict.reason, findings, self.hint)
            verdict = replace(named, counterexample=verdict.counterexample)
        for layer, mark in self.lesson.network.marks.items():
            if array and mark in leaves(array.node) and mark in self.answers.marks:
                notes.append(f"{mark} was taken to be {self.lesson.label((By(layer),))}.")
        return replace(verdict, answer=clip(" ".join(written.split()), 400), notes=notes)

    def _verdict(self, reading: Reading) -> Verdict:
        lesson, array = self.lesson, reading.array
        if not array:
            cause = for_a_student(SymgdError(reading.cause))
            return self._misshapen(cause[:1].upper() + cause[1:])
        if strangers := self.answers.strangers(array):
            finding = Finding("unknown-name", f"The formula has nothing called {strangers[0]}.")
            return mistaken("", "It has a name that is not given.", [finding], self.hint)
        # Tidying closes gaps such as that of norm(x)^2 at 0, which a given point may be in.
        truth = (self.solution.tidied if lesson.point else lesson.network.slope)(self.target)
        array = Array(ZERO, truth.axes) if array == Array(ZERO) else array
        rights = [trial.elements(truth) for trial in self.trials]
        pairs = zip(self.trials, rights, strict=True)
        fitted = [_fitted(trial.elements(array), right, array) for trial, right in pairs]
        if any(yours is None for yours in fitted):
            own = lesson.described(tuple(filter(None, map(length_of, array.axes))), array.row)
            wanted = lesson.described(self.answers.shape)
            return self._misshapen(f"Yours is {own}, and {lesson.label(self.target)} is {wanted}.")
        sure = True
        for trial, yours, right in zip(self.trials, fitted, rights, strict=True):
            if not trial.free and is_on_kink(trial.root, trial.sample(0)):
                return undecided("the point is on a kink.")
            if isinstance(found := trial.compare(yours, right), Witness):
                if not trial.free and _is_rounded(reading.typed.body, trial, yours, right):
                    return Verdict("", True, ROUNDED)
                return refuted(_shortened(found, yours, right), self.hint)
            sure = sure and found
        if not sure:
            return undecided("its values could not be worked out.")
        if not self.trials[0].free:
            return Verdict("", True, "It is the value at that point.")
        return agreed(sum(trial.count for trial in self.trials), len(self.trials))

    def _misshapen(self, reason: str) -> Verdict:
        finding = Finding("shape", "Write down the shape of each factor, and check that they fit.")
        verdict = mistaken("", reason, [finding], self.hint)
        return replace(verdict, counterexample={**self.trials[0].sizes} or None)


def undecided(cause: object) -> Verdict:
    return Verdict("", None, f"It cannot be judged: {cause}")


def agreed(points: int, sizes: int) -> Verdict:
    each = f", at {sizes} choices of the sizes" * (sizes > 1)
    return Verdict(
        "", True, f"It agrees at {points} points{each}: this rests on sampling, not proof."
    )


def _shortened(found: Witness, yours: Any, right: Any) -> Witness:
    """At a point with fewer digits, unless that would break what is assumed."""
    trial = found.trial
    for digits in (1, 2, 3, 6) if trial.assumed == Assumed() else ():
        point = {n: Fraction(f"{float(x):.{digits}g}") for n, x in found.sample.point.items()}
        short = trial.at(sample := Sample(point), yours, right)
        if isinstance(short, Witness) and not is_on_kink(trial.root, sample):
            return short
    return found


def refuted(found: Witness, hint: bool) -> Verdict:
    trial, point = found.trial, found.sample.point

    def value(nodes: Any) -> str:
        if isinstance(nodes, Node):
            return decimal(point[nodes.value])
        return f"[{', '.join(map(value, nodes))}]"

    at = ", ".join(f"{name} = {value(trial.elements.named(name)[()])}" for name in trial.free)
    if len(at) > _LONGEST_POINT:
        sizes = ", ".join(f"{name} = {count}" for name, count in trial.sizes.items())
        at = "one point" + f" with {sizes}" * bool(sizes)
    place = element_name("", [k + trial.lesson.formula.origin for k in found.place])
    start = f"at {at}, " * bool(at) + f"element {place} of " * bool(place) + "yours is"
    if isinstance(found.yours, NoValue):
        reason = f"{start} not a real number, or reaches outside an array."
    elif hint:
        reason = f"{start} {simple(found.yours)}, which is not right."
    else:
        reason = "{} {}, and should be {}.".format(start, *contrasted(found.yours, found.truth))
    where: dict[str, Any] = {**trial.sizes, **{name: float(x) for name, x in point.items()}}
    return Verdict("", False, reason[0].upper() + reason[1:], counterexample=where)


def readings(answers: Answers, written: str, strict: bool) -> list[Reading]:
    try:
        return answers.readings(written, strict)
    except SymgdError as error:
        raise SymgdError(f"{clip(written)} cannot be read: {for_a_student(error)}") from None


def _fitted(yours: Any, right: Any, array: Array) -> Any:
    """In the shape of the derivative, if it has that but for an axis that keepdims has left."""
    spans = map(length_of, array.axes)
    spare = tuple(k for k, span in enumerate(spans) if span and not span.size and span.offset == 1)
    if yours.ndim > right.ndim:
        yours = np.squeeze(yours, spare[: yours.ndim - right.ndim])
    return yours if yours.shape == right.shape and not array.row else None


def _is_rounded(written: str, trial: Trial, yours: Any, right: Any) -> bool:
    """Whether each number is exact, or is a decimal that is right to enough digits."""
    texts, sample = np.array(listed(written), object).ravel(), trial.sample(0)
    if len(texts) != right.size:
        return False
    for typed, own, true in zip(texts, yours.flat, right.flat, strict=True):
        near, digits = with_rounding(re.sub(r"\s", "", typed))
        value, truth = (
            near if near and digits >= FEWEST_DIGITS else sample.value(own),
            sample.value(true),
        )
        if isinstance(value, NoValue) or isinstance(truth, NoValue) or apart(value, truth):
            return False
    return True
