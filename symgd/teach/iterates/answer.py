"""Pick the iterates out of a student's answer, passing over the working."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from symgd.errors import SymgdError
from symgd.read.source import clip
from symgd.teach.iterates.numbers import Number, inside, read_numbers, split
from symgd.teach.iterates.statements import Statement, bare, indexed, opening, statements
from symgd.wording import counted

LONGEST = 20_000  # characters
MOST_STEPS = 200
_USUAL = ("x", "w", "theta", "θ", "z", "u", "beta", "β", "p")  # names for the point
_SPACED = r"(?![-−]?[1-9]\d* \d+/\d+$)(?:[-−]?[\d./]++ *+)+"  # numbers, but not 1 1/2


class Iterate(NamedTuple):
    k: int | None  # None if the answer does not number it
    label: str
    numbers: list[Number]  # in the order in which they are written
    text: str
    names: Sequence[str]  # of their coordinates
    position: int  # of its statement
    final: bool = False  # it sums up the iterates before it


def read_iterates(answer: str, names: Sequence[str]) -> list[Iterate]:
    """`names` are a point's places, in the order of a bare tuple if the answer states none."""
    if len(answer) > LONGEST:
        raise SymgdError(f"The answer is longer than {LONGEST:,} characters.")
    spelt, listed = {bare(name): name for name in names}, opening(answer)
    if len(listed) == len(names) and {*map(bare, listed)} == spelt.keys():
        names = [spelt[bare(each)] for each in listed]
    said = _with_rows(statements(answer, names), [*spelt])
    if any(_order(each, names) for each in said):  # Then (dw, db) is working.
        said = [each for each in said if not each.coordinates or _order(each, names)]
    found = _iterates(said, names)
    if not found:
        example = "0.5" if len(names) == 1 else f"({', '.join(['0.5'] * min(len(names), 4))})"
        raise SymgdError(f"No iterate was found. Write each as x1 = {example}, x2 = ...")
    if len(found) > MOST_STEPS or any((each.k or 0) > MOST_STEPS for each in found):
        raise SymgdError(f"An answer may go up to step {MOST_STEPS}.")
    return found


def _iterates(said: list[Statement], names: Sequence[str]) -> list[Iterate]:
    """Those of the likeliest name, and any point that the answer ends with."""
    own = [re.sub(r"[_\[]?\d+\]?$", "", name).lower() for name in names]
    found = _by_place(said, names) if len(names) > 1 else []
    if found:  # Others may be given whole.
        points = [e for e in said if _is_list(e.value) and (e.coordinates or e.k is not None)]
        found += _whole([each for each in points if each.stem in (*own, "x")], names)
    elif said[1:] and _order(said[0], names) and all(map(_is_bare_point, said[1:])):
        found = _whole(said, names)  # Only the first has a label.
    for stem in (*own, *_USUAL, ""):
        found = found or _whole([each for each in said if each.stem == stem], names)
    if not found:
        return []
    found.sort(key=lambda each: each.position)
    last = said[-1]
    fits = _is_list(last.value) == (len(names) > 1)
    is_point = last.stem in own or (last.stem in (*_USUAL, "") and fits)
    if is_point and last.position > found[-1].position and (last.final or last.coordinates):
        return [*found, _whole([last], names)[-1]._replace(k=None, final=True)]
    if found[-1].k is None and any(each.k is not None for each in found):
        found[-1] = found[-1]._replace(final=True)
    return found


def _whole(said: list[Statement], names: Sequence[str]) -> list[Iterate]:
    """Iterates that are each given whole."""
    found, count = [], len(names)
    numbered = {each.step if each.k is None else each.k: each for each in said}
    numbered.pop(None, None)
    for k, each in numbered.items() or [(None, each) for each in said]:
        values = _points(each.value, count) if k is None else [each.value]
        label, order = each.label * (each.k is not None), _order(each, names) or names
        found += [
            Iterate(k, label, _numbers(e, count, label), e, order, each.position) for e in values
        ]
    return found


