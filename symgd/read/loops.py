"""Sums, and the indices that they bind.

While a formula is read, a position that no sum has bound yet is a `slot`. That of a named index
has its name. Those of a whole array count its axes from the right, -1 for the last, so that
arithmetic on arrays broadcasts as numpy's does. A sum turns its slot into an index of graph.py.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, count

from symgd.formula.graph import REDUCTIONS, ROW, ZERO, Node, fold, node, number, walk

MAX_DEPTH = 4
MAX_OPERATIONS = 1_000_000  # inside sums, counting a step once for each sum that uses it
_ARITHMETIC = ("add", "sub", "mul", "neg")


class Unreadable(Exception):
    """The cause of a refusal. Whoever catches it knows the place."""


class Mismatch(Unreadable):
    """Shapes that do not go together."""


def slot(key: str | int) -> Node:
    return node("slot", value=key)


def axes(rank: int) -> list[Node]:
    """The slots of a whole array, first axis first."""
    return [slot(axis) for axis in range(-rank, 0)]


def shifted(base: Node | None, offset: int) -> Node:
    """base + offset, in its plainest form."""
    if base is not None and base.op in ("add", "sub") and base.args[1].op == "number":
        offset += int(base.args[1].value) * (1 if base.op == "add" else -1)
        base = base.args[0]
    if base is not None and base.op == "number":
        offset += int(base.value)
        base = None
    size = number(abs(offset))
    if base is None:
        return size if offset >= 0 else node("neg", size)
    return node("add" if offset > 0 else "sub", base, size) if offset else base


def estimate(
    position: Node, size: float = math.nan, at: Mapping[str, float] | None = None
) -> float:
    """A position's value, or NaN if it depends on a size or an index that is not given."""

    def value(each: Node, args: list[float]) -> float:
        if each.op == "number":
            return float(each.value)
        if each.op in ("size", "slot"):
            return size if each.op == "size" else (at or {}).get(each.value, math.nan)
        a, b = args[0], args[-1]
        if each.op in ("floor", "div"):
            return a // 1 if each.op == "floor" else a / b if b else math.nan
        return {"add": a + b, "sub": a - b, "mul": a * b, "neg": -a}[each.op]

    return fold([position], value)[position]


def is_position(position: Node) -> bool:
    """Whether it is made of whole numbers, sizes and indices, by +, -, * and floor division."""

    def whole(each: Node, args: list[int]) -> int:
        """1 for a whole number, 2 for a quotient of two, else 0."""
        if each.op == "number":
            return int(each.value.denominator == 1 and each.value < 2**53)
        if each.op == "div":
            return 2 * (args == [1, 1] and each.args[1] is not ZERO)
        if each.op == "floor":
            return int(args == [2])
        if each.op == "slot":
            return 1
        return int(each.op == "size" or (each.op in _ARITHMETIC and set(args) == {1}))

    kinds = fold([position], whole)
    return kinds[position] == 1 and len(kinds) < 200


class _Without:
    """The nodes that vary with none of these slots."""

    def __init__(self, slots: Collection[Node]) -> None:
        self.slots = frozenset(slots)

    def __contains__(self, each: object) -> bool:
        return isinstance(each, Node) and self.slots.isdisjoint(each.indices)


class Loops:
    def __init__(self, taken: Collection[str]) -> None:
        self.taken = {*taken}  # the user's names
        self.steps: dict[Node, str] = {}  # each named step, and all that it has become
        self._operations = 0

    def put(self, root: Node, positions: Mapping[Node, Node]) -> Node:
        """With other positions in the place of some slots."""
        made = {old: new for old, new in positions.items() if old is not new}
        for each in self.varying(root, made):
            if each not in made:
                made[each] = node(each.op, *(made.get(a, a) for a in each.args), value=each.value)
            if each in self.steps:
                self.steps.setdefault(made[each], self.steps[each])
        return made.get(root, root)

    def bind(
        self, term: Node, place: Node, limits: Sequence[Node], avoid: Collection[str] = ()
    ) -> tuple[Node, Node]:
        """The term with an index in place of a slot, and that index.

        Its name is one that no sum inside would capture.
        """
        inside = (each for each in self.varying(term, [place]) if each.op in REDUCTIONS)
        bound = {*avoid, *(each.args[1].value for each in inside)}
        wishes = [place.value] if isinstance(place.value, str) else []
        wishes = wishes or [ROW.value] * (tuple(limits) == ROW.args)
        spare = (n for n in chain("ijklpq", (f"i{k}" for k in count(2))) if n not in self.taken)
        name = next(name for name in chain(wishes, spare) if name not in bound)
        index = node("index", *limits, value=name)
        if len({*term.indices, *index.indices} - {place}) > MAX_DEPTH:
            raise Unreadable(f"sums may be nested {MAX_DEPTH} deep at most.")
        return self.put(term, {place: index}), index

    def over_range(self, op: str, term: Node, name: str | int, limits: Sequence[Node]) -> Node:
        return node(op, *self.bind(term, slot(name), limits))

    def varying(self, root: Node, slots: Collection[Node]) -> list[Node]:
        order = walk([root], skip=_Without(slots))
        self._operations += len(order)
        if self._operations > 3 * MAX_OPERATIONS:
            raise Unreadable(f"the sums hold more than {MAX_OPERATIONS:,} operations. Merge some.")
        return order
