"""What a fit says of itself: why it ended, and the errors of its parameters."""

import functools
import math
from typing import Any

import numpy as np

from ..choices import BOUNDED, VARIABLES
from .given import ABSOLUTE, ROBUST, WEIGHTED
from .problem import Problem, sum_of_squares, weighed
from .verdict import is_pinned

NORMAL = 1.959963984540054  # The normal distribution holds 95% within this reach.


def explain(end: Any) -> tuple[str, str]:
    """The reason for the end, and its message."""

    def named(which: Any) -> str:
        *others, last = np.array(VARIABLES)[which]
        return f"{', '.join(others)} and {last}" if others else str(last)

    if end.cost == np.inf:
        return (
            "undefined",
            "The model is not finite in every row, for any parameters that were tried.",
        )
    if not end.clear:
        moving = named(end.wanted >= end.wanted.max() / 10)
        mend = "Allow more iterations, or give" if end.cut else "Give"
        words = f"No minimum was reached: the fit may go on improving as it moves {moving}, "
        words += f"perhaps without end. {mend} bounds, a fixed value or a simpler model."
        return "max-iter" if end.cut else "unsettled", words
    words = "Converged." * is_pinned(end)
    if end.tangled.any():
        words += f" The data cannot separate {named(end.tangled)}: other values fit equally well."
        words += " Fix one of them, or write the model with fewer parameters."
    if end.idle.any():
        words += f" The data do not determine {named(end.idle)}: a small change leaves the curve"
        words += " as it is. Give a fixed value, bounds or a simpler model."
    if BOUNDED and (held := ~end.loose & ~end.idle).any():
        words += f" At a bound, and so without an error: {named(held)}."
    return "converged" if is_pinned(end) else "undetermined", words.strip()


@functools.cache
def student(dof: int) -> float:
    """The t within which Student's distribution holds 95%, by Newton's method on its integral."""
    height = math.exp(math.lgamma((dof + 1) / 2) - math.lgamma(dof / 2)) / math.sqrt(math.pi)
    nodes, weights = np.polynomial.legendre.leggauss(20)  # These and 12 steps give every digit.
    angle = 0.0  # With t = √dof tan(angle), the density is height * cos(angle)^(dof - 1).
    for _ in range(12):
        area = angle / 2 * weights @ np.cos(angle / 2 * (nodes + 1)) ** (dof - 1)
        angle += (0.95 / 2 / height - area) / math.cos(angle) ** (dof - 1)
    return math.sqrt(dof) * math.tan(angle)


def statistics(problem: Problem, end: Any) -> dict[str, Any]:
    """The errors, from the covariance s²(JᵀJ)⁻¹. Each is NaN where it would mean nothing."""
    p, root, dof = end.p, end.root, len(problem.y) - len(end.root)
    residuals = problem.residuals(p)
    rss = sum_of_squares(residuals)
    mean = np.average(problem.y, weights=problem.sigma**-2) if WEIGHTED else problem.y.mean()
    total = sum(sum_of_squares(weighed(block, block.y - mean)) for block in problem.blocks())
    if ROBUST:
        # Huber's estimate of s², which outliers do not inflate. J is without the robust weights.
        _, weight, curvature = problem.loss((residuals / problem.scale) ** 2)
        bend = curvature.mean()
        correction = 1 + len(root) / len(residuals) * curvature.var() / bend**2
        variance = np.sum((weight * residuals) ** 2) / (dof or np.nan) * (correction / bend) ** 2
        R, _, _ = problem.but(loss=lambda z: (z, z**0, z**0)).linearise(p[None])
        root = np.linalg.pinv(R[0, :, :-1] @ root.T).T @ root
    else:
        variance = 1.0 if ABSOLUTE else rss / (dof or np.nan)
    known = end.clear & end.loose & ~end.tangled
    inverse = np.where(known & known[:, None], root.T @ root, np.nan)
    scales = np.sqrt(inverse.diagonal())
    stderr = scales * np.sqrt(variance)
    reach = stderr * (NORMAL if ABSOLUTE else student(max(dof, 1)))
    found = {
        "stderr": dict(zip(VARIABLES, stderr.tolist())),
        "intervals": dict(zip(VARIABLES, zip((p - reach).tolist(), (p + reach).tolist()))),
        "covariance": inverse * variance,
        "correlation": (inverse / scales / scales[:, None]).clip(-1, 1),
        "residuals": residuals,
        "rss": float(rss),
        "r_squared": float(1 - rss / total) if np.ptp(problem.y) else np.nan,
        "dof": dof,
    }
    return found | {"loss_scale": float(problem.scale)} if ROBUST else found
