"""What the names in an answer stand for: the function, its derivatives, and the student's own."""

import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

from symgd.errors import SymgdError
from symgd.formula.graph import Node, fold, node, number, substitute, variable, walk
from symgd.formula.greek import GREEK_NAMES
from symgd.read import read_expressions
from symgd.read.source import clip
from symgd.teach.arithmetic.evaluate import NoValue, exactly
from symgd.teach.typed.pasted import Powers
from symgd.teach.typed.spelling import Reading, readings
from symgd.teach.working.brackets import depths
from symgd.teach.working.exercise import MOST_OPERATIONS, Exercise
from symgd.teach.working.given import run_of_letters, run_together
from symgd.teach.working.lowest import ANGULAR
from symgd.teach.working.notation import Label, read_label
from symgd.teach.working.textbook import names_in, over

_ARGUMENTS = r"(?:\([\w, ]+\))?"
_DERIVATIVE = (
    r"d(?:\^?\d|[²³])?[^\W\d]?\s*/\s*(?:d\\?(?:theta|phi|[^\W\d²³])(?:\^\d|[²³])?)+"
    rf"|[^\W\d_]'+{_ARGUMENTS}|\b[^\W\d_]_\{{?[a-z]+\}}?"
)


class Scope:
    """A result, unlike working, may mention only the function's derivatives `below` its order."""

    def __init__(
        self, exercise: Exercise, definitions: Mapping[str, str], below: int | None = None
    ) -> None:
        self.exercise, self.below = exercise, below
        self.has_solved = False  # whether a reading holds a derivative that was only mentioned
        formula = exercise.formula
        called = dict(exercise.outputs)
        if type(exercise) is Exercise and len(called) == 1 and "y" not in exercise.letters:
            called.setdefault("y", exercise.outputs[exercise.name])
        self.functions = tuple(name for name in called if name not in exercise.letters)
        self.meanings = {name: called[name] for name in self.functions}
        self.meanings |= {name: step for step, name in formula.steps.items()}
        self.letters = tuple(dict.fromkeys([*exercise.letters, *self.meanings, *definitions]))
        self._waiting = {n: text for n, text in definitions.items() if n not in self.meanings}

    def readings(self, typed: Any, strict: bool = False) -> list[Reading]:
        """In the question's own letters."""
        marks: dict[str, Node] = {}
        if isinstance(typed, str):
            marked = self._marked(typed, marks)
            powers = _powers(self.exercise.with_values(self.exercise.formula.root))
            found = readings(marked, (*self.letters, *marks), strict, powers)
        else:
            found = [Reading(graph, False) for graph in read_expressions(typed)[:1]]
        return [each._replace(graph=self._closed(each.graph, marks)) for each in found]

    def _marked(self, text: str, marks: dict[str, Node]) -> str:
        """With a new name for each derivative that it mentions."""
        for name in self.functions:
            variables = r",\s*".join(self.exercise.formula.variables[:9])
            text = (
                re.sub(rf"(?<![^\W\d]){name}\({variables}\)", f" {name} ", text)
                if name != "y"
                else text
            )
        while found := self._next_label(text):
            start, end, label = found
            if not self._may_mention(label):
                raise SymgdError(f"{text[start:end].strip()} is still to be worked out.")
            marks[name := f"slope{len(marks)}"] = self.value(label)
            self.has_solved = True
            text = f"{text[:start]} ({name}) {text[end:]}"
        return text

    def _may_mention(self, label: Label) -> bool:
        if self.below is None:
            return True
        own = {"", "f", *self.functions, *self.exercise.outputs}
        plain = label.name in own and own.union(self.exercise.letters).issuperset(label.by)
        return plain and not label.operand and len(label.by) < self.below

    def _next_label(self, text: str) -> tuple[int, int, Label] | None:
        for found in re.finditer(_DERIVATIVE, text) if re.search("['d_]", text) else ():
            end, rest = found.end(), text[found.end() :]
            if re.match(r"d[\^\d²³]*\s*/", found[0]) and re.match(r"\s*[(\[]", rest):
                depth = depths(rest)
                end += next((k for k in range(1, len(depth)) if depth[k] < depth[k - 1] == 1), 0)
            label = read_label(text[found.start() : end], self.exercise.letters, self.letters)
            if label and label.by and found[0] not in self.letters:
                return found.start(), end, label
        return None

    def value(self, label: Label) -> Node:
        """The derivative that a label names, of the function or of a part of it."""
        exercise = self.exercise
        name = exercise.name
        if label.operand:
            graph = self.readings(label.operand)[0].graph
        elif label.name in self.letters and label.name not in exercise.outputs:
            graph = self._closed(variable(label.name), {})
        elif label.name in ("", "f", *exercise.outputs):
            name = label.name if label.name in exercise.outputs else name
            graph = exercise.outputs[name]
        else:
            raise SymgdError(f"{label.name} is not defined.")
        for x in label.by:
            if x in self.letters and x not in (*exercise.letters, *exercise.outputs):  # dy/du
                own = Label(name, ("",))
                [(_, (x,), _), *_], inner = exercise.targets(own), self._closed(variable(x), {})
                graph = over(*(exercise.slope(each, name, x) for each in (graph, inner)))
                continue
            [first, *others] = exercise.targets(label._replace(name=name, by=(x,)))
            if others or len(walk([graph])) > MOST_OPERATIONS:
                raise SymgdError("a prime does not say its variable here.")
            graph = exercise.slope(graph, name, first.by[0])
        return graph

    def _closed(self, graph: Node, marks: Mapping[str, Node]) -> Node:
        exercise, names = self.exercise, names_in([graph])
        for name in names:
            if (text := self._waiting.pop(name, None)) is not None:
                self.meanings[name] = self.readings(text)[0].graph
        known = {**self.meanings, **marks}
        if found := {variable(name): known[name] for name in names if name in known}:
            graph = substitute(graph, found)
        nodes = walk([graph])
        if len(nodes) > MOST_OPERATIONS:
            raise SymgdError(f"the answer has more than {MOST_OPERATIONS:,} operations.")
        if any(each.op in ("index", "element", "size") for each in nodes):
            raise SymgdError("the answer has a sum over a vector, and the formula has no vector.")
        for name in set(names) - {*self.letters, *marks}:
            if len(name) > 1 and name not in GREEK_NAMES and not re.fullmatch(r"[^\W\d]\d+", name):
                raise SymgdError(f"the question has nothing called {clip(name)}.")
        variables = exercise.formula.variables
        for name in filter(run_of_letters, variables):
            if {*names, *exercise.letters}.issuperset(name) and not set(name) <= set(variables):
                raise run_together(name)
        return graph


