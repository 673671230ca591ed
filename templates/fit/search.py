"""The search for a start, and the choice between what it finds and the start that was given."""

from typing import Any

import numpy as np

from ..choices import BOUNDED, KINKS, Array
from . import given
from .given import (
    DESCENTS,
    GENTLE,
    GUESSES,
    HAS_PHASES,
    LIKELIHOOD,
    LINEAR_IN,
    PATIENCE,
    PHASES,
    PROJECTS,
    ROBUST,
)
from .losses import cauchy
from .marquardt import FINISHED, HEADWAY, confined, descend, finish, is_squares, solve_linear
from .problem import Problem
from .verdict import examine, is_pinned

# The iterations, tolerance and first damping of each descent, as ever fewer guesses go on.
HEATS = (10, 1e-3, 1e-2), (20, 1e-3, 1e-4), (30, 1e-4, 1e-6)
OPENING = 50  # iterations at most, for plain steps from a start
FINAL = 150  # and for the last few rivals
WARY = 1e-2  # the first damping of those
RIVALS = 3  # So many go on, if their costs are within so many times the least.
DISTINCT = 1e-5  # Costs that differ by a smaller share count as one in a heat,
TIED = 1e-7  # and in the final.
BATCH = 64  # guesses that are tried at once
RENEWED = 0.6  # the largest share of the best fit that a guess draws anew
WILD = 0.05  # Under a robust loss, this share of the residuals at each end draws no attention.
LUCK = 8  # Noise can favour a wrong fit by about this many times its variance.
LONG = 5000  # rows. A longer table is searched on a sample,
SAMPLE = 2000  # of this many rows at first.
BRIEF = 6  # iterations in which all the rows must agree with a sample
EXPLAINED = 0.8  # A fit that leaves more of the variance than this may have missed the feature.


def ranked(problem: Problem, cost: Array, within: float = np.inf, tie: float = DISTINCT) -> Any:
    """The first place of each distinct cost up to `within` times the least, lowest first."""
    levels = np.round(problem.levels(cost) / tie)
    levels, places = np.unique(levels * tie, return_index=True)
    return places[np.isfinite(levels) & (levels <= levels[0] + np.log(within))]


