"""Solutions that are more than one point: curves, surfaces, and points that repeat."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

import numpy as np
import sympy

from symgd.extrema.classify import by_form
from symgd.extrema.exercise import Exercise
from symgd.extrema.local import BOTH, Ways, only
from symgd.extrema.pieces import Piece
from symgd.extrema.precise import Expr, Place, Undefined, digits, total, value
from symgd.extrema.roots import exact_roots, recognised
from symgd.extrema.search import Array
from symgd.extrema.signs import cells, is_possible, signs
from symgd.extrema.solve import Solution

MOST_MEMBERS = 1000
Coordinates = tuple[Expr, ...]


@dataclass(eq=False)
class Locus:
    """A solution, as far as it lies in its piece."""

    exercise: Exercise
    piece: Piece
    solution: Solution

    @property
    def x(self) -> Coordinates:
        return tuple(self.solution.values.get(x, x) for x in self.exercise.variables)

    @property
    def free(self) -> list[Expr]:
        return [x for x in self.exercise.variables if x not in self.solution.values]

    @cached_property
    def counters(self) -> list[Expr]:
        found = sympy.Tuple(*self.x).free_symbols - set(self.exercise.variables)
        return list(sympy.ordered(found))

    @property
    def dimension(self) -> int:
        return len(self.free) - (self.solution.equation is not None)

    @cached_property
    def shifts(self) -> list[list[Expr]]:
        """How the point moves as each whole number goes up by one."""
        return [[each.diff(k) for each in self.x] for k in self.counters]

    def on(self, expr: Expr) -> Expr:
        return expr.xreplace(self.solution.values)

    def is_empty(self) -> bool:
        """Is it shown to miss its piece?"""
        sides = [(self._reduced(switch), side) for switch, side in self.piece.sides.items()]
        return (
            any(side not in signs(switch) for switch, side in sides)
            or len(set(sides)) > len(dict(sides))
            or not is_possible(dict(sides))
            or any(self._reduced(each) == 0 for each in self.piece.nonzero)
            or any(1 not in signs(self._reduced(each)) for each in self.piece.positive)
        )

    def _reduced(self, expr: Expr) -> Expr:
        expr, equation = sympy.expand(self.on(expr)), self.solution.equation
        if equation is None or not equation.is_polynomial():
            return expr

        def remainder(part: Expr) -> Expr:
            return sympy.reduced(part, [equation], *self.free)[1]

        for inner in expr.atoms(sympy.Function, sympy.Pow):
            inside = inner.args[0]
            if inside.is_Add and inside.is_polynomial():
                expr = expr.xreplace({inside: remainder(inside)})
        expr = sympy.powsimp(expr).replace(
            lambda e: isinstance(e, sympy.exp) and e.exp.is_polynomial(),
            lambda e: sympy.exp(remainder(e.exp)),
        )
        return remainder(expr) if expr.is_polynomial() else expr

    @cached_property
    def samples(self) -> list[Coordinates]:
        """A few of its points, or none if none can be found."""
        return list(islice(filter(self._is_real, self._tries()), 6))

    def _is_real(self, x: Coordinates) -> bool:
        with suppress(Undefined):
            return self.piece.holds(self.exercise.place(x))
        return False

    def _tries(self) -> Iterator[Coordinates]:
        draws, equation = np.random.default_rng(0), self.solution.equation
        solved = [x for x in self.free if equation is not None and equation.is_polynomial(x)]
        solved = [x for x in solved if equation.has(x)][-1:]
        drawn = [x for x in self.free if x not in solved]
        if equation is not None and not solved:
            return
        switches = [self.on(each) for each in self.piece.sides]
        between = {x: [recognised(digits(at)) for at in cells(switches, x)] for x in drawn}
        for turn in range(120):
            step = sympy.Rational(3 ** (turn % 3), 14) * sympy.Integer(8) ** (0, -1, 1)[turn // 40]
            given = {x: step * (2 * int(draws.integers(-7, 7)) + 1) for x in drawn}
            if turn % 4 == 3 and switches:
                given = {x: between[x][draws.integers(len(between[x]))] for x in drawn}
            given |= {k: int(draws.integers(-3, 4)) * (turn > 0) for k in self.counters}
            rests: list[dict[Expr, Expr]] = [{}]
            for x in solved:
                line = sympy.Poly(equation.subs(given), x)
                roots = exact_roots(line.sqf_part().all_coeffs()) if line.degree() > 0 else []
                rests = [{x: root} for root in roots]
            for rest in rests:
                yield tuple(each.subs(given | rest) for each in self.x)

    def has(self, at: Place) -> bool:
        """Is the point on it? A piece on the same side of each switch must hold the point too."""
        with suppress(Undefined):
            equation, zero = self.solution.equation, dict.fromkeys(self.counters, value(sympy.S(0)))
            if not self.piece.holds(at) or (equation is not None and value(equation, at)):
                return False
            ends = zip(self.exercise.variables, self.x, strict=True)
            gaps = [total([at[x], -value(each, {**at, **zero})]) for x, each in ends]
            if not zero:
                return not any(gaps)
            steps = np.array([[float(value(s, {**at, **zero})) for s in r] for r in self.shifts]).T
            counts = np.linalg.lstsq(steps, np.array(gaps, float))[0].round()
            return bool(np.allclose(steps @ counts, np.array(gaps, float), 0, 1e-9))
        return False

    @property
    def is_even(self) -> bool:
        return all(each.is_number for shift in self.shifts for each in shift)

    def members(self, box: Array) -> list[Coordinates] | None:
        """Of points that repeat evenly, those around a box. None if they are too many."""
        first = np.array([each.subs(dict.fromkeys(self.counters, 0)) for each in self.x], float)
        closed = np.isfinite(box).all(0)
        shifts = np.array(self.shifts, float).T[closed]
        if not closed.any() or np.linalg.matrix_rank(shifts) < len(self.counters):
            return None
        ends = np.linalg.pinv(shifts) * (box - first)[:, None, closed]
        low, high = np.ceil(ends.min(0).sum(1) - 1e-9), np.floor(ends.max(0).sum(1) + 1e-9)
        if np.prod(high - low + 1) > MOST_MEMBERS:
            return None
        ranges = (range(int(a), int(b) + 1) for a, b in zip(low, high, strict=True))
        chosen = (dict(zip(self.counters, each, strict=True)) for each in product(*ranges))
        return [tuple(sympy.expand_mul(each.subs(ks)) for each in self.x) for ks in chosen]

    def repeats(self) -> bool:
        """Is the problem the same from one member to the next, but for f's scale and level?"""
        if not self.is_even:
            return False
        for shift, piece in product(self.shifts, self.exercise.pieces):
            moved = {x: x + d for x, d in zip(self.exercise.variables, shift, strict=True)}

            def ratio(expr: Expr, moved: dict[Expr, Expr] = moved) -> Expr:
                return sympy.cancel(sympy.expand(expr.xreplace(moved)) / sympy.expand(expr))

            if any(ratio(each) != 1 for each in (*piece.sides, *piece.equalities) if each != 0):
                return False
            slopes = (piece.f.diff(x) for x in self.exercise.variables)
            ratios = {ratio(each) for each in slopes if each != 0} or {sympy.S.One}
            if len(ratios) > 1 or not all(r.is_number and r.is_positive for r in ratios):
                return False
        return True

    def across(self, height: Expr) -> tuple[Ways, Expr]:
        """How f leaves a curve or surface. Where that varies, also what has the sign of its rise.

        With one direction across it, the first derivatives that do not vanish on it decide.
        """
        variables, pieces = self.exercise.variables, self.exercise.pieces
        if height is not None and (
            never := BOTH.intersection(*(by_form(piece, height).never for piece in pieces))
        ):
            return Ways(never=never), None
        if self.piece.equations or self.dimension != len(variables) - 1:
            return Ways(), None
        places = [self.exercise.place(each) for each in self.samples]
        for order in range(2, 9):
            slopes = [self.piece.f.diff(x, order) for x in variables]
            alive = [any(value(each, at) for each in slopes) for at in places]
            if any(alive) and order % 2:
                return Ways(BOTH if all(alive) else frozenset(), order=order), None
            if any(alive):
                rise = sympy.factor(self._reduced(sympy.factor(sum(slopes))))
                if len(found := self.piece.signs(rise)) == 1:
                    return only(min(found), order), None
                return Ways(order=order), rise
            if any(sympy.simplify(self._reduced(each)) != 0 for each in slopes):
                break
        return Ways(), None
