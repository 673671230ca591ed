"""A problem's constraints, as they cut the plane of a picture."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from symgd.formula.constraints import sides
from symgd.formula.text import readings
from symgd.pictures.extra import dashes
from symgd.run.problem import Array, Problem

MOST_LINES = 12  # of an equality that has many elements
MOST_FENCES = 24
_BLOCK = 10**6  # numbers evaluated at one time


class Fence(NamedTuple):
    """A limit on where a point may lie."""

    label: str
    excess: Array  # At each spot of the ground: 0 on the fence, and positive beyond it.
    rules_out: bool = True  # what lies beyond; an equality rules out both sides, and shades none
    dash: tuple[float, ...] = ()


def fences_of(problem: Problem, points_at: Callable[[Array], Array], spots: Array) -> list[Fence]:
    """Over a grid of spots. An element that is the same all over it is left out."""
    flat = spots.reshape(-1, spots.shape[-1])
    trial = points_at(flat[np.random.default_rng(0).integers(len(flat), size=16)])
    tried = [*_gaps(problem, trial)]
    moving = [np.flatnonzero((each != each[0]).any(axis=0)) for each in tried]
    signs = [sides(each).sign for each in problem.formula.constraints]
    drawn = [place for place, elements in enumerate(moving) if elements.size][:MOST_FENCES]

    def excess(place: int, gaps: Array) -> Array:
        if signs[place] == "=":
            return gaps[:, moving[place][:MOST_LINES]]
        breaches = gaps[:, moving[place]] * (1 if signs[place] == "<=" else -1)
        return np.asarray(np.fmax.reduce(breaches, axis=1, keepdims=True))

    blocks: dict[int, list[Array]] = {place: [] for place in drawn}
    width = trial.shape[1] + sum(each.shape[1] for each in tried)
    for part in np.array_split(flat, min(len(flat), math.ceil(len(flat) * width / _BLOCK))):
        gaps = [*_gaps(problem, points_at(part))]
        for place in drawn:
            blocks[place].append(excess(place, gaps[place]))
    texts = readings(problem.formula)[1]
    return [
        Fence(texts[place], column.reshape(spots.shape[:-1]), signs[place] != "=", dashes(turn))
        for turn, place in enumerate(drawn)
        for column in np.concatenate(blocks[place]).T
    ]


def _gaps(problem: Problem, points: Array) -> Iterator[Array]:
    """For each constraint, a row of its elements for each point."""
    for gaps in problem.constraints(points):
        rows = np.reshape(gaps, (len(points), -1))
        yield np.where(np.abs(rows) < 1e300, rows, np.nan)
