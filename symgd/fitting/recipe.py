"""A model as it was read, with everything that was chosen for its fit, checked."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from numbers import Real
from typing import Any, TypeVar

from symgd.emit.options import Box, check_box, choose, flag
from symgd.errors import SymgdError
from symgd.formula.graph import ROW, Node, node, walk
from symgd.formula.text import text_of_many
from symgd.read import Model, canonical, read_model
from symgd.read.names import identifier, unused

T = TypeVar("T")

# Each loss, with the scale (in standard deviations) at which it is 95% efficient on normal noise.
LOSSES = {"huber": 1.345, "soft-l1": 1.287, "cauchy": 2.385}
MAX_ITER = 500
MAX_PARAMETERS = 200
MAX_NODES = 10_000


@dataclass(frozen=True)
class Recipe:
    """Its graphs hold each column as a `cell`, and each fixed parameter as a `param`."""

    left: Node
    right: Node
    steps: Mapping[Node, str]
    equation: str
    response: str  # the left side as text
    parameters: tuple[str, ...]
    fixed: Mapping[str, float]
    columns: Mapping[str, str]  # name here: header in the data
    hints: tuple[str, ...]
    bounds: Box
    sigma: str | None  # a name in `columns`
    absolute_sigma: bool
    loss: str | None
    loss_scale: float | None
    max_iter: int

    def __hash__(self) -> int:
        return hash(self.equation)


def columns_in(root: Node) -> list[str]:
    return [each.value for each in walk([root]) if each.op == "cell"]


def read_recipe(
    text: str,
    headers: Sequence[str],
    params: Mapping[str, float] | None,
    bounds: Box | None,
    sigma: Any,
    absolute_sigma: bool,
    loss: str | None,
    loss_scale: float | None,
    max_iter: int,
) -> Recipe:
    model = _read(text, headers, params)
    formula, columns = model.right, dict(model.right.columns)
    if len(formula.variables) > MAX_PARAMETERS or len(walk([formula.root])) > MAX_NODES:
        raise SymgdError(
            f"a model may have at most {MAX_PARAMETERS} parameters and {MAX_NODES:,} operations. "
            "Fit it in parts, or minimise its squared error with `symgd run --data`."
        )

    def add_column(header: str) -> str:
        for name in (name for name in columns if columns[name] == header):
            return name
        name = unused(identifier(header), {*columns, *formula.variables, *formula.params})
        columns[name] = header
        return name

    if isinstance(sigma, str):
        sigma = add_column(_header(sigma, headers))
    elif sigma is not None:
        sigma = add_column(unused("sigma", set(headers)))
    elif absolute_sigma:
        raise SymgdError(f"{flag('absolute_sigma')} needs --sigma, the column of errors.")
    left = model.left or node("cell", ROW, value=add_column(_response(headers, columns)))

    loss = choose("loss", loss or "linear", ["linear", *LOSSES])
    if loss_scale is not None and loss == "linear":
        raise SymgdError(f"{flag('loss_scale')} needs a robust --loss: {', '.join(LOSSES)}.")
    if loss_scale is not None and not (isinstance(loss_scale, Real) and 0 < loss_scale < math.inf):
        raise SymgdError(f"{flag('loss_scale')} must be positive and finite, not {loss_scale}.")
    if not (isinstance(max_iter, Real) and max_iter % 1 == 0 and float(max_iter) >= 1):
        raise SymgdError(f"{flag('max_iter')} must be a whole number, at least 1, not {max_iter}.")

    definitions, (response, body) = text_of_many([left, formula.root], formula.steps)
    recipe = Recipe(
        left=left,
        right=formula.root,
        steps=formula.steps,
        equation="; ".join([*definitions, f"{response} = {body}"]),
        response=response,
        parameters=formula.variables,
        fixed=formula.params,
        columns=columns,
        hints=(*formula.hints, *_near_misses(formula.variables, headers, columns)),
        bounds={},
        sigma=sigma,
        absolute_sigma=bool(absolute_sigma),
        loss=None if loss == "linear" else loss,
        loss_scale=loss_scale and float(loss_scale),
        max_iter=int(max_iter),
    )
    return replace(recipe, bounds=by_name(check_box(bounds or {}), recipe, "--bounds"))


def by_name(values: Mapping[str, T], recipe: Recipe, option: str) -> dict[str, T]:
    """The values under the parameters' own names. Those for fixed parameters have no use."""
    named = {canonical(str(name)): value for name, value in values.items()}
    for name in named:
        if name not in recipe.parameters and name not in recipe.fixed:
            what = "a column of the data" if name in recipe.columns else "not in the model"
            raise SymgdError(
                f"{option}: {name} is {what}. The parameters are {', '.join(recipe.parameters)}."
            )
    return {name: value for name, value in named.items() if name in recipe.parameters}


def _near_misses(
    parameters: Sequence[str], headers: Sequence[str], used: Mapping[str, str]
) -> list[str]:
    spare = {identifier(h).casefold(): h for h in headers[:200] if h and h not in used.values()}
    return [
        f"{name} was fitted as a parameter. Did you mean the column `{spare[close]}`?"
        for name in parameters
        for close in get_close_matches(name.casefold(), spare, 1, 0.7)
    ]


def _read(text: str, headers: Sequence[str], params: Mapping[str, float] | None) -> Model:
    """The model. Its x may be the column X, where nothing else in it could be a column."""
    try:
        return read_model(text, headers, params)
    except SymgdError as error:
        words = set(re.findall(r"[^\W\d]\w*", str(text)))

        def respelled(header: str) -> str:
            letter = re.split(r"\W", header)[0]
            other = len(letter) == 1 and letter not in words and letter.swapcase() in words
            return letter.swapcase() + header[1:] if other else header

        originals = {respelled(header): header for header in headers}
        with suppress(SymgdError):
            model = read_model(text, [respelled(header) for header in headers], params)
            if len(columns_in(model.right.root)) == 1:
                columns = {name: originals[h] for name, h in model.right.columns.items()}
                return Model(model.left, replace(model.right, columns=columns))
        raise _for_fit(error) from None


def _for_fit(error: SymgdError) -> SymgdError:
    """The reader's refusal without its advice to declare variables, which a model cannot do."""
    if "has no variable" in str(error):
        return SymgdError(
            "the model has no parameter to fit: every name in it is a column or is fixed. "
            "Write a letter for each unknown, as in y = a*x + b."
        )
    advice = r"declare it (\(--vars.*\) or rename it|with --vars)"
    return SymgdError(re.sub(advice, "give it another name", str(error)))


def _header(name: str, headers: Sequence[str]) -> str:
    """The header that --sigma means, perhaps without its unit or in another letter case."""
    wanted = name.strip("`")
    labels = {h: {h, re.split(r"[(\[,/]", h)[0]} for h in headers}
    loose = identifier(wanted).casefold()
    found = [h for h in headers if h == wanted] or [
        h for h in headers if loose in (identifier(label).casefold() for label in labels[h])
    ]
    if len(set(found)) != 1:
        raise SymgdError(f"--sigma: {name!r} must be one of the columns: {', '.join(headers)}.")
    return found[0]


def _response(headers: Sequence[str], used: Mapping[str, str]) -> str:
    """The column that a model with no left side is meant to predict."""
    spare = [header for header in headers if header and header not in used.values()]
    found = [header for header in spare if header.casefold() == "y"] or spare
    if len(found) != 1:
        raise SymgdError(
            f"say which column the model predicts, as in y = a*x. The columns are: "
            f"{', '.join(headers[:20])}."
        )
    return found[0]
