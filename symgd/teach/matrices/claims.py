"""Which derivatives a typed answer gives, and the student's own names in it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from symgd.errors import SymgdError
from symgd.read import canonical
from symgd.read.source import clip
from symgd.teach.matrices.answers import Answers
from symgd.teach.matrices.labels import read_by, targets_of
from symgd.teach.matrices.lesson import Lesson
from symgd.teach.matrices.question import listed
from symgd.teach.matrices.respelling import words_in
from symgd.teach.matrices.slopes import By, Target
from symgd.teach.typed.sheet import read_sheet
from symgd.teach.typed.statements import Sheet, Statement
from symgd.teach.working.brackets import outside, split, unwrapped
from symgd.teach.working.notation import flattened

_ELEMENT = r"(\\?[^\W\d][^\W_]*)(?:_\{?([a-z](?:,?[a-z])?)\}?|\[([a-z](?:, ?[a-z])?)\])"
_LONGEST = 20_000  # characters
_SPOKEN = (
    r"(?i)\b(?:transpose|sum|mean|average|total|norm|trace|diagonal|outer product) (?:of|over)\b"
    r"(?! (?:the )?(?:squares|two|terms|derivatives))|\b(?:summed|averaged)\b"
)
_IF_SYMMETRIC = r"(?i)(?<=\S)[,; ]+\(?(?:or|which is|=) [^=\n]* (?:if|when) [^=\n]*symmetric\W*$"
_SLOPE = r"(?<![\w\\])d\s*\\?[^\W\d]\w*\s*/\s*d\s*(\\?[^\W\d](?:[^\W_]|_\w|_\{\w+\})*)"


class Claims(NamedTuple):
    given: dict[Target, list[str]]  # the formulas offered for each. All have to be right.
    definitions: Mapping[str, str] = {}
    instead: str = ""  # the label of what was given, where something else was asked for


def names(target: Target) -> tuple[str, ...]:
    return tuple(
        by.name + "".join(f",{p}" for p in by.places if isinstance(p, int)) for by in target
    )


def claims(lesson: Lesson, answer: Any) -> Claims:
    """Where the question does not say which derivatives it wants, the answer's labels do."""
    if isinstance(answer, Mapping):
        answer = "\n".join(
            f"d{lesson.name}/d{name} = {_text(part)}" for name, part in answer.items()
        )
    if len(answer := _text(answer)) > _LONGEST:
        raise SymgdError(f"an answer with arrays has {_LONGEST:,} characters at most.")
    if run := re.search(r"\w{300}", answer):
        raise SymgdError(f"{clip(run[0])} is neither a name nor a number.")
    answer, targets = _in_symbols(answer), lesson.targets
    if not any(outside(answer.strip(), r"(?<![<>!=])=|[:\n]")):
        with suppress(SymgdError):  # Most answers are one formula, with no word to look for.
            given = _shared_out(lesson, targets, answer)
            for target, [written] in given.items():
                answers = Answers(lesson, target)
                if (array := answers.readings(written)[0].array) and answers.strangers(array):
                    raise SymgdError("It may have words.")
            return Claims(given)
    return _from_sheet(lesson, answer)


def _in_symbols(answer: str) -> str:
    """With X^T for "X transpose", and without a remark on what a symmetric matrix would give."""
    if spoken := re.search(_SPOKEN, answer):
        raise SymgdError(
            f'"{spoken[0]}" changes the formula beside it. Write the answer in symbols.'
        )
    answer = re.sub(r"(?i)(?<=[\w)])(?<!\bthe)(?<!\ba)[ -]transposed?\b(?!\(| rule)", "^T", answer)
    return re.sub(_IF_SYMMETRIC, "", answer)


def _text(answer: Any) -> str:
    answer = answer.tolist() if hasattr(answer, "tolist") else answer
    return (
        f"[{', '.join(map(_text, answer))}]"
        if isinstance(answer, list | tuple)
        else _number(answer)
    )


def _number(given: Any) -> str:
    """A float counts as a rounded decimal."""
    return f"{given:.12f}" if isinstance(given, float) and len(repr(given)) > 14 else str(given)


def _shared_out(
    lesson: Lesson, targets: tuple[Target, ...], written: str
) -> dict[Target, list[str]]:
    if len(targets) == 1:
        return {targets[0]: [written]}
    parts = listed(f"[{written}]" if any(outside(written, "[,;]")) else written)
    if isinstance(parts, list) and len(parts) ** 2 == len(targets) and len(targets[0]) == 2:
        parts = [part for row in parts for part in (row if isinstance(row, list) else [row])]
    if not isinstance(parts, list) or len(parts) != len(targets):
        labels = ", ".join(map(lesson.label, targets[:12]))
        raise SymgdError(
            f"the question has {len(targets)} parts, {labels}, and the answer does not. "
            f"Choose one with --wrt, list them all in brackets, or label each."
        )
    return {target: [_text(part)] for target, part in zip(targets, parts, strict=True)}


