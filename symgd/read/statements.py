"""Tokens into named steps, a header such as f(x, y) =, and the formula itself."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import NoReturn

from symgd.formula.shapes import Shape
from symgd.read.declared import declaration_of
from symgd.read.names import word_set
from symgd.read.source import Piece, Source
from symgd.read.spellings import DERIVATIVE
from symgd.read.tokens import CLOSERS
from symgd.read.vocabulary import function

_JOINING = word_set("* / ^ // @ define and or lt le gt ge eq ne")
_UNFINISHED = _JOINING | {"+", "-", ",", ":", "..."}
_CONSTRAINTS = 'constraints follow the words "subject to".'


@dataclass(eq=False)
class Step:
    name: Piece
    tokens: list[Piece]
    parameters: tuple[str, ...] = ()


@dataclass
class Script:
    steps: list[Step]
    left: list[Piece]  # what stands before the last statement's =, and that sign
    body: list[Piece]
    header: dict[str, Shape] = field(default_factory=dict)  # a name: its shape

    def lines(self) -> list[list[Piece]]:
        return [*(step.tokens for step in self.steps), self.body]


def divide(source: Source, tokens: list[Piece]) -> Script:
    header: dict[str, Shape] = {}
    label: list[Piece] = []
    if tokens and tokens[0].kind == "define" and source.dialect == "spreadsheet":
        tokens = tokens[1:]
    kinds = [token.kind for token in tokens]
    if kinds[:3] == ["name", "name", "("] and tokens[0].value == "def" and ":" in kinds:
        colon = kinds.index(":")
        header = _names(tokens[3 : colon - 1]) or _not_a_header(source, tokens[2])
        label, tokens = [tokens[1], tokens[colon]], tokens[colon + 1 :]
    statements = _statements(source, tokens)
    if not statements:
        source.refuse("the formula is empty. Type one, such as x^2 + y^2", Piece("", None, 0, 0))
    *earlier, last = statements
    if last[0].value == "return" and len(last) > 1 and (header or _returns(last)):
        last = last[1:]
    steps = [_step(source, statement) for statement in earlier]
    left, body = _sides(source, last)
    names, body = _anonymous(source, body)
    return Script(steps, left or label, body, names or header)


def _anonymous(source: Source, body: list[Piece]) -> tuple[dict[str, Shape], list[Piece]]:
    """The names after `lambda` or `@`, if it starts so, and the rest."""
    if body[0].value == "lambda" and (colon := _find(body, ":")) > 0:
        if names := _names(body[1:colon]):
            return names, body[colon + 1 :]
    elif body[0].kind == "@" and (close := _find(body, ")")) > 0:
        return _names(body[2:close]) or _not_a_header(source, body[0]), body[close + 1 :]
    return {}, body


def header_of(left: list[Piece], whole: Container[str] = ()) -> dict[str, Shape] | None:
    """The names in `f(x, y) =` or `f[x_, y_] :=`, if the left side has that form."""
    name = left[0].value if left[0].kind == "name" else ""
    plain = not function(name) or name.lower() in ("total", "length", "power", "gamma", "tr")
    return _arguments(left, whole) if plain else None


def _arguments(left: list[Piece], whole: Container[str] = ()) -> dict[str, Shape] | None:
    kinds = [token.kind for token in left]
    if kinds[:2] not in (["name", "("], ["name", "["]) or kinds[-2] not in (")", "]"):
        return None
    names = _names(left[2:-2], whole)
    if names and kinds[1] == "[":
        return {name.rstrip("_"): marked for name, marked in names.items()}
    return names


def refuse_equation(source: Source, left: list[Piece], body: list[Piece]) -> NoReturn:
    for token in left:
        if token.kind in ("'", "∂"):
            source.refuse(DERIVATIVE, token)
    cause = "this is an equation, not a function to minimise."
    depth = 0
    for token in left[1:]:
        depth += (token.kind in CLOSERS) - (token.kind in CLOSERS.values())
        if not depth and (token.kind == "," or token.value in ("where", "with", "given")):
            source.refuse(_CONSTRAINTS, token, " subject to" if token.kind == "," else "subject to")
    if len(left) < 2 or not body:
        source.refuse(cause, left[-1])
    squared = f"({source.quote(left[0], left[-2])} - ({source.quote(body[0], body[-1])}))^2"
    cause += " To solve it, minimise the squared difference of its sides."
    source.refuse(cause, left[-1], squared, span=(left[0], body[-1]))


def _returns(line: list[Piece]) -> bool:
    """Tell `return -x` from a variable named return."""
    if line[1].kind in ("+", "-") and len(line) > 2:
        return line[0].end < line[1].start and line[1].end == line[2].start
    return line[1].kind not in _UNFINISHED


def _find(tokens: list[Piece], kind: str) -> int:
    return next((k for k, token in enumerate(tokens) if token.kind == kind), -1)


def _not_a_header(source: Source, at: Piece) -> NoReturn:
    source.refuse("a header lists each variable once, as in f(x, y) = ...", at)


def _names(tokens: list[Piece], whole: Container[str] = ()) -> dict[str, Shape] | None:
    items, depth = [""], 0
    for token in tokens:
        depth += {"[": 1, "]": -1}.get(token.kind, 0)
        if token.kind in (",", ";") and not depth:
            items.append("")
        elif token.kind == "number" and depth:
            items[-1] += f" {token.value.value}"
        elif token.kind == "name" or depth or token.kind == "]":
            items[-1] += f" {token.value or token.kind}"
        else:
            return None
    found = [declaration_of(item, whole) for item in items]
    names = dict(each for each in found if each and " " not in each[0])
    return names if len(names) == len(items) and "" not in names else None


def _sides(source: Source, tokens: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    sign = _find(tokens, "define")
    left, body = tokens[: sign + 1], tokens[sign + 1 :]
    if not body:
        source.refuse("nothing follows this =.", left[-1])
    if left and (again := _find(body, "define")) >= 0:
        source.refuse("a second = makes an equation. Separate steps with ;", body[again])
    return left, body


def _step(source: Source, tokens: list[Piece]) -> Step:
    left, body = _sides(source, tokens)
    if len(left) == 2 and left[0].kind == "name":
        names, body = _anonymous(source, body)
        return Step(left[0], body, tuple(names))
    if left and (arguments := _arguments(left)):
        return Step(left[0], body, tuple(arguments))
    if left:
        cause = "a step has a name before its =, as in r = hypot(x, y) or g(u) = u^2."
    else:
        cause = "only the last part is the formula. Name this one as a step (u = ...), or add them."
        cause += f" Any {_CONSTRAINTS}"
    source.refuse(cause, tokens[0])


def _statements(source: Source, tokens: list[Piece]) -> list[list[Piece]]:
    """Split at ; and at the ends of lines, except where a line plainly goes on."""
    lines: list[tuple[bool, list[Piece]]] = []  # whether a ; came before it, and its tokens
    start, hard = 0, True
    for end in [*(k for k, t in enumerate(tokens) if t.kind in ("break", "line")), len(tokens)]:
        if end > start:
            lines.append((hard, tokens[start:end]))
            hard = False
        hard = hard or (end < len(tokens) and tokens[end].kind == "break")
        start = end + 1
    statements: list[list[Piece]] = []
    for hard, line in lines:
        if hard:
            statements.append(line)
        elif statements[-1][-1].kind in _UNFINISHED or line[0].kind in _JOINING:
            if statements[-1][-1].kind == "...":  # MATLAB's sign for a continued line
                statements[-1].pop()
            statements[-1] += line
        elif line[0].kind in ("+", "-") and _goes_on(source, statements, line):
            statements[-1] += line
        else:
            statements.append(line)
    return statements


def _goes_on(source: Source, statements: list[list[Piece]], line: list[Piece]) -> bool:
    """Whether a line that starts with a sign continues the one before."""
    before = statements[-1]
    sign = _find(before[:50], "define")
    if sign != 1 and not (sign > 1 and _arguments(before[: sign + 1])):
        return True
    if any(token.value == before[0].value for token in line):
        return False
    flush = line[0].kind == "-" and source.text[line[0].start - 1] == "\n"
    if flush and sign == 1 and len(statements) > 1:
        source.refuse(
            "this line may continue the step above or be the formula. "
            "End the line above with ; or move the - up to its end.",
            line[0],
        )
    return True
