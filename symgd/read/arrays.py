"""Operations on whole vectors and matrices, as operations on their elements."""

from collections.abc import Sequence
from typing import NamedTuple

from symgd.formula.graph import ONE, ZERO, Array, Node, along, node
from symgd.formula.shapes import Length
from symgd.read.loops import Loops, Mismatch, Unreadable, axes, slot
from symgd.read.sizes import Extent, Sizes


class Value(NamedTuple):
    """An element, with a slot for each axis."""

    node: Node
    shape: Extent = ()
    row: bool = False  # It is a vector that was transposed.


class Arrays:
    def __init__(self, sizes: Sizes, loops: Loops, strict: bool = False) -> None:
        """If `strict`, a vector is not added to each row of a matrix."""
        self.sizes, self.loops, self.strict = sizes, loops, strict

    def describe(self, value: Value) -> str:
        return self.sizes.describe(value.shape, value.row)

    def mismatch(self, left: Value, right: Value, mend: str = "") -> Mismatch:
        both = f"the left is {self.describe(left)}, and the right is {self.describe(right)}"
        return Mismatch(f"the shapes do not match: {both}.{mend}")

    def elementwise(self, made: Node, operands: Sequence[Value]) -> Value:
        whole = Value(made)
        for each in (each for each in operands if each.shape):
            whole = self._broadcast(whole, each) if whole.shape else each
        return whole._replace(node=made)

    def _broadcast(self, left: Value, right: Value) -> Value:
        sizes = self.sizes
        short, long = sorted((left, right), key=lambda each: len(each.shape))
        if len(long.shape) == 1 and left.row != right.row:
            raise self.mismatch(left, right, " Transpose one.")
        mend = ""
        if len(short.shape) < len(long.shape) and (own := short.shape[-1]) and long.shape[-1]:
            first, last = (each and sizes(each) for each in long.shape[-2:])
            guessed = last and sizes.is_open(last) and sizes.is_given(own)
            if first != last and first == sizes(own):
                mend = " To give each row its own number, write v[:, None], or keepdims=True."
            if mend or guessed or self.strict:
                raise self.mismatch(left, right, mend)
        shape = list(long.shape)
        for axis in range(-len(short.shape), 0):
            a, b = short.shape[axis], shape[axis]
            shape[axis] = sizes.join(a, b) if a and b else a or b
            if a and b and not shape[axis]:
                raise self.mismatch(left, right)
        return long._replace(shape=tuple(shape))

    def transposed(self, value: Value) -> Value:
        if len(value.shape) == 1:
            return value._replace(row=not value.row)
        if len(value.shape) > 2:
            raise Mismatch("only a vector or a matrix has a transpose.")
        return self.moved(value, [-1, -2], value.shape[::-1]) if value.shape else value

    def moved(self, value: Value, places: Sequence[int], shape: Extent) -> Value:
        """With each axis in another place."""
        positions = dict(zip(axes(len(value.shape)), map(slot, places), strict=True))
        return Value(self.loops.put(value.node, positions), shape)

    def product(self, left: Value, right: Value) -> Value:
        """As numpy's @, except that a vector times a row is a matrix."""
        ranks = len(left.shape), len(right.shape)
        if not {*ranks} <= {1, 2}:
            raise self.mismatch(left, right, " Multiply by one number with *." * (0 in ranks))
        if right.row:
            if left.row or ranks[0] == 2:
                raise self.mismatch(left, right)
            return self.outer(left, right)
        a, b = left.shape[-1], right.shape[0]
        if (a or b) and not (a and b and self.sizes.join(a, b)):
            raise self.mismatch(left, right)
        rows, columns, inner = left.shape[:-1], right.shape[1:], -3
        first = self.moved(left, [-1 - len(columns)] * len(rows) + [inner], ())
        second = self.moved(right, [inner] + [-1] * len(columns), ())
        term = node("mul", first.node, second.node)
        return Value(self._over("sum", term, inner, a), rows + columns, left.row and bool(columns))

    def outer(self, left: Value, right: Value) -> Value:
        if not len(left.shape) == len(right.shape) == 1:
            raise self.mismatch(left, right, " An outer product takes two vectors.")
        first = self.moved(left, [-2], ())
        return Value(node("mul", first.node, right.node), left.shape + right.shape)

    def diagonal(self, value: Value) -> Value:
        """The diagonal of a square matrix, or the matrix that has a vector as its diagonal."""
        if len(value.shape) == 1:
            test = node("eq", slot(-2), slot(-1))
            return Value(node("where", test, value.node, ZERO), value.shape * 2)
        a, b = value.shape if len(value.shape) == 2 else (None, None)
        if not (a and b and self.sizes.join(a, b)):
            raise Mismatch(f"this needs a square matrix, not {self.describe(value)}.")
        return self.moved(value, [-1, -1], (a,))

    def identity(self, length: Length) -> Value:
        return self.diagonal(Value(ONE, (length,)))

    def reduced(self, op: str, value: Value, axis: int | None = None, keep: bool = False) -> Value:
        """The sum or the mean along one axis, or along all. `keep` leaves those one long."""
        rank = len(value.shape)
        if not rank:
            raise Unreadable(
                "nothing in this sum is a vector or a column. Declare a vector as x[] in --vars "
                "or in a header, as in f(x[], b) = ..., or give --data."
            )
        if axis is not None and not -rank <= axis < rank:
            raise Mismatch(f"this is {self.describe(value)}, so it has no axis {axis}.")
        gone = range(-rank, 0) if axis is None else [axis % rank - rank]
        term = value.node
        for each in reversed(gone):
            term = self._over(op, term, each, value.shape[each])
        if keep:
            return Value(
                term, tuple(None if k in gone else value.shape[k] for k in range(-rank, 0))
            )
        left = [each for each in range(-rank, 0) if each not in gone]
        positions = dict(zip(map(slot, left), axes(len(left)), strict=True))
        return Value(self.loops.put(term, positions), tuple(value.shape[k] for k in left))

    def closed(self, value: Value) -> Array:
        """With an index in place of the slot of each axis."""
        made, indices = value.node, list[Node]()
        for place, length in zip(axes(len(value.shape)), value.shape, strict=True):
            limits = along(self.sizes(length or Length("", 1)), "").args
            made, index = self.loops.bind(made, place, limits, [each.value for each in indices])
            indices.append(index)
        return Array(made, tuple(indices), value.row)

    def _over(self, op: str, term: Node, axis: int, length: Length | None) -> Node:
        if length is None:
            return term
        return self.loops.over_range(op, term, axis, along(self.sizes(length), "").args)
