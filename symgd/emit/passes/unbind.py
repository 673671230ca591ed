"""Make a function of a method, in the terms that the pass to floats knows.

`self.low` becomes `low`, and `self.slide(...)` becomes `slide_on_ground(ground, ...)`.
"""

import ast
from typing import Any

from symgd.emit.passes.syntax import (
    altered,
    expression,
    load,
    names,
    refuse,
    renamed,
    rewrite,
    store,
    variables,
    without_docstring,
)

SUFFIX = "_on_ground"
TYPES = {"Array": load("Vector"), "Sample": expression("tuple[Vector, float, Vector]")}


def unbind(name: str, owner: ast.ClassDef, attributes: ast.FunctionDef) -> ast.FunctionDef:
    """`attributes` takes them out of `ground`. A method that is one `return` is copied in."""
    methods = {each.name: each for each in owner.body if isinstance(each, ast.FunctionDef)}
    method, opening = methods[name], without_docstring(attributes.body)
    for clash in sorted(variables(method) & names(opening[-1])):
        refuse(method, f"the {clash} of {name} hides an attribute. Rename it.")

    def change(node: Any) -> Any:
        match node:
            case ast.Call(ast.Attribute(ast.Name("self"), callee), args):
                match methods.get(callee):
                    case ast.FunctionDef(args=taken, body=[ast.Return(value)]):
                        given = zip(taken.args[1:], args, strict=True)
                        return renamed(value, {each.arg: arg for each, arg in given})
                return altered(node, func=load(callee + SUFFIX), args=[load("ground"), *args])
            case ast.Call(ast.Name("packed"), [vector]):
                return vector
            case ast.Call(ast.Name("all"), [vector]):
                return altered(node, func=expression("np.all"))
            case ast.Call(ast.Attribute(vector, "max" | "any" as how), []):
                return ast.Call(expression(f"np.{how}"), [vector], [])
            case ast.BinOp(vector, ast.Mult(), ast.Attribute(ast.Name("self"), "ways")):
                each = ast.comprehension(store("way"), load("ways"), [], 0)
                return ast.ListComp(ast.BinOp(vector, ast.Mult(), load("way")), [each])
        return node

    def bare(node: Any) -> Any:
        is_own = isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"
        return ast.Name(node.attr, node.ctx) if is_own else node

    function = renamed(rewrite(rewrite(method, change), bare), TYPES)
    place = len(method.body) - len(without_docstring(method.body))
    body = [*function.body[:place], *opening, *function.body[place:]]
    args = altered(function.args, args=[ast.arg("ground"), *function.args.args[1:]], defaults=[])
    made: ast.FunctionDef = altered(
        function, name=name + SUFFIX, args=args, body=body, col_offset=0
    )
    return made
