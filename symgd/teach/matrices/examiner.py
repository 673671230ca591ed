"""Judging answers that are vectors, matrices or sums."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np

from symgd.errors import SymgdError
from symgd.formula.graph import ZERO, Array, Node
from symgd.read.source import clip
from symgd.teach.arithmetic.evaluate import NoValue
from symgd.teach.arithmetic.intervals import Sample, apart, decimal
from symgd.teach.arithmetic.words import contrasted, simple
from symgd.teach.judging.comparing import FEWEST_DIGITS, mistaken, with_rounding
from symgd.teach.judging.slips import Finding
from symgd.teach.judging.verdict import Verdict, joined
from symgd.teach.matrices.answers import Answers, Reading
from symgd.teach.matrices.claims import Claims, claims, names
from symgd.teach.matrices.elements import TooMany, element_name
from symgd.teach.matrices.indices import leaves, length_of
from symgd.teach.matrices.lesson import Lesson, listed
from symgd.teach.matrices.mistakes import Diagnosis
from symgd.teach.matrices.slopes import By, Target
from symgd.teach.matrices.solution import Solution
from symgd.teach.matrices.trials import Trial, Witness, trials
from symgd.teach.matrices.values import is_on_kink
from symgd.teach.typed.spelling import for_a_student

_RANKS = {True: 0, None: 1, False: 2}


class ArrayExaminer:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.formula = lesson, lesson.formula

    @cached_property
    def _solution(self) -> Solution:
        return Solution(self.lesson)

    @cached_property
    def _trials(self) -> list[Trial]:
        return [*trials(self.lesson, self.lesson.network)]

    @property
    def shown(self) -> str:
        """The question, as it was read."""
        return self._solution.reading()

    @property
    def asked(self) -> list[str]:
        return [*map(self.lesson.label, self.lesson.targets)]

    def read(self, answer: str) -> list[Node]:
        """An array has no form as one node. Raises SymgdError if the answer is unreadable."""
        found = claims(self.lesson, answer)
        for target, texts in found.given.items():
            _readings(Answers(self.lesson, target, found.definitions), texts[-1], False)
        return []

    def judge(
        self, answer: Any, hint: bool = False, strict: bool = False, fixed: bool = False
    ) -> Verdict:
        """With `fixed`, as in a class's marks, an answer's label cannot choose the question."""
        lesson = self.lesson
        if callable(answer) and not hasattr(answer, "free_symbols"):
            raise SymgdError("code is checked only for a formula of single numbers.")
        found = claims(lesson, answer)
        given = {names(target): target for target in found.given}
        asked = {names(target): given.get(names(target), target) for target in lesson.targets}
        for key in [key for key in asked if key not in given and key[::-1] in given]:
            del asked[key]  # One block of a Hessian gives its mirror.
        chosen = given if given and not (lesson.wrt or lesson.ask) else asked
        verdict = joined([self._part(target, found, hint, strict) for target in chosen.values()])
        if fixed and verdict.correct and not asked.keys() <= given.keys():
            own = ", ".join(map(lesson.label, given.values()))
            reason = (
                f"It is right as {own}, but the question seems to ask for {', '.join(self.asked)}."
            )
            return Verdict(verdict.wrt, None, reason, label=verdict.label, answer=verdict.answer)
        return verdict

    def _part(self, target: Target, found: Claims, hint: bool, strict: bool) -> Verdict:
        label, wrt = self.lesson.label(target), " ".join(by.name for by in target)
        own = self.lesson.network.marks.get(target[0].name)
        definitions = {name: text for name, text in found.definitions.items() if name != own}
        answers = Answers(self.lesson, target, definitions)
        offered = [self._offer(answers, text, hint, strict) for text in found.given.get(target, ())]
        if len({verdict.correct for verdict in offered}) > 1:
            note = "Several answers are given, and not all of them are right."
            offered = [replace(v, notes=[*v.notes, note]) for v in offered if not v.correct]
        if offered:
            verdict = offered[0]
        elif found.given or not found.instead:
            finding = Finding("missing-part", "Give each part that is asked for.")
            verdict = mistaken(wrt, f"{label} is missing.", [finding], hint)
        else:
            reason = f"The answer is given as {found.instead}, but the question asks for {label}."
            says = "Check which derivative is wanted, and how it is written."
            verdict = mistaken(wrt, reason, [Finding("wrong-label", says)], hint)
        solve = partial(self._right, target) if verdict.correct is False and not hint else None
        return replace(verdict, wrt=wrt, label=label, solve=solve)

    def _offer(self, answers: Answers, written: str, hint: bool, strict: bool) -> Verdict:
        """One right reading is enough."""
        judged = []
        for reading in _readings(answers, written, strict):
            try:
                judged.append((self._verdict(answers, reading, hint), reading))
            except TooMany as cause:
                judged.append((Verdict("", None, f"It cannot be judged: {cause}"), reading))
            if judged[-1][0].correct:
                break
        verdict, reading = min(judged, key=lambda e: (_RANKS[e[0].correct], not e[1].array))
        array, notes = reading.array, [reading.guess] * bool(reading.guess)
        if verdict.correct is False and not (array and answers.strangers(array)):
            findings = Diagnosis(self._solution, answers, reading, self._trials).findings()
            findings += map(Finding, verdict.mistakes, verdict.explanations)
            named = mistaken("", verdict.reason, findings, hint)
            verdict = replace(named, counterexample=verdict.counterexample)
        for layer, mark in self.lesson.network.marks.items():
            if array and mark in leaves(array.node) and mark in answers.marks:
                notes.append(f"{mark} was taken to be {self.lesson.label((By(layer),))}.")
        return replace(verdict, answer=clip(" ".join(written.split()), 400), notes=notes)

    def _verdict(self, answers: Answers, reading: Reading, hint: bool) -> Verdict:
        lesson, target, array = self.lesson, answers.target, reading.array
        if not self._trials:
            return Verdict(
                "", None, "It cannot be judged: no point was found where the formula is real."
            )
        if not array:
            cause = for_a_student(SymgdError(reading.cause))
            return _misshapen(cause[:1].upper() + cause[1:])
        if strangers := answers.strangers(array):
            says = f"The formula has nothing called {strangers[0]}."
            return Verdict(
                "",
                False,
                "It has a name that is not given.",
                mistakes=["unknown-name"],
                explanations=[says],
            )
        truth = self._solution.tidied(target) if lesson.point else lesson.network.slope(target)
        if array.node is ZERO and not array.axes:
            array = Array(ZERO, truth.axes)
        pairs = [(trial.elements(array), trial.elements(truth)) for trial in self._trials]
        fitted = [_fitted(yours, right, array) for yours, right in pairs]
        if any(yours is None for yours in fitted):
            own = lesson.described(tuple(filter(None, map(length_of, array.axes))), array.row)
            reason = (
                f"Yours is {own}, and {lesson.label(target)} is {lesson.described(answers.shape)}."
            )
            return _misshapen(reason)
        agreed = []
        for trial, yours, (_, right) in zip(self._trials, fitted, pairs, strict=True):
            if not trial.free and is_on_kink(trial.root, trial.sample(0)):
                return Verdict("", None, "It cannot be judged: the point is on a kink.")
            found = trial.compare(yours, right)
            if isinstance(found, Witness):
                if not trial.free and _is_rounded(reading.typed.body, trial, yours, right):
                    return Verdict("", True, "It is the value at that point, rounded.")
                return self._refuted(found, yours, right, hint)
            agreed += [trial] * found
        if len(agreed) < len(self._trials):
            return Verdict("", None, "It cannot be judged: its values could not be worked out.")
        if not agreed[0].free:
            return Verdict("", True, "It is the value at that point.")
        sizes = f", at {len(agreed)} choices of the sizes" * (len(agreed) > 1)
        count = sum(trial.count for trial in agreed)
        return Verdict(
            "", True, f"It agrees at {count} points{sizes}: this rests on sampling, not proof."
        )

    def _refuted(self, found: Witness, yours: Any, right: Any, hint: bool) -> Verdict:
        trial = found.trial
        for digits in (1, 2, 3, 6) if not self.lesson.assumed.kinds else ():
            point = {
                name: Fraction(f"{float(x):.{digits}g}") for name, x in found.sample.point.items()
            }
            short = trial.at(sample := Sample(point), yours, right)
            if isinstance(short, Witness) and not is_on_kink(trial.root, sample):
                found = short
                break
        origin, point = self.formula.origin, found.sample.point

        def value(nodes: Any) -> str:
            if isinstance(nodes, Node):
                return decimal(point[nodes.value])
            return f"[{', '.join(map(value, nodes))}]"

        given = [f"{name} = {value(trial.elements.named(name)[()])}" for name in trial.free]
        sizes = [f"{n} = {x}" for n, x in trial.sizes.items() if n not in self.lesson.sizes]
        at = ", ".join(
            given
            if sum(map(len, given)) < 200
            else sizes and ["one point with " + ", ".join(sizes)] or ["one point"]
        )
        place = element_name("", [k + origin for k in found.place])
        start = f"At {at}, " * bool(given) + f"element {place} of " * bool(place) + "yours is"
        if isinstance(found.yours, NoValue):
            reason = f"{start} not a real number, or reaches outside an array."
        elif hint:
            reason = f"{start} {simple(found.yours)}, which is not right."
        else:
            reason = "{} {}, and should be {}.".format(start, *contrasted(found.yours, found.truth))
        counterexample: dict[str, Any] = {
            name: float(x) for name, x in (dict(trial.sizes) | point).items()
        }
        return Verdict("", False, reason[0].upper() + reason[1:], counterexample=counterexample)

    def _right(self, target: Target) -> str | None:
        try:
            trial = self._trials[0]
            if trial.free or not self.lesson.point:
                return self._solution.writer.text(self._solution.answer(target).whole)
            from symgd.teach.matrices.values import Values, shown

            return shown(Values(self.lesson).floats(self._solution.tidied(target)))
        except (SymgdError, IndexError):
            return None


def _readings(answers: Answers, written: str, strict: bool) -> list[Reading]:
    try:
        return answers.readings(written, strict)
    except SymgdError as error:
        raise SymgdError(f"{clip(written)} cannot be read: {for_a_student(error)}") from None


def _misshapen(reason: str) -> Verdict:
    says = "Write down the shape of each factor, and check that they fit."
    return Verdict("", False, reason, mistakes=["shape"], explanations=[says])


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
