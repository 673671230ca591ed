"""The first steps of fixed-rate gradient descent in fractions, as an answer key has them."""

from dataclasses import replace
from fractions import Fraction
from functools import reduce

import numpy as np

from symgd.derive.algebra import add
from symgd.derive.derivatives import Derivatives
from symgd.errors import SymgdError
from symgd.formula.graph import (
    ELEMENTS,
    ZERO,
    Node,
    fold,
    node,
    number,
    substitute,
    variable,
    walk,
)
from symgd.run.problem import Array, Problem
from symgd.show.iterations import headings, typeset_headings
from symgd.show.sheet import Cell, Sheet
from symgd.teach.arithmetic.evaluate import NoValue, bit_length, exactly

MOST_STEPS = 20
MOST_VARIABLES = 12
MOST_NODES = 50_000  # in sums that are written out
READABLE = 44  # bits above or below the line: 13 digits
BEARABLE = 130  # the same for the first step, which is always shown


def typed(value: float) -> Fraction:
    """The decimal that was typed: the shortest that gives this float."""
    return Fraction(repr(float(value)))


def sheet(problem: Problem, start: Array, typeset: bool = False) -> Sheet:
    """As many steps as stay readable."""
    plan = problem.plan
    if plan.name != "gd" or plan.schedule or "batch_size" in plan.settings:
        raise SymgdError(
            "--exact is for gd at one fixed rate, such as --lr 0.1. For other runs use --table."
        )
    if len(start) > MOST_VARIABLES:
        raise SymgdError(f"--exact takes up to {MOST_VARIABLES} variables. Use --table.")
    labels, derived = problem.labels(len(start)), _scalar(problem, len(start))
    slopes = [derived.gradient.get(variable(name), ZERO) for name in labels]
    given = {**problem.formula.params, **problem.inputs.get("params", {})}
    params = {name: typed(value) for name, value in given.items() if not np.ndim(value)}
    rate = typed(plan.settings["lr"]) * (1 if plan.maximize else -1)
    low, high = problem.box(len(start))
    box = [[s if abs(s) == float("inf") else typed(s) for s in side] for side in (low, high)]
    x = [typed(value) for value in start.clip(low, high)]
    rows: list[list[Cell]] = []
    why = f"--exact shows up to {MOST_STEPS} steps."
    for k in range(MOST_STEPS + 1):
        point = params | dict(zip(labels, x, strict=True))
        try:
            f, gradient = _value(problem, derived, point, x), exactly(slopes, point)
        except NoValue as reason:
            if not rows:
                raise SymgdError(
                    f"--exact cannot work the first step: {reason} Use --table."
                ) from None
            why = f"The fractions end at k = {k}: {reason}"
            break
        sides = zip(x, gradient, *box, strict=True)
        ahead = [Fraction(min(max(v + rate * g, least), most)) for v, g, least, most in sides]
        cells = [*x, f, *gradient, *(b - a for a, b in zip(x, ahead, strict=True))]
        longest = max(bit_length(cell) for cell in cells if isinstance(cell, Fraction))
        if longest > (READABLE if k > 1 else BEARABLE):
            if not rows:
                raise SymgdError("--exact: the first fractions are too long to read. Use --table.")
            why = "After this the fractions grow too long to read."
            break
        rows.append([k, *cells])
        x = ahead
    return Sheet(headings(labels), rows, why, typeset_headings(labels) if typeset else [], True)


def _value(
    problem: Problem, derived: Derivatives, point: dict[str, Fraction], x: list[Fraction]
) -> Fraction | float:
    """The steps need only the gradient, so f may be a decimal, as for x - log(x)."""
    try:
        return exactly([derived.formula.root], point)[0]
    except NoValue:
        value = float(problem.objective([float(each) for each in x]))
        if value != value:
            raise NoValue("f is not defined there.") from None
        return value


def _scalar(problem: Problem, length: int) -> Derivatives:
    """The formula with its sums written out, and a variable for each element of a vector."""
    formula = problem.formula
    if not problem.derived.has_sums:
        return problem.derived
    shapes = problem.layout.shapes(length)
    given = {name: problem.inputs["data"][header] for name, header in formula.columns.items()}
    given |= formula.arrays
    for axis, labels in problem.layout.names.items():
        for name in (name for name in formula.labels if formula.labels[name] == axis):
            given[name] = np.array([labels.index(str(v).removesuffix(".0")) for v in given[name]])
    names = tuple(problem.labels(length))
    places = problem.by_name(np.arange(float(length)))
    budget = MOST_NODES

    def whole(each: Node) -> int:
        return int(exactly([each], {})[0])

    def sums(old: Node, args: list[Node]) -> Node:
        nonlocal budget
        new = node(old.op, *args, value=old.value)
        if old.op not in ("sum", "mean") or new.indices:
            return new  # One that depends on an outer index waits until that has a value.
        term, index = args
        counted = range(*map(whole, index.args[:3]))
        if (budget := budget - len(counted) * len(walk([term]))) < 0:
            raise SymgdError(
                "--exact: these sums have too many terms to work by hand. Use --table."
            )
        terms = [substitute(term, {index: number(i)}) for i in counted]
        total = reduce(add, map(fold(terms, sums).get, terms), ZERO)  # type: ignore[arg-type]
        return total if old.op == "sum" else node("div", total, number(len(counted)))

    def leaves(old: Node, args: list[Node]) -> Node:
        if old.op not in ELEMENTS:
            return node(old.op, *args, value=old.value)
        array = (places if old.op == "element" else given)[old.value]
        value = array[tuple(whole(arg) % size for arg, size in zip(args, array.shape, strict=True))]
        return variable(names[int(value)]) if old.op == "element" else number(typed(float(value)))

    sizes = dict(problem.layout.given)
    for name in formula.vectors:
        pairs = zip(formula.shapes[name], shapes[name], strict=True)
        sizes |= {each.size: count - each.offset for each, count in pairs}
    root = substitute(formula.root, {node("size", value=s): number(n) for s, n in sizes.items()})
    for rewrite in (sums, leaves):
        root = fold([root], rewrite)[root]
    return Derivatives(replace(formula, root=root, variables=names, vectors=(), steps={}))
