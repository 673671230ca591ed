"""Pick the iterates out of a student's answer, passing over the working."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from symgd.errors import SymgdError
from symgd.read.source import clip
from symgd.teach.iterates.numbers import Number, inside, read_numbers, split
from symgd.teach.iterates.statements import Statement, statements
from symgd.wording import counted

LONGEST = 20_000  # characters
MOST_STEPS = 200
_USUAL = ("x", "w", "theta", "θ", "z", "u", "beta", "β", "p")  # names for the point


class Iterate(NamedTuple):
    k: int | None  # None if the answer does not number it
    label: str
    numbers: list[Number]
    text: str


def read_iterates(answer: str, names: Sequence[str]) -> list[Iterate]:
    """`names` are those of the point's places. Where one is given twice, the last counts."""
    if len(answer) > LONGEST:
        raise SymgdError(f"The answer is longer than {LONGEST:,} characters.")
    said = statements(answer, len(names))
    own = [re.sub(r"[_\[]?\d+\]?$", "", name).lower() for name in names]
    found = _by_place(said, names) if len(names) > 1 else []
    for stem in (*own, *_USUAL, ""):
        found = found or _whole([each for each in said if each.stem == stem], len(names))
    if not found:
        example = "0.5" if len(names) == 1 else f"({', '.join(['0.5'] * min(len(names), 4))})"
        raise SymgdError(f"No iterate was found. Write each as x1 = {example}, x2 = ...")
    if len(found) > MOST_STEPS or any((each.k or 0) > MOST_STEPS for each in found):
        raise SymgdError(f"An answer may go up to step {MOST_STEPS}.")
    return found


def _whole(said: list[Statement], count: int) -> list[Iterate]:
    """Iterates that are each given whole."""
    found = []
    numbered = {each.step if each.k is None else each.k: each for each in said}
    numbered.pop(None, None)
    for k, each in numbered.items() or [(None, each) for each in said]:
        values = _points(each.value, count) if k is None and not each.label else [each.value]
        label = each.label * (each.k is not None)
        found += [Iterate(k, label, _numbers(value, count, label), value) for value in values]
    return found


def _points(text: str, count: int) -> list[str]:
    """It may be a list of them."""
    for listed in (text, inside(text) or ""):
        items = [each for each in split(listed, r"[,;]| (?=[(\[])") if each]
        if len(items) > 1 and (count == 1 or all(_is_list(item) for item in items)):
            return items
    return [text]


def _is_list(text: str) -> bool:
    return len(split(inside(text) or text, "[,;]")) > 1


def _bare(label: str) -> str:
    return re.sub(r"[\W_]", "", label).lower()


def _by_place(said: list[Statement], names: Sequence[str]) -> list[Iterate]:
    """Iterates that are given a coordinate at a time, as x1 = 0.5, y1 = 2 or x = 0.5, y = 2."""
    plain = [_bare(name) for name in names]
    points: dict[tuple[int | None, int], dict[str, Statement]] = defaultdict(dict)
    turns: Counter[str] = Counter()
    for each in (each for each in said if not _is_list(each.value)):
        base, _, raised = each.label.rpartition("^")
        if _bare(each.label) in plain:
            name, k = _bare(each.label), each.step
        elif _bare(base) in plain and (digits := re.search(r"\d{1,6}", raised)):
            name, k = _bare(base), int(digits[0])
        else:
            name, k = each.stem, each.k
        if name in plain:
            turns[name] += k is None
            points[k, turns[name] * (k is None)][name] = each
    if all(len(given) < len(names) for given in points.values()):
        return []
    found = []
    for (k, _), given in points.items():
        for name in (name for name in names if _bare(name) not in given):
            raise SymgdError(f"An iterate has no value for {name}.")
        parts = [given[name] for name in plain]
        numbers = [_numbers(part.value, 1, part.label)[0] for part in parts]
        found.append(Iterate(k, "", numbers, f"({', '.join(part.value for part in parts)})"))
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
