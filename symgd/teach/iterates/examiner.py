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
        first, *rest = given = read_iterates(answer, question.names)
        opening, shift, k, found = _Claim(question, first, 0), 0, 0, {}
        # The start may be written out, as x0, as x1 or with no label.
        may_be = first.k in (None, 1) and rest and not opening.shows(question.true(1))
        if (first.k == 0 or may_be) and opening.shows(question.start):
            shift, given = first.k or 0, rest
        for each in given:
            k = k + 1 if each.k is None else each.k - shift
            found[max(k, 0)] = each
        if not found:
            raise SymgdError("The answer gives only the start. Go on to the next point.")
        return dict(sorted(found.items()))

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
        self.x = np.array([each.value for each in given.numbers])

    def _agreeing(self, x: Vector) -> list[bool]:
        scale = max(np.abs(self.question.start).max(), np.abs(x).max())
        pairs = zip(self.given.numbers, x.clip(*self.question.box).tolist(), strict=True)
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
        # Rounding earns nothing where a slip gives these very digits, or it hides the whole step.
        coarse = max(each.figures for each in self.given.numbers) < 3
        doubtful = any(self.equals(end) for _, _, end in slips) or bool(
            own and k and coarse and self.equals(own.points[-1])
        )

        def earns(end: Vector) -> bool:
            return self.equals(end) or (self.shows(end) and not doubtful)

        if earns(true):
            return Verdict(label, True, "It is right to the digits given.", **said)
        shown = "" if hint else f" The true {label} is {_point(true)}."
        for note in (note for note, end in ends if earns(end)):
            if on_track:
                return Verdict(label, True, note or "It is right, given earlier rounding.", **said)
            return Follows(label, False, f"It is right from your own last point.{shown}", **said)
        if ends and not on_track and not hint:
            shown += f" From your last point it would be {_point(ends[0][1])}."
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


def _point(x: Vector) -> str:
    tidy = np.where(np.abs(x) < 1e-13 * np.abs(x).max(), 0.0, x)
    return number(tidy[0]) if len(x) == 1 else f"({', '.join(map(number, tidy))})"
