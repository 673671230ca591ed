"""Mark iterates. Each is held to the true one, and then to the student's own last point."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from symgd.errors import SymgdError
from symgd.formula.graph import Node
from symgd.formula.text import reading
from symgd.teach.arithmetic.evaluate import NoValue
from symgd.teach.iterates.answer import Iterate, read_iterates
from symgd.teach.iterates.numbers import agrees, finest
from symgd.teach.iterates.question import Path, Question
from symgd.teach.iterates.rules import Vector
from symgd.teach.judging.verdict import Verdict, joined
from symgd.wording import number


@dataclass(frozen=True, repr=False)
class Follows(Verdict):
    """On an iterate that is right only from the student's own last point."""

    @property
    def verdict(self) -> str:
        return "follows"


class Examiner:
    def __init__(self, question: Question) -> None:
        self.question, self.formula = question, question.formula
        self.shown, self.asked = reading(self.formula), ["the iterates"]

    def read(self, answer: Any) -> list[Node]:
        """Raises SymgdError if it cannot be read."""
        self._iterates(answer)
        return []

    def _iterates(self, answer: Any) -> dict[int, Iterate]:
        """By their number of steps from the start."""
        question = self.question
        if not isinstance(answer, str):
            if not np.iterable(answer):
                raise SymgdError(
                    "with a start, the answer is iterates: a text, or a list of points."
                )
            answer = "\n".join(f"({', '.join(map(str, np.ravel(each)))})" for each in answer)
        first, *rest = given = read_iterates(answer, question.order)
        opening, shift, k, found = _Claim(question, first, 0), 0, 0, {}
        # The start may be written out, as x0, as x1 or with no label.
        may_be = first.k in (None, 1) and rest and not opening.shows(question.true(1))
        if (first.k == 0 or may_be) and opening.shows(question.start):
            shift, given = first.k or 0, rest
        if given and len(given) < question.steps and all(each.k is None for each in given):
            k = self._left_out(given)
        for each in given:
            if each.final:  # It is the last that was asked for, or else repeats or follows theirs.
                k = question.steps or k + (
                    not k or not _Claim(question, each, 0).shows(question.true(k))
                )
            else:
                k = k + 1 if each.k is None else each.k - shift
            found[max(k, 0)] = each
        if not found:
            raise SymgdError("The answer gives only the start. Go on to the next point.")
        return dict(sorted(found.items()))

    def _left_out(self, given: list[Iterate]) -> int:
        """How many steps come before too few iterates with no numbers, which may be the last."""
        question, count = self.question, len(given)
        last = _Claim(question, given[-1], 0)
        early, end = question.true(count), question.true(question.steps)
        if last.equals(end) or (not last.equals(early) and last.shows(end)):
            return question.steps - count
        return question.steps - 1 if count == 1 and not last.shows(early) else 0

    @np.errstate(all="ignore")
    def judge(
        self, answer: Any, hint: bool = False, strict: bool = False, fixed: bool = False
    ) -> Verdict:
        question, given = self.question, self._iterates(answer)
        places = finest([n for each in given.values() for n in each.numbers])
        parts: list[Verdict] = []
        own: Path | None = question.begun
        for k, each in given.items():
            claim = _Claim(question, each, places)
            parts.append(claim.verdict(k, own, not parts or bool(parts[-1]), hint))
            try:
                own = own and question.extended(own, k)
                own = own and Path([*own.points[:k], claim.x], own.kept)
            except NoValue:  # No step can be taken from one of their points.
                own = None
        if max(given) < (last := question.steps):
            label, says = f"x{last}", f"The answer stops after {max(given)} of {last} steps."
            parts.append(Verdict(label, False, says, label=label))
        whole = joined(parts)
        return whole if whole.parts else replace(whole, parts=parts)


