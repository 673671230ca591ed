"""Which line names a table's columns, if any does."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

from symgd.formula.greek import GREEK
from symgd.table.grid import filled
from symgd.table.shape import ALMOST, WORD, Line, Shape, examine

_UNIT = re.compile(r"\(.*\)|\[.*\]")
_RULE = re.compile(r"[-:=+_|]*")  # under a header, as in Markdown
_VALUE = re.compile(r"[-+]?\d[-+\d.,:/ eET]*")
_LABEL = re.compile(r"[#%! ]*[^\W\d][\w ]*:(\s+|$)|[#%!]+\s*")  # before the first header


class Numbered(str):
    """The name of a column that has no header. It may answer to a second."""

    alias = ""


class Header(NamedTuple):
    names: list[str]
    at: int | None  # its place in the sample, if the file has it
    named: set[str]  # those of the names that were expected
    likely: bool = False  # by its place and look, whatever was expected


def find_header(lines: list[Line], shape: Shape, expect: Collection[str]) -> Header:
    """The line that best names the columns, unless the formula means them by their places."""
    wanted = {_key(word) for word in expect} - {""}
    numbered = [Numbered(f"col{k + 1}") for k in range(shape.width)]
    if len(shape.occupied) == 2:
        for k, alias in zip(shape.occupied, "xy", strict=True):
            numbered[k].alias = alias
    by_place = wanted.intersection(numbered)
    by_either = by_place | wanted.intersection(name.alias for name in numbered)

    found = _best_line(lines, shape, wanted)
    if found and found.likely and len(found.named) >= len(by_place):
        return found
    # One name on a line far from the data may be chance, as in `Sample,a`, but not x or y.
    if found and not by_place:
        claimed = by_either.intersection(map(_key, found.named))
        if len(found.named) > 1 or claimed or not by_either:
            return found
    return Header([*numbered], None, by_either)


def _best_line(lines: list[Line], shape: Shape, wanted: set[str]) -> Header | None:
    """The one with most of the expected names, or else one that stands just above the data."""
    beside = start = first_data(lines, shape)
    while beside and _may_head(lines[beside - 1], shape):
        beside -= 1
    last = max((at for at, line in enumerate(lines) if shape.is_data(line)), default=0)
    found, best = None, (False, False, 0, False, 0)
    for at, line in enumerate(lines[:last]):
        if at > start and shape.is_data(line):
            continue
        for names in (names for names in _readings(line.cells, shape) if _is_names(names, shape)):
            named = {name for name in names if _is_wanted(name, wanted)}
            narrow = at == start - 1 and len(names) < shape.width and not shape.spaced
            likely = (beside <= at < start or narrow or _is_index(line)) and _looks_like(
                line, shape
            )
            close = lines[at + 1].first == line.last + 1
            score = (len(named) > 1, likely, len(named), close, len(set(names) - {""}))
            # Units stand under the header, but a title that has the same names stands above it.
            titled = found and named and named >= found.named and found.at != at < start
            if (named or likely) and (score > best or titled):
                found, best = Header(names, at, named, likely), score
    return found


def first_data(lines: list[Line], shape: Shape) -> int:
    """Where the data begins, if no header says so. Metadata may be numbers: in another shape,
    or alone above a marker."""

    def is_row(line: Line) -> bool:
        whole = shape.fits(line.cells) and filled(line.cells) <= shape.width
        return whole and not shape.is_note(line) and not {WORD, ALMOST} & set(shape.under(line))

    rows = [at for at, line in enumerate(lines) if is_row(line)]
    followed = (at for at in rows if at + 1 < len(lines) and not shape.is_note(lines[at + 1]))
    start = next(followed, rows[0] if rows else 0)
    while start and shape.is_data(lines[start - 1]) and shape.fits(lines[start - 1].cells):
        start -= 1
    return start


def is_rule(line: Line) -> bool:
    return all(_RULE.fullmatch(cell) for cell in line.cells)


def _may_head(line: Line, shape: Shape) -> bool:
    """Whether the line could be a header, or stand between one and its data."""
    if is_rule(line):
        return True
    # Such as Pixels,5 or Date,2026-03-03, or Exposure,0.25,s above two columns.
    count = filled(line.cells)
    keyed = count > 1 and line.kinds[0] == WORD and _VALUE.fullmatch(line.cells[1])
    pair = keyed and (count == 2 or count > shape.width)
    wide = any(shape.fits(names) for names in _readings(line.cells, shape))
    return (wide and not pair and 2 * count > shape.width) or shape.is_data(line)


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
    if shape.spaced and names[1:] and names[1].endswith(":"):  # a label of two words
        names[:2] = [" ".join(names[:2])]
    label = _LABEL.match(names[0])
    rest = names[0][label.end() :] if label else names[0]
    if not label or ":" in label[0] or not rest:
        yield names
    after = [rest, *names[1:]] if rest else names[1:]
    # A colon before one word gives a value, as in `Operator: A`.
    if label and (rest or filled(after) >= shape.width) and filled(after) > (":" in label[0]):
        yield after


def _key(text: str) -> str:
    """What stays the same however a name is spelled."""
    letters = unicodedata.normalize("NFKC", text).casefold()
    return "".join(GREEK.get(letter, letter) for letter in letters if letter.isalnum())


def _is_wanted(name: str, wanted: set[str]) -> bool:
    words = [_key(word) for word in re.findall(r"\w+", name)]
    stem = _key(re.split(r"[(\[/]", name)[0])
    spelled = stem in wanted or _key(name) in wanted or wanted.issuperset(words)
    return spelled and bool(words)
