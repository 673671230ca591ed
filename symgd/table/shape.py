"""Which columns of a grid hold numbers, and so which rows are data and which are only words."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from symgd.table.grid import Grid, filled

SAMPLE_ROWS = 1000

# A row's kinds have one letter for each cell.
NUMBER, ALMOST, MISSING, WORD, EMPTY = "namw_"
_KIND = re.compile(
    r"(?P<_>)"
    r"|(?P<n>[-+−–]?(\d{1,3}([.,'’\s]\d{3})+([.,]\d*)?|\d+([.,]\d+|\.)?|[.,]\d+)([ed][-+−]?\d+)?)"
    r"|(?P<m>[-–—?.]{1,2}|#?n/?a|[-+]?(nan|inf(inity)?)|null|none|#\S*[!?])"
    r"|(?P<a>(?!1/[^\W\d])[<>≤≥~≈$€£]?\s*[-+−]?[.,]?\d.*|=[^=\s].*)"  # <0.1, 5%, 10:30, =A2
    r"|(?P<w>.*)",
    re.IGNORECASE | re.DOTALL,
)


class Line(NamedTuple):
    first: int
    last: int
    cells: list[str]
    kinds: str


def examine(first: int, last: int, cells: list[str]) -> Line:
    cells = [cell.strip() for cell in cells]
    return Line(first, last, cells, "".join([_KIND.fullmatch(c).lastgroup for c in cells]))  # type: ignore[union-attr, misc]


def sample(grid: Grid) -> list[Line]:
    """The first rows that hold anything. A wide table shows its shape in fewer."""
    last = size = 0
    while last < grid.height and (size < 100 * SAMPLE_ROWS or last < 100):
        last += 1
        size += len(grid.line(last)) + 1
    rows = [row for row in grid.split(1, last) if filled(row[2])]
    return [examine(*row) for row in rows[:SAMPLE_ROWS]]


@dataclass(frozen=True)
class Shape:
    occupied: list[int]  # the places of the columns that hold anything
    numeric: list[int]  # and of those that hold numbers
    spaced: bool

    @property
    def width(self) -> int:
        return self.occupied[-1] + 1

    def under(self, line: Line) -> str:
        """The kinds of a row's cells in the columns of numbers."""
        kinds = line.kinds.ljust(self.width, EMPTY)
        return "".join([kinds[k] for k in self.numeric])

    def fits(self, cells: list[str]) -> bool:
        return len(cells) == self.width if self.spaced else len(cells) >= self.width

    def is_data(self, line: Line) -> bool:
        """Beyond doubt, unlike `Pixels,5`, which has a word before its first number."""
        under = self.under(line)
        return NUMBER in under and WORD not in under.partition(NUMBER)[0]

    def is_note(self, line: Line) -> bool:
        """A title, a marker or a row of units: nothing that could be a measurement."""
        under = self.under(line)
        if not self.fits(line.cells) or line.cells[0] == "#":
            return not self.is_data(line)
        if NUMBER in under or ALMOST in under:
            return False
        return WORD in under or not (MISSING in under or NUMBER in line.kinds)


def shape_of(lines: list[Line], spaced: bool) -> Shape | None:
    """That of the commonest kind of row, or None if there are no numbers.

    Lines of metadata may outnumber the data, but mostly have a word and one number. So no
    count of those outweighs two rows of two numbers.
    """
    patterns = [re.sub(f"[^{NUMBER}]", WORD, line.kinds) for line in lines]
    counts = Counter(pattern for pattern in reversed(patterns) if NUMBER in pattern)
    if not counts:
        return None

    def weight(pattern: str) -> tuple[bool, int, int]:
        likeness = min(pattern.count(NUMBER), 2) * (2 if pattern[0] == NUMBER else 1)
        rows = counts[pattern] if likeness > 1 else min(counts[pattern], 30)
        return rows > 1, rows * likeness**2, counts[pattern]

    usual = max(counts, key=weight)
    body = lines[patterns.index(usual) : len(lines) - patterns[::-1].index(usual)]
    votes: Counter[int] = Counter()
    for kinds, count in Counter(line.kinds[: len(usual)] for line in body).items():
        for k, kind in enumerate(kinds):
            if kind != EMPTY:
                votes[k] += count * {NUMBER: 2, MISSING: 0}.get(kind, -1)
    numeric = [k for k in sorted(votes) if votes[k] > 0] or [usual.index(NUMBER)]
    return Shape(sorted(votes), numeric, spaced)
