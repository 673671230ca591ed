"""Python identifiers for the user's names."""

import keyword
import unicodedata
from collections.abc import Iterable

from symgd.formula.functions import FUNCTIONS

# What printed formulas themselves refer to.
RESERVED = frozenset(
    {"np", "math", "abs", "min", "max", "len", "range", "float", "int", "__debug__"}
    | {name for row in FUNCTIONS.values() for name in (row.arrays, row.floats)}
    | set(keyword.kwlist)
)


class Names:
    """Hands out identifiers, none of them twice."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self.taken = {*RESERVED, *reserved}
        self.count = 0

    def claim(self, wish: str) -> str:
        """`wish` itself where it is free and safe, or else something like it."""
        name = unicodedata.normalize("NFKC", wish)
        if not name.isidentifier():
            return self.temporary()
        while name in self.taken:
            name += "_"
        self.taken.add(name)
        return name

    def temporary(self) -> str:
        self.count += 1
        while f"t{self.count}" in self.taken:
            self.count += 1
        return self.claim(f"t{self.count}")


def identifiers(names: Iterable[str], reserved: Iterable[str] = ()) -> dict[str, str]:
    """A distinct, safe identifier for each name, avoiding `reserved`."""
    book = Names(reserved)
    return {name: book.claim(name) for name in names}
