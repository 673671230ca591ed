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
    size                                                     "n" (of a vector) or "rows" (of data)
    index                       start, stop, step[, outer]   the name
    element                     position                     the name of a vector
    cell                        position                     the name of a column
    sum, mean                   term, index

Derived graphs also hold `largest` (term, index), and `frozen` (a value whose slope counts as 0).

An index counts through range(start, stop, step). It has an `outer` index, that of the sum directly
around it, when its own sum mentions any enclosing index. So loops form a tree, and each node
varies with one innermost index: its `loop`. A bare column is `cell` at the index ROW.

Graphs may be far deeper than Python's stack. Walk them with `walk` and `fold`, never by recursion.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")

COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
REDUCTIONS = ("sum", "mean", "largest")


class Node:
    """One operation. Make it with `node`, and compare with `is`."""

    __slots__ = ("__weakref__", "args", "loop", "op", "value")

    op: str
    args: tuple[Node, ...]
    value: Any
    loop: Node | None

    def __repr__(self) -> str:
        return f"<{self.op}>" if self.value is None else f"<{self.op} {self.value}>"


_nodes: WeakValueDictionary[tuple[Any, ...], Node] = WeakValueDictionary()


def node(op: str, *args: Node, value: Any = None) -> Node:
    """The node for this operation, exactly as given: nothing is simplified."""
    key = (op, value, *map(id, args))
    made = _nodes.get(key)
    if made is None:
        made = _nodes[key] = Node()
        made.op, made.args, made.value, made.loop = op, args, value, None
        if op == "index":
            made.loop = made
        elif op in REDUCTIONS:
            made.loop = outer(args[1])
        else:
            for arg in args:
                if arg.loop and (not made.loop or made.loop in nest(arg.loop)):
                    made.loop = arg.loop
    return made


@lru_cache(1024)
def number(value: int | Fraction) -> Node:
    return node("number", value=Fraction(value))


def variable(name: str) -> Node:
    return node("variable", value=name)


def outer(index: Node) -> Node | None:
    return index.args[3] if len(index.args) > 3 else None


def nest(index: Node | None) -> list[Node]:
    """An index and those around it, innermost first."""
    indices = []
    while index:
        indices.append(index)
        index = outer(index)
    return indices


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


@dataclass(frozen=True)
class Formula:
    """A formula as it was read.

    A point lists `variables` in order. Each name in `vectors` takes n places, the others one.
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
