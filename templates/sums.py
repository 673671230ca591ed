"""What printed sums may call, to check their positions, and to be small and quick."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

TERMS = 2**16  # of a nested sum, at a time


def covers(what: str, positions: range, size: int) -> None:
    """Refuse a range of positions that does not lie inside range(size)."""
    if positions.stop < 0 or (positions and not 0 <= positions[0] <= positions[-1] < size):
        raise ValueError(f"{what} is out of range when the length is {size}.")


def in_range(positions: Any, size: int) -> Any:
    """The positions themselves, once it is sure that none is out of range."""
    if np.size(positions) and not 0 <= np.min(positions) <= np.max(positions) < size:
        raise ValueError("An index is out of range for this length.")
    return positions


def checked(position: int, size: int) -> int:
    if not 0 <= position < size:
        raise ValueError("An index is out of range for this length.")
    return position


def blocks(indices: range, inner: int) -> Iterator[Any]:
    """A range in pieces, so that a nested sum of `inner` terms an index needs little memory."""
    size = max(1, TERMS // max(inner, 1))
    for first in range(0, len(indices), size):
        piece = indices[first : first + size]
        yield np.arange(piece.start, piece.stop, piece.step)


def picked(positions: Any, size: int) -> Any:
    """The positions that a param holds."""
    if np.any(positions % 1):
        raise ValueError("A param that gives positions must hold whole numbers.")
    return in_range(positions.astype(int), size)


def whole(position: float, size: int) -> int:
    if position % 1:
        raise ValueError("A param that gives positions must hold whole numbers.")
    return checked(int(position), size)


def inner(a: Any, b: Any) -> Any:
    """Compiled code may add these products in any order, and so several at once."""
    total = 0.0
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


def compiled_softplus(u: float) -> float:
    """log(1 + exp(u)). A log, less what rounding added, takes half as long as log1p."""
    small = math.exp(-abs(u))
    total = 1.0 + small
    return (0.0 if u < 0 else u) + (math.log(total) - (total - 1.0 - small) / total)
