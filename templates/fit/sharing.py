"""Starts for many curves. What the search finds for one is tried on the others."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..choices import Array
from .given import QUICK
from .marquardt import confined
from .problem import Problem, sum_of_squares
from .search import DISTINCT, LUCK, follow
from .sprint import sprinted

CALM = 30  # searches in a row that gain no more than noise could, and so end the sharing
SOME = 16  # curves on which a find is tried at a time, for as long as a quarter of them gain


def tried(part: Problem, start: Array, max_iter: int) -> Any:
    if QUICK and (found := sprinted(part, start, max_iter)):
        return found[0]
    return follow(part, confined(part, start), max_iter).p[0]


def misfit(part: Problem, point: Array) -> Any:
    """The cost's level, the residuals' share of the spread, and how smoothly they run."""
    residuals = part.residuals(point)[np.argsort(part.data[0]) if part.data else slice(None)]
    square = sum_of_squares(residuals)
    others = (
        square / part.spread().var() / len(residuals),
        square / sum_of_squares(np.diff(residuals)),
    )
    level = part.levels(part.costs(point[None])[0])
    return (level, *np.nan_to_num(others)) if level < np.inf else (np.inf,) * 3


def share_finds(
    parts: list[Problem], found: Array, search: Callable[[int], Array], max_iter: int
) -> Array:
    """Improve each row of `found`, by searching the curves that fit worst by each sign in turn."""
    scores = np.full((len(parts), 3), np.inf)
    waiting, calm = np.ones(len(parts), bool), 0

    def offer(k: int, point: Array) -> bool:
        """Keep the point if it is better. Returns whether it is by more than noise could be."""
        score, before = misfit(parts[k], point), scores[k, 0]
        if score[0] < before - DISTINCT:
            found[k], scores[k] = point, score
        return bool(before - score[0] > np.log1p(2 * LUCK / max(len(parts[k].y), LUCK)))

    for k in np.flatnonzero(~np.isnan(found).any(axis=1)).tolist():
        offer(k, tried(parts[k], found[k], max_iter))
    for turn in range(len(parts)):
        worst, *others = np.flatnonzero(waiting)[np.argsort(-scores[waiting, turn % 3])].tolist()
        waiting[worst], gained = False, offer(worst, point := search(worst))
        calm = 0 if gained else calm + 1
        if calm == CALM:
            break
        for first in range(0, len(others) if gained else 0, SOME):
            gains = [
                offer(k, tried(parts[k], point, max_iter)) for k in others[first : first + SOME]
            ]
            if sum(gains) < SOME / 4:
                break
    return found
