"""A formula and its derivatives at one point: exact where that is short, and as decimals."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from symgd.derive.stable import stabilise
from symgd.derive.sweep import partials
from symgd.errors import SymgdError
from symgd.formula.graph import Node, number, substitute, variable, walk
from symgd.read import canonical, read_expressions
from symgd.teach.arithmetic.evaluate import NoValue, Undefined, evaluate
from symgd.teach.arithmetic.intervals import (
    BITS,
    decimal,
    holds_zero,
    intervals,
    middle,
    size,
    width,
)
from symgd.teach.arithmetic.words import length
from symgd.teach.working.gradient import Gradient
from symgd.teach.working.guards import guards
from symgd.teach.working.textbook import names_in
from symgd.teach.working.tidy import Tidier


class Value(NamedTuple):
    number: Any = None  # an mpmath number, where there is a finite value
    rounded: str = "undefined"
    is_rounded: bool = False
    exact: Node | None = None  # a short closed form, where that says more than the digits


def read_point(given: Mapping[str, str], gradient: Gradient) -> dict[str, Node]:
    """Each value may be any constant, such as 1/3 or pi/4."""
    formula = gradient.formula
    point = {name: number(Fraction(repr(x))) for name, x in formula.params.items()}
    for name, written in given.items():
        if canonical(name) not in (*formula.variables, *formula.params, *gradient.variables):
            raise SymgdError(
                f"--at: the formula has no {name}. It has {', '.join(formula.variables)}."
            )
        graphs = read_expressions(written)
        if len(graphs) > 1 or names_in(graphs):
            raise SymgdError(f"--at: {written!r} is not a number. Write it like 2, 1/3 or pi/4.")
        point[canonical(name)] = graphs[0]
    if missing := [name for name in formula.variables if name not in point]:
        raise SymgdError(f"--at: give a value for {', '.join(missing[:12])}, as in {missing[0]}=1.")
    return point


def values_at(gradient: Gradient, point: Mapping[str, Node]) -> tuple[dict[Any, Value], bool]:
    """The value of f, under (), and of each derivative; and whether the point is on a kink.

    The numbers come from the derivatives of a generated module, so at a kink they are its own.
    """
    root, leaves = gradient.formula.root, [variable(x) for x in gradient.variables]
    roots = {(): root, **_derivatives(stabilise(root), (), leaves)}
    for (x,) in [by[:1] for by in gradient.graphs if by[1:] == by[:1]]:
        roots |= _derivatives(roots[x,], (x,), leaves)
    kinks = guards([root], kinks_only=True)
    for bits in (BITS, 16 * BITS):
        found: dict[Node, Any] = {}
        evaluate(point.values(), found, intervals(bits))
        found |= {variable(name): found[value] for name, value in point.items()}
        evaluate([*roots.values(), *kinks], found, intervals(bits))
        if all(_is_sharp(found[each]) for each in roots.values()) or isinstance(
            found[root], Undefined
        ):
            break
    if isinstance(reason := found[root], NoValue):
        state = "is not real" if isinstance(reason, Undefined) else "cannot be worked out"
        raise SymgdError(f"--at: the formula {state} there: {reason} Choose another point.")
    kinked = any(isinstance(found[k], tuple) and holds_zero(found[k]) for k in kinks)
    closed = {(): root} | ({} if kinked else gradient.graphs)
    places = {variable(name): value for name, value in point.items()}
    values = {}
    for by in [(), *gradient.graphs]:
        value = found[roots[by]]
        if isinstance(value, NoValue):
            values[by] = Value()
            continue
        rounded = decimal(middle(value), 10)
        is_rounded = rounded != decimal(middle(value), 40)
        telling = is_rounded or ("." in rounded and not gradient.working.closed.tidier.decimals)
        exact = _exact(closed[by], places) if telling and by in closed else None
        values[by] = Value(middle(value), rounded, is_rounded, exact)
    return values, kinked


def _derivatives(root: Node, by: tuple[str, ...], leaves: list[Node]) -> dict[Any, Node]:
    return {(*by, x.value): p for x, p in zip(leaves, partials(root, leaves), strict=True)}


def _is_sharp(value: Any) -> bool:
    return isinstance(value, tuple) and width(value) <= size(value) - 60


def _exact(graph: Node, places: Mapping[Node, Node]) -> Node | None:
    if len(walk([graph])) > 2000:
        return None
    with suppress(NoValue):
        tidied = Tidier().tidy(substitute(graph, places))
        if length(tidied) < 30 and not names_in([tidied]):
            return tidied
    return None
