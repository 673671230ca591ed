"""The errors of `run --errors`, for the terminal and for JSON."""

import math
from typing import Any

from symgd.run.errors import NORMAL, Errors
from symgd.run.problem import Array, Problem
from symgd.show.report import field
from symgd.wording import in_columns


def show_errors(problem: Problem, x: Array, errors: Errors) -> None:
    rows = [
        (name, f"{value:.7g}", f"± {error:.3g}", f"95%: {value - reach:.4g} to {value + reach:.4g}")
        if math.isfinite(reach := NORMAL * error)
        else (name, f"{value:.7g}", "none")
        for name, value, error in zip(problem.labels(len(x)), x, errors.stderr, strict=True)
    ]
    lines = in_columns(rows, "<><<", gap=2) if any(row[3:] for row in rows) else []
    what = "log-likelihood" if problem.plan.maximize else "negative log-likelihood"
    said = [f"from the curvature, if f is a {what}"] if lines else []
    field("Errors", [*said, *lines, *filter(None, ["none: " * (not lines) + errors.note])])


def plain_errors(problem: Problem, errors: Errors) -> dict[str, Any]:
    return {
        "stderr": problem.by_name(errors.stderr),
        "covariance": errors.covariance,
        "errors_note": errors.note or None,
    }
