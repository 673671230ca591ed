"""Where a run begins when no start is given: repeatable guesses at which the formula is defined."""

import math
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symgd.derive.derivatives import Derivatives
from symgd.formula.graph import walk

Array = NDArray[np.float64]

FARTHER = (-1, 3, -3, 10, -10)  # Later starts are such multiples of a first one.


def narrowed(made: Any, box: tuple[Array, Array], inputs: Mapping[str, Any]) -> tuple[Array, Array]:
    """The box, within a module's constraints that are simple bounds. They may hold params."""
    if hasattr(made, "simple_bounds"):
        data = [made.columns(inputs["data"])] if "data" in inputs else []
        made.Limits(np.zeros_like(box[0]), *box, made.constants(inputs.get("params")), *data)
    return box


def default_starts(
    derived: Derivatives, box: tuple[Array, Array], made: Any, inputs: Mapping[str, Any]
) -> Iterator[Array]:
    """The first of a fixed run of guesses at which the formula is finite, then a few more."""

    def is_finite(point: Array) -> bool:
        if not math.isfinite(made.objective(point, **inputs)):
            return False
        gaps = made.constraints(point, **inputs) if derived.formula.constraints else []
        return all(np.isfinite(each).all() for each in (made.gradient(point, **inputs), *gaps))

    (low, high), random = box, np.random.default_rng(0)
    closed = np.isfinite(low) & np.isfinite(high)

    @np.errstate(all="ignore")
    def usable(guess: Array) -> Array | None:
        inside = np.where(guess < low, low + abs(guess), guess)
        inside = np.where(guess > high, high - abs(guess), inside)
        point = np.where(closed, low + random.uniform(0.1, 0.9, len(low)) * (high - low), inside)
        for digits in (2, 5, 15):  # Short numbers are easier to type again.
            short = point.round(digits)
            fits = ((low <= short) & (short <= high)).all()
            if fits and is_finite(short):
                return short
        return None

    guesses = map(usable, _guesses(derived, len(low), random))
    for first in islice((each for each in guesses if each is not None), 1):
        yield first
        farther = (k * np.sign(first) * random.uniform(0.5, 1, len(low)) for k in FARTHER)
        yield from (each for each in map(usable, farther) if each is not None)


def _guesses(derived: Derivatives, length: int, random: np.random.Generator) -> Iterator[Array]:
    # What is divided by is mostly meant to be positive, as are the quantities in a design.
    if not (derived.has_poles or derived.formula.constraints):
        yield random.uniform(-2, 2, length)
    yield random.uniform(0.1, 0.9, length)
    yield random.uniform(0.1, 0.9, length) / length
    nodes = walk([derived.formula.root, *derived.formula.constraints])
    marks = [0.0, *(float(each.value) for each in nodes if each.op == "number")]
    marks += derived.formula.params.values()
    for attempt in range(max(20, min(3000, 10**7 // (length + 10 * len(nodes))))):
        # Domains end at the formula's own numbers, so look beside those as well as around 0.
        shape = length if attempt % 2 else 1
        centre = random.choice(marks, shape) * random.choice([-1, 1], shape) * (attempt % 3 > 0)
        side = random.choice([-1, 1], shape) * 10 ** random.uniform(-3, 1 + attempt / 200, shape)
        yield centre + side * random.uniform(0.1, 1, length)
