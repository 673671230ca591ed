"""Turn a loop written for numpy vectors into straight-line float code.

A vector `v` becomes the floats v0, v1, ... and, where it is passed whole, a tuple of them. Only
the vector parts of the text are replaced, so comments and layout stay. The source keeps to one
statement a line, and gives a product `a @ b` a name before using it in an assignment to a vector.
"""

import ast
from functools import lru_cache

# Any name that is assigned a vector expression is a vector too.
VECTORS = ("x", "g", "m", "v", "s", "y", "slope", "low", "high", "move", "origin")

_ELEMENTWISE = {
    "np.abs": "abs({0})",
    "np.sqrt": "math.sqrt({0})",
    "np.zeros_like": "0.0",
    "np.where": "{1} if {0} else {2}",
    "np.clip": "{1} if {0} < {1} else {2} if {0} > {2} else {0}",
}
WIDTH = 96


@lru_cache(64)
def unroll(source: str, count: int, compiled: bool = False) -> str:
    """`source` for vectors of `count` floats; unchanged if that is 0."""
    return _Unroller(source, count, compiled).text() if count else source


def fuse(source: str) -> str:
    """Assignments to vectors, as one loop that updates them in place. The others go first."""
    unroller = _Unroller(source, 1, True)
    unroller.suffix = "[k]"
    scalars, vectors = [], []
    for line, each in zip(unroller.lines, unroller.statements, strict=False):
        if isinstance(each, ast.Assign) and unroller.is_vector(each.targets[0]):
            vectors.append(f"    {unroller.assignment(each)}")
        else:
            scalars.append(line)
    return "\n".join([*scalars, "for k in range(len(x)):", *vectors])


class _Unroller:
    suffix = "{}"  # of a vector's name, for one of its parts

    def __init__(self, source: str, count: int, compiled: bool) -> None:
        self.lines = source.split("\n")
        self.parts, self.compiled = range(count), compiled
        self.statements = [s for s in ast.walk(ast.parse(source)) if isinstance(s, ast.stmt)]
        self.vectors = set(VECTORS)
        for each in sorted(self.statements, key=lambda each: each.lineno) * 2:
            if isinstance(each, ast.Assign) and self.is_vector(each.value):
                self.vectors.add(ast.unparse(each.targets[0]))

    def text(self) -> str:
        lines = list(self.lines)
        for each in self.statements:
            line = self.lines[each.lineno - 1]
            if isinstance(each, ast.Assign) and self.is_vector(each.targets[0]):
                new = self.assignment(each) + line[each.end_col_offset :]
                lines[each.lineno - 1] = line[: each.col_offset] + new
            elif not isinstance(each, ast.FunctionDef):
                lines[each.lineno - 1] = self.splice(each, 0, len(line), None)
        return "\n".join(lines)

    def assignment(self, each: ast.Assign) -> str:
        targets = [self.spell(each.targets[0], part) for part in self.parts]
        comma = "," * (len(targets) == 1)
        if not self.is_vector(each.value):
            return f"{', '.join(targets)}{comma} = {self.spell(each.value, None)}"
        values = [self.spell(each.value, part) for part in self.parts]
        if set(values) == {"0.0"}:
            return " = ".join([*targets, "0.0"])
        joint = f"{', '.join(targets)} = {', '.join(values)}"
        if len(targets) <= 3 and each.col_offset + len(joint) < WIDTH:  # More would build a tuple.
            return joint
        return f"\n{' ' * each.col_offset}".join(map("{} = {}".format, targets, values))

    def is_vector(self, each: ast.AST) -> bool:
        match each:
            case ast.Name():
                return each.id in self.vectors
            case ast.BinOp(op=ast.MatMult()):
                return False
            case ast.Call():
                return ast.unparse(each.func) in _ELEMENTWISE and self.is_vector(each.args[0])
            case ast.BinOp() | ast.UnaryOp() | ast.Compare():
                return any(map(self.is_vector, ast.iter_child_nodes(each)))
        return False

    def spell(self, each: ast.expr, part: int | None) -> str:
        """The text of one part of a vector expression, or of the whole if `part` is None."""
        if not self.is_vector(each):
            return self.scalar(each)
        if part is None:
            return f"({self.listed(each)}{',' * (len(self.parts) == 1)})"
        match each:
            case ast.Name():
                return each.id + self.suffix.format(part)
            case ast.Call():
                args = (self.spell(arg, part) for arg in each.args)
                return _ELEMENTWISE[ast.unparse(each.func)].format(*args)
        text = self.splice(each, each.col_offset, each.end_col_offset, part)
        return text.replace(" & ", " and ").replace(" | ", " or ")

    def scalar(self, each: ast.expr) -> str:
        match each:
            case ast.BinOp(a, ast.MatMult(), b):
                return " + ".join(f"{self.spell(a, k)}*{self.spell(b, k)}" for k in self.parts)
            case ast.Call(ast.Name("norm"), [vector]) if not self.compiled:
                return f"math.hypot({self.listed(vector)})"
            case ast.Call(ast.Attribute(attr="all"), [vector]):
                return f"({' and '.join(self.spell(vector, part) for part in self.parts)})"
            case ast.Compare(
                ast.Call(ast.Name("norm"), [ast.Name(v)]), [ast.Lt()], [ast.Name(tol)]
            ):
                whole = self.splice(each, each.col_offset, each.end_col_offset, None)
                return f"-{tol} < {v}0 < {tol} and {whole}"  # A cheap test first.
        return self.splice(each, each.col_offset, each.end_col_offset, None)

    def listed(self, vector: ast.expr) -> str:
        return ", ".join(self.spell(vector, part) for part in self.parts)

    def splice(
        self, each: ast.stmt | ast.expr, start: int, end: int | None, part: int | None
    ) -> str:
        """The source of `each`, from `start` to `end`, with its own expressions respelled."""
        line, pieces = self.lines[each.lineno - 1], []
        children = [c for c in ast.iter_child_nodes(each) if isinstance(c, ast.expr)]
        for child in sorted(children, key=lambda child: child.col_offset):
            pieces += [line[start : child.col_offset], self.spell(child, part)]
            start = child.end_col_offset or 0
        return "".join([*pieces, line[start:end]])
