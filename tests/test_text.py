import operator
import random
from fractions import Fraction

import pytest

from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import COMPARISONS, Formula, fold, node, number, variable
from symgd.formula.text import reading, text, text_of_many
from symgd.read import read, read_expressions

x, y = variable("x"), variable("y")


@pytest.mark.parametrize(
    "typed",
    [
        "100*(y - x^2)^2 + (1 - x)^2",
        "x - (y - 1) + x/(2*y) - x/y/2",
        "-x^2 + (-x)^2 + (x^2)^y + x^(-1) - (-y)",
        "0.002*x + 1e-7*y + 1000000*x + 1.5e20 + 12.25",
        "where((x < 0 or y >= 1) and not (x == y), pi, e)",
        "r = hypot(x, y); u = r - 1; u^2 + x/r",
        "sum(i*x[i + 1] for i in range(0, n - 1, 2)) + mean(x[i] for i in range(1, n))",
    ],
)
def test_textbook_text_is_kept(typed):
    assert reading(read(typed)) == typed


@pytest.mark.parametrize(
    ("graph", "written"),
    [
        (node("pow", x, number(Fraction(-2, 3))), "x^(-2/3)"),
        (node("pow", number(-2), x), "(-2)^x"),
        (node("div", x, number(Fraction(1, 3))), "x/(1/3)"),
        (node("mul", number(-2), x), "-2*x"),
        (node("neg", node("mul", number(2), x)), "-2*x"),
        (node("neg", node("mul", number(-2), x)), "-(-2*x)"),
        (node("sub", x, number(Fraction(-1, 4))), "x - (-0.25)"),
        (number(Fraction(0.1)), "0.1"),
        (number(10**5000), "1e5000"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_derived_graphs(graph, written):
    assert text(graph) == written


def test_steps_below_the_node_are_named():
    formula = read("r = x + y; u = r^2; u")
    assert text(formula.root, formula.steps) == "r^2"
    assert text(formula.root) == "(x + y)^2"


def random_graph(generator, leaves, ops, size):
    made = list(leaves)

    def pick():
        return generator.choice(generator.choice([made, made[-2:]]))

    def condition(depth):
        op = generator.choice([*COMPARISONS, *["and", "or", "not"] * depth])
        if op in COMPARISONS:
            return node(op, pick(), pick())
        return node(op, *(condition(depth - 1) for _ in range(1 + (op != "not"))))

    for _ in range(size):
        op = generator.choice(ops)
        if op == "where":
            made.append(node(op, condition(2), pick(), pick()))
        else:
            arity = FUNCTIONS[op].arity if op in FUNCTIONS else 1 + (op != "neg")
            made.append(node(op, *(pick() for _ in range(arity))))
    return node("add", made[-1], x)


def test_a_reading_reads_back():
    generator = random.Random(4)
    names = ("x", "y", "xy", "e", "lambda", "t1", "sin")
    leaves = [*map(variable, names), node("constant", value="pi"), node("param", value="a")]
    leaves += [number(Fraction(each)) for each in ("0", "2", "0.1", "1e-300", "12345678.9e30")]
    ops = [
        *sorted(FUNCTIONS.keys() - {"polygamma"}),
        *["add", "sub", "mul", "div", "pow", "neg", "where"] * 10,
    ]
    for _ in range(400):
        root = random_graph(generator, leaves, ops, generator.randint(1, 40))
        root = node("mul", root, node("sub", node("param", value="a"), node("constant", value="e")))
        line = reading(Formula(root, names, params={"a": 1.0}))
        assert read(line, variables=names, params={"a": 1}).root is root, line


def exactly(root):
    def value(each, args):
        if each.op in ("number", "variable"):
            return {"x": Fraction(3, 7), "y": Fraction(-5, 11)}.get(each.value, each.value)
        return getattr(operator, each.op.replace("div", "truediv"))(*args)

    return fold([root], value)[root]


def test_text_keeps_the_value_of_signs_and_fractions():
    generator = random.Random(5)
    leaves = [x, y, *(number(Fraction(each)) for each in ("-2", "1/3", "-5/7", "-0.25"))]
    for _ in range(1000):
        root = random_graph(generator, leaves, ["add", "sub", "mul", "div", "neg"], 6)
        try:
            meant = exactly(root)
        except ZeroDivisionError:
            continue
        assert exactly(*read_expressions(text(root))) == meant, text(root)


def test_shared_parts_do_not_swell():
    levels = [x]
    for _ in range(200):
        last = levels[-1]
        levels.append(node("add", node("mul", last, last), node("sin", last)))
    line = reading(Formula(levels[-1], ("x",)))
    assert len(line) < 10_000
    assert read(line).root is levels[-1]
    definitions, texts = text_of_many([levels[-1], levels[100], y])
    assert sum(map(len, definitions + texts)) < 10_000
    listed = "; ".join([*definitions, f"[{', '.join(texts)}]"])
    assert read_expressions(listed) == [levels[-1], levels[100], y]


def test_short_texts_get_no_new_steps():
    formula = read("r = hypot(x, y); u = x - 1; r + u")
    r = formula.root.args[0]
    nodes = [node("div", x, r), r, read("sin(x*y)*cos(x*y)").root]
    assert text_of_many(nodes, formula.steps) == (
        ["r = hypot(x, y)"],
        ["x/r", "r", "sin(x*y)*cos(x*y)"],
    )


def test_a_graph_deeper_than_the_reader_allows_reads_back():
    root = x
    for _ in range(12_000):
        root = node("sin", root)
    assert read(reading(Formula(root, ("x",)))).root is root
