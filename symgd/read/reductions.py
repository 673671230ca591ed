"""sum, mean, norm, logsumexp and softmax: over an index, along the axes of an array, or a list."""

import math
from collections.abc import Sequence
from fractions import Fraction

from symgd.formula.graph import ELEMENTS, ONE, TWO, ZERO, Node, extent, node, number
from symgd.formula.shapes import Length
from symgd.read.arrays import Value
from symgd.read.loops import Unreadable, estimate, shifted, slot
from symgd.read.lower import Lowering
from symgd.read.source import Piece
from symgd.read.subscripts import subscripted
from symgd.read.vectors import arguments, inner, is_listed_softmax
from symgd.read.vocabulary import chain


def reduction(lowering: Lowering, call: Piece) -> Value:
    name, (args, options) = call.value, arguments(call)
    axis, keep = _axis(options), options.get("keep") == "True"
    op, order = "mean" if name == "mean" else "sum", options.get("order")
    if name == "norm" and len(args) == 2:
        args, order = args[:1], lowering.number(args[1]).value or 0
    if order not in ((None, 1, 2, "fro") if name == "norm" else (None,)):
        raise Unreadable("norm has the orders 1 and 2. Write others with sum(abs(x)^p).")
    if not args or (name == "norm" and len(args) != 1):
        raise Unreadable("write dot(x, y) with two vectors, and norm(x) with one.")

    def term(piece: Piece) -> Value:
        value = lowering.value(piece)
        if name in ("sum", "mean"):
            return value
        if name == "logsumexp":
            return value._replace(node=node("exp", value.node))
        size = node("abs", value.node) if order == 1 else node("pow", value.node, TWO)
        return value._replace(node=size)

    first = inner(args[0])
    if (len(args) > 1 or first.kind in ("list", "each")) and axis is not None:
        raise Unreadable("only a whole vector or matrix has an axis.")
    if len(args) > 1 or first.kind == "list":
        items = [*map(term, args if len(args) > 1 else first.args)]
        if any(item.shape for item in items):
            raise Unreadable(f"{name} takes one vector, or several single numbers.")
        total = Value(chain("add", *(item.node for item in items)))
        total = Value(node("div", total.node, number(len(items)))) if op == "mean" else total
    elif first.kind == "each":
        total = term(first.args[0])
        total = total._replace(node=_each(lowering, op, total.node, first.args[1:]))
    else:
        whole = term(args[0])
        if len(whole.shape) == 2 and axis is None:
            axis = _unsaid_axis(lowering, name, order)
        total = lowering.arrays.reduced(op, whole, axis, keep)
    if name == "logsumexp":
        return total._replace(node=node("log", total.node))
    return total._replace(node=node("sqrt", total.node)) if name == "norm" and order != 1 else total


def _axis(options: dict[str, object]) -> int | None:
    axis = options.get("axis", "None")
    if options.get("keep", "True") not in ("True", "False"):
        raise Unreadable("keepdims is True or False.")
    if axis != "None" and not (isinstance(axis, Fraction) and axis.denominator == 1):
        raise Unreadable("an axis is a whole number: 0 runs down the rows, and 1 along each row.")
    return int(axis) if isinstance(axis, Fraction) else None


def _unsaid_axis(lowering: Lowering, name: str, order: object) -> int | None:
    """MATLAB sums each column of a matrix, and numpy the whole."""
    matlab = lowering.source.dialect == "MATLAB"
    if name == "norm" and order != "fro" and (order or matlab):
        raise Unreadable(
            "this norm of a matrix may be the operator's, or that of all its elements. "
            "For those, write sum(abs(A)) or norm(A, 'fro')."
        )
    return 0 if matlab and name in ("sum", "mean") else None


def softmax(lowering: Lowering, call: Piece) -> Value:
    args, options = arguments(call)
    if len(args) != 1 or inner(args[0]).kind == "each" or options.keys() - {"axis"}:
        raise Unreadable("softmax takes one vector, or a list: softmax([x, y])[0].")
    value, axis = lowering.value(args[0]), _axis(options)
    if len(value.shape) > 1 and axis is None:
        raise Unreadable("say which way this softmax runs: axis=1 makes each row add up to 1.")
    raised = value._replace(node=node("exp", value.node))
    share = node("div", raised.node, lowering.arrays.reduced("sum", raised, axis, True).node)
    return value._replace(node=share if call.value == "softmax" else node("log", share))


