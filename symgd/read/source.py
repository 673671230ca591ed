"""The text being read, its pieces, its limits, and refusals that point into it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NoReturn

from symgd.errors import SymgdError

MAX_CHARACTERS = 2_000_000
MAX_NESTING = 10_000
TOO_DEEP = (
    f"the formula nests deeper than the limit of {MAX_NESTING:,}. "
    "Name its inner parts as steps, such as u = x + 1; u^2"
)
_WIDTH = 76
_MATHEMATICA = (
    r"\b(?:(?:Arc)?(?:Sin|Cos|Tan|Sec|Csc|Cot)h?|Exp|Log\w*|Sqrt|Abs|Sign|Erfc?|Sinc|Power|Surd"
    r"|CubeRoot|Max|Min|If|Floor|Ceiling|Ramp|Total|Mean|Norm)\s*\[|\w_\]\s*:?="
)
_FIXED_CELL = r"\$(?<=[A-Z]\$)[0-9]|\$[A-Z]++[0-9][^$]*+\Z"
_CAPITALS = r"(?:EXP|LN|LOG|LOG10|SQRT|POWER|ABS|(?:SIN|COS|TAN)H?|SUM|SUMSQ|MAX|MIN|IF|PI)\("
_MATLAB = r"(?:\A|[=;\n])[ \t]*+@ ?\(|\.\^|\.(?<![0-9]\.)[*/]"  # Python has 2.*x too


class ShapeError(SymgdError):
    """Arrays whose shapes do not go together."""


class Piece:
    """A token, or a branch of the syntax tree, with the stretch of text that it covers."""

    __slots__ = ("args", "end", "kind", "start", "value")

    def __init__(
        self, kind: str, value: Any, start: int, end: int, args: Sequence[Piece] = ()
    ) -> None:
        self.kind = kind
        self.value = value
        self.start = start
        self.end = end
        self.args = args

    def beside(self, kind: str, value: Any = None) -> Piece:
        """Another token for the same stretch of text."""
        return Piece(kind, value, self.start, self.end)


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.latex = any(sign in text for sign in "\\${") and bool(
            re.search(r"\\[A-Za-z(\[]|[_^]\{|\A\s*\$(?![A-Z]+\$?\d)", re.sub("#.*", "", text))
        )
        bare = re.sub(r'#.*|`[^`\n]*+`|"[^"\n]*+"', lambda found: " " * len(found[0]), text)
        self.bare = bare  # without its comments and quoted headers
        self.dialect = _dialect(bare)
        # Whether * is the matrix product, as in x'*A*x.
        primed = "'" in bare and "@" not in bare and "'fro'" not in bare
        self.matrix_star = self.dialect == "MATLAB" or primed
        self.matrix_power = False  # whether A^2 is A@A, where A is square
        self.hints: dict[str, str] = {}

    def quote(self, first: Piece, last: Piece | None = None) -> str:
        return self.text[first.start : (last or first).end]

    def hint(self, topic: str, message: str) -> None:
        """Keep the first hint on each topic."""
        self.hints.setdefault(topic, message)

    def refuse(
        self,
        cause: str,
        at: Piece,
        *readings: str,
        span: tuple[Piece, Piece] | None = None,
        shapes: bool = False,
    ) -> NoReturn:
        """Point at a piece. Each reading could replace it, or `span` if that is given."""
        text = self.text
        begin = text.rfind("\n", 0, at.start) + 1
        finish = text.find("\n", at.start)
        line, column = text[begin : finish if finish >= 0 else None], at.start - begin
        place = f"Column {column + 1}"
        if "\n" in text.strip():
            row = text.count("\n", 0, begin) + 1
            place = f"Line {row}, column {column + 1}"
        left = max(0, min(column - _WIDTH // 2, len(line) - _WIDTH))
        before = "..." * (left > 0) + line[left:column]
        after = line[column : left + _WIDTH] + "..." * (len(line) > left + _WIDTH)
        shown = "".join(c if c.isprintable() else " " for c in before + after)
        lines = [f"{place}: {clip(cause, 700)}", f"  {shown}", f"  {' ' * len(before)}^"]
        if readings:
            first, last = span or (at, at)
            whole = len(text) <= 2 * _WIDTH and text.strip().isprintable()
            head, tail = (text[: first.start], text[last.end :]) if whole else ("", "")
            lines.append("Write one of:" if len(readings) > 1 else "Write:")
            lines += ["  " + clip((head + each + tail).strip(), 300) for each in readings]
        raise (ShapeError if shapes else SymgdError)("\n".join(lines))


def _dialect(text: str) -> str:
    """The program that a text plainly came from, if any."""
    if text.lstrip().startswith("=") or ("$" in text and re.search(_FIXED_CELL, text)):
        return "spreadsheet"
    capitals = not text.islower()
    if capitals and re.search(_CAPITALS, text) and re.search(r"\b[A-Z]{1,2}[1-9][0-9]*+\b", text):
        return "spreadsheet"  # a function in capitals, and a cell
    if "[" in text and re.search(_MATHEMATICA, text):
        return "Mathematica"
    return "MATLAB" if ("." in text or "@" in text) and re.search(_MATLAB, text) else ""


def clip(text: str, width: int = 60) -> str:
    """Shorten from the middle, and leave nothing that a terminal would act on."""
    if len(text) > width:
        text = f"{text[: width // 2]} ... {text[-(width // 2) :]}"
    return "".join(c if c.isprintable() else " " for c in text)


def listing(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(map(clip, names[:most])) + ", ..." * (len(names) > most)
