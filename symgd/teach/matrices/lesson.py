"""Reading a question about arrays."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from os import PathLike
from typing import Any

import numpy as np

from symgd.errors import SymgdError
from symgd.formula.graph import Array, Formula, walk
from symgd.formula.shapes import Length, Shape, declaration
from symgd.read import ShapeError, canonical, read
from symgd.read.declared import name_of
from symgd.read.reader import Reader
from symgd.read.source import clip, listing
from symgd.read.statements import header_of
from symgd.teach.matrices.assumed import Assumed, read_assumed
from symgd.teach.matrices.indices import standard
from symgd.teach.matrices.slopes import By, Network, Target
from symgd.teach.matrices.style import Style, standard_subscripts, style_of, with_rows
from symgd.teach.working.brackets import split, unwrapped
from symgd.teach.working.conditions import read_constant
from symgd.teach.working.notation import flattened, read_label

MOST_OPERATIONS = 1000
MOST_NUMBERS = 10_000  # in a param or a point
_FILES = (".csv", ".tsv", ".txt", ".dat", ".npy", ".xlsx")
_SURELY = r"\w\[[\w\s,+-]*\]\s*[,)][^=]*=|[\w)\]]\s*@|\\sum|[Σ∑ᵀ⊤]|\\top|\bfor\b.*\bin\b"

Values = dict[str, Any]  # for each name, a numpy array of exact constants, which are nodes


@dataclass(frozen=True)
class Lesson:
    formula: Formula
    name: str
    style: Style
    wrt: tuple[By, ...] = ()  # if the question says
    ask: tuple[Target, ...] = ()
    params: Values = field(default_factory=dict)
    point: Values = field(default_factory=dict)
    assumed: Assumed = Assumed()

    @cached_property
    def network(self) -> Network:
        formula, origin = self.formula, self.formula.origin
        layers = {name: standard(layer, origin) for name, layer in formula.layers.items()}
        return Network(standard(Array(formula.root), origin).node, layers, formula.shapes, origin)

    @property
    def letters(self) -> tuple[str, ...]:
        """All that may be differentiated by."""
        return *self.formula.variables, *self.params, *self.formula.layers

    @property
    def by(self) -> tuple[By, ...]:
        return self.wrt or tuple(map(By, self.formula.variables))

    @property
    def targets(self) -> tuple[Target, ...]:
        return self.ask or tuple((by,) for by in self.by)

    @cached_property
    def size_names(self) -> list[str]:
        lengths = (length for shape in self.formula.shapes.values() for length in shape)
        return [*dict.fromkeys(length.size for length in lengths if length.size)]

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Those that the params and the point fix."""
        found: dict[str, int] = {}
        for name, given in (self.params | self.point).items():
            shape = self.shape(name)
            for length, count in zip(shape, given.shape, strict=False):
                found.setdefault(length.size, count - length.offset)
            if len(shape) != given.ndim or tuple(e.at(found) for e in shape) != given.shape:
                known = [f"{e.size} = {found[e.size]}" for e in shape if e.size and e.size in found]
                where = f", where {', '.join(known)}" * bool(known and len(shape) == given.ndim)
                told = " by ".join(map(str, given.shape)) or "one"
                raise SymgdError(
                    f"{name} is {described(shape)}{where}, but it is given {told} "
                    f"number{'s' * (given.size > 1)}."
                )
        return {size: count for size, count in found.items() if size}

    def shape(self, name: str) -> Shape:
        return self.network.shapes.get(name, ())

    def described(self, shape: Shape, row: bool = False) -> str:
        """With the sizes that are fixed as numbers."""
        known = self.sizes
        return described(
            tuple(Length("", e.at(known)) if e.size in known else e for e in shape), row
        )

    def shape_of(self, target: Target) -> Shape:
        pairs = (zip(self.shape(by.name), by.places or "ij", strict=False) for by in target)
        return tuple(length for each in pairs for length, at in each if isinstance(at, str))

    def subscripted(self, by: By) -> str:
        places = [*map(str, by.places)]
        if self.style.sigma and places and by.name.isalpha():
            below = ("" if "".join(places).isalpha() else ",").join(places)
            return f"{by.name}_{below if len(below) == 1 else f'{{{below}}}'}"
        return by.name + f"[{', '.join(places)}]" * bool(places)

    def label(self, target: Target) -> str:
        below = [f"d{self.subscripted(by)}" for by in target]
        if len(target) == 1:
            return f"d{self.name}/{below[0]}"
        gap = " " * bool(target[0].places)
        return f"d^2{self.name}/" + (f"{below[0]}^2" if below[0] == below[1] else gap.join(below))

    @property
    def header(self) -> str:
        names = self.formula.variables
        declared = (declaration(name, self.shape(name)).replace("[]", "[n]") for name in names)
        return f"{self.name}({', '.join(declared)})"

    def read_by(self, written: str) -> By | None:
        """w, or one element such as w[j], W_{ij} or theta_0."""
        written = re.sub(r"\\(?:math[a-z]+|boldsymbol|bm|vec)|\s", "", written).strip("{}")
        if canonical(written) in self.letters:
            return By(canonical(written))
        found = re.fullmatch(
            r"(.+?)\}?(?:\[([\w,\][]+)\]|_\{?([^\W_]+(?:,\w+)?)\}?|(\d+))", written
        )
        if not found or not (shape := self.shape(name := canonical(found[1]))):
            return None
        inside = found[2] or found[3] or found[4]
        places = re.findall(r"\w+" if len(shape) == 1 or not inside.isalnum() else r"\w", inside)
        if len(places) != len(shape) or {*places} & {*self.letters, *self.size_names}:
            return None
        return By(name, tuple(int(place) if place.isdecimal() else place for place in places))

    def read_label(self, written: str) -> tuple[Target, ...] | None:
        """The derivatives that a label such as dL/dW, ∇_w f, dW or `hessian` names."""
        written, elements = flattened(written).strip(), []

        def bare(found: re.Match[str]) -> str:
            by = self.read_by(found[2]) if found[2][0] != "d" or found[1] else None
            elements.append(by)
            return found[1] + (by.name if by else found[2])

        subscript = r"(?:\[[\w, \][]+\]|_\{?[^\W_d]+(?:,\w+)?\}?|\d+)"
        names = "|".join(map(re.escape, sorted(self.formula.shapes, key=len, reverse=True)))
        written = re.sub(
            r"\\(?:math(?:bf|cal)|boldsymbol|bm|vec)\s*(?:\{(\\?\w+)\})?", r"\1", written
        )
        if "/" in written and names:
            written = re.sub(rf"(d\s*)(\\?(?:{names}|[α-ω]){subscript})", bare, written)
        short = re.fullmatch(r"(?:d|grad_?|δ_?|∇_?)\{?(\\?\w+?)\}?|(\w+?)_?grad", written)
        name = canonical(short[1] or short[2]) if short else ""
        if name in self.letters and canonical(written) not in self.letters:
            return ((By(name),),)
        label = read_label(written, self.letters, [self.name, "f", "L", "J"])
        if not label or label.name in self.letters or label.operand:
            return None
        if label.kind in ("gradient", "hessian") or (label.by and not any(label.by)):
            order = len(label.by) or 1 + (label.kind == "hessian")
            inside = [by for each in label.at if (by := self.read_by(each))]
            chosen = inside if len(inside) == len(label.at) == 1 else self.by
            return tuple(product(chosen, repeat=order)) if order < 3 else None
        if not 0 < len(label.by) < 3 or not {*label.by} <= {*self.letters}:
            return None
        own = [by for by in elements if by]
        return (tuple(own if len(own) == len(label.by) else map(By, label.by)),)

    def check(self, target: Target) -> None:
        if len(self.shape_of(target)) > 2:
            raise SymgdError(
                f"{self.label(target)} has {len(self.shape_of(target))} axes, so it is no matrix. "
                "Choose vectors or single numbers with --wrt."
            )
        for by in target:
            for length, place in zip(self.shape(by.name), by.places, strict=False):
                known = not length.size or length.size in self.sizes
                end = length.at(self.sizes) if known else 100
                if isinstance(place, int) and not 0 <= place - self.formula.origin < end:
                    raise SymgdError(f"{by.name} has no position {place}.")


