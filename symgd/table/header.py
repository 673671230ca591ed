"""Which line names a table's columns, if any does."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

from symgd.formula.greek import GREEK
from symgd.table.grid import filled
from symgd.table.shape import ALMOST, NUMBER, WORD, Line, Shape, examine

_UNIT = re.compile(r"\(.*\)|\[.*\]")
_RULE = re.compile(r"[-:=+_|]*")  # under a header, as in Markdown
_LABEL = re.compile(r"[#%!]+\s*|[^\W\d][\w ]*:(\s+|$)")  # before the first header


class Numbered(str):
    """The name of a column that has no header. It may answer to a second."""

    alias = ""


class Header(NamedTuple):
    names: list[str]
    at: int | None  # its place in the sample, if the file has it
    named: int  # how many of the names were expected


def find_header(lines: list[Line], shape: Shape, expect: Collection[str]) -> Header:
    """The line with most of the expected names, or else one that stands just above the data."""
    wanted = {_key(word) for word in expect} - {""}
    start = first_data(lines, shape)
    beside = start
    while beside and _may_head(lines[beside - 1], shape):
        beside -= 1
    last = max((at for at, line in enumerate(lines) if shape.is_data(line)), default=0)
    found, best, headed = None, (0, False, False, 0), False
    for at, line in enumerate(lines[:last]):
        if shape.is_data(line) and not _is_index(line):
            continue
        for names in _readings(line.cells, shape):
            if _is_names(names, shape):
                named = sum(_is_wanted(name, wanted) for name in names)
                narrow = at == start - 1 and len(names) < shape.width and not shape.spaced
                placed = beside <= at < start or narrow or _is_index(line)
                likely = placed and _looks_like(line, shape)
                close = lines[at + 1].first == line.last + 1
                score = (named, likely, close, len(set(names) - {""}))
                headed |= likely
                if (named or likely) and score > best:
                    found, best = Header(names, at, named), score

    numbered = [Numbered(f"col{k + 1}") for k in range(shape.width)]
    if len(shape.occupied) == 2:
        for k, alias in zip(shape.occupied, "xy", strict=True):
            numbered[k].alias = alias
    named = sum(name in wanted or (name.alias in wanted and not headed) for name in numbered)
    # One name on a line far from the data may be chance, as in `Sample,a`.
    if found and (found.named > named or (found.named == named and (headed or named > 1))):
        return found
    return Header([*numbered], None, named)


def first_data(lines: list[Line], shape: Shape) -> int:
    """Where the data begins, if no header says so. Numbers in another shape are metadata."""

    def is_row(line: Line) -> bool:
        whole = shape.fits(line.cells) and filled(line.cells) <= shape.width
        return whole and not shape.is_note(line) and WORD not in shape.under(line)

    rows = [at for at, line in enumerate(lines) if is_row(line)]
    start = next((at for at in rows if ALMOST not in shape.under(lines[at])), 0)
    while start and shape.is_data(lines[start - 1]) and shape.fits(lines[start - 1].cells):
        start -= 1
    return start


def is_rule(line: Line) -> bool:
    return all(_RULE.fullmatch(cell) for cell in line.cells)


def _may_head(line: Line, shape: Shape) -> bool:
    """Whether the line could be a header, or stand between one and its data."""
    if is_rule(line):
        return True
    pair = re.fullmatch(f"{WORD}{NUMBER}_*", line.kinds)  # such as Pixels,5
    wide = any(shape.fits(names) for names in _readings(line.cells, shape))
    return (wide and not pair and 2 * filled(line.cells) > shape.width) or shape.is_data(line)


def _looks_like(line: Line, shape: Shape) -> bool:
    """Not `Operator:,Ann` or `Operator: Ann, Bo`, though every header may have a colon."""
    marked = [bool(re.search(r"[:=]", cell)) for cell in line.cells if cell]
    return all(marked) == any(marked[:2]) and not (shape.width == 1 and marked[0])


def _is_index(line: Line) -> bool:
    """The header that pandas writes for columns without names."""
    return line.first == 1 and line.cells == ["", *map(str, range(max(len(line.cells) - 1, 2)))]


def _is_names(names: list[str], shape: Shape) -> bool:
    if filled(names) < min(shape.width, 2) or (shape.spaced and len(names) > shape.width):
        return False
    if all(_UNIT.fullmatch(name) or _RULE.fullmatch(name) for name in names):
        return False
    line = examine(1, 1, names)
    return bool({WORD, ALMOST} & set(shape.under(line))) or _is_index(line)


def _readings(cells: list[str], shape: Shape) -> Iterator[list[str]]:
    """The cells as names: with `time (s)` kept as one, and with or without a label in front."""
    names: list[str] = []
    for cell in cells:
        if shape.spaced and names and _UNIT.fullmatch(cell):
            names[-1] += f" {cell}"
        else:
            names.append(cell)
    label = _LABEL.match(names[0])
    rest = names[0][label.end() :] if label else names[0]
    if not label or ":" in label[0] or not rest:
        yield names
    if label and rest:
        yield [rest, *names[1:]]
    elif label and filled(names) > shape.width:
        yield names[1:]


def _key(text: str) -> str:
    """What stays the same however a name is spelled."""
    letters = unicodedata.normalize("NFKC", text).casefold()
    return "".join(GREEK.get(letter, letter) for letter in letters if letter.isalnum())


def _is_wanted(name: str, wanted: set[str]) -> bool:
    words = [_key(word) for word in re.findall(r"\w+", name)]
    stem = _key(re.split(r"[(\[/]", name)[0])
    spelled = stem in wanted or _key(name) in wanted or wanted.issuperset(words)
    return spelled and any(c.isalpha() for c in name)
