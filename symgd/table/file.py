"""The columns of the table in a text file or a workbook."""

import re
from array import array
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import numpy as np

from symgd.errors import SymgdError
from symgd.table.data import DROP, Data
from symgd.table.grid import Grid, filled
from symgd.table.layout import find_numbers
from symgd.table.numbers import SEPARATOR, Floats, parse_columns, parse_values

_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)


class File(Data):
    def __init__(self, grids: Sequence[Grid], expect: Collection[str], decimal: str | None) -> None:
        self.layout = layout = find_numbers(grids, expect, decimal)
        self.name, self.headers = layout.grid.name, layout.headers[: filled(layout.headers)]
        self.decimal, self.left_out = decimal, layout.left_out(grids)
        self.head = [cells for _, cells in islice(layout.rows(), 100)]
        [(self.usual_width, _)] = Counter(map(len, [*self.head, layout.headers])).most_common(1)
        self.ends_in_notes = any(filled(cells) < len(layout.headers) for cells in self.head)

    def _read(
        self, headers: list[str], drop_missing: bool
    ) -> tuple[dict[str, Floats], Sequence[int]]:
        places = {header: self.headers.index(header) for header in headers}
        if typed := self.layout.grid.values:
            lines: Sequence[int] = [line for line, _ in self.layout.rows()]
            cells = {h: [typed[line - 1][k] for line in lines] for h, k in places.items()}
            values = parse_values(cells, lambda at, h: self._place(lines[at], h), self.decimal)
        else:
            values, lines = self._parse(places, drop_missing)
        if lines and all(np.isfinite(column[-1]) for column in values.values()):
            self._refuse_summary(lines[-1])
        return values, lines

    def _parse(
        self, places: dict[str, int], drop_missing: bool
    ) -> tuple[dict[str, Floats], Sequence[int]]:
        width, lines = len(self.layout.headers), array("q")
        pieces = {header: [""] for header in places}
        grid, first = self.layout.grid, self.layout.first
        for block in self._blocks():
            for header, k in places.items():
                pieces[header].append(SEPARATOR.join(block[k]))
            lines.extend(range(first, first := first + len(block[0])))
        rows = grid.rows(first, self.layout.last)
        while batch := list(islice(rows, 256)):
            lines.extend([line for line, _ in batch])
            even = [c if len(c) == width else self._even(n, c, drop_missing) for n, c in batch]
            for header, k in places.items():
                pieces[header].append(SEPARATOR.join([cells[k] for cells in even]))
        texts = {header: SEPARATOR.join([*column, ""]) for header, column in pieces.items()}
        others = SEPARATOR.join(["", *(cell for cells in self.head for cell in cells), ""])
        values = parse_columns(
            texts, lambda at, h: self._place(lines[at], h), self.decimal, grid.delimiter, others
        )
        return values, lines

    def _blocks(self) -> Iterator[list[list[str]]]:
        """The first rows, as columns, while they are plain. Most files are so to their end."""
        layout, width = self.layout, len(self.layout.headers)
        step = 50_000 // width + 1
        for first in range(layout.first, layout.last + 1, step):
            if not (block := layout.grid.block(first, min(first + step - 1, layout.last), width)):
                return
            yield block

    def _refuse_summary(self, last: int) -> None:
        grid = self.layout.grid
        _, cells = next(grid.rows(last, self.layout.last))
        label = next((cell for cell in cells if _SUMMARY.fullmatch(cell.strip())), None)
        if label and not any(label in above for _, above in grid.rows(self.layout.first, last - 1)):
            raise SymgdError(
                f"{self.name}, row {last} is labelled {label.strip()!r}, so it seems to "
                "sum up the rows above. Delete it or, if it is data, give it another label."
            )

    def _even(self, line: int, cells: list[str], drop_missing: bool) -> list[str]:
        """A row of another width than the header, unless its cells may have changed places."""
        width, grid = len(self.layout.headers), self.layout.grid
        # 1,5,2, under x,y,note is a decimal comma that has pushed a number into the notes.
        pushed = filled(cells) == width >= self.usual_width and self.ends_in_notes
        if filled(cells) <= width and not (grid.spaced or pushed):
            return (cells + [""] * width)[:width]
        if drop_missing and filled(cells) < width:
            return [""] * width
        if len(cells) < width:
            mend = DROP
        elif grid.spaced:
            mend = "Put text that holds a space in quotation marks."
        else:
            mend = f"Put a cell that holds {grid.delimiter!r} in quotation marks."
        raise SymgdError(
            f"{self.name}, row {line} has {len(cells)} cells under {width} headers. {mend}"
        )

    def _cell(self, at: int, header: str) -> str:
        _, cells = next(islice(self.layout.rows(), at, None))
        return (cells + [""] * len(self.headers))[self.headers.index(header)]

    def _texts(self, header: str) -> list[str]:
        place = self.headers.index(header)
        plain = [cell.lstrip() for block in self._blocks() for cell in block[place]]
        rest = self.layout.grid.rows(self.layout.first + len(plain), self.layout.last)
        return plain + [cells[place] if place < len(cells) else "" for _, cells in rest]

    def _rows(self, header: str) -> Sequence[int]:
        return [line for line, _ in self.layout.rows()]
