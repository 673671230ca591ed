"""A constrained formula as one without constraints: f plus a shifted penalty for each.

    heed*f + (weight*(left - right) + shift)^2/2

An inequality counts only while that bracket is within `leeway` of the sign of a breach. `leeway`
is 0, or infinite to treat it as an equality. `heed` is 1, or 0 while only the constraints matter.
These, the weights and the shifts are parameters, which the module improves as it runs (Hestenes
1969, Powell 1969).
"""

import re
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

from symgd.derive.algebra import div, exact, sub
from symgd.derive.derivatives import Derivatives, is_unknown
from symgd.derive.sweep import partials
from symgd.formula.constraints import sides
from symgd.formula.graph import ONE, TWO, ZERO, Formula, Node, fold, node, substitute
from symgd.formula.shapes import Length

_LINEAR = ("add", "sub", "neg", "mul", "div")
_SLACK = {"<=": "lt", ">=": "gt"}


class Bound(NamedTuple):
    """A constraint whose left side less its right is factor*(variable - limit)."""

    variable: Node
    factor: float
    limit: Node


def gap_of(constraint: Node) -> Node:
    left, _, right, _ = sides(constraint)
    return left if right is ZERO else node("sub", left, right)


def axes_of(constraint: Node) -> tuple[Node, ...]:
    return tuple(
        index for index in sides(constraint).indices if index in gap_of(constraint).indices
    )


def as_bound(constraint: Node) -> Bound | None:
    (left, _, right, _), gap = sides(constraint), gap_of(constraint)
    varies: dict[Node, bool] = fold([gap], lambda each, below: is_unknown(each) or any(below))
    leaves = [each for each in varies if varies[each] and each.op not in _LINEAR]
    if len(leaves) != 1 or not is_unknown(leaves[0]):
        return None
    (factor,) = partials(gap, leaves)
    if (factor := exact(factor)).op != "number" or not factor.value:
        return None
    rest = sub(*(substitute(side, {leaves[0]: ZERO}) for side in (right, left)))
    limit = div(rest, factor) if abs(factor.value) == 1 else node("div", rest, factor)
    return Bound(leaves[0], float(factor.value), exact(limit))


def is_penalised(formula: Formula) -> bool:
    return not all(map(as_bound, formula.constraints))


def penalised(formula: Formula, maximize: bool) -> Derivatives:
    """Simple bounds are left out, since they are kept exactly."""
    taken = {*formula.variables, *formula.params, *formula.shapes, *formula.steps.values()}
    mark = ""
    while any(re.fullmatch(rf"(heed|leeway|weight|shift){mark}\d*", name) for name in taken):
        mark += "_"
    places = range(len(formula.constraints))
    weights, shifts = ([f"{stem}{mark}{k}" for k in places] for stem in ("weight", "shift"))
    params, arrays, shapes = dict(formula.params), dict(formula.arrays), dict(formula.shapes)
    heed, leeway = (node("param", value=stem + mark) for stem in ("heed", "leeway"))
    params |= {heed.value: 1.0, leeway.value: 0.0}
    squares, terms = set(), []
    for constraint, *names in zip(formula.constraints, weights, shifts, strict=True):
        if as_bound(constraint) or not (axes := axes_of(constraint)):
            params |= dict.fromkeys(names, 1.0)
            axes, (weight, shift) = (), (node("param", value=name) for name in names)
        else:
            arrays |= dict.fromkeys(names)
            shapes |= dict.fromkeys(
                names, tuple(Length(f"{names[0]}_{k}") for k in range(len(axes)))
            )
            weight, shift = (node("entry", *map(_place, axes), value=name) for name in names)
        if not as_bound(constraint):
            pull = node("add", node("mul", weight, gap_of(constraint)), shift)
            square = node("pow", pull, TWO)
            if slack := _SLACK.get(sides(constraint).sign):
                squares.add(
                    square := node(
                        "where",
                        node(slack, pull, node("neg", leeway) if slack == "lt" else leeway),
                        ZERO,
                        square,
                    )
                )
            terms.append(reduce(lambda term, index: node("sum", term, index), axes[::-1], square))
    total = node("div", reduce(lambda a, b: node("add", a, b), terms), TWO)
    root = node("sub" if maximize else "add", node("mul", heed, formula.root), total)
    given: dict[str, Any] = {"params": params, "arrays": arrays, "shapes": shapes}
    return Derivatives(
        replace(formula, root=root, weights=(heed.value, leeway.value, *weights, *shifts), **given),
        squares,
    )


def _place(index: Node) -> Node:
    """How many of its values come before this one."""
    start, _, step = index.args
    ahead = index if start is ZERO else node("sub", index, start)
    return ahead if step is ONE else node("floor", node("div", ahead, step))
