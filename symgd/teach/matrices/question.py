"""Reading a question about arrays."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product
from os import PathLike
from typing import Any

import numpy as np

from symgd.errors import SymgdError
from symgd.formula.graph import ELEMENTS, ONE, Formula, walk
from symgd.formula.shapes import Length
from symgd.read import ShapeError, canonical, read
from symgd.read.declared import name_of
from symgd.read.reader import Reader
from symgd.read.source import clip, listing
from symgd.read.statements import header_of
from symgd.teach.matrices.assumed import read_assumed
from symgd.teach.matrices.indices import extreme
from symgd.teach.matrices.labels import read_by, targets_of
from symgd.teach.matrices.lesson import Lesson, Values
from symgd.teach.matrices.slopes import By
from symgd.teach.matrices.style import standard_subscripts, style_of, with_rows
from symgd.teach.working.brackets import depths, split, unwrapped
from symgd.teach.working.conditions import read_constant

MOST_OPERATIONS = 1000
MOST_NUMBERS = 10_000  # in a param or a point
_FILES = (".csv", ".tsv", ".txt", ".dat", ".npy", ".xlsx")
_SURELY = r"\w\[[\w\s,+-]*\]\s*[,)][^=]*=|[\w)\]]\s*@|\\sum|[Σ∑ᵀ⊤]|\\top|\bfor\b.*\bin\b"


def read_lesson(
    source: str,
    wrt: Any = None,
    *,
    ask: str | None = None,
    at: Any = None,
    direction: Any = None,
    assume: Any = None,
    variables: Any = None,
    params: Mapping[str, Any] | None = None,
) -> Lesson | None:
    """None if the question is about single numbers. The keywords are those of `check`."""
    source = standard_subscripts(source)
    try:
        values = {name_of(n): read_values(x, f"the param {n}") for n, x in (params or {}).items()}
        formula, name, own = _read(source, variables, values, str(wrt))
    except SymgdError as error:
        declared = re.search(r"\[(?!\d+\])", str(variables or "")) or "[" in str(params)
        if "--data" in str(error):  # Here data is declared, as any other array is.
            cause = re.sub(r"(?: For columns, give|,? or give) --data\.?", "", str(error))
            raise SymgdError(cause) from None
        if isinstance(error, ShapeError) or declared or re.search(_SURELY, source):
            raise
        return None
    nodes = walk([formula.root, *(layer.node for layer in formula.layers.values())])
    if not (formula.shapes or any(each.op == "index" for each in nodes)):
        return None
    if len(nodes) > MOST_OPERATIONS:
        raise SymgdError(
            f"a formula with arrays has {MOST_OPERATIONS:,} operations at most. Take it in parts."
        )
    if direction is not None:
        raise SymgdError("a direction goes with single numbers. With arrays, ask for the gradient.")
    formula = _with_fixed_sizes(formula, f"{source} {variables}", values)
    taken = {*formula.variables, *values, *formula.layers}
    name = next(each for each in (name, "f", "L", "J", "objective") if each and each not in taken)
    lesson = Lesson(formula, name, style_of(source, formula), params=values)
    for size in {each.value for each in nodes if each.op == "size"} - {*lesson.size_names}:
        raise SymgdError(f"a sum runs up to {size}, which is the length of no array.")
    lesson = replace(lesson, wrt=_read_wrt(lesson, wrt or own), point=_read_point(lesson, at))
    lesson = replace(lesson, assumed=read_assumed(assume, formula.shapes, lesson.letters))
    if ask and not (lesson := replace(lesson, ask=targets_of(lesson, ask) or ())).ask:
        raise SymgdError(
            f"cannot tell which derivative {ask!r} is. Write it like df/dw, d^2f/dw^2, gradient "
            "or hessian."
        )
    for target in lesson.targets if lesson.sizes is not None else ():
        lesson.check(target)
    return lesson


def _read(source: str, variables: Any, values: Values, wrt: str) -> tuple[Formula, str, list[str]]:
    """The formula, its name, and its arguments if its header leaves the other letters out."""
    params = {name: np.ones(x.shape) if x.shape else 1.0 for name, x in values.items()}

    def spaced(found: re.Match[str]) -> str:
        """Ax is a product, if x is what to differentiate by."""
        named = found[2] in (*re.findall(r"\w+", wrt), *(token.value for token in left))
        return f"{found[1]}@{found[2]}" if named else found[0]

    def attempt(written: str) -> Formula:
        apart = re.sub(r"(?<![A-Za-z\\])([A-Z])([a-z])\b", spaced, written)
        for spelt, hold in product(dict.fromkeys([written, with_rows(apart)]), (True, False)):
            with suppress(SymgdError):
                return read(spelt, variables=variables, params=params, hold=hold)
        return read(written, variables=variables, params=params)

    reader = Reader(source)
    left, typed = reader.script.left, reader.source.text
    name = left[0].value if left and left[0].kind == "name" else ""
    try:
        return attempt(source), name, []
    except SymgdError:
        header = header_of(left, reader.wholes) if len(left) > 2 and not variables else None
        with suppress(SymgdError):
            formula = attempt(typed[: left[0].start] + typed[left[-1].end :]) if header else None
            fits = formula and all(
                n in formula.variables and shape in ((), formula.shapes.get(n))
                for n, shape in (header or {}).items()
            )
            if formula and header and fits:
                return formula, name, [*header]
        raise


def _with_fixed_sizes(formula: Formula, typed: str, values: Values) -> Formula:
    """Where every sum along a size stops at a number, and no one named that size, so does it."""
    nodes = walk(
        [formula.root, *(e for layer in formula.layers.values() for e in (layer.node, *layer.axes))]
    )
    ends: dict[str, int] = {}
    used = {each.value for each in nodes if each.op == "size"}
    for each in (each for each in nodes if each.op in ELEMENTS):
        for place, length in zip(each.args, formula.shapes[each.value], strict=True):
            last = extreme(place, highest=True)
            used |= set() if last else {length.size}
            last = last or {}
            ends[length.size] = max(ends.get(length.size, 0), last.get(ONE, 0) + 1 - length.offset)
    used |= {length.size for name in values for length in formula.shapes.get(name, ())}
    ends = {
        n: end
        for n, end in ends.items()
        if n and n not in used and not re.search(rf"\b{n}\b", typed)
    }
    shapes = {
        name: tuple(Length("", e.at(ends)) if e.size in ends else e for e in shape)
        for name, shape in formula.shapes.items()
    }
    return replace(formula, shapes=shapes)


def _read_wrt(lesson: Lesson, wrt: Any) -> tuple[By, ...]:
    chosen = []
    for each in split(wrt, r"[,;\s]+") if isinstance(wrt, str) else np.ravel(wrt):
        written = str(each)
        stem = canonical(written.partition("[")[0])
        shape = lesson.shape(stem)
        redeclared = written.replace(" ", "").endswith(("[]", f"[{','.join(map(str, shape))}]"))
        by = By(stem) if shape and redeclared else read_by(lesson, written)
        if written and not by:
            raise SymgdError(
                f"the formula has no {clip(written)}. Differentiate by {listing(lesson.letters)}."
            )
        chosen += [by] if by else []
    return tuple(dict.fromkeys(chosen))


def _read_point(lesson: Lesson, at: Any) -> Values:
    if at is None:
        return {}
    variables = lesson.formula.variables
    if isinstance(at, str) and "=" in at:
        pairs = [item.partition("=") for item in split(unwrapped(at), "[,;]") if item.strip()]
        given = [(name, value) for name, _, value in pairs]
    elif isinstance(at, Mapping):
        given = [*at.items()]
    elif len(variables) == 1:
        bare = isinstance(at, str) and lesson.shape(variables[0]) and at.strip()[:1] not in "[("
        given = [(variables[0], f"[{at}]" if bare else at)]
    else:
        raise SymgdError(f"name each part of the point, as in {variables[-1]}=[1,2].")
    point: Values = {}
    for written, value in given:
        if (name := name_of(written.strip() if isinstance(written, str) else written)) in point:
            raise SymgdError(f"the point gives {name} twice.")
        if name not in variables:
            raise SymgdError(f"{name} is not a variable. The variables are {listing(variables)}.")
        point[name] = read_values(value, f"the point's {name}")
    return point


def listed(written: str) -> Any:
    """The texts in [1, 2], [[1, 2], [3, 4]] or [1 2; 3 4] as lists. Any other is left as it is."""
    written = written.strip()
    inside = unwrapped(written)
    if inside == written or written[0] not in "[(" or max(depths(written)) > 50:
        return written
    if len(rows := split(inside, ";")) > 1:
        found = [listed(f"[{row}]") for row in rows]
        return [row[0] for row in found] if all(len(row) == 1 for row in found) else found
    items = split(inside, ",")
    if len(items) == 1 and re.fullmatch(r"(?:\s*[-+]?[\d.][\d./e]*+)+\s*", inside):
        items = inside.split()
    return written if len(items) == 1 and written[0] == "(" else [*map(listed, items)]


def read_values(given: Any, what: str) -> Any:
    if isinstance(given, PathLike) or (isinstance(given, str) and given.endswith(_FILES)):
        from symgd.table.arrays import read_array

        given = read_array(given, None)[0]
    if isinstance(given, str):
        given = listed(given)
    table = np.array(given, dtype=object)
    if table.size > MOST_NUMBERS:
        raise SymgdError(f"{what} has more than {MOST_NUMBERS:,} numbers. Name its shape instead.")
    if table.ndim > 2 or not table.size or any(isinstance(x, list | tuple) for x in table.flat):
        raise SymgdError(f"{what} must be a number, a vector, or a matrix with rows of one length.")
    values = np.empty(table.shape, object)
    values.flat[:] = [read_constant(x, what) for x in table.flat]
    return values
