"""What is being fitted, and the passes over its rows."""

from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..choices import Array
from . import given
from .given import ROBUST, WEIGHTED

BLOCK = 8192  # numbers at a time: few enough for the processor's cache, and for one BLAS thread
ALIKE = 1e-8  # Where JᵀJ has an eigenvalue this small, it keeps under eight digits of J.


class Problem(SimpleNamespace):
    """The rows, and how they count. Below, p holds one set of parameters a row, to try many."""

    def but(self, **changes: Any) -> "Problem":
        return Problem(**vars(self) | changes)

    def rows(self, rows: Any) -> "Problem":
        part = self.but(data=[column[rows] for column in self.data], y=self.y[rows])
        return part.but(sigma=self.sigma[rows]) if WEIGHTED else part

    def sample(self, rows: Any) -> "Problem":
        """These rows and those at the ends of each column, where a model is soonest undefined."""
        ends = [end(column) for column in self.data for end in (np.argmin, np.argmax)]
        return self.rows(np.union1d(rows, ends).astype(int))

    def spread(self) -> Any:
        """The residuals before any fit."""
        return weighed(self, self.y - np.median(self.y))

    def blocks(self) -> list["Problem"]:
        firsts = range(0, len(self.y), BLOCK)
        return [self.rows(slice(k, k + BLOCK)) for k in firsts] if firsts[1:] else [self]

    def residuals(self, point: Array) -> Any:
        misses = [b.y - next(given.model(*point, *b.data, *b.fixed)) for b in self.blocks()]
        return weighed(self, np.concatenate(misses))

    def tables(self, p: Array, which: Sequence[int]) -> Iterator[tuple[Array, Any, Any]]:
        """For each block: A = [J r] with those columns of J, the cost, and the sum of f²."""
        space = np.empty((len(p), len(which) + 2, min(len(self.y), BLOCK)))
        for block in self.blocks():
            values = given.model(*p.T[:, :, None], *block.data, *block.fixed)
            a, f, slopes = space[..., : len(block.y)], next(values), which and list(values)
            for k, column in enumerate([*(slopes[j] for j in which), block.y - f, f]):
                a[:, k] = column
            if WEIGHTED:
                a /= block.sigma
            if ROBUST:
                rho, weight, _ = self.loss((a[:, -2] / self.scale) ** 2)
                a *= np.sqrt(weight)[:, None]
            squares = np.vecdot(a, a)
            if not np.isfinite(squares.sum()):  # as the slope of exp(-b/x) at 0, which tends to 0
                a[~np.isfinite(a)] = 0.0
            cost = self.scale**2 * rho.sum(axis=1) if ROBUST else squares[:, -2]
            yield a[:, :-1], cost, squares[:, -1]

    def costs(self, p: Array) -> Array:
        total = sum(cost for _, cost, _ in self.tables(p, ()))
        return np.where(np.isfinite(total), total, np.inf)

    def linearise(self, p: Array, which: Any = None, quick: bool = True) -> tuple[Any, Any, Any]:
        """A small matrix R, the cost, and the length of the vector of predictions.

        R stands in for A = [J r], the Jacobian beside the residuals, because RᵀR = AᵀA. It comes
        from QR factors or, where that is faster and loses nothing that matters, from AᵀA itself.
        """
        quick, pieces, cost, square = quick and len(self.y) > BLOCK, [], 0.0, 0.0
        for a, more, larger in self.tables(p, which or range(p.shape[1])):
            pieces.append(np.vecdot(a[:, None], a[:, :, None]) if quick else triangle(a.mT))
            cost, square = cost + more, square + larger
        if not quick:
            R = triangle(np.concatenate(pieces, axis=1)) if pieces[1:] else pieces[0]
        elif (R := square_root(sum(pieces))) is None:
            return self.linearise(p, which, quick=False)
        usable = np.isfinite(cost + square + (R * R).sum(axis=(1, 2)))
        return np.where(usable[:, None, None], R, 0.0), np.where(usable, cost, np.inf), square**0.5

    def free(self, p: Array, R: Array, which: Any = slice(None)) -> Any:
        """Which parameters may move: all but those that press against a bound."""
        push = np.vecdot(R.mT[..., :-1, :], R.mT[..., -1:, :])
        low, high = (p <= self.low)[..., which], (p >= self.high)[..., which]
        return ~(low & (push <= 0) | high & (push >= 0))


def weighed(problem: Problem, values: Any) -> Any:
    return values / problem.sigma if WEIGHTED else values


def sum_of_squares(v: Array) -> Any:
    return np.einsum("i,i", v, v)


def triangle(a: Array) -> Any:
    """R of the QR factors, in slices that BLAS will not share among threads, which can crawl."""
    height = max(BLOCK // (a.shape[2] + 1), 2 * a.shape[2])
    while a.shape[1] > height:
        slices = (a[:, k : k + height] for k in range(0, a.shape[1], height))
        a = np.concatenate([np.linalg.qr(each, "r") for each in slices], axis=1)
    return np.linalg.qr(a, "r")


def square_root(products: Any) -> Any:
    """R from AᵀA, or None if J's columns are too much alike."""
    lengths = np.sqrt(np.diagonal(products, axis1=1, axis2=2))[:, None]
    cosines = np.nan_to_num(products / lengths / lengths.mT)
    if np.any(np.linalg.eigvalsh(cosines[:, :-1, :-1]) < ALIKE):
        return None
    values, vectors = np.linalg.eigh(cosines)
    return np.sqrt(np.maximum(values, 0))[..., None] * vectors.mT * lengths