def described(shape: Shape, row: bool = False) -> str:
    if len(shape) == 1:
        return f"a {'row' if row else 'vector'} of length {shape[0]}"
    kind = "a matrix" if len(shape) == 2 else "an array"
    return f"{kind} of {' by '.join(map(str, shape))}" if shape else "one number"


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
    taken = {*formula.variables, *values, *formula.layers}
    name = next(each for each in (name, "f", "L", "J", "objective") if each and each not in taken)
    lesson = Lesson(formula, name, style_of(source, formula), params=values)
    lesson = replace(lesson, wrt=_read_wrt(lesson, wrt or own), point=_read_point(lesson, at))
    lesson = replace(lesson, assumed=read_assumed(assume, formula.shapes, lesson.letters))
    if ask and not (lesson := replace(lesson, ask=lesson.read_label(ask) or ())).ask:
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
        return f"{found[1]} {found[2]}" if named else found[0]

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


def _read_wrt(lesson: Lesson, wrt: Any) -> tuple[By, ...]:
    chosen = []
    for each in split(wrt, r"[,;\s]+") if isinstance(wrt, str) else wrt:
        written = str(each)
        stem = canonical(written.partition("[")[0])
        shape = lesson.shape(stem)
        redeclared = written.replace(" ", "").partition("[")[2] in (
            "]",
            ",".join(map(str, shape)) + "]",
        )
        by = By(stem) if shape and redeclared else lesson.read_by(written)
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
    if inside == written or written[0] not in "[(":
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
        given = listed(given) if given.count("[") + given.count("(") < 500 else given
    table = np.array(given, dtype=object)
    if table.size > MOST_NUMBERS:
        raise SymgdError(f"{what} has more than {MOST_NUMBERS:,} numbers. Name its shape instead.")
    if table.ndim > 2 or not table.size or any(isinstance(x, list | tuple) for x in table.flat):
        raise SymgdError(f"{what} must be a number, a vector, or a matrix with rows of one length.")
    values = np.empty(table.shape, object)
    values.flat[:] = [read_constant(x, what) for x in table.flat]
    return values
