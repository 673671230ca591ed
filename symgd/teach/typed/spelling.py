"""The likely readings of a formula that was typed loosely."""

import math
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from symgd.errors import SymgdError
from symgd.formula.graph import Node
from symgd.read import read_expressions
from symgd.read.source import clip
from symgd.read.vocabulary import function
from symgd.teach.typed.pasted import WAVE, Powers, Raised, raisings
from symgd.teach.typed.runs import names_of
from symgd.teach.working.textbook import names_in

_MOST_TRIES = 80
_DOT = (  # for times: before a letter or a bracket, or after one and before a digit
    r"(?<!\bnp)(?<!numpy)(?<!math)(?<=[\w)\]}])\s*\.\s*(?=[^\W\d]|[(\[\\√])(?!T\b|dot\()"
    r"|(?<=[^\W\d]|[)\]])\s*\.\s*(?=\d)|(?<=\d) \. (?=\d)"
)
_EXPONENT = (
    r"((?<![\^_])[e\d]\^|(?<![a-z])[ab]\^)(-?(?:[\d.]+[a-z]{1,2}|[a-z]{2})(?:\^\d|[²³])?)(?![a-z^])"
)
_CROSS = r"(?<=[\w)]) x (?=[\w(])"  # for times
_DOUBTS = (  # what else a text may mean: only a teacher can tell
    (_CROSS, " * "),
    (r"(?<=\d)!", ""),
    (r"√([^(){}^+−-]+[-+−][^(){}^]+)(?=\)|$)", r"√(\1)"),  # The bar of a root is lost in pasting.
)
_NOT_FOR_STUDENTS = (
    r"--|range\(|np\.|Python|[Dd]eclare|header|minimis|param|step|functions are|slice|cells"
)
_OFFERED = (  # the reader's refusals whose offers are likely readings
    r"is ambiguous|element or a product|run together|product needs|a sign is missing"
    r"|times sign|looks like a Latin"
)
_UNUSUAL = {
    r"(?<![a-z])root(?= ?\(| ?\d+(?![\d(])| ?[a-z]\b)": "sqrt",
    r"loge(?= ?[(a-z])": "ln",
    rf"({WAVE}) ?(\()?(\d+) ?°(?(2)\))": r"\1(\3*pi/180)",
}


class Reading(NamedTuple):
    graph: Node
    guessed: bool  # the text has another likely meaning, or would be refused as a formula
    altered: bool = False  # it has powers or signs that the text has not
    doubtful: bool = False  # the text may well be meant as it stands
    endless: bool = False  # the text has more readings than are tried


def respelled(text: str, letters: tuple[str, ...]) -> str:
    """Without what has one meaning and is only unusual: capitals, and a dot for times."""

    def folded(found: re.Match[str]) -> str:
        if function(found[0]) and text[found.end() :].lstrip()[:1] in ("(", "["):
            return found[0]
        names = names_of(found[0], letters)
        return (
            "".join(names)
            if names and f"{found[0]}{text[found.end() :][:1]}" not in letters
            else found[0]
        )

    for unusual, usual in _UNUSUAL.items():
        text = re.sub(unusual, usual, text)
    text = re.sub(r"(?<![\\A-Za-z_])(?!(?<=\d)E[-+]?\d)[A-Za-z]+", folded, text)
    text = re.sub(
        r"(\w)_(hat|bar)", lambda f: f[1] + f[2] if f[1] + f[2] in letters else f[0], text
    )
    numbered = {name.upper(): name for name in letters if name[-1].isdigit()}
    text = re.sub(
        r"[A-Z]\d+", lambda f: f[0] if f[0] in letters else numbered.get(f[0], f[0]), text
    )
    if "x" not in letters:
        text = re.sub(_CROSS, " * ", text)
    return re.sub(_DOT, "*", text) if "." in text else text


def readings(text: str, letters: tuple[str, ...], strict: bool, powers: Powers) -> list[Reading]:
    """Likeliest first. Raises SymgdError, in words for a student, if there is none."""
    text = respelled(text, letters)
    others = [*islice(raisings(text, letters, powers), _MOST_TRIES)]
    endless = len(others) == _MOST_TRIES and not strict
    others += [Raised(re.sub(*each, text), True) for each in _DOUBTS if re.search(each[0], text)]
    text = re.sub(r"(\d+)!", r" factorial(\1)", text)
    found: dict[Node, Reading] = {}
    refusal = None
    for written, doubtful in (Raised(text), *others * (not strict)):
        try:
            for each in _as_typed(written, letters, strict):
                altered = Reading(each.graph, True, True, doubtful)
                found.setdefault(each.graph, each if written == text else altered)
        except SymgdError as error:
            refusal = refusal or error
    if refusal and not found:
        raise refusal
    return [each._replace(endless=endless) for each in found.values()]


