"""Whole-number expressions: the positions of elements, and the ranges of indices."""

from collections.abc import Callable
from dataclasses import dataclass

from symgd.formula.graph import ELEMENTS, Node, walk


@dataclass(frozen=True)
class Linear:
    """A constant plus multiples of named quantities, such as 2*i + n - 1."""

    constant: int = 0
    multiples: tuple[tuple[str, int], ...] = ()

    def __add__(self, other: "Linear") -> "Linear":
        sums = dict(self.multiples)
        for name, factor in other.multiples:
            sums[name] = sums.get(name, 0) + factor
        return Linear(self.constant + other.constant, tuple(p for p in sums.items() if p[1]))

    def __mul__(self, by: "int | Linear") -> "Linear":
        """A product of two quantities counts as one, named as in d*k."""
        if isinstance(by, Linear):
            terms = (
                Linear(0, ((f"{a}*{b}", p * q),))
                for a, p in self.multiples
                for b, q in by.multiples
            )
            return sum(terms, self * by.constant + Linear(0, by.multiples) * self.constant)
        multiples = tuple((name, factor * by) for name, factor in self.multiples if by)
        return Linear(self.constant * by, multiples)

    def __str__(self) -> str:
        terms = [
            f"{'+-'[factor < 0]} {f'{abs(factor)}*' * (abs(factor) != 1)}{name}"
            for name, factor in self.multiples
        ]
        if self.constant or not terms:
            terms.append(f"{'+-'[self.constant < 0]} {abs(self.constant)}")
        text = " ".join(terms)
        return text[2:] if text[0] == "+" else "-" + text[2:]

    @property
    def factor(self) -> str:
        """Its text, safe beside * or //."""
        return str(self) if str(self).isalnum() else f"({self})"


def named(*factors: str) -> Linear:
    return Linear(0, (("*".join(factors), 1),))


class Indices:
    """For a walk that leaves out the indices, and with them their limits."""

    def __contains__(self, each: object) -> bool:
        return isinstance(each, Node) and each.op == "index"


def _by_name(index: Node) -> Linear:
    return named(index.value)


def linear(root: Node, index: Callable[[Node], Linear] = _by_name) -> Linear:
    """`root` with each index replaced by `index(it)`. What is not linear counts as one quantity."""

    def combine(each: Node, args: list[Linear]) -> Linear:
        a, b = (*args, Linear(), Linear())[:2]
        match each.op:
            case "number":
                return Linear(int(each.value))
            case "size":
                return named(each.value)
            case "add" | "sub":
                return a + b * (1 if each.op == "add" else -1)
            case "neg":
                return a * -1
            case "mul" if not (a.multiples and b.multiples):
                return a * b.constant if a.multiples else b * a.constant
            case "mul" | "div":
                return named(f"({a.factor}{'*' if each.op == 'mul' else '//'}{b.factor})")
        return a  # The floor of a division.

    made: dict[Node, Linear] = {}
    for each in walk([root], skip=Indices()):
        made[each] = combine(each, [made[a] if a in made else index(a) for a in each.args])
    return made[root] if root in made else index(root)


def limits(index: Node, outer: Callable[[Node], Linear] = _by_name) -> str:
    """The arguments of its `range`."""
    start, stop, step = (str(linear(arg, outer)) for arg in index.args)
    return f"{start}, {stop}, {step}" if step != "1" else f"{start}, {stop}".removeprefix("0, ")


def run(position: Node) -> tuple[Linear, Linear, int] | None:
    """The start, stop and step of the positions, if they rise evenly through one plain loop."""
    if position.op in ELEMENTS or position.indices[1:]:
        return None
    if not position.indices:
        first = linear(position)
        return first, first + Linear(1), 1
    (index,) = position.indices
    multiples = dict(linear(position, lambda _: named("#")).multiples)
    start, stop, step = (linear(arg) for arg in index.args)
    rate = multiples.pop("#", 0)
    if rate <= 0 or step.constant <= 0 or any("#" in name for name in multiples):
        return None
    first, last = linear(position, lambda _: start), linear(position, lambda _: stop + Linear(-1))
    return first, last + Linear(1), rate * step.constant
