"""A small fit from a start, in few operations. What it leaves in doubt, `solve` does.

From `is_fair` on, a matrix may have a last axis with an entry for each of many curves.
"""

import math
from typing import Any

import numpy as np

from ..choices import BOUNDED, Array
from ..confirm.curvature import STEADY
from ..result import Result
from . import given
from .given import ABSOLUTE, BEND_COUNT, BENDS, JITTED, NONLINEAR, WEIGHTED
from .posing import SQUARABLE
from .problem import BLOCK, PARALLEL, Problem
from .report import errors_of, normal_loglik, result_of, summary, total_of

SPRINT = 40  # iterations at most
ARRIVED = 1e-6  # A step is short if it shifts the curve by this share of the residuals,
BLUR = 2e-13  # or by this share of itself.
NEAR = 0.5  # After a step that removes less than this share of the cost, Newton's method leads.
FAIR = 0.25  # A step must bring this share of the gain that it foretold.
LEAST_DAMPING = 1e-4
SHALLOW = 100.0  # JᵀJ may be at most this many times the curvature.


def at_once(problem: Problem, start: Array, max_iter: int) -> Any:
    """The result, or None if the fit needs more care than a sprint takes."""
    found = sprinted(problem, start, max_iter)
    return found and converged(problem, *found)


def converged(problem: Problem, p: Array, inverse: Array, residuals: Array, rss: Any) -> Result:
    """The result of a sprint, or of one for each curve."""
    dof = residuals.shape[-1] - p.shape[-1]
    variance = 1 + 0 * rss if ABSOLUTE else rss / dof
    errors, loglik = errors_of(inverse, variance), normal_loglik(problem, rss)
    fields = summary(problem, p, errors, variance, dof, p.shape[-1], loglik)
    return result_of("converged", "Converged.", fields, residuals, rss, total_of(problem))


def sprinted(problem: Problem, start: Array, max_iter: int) -> Any:
    """The parameters, the inverse of JᵀJ, the residuals and their sum of squares, or None."""
    if not len(start) < len(problem.y) <= BLOCK:
        return None
    if WEIGHTED and not (problem.sigma.min() > 0 and problem.sigma.max() < math.inf):
        return None
    start = start if NONLINEAR else np.nan_to_num(start)
    data = np.array(problem.data) if JITTED else problem.data
    walls = np.array([problem.low, problem.high])
    y = np.array(problem.y) if JITTED else problem.y
    try:
        found = sprint(start, y, data, problem.fixed, problem.sigma, walls, max_iter)
    except np.linalg.LinAlgError:
        return None
    return found if found[3] >= 0 else None


def sprint(p: Any, y: Any, data: Any, fixed: Any, sigma: Any, walls: Any, max_iter: int) -> Any:
    """Levenberg-Marquardt and then Newton's method. The sum of squares is NaN without evidence.

    The evidence is the usual, with the exact curvature in place of probes: Newton's step is short,
    and the curvature held across the one before.
    """
    count, heights = len(p), y / sigma if WEIGHTED else y
    a = np.zeros((2 + count + BEND_COUNT, len(y)))  # rows of 0, r, J and the second derivatives
    size, damping = math.sqrt(heights.dot(heights)), 0.0
    cost, push, normal, hessian = measured(p, a, y, data, fixed, sigma, False)
    near, before, has_before = not NONLINEAR, hessian, False
    for _ in range(min(max_iter, SPRINT) if SQUARABLE[0] < size < SQUARABLE[1] else 0):
        if not cost < math.inf or (BOUNDED and ((p < walls[0]) | (p > walls[1])).any()):
            break
        inverse = inverted(hessian if near else damped(normal, damping) if damping else normal)
        step, foretold = stepped(inverse, push)
        whole = math.sqrt(cost)
        short = ARRIVED * whole + BLUR * size
        if near and has_before and foretold <= short * short and holds(inverse, hessian - before):
            p, unit = p + step, inverted(normal)
            residuals, cost, bends = landed(a, step)
            if not JITTED:
                np.linalg.cholesky(hessian)  # It raises at a saddle.
            if BOUNDED and ((p <= walls[0]) | (p >= walls[1])).any():
                break
            if not is_firm(inverse, normal, unit, bends, short):
                break
            return p, unit, residuals, cost
        trial, nears = p + step, not damping and foretold < NEAR * cost + short * short
        found = measured(trial, a, y, data, fixed, sigma, nears)
        if is_fair(cost - found[0], foretold, whole, size):
            before, has_before, near = hessian, near, nears
            p, damping = trial, damping / 10 if damping > LEAST_DAMPING else 0.0
            cost, push, normal, hessian = found
        else:
            damping, near = 0.0 if near else max(10 * damping, 10 * LEAST_DAMPING), False
    return p, normal, a[1], math.nan


