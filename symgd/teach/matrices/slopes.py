"""Gradients and Hessians as whole arrays: the reverse sweep, with a textbook's rules."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, reduce
from itertools import permutations, product
from typing import NamedTuple

from symgd.derive.algebra import add, grand_total, mul, where
from symgd.derive.ranges import Ranges
from symgd.derive.rules import Link
from symgd.derive.sweep import sweep
from symgd.formula.graph import ONE, ZERO, Array, Node, node, number, substitute
from symgd.formula.shapes import Shape
from symgd.read.loops import shifted
from symgd.teach.matrices.indices import (
    NAMED,
    axis,
    element,
    extreme,
    from_multiples,
    inlined,
    leaves,
    moved,
    multiples,
    plain,
    put,
    rebuilt,
)
from symgd.teach.working.textbook import rule

Rules = Callable[[Node, Ranges], list[Link]]


class By(NamedTuple):
    """What to differentiate by: a name, perhaps with the subscript of one element."""

    name: str
    places: tuple[str | int, ...] = ()  # a letter stands for any position


Target = tuple[By, ...]  # one for a gradient, and two for a block of the Hessian


def links(each: Node, _: Ranges) -> list[Link]:
    if each.op == "sum":
        return [Link(each.args[0], ONE)]
    if each.op == "where":
        condition, then, otherwise = each.args
        return [Link(then, ONE, condition), Link(otherwise, ONE, node("not", condition))]
    return [Link(u, rule(each, only(u)).result) for u in dict.fromkeys(each.args)]


def only(operand: Node) -> Callable[[Node], Node]:
    return lambda each: ONE if each is operand else ZERO


class Network:
    """A number, and the named layers that lead to it. The slope for a layer Z is called dZ."""

    def __init__(
        self,
        root: Node,
        layers: Mapping[str, Array],
        shapes: Mapping[str, Shape],
        origin: int,
        rules: Rules = links,
    ) -> None:
        self.root, self.layers, self.origin, self.rules = root, layers, origin, rules
        self.names = {*shapes, *leaves(root, *(layer.node for layer in layers.values())), *layers}
        self.marks = {z: f"grad_{z}" if f"d{z}" in self.names else f"d{z}" for z in layers}
        self.shapes = {**shapes, **{mark: shapes.get(z, ()) for z, mark in self.marks.items()}}

    @cached_property
    def whole(self) -> Node:
        """Its slope for any name is that of the root, by the chain rule through each layer."""
        links = (
            grand_total(mul(element(self.marks[name], axes, self.origin), body), axes)
            for name, (body, axes, _) in self.layers.items()
        )
        return _without_means(moved(reduce(add, links, self.root), {}))

    @cached_property
    def _swept(self) -> dict[Node, Node]:
        return sweep(self.whole, lambda e: e.op in NAMED and e.value in self.names, self.rules)

    @cached_property
    def definitions(self) -> dict[str, Array]:
        """The layers and then their slopes, each in terms of those before it."""
        back = {self.marks[name]: self.slope((By(name),)) for name in reversed([*self.layers])}
        return {**self.layers, **back}

    def after(self, names: Iterable[str]) -> list[str]:
        """The layers that change when any of these does."""
        found = {*names}
        changed = []
        for name, layer in self.layers.items():
            if found.intersection(leaves(layer.node)):
                found.add(name)
                changed.append(name)
        return changed

    def places(self, by: By, first: int = 0) -> list[Node]:
        """For each axis, its index, or the one position that is asked for."""
        shape = self.shapes.get(by.name, ())
        return [
            number(place) if isinstance(place, int) else axis(length, first + k, self.origin)
            for k, (length, place) in enumerate(zip(shape, by.places or "ij", strict=False))
        ]

    def axes(self, target: Target) -> tuple[Node, ...]:
        found = (place for k, by in enumerate(target) for place in self.places(by, 2 * k))
        return tuple(place for place in found if place.op == "index")

    def shares(self, by: By) -> list[Node]:
        """A term of the gradient for each way in which the name is used."""
        found = ((leaf, slope) for leaf, slope in self._swept.items() if leaf.value == by.name)
        return [self._share(leaf, slope, self.places(by), leaf.indices) for leaf, slope in found]

    def slope(self, target: Target) -> Array:
        if len(target) == 1:
            return Array(reduce(add, self.shares(target[0]), ZERO), self.axes(target))
        first, second = target
        later = {z: self.layers[z] for z in self.after([second.name])}
        marks = {mark: self.definitions[mark] for mark in reversed(self.marks.values())}
        gradient = inlined(self.slope((first,)).node, later | marks)
        still = {index: node("size", value=index.value) for index in self.axes((first,))}
        root = _without_means(put(gradient, still))
        found = sweep(root, lambda e: e.op in NAMED and e.value == second.name, self.rules)
        terms = []
        for pair in found.items():
            leaf, slope = (substitute(e, {b: a for a, b in still.items()}) for e in pair)
            bound = [index for index in leaf.indices if index not in still]
            terms.append(self._share(leaf, slope, self.places(second, 2), bound))
        return Array(reduce(add, terms, ZERO), self.axes(target))

    def _share(self, leaf: Node, slope: Node, places: list[Node], bound: Sequence[Node]) -> Node:
        """The sum of the slope over the values of `bound` at which the leaf is in this place."""
        tests: list[Node] = []
        pairs = zip(leaf.args, places, strict=True)
        gaps = [node("sub", own, shifted(place, -self.origin)) for own, place in pairs]
        while gaps:
            gap = multiples(difference := gaps.pop(0))
            index = next((i for i in bound[::-1] if _is_solvable(i, gap)), None)
            if not (index and gap):
                tests.append(node("eq", *difference.args))
                continue
            sign = -gap.pop(index)
            solved = {index: from_multiples({each: sign * k for each, k in gap.items()})}
            start, stop, _ = index.args
            slope = moved(slope, solved)
            gaps, tests = ([moved(e, solved) for e in each] for each in (gaps, tests))
            bound = [moved(each, solved) for each in bound if each is not index]
            tests += [node("ge", solved[index], start), node("lt", solved[index], stop)]
        doubts = [*filter(None, map(_doubt, tests))]
        condition = reduce(lambda a, b: node("and", a, b), doubts) if doubts else None
        return moved(grand_total(where(condition, slope), bound), {})

    def named(self, root: Node, spellings: Iterable[tuple[str, Array]]) -> Node:
        """With a layer's name wherever one of its spellings stands."""
        known = defaultdict(list)
        for name, array in spellings:
            if array.node.args and array.node.op not in NAMED:
                known[array.node.op, frozenset(leaves(array.node))].append((name, array))
        ops = {op for op, _ in known}

        def change(each: Node) -> Node:
            alike = known.get((each.op, frozenset(leaves(each))), []) if each.op in ops else []
            for (name, (body, axes, _)), order in product(alike, permutations(each.indices)):
                if [i.args for i in order] != [i.args for i in axes]:
                    continue
                if moved(body, dict(zip(axes, order, strict=True))) is moved(each, {}):
                    return element(name, order, self.origin)
            return each

        return moved(rebuilt(root, change), {}) if known else root


