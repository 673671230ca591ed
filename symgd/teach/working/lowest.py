"""Results in lowest terms: common factors cancelled, and cos(pi/6) as sqrt(3)/2.

sympy does the work. It is slow to import, so a quick test first says whether there is any to do.
"""

import math
import random
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import zip_longest
from typing import Any

from symgd.errors import SymgdError
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import Node, fold, node, walk
from symgd.read import read_expressions
from symgd.teach.arithmetic.evaluate import NoValue, bit_length
from symgd.teach.arithmetic.intervals import Sample, size
from symgd.teach.arithmetic.words import length
from symgd.teach.working.forms import Form, TooLarge, constant, summed
from symgd.teach.working.textbook import names_in, terms
from symgd.teach.working.tidy import Tidier

ANGULAR = ("sin", "cos", "tan", "sec", "csc", "cot")
_PRIME = 2**61 - 1
_HIGHEST = 40  # degree
_HIGHEST_ROOT = 5

Polynomial = list[int]  # its coefficients modulo _PRIME, highest first


@lru_cache(256)
def exact_form(graph: Node) -> Node | None:
    """A constant as a textbook leaves it, if that is short."""
    with suppress(NoValue):
        tidied = Tidier().tidy(graph)
        if not names_in([tidied]) and length(tidied) < 120:
            tidied = _by_sympy(tidied)
        if length(tidied) < 30:
            return tidied
    return None


def _by_sympy(graph: Node) -> Node:
    nodes = walk([graph])
    if not any(each.op in FUNCTIONS or each.op == "pow" for each in nodes):
        return graph
    sample = Sample({})
    for each in nodes:  # sympy would look for the factors of a large number without end.
        value = sample.value(each)
        large = not isinstance(value, tuple) or size(value) > 60
        if large or (each.op == "number" and bit_length(each.value) > 60):
            return graph
        args = (sample.value(arg) for arg in each.args if "gamma" in each.op)
        if any(isinstance(arg, tuple) and size(arg) > 8 for arg in args):
            return graph  # It would multiply out a factorial, or add up a harmonic number.
    import sympy

    from symgd.derive.symbolic import to_sympy

    found = to_sympy(graph)
    forms = (found, sympy.expand(sympy.radsimp(found)) if length(graph) < 40 else found)
    with suppress(SymgdError):
        [simple] = read_expressions(str(min(forms, key=sympy.count_ops)).replace("E", "e"))
        return graph if names_in([simple]) else simple
    return graph


def with_known_values(graph: Node) -> Node:
    """With each sine of a familiar angle, and the like, worked out."""

    def rebuild(each: Node, args: list[Node]) -> Node:
        made = node(each.op, *args, value=each.value)
        if each.op.removeprefix("a") in ANGULAR and length(made) < 12 and not names_in([made]):
            known = _by_sympy(made)
            plain = length(known) < 12 and all(
                e.op == "sqrt" or e.op not in FUNCTIONS for e in walk([known])
            )
            return known if plain else made
        return made

    angular = any(each.op.removeprefix("a") in ANGULAR for each in walk([graph]))
    return fold([graph], rebuild)[graph] if angular else graph


def lowest(graph: Node, tidier: Tidier, together: bool = False) -> Node:
    """A tidied derivative, with no factor that its top and bottom share.

    It goes over one denominator if it has a fraction within a fraction, or with `together`,
    unless that makes it much longer.
    """
    if length(graph) > 400:
        return graph
    if (known := with_known_values(graph)) is not graph:
        graph = tidier.tidy(known)
    if not any(each.op == "div" for each in walk([graph])):
        return graph
    with suppress(TooLarge):
        form = tidier.form(graph)
        if form and (together or _is_stacked(graph)):
            joined = tidier.together(form)
            form = joined if length(tidier.spell(joined)) <= 1.3 * length(graph) + 4 else form
        parts = [_cancelled({product: c}, tidier) for product, c in form.items()]
        if parts != [{product: c} for product, c in form.items()]:
            form = tidier.on_sum(summed((1, part) for part in parts))
        form = summed((1, tidier.without_content({p: c})) for p, c in form.items())
        return graph if form == tidier.form(graph) else tidier.spell(form)
    return graph


def _is_stacked(graph: Node) -> bool:
    def has_fraction(each: Node, args: list[bool]) -> bool:
        return each.op == "div" or (each.op in ("add", "sub", "mul", "neg") and any(args))

    fractions = fold([graph], has_fraction)
    return any(fractions[arg] for _, term in terms(graph) if term.op == "div" for arg in term.args)


