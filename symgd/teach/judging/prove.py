"""Showing by algebra alone that an answer is the derivative. Failing shows nothing."""

from collections.abc import Iterable
from contextlib import suppress
from functools import reduce

from symgd.derive.ranges import Ranges, whole
from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import Node, node, number, walk
from symgd.teach.arithmetic.evaluate import in_u_and_v
from symgd.teach.working.forms import Algebra, Form, TooLarge, constant, summed
from symgd.teach.working.textbook import filled

_DEFINITIONS = {
    "tan": "sin(u)/cos(u)",
    "tanh": "(exp(2*u) - 1)/(exp(2*u) + 1)",
    "sinh": "(exp(u) - exp(-u))/2",
    "cosh": "(exp(u) + exp(-u))/2",
}
_DOUBLED = {"sin": "2*sin(u)*cos(u)", "cos": "2*cos(u)^2 - 1"}
_POSITIVE = ("u > 0", "u >= 0")


class Prover(Algebra):
    """Proves answers to one question, in forms with as few kinds of atom as can be."""

    def __init__(self, formula: Node, truth: Node) -> None:
        super().__init__()
        self._truth = truth
        self._given = [formula, truth]
        self._ranges = Ranges()

    def proves(self, answer: Node) -> bool:
        """The answer must have a value at one point at least."""
        if any(map(_branches, walk([*self._given, answer]))):
            return False
        with suppress(TooLarge, RecursionError):
            if self._vanishes(self.form(node("sub", answer, self._truth))):
                return self._demands([answer]) <= self._demands(self._given)
        return False

    def _vanishes(self, form: Form) -> bool:
        for _ in range(4):
            form = self.by_pythagoras(self.expanded(form))
            lowest: dict[Node, int] = {}
            for atom, n in (factor for product in form for factor in product):
                if n < 0 and (atom in self.inside or atom.op == "sin"):
                    lowest[atom] = min(n, lowest.get(atom, 0))
            if not lowest:
                break
            form = self.spread(form, {frozenset((a, -n) for a, n in lowest.items()): 1})
        return not form

    def _demands(self, roots: Iterable[Node]) -> set[tuple[str, Node]]:
        """What must hold for the roots to be real, but for isolated points."""
        found = set()
        for each in walk(roots):
            domain = FUNCTIONS[each.op].domain if each.op in FUNCTIONS else ""
            degree = whole(each.args[1]) if each.op == "pow" else 0
            if domain in _POSITIVE or degree is None:
                if self._ranges[each.args[0]].low <= 0:
                    found.add(("u > 0", self.whole(self.form(each.args[0]))))
            elif domain:
                found.add((domain, self.whole(self.form(each.args[0]))))
            elif each.op == "div" or degree < 0:
                # A sum with a root in it can be 0 along a whole stretch, as sqrt(x^2) + x is.
                for product in self.single(self.form(each.args[each.op == "div"])):
                    sums = (atom for atom, _ in product if atom.op == "add")
                    found |= {("u != 0", a) for a in sums if any(map(_has_sheets, walk([a])))}
        return found

    def spell(self, form: Form) -> Node:
        parts = []
        for product, c in form.items():
            factors = sorted(product, key=lambda factor: self.order[factor[0]])
            powers = [node("pow", atom, number(n)) for atom, n in factors]
            parts.append(reduce(lambda a, b: node("mul", a, b), powers, number(c)))
        return reduce(lambda a, b: node("add", a, b), parts) if parts else number(0)

    def exponential(self, exponent: Form) -> Form:
        result = constant(1)
        for product, c in self.expanded_if_small(exponent).items():
            result = self.times(result, super().exponential({product: c}))
        return result

    def on_function(self, op: str, args: list[Form]) -> Form | None:
        definition = _DEFINITIONS.get(op) or (op in FUNCTIONS and FUNCTIONS[op].means)
        if op in _DOUBLED and list(args[0].values()) == [2]:
            definition, args = _DOUBLED[op], [dict.fromkeys(args[0], 1)]
        if op == "pow":  # u^(v + 2) = u^v*u^2
            shift = args[1].get(frozenset(), 0)
            if shift and isinstance(shift, int):
                rest = summed([(1, args[1]), (-1, constant(shift))])
                return self.times(self.function(op, [args[0], rest]), self.power(args[0], shift))
        if not definition:
            return None
        return self.form(filled(in_u_and_v(definition), *map(self.whole, args)))


def _branches(each: Node) -> bool:
    row = FUNCTIONS.get(each.op)
    return each.op == "where" or bool(row and row.kinks and not row.domain)


def _has_sheets(each: Node) -> bool:
    if each.op == "pow":
        return whole(each.args[1]) is None
    return each.op == "atan" or (each.op in FUNCTIONS and FUNCTIONS[each.op].kinks)