def _from_sheet(lesson: Lesson, answer: str) -> Claims:
    marks = lesson.network.marks
    letters = (*lesson.formula.variables, *lesson.params, *lesson.size_names, "I")
    sheet = read_sheet(
        "\n".join(map(_with_clause, answer.split("\n"))), letters, (lesson.name, "f", "L", "J")
    )
    elements = {
        _element(found): each.result.text
        for each in sheet.statements
        if each.sides[1:] and (found := re.fullmatch(_ELEMENT, each.sides[0].text))
        if canonical(found[1]) not in letters
    }
    wanted = {names(target): target for target in lesson.targets}
    given: dict[tuple[str, ...], tuple[Target, list[str]]] = {}
    definitions, instead = dict[str, str](), sheet.last.sides[0].text
    for each, covered in zip(sheet.statements, _covers(lesson, sheet), strict=True):
        written = _with_elements(_with_marks(lesson, each.result.text), elements)
        if each.defines and each.defines not in (*letters, lesson.name):
            definitions[each.defines] = written
        if covered and each.altered:
            raise SymgdError(
                f'"{each.altered}" changes the formula beside it. Write the answer in symbols.'
            )
        for target, texts in _shared_out(lesson, covered, written).items() if covered else ():
            key = names(target)
            if each.is_named and len(target) == 1 and target[0] == By(key[0]) and key[0] in marks:
                definitions[marks[key[0]]] = texts[0]
            if key in wanted or key[::-1] in wanted or not (lesson.wrt or lesson.ask):
                rivals = given[key][1] if key in given and each.rival else []
                own = target if any(by.places for by in target) else wanted.get(key, target)
                given[key] = own, rivals + texts
    for mark in {*marks.values()} - {*definitions}:
        stated = re.search(rf"\b{mark}(?:_\S+|\[[^]]*\])?\s*=", answer)
        used = any(
            re.search(rf"\b{mark}(?![^\W_])", e) for _, texts in given.values() for e in texts
        )
        if stated and used:  # The true slope must not stand in for it.
            raise SymgdError(f"the line that gives {mark} cannot be read.")
    return Claims(dict(given.values()), definitions, clip(instead))


def _with_clause(line: str) -> str:
    """With brackets around `term for j in range(n)`, whose words are no prose."""
    left, *_, right = split(line, "=") * 2
    if left == line or not any(outside(unwrapped(right), r"\bfor \w+ in range\(")):
        return line
    return f"{line[: -len(right)]}({right.strip()})"


def _element(found: re.Match[str]) -> tuple[str, str]:
    return canonical(found[1]), re.sub(r"\W", "", found[2] or found[3])


def _with_elements(written: str, elements: Mapping[tuple[str, str], str]) -> str:
    """With what a line such as r_i = y_i - w*x_i gives in the place of r_i."""

    def expanded(found: re.Match[str]) -> str:
        return f" ({elements[key]}) " if (key := _element(found)) in elements else found[0]

    for _ in elements:
        written = re.sub(_ELEMENT, expanded, written) if len(written) < _LONGEST else written
    return written


def _covers(lesson: Lesson, sheet: Sheet) -> list[tuple[Target, ...]]:
    """What each statement answers. One with no label counts if it is the last, or its rival."""
    found: list[tuple[Target, ...]] = []
    for each in sheet.statements:
        follows = found[-1] if found and each.rival and not each.is_named else ()
        is_part = each.derivative and sheet.is_about_a_part(each.derivative)
        found.append(() if is_part else _label(lesson, each) or follows)
    places = {id(each): k for k, each in enumerate(sheet.statements)}
    asked = {*map(names, lesson.targets)}
    answered = any(names(t) in asked or not (lesson.wrt or lesson.ask) for e in found for t in e)
    for each in reversed(_results(sheet) if not answered else []):
        if found[places[id(each)]] or (each.derivative and len(each.sides) > 1):
            break
        found[places[id(each)]] = lesson.targets
        if not each.rival:
            break
    return found


def _results(sheet: Sheet) -> list[Statement]:
    """Those that may be the result, which a name that is used later is not."""
    lines = sheet.statements

    def is_used(each: Statement) -> bool:
        later = (side.text for other in lines[lines.index(each) + 1 :] for side in other.sides)
        return bool(each.defines) and any(each.defines in words_in(text) for text in later)

    found = [each for each in sheet.answers if not is_used(each)]
    return found or [each for each in lines if not each.aside][-1:]


def _label(lesson: Lesson, statement: Statement) -> tuple[Target, ...]:
    if len(statement.sides) < 2:
        return ()
    found = targets_of(lesson, statement.sides[0].text)
    for target in found:
        lesson.check(target)
    return found


def _with_marks(lesson: Lesson, written: str) -> str:
    """With dZ for dL/dZ."""

    def mark(found: re.Match[str]) -> str:
        by = read_by(lesson, found[1])
        return (
            f" {lesson.network.marks[by.name]} "
            if by and by.name in lesson.network.marks
            else found[0]
        )

    flat = flattened(written)
    marked = re.sub(_SLOPE, mark, flat)
    return written if marked == flat else marked
