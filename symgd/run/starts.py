"""Where runs begin: the user's start, a repeatable random one, or many spread over a region."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np

from symgd.emit.layout import MOST_SIZE, place_of, sizes_of
from symgd.emit.options import Box, check_box
from symgd.emit.start import default_starts as guessed_starts
from symgd.errors import SymgdError
from symgd.formula.shapes import VECTOR, declaration
from symgd.read import canonical
from symgd.read.declared import check_names
from symgd.run.problem import Array, Problem
from symgd.wording import few

Size = int | Mapping[str, int] | None

MOST_STARTS = 10**7
REACH = 5.0  # Many starts are spread this far each way along a side that is left open.


def start_point(problem: Problem, start: Any = None, size: Size = None) -> Array:
    """`start` is numbers, a mapping by name, or None. For arrays, one number stands for all."""
    variables, vectors = problem.formula.variables, problem.formula.vectors
    if problem.plan.name == "grid":
        if start is not None:
            raise SymgdError("grid searches the whole of the bounds, and has no use for --start.")
        return problem.box(point_length(problem, size))[0]
    if start is None:
        return next(default_starts(problem, size))
    if isinstance(start, Mapping):
        named = {canonical(name): value for name, value in start.items()}
        if named.keys() != set(variables):
            odd = ", ".join(sorted(named.keys() ^ set(variables)))
            raise SymgdError(f"--start must name each of {few(variables)}, no more: check {odd}.")
        point = _by_name(problem, named, size)
    else:
        point = np.atleast_1d(_numbers(start))
        if vectors and point.shape == (1,):
            point = np.full(point_length(problem, size), point[0])
        elif len(variables) == 1 and point.ndim == 2:
            point = _by_name(problem, {variables[0]: point}, size)
    free = problem.layout.open and not (size or problem.size)
    wanted = point.size if free else point_length(problem, size)
    problem.layout.shapes(wanted)
    if point.shape != (wanted,):
        raise SymgdError(f"--start has {point.size} values, but needs {wanted}: {few(variables)}.")
    if not np.isfinite(point).all():
        raise SymgdError(f"--start must be finite, but holds {point[~np.isfinite(point)][0]}.")
    return point


def _numbers(given: Any) -> Array:
    try:
        return np.array(given, float)
    except (TypeError, ValueError):
        raise SymgdError(f"a start is numbers, such as [1, 2], not {given!r:.60}.") from None


def _by_name(problem: Problem, named: Mapping[str, Any], size: Size) -> Array:
    """Each array is given in its own shape, or as one number for all its elements."""
    layout, formula = problem.layout, problem.formula
    parts = {name: _numbers(value) for name, value in named.items()}
    for name in formula.vectors if not (size or problem.size) else ():
        for length, count in zip(formula.shapes[name], parts[name].shape, strict=False):
            size = {length.size: count - length.offset} if length.size == layout.open else size
    shapes = layout.shapes(point_length(problem, size))
    for name, shape in shapes.items():
        if parts[name].shape not in ((), shape):
            raise SymgdError(f"--start gives {name} the shape {parts[name].shape}, not {shape}.")
    return np.concatenate([np.broadcast_to(parts[name], shapes[name]).ravel() for name in shapes])


def starts_to_try(problem: Problem, start: Any, size: Size) -> Iterator[Array]:
    """The user's start. Without one, a method that chooses its own steps may try a few."""
    if start is None and problem.plan.method.searches and "auto_tol" in problem.plan.settings:
        return default_starts(problem, size)
    return iter([start_point(problem, start, size)])


def point_length(problem: Problem, size: Size) -> int:
    layout, formula = problem.layout, problem.formula
    sizes = sizes_of(formula, problem.size if size is None else size)
    for name, value in sizes.items():
        if layout.given.get(name, value) != value:
            raise SymgdError(
                f"--size gives {name} = {value}, but the inputs make it {layout.given[name]}."
            )
    sizes = {**problem.usual, **sizes}
    if layout.open and layout.open not in sizes:
        name = next(
            v for v in formula.vectors if any(e.size == layout.open for e in formula.shapes[v])
        )
        if formula.shapes[name] == VECTOR:
            raise SymgdError(
                f"{name} is a vector. Give its length with --size, or a whole --start."
            )
        raise SymgdError(
            f"nothing fixes {layout.open} in {declaration(name, formula.shapes[name])}. "
            f"Give it, as in --size {layout.open}=2, or give a whole --start."
        )
    if (length := layout.length(sizes.get(layout.open or "", 0))) > MOST_SIZE * len(
        formula.variables
    ):
        raise SymgdError(
            f"that makes {length:,} unknowns, and the limit is {MOST_SIZE:,} in each array."
        )
    return length


def default_starts(problem: Problem, size: Size) -> Iterator[Array]:
    box = problem.box(point_length(problem, size))
    starts = guessed_starts(problem.derived, box, problem.module, problem.inputs)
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
    sides = check_box(region or {}, "region")
    given = {
        place_of(problem.formula, name, problem.layout.names): each for name, each in sides.items()
    }
    check_names("--region", given, problem.formula.variables)
    lowest, highest = problem.layout.corners(given, length)
    low, high = np.maximum(low, lowest), np.minimum(high, highest)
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
