"""The `predict` of a kept module, with its bands."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from ..choices import COLUMNS, PARAMS, VARIABLES
from ..inputs import column_of, constants, quiet
from . import given
from .errors import covaried, error_of, reach_of
from .given import (
    ERROR_INPUTS,
    GROUPED,
    INPUTS,
    LIKELIHOOD,
    PREDICTORS,
    RESPONSES,
    STACKED,
    SUPPORTS,
    WEIGHTED,
)
from .labels import places_of
from .problem import curve

CELLS = 2400  # in which a family's density is summed
SPAN = 12.0  # They reach the hyperbolic sine of this many spreads.


@quiet
def predict(data: Any, params: Any, interval: str | None = None, level: float = 0.95) -> Any:
    """What the model expects in each row of data. `params` may be a whole result.

    With a result, and "confidence" or "prediction" as the `interval`, it gives (value, low, high):
    a band that holds the true curve, or a new row, at that `level`.
    """
    result, params = params, getattr(params, "params", params)
    if interval not in (None, "confidence", "prediction") or not 0 < level <= 0.999999:
        raise ValueError('interval is "confidence" or "prediction", at a level between 0 and 1.')
    if interval and result is params:
        raise ValueError("an interval needs the whole result of a fit, and not only its params.")
    names = [*getattr(result, "stderr", params)] if GROUPED else VARIABLES
    point = np.array([params[name] for name in names], float)
    many = point.ndim > 1  # Until the end, each of many curves is a column.

    def column(name: str) -> Any:
        return np.atleast_2d(column_of(data, name)).T if many else column_of(data, name)

    fixed = np.array(constants({n: np.ravel(params[n])[0] for n in PARAMS if n in params}))
    places = places_of(data, names) if GROUPED else range(len(names))
    if STACKED:
        found = {}
        for equation, response in enumerate(RESPONSES):
            rows = SimpleNamespace(data=[*map(column, INPUTS[:-1]), equation], fixed=fixed)
            ends = foreseen(rows, column, result, point, places, interval, level)
            ends = [each.T if many else each for each in ends]
            found[response] = tuple(ends) if interval else ends[0]
        return found
    rows = SimpleNamespace(data=[*map(column, INPUTS)], fixed=fixed)
    ends = foreseen(rows, column, result, point, places, interval, level)
    ends = [each.T if many else each for each in ends]
    return tuple(ends) if interval else ends[0]


def foreseen(
    rows: Any, column: Any, result: Any, point: Any, places: Any, interval: Any, level: float
) -> Any:
    """The model's value in these rows and, with an interval, the ends of its band."""
    arguments = [point[place] for place in places]
    values = curve(arguments, rows)
    value = next(values) + np.zeros(np.broadcast(0, *rows.data[:30], *arguments[:1]).shape)
    if not interval:
        return [value]
    slopes, reach = [next(values) for _ in places], reach_of(np.max(result.dof), level)
    unknown = np.isnan([*result.stderr.values()]) & np.logical_not(result.success)
    error = error_of(result, places, slopes, unknown.T)
    if LIKELIHOOD:
        # The predictors move as far as the mean's error allows, so that the band follows a link.
        covariances = covaried(result, places, slopes)
        moves = [np.where(error == 0, 0.0, reach * each / error) for each in covariances]
        found = given.model(*arguments, *rows.data, *rows.fixed)
        predictors = [next(found) for _ in range(PREDICTORS)]
        shifts = [sum(next(found) * move for move in moves) for _ in predictors]
        moved = ([u + way * d for u, d in zip(predictors, shifts)] for way in (-1, 1))
        band = [given.valid_mean(*each, *rows.data, *rows.fixed) + 0 * value for each in moved]
        if interval == "prediction":
            support = SUPPORTS[rows.data[-1] if STACKED else 0]
            ends = quantiles(predictors, rows, value, level, support)
            band = widened(value, np.array(band), ends, support, predictors, rows)
        return value, *band
    if interval == "prediction":
        noise = result.variance**0.5
        error = np.hypot(error, noise * sigma_at(rows, column, value) if WEIGHTED else noise)
    return value, value - reach * error, value + reach * error


def sigma_at(rows: Any, column: Any, value: Any) -> Any:
    """The error of a new row. Where it is made of the fitted column, the prediction stands in."""
    table = dict.fromkeys(COLUMNS, np.nan) | dict(zip(INPUTS, rows.data))
    for name in ERROR_INPUTS:
        if name == RESPONSES[rows.data[-1] if STACKED else 0]:
            table[name] = value
        elif name not in (*INPUTS, *RESPONSES):
            table[name] = column(name)
    return given.row_errors(*table.values(), *rows.fixed)


def log_density(predictors: Any, y: Any, data: Any, fixed: Any) -> Any:
    varying = next(given.density(*predictors, y, *data, *fixed))
    return np.nan_to_num(
        varying + given.constant_part(y, *data, *fixed), nan=-np.inf, posinf=-np.inf
    )


def quantiles(predictors: Any, rows: Any, mean: Any, level: float, support: str) -> Any:
    """The ends of the middle `level` of the family in each row, by summing its density."""
    _, spread, *_ = given.expected(*predictors, *rows.data, *rows.fixed)
    table = np.array(np.broadcast_arrays(mean, spread, *predictors, *rows.data))
    flat, ends = table.reshape(len(table), -1, 1), np.full((2, np.size(mean)), np.nan)
    steps = np.sinh(np.linspace(-SPAN, SPAN, 2 * CELLS + 1))
    for first in range(0, np.size(mean), 16):
        centre, spread, *rest = flat[:, first : first + 16]
        if support == "positive":
            y = centre * np.exp(np.minimum(spread / centre, 1) * steps)
        else:
            y = centre + (spread + (support == "whole")) * steps
        edges, middles = y[:, ::2], y[:, 1::2]
        if support == "whole":
            edges = np.floor(np.maximum(edges, -1))
            middles = np.ceil((edges[:, 1:] + edges[:, :-1]) / 2 + 0.25)
        heights = np.exp(log_density(rest[:PREDICTORS], middles, rest[PREDICTORS:], rows.fixed))
        shares = np.nan_to_num(heights * np.diff(edges), posinf=0.0).cumsum(axis=1)
        for k in np.flatnonzero(shares[:, -1] > 0):
            tails = np.array([1 - level, 1 + level]) / 2 * shares[k, -1]
            ends[:, first + k] = np.interp(tails, shares[k], edges[k, 1:])
    ends = ends.reshape(2, *np.shape(mean))
    return np.ceil(ends) if support == "whole" else ends


def widened(mean: Any, band: Any, ends: Any, support: str, predictors: Any, rows: Any) -> Any:
    """The family's own range, widened as independent errors add by the band of its mean."""
    if support == "positive":
        logs = np.hypot(np.log(band / mean), np.log(ends / mean))
        return mean * np.exp(-logs[0]), mean * np.exp(logs[1])
    ways = np.hypot(band - mean, ends - mean) - np.abs(ends - mean)
    wider = np.array([ends[0] - ways[0], ends[1] + ways[1]])
    if support == "whole":
        wider = np.maximum(np.round(wider), 0.0)
        possible = log_density(predictors, wider, rows.data, rows.fixed) > -np.inf
        wider = np.where(possible, wider, ends)
    return wider