def pick(lowering: Lowering, piece: Piece) -> Value:
    """A subscript on a step, a bracket or a call."""
    whole, *places = piece.args
    if not is_listed_softmax(listed := inner(whole)):
        if not lowering.value(whole).shape:
            cause = "only a vector or a matrix takes a subscript. For a product, write *."
            lowering.source.refuse(cause, places[0])
        return subscripted(lowering, lowering.value(whole), places)
    raised = [node("exp", lowering.number(item)) for item in inner(listed.args[0]).args]
    place = estimate(lowering.position(places[0]))
    if len(listed.args) + len(places) > 2 or not 0 <= place < len(raised):
        raise Unreadable(f"this softmax has the positions 0 to {len(raised) - 1}.")
    return lowering.over(
        node("div", raised[int(place)], chain("add", *raised)), inner(listed.args[0]).args
    )


def note_ranges(lowering: Lowering, each: Piece) -> None:
    """Give each clause the positions that use its index, with the lengths of their axes."""
    term = lowering.made.get(each.args[0])
    for clause in (clause for clause in each.args[1:] if clause.kind != "filter"):
        index = slot(clause.value)
        lowering.ranges[clause] = [
            (position, length)
            for leaf in (lowering.loops.varying(term, [index]) if term else ())
            if leaf.op in ELEMENTS
            for position, length in zip(
                leaf.args, lowering.shapes.get(leaf.value, ()), strict=False
            )
            if index in position.indices
            and position.op not in ELEMENTS
            and all(other.op == "slot" for other in position.indices)
        ]


def _each(lowering: Lowering, op: str, term: Node, clauses: Sequence[Piece]) -> Node:
    if op == "mean" and len(clauses) > 1:
        return node(
            "div", _each(lowering, "sum", term, clauses), _each(lowering, "sum", ONE, clauses)
        )
    for clause in reversed(clauses):
        if clause.kind == "filter":
            if lowering.either_value(clause.args[0]).shape:
                lowering.source.refuse("this condition has many values. Use where.", clause)
            term = node("where", lowering.condition(clause.args[0]), term, ZERO)
        else:
            term = lowering.loops.over_range(op, term, clause.value, limits_of(lowering, clause))
    return term


def limits_of(lowering: Lowering, clause: Piece) -> list[Node]:
    limits = [lowering.position(arg) for arg in clause.args]
    if clause.kind == "through":
        first, last = limits or [number(lowering.origin), extent(_whole_axis(lowering, clause))]
        return [first, shifted(last, 1 if limits else lowering.origin), ONE]
    if len(limits) < 3:
        return [ZERO, *limits, ONE][-3:]
    step = estimate(limits[2])
    if step == 0 or not math.isfinite(step):
        lowering.source.refuse(
            "the step of a range is a fixed whole number, not 0.", clause.args[2]
        )
    return [*limits[:2], shifted(None, int(step))]


def _whole_axis(lowering: Lowering, clause: Piece) -> Length:
    """What a sum with no limits runs along."""
    for _, length in lowering.ranges[clause]:
        return lowering.sizes(length)
    if "n" not in lowering.size_names:
        raise Unreadable("this sum has no limits, and no vector to run over.")
    return lowering.sizes(Length("n"))


def counts_from_one(lowering: Lowering, pieces: list[Piece]) -> bool:
    """Whether the sums are all in Σ notation, start from 1 or more, and never reach position 0."""
    starts: dict[str, float] = {}
    for piece in pieces:
        if piece.kind == "range":
            return False
        if piece.kind == "through" and piece.args:
            start = estimate(lowering.number(piece.args[0]), 1e6, starts)
            starts[piece.value] = min(start, starts.get(piece.value, start))
    lowest = [estimate(position, 1e6, starts) for position in lowering.positions]
    return bool(starts and lowest) and not any(value < 1 for value in (*lowest, *starts.values()))
