"""Turn each vector `v` into the floats v0, v1, ..., and a tuple of them where it is passed whole.

For a few variables, plain floats are many times quicker than numpy's arrays.
"""

import ast
from functools import reduce
from typing import Any

from symgd.emit.passes.printer import text
from symgd.emit.passes.syntax import (
    N,
    altered,
    assign,
    called,
    expression,
    in_place_of,
    load,
    parameters,
    refuse,
    rewrite,
    store,
    variables,
    without_docstring,
)
from symgd.emit.passes.vectors import REDUCTIONS, Kinds, Types, untyped

MOST_JOINT = 3  # Python assigns up to this many at once without building a tuple.
JOINT_WIDTH = 84  # which leaves room for the indent


def floats(
    function: ast.FunctionDef, count: int, types: Types, compiled: bool = False
) -> ast.FunctionDef:
    """`function` for vectors of `count` floats. A vector that is only passed on stays a tuple."""
    return _Lowering(function, count, Kinds(function, types), compiled).result()


def short_norms(tree: N) -> N:
    """For code that keeps its few variables in arrays: `math` has their length."""

    def change(node: Any) -> Any:
        if called(node) != "norm":
            return node
        return ast.Call(expression("math.hypot"), [ast.Starred(node.args[0], ast.Load())], [])

    changed: N = rewrite(tree, change)
    return changed


