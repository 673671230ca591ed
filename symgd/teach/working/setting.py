"""Reading what a question asks: which derivative, where, and on what assumptions."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from symgd.derive.algebra import mul
from symgd.errors import SymgdError
from symgd.formula.graph import Formula, Node, node, variable
from symgd.read.vocabulary import function
from symgd.teach.working.brackets import split, unwrapped
from symgd.teach.working.conditions import read_assumptions, read_params, read_point, read_vector
from symgd.teach.working.exercise import Curve, Equation, Exercise
from symgd.teach.working.given import (
    each_itself,
    in_order_of,
    parameter_among,
    parameter_first,
    read_shape,
    run_of_letters,
    run_together,
    uses,
)
from symgd.teach.working.notation import Label, read_label


def read_exercise(
    source: Any,
    wrt: Any = None,
    *,
    ask: str | None = None,
    at: Any = None,
    direction: Any = None,
    assume: Any = None,
    variables: Any = None,
    params: Mapping[str, Any] | None = None,
    most: int,
) -> Exercise:
    """The keywords are those of `check`. `most` limits the formula's operations."""
    values = read_params(params)
    if isinstance(source, str) and values and not variables:  # With a param a, ax is a product.
        known = "".join(name for name in values if len(name) == 1)
        run = rf"(?<![^\W\d])(?<!\\)[{known}]+[xyzt]{{1,2}}(?![\w(])" if known else "$^"
        source = re.sub(
            run, lambda f: f[0] if function(f[0]) or f[0] in values else " ".join(f[0]), source
        )
    beside = re.findall(r"\w+", f"{at} {direction}")  # A param may serve only these.
    inner = [name for name in values if name not in beside or uses(name, str(source))]
    typed = all(isinstance(each, str | None) for each in (source, wrt, variables))
    exercise = (_kept_shape if typed else _shape)(source, wrt, variables, tuple(inner), most)
    exercise = replace(exercise, values=values)
    if ask or len(exercise.outputs) > 1:  # No variable was named, which would show the slip.
        for name in exercise.formula.variables:
            if {"x", "y", "t"}.intersection(run_of_letters(name)) and not (variables or wrt):
                raise run_together(name)
    if ask:
        label = read_label(ask, exercise.letters, exercise.outputs)
        if not label or label.operand or not (label.by or label.kind):
            raise SymgdError(
                f"cannot tell which derivative {ask!r} is. Write it like f'', f_xy, dy/dx or "
                "d^4y/dx^4, or as gradient, hessian, jacobian or det J."
            )
        exercise = replace(turned(exercise, label), ask=label)
        at = arguments(label) if at is None else at
    if direction is not None:
        exercise = replace(exercise, direction=read_vector(direction, "the direction", values))
        if not any(map(exercise.tidier.form, exercise.direction)):
            raise SymgdError("the direction is a vector that is not 0, such as 3,4.")
        if exercise.ask and exercise.ask.kind != "directional":
            raise SymgdError(f"a direction does not go with {ask}. Leave one of them out.")
    assumed = read_assumptions(assume, source, exercise.letters)
    exercise = placed(replace(exercise, assumed=assumed), at)
    if (
        type(exercise) is Exercise
        and len(exercise.outputs) == 1
        and exercise.point
        and not variables
    ):
        order = in_order_of(exercise.point, exercise.formula.variables, source)
        exercise = replace(exercise, formula=replace(exercise.formula, variables=order))
    return exercise


def _shape(source: Any, wrt: Any, variables: Any, params: tuple[str, ...], most: int) -> Exercise:
    return read_shape(source, wrt, variables, dict.fromkeys(params, 1.0), most)


_kept_shape = lru_cache(16)(_shape)  # A class's question is read once, whatever its numbers.


def arguments(label: Label) -> tuple[str, ...] | None:
    """The point that a label such as f'(2) names."""
    general = all(each.isidentifier() and each not in ("pi", "e") for each in label.at)
    return None if general else label.at


def placed(exercise: Exercise, at: Any) -> Exercise:
    """The same question, asked at a point. Values in a row are for its likeliest letters."""
    if at is None:
        return exercise
    order = exercise.formula.variables
    count = len(split(unwrapped(at), "[,;]")) if isinstance(at, str) else _count(at)
    for usual in (exercise.wrt, [x for x in order if x in ("x", "y", "z")], parameter_among(order)):
        if len(order) > count == len(usual):
            order = tuple(usual)
    return replace(exercise, point=read_point(at, order, exercise.letters))


def _count(given: Any) -> int:
    return len(given) if hasattr(given, "__len__") else 1


def turned(exercise: Exercise, label: Label) -> Exercise:
    """dx/dy makes y = x^3 an equation, and dy/dx makes r = cos(theta) a curve."""
    if type(exercise) is not Exercise or len(exercise.outputs) > 1:
        return exercise
    formula, name = exercise.formula, exercise.name
    if label.name in formula.variables and name in label.by:
        whole = node("sub", variable(name), formula.root)
        formula = replace(formula, root=whole, variables=(*formula.variables, name))
        return _recast(Equation, exercise, formula, each_itself(formula))
    polar = name == "r" and {label.name, *label.by} == {"x", "y"}
    if polar and parameter_among(formula.variables) and not {"x", "y"} & set(formula.variables):
        angle = variable(*parameter_among(formula.variables))
        sides = {n: mul(formula.root, node(op, angle)) for n, op in (("x", "cos"), ("y", "sin"))}
        return _recast(Curve, exercise, parameter_first(formula), sides)
    return exercise


def _recast(
    kind: type[Exercise], old: Exercise, formula: Formula, outputs: dict[str, Node]
) -> Exercise:
    return kind(
        formula, outputs, old.wrt, old.ask, old.values, old.point, old.direction, old.assumed
    )
