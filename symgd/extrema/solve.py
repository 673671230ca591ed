"""Every real solution of a system of equations, or word that some may be missing.

sympy's `solve` does not say when it has dropped solutions. Each step here keeps them all. It may
add false ones, which the caller rules out by putting them in.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, product
from math import prod

import sympy

from symgd.extrema.algebra import Algebra
from symgd.extrema.precise import MP, Digits, Expr, Undefined, digits, sign, value
from symgd.extrema.roots import exact_roots, real_roots, recognised
from symgd.extrema.signs import ANY, cells, is_quadratic, signs

MOST_COMBINED = 2500  # solutions, from equations that share no unknown
_DEEPEST = 40
_INVERSES = {
    sympy.exp: sympy.log,
    sympy.log: sympy.exp,
    sympy.atan: sympy.tan,
    sympy.asin: sympy.sin,
    sympy.acos: sympy.cos,
    sympy.asinh: sympy.sinh,
    sympy.acosh: sympy.cosh,
    sympy.atanh: sympy.tanh,
}


@dataclass(frozen=True)
class Solution:
    """Values for some unknowns, in terms of the others and of whole numbers."""

    values: dict[Expr, Expr] = field(default_factory=dict)
    equation: Expr = None  # a polynomial that the others must still make 0
    stuck: bool = False  # Nothing is known about this case.


Solutions = Iterator[Solution]


def solve(
    equations: Sequence[Expr], unknowns: Sequence[Expr], nonzero: Sequence[Expr]
) -> Solutions:
    """Solutions at which one of `nonzero` vanishes may be left out."""
    ruled_out = {way * each for each in nonzero for way in (1, -1)}
    return _Solver(list(unknowns), ruled_out).solve(list(equations), {}, 0)


class _Solver:
    def __init__(self, unknowns: list[Expr], nonzero: set[Expr]) -> None:
        self.unknowns, self.nonzero = unknowns, nonzero
        self.counters = (sympy.Dummy(f"k{k}", integer=True) for k in count())

    def solve(self, equations: list[Expr], values: dict[Expr, Expr], depth: int) -> Solutions:
        if depth > _DEEPEST:
            yield Solution(stuck=True)
            return
        cases = [found for each in equations if (found := self._factors(each)) is not None]
        if all(cases) and len(groups := _unrelated([sympy.Mul(*each) for each in cases])) > 1:
            yield from _combined([[*self.solve(each, {}, depth + 1)] for each in groups], values)
        elif any(len(found) != 1 for found in cases):
            fewest = min((found for found in cases if len(found) != 1), key=len)
            others = [sympy.Mul(*found) for found in cases if found is not fewest]
            later = copy(self)
            for factor in sorted(fewest, key=lambda each: each.is_Symbol):
                yield from (case := list(later.solve([factor, *others], values, depth + 1)))
                if not any(each.stuck for each in case):  # That case is done.
                    later.nonzero = later.nonzero | {factor, -factor}
        elif not (equations := list(dict.fromkeys(found[0] for found in cases))):
            yield Solution(values)
        elif step := self._linear(equations, safe=True):
            yield from self._put(*step, equations, values, depth)
        elif (ways := self._simpler(equations)) is not None:
            for way in ways:
                yield from self.solve(way, values, depth + 1)
        elif step := self._linear(equations, safe=False):
            x, chosen = step
            rest, share = [each for each in equations if each is not chosen], chosen.diff(x)
            yield from self.solve([share, chosen.subs(x, 0), *rest], values, depth + 1)
            yield from self._put(x, chosen, equations, values, depth)
        else:
            known = set(self.unknowns) >= equations[0].free_symbols
            lone = len(equations) == 1 and len(equations[0].free_symbols) > 1 and known
            yield Solution(values, equations[0], stuck=not lone)

    def _factors(self, equation: Expr) -> list[Expr] | None:
        """Those that can vanish, or None if the equation always holds."""
        if equation.has(sympy.nan, sympy.zoo, sympy.oo, sympy.I) or self._is_nonzero(equation):
            return []
        if equation.is_number:
            try:
                return [] if value(equation) else None
            except Undefined:
                return []
        if equation.is_Pow and equation.exp.is_positive:
            return self._factors(equation.base)
        if equation.is_Mul:
            parts = [self._factors(each) for each in equation.args]
            return None if None in parts else [each for part in parts for each in part or ()]
        if equation.is_Add and signs(equation) != ANY and equation.is_polynomial():
            return [equation]
        found = _bases(equation)
        if any(each.is_number and not value(each) for each in found):
            return None
        return [each for each in found if not self._is_nonzero(each)]

    def _is_nonzero(self, expr: Expr) -> bool:
        return expr in self.nonzero or 0 not in signs(expr)

    def _linear(self, equations: list[Expr], safe: bool) -> tuple[Expr, Expr] | None:
        """An unknown and an equation that is linear in it. If `safe`, its factor is never 0."""
        steps = []
        for each in equations:
            for x in reversed(self.unknowns):
                if each.has(x) and each.is_polynomial(x) and not (share := each.diff(x)).has(x):
                    plain = share.is_number and each.is_polynomial(*self.unknowns)
                    alone = not any(other.has(x) for other in equations if other is not each)
                    if not safe or (self._is_nonzero(share) and (plain or alone)):
                        steps.append((x, each))
        return min(steps, key=lambda step: len(step[1].free_symbols), default=None)

    def _put(
        self, x: Expr, chosen: Expr, equations: list[Expr], values: dict[Expr, Expr], depth: int
    ) -> Solutions:
        found = {x: sympy.expand_mul(-chosen.subs(x, 0) / chosen.diff(x))}
        rest = [each.xreplace(found) for each in equations if each is not chosen]
        known = {y: it.xreplace(found) for y, it in values.items()}
        return self.solve(rest, known | found, depth + 1)

    def _simpler(self, equations: list[Expr]) -> list[list[Expr]] | None:
        """Simpler systems that between them have every solution of this one."""
        for each in equations:
            if parts := _of_one_sign(each) or _without_logs(each):
                return [[*parts, *(other for other in equations if other is not each)]]
        if not sympy.Tuple(*equations).free_symbols <= set(self.unknowns):
            return self._one_alone(equations)
        algebra = Algebra(equations, self.unknowns)
        ideal = algebra.ideal("grevlex")
        if ideal and ideal.is_finite:
            return _joined([self._inverted(found) for found in ideal.real_solutions()])
        if (ways := self._one_alone(equations)) is not None:
            return ways
        if len(equations) == 1:
            return self._monotone(equations[0]) or _without_branches(equations[0])
        ideal = algebra.ideal("lex")
        for each in reversed(ideal.equations() if ideal else []):
            found = self._factors(each)
            if found is None or any(one in equations or -one in equations for one in found):
                continue
            if len(found) != 1 or len(found[0].free_symbols) == 1:
                return [[one, *equations] for one in found]
        basis = [each for each in (ideal.equations() if ideal else []) if self._factors(each)]
        return [basis] if 0 < len(basis) < len(equations) and not algebra.stands else None

    def _one_alone(self, equations: list[Expr]) -> list[list[Expr]] | None:
        """Solve an equation that holds a single unknown, or a single function of them."""
        for each in equations:
            algebra = Algebra([each], self.unknowns)
            [polynomial], rest = algebra.polynomials, [e for e in equations if e is not each]
            if not each.free_symbols <= set(self.unknowns):
                continue
            if (ideal := algebra.ideal("grevlex")) and ideal.is_finite:
                found = list(ideal.real_solutions())
            else:
                varying = [x for x in polynomial.free_symbols if algebra.restored(x).free_symbols]
                if len(varying) != 1 or sympy.degree(polynomial, varying[0]) > 2:
                    continue
                coefficients = map(algebra.restored, sympy.Poly(polynomial, *varying).all_coeffs())
                found = [{algebra.restored(*varying): x} for x in exact_roots(list(coefficients))]
            if (ways := _joined([self._inverted(one) for one in found])) is not None:
                return [[*way, *rest] for way in ways]
        return None

    def _inverted(self, found: dict[Expr, Expr]) -> list[list[Expr]] | None:
        """From values of functions to one system in their arguments, or none, or None if stuck."""
        plain = {x: it for x, it in found.items() if x.is_Symbol}
        system = [x - it for x, it in plain.items()]
        for meaning, it in found.items():
            if meaning.free_symbols <= set(plain):
                system.append(meaning.xreplace(plain) - it)
            elif meaning.is_Pow and meaning.exp.is_Rational:
                if value(it) <= 0:
                    return []
                system.append(meaning.base - it ** (1 / meaning.exp))
            elif meaning.func is sympy.Abs:
                system.append(meaning.args[0] ** 2 - it**2)
            elif meaning.func in _INVERSES:
                if meaning.func is sympy.exp and value(it) <= 0:
                    return []
                system.append(meaning.args[0] - _INVERSES[meaning.func](it))
            elif meaning.func is sympy.sin and (u := meaning.args[0]) is not None:
                if (cosine := found.get(sympy.cos(u, evaluate=False))) is None:
                    return None
                system.append(u - _angle(it, cosine) - 2 * sympy.pi * next(self.counters))
            elif meaning.func is not sympy.cos or sympy.sin(*meaning.args) not in found:
                return None
        return [system]

    def _monotone(self, equation: Expr) -> list[list[Expr]] | None:
        """An equation in one unknown that only rises, or only falls, has one root at most."""
        x, *others = equation.free_symbols
        unbroken = all(each.exp.is_Integer and each.exp > 0 for each in equation.atoms(sympy.Pow))
        functions = {each.func for each in equation.atoms(sympy.Function) if each.has(x)}
        if others or not unbroken or not functions <= {sympy.exp, sympy.sin, sympy.cos, sympy.atan}:
            return None
        if len(signs(equation.diff(x))) > 1:
            return None
        low, high = MP.mpf(-(10**6)), MP.mpf(10**6)
        try:
            if (left := sign(value(equation, {x: low}))) == sign(value(equation, {x: high})):
                return None
        except Undefined:
            return None
        for _ in range(60):
            middle = (low + high) / 2
            is_left = sign(value(equation, {x: middle})) == left
            low, high = (middle, high) if is_left else (low, middle)
        root = high
        with MP.extraprec(MP.prec):
            for _ in range(8):
                root -= value(equation, {x: root}) / value(equation.diff(x), {x: root})
        root = root if value(equation.subs(x, 0)) else MP.zero
        return None if value(equation, {x: root}) else [[x - recognised(digits(root))]]


@lru_cache(4096)
def _bases(equation: Expr) -> list[Expr]:
    """Its numerator's factors, each without its power."""
    algebra = Algebra([equation], [])
    whole = sympy.factor(algebra.polynomials[0])
    return [algebra.restored(each.as_base_exp()[0]) for each in sympy.Mul.make_args(whole)]


