"""What a model's text holds besides formulas: several equations, families, and labels."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from symgd.errors import SymgdError
from symgd.fitting.families import FAMILIES, signature

NAME = r"\\?[^\W\d]\w*"
_QUOTED = re.compile(r'`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|#[^\n]*')
_SIGN = re.compile(r"~(?!=)|∼|(?<![<>=!~])=(?!=)")
_PICK = re.compile(rf"({NAME})\s*\[([^\[\]]+)\]")


class Statement(NamedTuple):
    left: str
    sign: str  # = or ~, or nothing in a formula with no left side
    right: str

    def __str__(self) -> str:
        return self.left + self.sign + self.right


def unquoted(text: str) -> str:
    """The text at the same length, with what is quoted or a comment filled in."""
    return _QUOTED.sub(lambda found: "_ "[found[0][0] == "#"] * len(found[0]), text)


def outermost(text: str) -> str:
    """The same, with what is in brackets filled in too."""
    depth, kept = 0, []
    for character in unquoted(text):
        depth -= character in ")]}"
        kept.append("_" if depth > 0 else character)
        depth += character in "([{"
    return "".join(kept)


def split(text: str, marks: str) -> list[str]:
    """At each of these marks that is outside all brackets."""
    cuts = [found.start() for found in re.finditer(f"[{marks}]", outermost(text))]
    return [text[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(text)], strict=True)]


def statements(text: str) -> list[Statement]:
    """A line that has no = or ~ belongs to the one before."""
    found: list[Statement] = []
    for part in split(text, ";"):
        first = len(found)
        for line in split(part, r"\n"):
            if sign := _SIGN.search(outermost(line)):
                left, right = line[: sign.start()], line[sign.end() :]
                found.append(Statement(left, sign[0].replace("∼", "~"), right))
            elif len(found) > first:
                found[-1] = found[-1]._replace(right=f"{found[-1].right}\n{line}")
            elif unquoted(line).strip():
                found.append(Statement("", "", line))
    return found


def family_in(statement: Statement) -> tuple[str, list[str]] | None:
    """The family and its arguments in order. R's y ~ a*x has none, and is least squares."""
    if statement.sign != "~":
        return None
    shape = outermost(statement.right)
    call = re.fullmatch(r"\s*(\w+)\s*\((_*)\)\s*", shape)
    if not call or (name := call[1].lower()) not in FAMILIES:
        for word in re.findall(r"(\w+)\s*\(", shape):
            if word.lower() in FAMILIES and word != "gamma":
                whole = f"y ~ {signature(word.lower())}"
                raise SymgdError(f"a family is the whole right side, as in {whole}.")
        return None
    given, wanted = (
        split(statement.right[call.start(2) : call.end(2)], ","),
        FAMILIES[name].arguments,
    )
    arguments = {}
    for place, text in zip([*wanted, *given], given, strict=False):
        keyword = re.fullmatch(r"(?s)\s*(\w+)\s*=(?!=)(.*)", text)
        arguments[keyword[1] if keyword else place] = keyword[2] if keyword else text
    if len(given) != len(wanted) or not all(arguments.get(each, "").strip() for each in wanted):
        other = " For the gamma function, write = in place of ~." * (name == "gamma")
        raise SymgdError(f"write this family as {signature(name)}.{other}")
    return name, [arguments[each] for each in wanted]


def without_picks(text: str, plain: Callable[[str, str], str | None]) -> str:
    """Replace each a[b] for which `plain(a, b)` gives a text. Columns in messages stay true."""
    shape, pieces, done = unquoted(text), [], 0
    for found in _PICK.finditer(shape):
        if name := plain(text[slice(*found.span(1))], text[slice(*found.span(2))].strip()):
            glued = re.match(r"\s*[\w(]", shape[found.end() :])
            pieces += [text[done : found.start()], (name + "*" * bool(glued)).ljust(len(found[0]))]
            done = found.end()
    return "".join([*pieces, text[done:]])


def listed(texts: str | Sequence[str] | None) -> list[str]:
    """One text or several, each of which may hold more after a semicolon."""
    given = texts if isinstance(texts, list | tuple) else [] if texts is None else [texts]
    return [part.strip() for text in given for part in split(str(text), ";") if part.strip()]
