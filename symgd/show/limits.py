"""Which constraints and bounds hold at the end of a run, and what each costs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from symgd.formula.constraints import sides
from symgd.formula.text import readings
from symgd.run.problem import Problem
from symgd.wording import in_columns

MEANING = "A multiplier is the change in the best f for each unit that the right side is raised."
MET = 1e-9  # Within this share of the point's size, a constraint is shown as holding.
MOST_BOUNDS = 8  # Past this many, the bounds that hold are only counted.


def limit_fields(problem: Problem, result: Any, at_best: bool) -> Iterator[tuple[str, Any, None]]:
    """Multipliers mean something only `at_best`, where the run reached what it sought."""
    if not np.isfinite(result.fun):
        return
    lists = {
        "Subject to": _constraints(problem, result, at_best),
        "Bounds": _bounds(problem, result, at_best),
    }
    for label, rows in lists.items():
        yield label, in_columns([*rows], "<<<"), None
    if any(row[2] for rows in lists.values() for row in rows):
        yield "", MEANING, None


def _constraints(problem: Problem, result: Any, at_best: bool) -> list[tuple[str, str, str]]:
    formula, x, rows = problem.formula, result.x, []
    if not formula.constraints:
        return []
    gaps, nudge = (
        problem.constraints(x),
        np.sin(np.arange(1, len(x) + 1) ** 2) * (abs(x) + abs(x).max()),
    )
    beside = (problem.constraints(x + way * MET * nudge) for way in (1, -1))
    blurs = [np.fmax(abs(a - gap), abs(b - gap)) for gap, a, b in zip(gaps, *beside, strict=True)]
    rates = result.multipliers if at_best else [0.0] * len(gaps)
    for each, text, gap, blur, rate in zip(
        formula.constraints, readings(formula)[1], gaps, blurs, rates, strict=True
    ):
        breach = {"<=": gap, ">=": -gap, "=": abs(gap)}[sides(each).sign]
        holds = (abs(gap) <= blur) | (rate != 0) | (at_best and breach >= 0)
        if not np.all(holds | (breach < 0)):
            rows.append((text, f"broken by {np.max(breach):.4g}", ""))
        elif np.ndim(gap):
            held = np.broadcast_to(rate, gap.shape)[holds]
            words = f"{len(held):,} of {gap.size:,} at the limit"
            rows.append((text, "holds" if holds.all() else words, _range(held) * at_best))
        elif holds:
            rows.append((text, "holds", _range(rate) * at_best))
        else:
            rows.append((text, f"slack by {-breach:.4g}", ""))
    return rows


def _bounds(problem: Problem, result: Any, at_best: bool) -> list[tuple[str, str, str]]:
    if not (problem.plan.bounds and at_best):
        return []
    x, rates = result.x, getattr(result, "bound_multipliers", result.jac)
    low, high = problem.given_box(len(x))
    held = np.flatnonzero((x <= low) | (x >= high))
    if len(held) > MOST_BOUNDS:
        return [(f"{len(held):,} of {len(x):,}", "at the limit", _range(rates[held]))]
    labels = problem.labels(len(x)) if len(held) else []
    signs = np.where(low == high, "=", np.where(x <= low, ">=", "<="))
    return [(f"{labels[k]} {signs[k]} {x[k]:.9g}", "holds", _range(rates[k])) for k in held]


def _range(rates: Any) -> str:
    ends = dict.fromkeys(f"{end(rates) + 0.0:.7g}" for end in (np.min, np.max) if np.size(rates))
    return f"multiplier{'s' * (np.size(rates) > 1)} {' to '.join(ends)}" if ends else ""
