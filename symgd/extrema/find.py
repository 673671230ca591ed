"""Solve each piece exactly if that can be done in time, and otherwise search it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import sympy
from sympy.polys.polyerrors import BasePolynomialError

from symgd.extrema import precise
from symgd.extrema.classify import gradient_across
from symgd.extrema.exercise import Exercise
from symgd.extrema.families import Coordinates, Locus
from symgd.extrema.limit import within
from symgd.extrema.pieces import Piece
from symgd.extrema.precise import MP, Expr, Place, Undefined, slope, value
from symgd.extrema.roots import recognised
from symgd.extrema.search import STARTS, Array, Search, is_stationary
from symgd.extrema.signs import walls
from symgd.extrema.solve import solve

MOST_FOUND = 500
SEARCH_SECONDS = 20.0


@dataclass
class Spot:
    piece: Piece
    x: Coordinates
    at: Place
    sharp: bool = True  # Every digit of it is known.
    smooth: bool = True
    family: Locus | None = None


@dataclass
class Finder:
    exercise: Exercise
    spots: list[Spot] = field(default_factory=list)
    loci: list[Locus] = field(default_factory=list)
    curves: list[tuple[Piece, Array]] = field(default_factory=list)  # that a search found
    creases: list[Piece] = field(default_factory=list)  # kinks that are more than points
    searched: list[Piece] = field(default_factory=list)
    timed_out: bool = False
    cut_short: bool = False  # There were too many points to list.

    def run(self, seconds: float) -> None:
        solved: list[Piece] = []

        def solve_all() -> None:
            for piece in sorted(self.exercise.pieces, key=lambda each: -len(each.equations)):
                # Each of these leaves the piece to the search.
                with suppress(BasePolynomialError, NotImplementedError, Undefined):
                    solved.extend([piece] * self._solve(piece))

        def search_all() -> None:
            for piece in self.searched:
                self._search(piece)

        self.timed_out = not within(seconds, solve_all)
        self.searched = [p for p in self.exercise.pieces if p not in solved]
        self.cut_short |= not within(max(seconds, SEARCH_SECONDS), search_all)
        self._tidy()

    def is_listed(self, spot: Spot) -> bool:
        """A family has no end, so its members are listed only within the box."""
        x, low, high = np.array([*spot.at.values()], float), self.exercise.low, self.exercise.high
        inside = bool((np.abs(x - x.clip(low, high)) <= 1e-12 * np.abs(x)).all())
        return inside if spot.family else self.exercise.is_wanted(x.tolist())

    def _solve(self, piece: Piece) -> bool:
        """Whether every critical point of this piece is now known."""
        variables, whole = self.exercise.variables, True
        sided = [switch for switch, side in piece.sides.items() if side]
        nonzero = [*piece.nonzero, *piece.positive, *sided]
        equations = [*piece.equations, *conditions(piece, variables)]
        for solution in solve(equations, variables, nonzero):
            locus = Locus(self.exercise, piece, solution)
            if solution.stuck:
                whole = False
            elif not locus.free and not locus.counters:
                self._add(piece, locus.x, equations)
            elif (members := _within_walls(locus)) is not None:
                for x in members:
                    self._add(piece, x, equations)
            elif not locus.is_empty():
                whole &= self._add_locus(locus, equations)
        if piece.on_kink and len(variables) > 1:
            for solution in solve(piece.equations, variables, nonzero):
                locus = Locus(self.exercise, piece, solution)
                if solution.stuck or (locus.free and not locus.is_empty()):
                    self.creases.append(piece)
                    break
        return whole

    def _add_locus(self, locus: Locus, equations: list[Expr]) -> bool:
        places = [self.exercise.place(x) for x in locus.samples]
        if not places or not all(_solves(equations, at) for at in places):
            return False
        if locus.dimension and not all(is_stationary(locus.piece, at) for at in places):
            return False  # Only the constraints' gradients fail there.
        if not any(
            other.dimension >= locus.dimension and all(map(other.has, places))
            for other in self.loci
        ):
            self.loci.append(locus)
            if not locus.dimension and locus.is_even:
                members = locus.members(np.array([self.exercise.low, self.exercise.high]))
                self.cut_short |= members is None
                for x in members or ():
                    self._add(locus.piece, x, equations, family=locus)
        return bool(locus.dimension) or locus.is_even  # A search lists those of an uneven family.

    def _add(
        self, piece: Piece, x: Coordinates, equations: list[Expr], family: Locus | None = None
    ) -> None:
        with suppress(Undefined):
            at = self.exercise.place(x)
            if piece.holds(at) and _solves(equations, at):
                self.spots.append(Spot(piece, tuple(map(recognised, x)), at, family=family))

    def _search(self, piece: Piece) -> None:
        exercise, size = self.exercise, len(self.exercise.variables)
        if piece.on_kink and len(piece.equations) < size and piece not in self.creases:
            self.creases.append(piece)
        search, starts = Search(piece, exercise.variables), max(200, STARTS // len(self.searched))
        lone, curves = search.rough(exercise.low, exercise.high, starts)
        self.cut_short |= len(lone) > MOST_FOUND
        points = [search.refined(rough) for rough in lone[:MOST_FOUND]]
        for curve in curves:
            # Around a very flat point, the steps come to rest in a cloud that looks like a curve.
            spread = curve[np.linspace(0, len(curve) - 1, 4).astype(int)]
            refined = [found for found in map(search.refined, spread) if found]
            places = [at for found in refined if piece.touches(at := exercise.place(found.x))]
            x = np.array([[*at.values()] for at in places], float).reshape(-1, size)
            if not places or (np.ptp(x, axis=0) < 1e-4 * (exercise.high - exercise.low)).all():
                points += refined
            elif not any(all(map(locus.has, places)) for locus in self.loci if locus.dimension):
                self.curves.append((piece, curve[:, :size]))
        for found in filter(None, points):
            if found.sharp:
                self._add(piece, found.x, [])
            else:
                self.spots.append(Spot(piece, found.x, exercise.place(found.x), sharp=False))

    def _tidy(self) -> None:
        """Drop repeats, points on a curve, and joins that turn out to be smooth and sloping."""
        kept: list[Spot] = []
        seen = np.empty((0, len(self.exercise.variables)))
        for spot in sorted(self.spots, key=lambda each: not each.sharp):
            x = np.array(list(spot.at.values()), float)
            near = (kept[k] for k in np.flatnonzero(np.isclose(seen, x, 1e-4, 1e-4).all(1)))
            if any(
                not spot.sharp or all(precise.same(other.at[v], spot.at[v]) for v in spot.at)
                for other in near
            ):
                continue
            if any(locus.has(spot.at) for locus in self.loci if locus.dimension):
                continue
            if not spot.piece.on_kink or self._is_critical(spot):
                kept.append(spot)
                seen = np.vstack([seen, x])
        self.spots = kept
        self.loci = [locus for locus in self.loci if not self._is_spurious(locus)]

    def _is_spurious(self, locus: Locus) -> bool:
        places = [self.exercise.place(x) for x in locus.samples]
        larger = (other for other in self.loci if other.dimension > locus.dimension)
        if any(all(map(other.has, places)) for other in larger):
            return True
        spots = (Spot(locus.piece, (), at) for at in places)
        return locus.piece.on_kink and not any(map(self._is_critical, spots))

    def _is_critical(self, spot: Spot) -> bool:
        """Of a point on a switch: is there a true kink, or else no slope?"""
        near = [piece for piece in self.exercise.pieces if piece.touches(spot.at)]
        spot.smooth = False
        if any(piece.gaps != spot.piece.gaps for piece in near):
            return True
        if (across := gradient_across(near, spot.at)) is None:
            return True
        spot.smooth = True
        pull = np.array(across, float)
        rows = [precise.gradient(each, spot.at) for each in spot.piece.equalities]
        normals = np.array(rows, float).reshape(-1, len(pull)).T
        left = pull - normals @ np.linalg.lstsq(normals, pull)[0]
        is_singular = len(precise.reduced(rows)) < len(rows)
        return is_singular or bool(np.abs(left).max() <= 1e-6 * np.abs(pull).max())


def _within_walls(locus: Locus) -> list[Coordinates] | None:
    """All of a periodic family that its piece can hold, if those are few, as on 0 <= x <= 2 pi."""
    if locus.free or not locus.is_even:
        return None
    return locus.members(np.array(walls(locus.piece.sides, locus.exercise.variables)))


def _solves(equations: Sequence[Expr], at: Place) -> bool:
    with suppress(Undefined):
        return not any(value(each, at) for each in equations)
    return False


def conditions(piece: Piece, variables: Sequence[Expr]) -> list[Expr]:
    """What vanishes where f's gradient depends on those of the piece's equations.

    These are Lagrange's conditions without the multipliers. They also hold where the equations'
    own gradients become dependent, as at a cusp, and no multipliers exist.
    """
    normals: list[list[Expr]] = []
    for equation in piece.equations:
        row = [slope(equation, x) for x in variables]
        if _rank([*normals, row], variables) > len(normals):
            normals.append(row)
    rows = sympy.Matrix([*normals, [slope(piece.f, x) for x in variables]])
    chosen = combinations(range(len(variables)), rows.rows)
    return [rows[:, list(columns)].det(method="laplace") for columns in chosen]


def _rank(rows: list[list[Expr]], variables: Sequence[Expr]) -> int:
    """At a point in no special position."""
    draws = np.random.default_rng(0)
    for turn in range(100):
        at = {x: MP.mpf(draws.normal() * 2.0 ** (turn % 10)) for x in variables}
        with suppress(Undefined):
            return len(precise.reduced([[value(each, at) for each in row] for row in rows]))
    raise NotImplementedError
