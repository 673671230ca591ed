"""Whether f rises or falls from a point, along smooth equations.

Where the second derivatives are silent, f is followed along the floor of its valley as a Taylor
series, and the lowest terms of that decide.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import sympy

from symgd.extrema import precise
from symgd.extrema.precise import MP, Expr, Matrix, Place, Real, combination, dot, gradient, sign
from symgd.extrema.series import Expansion, Series, mix

_ORDERS = {1: (4, 12, 36), 2: (4, 8, 12), 3: (4, 8)}  # by the number of flat directions
_FLAT_ORDERS = (4,)


@dataclass(frozen=True)
class Ways:
    """How f differs from its value at a point, arbitrarily near it. 1 is higher and -1 lower."""

    seen: frozenset[int] = frozenset()  # It does go these ways,
    never: frozenset[int] = frozenset()  # and it never goes these.
    order: int = 0  # of the terms that showed it

    def __or__(self, other: "Ways") -> "Ways":
        return Ways(self.seen | other.seen, self.never | other.never, self.order or other.order)

    @property
    def is_settled(self) -> bool:
        return len(self.seen | self.never) == 2


BOTH = frozenset({-1, 1})


def only(way: int, order: int = 0) -> Ways:
    return Ways(frozenset({way}), frozenset({-way}), order)


def along(f: Expr, equations: Sequence[Expr], at: Place) -> Ways:
    """The equations hold at the point, and their gradients are independent."""
    normals = [gradient(each, at) for each in equations]
    if (multipliers := combination(normals, gradient(f, at))) is None:
        return Ways(BOTH, order=1)
    if not (tangents := precise.null_space(normals, len(at))):
        return Ways(never=BOTH)
    symbols = [sympy.Dummy() for _ in equations]
    lagrangian = f - sum(m * each for m, each in zip(symbols, equations, strict=True))
    whole = {**at, **dict(zip(symbols, multipliers, strict=True))}
    bordered = precise.hessian(lagrangian, whole)
    inner = [row[: len(at)] for row in bordered[: len(at)]]
    turns = [[dot(row, v) for row in inner] for v in tangents]
    bent = [[dot(u, each) for each in turns] for u in tangents]
    curves = precise.curvatures(bent)
    if curves >= BOTH:
        return Ways(BOTH, order=2)
    if 0 not in curves:
        return only(min(curves), 2)
    columns = precise.transposed(tangents)
    flat = [[dot(v, each) for each in columns] for v in precise.null_space(bent, len(bent))]
    seen = frozenset(curves - {0})
    for order in _ORDERS.get(len(flat), _FLAT_ORDERS):
        floor = _lowest_terms(_floor(f, lagrangian, whole, bordered, flat, order), order)
        found = Ways(seen | floor.seen, floor.never - seen, floor.order)
        if found.is_settled:
            break
    return found


def _floor(f: Expr, lagrangian: Expr, at: Place, bent: Matrix, flat: Matrix, order: int) -> Series:
    """The change in f at a distance along each flat direction, where it is level in all others."""
    size, count = len(at), len(flat)
    flat = [[*each, *[MP.zero] * (size - len(each))] for each in flat]
    system = [[*row, *(each[i] for each in flat)] for i, row in enumerate(bent)]
    system += [[*each, *[MP.zero] * count] for each in flat]
    unit = [[MP.mpf(i == j) for j in range(size + count)] for i in range(size + count)]
    rows = precise.reduced([[*a, *b] for a, b in zip(system, unit, strict=True)])
    inverse = [rows[i][size + count : 2 * size + count] for i in range(size)]
    origin = (0,) * count
    steps: list[Series] = [{tuple(int(i == j) for j in range(count)): MP.one} for i in range(count)]
    path = {
        x: mix([(at[x], {origin: MP.one}), *zip((each[i] for each in flat), steps, strict=True)])
        for i, x in enumerate(at)
    }
    for reached in range(2, order + 1):  # Each round mends one more order.
        expand = Expansion(path, count, reached)
        errors = [expand(precise.slope(lagrangian, x)) for x in at]
        path = {
            x: mix([(1, path[x]), *zip((-each for each in row), errors, strict=True)])
            for x, row in zip(at, inverse, strict=True)
        }
    return {
        powers: each for powers, each in Expansion(path, count, order)(f).items() if any(powers)
    }


def _lowest_terms(series: Series, order: int) -> Ways:
    """Try the curves x = a*t^i, y = b*t^j, ..., along which the lightest terms prevail."""
    found = Ways()
    if not series:
        return found
    count = len(next(iter(series)))
    for weights in product(range(1, {2: 7, 3: 4}.get(count, 2)), repeat=count):
        heavy = {powers: int(np.dot(weights, powers)) for powers in series}
        if (least := min(heavy.values())) < (order + 1) * min(weights):
            form = {powers: each for powers, each in series.items() if heavy[powers] == least}
            shown = _of_form(form, count)
            found |= Ways(shown.seen, shown.never, max(map(sum, form)))
        if found.is_settled:
            break
    return found


def _of_form(form: Series, count: int) -> Ways:
    """The signs of a sum of terms of one weight. If it vanishes only at 0, it has the last word."""
    for way in (1, -1):
        if _is_dominated({powers: way * each for powers, each in form.items()}, count):
            return only(way)
    if count != 2:
        draws = np.random.default_rng(0).standard_cauchy((200, count)).tolist()
        return Ways(frozenset(sign(_height(form, each)) for each in draws) - {0})
    samples = [(0.0, 1.0), (0.0, -1.0)]
    for x in (1.0, -1.0):  # Up to scale, these lines and those points are the whole plane.
        line = np.zeros(1 + max(j for _, j in form))
        for (i, j), each in form.items():
            line[j] += float(each / max(map(abs, form.values()))) * x**i
        turns = np.roots(np.polyder(line[::-1])).real.tolist() if len(line) > 1 else []
        far = 1e3 * max([1.0, *map(abs, turns)])
        samples += [(x, y) for y in (0.0, far, -far, *turns)]
    sizes = {powers: abs(each) for powers, each in form.items()}
    heights = [(_height(form, p), _height(sizes, [*map(abs, p)])) for p in samples]
    seen = frozenset(sign(height) for height, _ in heights) - {0}
    clear = all(abs(height) > 1e-6 * size for height, size in heights)
    return only(min(seen)) if clear and len(seen) == 1 else Ways(seen)


def _is_dominated(form: Series, count: int) -> bool:
    """Do the pure powers outweigh all that may be negative, by the inequality of the means?"""
    harmful = {p: abs(each) for p, each in form.items() if each < 0 or any(n % 2 for n in p)}
    for k in range(count):
        pure = next((powers for powers in form if sum(powers) == powers[k]), None)
        if pure is None:
            return False
        shares = (-each * powers[k] / pure[k] for powers, each in harmful.items())
        if precise.total([form[pure], *shares]) <= 0:
            return False
    return True


def _height(form: Series, at: Sequence[float]) -> Real:
    return precise.total(
        each * MP.fprod(MP.mpf(x) ** n for x, n in zip(at, powers, strict=True))
        for powers, each in form.items()
    )