class _Claim:
    """One iterate as the student gives it. `places` is how they round elsewhere in the answer."""

    def __init__(self, question: Question, given: Iterate, places: int) -> None:
        self.question, self.given = question, given
        self.places = finest(given.numbers) or places
        self.numbers = [given.numbers[given.names.index(name)] for name in question.names]
        self.x = np.array([each.value for each in self.numbers])

    def _agreeing(self, x: Vector) -> list[bool]:
        scale = max(np.abs(self.question.start).max(), np.abs(x).max())
        pairs = zip(self.numbers, x.clip(*self.question.box).tolist(), strict=True)
        return [agrees(*pair, self.places, scale) for pair in pairs]

    def shows(self, x: Vector) -> bool:
        """Is it this point, to the digits that are given?"""
        return bool(np.isfinite(x).all()) and all(self._agreeing(x))

    def equals(self, x: Vector) -> bool:
        slack = 1e-13 * np.abs(self.question.start).max()
        return np.allclose(self.x, x.clip(*self.question.box), 1e-9, slack)

    def _ends(self, k: int, own: Path) -> Iterator[tuple[str, Vector]]:
        """What is right from their own path. Any iterates that they left out may be rounded."""
        for rounding in (0, self.places)[: 1 + (len(own.points) < k)]:
            with suppress(NoValue):
                path = self.question.extended(own, k - 1, rounding)
                step = self.question.step(path)
                yield "", self.question.extended(path, k).points[k]
                yield from step.roughly(self.places) if step else ()

    def _slips(self, k: int, own: Path) -> Iterator[tuple[str, str, Vector]]:
        with suppress(NoValue):
            if step := self.question.step(self.question.extended(own, k - 1)):
                yield from (slip for slip in step.wrongly() if self.shows(slip[2]))

    def verdict(self, k: int, own: Path | None, on_track: bool, hint: bool) -> Verdict:
        label, true = self.given.label or f"x{k}", self.question.true(k)
        said: dict[str, Any] = {"label": label, "answer": self.given.text}
        if self.equals(true):
            return Verdict(label, True, "It is exact.", True, **said)
        ends, slips = ([*self._ends(k, own)], [*self._slips(k, own)]) if own and k else ([], [])
        coarse = max(each.figures for each in self.numbers) < 3
        hidden = bool(own and k and coarse and self.equals(own.points[-1]))  # the whole step is
        slip = next((name for name, _, end in slips if self.equals(end)), "")
        shown = "" if hint else f" The true {label} is {self._point(true)}."
        for note, end in (("It is right to the digits given.", true), *ends):
            right, rounded = on_track or end is true, not self.equals(end)
            if rounded and (hidden or not self.shows(end) or (slip and not right)):
                continue
            if not right:
                return Follows(
                    label, False, f"It is right from your own last point.{shown}", **said
                )
            doubt = f"A slip ({slip}) gives these digits too. Give more, to leave no doubt."
            if rounded and slip and coarse:
                return Verdict(label, None, f"It may be right, rounded. {doubt}", **said)
            said["notes"] = [doubt] * bool(rounded and slip)
            return Verdict(label, True, note or "It is right, given earlier rounding.", **said)
        if ends and not on_track and not hint:
            shown += f" From your last point it would be {self._point(ends[0][1])}."
        named: dict[str, str] = {}
        for name, says, _ in sorted(slips, key=lambda slip: not self.equals(slip[2])):
            named.setdefault(name, says)
        reason = self._fault(ends[0][1] if ends else true) if k else "This is not the start."
        explanations = list(named.values())
        return Verdict(label, False, reason + shown, False, None, [*named], explanations, **said)

    def _fault(self, end: Vector) -> str:
        pairs = zip(self.question.names, self._agreeing(end), strict=True)
        if not (wrong := [name for name, is_right in pairs if not is_right]):
            return "There are too few digits to show that the step is right."
        if len(wrong) < len(end):
            return f"The step is wrong only in {', '.join(wrong[:6])}."
        return "The step does not lead here."

    def _point(self, x: Vector) -> str:
        """In the student's own order."""
        x = x[[self.question.names.index(name) for name in self.given.names]]
        tidy = np.where(np.abs(x) < 1e-13 * np.abs(x).max(), 0.0, x)
        return number(tidy[0]) if len(x) == 1 else f"({', '.join(map(number, tidy))})"
