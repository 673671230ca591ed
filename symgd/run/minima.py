"""Many starts: run them all, and gather their ends into distinct minima."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symgd.run.problem import Array, Problem
from symgd.run.verdict import Verdict, judge
from symgd.run.watch import watched_many

# Ends are one point if they are nearer than this share of the region, and than 2% of their size.
SAME = 1e-3


@dataclass
class Minimum:
    result: Any  # of the best run that reached it
    start: Array  # of that run
    verdict: Verdict
    count: int


@dataclass
class Sweep:
    starts: Array
    results: Any  # from minimize_many
    minima: list[Minimum]  # best first
    reached: NDArray[np.intp]  # for each start, its place in `minima`, or -1
    unrun: int  # starts that Ctrl-C cut off


def sweep(problem: Problem, starts: Array) -> Sweep:
    results = watched_many(problem, starts)
    unrun, starts = len(starts) - len(results.x), starts[: len(results.x)]
    sought = "maximum" if problem.plan.maximize else "minimum"
    ends, near = results.x, SAME * np.ptp(starts, axis=0)
    reached = np.full(len(starts), -1)
    minima: list[Minimum] = []
    order = np.argsort(-results.fun if problem.plan.maximize else results.fun, kind="stable")
    pending = order[results.success[order]]
    while len(pending):
        best = pending[0]
        result = row(results, best)
        verdict = judge(problem, result, starts[best])
        size = 1 + np.abs(ends[best])
        reach = np.minimum(near, 0.02 * size) + 1e-6 * size
        same = (np.abs(ends[pending] - ends[best]) <= reach).all(axis=1)
        if verdict.kind == sought:
            reached[pending[same]] = len(minima)
            minima.append(Minimum(result, starts[best], verdict, int(same.sum())))
        pending = pending[~same]
    return Sweep(starts, results, minima, reached, unrun)


def row(results: Any, place: Any) -> SimpleNamespace:
    """One start's result."""
    fields = {name: rows[place] for name, rows in vars(results).items()}
    plain = {name: value.item() for name, value in fields.items() if not value.ndim}
    return SimpleNamespace(**fields | plain, trace=None)
