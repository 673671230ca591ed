"""The tables of docs/formulas.md are true."""

import re
from pathlib import Path

from symgd.formula.functions import FUNCTIONS
from symgd.formula.text import reading
from symgd.read import read
from symgd.read.vocabulary import function

PAGE = (Path(__file__).parents[2] / "docs" / "formulas.md").read_text(encoding="utf-8")


def rows(heading):
    """The code in each row of the tables that start with this heading."""
    tables = re.findall(rf"\| {heading} \|.*\n.*\n((?:\|.*\n)+)", PAGE)
    assert tables
    lines = "".join(tables).replace(r"\|", "|").splitlines()
    return [re.findall("`([^`]+)`", line) for line in lines]


def test_readings():
    for typed, meant in rows("Typed"):
        assert reading(read(typed)) == meant


def test_refusals(refusal):
    for typed, *_, mended in rows("Refused"):
        assert refusal(typed).startswith("Column")
        assert read(mended).variables


def test_functions():
    listed = {name for row in rows("Kind") for cell in row for name in cell.split()}
    assert listed >= set(FUNCTIONS)
    assert all(map(function, listed))
