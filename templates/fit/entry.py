"""The `fit` of a kept module."""

from typing import Any

import numpy as np

from ..choices import Array
from ..inputs import constants, quiet
from ..result import Result
from .given import ABSOLUTE, GROUPED, HAS_FIXED, NONLINEAR, QUICK
from .labels import add_groups, start_by_label
from .posing import check_complete, check_rows, checked_start, pose, table_of
from .problem import Problem
from .report import errors_of, normal_loglik, summary, total_of
from .solving import solve
from .sprint import sprinted


@quiet
def fit(data: Any, start: Any = None, **keywords: Any) -> Any:
    """Find the parameters that fit the data best. `start` gives all, some or none, by name."""
    search, max_iter = keywords["search"], keywords["max_iter"]
    fixed = np.array(constants(keywords["params"] if HAS_FIXED else None))
    problem = pose(table_of(data), fixed, keywords["bounds"])
    if GROUPED:
        add_groups(problem, data, keywords["bounds"])
        start = start_by_label(problem, start)
    start = checked_start(problem, start)
    if QUICK and not (NONLINEAR and search):
        if result := at_once(problem, start, max_iter):
            return result
    check_rows(problem)
    if NONLINEAR:
        check_complete(start, search)
    return solve(problem, start, search, max_iter, keywords["loss_scale"])


def at_once(problem: Problem, start: Array, max_iter: int) -> Any:
    """The result, or None if the fit needs more care than a sprint takes."""
    found = sprinted(problem, start, max_iter)
    return found and converged(problem, *found)


def converged(problem: Problem, p: Array, inverse: Array, residuals: Array, rss: Any) -> Result:
    """The result of a sprint, or of one for each curve."""
    count, many = p.shape[-1], p.ndim > 1
    dof = residuals.shape[-1] - count
    variance, r_squared = 1 + 0 * rss if ABSOLUTE else rss / dof, 1 - rss / total_of(problem)
    errors, loglik = errors_of(inverse, variance), normal_loglik(problem, rss)
    return Result(
        success=np.ones(len(p), bool) if many else True,
        reason=np.array(["converged"], object).repeat(len(p)) if many else "converged",
        message=np.array(["Converged."], object).repeat(len(p)) if many else "Converged.",
        **summary(problem, p, errors, variance, dof, count, loglik if many else float(loglik)),
        residuals=residuals,
        rss=rss,
        r_squared=r_squared if many else float(r_squared),
    )
