"""The derivatives as they are shown, with their working: backpropagation, layer by layer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

from symgd.errors import SymgdError
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import ZERO, Array, Node, walk
from symgd.teach.arithmetic.words import length
from symgd.teach.matrices.indices import NAMED, axis, inlined, leaves, length_of, moved
from symgd.teach.matrices.lesson import Lesson
from symgd.teach.matrices.slopes import By, Target
from symgd.teach.matrices.tidy import Sums, is_delta
from symgd.teach.matrices.writer import Writer, Written
from symgd.teach.working.textbook import total

_LONGEST = 20_000  # operations, written out
_LONGEST_SLOPE = 250  # of a layer, past which it keeps its name
_MOST_INNER = 8


class Step(NamedTuple):
    written: Written
    rule: str = ""


class Solution:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.network, self.writer = lesson, lesson.network, Writer(lesson)
        layers = self.network.layers
        roots = [*(layer.node for layer in layers.values()), self.network.root]
        self.sums = Sums(roots, self.network.shapes, lesson.assumed)
        tidied = {name: e._replace(node=self.sums.tidy(e.node)) for name, e in layers.items()}
        self._spellings = [*layers.items(), *tidied.items()]
        self._answers: dict[Target, Written] = {}

    @cached_property
    def forward(self) -> dict[str, Array]:
        """The layers and then the formula, as they were typed, but with no sum over a diagonal."""
        typed = {**self.network.layers, self.lesson.name: Array(self.network.root)}
        return {
            name: e._replace(node=self.sums.tidy(e.node))
            if any(map(is_delta, walk([e.node])))
            else e
            for name, e in typed.items()
        }

    def reading(self) -> str:
        """The question, with the shape of each variable."""
        lesson, writer, lines = self.lesson, self.writer, []
        for name, array in self.forward.items():
            letters = next(writer.forms(array), Written(ZERO)).letters
            left = lesson.header if name == lesson.name else lesson.subscripted(By(name, letters))
            lines.append(f"{left} = {writer.brief(array)}")
        return "; ".join(lines)

    def tidy(self, root: Node) -> Node:
        """In the layers' names."""
        if length(root) > _LONGEST:
            raise SymgdError("the derivative is too long to write out. Name its parts as steps.")
        once = self.sums.tidy(self.network.named(root, self._spellings))
        again = self.network.named(once, self._spellings)
        return once if again is once else self.sums.tidy(again)

    @cached_property
    def _marks(self) -> tuple[dict[str, Array], dict[str, Array]]:
        """The slopes of the layers: those that are put in where they are used, and the long."""
        short: dict[str, Array] = {}
        long: dict[str, Array] = {}
        for mark in reversed(self.network.marks.values()):
            local = self.network.definitions[mark]
            tidied = self.tidy(inlined(self.tidy(local.node), short))
            (short if length(tidied) < _LONGEST_SLOPE else long)[mark] = Array(tidied, local.axes)
        return short, long

    def tidied(self, target: Target) -> Array:
        root, axes, _ = self.network.slope(target)
        root = self.tidy(inlined(self.tidy(root), self._marks[0]))
        return Array(self.sums.spread_out(root) if len(target) == len(axes) == 2 else root, axes)

    def answer(self, target: Target) -> Written:
        if target not in self._answers:
            truth = self.network.slope(target)
            self._answers[target] = self.writer.write(self.tidied(target), truth, _letters(target))
        return self._answers[target]

    def definitions(self, targets: Sequence[Target]) -> dict[str, Written]:
        """The names that these derivatives use, in order."""
        known = self.forward | self._marks[1]
        needed = {name for each in targets for name in leaves(self.tidied(each).node)}
        for name in reversed([*known]):
            needed.update(leaves(known[name].node) if name in needed else ())
        return {name: self.writer.write(known[name]) for name in known if name in needed}

    def working(self, target: Target, put_in: bool) -> list[Step]:
        """Term by term, then gathered, and then perhaps with the slopes of the layers put in."""
        (by,), network, write = target, self.network, self.writer.write
        local, letters = network.slope(target), _letters(target)
        shares = [each for each in map(self.tidy, network.shares(by)) if each is not ZERO]
        marks = [mark for mark in network.marks.values() if mark in leaves(*shares)]
        through = [name for name, mark in network.marks.items() if mark in marks]
        rule = f"chain rule through {_and(through)}" if marks else "directly"
        if len(shares) > 1:
            rule = f"a term for each use of {by.name}" + f", by the {rule}" * bool(marks)
        elif not shares:
            rule = f"no use of {by.name}"
        lines = [(total((1, share) for share in shares), rule)]
        lines += [(self.tidy(local.node), "gather the terms")]
        if put_in and marks and length(final := self.tidied(target).node) < _LONGEST_SLOPE:
            is_layer = by.name in network.layers
            if not is_layer or length(final) <= length(lines[-1][0]):
                lines += [(final, f"put in {_and(marks)}")]
        return distinct(
            [Step(write(Array(e, local.axes), local, letters), r) for e, r in lines], self.writer
        )


def distinct(steps: list[Step], writer: Writer) -> list[Step]:
    texts = [writer.text(step.written.whole) for step in steps]
    return [step for k, step in enumerate(steps) if texts[k] not in texts[:k]]


def _letters(target: Target) -> tuple[str, ...]:
    return tuple(place for by in target for place in by.places if isinstance(place, str))


def _and(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def in_layers(lesson: Lesson, by: Sequence[By]) -> Lesson:
    """With a name for each inner function, for the chain rule to go through."""
    for _ in range(_MOST_INNER):
        network, formula = lesson.network, lesson.formula
        moving = {*(each.name for each in by), *network.after(each.name for each in by)}
        inner = next((u for u in _inner(network.root) if moving.intersection(leaves(u))), None)
        if inner is None:
            break
        shape = tuple(filter(None, map(length_of, inner.indices)))
        names = chain("uvzrst" if len(shape) < 2 else "UZVRST"[:5], (f"u{k}" for k in count(1)))
        taken = {*network.shapes, *network.names, *lesson.size_names, *lesson.style.letters}
        name = next(each for each in names if each not in taken)
        axes = tuple(axis(each, k, formula.origin) for k, each in enumerate(shape))
        layer = Array(moved(inner, dict(zip(inner.indices, axes, strict=True))), axes)
        root = network.named(network.root, [(name, layer)])
        if root is network.root:
            break
        shapes = {**formula.shapes, name: shape} if shape else formula.shapes
        formula = replace(formula, root=root, layers={**network.layers, name: layer}, shapes=shapes)
        lesson = replace(lesson, formula=formula)
    return lesson


def _inner(root: Node) -> list[Node]:
    """What powers and functions are applied to, where that is more than a name, innermost first."""
    found = []
    for each in walk([root]):
        u = (*each.args, each)[0]
        if each.op in ("max", "min") and u.op == "number":
            u = each.args[1]
        named = u.op == "sqrt" or (u.op, each.op) == ("sum", "sqrt")  # A norm is one function.
        if u.op == "sum" and each.op == "log":
            named = u.args[0].op == "exp"
        slight = u.op in ("add", "sub", "neg") and len([a for a in u.args if a.op != "number"]) == 1
        slight = slight and all(a.op in ("number", *NAMED) for a in u.args)
        regular = len(u.indices) < 3 and all(map(length_of, u.indices))
        if each.op in ("pow", *FUNCTIONS) and u.op not in (*NAMED, "index", "number"):
            found += [u] * (regular and not named and not slight)
    return found
