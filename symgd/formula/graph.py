"""The expression graph that every stage shares. Equal subexpressions are one node.

    op                          args                         value
    number                                                   an exact Fraction
    constant                                                 "pi" or "e"
    variable, param                                          the name
    add sub mul div pow neg     the operands
    sin, atan2, max, ...        as in functions.FUNCTIONS
    lt le gt ge eq ne           two numbers
    and, or, not                conditions
    where                       condition, then, otherwise
    size                                                     the name; "rows" are those of the data
    index                       start, stop, step            the name
    element                     a position for each axis     the name of a vector or matrix to find
    entry                       the same                     the name of a param that is an array
    cell                        the same                     the name of a column, or of a matrix
    label                       position                     the name of a column, as in u[group]
    sum, mean                   term, index

Derived graphs also hold `largest` (term, index), and `frozen` (a value whose slope counts as 0).

Every node is one number, for each value of the `indices` that it varies with: X@w is the sum over
j of X[i, j]*w[j], which varies with i. An index counts through range(start, stop, step), and a sum
binds it. A bare column is `cell` at the index ROW. A `label` is the place of a row's label among
those of its column.

Graphs may be far deeper than Python's stack. Walk them with `walk` and `fold`, never by recursion.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from symgd.formula.shapes import Length, Shape, declaration

T = TypeVar("T")

COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
REDUCTIONS = ("sum", "mean", "largest")
ELEMENTS = ("element", "entry", "cell", "label")


class Node:
    """One operation. Make it with `node`, and compare with `is`."""

    __slots__ = ("__weakref__", "args", "indices", "op", "value")

    op: str
    args: tuple[Node, ...]
    value: Any
    indices: tuple[Node, ...]  # Each comes after any that its limits mention.

    def __repr__(self) -> str:
        return f"<{self.op}>" if self.value is None else f"<{self.op} {self.value}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled flat, and made anew by `node`, so that equal subexpressions stay one node."""
        places = {each: k for k, each in enumerate(walk([self]))}
        return _unpickled, ([(e.op, e.value, [places[a] for a in e.args]) for e in places],)


def _unpickled(rows: list[tuple[str, Any, list[int]]]) -> Node:
    made: list[Node] = []
    for op, value, args in rows:
        made.append(node(op, *(made[k] for k in args), value=value))
    return made[-1]


_nodes: WeakValueDictionary[tuple[Any, ...], Node] = WeakValueDictionary()


def node(op: str, *args: Node, value: Any = None) -> Node:
    """The node for this operation, exactly as given: nothing is simplified."""
    key = (op, value, *map(id, args))
    made = _nodes.get(key)
    if made is None:
        made = _nodes[key] = Node()
        indices: tuple[Node, ...] = ()
        for arg in args:
            if arg.indices and arg.indices != indices:
                indices = tuple(dict.fromkeys(indices + arg.indices)) if indices else arg.indices
        if op == "index" or op == "slot":  # The reader's slot is an index that has no range yet.
            indices += (made,)
        elif op in REDUCTIONS:
            indices = tuple(index for index in indices if index is not args[1])
        made.op, made.args, made.value, made.indices = op, args, value, indices
    return made


@lru_cache(1024)
def number(value: int | Fraction) -> Node:
    return node("number", value=Fraction(value))


def variable(name: str) -> Node:
    return node("variable", value=name)


def extent(length: Length) -> Node:
    """Where an index stops that runs along an axis of this length."""
    if not length.size:
        return number(max(length.offset, 0))
    size, offset = node("size", value=length.size), length.offset
    return node("add" if offset > 0 else "sub", size, number(abs(offset))) if offset else size


def along(length: Length, name: str) -> Node:
    """The index that runs along an axis."""
    return node("index", ZERO, extent(length), number(length.step), value=name)


ZERO, ONE, TWO = number(0), number(1), number(2)
SIZE, ROWS = node("size", value="n"), node("size", value="rows")
ROW = node("index", ZERO, ROWS, ONE, value="row")


def walk(roots: Iterable[Node], skip: Container[Node] = ()) -> list[Node]:
    """Every node under the roots, once each, left to right with arguments before their users.

    Nodes in `skip` are neither listed nor entered.
    """
    order: list[Node] = []
    seen: set[Node] = set()
    for root in roots:
        if root in seen or root in skip:
            continue
        seen.add(root)
        stack = [(root, iter(root.args))]
        while stack:
            for arg in stack[-1][1]:
                if arg not in seen and arg not in skip:
                    seen.add(arg)
                    stack.append((arg, iter(arg.args)))
                    break
            else:
                order.append(stack.pop()[0])
    return order


def fold(roots: Iterable[Node], combine: Callable[[Node, list[T]], T]) -> dict[Node, T]:
    """Give each node `combine(node, the results of its arguments)`."""
    results: dict[Node, T] = {}
    for each in walk(roots):
        results[each] = combine(each, [results[arg] for arg in each.args])
    return results


def substitute(root: Node, replacements: Mapping[Node, Node]) -> Node:
    def rebuild(old: Node, args: list[Node]) -> Node:
        return replacements.get(old) or node(old.op, *args, value=old.value)

    return fold([root], rebuild)[root]


class Array(NamedTuple):
    """A vector or a matrix as a whole: its element, and the index that runs along each axis."""

    node: Node
    axes: tuple[Node, ...] = ()
    row: bool = False  # It is a vector that was transposed.


@dataclass(frozen=True)
class Formula:
    """A formula as it was read.

    A point lists `variables` in order. Those in `vectors` are arrays, and go row by row.
    """

    root: Node
    variables: tuple[str, ...]
    vectors: tuple[str, ...] = ()
    params: Mapping[str, float] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)  # name here: header in the data
    steps: Mapping[Node, str] = field(default_factory=dict)  # the user's named steps
    hints: tuple[str, ...] = ()  # accepted, but perhaps not what was meant
    assumed: Mapping[str, str] = field(default_factory=dict)  # of a symbol: ">= 0", "<= 0", "whole"
    constraints: tuple[Node, ...] = ()  # as in constraints.py
    weights: tuple[str, ...] = ()  # the params that their penalty adds, which come last
    shapes: Mapping[str, Shape] = field(default_factory=dict)  # of each array, of whatever kind
    arrays: Mapping[str, Any] = field(default_factory=dict)  # the params that are arrays
    matrices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the headers in each
    labels: Mapping[str, Length] = field(default_factory=dict)  # a column: the axis it picks along
    layers: Mapping[str, Array] = field(default_factory=dict)  # the steps that were held by name
    origin: int = 0  # the position of a vector's first element, as it was typed

    def declarations(self) -> list[str]:
        """Each variable with its shape, as --vars takes them."""
        return [declaration(name, self.shapes.get(name, ())) for name in self.variables]
