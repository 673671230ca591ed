"""Reading a typed answer, line by line, into statements."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from symgd.errors import SymgdError
from symgd.read import canonical
from symgd.read.names import word_set
from symgd.read.source import clip
from symgd.teach.typed.markup import lines_of
from symgd.teach.typed.places import Place, mentions, own_value, with_places
from symgd.teach.typed.prose import CONSEQUENCES, Island, is_condition, islands
from symgd.teach.typed.remarks import without_rounding, without_units
from symgd.teach.typed.rounding import is_rounded
from symgd.teach.typed.runs import names_of
from symgd.teach.typed.statements import UNDEFINED, Sheet, Side, Statement
from symgd.teach.typed.vectors import parts_of
from symgd.teach.working.brackets import depths, outside, split, unwrapped
from symgd.teach.working.notation import Label, read_label

_EQUALS = r"(?<![<>=!/])(?::=|==?|≡)(?![=/])|≈"
_NUMBERED = r"(?i:(?:step|question|part|line|q) ?\w{1,2}[.:)]|\d{1,2}[.)](?=\s)|[a-h]\)|\(i+\))\s*"
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4}
_TOLD = r"(?: of [^=:]{1,80}?)?\s*(?:\b(?:is|equals)\b:?|:|=|(?P<place>(?= at | when )))"
_LEADING = CONSEQUENCES | word_set(
    "is it's be get got gets gives giving becomes obtain find have simplify simplifies simplified "
    "simplifying factored expanded"
)
_TURNS = CONSEQUENCES | word_set("or otherwise simplifies becomes")  # back from a reason
_HEDGES = word_set(
    "or and maybe perhaps possibly probably actually wait otherwise else alternatively also but vs"
)
_REASONS = word_set("because since")
_ASIDES = word_set(
    "as using use with where by from of for if when at on let all except differentiate "
    "differentiating to"
)
# Beside a formula, these change what it says.
_ALTERING = word_set(
    "half twice double triple over root square cube inverse reciprocal opposite than raised "
    "one two three four five six seven eight nine ten third thirds quarter integral antiderivative "
    "decreasing decreases falling falls"
)
_AMOUNTS = word_set("value answer result slope gradient rate")  # "a slope of 6" is 6
_RESULTS = _AMOUNTS | word_set("derivative ans solution tangent normal")  # they name a number
_DENIALS = word_set("not isn't don't never cannot can't doesn't wrong")
_SAME = _LEADING | word_set("it this that which we")  # no new subject, as in "at 3 it is 6"
_HEIGHTS = word_set("function height curve position f y")  # their value is no slope
_KINDS = word_set("real positive any values")  # of number, in "for all real x"
_RULE = r"^[-_—─]{3,}$"
_THROUGH = r"y ?[-+−] ?[-\d./()]+"  # the left of y - 2 = m(x - 1)
_DEFINED = r"\b([gh])(?:\(\w\))? ?="  # names for a part, which are also units
_DENIED = (
    r"(?i)\b(?:undefined|dne|not (?:defined|differentiable)|(?:not|doesn't) exist"
    r"|no (?:derivative|slope))\b|^none\.?$"
)


def read_sheet(text: str, letters: Iterable[str], functions: Iterable[str] = ("f",)) -> Sheet:
    """`letters` are the names in the question's formula, and `functions` what it is called."""
    reader = _Reader(tuple(letters), tuple(functions))
    lines = lines_of(text)
    _refuse_drawings(lines)
    taken = (*reader.letters, *re.findall(_DEFINED, text))
    measured = False
    for number, line in _joined([re.sub(_RULE, "", line) for line in lines], reader.letters):
        bare = without_units(line := without_rounding(line), taken)
        measured = measured or bare != line
        reader.read(bare, number)
    for statement in reader.statements:
        statement.sides[1:] = [
            side._replace(rounded=side.rounded or is_rounded(before.text, side.text))
            for before, side in pairwise(statement.sides)
        ]
    sheet = Sheet(_with_cases(reader.statements), reader.functions, measured)
    if all(each.aside for each in sheet.answers) and re.search(_DENIED, " ".join(lines)):
        denials = reader.denials or [Statement([Side(UNDEFINED, len(lines))])]
        sheet.statements += [replace(each, aside=False) for each in denials]
    else:
        sheet.statements += reader.denials
    if reader.unfinished and len(reader.unfinished.sides) == 1:
        raise SymgdError(f"no formula follows {clip(reader.unfinished.sides[0].text)}.")
    return sheet


