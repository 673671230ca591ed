"""Tidying a graph of elements: like terms and factors meet across its sums too."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import combinations

from symgd.formula.graph import ELEMENTS, ONE, ZERO, Node, extent, node, walk
from symgd.formula.products import operands
from symgd.formula.shapes import Shape
from symgd.teach.matrices.assumed import Assumed
from symgd.teach.matrices.indices import length_of, moved, plain
from symgd.teach.working.forms import Form, Product, Rational, TooLarge, constant, summed
from symgd.teach.working.tidy import Tidier

_MOST_MERGED = 12  # terms


def is_delta(each: Node) -> bool:
    """Whether it is 0 unless two indices of one range are equal."""
    if each.op != "where" or each.args[0].op != "eq" or each.args[2] is not ZERO:
        return False
    a, b = each.args[0].args
    return a.op == b.op == "index" and a.args == b.args and a is not b


def as_share(each: Node) -> Node:
    """A quotient as a `share`, if it is one of a softmax."""
    if each.op != "div" or [arg.op for arg in each.args] != ["exp", "sum"]:
        return each
    raised, total = each.args
    term, index = total.args
    others = (i for i in raised.indices if i.args == index.args and i not in total.indices)
    own = any(moved(term, {index: other}) is moved(raised, {}) for other in others)
    return node("share", raised, total) if own else each


class Sums(Tidier):
    """Its results may hold `share` (exp(z[i]), the sum of exp(z)), which is their quotient."""

    def __init__(self, roots: list[Node], shapes: Mapping[str, Shape], assumed: Assumed) -> None:
        self.shapes, self.symmetric, self.shares = shapes, assumed.symmetric, assumed.shares
        self._first: dict[str, int] = {}
        self.means = any(each.op == "mean" for each in walk(roots))
        super().__init__(*roots)

    def tidy(self, root: Node) -> Node:
        form = self.on_sum(self.form(root))
        if len(form) > 1 and any(n < 0 for e in self._shared(form, None) for _, n in e):
            form = self._gathered(form, None)
        return moved(self.spell(form), {})

    def spread_out(self, root: Node) -> Node:
        """As a sum of products of matrices, with no bracket that holds two axes at once."""
        return moved(self.spell(self._opened(self.form(root))), {})

    def convert(self, each: Node, args: list[Form]) -> Form:
        if each.op in ELEMENTS and each.value in self.symmetric:
            places = sorted(each.args, key=lambda place: [i.value for i in place.indices])
            return self.atom(node(each.op, *places, value=each.value))
        if each.op in (*ELEMENTS, "index"):
            return self.atom(each)
        if each.op == "share":
            return self.times(args[0], self.power(args[1], -1))
        if each.op in ("sum", "mean"):
            total, count = self._total(args[0], each.args[1]), self._count(each.args[1])
            return total if each.op == "sum" else self.times(total, self.power(count, -1))
        if is_delta(each):
            a, b = sorted(each.args[0].args, key=lambda index: index.value)
            delta = self.atom(node("where", node("eq", a, b), ONE, ZERO))
            return self.times(delta, self.form(moved(each.args[1], {b: a})))
        if each.op == "where" and each.args[0].op == "eq" and len({*each.args[0].args}) == 1:
            return args[1]
        return super().convert(each, args)

    def _count(self, index: Node) -> Form:
        length = length_of(index)
        return self.form(extent(length)) if length else self.atom(node("sum", ONE, index))

    def _total(self, term: Form, index: Node) -> Form:
        """Term by term if that leaves at most one, as in the sum of x - mean(x)."""
        whole = self._one_total(self._gathered(term, index), index)
        if len(spread := self.expanded_if_small(term)) > 1:
            parts = summed((1, self._one_total({p: c}, index)) for p, c in spread.items())
            if len(parts) < 2:
                return self.preferred(whole, parts)
        return whole

    def _shared(self, form: Form, index: Node | None) -> Form:
        """The factors of all its terms that do not vary with this index, or with any."""
        if len(form) > _MOST_MERGED:
            return constant(1)
        [(common, k)] = self._factored(form)[0].items()
        still = frozenset(
            (atom, n)
            for atom, n in common
            if (index not in atom.indices if index else not atom.indices)
            and all((atom, n) in product for product in form)
        )
        return {still: abs(k) if len({*map(abs, form.values())}) == 1 else 1}

    def _gathered(self, term: Form, index: Node | None) -> Form:
        """As one product, with what the terms of a bracket share, such as 1/m, outside it."""
        result = constant(1)
        for product, c in self.single(term).items():
            result = constant(c)
            for atom, n in sorted(product, key=self._place):
                factor, inside = self.atom(atom, n), self.inside.get(atom, {})
                if n == 1 and inside and (common := self._shared(inside, index)) != constant(1):
                    rest = self.on_sum(self.spread(inside, self.power(common, -1)))
                    factor = self.times(common, rest)
                result = self.times(result, factor)
        return result if self.single(term) else {}

    def _adds_to_one(self, term: Node, index: Node) -> bool:
        if term.op == "share":
            return moved(node("sum", term.args[0], index), {}) is moved(term.args[1], {})
        if term.op not in ELEMENTS or term.value not in self.shares:
            return False
        *row, last = term.args
        whole = length_of(index) == self.shapes[term.value][-1]
        along = last is plain(node("sub", index, index.args[0]))
        return whole and along and all(index not in place.indices for place in row)

    def _one_total(self, term: Form, index: Node) -> Form:
        if not term:
            return term
        [(product, c)] = term.items()
        inside = frozenset(factor for factor in product if index in factor[0].indices)
        outside = {product - inside: c}
        for delta in (atom for atom, n in inside if is_delta(atom) and n > 0):
            [other] = {*delta.args[0].args} - {index} if index in delta.args[0].args else [index]
            if other is index:
                continue
            return self.times(outside, self.form(moved(self.spell({inside: 1}), {index: other})))
        if not inside:
            return self.times(outside, self._count(index))
        if self._adds_to_one(spelt := self.spell({inside: 1}), index):
            return outside
        return self.times(outside, self.atom(moved(node("sum", spelt, index), {})))

    def on_sum(self, form: Form) -> Form:
        form = self._flat(form)
        while self._searching and len(form) <= _MOST_MERGED:
            pairs = (self._merged(form, *pair) for pair in combinations(form, 2))
            if (shorter := next((each for each in pairs if each is not None), None)) is None:
                break
            form = shorter
        return super().on_sum(form)

    def _merged(self, form: Form, first: Product, second: Product) -> Form | None:
        """With two sums as one, if they share a factor: A@x + B@x as (A + B)@x."""
        if not len(first - second) == len(second - first) == 1:
            return None
        [(a, p)], [(b, q)] = first - second, second - first
        if (a.op, b.op, p, q) != ("sum", "sum", 1, 1) or a.args[1].args != b.args[1].args:
            return None
        depth = max(len(walk([a])), len(walk([b])))
        index = node("index", *a.args[1].args, value=f"merged{depth}")
        terms = [self.single(self.form(moved(e.args[0], {e.args[1]: index}))) for e in (a, b)]
        both = summed(zip((form[first], form[second]), terms, strict=True))
        common, rest = self._factored(both) if len(both) > 1 else (both, {frozenset(): 1})
        shared = {i for product in common for atom, n in product if n > 0 for i in atom.indices}
        totals = any(len(operands(*each.args)) == 1 or not each.indices for each in (a, b))
        if len(both) > 1 and index not in shared and not (totals and a.indices == b.indices):
            return None
        term = self.times(common, self.on_sum(rest))
        merged = self.times({first & second: 1}, self._total(term, index))
        old = {first: form[first], second: form[second]}
        if self._length(merged) >= self._length(old) - (index not in shared and not a.indices):
            return None
        return summed((1, merged if p is first else {p: c}) for p, c in form.items() if p != second)

    def _opened(self, form: Form) -> Form:
        parts = []
        for product, c in form.items():
            part: Form = {frozenset(): c}
            for atom, n in sorted(product, key=self._place):
                factor = self.atom(atom, n)
                if n == 1 and sum(index.value[0] == "@" for index in atom.indices) > 0:
                    factor = self._opened_factor(atom) or factor
                with suppress(TooLarge):
                    part = self.spread(part, factor, 24)
                    continue
                return form
            parts.append((1, part))
        return summed(parts)

    def _opened_factor(self, atom: Node) -> Form | None:
        if len(atom.indices) < 2:
            return None
        if atom.op == "sum":
            terms = self._opened(self.form(atom.args[0])).items()
            return summed((1, self._one_total({p: c}, atom.args[1])) for p, c in terms)
        inside = self.inside.get(atom, {})
        bare = all(
            any(len(a.indices) > 1 and a.op in ELEMENTS for a, _ in p) and len(p) == 1
            for p in inside
        )
        return None if bare else self._opened(inside)

    def _product(self, coefficient: Rational, factors: list[tuple[Node, Rational]]) -> Form:
        form = super()._product(coefficient, factors)
        [(product, c)] = form.items() if len(form) == 1 else [(frozenset(), 0)]
        for total, n in product:
            if total.op == "sum" and total.args[0].op == "exp":
                for raised, k in product:
                    if raised.op == "exp" and (found := self._shares(total, n, raised, k)):
                        return self._product(c, [*product, *found])
        return form

    def _shares(
        self, total: Node, n: Rational, raised: Node, k: Rational
    ) -> list[tuple[Node, Rational]]:
        """The factors that turn powers of a term and of its sum into one of their quotient."""
        term, index = total.args
        for other in raised.indices:
            if other.args == index.args and other not in total.indices:
                own = moved(term, {index: other})
                [(atom, step), *more] = next(iter(self.form(own)))
                if atom is raised and not more and k * step * n < 0:
                    times = int(min(abs(n), abs(k / step))) * (1 if n < 0 else -1)
                    self.atom(share := node("share", own, total))
                    return [(share, times), (total, times), (raised, -times * step)] * bool(times)
        return []

    def _place(self, factor: tuple[Node, Rational]) -> tuple[int, str, int]:
        """Numbers, matrices and then vectors. Of each, names go before brackets and functions."""
        atom = factor[0]
        rank, name, order = super()._place(factor)
        if atom.op in ELEMENTS:  # x[i] goes before x[j].
            order = 10 * self._first.setdefault(atom.value, order)
            order += sum(int(i.value[1:]) for i in atom.indices if i.value[0] == "@")
        rank = 2 if atom.op in (*ELEMENTS, "size", "index") else rank
        return rank + (50 - 10 * len(atom.indices)) * bool(atom.indices), name, order

    def _term(self, product: Product, coefficient: Rational) -> Node:
        """With mean(u) for sum(u)/n, if the formula has a mean and this is no matrix product."""
        powers = dict(product)
        for atom, n in sorted(product, key=self._place) if self.means else ():
            if atom.op == "sum" and (not atom.indices or len(operands(*atom.args)) == 1):
                size = extent(length) if (length := length_of(atom.args[1])) else ZERO
                if powers.get(size, 0) * n < 0 and abs(powers[size]) >= abs(n):
                    powers[size] += powers.pop(atom)
                    self.order.setdefault(mean := node("mean", *atom.args), self.order[atom])
                    powers[mean] = n
        return super()._term(frozenset(item for item in powers.items() if item[1]), coefficient)
