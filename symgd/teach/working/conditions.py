"""What a question says of its letters: their values, a point, a direction, and assumptions."""

import re
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, NamedTuple

from symgd.errors import SymgdError
from symgd.formula.graph import COMPARISONS, ONE, ZERO, Node, node, number, variable
from symgd.read import canonical, read_condition, read_expressions
from symgd.read.declared import name_of
from symgd.teach.working.brackets import split, unwrapped
from symgd.teach.working.textbook import names_in

_SIGNS = {"positive": "gt", "negative": "lt", "nonnegative": "ge", "nonpositive": "le"}
_STEPS = {"integer": (1, 0), "even": (2, 0), "odd": (2, 1)}  # a multiple of this, plus that
_SYNONYMS = {
    r"(?:∈|\\in|\bin\b)\s*(?:\\mathbb)?\{?[Nℕ]\}?(?!\w)|\bnatural\b": " positive integer",
    r"(?:∈|\\in|\bin\b)\s*(?:\\mathbb)?\{?[Zℤ]\}?(?!\w)|\b(?:whole|integers|int)\b": " integer",
    r"(?:∈|\\in|\bin\b)\s*(?:\\mathbb)?\{?[Rℝ]\}?(?!\w)|\bconstants?\b": " real",
    r"\b(?:is|are)(?: an?\b)?|(?<=\w) an?(?= \w{3})|\bnumbers?\b": " ",
    r"\bnon[- ]": "non",
}


class Assumptions(NamedTuple):
    conditions: tuple[Node, ...] = ()
    whole: tuple[tuple[str, int, int], ...] = ()  # a letter, and its row of _STEPS

    def walls(self) -> list[Node]:
        """Graphs that are real just where the conditions hold."""
        walls, pending = [], list(self.conditions)
        while pending:
            each = pending.pop()
            if each.op == "and":
                pending += each.args
            elif each.op in ("lt", "le", "gt", "ge"):
                room = node("sub", *each.args[:: 1 if each.op[0] == "g" else -1])
                walls.append(node("log" if each.op[1] == "t" else "sqrt", room))
            else:
                walls.append(node("where", each, ZERO, node("log", node("neg", ONE))))
        return walls


def read_assumptions(given: Any, source: Any, letters: Collection[str]) -> Assumptions:
    """From a text such as "a, b > 0, n integer", and from the symbols of a sympy formula."""
    conditions: list[Node] = []
    facts = [
        (name_of(symbol), word)
        for symbol in sorted(getattr(source, "free_symbols", ()), key=str)
        for word in (*_SIGNS, *_STEPS)
        if getattr(symbol, f"is_{word}", False)
    ]
    written = given if isinstance(given, str) else ", ".join(map(str, given or ()))
    for pattern, word in _SYNONYMS.items():
        written = re.sub(pattern, word, written)
    waiting: list[str] = []  # the a of "a, b > 0"
    for item in filter(None, map(str.strip, split(written, r"[,;]|\band\b(?!.*\bor\b)"))):
        first, *words = item.split()
        if canonical(item) in letters:
            waiting.append(canonical(item))
            continue
        if words and set(words) <= {*_SIGNS, *_STEPS, "real", "nonzero"}:
            facts += [(name, word) for name in (*waiting, canonical(first)) for word in words]
        else:
            rest = re.sub(r"^\s*\\?\w+", "", item)
            conditions += [_condition(each) for each in (item, *(name + rest for name in waiting))]
        waiting = []
    if waiting:
        raise SymgdError(f"the assumptions say nothing of {waiting[0]}. Write {waiting[0]} > 0.")
    conditions += [node(_SIGNS[w], variable(name), ZERO) for name, w in facts if w in _SIGNS]
    for name in (*names_in(conditions), *(name for name, _ in facts)):
        if name not in letters:
            raise SymgdError(f"the assumptions speak of {name}, which the formula does not have.")
    conditions += [node("ne", variable(name), ZERO) for name, w in facts if w == "nonzero"]
    whole = {name: _STEPS[word] for name, word in sorted(facts, key=_finest) if word in _STEPS}
    return Assumptions(tuple(conditions), tuple((name, *row) for name, row in whole.items()))


