"""Which signs an expression can take, as far as its form shows."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise, product
from math import inf, prod

import sympy

from symgd.extrema.precise import (
    MP,
    Digits,
    Expr,
    Real,
    Undefined,
    combination,
    curvatures,
    sign,
    value,
)
from symgd.extrema.roots import real_roots

ANY = frozenset({-1, 0, 1})


@lru_cache(4096)
def signs(expr: Expr) -> frozenset[int]:
    """It takes no sign but these, wherever it is real."""
    if expr.is_number:
        try:
            return frozenset({sign(value(expr))})
        except Undefined:
            return ANY
    if expr.is_Mul:
        found = frozenset({1})
        for factor in expr.args:
            found = frozenset(map(prod, product(found, signs(factor))))
        return found
    if expr.is_Pow:
        base = signs(expr.base) - ({0} if expr.exp.is_negative else set())
        return base if expr.exp.is_odd else frozenset(map(abs, base))
    if isinstance(expr, sympy.Abs):
        return frozenset({0, 1})
    if expr.is_Add:
        return _of_sum(expr.args) & _of_sum(_waves_apart(expr)) & _of_quadratic(expr)
    return frozenset({1}) if isinstance(expr, sympy.exp | sympy.cosh) or expr.is_positive else ANY


def _of_sum(terms: Iterable[Expr]) -> frozenset[int]:
    each = [signs(term) for term in terms]
    seen = frozenset().union(*each)
    if seen >= {-1, 1}:
        return ANY
    return seen if all(0 in one for one in each) else seen - {0}


def _waves_apart(expr: Expr) -> list[Expr]:
    """The terms, with sines and cosines taken at their worst against the constant."""
    constant, terms = expr.as_coeff_add()
    rest, swing = [], 0
    for term in terms:
        size, factors = term.as_coeff_mul()
        powers = (factor.as_base_exp() for factor in factors)
        if all(isinstance(base, sympy.sin | sympy.cos) and n.is_positive for base, n in powers):
            swing += abs(size)
        else:
            rest.append(term)
    if not swing or abs(constant) < swing:
        return list(expr.args)
    margin = sympy.Dummy(positive=True) if abs(constant) > swing else sympy.Dummy(real=True) ** 2
    return [sympy.sign(constant) * margin, *rest]


def is_quadratic(expr: Expr) -> bool:
    symbols = expr.free_symbols
    return bool(expr.is_polynomial(*symbols) and sympy.total_degree(expr, *symbols) == 2)


def _of_quadratic(expr: Expr) -> frozenset[int]:
    if not is_quadratic(expr):
        return ANY
    symbols = list(expr.free_symbols)
    origin = dict.fromkeys(symbols, MP.zero)
    edge = [value(expr.diff(x), origin) for x in symbols]
    inner = [[value(expr.diff(x, y), origin) for y in symbols] for x in symbols]
    rows = [[*row, end] for row, end in zip(inner, edge, strict=True)]
    found = frozenset(curvatures([*rows, [*edge, 2 * value(expr, origin)]]))
    return ANY if found >= {-1, 1} else found


def factors(expr: Expr) -> list[tuple[Expr, Expr]]:
    """Bases and exponents. A sum whose sign shows is kept as it is."""
    found = []
    for part in sympy.Mul.make_args(expr):
        base, power = part.args if part.is_Pow and part.exp.is_Rational else (part, sympy.S.One)
        if not base.is_Add or not power.is_Integer or signs(base) != ANY:
            found.append((base, power))
            continue
        for each in sympy.Mul.make_args(sympy.factor(base)):
            inner, times = each.args if each.is_Pow and each.exp.is_Rational else (each, 1)
            found.append((inner, times * power))
    return found


def cells(switches: Iterable[Expr], x: Expr) -> list[Real]:
    """A value of x for each pattern of signs of those switches that are polynomials in x alone."""
    plain = [each for each in switches if _is_plain(each, x)]
    cuts = sorted(root for each in plain for root in _cuts(each, x)) or [MP.zero]
    return [cuts[0] - 1, *cuts, *((a + b) / 2 for a, b in pairwise(cuts)), cuts[-1] + 1]


def _is_plain(expr: Expr, x: Expr) -> bool:
    return bool(expr.free_symbols == {x} and expr.is_polynomial(x) and not expr.has(Digits))


@lru_cache(1024)
def _cuts(expr: Expr, x: Expr) -> list[Real]:
    return real_roots(sympy.Poly(expr, x).sqf_part().all_coeffs())


def is_possible(sides: Mapping[Expr, int]) -> bool:
    """False only where no point gives each switch its sign."""
    if any(side not in signs(switch) for switch, side in sides.items()):
        return False
    if not _planes_meet(sides):
        return False
    for x in {x for switch in sides for x in switch.free_symbols}:
        plain = [switch for switch in sides if _is_plain(switch, x)]
        if plain and not any(
            all(sign(value(switch, {x: at})) == sides[switch] for switch in plain)
            for at in cells(plain, x)
        ):
            return False
    return True


def _planes_meet(sides: Mapping[Expr, int]) -> bool:
    """Whether the linear switches that are 0 meet, and leave the others their signs."""
    symbols = tuple(sympy.ordered({x for switch in sides for x in switch.free_symbols}))
    rows = {switch: row for switch in sides if (row := _plane(switch, symbols))}
    zeros = [row for switch, row in rows.items() if not sides[switch]]
    one = [*[MP.zero] * len(symbols), MP.one]
    if combination(zeros, one) is not None:
        return False
    fixed = {switch: combination([*zeros, one], row) for switch, row in rows.items()}
    return all(sign(it[-1]) == sides[switch] for switch, it in fixed.items() if it)


def walls(sides: Mapping[Expr, int], symbols: Sequence[Expr]) -> tuple[list[float], list[float]]:
    """The least and the most that each symbol can be, as far as the linear switches show."""
    low, high = [-inf] * len(symbols), [inf] * len(symbols)
    planes = [  # None of these is negative.
        [way * float(each) for each in row]
        for switch, side in sides.items()
        if (row := _plane(switch, tuple(symbols)))
        for way in ((side,) if side else (1, -1))
    ]
    for _, (*slopes, constant), j in product(symbols, planes, range(len(symbols))):
        others = (a * (high if a > 0 else low)[i] for i, a in enumerate(slopes) if a and i != j)
        if slopes[j] > 0:
            low[j] = max(low[j], -(constant + sum(others)) / slopes[j])
        elif slopes[j] < 0:
            high[j] = min(high[j], -(constant + sum(others)) / slopes[j])
    return low, high


@lru_cache(1024)
def _plane(expr: Expr, symbols: tuple[Expr, ...]) -> list[Real] | None:
    """Its slopes and then its constant, if it is linear."""
    parts = [*(expr.diff(x) for x in symbols), expr.xreplace(dict.fromkeys(symbols, sympy.S.Zero))]
    is_linear = expr.is_polynomial(*symbols) and all(each.is_number for each in parts)
    return [value(each) for each in parts] if is_linear else None
