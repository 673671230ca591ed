"""Read a formula into a graph. Text is parsed, never executed.

text --tokens--> statements --words--> parser --ranks--> lower --shaping--> graph
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from symgd.errors import SymgdError
from symgd.formula.graph import Array, Formula, Node, walk
from symgd.formula.shapes import Shape
from symgd.read import ambiguity, declared, products
from symgd.read.constraints import check_tied, constraints_of, joined
from symgd.read.groups import Groups
from symgd.read.names import canonical
from symgd.read.reader import Reader
from symgd.read.shaping import Given
from symgd.read.source import MAX_CHARACTERS, MAX_NESTING, Piece, ShapeError, clip
from symgd.read.statements import header_of, refuse_equation
from symgd.read.vectors import inner, whole_terms

__all__ = [
    "MAX_CHARACTERS",
    "MAX_NESTING",
    "Model",
    "ShapeError",
    "canonical",
    "read",
    "read_array",
    "read_condition",
    "read_expressions",
    "read_model",
]


@dataclass(frozen=True)
class Model:
    """`left = right` at each row. The variables of `right` are the parameters to fit."""

    left: Node | None
    right: Formula
    groups: Mapping[str, str]  # for each parameter that is written a[batch], that column's header


def read(
    source: Any,
    *,
    variables: Any = None,
    params: Mapping[Any, Any] | None = None,
    columns: Iterable[str] = (),
    constraints: Any = None,
    widths: Mapping[str, int | None] | None = None,
    shapes: Iterable[str] = (),
    hold: bool = False,
) -> Formula:
    """Read text or a sympy expression. `columns` are the headers of the data, if any.

    `constraints` follow any that the text has. With None, it may have none. `widths` gives the
    number of columns in each of the data's matrices. `shapes` declares what is given, as in
    "A[m,n]": a column, or else a param. With `hold`, the steps become `layers`.
    """
    names = declared.variables_of(variables)
    values, arrays = declared.params_of(params, names)
    columns = [columns] if isinstance(columns, str) else list(columns)
    parts, assumed = [source, *declared.listed_constraints(constraints)], dict[str, str]()
    if any(map(declared.is_sympy, parts)):
        from symgd.read.from_sympy import sympy_formula, sympy_texts

        if len(parts) == 1 and not arrays:
            return sympy_formula(source, names, values, columns)
        parts, assumed = sympy_texts(parts, values)
    reader = Reader(joined(parts), columns, constraints is not None)
    if "[" in str(variables):
        names = declared.variables_of(variables, reader.wholes)
    header, told = _header(reader), declared.variables_of([*shapes], reader.wholes)
    arrays |= {name: None for name in told if name not in arrays and name not in columns}
    for name, shape in [*header.items()]:
        if name in values and shape:
            raise SymgdError(f"The header makes {name} an array, but the param is one number.")
        if name in values or name in arrays or (shape and reader.columns.has(name)):
            told[name] = header.pop(name)
    names = {name: shape or header.get(name, ()) for name, shape in (names or header).items()}
    sides = [*filter(None, [reader.subject_to]), reader.script.body]
    wide = {name: None for name in told if told[name][1:] and name in columns}
    given = Given(told, arrays, {**wide, **(widths or {})} if widths is None else widths)
    *listed, tree = reader.lower(sides, names, values, given=given, hold=hold)
    root = reader.closed(tree)
    products.check_powers(reader.lowering, bool(names or told or columns or arrays))
    found = tuple(each for tree in listed for each in constraints_of(reader.lowering, tree))
    if not names:
        check_tied(reader.lowering, root, found)
    _check_label(reader, values)
    formula = replace(reader.formula(root, values, found), constraints=found, assumed=assumed)
    if columns and not formula.columns:
        raise SymgdError(f"The formula uses no column of the data. {reader.columns.describe()}")
    return formula


def _header(reader: Reader) -> dict[str, Shape]:
    """The variables that a header gives. One that names the whole vector gives none."""
    script = reader.script
    left, header = script.left, script.header
    if len(left) == 2 and left[0].kind == "name":
        label = left[0].value
        if reader.columns.has(label):
            reader.source.refuse(
                f"{clip(label)} is a column, so this is a model. Use `symgd fit`, or minimise "
                "mean((left - right)^2).",
                left[1],
            )
    elif left:
        header = header_of(left, reader.wholes) or refuse_equation(reader.source, left, script.body)
    if len(header) != 1 or any(header.values()):
        return header
    (name,) = header
    numbered = name.isupper()
    for line in script.lines():
        for k, token in enumerate(line):
            if token.kind == "name" and token.value == name:
                if [t.kind for t in line[k + 1 : k + 4]] != ["[", "number", "]"]:
                    return header
                numbered = True
            elif token.kind == "name":
                numbered = numbered or token.value.rstrip("0123456789").lower() == name.lower()
    return {} if numbered else header


def _check_label(reader: Reader, params: Iterable[str]) -> None:
    """A name before the = only labels the formula if it has no part in it."""
    left = reader.script.left
    if [token.kind for token in left] != ["name", "define"] or left[0].value in reader.steps.trees:
        return
    used = {*reader.lowering.first_use, *reader.variables, *params, "pi"}
    if left[0].value in used or reader.words.runs.is_product(left[0]):
        refuse_equation(reader.source, left, reader.script.body)


def read_expressions(text: Any, known: Iterable[str] = ()) -> list[Node]:
    """Read an answer, or a list of them such as "[2x, 2y]". A label like f'(x) = is passed over.

    The `known` names settle xy as a product. Other names become variables.
    """
    if declared.is_sympy(text):
        from symgd.read.from_sympy import sympy_nodes

        return sympy_nodes(text)
    reader = Reader(text)
    source, left, body = reader.source, reader.script.left, reader.script.body
    kinds = {token.kind for token in left}
    if kinds & {"+", "-", "*"} and not kinds & {"'", "∂", "frac"} and left[0].value != "d":
        refuse_equation(source, left, body)
    if body and body[0].kind == "lt" and body[-1].kind == "gt":
        body[0].kind, body[-1].kind = "(", ")"
    for token in (token for token in body if token.value == "⟨"):
        token.value = None  # Here it opens a list, and no inner product.
    (tree,) = reader.lower([body], declared.variables_of(list(known)), settled=True)
    listed = inner(tree)
    items = list(listed.args) if listed.kind == "list" else [tree]
    if listed.kind == "list" and not listed.value and ambiguity.decimal_comma(source, items):
        ambiguity.refuse_list(source, items)
    return [reader.closed(item) for item in items]


def read_array(text: str | Reader, formula: Formula, origin: int = 0) -> Array:
    """Read an answer in the names and sizes of a formula: one number, a vector or a matrix.

    A label such as dW = is passed over. Shapes that do not go together raise a ShapeError.
    """
    reader, shapes = text if isinstance(text, Reader) else Reader(text), formula.shapes
    names = {name: shapes.get(name, ()) for name in (*formula.variables, *formula.layers)}
    names |= {name: shapes[name] for name in formula.columns}
    names = {name: shape for name, shape in names.items() if name not in reader.step_names}
    given = Given({name: shapes[name] for name in formula.arrays}, dict.fromkeys(formula.arrays))
    given.identity, given.origin = True, origin
    (tree,) = reader.lower([reader.script.body], names, formula.params, True, given)
    return reader.array(tree)


def read_condition(text: str) -> Node:
    """Read a condition such as "-1 <= u <= 1"."""
    reader = Reader(text)
    if reader.script.left:
        reader.source.refuse("a condition compares with ==.", reader.script.left[-1], "==")
    (tree,) = reader.lower([reader.script.body], {})
    return reader.lowering.condition(tree)


def read_model(text: str, columns: Iterable[str], params: Mapping[Any, Any] | None = None) -> Model:
    """Read a model such as "y = a*exp(-b*x)". Names that are not columns are its parameters."""
    values, arrays = declared.params_of(params, ())
    for name in arrays:
        raise SymgdError(f"In a model, the param {name} is one number. Give arrays as columns.")
    if isinstance(text, str) and "~" in text:  # R writes y ~ a*x
        text = re.sub(r"(?m)((?:^|;)[^;=~\n#]{0,200}[\w)`\"] {0,9})~(?!=)", r"\1=", text)
    reader = Reader(text, columns)
    source, left, table = reader.source, reader.script.left, reader.columns
    first = left[0] if left else reader.script.body[0]
    header = reader.script.header or (left and header_of(left)) or {}
    if header and left and first.kind == "name" and (len(left) == 2 or header_of(left)):
        left = [left[0], left[-1]] if table.candidates(left[0].value) else []
    for step in reader.script.steps:
        if table.has(step.name.value):
            cause = f"{step.name.value} is a column, and a model is one equation. "
            source.refuse(
                cause + "Fit each on its own or, if this is a step, rename it.", step.name
            )
    sides: list[list[Piece]] = [left[:-1]] if len(left) > 1 else []
    groups = Groups(table)
    reader.meanings["item"] = groups.item
    *measured, tree = reader.lower([*sides, reader.script.body], {}, values)
    for piece in reader.parser.pieces:
        made = reader.lowering.made.get(piece)
        groups.check_apart(piece)
        if whole_terms(piece) or (made and made.op in ("sum", "mean", "element", "size")):
            source.refuse(
                "a model gives one value for each row, so it has no sum or vector.", piece
            )
        if piece.kind == "item" and piece.value.kind == "column":
            source.refuse("a model uses whole columns, with no position.", piece)
    roots = [reader.closed(side, rows=True) for side in (*measured, tree)]
    for side in measured:
        ops = {each.op: each.value for each in walk(roots[:1])}
        if "variable" in ops or "cell" not in ops:
            culprit = f"{clip(ops['variable'])} is not one" if "variable" in ops else "it has none"
            cause = f"the left side is made of columns, but {culprit}. {table.describe()}"
            source.refuse(cause, side)
    if not (roots[-1].indices or groups.headers):
        source.refuse(f"the model uses no column. Put * in each product. {table.describe()}", tree)
    inputs = {column for name in header for _, column in table.candidates(name)}
    if inputs and not measured and inputs.isdisjoint(table.used):  # as in lg(y) = a*x
        cause = f"{source.quote(first)} is no known function, and as a header this names no column"
        source.refuse(f"{cause} of the right side.", first)
    right = reader.formula(roots[-1], values, roots[:-1])
    return Model(roots[0] if measured else None, right, groups.headers)
