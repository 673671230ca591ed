"""Holding the points that an answer names to the point of its question."""

import re
from dataclasses import replace

from symgd.errors import SymgdError
from symgd.formula.graph import node
from symgd.formula.text import text
from symgd.teach.typed.places import mentions
from symgd.teach.typed.rounding import is_rounded
from symgd.teach.typed.statements import UNDEFINED, Sheet, Side, Statement
from symgd.teach.working.exercise import Equation, Exercise
from symgd.teach.working.notation import Label
from symgd.teach.working.setting import arguments, placed

# Names for a derivative of each order. MC is a marginal cost.
_USUAL = {1: "v|velocity|m|M[A-Z]+", 2: "a|acceleration"}


def is_at(exercise: Exercise, at: tuple[str, ...]) -> bool:
    """On a curve, y'(3) gives the point by its x alone."""
    if isinstance(exercise, Equation) and len(at) == 1 and "=" not in at[0]:
        at = (f"{exercise.targets()[0].by[0]}={at[0]}",)
    named, known = placed(exercise, at).point, {**exercise.values, **exercise.point}
    return named.keys() <= known.keys() and all(
        not exercise.tidier.form(exercise.with_values(node("sub", x, known[name])))
        or (
            len(typed.rpartition(".")[2]) > 1
            and is_rounded(text(known[name]), typed.rpartition("=")[2])
        )
        for (name, x), typed in zip(named.items(), at, strict=True)
    )


def is_general(exercise: Exercise, statement: Statement) -> bool:
    """Is its result a formula, into which the question's point is still to be put?"""
    return mentions(statement.result.text, exercise.point, exercise.letters)


def located(exercise: Exercise, sheet: Sheet) -> Sheet:
    """With "f'(x) at 3 is 6" as f'(3) = 6. What holds at another point is only a remark."""
    if not any(each.at for each in sheet.statements):
        return sheet
    values = [each for each in sheet.answers if not (each.aside or is_general(exercise, each))]
    order = len(exercise.ask.by) if exercise.ask else 1
    remarks = _other_names(values, order)
    statements = (
        replace(each, aside=True) if each.at and each.defines in remarks else each
        for each in sheet.statements
    )
    return replace(sheet, statements=[_located(exercise, e, bool(values)) for e in statements])


def _other_names(values: list[Statement], order: int) -> set[str]:
    """The student's names that are not the answer's, as v(2) is beside s''(2) or a(2)."""
    own = {each.defines for each in values if each.at and each.defines}
    labelled = any(each.derivative and len(each.derivative.by) in (0, order) for each in values)
    if labelled or (len(own) > 1 and not values[-1].is_named):
        return own
    usual = {name for name in own if re.fullmatch(_USUAL.get(order, ""), name)}
    if len(usual or own) > 1:
        raise SymgdError(f"it is not clear which of {', '.join(sorted(own)[:6])} is the answer.")
    return own - (usual or own)


def _located(exercise: Exercise, each: Statement, valued: bool) -> Statement:
    """`valued` says that the answer has a value besides its remarks."""
    if not arguments(Label(at=each.at)) or (each.label and arguments(each.label)):
        return replace(each, at=())
    try:
        here = is_at(exercise, each.at)
    except SymgdError:  # It is no point in the question's letters.
        return replace(each, at=())
    values = each.sides[each.is_named :]
    subject = each.sides[0].text if each.is_named else "a value"
    named = (
        subject
        if subject.endswith(f"({','.join(each.at)})")
        else f"{subject} at {', '.join(each.at)}"
    )
    moved = replace(
        each,
        sides=[Side(named, each.sides[0].line), *values],
        label=(each.label or Label(by=("",)))._replace(at=each.at),
        defines="",
    )
    if exercise.point and not here:
        return replace(moved, aside=True)
    if exercise.point:
        aside = each.aside and (valued or each.result.text != UNDEFINED)
        return replace(moved if each.label else each, aside=aside)
    if here or any(mentions(side.text, exercise.letters, exercise.letters) for side in values):
        return replace(each, at=())
    return moved if each.label else replace(each, aside=True)
