"""A model as it was read, with everything that was chosen for its fit, checked."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple, TypeVar

from symgd.emit.options import Box, check_box, choose, flag
from symgd.errors import SymgdError
from symgd.fitting.derived import read_derived, with_fixed
from symgd.fitting.equations import (
    Equation,
    for_fit,
    header_for,
    leaves,
    read_beside,
    read_equations,
)
from symgd.fitting.statements import listed
from symgd.formula.graph import Node, node, substitute, walk
from symgd.formula.text import text_of_many
from symgd.read import canonical
from symgd.read.names import identifier, unused

T = TypeVar("T")

# Each loss, with the scale (in standard deviations) at which it is 95% efficient on normal noise.
LOSSES = {"huber": 1.345, "soft-l1": 1.287, "cauchy": 2.385}
MAX_ITER = 500
MAX_PARAMETERS = 200
MAX_NODES = 10_000


class Options(NamedTuple):
    """As the user gave them. `sigma` is True where it is numbers."""

    params: Mapping[str, float] | None = None
    bounds: Box | None = None
    sigma: Any = None
    absolute_sigma: bool = False
    loss: str | None = None
    loss_scale: float | None = None
    derive: Any = None
    backend: str | None = None
    max_iter: int = MAX_ITER
    apart: bool = False  # each group has a fit of its own


@dataclass(frozen=True)
class Recipe:
    """Its graphs hold each column and each fixed parameter as a `param`."""

    lefts: tuple[Node, ...]
    equations: tuple[Equation, ...]
    steps: Mapping[Node, str]
    equation: str  # all of them as text
    responses: tuple[str, ...]  # each left side as text
    parameters: tuple[str, ...]
    groups: Mapping[str, str]  # parameter: the header of its labels
    fixed: Mapping[str, float]
    pinned: Mapping[str, float]  # the same for single labels, as a[A]
    columns: Mapping[str, str]  # name here: header in the data
    hints: tuple[str, ...]
    bounds: Box
    errors: tuple[Node, ...]  # sigma for each equation, if there is one
    sigma: str | None  # as text
    absolute_sigma: bool
    loss: str | None
    loss_scale: float | None
    derived: Mapping[str, Node]
    numba: bool
    max_iter: int
    apart: bool  # The module fits a list of tables too.

    @property
    def inputs(self) -> list[str]:
        """The columns on the right."""
        used = leaves((part for each in self.equations for part in each.arguments), "param")
        return [name for name in used if name in self.columns]


def read_recipe(text: str, headers: Sequence[str], options: Options) -> Recipe:
    _check_numbers(options)
    params = dict(options.params or {})
    pinned = {name: params.pop(name) for name in [*params] if _picked(name, text)}
    equations, formula, groups = read_equations(text, headers, params)
    columns, parameters = dict(formula.columns), formula.variables
    groups = {name: header for name, header in groups.items() if name in parameters}
    parts = [part for each in equations for part in each.arguments]
    if len(parameters) > MAX_PARAMETERS or len(walk(parts)) > MAX_NODES:
        raise SymgdError(
            f"a model may have at most {MAX_PARAMETERS} parameters and {MAX_NODES:,} operations. "
            "Fit it in parts, or minimise its squared error with `symgd run --data`."
        )

    def column(header: str) -> Node:
        new = unused(identifier(header), {*columns, *parameters, *formula.params})
        name = next((name for name in columns if columns[name] == header), new)
        columns[name] = header
        return node("param", value=name)

    errors = []
    if options.sigma is True:
        errors = [column(unused("sigma", set(headers)))]
    for each in listed(None if options.sigma is True else options.sigma):
        root, used = _sigma(each, headers, formula.columns, formula.params)
        errors.append(
            substitute(root, {node("param", value=n): column(h) for n, h in used.items()})
        )
    if len(errors) not in (0, 1, len(equations)):
        raise SymgdError("--sigma: give one error for all the equations, or one for each.")
    loss = choose("loss", options.loss or "linear", ["linear", *LOSSES])
    _check_together(options, loss, any(each.family for each in equations))
    taken = {*columns.values(), *groups.values()}
    lefts = [each.left or column(_response(headers, taken)) for each in equations]
    equation, responses = _written(lefts, equations, formula.steps, groups)
    known = (parameters, groups, formula.params, columns)
    box = by_name(check_box(options.bounds or {}), *known, "--bounds")
    pinned = by_name(pinned, *known, "--param")
    return Recipe(
        lefts=tuple(lefts),
        equations=tuple(equations),
        steps=formula.steps,
        equation=equation,
        responses=responses,
        parameters=parameters,
        groups=groups,
        fixed=formula.params,
        pinned={name: float(value) for name, value in pinned.items()},
        columns=columns,
        hints=formula.hints,
        bounds=box | check_box({name: (value, value) for name, value in pinned.items()}, "param"),
        errors=tuple(errors * len(equations))[: len(equations)],
        sigma="; ".join(text_of_many([each])[1][0] for each in errors) or None,
        absolute_sigma=bool(options.absolute_sigma),
        loss=None if loss == "linear" else loss,
        loss_scale=options.loss_scale and float(options.loss_scale),
        derived=read_derived(options.derive, parameters, groups, formula.params),
        numba=choose("backend", options.backend or "auto", ["auto", "numpy", "numba"]) == "numba",
        max_iter=int(options.max_iter),
        apart=options.apart and not groups,
    )


def by_name(
    values: Mapping[str, T],
    parameters: Sequence[str],
    groups: Mapping[str, str],
    fixed: Mapping[str, float],
    columns: Mapping[str, str],
    option: str,
) -> dict[str, T]:
    """The values under the parameters' own names. Those for fixed parameters have no use."""
    named = {}
    for typed, value in values.items():
        stem, bracket, label = str(typed).partition("[")
        if bracket and canonical(stem) in groups:
            named[f"{canonical(stem)}[{label}"] = value
        elif (name := canonical(str(typed))) in parameters:
            named[name] = value
        elif name not in fixed:
            what = "a column of the data" if name in columns else "not in the model"
            raise SymgdError(
                f"{option}: {name} is {what}. The parameters are {', '.join(parameters)}."
            )
    return named


