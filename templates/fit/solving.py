"""One whole fit: from a problem and a start to its result."""

from typing import Any

import numpy as np

from ..choices import Array
from .arrow import is_dense
from .given import CONVEX, GROUPED, NONLINEAR, ROBUST
from .groups import locate_groups, refit_groups
from .losses import LOSS, scale_of
from .marquardt import HEADWAY, confined, finish
from .problem import Problem
from .report import report
from .search import locate
from .verdict import examine, go_on

RESCALES = 30  # at most, until the scale of the loss and the fit agree


def refit(problem: Problem, point: Array, max_iter: int) -> Any:
    if GROUPED:
        return refit_groups(problem, point, max_iter)
    return examine(problem, finish(problem, point, max_iter))


def choose_scale(problem: Problem, loss_scale: float | None) -> None:
    """The one that was given, or a first one from the spread of the data."""
    problem.loss, spread = LOSS, np.abs(problem.spread())
    spread[spread == 0] = spread.mean()  # A flat baseline says nothing of the noise.
    problem.scale = loss_scale or scale_of(problem, spread)


def solve(problem: Problem, start: Array, search: bool, max_iter: int, loss_scale: Any) -> Any:
    if ROBUST:
        choose_scale(problem, loss_scale)
        if NONLINEAR and not loss_scale:  # A first fit shows how large the noise is.
            end, _ = (locate_groups if GROUPED else locate)(problem, start, search, max_iter)
            problem.scale = scale_of(problem, problem.residuals(end.p))
    if NONLINEAR:
        end, led = (locate_groups if GROUPED else locate)(problem, start, search, max_iter)
    else:
        end = refit(problem, confined(problem, np.nan_to_num(start)), max_iter)
    if ROBUST and not loss_scale:
        for _ in range(RESCALES):
            scale = scale_of(problem, problem.residuals(end.p))
            if not abs(scale / problem.scale - 1) > 1 - HEADWAY:
                break
            problem.scale = scale
            end = refit(problem, end.p, max_iter)
    if not CONVEX and (not GROUPED or is_dense(problem)):
        end = go_on(problem, end, max_iter)
    result: Any = report(problem, end)
    if NONLINEAR and not (led or np.isnan(start).any() or result.reason == "undefined"):
        poorer = " The start led to a poorer fit, so this one comes from the search."
        result["message"] = result.message = result.message + poorer
    return result
