"""What a fit says of itself: why it ended, the errors of its parameters, and how good it is."""

import math
from typing import Any

import numpy as np

from ..choices import BOUNDED, PARAMS, Array
from ..result import Result
from . import given
from .arrow import is_dense, plain_roots
from .errors import derived, reach_of
from .given import (
    ABSOLUTE,
    COUNTS,
    GROUPED,
    HAS_DERIVED,
    HAS_FIXED,
    HAS_LIMITS,
    LIKELIHOOD,
    RESPONSES,
    ROBUST,
    STACKED,
    WEIGHTED,
)
from .likelihood import CERTAIN, observed_root
from .problem import BLOCK, NEGLIGIBLE, Problem, sum_of_squares, weighed
from .verdict import is_pinned

MOST_NAMED = 12  # parameters in a message
MOST_COVARIED = 200  # More parameters than this keep their covariance in parts.


def explain(problem: Any, end: Any) -> tuple[str, str]:
    """The reason for the end, and its message."""
    if end.cost == np.inf:
        what = "likelihood is not positive" if LIKELIHOOD else "model is not finite"
        return "undefined", f"The {what} in every row, for any parameters that were tried."
    moving = end.wanted >= end.wanted.max() / 10
    if LIKELIHOOD and not is_pinned(end):
        if words := runaway(problem, end, moving):
            return "unsettled", f"The likelihood has no maximum: {words}"
    if not end.clear:
        mend = "Allow more iterations, or give" if end.cut else "Give"
        words = f"No {'maximum' if LIKELIHOOD else 'minimum'} was reached: the fit may go on "
        words += f"improving as it moves {named(problem, moving)}, perhaps without end"
        words += " or to the edge of what the family allows. " if LIKELIHOOD else ". "
        words += f"{mend} bounds, a fixed value or a simpler model."
        return "max-iter" if end.cut else "unsettled", words
    words = "Converged." * is_pinned(end)
    if end.tangled.any():
        words += f" The data cannot separate {named(problem, end.tangled)}: other values fit"
        words += " equally well. Fix one of them, or write the model with fewer parameters."
    if end.idle.any():
        if LIKELIHOOD:
            words += f" The likelihood has no maximum that determines {named(problem, end.idle)}:"
            words += " it stays level there, or rises ever more slowly."
        else:
            words += f" The data do not determine {named(problem, end.idle)}: a small change"
            words += " leaves the curve as it is."
        words += " Give a fixed value, bounds or a simpler model."
    if BOUNDED and (held := at_bounds(problem, end)).any():
        words += f" At a bound, and so without an error: {named(problem, held)}."
    return "converged" if is_pinned(end) else "undetermined", words.strip()


def at_bounds(problem: Problem, end: Any) -> Any:
    return ~end.loose & ~end.idle & (problem.low < problem.high)


def named(problem: Problem, which: Any) -> str:
    *others, last = np.array(problem.names)[which]
    if len(others) > MOST_NAMED:
        others, last = others[:MOST_NAMED], f"{len(others) + 1 - MOST_NAMED} more"
    return f"{', '.join(others)} and {last}" if others else str(last)


def runaway(problem: Any, end: Any, moving: Any) -> str:
    """Why the likelihood rises without end, if that can be told."""
    spreads = problem.spreads(end.p)
    if COUNTS:
        certain = spreads < CERTAIN
        if certain.any() and (end.idle.any() or not end.clear or is_structured(problem, end)):
            extreme = end.idle | end.tangled | moving & (not end.clear)
            if GROUPED:  # A label whose rows are all certain only holds up the rest.
                alone = ~np.isin(range(len(end.p)), problem.places[:, ~certain])
                extreme = alone if alone.any() else extreme
            words = f"it rises as {certain.sum():,} of the rows come to be predicted with"
            words += " certainty, as when classes are separable or a group's counts are all 0."
            words += f" That moves {named(problem, extreme)} to an extreme."
            return words + " Give bounds or a simpler model."
    elif spreads.min() < NEGLIGIBLE * abs(problem.y).max():
        words = "some rows can be met exactly, so it rises without end as their spread shrinks"
        return words + " to 0. Fix or bound that spread."
    if HAS_LIMITS:
        predictors = problem.predictors(end.p)
        for reached, words in given.limits(*predictors, *problem.data, *problem.fixed):
            if np.any(reached):
                return f"it rises as the family's {words}, or fix that argument."
    return ""


