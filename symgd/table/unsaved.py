"""The formulas of a workbook that were saved without a value, as a script writes them."""

import html
import re
from functools import reduce
from posixpath import join
from xml.etree import ElementTree
from zipfile import ZipFile

Place = tuple[int, int]  # a row and a column, from 0

_FORMULA = re.compile(
    rb"<(?:\w+:)?c( [^<>]*)>\s*<(?:\w+:)?f\b[^<>]*>([^<]*)(?:</(?:\w+:)?f>)?"
    rb"\s*(?:<(?:\w+:)?v>([^<]*))?"
)


def unsaved(archive: ZipFile, title: str) -> dict[Place, str]:
    """Each, as it was typed. Some scripts save 0 for all, and ask for them to be worked out."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    cells = _FORMULA.findall(archive.read(_part(archive, book, title)))
    stale = any(e.get("fullCalcOnLoad") in ("1", "true") for e in book.iterfind("{*}calcPr"))
    if not (stale and all(value in (b"", b"0") for *_, value in cells)):
        cells = [each for each in cells if not each[2] and b't="str"' not in each[0]]
    return {_place(tag): "=" + (html.unescape(text.decode()) or "...") for tag, text, _ in cells}


def _part(archive: ZipFile, book: ElementTree.Element, title: str) -> str:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.attrib["Target"] for link in links}
    sheets = {each.get("name"): each.attrib for each in book.iterfind("{*}sheets/{*}sheet")}
    [link] = (value for key, value in sheets[title].items() if key.endswith("}id"))
    return join("xl", targets[link]).lstrip("/")


def _place(tag: bytes) -> Place:
    if not (found := re.search(rb""" r=["']([A-Z]{1,3})([1-9]\d{0,6})\b""", tag)):
        raise ValueError("a formula has neither a value nor a place")
    return int(found[2]) - 1, reduce(lambda k, letter: 26 * k + letter - 64, found[1], 0) - 1
