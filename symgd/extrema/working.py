"""The working for each point and family: exact values, multipliers, and the test that decides."""

from contextlib import suppress
from dataclasses import dataclass, field

import sympy

from symgd.extrema import precise
from symgd.extrema.classify import classify
from symgd.extrema.exercise import Exercise
from symgd.extrema.families import Coordinates, Locus
from symgd.extrema.find import Spot
from symgd.extrema.limit import within
from symgd.extrema.local import BOTH, Ways
from symgd.extrema.precise import MP, Digits, Expr, Real, Undefined, digits, gradient, slope, value
from symgd.extrema.roots import recognised

LONGEST = 12  # operations in an exact form that is worth showing
SECONDS = 5.0  # for the test of one point or family


def short(expr: Expr, number: Real) -> Expr:
    """A constant in a short exact form if one can be found, and otherwise as a float."""
    if expr.is_Rational:
        return expr if max(abs(expr.p), expr.q) < 10**15 else digits(number)
    if not (simple := recognised(digits(number))).has(Digits):
        return simple
    if expr.has(Digits, sympy.nan, sympy.zoo) or sympy.count_ops(expr) > 10 * LONGEST:
        return simple
    forms = [expr, expanded := sympy.expand(expr), sympy.together(expanded)]
    if any(each.exp.is_negative and each.base.is_Add for each in expr.atoms(sympy.Pow)):
        forms.append(sympy.expand(sympy.radsimp(expr)))
    if expr.has(sympy.log):
        forms.append(sympy.simplify(expr))
    best = min(forms, key=sympy.count_ops)
    return best if sympy.count_ops(best) <= LONGEST and len(str(best)) < 50 else simple


@dataclass
class AtPoint:
    exercise: Exercise
    spot: Spot
    ways: Ways = Ways()  # as far as they are known already, from the point's family

    def __post_init__(self) -> None:
        spot, variables = self.spot, self.exercise.variables
        self.x = [short(*pair) for pair in zip(spot.x, spot.at.values(), strict=True)]
        self._exact = dict(zip(variables, self.x, strict=True))
        self.height = self.constant(spot.piece.f)
        self.hessian: Expr = None
        if not spot.piece.on_kink:
            self.hessian = self.second(spot.piece.f, variables)
        self.active = [k for k, gap in enumerate(spot.piece.gaps) if self._is_active(gap)]
        self.multipliers = None if spot.piece.on_kink else self._multipliers()
        within(SECONDS, self._classify)

    def _classify(self) -> None:
        spot, exercise = self.spot, self.exercise
        if spot.sharp and not self.ways.is_settled:
            self.ways = classify(exercise.pieces, spot.piece, spot.at, self.height, exercise.jumps)

    def constant(self, expr: Expr) -> Expr:
        """Its value at the point."""
        return short(expr.xreplace(self._exact), value(expr, self.spot.at))

    def second(self, expr: Expr, by: list[Expr]) -> Expr:
        return sympy.Matrix([[self.constant(slope(slope(expr, x), y)) for y in by] for x in by])

    def _is_active(self, gap: Expr) -> bool:
        size = abs(value(gap, self.spot.at))
        return bool(not size or (not self.spot.sharp and size < 1e-9))

    def _multipliers(self) -> list[Expr] | None:
        """Where several sets would do, one with the signs of an extremum is preferred."""
        piece, at = self.spot.piece, self.spot.at
        normals = {k: gradient(piece.gaps[k], at) for k in self.active}
        rank, target = len(precise.reduced(list(normals.values()))), gradient(piece.f, at)
        ways = [{"le": 1, "ge": -1, "eq": 0}[each.op] for each in self.exercise.relations]
        options = []
        for kept in sympy.utilities.iterables.subsets(self.active, rank):
            if (weights := precise.combination([normals[k] for k in kept], target)) is not None:
                options.append(dict(zip(kept, weights, strict=True)))
        if not options:
            return None

        def is_mixed(weights: dict[int, Real]) -> bool:
            return {ways[k] * precise.sign(each) for k, each in weights.items()} >= BOTH

        best = min(options, key=is_mixed)
        exact = self._exact_weights(best)
        return [
            short(exact.get(k, sympy.nan), best.get(k, MP.zero)) for k in range(len(piece.gaps))
        ]

    def _exact_weights(self, weights: dict[int, Real]) -> dict[int, Expr]:
        """By Cramer's rule, on as many independent variables as there are multipliers."""
        piece, variables = self.spot.piece, self.exercise.variables
        if not 0 < len(weights) < 3:
            return {}
        columns = precise.reduced([gradient(piece.gaps[k], self.spot.at) for k in weights])
        rows = sympy.Matrix(
            [[slope(piece.gaps[k], variables[j]) for k in weights] for j in columns]
        )
        pull = sympy.Matrix([slope(piece.f, variables[j]) for j in columns])
        if not rows.is_square:
            return {}
        found = (rows.adjugate() * pull / rows.det()).xreplace(self._exact)
        return dict(zip(weights, found, strict=True))


@dataclass
class OnFamily:
    locus: Locus
    ways: Ways = field(init=False, default=Ways())
    rise: Expr = field(init=False, default=None)  # Where the kind varies, its sign tells.
    height: Expr = field(init=False, default=None)  # None if it varies

    def __post_init__(self) -> None:
        locus = self.locus
        first, *others = (_height(locus, x) for x in locus.samples)
        if all(precise.same(value(first), value(other)) for other in others):
            self.height = first
        with suppress(Undefined):
            within(SECONDS, self._classify)

    def _classify(self) -> None:
        locus, exercise = self.locus, self.locus.exercise
        if locus.dimension:
            self.ways, self.rise = locus.across(self.height)
        elif locus.repeats():
            x = locus.samples[0]
            self.ways = AtPoint(exercise, Spot(locus.piece, x, exercise.place(x))).ways


def _height(locus: Locus, x: Coordinates) -> Expr:
    f, exercise = locus.piece.f, locus.exercise
    exact = f.xreplace(dict(zip(exercise.variables, x, strict=True)))
    return short(exact, value(f, exercise.place(x)))
