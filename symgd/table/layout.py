"""Finding the table in a text file: what separates its cells, and which row names its columns."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from symgd.errors import SymgdError

MAX_FILE_CHARACTERS = 1_000_000_000
SAMPLE_ROWS = 1000
SPACES, WIDE_GAPS = " ", "  "
# The first that fits wins: a comma also turns up in numbers, and a space in any text.
DELIMITERS = ("\t", ";", ",", "|", SPACES, WIDE_GAPS)

Row = tuple[int, list[str]]  # the number of its first line, and its cells

_NUMERIC = re.compile(r"[-+−]?[.,]?\d[\d.,'’\s]*([ed][-+−]?\d+)?", re.IGNORECASE)
_MISSING = re.compile(r"|[-–—?.]+|#?n/?a|[-+]?(nan|inf(inity)?)|null|none|#.*[!?]", re.IGNORECASE)
_RULE = re.compile(r":?-*:?")  # under a header, as in Markdown
_UNIT = re.compile(r"\(.*\)|\[.*\]")


@dataclass(frozen=True)
class Layout:
    lines: list[str]
    delimiter: str
    headers: list[str]
    first: int  # how many lines come before the first row of data

    def rows(self) -> Iterator[Row]:
        """The rows below the header that hold anything."""
        last = self.first
        for line, end, cells in _split(self.lines, self.delimiter, self.first):
            if end > line:
                self._check_quotes(line, end)
            if cells and (cells[0].strip() or "".join(cells).strip()):
                yield line, cells
                last = line
        self._check_quotes(last, last if last > self.first else 0)

    def _check_quotes(self, line: int, end: int) -> None:
        """A stray quotation mark would otherwise swallow the rows below it."""
        text = self.lines[line - 1 : end]
        try:
            if end > line or "".join(text).count('"') % 2:
                list(csv.reader(text, delimiter=self.delimiter[0], strict=True))
        except csv.Error:
            raise SymgdError(
                f'row {line} of the table opens a quotation mark (") that it does not close. '
                "Close it or remove it."
            ) from None


def read_lines(path: Path) -> list[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            too_long = path.stat().st_size > MAX_FILE_CHARACTERS
            text = "" if too_long else file.read(MAX_FILE_CHARACTERS + 1)
    except OSError as error:
        raise SymgdError(f"cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        text = "\0"
    if too_long or len(text) > MAX_FILE_CHARACTERS:
        raise SymgdError(f"{path} is larger than 1 GB. Save only the columns that you need.")
    if "\0" in text:
        raise SymgdError(
            f'{path} is not UTF-8 text. Save it again as "CSV UTF-8" (in a spreadsheet: Save As).'
        )
    if not text or text.isspace():
        raise SymgdError(f"{path} is empty.")
    # The csv module's own limit would refuse a whole file for one long cell.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return text.rstrip("\n").removesuffix("\n```").split("\n")  # a pasted code fence


def find_named(lines: list[str], expect: Collection[str]) -> Layout | None:
    """The table whose header holds the most of the expected names, if any holds one."""
    found, most = None, 0
    for delimiter in DELIMITERS:
        for line, cells in _sample(lines, delimiter):
            count = len({cell.casefold() for cell in cells} & {e.casefold() for e in expect})
            # A title may hold the same words, with spaces between.
            if count > most and not (found and delimiter.isspace() and delimiter != "\t"):
                found, most = Layout(lines, delimiter, cells, line), count
    return found


def find_regular(lines: list[str], path: Path, expect: Collection[str] = ()) -> Layout:
    """The table whose rows are as wide as its header. `expect` chooses among several headers."""
    found, best, headless = None, (False, 0.0), False
    for delimiter in DELIMITERS:
        rows = _sample(lines, delimiter)
        at = _header_position(rows, delimiter, expect)
        if at is None:
            headless = headless or bool(rows)
            continue
        line, headers = rows[at]
        headers = _tidy(headers, delimiter)
        body = [cells for _, cells in rows[at + 1 :]]
        if body and all(_UNIT.fullmatch(cell) or _RULE.fullmatch(cell) for cell in body[0]):
            line, body = rows[at + 1][0], body[1:]
        fitting = [cells for cells in body if filled(cells) <= len(headers) <= len(cells)]
        numeric = any(_NUMERIC.fullmatch(cell) for cells in body for cell in cells)
        share = len(fitting) / len(body) if body else 0.1
        share = min(max(share, 0.0 if delimiter.isspace() else 0.01), 0.5)
        score = (numeric, share if filled(headers) > 1 else 0.0)
        if score > best or not found:
            found, best = Layout(lines, delimiter, headers, line), score
    if not found or (headless and not best[0]):
        raise SymgdError(f"{path} has no header. Add a first row that names the columns, like x,y.")
    return found


def filled(cells: list[str]) -> int:
    """How many cells there are, not counting empty ones at the end."""
    count = len(cells)
    while count and not cells[count - 1].strip():
        count -= 1
    return count


def _split(lines: list[str], delimiter: str, skip: int = 0) -> Iterator[tuple[int, int, list[str]]]:
    """Each row's first line, last line and cells."""
    source: Iterable[str] = islice(lines, skip, None)
    if delimiter == SPACES:
        source = (line.strip().replace("\t", " ") for line in source)
    elif delimiter == WIDE_GAPS:
        source, delimiter = (re.sub(r"\s{2,}", "\t", line.strip()) for line in source), "\t"
    reader = csv.reader((f"{s}\n" for s in source), delimiter=delimiter, skipinitialspace=True)
    end = skip
    for cells in reader:
        line, end = end + 1, skip + reader.line_num
        yield line, end, cells


