"""Formulas and their working, as lines for a page: MathML, or else plain text.

MathML is sent as a tree of [tag, attributes, children...], so that no page ever parses markup.
"""

import html
from contextlib import suppress
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from symgd.derive.derivatives import Derivatives
from symgd.errors import SymgdError
from symgd.formula.graph import Formula, Node, node, variable
from symgd.formula.latex import latex
from symgd.formula.text import reading, text_of_many
from symgd.pictures.typeset import LONGEST, equations
from symgd.show.report import MOST_ROWS, clipped, gradient_lines
from symgd.teach import diff


def mathml(source: str) -> list[Any]:
    return _tree(convert_to_element(source))


def _tree(element: Element) -> list[Any]:
    text = html.unescape(element.text or "")
    if element.tag in ("mi", "mo") and len(text) > 1:  # A function's name, as in x ln(x).
        return ["mo", {"lspace": "0.17em", "rspace": "0"}, text]
    inside = [text] if text else map(_tree, element)
    return [element.tag, element.attrib if element.tag != "math" else {}, *inside]


def as_read(formula: Formula, name: str = "") -> list[Any]:
    written = clipped(reading(formula))
    plain = written if " = " in written else f"{name or 'f'} = {written}"
    return [*map(mathml, equations(formula, name))] or [plain]


def expression(root: Node) -> Any:
    steps, (body,) = text_of_many([root])
    if steps or len(body) > LONGEST:
        return clipped("; ".join([*steps, body]))
    return mathml(latex(root, {}))


def equation(left: Node | str, right: Node) -> Any:
    return expression(node("eq", variable(left) if isinstance(left, str) else left, right))


def gradient(derived: Derivatives) -> list[Any]:
    """As a textbook writes it or, if it is long or needs data, as the module computes it."""
    formula = derived.formula
    short = len(reading(formula)) <= LONGEST and len(formula.variables) <= MOST_ROWS
    if short and not (formula.columns or formula.arrays):
        with suppress(SymgdError):
            rows = derivative(formula).rows()
            return [mathml(f"{label} = {value}") for label, value, _ in rows if "frac" in label]
    lines = gradient_lines(derived)
    return [*map(clipped, lines[:MOST_ROWS]), *["..."] * (len(lines) > MOST_ROWS)]


def derivative(formula: Formula, steps: bool = False) -> Any:
    alone = reading(replace(formula, constraints=()))
    return diff(alone, variables=formula.declarations(), params=formula.params, steps=steps)


def worked(derivative: Any) -> list[list[Any]]:
    """What `diff` gave with its steps: for each line its label, its value and the rule used."""
    rows = derivative.rows()
    first = next((place for place, row in enumerate(rows) if row[2]), 1) - 1
    return [
        [label and mathml(label), mathml(f"= {value}"), rule and mathml(rule)]
        for label, value, rule in rows[first:]
    ]
