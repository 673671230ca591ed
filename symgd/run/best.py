"""The best point that some runs were heading for, and what its curvature says of fixed rates."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from symgd.derive.penalty import is_penalised
from symgd.run.entry import Entry, length
from symgd.run.examiner import examiner
from symgd.run.problem import Array, Problem
from symgd.run.verdict import curvatures, stable_rate


class Best(NamedTuple):
    x: Array
    fun: float
    confirmed: bool  # as a local minimum (or, when maximising, maximum)


class Rates(NamedTuple):
    """What the curvature at the minimum says of fixed rates."""

    shape: str  # curved, kink, flat, bounds (which hold every variable), constraints or unknown
    stable: Mapping[str, float] = {}  # by method: rates below this are stable
    best: float | None = None  # for gd
    curvatures: tuple[float, float] | None = None  # the least and the greatest


def best_point(entries: Sequence[Entry]) -> Best | None:
    """The minimum that the best entry was heading for, or failing that the best end."""
    problem = entries[0].problem
    sign = -1 if problem.plan.maximize else 1
    ends = [each.result for each in entries if math.isfinite(each.result.fun) and not each.escaped]
    penalised = is_penalised(problem.formula)  # Then a lower f may only be a breach.
    ends.sort(key=lambda result: (penalised and not result.success, sign * result.fun))
    sure = bool(ends and ends[0].success and math.isfinite(getattr(ends[0], "distance", math.nan)))
    if sure and (penalised or len(ends[0].x) > 10_000):  # Confirming it again would add little.
        return Best(ends[0].x, ends[0].fun, True)
    finisher = examiner(problem)
    for point in [*(end.x for end in ends[:3]), entries[0].start]:
        result = finisher.minimize(point)
        if result.success and penalised:
            return Best(result.x, result.fun, True)
        if result.success:
            return _rounded(problem, result.x, entries[0].start)
        if sure or result.reason == "time":
            break
    return Best(ends[0].x, ends[0].fun, sure) if ends else None


def _rounded(problem: Problem, x: Array, start: Array) -> Best:
    """A minimum at 0 or 1 is given as that, not as 4e-47, where f and its slope are no worse."""
    sizes = np.maximum(np.abs(x), np.abs(start)).clip(1e-200, 1e200)
    scale = 10.0 ** (7 - np.floor(np.log10(sizes)))
    low, high = problem.box(len(x))
    short = ((x * scale).round() / scale + 0.0).clip(low, high)
    slopes = [length(problem.gradient(each) * ((low < x) & (x < high))) for each in (x, short)]
    before, after = (float(problem.objective(point)) for point in (x, short))
    better = after >= before if problem.plan.maximize else after <= before
    return Best(short, after, True) if better and slopes[1] <= slopes[0] else Best(x, before, True)


def rates_at(entries: Sequence[Entry], best: Best | None) -> Rates:
    if not best or not best.confirmed:
        return Rates("unknown")
    problem = entries[0].problem
    if is_penalised(problem.formula):
        return Rates("constraints")
    if (shape := _shape(problem, best.x, entries[0].start)) != "curved":
        return Rates(shape)
    least, most = curvatures(problem, best.x)
    if not most > 0:
        return Rates("unknown")
    others = {each.method: each.problem for each in entries if each.method != "gd"}
    limits = {name: stable_rate(each, best.x) for name, each in others.items()}
    stable = {"gd": 2 / most} | {name: limit for name, limit in limits.items() if limit}
    return Rates(
        "curved", stable, 2 / (least + most) if least > 1e-9 * most else None, (least, most)
    )


@np.errstate(all="ignore")
def _shape(problem: Problem, x: Array, start: Array) -> str:
    """In a bowl, the slope doubles with the distance. At a kink it stays; if flat, it outgrows."""
    low, high = problem.box(len(x))
    along = 1e-6 * (np.abs(x) + np.abs(x - start) + (x == start) * (x == 0))
    free = (x - 4 * along >= low) & (x + 4 * along <= high)
    if not free.any():
        return "bounds"
    along *= free * np.random.default_rng(0).uniform(1, 2, len(x))
    near, far = (
        length((problem.gradient(x + h) - problem.gradient(x - h)) * free)
        for h in (along, 2 * along)
    )
    if not np.isfinite(near + far):
        return "unknown"
    return "kink" if far < 1.8 * near else "curved" if far < 2.2 * near else "flat"