def _sample(lines: list[str], delimiter: str) -> list[Row]:
    """The first rows that hold anything, each with the number of its last line."""
    head, size = [], 0
    for line in lines:  # A wide table shows its shape in fewer rows.
        head.append(line)
        size += len(line)
        if size > 100 * SAMPLE_ROWS and len(head) > 100:
            break
    rows = ((end, [cell.strip() for cell in cells]) for _, end, cells in _split(head, delimiter))
    return list(islice((row for row in rows if any(row[1])), SAMPLE_ROWS))


def _tidy(cells: list[str], delimiter: str) -> list[str]:
    """Headers without a comment mark in front, and with `time (s)` kept as one."""
    first = re.sub(r"^#+\s*(?=\w)", "", cells[0])
    if delimiter not in (SPACES, WIDE_GAPS):
        return [first, *cells[1:]]
    headers: list[str] = []
    for cell in cells[1:] if first in ("#", "%") else [first, *cells[1:]]:
        if headers and _UNIT.fullmatch(cell):
            headers[-1] += f" {cell}"
        else:
            headers.append(cell)
    return headers or cells


def _header_position(rows: list[Row], delimiter: str, expect: Collection[str]) -> int | None:
    """The row of words that stands above the first row of numbers."""
    if not rows:
        return None
    tail = [cells for _, cells in rows[len(rows) // 2 :]]
    width = Counter(map(len, reversed(tail))).most_common(1)[0][0]
    votes: Counter[int] = Counter()
    for cells in tail:
        for k, cell in enumerate(cells[:width]):
            votes[k] += 2 if _NUMERIC.fullmatch(cell) else 0 if _MISSING.fullmatch(cell) else -1
    numeric = [k for k in votes if votes[k] > 0]
    if not numeric:
        return next((at for at, (_, cells) in enumerate(rows) if len(cells) == width), 0)

    wanted = {name.casefold() for name in expect}
    found, best = None, (False, 0, 0, 0)
    for at, (line, cells) in enumerate(rows):
        names = _tidy(cells, delimiter)
        under = [names[k] for k in numeric if k < len(names)]
        numbers = sum(bool(_NUMERIC.fullmatch(cell)) for cell in under)
        words = sum(not _MISSING.fullmatch(cell) for cell in under) - numbers
        if numbers and not words and len(cells) >= width:
            break
        if not words or all(_UNIT.fullmatch(name) or not name for name in names):
            continue
        stems = {re.split(r"\W", name.casefold())[0] for name in names}
        if at and (rows[at - 1][0] < line - 1 or not any(rows[at - 1][1])) and not numbers:
            best = min(best, (best[0], 0, 0, 0))  # An empty row sets a title apart.
        whole = len(names) >= width if delimiter.strip() else len(names) == width
        score = (whole, words, len(stems & wanted), len(set(names) - {""}))
        if score > best:
            found, best = at, score
    return found
