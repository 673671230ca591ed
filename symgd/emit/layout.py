"""Where each variable lies in a point, at the sizes that the inputs and the point's length give."""

import math
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symgd.emit.options import Box
from symgd.errors import SymgdError
from symgd.formula.graph import Formula
from symgd.formula.shapes import Length
from symgd.read import canonical

Array = NDArray[np.float64]
Labels = Mapping[Length, Sequence[str]]
MOST_SIZE = 10**8


def open_sizes(formula: Formula) -> list[str]:
    """The sizes that no param or column shows."""
    given = {*formula.params, "", *(length.size for length in formula.labels.values())}
    given |= {e.size for name in (*formula.arrays, *formula.columns) for e in formula.shapes[name]}
    sizes = (length.size for name in formula.vectors for length in formula.shapes[name])
    return [size for size in dict.fromkeys(sizes) if size not in given]


def sizes_of(formula: Formula, size: Any) -> dict[str, int]:
    """What `size` gives by name. One number is for the one size that is open."""
    if size is None:
        return {}
    if not isinstance(size, Mapping):
        names = open_sizes(formula) or sorted(
            {e.size for v in formula.vectors for e in formula.shapes[v]}
        )
        if not names:
            raise SymgdError("--size is the length of a vector, and this formula has none.")
        if names[1:]:
            raise SymgdError(
                f"--size must say which size it gives, as in --size {names[-1]}={size}."
            )
        size = {names[0]: size}
    known = {each.size for shape in formula.shapes.values() for each in shape} - {""}
    sizes = {}
    for name, value in size.items():
        if canonical(name) not in known:
            have = f"the sizes are {', '.join(sorted(known))}" if known else "there is no vector"
            raise SymgdError(f"--size names {name}, but {have}.")
        if (
            not isinstance(value, int | float | np.integer)
            or not 1 <= value <= MOST_SIZE
            or value % 1
        ):
            raise SymgdError(f"--size must be a whole number from 1 to {MOST_SIZE:,}, not {value}.")
        sizes[canonical(name)] = int(value)
    return sizes


def with_sizes(formula: Formula, size: Any) -> Formula:
    """The length of a point gives one open size. Where there are more, those given are params."""
    sizes, names = sizes_of(formula, size), open_sizes(formula)
    if not names[1:]:
        return formula
    if (missing := [name for name in names if name not in sizes])[1:]:
        shapes = ", ".join(formula.declarations())
        example = ",".join(f"{name}=2" for name in missing)
        raise SymgdError(f"nothing fixes the sizes of {shapes}. Give them, as in --size {example}.")
    return replace(formula, params={**formula.params, **{n: sizes[n] for n in names if n in sizes}})


def place_of(formula: Formula, typed: str, labels: Labels | None = None) -> str:
    """The one spelling of what a bound names: a variable, or an element such as W[0, 1].

    Along an axis that a column picks from, it is typed as one of the `labels`.
    """
    name = canonical(typed)
    found = re.fullmatch(r"(.+?)\s*\[(.*)\]", typed.strip().replace("][", ","))
    found = found or re.fullmatch(r"(.*?\D)([\d,]+)", name.replace("_", ","))
    if name in formula.variables or not found or canonical(found[1]) not in formula.vectors:
        return name
    name, places = canonical(found[1]), [each.strip() for each in found[2].split(",")]
    shape = formula.shapes[name]
    for k, (place, axis) in enumerate(zip(places, shape, strict=False)):
        if axis not in formula.labels.values():
            places[k] = place.replace(" ", "").removeprefix(str(axis)) if "-" in place else place
        elif labels is None:
            raise SymgdError(f"{typed} names a label. Generate the module again with that bound.")
        elif place in labels[axis]:
            places[k] = str(labels[axis].index(place))
        else:
            raise SymgdError(f"{typed} names none of the labels: {', '.join(labels[axis][:20])}.")
    if len(places) != len(shape) or not all(re.fullmatch(r"-?[0-9]{1,9}", each) for each in places):
        example = ", ".join("0" * len(shape))
        raise SymgdError(f"{typed} is no element. Write one as {name}[{example}]; -1 is the last.")
    return f"{name}[{', '.join(str(int(each)) for each in places)}]"


