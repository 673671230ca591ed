"""Finding the first line of a student's working that is not true."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from symgd.errors import SymgdError
from symgd.formula.graph import Node
from symgd.read.source import clip
from symgd.teach.arithmetic.evaluate import NoValue
from symgd.teach.arithmetic.intervals import Sample, apart
from symgd.teach.judging.scope import Scope
from symgd.teach.typed.statements import Sheet, Side, Statement
from symgd.teach.working.setting import arguments
from symgd.teach.working.textbook import names_in

_MOST_SIDES = 40


def first_slip(
    sheet: Sheet, scope: Scope, samples: Sequence[Sample], finish: Callable[[Node], Node]
) -> str:
    """A sentence that points at it. What cannot be read or worked out is given the benefit."""
    if not 2 < sum(len(each.sides) for each in sheet.statements) <= _MOST_SIDES or not samples:
        return ""
    last = sheet.last
    several = len({side.line for each in sheet.statements for side in each.sides}) > 1
    known = {*samples[0].point, *(name.value for name in samples[0].fixed)}
    for statement in sheet.statements:
        if statement.label and not statement.derivative and statement is not last:
            continue  # f and g often name the factors of a product.
        if statement.condition or statement.at or _is_renamed(statement, sheet, last):
            continue
        sides = [side for side in statement.sides if not side.rounded]
        meanings = [[finish(g) for g in _meanings(statement, side, scope)] for side in sides]
        meanings = [[g for g in graphs if known.issuperset(names_in([g]))] for graphs in meanings]
        pairs = [(side, graphs) for side, graphs in zip(sides, meanings, strict=True) if graphs]
        for (_, before), (side, after) in pairwise(pairs):
            if all(_differ(a, b, samples) for a in before for b in after):
                place = f"in line {side.line}, at" if several else "at"
                return f"The working first goes wrong {place} = {clip(side.text)}."
    return ""


def _is_renamed(statement: Statement, sheet: Sheet, last: Statement) -> bool:
    """Is it about an f that an earlier line has given a meaning of its own, beside a g?"""
    own = {each.label.name for each in sheet.statements if each.label and not each.derivative}
    about = statement.label.name if statement.label else ""
    return len(own) > 1 and about in own and statement is not last


def _meanings(statement: Statement, side: Side, scope: Scope) -> list[Node]:
    try:
        if side is not statement.sides[0] or not statement.is_named:
            return [each.graph for each in scope.readings(side.text)]
        label = statement.derivative
        return [scope.value(label)] if label and label.by and not arguments(label) else []
    except SymgdError:
        return []


def _differ(a: Node, b: Node, samples: Sequence[Sample]) -> bool:
    values = ((sample.value(a), sample.value(b)) for sample in samples)
    return any(
        not isinstance(p, NoValue) and not isinstance(q, NoValue) and apart(p, q) for p, q in values
    )
