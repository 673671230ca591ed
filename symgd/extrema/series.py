"""Taylor series in a few variables, cut off above some order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from itertools import count

import sympy

from symgd.extrema.precise import MP, Expr, Real, Undefined, slope, total, value

Series = dict[tuple[int, ...], Real]  # a coefficient, never 0, for each tuple of powers

_Z = sympy.Dummy("z", real=True)


def mix(parts: Iterable[tuple[Real, Series]]) -> Series:
    """A weighted sum."""
    terms = defaultdict(list)
    for weight, series in parts:
        for powers, coefficient in series.items():
            terms[powers].append(weight * coefficient)
    return {powers: found for powers, each in terms.items() if (found := total(each))}


class Expansion:
    """Expands expressions, given a series in `size` variables for each symbol."""

    def __init__(self, given: Mapping[Expr, Series], size: int, order: int) -> None:
        self.known, self.order = dict(given), order
        self.origin = (0,) * size
        self.one: Series = {self.origin: MP.one}

    def __call__(self, expr: Expr) -> Series:
        if expr not in self.known:
            self.known[expr] = self._expand(expr)
        return self.known[expr]

    def _expand(self, expr: Expr) -> Series:
        if expr.is_number:
            return mix([(value(expr), self.one)])
        if expr.is_Add:
            return mix((1, self(arg)) for arg in expr.args)
        if expr.is_Mul:
            return reduce(self._times, map(self, expr.args))
        if expr.is_Pow and not expr.exp.is_number:
            return self(sympy.exp(expr.exp * sympy.log(expr.base), evaluate=False))
        inner = self(expr.base if expr.is_Pow else expr.args[-1])
        outer = _Z**expr.exp if expr.is_Pow else expr.func(*expr.args[:-1], _Z)
        change = {powers: each for powers, each in inner.items() if any(powers)}
        terms, power = [], self.one
        for coefficient in _coefficients(outer, inner.get(self.origin, MP.zero)):
            terms.append((coefficient, power))
            if not (power := self._times(power, change)):
                break
        return mix(terms)

    def _times(self, a: Series, b: Series) -> Series:
        def shifted(by: tuple[int, ...]) -> Series:
            room = self.order - sum(by)
            return {
                tuple(map(sum, zip(by, powers, strict=True))): each
                for powers, each in b.items()
                if sum(powers) <= room
            }

        return mix((weight, shifted(powers)) for powers, weight in a.items())


def _coefficients(outer: Expr, at: Real) -> Iterator[Real]:
    if outer.is_Pow and not outer.exp.is_Integer and not at:
        raise Undefined
    for k in count():
        yield value(outer, {_Z: at}) / MP.factorial(k)
        if not (outer := slope(outer, _Z).expand()):
            return