@lru_cache(64)
def _powers(formula: Node) -> Powers:
    nodes = walk([formula])
    bases = (e.args[0] for e in nodes if e.op == "pow" and names_in(e.args[1:]))
    angles = walk(e.args[0] for e in nodes if e.op.removesuffix("h") in ANGULAR)
    return Powers(
        frozenset(str(each.value) for each in bases if not each.args),
        frozenset(str(each.value) for each in angles if each.op == "number"),
    )


def with_real_roots(graph: Node, formula: Node) -> Node:
    """Beside cbrt(x), a textbook's x^(2/3) is real for negative x too. So with other odd roots."""
    degrees = set()
    for each in walk([formula]):
        if each.op == "cbrt":
            degrees.add(3)
        elif each.op == "mul" and [arg.op for arg in each.args] == ["sign", "pow"]:
            degrees.add(_exponent(each.args[1].args[1]).denominator)

    def rebuild(each: Node, args: list[Node]) -> Node:
        n = _exponent(args[1]) if each.op == "pow" and args[0].op != "abs" else Fraction(1)
        if n.denominator % 2 and n.denominator in degrees - {1}:
            if n.denominator == 3:
                return node("pow", node("cbrt", args[0]), number(n.numerator))
            size = node("pow", node("abs", args[0]), args[1])
            return node("mul", node("sign", args[0]), size) if n.numerator % 2 else size
        return node(each.op, *args, value=each.value)

    return fold([graph], rebuild)[graph] if degrees else graph


def _exponent(graph: Node) -> Fraction:
    """Its value if that is a fraction, and otherwise 1."""
    with suppress(NoValue, KeyError):
        return exactly([graph], {})[0]
    return Fraction(1)
