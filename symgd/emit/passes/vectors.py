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
    fresh,
    in_place_of,
    load,
    names,
    parameters,
    refuse,
    rewrite,
    statements,
    store,
    variables,
)

Kind = Literal["vector", "scalar"] | None
Types = Mapping[str, ast.expr | None]  # of each global constant, and each function's result

# One element of each function of vectors, in terms of those of its arguments a, b and c.
ELEMENTWISE = {
    "abs": "abs(a)",
    "np.abs": "abs(a)",
    "np.clip": "b if a < b else c if a > c else a",
    "np.copysign": "math.copysign(a, b)",
    "np.full_like": "b",
    "np.maximum": "b if a < b else a",
    "np.minimum": "b if a > b else a",
    "np.ones_like": "1.0",
    "np.sign": "1.0 if a > 0.0 else -1.0 if a < 0.0 else 0.0*a",
    "np.sqrt": "math.sqrt(a)",
    "np.tanh": "math.tanh(a)",
    "np.where": "b if a else c",
    "np.zeros_like": "0.0",
}
REDUCTIONS = ("norm", "np.all", "np.any", "np.max", "np.min", "np.sum")
_ON_SCALARS = ("float", "int", "len", "max", "min")
_DECLARED: dict[str, Kind] = {
    "Vector": "vector",
    "float": "scalar",
    "int": "scalar",
    "bool": "scalar",
}


class Kinds:
    def __init__(self, function: ast.FunctionDef, types: Types) -> None:
        self.types, self.taken = types, names(function) | variables(function)
        declared = [(each.arg, each.annotation) for each in parameters(function)]
        body = list(statements(function.body))
        declared += [(text(s.target), s.annotation) for s in body if isinstance(s, ast.AnnAssign)]
        self.known: dict[str, Kind] = {name: _declared(kind) for name, kind in types.items()}
        self.known |= dict.fromkeys(variables(function))
        self.known |= {name: _declared(kind) for name, kind in declared if _declared(kind)}
        # Twice, since a loop may read a name before it is set.
        for self.statement in body * 2:
            match self.statement:
                case ast.AugAssign(goal, _, value) if "vector" in map(self.of, (goal, value)):
                    refuse(self.statement, "cannot change a vector in place. Write `v = v + w`.")
                case ast.AnnAssign(goal, _, ast.expr() as value):
                    self._learn(goal, value)
                case ast.Assign(targets, value):
                    for target in targets:
                        self._learn(target, value)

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
        if isinstance(target, ast.Subscript) and self.of(target.value) == "vector":
            refuse(self.statement, "cannot change a vector in place. Use np.where.")
        if isinstance(target, ast.Name) and kind and target.id != "_":
            if self.known[target.id] not in (None, kind):
                refuse(self.statement, f"{target.id} holds both a vector and a scalar.")
            self.known[target.id] = kind

    def of(self, node: ast.expr) -> Kind:
        match node:
            case ast.Name(name):
                return self.known.get(name)
            case ast.Constant(int() | float()) | ast.Attribute(ast.Name("math" | "np")):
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
            case ast.BinOp(op=op) if not isinstance(op, ast.MatMult):
                return altered(node, left=parts[0], right=parts[1])
            case ast.UnaryOp(ast.Invert() | ast.USub() as op):
                return ast.UnaryOp(ast.Not() if isinstance(op, ast.Invert) else op, parts[0])
            case ast.Compare(comparators=[_]):
                return altered(node, left=parts[0], comparators=parts[1:])
            case ast.IfExp(test) if self.of(test) != "vector":
                return altered(node, body=parts[0], orelse=parts[1])
        refuse(at, f"cannot take {text(node)} element by element.")

    def hoisted(self, target: ast.expr, value: ast.expr, at: ast.AST) -> list[ast.Assign]:
        """An assignment to a vector, after one for each scalar in it that has a call or an @.

        Such a scalar must not see the target half updated, nor be worked out for each element.
        """
        before: list[ast.Assign] = []

        def taken_out(node: Any, always: bool) -> Any:
            if not any(isinstance(each, ast.Call | ast.MatMult) for each in ast.walk(node)):
                return node
            if self.of(node) == "scalar":
                if not always:
                    refuse(at, f"give {text(node)} a name, under an `if` of its own.")
                name = fresh("factor", self.taken | names(before))  # The next may reuse it.
                self.known[name] = "scalar"
                before.append(assign(store(name), node))
                return load(name)

            def inside(field: str, part: Any) -> Any:
                if isinstance(part, list):
                    return [inside(field, each) for each in part]
                sure = always and field not in ("body", "orelse")
                return taken_out(part, sure) if isinstance(part, ast.expr) else part

            return altered(node, **{field: inside(field, p) for field, p in ast.iter_fields(node)})

        value = taken_out(value, True)
        return [*before, assign(target, value)]

    def fresh(self, wish: str) -> str:
        self.taken.add(name := fresh(wish, self.taken))
        return name


def needs_lowering(function: ast.FunctionDef) -> bool:
    """Does it do more with its vectors than take their length, which it could of a list?"""
    kinds = Kinds(function, {})
    rest = rewrite(
        function.body,
        lambda n: (
            load("_")
            if called(n) in ("norm", "first_step") and isinstance(n.args[0], ast.Name)
            else n
        ),
    )
    return "vector" in map(kinds.known.get, names(rest))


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


def untyped(node: Any) -> Any:
    """`v: Vector = w` as `v = w`, which is all that the passes look for."""
    is_typed = isinstance(node, ast.AnnAssign) and node.value
    return in_place_of(node, [assign(node.target, node.value)])[0] if is_typed else node
