"""The ground as outlines for a page: SVG paths in a square of side SIDE, with y running up."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from contourpy import contour_generator

from symgd.run.problem import Array

SIDE = 2000
MOST_CROSSINGS = 40_000  # A rougher ground is traced on a coarser grid.
_NUMERALS = np.array([*map(str, range(SIDE + 1))], object)  # quicker to look up than to write


def bands(z: Array, levels: Array) -> list[str]:
    """For each level but the last, where z reaches it. Painted in order, they make the map."""
    if np.isnan(z).all():
        return []
    counted = np.searchsorted(levels, z)
    crossings = sum(np.abs(np.diff(counted, axis=axis)).sum() for axis in (0, 1))
    thin = next(n for n in (1, 2, 4, 8) if crossings <= n * n * MOST_CROSSINGS or n == 8)
    tracer = _tracer(z[::thin, ::thin])
    return [_area(tracer, level) for level in (-math.inf, *levels[1:-1])]


def above(values: Array, level: float = 0.0) -> str:
    return _area(_tracer(values), level)


def line(values: Array) -> str:
    """Where the values pass through 0."""
    return _path(_tracer(values).lines(0.0))


def _tracer(values: Array) -> Any:
    """Values along one variable give upright strips."""
    grid = np.tile(values, (2, 1)) if values.ndim == 1 else values
    y, x = (np.linspace(0, SIDE, count) for count in grid.shape)
    return contour_generator(x, y, grid, fill_type="ChunkCombinedOffset", line_type="Separate")


def _area(tracer: Any, level: float) -> str:
    (points,), (offsets,) = tracer.filled(level, math.inf)
    return "" if points is None else _path(np.split(points, offsets[1:-1]))


def _path(lines: Iterable[Array]) -> str:
    return "".join("M" + " ".join(_NUMERALS[each.round().astype(int).ravel()]) for each in lines)
