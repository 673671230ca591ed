"""Whole-number expressions: the positions of elements, and the ranges of indices."""

from collections.abc import Callable
from dataclasses import dataclass

from symgd.formula.graph import Node, fold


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

    def __mul__(self, by: int) -> "Linear":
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


def named(name: str) -> Linear:
    return Linear(0, ((name, 1),))


def linear(root: Node, index: Callable[[Node], Linear]) -> Linear:
    """`root` with each index replaced by `index(it)`. What is not linear counts as one quantity."""

    def combine(each: Node, args: list[Linear]) -> Linear:
        a, b = (*args, Linear(), Linear())[:2]
        match each.op:
            case "number":
                return Linear(int(each.value))
            case "size":
                return named(each.value)
            case "index":
                return index(each)
            case "add" | "sub":
                return a + b * (1 if each.op == "add" else -1)
            case "neg":
                return a * -1
            case "mul" if not (a.multiples and b.multiples):
                return a * b.constant if a.multiples else b * a.constant
            case "mul" | "div":
                return named(f"({a.factor}{'*' if each.op == 'mul' else '//'}{b.factor})")
        return a  # The floor of a division.

    return fold([root], combine)[root]


def run(position: Node) -> tuple[Linear, Linear, int] | None:
    """The start, stop and step of the positions, if they rise evenly through one plain loop."""
    index = position.loop
    if index is None:
        first = linear(position, _no_index)
        return first, first + Linear(1), 1
    if len(index.args) > 3:
        return None
    multiples = dict(linear(position, lambda _: named("#")).multiples)
    start, stop, step = (linear(arg, _no_index) for arg in index.args)
    rate = multiples.pop("#", 0)
    if rate <= 0 or step.constant <= 0 or any("#" in name for name in multiples):
        return None
    first, last = linear(position, lambda _: start), linear(position, lambda _: stop + Linear(-1))
    return first, last + Linear(1), rate * step.constant


def _no_index(index: Node) -> Linear:
    return named(index.value)
