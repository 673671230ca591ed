"""Which derivatives an answer gives, and whether they are the ones that were asked for."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from numbers import Real
from typing import Any, NamedTuple

from symgd.errors import SymgdError
from symgd.read.declared import name_of
from symgd.teach.judging.places import is_at, is_general
from symgd.teach.typed.statements import UNDEFINED, Sheet, Statement
from symgd.teach.typed.vectors import parts_of
from symgd.teach.working.exercise import Curve, Exercise, Target
from symgd.teach.working.notation import Label
from symgd.teach.working.setting import arguments, placed, turned

Covers = list[list[Target] | None]  # what each statement's label stands for, if it has one


class Claims(NamedTuple):
    exercise: Exercise  # with the point that a label names
    targets: list[Target]
    given: Mapping[Target, list[Any]]  # the formulas offered for each. All have to be right.
    instead: str = ""  # the label of what was given, where nothing that was asked for is


def listed(exercise: Exercise, answer: Any) -> Claims:
    """Of an answer that is no text: a number, a sympy expression, or a list or mapping of parts."""
    targets = exercise.targets()
    if isinstance(answer, Mapping):
        by_name: dict[tuple[str, ...], Any] = {
            (name_of(key),): part for key, part in answer.items()
        }
        if set(by_name) != {target.by for target in targets}:
            names = ", ".join(target.by[0] for target in targets[:12])
            raise SymgdError(f"the answer should have one entry for each of {names}.")
        answer = [by_name[target.by] for target in targets]
    parts = _flat(answer)
    _check_count(len(parts), targets)
    return Claims(exercise, targets, {t: [part] for t, part in zip(targets, parts, strict=True)})


def _flat(answer: Any) -> list[Any]:
    if not isinstance(answer, str | bytes) and hasattr(answer, "__len__"):
        return [part for item in answer for part in _flat(item)]
    return [
        str(answer) if isinstance(answer, Real) and not hasattr(answer, "free_symbols") else answer
    ]


def _check_count(count: int, targets: list[Target]) -> None:
    if count != len(targets):
        if len(targets) == 1:
            raise SymgdError(f"the answer has {count} parts. Give one, for {targets[0].label}.")
        raise SymgdError(
            f"the question has {len(targets)} parts, {', '.join(t.label for t in targets[:12])}, "
            f"and the answer has {count}. List them all in brackets, or label each."
        )


def claims(exercise: Exercise, sheet: Sheet) -> Claims:
    """Where the question does not say which derivative it wants, the answer's label does."""
    answers, last = sheet.answers, sheet.last
    labels: list[Label | None] = []
    for each in answers:
        label = each.label if sheet.is_a_value(each.label) else each.derivative
        if label and (sheet.is_about_a_part(label) or (label.operand and exercise.ask)):
            label = None
        if label and (label.kind == "jacobian" or label.grid) and len(exercise.outputs) > 1:
            label = label._replace(kind=_jacobian_kind(exercise, each))
        labels.append(label or (labels[-1] if labels and each.rival else None))
    if not exercise.ask and (final := next(filter(None, reversed(labels)), None)):
        exercise = _following(exercise, final)
    covers = [_covered(exercise, label) if label else None for label in labels]
    targets = _wanted(exercise, answers, covers)
    values = _values(exercise, answers, covers)
    offers = {
        target: list(_offers(target, targets, *values, exercise))
        or list(_offers(target, targets, answers, covers, exercise))
        for target in targets
    }
    given = {target: texts for target, texts in offers.items() if texts}
    labelled = next((each for each in reversed(answers) if each.derivative), last)
    return Claims(exercise, targets, given, "" if given else labelled.sides[0].text)


def _jacobian_kind(exercise: Exercise, statement: Statement) -> str:
    """J and ∂(u,v)/∂(x,y) name both the matrix and its determinant."""
    parts = parts_of(statement.result.text, len(exercise.outputs) ** 2, exercise.letters)
    return "jacobian" if parts[1:] else "determinant"


def _values(
    exercise: Exercise, answers: list[Statement], covers: Covers
) -> tuple[list[Statement], Covers]:
    """Where a value is asked for and given, a formula is working, and no second answer."""
    general = [k for k, each in enumerate(answers) if is_general(exercise, each)]
    if not general or (answers[-1].rival and general[-1] == len(answers) - 1):
        return [], []
    kept = [k for k, own in enumerate(covers) if k > general[-1] or (own and k not in general)]
    return [answers[k] for k in kept], [covers[k] for k in kept]