def _refuse_drawings(lines: list[str]) -> None:
    if lines and "[picture]" in lines[-1]:
        raise SymgdError("the answer is a picture. Type it out.")
    if len(lines) > 2 and re.fullmatch(_RULE, lines[-2]) and not re.search("[=:]", lines[-1]):
        raise SymgdError("a line of dashes may be a fraction's. Write that as (top)/(bottom).")


def _joined(lines: list[str], letters: tuple[str, ...]) -> list[tuple[int, str]]:
    """A line goes on inside brackets, after an operator, or when the next starts with one."""
    joined: list[tuple[int, str]] = []
    for number, line in enumerate(lines, 1):
        line = re.sub(f"^{_NUMBERED}(?=\\S)", "", line)
        if re.match(r"\([a-d]\) ", line) and line[1] not in letters:
            line = line[4:]
        before = joined[-1][1] if joined else ""
        goes_on = before.endswith(tuple("+-*/^=")) or re.match(r"[+*/^]|- [^=]*$", line)
        if before and (goes_on or depths(before)[-1] > 0):
            joined[-1] = joined[-1][0], f"{before} {line}"
        else:
            joined.append((number, line))
    return joined


class _Reader:
    def __init__(self, letters: tuple[str, ...], functions: tuple[str, ...]) -> None:
        self.letters, self.functions = letters, functions
        self.statements: list[Statement] = []
        self.unfinished: Statement | None = None  # the last label that has only = after it
        self.denials: list[Statement] = []  # remarks such as "undefined at 0"
        self.heading: Place | None = None  # one that stood alone, for the clause after it

    def read(self, line: str, number: int) -> None:
        start = len(self.statements)
        for clause in split(self._with_labels(line), ";"):
            self._read_clause(clause, number, start)

    def _read_clause(self, clause: str, number: int, start: int) -> None:
        """`start` is how many statements there were before this line."""
        first, reasoning, waiting = len(self.statements), False, ""  # for a case still to come
        place, self.heading = self.heading, None  # for the statements to come
        fresh = False  # whether the last piece was a place
        for piece, found in with_places(self._pieces(clause), self.letters):
            before, text, after = piece
            here = self.statements[first:]
            if here and before and text[0] in "^*/+":
                here[-1].altered = before[-1]
            reason = not _REASONS.isdisjoint(before)
            if _TURNS.intersection(before) or (not before and here and here[0].aside):
                reasoning = False
            reasoning = reasoning or reason
            if condition := found.condition if found else self._condition(before, text):
                if here:
                    self._restrict(here[-1], condition, before)
                waiting = "" if here else condition
            if found:
                place = self._locate(found, piece, here, number)
            elif not condition and (made := self._statement(text, number, before)):
                subject = after[:1] in (("is",), ("has",)) and bool(self._label(text))
                mentioned = not made.derivative and (subject or _is_mentioned(before, text))
                mentioned = mentioned or _is_a_line(before, made)
                made.aside = reason if made.derivative else reasoning or mentioned
                if mentioned and not made.defines:  # What follows an answer is about it.
                    reasoning = reasoning or any(not (e.aside or e.defines) for e in here)
                made.altered = made.altered or _altering(before, after)
                made.condition = (
                    "otherwise" if "otherwise" in (*before[-1:], *after[:2]) else waiting
                )
                follows = len(self.statements) > start and _LEADING.isdisjoint(before)
                offered = follows and (not before or not _HEDGES.isdisjoint(before))
                made.rival = "or" in before or (offered and not made.is_named)
                if place:
                    made.at = made.at or place.at
                    if fresh and not made.is_named and "or" not in before:
                        self._carry_on(made, place.subject, before)
                self._add(made, text, after)
            fresh = bool(found)
        if fresh and place and not place.subject:
            if len(self.statements) == first:
                self.heading = place
            else:
                self.statements[-1].at = self.statements[-1].at or place.at

    def _locate(
        self, place: Place, piece: Island, here: list[Statement], line: int
    ) -> Place | None:
        """It belongs to a label or a number before it. Otherwise it is left for what follows."""
        label = self._label(here[-1].sides[0].text) if here and not here[-1].sides[1:] else None
        last = here[-1] if here and (label or not here[-1].at) else None
        leads = place.equated or (_LEADING - CONSEQUENCES).intersection(piece.after[-1:])
        denied = bool(re.search(_DENIED, " ".join((*piece.before, *piece.after))))
        if last and label and (last.derivative or not denied):
            last.label, last.at, last.aside = label, place.at, False
            last.sides += [Side(UNDEFINED, line)] * denied
        elif last and last.result.text == UNDEFINED:
            last.at = place.at
        elif denied:
            self.denials.append(Statement([Side(UNDEFINED, line)], aside=True, at=place.at))
        elif last and not (
            place.subject or leads or last.aside or self._is_general(last.result.text)
        ):
            last.at = place.at
        else:
            return place
        return None

    def _is_general(self, text: str) -> bool:
        return mentions(text, self.letters, self.letters)

    def _carry_on(self, made: Statement, subject: tuple[str, ...], before: tuple[str, ...]) -> None:
        """In "f'(x) = 2x, so at 3 it is 6", the 6 is no rival, and takes the only label."""
        words = (*subject, *before)
        valued = any(not (e.aside or self._is_general(e.result.text)) for e in self.statements)
        height = _HEIGHTS.intersection((*subject[-1:], *before[-3:-1])) or (
            valued and "value" in words
        )
        other = "normal" in words or (height and _RESULTS.intersection(words) <= {"value"})
        made.rival, made.aside = False, made.aside or bool(other)
        labels = {each.derivative for each in self.statements} - {None}
        label = self.statements[-1].derivative if len(labels) == 1 else None
        if motion := [word for word in words if word in ("velocity", "acceleration")]:
            made.defines = motion[-1]
            made.sides.insert(0, Side(made.defines, made.result.line))
        elif label and _SAME.issuperset(before) and not made.aside:
            made.label = label._replace(at=())
            made.sides.insert(0, self.statements[-1].sides[0])

    def _with_labels(self, line: str) -> str:
        """With a label in the place of words that name a derivative."""

        def ordinal(found: re.Match[str]) -> str:
            return f" ; {self.functions[0]}" + "'" * _ORDINALS[found[1].lower()] + _sign(found)

        def partial(found: re.Match[str]) -> str:
            known = canonical(found[1]) in self.letters
            return f" ; d/d{found[1]}{_sign(found)}" if known else found[0]

        named = rf"({'|'.join(_ORDINALS)}) deriv(?:ative)?"
        line = re.sub(rf"(?i)\b{named}{_TOLD}", ordinal, line)
        line = re.sub(rf"(?i)^(?:the )?{named}$", ordinal, line)
        line = re.sub(r"\b([Ww]hen|[Ww]here|[Ii]f) ([a-z]) is (?=-?[\d.π])", r"when \2 = ", line)
        line = re.sub(r"^((?:[Aa]t |[Ff]or |[Ww]hen )?[a-z] ?= ?-?[\d./]+): ", r"\1, ", line)
        line = re.sub(r"(?:^|[,.] )(?:in |for )?(\w+)(?: partial)? ?:(?!=)", partial, line)
        line = re.sub(r"(?<=[\w)]) (?=[a-z] ?[<>≠≥≤] ?-?[\d.]+$)(?<![a-z]{2} )", ", ", line)
        return re.sub(
            rf"(?i)\b(?:with respect to|wrt|w\.r\.t\.?|partial(?: in| by)?) (\w+){_TOLD}",
            partial,
            line,
        )

    def _pieces(self, clause: str) -> Iterator[Island]:
        """A comma or a full stop ends a statement where another plainly follows."""
        for before, text, after in islands(clause, self.letters):
            parts = [""]
            cuts = [cut.start() for cut in outside(text, r"(?<!\d),|,(?!\d)|\.\s")]
            for start, end in pairwise([0, *sorted({*cuts, *self._new_labels(text)}), None]):
                body = text[start:end].lstrip(",. ")
                states = any(outside(body, f"{_EQUALS}|:")) or is_condition(body)
                if states or self._condition((), parts[-1]):
                    parts.append(body)
                else:
                    parts[-1] += text[start:end]
            parts = [each for part in parts if part.strip() for each in self._paired(part.strip())]
            for k, part in enumerate(parts, 1):
                yield Island(before * (k == 1), part, after * (k == len(parts)))

    def _paired(self, text: str) -> list[str]:
        """(f_y, f_x) = (a, b) as f_y = a and f_x = b."""
        first, *rest = split(text, _EQUALS)
        labels = split(unwrapped(first), ",")
        if rest and len(labels) > 1 and all(map(self._label, labels)):
            values = parts_of(rest[-1], len(labels), self.letters)
            if len(values) == len(labels):
                return [f"{label} = {value}" for label, value in zip(labels, values, strict=True)]
        return [text]

    def _new_labels(self, text: str) -> list[int]:
        """Where f_y begins in "f_x = 2x f_y = 2y"."""
        found = list(outside(text, r"(?:^|(?<=[\w)\]])(?<![_D][uvn]) )\s*[^\s=]+(?= ?=)"))
        labels = [self._label(each[0]) for each in found] if len(found) > 1 else [None]
        if not (first := labels[0]):
            return []
        pairs = zip(found[1:], labels[1:], strict=True)
        return [f.start() for f, new in pairs if new and new.name == first.name and new != first]

    def _condition(self, before: tuple[str, ...], text: str) -> str:
        """The text, if it says where something holds."""
        left, *rest = split(text, _EQUALS)
        if rest and canonical(left) in self.letters:
            return f"{left} == {rest[-1]}" if before[-1:] != ("so",) else ""
        return text if is_condition(left) else ""

    def _restrict(self, statement: Statement, condition: str, before: tuple[str, ...]) -> None:
        if not statement.condition:
            statement.condition = condition
        elif before in (("and",), ("or",)):
            statement.condition += f" {before[0]} {condition}"

    def _statement(self, text: str, number: int, before: tuple[str, ...]) -> Statement | None:
        """None for one that only goes on with the chain before it."""
        signs = [found[0] for found in outside(text, _EQUALS)]
        texts = [part.strip() for part in split(text, _EQUALS)]
        if not signs and len(parts := split(text, ":")) == 2 and self._label(parts[0]):
            texts, signs = [part.strip() for part in parts], ["="]
        sides = [Side(t, number, s == "≈") for t, s in zip(texts, ["=", *signs], strict=True) if t]
        if not sides:
            return None
        if not texts[0] and self.statements and _RESULTS.isdisjoint(before[-1:]):
            chains = [each for each in self.statements if not each.aside] or self.statements
            chains[-1].sides += sides
            return None
        label = self._label(sides[0].text)
        end = self._label(sides[1].text) if len(sides) == 2 and not label else None
        if end and (end.by or end.grid):
            label, sides = (None, sides) if end.operand else (end, sides[::-1])
        if label and label.kind and not label.grid:  # In J = ∂(u,v)/∂(x,y) = ..., that says more.
            label = next((e for e in map(self._label, texts[1:-1]) if e and e.grid), label)
        if label and (signs or label.by or label.kind):
            return Statement(sides, label, altered=self._other_order(label, sides[1:-1]))
        if signs and (value := own_value(texts[0], self.letters)):
            return Statement(sides, defines=value[0], at=value[1])
        name = canonical(re.sub(r"\([a-z](?:, ?[a-z])*\)$", "", texts[0]))
        new = name.isidentifier() and len(names_of(name, self.letters)) < 2
        return Statement(sides, defines=name if signs and new else "")

    def _other_order(self, label: Label, sides: list[Side]) -> str:
        """The f'' of f' = f'' = 2x."""
        others = ((side.text, self._label(side.text)) for side in sides)
        named = (
            (text, other) for text, other in others if other and other.by and not other.operand
        )
        return next((text for text, other in named if 0 < len(label.by) != len(other.by)), "")

    def _label(self, text: str) -> Label | None:
        return read_label(text, self.letters, self.functions)

    def _add(self, made: Statement, text: str, after: tuple[str, ...]) -> None:
        """A label on its own, as in "f'(x) is 2x", belongs to the formula that follows."""
        if made.derivative and len(made.sides) == 1:
            if re.search(_DENIED, " ".join(after)):
                made.sides, made.altered = [*made.sides, Side(UNDEFINED, made.sides[0].line)], ""
            self.unfinished = made if text.endswith("=") else self.unfinished
        previous = self.statements[-1] if self.statements else None
        if previous and previous.label and len(previous.sides) == 1 and not made.is_named:
            if made.aside and after[:1] == ("is",):  # It is the x^2 of "f' of x^2 is 2x".
                return
            previous.sides += made.sides
            previous.altered, previous.aside = made.altered, previous.aside and made.aside
            previous.condition = made.condition
        else:
            self.statements.append(made)


