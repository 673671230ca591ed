"""Cut an answer into statements, each a label and the value that it ends with."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symgd.errors import SymgdError
from symgd.read import canonical
from symgd.teach.iterates.numbers import inside, split
from symgd.teach.typed.markup import lines_of
from symgd.teach.typed.remarks import without_rounding

_BREAKS = (
    r";|,(?!\d)|\.(?= +[A-Za-z(])|\b(?:and|then|so|thus|hence|gives|giving|therefore)\b"
    r"|(?<=[)\]]) +(?=(?:\([a-z]\w*(?:, ?[a-z]\w*)+\)|[xw]_?\d+) ?=)"  # before a new label
)
_NAME = r"[^\W\d][\w{}]*+(?:\^[({]*\d+[)}]*?)?"
_RUN_ON = r"[a-z]_?(\d{1,6}) ?= ?-?[\d./]+ (?=[a-z]_?(\d{1,6}) ?=)"  # x1 = 2 x2 = 1
_INDEXED = re.compile(r"([^\W\d_]+\d*?)(?:_|\^| ?(?=[(\[]))?[({\[]{0,2}(\d{1,6})[)}\]]{0,2}")
_HEADING = re.compile(
    r"(?i)(?:after )?(?:iteration|iterate|iter|step|k ?=) ?(\d{1,6}) ?[:)]"
    r"|after (?:the )?(\w+) (?:step|iteration)s?\b:?"
)
_TUPLE = rf"[(\[⟨] *({_NAME}(?:[,; ]++{_NAME})+) *[)\]⟩](?:\^?\{{?[Tᵀ']\}}?)?([_^]\S+)?"
_NEW = (  # after a name, as in w_new and x^(k+1)
    r"(?<=[\w)\]])(?:[_^]?(\{)?(\()?(?:new|next|final|(?<=[({])[kntij] ?\+ ?1)(?(2)\))(?(1)\})"
    r"|\^\+|⁺)"
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_COUNTS = ("one", "two", "three", "four", "five")
_WORKING = r"(?i)grad|slope|deriv|direction|size|rate|length|hessian|velocity|value|∇"
_FILLERS = (
    r"(?i)\b(?:new|next|the|my|we|get|have|answers?|final|result|points?|iterates?|iterations?)\b"
)


class Statement(NamedTuple):
    stem: str  # of its label: "x" for x_2, and "" for none
    k: int | None  # 2 for x_2
    label: str
    value: str  # what follows the last =
    step: int | None  # from a heading such as "Step 2:"
    coordinates: tuple[str, ...]  # the w and b of (w, b) = ...
    final: bool  # it is called the answer
    position: int  # among the statements


def statements(answer: str, names: Sequence[str]) -> list[Statement]:
    """`names` are those of a point's coordinates."""
    found: list[Statement] = []
    step = None
    for line in _lines(answer, len(names)):
        begun = len(found)
        for chunk in split(line, _BREAKS):
            if (heading := _HEADING.match(chunk)) and (
                k := _count(heading[1] or heading[2])
            ) is not None:
                step, chunk = k, chunk[heading.end() :]
            chunk = re.sub(r"(?<=[\d)\]])\.$", "", without_rounding(chunk))
            *left, value = split(chunk, r"[=≈:←]|\b(?:is|get|have|reach|(?:arrive|are) at)\b")
            tuples = (re.search(rf"(?:^| ){_TUPLE}$", each) for each in left)
            coordinates = next((re.split("[,; ]+", each[1]) for each in tuples if each), [])
            pairs = [split(each, "=") for each in split(inside(value) or "", "[,;]")]
            if all(pair[1:] for pair in pairs):  # (w = 2, b = 0)
                coordinates = [pair[0] for pair in pairs]
                value = f"({', '.join(pair[-1] for pair in pairs)})"
            final = bool(re.search(r"(?i)\b(?:answer|final|result)\b", " ".join(left)))
            said = Statement(*_label(left), value, step, tuple(coordinates), final, len(found))
            if said.k is None and not re.search(r"\d|pi|π", value):
                continue
            if re.search(r"(?i)\b(?:not|never|wrong)\b|n't|[!/]$", " ".join(left)):
                raise SymgdError("The answer says what a point is not. Give what it is.")
            if not left and found[begun:] and _is_open(found[-1], value, names):
                found[-1] = found[-1]._replace(value=f"{found[-1].value}, {value}")
            elif not left and found[begun:] and _is_next(found[-1], value):
                found.append(found[-1]._replace(value=value, position=said.position))
            else:
                found.append(said)
    return [each for each in found if each is found[-1] or not _is_rule(each)]


