"""What `critical` returns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Record(Mapping[str, Any]):
    """A dataclass that also works as a dict of the fields that it shows."""

    def __iter__(self) -> Iterator[str]:
        return (each.name for each in fields(self) if each.repr)  # type: ignore[arg-type]

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, key: str) -> Any:
        if key not in set(self.__iter__()):
            raise KeyError(key)
        return getattr(self, key)


@dataclass(eq=False)
class Point(Record):
    x: NDArray[np.float64]
    point: dict[str, float]  # x by name
    exact: list[str | None]  # each coordinate's exact form, if it has a short one
    fun: float
    kind: str  # minimum, maximum, saddle or undecided
    smooth: bool  # false on a kink, a jump or the edge of the domain
    hessian: NDArray[np.float64] | None  # of f
    multipliers: list[float] | None  # None at a kink, or where none exist
    working: Any = field(repr=False)


@dataclass(eq=False)
class Family(Record):
    """A curve or surface of critical points, or points that repeat."""

    where: str
    dimension: int | None  # 0 for points that repeat, 1 for a curve. None if a search found it.
    periodic: bool
    fun: float | None  # None if it varies
    kind: str
    samples: NDArray[np.float64]  # some of its points
    working: Any = field(repr=False)