def _sign(told: re.Match[str]) -> str:
    """What follows the label that stands for these words: nothing, if a place does."""
    return "" if told.lastgroup == "place" else " ="


def _is_mentioned(before: tuple[str, ...], text: str) -> bool:
    """Do these words lead to something that is spoken of, as in "the derivative of x^2"?"""
    if before and text.isdigit() and (_LEADING | _HEDGES).isdisjoint(before):  # "by rule 3"
        return before[-1] not in _RESULTS
    words = [word for word in before if word not in _KINDS]
    return not _ASIDES.isdisjoint(words[-1:]) and (words[-1] != "to" or "respect" in words)


def _is_a_line(before: tuple[str, ...], statement: Statement) -> bool:
    """Is it about the tangent's equation, or the normal, which often follow a slope?"""
    tangent = "tangent" in before and _AMOUNTS.isdisjoint(before[-6:])
    through = len(statement.sides) == 2 and re.fullmatch(_THROUGH, statement.sides[0].text)
    return bool(tangent or through or "normal" in before)


def _altering(before: tuple[str, ...], after: tuple[str, ...]) -> str:
    clause = list(takewhile(lambda word: word not in ("but", "so", "sure"), reversed(before)))
    near = [word for word in (*before[-3:], *after[:1]) if word in _ALTERING]
    if before[-1:] == ("of",) and _AMOUNTS.isdisjoint(before[-2:]):
        near.append("of")
    denied = [*clause, *after[1:3]] if after[:1] == ("is",) else [*clause, *after[:1]]
    denied = [word for word in denied if word in _DENIALS and after[1:2] != ("sure",)]
    return next(iter([*near, *denied]), "")


def _with_cases(statements: list[Statement]) -> list[Statement]:
    """The cases at the end, each with its own condition, as one formula."""
    cases: list[Statement] = []
    for each in reversed(statements):
        labels = {case.label for case in (*cases, each)} - {None}
        if each.condition in ("", *(case.condition for case in cases)) or len(labels) > 1:
            break
        cases.append(each)
    if len(cases) < 2 or all(case.at for case in cases):
        return statements
    written = "sqrt(-1)"
    for case in cases:
        value = case.result.text
        written = (
            value
            if case.condition == "otherwise"
            else f"where({case.condition}, {value}, {written})"
        )
    head = next((case for case in cases if case.is_named), cases[-1])
    sides = [*head.sides[: head.is_named], Side(written, cases[0].result.line)]
    return [*statements[: -len(cases)], Statement(sides, head.label, head.defines)]
