"""From the covariance of the parameters to the errors of what is made of them."""

import functools
import math
from typing import Any

import numpy as np

from ..choices import Array
from . import given
from .given import ABSOLUTE, DERIVED_FROM, GROUPED, GROUPS, LIKELIHOOD
from .problem import Problem


@functools.cache
def reach_of(dof: int, level: float) -> float:
    """How many standard errors hold this share, by Newton's method on the density's integral."""
    if ABSOLUTE or LIKELIHOOD:
        z = 0.0
        for _ in range(60):
            z += (math.erfc(z) - (1 - level)) * math.exp(z * z) * math.sqrt(math.pi) / 2
        return z * math.sqrt(2)
    if not dof > 0:
        return math.nan
    height = math.exp(math.lgamma((dof + 1) / 2) - math.lgamma(dof / 2)) / math.sqrt(math.pi)
    nodes, weights = np.polynomial.legendre.leggauss(24)  # enough for every digit
    angle = 0.0  # With t = √dof tan(angle), Student's density is height * cos(angle)^(dof - 1).
    for _ in range(30):
        area = angle / 2 * weights @ np.cos(angle / 2 * (nodes + 1)) ** (dof - 1)
        angle += (level / 2 / height - area) / math.cos(angle) ** (dof - 1)
    return math.sqrt(dof) * math.tan(angle)


def covaried(result: Any, places: list[Any], slopes: list[Any]) -> list[Any]:
    """The covariance of a quantity with each parameter in it, from its slopes along them.

    A parameter that has no error counts as held where it is.
    """

    def covariance(i: Any, j: Any) -> Any:
        if GROUPED and result.covariance is None:
            common, own, group = result.covariance_parts
            within = (group[i] == group[j]) * np.vecdot(own[i], own[j])
            return np.vecdot(common[i], common[j]) + within
        return result.covariance[..., i, j]

    return [
        sum(np.nan_to_num(covariance(i, j)) * s for j, s in zip(places, slopes)) for i in places
    ]


def error_of(result: Any, places: list[Any], slopes: list[Any], unknown: Any) -> Any:
    """The standard error of a quantity, by the delta method. `unknown` parameters spoil it."""
    variance = sum(s * c for s, c in zip(slopes, covaried(result, places, slopes)))
    for place, slope in zip(places, slopes):
        variance = np.where(unknown[..., place] & (slope != 0), np.nan, variance)
    return np.sqrt(np.maximum(variance, 0.0))


def derived(problem: Problem, p: Array, result: Any, reach: float) -> dict[str, Any]:
    """The value, the standard error and the interval of each derived quantity."""
    places: dict[str, Any] = {name: k for k, name in enumerate(problem.names)}
    unknown = np.isnan([*result.stderr.values()]).T
    if GROUPED:
        unknown &= problem.low < problem.high
        places |= {name: places[f"{name}[{problem.labels[name][0]}]"] for name in GROUPS}
        places |= {name: places[name] + np.arange(len(problem.labels[name])) for name in GROUPS}
    found, arguments = {}, [p[..., places[name]] for name in DERIVED_FROM]
    for name, value, slopes in given.derive(*arguments, *problem.fixed):
        error = error_of(result, [places[each] for each in slopes], [*slopes.values()], unknown)
        rows = np.stack(
            np.broadcast_arrays(value, error, value - reach * error, value + reach * error)
        )
        if p.ndim > 1:
            found[name] = {"value": rows[0], "stderr": rows[1], "interval": rows[2:].T}
            continue
        names = [name]
        if GROUPED:
            for each in [each for each in slopes if each in GROUPS][:1]:
                names = [f"{name}[{label}]" for label in problem.labels[each]]
        for each, (value, error, *ends) in zip(names, rows.reshape(4, -1).T.tolist()):
            found[each] = {"value": value, "stderr": error, "interval": tuple(ends)}
    return found
