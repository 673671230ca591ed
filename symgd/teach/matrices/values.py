"""The values of arrays at the point that a question gives."""

from typing import Any

import numpy as np

from symgd.formula.graph import COMPARISONS, ZERO, Array, Node, node, walk
from symgd.teach.arithmetic.evaluate import NoValue
from symgd.teach.arithmetic.intervals import Sample, holds_zero, middle
from symgd.teach.matrices.elements import Elements
from symgd.teach.matrices.lesson import Lesson
from symgd.wording import number


class Values:
    def __init__(self, lesson: Lesson) -> None:
        self.network, self.sample = lesson.network, Sample({})
        given = lesson.params | lesson.point
        self.elements = Elements(lesson.sizes, self.network.shapes, given, self.network.definitions)
        self.root: Node = self.elements(Array(self.network.root))[()]

    def floats(self, array: Array) -> Any:
        """Where the formula is not real, it has no derivative either."""
        values = self.of(self.elements(array))
        return values if np.isfinite(self._float(self.root)) else np.full_like(values, np.nan)

    def layer(self, name: str) -> Any:
        return self.of(self.elements.named(name))

    def of(self, nodes: Any) -> Any:
        return np.array([*map(self._float, nodes.flat)]).reshape(nodes.shape)

    def _float(self, each: Node) -> float:
        value = self.sample.value(each)
        return np.nan if isinstance(value, NoValue) else float(middle(value))

    def on_kink(self) -> bool:
        return is_on_kink(self.root, self.sample)


def is_on_kink(root: Node, sample: Sample) -> bool:
    """Whether two cases of the formula meet here."""
    for each in walk([root]):
        u, v = (*each.args, ZERO, ZERO)[:2]
        if each.op in ("abs", "sign", "relu", "max", "min", *COMPARISONS):
            gap = sample.value(node("sub", u, v))
            if not isinstance(gap, NoValue) and holds_zero(gap):
                return True
    return False


def shown(values: Any, digits: int = 6) -> str:
    if np.ndim(values):
        return f"[{', '.join(shown(row, digits) for row in values)}]"
    return number(float(values), digits)
