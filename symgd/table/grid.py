"""A file's cells, row by row, before anything is known of where the table is among them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from symgd.errors import SymgdError

SPACES, WIDE_GAPS = " ", "  "
# The first that fits wins: a comma also turns up in numbers, and a space in any text.
DELIMITERS = ("\t", ";", ",", "|", SPACES, WIDE_GAPS)

Row = tuple[int, list[str]]  # the number of its first line, and its cells


class Grid:
    """Lines are counted from 1, as an editor or a spreadsheet shows them."""

    name: str
    delimiter: str
    encoding: str
    height: int
    values: Sequence[Sequence[Any]] = ()  # the rows, where cells have types and are not just text

    def split(self, first: int, last: int) -> Iterator[tuple[int, int, list[str]]]:
        """The first line, last line and cells of each row between these lines."""
        raise NotImplementedError

    def line(self, number: int) -> str:
        raise NotImplementedError

    def rows(self, first: int, last: int) -> Iterator[Row]:
        """The rows that hold anything."""
        return ((line, cells) for line, _, cells in self.split(first, last) if filled(cells))

    def block(self, first: int, last: int, width: int) -> list[list[str]] | None:
        """These lines as columns, at once, if each is a row of this width that needs no care."""
        return None

    @property
    def spaced(self) -> bool:
        """Whether an empty cell leaves no trace, so that those after it move up."""
        return self.delimiter in (SPACES, WIDE_GAPS)


@dataclass
class Text(Grid):
    name: str
    lines: list[str]
    delimiter: str
    encoding: str

    def __post_init__(self) -> None:
        self.height = len(self.lines)

    def split(self, first: int, last: int) -> Iterator[tuple[int, int, list[str]]]:
        source: Iterable[str] = map(self.lines.__getitem__, range(first - 1, self.height))
        delimiter = self.delimiter
        if delimiter == SPACES:
            source = (line.strip().replace("\t", " ") for line in source)
        elif delimiter == WIDE_GAPS:
            source, delimiter = (re.sub(r"\s{2,}", "\t", line.strip()) for line in source), "\t"
        lines = (f"{line}\n" for line in islice(source, max(last - first + 1, 0)))
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        end = first - 1
        for cells in reader:
            line, end = end + 1, first - 1 + reader.line_num
            yield line, end, cells

    def line(self, number: int) -> str:
        return self.lines[number - 1]

    def rows(self, first: int, last: int) -> Iterator[Row]:
        line = 0
        for line, end, cells in self.split(first, last):
            if end > line:
                self._check_quotes(line, end)
            if cells and (cells[0].strip() or "".join(cells).strip()):
                yield line, cells
        if line and self.line(line).count('"') % 2:
            self._check_quotes(line, last)

    def block(self, first: int, last: int, width: int) -> list[list[str]] | None:
        lines, delimiter = self.lines[first - 1 : last], self.delimiter
        text = f"{delimiter}\0{delimiter}".join([*lines, ""]).removesuffix(delimiter)
        if '"' in text or delimiter == WIDE_GAPS or (self.spaced and not text.isascii()):
            return None
        cells = text.split(None if self.spaced else delimiter)
        *columns, ends = (cells[k :: width + 1] for k in range(width + 1))
        even = len(cells) == len(lines) * (width + 1) and ends.count("\0") == len(lines)
        return columns if even and all(map(str.strip, columns[0])) else None

    def _check_quotes(self, line: int, end: int) -> None:
        """A stray quotation mark would otherwise swallow the rows below it."""
        try:
            list(csv.reader(self.lines[line - 1 : end], delimiter=self.delimiter[0], strict=True))
        except csv.Error:
            raise SymgdError(
                f'{self.name}, row {line} opens a quotation mark (") that it does not close. '
                "Close it or remove it."
            ) from None


def filled(cells: list[str]) -> int:
    """How many cells there are, not counting empty ones at the end."""
    count = len(cells)
    while count and not cells[count - 1].strip():
        count -= 1
    return count