def measured(p: Any, a: Any, y: Any, data: Any, fixed: Any, sigma: Any, near: bool) -> Any:
    """Fill in the table. Returns the cost, Jᵀr, JᵀJ and, if `near`, half the cost's curvature."""
    count = len(p)
    if JITTED:
        for i in range(len(y)):
            row = given.model_at(p, data, i, fixed)
            a[1, i] = (y[i] - row[0]) / sigma[i] if WEIGHTED else y[i] - row[0]
            for k in range(1, len(row)):
                a[1 + k, i] = row[k] / sigma[i] if WEIGHTED else row[k]
        sums = np.empty((2 * count + 1, count))
        for j in range(count):
            sums[0, j] = inner(a, 1, 2 + j)
            for k in range(j + 1):
                both = sums[1 + j, k] = sums[1 + k, j] = inner(a, 2 + j, 2 + k)
                both -= inner(a, 1, BENDS[j, k]) if near and BENDS[j, k] else 0.0
                sums[1 + count + j, k] = sums[1 + count + k, j] = both
        return inner(a, 1, 1), sums[0], sums[1 : 1 + count], sums[1 + count :]
    values, a = given.model(*p, *data, *fixed), a if near else a[: 2 + count]
    np.subtract(y, next(values), a[1])
    for k in range(2, len(a)):
        a[k] = next(values)
    if WEIGHTED:
        a /= sigma
    sums = a[1 : 2 + count].dot(a.T)
    first, normal = sums[0], sums[1:, 2 : 2 + count]
    return first.item(1), first[2 : 2 + count], normal, normal - first[BENDS] if near else normal


def landed(a: Any, step: Any) -> Any:
    """The residuals after a short step, their sum of squares, and that of each own bend."""
    if JITTED:
        bends = np.zeros(len(step))
        for j in range(len(step)):
            bends[j] = inner(a, BENDS[j, j], BENDS[j, j])
            for i in range(a.shape[1]):
                a[1, i] -= step[j] * a[2 + j, i]
        return a[1].copy(), inner(a, 1, 1), bends
    residuals = a[1] - step.dot(a[2 : 2 + len(step)])
    return residuals, float(residuals.dot(residuals)), np.vecdot(a, a)[BENDS.diagonal()]


def inner(a: Any, j: int, k: int) -> Any:
    total = 0.0
    for i in range(a.shape[1]):
        total += a[j, i] * a[k, i]
    return total


def is_fair(gain: Any, foretold: Any, whole: Any, size: Any) -> Any:
    """Did a step bring enough of the gain that it foretold, as far as rounding lets that show?"""
    return gain > FAIR * abs(foretold) - BLUR * size * (whole + BLUR * size)


def damped(normal: Any, damping: Any) -> Any:
    matrix = normal.copy()
    for j in range(len(matrix)):
        matrix[j, j] *= 1 + damping
    return matrix


def inverted(matrix: Any) -> Any:
    """By Gauss and Jordan's sweeps, with NaN if the matrix is not positive definite."""
    if not JITTED and matrix.ndim == 2:
        return np.linalg.inv(matrix)  # This is quicker, but leaves that test to be made.
    m = matrix.copy()
    for k in range(len(m)):
        pivot = (1 + 0 * np.sqrt(m[k, k])) / m[k, k]
        m[k, k] = 1.0
        for j in range(len(m)):
            m[k, j] *= pivot
        for i in range(len(m)):
            if i != k:
                share, m[i, k] = 1 * m[i, k], 0.0
                for j in range(len(m)):
                    m[i, j] -= share * m[k, j]
    return m


def stepped(inverse: Any, push: Any) -> Any:
    """The step, and the gain that it foretells."""
    if JITTED:
        step, foretold = np.zeros(len(push)), 0.0
        for j in range(len(push)):
            for k in range(len(push)):
                step[j] += inverse[j, k] * push[k]
            foretold += step[j] * push[j]
        return step, foretold
    if push.ndim > 1:
        step = (inverse * push).sum(axis=1)
        return step, (step * push).sum(axis=0)
    step = inverse.dot(push)
    return step, float(step.dot(push))


def holds(inverse: Any, change: Any) -> Any:
    """Is this change in the curvature a small share of it, in every direction?"""
    if JITTED:
        total = 0.0
        for j in range(len(change)):
            for k in range(len(change)):
                one, other = 0.0, 0.0
                for i in range(len(change)):
                    one += inverse[j, i] * change[i, k]
                    other += inverse[k, i] * change[i, j]
                total += one * other
        return total < STEADY**2
    if change.ndim == 2:
        shares = inverse.dot(change)
        return np.vdot(shares, shares.T) < STEADY**2
    shares = np.einsum("ij...,jk...->ik...", inverse, change)
    return np.einsum("ij...,ji...", shares, shares) < STEADY**2


def is_firm(inverse: Any, normal: Any, unit: Any, bends: Any, short: Any) -> Any:
    """Is the bowl deep, no parameter much like the others, and none on a plateau?"""
    firm = True
    for j in range(len(normal)):
        square = normal[j, j]
        firm = firm & (square * unit[j, j] < 1 / PARALLEL) & (inverse[j, j] < SHALLOW * unit[j, j])
        firm = firm & (2 * bends[j] ** 0.5 * short < square)
    return firm
