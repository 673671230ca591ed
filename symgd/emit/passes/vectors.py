"""Which expressions of a function are vectors, and what one element of each is.

Kinds come from declared types: `Vector`, or `float`, `int` and `bool`. A variable has the kind of
what is assigned to it. One that comes out of a list or a tuple needs a declaration.
"""

import ast
from collections.abc import Callable, Mapping
from typing import Any, Literal

from symgd.emit.passes.printer import text
from symgd.emit.passes.syntax import (
    altered,
    assign,
    called,
    expression,
    load,
    names,
    parameters,
    refuse,
    rewrite,
    statements,
    store,
)

Kind = Literal["vector", "scalar"] | None
Types = Mapping[str, ast.expr | None]  # of each global constant, and each function's result

# One element of each function of vectors, in terms of those of its arguments a, b and c.
ELEMENTWISE = {
    "np.abs": "abs(a)",
    "np.clip": "b if a < b else c if a > c else a",
    "np.copysign": "math.copysign(a, b)",
    "np.maximum": "b if a < b else a",
    "np.minimum": "b if a > b else a",
    "np.sign": "1.0 if a > 0.0 else -1.0 if a < 0.0 else 0.0*a",
    "np.sqrt": "math.sqrt(a)",
    "np.tanh": "math.tanh(a)",
    "np.where": "b if a else c",
    "np.zeros_like": "0.0",
}
REDUCTIONS = ("norm", "np.all", "np.any", "np.max", "np.min", "np.sum")
_ON_SCALARS = ("abs", "float", "int", "len", "max", "min")
_DECLARED: dict[str, Kind] = {
    "Vector": "vector",
    "float": "scalar",
    "int": "scalar",
    "bool": "scalar",
}


class Kinds:
    def __init__(self, function: ast.FunctionDef, types: Types) -> None:
        self.types, self.taken = types, names(function)
        declared = [(each.arg, each.annotation) for each in parameters(function)]
        body = list(statements(function.body))
        declared += [(text(s.target), s.annotation) for s in body if isinstance(s, ast.AnnAssign)]
        self.known: dict[str, Kind] = {name: _declared(kind) for name, kind in types.items()}
        self.known |= dict.fromkeys([*names(function, ast.Store), *dict(declared)])
        self.known |= {name: _declared(kind) for name, kind in declared if _declared(kind)}
        for self.statement in body * 2:  # Twice, since a loop may read a name before it is set.
            if isinstance(self.statement, ast.Assign):
                for target in self.statement.targets:
                    self._learn(target, self.statement.value)

    def _learn(self, target: ast.expr, value: ast.expr) -> None:
        match target, value, self.types.get(called(value)):
            case ast.Tuple(goals), ast.Tuple(values), _:
                for pair in zip(goals, values, strict=False):
                    self._learn(*pair)
            case ast.Tuple(goals), _, ast.Subscript(_, ast.Tuple(results)):
                for goal, result in zip(goals, results, strict=False):
                    self._note(goal, _declared(result))
            case _:
                self._note(target, self.of(value))

    def _note(self, target: ast.expr, kind: Kind) -> None:
        if isinstance(target, ast.Name) and kind and target.id != "_":
            if self.known[target.id] not in (None, kind):
                refuse(self.statement, f"{target.id} holds both a vector and a scalar.")
            self.known[target.id] = kind

    def of(self, node: ast.expr) -> Kind:
        match node:
            case ast.Name(name):
                return self.known.get(name)
            case ast.Constant(int() | float()) | ast.Attribute(ast.Name("math")):
                return "scalar"
            case ast.BinOp(left, ast.MatMult(), right):
                return "scalar" if self.of(left) == self.of(right) == "vector" else None
            case ast.Call() if (name := called(node)) not in ELEMENTWISE:
                plain = name in (*REDUCTIONS, *_ON_SCALARS) or name.startswith("math.")
                return "scalar" if plain else _declared(self.types.get(name))
        kinds = {self.of(part) for part in _operands(node)}
        return "vector" if "vector" in kinds else "scalar" if kinds == {"scalar"} else None

    def is_elementwise(self, node: ast.expr) -> bool:
        """Is it a vector whose elements can be written one by one, unlike a call's result?"""
        whole = isinstance(node, ast.Call) and called(node) not in ELEMENTWISE
        return self.of(node) == "vector" and not whole

    def element(self, node: ast.expr, name: Callable[[ast.Name], ast.expr], at: ast.AST) -> Any:
        """One element of a vector expression. `name` gives that of a variable."""
        if self.of(node) == "scalar":
            return node
        if not self.is_elementwise(node):
            refuse(at, f"cannot take {text(node)} element by element. Name it, with a type.")
        if isinstance(node, ast.Name):
            return name(node)
        parts = [self.element(part, name, at) for part in _operands(node)]
        match node:
            case ast.Call(keywords=[]):
                given = dict(zip("abc", parts, strict=False))
                form = expression(ELEMENTWISE[called(node)])
                return rewrite(form, lambda each: given.get(getattr(each, "id", ""), each))
            case ast.BinOp(op=ast.BitAnd() | ast.BitOr() as op):
                return ast.BoolOp(ast.And() if isinstance(op, ast.BitAnd) else ast.Or(), parts)
            case ast.BinOp():
                return altered(node, left=parts[0], right=parts[1])
            case ast.UnaryOp(ast.Invert() | ast.USub() as op):
                return ast.UnaryOp(ast.Not() if isinstance(op, ast.Invert) else op, parts[0])
            case ast.Compare(comparators=[_]):
                return altered(node, left=parts[0], comparators=parts[1:])
            case ast.IfExp(test) if self.of(test) != "vector":
                return altered(node, body=parts[0], orelse=parts[1])
        refuse(at, f"cannot take {text(node)} element by element.")

    def hoisted(self, statement: ast.Assign) -> list[ast.Assign]:
        """An assignment to a vector, after one for each scalar in it that is made of vectors.

        Such a scalar must not see the target half updated, nor be worked out for each element.
        """
        before: list[ast.Assign] = []

        def change(node: Any) -> Any:
            reduces = isinstance(getattr(node, "op", 0), ast.MatMult) or isinstance(node, ast.Call)
            if not reduces or self.of(node) != "scalar":
                return node
            name = self.fresh("factor")
            self.known[name] = "scalar"
            before.append(assign(store(name), node))
            return load(name)

        value = rewrite(statement.value, change)
        return [*before, assign(statement.targets[0], value)]

    def fresh(self, wish: str) -> str:
        while wish in self.taken:
            wish += "_"
        self.taken.add(wish)
        return wish


def _declared(annotation: ast.expr | None) -> Kind:
    return _DECLARED.get(getattr(annotation, "id", ""))


def _operands(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.UnaryOp(_, operand):
            return [operand]
        case ast.Compare(left, _, others):
            return [left, *others]
        case ast.IfExp(_, then, otherwise):
            return [then, otherwise]
        case ast.BoolOp(_, parts) | ast.Call(_, parts):
            return parts
    return []


def plain_assignment(node: Any) -> Any:
    """`v += w` and `v: Vector = w` as `v = ...`, which is all that the passes look for."""
    match node:
        case ast.AugAssign(ast.Name(name) as target, op, value):
            return assign(target, ast.BinOp(load(name), op, value))
        case ast.AnnAssign(target, _, ast.expr() as value):
            return assign(target, value)
    return node
