"""Which rows of an export are no student's."""

import re
from collections.abc import Collection, Sequence

from symgd.table import Table
from symgd.teach.typed.remarks import is_unit

_SUMMARY = (
    r"(?:(?:overall|group|class|grand) )?(?:totals?|sum|average|avg|mean|median)(?: score)?"
    r"|points possible|possible points|max(?:imum|\.)? (?:points|marks?|score)|out of|answer key"
)
_CAPTION = r"points?|pts|marks|maximum|max\.|weights?|units?|worth|[(\[].*[)\]]"
_POINTS = r"(?:/|out of |max\.? ?)?\d+(?:[.,]\d+)? ?(points?|pts?\.?|marks?)?"


def not_students(table: Table, answers: Collection[int]) -> dict[int, str]:
    """The label of each, by its line. `answers` are the columns of the questions."""
    rows = dict(zip(table.line_numbers, table.rows, strict=True))
    found = {line: label for line, row in rows.items() if (label := _summary(row, answers))}
    rest = [line for line in rows if line not in found]
    while len(rest) > 1 and (label := _caption(rows[rest[0]], rows[rest[-1]], answers)):
        found[rest.pop(0)] = label
    return dict(sorted(found.items()))


def _summary(row: Sequence[str], answers: Collection[int]) -> str:
    """The label of a row such as "Points Possible", beside which no cell tells of a student."""
    texts = [x.strip() for k, x in enumerate(row) if k not in answers and re.search(r"[^\W\d]", x)]
    texts = [text for text in texts if text != "(read only)"]  # Canvas's note on a column
    is_label = len(texts) == 1 and re.fullmatch(_SUMMARY, _plain(texts[0]), re.I)
    return texts[0] if is_label else ""


def _caption(row: Sequence[str], student: Sequence[str], answers: Collection[int]) -> str:
    """What a row under the header holds, if it names nobody and has only points or units."""
    cells = [_plain(row[k]).strip("()[]") for k in answers if _plain(row[k]).strip("-")]
    points = [re.fullmatch(_POINTS, cell, re.I) for cell in cells]
    if not cells or not all(p or is_unit(cell) for p, cell in zip(points, cells, strict=True)):
        return ""
    own = next((k for k, x in enumerate(student) if k not in answers and x.strip()), None)
    if own is None:  # Nobody is named, so only words can tell.
        return "points" * all(each and each[1] for each in points)
    others = [(k, _plain(x)) for k, x in enumerate(row) if k not in answers]
    names = [x for k, x in others if k == own or (re.search(r"[^\W\d]", x) and not is_unit(x))]
    if not all(re.fullmatch(f"{_CAPTION}|-?", name, re.I) for name in names):
        return ""
    return "points" if all(points) else "units"


def _plain(cell: str) -> str:
    return " ".join(cell.split()).rstrip(":")
