"""A syntax tree into the graph, exactly as it was typed."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence

from symgd.formula.graph import COMPARISONS, ROWS, SIZE, ZERO, Node, node, number
from symgd.read import ambiguity
from symgd.read.loops import (
    ROW_SLOT,
    Loops,
    Stretch,
    Unreadable,
    estimate,
    is_position,
    shifted,
    slot,
)
from symgd.read.names import canonical
from symgd.read.source import Piece, Source, clip
from symgd.read.vectors import inner, is_listed_softmax
from symgd.read.vocabulary import CONDITIONS, MANY, REDUCERS, power, signature

_ARITHMETIC = frozenset({"add", "sub", "mul", "div", *COMPARISONS})
_PARTS = frozenset({"list", "each", "range", "through", "filter", "slice"})  # no value of their own


class Lowering:
    def __init__(
        self,
        source: Source,
        meanings: dict[str, Node],
        steps: dict[Piece, Piece],
        vectors: Collection[str],
        scalars: Collection[str],
        loops: Loops,
        reduction: Callable[[Lowering, Piece], Node],
    ) -> None:
        """`meanings` gives the params, indices and n; `scalars` are the declared variables."""
        self.source, self.meanings, self.steps = source, meanings, steps
        self.vectors, self.scalars, self.loops, self.reduction = vectors, scalars, loops, reduction
        self.origin = 0  # the position of a vector's first element, as typed
        self.positions: list[Node] = []
        self.made: dict[Piece, Node] = {}
        self.first_use: dict[str, Piece] = {}  # of each variable

    def run(self, pieces: list[Piece]) -> None:
        made, value = self.made, self.number
        try:
            for piece in pieces:
                kind, args = piece.kind, piece.args
                if kind in _ARITHMETIC:
                    made[piece] = node(kind, value(args[0]), value(args[1]))
                elif kind == "number" or kind == "constant":
                    made[piece] = piece.value
                elif kind == "name":
                    step = self.steps.get(piece)
                    made[piece] = self.either(step) if step else self._name(piece, piece.value)
                elif kind == "pow":
                    made[piece] = power(value(args[0]), value(args[1]))
                elif kind == "group" or (kind == "call" and piece.value == "array"):
                    if len(args) > 1:
                        ambiguity.refuse_list(self.source, list(args))
                    if args[0] in made:
                        made[piece] = made[args[0]]
                elif kind not in _PARTS and not is_listed_softmax(piece):
                    made[piece] = self._other(piece)
        except Unreadable as cause:
            self.source.refuse(str(cause), piece)

    def either(self, piece: Piece) -> Node:
        if piece not in self.made:
            piece = inner(piece)
            if piece.kind == "list":
                ambiguity.refuse_list(self.source, list(piece.args))
            if is_listed_softmax(piece):
                self.source.refuse(
                    "this has many values. Pick one, as in softmax([x, y])[0].", piece
                )
            self.source.refuse("'for' belongs directly inside sum(...) or mean(...).", piece)
        return self.made[piece]

    def number(self, piece: Piece) -> Node:
        made = self.made.get(piece) or self.either(piece)
        if made.op in CONDITIONS:
            if piece.kind == "eq" and "==" not in self.source.quote(piece):
                self.source.refuse("arguments have no names here. Give them in order.", piece)
            self.source.refuse(
                "this is a condition, where a number is needed.",
                piece,
                f"where({self.source.quote(inner(piece))}, 1, 0)",
            )
        return made

    def condition(self, piece: Piece) -> Node:
        made = self.either(piece)
        if made.op not in CONDITIONS:
            cause = "this is a number, where a condition is needed."
            self.source.refuse(cause, piece, f"{self.source.quote(piece)} > 0")
        return made

    def _other(self, piece: Piece) -> Node:
        kind, args = piece.kind, piece.args
        if kind == "call":
            return self.reduction(self, piece) if piece.value in REDUCERS else self._call(piece)
        if kind == "neg":
            return node("neg", self.number(args[0]))
        if kind == "column":
            return node("cell", ROW_SLOT, value=piece.value)
        if kind == "item":
            return self._item(piece)
        if kind == "pick":
            return self.reduction(self, piece)
        if kind == "floordiv":
            return node("floor", node("div", *map(self.number, args)))
        return node(kind, *map(self.condition, args))

    def _name(self, piece: Piece, name: str) -> Node:
        if name not in self.meanings:
            numbered = re.fullmatch(r"(.*\D)([0-9]{1,9})", name) if self.vectors else None
            if numbered and numbered[1] in self.vectors and name not in self.scalars:
                return node("element", self._counted(number(int(numbered[2]))), value=numbered[1])
            self.first_use[name] = self.first_use.get(name, piece)
            self.meanings[name] = (
                node("element", slot(Stretch(SIZE)), value=name)
                if name in self.vectors
                else node("variable", value=name)
            )
        return self.meanings[name]

    def _call(self, call: Piece) -> Node:
        name, args = call.value, call.args
        if name == "len":
            return self.length(call.args, "len takes one whole vector or column.")
        fewest, most, build = signature(name)
        if most == MANY and len(args) == 1 and inner(args[0]).kind == "list":
            args = inner(args[0]).args
        if not fewest <= len(args) <= most:
            if len(args) > most and ambiguity.decimal_comma(self.source, list(args)):
                ambiguity.refuse_list(self.source, list(args))
            count = {fewest: f"{fewest}", MANY: f"at least {fewest}"}.get(
                most, f"{fewest} to {most}"
            )
            raise Unreadable(f"{name} takes {count} argument{'s' * (most > 1)}, not {len(args)}.")
        conditions = len(args) if name.startswith("logical_") else int(name == "where")
        return build(*map(self.condition, args[:conditions]), *map(self.number, args[conditions:]))

    def length(self, args: Sequence[Piece], otherwise: str) -> Node:
        slots = self.loops.free(self.number(args[0]))
        if len(args) > 1 or slots not in ({ROW_SLOT}, {slot(Stretch(SIZE))}):
            raise Unreadable(otherwise)
        return ROWS if ROW_SLOT in slots else SIZE

    def position(self, piece: Piece) -> Node:
        made = self.number(piece)
        if not is_position(made):
            if "n" in self.first_use and not self.vectors:
                cause = "n is the length of a vector, but there is none. Write a number here."
                self.source.refuse(cause, piece)
            self.source.refuse(
                "a position or a range is made of whole numbers, n and the indices of sums, "
                "with +, -, * and //.",
                piece,
            )
        return made

    def _item(self, item: Piece) -> Node:
        stem, where = item.value, item.args[0]
        name, column = stem.value, stem.kind == "column"
        if not column and name not in self.vectors:
            if ambiguity.is_whole(inner(where)):
                return self._name(item, canonical(f"{name}_{inner(where).value.value}"))
            if where.kind == "neg" and ambiguity.is_whole(where.args[0]):
                raise Unreadable("a position cannot be negative. Number the variable from 0.")
            self.source.refuse(
                f"{clip(name)} is no known function or vector, so its subscript is a whole number. "
                "An index belongs in sum(... for i in range(n)), and a product needs *.",
                where,
                f"{name}*({self.source.quote(inner(where))})",
                span=(item, item),
            )
        if not column:
            self.first_use.setdefault(name, item)
        position = self.place(where, ROWS if column else SIZE, name)
        return node("cell" if column else "element", position, value=name)

    def place(self, where: Piece, size: Node, name: str) -> Node:
        """The position that a subscript or a slice gives, in something of this size."""
        if where.kind == "slice":
            return self._slice(where, size)
        if where.value == "[":
            cause = (
                "Mathematica counts from 1, but positions count from 0 here. Use single brackets."
            )
            self.source.refuse(cause, where)
        position = self.position(where)
        if (back := estimate(position)) < 0:
            cause = "a position cannot be negative: nothing wraps around."
            self.source.refuse(cause, where, f"{'n' if size is SIZE else f'len({name})'}{back:.0f}")
        return self._counted(position)

    def _counted(self, position: Node) -> Node:
        self.positions.append(position)
        return shifted(position, -self.origin) if self.origin else position

    def _slice(self, piece: Piece, size: Node) -> Node:
        parts = [None if p.kind == "absent" else self.position(p) for p in piece.args]
        first, last, stride = [*parts, None][:3]
        step = estimate(stride) if stride else 1
        if step == -1 and not first and not last:
            return node("sub", shifted(size, -1), slot(Stretch(size)))

        def limit(given: Node) -> tuple[int, int]:
            """As (a, b) for a*size + b."""
            b, one, far = (estimate(given, at) for at in (0, 1, 1001))
            if not (abs(b) < 2**53 and one - b in (0, 1) and far - b == 1001 * (one - b)):
                raise Unreadable("a slice has fixed ends, as in x[1:-1]. Otherwise use an index.")
            return int(one - b or b < 0), int(b)

        (from_end, start), (to_end, stop) = limit(first or ZERO), limit(last or size)
        if not 0 < step < 2**53 or from_end > to_end:
            raise Unreadable("a slice runs forward by a fixed step, or is x[::-1].")
        counter = slot(Stretch(size if to_end > from_end else None, stop - start, int(step)))
        return node("add", shifted(size, start), counter) if from_end else shifted(counter, start)