def is_structured(problem: Problem, end: Any) -> bool:
    """Would the rows that are predicted with certainty tell the tangled parameters apart?"""
    if GROUPED and not is_dense(problem):
        return True
    tables = problem.tables(end.p[None], range(len(end.p)))
    a = np.hstack([a[0, :-1][end.loose] for a, _, _ in tables])
    return bool(np.linalg.matrix_rank(a / np.linalg.norm(a, axis=1)[:, None]) > len(end.root))


def report(problem: Any, end: Any) -> Result:
    """With errors from the covariance s²(JᵀJ)⁻¹. Each is NaN where it would mean nothing."""
    reason, message = explain(problem, end)
    rank: float
    root, rank, trusted = end.root, len(end.root), end.clear
    if GROUPED and not is_dense(problem):
        rank, trusted = end.rank, end.trusted
    dof, residuals = len(problem.y) - rank, problem.residuals(end.p)
    if LIKELIHOOD:
        residuals = np.where(residuals == 0, 0.0, residuals / problem.spreads(end.p))
        if end.clear and (not GROUPED or is_dense(problem)):
            root = observed_root(problem, end)
        rss, variance = math.nan, 1.0
        parts = given.constant_part(problem.y, *problem.data, *problem.fixed) + 0 * problem.y
        loglik = float(parts.sum() - problem.costs(end.p[None])[0] / 2)
    elif ROBUST:
        # Huber's estimate of s², which outliers do not inflate. J is without the robust weights.
        _, weight, curvature = problem.loss((residuals / problem.scale) ** 2)
        bend = curvature.mean()
        correction = 1 + rank / len(residuals) * curvature.var() / bend**2
        variance = np.sum((weight * residuals) ** 2) / (dof or np.nan) * (correction / bend) ** 2
        plain = problem.but(loss=lambda z: (z, z**0, z**0))
        if GROUPED and not is_dense(problem):
            end.own, root = plain_roots(plain, end)
        else:
            R, _, _ = plain.linearise(end.p[None])
            root = np.linalg.pinv(R[0, :, :-1] @ root.T).T @ root
        rss, loglik = float(sum_of_squares(residuals)), math.nan
    else:
        rss = float(sum_of_squares(residuals))
        variance = 1.0 if ABSOLUTE else rss / (dof or np.nan)
        loglik = normal_loglik(problem, rss)
    if not (ABSOLUTE or LIKELIHOOD) and not dof:
        message += " There are no more rows than parameters, so there are no errors."
    known = trusted & end.loose & ~end.tangled
    if GROUPED and not is_dense(problem):
        inverse = np.where(known, root, np.nan).T, np.where(known[:, None], end.own, np.nan)
        errors = errors_in_parts(problem, inverse, variance)
    else:
        errors = errors_of(np.where(known & known[:, None], root.T @ root, np.nan), variance)
    if BOUNDED:  # One that ends at a bound was fitted all the same.
        rank += int(at_bounds(problem, end).sum())
    if reason not in ("converged", "undetermined"):  # The criteria compare optima.
        rank = math.nan
    fields = summary(problem, end.p, errors, float(variance), dof, rank, loglik)
    total = math.nan if LIKELIHOOD else total_of(problem)
    return result_of(reason, message, fields, residuals, rss, total)


def result_of(
    reason: Any, message: Any, fields: Any, residuals: Any, rss: Any, total: Any
) -> Result:
    """With many curves, each field has a row for each."""
    success: Any = reason == "converged"
    if residuals.ndim > 1:
        success = np.full(len(rss), success)
        reason, message = np.array([[reason], [message]], object).repeat(len(rss), axis=1)
    return Result(
        success=success,
        reason=reason,
        message=message,
        **fields,
        residuals=residuals,
        rss=rss,
        r_squared=1 - rss / total if residuals.ndim > 1 else float(1 - rss / total),
    )


def normal_loglik(problem: Problem, rss: Any) -> Any:
    """The log-likelihood, if the noise is normal."""
    rows = problem.y.shape[-1]
    misfit = rss if ABSOLUTE else rows * (np.log(rss / rows) + 1)
    if WEIGHTED:
        misfit = misfit + 2 * np.log(problem.sigma).sum(axis=-1)
    return -(misfit + rows * math.log(2 * math.pi)) / 2