def promising(few: Problem, p: Array, base: Array, random: np.random.Generator) -> Any:
    """The guesses that fit a few rows best. Half of them keep most of `base`."""
    share = RENEWED * len(base) ** -random.random((len(p) // 2, 1)) + 1 / len(base)
    p[::2] = np.where(np.isnan(base) | (random.random(p[::2].shape) < share), p[::2], base)
    if BOUNDED:
        between = few.low + random.random(p.shape) * (few.high - few.low)
        mirrored = 2 * confined(few, p) - p
        p = np.where((mirrored != p) & np.isfinite(between), between, mirrored)
    if PROJECTS and (not LIKELIHOOD or is_squares(few)):
        p[:, LINEAR_IN] = confined(few, np.zeros(len(base)))[LINEAR_IN]
        p = np.concatenate([solve_linear(few, part) for part in np.split(p, len(p) // BATCH)])
    cost = np.concatenate([few.costs(part) for part in np.split(p, len(p) // BATCH)])
    # The halves are ranked apart, since a fresh guess seldom looks as good as a mended fit.
    chosen = np.concatenate([2 * ranked(few, cost[k::2])[:DESCENTS] + k for k in (0, 1)])
    return p[chosen[np.argsort(cost[chosen])]]


def seek(problem: Problem, start: Array, residuals: Array, patience: int) -> Array:
    """A few good sets of parameters, best first. `start` has NaN for each value not given.

    Each round draws guesses whose sizes suit the data, takes the most promising downhill on a few
    rows, and lets the best of those finish on all. It favours rows whose residuals are large.
    """
    random = np.random.default_rng(0)
    found, costs, quiet = np.empty((0, len(start))), np.empty(0), 0
    for _ in range(given.MOST_ROUNDS):
        if ROBUST:
            residuals = np.clip(residuals, *np.quantile(residuals, [WILD, 1 - WILD]))
        weights = (residuals / (np.abs(residuals).max() or 1)) ** 2
        weights += weights.mean() or 1
        chances, few = weights / weights.sum(), problem
        count = max(given.FEW_ROWS, len(chances) // 16)
        if count < len(chances) * 2 / 3:  # It saves work.
            few = problem.sample(random.choice(len(chances), count, replace=False, p=chances))
        rows = np.stack([random.choice(len(chances), GUESSES, p=p) for p in (chances, None)])
        drawn = given.guesses(random, rows, residuals, problem.y, *problem.data, *problem.fixed)
        p = np.column_stack(np.broadcast_arrays(*drawn))
        p = promising(few, p, found[0] if len(found) else start, random)
        if not len(p):
            continue
        ends = descend(few, p, *HEATS[0])
        ends = descend(few, ends.p[ranked(few, ends.cost)[:DESCENTS]], *HEATS[1])
        ends = descend(problem, ends.p[ranked(few, ends.cost, RIVALS)[:RIVALS]], *HEATS[2])
        new, old = problem.levels(np.array([ends.cost.min(), costs.min(initial=np.inf)]))
        quiet = quiet + 1 if new > old + np.log(HEADWAY) else 0
        found, costs = np.concatenate([found, ends.p]), np.concatenate([costs, ends.cost])
        kept = ranked(problem, costs, RIVALS)[: RIVALS + 1]
        found, costs = found[kept], costs[kept]
        if len(kept):
            residuals = problem.residuals(found[0])
            if quiet == patience or problem.levels(costs[0]) == problem.levels(-np.inf):
                break
    return found


def plainest(problem: Problem, p: Array) -> Array:
    """Of the parameters that give one and the same curve, those with the fewest minus signs."""
    limit = problem.levels(problem.costs(p[None])) + TIED
    for j in np.delete(range(len(p)), LINEAR_IN) if PROJECTS else range(len(p)):
        options = np.array([p, p])
        options[1, j] *= -1
        if HAS_PHASES and j in PHASES:
            options[:, j] = (p[j] + np.array([np.pi, 0.0])) % (2 * np.pi) - np.pi
        options = confined(problem, options)
        if PROJECTS and (not LIKELIHOOD or is_squares(problem)):
            options = solve_linear(problem, options)
        same = options[problem.levels(problem.costs(options)) <= limit]
        signs = np.sum((np.delete(same, PHASES, axis=1) if HAS_PHASES else same) < 0, axis=1)
        p = same[signs.argmin()] if len(same) else p
    return p


def choose(problem: Problem, p: list[Array], max_iter: int) -> tuple[Array, int]:
    """Finish each of p. Returns the first that no other beats, and its place."""
    ends = descend(problem, np.array(p), min(max_iter, FINAL), FINISHED, WARY)
    # One that is no minimum must lead by more than noise could explain.
    handicap = 1 + LUCK / max(len(problem.y) - len(p[0]), LUCK / 2)
    close = [*ranked(problem, ends.cost, handicap, TIED)] or [0]
    place = next((k for k in close if close[1:] and is_pinned(examine(problem, ends, k))), close[0])
    return ends.p[place], place


def follow(problem: Problem, start: Array, max_iter: int) -> Any:
    """Plain steps, which keep each term in the role that the start gave it."""
    return descend(problem, start[None], min(max_iter, OPENING), FINISHED, WARY, project=False)


def explore(problem: Problem, start: Array, max_iter: int, patience: int) -> tuple[Array, bool]:
    """The best parameters that the start and the search lead to, and whether it was the start."""
    if ROBUST:  # Under a milder loss than Cauchy's, one wild row can draw a whole peak to itself.
        problem = problem.but(loss=cauchy)
    own = [] if np.isnan(start).any() else [start]
    if PROJECTS and own:
        own.insert(0, follow(problem, start, max_iter).p[0])
    found, base, residuals = [*own], start, problem.spread()
    if LIKELIHOOD and patience:  # Least squares finds the mean, and most guesses then keep that.
        squares = Problem(**vars(problem))
        for best in seek(squares, start, residuals, patience)[:1]:
            best = plainest(squares, best)
            R, _, _ = squares.linearise(best[None])
            base, residuals = (
                np.where(R[0, :, :-1].any(axis=0), best, start),
                squares.residuals(best),
            )
    found.extend(seek(problem, base, residuals, patience) if patience else ())
    p, place = choose(problem, found or [np.nan_to_num(start, nan=1)], max_iter)
    return (p, True) if place < len(own) else (plainest(problem, p), False)


def locate(problem: Problem, start: Array, search: bool, max_iter: int) -> tuple[Any, bool]:
    """The examined end of the fit, and whether the start led to it."""
    if GENTLE:
        first = confined(problem, np.where(np.isnan(start), given.ORIGIN, start))
        if is_pinned(end := examine(problem, finish(problem, first, max_iter))):
            return end, True
    if (rows := len(problem.y)) <= LONG:
        if not search and is_pinned(end := examine(problem, follow(problem, start, max_iter))):
            return end, True
        p, led = explore(problem, start, max_iter, search * PATIENCE)
        return examine(problem, finish(problem, p, max_iter)), led
    random = np.random.default_rng(0)  # Evenly spaced rows could alias a wave.
    part = problem.sample(random.choice(rows, SAMPLE, replace=False))
    p, led = explore(part, start, max_iter, search * (PATIENCE - 2))
    end = examine(problem, finish(problem, p, min(max_iter, BRIEF)))
    left = part.residuals(end.p).var() if LIKELIHOOD else end.cost / rows
    pinned = is_pinned(end) or (KINKS and not (end.idle | end.tangled).any())  # for `go_on`
    if pinned and (GENTLE or left < EXPLAINED * part.spread().var()):
        return end, led
    # Those rows may have missed a faint or narrow feature. Take more, and those that fit worst.
    some = random.choice(rows, min(rows, 20 * SAMPLE), replace=False)
    worst = np.argpartition(np.abs(problem.residuals(end.p)), -SAMPLE // 4)[-SAMPLE // 4 :]
    again, _ = explore(problem.sample(np.append(some, worst)), start, max_iter, search * 2)
    own = [] if np.isnan(start).any() else [start]
    p, place = choose(problem, [*own, end.p, again], min(max_iter, HEATS[2][0]))
    return examine(problem, finish(problem, p, max_iter)), place < len(own) + led
