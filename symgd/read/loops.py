"""Sums, and the indices that they bind.

While a formula is read, a position that no sum has bound yet is a `slot`, and a sum that still
has slots from outside is a `pending` leaf. When the outermost such sum closes, all become the
indices of graph.py, each with its `outer`.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from symgd.formula.graph import ONE, ROW, ROWS, ZERO, Node, fold, node, number, walk

MAX_DEPTH = 3
MAX_OPERATIONS = 1_000_000  # inside sums, counting a step once for each sum that uses it
_NONE: frozenset[Node] = frozenset()
_ARITHMETIC = ("add", "sub", "mul", "neg")


class Unreadable(Exception):
    """The cause of a refusal. Whoever catches it knows the place."""


class Stretch(NamedTuple):
    """The slot of a whole vector or a slice counts through range(0, size + offset, step)."""

    size: Node | None
    offset: int = 0
    step: int = 1


def slot(key: str | Stretch | None) -> Node:
    """The slot of a named index, of a stretch, or (None) of a bare column."""
    return node("slot", value=key)


ROW_SLOT = slot(None)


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


class Loops:
    def __init__(self, spare: str) -> None:
        self.spare = spare  # the name for an index that the user did not name
        self.first_bound: dict[Node, Node] = {}
        self._operations = 0
        self._free: dict[Node, frozenset[Node]] = {}

    def __contains__(self, each: object) -> bool:
        """Whether a node is finished: it holds no slot."""
        return not self._free[each]  # type: ignore[index]

    def free(self, root: Node) -> frozenset[Node]:
        """The slots that no sum under the root binds."""
        free = self._free
        for each in walk([root], skip=free):
            slots = frozenset([each]) if each.op == "slot" else _NONE
            for arg in each.args:
                if free[arg] and not free[arg] <= slots:
                    slots = slots | free[arg] if slots else free[arg]
            if len(slots) > 50:
                raise Unreadable("this mixes too many indices and slices.")
            free[each] = slots
        return free[root]

    def over_range(self, op: str, term: Node, name: str, limits: list[Node]) -> Node:
        return self._close(op, term, frozenset([slot(name)]), name, tuple(limits))

    def over_all(self, op: str, term: Node) -> Node:
        """Reduce the whole vectors, slices or columns in a term."""
        slots = frozenset(each for each in self.free(term) if not isinstance(each.value, str))
        if not slots:
            raise Unreadable(
                "nothing in this sum is a vector or a column. Declare a vector as x[] in --vars "
                "or in a header, as in f(x[], b) = ..., or give --data."
            )
        if slots == {ROW_SLOT}:
            return self._close(op, term, slots, "", (ZERO, ROWS, ONE))
        stretches = [each.value or Stretch(ROWS) for each in slots]
        size, offset, step = max(stretches, key=lambda stretch: stretch.offset)
        if any(
            s.size is not size or s.step != step or offset - s.offset >= step for s in stretches
        ):
            raise Unreadable("the vectors, slices or columns in this sum differ in length.")
        return self._close(op, term, slots, self.spare, (ZERO, shifted(size, offset), number(step)))

    def at_each_row(self, root: Node) -> Node:
        self.free(root)
        return self._fill(root, {ROW_SLOT: ROW}, ROW, 1)

    def _close(
        self, op: str, term: Node, slots: frozenset[Node], name: str, limits: tuple[Node, ...]
    ) -> Node:
        pending = node("pending", value=(op, term, slots, name, limits))
        outside = (self.free(term) - slots).union(*map(self.free, limits))
        if outside:
            self._free[pending] = outside
            return pending
        made = self._bind(pending, {}, None, 1)
        self._free[made] = _NONE
        return made

    def _bind(
        self, pending: Node, indices: dict[Node, Node], around: Node | None, depth: int
    ) -> Node:
        if depth > MAX_DEPTH:
            raise Unreadable(f"sums may be nested {MAX_DEPTH} deep at most.")
        op, term, slots, name, limits = pending.value
        args = [self._fill(limit, indices, around, depth) for limit in limits]
        name = name or (self.spare + "_row" if around else ROW.value)
        index = node("index", *args, *([around] if around else []), value=name)
        inside = indices | dict.fromkeys(slots, index)
        return node(op, self._fill(term, inside, index, depth), index)

    def _fill(self, root: Node, indices: dict[Node, Node], around: Node | None, depth: int) -> Node:
        made: dict[Node, Node] = {}
        order = walk([root], skip=self)
        self._operations += len(order)
        if self._operations > MAX_OPERATIONS:
            raise Unreadable(f"the sums hold more than {MAX_OPERATIONS:,} operations. Merge some.")
        for each in order:
            if each.op == "slot":
                made[each] = indices[each]
            elif each.op == "pending":
                made[each] = self._bind(each, indices, around, depth + 1)
            else:
                made[each] = node(each.op, *(made.get(a, a) for a in each.args), value=each.value)
            self.first_bound.setdefault(each, made[each])
        return made.get(root, root)
