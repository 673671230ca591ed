"""A syntax tree into the graph, exactly as it was typed."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from symgd.formula.graph import COMPARISONS, Node, extent, node, number, walk
from symgd.formula.shapes import Length, Shape
from symgd.read import ambiguity
from symgd.read.arrays import Arrays, Value
from symgd.read.loops import Mismatch, Unreadable, axes, estimate, is_position, shifted
from symgd.read.source import Piece, Source
from symgd.read.vectors import arguments, inner, is_listed_softmax
from symgd.read.vocabulary import CONDITIONS, MANY, no_extreme, power, signature

_ARITHMETIC = frozenset({"add", "sub", "mul", "div", *COMPARISONS})
# These have no value of their own.
_PARTS = frozenset({"list", "range", "through", "filter", "slice", "option", "None"})


@dataclass
class Lowering:
    source: Source
    steps: Mapping[Piece, Piece]  # each use of a step: its tree
    rules: Mapping[str, Callable[[Lowering, Piece], Value | None]]  # by kind, or as "sum()"
    arrays: Arrays
    meanings: dict[str, Node]  # of the params and the indices
    scalars: Collection[str]  # the declared variables
    shapes: dict[str, Shape]  # of every array
    leaves: Mapping[str, str]  # the operation that takes an element, of each array that is given
    size_names: Collection[str]
    trees: Mapping[Piece, str]  # of the named steps
    holds: bool = False  # A step is used by its name, and not written out.
    identity: bool = False  # An I that has no other meaning is the identity matrix.
    origin: int = 0  # the position of a vector's first element, as typed
    labels: dict[str, Length] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.sizes, self.loops = self.arrays.sizes, self.arrays.loops
        self.unknown = [name for name in self.shapes if name not in self.leaves]
        self.made: dict[Piece, Node] = {}
        self.first_use: dict[str, Piece] = {}  # of each variable
        self.numbered: dict[str, Piece] = {}  # an array: where x0 first stands for x[0]
        self.positions: list[Node] = []
        self.ranges: dict[Piece, list[tuple[Node, Length]]] = {}  # as `note_ranges` finds them
        self.factors: list[Piece] = []  # what is used as a matrix: in a product, or under trace
        self._wholes: dict[Piece, Value] = {}  # the pieces that have axes

    def run(self, pieces: list[Piece]) -> None:
        made, wholes, single = self.made, self._wholes, self.number
        for notes in (made, wholes, self.positions, self.ranges, self.factors):
            notes.clear()
        try:
            for piece in pieces:
                kind, args = piece.kind, piece.args
                if kind in _ARITHMETIC and not (
                    wholes and (args[0] in wholes or args[1] in wholes)
                ):
                    made[piece] = node(kind, single(args[0]), single(args[1]))
                elif kind == "number" or kind == "constant":
                    made[piece] = piece.value
                elif kind not in _PARTS and (value := self._value(piece)):
                    made[piece] = value.node
                    if value.shape:
                        wholes[piece] = value
                if piece in self.trees and piece in made:
                    self.loops.steps.setdefault(made[piece], self.trees[piece])
        except Mismatch as cause:
            self.source.refuse(str(cause), self._sign(piece), shapes=True)
        except Unreadable as cause:
            self.source.refuse(str(cause), piece)

    def _sign(self, piece: Piece) -> Piece:
        """The operator between two operands, if that is what the piece is."""
        if len(piece.args) != 2 or piece.args[0].start != piece.start:
            return piece
        gap = self.source.text[piece.args[0].end : piece.args[1].start]
        start = piece.args[0].end + len(gap) - len(gap.lstrip())
        return Piece("", None, start, start + len(gap.strip()))

    def _value(self, piece: Piece) -> Value | None:
        kind, args = piece.kind, piece.args
        if kind == "name":
            step = self.steps.get(piece)
            return self._step(step) if step else self.named(piece, piece.value)
        if kind == "group" or (kind == "call" and piece.value == "array"):
            if len(args) > 1:
                ambiguity.refuse_list(self.source, list(args))
            return self.either_value(args[0]) if args[0] in self.made else None
        if kind == "column":
            return self.whole(piece.value)
        if rule := self.rules.get(f"{piece.value}()" if kind == "call" else kind):
            return None if is_listed_softmax(piece) else rule(self, piece)
        if kind == "call":
            return self._call(piece)
        return self.operation(piece)

    def operation(self, piece: Piece) -> Value:
        """An operator, element by element."""
        kind, args = piece.kind, piece.args
        if kind in ("and", "or", "not"):
            return self.over(node(kind, *map(self.condition, args)), args)
        operands = [*map(self.number, args)]
        if kind == "floordiv":
            return self.over(node("floor", node("div", *operands)), args)
        return self.over(power(*operands) if kind == "pow" else node(kind, *operands), args)

    def over(self, made: Node, operands: Sequence[Piece]) -> Value:
        """A node that was made of these operands, with the shape that they broadcast to."""
        wholes = [self._wholes[each] for each in operands if each in self._wholes]
        return self.arrays.elementwise(made, wholes) if wholes else Value(made)

    def either(self, piece: Piece) -> Node:
        if piece not in self.made:
            piece = inner(piece)
            if piece.kind == "list" and piece.value == "[" and self.shapes:
                cause = "a list is no vector here. Give it a name, as in --param b=[1,2]."
                self.source.refuse(cause, piece)
            if piece.kind == "list":
                ambiguity.refuse_list(self.source, list(piece.args))
            if is_listed_softmax(piece):
                self.source.refuse(
                    "this has many values. Pick one, as in softmax([x, y])[0].", piece
                )
            if piece.kind == "option":
                self.source.refuse("only sum, mean, norm, logsumexp and softmax take this.", piece)
            self.source.refuse("'for' belongs directly inside sum(...) or mean(...).", piece)
        return self.made[piece]

    def either_value(self, piece: Piece) -> Value:
        return self._wholes.get(piece) or Value(self.either(piece))

    def value(self, piece: Piece) -> Value:
        return self._wholes.get(piece, Value(self.number(piece)))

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

    def is_held(self, tree: Piece) -> bool:
        made = self.made.get(tree)
        if not (self.holds and made and tree in self.trees) or made.op in (*CONDITIONS, "size"):
            return False
        shape = self.value(tree).shape
        return all(shape) and {*made.indices} <= {*axes(len(shape))}

    def _step(self, tree: Piece) -> Value:
        value = self.either_value(tree)
        if not self.is_held(tree):
            return value
        op = "element" if value.shape else "variable"
        return value._replace(node=node(op, *axes(len(value.shape)), value=self.trees[tree]))

    def whole(self, name: str) -> Value:
        shape = self.shapes[name]
        return Value(node(self.leaves.get(name, "element"), *axes(len(shape)), value=name), shape)

    def note(self, kind: str, name: str, use: Piece) -> None:
        if kind == "name" and name not in self.leaves:
            self.first_use.setdefault(name, use)

    def named(self, piece: Piece, name: str) -> Value:
        if name in self.meanings:
            return Value(self.meanings[name])
        if name in self.size_names:
            return Value(extent(self.sizes(Length(name))))
        if name == "I" and self.identity and name not in self.scalars:
            return self.arrays.identity(Length(f"I#{piece.start}"))
        numbered = (
            re.fullmatch(r"(.*?\D)([0-9]{1,9}(?:_[0-9]{1,9})?)", name) if self.shapes else None
        )
        if numbered and name not in self.shapes and name not in self.scalars:
            places = [number(int(each)) for each in numbered[2].split("_")]
            if len(self.shapes.get(numbered[1], ())) == len(places):
                op = self.leaves.get(numbered[1], "element")
                if op != "cell":
                    self.numbered.setdefault(numbered[1], piece)
                    return Value(node(op, *map(self.counted, places), value=numbered[1]))
        self.note("name", name, piece)
        return self.whole(name) if name in self.shapes else Value(node("variable", value=name))

    def _call(self, call: Piece) -> Value:
        name, args = call.value, call.args
        fewest, most, build = signature(name)
        if most == MANY and len(args) == 1 and inner(args[0]).kind == "list":
            args = inner(args[0]).args
        if arguments(call)[1]:
            self.either(args[-1])
        if name in ("max", "min") and len(args) == 1:
            raise Unreadable(no_extreme(name, self.source.quote(args[0])))
        if not fewest <= len(args) <= most:
            if len(args) > most and ambiguity.decimal_comma(self.source, list(args)):
                ambiguity.refuse_list(self.source, list(args))
            count = {fewest: f"{fewest}", MANY: f"at least {fewest}"}.get(
                most, f"{fewest} to {most}"
            )
            raise Unreadable(f"{name} takes {count} argument{'s' * (most > 1)}, not {len(args)}.")
        conditions = len(args) if name.startswith("logical_") else int(name == "where")
        made = build(*map(self.condition, args[:conditions]), *map(self.number, args[conditions:]))
        return self.over(made, args)

    def position(self, piece: Piece, many: bool = False) -> Node:
        made = self.number(piece)
        if not is_position(made) or (piece in self._wholes and not many):
            if "n" in self.first_use and not self.unknown:
                cause = "n is the length of a vector, but there is none. Write a number here."
                self.source.refuse(cause, piece)
            self.source.refuse(
                "a position or a range is made of whole numbers, n and the indices of sums, "
                "with +, -, * and //. A column picks by its labels, as in u[group].",
                piece,
            )
        return made

    def counted(self, position: Node) -> Node:
        self.positions.append(position)
        return shifted(position, -self.origin) if self.origin else position

    def length_of(self, made: Node) -> Length:
        """A size plus a whole number, as a length."""
        sizes = {each.value for each in walk([made]) if each.op == "size"}
        offset, slope = estimate(made, 0), estimate(made, 1001) - estimate(made, 0)
        if len(sizes) > 1 or slope != 1001 * len(sizes):
            raise Unreadable("a length is a size, perhaps plus or minus a whole number.")
        return Length("".join(sizes), int(offset))
