"""Names run together, as in xy, sinx and xe^x."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from symgd.graph import number
from symgd.read.names import GREEK_NAMES, canonical
from symgd.read.source import Piece
from symgd.read.vocabulary import needs_no_brackets

if TYPE_CHECKING:
    from symgd.read.words import Words

_FACTOR = r"[A-Za-z]_(?:[0-9]+|[a-z])"
SUBSCRIPTED = re.compile(rf"(?:{_FACTOR}){{2,9}}|(?:[A-Za-z]_[0-9]+){{1,9}}[A-Za-z]")
_LONGEST = 24
# English words that only look like a function and its argument.
_ENGLISH = frozenset(
    "cost cosy cots cote expo expr logs logo secs sect sine sing sink sins tang tank tans "
    "signs floors".split()
)


def split(words: Words, token: Piece, waiting: list[Piece]) -> list[Piece]:
    """The tokens that a new name stands for, or none if it stays whole."""
    name, source = token.value, words.source
    if len(name) > _LONGEST or name in GREEK_NAMES or name[1:].isdigit() or len(name) == 1:
        return []
    typed = source.quote(token)
    if SUBSCRIPTED.fullmatch(typed) and canonical(typed) == name:
        factors = re.findall(rf"{_FACTOR}|[A-Za-z]", typed)
        return _tokens(token, factors)
    after = waiting[-1].kind if waiting else ""
    sure = _parts(words, name, after, sure=True)
    if sure and words.settled:
        return _tokens(token, sure)
    exponent = waiting[-2].kind if after == "^" and len(waiting) > 1 else "number"
    parts = sure or _parts(words, name, after, sure=False) or _suspect(name, exponent)
    if parts:
        source.refuse(
            f"{name} may be one name or several run together. If it is one, declare it "
            "(--vars, or a header such as f(x, y) = ...) or rename it.",
            token,
            _spelled(parts),
        )
    if len(name) == 2 and name.isalpha() and any(_is_value(words, c, sure=False) for c in name):
        source.hint("glued", f"{name} is one name. For a product, write {name[0]}*{name[1]}.")
    return []


def _is_value(words: Words, part: str, sure: bool) -> bool:
    if part in words.known or part == "pi":
        return True
    if any(spelled == part for spelled, _ in words.columns.candidates(part)):
        return True
    return not sure and part != "e" and part in words.values and not needs_no_brackets(part)


def _parts(words: Words, name: str, after: str, sure: bool) -> list[str]:
    """Cut a name into values and functions, the longest first."""
    size = len(name)
    tails: dict[int, list[str]] = {size: []}
    for start in reversed(range(size)):
        for end in range(size, start, -1):
            part = name[start:end]
            if end not in tails or end - start == size:
                continue
            if (
                _is_value(words, part, sure)
                or (part == "e" and end == size and after == "^")
                or (part.isdigit() and part.isascii() and needs_no_brackets(name[:start]))
                or (part.islower() and needs_no_brackets(part) and (end < size or after in "(^|{"))
                and (end < size or after != "")
            ):
                tails[start] = [part, *tails[end]]
                break
    return tails.get(0, [])


def _suspect(name: str, exponent: str) -> list[str]:
    """The parts of a name like sinx or ae^x, though its letters stand nowhere else."""
    if len(name) == 2 and name[1] == "e" and exponent != "number":
        return list(name)
    if name in _ENGLISH:
        return []
    for cut in range(len(name) - 1, 1, -1):
        if name[:cut].islower() and needs_no_brackets(name[:cut]):
            rest = re.fullmatch(r"_?([0-9]+)?([a-zXYZ][0-9]*|theta|phi|alpha)", name[cut:])
            if rest and (rest[1] or name[cut] != "_"):
                return [name[:cut], *filter(None, rest.groups())]
    return []


def _tokens(token: Piece, parts: list[str]) -> list[Piece]:
    exact = sum(map(len, parts)) == token.end - token.start
    tokens, start = [], token.start
    for part in parts:
        span = (start, start + len(part)) if exact else (token.start, token.end)
        if part.isdigit():
            tokens.append(Piece("number", number(int(part)), *span))
        else:
            tokens.append(Piece("name", canonical(part), *span))
        start += len(part)
    return tokens


def _spelled(parts: list[str]) -> str:
    factors: list[str] = []
    for part in reversed(parts):
        if needs_no_brackets(part) and factors:
            plain = next((k for k, f in enumerate(factors) if k and "(" in f), len(factors))
            factors[:plain] = [f"{part}({'*'.join(factors[:plain])})"]
        else:
            factors.insert(0, part)
    return "*".join(factors)
