"""Cut an answer into statements, each a label and the value that it ends with."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from symgd.errors import SymgdError
from symgd.teach.iterates.numbers import inside, split
from symgd.teach.typed.markup import lines_of
from symgd.teach.typed.remarks import without_rounding

_BREAKS = (
    r";|,(?!\d)|\.(?= +[A-Za-z(])|\b(?:and|then|so|thus|hence|gives|giving|therefore)\b"
    r"|(?<=[)\]]) +(?=(?:\([a-z]\w*(?:, ?[a-z]\w*)+\)|[xw]_?\d+) ?=)"  # before a new label
)
_RUN_ON = r"[a-z]_?(\d{1,6}) ?= ?-?[\d./]+ (?=[a-z]_?(\d{1,6}) ?=)"  # x1 = 2 x2 = 1
_INDEXED = re.compile(r"([^\W\d_]+\d*?)(?:_|\^| ?(?=[(\[]))?[({\[]{0,2}(\d{1,6})[)}\]]{0,2}")
_HEADING = re.compile(
    r"(?i)(?:after )?(?:iteration|iterate|iter|step|k ?=) ?(\d{1,6}) ?[:)]"
    r"|after (?:the )?(\w+) (?:step|iteration)s?\b:?"
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_COUNTS = ("one", "two", "three", "four", "five")
_WORKING = r"(?i)grad|slope|deriv|direction|size|rate|length|hessian|velocity|value|∇"
_FILLERS = r"(?i)\b(?:new|next|the|my|we|get|have|answers?|points?|iterates?|iterations?)\b"


class Statement(NamedTuple):
    stem: str  # of its label: "x" for x_2, and "" for none
    k: int | None  # 2 for x_2
    label: str
    value: str  # what follows the last =
    step: int | None  # from a heading such as "Step 2:"


def statements(answer: str, count: int) -> list[Statement]:
    """`count` is the number of coordinates in a point."""
    found: list[Statement] = []
    step = None
    for line in _lines(answer, count):
        begun = len(found)
        for chunk in split(line, _BREAKS):
            if (heading := _HEADING.match(chunk)) and (
                k := _count(heading[1] or heading[2])
            ) is not None:
                step, chunk = k, chunk[heading.end() :]
            chunk = re.sub(r"(?<=[\d)\]])\.$", "", without_rounding(chunk))
            *left, value = split(chunk, r"[=≈:]|\b(?:is|get|have|reach|(?:arrive|are) at)\b")
            said = Statement(*_label(left), value, step)
            if said.k is None and not re.search(r"\d|pi|π", value):
                continue
            if re.search(r"(?i)\b(?:not|never|wrong)\b|n't|[!/]$", " ".join(left)):
                raise SymgdError("The answer says what a point is not. Give what it is.")
            if not left and found[begun:] and _is_open(found[-1].value, value, count):
                found[-1] = found[-1]._replace(value=f"{found[-1].value}, {value}")
            else:
                found.append(said)
    return found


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
    text = re.sub(_RUN_ON, lambda f: f[0] + "; " * (int(f[2]) >= int(f[1])), text)
    if count == 1 and ";" in text and not re.search(r"\d\.\d", text):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    for line in split(text, "\n"):
        yield re.sub(r"^\d{1,2}[.)] ", "", line.replace("\n", ";"))


def _is_open(listed: str, more: str, count: int) -> bool:
    """Is it a list without brackets, which this goes on with?"""
    return inside(listed) is None and inside(more) is None and len(split(listed, ",")) < count


def _label(left: list[str]) -> tuple[str, int | None, str]:
    """From the first of the texts before the value that names something."""
    for words in filter(None, (re.sub(_FILLERS, "", each).strip() for each in left)):
        if re.search(_WORKING, words) or re.search(r"[-+*/]", words):
            return words, None, words
        if len(names := split(inside(words) or "", ",")) > 1:  # (x1, y1), or (x1, x2)
            stems, ks, _ = zip(*(_label([name]) for name in names), strict=True)
            return "x", ks[0] if len(set(stems)) > 1 else None, words
        if (last := split(words, " ")[-1]).lower() in _ORDINALS:
            return "", _ORDINALS.index(last.lower()) + 1, ""
        found = _INDEXED.fullmatch(last)
        return (found[1].lower(), int(found[2]), last) if found else (last.lower(), None, last)
    return "", None, ""
