"""Print statements as a module's text, with their comments and without their types."""

import ast
import json
import re
from collections.abc import Iterable, Sequence
from inspect import cleandoc
from types import EllipsisType
from typing import Any

from symgd.emit.passes.syntax import refuse

WIDTH = 100
# How tightly an expression binds.
LAMBDA, CHOICE, OR, AND, NOT, COMPARE, EITHER, BOTH, SUM, PRODUCT, SIGN, POWER, ATOM = range(13)
_OPERATORS: dict[type, tuple[str, int]] = {
    ast.Or: (" or ", OR),
    ast.And: (" and ", AND),
    ast.Not: ("not ", NOT),
    ast.BitOr: (" | ", EITHER),
    ast.BitAnd: (" & ", BOTH),
    ast.Add: (" + ", SUM),
    ast.Sub: (" - ", SUM),
    ast.Mult: ("*", PRODUCT),
    ast.Div: ("/", PRODUCT),
    ast.FloorDiv: ("//", PRODUCT),
    ast.Mod: (" % ", PRODUCT),
    ast.MatMult: (" @ ", PRODUCT),
    ast.USub: ("-", SIGN),
    ast.Invert: ("~", SIGN),
    ast.Pow: ("**", POWER),
}
_TESTS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_TESTS |= {ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in"}
# Marks in a line's text: a space at which it may break, and the ends of a bracket's content.
_BREAK, _OPEN, _CLOSE = "\x01\x02\x03"
_UNMARKED = str.maketrans({_BREAK: " ", _OPEN: "", _CLOSE: ""})


def source(body: Sequence[ast.stmt], indent: str = "") -> str:
    return "\n".join(line for each in body for line in _statement(each, indent))


def _statement(each: Any, indent: str, keyword: str = "if") -> list[str]:
    try:
        return _lines(each, indent, keyword)
    except KeyError as unknown:  # The class of a node or an operator.
        refuse(each, f"cannot print {unknown.args[0].__name__}.")


def _lines(each: Any, indent: str, keyword: str) -> list[str]:
    def line(code: str, node: Any = each) -> list[str]:
        lines = _wrapped(code, indent)
        comment = getattr(node, "beside_else" if code == "else:" else "beside", "")
        if comment and len(lines) == 1 and len(lines[0]) + len(comment) + 4 <= WIDTH:
            return [f"{lines[0]}  # {comment}"]
        return [f"{indent}# {comment}"] * bool(comment) + lines

    def block(head: str, body: list[ast.stmt], node: Any = each) -> list[str]:
        lines = []
        for place, inner in enumerate(body):
            apart = place and isinstance(node, ast.ClassDef) and isinstance(inner, ast.FunctionDef)
            lines += [""] * bool(apart) + _statement(inner, indent + "    ")
        return line(f"{head}:", node) + (lines or [f"{indent}    pass"])

    lines = [indent + comment for comment in getattr(each, "above", ())]
    lines += [f"{indent}@{text(decorator)}" for decorator in getattr(each, "decorator_list", ())]
    match each:
        case ast.FunctionDef():
            return lines + block(f"def {each.name}{_listed(_signature(each.args))}", each.body)
        case ast.ClassDef(keywords=[]):
            bases = _listed(map(_text, each.bases)) if each.bases else ""
            return lines + block(f"class {each.name}{bases}", each.body)
        case ast.If(test, body, [ast.If() as other]):
            head = block(f"{keyword} {_loose(test)}", body)
            return lines + head + _statement(other, indent, "elif")
        case ast.If():
            lines += block(f"{keyword} {_loose(each.test)}", each.body)
        case ast.While():
            lines += block(f"while {_loose(each.test)}", each.body)
        case ast.For():
            lines += block(f"for {_loose(each.target)} in {_text(each.iter)}", each.body)
        case ast.With(items=[ast.withitem(manager, None)]):
            return lines + block(f"with {_text(manager)}", each.body)
        case ast.With(items=[ast.withitem(manager, ast.Name(name))]):
            return lines + block(f"with {_text(manager)} as {name}", each.body)
        case ast.Try(finalbody=[]):
            lines += block("try", each.body)
            for handler in each.handlers:
                name = f" as {handler.name}" * bool(handler.name)
                lines += block(f"except {_text(handler.type)}{name}", handler.body, handler)
        case ast.Expr(ast.Constant(str(words))):
            words = re.sub(r'\\|"(?=""|$)', r"\\\g<0>", cleandoc(words))
            rows = f'"""{words}'.split("\n")
            rows = [*rows, '"""'] if rows[1:] else [f'{rows[0]}"""']
            return lines + [(indent + row) * bool(row) for row in rows]
        case ast.AnnAssign(value=None):
            return []
        case _:
            return lines + line(_simple(each))
    return lines + (block("else", each.orelse) if each.orelse else [])


def _simple(each: ast.stmt) -> str:
    match each:
        case ast.Assign(targets, value):
            return " = ".join(map(_loose, [*targets, value]))
        case ast.AnnAssign(target, _, ast.expr() as value):
            return f"{_text(target)} = {_loose(value)}"
        case ast.AugAssign(target, op, value):
            return f"{_text(target)} {_OPERATORS[type(op)][0].strip()}= {_loose(value)}"
        case ast.Return(ast.expr() as value):
            return f"return {_loose(value)}"
        case ast.Expr(ast.Yield(ast.expr() as value)):
            return f"yield {_loose(value)}"
        case ast.Expr(value):
            return _text(value)
        case ast.Raise(ast.expr() as error, cause):
            return f"raise {_text(error)}" + (f" from {_text(cause)}" if cause else "")
        case ast.Break() | ast.Continue() | ast.Pass() | ast.Return() | ast.Raise():
            return ast.unparse(each)
    raise KeyError(type(each))


def _signature(args: ast.arguments) -> list[str]:
    def spelled(names: list[ast.arg], defaults: Sequence[ast.expr | None]) -> list[str]:
        padded = [None] * (len(names) - len(defaults)) + list(defaults)
        pairs = zip(names, padded, strict=True)
        return [each.arg + (f"={_text(value)}" if value else "") for each, value in pairs]

    star = [f"*{args.vararg.arg}"] if args.vararg else ["*"] * bool(args.kwonlyargs)
    rest = [f"**{args.kwarg.arg}"] if args.kwarg else []
    plain = spelled(args.posonlyargs + args.args, args.defaults)
    plain[len(args.posonlyargs) : len(args.posonlyargs)] = ["/"] * bool(args.posonlyargs)
    return plain + star + spelled(args.kwonlyargs, args.kw_defaults) + rest


def text(node: ast.expr) -> str:
    return _text(node).translate(_UNMARKED)


def _loose(node: ast.expr) -> str:
    """An expression that gets brackets only if its line has to be broken."""
    if isinstance(node, ast.Tuple) and len(node.elts) > 1:
        return _listed(map(_text, node.elts), "", "")
    return (
        _listed([_text(node)], "", "") if isinstance(node, ast.BoolOp | ast.IfExp) else _text(node)
    )


def _listed(parts: Iterable[str], left: str = "(", right: str = ")") -> str:
    return f"{left}{_OPEN}{f',{_BREAK}'.join(parts)}{_CLOSE}{right}"


def _text(node: Any, least: int = LAMBDA) -> str:
    code, rank = _ranked(node)
    return code if rank >= least else _listed([code])


def _ranked(node: Any) -> tuple[str, int]:
    match node:
        case ast.BinOp(left, op, right):
            sign, rank = _OPERATORS[type(op)]
            sides = (ATOM, SIGN) if rank == POWER else (rank, rank + 1)
            sign = _BREAK + sign[1:] if rank == SUM else sign
            spaced = isinstance(getattr(left, "op", 0), ast.MatMult) and sign in "*/"
            return _text(left, sides[0] + spaced) + sign + _text(right, sides[1]), rank
        case ast.BoolOp(op, values):
            sign, rank = _OPERATORS[type(op)]
            return (_BREAK + sign[1:]).join(_text(value, NOT) for value in values), rank
        case ast.UnaryOp(op, operand):
            sign, rank = _OPERATORS[type(op)]
            return sign + _text(operand, rank), rank
        case ast.Compare(left, ops, others):
            pairs = zip(ops, others, strict=True)
            rest = "".join(f" {_TESTS[type(op)]} {_text(side, EITHER)}" for op, side in pairs)
            return _text(left, EITHER) + rest, COMPARE
        case ast.IfExp(test, then, otherwise):
            parts = _text(then, OR), f"if {_text(test, OR)}", f"else {_text(otherwise, CHOICE)}"
            return _BREAK.join(parts), CHOICE
        case ast.Lambda(args, body):
            return f"{' '.join(['lambda', ', '.join(_signature(args))]).strip()}: {_text(body)}", 0
        case ast.Constant(int() | float() as value):
            return _number(value), SIGN if value < 0 else ATOM
    return _atom(node), ATOM


def _number(value: float) -> str:
    short = f"{value:.0e}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    if type(value) is float and float(short) == value and value and not 0.01 <= abs(value) < 1000:
        return short
    return f"{value:_}" if type(value) is int and value > 9999 else repr(value)


def _atom(node: Any) -> str:
    match node:
        case ast.Name(name):
            return name
        case ast.Constant(EllipsisType()):
            return "..."
        case ast.Constant(value):
            return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
        case ast.JoinedStr(parts):
            return f'f"{"".join(map(_in_string, parts))}"'
        case ast.Attribute(owner, name):
            is_whole = type(getattr(owner, "value", None)) is int  # `1.real` is no Python.
            return f"{_text(owner, ATOM + is_whole)}.{name}"
        case ast.Call(function, [ast.GeneratorExp() as only], []):
            return _text(function, ATOM) + _text(only)
        case ast.Call(function, args, keywords):
            named = [(f"{k.arg}=" if k.arg else "**") + _text(k.value) for k in keywords]
            return _text(function, ATOM) + _listed([*map(_text, args), *named])
        case ast.Subscript(owner, place):
            places = place.elts if isinstance(place, ast.Tuple) and place.elts[1:] else [place]
            return f"{_text(owner, ATOM)}[{', '.join(map(text, places))}]"
        case ast.Slice(low, high, step):
            return ":".join(text(p) if p else "" for p in (low, high, step)[: 3 if step else 2])
        case ast.Starred(ast.Tuple(parts)):
            return f",{_BREAK}".join(map(_text, parts))
        case ast.Starred(value):
            return f"*{_text(value, EITHER)}"
        case ast.NamedExpr(target, value):
            return f"({target.id} := {_text(value)})"
        case ast.Tuple(parts):
            return _listed(map(_text, parts), "(", ",)" if len(parts) == 1 else ")")
        case ast.List(parts):
            return _listed(map(_text, parts), "[", "]")
        case ast.Dict(keys, values):
            pairs = zip(keys, values, strict=True)
            return _listed(
                (f"{_text(k)}: {_text(v)}" if k else f"**{_text(v, EITHER)}" for k, v in pairs),
                "{",
                "}",
            )
        case ast.DictComp(key, value, loops):
            return _listed([f"{_text(key)}: {_text(value)}{_loops(loops)}"], "{", "}")
        case ast.GeneratorExp(item, loops) | ast.ListComp(item, loops):
            brackets = "[]" if isinstance(node, ast.ListComp) else "()"
            return _listed([_text(item) + _loops(loops)], *brackets)
    raise KeyError(type(node))


def _loops(loops: list[ast.comprehension]) -> str:
    return "".join(
        f"{_BREAK}for {_loose(loop.target).translate(_UNMARKED)} in {_text(loop.iter, OR)}"
        + "".join(f"{_BREAK}if {_text(test, OR)}" for test in loop.ifs)
        for loop in loops
    )


def _in_string(part: Any) -> str:
    if isinstance(part, ast.Constant):
        return _atom(part)[1:-1].replace("{", "{{").replace("}", "}}")
    conversion = f"!{chr(part.conversion)}" if part.conversion > 0 else ""
    form = ":" + "".join(map(_in_string, part.format_spec.values)) if part.format_spec else ""
    return "{" + text(part.value).replace('"', "'") + conversion + form + "}"


def _wrapped(code: str, indent: str) -> list[str]:
    """Lines that fit: the content of the widest bracket is set in, and filled line by line."""
    plain = indent + code.translate(_UNMARKED)
    if len(plain) <= WIDTH or _OPEN not in code:
        return [plain]
    spans, breaks, depth, opened = [], [], 0, 0
    for place, mark in enumerate(code):
        depth += (mark == _OPEN) - (mark == _CLOSE)
        if mark == _OPEN and depth == 1:
            opened = place
        elif mark == _CLOSE and not depth:
            spans.append((opened, place))
        elif mark == _BREAK and depth == 1:
            breaks.append(place)
    first, last = max(spans, key=lambda span: span[1] - span[0])
    left, right = ("", "") if first and code[first - 1] in "([{" else "()"
    cuts = [first, *(place for place in breaks if first < place < last), last]
    rows: list[str] = []
    for start, end in zip(cuts, cuts[1:], strict=False):
        piece = code[start + 1 : end]
        if rows and len(f"{indent}    {rows[-1]} {piece}".translate(_UNMARKED)) <= WIDTH:
            rows[-1] += f" {piece}"
        else:
            rows.append(piece)
    rows[-1] += "," * (bool(breaks) and code[cuts[-2] - 1] == ",")
    inner = [line for row in rows for line in _wrapped(row, indent + "    ")]
    head, tail = code[:first] + left, right + code[last + 1 :]
    return [indent + head.translate(_UNMARKED), *inner, *_wrapped(tail, indent)]
