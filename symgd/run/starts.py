"""Where runs begin: the user's start, a repeatable random one, or many spread over a region."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from symgd.emit.options import Box, check_box
from symgd.errors import SymgdError
from symgd.formula.graph import walk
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
        return _random_start(problem, point_length(problem, size))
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


def _random_start(problem: Problem, length: int) -> Array:
    """The first of a fixed run of guesses at which f and its gradient are finite."""
    low, high = problem.box(length)
    closed = np.isfinite(low) & np.isfinite(high)
    random = np.random.default_rng(0)
    with np.errstate(all="ignore"):
        for guess in _guesses(problem, length, random):
            inside = np.where(guess < low, low + abs(guess), guess)
            inside = np.where(guess > high, high - abs(guess), inside)
            share = random.uniform(0.1, 0.9, length)
            point = np.where(closed, low + share * (high - low), inside)
            for digits in (2, 5, 15):  # Short numbers are easier to type again.
                short = point.round(digits)
                if ((low <= short) & (short <= high)).all() and _defined(problem, short):
                    return short
    raise SymgdError("found no point at which the formula is defined. Give one with --start.")


def _defined(problem: Problem, point: Array) -> bool:
    try:
        return (
            math.isfinite(problem.objective(point))
            and np.isfinite(problem.gradient(point)).all().item()
        )
    except ValueError as error:
        raise SymgdError(str(error)) from None


def _guesses(problem: Problem, length: int, random: np.random.Generator) -> Iterator[Array]:
    if not problem.derived.has_poles:  # What is divided by is mostly meant to be positive.
        yield random.uniform(-2, 2, length)
    yield random.uniform(0.1, 0.9, length)
    yield random.uniform(0.1, 0.9, length) / length
    nodes = walk([problem.formula.root])
    marks = [0.0, *(float(each.value) for each in nodes if each.op == "number")]
    marks += problem.formula.params.values()
    for attempt in range(max(20, min(3000, 10**7 // (length + 10 * len(nodes))))):
        # Domains end at the formula's own numbers, so look beside those as well as around 0.
        shape = length if attempt % 2 else 1
        centre = random.choice(marks, shape) * random.choice([-1, 1], shape) * (attempt % 3 > 0)
        side = random.choice([-1, 1], shape) * 10 ** random.uniform(-3, 1 + attempt / 200, shape)
        yield centre + side * random.uniform(0.1, 1, length)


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
