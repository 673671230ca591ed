"""The `fit` of a kept module."""

from typing import Any

import numpy as np

from ..inputs import constants, quiet
from .given import GROUPED, HAS_FIXED, NONLINEAR, QUICK
from .labels import add_groups, start_by_label
from .posing import check_complete, check_rows, checked_start, pose, table_of
from .solving import solve
from .sprint import at_once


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
