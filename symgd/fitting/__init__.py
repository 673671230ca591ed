"""Fit a model to a table, by running the standalone module that is written for it."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from symgd.emit.options import Box
from symgd.errors import SymgdError
from symgd.fitting.recipe import MAX_ITER, Recipe, by_name, read_recipe
from symgd.fitting.result import FitResult, loaded
from symgd.fitting.source import source
from symgd.table import Columns, load

__all__ = ["FitResult", "fit"]


def fit(
    model: str,
    data: Any,
    start: Mapping[str, float] | Sequence[float] | None = None,
    *,
    params: Mapping[str, float] | None = None,
    bounds: Box | None = None,
    sigma: Any = None,
    absolute_sigma: bool = False,
    loss: str | None = None,
    loss_scale: float | None = None,
    drop_missing: bool = False,
    decimal: str | None = None,
    sheet: str | None = None,
    search: bool = True,
    max_iter: int = MAX_ITER,
) -> FitResult:
    """Fit a model such as "y = a*exp(-b*x)" to a file, or to columns such as a DataFrame's.

    Names that are not columns are fitted, except those that `params` fixes. `start` may give all,
    some or none of them. Other starts are tried as well, unless `search` is False.
    `sigma` is the column of each row's standard deviation, or those numbers themselves. They are
    relative weights unless `absolute_sigma`. `loss` is "huber", "soft_l1" or "cauchy".
    `decimal` settles the table's decimal mark, and `sheet` picks a workbook's sheet.
    """
    table = load(data, re.findall(r"\w+", str(model)), decimal, sheet)
    recipe = read_recipe(
        model, table.headers, params, bounds, sigma, absolute_sigma, loss, loss_scale, max_iter
    )
    given = recipe.sigma if sigma is not None and not isinstance(sigma, str) else None
    read = table.columns((h for n, h in recipe.columns.items() if n != given), drop_missing)
    values = dict(read.values)
    if given:
        values[recipe.columns[given]] = _sigmas(sigma, read)

    text = source(recipe)
    module = loaded(text)
    options = {"search": search} if "search" in module.fit.__wrapped__.__kwdefaults__ else {}
    if isinstance(start, Mapping):
        start = by_name(start, recipe, "--start")
    try:
        found = module.fit(values, start, **options)
    except ValueError as error:
        if row := re.match(r"(.*) at index (\d+)\.", str(error)):
            where = _row(table.name, recipe, values, read, int(row[2]))
            raise SymgdError(f"{where}: {row[1]}. Mend that row, or leave it out.") from None
        raise SymgdError(str(error)) from None

    if found.reason == "undefined":
        where = _row(table.name, recipe, values, read, int(np.argmax(np.abs(found.residuals))))
        tried = "for any parameters that were tried" if search else "at the start"
        raise SymgdError(
            f"{where}: the model has no finite value {tried}. "
            "Leave out that row, or give another --start."
        )
    file = os.path.abspath(data) if isinstance(data, str | os.PathLike) else None
    return FitResult(
        **found,
        recipe=recipe,
        dropped=read.dropped,
        left_out=list(table.left_out),
        data=values,
        file=file,
        source=text,
    )


def _sigmas(sigma: Any, read: Columns) -> Any:
    if read.dropped:
        raise SymgdError("rows were dropped, so make sigma a column of the data and give its name.")
    try:
        return np.broadcast_to(np.ma.asarray(sigma, float).filled(np.nan), len(read.row_numbers))
    except (TypeError, ValueError):
        raise SymgdError("sigma must be a column's name, or one number for each row.") from None


def _row(name: str, recipe: Recipe, values: Mapping[str, Any], read: Columns, at: int) -> str:
    cells = ", ".join(f"{n} = {values[header][at]:g}" for n, header in recipe.columns.items())
    return f"{name}, row {read.row_numbers[at]} ({cells})"