def _as_typed(text: str, letters: tuple[str, ...], strict: bool) -> list[Reading]:
    found: dict[Node, Reading] = {}
    pending, seen, refusal = deque([(text, False)]), {text}, None
    while pending and len(seen) - len(pending) < _MOST_TRIES:
        written, guessed = pending.popleft()
        try:
            graphs = read_expressions(written, letters)
            if len(graphs) != 1:
                raise SymgdError(f"it has {len(graphs)} parts, where one formula should be.")
        except SymgdError as error:
            refusal = refusal or error
            others = [
                (each, True) for each in (*_mended(written, str(error)), *_regrouped(written))
            ]
        else:
            strangers = [name for name in names_in(graphs) if name not in letters]
            others = [
                (each, guessed or loose) for each, loose in _apart(written, strangers, letters)
            ]
            if not others or strict and others[0][1]:
                found.setdefault(graphs[0], Reading(graphs[0], guessed))
                others = [(each, True) for each in _regrouped(written)]
        fresh = [each for each in others if each[0] not in seen and not (strict and each[1])]
        pending.extendleft(reversed(fresh))
        seen.update(each for each, _ in fresh)
    if not found or pending:
        cause = (
            "it can be read in too many ways. Add brackets." if pending else for_a_student(refusal)
        )
        raise SymgdError(f"{clip(text)} cannot be read: {cause}")
    return list(found.values())


def _mended(text: str, refusal: str) -> Iterator[str]:
    """The readings that the reader offers for a text that it refuses, and those of a comma."""
    if re.search(r"\d,\d", text):
        yield re.sub(r"(?<=\d),(?=\d)", ".", text)
        yield re.sub(r"(?<=[1-9]),(?=\d{3}\b)", "", text)
    if re.fullmatch(r"-?\d{1,3}(?: \d{3})+(?:\.\d+)?", text):
        yield text.replace(" ", "")
    if mixed := re.fullmatch(r"(-?)(\d+) (\d+/\d+)", text):
        yield mixed.expand(r"\1(\2 + \3)")
    if re.search(r"\[", text):
        yield text.replace("[", "(").replace("]", ")")
    cause, *lines = refusal.split("\n")
    offers = [line.strip() for line in lines[3:]]
    if not offers or not re.search(_OFFERED, cause):
        return
    if "sign is missing" in cause:  # A product, unless one number follows another.
        column = int(re.findall(r"\d+", cause)[0]) - 1
        if not re.search(r"(?<![\^\d])\d+\s*$", text[:column]):
            yield f"{text[:column]}*{text[column:]}"
        if re.match(r"\)\d+(?![\w(])", text[column - 1 :]):
            yield f"{text[:column]}^{text[column:]}"
        return
    quoted = re.fullmatch(r"Column (\d+): (.*) is ambiguous\.", cause)
    if quoted and len(text) > 152:  # Then it offers only the part that it quotes.
        start = text.find(quoted[2], max(0, int(quoted[1]) - len(quoted[2])))
        offers = [
            text[:start] + each + text[start + len(quoted[2]) :] for each in offers if start >= 0
        ]
    elif len(text) > 152:
        return
    yield from (each for each in offers if not re.search(r"\[\d+\]", each))


def _apart(text: str, strangers: list[str], letters: tuple[str, ...]) -> list[tuple[str, bool]]:
    """xln2 as x ln 2, and, by a guess, x2 as a power that has lost its sign."""
    for name in strangers:
        pieces = re.findall(r"\d+|\D+", name)
        spelt = [(piece,) if piece.isdigit() else names_of(piece, letters) for piece in pieces]
        names = [each for part in spelt for each in part]
        if all(spelt) and len(names) > 1 and name in text:
            powers = [
                n.isdigit() and not function(b)
                for b, n in zip(["sin", *names], names, strict=False)
            ]
            written = "".join(
                "^" + n if power else " " + n for n, power in zip(names, powers, strict=True)
            )
            return [(text.replace(name, written.strip()), any(powers))]
    return []


def _regrouped(text: str) -> Iterator[str]:
    """x^1/2 may have the fraction as its power, x^2.3 and 2 x 3 be products, secx^2 a square."""
    for found in re.finditer(
        r"(?<=\^)(-?(\d+)/(\d+))(?![\d.^])|(?<=e\^)(-?\d*[a-z](?:\^\d)?/\d+)", text
    ):
        if found[4] or (int(found[3]) > 1 and math.gcd(int(found[2]), int(found[3])) == 1):
            yield f"{text[: found.start()]}({found[0]}){text[found.end() :]}"
    if "/" in text and (raised := re.sub(_EXPONENT, r"\1(\2)", text)) != text:
        yield raised  # Below a line, the reader would part the 2 of e^2x from its x.
    for found in re.finditer(rf"(?<!a){WAVE} ?[a-z](?=\^2|²)", text):
        yield f"{text[: found.start()]}({found[0]}){text[found.end() :]}"
    if (crossed := re.sub(r"(?<=[\w)]) x (?=\d|\(-?\d+\))", " * ", text)) != text:
        yield crossed
    for found in re.finditer(r"(?<=\^[1-9])\.(?=[1-9]\d*[a-z(])", text):
        yield f"{text[: found.start()]}*{text[found.end() :]}"


def for_a_student(refusal: SymgdError | None) -> str:
    """The reader's cause, without its advice on flags and code."""
    cause, *lines = str(refusal).split("\n")
    sentences = re.split(r"(?<=\.) (?=[A-Z])", re.sub(r"^(?:Line \d+, c|C)olumn \d+: ", "", cause))
    kept = [each for each in sentences if not re.search(_NOT_FOR_STUDENTS, each)]
    offers = " or ".join(
        line.strip() for line in lines[3:] if not re.search(_NOT_FOR_STUDENTS, line)
    )
    said = " ".join(kept) or "it is not written as a formula."
    return f"{said} Write {offers}" if offers else said