def _order(said: Statement, names: Sequence[str]) -> list[str]:
    """The coordinates that a label such as (w, b) lists, if it speaks of the question's."""
    spelt = {bare(name): name for name in names}
    order = [spelt[name] for each in said.coordinates if (name := _coordinate(each, spelt)[0])]
    if order and sorted(order) != sorted(names):
        raise SymgdError(f"A point's label should name each of {', '.join(names[:12])} once.")
    return order


def _coordinate(label: str, plain: Collection[str]) -> tuple[str, int | None]:
    """Which one a label such as w, w_2 or x_1^(2) names, if any, and of which iterate."""
    base, _, raised = label.rpartition("^")
    if bare(label) in plain:
        return bare(label), None
    if bare(base) in plain and (digits := re.search(r"\d{1,6}", raised)):
        return bare(base), int(digits[0])
    stem, k = indexed(label)
    return (bare(stem), k) if bare(stem) in plain else ("", None)


def _points(text: str, count: int) -> list[str]:
    """It may be a list of them."""
    for listed in (text, inside(text) or ""):
        spaced = "| +" * bool(count == 1 and re.fullmatch(_SPACED, listed))
        items = [each for each in split(listed, rf"[,;]| (?=[(\[]){spaced}") if each]
        if len(items) > 1 and (count == 1 or all(_is_list(item) for item in items)):
            return items
    return [text]


def _is_list(text: str) -> bool:
    return len(split(inside(text) or text, "[,;]")) > 1


def _is_bare_point(said: Statement) -> bool:
    return not said.stem and _is_list(said.value)


def _with_rows(said: list[Statement], plain: Sequence[str]) -> list[Statement]:
    """With x = 2, 1.6 as two statements, where each coordinate has such a row."""
    rows = {
        each: [each.value] if re.fullmatch(r"[-−]?\d+,\d+", each.value) else _points(each.value, 1)
        for each in said
        if bare(each.label) in plain
        and not re.search(r"[^\W\d]{3}|[\d)] ?[-+*] ?[\d(]*\(", each.value)
    }
    listed = {bare(each.label) for each, row in rows.items() if row[1:] or "," in each.value}
    # x1 = (1, 2) is a point, even in the variables x1 and x2.
    like_points = all(each.k is not None and len(row) == len(plain) for each, row in rows.items())
    if len(plain) == 1 or listed != set(plain) or like_points:
        return said
    return [
        each._replace(value=value.replace(",", ".") if each in rows else value)
        for each in said
        for value in rows.get(each, [each.value])
    ]


def _by_place(said: list[Statement], names: Sequence[str]) -> list[Iterate]:
    """Iterates that are given a coordinate at a time, as x1 = 0.5, y1 = 2 or x = 0.5, y = 2."""
    plain = [bare(name) for name in names]
    points: dict[tuple[int | None, int], dict[str, Statement]] = defaultdict(dict)
    turns: Counter[str] = Counter()
    for each in (each for each in said if not _is_list(each.value)):
        name, k = _coordinate(each.label, plain)
        if name and not each.coordinates:
            k = each.step if k is None else k
            turns[name] += k is None
            points[k, turns[name] * (k is None)][name] = each
    if all(len(given) < len(names) for given in points.values()):
        return []
    found = []
    for (k, _), given in points.items():
        for name in (name for name in names if bare(name) not in given):
            raise SymgdError(f"An iterate has no value for {name}.")
        parts = [given[name] for name in plain]
        numbers = [_numbers(part.value, 1, part.label)[0] for part in parts]
        text = f"({', '.join(part.value for part in parts)})"
        found.append(Iterate(k, "", numbers, text, names, max(part.position for part in parts)))
    return found


def _numbers(value: str, count: int, label: str) -> list[Number]:
    what = label or "An iterate"
    try:
        numbers = read_numbers(value, count)
    except SymgdError as error:
        raise SymgdError(f"{what} cannot be read: {error} Work it out to numbers.") from None
    if len(numbers) != count:
        raise SymgdError(f"{clip(value)} should have {counted(count, 'coordinate')}.")
    return numbers
