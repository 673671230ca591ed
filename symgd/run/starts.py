"""Where runs begin: the user's start, a repeatable random one, or many spread over a region."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np

from symgd.emit.options import Box, check_box
from symgd.emit.start import default_starts as guessed_starts
from symgd.errors import SymgdError
from symgd.read import canonical
from symgd.run.problem import Array, Problem

MOST_SIZE = 10**8
MOST_STARTS = 10**7
REACH = 5.0  # Many starts are spread this far each way along a side that is left open.


def start_point(problem: Problem, start: Any = None, size: int | None = None) -> Array:
    """`start` is numbers, a mapping by name, or None. For vectors, `size` is n, and one number
    stands for all."""
    variables, vectors = problem.formula.variables, problem.formula.vectors
    if problem.plan.name == "grid":
        if start is not None:
            raise SymgdError("grid searches the whole of the bounds, and has no use for --start.")
        return problem.box(len(variables))[0]
    if start is None:
        return next(default_starts(problem, size))
    if isinstance(start, Mapping):
        named = {canonical(name): value for name, value in start.items()}
        if named.keys() != set(variables):
            odd = ", ".join(sorted(named.keys() ^ set(variables)))
            raise SymgdError(f"--start must name each of {_few(variables)}, no more: check {odd}.")
        point = problem.spread([named[name] for name in variables], point_length(problem, size))
    else:
        point = np.array(start, float, ndmin=1)
        if vectors and point.shape == (1,):
            point = np.full(point_length(problem, size), point[0])
    wanted = point.size if vectors and size is None else point_length(problem, size)
    if point.shape != (wanted,):
        raise SymgdError(f"--start has {point.size} values, but needs {wanted}: {_few(variables)}.")
    if not np.isfinite(point).all():
        raise SymgdError(f"--start must be finite, but holds {point[~np.isfinite(point)][0]}.")
    return point


def starts_to_try(problem: Problem, start: Any, size: int | None) -> Iterator[Array]:
    """The user's start. Without one, a method that chooses its own steps may try a few."""
    if start is None and problem.plan.method.searches and "auto_tol" in problem.plan.settings:
        return default_starts(problem, size)
    return iter([start_point(problem, start, size)])


def point_length(problem: Problem, size: int | None) -> int:
    vectors = problem.formula.vectors
    if size is None and vectors:
        raise SymgdError(
            f"{vectors[0]} is a vector. Give its length with --size, or a whole --start."
        )
    if size is not None and not vectors:
        raise SymgdError("--size is the length of a vector, and this formula has none.")
    if size is not None and not 1 <= size <= MOST_SIZE:
        raise SymgdError(f"--size must be from 1 to {MOST_SIZE:,}, not {size}.")
    return len(problem.derived.scalars) + len(vectors) * (size or 0)


def _few(names: tuple[str, ...]) -> str:
    return ", ".join(names if len(names) <= 8 else (*names[:3], "...", names[-1]))


def default_starts(problem: Problem, size: int | None) -> Iterator[Array]:
    box = problem.box(point_length(problem, size))
    starts = guessed_starts(problem.derived, box, problem.objective, problem.gradient)
    try:
        first = next(starts, None)
    except ValueError as error:
        raise SymgdError(str(error)) from None
    if first is None:
        raise SymgdError("found no point at which the formula is defined. Give one with --start.")
    return chain([first], starts)


def region_of(problem: Problem, length: int, region: Box | None) -> tuple[Array, Array]:
    """The box that many starts cover: `region` where given, within the bounds."""
    low, high = problem.box(length)
    given = {canonical(name): sides for name, sides in check_box(region or {}, "region").items()}
    for name in given.keys() - set(problem.formula.variables):
        raise SymgdError(
            f"--region names {name}, but the variables are {_few(problem.formula.variables)}."
        )
    sides = np.array([given.get(name, (None, None)) for name in problem.formula.variables], float)
    low = np.fmax(low, problem.spread(sides[:, 0].tolist(), length))
    high = np.fmin(high, problem.spread(sides[:, 1].tolist(), length))
    if (low > high).any():
        raise SymgdError("--region lies outside --bounds.")
    low = np.where(np.isfinite(low), low, np.where(np.isfinite(high), high - 2 * REACH, -REACH))
    return low, np.where(np.isfinite(high), high, low + 2 * REACH)


def spread_starts(count: int, low: Array, high: Array) -> Array:
    """A repeatable Latin hypercube: each range is cut in `count` parts, with a start in each."""
    if not 1 <= count <= MOST_STARTS or count * len(low) > MOST_SIZE:
        most = min(MOST_STARTS, MOST_SIZE // len(low))
        raise SymgdError(f"--starts must be from 1 to {most:,}, not {count}.")
    random = np.random.default_rng(0)
    cells = random.permuted(np.tile(np.arange(count), (len(low), 1)), axis=1).T
    starts: Array = low + (cells + random.random(cells.shape)) / count * (high - low)
    return starts
