"""The parts of an answer that is a vector or a matrix, row by row."""

import re
from functools import lru_cache

from symgd.read.vocabulary import function
from symgd.teach.typed.runs import names_of
from symgd.teach.working.brackets import depths, outside, split, unwrapped

_TURN = r"\s*(?:\^\s*[{(]?\s*(?:T|t|\\top)\s*[})]?|[ᵀ']|\.T)"
_TRANSPOSE = rf"(?<=[)\]>⟩]){_TURN}\s*$"
# Surest first: a comma between digits may be a decimal mark, and a space may multiply.
_SEPARATORS = (r";|(?<!\d),|,(?!\d)", r"[;,]", r"[;,]|(?<=[\w)\]])\s+(?=[\w(\[]|-\S)")


@lru_cache(16)
def parts_of(text: str, count: int, letters: tuple[str, ...]) -> list[str]:
    """`count` parts if it can be cut into so many, and otherwise its likeliest parts."""
    units = list("ijk"[:count]) if count > 1 else []
    for axes in (units, [f"d{x}" for x in letters], [f"{x}_hat" for x in letters]):
        if len(axes) == count and set(axes).isdisjoint(letters) and (parts := _along(text, axes)):
            return parts
    spaced = count > 1 and text.lstrip().startswith("[")
    cuts = [_cut(text, separator) for separator in _SEPARATORS[: 2 + spaced]]
    if len(cuts[0]) == 1 < len(letters) * count and (
        made := _product(text.strip(), count, letters)
    ):
        cuts.insert(0, made)
    return next((parts for parts in cuts if len(parts) == count), cuts[0])


def _product(text: str, count: int, letters: tuple[str, ...]) -> list[str]:
    """The parts of a list with a factor, as in 2(x, y)/r, or the dot product of two lists."""
    depth = depths(text)
    starts = [found.start() for found in outside(text, r"[(\[⟨]")]
    if depth[-1] or any(outside(text, r"(?<=[^\s^*/])\s*[-+−]")):
        return []
    spans = [(k, depth.index(0, k + 1)) for k in starts if not depth[k]]
    lists = [(a, b) for a, b in spans if len(_cut(text[a:b], "[;,]")) > 1]
    if not lists or _cut(text, "[;,]")[1:]:
        return []
    (start, stop), (second, end) = lists[0], lists[-1]
    end += len(turn[0]) if (turn := re.match(_TURN, text[end:])) else 0
    before, after = text[:start].rstrip(" *"), text[end:].strip()
    word = re.search(r"[^\W\d]\w*$", before)
    called = word and (function(word[0]) or not names_of(word[0].rstrip("0123456789"), letters))
    if called or before.endswith(("^", "/", "'", "_")) or re.match(r"[\^²³]|\*\*", after):
        return []
    if len(lists) == 1:
        parts = parts_of(text[start:end], count, letters) if count > 1 else []
    else:
        left, right = (_cut(each, "[;,]") for each in (text[start:stop], text[second:end]))
        dot = re.fullmatch(r"\s*(?:[*·.]|\\cdot)\s*", text[stop:second])
        terms = map("({})*({})".format, left, right)
        parts = [" + ".join(terms)] if dot and len(left) == len(right) else []
    factor = {"": "", "+": "", "-": "-"}.get(before, f"({before})*")
    return [f"{factor}({part}){after}" for part in parts]


def _cut(text: str, separator: str) -> list[str]:
    bare = re.sub(_TRANSPOSE, "", text.strip())
    inside = unwrapped(bare)
    items = [item for item in split(inside, separator) if item.strip()]
    if len(items) < 2:
        listed = inside != bare and inside.strip().startswith("[")
        return _cut(inside, separator) if listed else [text.strip()]
    rows = [_cut(item, separator) if item.strip()[0] in "[(" else [item.strip()] for item in items]
    if bare != text.strip() and len({len(row) for row in rows}) == 1:
        rows = [list(column) for column in zip(*rows, strict=True)]
    return [part for row in rows for part in row]


def _along(text: str, axes: list[str]) -> list[str] | None:
    """2xy i + (x^2 + 1) j, in which each term ends with its unit vector, or with its dx."""
    names = "|".join(map(re.escape, axes))
    signs = [found.start() for found in outside(text, r"(?<=[\w)\]|])\s*[-+]")]
    parts: dict[str, list[str]] = {axis: [] for axis in axes}
    for start, end in zip([0, *signs], [*signs, None], strict=True):
        term = re.fullmatch(rf"\s*([-+]?)(.*?)\*?\s*(?<![p/])({names})\s*", text[start:end])
        if not term:
            return None
        parts[term[3]].append(f"{term[1] or '+'} {term[2].strip() or 1}")
    return [" ".join(terms).removeprefix("+ ") or "0" for terms in parts.values()]
