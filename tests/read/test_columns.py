import json

import numpy as np
import pytest

from symgd.formula.graph import ROW, node, variable
from symgd.formula.text import reading
from symgd.read import read, read_model

X, Y, W = np.random.default_rng(2).normal(size=(3, 5))
XY = ["x", "y", "note"]


def cell(name):
    return node("cell", ROW, value=name)


def test_a_bare_column_is_a_cell_at_the_row():
    formula = read("mean(y - a)", columns=XY)
    assert formula.root is node("mean", node("sub", cell("y"), variable("a")), ROW)
    assert (formula.variables, formula.columns) == (("a",), {"y": "y"})


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("r = y - a*(x - mean(x)); sum(r^2)/len(y)", np.mean((Y - 2 * (X - X.mean())) ** 2)),
        ("sum((y[i] - a*y[i-1])^2 for i in range(1, len(y)))", sum((Y[1:] - 2 * Y[:-1]) ** 2)),
        ("sum((y[1:] - a*y[:-1])^2) + x[0]", sum((Y[1:] - 2 * Y[:-1]) ** 2) + X[0]),
        (r"\frac{1}{n}\sum_{i=1}^{n} (y_i - a x_i)^2", np.mean((Y - 2 * X) ** 2)),
        ("sum(a*row*y[row] for row in range(len(y))) + sum(x)", 2 * np.arange(5) @ Y + sum(X)),
        ("mean(sum(w[i]*x^i for i in range(n))*y)", np.mean(np.polyval(W[2::-1], X) * Y)),
        ("sum(mean(y*w[i])^2 for i in range(n))", sum((Y.mean() * W[:3]) ** 2)),
        ("mean(a[0]*e^x)", np.mean(3 * np.exp(X))),
    ],
)
def test_value(typed, meant, value):
    formula = read(typed, columns=XY)
    assert value(formula.root, x=X, y=Y, w=W, a=2, a0=3, n=3, rows=5) == pytest.approx(meant)
    again = read(reading(formula), variables=formula.variables, columns=formula.columns)
    assert again.root is formula.root


@pytest.mark.parametrize(
    ("typed", "header", "name"),
    [
        ("time", "Time (s)", "time"),
        ("time_s", "Time (s)", "time_s"),
        ("t", "t [ms]", "t"),
        ("body_mass", " Body mass ", "body_mass"),
        ("x_1", "X1", "x1"),
        ("theta", "θ", "theta"),
        ("power", "Power", "power"),
        ('"Mass [kg]"', "Mass [kg]", "Mass_kg"),
        ("`2θ (°)`", "2θ (°)", "v2theta"),
        ("`e`", "e", "e_"),
        ("`in`", "in", "in_"),
        ("`a!`", "a!", "a_"),
    ],
)
def test_headers(typed, header, name):
    formula = read(f"mean(a*{typed})", columns=[header, "other"], variables="a")
    assert formula.columns == {name: header}
    assert read(reading(formula), variables="a", columns=[name]).root is formula.root


def test_an_exact_header_wins():
    assert read("sum(a*time)", columns=["Time (s)", "time", "TIME"]).columns == {"time": "time"}


@pytest.mark.parametrize(
    ("typed", "headers", "cause"),
    [
        ("(y - a)^2", XY, "inside sum"),
        ("a^2", XY, "uses no column"),
        ("mean(a*x)", ["X"], "only in its case"),
        ("mean(a*x + e)", XY, "Euler"),
        ("mean(a*e^2)", ["e (V)"], "Euler"),
        ("mean(a*time)", ["Time (s)", "Time (h)"], "mean(a*`Time (h)`)"),
        ("mean(a*x)", ["x", "x"], "two columns"),
        ("mean(a*`z`)", XY, "x, y, note"),
        ("mean((y - wx)^2)", XY, "w*x"),
        ("y = a*x", XY, "symgd fit"),
        ("sum(w*x[1:]*x)", XY, "do not match"),
    ],
)
def test_refusal(typed, headers, cause, refusal):
    assert cause in refusal(typed, columns=headers)


@pytest.mark.parametrize(
    ("left", "graph"),
    [
        ("y =", cell("y")),
        ("y ~", cell("y")),
        ("y(x) =", cell("y")),
        ("log(y) =", node("log", cell("y"))),
        ("f(x) =", None),
        ("", None),
    ],
)
def test_model(left, graph):
    model = read_model(f"u = b*x; {left} a*u^n", XY, {"b": 2})
    assert model.left is graph
    assert model.right.variables == ("a", "n")
    assert model.right.root.indices == (ROW,)
    assert set(model.right.columns) == ({"x", "y"} if graph else {"x"})
    assert model.right.steps == {node("mul", node("param", value="b"), cell("x")): "u"}


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("z = a*x", "z is not one"),
        ("y - b = a*x", "b is not one"),
        ("y = a*t", "uses no column"),
        ("y = a + bx", "b*x"),
        ("y = a*exp(-(x - xc)^2) + c", "one name or several"),
        ("note = a*x; y = b*x", "one equation"),
        ("note = a*x; y = note + b", "one equation"),
        ("z = a*x; y = b*x", "never used"),
        ("lg(y) = a*x", "lg is no known function"),
        ("y = a*norm(x)", "no sum"),
        ("y = 2*x", "no variable"),
        ("y = a*(x - mean(x))", "no sum"),
        ("y = a*x[0]", "whole columns"),
    ],
)
def test_model_refusal(typed, cause, refusal):
    assert cause in refusal(typed, XY, reader=read_model)


@pytest.mark.parametrize("typed", ["note = lambda x: a*x", "def note(x, a):\n    return a*x"])
def test_a_function_named_for_a_column_models_it(typed):
    assert read_model(typed, XY).left is cell("note")


def test_columns_run_together_are_a_product():
    headers = ["x", "y", "z"]
    assert read_model("z = a*xy", headers).right.root is read_model("z = a*x*y", headers).right.root


def test_nist_models(shared_cases):
    for case in json.loads((shared_cases / "nist/problems.json").read_text()):
        headers = (shared_cases / "nist" / case["data"]).read_text().splitlines()[0].split(",")
        assert read_model(case["model"], headers).right.variables == tuple(case["certified"])


def test_an_unknown_that_is_nearly_a_column_is_pointed_out():
    columns = ["y", "Age (years)", "income", "time"]
    [hint] = read("mean((y - slope*ages - time)^2)", columns=columns).hints
    assert hint == "ages is an unknown here. Did you mean the column `Age (years)`?"
    assert not read_model("y = time0 + rate*time/(n*income)", columns).right.hints


def test_a_concentration_in_brackets_picks_no_labels(refusal):
    message = refusal("v = Vmax[S]/(Km + [S])", ["S", "v"], reader=read_model)
    assert message.endswith("v = Vmax*[S]/(Km + [S])")
    assert not read_model(message.splitlines()[-1], ["S", "v"]).groups
