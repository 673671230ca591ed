"""Names run together, as in xy, sinx and xe^x."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from symgd.formula.graph import number
from symgd.formula.greek import GREEK_NAMES
from symgd.read.names import canonical, word_set
from symgd.read.source import Piece
from symgd.read.spellings import DERIVATIVE
from symgd.read.vocabulary import needs_no_brackets

if TYPE_CHECKING:
    from symgd.read.words import Words

_FACTOR = r"[A-Za-z]_(?:[0-9]+|[a-z])"
SUBSCRIPTED = re.compile(rf"(?:{_FACTOR}){{2,9}}|(?:[A-Za-z]_[0-9]+){{1,9}}[A-Za-z]")
_LONGEST = 24
_APPLIED = ("(", "^", "|", "{", "name", "number")  # what may follow a function
# English words that only look like a function and its argument.
_ENGLISH = word_set(
    "cost cosy cots cote expo expr logs logo secs sect sine sing sink sins tang tank tans "
    "signs floors lng"
)


def split(words: Words, token: Piece, waiting: list[Piece]) -> list[Piece]:
    """The tokens that a new name stands for, or none if it stays whole."""
    name, source = token.value, words.source
    if len(name) > _LONGEST or len(name.rstrip("0123456789")) == 1 or name in GREEK_NAMES:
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
    parts = (
        sure or _parts(words, name, after, sure=False) or _suspect(words, token, after, exponent)
    )
    if parts[:1] == ["d"] and source.text.endswith(("d/", "d}{", "frac{"), 0, token.start):
        source.refuse(DERIVATIVE, token)
    if parts:
        spelled, tied = _spelled(parts), source.text.endswith(("/", "^", "**"), 0, token.start)
        source.refuse(
            f"{name} may be one name or several run together. If it is one, declare it "
            "(--vars, or a header such as f(x, y) = ...) or rename it.",
            token,
            *([f"({spelled})"] if tied and after != "^" else []),
            spelled,
        )
    familiar = name in ("xy", "ex") or (name[1] == "x" and after == "^")
    if (
        len(name) == 2
        and name.isalpha()
        and (familiar or any(_is_value(words, c, sure=False) for c in name))
    ):
        source.hint("glued", f"{name} is one name. For a product, write {name[0]}*{name[1]}.")
    return []


def _is_value(words: Words, part: str, sure: bool) -> bool:
    if part in words.known or part == "pi":
        return True
    if words.columns.has(part):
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
            last = end == size
            if (
                _is_value(words, part, sure)
                or (part == "e" and last and after == "^")
                or (part.isdigit() and part.isascii() and needs_no_brackets(name[:start]))
                or (_is_function(part) and (not last or after in _APPLIED))
            ):
                tails[start] = [part, *tails[end]]
                break
    return tails.get(0, [])


def _is_function(part: str) -> bool:
    return part.islower() and needs_no_brackets(part)


def _suspect(words: Words, token: Piece, after: str, exponent: str) -> list[str]:
    """The parts of a name like sinx, x1x2 or ae^x, though they stand nowhere else."""
    name = token.value
    pair = re.fullmatch(r"([A-Za-z])([A-Za-z][0-9]*)", name)
    familiar = any(_is_value(words, letter, sure=False) for letter in name)
    scaled = words.source.text[token.start - 1 : token.start].isdigit()
    if re.fullmatch("[xyz]{2,3}", name) and (familiar or scaled):
        return list(name)
    if pair:
        forgotten = words.columns.has(pair[2]) and pair[2] not in words.written
        typeset = words.source.latex and words.source.text.startswith(name[:2], token.start)
        raised = pair[2] == "e" and exponent != "number"
        if forgotten or typeset or raised or (familiar and scaled):
            return list(pair.groups())
    if re.fullmatch(r"(?:[a-z][0-9]+){2,}|pi[rtxyz]", name):
        return re.findall(r"pi|[a-z][0-9]*", name)
    if name in _ENGLISH:
        return []
    for start, rest in ((0, name), (1, name[1:])):
        if start and name[0] not in "xyz":
            break
        parts = _applied(rest.replace("log_", "log", 1) if rest[4:5].isdigit() else rest, after)
        if parts:
            return [*name[:start], *parts]
    return []


def _applied(name: str, after: str) -> list[str]:
    """The parts of sinx, cos2t or sinxcosy."""
    for cut in range(len(name), 1, -1):
        if not _is_function(name[:cut]):
            continue
        if cut == len(name):
            return [name] if after in _APPLIED else []
        argument = re.match(r"([0-9]*)(theta|phi|alpha|[xyz]{2}$|[a-zXYZ][0-9]*)", name[cut:])
        if argument:
            rest = name[cut + argument.end() :]
            others = _applied(rest, after)
            letters = list(argument[2]) if re.fullmatch("[xyz]+", argument[2]) else [argument[2]]
            if others or not rest:
                return [name[:cut], *filter(None, [argument[1]]), *letters, *others]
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
