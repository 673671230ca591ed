"""The first steps of a descent in fractions, as an answer key has them."""

from collections.abc import Iterator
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
from symgd.show.iterations import has_sizes, headings, typeset_headings
from symgd.show.sheet import Cell, Sheet
from symgd.teach.arithmetic.evaluate import NoValue, bit_length, exactly
from symgd.teach.iterates.rules import Ground, Rule, is_by_hand, typed

MOST_STEPS = 20
MOST_VARIABLES = 12
MOST_NODES = 50_000  # in sums that are written out
READABLE = 44  # bits above or below the line: 13 digits
BEARABLE = 130  # the same for the first step, which is always shown
_RATIONAL = ("gd", "momentum", "nesterov", "cg", "bfgs", "newton")  # These take no square roots.
_ENDED = "The gradient is exactly 0 at k = {}. A run in floats may go on, to clear its rounding."


def sheet(problem: Problem, start: Array, typeset: bool = False) -> Sheet:
    """As many steps as stay readable."""
    plan = problem.plan
    if not is_by_hand(plan) or plan.family not in _RATIONAL or plan.schedule:
        raise SymgdError(
            "--exact is for gd, momentum or nesterov at one fixed rate, such as --lr 0.1, for cg, "
            "and for --line-search exact, armijo or none. For other runs use --table."
        )
    if problem.formula.constraints or (plan.bounds and plan.method.searches):
        raise SymgdError("--exact takes bounds only at a fixed rate, and no constraints.")
    if len(start) > MOST_VARIABLES:
        raise SymgdError(f"--exact takes up to {MOST_VARIABLES} variables. Use --table.")
    rows: list[list[Cell]] = []
    why = f"--exact shows up to {MOST_STEPS} steps."
    try:
        for k, cells in zip(range(MOST_STEPS + 1), _steps(problem, start), strict=False):
            most = READABLE if k > 1 else BEARABLE
            long = [isinstance(cell, Fraction) and bit_length(cell) > most for cell in cells]
            if any(long):
                if not rows:
                    raise SymgdError("--exact: the first fractions are too long. Use --table.")
                if k < 3 and not any(long[: len(start)]):  # An exercise asks for two steps.
                    rows.append(
                        [k, *(_about(c) if b else c for c, b in zip(cells, long, strict=True))]
                    )
                why = "After this the fractions grow too long to read."
                break
            rows.append([k, *cells])
        if rows[-1][-1] is None and not any(rows[-1][len(start) + 2 :]):
            why = _ENDED.format(len(rows) - 1)
    except NoValue as reason:
        if len(rows) < 1 or rows[0][-1] is None:
            raise SymgdError(f"--exact cannot work the first step: {reason} Use --table.") from None
        why = f"The fractions end at k = {len(rows) - (rows[-1][-1] is None)}: {reason}"
    labels, sized = problem.labels(len(start)), has_sizes(plan)
    typeset_columns = typeset_headings(labels, sized=sized) if typeset else []
    return Sheet(headings(labels, sized=sized), rows, why, typeset_columns, True)


def _about(cell: Cell) -> Cell:
    return float(cell) if isinstance(cell, Fraction) and abs(cell) < 1e300 else cell


def _steps(problem: Problem, start: Array) -> Iterator[list[Cell]]:
    """Each iterate's point, f, gradient, step and step size. The last may have no step."""
    plan, labels = problem.plan, problem.labels(len(start))
    derived = _scalar(problem, len(start))
    given = {**problem.formula.params, **problem.inputs.get("params", {})}
    params = {name: typed(value) for name, value in given.items() if np.ndim(value) == 0}

    def at(x: Array) -> dict[str, Fraction]:
        return params | dict(zip(labels, x, strict=True))

    def slopes(of: Derivatives) -> list[Node]:
        return [of.gradient.get(variable(name), ZERO) for name in labels]

    first = slopes(derived)
    second = [
        slopes(Derivatives(replace(derived.formula, root=each)))
        for each in first * (plan.family == "newton")
    ]
    ground = Ground(
        lambda x: _value(problem, derived, at(x), x),
        lambda x: np.array(exactly(first, at(x))),
        lambda x: np.array([exactly(row, at(x)) for row in second]),
    )
    rule = Rule(plan, Ground.of(problem.module, problem.inputs), ground)
    box = problem.box(len(start))
    low, high = (
        np.array([typed(s) if np.isfinite(s) else s for s in side], object) for side in box
    )
    x = np.array([typed(value) for value in start.clip(*box)])
    kept, sized = rule.begin(x), has_sizes(plan)
    while True:
        cells = [*x, ground.f(x), *(g := ground.gradient(x))]
        untaken = [*cells, *[None] * (len(x) + sized)]
        if plan.method.searches and not any(g):
            yield untaken
            return
        try:
            d, kept = rule.direction(kept, x, rule.sign * g)
            size = Fraction(rule.size(x, d, 0))
        except NoValue:
            yield untaken
            raise
        ahead = (x + size * d).clip(low, high)
        yield [*cells, *(ahead - x), *[size] * sized]
        x = ahead


def _value(
    problem: Problem, derived: Derivatives, point: dict[str, Fraction], x: Array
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
