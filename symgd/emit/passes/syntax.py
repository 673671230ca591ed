"""What the passes share: parsing that keeps comments, rewriting that copies, and refusing."""

import ast
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, NoReturn, TypeVar

N = TypeVar("N", bound=ast.AST)


class TemplateError(Exception):
    """A template holds code that a pass cannot translate."""


def refuse(where: ast.AST, why: str) -> NoReturn:
    place = f"{getattr(where, 'file', '?')}:{getattr(where, 'lineno', '?')}"
    raise TemplateError(f"{place}: {why}")


def parse(source: str, file: str = "<source>") -> list[ast.stmt]:
    """The statements, each with its `file`, the comments `above` it and the one `beside` it."""
    lines = source.split("\n")

    def comments_above(line: int) -> list[str]:
        first = line - 1
        while first and lines[first - 1].lstrip().startswith("#"):
            first -= 1
        return [each.strip() for each in lines[first : line - 1]]

    def beside_opening(first: ast.stmt, mark: str) -> str:
        """The comment on the line that opens the block of this statement."""
        return lines[first.lineno - len(comments_above(first.lineno)) - 2].partition(mark)[2]

    body = ast.parse(source, file).body
    for each in statements(body):
        opening = min(part.lineno for part in (each, *getattr(each, "decorator_list", ())))
        if hasattr(each, "body"):
            comment = beside_opening(each.body[0], ":  #")
        else:
            last = lines[(each.end_lineno or 0) - 1].encode()
            comment = last[each.end_col_offset :].decode().partition("#")[2]
        comment = "" if comment.startswith((" noqa", " type:")) else comment
        vars(each).update(file=file, above=comments_above(opening), beside=comment.strip())
        for first in getattr(each, "orelse", [])[:1]:
            each.beside_else = beside_opening(first, "else:  #").strip()
    return body


def expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def statements(body: Iterable[Any]) -> Iterator[Any]:
    """Each statement and those inside it, in the order written."""
    for each in body:
        yield each
        for field in ("body", "handlers", "orelse", "finalbody"):
            yield from statements(getattr(each, field, ()))


def altered(node: N, **fields: Any) -> N:
    copy = type(node).__new__(type(node))
    vars(copy).update(vars(node), **fields)
    return copy


def rewrite(node: Any, change: Callable[[Any], Any]) -> Any:
    """Apply `change` to every node, innermost first. In a list it may give any number of nodes."""
    if isinstance(node, list):
        parts = (rewrite(each, change) for each in node)
        return [each for part in parts for each in (part if isinstance(part, list) else [part])]
    if not isinstance(node, ast.AST) or not node._fields:
        return node
    if not isinstance(node, ast.Name | ast.Constant):
        fields = {field: rewrite(getattr(node, field, None), change) for field in node._fields}
        node = altered(node, **fields)
    return change(node)


def renamed(tree: Any, new: Mapping[str, ast.expr]) -> Any:
    def change(node: Any) -> Any:
        value = new.get(node.id, node) if isinstance(node, ast.Name) else node
        return altered(value, ctx=node.ctx) if isinstance(value, ast.Name) else value

    return rewrite(tree, change)


def fresh(wish: str, taken: Container[str]) -> str:
    return fresh(f"{wish}_", taken) if wish in taken else wish


def in_place_of(old: ast.AST, new: Sequence[ast.stmt]) -> list[ast.stmt]:
    """The new statements, of which the first inherits the comments of the old one."""
    place = {key: getattr(old, key, "?") for key in ("file", "lineno")}
    placed = [each if hasattr(each, "file") else altered(each, **place) for each in new]
    for first in placed[:1]:
        above = [*getattr(old, "above", ()), *getattr(first, "above", ())]
        beside = getattr(first, "beside", "") or getattr(old, "beside", "")
        placed[0] = altered(first, above=above, beside=beside)
    return placed


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def store(name: str) -> ast.Name:
    return ast.Name(name, ast.Store())


def assign(target: ast.expr, value: ast.expr) -> ast.Assign:
    return ast.Assign([target], value)


def reassigned(old: ast.stmt, pairs: Iterable[tuple[ast.expr, ast.expr]]) -> list[ast.stmt]:
    """One assignment of each value to its target, less those of a variable to itself."""
    moved = [
        (goal, value) for goal, value in pairs if getattr(goal, "id", 0) != getattr(value, "id", 1)
    ]
    if len(moved) < 2:
        return in_place_of(old, [assign(*pair) for pair in moved])
    goals, values = map(list, zip(*moved, strict=True))
    return in_place_of(old, [assign(ast.Tuple(goals, ast.Store()), ast.Tuple(values, ast.Load()))])


def pairs_in(target: ast.expr, value: ast.expr) -> list[tuple[ast.expr, ast.expr]]:
    """What an assignment gives to each part of its target, as far as that can be seen."""
    match target, value:
        case ast.Tuple(goals), ast.Tuple(values) if len(goals) == len(values):
            if not any(isinstance(each, ast.Starred) for each in goals + values):
                return list(zip(goals, values, strict=True))
    return [(target, value)]


def names(nodes: ast.AST | Sequence[ast.AST], context: Any = ast.expr_context) -> set[str]:
    """The names that are used, or only those in the context ast.Load or ast.Store."""
    everything = (
        e for n in ([nodes] if isinstance(nodes, ast.AST) else nodes) for e in ast.walk(n)
    )
    return {e.id for e in everything if isinstance(e, ast.Name) and isinstance(e.ctx, context)}


def parameters(function: ast.FunctionDef) -> list[ast.arg]:
    return [*function.args.args, *function.args.kwonlyargs]


def variables(function: ast.AST) -> set[str]:
    """The names that it binds, as parameters or by assignment."""
    given = {each.arg for each in ast.walk(function) if isinstance(each, ast.arg)}
    return given | names(function, ast.Store)


def called(node: ast.AST | None) -> str:
    """The dotted name of what a call calls, or "" for anything else."""
    match node:
        case ast.Call(ast.Name(name)):
            return name
        case ast.Call(ast.Attribute(ast.Name(library), name)):
            return f"{library}.{name}"
    return ""


def declares(node: ast.AST) -> bool:
    """Is it a statement that only gives a variable its type?"""
    return isinstance(node, ast.AnnAssign) and not node.value


def without_docstring(body: list[ast.stmt]) -> list[ast.stmt]:
    match body:
        case [ast.Expr(ast.Constant(str())), *rest]:
            return rest
    return body
