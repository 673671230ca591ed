"""A likelihood as a problem. Its cost is -2 times its logarithm, less a constant."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..choices import KINKS, Array
from ..confirm.curvature import STEADY
from . import given
from .given import GENTLE, PREDICTORS
from .problem import NEGLIGIBLE, Problem

NUDGE = 1e-4  # standard errors, over which the slope is differenced
CERTAIN = 1e-3  # A whole number whose spread is less than this is predicted with certainty.


class Likelihood(Problem):
    """J holds the slopes of each predictor in turn, and r those of the log-density along it."""

    def levels(self, cost: Any) -> Any:
        return cost / len(self.y)

    def terms(self, p: Array, which: Sequence[int]) -> tuple[Array, Any, Any, Iterator[Any]]:
        """[J r] by predictor, the cost, the square of its terms' sizes, and the curvatures."""
        values = given.model(*self.arguments(p), *self.data, *self.fixed)
        predictors = [next(values) for _ in range(PREDICTORS)]
        found = given.density(*predictors, self.y, *self.data, *self.fixed)
        zero = np.zeros((len(p), len(self.y)))
        cost = -2 * (zero + next(found)).sum(axis=1)
        a, bulk = np.zeros((len(p), len(which) + 1, PREDICTORS, len(self.y))), zero + next(found)
        for k in range(PREDICTORS if which else 0):
            for j, column in enumerate([*self.slopes(values, which), next(found)]):
                a[:, j, k] = column
        return finite(a), cost, np.vecdot(bulk, bulk), found

    def tables(self, p: Array, which: Sequence[int]) -> Iterator[tuple[Array, Any, Any]]:
        for block in self.blocks():
            a, cost, square, _ = block.terms(p, which)
            yield a.reshape(*a.shape[:2], -1), cost, square

    def pairs(self, p: Array, which: Sequence[int]) -> Iterator[tuple[Array, Array, Any, Any]]:
        for block in self.blocks():
            a, cost, square, curvatures = block.terms(p, which)
            bent, zero = np.zeros_like(a), np.zeros_like(a[:, 0, 0])
            for k, other in np.ndindex(PREDICTORS, PREDICTORS):
                bent[:, :-1, k] += a[:, :-1, other] * finite(zero + next(curvatures))[:, None]
            bent[:, -1], shape = a[:, -1], (*a.shape[:2], -1)
            yield a.reshape(shape)[:, :-1], bent.reshape(shape), cost, square

    def linearise(self, p: Array, which: Any = None, quick: bool = True) -> tuple[Any, Any, Any]:
        """R as for least squares, but for Newton's steps. Curvature downward counts as upward."""
        sums: Any = 0.0
        cost, square = 0.0, 0.0
        for left, right, more, larger in self.pairs(p, which or range(p.shape[1])):
            sums = sums + np.vecdot(left[:, :, None], right[:, None])
            cost, square = cost + more, square + larger
        usable = np.isfinite(cost + square + sums.sum(axis=(1, 2)))
        sums[~usable] = 0.0
        count, push = sums.shape[1], sums[..., -1]
        straight = np.diagonal(sums, axis1=1, axis2=2) == 0  # Any curvature will do to move those.
        hessian = sums[..., :-1] + np.eye(count) * (straight * push**2)[:, None]
        lengths = np.sqrt(np.abs(np.diagonal(hessian, axis1=1, axis2=2)))[:, None]
        inverse = np.where(lengths > 0, 1 / lengths, 0.0)
        values, vectors = np.linalg.eigh(finite(hessian * inverse * inverse.mT))
        roots = np.sqrt(np.abs(values)) * (np.abs(values) > NEGLIGIBLE)
        R = np.zeros((len(p), count + 1, count + 1))
        R[:, :-1, :-1] = roots[..., None] * vectors.mT * lengths
        R[:, :-1, -1] = finite((push[:, None] * inverse @ vectors)[:, 0] / roots)
        R[:, -1, -1] = len(self.y) ** 0.5
        return R, np.where(usable, cost, np.inf), square**0.5

    def predictors(self, point: Array) -> list[Any]:
        values = given.model(*self.arguments(point[None]), *self.data, *self.fixed)
        return [next(values) for _ in range(PREDICTORS)]

    def spreads(self, point: Array) -> Any:
        """How far each row is expected to lie from its mean."""
        _, spread, *_ = given.expected(*self.predictors(point), *self.data, *self.fixed)
        return np.broadcast_to(spread, (1, len(self.y)))[0]


def finite(values: Array) -> Array:
    """With 0 for what is not, as for a slope far out in a tail."""
    return values if np.isfinite(values.sum()) else np.where(np.isfinite(values), values, 0.0)


def observed_root(problem: Problem, end: Any) -> Any:
    """`end.root` for the observed information.

    The family's curvature is exact. Only the predictors' own, which is weighed by the slope of
    the log-density, is differenced.
    """
    every, root = range(len(end.p)), end.root

    def information(nudge: float) -> Any:
        found = np.zeros((len(root), len(root)))
        for block in problem.blocks():
            [([left], [right], _, _)] = block.pairs(end.p[None], every)
            found += root @ left @ (root @ right[:-1]).T
            if not GENTLE:
                for k, step in enumerate(nudge * root):
                    [(a, _, _)] = block.tables(np.array([end.p - step, end.p + step]), every)
                    found[k] += root @ ((a[0, :-1] - a[1, :-1]) @ right[-1]) / (2 * nudge)
        return (found + found.T) / 2

    near = information(nudge := NUDGE + 10 * end.least)
    if KINKS and not np.linalg.norm(near - information(np.e * nudge)) < STEADY:
        return end.root  # On a kink there is no curvature but the family's.
    values, vectors = np.linalg.eigh(finite(near))
    return (vectors / np.sqrt(np.where(values > 0, values, np.nan))).T @ end.root