def _unrelated(equations: list[Expr]) -> list[list[Expr]]:
    """In as many groups as can be, no two of which share a symbol."""
    groups: list[list[Expr]] = []
    for each in equations:
        linked = [group for group in groups if sympy.Tuple(*group).has(*each.free_symbols)]
        groups = [group for group in groups if group not in linked] + [[*sum(linked, []), each]]
    return groups


def _combined(groups: list[list[Solution]], values: dict[Expr, Expr]) -> Solutions:
    """Each way to take one solution from every group, put into the values so far."""
    if prod(map(len, groups)) > MOST_COMBINED:
        yield Solution(stuck=True)
        return
    for parts in product(*groups):
        found = {x: it for part in parts for x, it in part.values.items()}
        left = [part.equation for part in parts if part.equation is not None]
        known = {y: it.xreplace(found) for y, it in values.items()}
        stuck = len(left) > 1 or any(part.stuck for part in parts)
        yield Solution(known | found, left[0] if left else None, stuck)


def _joined(cases: list[list[list[Expr]] | None]) -> list[list[Expr]] | None:
    return None if None in cases else [way for ways in cases for way in ways or ()]


def _angle(sine: Expr, cosine: Expr) -> Expr:
    """From 0 up to 2 pi, or an arctangent's own range."""
    number = MP.atan2(value(sine), value(cosine)) % (2 * MP.pi)
    if not (angle := recognised(digits(number))).has(Digits) or (sine * cosine).has(Digits):
        return angle
    if cosine.is_Rational:
        return sympy.acos(cosine) * sign(value(sine))
    if sine.is_Rational:
        return sympy.asin(sine) if value(cosine) > 0 else sympy.pi - sympy.asin(sine)
    return sympy.atan(recognised(sine / cosine)) + sympy.pi * int(value(cosine) < 0)


