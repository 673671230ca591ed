"""What kind of point a run ended at, whatever rule stopped it."""

import math
from typing import Any, NamedTuple

import numpy as np

from symgd.derive.penalty import is_penalised
from symgd.run.entry import length
from symgd.run.examiner import examiner, survey
from symgd.run.problem import Array, Problem

# A minimum counts as reached when it is nearer than this share of the way travelled.
NEAR = 0.01
AROUND = 1e-3  # of a variable's size, which the survey needs to look at in any case
OVERSHOOT = 4  # Its searches may go this many times as far as the minimum.
MOST_MOVES = 10
BLUR = 1e-6  # Differences cannot tell this share of another curvature from none.
MOST_EXACT = 40  # For more variables, `curvatures` gives only an estimate.


class Verdict(NamedTuple):
    kind: str  # minimum, saddle, maximum, not-stationary, infeasible or inconclusive
    distance: float = math.nan  # to the minimum (or, when maximising, maximum) that it is at


@np.errstate(all="ignore")
def judge(problem: Problem, result: Any, start: Array) -> Verdict:
    sought, opposite = ("maximum", "minimum") if problem.plan.maximize else ("minimum", "maximum")
    x = result.x
    if math.isfinite(getattr(result, "distance", math.nan)) and result.success:
        return Verdict(sought, result.distance)
    if result.reason == "flat" or not math.isfinite(result.fun):
        return Verdict("inconclusive")
    if result.reason in ("diverged", "unbounded"):
        return Verdict("not-stationary")
    if result.reason == "infeasible":
        return Verdict("infeasible")
    if is_penalised(problem.formula):  # The same test has spoken, and f alone cannot add to it.
        return Verdict("inconclusive")
    if result.reason == "interrupted" and len(x) > 10_000:  # The user has waited long enough.
        return Verdict("inconclusive")
    box = problem.box(len(x))
    start = start.clip(*box)
    size = np.abs(x) + np.abs(x - start).clip(max=1)
    size = size.clip(1e-4 * min(size.max() or 1, 1))
    near = np.minimum(
        NEAR * length(x - start) + 1e-6 * size, NEAR * (size + np.abs(x - start).clip(max=10))
    )
    if result.reason == "stalled" and "auto" in problem.plan.rules and problem.plan.method.searches:
        ending, point = "stalled", x  # The same test has spoken.
    else:
        ending, point, distance = _nearest(problem, result, start, np.maximum(near, AROUND * size))
        if ending == "auto" and (np.abs(point - x) <= near).all():
            return Verdict(sought, float(length(point - x)) + distance)
    if ending == "unbounded":
        return Verdict("not-stationary")
    values, ways = _spectrum(problem, x)
    most, inside = values[-1], (x > box[0]) & (x < box[1])
    slope = np.abs(g := np.where(inside, result.jac, 0)).max()
    if _is_near_a_top(problem, x, g, values, ways, near):
        return Verdict(opposite if most < 0 else "saddle")
    still_near = not (np.abs(point - x) > near).any()
    level = slope <= 1e-8 * np.nan_to_num(abs(most)) * size.max()
    pressed = not inside.all() and not still_near
    return Verdict("inconclusive" if (still_near or level) and not pressed else "not-stationary")


def _is_near_a_top(
    problem: Problem, x: Array, g: Array, values: Array, ways: Array, near: Array
) -> bool:
    """Does f curve down some way, and does the slope vanish nearby along every way?"""
    if not values[0] < -BLUR * abs(values[-1]):
        return False
    # Differences across a kink make no Hessian, so the way down must show itself when it is taken.
    least = ways[0] @ _turn(problem, x, ways[0])
    blur = BLUR * min(abs(least), abs(values[-1]))
    levels = np.abs(ways @ g) <= (np.abs(values) + blur) * length(near)
    return bool(least < -blur and np.abs(g).max() <= -least * near.max() and levels.all())


class _Away(Exception):
    """A survey has found a lower point, the argument, too far off for any minimum to be near."""


