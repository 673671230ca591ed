"""Which lengths are the same, as the formula's operations and the given arrays show.

Each axis of an array starts with a size of its own, such as "X#0". Sizes are joined as they meet,
and at the end each takes a name that the user gave, or else a letter.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, count

from symgd.formula.shapes import Length, Shape

Extent = tuple[Length | None, ...]  # A shape in which an axis may be one long, to broadcast.


class Sizes:
    def __init__(self) -> None:
        self._parents: dict[str, Length] = {}
        self._values: dict[str, int] = {"": 0}  # where a given array shows them
        self._names: dict[str, str] = {}  # the user's, of which a size has one at most

    def __call__(self, length: Length) -> Length:
        """In terms of the size that stands for all that were joined with its own."""
        while parent := self._parents.get(length.size):
            length = Length(parent.size, parent.offset + length.offset, length.step)
        return length

    def own(self, name: str, values: Sequence[int | None]) -> Shape:
        """A new size for each axis of an array."""
        shape = tuple(Length(f"{name}#{axis}") for axis in range(len(values)))
        self._values |= {s.size: v for s, v in zip(shape, values, strict=True) if v is not None}
        return shape

    def declare(self, names: Iterable[str]) -> None:
        """Two sizes that the user named differently are not the same."""
        self._names |= {name: name for name in names if name not in ("", "rows")}

    def name(self, length: Length) -> str:
        return self._names.get(self(length).size, "")

    def value(self, length: Length) -> int | None:
        size = self(length).size
        return self(length).at(self._values) if size in self._values else None

    def is_given(self, length: Length) -> bool:
        return self.value(length) is not None or self(length).size == "rows"

    def is_open(self, length: Length) -> bool:
        return not (self.is_given(length) or self.name(length))

    def join(self, first: Length, second: Length) -> Length | None:
        """Make two lengths one, if they can be."""
        a, b = sorted((self(first), self(second)), key=self._standing)
        if a.size == b.size or a.step > 1 or b.step > 1:
            # x[::2] and x[1::2] go together, where the length is even.
            alike = (a.size, a.step) == (b.size, b.step) and abs(a.offset - b.offset) < a.step
            return max(a, b) if alike else None
        values = {self.value(a), self.value(b)} - {None}
        if len(values) > 1 or (self.name(a) and self.name(b)) or b.size == "rows":
            return None
        self._parents[b.size] = Length(a.size, a.offset - b.offset)
        if b.size in self._values:
            self._values[a.size] = self._values[b.size] + b.offset - a.offset
        if b.size in self._names:
            self._names[a.size] = self._names[b.size]
        return a

    def _standing(self, length: Length) -> tuple[bool, ...]:
        size = length.size
        return size != "", size != "rows", "#" in size, size not in self._values, length.offset < 0

    def christen(
        self, shapes: Mapping[str, Shape], unknown: Collection[str], taken: set[str]
    ) -> None:
        """Name each size that has no name. Vectors that nothing ties down share the length n."""
        tied = {self(each).size for shape in shapes.values() if shape[1:] for each in shape}
        vectors = [shapes[name][0] for name in unknown if len(shapes[name]) == 1]
        for length in vectors:
            if self.is_open(length) and self(length).size not in tied:
                self.join(length, Length("n"))
                self._names.setdefault(self(length).size, "n")
        taken = taken | {*self._names, *self._names.values()}
        wishes = [(length, "d") for length in vectors]
        widths = {self(s[-1]) for name, s in shapes.items() if s[1:] and name not in unknown}
        wishes += [(shapes[name][0], "d") for name in unknown if self(shapes[name][0]) in widths]
        for name in sorted(shapes, key=unknown.__contains__):
            wishes += zip(shapes[name][::-1], ("k" if name in unknown else "dk", "m"), strict=False)
        for length, letters in wishes:
            if "#" in self(length).size:
                spare = chain(letters, "mdkrs", (f"n{k}" for k in count(2)))
                taken.add(name := next(name for name in spare if name not in taken))
                self.join(length, Length(name))

    def describe(self, shape: Extent, row: bool = False) -> str:
        """As in "a 3 by 4 matrix"."""
        told = [self._told(each) if each else "1" for each in shape]
        if len(told) != 1:
            return (
                f"{'a matrix' if len(told) == 2 else 'an array'}, {' by '.join(told)}"
                if told
                else "one number"
            )
        return f"a {'row' if row else 'vector'} of length {told[0]}"

    def _told(self, length: Length) -> str:
        value, length = self.value(length), self(length)
        if value is not None:
            return str(value)
        name = self.name(length) if length.size == "rows" else ""
        return str(length._replace(size=name or ("n" if "#" in length.size else length.size)))
