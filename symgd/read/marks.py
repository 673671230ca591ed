"""The marks that belong to arrays: transposes, `axis=` and `None`. Each becomes one token."""

import re
from collections.abc import Collection, Iterator

from symgd.read.names import canonical
from symgd.read.source import Piece, Source

_OPTIONS = {"axis": "axis", "dim": "axis", "keepdims": "keep", "keepdim": "keep", "ord": "order"}
_FACTORS = frozenset({"name", "(", "@"})
_RAISED_T = r"(?:\^|\*\*)\s*[{(]?\s*(?:\\\w+\s*\{?)?T|ᵀ"


def mark(
    source: Source, lines: list[list[Piece]], known: Collection[str], arrays: bool
) -> list[list[Piece]]:
    """`arrays` says that some were declared or given. Otherwise x^T may be a power."""
    if re.search(r"\b(?:axis|dim|keepdims?|ord)\s*=|None|newaxis|_\{?(?:\\\w+\{)?F", source.text):
        lines = [[*_options(line)] for line in lines]
    if not re.search(rf"{_RAISED_T}|'|\\top|\\intercal|⊤", source.text):
        return lines
    raised = [[*_raised(line, known)] for line in lines]
    tokens = [token for line in raised for token in [*line, Piece("end", None, 0, 0)]]
    pairs = [*zip(tokens, tokens[1:], strict=False)]
    arrays = arrays or any(a.kind == "T" or b.kind == "@" for a, b in pairs)
    letter = "T" in known or any(t.kind == "name" and t.value == "T" for t in tokens)
    power = letter or not (arrays or any(_leads(source, a, b) for a, b in pairs))
    primes = arrays or any(a.kind == "'" and b.kind in ("*", "name") for a, b in pairs)
    for token in tokens:
        if (token.kind == "'" and primes) or token.kind == "^T":
            token.kind, token.value = "T", token.kind
    if power and any(token.value == "^T" for token in tokens):
        return [[*_raised(line, known, "top")] for line in lines]
    return raised


def _leads(source: Source, sign: Piece, following: Piece) -> bool:
    """Whether ^T stands before another factor, as in x^T y."""
    called = re.match(r"\\?[a-z]{2,}\s*\(", source.text[following.start :][:20])
    return sign.kind == "^T" and following.kind in _FACTORS and not called


def _raised(line: list[Piece], known: Collection[str], *only: str) -> Iterator[Piece]:
    """The tokens, with one for each raised T. x^TAx is cut after its T."""
    k = 0
    while k < len(line):
        token, kinds = line[k], [each.kind for each in line[k : k + 4]]
        braced = kinds[1:2] + kinds[3:] in (["{", "}"], ["(", ")"])
        sign = line[k + 1 + braced] if token.kind == "^" and len(kinds) > 1 else token
        word = sign.value if sign.kind == "name" and sign is not token and not only else ""
        glued = not braced and word not in known and _is_glued(word, line[k - 1], known)
        if (sign.kind == "top" and sign is not token) or word == "T" or glued:
            k += 4 if braced else 2
            end = sign.start + 1 if glued else line[k - 1].end
            yield Piece("^T" if word else "T", None if word else "top", token.start, end)
            yield from [Piece("name", canonical(word[1:]), end, sign.end)] * glued
        else:
            k += 1
            yield token


def _is_glued(word: str, base: Piece, known: Collection[str]) -> bool:
    if not re.fullmatch(r"T(?:[A-Z][A-Za-z]{0,2}|[a-z])[0-9_]*", word):
        return False
    return word[1] in known or word[1] in "wxyzAQ" or word[-1] == base.value


def _options(line: list[Piece]) -> Iterator[Piece]:
    k = 0
    while k < len(line):
        token, near = line[k], line[k + 1 : k + 4]
        kinds = [each.kind for each in near]
        before = line[k - 1].kind if k else ""
        k += 1
        if (
            token.value in ("None", "newaxis")
            and before in ("[", ",")
            and kinds[:1] in (["]"], [","])
        ):
            yield token.beside("None")
        elif token.kind == "_" and before in ("‖", ")‖", "|") and (size := _frobenius(near)):
            k += size
            yield from (token, near[size - 1].beside("option", ("order", "fro")))
        elif token.kind == "name" and token.value in _OPTIONS and kinds[:1] == ["eq"] and kinds[1:]:
            last = near[-1] if kinds[1] == "-" else near[1]
            given = last.value.value if last.kind == "number" else last.value
            given = -given if kinds[1:] == ["-", "number"] else given
            given = given[1] if last.kind == "option" else given
            k += near.index(last) + 1
            yield Piece("option", (_OPTIONS[token.value], given), token.start, last.end)
        else:
            yield token


def _frobenius(tokens: list[Piece]) -> int:
    """How many tokens the F of a norm's subscript takes, if it is there."""
    words = [token.value or token.kind for token in tokens]
    return 3 if words == ["{", "F", "}"] else int(words[:1] == ["F"])
