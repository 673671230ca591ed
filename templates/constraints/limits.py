"""The constraints as they were typed, those among them that are simple bounds, and their report."""

import math
from typing import Any

import numpy as np

from ..choices import DIRECT, INDEXED, LISTED, MAXIMIZE, SIMPLE, SUMS, VARIABLES, Array, Point
from ..formula import gradient, objective, packed, printed
from ..inputs import by_variable, columns, constants

# Each one's text, its sign and, if it only bounds one variable, that variable's factor.
CONSTRAINTS: list[tuple[str, str, float]] = []
RANGES = {"<=": (0.0, math.inf), ">=": (-math.inf, 0.0), "=": (-math.inf, math.inf)}  # of a pull

gaps_at = simple_bounds = copied_gaps = copied_f = printed


def constraints(point: Any, params: Any = None, data: Any = None) -> list[Any]:
    """Each constraint's left side less its right."""
    point, params = np.asarray(point, float), tuple(map(np.float64, constants(params)))
    data = columns(data)
    with np.errstate(all="ignore"):
        if SUMS:
            rows = [gaps_at(each, params, data) for each in point.reshape(-1, point.shape[-1])]
            return [np.reshape(c, point.shape[:-1] + np.shape(c[0]))[()] for c in zip(*rows)]
        return [np.transpose(each) for each in gaps_at(point.T, params, data)]


def gaps_of(x: Point, params: Any, data: Any) -> Any:
    return copied_gaps(x, params, data) if DIRECT and LISTED else gaps_on_arrays(x, params, data)


def gaps_on_arrays(x: Point, params: Any, data: Any) -> Any:
    found = gaps_at(np.asarray(x), tuple(map(np.float64, params)), data)
    if LISTED:
        return tuple(map(float, found))
    return np.concatenate([*map(np.ravel, found)]) if INDEXED else np.array(found)


def unpenalised(x: Point, params: Any, data: Any) -> Any:
    """What is minimised and its gradient, without the penalty."""
    return copied_f(x, params, data) if DIRECT and LISTED else f_on_arrays(x, params, data)


def f_on_arrays(x: Point, params: Any, data: Any) -> Any:
    x, numbers, sign = np.asarray(x), tuple(map(np.float64, params)), -1 if MAXIMIZE else 1
    f, g = (each.__wrapped__(x, numbers, data) for each in (objective, gradient))
    return sign * float(f), handed(sign * np.array(g, float))


def handed(x: Array) -> Point:
    """As the functions here take a vector."""
    return packed(x) if DIRECT else x


class Limits:
    """Each element of a constraint has a pull, such that g + sum(pull*slope) is 0 at a minimum."""

    def __init__(self, x: Array, low: Array, high: Array, params: Any, data: Any) -> None:
        self.fixed, self.given, self.data = tuple(params), tuple(map(np.float64, params)), data
        self.low, self.high = low, high
        rows = np.array([(*RANGES[sign], factor) for _, sign, factor in CONSTRAINTS])
        if INDEXED:
            self.shapes = [*map(np.shape, gaps_at(x, self.given, self.data))]
            self.owners = np.repeat(range(len(rows)), [*map(math.prod, self.shapes)])
            rows = rows[self.owners]
        self.least, self.most, self.factors = rows.T
        self.clash = False
        if SIMPLE:
            self.narrow()

    def narrow(self) -> None:
        """Put the simple bounds into the box. At the point 0, 1, 2, ... a variable is its place."""
        pairs = simple_bounds(np.arange(float(len(self.low))), self.given, self.data)
        if INDEXED:
            shapes = (shape for shape, each in zip(self.shapes, CONSTRAINTS) if each[2])
            pairs = np.hstack(
                [
                    [np.broadcast_to(part, shape).ravel() for part in pair]
                    for pair, shape in zip(pairs, shapes)
                ]
            ).T
        places, self.limits = np.array(pairs, float).T
        self.places, self.simple = places.astype(int), self.factors.nonzero()[0]
        ways = np.array([self.least, self.most])[:, self.simple] * self.factors[self.simple]
        low, high = self.low.copy(), self.high.copy()
        np.minimum.at(self.high, self.places, np.where(ways.max(0) > 0, self.limits, math.inf))
        np.maximum.at(self.low, self.places, np.where(ways.min(0) < 0, self.limits, -math.inf))
        if not (fits := self.low <= self.high).all():  # Stand between those that clash.
            self.clash, self.beyond = True, (self.low > high) | (self.high < low)
            between = (self.low[~fits] + self.high[~fits]) / 2
            self.low[~fits] = self.high[~fits] = np.clip(between, low[~fits], high[~fits])

    def gaps_of(self, x: Array) -> Any:
        return gaps_of(handed(x), self.fixed, self.data)

    def gaps(self, x: Array) -> Any:
        return np.asarray(self.gaps_of(x))

    def excess(self, x: Array) -> Any:
        return self.gaps(x).clip(self.least, self.most)

    def report(self, x: Array, g: Array, pulls: Any, ended: str) -> tuple[Any, ...]:
        """The violation, the multipliers of the constraints and of the bounds, and any conflict."""
        excess, pulls = self.excess(x), np.array(pulls, float)
        g = np.where(((x <= self.low) & (g > 0)) | ((x >= self.high) & (g < 0)), g, 0.0)
        if SIMPLE:  # What presses on a variable goes to the first constraint that holds it there.
            pulls[self.simple] = 0.0
            pressed = -g[self.places] * (x[self.places] == self.limits) / self.factors[self.simple]
            held = np.clip(pressed, self.least[self.simple], self.most[self.simple]).nonzero()[0]
            places, first = np.unique(self.places[held], return_index=True)
            pulls[self.simple[held[first]]], g[places] = pressed[held[first]], 0.0
        conflict = ""
        if ended == "infeasible":
            conflict = (
                self.conflict(excess, self.beyond)
                if SIMPLE and self.clash
                else self.conflict(pulls, g)
            )
        rates = (pulls if MAXIMIZE else 0.0 - pulls) * (math.nan if conflict else 1)
        return (
            np.abs(excess).max(initial=0),
            self.apart(rates),
            0.0 - g if MAXIMIZE else g,
            conflict,
        )

    def apart(self, flat: Array) -> Any:
        """With an entry for each constraint, in its own shape."""
        if INDEXED:
            parts = np.empty(len(self.shapes), object)
            parts[:] = [
                flat[self.owners == k].reshape(shape)[()] for k, shape in enumerate(self.shapes)
            ]
            return parts
        return flat

    def conflict(self, pulls: Array, pressed: Any) -> str:
        names = [each[0] for each, pull in zip(CONSTRAINTS, self.apart(pulls)) if np.any(pull)]
        held = by_variable(pressed, self.given, self.data)
        names += [f"the bounds of {name}" for name in VARIABLES if np.any(held[name])]
        return " together with ".join(names) if len(names) < 3 else "all of: " + "; ".join(names)