def _without_means(root: Node) -> Node:
    def change(each: Node) -> Node:
        if each.op != "mean":
            return each
        return node("div", node("sum", *each.args), node("sum", ONE, each.args[1]))

    return rebuilt(root, change)


def _is_solvable(index: Node, gap: Mapping[Node, int] | None) -> bool:
    """Whether the one value of this index that closes the gap can be written down."""
    if not gap or abs(gap.get(index, 0)) != 1 or index.args[2] is not ONE:
        return False
    return not any(index in other.indices[:-1] for other in gap)


def _sides(gap: Mapping[Node, int]) -> tuple[Node, Node]:
    """Two sides that differ by this much, with the indices that it adds on the left."""
    left = {each: k for each, k in gap.items() if k > 0 and each.op == "index"}
    return from_multiples(left), from_multiples({e: -k for e, k in gap.items() if e not in left})


def _doubt(test: Node) -> Node | None:
    """The test in its plainest form, or None if it holds along the whole of every axis."""
    gap = multiples(node("sub", *test.args))
    if gap is None:
        return test
    if not any(gap.values()) if test.op == "eq" else _always(test, gap):
        return None
    if any(k > 0 for each, k in gap.items() if each.op == "index"):
        return node(test.op, *_sides(gap))
    if not test.indices:
        return node(test.op, *map(plain, test.args))
    mirrored = {"eq": "eq", "ge": "le", "lt": "gt"}[test.op]
    return node(mirrored, *_sides({each: -k for each, k in gap.items()}))


def _always(test: Node, gap: Mapping[Node, int]) -> bool:
    """Whether >= or < holds at the worst end of each index, for every size."""
    room = from_multiples(gap if test.op == "ge" else {e: -k - (e is ONE) for e, k in gap.items()})
    least = extreme(room, highest=False) or {ONE: -1}
    return sum(least.values()) >= 0 and all(k >= 0 for e, k in least.items() if e is not ONE)