class _Lowering:
    def __init__(self, function: ast.FunctionDef, count: int, kinds: Kinds, compiled: bool) -> None:
        self.function, self.places, self.kinds = function, range(count), kinds
        self.compiled = compiled
        self.at: ast.AST = function
        self.parts: dict[str, list[str]] = {}  # of the vectors whose elements are used

    def result(self) -> ast.FunctionDef:
        found = -1
        while found < len(self.parts):  # Each reading may find more of those vectors.
            found, body = len(self.parts), self.block(self.function.body)
        given = [each.arg for each in parameters(self.function) if each.arg in self.parts]
        opening = [assign(self.whole(store(name)), load(name)) for name in given]
        place = len(body) - len(without_docstring(body))
        return altered(self.function, body=[*body[:place], *opening, *body[place:]])

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        return [new for each in body for new in self.statement(each)]

    def statement(self, node: ast.stmt) -> list[ast.stmt]:
        self.at = node
        match node := untyped(node):
            case ast.AnnAssign():
                return []
            case ast.Assign([ast.Name() as target], value) if self.kinds.is_elementwise(value):
                if not isinstance(value, ast.Name) or {target.id, value.id} & {*self.parts}:
                    *scalars, last = self.kinds.hoisted(target, value, node)
                    lowered = [*map(self.whole, scalars), *self.assignments(target, last.value)]
                    return in_place_of(node, lowered)
            case ast.Assign([target], ast.BinOp() as value) if self.kinds.of(target) == "vector":
                refuse(node, f"the vectors in {text(value)} must be declared.")
        return [self.whole(node)]

    def assignments(self, target: ast.Name, value: ast.expr) -> list[ast.stmt]:
        goals, values = self.elements(target), self.elements(value)
        if all(text(each) == "0.0" for each in values):
            return [ast.Assign(goals, values[0])]
        joint = ast.Tuple(goals, ast.Store()), ast.Tuple(values, ast.Load())
        if 1 < len(goals) <= MOST_JOINT and sum(len(text(side)) for side in joint) <= JOINT_WIDTH:
            return [assign(*joint)]
        return [assign(*pair) for pair in zip(goals, values, strict=True)]

    def elements(self, vector: ast.expr) -> list[ast.expr]:
        def element(place: int) -> ast.expr:
            def name(each: ast.Name) -> ast.expr:
                if each.id not in self.parts:
                    self.parts[each.id] = [self.kinds.fresh(f"{each.id}{k}") for k in self.places]
                return ast.Name(self.parts[each.id][place], each.ctx)

            found: ast.expr = self.whole(self.kinds.element(vector, name, self.at))
            return found

        return [element(place) for place in self.places]

    def whole(self, node: Any) -> Any:
        """A statement or an expression, with each vector in it made a tuple or reduced."""
        if isinstance(node, list):
            is_block = node and isinstance(node[0], ast.stmt)
            return self.block(node) if is_block else [self.whole(each) for each in node]
        if not isinstance(node, ast.AST) or not node._fields:
            return node
        if (test := getattr(node, "test", None)) and self.kinds.of(test) == "vector":
            refuse(self.at, "a vector is neither true nor false. Use np.all or np.any.")
        if isinstance(node, ast.Name) and node.id not in self.parts:
            return node
        if isinstance(node, ast.expr) and self.kinds.is_elementwise(node):
            return ast.Tuple(self.elements(node), getattr(node, "ctx", ast.Load()))
        if isinstance(node, ast.expr) and (reduced := self.reduced(node)):
            return reduced
        if isinstance(node, ast.Lambda) and any(self.kinds.of(load(a.arg)) for a in node.args.args):
            refuse(self.at, "a lambda's parameter hides a variable. Rename it.")
        fields = {field: self.whole(getattr(node, field, None)) for field in node._fields}
        return altered(node, **fields)

    def reduced(self, node: ast.expr) -> ast.expr | None:
        """The scalar that is made of vectors, if `node` is one."""

        def is_vector(each: ast.expr) -> bool:
            return self.kinds.of(each) == "vector"

        def total(parts: list[ast.expr]) -> ast.expr:
            return reduce(lambda a, b: ast.BinOp(a, ast.Add(), b), parts)

        match node:
            case ast.BinOp(left, ast.MatMult(), right) if is_vector(left) and is_vector(right):
                return total(self.elements(ast.BinOp(left, ast.Mult(), right)))
            case ast.Compare(ast.Call(ast.Name("norm"), [ast.Name() as v]), [ast.Lt()], [limit]):
                first, limit = text(self.elements(v)[0]), self.whole(limit)
                test = ast.Compare(self.whole(node.left), node.ops, [limit])
                if isinstance(limit, ast.Name):  # One element mostly settles it, and far sooner.
                    quick = expression(f"-{limit.id} < {first} < {limit.id}")
                    return ast.BoolOp(ast.And(), [quick, test])
                return test
            case ast.Call(_, [vector], []) if called(node) in REDUCTIONS and is_vector(vector):
                parts, name = self.elements(vector), called(node).removeprefix("np.")
                if name == "norm":
                    args: list[ast.expr] = (
                        [ast.Tuple(parts, ast.Load())] if self.compiled else parts
                    )
                    return ast.Call(expression("norm" if self.compiled else "math.hypot"), args, [])
                if name == "sum":  # From 0, since numpy adds two truth values as `or`.
                    return total([ast.Constant(0.0), *parts])
                if len(parts) == 1:
                    return parts[0]
                if name in ("all", "any"):
                    return ast.BoolOp(ast.And() if name == "all" else ast.Or(), parts)
                return ast.Call(load(name), parts, [])
            case ast.Call(_, [vector], []) if called(node) == "np.diag" and is_vector(vector):
                zeros: list[ast.expr] = [ast.Constant(0.0) for _ in self.places]
                rows = (
                    [*zeros[:k], part, *zeros[k + 1 :]]
                    for k, part in enumerate(self.elements(vector))
                )
                return ast.Tuple([ast.Tuple(row, ast.Load()) for row in rows], ast.Load())
            case ast.BinOp(left, ast.MatMult(), right) if is_vector(left) or is_vector(right):
                refuse(self.at, f"both sides of {text(node)} must be declared vectors.")
            case ast.Attribute(owner) | ast.Subscript(owner) if is_vector(owner):
                refuse(self.at, f"cannot translate {text(node)}: a vector is only floats here.")
            case ast.Call(_, args) if any(map(is_vector, args)):
                takers = (*self.kinds.types, *variables(self.function), "len", "np.array")
                if not (called(node) in takers or called(node).endswith(".append")):
                    refuse(self.at, f"cannot translate {text(node)}. See ELEMENTWISE.")
        return None
