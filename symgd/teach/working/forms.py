"""Expressions as sums of products of powers, in which like terms and like factors meet.

Every rewrite holds wherever the original is real: a form may gain domain, and never loses any.
"""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from typing import Any

from symgd.formula.graph import Node, node, number
from symgd.teach.arithmetic.evaluate import NoValue, bit_length, exactly
from symgd.teach.working.textbook import CONDITIONS, E, terms

Rational = Any  # an int where it can be, because those are far quicker, and otherwise a Fraction
Product = frozenset[tuple[Node, Rational]]  # atoms and their exponents
Form = dict[Product, Rational]  # products and their coefficients

UNIT: Product = frozenset()
MOST_TERMS = 400
_LONGEST = 2000  # bits in a coefficient
_HALF = Fraction(1, 2)


class TooLarge(Exception):
    """Multiplying out would give too many terms."""


def _plain(value: Rational) -> Rational:
    return value.numerator if value.denominator == 1 else value


def constant(value: Rational) -> Form:
    return {UNIT: _plain(value)} if value else {}


def value_of(form: Form) -> Rational | None:
    """The number that a form is, if it is one."""
    return form.get(UNIT) if len(form) == 1 else None if form else 0


def summed(forms: Iterable[tuple[Rational, Form]]) -> Form:
    result: Form = {}
    for factor, form in forms:
        for product, coefficient in form.items():
            result[product] = result.get(product, 0) + factor * coefficient
    return {product: _plain(c) for product, c in result.items() if c}


