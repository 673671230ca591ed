"""What is printed reads back as the same tree, less its types."""

import ast
import io
import random
import tokenize
from inspect import cleandoc
from pathlib import Path

import pytest
import symgd.templates

from symgd.emit.passes.printer import WIDTH, source
from symgd.emit.passes.syntax import TemplateError, declares, parse

FOLDER = Path(symgd.templates.__file__).parent


class Untyped(ast.NodeTransformer):
    def visit_arg(self, node):
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node):
        return node.value and self.visit(ast.Assign([node.target], node.value))

    def visit_Expr(self, node):
        if isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            return ast.Expr(ast.Constant(cleandoc(node.value.value).strip()))
        return self.generic_visit(node)

    def visit_FunctionDef(self, node):
        node.returns = None
        return self.generic_visit(node)

    def visit_ClassDef(self, node):
        node.body = self.generic_visit(node).body or [ast.Pass()]
        return node


def dumped(text):
    body = Untyped().visit(ast.parse(text)).body
    return [ast.dump(each) for each in body if not isinstance(each, ast.Import | ast.ImportFrom)]


def printed(text):
    body = parse(text, "some.py")
    return source([each for each in body if not isinstance(each, ast.Import | ast.ImportFrom)])


def comments(text):
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    types = {each.lineno for each in ast.walk(ast.parse(text)) if declares(each)}
    found = (t.string for t in tokens if t.type == tokenize.COMMENT and t.start[0] not in types)
    return sorted(each for each in found if not each.startswith(("# noqa", "# type:")))


@pytest.mark.parametrize(
    "path", sorted(FOLDER.rglob("*.py")), ids=lambda path: str(path.relative_to(FOLDER))
)
def test_every_template_reads_back_with_its_comments(path):
    text = path.read_text(encoding="utf-8")
    assert dumped(again := printed(text)) == dumped(text)
    assert comments(again) == comments(text)


def random_expression(draw, depth):
    if not depth or draw.random() < 0.15:
        return draw.choice(["a", "a_long_name", "1", "2.5e-7", "1e3", "20000", "'\\n\"'", "..."])
    signs = ["+", "-", "*", "/", "//", "%", "@", "**", "&", "|", "<", "and", "or", "not in"]
    forms = [f"$ {sign} $" for sign in signs] + ["-$", "~$", "not $", "$ if $ else $", "$ < $ < $"]
    forms += ["$($, *[$], k=$)", "$[$]", "$[$:, $]", "$[$,]", "$, $", "$,", "[$]", "{$: $, **$}"]
    forms += ["lambda k=$: $", "[$ for k, j in $ if $]", "$.real", "k := $"]
    parts = draw.choice(forms).split("$")
    return (
        "".join(f"{each}({random_expression(draw, depth - 1)})" for each in parts[:-1]) + parts[-1]
    )


def test_random_expressions_read_back_and_long_lines_are_broken():
    draw, lines = random.Random(0), []
    for _ in range(400):
        text = f"x = ({random_expression(draw, 4)})"
        assert dumped(again := printed(text)) == dumped(text), text
        lines += again.split("\n")
    assert len(lines) > 500 and sum(len(line) > WIDTH for line in lines) < len(lines) / 10


@pytest.mark.parametrize(
    "text",
    [
        "def f(a, /, b=1, *c, d, e=2, **g):\n    '''A \\\\n, a \"\"\" and a \"'''",
        "if a:\n    b = 1\nelif c:\n    b = 2\nelse:\n    b = d['Ellipsis', ...]",
        "for a in b:\n    break\nelse:\n    c = f'{{{a!r:>{b}}}} {a[\"k\"]}'",
        "try:\n    a()\nexcept (B, C) as error:\n    raise D from error\nelse:\n    pass",
    ],
)
def test_rarer_statements_read_back(text):
    assert dumped(printed(text)) == dumped(text)


def test_a_block_that_held_only_types_stays_a_block():
    assert printed("if a:\n    b: int\nelse:\n    b = 1") == "if a:\n    pass\nelse:\n    b = 1"


@pytest.mark.parametrize("line", ["assert a", "del a", "a = b ^ c", "a = {b}", "class A(b=c): ..."])
def test_what_it_cannot_print_is_refused_at_its_line(line):
    with pytest.raises(TemplateError, match="^some.py:2: cannot print"):
        printed(f"def f():\n    {line}")
