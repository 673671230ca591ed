"""Numbers of 150 digits. A sum that cancels to its last third is exactly 0, whatever its scale."""

import copyreg
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import mpmath
import sympy

Expr = Any  # of sympy
Real = Any  # of MP
Place = Mapping[Expr, Real]  # a value for each symbol
Matrix = list[list[Real]]

DIGITS = 150
MP = mpmath.mp.clone()
MP.dps = DIGITS
_NO_PLACE: Place = {}


def _unpickled(parts: tuple[int, ...]) -> Real:
    return MP.make_mpf(parts)


copyreg.pickle(MP.mpf, lambda number: (_unpickled, (number._mpf_,)))  # Its class has no name.


class Undefined(ArithmeticError):
    """An expression is not a real number here."""


class Digits(sympy.Expr):  # type: ignore[misc]
    """A number with no exact form. sympy would add bare floats, and leave noise in place of 0."""

    is_commutative = is_real = True

    def _eval_evalf(self, precision: int) -> Expr:
        return self.args[0]._eval_evalf(precision)


def _noise() -> Real:
    return MP.ldexp(1, -2 * MP.prec // 3)


def total(terms: Iterable[Real]) -> Real:
    if len(terms := [each for each in terms if each]) < 2:
        return +MP.mpf(*terms)
    found = MP.fsum(terms)
    return found if found and abs(found) > _noise() * max(map(abs, terms)) else MP.zero


def dot(a: Iterable[Real], b: Iterable[Real]) -> Real:
    return total(u * v for u, v in zip(a, b, strict=True) if u and v)


def same(a: Real, b: Real) -> bool:
    return not total([a, -b])


def sign(number: Real) -> int:
    return int(MP.sign(number))


def value(expr: Expr, at: Place = _NO_PLACE) -> Real:
    if expr.is_Symbol:
        return at[expr]
    if expr.is_Rational:
        return _fraction(expr.p, expr.q, MP.prec)
    if expr.is_Float or expr.is_NumberSymbol:
        return MP.make_mpf(expr._to_mpmath(MP.prec)._mpf_)
    args = [value(arg, at) for arg in expr.args]
    if expr.is_Add or isinstance(expr, Digits):
        return total(args)
    if expr.is_Mul:
        return MP.fprod(args)
    if isinstance(expr, sympy.Abs):
        return abs(args[0])
    if not args:
        raise Undefined
    return _real(MP.power, *args) if expr.is_Pow else _function(expr, *args)


@lru_cache(1024)
def _fraction(top: int, bottom: int, precision: int) -> Real:
    return MP.mpf(top) / bottom


def _real(function: Any, *args: Real) -> Real:
    try:
        found = function(*args)
    except (ArithmeticError, ValueError):
        raise Undefined from None
    if not isinstance(found, MP.mpf) or not MP.isfinite(found):
        raise Undefined
    return found


def _function(expr: Expr, *args: Real) -> Real:
    """0 where rounding in the argument could account for the value, as in sin(pi)."""
    function = getattr(MP, type(expr).__name__, None)
    if function is None or abs(args[-1]) > 1e30:
        raise Undefined
    found = _real(function, *args)
    if found and abs(found) < 1e-30:
        nudged = _real(function, *args[:-1], args[-1] * (1 - _noise()))
        return found if abs(nudged - found) < abs(found) else MP.zero
    return found


def digits(number: Real) -> Expr:
    return Digits(sympy.Float._new(number._mpf_, MP.prec)) if number else sympy.S.Zero


@lru_cache(4096)
def slope(expr: Expr, x: Expr) -> Expr:
    """Term by term, since most terms lack x and sympy is slow to find that out."""
    if expr.is_Add:
        return sympy.Add(*(slope(term, x) for term in expr.args if term.has(x)))
    return expr.diff(x) if expr.has(x) else sympy.S.Zero


def gradient(expr: Expr, at: Place) -> list[Real]:
    return [value(slope(expr, x), at) for x in at]


def hessian(expr: Expr, at: Place) -> Matrix:
    return [gradient(slope(expr, x), at) for x in at]


def transposed(rows: Sequence[Sequence[Real]]) -> Matrix:
    return [list(column) for column in zip(*rows, strict=True)]


def reduced(rows: Sequence[Sequence[Real]]) -> dict[int, list[Real]]:
    """The reduced row echelon form: each row, by the column of its pivot."""
    done: dict[int, list[Real]] = {}

    def less(row: Sequence[Real], column: int) -> list[Real]:
        return [total([a, -row[column] * b]) for a, b in zip(row, done[column], strict=True)]

    for row in rows:
        for column in done:
            row = less(row, column)
        if (pivot := next((j for j, a in enumerate(row) if a), None)) is not None:
            done[pivot] = [MP.mpf(a) / row[pivot] for a in row]
            done |= {j: less(done[j], pivot) for j in done if j != pivot}
    return done


def null_space(rows: Sequence[Sequence[Real]], width: int) -> Matrix:
    pivots = reduced(rows)
    return [
        [-pivots[j][free] if j in pivots else MP.mpf(j == free) for j in range(width)]
        for free in range(width)
        if free not in pivots
    ]


def combination(vectors: Sequence[Sequence[Real]], target: Sequence[Real]) -> list[Real] | None:
    """Weights that make the target from the vectors, if there are any."""
    pivots = reduced(transposed([*vectors, target]))
    if len(vectors) in pivots:
        return None
    return [pivots[j][-1] if j in pivots else MP.zero for j in range(len(vectors))]


def curvatures(matrix: Matrix) -> set[int]:
    """The signs of a symmetric matrix's eigenvalues, by completing squares."""
    if not any(any(row) for row in matrix):
        return {0} if matrix else set()
    k = next((k for k, row in enumerate(matrix) if row[k]), None)
    if k is None:
        return {-1, 1}
    top, others = matrix[k], [j for j in range(len(matrix)) if j != k]
    rest = [[total([matrix[i][j], -top[i] * top[j] / top[k]]) for j in others] for i in others]
    return {sign(top[k]), *curvatures(rest)}
