"""Where powers may have stood, in text that was pasted or exported without its superscripts."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from symgd.formula.greek import GREEK
from symgd.teach.typed.runs import names_of

WAVE = r"(?:sin|cos|tan|sec|csc|cosec|cot)h?"
_MOST_SITES = 40
_GROUP = r"\((?:[^()]|\([^()]*\))*\)"
_NUMERALS = (r"-?\d+/\d+", r"-?\d+(?:\.\d+)?", r"-?\d(?=\d+[^\W\d])")


class Powers(NamedTuple):
    """What a question makes likely."""

    bases: frozenset[str] = frozenset()  # the letters and numbers that it raises to a letter
    multiples: frozenset[str] = frozenset()  # the numbers in its angles


class Raised(NamedTuple):
    text: str
    doubtful: bool = False  # it may well have been meant as it stands


def raisings(text: str, letters: tuple[str, ...], powers: Powers) -> Iterator[Raised]:
    """The text with one or more powers put back, likeliest first."""
    text = re.sub("[−–]", "-", text)
    sites = list(islice(_sites(text, letters, powers), _MOST_SITES))

    def from_(start: int, k: int) -> Iterator[Raised]:
        if k == len(sites):
            yield Raised(text[start:])
            return
        at, lengths, doubtful = sites[k]
        for length in lengths if at > start or text[at - 1] == ")" and at == start else ():
            power = re.sub(r"(?<=[^\W\d]|\))(\d)", r"^\1", text[at : at + length])
            head = f"{text[start:at]}^{power if power.isdigit() else f'({power})'} "
            for rest in from_(at + length, k + 1):
                yield Raised(head + rest.text, doubtful or rest.doubtful)
        yield from from_(start, k + 1)

    return (each for each in from_(0, 0) if each.text != text)


def _sites(
    text: str, letters: tuple[str, ...], powers: Powers
) -> Iterator[tuple[int, list[int], bool]]:
    """Where each power may start, how long it may be, and whether it is doubtful."""
    flat = not re.search(r"\^|\*\*|[²³¹⁰-⁹]", text)  # Who types one power types the others.
    spelt = [*letters, *(sign for sign in GREEK if GREEK[sign] in letters)]
    letter = f"(?:{'|'.join(map(re.escape, sorted(spelt, key=len, reverse=True)))})"
    term = rf"-?[\d.]*{letter}"
    heads = (rf"{term}\d", term, rf"-?{_GROUP}\d", rf"-?{_GROUP}")
    tails = ("", rf"/(?:\d+|{_GROUP})", r"[-+]\d+")
    exponents = (
        *(head + tail for head in heads for tail in tails),
        rf"{term}{letter}",
        rf"{term}\d?[-+]\d*{letter}\d?",
        rf"-?(?:{WAVE}|ln|sqrt|√)(?:{_GROUP}| ?\d*{letter})",
        *_NUMERALS,
    )
    for at, base in _bases(text, letters):
        rest, doubtful = text[at:], False
        shapes: tuple[str, ...]
        if re.fullmatch(f"{WAVE}|ln", base):
            shapes = (r"(?:[2-9]|-1)(?= ?[\w(])",)
            doubtful = any(re.match(rf"{n} ?{letter}", rest) for n in powers.multiples)
        elif base == "e" and base not in letters or flat and base in powers.bases:
            shapes = exponents if flat else (rf"{letter}(?![\^²])",)
            doubtful = base[0].isdigit()
        else:
            shapes = _NUMERALS * (flat and (base == ")" or base in spelt))
        ends = (found.end() for shape in shapes if (found := re.match(shape, rest)))
        if lengths := list(dict.fromkeys(ends)):
            yield at, lengths, doubtful


def _bases(text: str, letters: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    """Each name, number and closing bracket, with the place of its end."""
    for found in re.finditer(r"(?<![\\_])[^\W\d_]+|\d+|\)", text):
        at = found.start()
        names = names_of(found[0], letters) if found[0].isascii() else ()
        for name in names or ([found[0]] if found[0].isascii() else found[0]):
            yield (at := at + len(name)), name