def _nearest(problem: Problem, result: Any, start: Array, reach: Array) -> tuple[str, Array, float]:
    """The survey's ending, after following any lower points that it finds within reach."""
    judge, point = examiner(problem), result.x
    evaluate, height = judge.module.evaluate, result.fun * (-1 if problem.plan.maximize else 1)
    height -= np.abs(result.jac) @ reach  # A level valley within reach may lie this much lower.

    def watched(x: Array, *inputs: Any) -> Any:
        f, g = evaluate(x, *inputs)
        if f < height and (np.abs(x - result.x) > OVERSHOOT * reach).any():
            raise _Away(x)
        return f, g

    vars(judge.module)["evaluate"] = watched
    try:
        for _ in range(MOST_MOVES):
            ending, point, distance = survey(judge, point, start)
            if ending:
                break
    except _Away as away:
        return "", away.args[0], math.nan
    return ending, point, distance


def curvatures(problem: Problem, x: Array) -> tuple[float, float]:
    """The least and greatest eigenvalues of the Hessian of what is minimised, or NaN."""
    values = _spectrum(problem, x)[0]
    return float(values[0]), float(values[-1])


@np.errstate(all="ignore")
def _spectrum(problem: Problem, x: Array) -> tuple[Array, Array]:
    """Its eigenvalues from the least up, and its eigenvectors as rows.

    The gradient is differenced along each variable. For many, Lanczos's method gives an estimate.
    """
    low, high = problem.box(len(x))
    free, unknown = (
        (x - _probe(x) >= low) & (x + _probe(x) <= high),
        (np.array([math.nan]), x[None]),
    )
    if not free.any():
        return unknown
    if len(x) <= MOST_EXACT:
        turns = _turn(problem, x, basis := np.eye(len(x))[free])
    else:
        basis, turns = np.zeros((2, min(free.sum(), MOST_EXACT if len(x) < 10**5 else 12), len(x)))
        random = np.random.default_rng(0)
        for k in range(len(basis)):
            along = turns[k - 1] / (length(turns[k - 1]) or 1) + random.normal(0, 1e-9, len(x))
            along *= free
            for _ in range(2):
                along -= basis[:k] @ along @ basis[:k]
            basis[k] = along / length(along)
            turns[k] = _turn(problem, x, basis[k])
    small = basis @ turns.T
    if not np.isfinite(small).all():
        return unknown
    values, vectors = np.linalg.eigh((small + small.T) / 2)
    return values, vectors.T @ basis


def _probe(x: Array) -> float:
    return 1e-6 * max(float(np.abs(x).max()), 1e-3)


def _turn(problem: Problem, x: Array, along: Array) -> Any:
    """The Hessian of what is minimised, times a direction or each of several."""
    h = _probe(x) * (-1 if problem.plan.maximize else 1)
    return (problem.gradient(x + h * along) - problem.gradient(x - h * along)) / (2 * abs(h))


def stable_rate(problem: Problem, x: Array) -> float | None:
    """The largest fixed rate that is stable at x, for the methods that have one."""
    beta = problem.plan.settings.get("momentum", 0.0)
    margins = {"gd": 2.0, "momentum": 2 * (1 + beta), "nesterov": 2 * (1 + beta) / (1 + 2 * beta)}
    if problem.plan.name not in margins:
        return None
    most = curvatures(problem, x)[1]
    return margins[problem.plan.name] / most if most > 0 else None


def rate_advice(problem: Problem, result: Any, start: Array) -> float | None:
    """The largest stable rate, if the run's own rate is too large for it."""
    x = result.x
    if problem.plan.method.searches or not math.isfinite(result.fun):
        return None
    worse = (result.fun - problem.objective(start)) * (-1 if problem.plan.maximize else 1) > 0
    # A run that blew up ends nowhere useful, and one that cycles straddles the steep place.
    lr = problem.plan.settings["lr"]
    across = x - lr * result.jac / (-2 if problem.plan.maximize else 2)
    for point in [start, x] if worse or result.reason == "diverged" else [x, across]:
        rate = stable_rate(problem, point) if np.abs(point).max() < 1e50 else None
        # Across a kink, differences show an enormous curvature that is none.
        if rate and 1e-4 * lr * bool(problem.derived.kinks) < rate <= lr * (1 + 1e-6):
            return rate
    return None