def total_of(problem: Problem) -> Any:
    """The sum of squares about the mean, or NaN if there is nothing to explain."""
    if not (STACKED or WEIGHTED) and problem.y.ndim == 1 and len(problem.y) > BLOCK:
        mean = problem.y.mean()
        total = sum(sum_of_squares(block.y - mean) for block in problem.blocks())
        return total if (problem.y != problem.y[0]).any() else math.nan
    y = problem.y - problem.y[..., :1]  # So that a constant leaves no rounding.
    if STACKED:  # Each equation has its own mean.
        shape = (*y.shape[:-1], len(RESPONSES), -1)
        weights = (weighed(problem, np.ones(y.shape)) ** 2).reshape(shape)
        y = y.reshape(shape) - y.reshape(shape)[..., :1]
        y = y - np.average(y, axis=-1, weights=weights, keepdims=True)
        total = (weights * y * y).sum(axis=(-2, -1))
    elif WEIGHTED:
        weights = problem.sigma**-2
        y = y - (weights * y).sum(axis=-1, keepdims=True) / weights.sum(axis=-1, keepdims=True)
        total = (weights * y * y).sum(axis=-1)
    elif y.ndim == 1:
        y -= y.sum() / len(y)
        total = y.dot(y)
    else:
        y -= y.mean(axis=-1, keepdims=True)
        total = np.einsum("...i,...i", y, y)
    return total * (total / total)


def errors_of(inverse: Array, variance: Any) -> tuple[Any, ...]:
    """The standard errors, the covariance and the correlation."""
    scales = np.sqrt(inverse.diagonal(0, -2, -1))
    correlation = inverse / (scales[..., None] * scales[..., None, :])
    covariance = (inverse.T * variance).T
    return (scales.T * variance**0.5).T, covariance, np.maximum(np.minimum(correlation, 1.0), -1.0)


def errors_in_parts(problem: Problem, inverse: Any, variance: Any) -> tuple[Any, ...]:
    """The same from a root for all the groups, and one within each."""
    common, own = inverse
    group = np.full(len(own), -1)
    group[problem.own.T] = np.arange(len(problem.own))
    if len(own) <= MOST_COVARIED:
        return errors_of(common @ common.T + (group == group[:, None]) * (own @ own.T), variance)
    common, own = common * variance**0.5, own * variance**0.5
    return (
        np.sqrt(np.vecdot(common, common) + np.vecdot(own, own)),
        None,
        None,
        (common, own, group),
    )


def summary(
    problem: Problem, p: Array, errors: Any, variance: Any, dof: Any, rank: Any, loglik: Any
) -> dict[str, Any]:
    """The fields that go by name, and the criteria. With many curves, each has a row for each."""
    names, stderr, reach = problem.names, errors[0], reach_of(dof, 0.95)
    if p.ndim == 1:
        values, stderr, loglik = p.tolist(), stderr.tolist(), float(loglik)
        intervals: Any = [(v - reach * e, v + reach * e) for v, e in zip(values, stderr)]
    else:
        values, stderr = p.T, stderr.T
        intervals = np.stack([values - reach * stderr, values + reach * stderr], axis=-1)
    fields = {
        "params": dict(zip(names, values)),
        "stderr": dict(zip(names, stderr)),
        "intervals": dict(zip(names, intervals)),
        "covariance": errors[1],
        "correlation": errors[2],
        "variance": variance,
        "dof": dof if p.ndim == 1 else np.full(len(p), dof),
        "loglik": loglik,
        "aic": 2 * rank - 2 * loglik,
        "bic": math.log(problem.y.shape[-1]) * rank - 2 * loglik,
    }
    if GROUPED:
        fields["covariance_parts"] = errors[3] if errors[3:] else None
    if HAS_FIXED:
        for name, value in zip(PARAMS, problem.fixed.tolist()):
            fields["params"][name] = value if p.ndim == 1 else np.full(len(p), value)
    if ROBUST:
        fields["loss_scale"] = float(problem.scale) if p.ndim == 1 else np.full(len(p), np.nan)
    if HAS_DERIVED:
        fields["derived"] = derived(problem, p, Result(**fields), reach)
    return fields