def _picked(name: Any, text: str) -> bool:
    """Is this one label's value, as a[A] is in a model that has a[batch]?"""
    stem, bracket, _ = str(name).partition("[")
    return bool(bracket and re.search(rf"{re.escape(stem)}\s*\[\s*[^\d\s]", str(text)))


def _check_numbers(options: Options) -> None:
    scale, max_iter = options.loss_scale, options.max_iter
    if scale is not None and not (isinstance(scale, Real) and 0 < scale < math.inf):
        raise SymgdError(f"{flag('loss_scale')} must be positive and finite, not {scale}.")
    if not (isinstance(max_iter, Real) and max_iter % 1 == 0 and float(max_iter) >= 1):
        raise SymgdError(f"{flag('max_iter')} must be a whole number, at least 1, not {max_iter}.")


def _check_together(options: Options, loss: str, likelihood: bool) -> None:
    if likelihood and (options.sigma is not None or loss != "linear"):
        raise SymgdError(
            "a family says how the rows scatter, so it takes no --sigma or --loss. Write the "
            "errors into it, as in y ~ normal(a*x, dy), or resist outliers with student."
        )
    if options.absolute_sigma and not options.sigma:
        raise SymgdError(f"{flag('absolute_sigma')} needs --sigma, the column of errors.")
    if options.loss_scale is not None and loss == "linear":
        raise SymgdError(f"{flag('loss_scale')} needs a robust --loss: {', '.join(LOSSES)}.")


def _written(
    lefts: Sequence[Node],
    equations: Sequence[Equation],
    steps: Mapping[Node, str],
    groups: Mapping[str, str],
) -> tuple[str, tuple[str, ...]]:
    """The whole model as text, and each left side."""
    roots = [*lefts, *(part for each in equations for part in each.arguments)]
    lines, texts = text_of_many(roots, steps)
    rest = iter(texts[len(lefts) :])
    for left, each in zip(texts, equations, strict=False):
        right = ", ".join(next(rest) for _ in each.arguments)
        lines.append(f"{left} ~ {each.family}({right})" if each.family else f"{left} = {right}")
    picks = {name: f"{name}[{identifier(header)}]" for name, header in groups.items()}
    whole = re.sub(r"\w+(?![\w(])", lambda word: picks.get(word[0], word[0]), "; ".join(lines))
    return whole, tuple(texts[: len(lefts)])


def _sigma(
    text: str, headers: Sequence[str], columns: Mapping[str, str], fixed: Mapping[str, float]
) -> tuple[Node, Mapping[str, str]]:
    """A column, or a formula of columns. With it come their headers."""
    found = header_for(text, headers)
    if len(found) == 1 and (text.strip('`"') in headers or not re.search(r"[-+*/^]|\w\(", text)):
        return node("param", value="sigma"), {"sigma": found[0]}
    if re.fullmatch(r"[^\W\d][\w ]*", text):
        raise SymgdError(f"--sigma: {text!r} must be one of the columns: {', '.join(headers)}.")
    try:
        root, formula = read_beside(text, headers, columns)
    except SymgdError as error:
        raise SymgdError(f"--sigma: {for_fit(error)}") from None
    for name in (name for name in formula.variables if name not in fixed):
        cause = f"--sigma: {name!r} must be one of the columns: {', '.join(headers)}."
        raise SymgdError(f"{cause} To fit the errors too, write y ~ normal(mean, sd).")
    return with_fixed(root, fixed), formula.columns


def _response(headers: Sequence[str], used: set[str]) -> str:
    """The column that a model with no left side is meant to predict."""
    spare = [header for header in headers if header and header not in used]
    found = [header for header in spare if header.casefold() == "y"] or spare
    if len(found) != 1:
        raise SymgdError(
            f"say which column the model predicts, as in y = a*x. The columns are: "
            f"{', '.join(headers[:20])}."
        )
    return found[0]
