"""A derivative as a person would leave it: like terms gathered, in the shortest of a few forms."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import reduce

from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import ONE, ZERO, Node, node, number, walk
from symgd.teach.working.forms import Algebra, Form, Product, Rational, TooLarge, constant, summed

_MOST_TERMS = 24  # in a sum that is tried in other forms


class Tidier(Algebra):
    """Tidies expressions made from a formula. The formula's own brackets keep their spelling."""

    def __init__(self, *roots: Node) -> None:
        super().__init__()
        self._sizes: dict[Node, int] = {}
        self._searching = False
        self.decimals = any(e.op == "number" and e.value.denominator > 1 for e in walk(roots))
        for root in roots:
            self.form(root)
        self._searching = True

    def tidy(self, root: Node) -> Node:
        return self.spell(self.on_sum(self.form(root)))

    def preferred(self, *options: Form) -> Form:
        """Another form has to be clearly shorter than the first, which the rules gave."""
        if not self._searching:
            return options[0]
        return min(options, key=lambda option: self._length(option) + (option is not options[0]))

    def on_sum(self, form: Form) -> Form:
        form = self._flat(form)
        if not self._searching or len(form) > _MOST_TERMS:
            return form
        options = [form]
        for start in (form, self._flat(summed((c, self._cleared(p)) for p, c in form.items()))):
            if start is form or start != form:
                with suppress(TooLarge):
                    options += self._rewritten(start)
        return self.preferred(*options)

    def _rewritten(self, form: Form) -> Iterator[Form]:
        yield form
        with suppress(TooLarge):
            yield self.expanded(form, _MOST_TERMS)
        if len(form) > 1:
            common, rest = self._factored(form)
            yield self._joined(common, self._flat(rest))
            yield self._joined(common, spread := self.expanded(rest, _MOST_TERMS))
            yield self._joined(common, self.by_pythagoras(spread))

    def together(self, form: Form) -> Form:
        """Over one denominator, with no fraction inside another."""
        for _ in range(3):
            form = self._flat(summed((c, self._cleared(p)) for p, c in form.items()))
            if len(form) > 1:
                common, rest = self._factored(form)
                form = self._joined(common, self.expanded_if_small(rest))
        return form

    def without_content(self, term: Form) -> Form:
        """With the 2 of 2/(2*x + 2) cancelled."""
        [(product, scale)] = term.items()
        for atom, n in sorted(product, key=self._place):
            inside = self.expanded_if_small(self.inside.get(atom, {}))
            content = math.gcd(*(c.numerator for c in inside.values()))
            cancels = scale.numerator if n < 0 else scale.denominator
            if (
                len(inside) > 1
                and isinstance(n, int)
                and abs(n) < 40
                and math.gcd(content, cancels) > 1
            ):
                rest = summed([(Fraction(1, content), inside)])
                self.inside[smaller := self.spell(rest)] = rest
                swap = self.times(self.atom(atom, -n), self.atom(smaller, n))
                term = summed([(Fraction(content) ** n, self.times(term, swap))])
        return term

    def _cleared(self, product: Product) -> Form:
        """With each bracket that holds fractions over one denominator."""
        result: Form = constant(1)
        for atom, n in sorted(product, key=self._place):
            inside = self.inside.get(atom, {})
            fractions = any(k < 0 and a.op != "exp" for each in inside for a, k in each)
            if fractions and isinstance(n, int) and 1 < len(inside) <= _MOST_TERMS:
                common, rest = self._factored(inside)
                factor = self.power(self._joined(common, self.expanded_if_small(rest)), n)
            else:
                factor = self.atom(atom, n)
            result = self.times(result, factor)
        return result

    def convert(self, each: Node, args: list[Form]) -> Form:
        """A sum's common factor comes out where it cancels."""
        form = super().convert(each, args)
        if not self._searching or each.op not in ("mul", "div"):
            return form
        factored = [self._joined(*self._factored(a)) if 1 < len(a) < 9 else a for a in args]
        return form if factored == args else self.preferred(form, super().convert(each, factored))

    def single(self, form: Form) -> Form:
        if (
            self._searching
            and len(form) > 1
            and max(self.expanded_if_small(form).values(), default=0) < 0
        ):
            return summed([(-1, super().single(summed([(-1, form)])))])
        return super().single(form)

    def _flat(self, form: Form) -> Form:
        return summed(self._unbracketed(product, c) for product, c in form.items())

    def _joined(self, common: Form, inside: Form) -> Form:
        if len(inside) > 1:
            more, inside = self._factored(inside)
            common = self.times(common, more)
        return inside if common == {frozenset(): 1} else self.times(common, inside)

    def _unbracketed(self, product: Product, coefficient: Rational) -> tuple[Rational, Form]:
        if len(product) == 1 and (coefficient == 1 or (coefficient == -1 and self._searching)):
            [(atom, exponent)] = product
            if exponent == 1 and atom in self.inside:
                return coefficient, self.inside[atom]
        return coefficient, {product: 1}

    def _factored(self, form: Form) -> tuple[Form, Form]:
        """The common factor, over the common denominator, and what is left."""
        powers = [dict(product) for product in form]
        least = {}
        for atom in {atom for product in form for atom, _ in product}:
            exponents = [each.get(atom, 0) for each in powers]
            least[atom] = min(exponents, key=abs if atom.op == "exp" else lambda n: n)
        scale = Fraction(
            math.gcd(*(c.numerator for c in form.values())),
            math.lcm(*(c.denominator for c in form.values())),
        )
        scale = Fraction(1) if self.decimals and scale.denominator > 1 else scale
        scale = -scale if all(c < 0 for c in form.values()) else scale
        product = frozenset(item for item in least.items() if item[1])
        inverse = {frozenset((atom, -n) for atom, n in product): 1 / scale}
        return summed([(scale, {product: 1})]), self.spread(form, inverse)

    def _length(self, form: Form) -> int:
        """About how many symbols it takes to write."""
        length = 0
        for product, c in form.items():
            length += 1 + (abs(c.numerator) != 1 or not product) + (c.denominator != 1)
            length += sum(self._size(atom) + (abs(n) != 1) for atom, n in product)
        return length

    def _size(self, root: Node) -> int:
        for each in walk([root], skip=self._sizes):
            own = each.op not in ("mul", "div", "pow", "neg")
            self._sizes[each] = own + sum(self._sizes[arg] for arg in each.args)
        return self._sizes[root] + (root.op in ("add", "sub"))

    def spell(self, form: Form) -> Node:
        items = list(form.items())
        if self._searching and len({atom for product in form for atom, _ in product}) == 1:
            falling = sorted(items, key=lambda item: -sum(n for _, n in item[0]))
            items = falling if falling[0][1] > 0 else items
        if self._searching and items:  # It starts with a plus if it can.
            items.insert(0, items.pop(next((k for k, (_, c) in enumerate(items) if c > 0), 0)))
        result = ZERO
        for product, c in items:
            if result is ZERO:
                result = self._term(product, c)
            else:
                result = node("add" if c > 0 else "sub", result, self._term(product, abs(c)))
        return result

    def _term(self, product: Product, coefficient: Rational) -> Node:
        size = abs(coefficient)
        above, below = (size, 1) if self._is_decimal(size) else size.as_integer_ratio()
        top = [number(above)] if above != 1 else []
        bottom = [number(below)] if below != 1 else []
        for atom, n in sorted(product, key=self._place):
            if atom.op == "exp":
                top.append(self._exponential(atom.args[0], n))
            else:
                (top if n > 0 else bottom).append(self._raised(atom, abs(n)))
        top = top or [ONE]
        if coefficient < 0:
            top[0] = node("neg", top[0])
        upper = reduce(lambda a, b: node("mul", a, b), top)
        return (
            node("div", upper, reduce(lambda a, b: node("mul", a, b), bottom)) if bottom else upper
        )

    def _place(self, factor: tuple[Node, Rational]) -> tuple[int, str, int]:
        """Constants come first, then variables, brackets, powers and functions."""
        atom, exponent = factor
        ranks = {"number": 0, "constant": 1, "variable": 2, "add": 3, "sub": 3, "pow": 4, "exp": 5}
        rank = 4 if exponent % 1 and atom.args else ranks.get(atom.op, 6)
        if rank == 3 and any(a.op in FUNCTIONS for p in self.inside.get(atom, ()) for a, _ in p):
            rank = 7
        return rank, atom.value if atom.op == "variable" else "", self.order[atom]

    def _exponential(self, argument: Node, multiple: Rational) -> Node:
        if multiple != 1:
            argument = self.spell(summed([(multiple, self.form(argument))]))
        return node("exp", argument)

    def _raised(self, atom: Node, exponent: Rational) -> Node:
        if exponent == 1:
            return atom
        if exponent * 2 == 1:
            return node("sqrt", atom)
        return node("pow", atom, self._term(frozenset(), exponent))

    def _is_decimal(self, value: Rational) -> bool:
        return self.decimals and pow(10, value.denominator.bit_length(), value.denominator) == 0