def _of_one_sign(equation: Expr) -> list[Expr] | None:
    """What must vanish where a sum that is never negative, or never positive, does."""
    if not equation.is_Add or signs(equation) == ANY:
        return None
    if not frozenset().union(*map(signs, equation.args)) >= {-1, 1}:
        return list(equation.args)
    if is_quadratic(equation):
        return [equation.diff(x) for x in sympy.ordered(equation.free_symbols)]
    return None


def _without_logs(equation: Expr) -> list[Expr] | None:
    """log(x) - 2 log(y) + c = 0 as x/y^2 = exp(-c)."""
    constant, terms = equation.as_coeff_add(*equation.free_symbols)
    logs = [term.as_coeff_Mul(rational=True) for term in terms]
    if len(logs) < 2 or not all(isinstance(each, sympy.log) for _, each in logs):
        return None
    return [sympy.Mul(*(each.args[0] ** n for n, each in logs)) - sympy.exp(-constant)]


def _without_branches(equation: Expr) -> list[list[Expr]] | None:
    """A plane curve that crosses no line between its turning points is only singular points."""
    symbols = list(sympy.ordered(equation.free_symbols))
    if len(symbols) != 2 or not equation.is_polynomial() or equation.has(Digits):
        return None
    x, y = symbols
    curve = sympy.Poly(equation, y)
    turns = sympy.expand(curve.LC() * curve.discriminant())
    for at in cells([turns], x) if turns else ():
        line = [each.subs(x, digits(at)) for each in curve.all_coeffs()]
        if value(turns, {x: at}) and real_roots(line):
            return None
    return [[equation, equation.diff(x), equation.diff(y)]] if turns else None
