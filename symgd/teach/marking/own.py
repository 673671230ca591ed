"""Each student's own numbers, which a key's question takes from the export."""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any

from symgd.errors import SymgdError
from symgd.read.names import identifier
from symgd.table.numbers import SEPARATOR, parse_columns
from symgd.teach.marking.key import KeyQuestion, cell
from symgd.teach.typed.runs import names_of

_NUMBERED = ("formula", "at", "direction", "start", "lr")  # the cells that may take numbers
_PLACEHOLDER = r"\{([^{}]+)\}|`([^`]+)`"


def with_columns(
    question: KeyQuestion, headers: Mapping[str, int]
) -> tuple[KeyQuestion, dict[str, int]]:
    """A name in the question that is a header, or any header in braces, is a student's number."""
    numbers: dict[str, int] = {}

    def named(found: re.Match[str]) -> str:
        header = (found[1] or found[2]).strip()
        if header not in headers:
            return found[0]
        numbers[identifier(header)] = headers[header]
        return f"{{{identifier(header)}}}"

    texts: dict[str, Any] = {
        n: re.sub(_PLACEHOLDER, named, getattr(question, n)) for n in _NUMBERED
    }
    question = question._replace(**texts)
    places = {identifier(header): k for header, k in headers.items() if header.isidentifier()}
    typed = " ".join(texts.values())
    for name in _names(question, places):
        if name not in typed and name not in numbers and name.swapcase() in typed:
            raise SymgdError(
                f"{question.question} has {name.swapcase()}, and the export a column {name}. "
                f"Write {{{name}}} to take that column's numbers, or rename the column."
            )
        numbers[name] = places[name]
    return question, numbers


def drawn(answer: str, question: KeyQuestion) -> tuple[list[tuple[str, str]], str]:
    """Canvas puts the numbers of a formula question before the answer, as in a=>3,b=>4,24."""
    found = re.match(r"(?:\w+=>[-+\d.e]+(?:,|$))*", answer)
    pairs = re.findall(r"(\w+)=>([-+\d.e]+)", found[0]) if found else []
    used = _names(question, [name for name, _ in pairs]) if pairs else []
    rest = answer[found.end() :].replace("\\,", ",") if found and pairs else answer
    return [pair for pair in pairs if pair[0] in used], rest


def _names(question: KeyQuestion, among: Collection[str]) -> list[str]:
    """Those of these names that the question uses."""
    words = re.findall(r"[^\W\d]\w*", " ".join(getattr(question, name) for name in _NUMBERED))
    runs = ((word,) if word in among else names_of(word, (*among, *"xyzt")) for word in words)
    return [name for run in runs for name in run if name in among and name != question.wrt]


def numbers_of(header: str, cells: Mapping[int, str], delimiter: str) -> list[str]:
    """A column's cells, given by their rows, with decimal points. One such as pi/4 stays."""
    texts = [cell(each).replace(SEPARATOR, "") for each in cells.values()]
    column = SEPARATOR.join(["", *texts, ""])
    if delimiter != ";" and not re.search(r"\d[,'’\s]\d", column):
        return texts
    try:
        [values] = parse_columns(
            {header: column}, lambda k, name: f"row {[*cells][k]}, {name}", None, delimiter
        ).values()
    except SymgdError as error:
        cause = str(error).partition(" Give the decimal mark")[0]
        raise SymgdError(f"{cause} Take out the mark, or add a fourth decimal.") from None
    pairs = zip(texts, values.tolist(), strict=True)
    return [repr(x).removesuffix(".0") if math.isfinite(x) else text for text, x in pairs]
