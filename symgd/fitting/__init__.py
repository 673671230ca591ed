"""Fit a model to a table, by running the standalone module that is written for it."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from symgd.emit.options import Box
from symgd.errors import SymgdError
from symgd.fitting.apart import GroupFits, fit_apart
from symgd.fitting.many import ManyFits
from symgd.fitting.prepared import Prepared, known, prepare
from symgd.fitting.recipe import MAX_ITER, Options
from symgd.fitting.result import FitResult
from symgd.fitting.rows import Rows, one_header, read_condition, read_rows
from symgd.table import load

__all__ = ["FitResult", "GroupFits", "ManyFits", "fit", "fit_many"]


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
    derive: str | Sequence[str] | Mapping[str, str] | None = None,
    where: str | Sequence[str] | None = None,
    by: str | Sequence[str] | None = None,
    drop_missing: bool = False,
    decimal: str | None = None,
    sheet: str | None = None,
    search: bool = True,
    max_iter: int = MAX_ITER,
    backend: str | None = None,
) -> Any:
    """Fit a model such as "y = a*exp(-b*x)" to a file, or to columns such as a DataFrame's.

    Names that are not columns are fitted, except those that `params` fixes. `start` may give all,
    some or none of them. Other starts are tried as well, unless `search` is False.
    "count ~ poisson(exp(a + b*x))" is a likelihood, and a[batch] has a value for each label.
    `sigma` is each row's standard deviation: a column, a formula of columns, or numbers. They are
    relative weights unless `absolute_sigma`. `loss` is "huber", "soft_l1" or "cauchy".
    `derive` names quantities such as "half = log(2)/b", and `where` chooses rows.
    `decimal` settles the table's decimal mark, and `sheet` picks a workbook's sheet.

    It returns a FitResult or, with one or more columns as `by`, the GroupFits of their labels.
    """
    typed = sigma if sigma is None else _typed(sigma)
    if where is not None:
        tests = _texts(where, 'where is a condition as text, such as "x > 2".')
        where = " and ".join(f"({each})" if tests[1:] else each for each in tests) or None
    if by is not None:
        by = _texts(by, 'by is the name of a column, such as "batch".') or None
    options = Options(
        params, bounds, typed, absolute_sigma, loss, loss_scale, derive, backend, max_iter, bool(by)
    )
    plain = (
        type(data) is dict and not (where or by) and decimal is sheet is None and typed is not True
    )
    if plain and (result := _directly(known(model, data, options), data, start, search)):
        return result
    words = " ".join(map(str, (model, typed or "", where or "", by or "")))
    table = load(data, re.findall(r"\w+", words), decimal, sheet)
    made = prepare(model, table.headers, options)
    recipe, apart = made.recipe, [one_header(name, table.headers, "--by") for name in by or ()]
    given = recipe.columns[str(recipe.sigma)] if typed is True else None
    numbers = [header for header in recipe.columns.values() if header != given]
    texts = [*dict.fromkeys([*recipe.groups.values(), *apart])]
    condition = None if where is None else read_condition(where, table.headers, recipe.columns)
    rows = read_rows(table, numbers, texts, condition, drop_missing)
    values = rows.labels | rows.values | ({given: _sigmas(sigma, rows)} if given else {})
    file = os.path.abspath(data) if isinstance(data, str | os.PathLike) else None
    about = {
        "dropped": rows.dropped,
        "left_out": list(table.left_out),
        "file": file,
        "where": where,
    }
    rows = rows._replace(values=values)
    if apart:
        return fit_apart(made, table, rows, apart, made.start(start), search, about)
    try:
        found = made.module.fit(values, made.start(start), search=search)
    except ValueError as error:
        raise SymgdError(rows.placed(str(error), recipe.columns)) from None
    if found.reason == "undefined":
        at = int(np.argmax(np.abs(found.residuals))) % len(rows.numbers)
        what = (
            "this row has no likelihood"
            if made.facts["families"]
            else "the model has no finite value"
        )
        tried = "for any parameters that were tried" if search else "at the start"
        raise SymgdError(
            f"{rows.describe(at, recipe.columns)}: {what} {tried}. "
            "Leave out that row, or give another --start."
        )
    return FitResult(made.facts | about, found, values)


def fit_many(
    model: str, data: Any, start: Any = None, *, search: bool = True, **options: Any
) -> ManyFits:
    """Fit many curves at once. In `data`, the fitted column is an array with a row for each curve.

    Another column may be so too, or else is shared. So may each value of `start`. The options are
    `params`, `bounds`, `sigma`, `absolute_sigma`, `loss`, `loss_scale`, `derive`, `backend` and
    `max_iter`, as for `fit`. Each field of the result has a row for each curve.
    """
    if not hasattr(data, "items"):
        raise SymgdError('fit_many takes arrays by name, such as {"x": x, "y": curves}.')
    for name in options.keys() - {*Options._fields[:-1]}:
        raise SymgdError(
            f"fit_many has no option {name}. It has {', '.join(Options._fields[:-1])}."
        )
    sigma: Any = options.pop("sigma", None)
    values = {str(key).strip(): column for key, column in data.items()}
    chosen = Options(sigma=sigma if sigma is None else _typed(sigma), **options)
    made = prepare(model, [*values], chosen)
    if made.recipe.groups:
        raise SymgdError("fit_many gives each curve its own parameters. Write a, and not a[batch].")
    if chosen.sigma is True:
        length = np.shape(values[next(iter(made.recipe.columns.values()))])[-1:]
        values[made.recipe.columns[str(made.recipe.sigma)]] = (
            sigma if np.ndim(sigma) else np.full(length, sigma)
        )
    try:
        return ManyFits(made.facts, made.module.fit_many(values, made.start(start), search=search))
    except ValueError as error:
        raise SymgdError(str(error)) from None


def _texts(given: Any, otherwise: str) -> list[str]:
    texts = [*given] if isinstance(given, list | tuple) else [given]
    if not all(isinstance(each, str | int) for each in texts):
        raise SymgdError(otherwise)
    return [*map(str, texts)]


def _typed(sigma: Any) -> Any:
    """Its text, or True for numbers."""
    is_texts = isinstance(sigma, list | tuple) and sigma and all(isinstance(s, str) for s in sigma)
    return sigma if isinstance(sigma, str) else ";".join(sigma) if is_texts else True


def _directly(made: Prepared | None, data: dict[str, Any], start: Any, search: bool) -> Any:
    """Arrays need no reading. Whatever is amiss with them is left for the reading to word."""
    if made is None or made.recipe.groups:
        return None
    values = {}
    for header in made.recipe.columns.values():
        column = values[header] = data[header]
        if type(column) is not np.ndarray or column.dtype != float:
            return None
    try:
        found = made.module.fit(values, made.start(start), search=search)
    except ValueError:
        return None
    return found.reason != "undefined" and FitResult(made.facts, found, values)


def _sigmas(sigma: Any, rows: Rows) -> Any:
    if rows.dropped:
        raise SymgdError("rows were dropped, so make sigma a column of the data and give its name.")
    try:
        return np.broadcast_to(np.ma.asarray(sigma, float).filled(np.nan), rows.total)[rows.places]
    except (TypeError, ValueError):
        raise SymgdError("sigma must be a column's name, or one number for each row.") from None