def _finest(fact: tuple[str, str]) -> bool:
    return fact[1] != "integer"


def _condition(written: str) -> Node:
    if span := re.fullmatch(r"(.+?)(?:∈|\\in\b|\bin\b)\s*([(\[])(.+),(.+)([)\]])", written):
        name, opens, low, high, closes = span.groups()
        sides = [f"{low} <{'=' * (opens == '[')} ", name, f" <{'=' * (closes == ']')} {high}"]
        written = "".join(side for side in sides if not re.search("inf|∞", side))
    try:
        condition = read_condition(written)
    except SymgdError:
        condition = ZERO
    if condition.op not in (*COMPARISONS, "and", "or", "not") or condition.op == "eq":
        raise SymgdError(f"cannot read the assumption {written!r}. Write it as V > 0 or n integer.")
    return condition


def read_constant(given: Any, what: str, letters: Collection[str] = ()) -> Node:
    """A number such as 2, 1/3 or pi/4, exactly. It may be made of `letters`."""
    if isinstance(given, Real) and not hasattr(given, "free_symbols"):
        if isinstance(given, Rational):
            return _signed(Fraction(int(given.numerator), int(given.denominator)))
        if abs(rough := float(given)) < float("inf"):
            typed, simple = Fraction(repr(rough)), Fraction(rough).limit_denominator(10_000)
            return _signed(simple if float(simple) == rough else typed)
    if isinstance(given, str) and re.fullmatch(r"-?[0-9]{1,20}(?:\.[0-9]{1,20})?", given):
        return _signed(Fraction(given))
    try:
        graphs = read_expressions(given, letters)
    except SymgdError:
        graphs = []
    if len(graphs) != 1 or not set(names_in(graphs)) <= set(letters):
        raise SymgdError(f"{what}: {given!r} is not a number. Write it like 2, 1/3 or pi/4.")
    return graphs[0]


def read_params(given: Mapping[str, Any] | None) -> dict[str, Node]:
    if given is not None and not isinstance(given, Mapping):
        raise SymgdError("params maps names to numbers, as in params={'a': 1}.")
    return {name_of(n): read_constant(x, f"the param {n}") for n, x in (given or {}).items()}


def _signed(value: Fraction) -> Node:
    return node("neg", number(-value)) if value < 0 else number(value)


def read_vector(given: Any, what: str, letters: Collection[str]) -> tuple[Node, ...]:
    items = _items(given) if isinstance(given, str) else given
    return tuple(read_constant(item, what, letters) for item in items)


def _items(written: str) -> list[str]:
    return [item.strip() for item in split(unwrapped(written), "[,;]") if item.strip()]


def read_point(given: Any, order: Sequence[str], letters: Collection[str]) -> dict[str, Node]:
    """From "x=1, y=2", a mapping, or a value for each name in `order`."""
    if isinstance(given, str):
        given = _items(given)
    elif not isinstance(given, Mapping):
        given = list(given) if hasattr(given, "__len__") else [given]
    if isinstance(given, Mapping):
        pairs = list(given.items())
    elif given and all(isinstance(item, str) and "=" in item for item in given):
        pairs = [tuple(item.split("=", 1)) for item in given]
    elif len(given) == len(order):
        pairs = list(zip(order, given, strict=True))
    else:
        raise SymgdError(f"the point needs one value for each of {', '.join(order[:12])}.")
    names = [name_of(name) for name, _ in pairs]
    for name in names:
        if name not in letters:
            raise SymgdError(f"the formula has no {name}. It has {', '.join(order[:12])}.")
        if names.count(name) > 1:
            raise SymgdError(f"the point gives {name} twice.")
    others = [letter for letter in letters if letter not in names]
    values = (read_constant(value, "the point", others) for _, value in pairs)
    return dict(zip(names, values, strict=True))
