"""sum, mean, norm, dot and softmax: over an index, over whole vectors, or over a list."""

import math
from collections.abc import Sequence

from symgd.formula.graph import ONE, ROWS, SIZE, TWO, ZERO, Node, node, number, substitute, walk
from symgd.read.loops import Unreadable, estimate, shifted
from symgd.read.lower import Lowering
from symgd.read.source import Piece
from symgd.read.vectors import inner, is_listed_softmax
from symgd.read.vocabulary import chain


def reduction(lowering: Lowering, call: Piece) -> Node:
    name, args = call.value, call.args
    if call.kind == "pick":
        return _share(lowering, *args)
    if name == "softmax":
        if len(args) > 1 or inner(args[0]).kind == "each":
            raise Unreadable("softmax takes one vector, or a list: softmax([x, y])[0].")
        raised = node("exp", lowering.number(args[0]))
        return node("div", raised, lowering.loops.over_all("sum", raised))
    op, order = "mean" if name == "mean" else "sum", TWO
    if name == "norm" and len(args) == 2:
        args, order = args[:1], lowering.number(args[1])
        if order not in (ONE, TWO):
            raise Unreadable("norm has the orders 1 and 2. Write others with sum(abs(x)^p).")
    if (name == "dot" and len(args) != 2) or (name == "norm" and len(args) != 1):
        raise Unreadable("write dot(x, y) with two vectors, and norm(x) with one.")

    def term(piece: Piece) -> Node:
        made = lowering.number(piece)
        if name in ("sum", "mean"):
            return made
        if name == "logsumexp":
            return node("exp", made)
        return node("abs", made) if order is ONE else node("pow", made, TWO)

    first = inner(args[0])
    if name == "dot":
        total = _dot(lowering, *args)
    elif len(args) > 1 or first.kind == "list":
        items = args if len(args) > 1 else first.args
        total = chain("add", *map(term, items))
        if any(not isinstance(each.value, str) for each in lowering.loops.free(total)):
            raise Unreadable(f"{name} takes one vector, or several single numbers.")
        total = node("div", total, number(len(items))) if op == "mean" else total
    elif first.kind == "each":
        total = _each(lowering, op, term(first.args[0]), first.args[1:])
    else:
        total = lowering.loops.over_all(op, term(args[0]))
    if name == "logsumexp":
        return node("log", total)
    return node("sqrt", total) if name == "norm" and order is TWO else total


def _share(lowering: Lowering, softmax: Piece, where: Piece) -> Node:
    """One element of a softmax."""
    if is_listed_softmax(softmax):
        raised = [node("exp", lowering.number(item)) for item in inner(softmax.args[0]).args]
        place = estimate(lowering.position(where))
        if len(softmax.args) > 1 or not 0 <= place < len(raised):
            raise Unreadable(f"this softmax has the positions 0 to {len(raised) - 1}.")
        return node("div", raised[int(place)], chain("add", *raised))
    cause = "to take a subscript, a softmax runs over one whole vector or column."
    size, shares = lowering.length([softmax], cause), lowering.number(softmax)
    (counter,) = lowering.loops.free(shares)
    if any(each.op == "pending" for each in walk([shares])):
        raise Unreadable(cause)
    return substitute(shares, {counter: lowering.place(where, size, "y")})


def _dot(lowering: Lowering, left: Piece, right: Piece) -> Node:
    lists = inner(left), inner(right)
    if lists[0].kind == lists[1].kind == "list" and len(lists[0].args) == len(lists[1].args):
        pairs = zip(lists[0].args, lists[1].args, strict=True)
        return chain("add", *(node("mul", *map(lowering.number, pair)) for pair in pairs))
    factors = lowering.number(left), lowering.number(right)
    for factor in factors:
        if all(isinstance(each.value, str) for each in lowering.loops.free(factor)):
            raise Unreadable("dot takes two vectors. Declare each as x[] in --vars.")
    return lowering.loops.over_all("sum", node("mul", *factors))


def _each(lowering: Lowering, op: str, term: Node, clauses: Sequence[Piece]) -> Node:
    if op == "mean" and len(clauses) > 1:
        return node(
            "div", _each(lowering, "sum", term, clauses), _each(lowering, "sum", ONE, clauses)
        )
    for clause in reversed(clauses):
        if clause.kind == "filter":
            term = node("where", lowering.condition(clause.args[0]), term, ZERO)
        else:
            term = lowering.loops.over_range(op, term, clause.value, limits_of(lowering, clause))
    return term


def limits_of(lowering: Lowering, clause: Piece) -> list[Node]:
    limits = [lowering.position(arg) for arg in clause.args]
    if clause.kind == "through":
        if not limits and "n" not in lowering.meanings:
            raise Unreadable("this sum has no limits, and no vector to run over.")
        first, last = limits or [number(lowering.origin), SIZE if lowering.vectors else ROWS]
        return [first, shifted(last, 1 if limits else lowering.origin), ONE]
    if len(limits) < 3:
        return [ZERO, *limits, ONE][-3:]
    step = estimate(limits[2])
    if step == 0 or not math.isfinite(step):
        lowering.source.refuse(
            "the step of a range is a fixed whole number, not 0.", clause.args[2]
        )
    return [*limits[:2], shifted(None, int(step))]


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
