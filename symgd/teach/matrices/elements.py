"""Arrays at given sizes, written out as one graph of single numbers for each element."""

import math
import operator
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from symgd.errors import SymgdError
from symgd.formula.graph import ZERO, Array, Node, node, number, variable, walk
from symgd.formula.shapes import Shape
from symgd.teach.arithmetic.evaluate import NoValue, exactly
from symgd.teach.matrices.indices import NAMED, leaves

MOST_OPERATIONS = 300_000
OUTSIDE = node("div", ZERO, ZERO)  # what a position that is out of range holds
_WHOLE = ("add", "sub", "mul", "neg")

Places = tuple[int, ...]


class Beyond(SymgdError):
    """Why a question cannot be put to the test."""


class TooMany(Beyond):
    def __init__(self) -> None:
        super().__init__(
            f"written out, the arrays take more than {MOST_OPERATIONS:,} operations. "
            "Name their sizes, as in X[m,d], or give smaller ones."
        )


def element_name(name: str, places: Sequence[int]) -> str:
    return name + f"[{','.join(map(str, places))}]" * bool(places)


class Elements:
    """`values` has arrays of constants, and `definitions` the names that stand for others."""

    def __init__(
        self,
        sizes: Mapping[str, int],
        shapes: Mapping[str, Shape],
        values: Mapping[str, Any],
        definitions: Mapping[str, Array],
    ) -> None:
        self.sizes, self.shapes, self.definitions = sizes, shapes, definitions
        self._arrays = dict(values)
        self._tables: dict[Node, dict[Places, Node]] = {}
        self._grids: dict[tuple[Node, ...], list[Places]] = {(): [()]}
        self._spent = 0

    def __call__(self, array: Array) -> Any:
        """A numpy array of nodes."""
        root, axes, _ = array
        self._spent = 0
        self._fill([root, *axes])
        if any(index.indices[1:] for index in axes):
            raise SymgdError("its rows are not all of one length.")
        ranges = [self._range(index, {}) for index in axes]
        self._spend(math.prod(map(len, ranges)))
        found = np.empty([*map(len, ranges)], object)
        found.flat[:] = [self._at(root, dict(zip(axes, p, strict=True))) for p in product(*ranges)]
        return found

    def shape(self, name: str) -> Places:
        return tuple(length.at(self.sizes) for length in self.shapes.get(name, ()))

    def named(self, name: str) -> Any:
        if name in self._arrays:
            return self._arrays[name]
        if name in self.definitions:
            spent, found = self._spent, self(self.definitions[name])
            self._spent += spent
        else:
            self._spend(math.prod(self.shape(name)))
            found = np.empty(self.shape(name), object)
            found.flat[:] = [variable(element_name(name, p)) for p in np.ndindex(found.shape)]
        self._arrays[name] = found
        return found

    def _spend(self, operations: int) -> None:
        self._spent += operations
        if self._spent > MOST_OPERATIONS:
            raise TooMany

    def _fill(self, roots: list[Node]) -> None:
        for each in walk(roots, skip=self._tables):
            if each not in self._tables:
                grid = self._grid(each.indices)
                self._spend(len(grid))
                self._tables[each] = {
                    p: self._made(each, dict(zip(each.indices, p, strict=True))) for p in grid
                }

    def _grid(self, indices: tuple[Node, ...]) -> list[Places]:
        """All the values that these indices take together."""
        if indices not in self._grids:
            *outer, last = indices
            grid: list[Places] = []
            for places in self._grid(tuple(outer)):
                values = self._range(last, dict(zip(outer, places, strict=True)))
                self._spend(len(values))
                grid += [(*places, value) for value in values]
            self._grids[indices] = grid
        return self._grids[indices]

    def _range(self, index: Node, at: Mapping[Node, int]) -> range:
        limits = [_whole(self._at(limit, at)) for limit in index.args]
        if any(abs(limit) > 10**9 for limit in limits):
            raise TooMany
        return range(*limits)

    def _at(self, each: Node, at: Mapping[Node, int]) -> Node:
        return self._tables[each][tuple(at[index] for index in each.indices)]

    def _made(self, each: Node, at: dict[Node, int]) -> Node:
        op = each.op
        if op == "index" or op == "size":
            return number(at[each] if op == "index" else self.sizes[each.value])
        if op in ("sum", "mean"):
            term, index = each.args
            terms = [self._at(term, at | {index: value}) for value in self._range(index, at)]
            self._spend(len(terms))
            total = terms[0] if terms else ZERO
            for later in terms[1:]:
                total = node("add", total, later)
            return total if op == "sum" else node("div", total, number(len(terms)))
        args = [self._at(arg, at) for arg in each.args]
        if op in NAMED:
            array, places = self.named(each.value), tuple(map(_whole, args))
            inside = all(0 <= p < end for p, end in zip(places, array.shape, strict=True))
            return array[places] if inside else OUTSIDE
        if op in _WHOLE and all(a.op == "number" and abs(a.value) < 2**53 for a in args):
            return number(getattr(operator, op)(*(arg.value for arg in args)))
        if op == "where" and not leaves(each.args[0]):  # A test of positions is settled here.
            with suppress(NoValue):
                return args[1] if exactly(args[:1], {})[0] else args[2]
        return node("div" if op == "share" else op, *args, value=each.value)


def _whole(position: Node) -> int:
    """-1, which no array has, for what is not a whole number."""
    try:
        value = position.value if position.op == "number" else exactly([position], {})[0]
    except (NoValue, KeyError):
        return -1
    return int(value) if value.denominator == 1 else -1
