"""A graph of elements as a graph of whole arrays, in which a sum of products is a matrix product.

Arithmetic and functions keep their operations, and broadcast as in numpy. These are new:

    op                      args                  value
    array                                         the name
    take                    array, positions...   its subscript, with {0}, {1} for the positions
    positions               arrays of indices     the same for one axis, and that axis's length
    float                   whole numbers
    arange, count                                 the arguments of a `range`, as text
    transpose               array                 None, or the new order of three axes or more
    spread                  array                 a subscript that adds axes, such as ":, None"
    diagonal                matrix
    matmul                  two arrays
    einsum                  arrays                numpy's subscripts
    total, average, most    array                 the axis, or None for all

No index is left in it, so X@w is one node, whatever its indices were called.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from symgd.formula.graph import ELEMENTS, ONE, REDUCTIONS, ZERO, Node, extent, node
from symgd.formula.positions import limits, linear, named, run
from symgd.formula.products import operands
from symgd.formula.shapes import Shape

_ALONG = {"sum": "total", "mean": "average", "largest": "most"}
Axes = tuple[Node, ...]


class Irregular(Exception):
    """The range of one index depends on another, so the terms fill no rectangle."""


class Form(NamedTuple):
    array: Node
    axes: Axes = ()  # the index that runs along each


class Subscript(NamedTuple):
    text: str
    positions: tuple[Node, ...]
    axes: Axes  # of what it picks out


class Wholes:
    """Gives each node its form. Pass the graph through `products.factored` first."""

    def __init__(
        self, shapes: Mapping[str, Shape], spelled: bool = False, as_read: bool = False
    ) -> None:
        """What is `spelled` is to be read back: a vector that scales each row is v[None, :].

        `as_read` keeps a vector before a matrix, where it would otherwise be A.T@v.
        """
        self.shapes, self.spelled, self.as_read = shapes, spelled, as_read
        self.forms: dict[Node, Form] = {}
        self.upright: set[Axes] = set()  # the orders of axes that matrices are known to have

    def __contains__(self, each: object) -> bool:
        """Has this node no need of the forms of its arguments?"""
        return each in self.forms or (isinstance(each, Node) and each.op in (*ELEMENTS, "index"))

    def array(self, root: Node, axes: Sequence[Node] = ()) -> Node:
        """With its axes in this order. It broadcasts along any that it does not vary with."""
        self.upright.add(tuple(axes))
        return aligned(self.form(root), axes)

    def form(self, root: Node) -> Form:
        pending = [root]
        while pending:
            each = pending.pop()
            if each in self.forms:
                continue
            parts = self.parts(each)
            if missing := [part for part in parts if part not in self.forms]:
                pending += [each, *missing[::-1]]
                continue
            self.forms[each] = made = self.made(each, [self.forms[part] for part in parts])
            if len(made.axes) == 2 and made.axes[::-1] not in self.upright:
                self.upright.add(made.axes)
        return self.forms[root]

    def parts(self, each: Node) -> Sequence[Node]:
        """The nodes whose forms make that of this one."""
        if each.op == "sum":
            return operands(*each.args)
        return each.args[:1] if each.op in REDUCTIONS else () if each in self else each.args

    def made(self, each: Node, parts: list[Form]) -> Form:
        if each.op == "index":
            counter = self.counter(each)
            return counter._replace(array=node("float", counter.array))
        if each.op in ELEMENTS:
            return self.taken(each)
        if each.op in REDUCTIONS:
            return self.reduced(each.op, parts, each.args[1])
        array, axes = broadcast(each.op, parts, each.value)
        if self.spelled and each.op == "mul" and len(axes) == 2:
            rows = [part.axes == axes[1:] for part in parts]
            spread = (node("spread", a, value="None, :") for a in array.args)
            array = node(
                "mul", *(s if r else a for a, s, r in zip(array.args, spread, rows, strict=True))
            )
        return Form(array, axes)

    def counter(self, index: Node) -> Form:
        """The whole numbers that an index runs through."""
        if index.indices[1:]:
            raise Irregular
        return Form(node("arange", value=limits(index)), (index,))

    def integer(self, position: Node) -> Form:
        """A position or a limit, in whole numbers."""
        used: dict[Node, str] = {}
        text = str(
            linear(position, lambda index: named(used.setdefault(index, f"{{{len(used)}}}")))
        )
        text += "".join(f" + 0*{mark}" for mark in used.values() if mark not in text)
        return broadcast("positions", [*map(self.counter, used)], (text, ""))

    def is_sliced(self, index: Node) -> bool:
        return True

    def guarded(self, positions: Form) -> Form:
        return positions

    def taken(self, leaf: Node) -> Form:
        whole = node("array", value=leaf.value)
        if len(leaf.args) == 2 and leaf.args[0] is leaf.args[1]:
            first, second = (self._slice(leaf, axis) for axis in (0, 1))
            if first == second == ":":
                return Form(node("diagonal", whole), leaf.indices)
        text, positions, axes = self.subscript(leaf)
        return Form(node("take", whole, *positions, value=text) if text else whole, axes)

    def subscript(self, leaf: Node) -> Subscript:
        """Slices where they will do, and otherwise arrays of positions."""
        slices = [self._slice(leaf, axis) for axis in range(len(leaf.args))]
        if sum(len(position.indices) for position in leaf.args) > len(leaf.indices) or (
            len(leaf.indices) > sum(bool(position.indices) for position in leaf.args)
        ):
            slices = [None if p.indices else s for p, s in zip(leaf.args, slices, strict=True)]
        picks = {k: self._positions(leaf, k) for k, text in enumerate(slices) if text is None}
        shared = tuple(dict.fromkeys(index for pick in picks.values() for index in pick.axes))
        axes: Axes = ()
        for axis, position in enumerate(leaf.args):
            axes += shared if axis in picks else position.indices
        numbers = iter(range(len(picks)))
        parts = [f"{{{next(numbers)}}}" if text is None else text for text in slices]
        while parts and parts[-1] == ":":
            parts.pop()
        positions = tuple(aligned(pick, shared) for pick in picks.values())
        return Subscript(", ".join(parts), positions, tuple(dict.fromkeys(axes)))

    def length(self, leaf: Node, axis: int) -> str:
        return str(linear(extent(self.shapes[leaf.value.rstrip("'")][axis])))

    def _slice(self, leaf: Node, axis: int) -> str | None:
        position = leaf.args[axis]
        span = run(position)
        if span is None or not all(map(self.is_sliced, position.indices)):
            return None
        start, stop, step = map(str, span)
        if not position.indices:
            return start
        end = stop * (stop != self.length(leaf, axis))
        return f"{start * (start != '0')}:{end}{f':{step}' * (step != '1')}"

    def _positions(self, leaf: Node, axis: int) -> Form:
        position, length = leaf.args[axis], self.length(leaf, axis)
        if position.op == "label":
            return self.taken(position)
        if position.op == "entry":
            return broadcast("positions", [self.guarded(self.taken(position))], ("", length))
        counted = self.integer(position)
        if run(position):  # Such positions are checked once, before any arithmetic.
            return counted
        return broadcast("positions", [self.guarded(counted)], ("{0}", length))

    def reduced(self, op: str, parts: list[Form], index: Node) -> Form:
        if index.indices[1:]:
            raise Irregular
        if not any(index in part.axes for part in parts):
            (term,) = parts
            count = Form(self.count(index))
            return (
                term
                if op != "sum"
                else count
                if term.array is ONE
                else broadcast("mul", [count, term])
            )
        rest = tuple(dict.fromkeys(a for part in parts for a in part.axes if a is not index))
        if len(parts) == 1:
            array, axes = parts[0]
            if array.op == _ALONG[op] and not rest:
                return Form(node(array.op, *array.args))
            return Form(node(_ALONG[op], array, value=axes.index(index) if rest else None), rest)
        counts = [len(part.axes) for part in parts if index in part.axes]
        if len(parts) == len(counts) == 2 and max(counts) <= 2 and len(rest) == sum(counts) - 2:
            return self._matmul(parts[0], parts[1], index)
        letters = {each: chr(ord("i") + k) for k, each in enumerate((*rest, index))}
        inputs = ",".join("".join(letters[each] for each in part.axes) for part in parts)
        subscripts = f"{inputs}->{''.join(letters[each] for each in rest)}"
        return Form(node("einsum", *(part.array for part in parts), value=subscripts), rest)

    def count(self, index: Node) -> Node:
        start, stop, step = index.args
        whole = start is ZERO and step is ONE and stop.op in ("size", "number")
        return stop if whole else node("count", value=limits(index))

    def _matmul(self, left: Form, right: Form, index: Node) -> Form:
        rows, columns = (tuple(a for a in side.axes if a is not index) for side in (left, right))
        if rows and columns:
            fits = left.axes[0] is index and right.axes[1] is index
            turned = columns + rows in self.upright or (fits and rows + columns not in self.upright)
        else:
            turned = bool(columns) and (right.axes[1] is index or not self.as_read)
        if turned:
            left, right, rows, columns = right, left, columns, rows
        sides = aligned(left, (*rows, index)), aligned(right, (index, *columns))
        return Form(node("matmul", *sides), rows + columns)


def broadcast(op: str, parts: Sequence[Form], value: object = None) -> Form:
    """An operation on each element."""
    widest = max((part.axes for part in parts), key=len, default=())
    axes = tuple(dict.fromkeys((*widest, *(axis for part in parts for axis in part.axes))))
    return Form(node(op, *(aligned(part, axes) for part in parts), value=value), axes)


def aligned(form: Form, axes: Sequence[Node]) -> Node:
    """The array, turned and spread so that it broadcasts along these axes."""
    array, own = form
    order = [own.index(axis) for axis in axes if axis in own]
    if order != sorted(order):
        array = transposed(array) if len(order) == 2 else node("transpose", array, value=(*order,))
    marks = [":" if axis in own else "None" for axis in axes]
    marks = marks[marks.index(":") :] if own else []
    return node("spread", array, value=", ".join(marks)) if "None" in marks else array


def transposed(matrix: Node) -> Node:
    return matrix.args[0] if matrix.op == "transpose" else node("transpose", matrix)
