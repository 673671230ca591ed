"""One finished run, as tables, comparisons and pictures take it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from symgd.emit.options import RULES
from symgd.run.problem import Array, Problem
from symgd.wording import number


@dataclass
class Entry:
    """One finished run."""

    problem: Problem
    start: Array
    result: Any
    seconds: float = math.nan
    verdict: str = ""
    distance: float = math.nan  # from the best point

    @property
    def method(self) -> str:
        return self.problem.plan.family

    @property
    def lr(self) -> float | None:
        return self.problem.plan.settings.get("lr")

    @property
    def stop(self) -> str:
        settings = self.problem.plan.settings

        def written(rule: str) -> str:
            keyword = RULES[rule].keyword
            return f"{rule}={number(settings[keyword], 12)}" if keyword else rule

        return " or ".join(" and ".join(map(written, each)) for each in self.problem.plan.clauses)

    @property
    def escaped(self) -> bool:
        return self.result.reason in ("diverged", "unbounded")


@np.errstate(all="ignore")
def length(vectors: Array) -> Any:
    """The Euclidean norm along the last axis, whose squares may be out of range."""
    size = np.abs(vectors).max(axis=-1, keepdims=True).clip(1e-300, 1e300)
    return size[..., 0] * np.linalg.norm(vectors / size, axis=-1)
