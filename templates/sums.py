"""What printed sums may call, to check their positions and to keep nested sums small."""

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
    size = max(1, TERMS // inner)
    for first in range(0, len(indices), size):
        piece = indices[first : first + size]
        yield np.arange(piece.start, piece.stop, piece.step)


def pairs(outer: Any, start: Any, stop: Any, step: Any) -> tuple[Any, Any]:
    """Every inner index for every outer one, and the place in `outer` that each belongs to."""
    counts = np.maximum(-((start - stop) // step), np.zeros_like(outer))
    firsts = start - step * (np.cumsum(counts) - counts)
    owners = np.repeat(np.arange(len(outer)), counts)
    return firsts[owners] + step * np.arange(len(owners)), owners


def peaks(owners: Any, terms: Any, size: int) -> Any:
    """The largest of the terms that belong to each owner."""
    largest = np.full(size, -np.inf)
    np.maximum.at(largest, owners, terms)
    return largest
