"""A formula with its derivatives, and the facts about it that decide what its module needs."""

from collections.abc import Container
from copy import copy
from functools import cached_property, reduce

from symgd.derive.algebra import add, grand_total, mul
from symgd.derive.cones import with_cones
from symgd.derive.ranges import Ranges, has_poles, kinks
from symgd.derive.stable import stabilise_all
from symgd.derive.sweep import partials, sweep
from symgd.formula.graph import (
    ELEMENTS,
    ZERO,
    Formula,
    Node,
    fold,
    node,
    variable,
    walk,
)


def tangent(leaf: Node) -> Node:
    """The part of a direction that belongs to a variable or an element."""
    return node("param" if leaf.op == "variable" else leaf.op, *leaf.args, value=f"{leaf.value}'")


class Derivatives:
    def __init__(self, formula: Formula, smooth: Container[Node] = ()) -> None:
        """The `smooth` nodes have no kink, whatever their operation suggests."""
        self.formula = formula
        stable = stabilise_all(formula.root)
        self.value = stable[formula.root]
        self.steps = {stable[step]: name for step, name in formula.steps.items() if step in stable}
        self.scalars = [variable(name) for name in formula.variables if name not in formula.vectors]
        self.gradient = sweep(self.value, is_unknown)
        self.has_sums = any(
            each.op in ("index", "size", *ELEMENTS)
            for each in (*stable, *walk(formula.constraints))
        )
        ranges = Ranges()
        self.restricted = ranges[formula.root].restricted
        self.has_poles = has_poles(list(stable), ranges)
        self.kinks = kinks([each for each in stable if each not in smooth], ranges)
        self.stable_kinks = {stable[each] for each in self.kinks}
        self.corners = [stable[e] for e in self.kinks if stable[e].op in ("abs", "max", "min")]

    def coned(self, kinks: Container[Node]) -> "Derivatives | None":
        """The same value and gradient, with these kinks as cones, if any is one."""
        norms = [e for e in walk([self.value]) if e.op in ("sqrt", "hypot", "pow") and e in kinks]
        if not norms:
            return None
        varies = fold([self.value], lambda each, below: is_unknown(each) or any(below))
        made = with_cones(self.value, {*norms}, {*filter(varies.get, varies)})
        if made[self.value] is self.value:
            return None
        other = copy(self)
        other.value, other.gradient = made[self.value], sweep(made[self.value], is_unknown)
        other.steps = self.steps | {made.get(step, step): name for step, name in self.steps.items()}
        return other

    @cached_property
    def hessian(self) -> dict[tuple[int, int], Node] | None:
        """The entries on and above the diagonal that are not 0, unless they would be far longer
        than the gradient."""
        if self.formula.vectors:
            return None
        budget = 5000 + 20 * len(walk(self.gradient.values()))
        places = {leaf: place for place, leaf in enumerate(self.scalars)}
        entries = {}
        for row, leaf in enumerate(self.scalars):
            order = walk([slope := self.gradient.get(leaf, ZERO)])
            if (budget := budget - len(order)) < 0:
                return None
            leaves = sorted((e for e in order if places.get(e, -1) >= row), key=places.__getitem__)
            for other, entry in zip(leaves, partials(slope, leaves), strict=True):
                if entry is not ZERO:
                    entries[row, places[other]] = entry
        return entries

    @cached_property
    def hessian_product(self) -> dict[Node, Node]:
        """The Hessian times a direction, in the form of `gradient`."""
        terms = (
            grand_total(mul(slope, tangent(leaf)), leaf.indices)
            for leaf, slope in self.gradient.items()
        )
        return sweep(reduce(add, terms, ZERO), is_unknown)


def is_unknown(each: Node) -> bool:
    return each.op in ("variable", "element") and not each.value.endswith("'")
