"""Chosen iterates of a finished run.

The run is made again. Knowing its length, we can visit just the iterations that will be shown,
and keep just the variables that will be shown, so neither a long run nor a huge point costs memory.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symgd.run.entry import Entry, length
from symgd.run.problem import Array

_BLOCK = 10**6  # numbers held whole at one time


@dataclass
class Track:
    """One row for each chosen iteration. A step leads to the next iterate; the last is NaN."""

    k: NDArray[np.int64]
    fun: Array
    x: Array  # of the chosen variables, as are the next two
    jac: Array
    step: Array
    gradient_norm: Array  # over all the variables, as is the next
    step_length: Array


def track(entry: Entry, iterations: ArrayLike, places: ArrayLike) -> Track:
    """The run at these `iterations` and at its end, for the variables at these `places`."""
    problem, result = entry.problem, entry.result
    wanted = np.asarray(iterations, np.int64)
    recorder = _Recorder(entry, wanted[wanted < result.nit], np.asarray(places, np.intp))
    low, high = problem.box(len(entry.start))
    first = low if problem.plan.name == "grid" else entry.start.clip(low, high)
    recorder.see(0, first, float(problem.objective(first)))
    if recorder.every:
        if "time_limit" in problem.plan.settings:  # The recorder ends it where the clock did.
            problem = replace(problem, settings=problem.settings | {"time_limit": 1e300})
        problem.minimize(entry.start, callback=recorder)
    recorder.held.append((result.nit, result.fun, result.x, np.full_like(result.x, np.nan)))
    recorder.reduce()
    return Track(*map(np.concatenate, zip(*recorder.blocks, strict=True)))


class _Recorder:
    """A callback whose `every` takes the run straight to the next iterate that is needed."""

    def __init__(self, entry: Entry, wanted: NDArray[np.int64], places: NDArray[np.intp]) -> None:
        self.problem, self.places = entry.problem, places
        self.wanted: list[int] = np.unique(wanted)[::-1].tolist()
        self.waiting: tuple[int, float, Array] | None = None  # for the iterate after it
        self.held: list[tuple[int, float, Array, Array]] = []
        self.blocks: list[tuple[Any, ...]] = []
        self.every = 0

    def __call__(self, intermediate_result: Any) -> None:
        self.see(intermediate_result.nit, intermediate_result.x, intermediate_result.fun)
        if not self.every:
            raise StopIteration

    def see(self, nit: int, x: Array, fun: float) -> None:
        if len(self.held) * (len(x) + 50) > _BLOCK:
            self.reduce()
        if self.waiting:
            self.held.append((*self.waiting, x))
            self.waiting = None
        while self.wanted and self.wanted[-1] <= nit:
            self.wanted.pop()
            self.waiting = (nit, fun, x)
        self.every = 1 if self.waiting else self.wanted[-1] - nit if self.wanted else 0

    @np.errstate(all="ignore")
    def reduce(self) -> None:
        k, fun, x, ahead = map(np.array, zip(*self.held, strict=True))
        jac, step = self.problem.gradient(x), ahead - x
        kept = (each[:, self.places] for each in (x, jac, step))
        self.blocks.append((k, fun, *kept, length(jac), length(step)))
        self.held = []
