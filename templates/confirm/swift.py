"""The survey's descent on plain floats, where it takes a fraction of the time and can be compiled.

The generator makes a function of each method that it needs. In place of `self` they take `ground`.
"""

from typing import Any

import numpy as np

from .. import formula
from ..choices import COMPILED, KINKS, POLES, Array, Inputs, Point, Vector
from ..formula import evaluate, packed
from .curvature import step_in_floats
from .survey import Survey

settle_on_ground: Any = None
noise_on_ground: Any = None


def attributes(ground: Any) -> None:
    """Each of those functions begins so."""
    floor: Vector
    low: Vector
    high: Vector
    share: float
    way: Vector  # noqa: F842
    floor, share, spent, ways, low, high, *inputs = ground  # noqa: F841


def sample_on_ground(ground: Any, x: Point) -> tuple[float, Vector]:
    _, _, spent, _, low, high, *inputs = ground
    spent[0] += 1
    return evaluate(x, *inputs)


def fences_on_ground(ground: Any, x: Point) -> Any:
    _, _, _, _, low, high, *inputs = ground
    return formula.side(x, *inputs)


def newton_on_ground(
    ground: Any, x: Point, g: Point, probe: Point, blind: float
) -> tuple[Vector, float]:
    _, _, spent, _, low, high, *inputs = ground
    spent[0] += 2 * len(x)
    box = low, high
    return step_in_floats(x, g, probe, box, float(blind), inputs)


class Swift(Survey):
    def __init__(self, inputs: Inputs, *given: Any, **named: Any) -> None:
        super().__init__(*given, **named)
        low, high = packed(self.low), packed(self.high)
        self.rest = tuple(packed(way) for way in self.ways), low, high, *inputs

    def on_ground(self, function: Any, x: Array, *given: Any) -> Any:
        spent = np.zeros(1, int) if COMPILED else [0]
        ground = packed(self.floor), self.share if KINKS or POLES else 1.0, spent, *self.rest
        found = function(ground, packed(x), *given)
        self.nfev += int(spent[0])
        return found

    def settle(
        self,
        x: Array,
        until: float,
        patient: bool = False,
        gropes: bool = True,
        proves: bool = False,
    ) -> Any:
        try:
            end, f, g, left, faded = self.on_ground(settle_on_ground, x, until, patient, gropes)
        except ArithmeticError:  # Floats raise where numpy gives inf or NaN.
            return super().settle(x, until, patient, gropes)
        return np.array(end), f, np.array(g), left, faded

    def noise(self, x: Array, part: float) -> Any:
        return self.on_ground(noise_on_ground, x, float(part))
