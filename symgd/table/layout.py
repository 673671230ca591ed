"""Where a file's table is: in which grid, under which header, and from which line to which."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from symgd.table.grid import Grid, Row, filled
from symgd.table.header import find_header, first_data, is_rule
from symgd.table.shape import NUMBER, Line, Shape, examine, sample, shape_of


@dataclass(frozen=True)
class Layout:
    grid: Grid
    headers: list[str]
    header_lines: range
    first: int  # the lines of the data
    last: int
    shape: Shape | None = None

    def rows(self) -> Iterator[Row]:
        return self.grid.rows(self.first, self.last)

    def left_out(self, grids: Sequence[Grid]) -> list[str]:
        """A phrase for each stretch of lines that holds anything and is not read."""
        stretches = {
            "above the table": range(1, self.header_lines.start or self.first),
            "under the header": range(self.header_lines.stop or self.first, self.first),
            "below the table": range(self.last + 1, self.grid.height + 1),
        }
        phrases = []
        if others := len({grid.name for grid in grids}) - 1:
            which = "1 other sheet" if others == 1 else f"{others} other sheets"
            phrases.append(f"{which}: only {self.grid.name} is read. Choose with --sheet.")
        for where, stretch in stretches.items():
            if lines := [
                n for n in stretch if self.grid.line(n).strip(f" \t{self.grid.delimiter}")
            ]:
                texts = [repr(" ".join(self.grid.line(n).split())[:40]) for n in lines[:3]]
                span = f"lines {lines[0]} to {lines[-1]}" if lines[1:] else f"line {lines[0]}"
                phrases.append(f"{span}, {where}: {', '.join(texts)}" + ", ..." * (len(lines) > 3))
        return phrases


def find_named(grids: Sequence[Grid], expect: Collection[str]) -> Layout | None:
    """The table of text whose header holds the most of the expected names, if any holds one."""
    found, most = None, 0
    wanted = {name.casefold() for name in expect}
    for grid in grids:
        for line in sample(grid):
            count = len({cell.casefold() for cell in line.cells} & wanted)
            if count > most and not (found and grid.spaced):  # A title may hold the same words.
                found, most = _under(grid, line), count
    return found


def find_text(grids: Sequence[Grid]) -> Layout:
    """The table of text that starts at the first row of the usual width."""
    return max((_plain(grid, sample(grid)) for grid in grids), key=lambda t: len(t.headers) > 1)


def find_numbers(grids: Sequence[Grid], expect: Collection[str], decimal: str | None) -> Layout:
    """The table of numbers that best answers to the expected names. The first wins a tie."""
    tables = [_numbers(grid, expect) for grid in grids]
    most = max(table.digits for table in tables)

    def merit(table: _Found) -> tuple[int, ...]:
        layout, several = table.layout, filled(table.layout.headers) > 1
        grid, headed = layout.grid, bool(layout.header_lines)
        # With no header to show it, a decimal comma is not also the separator.
        possible = headed or bool(grid.values) or grid.delimiter != decimal
        # One name may be chance, where most of the numbers cannot be read.
        sure = headed and several and (table.named > 1 or 2 * table.digits > most)
        named = table.named * sure
        whole = bool(named and layout.shape and layout.shape.fits(layout.headers))
        own = headed and table.named > 0
        return possible, named, whole, table.digits, own, table.named, headed, several

    layout = max(tables, key=merit).layout
    return replace(layout, last=_last_line(layout, layout.shape)) if layout.shape else layout


def _under(grid: Grid, header: Line) -> Layout:
    lines = range(header.first, header.last + 1)
    return Layout(grid, header.cells, lines, lines.stop, grid.height)


def _plain(grid: Grid, lines: list[Line]) -> Layout:
    lines = lines or [Line(1, 1, [], "")]
    width = Counter(len(line.cells) for line in reversed(lines)).most_common(1)[0][0]
    return _under(grid, next(line for line in lines if len(line.cells) == width))


class _Found(NamedTuple):
    layout: Layout
    named: int  # how many of its headers were expected
    digits: int  # in its numbers. The wrong separator leaves some in cells that are no numbers.


def _numbers(grid: Grid, expect: Collection[str]) -> _Found:
    lines = sample(grid)
    shape = shape_of(lines, grid.spaced)
    if shape is None:
        layout = _plain(grid, lines)
        return _Found(layout, len(set(layout.headers) & set(expect)), 0)
    header = find_header(lines, shape, expect)
    if header.at is None:
        first, heading = lines[first_data(lines, shape)], range(0)
    else:
        below = lines[header.at + 1 :]
        first = next(line for line in below if not (is_rule(line) or shape.is_note(line)))
        heading = range(lines[header.at].first, lines[header.at].last + 1)
    layout = Layout(grid, header.names, heading, first.first, grid.height, shape)
    return _Found(layout, len(header.named), 1 if grid.values else _digits(lines, shape))


def _digits(lines: list[Line], shape: Shape) -> int:
    """A line of one plain number says nothing of the separator, unless all are so."""
    rows = [line for line in lines if shape.is_data(line)]
    numbers = "".join(
        cell
        for line in rows
        for cell, kind in zip(line.cells, line.kinds, strict=True)
        if kind == NUMBER and (len(line.cells) > 1 or "," in cell or " " in cell)
    )
    return max(sum(map(numbers.count, "0123456789")), len(rows))


def _last_line(layout: Layout, shape: Shape) -> int:
    """After the last row of data, doubtful rows belong to the table until a note or a gap."""
    grid, last = layout.grid, layout.grid.height
    while last > layout.first and not shape.is_data(examine(*next(grid.split(last, last)))):
        last -= 1
    if grid.line(last).count('"') % 2:  # It may go on, in a cell with a line break.
        last = next(grid.split(last, grid.height))[1]
    for row in grid.split(last + 1, grid.height):
        if not filled(row[2]) or shape.is_note(examine(*row)):
            break
        last = row[1]
    return last