def opening(answer: str) -> list[str]:
    """The names that an answer starts by listing, as in θ = (b, w) or a table's header."""
    first = "".join(lines_of(answer)[:1])
    found = re.match(rf"(?:[Ll]et )?(?:(?:θ|\\?theta|[wxz]) ?= ?)?{_TUPLE}", first)
    return re.split(r"[,;|\s]+", found[1] if found else first.strip("| "))


def _is_next(listed: Statement, more: str) -> bool:
    """In (x, y) = (1, 2), (3, 4), the second point has the label of the first."""
    points = inside(listed.value) and inside(more) and listed.value != more
    return bool(points and listed.k is None and listed.stem == "x")


def _is_rule(said: Statement) -> bool:
    """As w = w - 0.1 g is."""
    return bool(said.label and re.match(rf"{re.escape(said.label)}(?![^\W\d_])", said.value))


def _count(word: str) -> int | None:
    """2, 2nd, two or second."""
    if digits := re.match(r"\d{1,6}", word):
        return int(digits[0])
    places = (words.index(word.lower()) for words in (_COUNTS, _ORDINALS) if word.lower() in words)
    return next((k + 1 for k in places), None)


def _untabled(lines: list[str], count: int) -> list[str]:
    """The rows of a table that starts with the column k, as statements."""
    head, *rows = (re.split(r"[\s|,]+", line.strip("| ")) for line in lines or [""])
    rows = [row for row in rows if re.search(r"\w", "".join(row))]
    is_table = head[0].lower() in ("k", "n", "i", "step", "iter", "iteration") and len(head) > count
    if not (is_table and rows and all(row[0].isdigit() and len(row) > count for row in rows)):
        return lines
    names = head[1 : count + 1]
    return [f"Step {k}: " + ", ".join(map("{} = {}".format, names, row)) for k, *row in rows]


def _lines(answer: str, count: int) -> Iterator[str]:
    def lowered(found: re.Match[str]) -> str:
        return ("^" if "⁽" in found[0] else "_") + unicodedata.normalize("NFKC", found[0])

    answer = re.sub("[₀-₉]+|⁽.{1,3}⁾", lowered, answer)
    answer = re.sub(
        r"\\(?:vec|mathbf|boldsymbol|bm)\s*\{\\?(\w+)\}|\\(theta|beta)", r"\1\2", answer
    )
    text = re.sub(r"\n(?=[=≈])", " ", "\n".join(_untabled(lines_of(answer), count))).replace(
        ":=", "="
    )
    text = re.sub(
        rf"(?m)(^|[:;] ?|\b[A-Za-z]{{2,}} )({_NAME}(?:, ?{_NAME}){{{max(count - 1, 1)}}}) ?=",
        r"\1(\2) =",
        re.sub(_NEW, "", text),
    )
    text = re.sub(_RUN_ON, lambda f: f[0] + "; " * (int(f[2]) >= int(f[1])), text)
    if count == 1 and ";" in text and not re.search(r"\d\.\d", text):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    for line in split(text, "\n"):
        yield re.sub(r"^\d{1,2}[.)] ", "", line.replace("\n", ";"))


def bare(label: str) -> str:
    return re.sub(r"[\W_]", "", canonical(label)).lower()


def _is_open(listed: Statement, more: str, names: Sequence[str]) -> bool:
    """Is it a list without brackets, which this goes on with? A coordinate's has any length."""
    is_row = bare(listed.label) in map(bare, names) and not re.search(r"[^\W\d]{3}", more)
    room = is_row or len(split(listed.value, ",")) < len(names)
    return inside(listed.value) is None and inside(more) is None and room


def indexed(label: str) -> tuple[str, int | None]:
    """The stem and the number of x_2."""
    found = _INDEXED.fullmatch(label)
    return (found[1].lower(), int(found[2])) if found else (label.lower(), None)


def _label(left: list[str]) -> tuple[str, int | None, str]:
    """From the first of the texts before the value that names something."""
    for words in filter(None, (re.sub(_FILLERS, "", each).strip() for each in left)):
        if re.search(_WORKING, words) or re.search(r"[-+*/]", words):
            return words, None, words
        if listed := re.search(rf"(?:^| ){_TUPLE}$", words):  # (x1, y1), (x1, x2) or (x, y)_1
            stems, ks = zip(*map(indexed, re.split("[,; ]+", listed[1])), strict=True)
            alike = len(set(stems)) > 1 and len(set(ks)) == 1
            return (
                "x",
                indexed(f"x{listed[2]}")[1] if listed[2] else ks[0] if alike else None,
                listed[0].strip(),
            )
        if (last := split(words, " ")[-1]).lower() in _ORDINALS:
            return "", _ORDINALS.index(last.lower()) + 1, ""
        return *indexed(last), last
    return "", None, ""