def _offers(
    target: Target,
    targets: list[Target],
    answers: list[Statement],
    covers: Covers,
    exercise: Exercise,
) -> Iterator[str]:
    """The last formula for one target, and any that are given as alternatives to it."""
    needed = True  # whether a statement without a label counts
    for k in reversed(range(len(answers))):
        own = targets if covers[k] is None and needed else covers[k] or []
        alike = [target] if target in own else [t for t in own if t.unordered == target.unordered]
        needed = False
        if alike:
            parts, whole = _parts(answers[: k + 1], own, exercise)
            yield parts[own.index(alike[0])]
            needed = answers[k].rival and whole
            if not needed:
                return


@lru_cache(256)
def _following(exercise: Exercise, label: Label) -> Exercise:
    """The question as the label puts it."""
    exercise = turned(exercise, label)
    with suppress(SymgdError):
        return exercise if exercise.point else placed(exercise, arguments(label))
    return exercise


def _covered(exercise: Exercise, label: Label) -> list[Target]:
    """What a label stands for: nothing, if it makes no sense here or names another point."""
    if not (label.by or label.kind):  # It is the function's own value.
        return []
    try:
        if (at := arguments(label)) and not is_at(exercise, at):
            return []
        [asked, *others] = exercise.targets()
        in_one = not others and len(set(asked.by)) == len(exercise.outputs) == 1
        if in_one and label.by == ("",) * len(asked.by) and not label.at:
            return [asked]  # A prime goes by the variable that the question does.
        return exercise.targets(label)
    except SymgdError:
        return []


def _wanted(exercise: Exercise, answers: list[Statement], covers: Covers) -> list[Target]:
    """The derivatives on the last line, and those of the same order on the lines before it."""
    said = [
        (each.result.line, own)
        for each, own in zip(answers, covers, strict=True)
        if own is not None
    ]
    if (
        not said
        and len(parts_of(answers[-1].result.text, 1, exercise.letters)) == len(answers) == 1
    ):
        return exercise.usual
    if exercise.ask and exercise.ask.kind == "determinant" and not exercise.ask.grid:
        stated = [own for _, own in said if own and own[0].kind == "determinant"]
        return stated[-1] if stated else exercise.targets()  # The answer may state its order.
    if exercise.ask or exercise.direction or not said or not said[-1][1]:
        return exercise.targets()
    line, [final, *_] = said[-1]
    if exercise.wrt and (len(final.by) == 1 or not set(final.by) <= set(exercise.wrt)):
        return exercise.targets()
    alike = type(exercise) is Exercise
    targets = [
        target
        for number, own in said
        for target in own
        if number == line
        or (
            len(target.by) == len(final.by)
            and target.kind == final.kind
            and (alike or (target.name == final.name and not isinstance(exercise, Curve)))
        )
    ]
    order = {target: k for k, target in enumerate(exercise.targets(Label(final.name)))}
    return sorted(dict.fromkeys(targets), key=lambda target: order.get(target, len(order)))


def _parts(
    answers: list[Statement], own: list[Target], exercise: Exercise
) -> tuple[list[str], bool]:
    """Those of the last statement, and whether it holds them all. Or each has a line of its own."""
    last = answers[-1]
    if last.altered:
        raise SymgdError(
            f'"{last.altered}" changes the formula beside it. Write the answer in symbols.'
        )
    if re.fullmatch(r"[fy]\w{1,2}", last.defines):
        raise SymgdError(f"it is not clear which derivative {last.sides[0].text} is.")
    if not last.is_named and len(last.sides) > 1 and _is_unsolved(last.sides[0].text, exercise):
        raise SymgdError(f"the last line is an equation. Solve it for {own[0].label}.")
    if last.result.text == UNDEFINED:
        return [UNDEFINED] * len(own), True
    parts = parts_of(last.result.text, len(own), exercise.letters)
    if len(parts) != len(own) > 1:
        bare = list(takewhile(lambda each: not each.is_named, reversed(answers)))
        rows = answers[-len(bare) - (len(bare) < len(answers)) :]
        for start in range(len(rows) - 1):
            texts = "; ".join(row.result.text for row in rows[start:])
            if len(joined := parts_of(f"[{texts}]", len(own), exercise.letters)) == len(own):
                return joined, False
    _check_count(len(parts), own)
    return parts, True


def _is_unsolved(left: str, exercise: Exercise) -> bool:
    """As 2y y' = -2x is, or any other that is not plainly a rule such as f'g + fg'."""
    functions = [name for name in {*exercise.outputs, "y", "f"} if name not in exercise.letters]
    own = "|".join(map(re.escape, {*exercise.outputs, *functions}))
    mention = rf"''|d\^?[2-9²³]|(?:{own})(?:'|_[a-z{{])|d[\^\d²]*(?:{own})\s*/"
    mention += "".join(rf"|(?<![a-z\\]){re.escape(name)}(?![a-z])" for name in functions)
    return bool(re.search(mention, left)) and not re.search(r"g'|d[uv]", left)
