"""What is being fitted, and the passes over its rows."""

from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..choices import VARIABLES, Array
from ..limits import TINY
from . import given
from .given import GROUPED, LIKELIHOOD, PREDICTORS, ROBUST, WEIGHTED

BLOCK = 8192  # numbers at a time: few enough for the processor's cache, and for one BLAS thread
NEGLIGIBLE = 1e-13  # What is this small beside its fellows is only rounding.
PARALLEL = 1e-8  # Where JᵀJ has an eigenvalue this small, it keeps under eight digits of J.


class Problem(SimpleNamespace):
    """The rows, and how they count. Below, p holds one set of parameters a row, to try many."""

    def but(self, **changes: Any) -> "Problem":
        return type(self)(**vars(self) | changes)

    def rows(self, rows: Any) -> "Problem":
        part = self.but(data=[column[rows] for column in self.data], y=self.y[rows])
        if WEIGHTED:
            part.sigma = self.sigma[rows]
        if GROUPED and self.places is not None:
            part.places = self.places[:, rows]
        return part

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

    def arguments(self, p: Array) -> Any:
        """Each parameter of the model, in each set."""
        if GROUPED and self.places is not None:  # They say where each row finds its own.
            whole = np.hstack([p, np.tile(self.rest, (len(p), 1))])
            return whole[:, self.places].swapaxes(0, 1)
        return p.T[:, :, None]

    def slopes(self, values: Iterator[Any], which: Sequence[int]) -> list[Any]:
        """Those columns of J, from the model's next slopes."""
        found = [next(values) for _ in VARIABLES] if which else []
        if GROUPED and self.places is not None:
            parts = (self.columns[k] for k in which)
            return [found[j] if k < 0 else found[j] * (self.places[j] == k) for j, k in parts]
        return [found[j] for j in which]

    def residuals(self, point: Array) -> Any:
        misses = np.empty((1, len(self.y)))
        for k, block in enumerate(self.blocks()):
            f = next(curve(block.arguments(point[None]), block))
            np.subtract(block.y, f, misses[:, k * BLOCK : (k + 1) * BLOCK])
        return weighed(self, misses[0])

    def levels(self, cost: Any) -> Any:
        """Costs on a scale that has no unit. One that is as good as 0 is no lower than another."""
        return np.log(
            np.maximum(cost, NEGLIGIBLE**2 * sum_of_squares(weighed(self, self.y)) + TINY)
        )

    def tables(self, p: Array, which: Sequence[int]) -> Iterator[tuple[Array, Any, Any]]:
        """For each block: A = [J r] with those columns of J, the cost, and the sum of f²."""
        space = np.empty((len(p), len(which) + 2, min(len(self.y), BLOCK)))
        for block in self.blocks():
            values = curve(block.arguments(p), block)
            a, f = space[..., : len(block.y)], next(values)
            for k, column in enumerate([*block.slopes(values, which), block.y - f, f]):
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

    def pairs(self, p: Array, which: Sequence[int]) -> Iterator[tuple[Array, Array, Any, Any]]:
        """As `tables`, with two arrays whose product holds the curvature beside the slope."""
        return ((a[:, :-1], a, cost, square) for a, cost, square in self.tables(p, which))

    def pull(self, point: Array) -> tuple[Any, Any]:
        """The cost, and Jᵀr, which is half of its slope downhill."""
        cost, push = 0.0, np.zeros(len(point))
        if GROUPED and self.places is not None:
            every = range(len(VARIABLES))
            for block in self.but(columns=[(j, -1) for j in every]).blocks():
                [(a, more, _)] = block.tables(point[None], every)
                shares = (a[0, :-1] * a[0, -1]).reshape(len(every), -1, len(block.y)).sum(axis=1)
                sums = np.bincount(block.places.ravel(), shares.ravel(), len(point))
                cost, push = cost + more[0], push + sums[: len(point)]
            return cost, push
        for a, more, _ in self.tables(point[None], range(len(point))):
            cost, push = cost + more[0], push + np.vecdot(a[0, :-1], a[0, -1])
        return cost, push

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


def curve(arguments: Any, rows: Any) -> Any:
    """Yields the value that the model expects in these rows, and then its slopes."""
    if LIKELIHOOD:
        return mean_of(given.model(*arguments, *rows.data, *rows.fixed), rows)
    return given.model(*arguments, *rows.data, *rows.fixed)


def mean_of(values: Iterator[Any], rows: Any) -> Iterator[Any]:
    """The family's mean and its slopes, by the chain rule from those of the predictors."""
    found = given.expected(*(next(values) for _ in range(PREDICTORS)), *rows.data, *rows.fixed)
    yield next(found)
    _, *links = found
    terms = [[link * next(values) for _ in VARIABLES] for link in links]
    for parts in zip(*terms):
        yield sum(parts)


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
    if np.any(np.linalg.eigvalsh(cosines[:, :-1, :-1]) < PARALLEL):
        return None
    values, vectors = np.linalg.eigh(cosines)
    return np.sqrt(np.maximum(values, 0))[..., None] * vectors.mT * lengths
