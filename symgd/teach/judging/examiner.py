"""Judging answers to one question, in whatever form they come."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from symgd.errors import SymgdError
from symgd.formula.graph import Node
from symgd.teach.judging.claims import Claims, claims, listed
from symgd.teach.judging.lines import first_slip
from symgd.teach.judging.part import part
from symgd.teach.judging.places import is_general, located
from symgd.teach.judging.scope import Scope
from symgd.teach.judging.verdict import Verdict, joined
from symgd.teach.typed.sheet import read_sheet
from symgd.teach.typed.statements import UNDEFINED, Sheet
from symgd.teach.working.exercise import Exercise
from symgd.teach.working.setting import arguments
from symgd.teach.working.values import point_of


class Examiner:
    def __init__(self, exercise: Exercise) -> None:
        self.exercise, self.formula = exercise, exercise.formula
        self.letters = (*exercise.letters, *exercise.formula.steps.values())
        if exercise.point:
            point_of(exercise)
        if exercise.ask or exercise.direction:
            exercise.targets()

    @property
    def shown(self) -> str:
        """The question, as it was read."""
        return self.exercise.reading()

    @property
    def asked(self) -> list[str]:
        """The label of each thing to find."""
        return [target.label for target in self.exercise.targets()]

    def judge(
        self, answer: Any, hint: bool = False, strict: bool = False, fixed: bool = False
    ) -> Verdict:
        """With `fixed`, as in a class's marks, an answer's label cannot choose the question."""
        if callable(answer) and not hasattr(answer, "free_symbols"):
            return self._code(answer, hint)
        if not isinstance(answer, str):
            return _judged(listed(self.exercise, answer), Sheet(), hint, strict)
        exercise, sheet = self.exercise, self._sheet(answer)
        found = claims(exercise, sheet)
        verdict = _judged(found, sheet, hint, strict)
        if verdict.correct and found.exercise.point != exercise.point:  # f'(x) = 2x, so f'(3) = 6
            general = [s for s in sheet.statements if not (s.label and arguments(s.label))]
            rest = replace(sheet, statements=general)
            formulas = (
                e
                for e in rest.answers
                if not (e.is_named or e.aside) and is_general(found.exercise, e)
            )
            if any(each.derivative for each in rest.answers) or any(formulas):
                found = claims(exercise, rest)
                verdict = _judged(found, rest, hint, strict)
        return self._held_to_question(found, verdict) if fixed else verdict

    def read(self, answer: str) -> list[Node]:
        """The likeliest reading of each part, or none if that would give a derivative away."""
        sheet = self._sheet(answer)
        found = claims(self.exercise, sheet)
        scopes = [
            (Scope(found.exercise, sheet.definitions, len(target.by)), texts[0])
            for target, texts in found.given.items()
            if texts[0] != UNDEFINED
        ]
        graphs = [scope.readings(text)[0].graph for scope, text in scopes]
        return [] if any(scope.has_solved for scope, _ in scopes) else graphs

    def _sheet(self, answer: str) -> Sheet:
        exercise = self.exercise
        names = dict.fromkeys([exercise.name if exercise.ask else "f", *exercise.outputs])
        return located(exercise, read_sheet(answer, self.letters, names))

    def _held_to_question(self, found: Claims, verdict: Verdict) -> Verdict:
        """What is true, but is not plainly what was asked for, is left to the teacher."""
        exercise = self.exercise
        asked = exercise.usual
        if found.exercise is exercise and set(asked) <= set(found.targets):
            return verdict
        if not verdict.correct or exercise.ask:
            return verdict
        given, wanted = (", ".join(t.label for t in ts[:6]) for ts in (found.targets, asked))
        where = " at a point" * (found.exercise.point != exercise.point)
        reason = f"It is right as {given}{where}, but the question seems to ask for {wanted}."
        return Verdict(verdict.wrt, None, reason, label=verdict.label, answer=verdict.answer)

    def _code(self, function: Callable[..., Any], hint: bool) -> Verdict:
        from symgd.teach.judging.code import Code

        exercise = self.exercise
        if (
            type(exercise) is not Exercise
            or len(exercise.outputs) > 1
            or exercise.ask
            or exercise.point
            or exercise.direction
        ):
            raise SymgdError("code is checked only as the gradient of one function.")
        parts = [part(exercise, target) for target in exercise.targets()]
        code = Code(function, exercise.formula.variables, [each.question(()) for each in parts])
        return joined(
            [each.coded(answer, hint) for each, answer in zip(parts, code.answers(), strict=True)]
        )


def _judged(found: Claims, sheet: Sheet, hint: bool, strict: bool) -> Verdict:
    exercise = found.exercise
    parts = [part(exercise, target) for target in found.targets]
    verdicts = []
    for each in parts:
        scope = Scope(exercise, sheet.definitions, len(each.target.by))
        offered = [
            each.denied(hint)
            if typed == UNDEFINED
            else each.judge(typed, scope.readings(typed, strict), hint, sheet.measured)
            for typed in found.given.get(each.target, ())
        ]
        if len({verdict.correct for verdict in offered}) > 1:
            note = "Several answers are given, and not all of them are right."
            offered = [replace(v, notes=[*v.notes, note]) for v in offered if not v.correct]
        verdicts.append(offered[0] if offered else each.missing(found.instead, hint))
    verdict = joined(verdicts)
    if verdict.correct and sheet.statements and (last := sheet.last).label and not last.derivative:
        note = f"{last.sides[0].text} is the function itself. Label this {parts[0].target.label}."
        verdict = replace(verdict, notes=[*verdict.notes, note])
    if found.given and sum(len(each.sides) for each in sheet.statements) > 2 * len(parts):
        scope = Scope(exercise, sheet.definitions)
        with suppress(SymgdError):
            if slip := first_slip(sheet, scope, parts[0].question(()).inside, parts[0].finished):
                return replace(verdict, notes=[*verdict.notes, slip])
    return verdict
