"""The point at which something is said to hold, as in "at (3, 4)" and "when x = 2"."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from symgd.read import canonical
from symgd.read.names import word_set
from symgd.read.vocabulary import function
from symgd.teach.typed.prose import Island, is_condition
from symgd.teach.typed.runs import names_of
from symgd.teach.working.brackets import outside, split, unwrapped

_PUTTING = word_set("at when for if substituting substitute putting put plugging plug in")
_PLAIN = _PUTTING | word_set("the point evaluated evaluating because so now then and")
_EXCEPTING = word_set("except unless apart save")
_PACE = r"(?!evaluat|substitut|differentiat)\w{2,}(?:ing|es|ws|ls)|arrived?|up"
_NAMED = r"(?:(\\?[^\W\d]\w*|\([^()\d][^()]*\)) ?= ?|[A-Z] ?(?=\())?"
_END = r"[=≈:]|(?<!\d),|,(?!\d)|(?<=[\w)]) (?![-+*/^]|pi|π|sqrt|√)"


class Place(NamedTuple):
    at: tuple[str, ...]  # as a label's arguments are: 3, or x=3
    rest: str  # the mathematics after it
    equated: bool  # = or : stands between the two
    subject: tuple[str, ...]  # any that stands before it, as in "a minimum at 0"

    @property
    def condition(self) -> str:
        return " and ".join(each.replace("=", " == ") for each in self.at if "=" in each)


def mentions(text: str, names: Collection[str], letters: tuple[str, ...]) -> bool:
    """Does it hold any of these names, which are among the question's `letters`?"""
    runs = (run for word in re.findall(r"[^\W\d]\w*", text) for run in (word, *_runs(word)))
    spelt = (
        name for run in runs for name in names_of(canonical(run), letters) or names_of(run, letters)
    )
    return any(canonical(name) in names for name in spelt)


def _runs(word: str) -> list[str]:
    return re.findall(r"[^\W\d_²³¹⁰-⁹]+", word)


def with_places(
    pieces: Iterable[Island], letters: tuple[str, ...]
) -> list[tuple[Island, Place | None]]:
    """Each piece, and the place that it is, if any. "at x = 3 and y = 4: 6" makes two pieces."""
    found: list[tuple[Island, Place | None]] = []
    for piece in pieces:
        last = found[-1][1] if found else None
        place = _read_place(piece, letters, bool(last))
        if place and last and piece.before in ((), ("and",)):
            piece = piece._replace(before=found.pop()[0].before)
            place = place._replace(at=last.at + place.at, subject=last.subject)
        if place and place.rest:
            found.append((piece._replace(after=()), place))
            piece, place = Island(("is",), place.rest, piece.after), None
        found.append((piece, place))
    return found


def _read_place(piece: Island, letters: tuple[str, ...], goes_on: bool = False) -> Place | None:
    """The one that the text starts with. With `goes_on`, a place stands just before it."""
    before, text, after = piece
    is_subject = after[:1] == ("is",) or "point" in before
    head = re.match(_NAMED, text)
    assert head
    body = text[head.end() :]
    end = next((found.start() for found in outside(body, _END)), len(body))
    values = [each.strip() for each in split(unwrapped(body[:end]), "[,;]")]
    rest = body[end:].lstrip(" ,:=≈")
    names = [canonical(each.strip()) for each in unwrapped(head[1]).split(",")] if head[1] else []
    words = [word for word in before if word not in ("the", "point", "each", "every", "any")]
    is_general = mentions(body[:end], letters, letters)
    if not all(values) or _EXCEPTING.intersection(before) or is_condition(split(text, "[,:]")[0]):
        return None
    if len(names) == len(values) and set(names) <= set(letters):
        follows = goes_on and words in ([], ["and"])
        if is_general or not (
            _PUTTING.intersection(words[-1:]) or follows or ":" in body[end:][:1]
        ):
            return None
        values = [f"{name}={value}" for name, value in zip(names, values, strict=True)]
    elif not _leads_to_a_point(words, is_subject or bool(rest), is_general) or (
        is_general and not all(map(str.isidentifier, values))
    ):
        return None
    more = _read_place(Island((), rest, after), letters, True) if rest and len(rest) < 200 else None
    equated = more.equated if more else bool(rest) and body[end:].lstrip()[0] in "=≈:"
    return Place(
        (*values, *(more.at if more else ())),
        more.rest if more else rest,
        equated,
        tuple(word for word in before if word not in _PLAIN),
    )


def _leads_to_a_point(words: list[str], is_subject: bool, is_general: bool) -> bool:
    """Or is the bare number after these words a value, as in "it rises at 6"?"""
    *_, verb, word = "", "", *words
    if word == "at":
        return is_subject or not (is_general or re.fullmatch(_PACE, verb))
    return word in ("for", "when", "in", "on") and is_subject and not is_general


def own_value(text: str, letters: tuple[str, ...]) -> tuple[str, tuple[str, ...]] | None:
    """The name and the point of v(2), where v is the student's own name for a function."""
    found = re.fullmatch(r"([^\W\d]\w*) ?\((.*(?:\d|pi|π).*)\)", text)
    if not found or function(found[1]) or names_of(found[1], letters):
        return None
    at = tuple(each.replace(" ", "") for each in split(found[2], ","))
    is_general = any(mentions(each.rpartition("=")[2], letters, letters) for each in at)
    return None if is_general else (canonical(found[1]), at)
