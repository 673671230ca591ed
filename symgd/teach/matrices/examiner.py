"""Judging answers that are vectors, matrices or sums."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from symgd.errors import SymgdError
from symgd.formula.graph import Node
from symgd.teach.judging.comparing import mistaken
from symgd.teach.judging.slips import Finding
from symgd.teach.judging.verdict import Verdict, joined
from symgd.teach.matrices.answers import Answers
from symgd.teach.matrices.claims import Claims, claims, names
from symgd.teach.matrices.elements import Beyond
from symgd.teach.matrices.lesson import Lesson
from symgd.teach.matrices.part import Part, readings, undecided
from symgd.teach.matrices.slopes import Target
from symgd.teach.matrices.solution import Solution
from symgd.teach.matrices.trials import Trial, trials
from symgd.teach.matrices.values import Values, shown


class ArrayExaminer:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.formula = lesson, lesson.formula

    @cached_property
    def _solution(self) -> Solution:
        return Solution(self.lesson)

    @cached_property
    def _trials(self) -> list[Trial]:
        found = [*trials(self.lesson, self.lesson.network)]
        if not found:
            raise Beyond("no point was found where the formula is real.")
        return found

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
            readings(Answers(self.lesson, target, found.definitions), texts[-1], False)
        return []

    def judge(
        self, answer: Any, hint: bool = False, strict: bool = False, fixed: bool = False
    ) -> Verdict:
        """With `fixed`, as in a class's marks, an answer's label cannot choose the question."""
        lesson = self.lesson
        if callable(answer) and not hasattr(answer, "free_symbols"):
            from symgd.teach.matrices.code import Code

            code = Code(answer, lesson)
            return joined(
                [self._signed(t, hint, partial(self._coded, code)) for t in lesson.targets]
            )
        found = claims(lesson, answer)
        given = {names(target): target for target in found.given}
        asked = [  # A block of a Hessian may be given as its mirror.
            given.get(names(target)) or given.get(names(target)[::-1], target)
            for target in lesson.targets
        ]
        chosen = found.given if given and not (lesson.wrt or lesson.ask) else dict.fromkeys(asked)
        part = partial(self._part, found, strict)
        verdict = joined([self._signed(target, hint, part) for target in chosen])
        if fixed and verdict.correct and not {*asked} <= {*found.given}:
            own, wanted = ", ".join(map(lesson.label, found.given)), ", ".join(self.asked)
            reason = f"It is right as {own}, but the question seems to ask for {wanted}."
            return Verdict(verdict.wrt, None, reason, label=verdict.label, answer=verdict.answer)
        return verdict

    def _signed(
        self, target: Target, hint: bool, judge: Callable[[Target, bool], Verdict]
    ) -> Verdict:
        try:
            verdict = judge(target, hint)
        except Beyond as cause:
            verdict = undecided(cause)
        solve = partial(self._right, target) if verdict.correct is False and not hint else None
        wrt = " ".join(by.name for by in target)
        return replace(verdict, wrt=wrt, label=self.lesson.label(target), solve=solve)

    def _coded(self, code: Any, target: Target, hint: bool) -> Verdict:
        verdict: Verdict = code.judge(target, self._trials, hint)
        return verdict

    def _part(self, found: Claims, strict: bool, target: Target, hint: bool) -> Verdict:
        label = self.lesson.label(target)
        if not found.given:
            reason = f"The answer is given as {found.instead}, but the question asks for {label}."
            says = "Check which derivative is wanted, and how it is written."
            return mistaken("", reason, [Finding("wrong-label", says)], hint)
        if target not in found.given:
            finding = Finding("missing-part", "Give each part that is asked for.")
            return mistaken("", f"{label} is missing.", [finding], hint)
        answers = Answers(self.lesson, target, found.definitions)
        part = Part(self._solution, answers, self._trials, hint)
        offered = [part.judge(written, strict) for written in found.given[target]]
        if len({verdict.correct for verdict in offered}) > 1:
            note = "Several answers are given, and not all of them are right."
            offered = [replace(v, notes=[*v.notes, note]) for v in offered if not v.correct]
        return offered[0]

    def _right(self, target: Target) -> str | None:
        solution, lesson = self._solution, self.lesson
        try:
            if {*lesson.formula.variables} <= {*lesson.point}:
                return shown(Values(lesson).floats(solution.tidied(target)))
            return solution.writer.text(solution.answer(target).whole)
        except SymgdError:
            return None
