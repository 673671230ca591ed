"""Matrices whose entries lie near the diagonal, as along a chain, found by probes and solved.

Variables that share no term are probed together, as the teeth of a comb (Curtis, Powell and Reid
1974). A full matrix is the case in which each comb has one tooth.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..choices import Array


def spent_on(blocks: Array, allowed: int) -> int:
    """How many more ways may curve down, after those of these blocks. It raises at too many."""
    try:
        np.linalg.cholesky(blocks)
    except np.linalg.LinAlgError:
        if not allowed:
            raise
        unit = np.abs(blocks.diagonal(0, -2, -1))[..., None] ** -0.5
        allowed -= int((np.linalg.eigvalsh(unit * blocks * unit.swapaxes(-1, -2)) < 0).sum())
        if allowed < 0:
            raise
    return allowed


def down_band(own: Array, upper: Array, right: Array, allowed: int) -> tuple[Any, int]:
    """Cyclic reduction, on 2^k blocks along the diagonal and those beside them."""
    if len(own) == 1:
        allowed = spent_on(own, allowed)
        return np.linalg.solve(own, right), allowed
    allowed = spent_on(own[1::2], allowed)
    width, before, after = own.shape[1], upper[::2], upper[1::2].swapaxes(1, 2)
    known = np.concatenate([before.swapaxes(1, 2), upper[1::2], right[1::2]], 2)
    odd = np.linalg.solve(own[1::2], known)
    a, b, c = np.split(before @ odd, (width, 2 * width), 2)
    d, e = np.split(np.roll(after @ odd[..., width:], 1, 0), [width], 2)
    even, allowed = down_band(own[::2] - a - d, -b, right[::2] - c - e, allowed)
    odd = odd[..., 2 * width :] - odd[..., : 2 * width] @ np.hstack([even, np.roll(even, -1, 0)])
    return np.stack([even, odd], 1).reshape(right.shape), allowed


class Band:
    """In `line`, no variable shares a term with one that is more than `width` places away.

    Those in `border` may share one with any.
    """

    def __init__(self, line: Any, width: int, border: Any) -> None:
        self.line, self.width, self.border = line, width, border
        self.stride = min(2 * width + 1, len(line))
        self.combs = [line[k :: self.stride] for k in range(self.stride)] + [*border[:, None]]
        self.places = np.r_[line, border]  # and the comb that each is in:
        self.owners = np.r_[
            np.arange(len(line)) % self.stride, self.stride + np.arange(len(border))
        ]
        self.is_full = self.stride == len(line)

    def teeth_of(self, feel: Callable[[Any], Any], count: int) -> Any:
        """For each comb and each of `count` gaps, the one tooth that it can feel."""
        found = np.zeros((len(self.combs), count), int)
        for row, comb in zip(found, self.combs):
            for bit in 2 ** np.arange((len(comb) - 1).bit_length()):
                row += bit * feel(comb[np.arange(len(comb)) & bit > 0])
            row[:] = comb.take(row, mode="clip")
        return found

    def along(self, turns: Array, right: Array, allowed: int) -> tuple[Any, int]:
        """Solve within the band, whose matrix times each comb is a row of `turns`."""
        length, count = len(self.line), 2 ** int(math.log2(len(self.line) / self.stride))
        spare = -length % count
        rows = np.arange(length + spare).reshape(count, -1, 1)
        turns = np.pad(turns[: self.stride, self.line], ((0, 0), (0, spare + rows.shape[1])))

        def block(i: Any, j: Any) -> Any:
            entries = (turns[j % self.stride, i] + turns[i % self.stride, j]) / 2
            is_real = (np.abs(i - j) <= self.width) & (np.maximum(i, j) < length)
            return np.where(is_real, entries, i == j)

        columns, right = rows.swapaxes(1, 2), np.pad(right, ((0, spare), (0, 0)))
        upper = block(rows, columns + rows.shape[1])
        found, allowed = down_band(block(rows, columns), upper, right[rows[..., 0]], allowed)
        return found.reshape(right.shape)[:length], allowed

    def solve(self, turns: Array, right: Array, wide: Array, give: Array, goal: Array) -> Any:
        """d and p, where matrix@d + p@wide = right and wide@d - give*p = goal."""
        edge, few = np.vstack([turns[self.stride :], wide]), len(self.border)
        corner = np.hstack([edge[:, self.border], np.vstack([wide.T[self.border], np.diag(-give)])])
        edge = edge[:, self.line]
        inner, allowed = self.along(turns, np.vstack([right[self.line], edge]).T, len(give))
        corner -= edge @ inner[:, 1:]
        spent_on(corner, allowed)
        outer = np.linalg.solve(corner, np.r_[right[self.border], goal] - edge @ inner[:, 0])
        d = np.zeros(len(right))
        d[self.line], d[self.border] = inner[:, 0] - inner[:, 1:] @ outer, outer[:few]
        return d, outer[few:]
