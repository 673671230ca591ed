"""The sheets of an .xlsx workbook."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from symgd.errors import SymgdError
from symgd.table.grid import Grid
from symgd.table.unsaved import unsaved

MOST_UNPACKED = 250_000_000
MOST_CELLS = 20_000_000  # of all sheets that are read, each from A1 to its last cell
_TOO_FAR = (
    f"spans more than {MOST_CELLS:,} cells. Delete any stray cell far from the table, "
    "or save the sheet as CSV."
)
_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, ParseError),
    *(EOFError, RuntimeError, KeyError, ValueError),
)


class Sheet(Grid):
    delimiter = ","
    encoding = "utf-8-sig"

    def __init__(self, name: str, values: list[list[Any]]) -> None:
        self.name, self.values, self.height = name, values, len(values)

    def split(self, first: int, last: int) -> Iterator[tuple[int, int, list[str]]]:
        for line in range(first, min(last, self.height) + 1):
            yield line, line, [_text(value) for value in self.values[line - 1]]

    def line(self, number: int) -> str:
        return "\t".join(map(_text, self.values[number - 1]))


def _text(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, date):  # With its time, so that it cannot pass for a subtraction.
        return f"{value:%Y-%m-%d %H:%M:%S}"
    return value.value if isinstance(value, CellError) else str(value)


def sheets(content: bytes, name: str, wanted: str | None) -> list[Sheet]:
    """The sheet that is wanted, or else each visible one that holds anything."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        _check_archive(archive, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        found, cells = [], 0
        for title in _titles(book, name, wanted):
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            formulas = unsaved(archive, title)
            if not (ends := [*filter(None, [sheet.end]), *formulas]):
                continue
            height, width = (max(each) + 1 for each in zip(*ends, strict=True))
            if (cells := cells + height * width) > MOST_CELLS:
                raise SymgdError(f"{name} {_TOO_FAR}")
            values: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            values += [[] for _ in range(height - len(values))]
            for row in values:
                row += [""] * (width - len(row))
            for (line, column), typed in formulas.items():
                values[line][column] = typed
            found.append(Sheet(f"{name}, sheet {title!r}", values))
    except SymgdError:  # It is a ValueError too.
        raise
    except _DAMAGE as error:
        damaged = f"is damaged ({error}). Save it again as .xlsx or CSV."
        raise SymgdError(f"{name} {_TOO_FAR if 'Cell limit' in str(error) else damaged}") from None
    if not found:
        raise SymgdError(f"{name}, sheet {wanted!r} is empty." if wanted else f"{name} is empty.")
    return found


def _check_archive(archive: zipfile.ZipFile, name: str) -> None:
    if "xl/workbook.xml" not in archive.namelist():
        raise SymgdError(f"{name} is not an .xlsx workbook. Save it as .xlsx or CSV.")
    if (size := sum(part.file_size for part in archive.infolist())) > MOST_UNPACKED:
        raise SymgdError(
            f"{name} unpacks to {size / 1e6:,.0f} MB, and the limit for a workbook is "
            f"{MOST_UNPACKED / 1e6:.0f} MB. Save the sheet as CSV."
        )
    if part := archive.testzip():  # This also holds each part to the size that it states.
        raise zipfile.BadZipFile(f"in {part}")


def _titles(book: CalamineWorkbook, name: str, wanted: str | None) -> list[str]:
    tables = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [each.name for each in tables if each.visible == SheetVisibleEnum.Visible]
    for each in tables:
        if each.name.strip().casefold() == str(wanted).strip().casefold():
            return [each.name]
    known = ", ".join(repr(each.name) for each in tables[:30])
    raise SymgdError(f"{name} has no sheet {wanted!r}. It has {known}.")
