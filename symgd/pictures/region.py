"""The window that a user asks for."""

import numpy as np

from symgd.emit.layout import place_of
from symgd.emit.options import Box, check_box
from symgd.errors import SymgdError
from symgd.read.declared import check_names
from symgd.run.problem import Array, Problem


def check_region(problem: Problem, region: Box | None) -> Box:
    sides = check_box(region or {}, "region")
    given = {place_of(problem.formula, name): each for name, each in sides.items()}
    check_names("--region", given, problem.formula.variables)
    for name, (low, high) in given.items():
        if low is not None and high is not None and not 1e-12 * abs(low) < high - low < 1e300:
            raise SymgdError(f"--region: {name} from {low:g} to {high:g} cannot be drawn.")
    return given


def corners_of(problem: Problem, length: int, region: Box | None) -> Array:
    """Its lowest and highest corner, which are infinite where it says nothing."""
    return np.array(problem.layout.corners(check_region(problem, region), length))


def framed(low: Array, high: Array, least: Array, most: Array) -> tuple[Array, Array]:
    """The window from `low` to `high`, with each side that the region gives in its place."""
    span = high - low
    low = np.where(np.isfinite(least), least, np.where(low < most, low, most - span))
    return low, np.where(np.isfinite(most), most, np.where(high > low, high, low + span))
