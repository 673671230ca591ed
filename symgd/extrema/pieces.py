"""A formula and its constraints, cut into pieces that are smooth.

A switch is an expression whose sign decides something: the inside of abs or of a root, the two
sides of a comparison or of an inequality. A piece fixes each switch as negative, zero or positive.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import prod

import sympy

from symgd.errors import SymgdError
from symgd.extrema.precise import Expr, Place, Undefined, sign, value
from symgd.extrema.signs import factors, is_possible, signs
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import Node, variable
from symgd.read import read_expressions

MOST_PIECES = 2000
_HIGHEST_POWER = 1000
_HOLDS = {"lt": {-1}, "le": {-1, 0}, "gt": {1}, "ge": {0, 1}, "eq": {0}, "ne": {-1, 1}}


@dataclass(eq=False)
class Piece:
    sides: dict[Expr, int] = field(default_factory=dict)  # the sign of each switch
    kinks: set[Expr] = field(default_factory=set)  # those switches that are not inequalities
    nonzero: list[Expr] = field(default_factory=list)  # divisors
    positive: list[Expr] = field(default_factory=list)  # the insides of logarithms
    f: Expr = None
    gaps: list[Expr] = field(default_factory=list)  # left - right, for each constraint
    equalities: list[Expr] = field(default_factory=list)  # those gaps that must be 0

    @property
    def zeros(self) -> list[Expr]:
        return [switch for switch, side in self.sides.items() if not side]

    @property
    def equations(self) -> list[Expr]:
        return [*self.equalities, *self.zeros]

    @property
    def on_kink(self) -> bool:
        return not self.kinks.isdisjoint(self.zeros)

    def signs(self, expr: Expr) -> frozenset[int]:
        """The signs that it can take here."""
        known = {way * s: {way * side} for s, side in self.sides.items() for way in (1, -1)}
        found = {1}
        for base, power in factors(expr):
            each = known.get(base) or signs(base)
            found = {a * b ** abs(power.p) for a in found for b in each}
        return frozenset(found) & signs(expr)

    def covers(self, at: Place) -> bool:
        """Is this the formula here? The equalities need not hold."""
        try:
            if any(sign(value(switch, at)) != side for switch, side in self.sides.items()):
                return False
            value(self.f, at)
            return all(value(each, at) for each in self.nonzero) and all(
                value(each, at) > 0 for each in self.positive
            )
        except Undefined:
            return False

    def holds(self, at: Place) -> bool:
        try:
            return self.covers(at) and not any(value(each, at) for each in self.equalities)
        except Undefined:
            return False

    def touches(self, at: Place) -> bool:
        """False only where the piece keeps away from this point."""
        try:
            if any(sign(value(each, at)) not in (0, side) for each, side in self.sides.items()):
                return False
            return all(value(each, at) >= 0 for each in self.positive)
        except Undefined:
            return True


class _Fork(Exception):
    """The sign of this switch is not chosen yet."""


def cut(root: Node, relations: Sequence[Node], known: dict[Node, Expr]) -> list[Piece]:
    """Every piece that may hold a point. `known` gives the variables and parameters."""
    pieces: list[Piece] = []
    waiting: list[dict[Expr, int]] = [{}]
    while waiting:
        sides = waiting.pop()
        try:
            pieces.append(_Reader(sides).read(root, relations, dict(known)))
        except _Fork as fork:
            tried = (sides | {fork.args[0]: side} for side in (1, 0, -1))
            waiting += filter(is_possible, tried)
        except Undefined:
            continue
        if len(pieces) > MOST_PIECES:
            raise SymgdError(
                f"The kinks and inequalities cut this into more than {MOST_PIECES:,} cases, which "
                "is too many to go through. `symgd run --starts 200` lists minima."
            )
    return pieces


class _Reader:
    """Turns graphs into sympy's expressions, given the signs of the switches."""

    def __init__(self, sides: dict[Expr, int]) -> None:
        self.piece = Piece(sides)

    def read(self, root: Node, relations: Sequence[Node], known: dict[Node, Expr]) -> Piece:
        piece = self.piece
        for relation in relations:
            (left, right), op = relation.args, relation.op
            piece.gaps.append(gap := self.convert(left, known) - self.convert(right, known))
            if op == "eq":
                piece.equalities.append(gap)
            elif self.side(gap, kink=False) not in _HOLDS[op]:
                raise Undefined
        piece.f = self.convert(root, known)
        return piece

    def side(self, expr: Expr, kink: bool = True) -> int:
        return prod(self._side(base, kink) ** abs(power.p) for base, power in factors(expr))

    def _side(self, base: Expr, kink: bool = True) -> int:
        if len(possible := signs(base)) == 1:
            return min(possible)
        if base.is_number:
            raise Undefined
        way = -1 if base.could_extract_minus_sign() else 1
        if way * base not in self.piece.sides:
            raise _Fork(way * base)
        if kink:
            self.piece.kinks.add(way * base)
        return way * self.piece.sides[way * base]

    def convert(self, each: Node, known: dict[Node, Expr]) -> Expr:
        if each not in known:
            found = known[each] = self._convert(each, known)
            if not isinstance(found, bool) and found.is_number:
                value(found)
        return known[each]

    def _convert(self, each: Node, known: dict[Node, Expr]) -> Expr:
        op, args = each.op, (self.convert(arg, known) for arg in each.args)
        if op == "number":
            return sympy.Rational(each.value)
        if op == "constant":
            return sympy.pi if each.value == "pi" else sympy.E
        if op == "where":
            return self.convert(each.args[1 if next(args) else 2], known)
        if op in ("and", "or", "not"):
            return all(args) if op == "and" else any(args) if op == "or" else not next(args)
        if op in FUNCTIONS and FUNCTIONS[op].means:
            [definition] = read_expressions(FUNCTIONS[op].means, known=("u", "v"))
            return self.convert(definition, dict(zip(map(variable, "uv"), args, strict=False)))
        return self._apply(op, *args)

    def _apply(self, op: str, u: Expr, v: Expr = None) -> Expr:
        match op:
            case "add" | "sub":
                return u + v if op == "add" else u - v
            case "neg":
                return -u
            case "mul":
                return u * v
            case "div" | "pow" | "sqrt":
                if op == "div":
                    return u * self._power(v, sympy.S.NegativeOne)
                return self._power(u, v if op == "pow" else sympy.S.Half)
            case "abs":
                return self.side(u) * u
            case "sign":
                return sympy.Integer(self.side(u))
            case "min" | "max":
                return u if self.side(u - v) == (1 if op == "max" else -1) else v
            case "atan2" if not self.side(u):
                return sympy.pi * int(self.side(v) < 0)
            case "atan2":
                return self.side(u) * sympy.pi / 2 - sympy.atan(v / u)
            case "asin" | "acos" | "acosh":
                above, below = self.side(u - 1), self.side(u + 1)
                if above < 0 if op == "acosh" else above * below > 0:
                    raise Undefined
                u = u if above and below else sympy.Integer(-1 if above else 1)
            case "log" | "atanh":
                self.piece.positive.append(u if op == "log" else 1 - u**2)
            case "tan":
                self.piece.nonzero.append(sympy.cos(u))
            case "polygamma":
                return sympy.polygamma(u, v)
            case "floor" | "ceil" if not u.is_number:
                raise SymgdError(f"{op} jumps at infinitely many points, too many to go through.")
            case _ if op in _HOLDS:
                return self.side(u - v) in _HOLDS[op]
        return getattr(sympy, "ceiling" if op == "ceil" else op)(u)

    def _power(self, base: Expr, power: Expr) -> Expr:
        if not power.is_number:
            self.piece.positive.append(base)
            return sympy.exp(power * sympy.log(base))
        if abs(value(power)) > _HIGHEST_POWER:
            raise SymgdError(f"A power above {_HIGHEST_POWER:,} is too high to solve for.")
        if power.is_Integer:
            self.piece.nonzero += [base] * (power.is_negative and not base.is_number)
            return base**power
        if (side := self.side(base)) <= 0:
            if side or value(power) < 0:
                raise Undefined
            return sympy.S.Zero
        return sympy.Mul(*((self._side(b) * b) ** (n * power) for b, n in factors(base)))
