"""The real roots of a polynomial, and short exact forms for numbers."""

from collections.abc import Sequence
from fractions import Fraction

import sympy
from mpmath.libmp import to_rational

from symgd.extrema.precise import (
    MP,
    Digits,
    Expr,
    Real,
    Undefined,
    digits,
    same,
    sign,
    total,
    value,
)

_X = sympy.Dummy("x")


def real_roots(coefficients: Sequence[Expr]) -> list[Real]:
    """From the highest power down. Above the second degree, no root may be repeated."""
    numbers = [value(each) for each in coefficients]
    while numbers and not numbers[0]:
        numbers.pop(0)
    if len(numbers) < 3:
        return [-numbers[1] / numbers[0]] if len(numbers) == 2 else []
    if len(numbers) == 3:
        a, b, c = numbers
        if (square := total([b * b, -4 * a * c])) <= 0:
            return [] if square else [-b / (2 * a)]
        return [total([-b, way * MP.sqrt(square)]) / (2 * a) for way in (-1, 1)]
    fractions = [
        each if each.is_Rational else sympy.Rational(*to_rational(number._mpf_))
        for each, number in zip(coefficients[-len(numbers) :], numbers, strict=True)
    ]
    polynomial = sympy.Poly(fractions, _X)
    found = []
    for low, high in polynomial.intervals(sqf=True, fast=True):
        while high - low > abs(low + high) / 10**30:
            low, high = polynomial.refine_root(low, high, eps=(high - low) / 10**10, fast=True)
        root = value((low + high) / 2)
        for _ in range(5):
            height, rise = MP.polyval(numbers, root, derivative=True)
            root -= height / rise
        found.append(root)
    return found


def exact_roots(coefficients: Sequence[Expr]) -> list[Expr]:
    """The same in radicals, where sympy has short ones, and otherwise with every digit."""
    numbers, forms = real_roots(coefficients), []
    if numbers and not any(each.has(Digits) for each in coefficients):
        forms = list(sympy.roots(sympy.Poly(coefficients, _X), cubics=False, quartics=False))
    return [next((f for f in forms if _is(f, root)), digits(root)) for root in numbers]


def _is(form: Expr, number: Real) -> bool:
    try:
        return same(value(form), number)
    except Undefined:
        return False


def simple(number: Real, most: int = 1000, within: Real = 0) -> Expr:
    """A fraction, a multiple of pi or a square root, with a denominator up to `most`.

    It is `within` that distance of the number, or else agrees to 100 digits. None if there is none.
    """
    if abs(number) > 1e6:
        return None
    forms = [
        (number, lambda p: p, lambda p: p),
        (number / MP.pi, lambda p: p * MP.pi, lambda p: p * sympy.pi),
        (number**2, lambda p: sign(number) * MP.sqrt(p), lambda p: sign(number) * sympy.sqrt(p)),
    ]
    for near, numeric, exact in forms:
        fraction = Fraction(float(near)).limit_denominator(most)
        found = numeric(MP.mpf(fraction.numerator) / fraction.denominator)
        if same(found, number) or abs(found - number) < within:
            return exact(sympy.Rational(fraction))
    return None


def recognised(expr: Expr) -> Expr:
    """A constant as the simple number that it equals, if there is one."""
    if expr.is_Rational or not expr.is_number:
        return expr
    return expr if (found := simple(value(expr))) is None else found