@dataclass(frozen=True)
class Layout:
    formula: Formula
    given: Mapping[str, int]  # the sizes that the params and the data show
    names: Labels  # the labels along an axis

    @classmethod
    def of(
        cls,
        formula: Formula,
        rows: int | None = None,
        widths: Mapping[str, int] | None = None,
        labels: Labels | None = None,
    ) -> "Layout":
        """`widths` are those of the data's matrices."""
        sizes = {name: int(value) for name, value in formula.params.items()}
        sizes |= {axis.size: len(found) for axis, found in (labels or {}).items()}
        shown = {n: np.shape(array) for n, array in formula.arrays.items() if array is not None}
        for name in formula.columns if rows else ():
            shown[name] = (rows or 0, (widths or {}).get(name, 0))
        for name, counts in shown.items():
            pairs = zip(formula.shapes[name], counts, strict=False)
            sizes |= {length.size: count - length.offset for length, count in pairs}
        return cls(formula, sizes, labels or {})

    @property
    def open(self) -> str | None:
        """The size that the length of a point gives."""
        return next(iter(open_sizes(self.formula)), None)

    def length(self, size: int = 0) -> int:
        return sum(map(math.prod, self._shapes(size).values()))

    def _shapes(self, size: int) -> dict[str, tuple[int, ...]]:
        sizes, shapes = {**self.given, self.open or "": size}, self.formula.shapes
        return {v: tuple(e.at(sizes) for e in shapes.get(v, ())) for v in self.formula.variables}

    def shapes(self, length: int) -> dict[str, tuple[int, ...]]:
        """Of each variable, in a point of this length."""
        size = bisect_left(range(length + 99), length, 1, key=self.length) if self.open else 0
        if self.length(size) != length:
            wanted = ", ".join(self.formula.declarations())
            need = f"no {self.open} gives that" if self.open else f"it needs {self.length()}"
            raise SymgdError(f"the point has {length} values, but for {wanted}, {need}.")
        return self._shapes(size)

    def spread(self, values: Sequence[Any], length: int) -> Array:
        """One value for each variable, as a point of this length."""
        return np.repeat(np.array(values, float), [*map(math.prod, self.shapes(length).values())])

    def by_name(self, x: Array) -> dict[str, Any]:
        """Each variable's part of a point, in its own shape. An array is a view."""
        shapes = self.shapes(len(x))
        parts = np.split(x, np.cumsum([*map(math.prod, shapes.values())])[:-1])
        return {v: p.reshape(shapes[v])[()] for v, p in zip(shapes, parts, strict=True)}

    def labels(self, length: int) -> list[str]:
        """The name of each place in a point."""
        found = []
        for name, shape in self.shapes(length).items():
            axes = [self.names.get(each) for each in self.formula.shapes.get(name, ())]
            for place in np.ndindex(shape):
                marks = (
                    axis[k] if axis and k < len(axis) else str(k)
                    for axis, k in zip(axes, place, strict=True)
                )
                found.append(f"{name}[{','.join(marks)}]" if shape else name)
        return found

    def corners(self, bounds: Box, length: int) -> tuple[Array, Array]:
        """The lowest and highest point that the bounds allow. An element's own come last."""
        ends = []
        for side, far in enumerate((-np.inf, np.inf)):
            limits = {k: far if (end := pair[side]) is None else end for k, pair in bounds.items()}
            ends.append(self.spread([limits.get(v, far) for v in self.formula.variables], length))
            for key in (key for key in limits if "[" in key):
                name, _, place = key.rstrip("]").partition("[")
                part = self.by_name(ends[-1])[name]
                try:
                    part[tuple(map(int, place.split(",")))] = limits[key]
                except IndexError:
                    shape = " by ".join(map(str, part.shape))
                    raise SymgdError(
                        f"{key} is out of range: the size of {name} is {shape}."
                    ) from None
        return ends[0], ends[1]
