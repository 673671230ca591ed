"""Look for a piece's critical points by Newton's method, from seeded starts all over a region."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import mpmath
import numpy as np
import sympy
from numpy.typing import NDArray

from symgd.extrema import precise
from symgd.extrema.pieces import Piece
from symgd.extrema.precise import MP, Expr, Place, Real, Undefined, digits, slope, total, value
from symgd.extrema.roots import simple

Array = NDArray[np.float64]

STARTS = 1500
_ROUNDS = 120
_NUMPY = {f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}


def on_arrays(expr: Expr, known: dict[Expr, Any]) -> Any:
    """`known` has an array for each symbol, and gains the parts of the expression."""
    if expr not in known:
        if expr.is_number:
            known[expr] = np.float64(value(expr))
            return known[expr]
        args, name = [on_arrays(arg, known) for arg in expr.args], type(expr).__name__
        if expr.is_Add or expr.is_Mul:
            known[expr] = (sum if expr.is_Add else math.prod)(args)
        elif function := getattr(np, _NUMPY.get(name, name.lower()), None):
            known[expr] = function(*args)
        else:
            known[expr] = np.vectorize(_special, excluded=[0])(name, *args)
    return known[expr]


def _special(name: str, *args: float) -> float:
    with suppress(ArithmeticError, ValueError, TypeError):
        if abs(args[-1]) < 100:
            return float(getattr(mpmath.fp, name)(*map(float, args)))
    return np.nan


class Refined(NamedTuple):
    x: tuple[Expr, ...]
    sharp: bool  # If not, it is a repeated root, and only its first digits are known.


class Search:
    """Solves grad f = the sum of multiplier*grad g, and g = 0, for the equations g of a piece."""

    def __init__(self, piece: Piece, variables: Sequence[Expr]) -> None:
        self.piece, self.variables = piece, list(variables)
        multipliers = [sympy.Dummy() for _ in piece.equations]
        pulls = zip(multipliers, piece.equations, strict=True)
        lagrangian = piece.f - sum(m * each for m, each in pulls)
        self.unknowns = [*variables, *multipliers]
        self.errors = [slope(lagrangian, x) for x in self.unknowns]
        self.slopes = [slope(each, x) for each in self.errors for x in self.unknowns]

    def _table(self, exprs: Sequence[Expr], points: Array) -> Array:
        known = dict(zip(self.unknowns, points.T, strict=True))
        return np.stack([np.broadcast_to(on_arrays(e, known), len(points)) for e in exprs], -1)

    def _step(self, points: Array) -> tuple[Array, Array]:
        """Newton's step, and the largest error once each row is scaled by its slope."""
        size = len(self.unknowns)
        errors = self._table(self.errors, points)[..., None]
        slopes = self._table(self.slopes, points).reshape(-1, size, size)
        scale = np.maximum(np.abs(slopes).max(-1, keepdims=True), 1e-300)
        errors, slopes = errors / scale, slopes / scale
        usable = np.isfinite(errors).all((1, 2)) & np.isfinite(slopes).all((1, 2))
        slopes[~usable], errors[~usable] = 0.0, np.nan
        step = np.linalg.pinv(slopes, 1e-13) @ errors
        return step[..., 0], np.abs(errors).max((1, 2))

    def _rest(self, points: Array, reach: Array, low: Array, high: Array) -> Array:
        """Where the steps from each point come to rest, or NaN. None is longer than its `reach`."""
        points, n, width = points.copy(), len(low), high - low
        moving = np.arange(len(points))
        for _ in range(_ROUNDS):
            step, error = self._step(points[moving])
            length = np.abs(step[:, :n] / reach[moving]).max(1, keepdims=True)
            points[moving] = now = points[moving] - step / np.maximum(length, 1.0)
            size = np.abs(now).max(1) + 1e-3 * width.min()
            inside = (np.abs(now[:, :n] - (low + high) / 2) < width).all(1)
            points[moving[~inside]] = np.nan
            going = inside & (np.maximum(np.abs(step).max(1), error) > 1e-11 * size)
            moving, far = moving[going], (error > 1e-6 * size)[going]
            if not len(moving):
                break
        points[moving[far]] = np.nan  # Only rounding keeps the others moving.
        return points

    @np.errstate(all="ignore")
    def rough(self, low: Array, high: Array, count: int) -> tuple[Array, list[Array]]:
        """Lone points, and the points on curves for each value of f. Multipliers come last."""
        draws, n, width = np.random.default_rng(0), len(low), high - low
        starts = draws.normal(size=(count, len(self.unknowns)))
        # Half of the starts close in on the origin, where exercises keep their points.
        centre, zoom = np.clip(0.0, low, high), 10 ** draws.uniform(-2, 2, (count, 1)).clip(max=0)
        starts[:, :n] = centre + zoom * (draws.uniform(low, high, (count, n)) - centre)
        found = self._rest(starts, width * 10 ** draws.uniform(-2, -0.5, (count, 1)), low, high)
        grain = 1e-6 * width
        found = found[((low - grain <= found[:, :n]) & (found[:, :n] <= high + grain)).all(1)]
        found = found[np.unique(np.round(found[:, :n] / grain), axis=0, return_index=True)[1]]
        for switch, side in self.piece.sides.items():
            found = found[side * self._table([switch], found)[:, 0] >= 0]
        found = found[np.argsort(np.abs(found[:, :n] - centre).sum(1), kind="stable")]
        if not len(found):
            return found, []
        # From beside a lone point the steps lead back to it. From beside a curve they do not.
        nudge, on_curve = np.tile(1e-3 * width, (len(found), 1)), np.zeros(len(found), bool)
        heights = self._table([self.piece.f], found)[:, 0]
        for _ in range(3 * (n > 1)):
            beside = found.copy()
            beside[:, :n] += nudge * draws.normal(size=nudge.shape)
            back = self._rest(beside, nudge, low, high)
            away = np.abs((back - found)[:, :n] / nudge).max(1)
            level = np.isclose(self._table([self.piece.f], back)[:, 0], heights, 1e-9, 1e-12)
            on_curve |= (away > 0.05) & (away < 5) & level
        slopes = np.nan_to_num(self._table(self.slopes, found), posinf=0, neginf=0)
        flat = np.linalg.cond(slopes.reshape(len(found), len(self.unknowns), -1)) > 1e8
        curves, lone = [], np.ones(len(found), bool)
        while on_curve.any():
            level = np.isclose(heights, heights[on_curve][0], 1e-9, 1e-12)
            curves.append(found[on_curve & level])
            lone, on_curve = lone & ~((on_curve | flat) & level), on_curve & ~level
        return found[lone], curves

    def refined(self, rough: Array) -> Refined | None:
        """The point to every digit, or None if it is no solution after all."""
        at = start = dict(zip(self.unknowns, map(MP.mpf, rough.tolist()), strict=True))
        if (exact := self._simple(at, 1e-9)) is not None:
            return Refined(exact, True)
        lengths: list[Real] = []
        with suppress(Undefined), MP.extraprec(MP.prec // 2):
            while any(errors := [value(each, at) for each in self.errors]) and len(lengths) < 30:
                step = self._precise_step(at, errors)
                lengths.append(max(map(abs, step)))
                at = {x: total([at[x], -d]) for x, d in zip(at, step, strict=True)}
                at = {x: it if abs(it) > 1e-50 else MP.zero for x, it in at.items()}
                if any(abs(at[x] - start[x]) > 1e-2 * (1 + abs(at[x])) for x in self.variables):
                    return None
            if any(errors) and not all(b < 0.95 * a for a, b in pairwise(lengths[-15:])):
                return None
            if any(errors) and (exact := self._simple(at, 100 * lengths[-1])) is not None:
                return Refined(exact, True)
            return Refined(tuple(digits(at[x]) for x in self.variables), not any(errors))
        return None

    def _precise_step(self, at: Place, errors: list[Real]) -> list[Real]:
        """By least squares, so that it serves on a curve of solutions too."""
        rows = [[*precise.gradient(e, at), it] for e, it in zip(self.errors, errors, strict=True)]
        scaled = [[a / top for a in row] for row in rows if (top := max(map(abs, row[:-1])))]
        if not scaled:
            raise Undefined
        *columns, last = precise.transposed(scaled)
        square = [[MP.fdot(a, b) for b in columns] for a in columns]
        for k, row in enumerate(square):
            row[k] += MP.mpf(10) ** -70
        step = precise.combination(square, [MP.fdot(each, last) for each in columns])
        if step is None:
            raise Undefined
        return step

    def _simple(self, at: Place, within: Real) -> tuple[Expr, ...] | None:
        """The simple numbers nearby, if they solve the equations exactly."""
        exact = tuple(simple(at[x], 48, within) for x in self.variables)
        with suppress(Undefined):
            if None not in exact and is_stationary(
                self.piece, dict(zip(self.variables, map(value, exact), strict=True))
            ):
                return exact
        return None


def is_stationary(piece: Piece, at: Place) -> bool:
    if any(value(each, at) for each in piece.equations):
        return False
    normals = [precise.gradient(each, at) for each in piece.equations]
    return precise.combination(normals, precise.gradient(piece.f, at)) is not None
