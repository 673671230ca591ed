"""Equations as polynomials, with a new unknown for each root, exponential, sine and so on.

The new unknowns are tied only by the relations that are polynomial, such as s^2 + c^2 = 1. So the
polynomials may have more solutions than the equations, but never fewer.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import sympy
from sympy.polys.groebnertools import groebner

from symgd.extrema.precise import Digits, Expr, Real, value
from symgd.extrema.roots import exact_roots, recognised

_REWRITTEN = {
    sympy.tan: lambda u: sympy.sin(u) / sympy.cos(u),
    sympy.cot: lambda u: sympy.cos(u) / sympy.sin(u),
    sympy.sinh: lambda u: (sympy.exp(u) - sympy.exp(-u)) / 2,
    sympy.cosh: lambda u: (sympy.exp(u) + sympy.exp(-u)) / 2,
    sympy.tanh: lambda u: (sympy.exp(2 * u) - 1) / (sympy.exp(2 * u) + 1),
    sympy.log: lambda u: sympy.expand_log(sympy.log(u), factor=True),
}


class Algebra:
    def __init__(self, equations: Sequence[Expr], unknowns: Sequence[Expr]) -> None:
        for function, rewrite in _REWRITTEN.items():
            equations = [each.replace(function, rewrite) for each in equations]
        whole = sympy.Tuple(*equations)
        self.stands: dict[Expr, Expr] = {}  # what each new unknown stands for
        self.relations: list[Expr] = []
        self._made: dict[Expr, Expr] = {}
        self._growths = _multiples([each.exp for each in whole.atoms(sympy.exp)] + [sympy.S.One])
        self._angles = _multiples([each.args[0] for each in whole.atoms(sympy.sin, sympy.cos)])
        self._degrees: dict[Expr, int] = defaultdict(lambda: 1)
        for each in whole.atoms(sympy.Pow):
            if each.exp.is_Rational:
                self._degrees[each.base] = sympy.ilcm(self._degrees[each.base], each.exp.q)
        self.polynomials = [_numerator(self._convert(each)) for each in equations]
        used = sympy.Tuple(*self.polynomials, *self.relations).free_symbols
        self.unknowns = [x for x in (*self.stands, *unknowns) if x in used]

    def restored(self, polynomial: Expr) -> Expr:
        return polynomial.xreplace(self.stands)

    def _unknown(self, meaning: Expr) -> Expr:
        if meaning not in self._made:
            self._made[meaning] = sympy.Dummy()
            self.stands[self._made[meaning]] = meaning
        return self._made[meaning]

    def _relate(self, relation: Expr) -> None:
        if (relation := _numerator(relation)) not in self.relations:
            self.relations.append(relation)

    def _convert(self, expr: Expr) -> Expr:
        if expr.is_Symbol or expr.is_Rational:
            return expr
        if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
            return expr.func(*map(self._convert, expr.args))
        if expr.is_Pow and expr.exp.is_Rational:
            degree = self._degrees[expr.base]
            root = self._unknown(sympy.root(expr.base, degree))
            self._relate(root**degree - self._convert(expr.base))
            return root ** (expr.exp * degree)
        if isinstance(expr, sympy.Abs):  # sympy makes it of sqrt(u^2).
            self._relate(self._unknown(expr) ** 2 - self._convert(expr.args[0]) ** 2)
        if isinstance(expr, sympy.exp) or expr is sympy.E:
            parts = self._growths[expr.as_base_exp()[1]]
            return sympy.Mul(*(self._unknown(sympy.exp(unit)) ** times for times, unit in parts))
        if isinstance(expr, sympy.sin | sympy.cos) and not expr.is_number:
            return self._wave(expr)
        return self._unknown(expr)

    def _wave(self, expr: Expr) -> Expr:
        angle = sympy.S.Zero
        waves: dict[Expr, Expr] = {}
        for times, unit in self._angles[expr.args[0]]:
            angle += times * (part := sympy.Dummy())
            s, c = (
                self._convert(f(unit)) if unit.is_number else self._unknown(f(unit, evaluate=False))
                for f in (sympy.sin, sympy.cos)
            )
            waves |= {sympy.sin(part): s, sympy.cos(part): c}
            self._relate(s**2 + c**2 - 1)
        return sympy.expand_trig(expr.func(angle)).xreplace(waves)

    def ideal(self, order: str) -> "Ideal | None":
        """None if the coefficients are not known to be free of relations, as pi and e are."""
        related = sympy.Tuple(*self.relations).free_symbols
        constants = [x for x, it in self.stands.items() if it.is_number and x not in related]
        if not all(_is_independent(self.stands[x], len(constants)) for x in constants):
            return None
        unknowns = [x for x in self.unknowns if x not in constants]
        domain = sympy.QQ.frac_field(*constants) if constants else sympy.QQ
        ring = sympy.ring(unknowns, domain, order)[0]
        given = [ring(each) for each in (*self.polynomials, *self.relations)]
        return Ideal(self, ring, groebner([each for each in given if each], ring))


def _numerator(expr: Expr) -> Expr:
    return sympy.fraction(sympy.together(expr))[0]


def _is_independent(constant: Expr, among: int) -> bool:
    if constant is sympy.pi or constant is sympy.E:
        return True
    if isinstance(constant, sympy.exp):
        return bool(constant.exp.is_Rational)
    if isinstance(constant, sympy.log) and constant.args[0].is_prime:
        return True
    return among == 1 and not constant.has(Digits) and bool(constant.is_transcendental)


def _multiples(arguments: list[Expr]) -> dict[Expr, list[tuple[int, Expr]]]:
    """Each argument as a sum of whole multiples of as few units as possible."""

    def scaled(expr: Expr) -> tuple[Expr, Expr]:
        size, rest = expr.as_content_primitive()
        return (-size, -rest) if rest.could_extract_minus_sign() else (size, rest)

    ways = [
        {u: [scaled(part) for part in parts(sympy.expand(u))] for u in arguments}
        for parts in (lambda u: [u], sympy.Add.make_args)
    ]
    best = min(ways, key=lambda way: len({rest for parts in way.values() for _, rest in parts}))
    sizes = defaultdict(list)
    for size, rest in (part for parts in best.values() for part in parts):
        sizes[rest].append(abs(size))
    unit = {rest: reduce(sympy.gcd, among) for rest, among in sizes.items()}
    return {u: [(n / unit[rest], unit[rest] * rest) for n, rest in best[u]] for u in best}


class Ideal:
    """A Gröbner basis of the polynomials."""

    def __init__(self, algebra: Algebra, ring: Any, basis: list[Any]) -> None:
        self.algebra, self.ring, self.basis = algebra, ring, basis

    @property
    def is_finite(self) -> bool:
        leading = [each.LM for each in self.basis]
        return all(any(sum(m) == m[k] for m in leading) for k in range(self.ring.ngens))

    def equations(self) -> list[Expr]:
        return [self.algebra.restored(each.as_expr()) for each in self.basis]

    def real_solutions(self) -> Iterator[dict[Expr, Expr]]:
        """Of a finite system: a value for what each unknown stands for."""
        stands, symbols = self.algebra.stands, self.ring.symbols
        choices = [
            [(root, value(root)) for root in self._values(x, stands.get(symbol, symbol))]
            for x, symbol in zip(self.ring.gens, symbols, strict=True)
        ]
        constants = {x: value(it) for x, it in stands.items() if it.is_number}
        tests: dict[int, list[Expr]] = defaultdict(list)  # by the last unknown that each needs
        for each in (*self.algebra.polynomials, *(each.as_expr() for each in self.basis)):
            tests[max((k for k, x in enumerate(symbols) if each.has(x)), default=0)].append(each)

        def extended(chosen: list[Expr], at: dict[Expr, Real]) -> Iterator[dict[Expr, Expr]]:
            if (k := len(chosen)) == len(symbols):
                yield {stands.get(x, x): root for x, root in zip(symbols, chosen, strict=True)}
                return
            for root, number in choices[k]:
                if not any(value(test, at | {symbols[k]: number}) for test in tests[k]):
                    yield from extended([*chosen, root], at | {symbols[k]: number})

        return extended([], constants)

    def _values(self, x: Any, meaning: Expr) -> list[Expr]:
        if meaning.is_number:
            return [meaning]
        symbol, found = x.as_expr(), []
        for factor, _ in sympy.factor_list(_numerator(self._alone(x).as_expr()))[1]:
            coefficients = sympy.Poly(factor, symbol).all_coeffs()
            found += exact_roots([self.algebra.restored(each) for each in coefficients])
        return [recognised(root) for root in found]

    def _alone(self, x: Any) -> Any:
        """The least polynomial in x alone, from the first dependence among its powers."""
        rows: dict[Any, tuple[Any, Any]] = {}
        power, remainder = self.ring.one, self.ring.one.rem(self.basis)
        while True:
            left, mix = remainder, power
            while left and left.LM in rows:
                row, made = rows[left.LM]
                share = left.LC / row.LC
                left, mix = left - row.mul_ground(share), mix - made.mul_ground(share)
            if not left:
                return mix
            rows[left.LM] = left, mix
            power, remainder = power * x, (remainder * x).rem(self.basis)
