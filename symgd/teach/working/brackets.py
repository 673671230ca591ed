"""Cutting text at places that lie outside all of its brackets."""

import re
from collections.abc import Iterator
from itertools import accumulate

_DEPTH = {**dict.fromkeys("([{⟨", 1), **dict.fromkeys(")]}⟩", -1)}


def depths(text: str) -> list[int]:
    """How many brackets are open before each character, and after the last."""
    return list(accumulate((_DEPTH.get(c, 0) for c in text), initial=0))


def outside(text: str, pattern: str) -> Iterator[re.Match[str]]:
    found = list(re.finditer(pattern, text))
    depth = depths(text) if found else []
    return (each for each in found if depth[each.start()] <= 0)


def split(text: str, pattern: str) -> list[str]:
    edges = [0, *(edge for each in outside(text, pattern) for edge in each.span()), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def unwrapped(text: str) -> str:
    """Without one pair of brackets around the whole: (1,2) has such a pair, and (1)/(2) has not."""
    text = text.strip()
    if text[:1] + text[-1:] == "<>":
        return text[1:-1]
    wrapped = _DEPTH.get(text[:1]) == 1 and _DEPTH.get(text[-1]) == -1
    return text[1:-1] if wrapped and min(depths(text)[1:-1]) > 0 else text
