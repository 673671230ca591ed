"""Levenberg-Marquardt, for many starts at once."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from ..choices import BOUNDED, KINKS, Array
from .given import LIKELIHOOD, LINEAR_IN, NONLINEAR, PROJECTS, ROBUST
from .problem import BLOCK, NEGLIGIBLE, Problem

FAINT = 1e-150  # A length whose square is all but out of range.
MEMORY = 0.7  # D forgets slowly, so that a parameter whose slope fades is not flung far away.
UNDAMPED = 1e-4  # The share of D that a parameter keeps if it is solved for anyway.
GAINS = np.array([0.2, 0.7])  # shares of the foretold gain that part poor, fair and good steps
FACTORS = np.array([4.0, 0.7, 0.15])  # of λ, after each of those
HEADWAY = 0.999  # What does not fall below this share of itself has stopped falling.
FINISHED = 1e-7  # The tolerance of a finished fit. The cost could show no more gain.


def decompose(R: Array, lengths: Array) -> tuple[Array, Array, Array]:
    """The singular values of J/D, the part of r along each, and the steps that undo those parts."""
    inverse = np.where(lengths > FAINT, 1 / lengths, 0.0)[:, None]
    u, s, vt = np.linalg.svd(R[..., :-1] * inverse, full_matrices=False)
    seen = s > NEGLIGIBLE * s[:, :1]
    s = np.where(seen, s, np.inf)
    return s, seen * (R.mT[:, -1:] @ u)[:, 0], vt * inverse / s[..., None]


def lengths_of(R: Array) -> Any:
    """The length of each column of J, and that of r."""
    lengths = np.sqrt(np.vecdot(R.mT, R.mT))
    return lengths[..., :-1], lengths[..., -1]


def rounding_of(p: Array, lengths: Array, size: Array) -> Any:
    """How far rounding alone may move the vector of residuals."""
    return np.spacing(1.0) * (size + np.vecdot(np.abs(p), lengths))


def confined(problem: Problem, p: Any) -> Any:
    return np.clip(p, problem.low, problem.high) if BOUNDED else p


def is_squares(problem: Problem) -> bool:
    """Only then can the linear parameters be solved for."""
    return type(problem) is Problem


def solve_linear(problem: Problem, p: Array) -> Array:
    """p with the best linear parameters, given the others (Golub and Pereyra 1973)."""
    p = p.copy()
    for _ in range(3 if BOUNDED or ROBUST else 1):  # Weights and bounds would need more than one.
        R, _, _ = problem.linearise(p, LINEAR_IN)
        D, _ = lengths_of(R)
        _, parts, steps = decompose(R, D * problem.free(p, R, LINEAR_IN) if BOUNDED else D)
        p[:, LINEAR_IN] += (parts[:, None] @ steps)[:, 0]
        p = confined(problem, p)
    return p


def descend(
    problem: Problem, p: Array, max_iter: int, tolerance: float, damping: Any, project: bool = True
) -> Any:
    """Take each row of p downhill, by the method of Levenberg (1944) and Marquardt (1963):

    (JᵀJ + λD²) step = Jᵀr,  and p ← p + step if that lowers the cost.

    J is the Jacobian and r the residuals. D holds the lengths of J's columns, so units do not
    matter. The damping λ falls after a step that does what J foretold, and rises otherwise.
    A row ends when all that J can still explain is below `tolerance` times the length of r.
    """
    if LIKELIHOOD:
        project = project and is_squares(problem)
    p = solve_linear(problem, p) if PROJECTS and project else p.copy()
    R, cost, size = problem.linearise(p)
    damping, recent, before = np.full(len(p), damping), np.zeros(p.shape), 0.0
    live, to_beat = np.flatnonzero(np.isfinite(cost)), np.full(len(p), np.inf)
    for nit in range(max_iter + 1):
        here, factor = p[live], R[live]
        lengths, whole = lengths_of(factor)
        D = recent[live] = np.maximum(lengths, MEMORY * recent[live])
        if PROJECTS and project:
            D[:, LINEAR_IN] = UNDAMPED * lengths[:, LINEAR_IN]
        s, parts, steps = decompose(factor, D * problem.free(here, factor) if BOUNDED else D)
        taken = parts / (1 + damping[live, None] / s**2)
        foretold, left = np.vecdot(taken, 2 * parts - taken), np.sqrt(np.vecdot(parts, parts))
        rounding = rounding_of(here, lengths, size[live])
        noise = 4 * rounding * (whole + rounding)  # the least change of cost that means anything
        going = left > tolerance * whole + rounding
        going &= (foretold > noise) | (left < to_beat[live])  # The slope sees past the cost.
        if nit == max_iter or not going.any():
            break
        trial = confined(problem, (here + (taken[:, None] @ steps)[:, 0])[going])
        live, s, left, foretold, noise = (v[going] for v in (live, s, left, foretold, noise))
        if PROJECTS and project:  # This straightens the valleys that linear parameters cause.
            trial = solve_linear(problem, trial)
        if NONLINEAR and not (BOUNDED or ROBUST or KINKS or LIKELIHOOD):
            # A pass over a long table is dear. Spare the last, if the rate shows it needless.
            if len(problem.y) > 10 * BLOCK and len(p) == 1 and damping[0] == 0:
                if 100 * left[0] < before and left[0] ** 2 < 10 * tolerance * whole[0] * before:
                    R[0, :, -1] -= R[0, :, :-1] @ (trial - p)[0]
                    return SimpleNamespace(p=trial, R=R, cost=cost - foretold, size=size, cut=False)
            before = left[0]
        new_R, new_cost, new_size = problem.linearise(trial)
        gain = cost[live] - new_cost + noise * (foretold <= noise)
        grade = GAINS.searchsorted(np.fmax(gain / foretold, 0))
        least = np.where(grade, 0, s.min(axis=1) ** 2 / 2)  # Less would not shorten the step.
        damping[live] = np.maximum(FACTORS[grade] * damping[live], least)
        better, moved = gain > 0, live[gain > 0]
        to_beat[live] = np.where(better & (left**2 > noise), np.inf, HEADWAY * left)
        p[moved], R[moved] = trial[better], new_R[better]
        cost[moved], size[moved] = new_cost[better], new_size[better]
    return SimpleNamespace(p=p, R=R, cost=cost, size=size, cut=going.any())


def finish(problem: Problem, point: Array, max_iter: int) -> Any:
    """Take one set of parameters the last of the way, to a small part of its standard errors."""
    return descend(problem, point[None], max_iter, FINISHED, damping=0.0, project=False)
