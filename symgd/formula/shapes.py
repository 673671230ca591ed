"""The shapes of vectors and matrices, in named sizes."""

from collections.abc import Mapping
from typing import NamedTuple


class Length(NamedTuple):
    """The length of one axis: a size and an offset, as in d + 1. A fixed length has no size.

    A strided slice has as many elements as range(0, size + offset, step).
    """

    size: str
    offset: int = 0
    step: int = 1

    def __str__(self) -> str:
        if not self.size:
            return str(len(range(0, self.offset, self.step)))
        whole = self.size + (f"{self.offset:+}" if self.offset else "")
        return whole if self.step == 1 else f"({whole})/{self.step}"

    def at(self, sizes: Mapping[str, int]) -> int:
        return len(range(0, (sizes[self.size] if self.size else 0) + self.offset, self.step))


Shape = tuple[Length, ...]  # A single number has no axes.
VECTOR: Shape = (Length("n"),)  # what x[] means
COLUMN: Shape = (Length("rows"),)


def declaration(name: str, shape: Shape) -> str:
    """As it is written in --vars or a header: b, x[] or W[d,k]."""
    return name + (f"[{','.join(map(str, shape)) * (shape != VECTOR)}]" if shape else "")