class Algebra:
    """Turns graphs into forms. What cannot be broken down is an atom, spelt as first met."""

    def __init__(self) -> None:
        self.forms: dict[Node, Form] = {}
        self.inside: dict[Node, Form] = {}  # for an atom that stands for a sum or a product
        self.order: dict[Node, int] = {}
        self._wholes: dict[Any, Node] = {}
        self._sums: dict[Any, tuple[Node, Rational]] = {}

    def spell(self, form: Form) -> Node:
        """A graph for this form."""
        raise NotImplementedError

    def preferred(self, *options: Form) -> Form:
        return options[0]

    def on_sum(self, form: Form) -> Form:
        return form

    def on_function(self, op: str, args: list[Form]) -> Form | None:
        return None

    def form(self, root: Node) -> Form:
        pending = [root]
        while pending:
            each = pending.pop()
            if each in self.forms:
                continue
            signed = terms(each) if each.op in ("add", "sub") else []
            operands = [term for _, term in signed] or each.args
            if missing := [arg for arg in operands if arg not in self.forms]:
                pending += [each, *reversed(missing)]
            elif signed:
                parts = ((sign, self.forms[term]) for sign, term in signed)
                self.forms[each] = self.on_sum(summed(parts))
            else:
                self.forms[each] = self.convert(each, [self.forms[arg] for arg in each.args])
        return self.forms[root]

    def convert(self, each: Node, args: list[Form]) -> Form:
        match each.op:
            case "number":
                return constant(each.value)
            case "neg":
                return summed([(-1, args[0])])
            case "mul":
                return self.times(*args)
            case "div":
                return self.times(args[0], self.power(args[1], -1))
            case "sqrt":
                return self.power(args[0], _HALF)
            case "exp":
                return self.exponential(args[0])
            case "pow" if each.args[0] is E:
                return self.exponential(args[1])
            case "pow" if (exponent := value_of(args[1])) is not None:
                return self.power(args[0], exponent)
            case "log" if each.args[0] is E:
                return constant(1)
            case "where" if args[1] == args[2]:
                return args[1]
        return self.function(each.op, args) if args else self.atom(each)

    def function(self, op: str, args: list[Form]) -> Form:
        made = node(op, *map(self.whole, args))
        if op not in CONDITIONS and all(value_of(arg) is not None for arg in args):
            with suppress(NoValue):
                return constant(exactly([made], {})[0])
        special = self.on_function(op, args)
        return self.atom(made) if special is None else special

    def atom(self, each: Node, exponent: Rational = 1) -> Form:
        self.order.setdefault(each, len(self.order))
        return {frozenset([(each, exponent)]): 1}

    def whole(self, form: Form) -> Node:
        """One node for all forms that multiply out to the same."""
        spread = self.expanded_if_small(form)
        key = frozenset(spread.items())
        if key not in self._wholes:
            self._wholes[key] = self.spell(self.preferred(form, spread))
        return self._wholes[key]

    def single(self, form: Form) -> Form:
        """The same as one product. Sums that are multiples of each other share an atom."""
        if len(form) < 2:
            return form
        spread = self.expanded_if_small(form)
        if len(spread) < 2:
            return spread
        lead = spread[min(spread, key=lambda p: sorted((self.order[a], n) for a, n in p))]
        key = frozenset((product, _plain(Fraction(c, lead))) for product, c in spread.items())
        if key not in self._sums:
            self._sums[key] = self.whole(form), lead
            self.inside[self.whole(form)] = form
        atom, own = self._sums[key]
        return dict.fromkeys(self.atom(atom), _plain(Fraction(lead, own)))

    def times(self, a: Form, b: Form) -> Form:
        a, b = self.single(a), self.single(b)
        if not (a and b):
            return {}
        [(p, c)], [(q, d)] = a.items(), b.items()
        if bit_length(c) + bit_length(d) > _LONGEST and min(bit_length(c), bit_length(d)) > 64:
            return self.atom(node("mul", self.whole(a), self.whole(b)))
        return self._product(c * d, [*p, *q])

    def _product(self, coefficient: Rational, factors: list[tuple[Node, Rational]]) -> Form:
        powers: dict[Node, Rational] = {}
        for atom, exponent in factors:
            powers[atom] = _plain(powers[atom] + exponent) if atom in powers else exponent
        loose = []
        for atom, exponent in powers.items():
            if not isinstance(exponent, int) or not exponent:
                continue
            if atom.op == "abs":  # |u|^2 = u^2 and sign(u)*|u| = u
                sign = node("sign", atom.args[0])
                if exponent % 2 == 0:
                    powers[atom] = 0
                    loose.append(self.power(self.form(atom.args[0]), exponent))
                elif powers.get(sign) == 1:
                    powers[atom] = powers[sign] = 0
                    loose.append(self.power(self.form(atom.args[0]), exponent))
            elif atom.op == "sign" and exponent == 1 and powers.get(atom.args[0], 0) >= 1:
                powers[atom] = 0
                powers[atom.args[0]] -= 1
                loose.append(self.atom(node("abs", atom.args[0])))
            elif len(self.inside.get(atom, ())) == 1 and abs(exponent) < 64:  # sqrt(2*x)^2 = 2*x
                powers[atom] = 0
                loose.append(self.power(self.inside[atom], exponent))
        result = {frozenset(item for item in powers.items() if item[1]): _plain(coefficient)}
        for form in loose:
            result = self.times(result, form)
        return result

    def power(self, base: Form, exponent: Rational) -> Form:
        if exponent == 1 or not exponent:
            return base if exponent else constant(1)
        if (value := value_of(base)) is not None:
            with suppress(NoValue):
                [exact] = exactly([node("pow", number(value), number(exponent))], {})
                if bit_length(exact) <= 200 or exponent == -1:
                    return constant(exact)
        elif isinstance(exponent, int):
            for product, c in self.single(base).items():
                if (bit_length(c) - 1) * abs(exponent) <= _LONGEST > exponent.bit_length():
                    raised = [(atom, _plain(n * exponent)) for atom, n in product]
                    return self._product(Fraction(c) ** exponent, raised)
        elif list(base.values()) == [1] and len(only := next(iter(base))) == 1:
            [(atom, n)] = only
            if n % 2 != 0 or atom.op == "exp":  # Then the atom is positive wherever the base is.
                return self._product(1, [(atom, _plain(n * exponent))])
            if n == 2 and exponent == _HALF:
                return self.atom(node("abs", atom))
        whole = self.whole(base)
        if isinstance(exponent, int) or not base:
            return self.atom(node("pow", whole, self.spell(constant(exponent))))
        self.inside.setdefault(whole, base)
        return self.atom(whole, exponent)

    def exponential(self, exponent: Form) -> Form:
        if len(exponent) != 1:
            return self.atom(node("exp", self.whole(exponent))) if exponent else constant(1)
        [(product, c)] = exponent.items()
        return self.atom(node("exp", self.whole({product: 1})) if product else E, c)

    def expanded(self, form: Form, most: int = MOST_TERMS) -> Form:
        """With the brackets multiplied out, to a depth that real work does not pass."""
        for _ in range(8):
            if not any(self._opens(*factor) for product in form for factor in product):
                break
            parts, count = [], 0
            for product, coefficient in form.items():
                part = {frozenset(f for f in product if not self._opens(*f)): coefficient}
                for atom, n in sorted(product, key=lambda factor: self.order[factor[0]]):
                    if self._opens(atom, n):
                        if n > most:
                            raise TooLarge
                        if n % 1:
                            part = self.spread(part, self.atom(atom, n % 1), most)
                        for _ in range(int(n)):
                            part = self.spread(part, self.inside[atom], most)
                if (count := count + len(part)) > most + len(form):
                    raise TooLarge
                parts.append((1, part))
            form = summed(parts)
        return form

    def _opens(self, atom: Node, exponent: Rational) -> bool:
        return bool(exponent >= 1 and len(self.inside.get(atom, ())) > 1)

    def expanded_if_small(self, form: Form) -> Form:
        with suppress(TooLarge):
            return self.expanded(form, 24)
        return form

    def spread(self, a: Form, b: Form, most: int = MOST_TERMS) -> Form:
        """Every term of one times every term of the other."""
        if len(a) * len(b) > 2 * most:
            raise TooLarge
        return summed(
            (1, self._product(c * d, [*p, *q])) for p, c in a.items() for q, d in b.items()
        )

    def by_pythagoras(self, form: Form) -> Form:
        """With each sin^2 as 1 - cos^2 and each cosh^2 as 1 + sinh^2, multiplied out."""
        parts = []
        for product, coefficient in form.items():
            squares = [(a, n) for a, n in product if a.op in _PARTNERS and n >= 2 and n % 1 == 0]
            part = {product.difference(squares): coefficient}
            for atom, n in sorted(squares, key=lambda factor: self.order[factor[0]]):
                if n > 40:
                    raise TooLarge
                partner, sign = _PARTNERS[atom.op]
                square = summed([(1, constant(1)), (sign, self.atom(node(partner, *atom.args), 2))])
                for factor in [square] * (n // 2) + [self.atom(atom)] * (n % 2):
                    part = self.spread(part, factor)
            parts.append((1, part))
        return summed(parts)


_PARTNERS = {"sin": ("cos", -1), "cosh": ("sinh", 1)}