def _cancelled(term: Form, tidier: Tidier) -> Form:
    [product] = term
    whole = {atom: n for atom, n in product if isinstance(n, int)}
    sums = {
        atom: tidier.expanded(tidier.inside.get(atom) or tidier.atom(atom), 60) for atom in whole
    }
    roots = _roots(sums.values())
    sums = {atom: _rescaled(form, roots) for atom, form in sums.items()}
    sums = {atom: form for atom, form in sums.items() if _is_polynomial(form)}
    if not any(len(form) > 1 for form in sums.values()):
        return term
    rough = {atom: _on_a_line(form, tidier) for atom, form in sums.items()}
    pairs = ((a, b) for a in sums for b in sums if whole[a] > 0 > whole[b])
    if not any(len(_gcd(rough[a], rough[b])) > 1 for a, b in pairs):
        return term
    for atom, form in sorted(sums.items(), key=lambda item: tidier.order[item[0]]):
        term = tidier.times(term, tidier.atom(atom, -whole[atom]))
        for factor, times in _factors(form, tidier):
            factor = _rescaled(factor, {base: 1 / k for base, k in roots.items()})
            term = tidier.times(term, tidier.power(factor, times * whole[atom]))
    return term


def _roots(forms: Iterable[Form]) -> dict[Node, Fraction]:
    """For each atom, the root of it in which these are polynomials: 2 for x - sqrt(x)."""
    roots: dict[Node, Fraction] = {}
    for atom, n in (pair for form in forms for product in form for pair in product):
        root = n.denominator if n.denominator <= _HIGHEST_ROOT else 1
        roots[atom] = Fraction(math.lcm(int(roots.get(atom, 1)), root))
    return roots


def _rescaled(form: Form, scales: Mapping[Node, Fraction]) -> Form:
    """With the power of each atom multiplied by its scale."""

    def scaled(atom: Node, n: Any) -> tuple[Node, Any]:
        n *= scales[atom]
        return atom, int(n) if n % 1 == 0 else n

    return {frozenset(scaled(*pair) for pair in product): c for product, c in form.items()}


def _is_polynomial(form: Form) -> bool:
    powers = [[n for _, n in product] for product in form]
    return all(sum(each) <= _HIGHEST and all(n > 0 and n % 1 == 0 for n in each) for each in powers)


def _on_a_line(form: Form, tidier: Tidier) -> Polynomial:
    """Along a line in no special position, polynomials share a root only if they share a factor."""
    total = [0] * (_HIGHEST + 1)
    for product, c in form.items():
        term = [c.numerator * pow(c.denominator, -1, _PRIME)]
        for atom, n in product:
            draw = random.Random(tidier.order[atom])
            slope, height = draw.randrange(_PRIME), draw.randrange(_PRIME)
            for _ in range(n):
                pairs = zip([*term, 0], [0, *term], strict=True)
                term = [(a * slope + b * height) % _PRIME for a, b in pairs]
        for k, each in enumerate(reversed(term), 1):
            total[-k] = (total[-k] + each) % _PRIME
    return _trimmed(total)


def _trimmed(polynomial: Polynomial) -> Polynomial:
    return polynomial[next((k for k, c in enumerate(polynomial) if c), len(polynomial)) :]


def _gcd(a: Polynomial, b: Polynomial) -> Polynomial:
    while b:
        while len(a) >= len(b):
            times = a[0] * pow(b[0], -1, _PRIME)
            a = _trimmed([(x - times * y) % _PRIME for x, y in zip_longest(a, b, fillvalue=0)])
        a, b = b, a
    return a


def _factors(form: Form, tidier: Tidier) -> list[tuple[Form, int]]:
    import sympy

    atoms = sorted({atom for product in form for atom, _ in product}, key=tidier.order.__getitem__)
    terms = {
        tuple(dict(p).get(atom, 0) for atom in atoms): sympy.Rational(c) for p, c in form.items()
    }
    scale, factors = sympy.Poly(terms, *sympy.symbols(f"u:{len(atoms)}")).factor_list()

    def back(polynomial: Any) -> Form:
        return summed(
            (
                Fraction(c.p, c.q),
                {frozenset((a, n) for a, n in zip(atoms, powers, strict=True) if n): 1},
            )
            for powers, c in polynomial.terms()
        )

    return [(constant(Fraction(scale.p, scale.q)), 1), *((back(f), n) for f, n in factors)]
