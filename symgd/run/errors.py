"""The standard errors at the minimum of a negative log-likelihood, from its curvature there."""

from typing import Any, NamedTuple

import numpy as np

from symgd.errors import SymgdError
from symgd.formula.graph import ROWS, Node
from symgd.run.problem import Array, Problem

MOST_VARIABLES = 1000
NUDGE = 1e-4  # standard errors, over which the gradient is differenced
STEADY = 1e-3  # The curvature may change by this share between two widths.
LOST = 1e-9  # One that is this small beside its fellows is only rounding.
NORMAL = 1.959963984540054  # The normal distribution holds 95% within this reach.


class Errors(NamedTuple):
    covariance: Array  # NaN for a variable that has no error
    note: str = ""  # why some have none

    @property
    def stderr(self) -> Array:
        return np.sqrt(self.covariance.diagonal())


def check_errors(problem: Problem, length: int) -> None:
    """Refuse, before it runs, a problem whose curvature would not give its errors."""
    if problem.formula.constraints:
        raise SymgdError("--errors takes bounds, but no constraints. Solve those for a variable.")
    if length > MOST_VARIABLES:
        raise SymgdError(f"--errors takes at most {MOST_VARIABLES:,} variables, not {length:,}.")
    if _is_average(problem.formula.root):
        raise SymgdError(
            "--errors needs the negative log-likelihood of all the rows. A mean over them would "
            "give the errors of a single row. Write sum in place of mean."
        )


def _is_average(root: Node) -> bool:
    """Is a term of the formula a mean over the rows, or divided by their number?"""
    pending, seen = [root], set()
    while pending:
        seen.add(each := pending.pop())
        if each.op == "mean" or (each.op == "div" and each.args[1] is ROWS):
            return True
        scaled = each.op in ("mul", "div") and any(arg.op == "number" for arg in each.args)
        if scaled or each.op in ("add", "sub", "neg"):
            pending += {*each.args} - seen
    return False


@np.errstate(all="ignore")
def errors_at(problem: Problem, x: Array, reached: bool) -> Errors:
    """The inverse of the Hessian. A variable at a bound is held there."""
    none = np.full((len(x), len(x)), np.nan)
    low, high = problem.box(len(x))
    free = np.flatnonzero((low < x) & (x < high))
    if not reached or not len(free):
        return Errors(none, "every variable is at a bound" if reached else "no optimum was reached")
    sign = -1 if problem.plan.maximize else 1

    def curvature(steps: Array) -> Any:
        turns = [problem.gradient(x + step) - problem.gradient(x - step) for step in steps]
        found = sign * np.reshape(turns, steps.shape) @ steps.T / 2
        return (found + found.T) / 2

    # Steps along each variable, and then along each axis of the bowl, that raise f equally.
    steps = np.diag(1e-7 * np.where(x == 0, 1, np.abs(x)))[free]
    least = np.diag(1e-9 * np.abs(x))[free]  # Less would be lost in rounding.
    for _ in range(3):
        bends = np.abs(curvature(steps).diagonal())
        steps = np.maximum(steps * np.where(bends > 0, NUDGE / np.sqrt(bends), 1e3)[:, None], least)
    whole = curvature(steps)
    if not np.isfinite(whole).all():
        return Errors(none, "the optimum is at the edge of the formula's domain")
    scales = np.where(whole.diagonal() > 0, whole.diagonal() ** -0.5, 0.0)
    values, vectors = np.linalg.eigh(whole * scales * scales[:, None])
    seen = values > LOST
    axes = (vectors[:, seen] / np.sqrt(values[seen])).T * scales @ steps
    nudge = max(NUDGE, np.sqrt(whole.diagonal().max()))
    near, far = (curvature(width * axes) / width**2 for width in (nudge, np.e * nudge))
    if not np.abs(near - far).max(initial=0) < STEADY or not np.all(np.linalg.eigvalsh(near) > 0):
        return Errors(none, "the curvature at the optimum is not steady, as on a kink")
    known = np.zeros(len(x), bool)
    known[free] = np.linalg.norm(vectors[:, ~seen], axis=1) < 1e-5
    covariance = np.where(known & known[:, None], axes.T @ np.linalg.solve(near, axes), np.nan)
    note = "" if known.all() else "those with none are at a bound, or not pinned down by f"
    return Errors(covariance, note)
