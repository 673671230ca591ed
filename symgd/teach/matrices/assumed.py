"""What a question says of its arrays: that one is symmetric, holds labels, or adds up to 1."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from symgd.errors import SymgdError
from symgd.formula.graph import variable
from symgd.formula.shapes import Shape
from symgd.read import canonical
from symgd.teach.arithmetic.evaluate import evaluate
from symgd.teach.arithmetic.floats import Floats
from symgd.teach.working.brackets import split
from symgd.teach.working.conditions import Assumptions, read_assumptions

_NAME, _T, _IS = r"(\\?\w+)", r"(?:\^T|\.T|')", r"\s+(?:is |are )?(?:an? )?"
_IN = r"\s*(?:in\b|∈|\\in\b)\s*\\?\{\s*"
_KINDS = {
    "definite": rf"{_NAME}{_IS}(?:(?:symmetric,? )?positive[- ](?:semi-?)?definite|SPD|PSD)",
    "symmetric": rf"{_NAME}(?:{_IS}symmetric(?: matrix)?|{_T}\s*==?\s*\1|\s*==?\s*\1{_T})",
    "one-hot": rf"{_NAME}{_IS}one[- ]?hot(?: vector)?",
    "shares": rf"sum\({_NAME}(?:, ?axis=-?1)?\)\s*==?\s*1|{_NAME} (?:sums?|adds? up) to (?:1|one)",
    "binary": rf"{_NAME}(?:{_IS}binary|{_IN}0\s*,\s*1\s*\\?\}})",
    "signs": rf"{_NAME}(?:\s*=\s*(?:±|\+/?-|\\pm)\s*1|{_IN}(?:-1, ?\+?1|\+?1, ?-1|±1)\s*\\?\}})",
}


class Assumed(NamedTuple):
    kinds: tuple[tuple[str, str], ...] = ()  # a name, and its key in _KINDS
    each: Assumptions = Assumptions()  # of single numbers, and of every element

    @property
    def symmetric(self) -> set[str]:
        return {name for name, kind in self.kinds if kind in ("symmetric", "definite")}

    @property
    def shares(self) -> set[str]:
        """Those that add up to 1 along their last axis."""
        return {name for name, kind in self.kinds if kind in ("one-hot", "shares")}

    def applied(self, points: Mapping[str, Any]) -> dict[str, Any]:
        """Points that are as assumed. The first axis of each array runs through the points."""
        found = dict(points)
        for name, multiple, rest in self.each.whole:
            found |= {name: multiple * np.round(3 * found[name]) + rest} if name in found else {}
        for name, kind in self.kinds:
            found |= {name: _made(kind, found[name])} if name in found else {}
        return found

    def holds(self, points: Mapping[str, Any], count: int) -> Any:
        """For each point, whether all its elements meet the conditions."""
        met = np.ones(count, bool)
        for condition in self.each.conditions:
            values = {variable(name): x.reshape(count, -1) for name, x in points.items()}
            try:
                evaluate([condition], values, Floats())
            except (KeyError, ValueError):
                continue
            met &= np.all(values[condition], axis=-1)
        return met


def _made(kind: str, x: Any) -> Any:
    if kind in ("symmetric", "definite"):
        x = x @ x.swapaxes(1, 2) if kind == "definite" else x
        return np.triu(x) + np.triu(x, 1).swapaxes(1, 2)
    if kind == "one-hot":
        return np.eye(x.shape[-1])[x.argmax(axis=-1)]
    if kind == "shares":  # in multiples of a power of 2, so that they add up exactly
        x = np.round(abs(x) / abs(x).sum(axis=-1, keepdims=True) * 2**40) / 2**40
        x[..., -1] = 1 - x[..., :-1].sum(axis=-1)
        return x
    return np.where(abs(x) * 2**20 % 2 < 1, 1.0, -1.0 * (kind == "signs"))


def read_assumed(given: Any, shapes: Mapping[str, Shape], letters: Collection[str]) -> Assumed:
    written = given if isinstance(given, str) else ", ".join(map(str, given or ()))
    kinds, rest, waiting = [], [], []
    for item in filter(None, map(str.strip, split(written, r"[,;]|\band\b(?!.*\bor\b)"))):
        matches = ((kind, re.fullmatch(pattern, item)) for kind, pattern in _KINDS.items())
        kind, found = next((pair for pair in matches if pair[1]), ("", None))
        if canonical(item) in letters:
            waiting.append(item)
            continue
        if found:
            kinds += [(canonical(name), kind) for name in (*waiting, found[found.lastindex or 1])]
        else:
            rest += [*waiting, item]
        waiting = []
    for name, kind in kinds:
        shape = shapes.get(name, ())
        if name not in letters:
            raise SymgdError(f"the assumptions speak of {name}, which the formula does not have.")
        if kind in ("symmetric", "definite") and not is_square(shape):
            raise SymgdError(f"{name} is not a square matrix, so it cannot be symmetric.")
        if kind in ("one-hot", "shares") and not shape:
            raise SymgdError(f"{name} is one number, so it has no elements to add up to 1.")
    return Assumed(tuple(kinds), read_assumptions(rest + waiting, None, letters))


def is_square(shape: Shape) -> bool:
    return len(shape) == 2 and shape[0] == shape[1]
