"""The same evidence for many variables, in memory that grows only as their number."""

import functools
import math
from typing import Any

import numpy as np

from ..choices import BOXED, GUIDED, Array
from ..vectors import norm
from .curvature import STEADY, Slope, movable, still_held

SOLVED = 1e-3  # The share of the slope that Newton's step may leave, while it is on its way.
UNSEEN = 1e-4  # About the chance that a random slope has no part to speak of along a direction.
ALIKE = 100.0  # A variable gets its own unit if its curvature is this far from the median.
MOST_GUIDED = 30  # probes, after which a guide is of no use
WORK = 2e8  # The most numbers that one solution may go through.


@functools.lru_cache(1)
def mixtures(count: int) -> Array:
    """Random directions, each with a part along every variable."""
    drawn = np.random.default_rng(0).uniform(-1.0, 1.0, (3, count))
    return drawn + np.sign(drawn)


class Conjugate:
    """Conjugate gradients on probes of the slope, in units that make the curvatures alike."""

    def __init__(
        self, slope: Slope, x: Array, g: Array, probe: Array, low: Array, high: Array, passes: int
    ) -> None:
        self.most = int(min(passes * len(x), WORK / len(x) + 50))
        self.slope, self.x, self.g, self.probe = slope, x, g, probe
        self.unit = np.ones(len(x))
        if BOXED:  # The probes go out from a little way inside, so that no bound cuts them short.
            loose = movable(slope, x, g, probe, low, high)
            self.probe = np.where(loose, np.minimum(probe, (high - low) / 6), probe)
            self.x = np.where(loose, np.clip(x, low + 3 * self.probe, high - 3 * self.probe), x)
            self.g, self.unit = slope(self.x) if (self.x != x).any() else g, 1.0 * loose
        self.reach = self.unit / self.probe
        rows = np.zeros(len(x))  # about the size of each row of the Hessian
        for way in mixtures(len(x)):  # One probe may miss a row by chance.
            rows = np.fmax(rows, np.abs(self.turn(way)))
            felt = np.sort(rows[(rows > 0) & (rows < math.inf)])
            if not len(felt) or felt[-1] < ALIKE * felt[0]:
                return
        ratio = np.where(np.isin(rows, (0, math.inf)), 1.0, felt[len(felt) // 2] / rows)
        self.unit *= np.where((ratio > ALIKE) | (ratio < 1 / ALIKE), np.sqrt(ratio), 1.0)
        self.reach = self.unit / self.probe

    def span(self, d: Array) -> Any:
        """How many probes long it is."""
        return np.abs(d * self.reach).max()

    def turn(self, d: Array, probes: float = 1.0) -> Any:
        """The Hessian times d, from a point this many probes along it."""
        unit = self.unit * (length := self.span(d) / probes or 1.0)
        change = (self.slope(self.x + self.unit / length * d) - self.g) * unit
        return np.where(self.unit > 0, change, 0.0) if BOXED else change

    def holds(self, d: Array) -> Any:
        """Is the curvature along d the same on both sides, and so no rounding or kink?"""
        curve = d.dot(self.turn(d))
        return abs(curve - d.dot(self.turn(d, -math.e))) < STEADY * curve or not d.any()

    if GUIDED:
        guide: Any = None  # It undoes a slope roughly, so that few probes are needed.

        def eased(self, rest: Array) -> Any:
            if not self.guide:
                return rest
            unit = np.where(self.unit > 0, self.unit, math.inf)
            return self.guide(rest / unit) / unit

    def undo(self, rest: Array, little: float, blind: float = 0) -> tuple[Array, Array, bool]:
        """The step that takes all but a `little` of a slope away, what is left, and if it did."""
        d, size, doubt = 0 * self.x, norm(rest) or 1.0, 0.0
        rest = rest / size
        if GUIDED:
            along = -self.eased(rest)
            square = -rest.dot(along)
        else:
            along, square = -rest, rest.dot(rest)
        for _ in range(self.most):
            if (norm(rest) if GUIDED else math.sqrt(square)) * size <= little:
                return size * d, size * rest, True
            if not (bend := along.dot(change := self.turn(along))) > 0:
                return size * d if d.any() else along / self.span(along) * blind, rest, False
            if (curve := bend / along.dot(along)) < doubt and not self.holds(along):
                break  # It has come upon a level valley.
            doubt = STEADY * curve if curve < doubt or not doubt else doubt
            d, rest = d + square / bend * along, rest + square / bend * change
            if GUIDED:
                was, square = square, rest.dot(way := self.eased(rest))
            else:
                was, square = square, rest.dot(rest)
            along = square / was * along - (way if GUIDED else rest)
        return size * d, rest, False


def newton_step_of_many(
    slope: Slope,
    x: Array,
    g: Array,
    probe: Array,
    low: Array,
    high: Array,
    blind: float,
    proves: bool = True,
    passes: int = 3,
    guide: Any = None,
) -> tuple[Array, float]:
    """As `newton_step`, but its length is inf if it is sound and only longer than `probe`.

    A random slope has a part along every direction. If it can be undone, f curves up along all,
    and the step that undoes it shows how far a little slope may be from the bottom.
    """
    bowl = Conjugate(slope, x, g, probe, low, high, passes)
    if GUIDED and guide:
        bowl.guide, bowl.most = guide, MOST_GUIDED
    pull = np.where(bowl.unit > 0, bowl.unit * g, 0.0) if BOXED else bowl.unit * g
    d, rest, clear = bowl.undo(pull, SOLVED * norm(pull), blind)
    if clear and bowl.span(d) <= 1 and (clear := bowl.holds(d)) and proves:
        answer, _, clear = bowl.undo(mixtures(len(x))[0] * (bowl.unit > 0), UNSEEN)
        if clear := clear and bowl.holds(answer):
            more, _, clear = bowl.undo(rest, UNSEEN / bowl.span(answer))
            d = d + more
    newton = bowl.unit * d
    if BOXED and clear and bowl.span(d) <= 1 and not bowl.unit.all():
        clear = still_held(slope, x, g, newton, probe * (bowl.unit > 0), low, high)
    return newton, math.nan if not clear else norm(newton) if bowl.span(d) <= 1 else math.inf


def unheld(slope: Slope, x: Array, g: Array, probe: Array, low: Array, high: Array) -> Any:
    """A variable needs no kick if it presses on its bound by more than a probe makes it."""
    return movable(lambda p: g - np.sign(g) * np.abs(slope(p) - g), x, g, probe, low, high)
