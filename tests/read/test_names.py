"""Variables, headers, params and steps; answers and conditions."""

import math
import subprocess
import sys

import pytest

from symgd.formula.functions import FUNCTIONS
from symgd.formula.graph import node, number, variable, walk
from symgd.formula.text import reading
from symgd.read import canonical, read, read_condition, read_expressions


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("x1", ["x1", "x_1", "x[1]", "x₁", "x_{1}", " 𝑥_1 "]),
        ("theta", ["θ", r"\theta", "ϑ", r"\vartheta"]),
        ("sigma_x", ["σ_x", r"\sigma_{x}", "σₓ"]),
        ("x1_2", ["x_1_2", "x_{1,2}", "x1_2"]),
        ("größe", ["größe", "gro\u0308ße"]),
    ],
)
def test_canonical(name, spellings):
    assert {canonical(each) for each in spellings} == {name}
    assert {read(each).variables for each in spellings} == {(name,)}


@pytest.mark.parametrize(
    ("typed", "variables"),
    [
        ("x10 + X2 + b + 0*A + x1", "A b x1 X2 x10"),
        ("E + I + gamma + lambda + np + grad + e + pi", "E gamma grad I lambda np"),
        ("cost + tank + signal + mean + floor + logL", "cost floor logL mean signal tank"),
        ("weight*w + i + g + h + t", "g h i t w weight"),
        ("xy + lr*bias", "bias lr x y"),
        ("f(xy, x, y) = xy + x + y", "xy x y"),
        ("w1[0] + w[10]", "w1_0 w10"),
        ("return - risk", "return risk"),
        ("f(y, x, z) = x*y", "y x z"),
        ("f(X) = x_1^2 + x_0^2", "x0 x1"),
        ("J(θ) = θ₀ + θ₁", "theta0 theta1"),
        ("lambda x: x[1] + x[0]", "x0 x1"),
        ("f(e) = e^2", "e"),
    ],
)
def test_variables(typed, variables):
    assert read(typed).variables == tuple(variables.split())


def test_declared_variables(refusal):
    assert read("f(x, theta) = x*θ", variables="θ, z, x").variables == ("theta", "z", "x")
    assert read("pi*e", variables=["pi", "e"]).root is node("mul", variable("pi"), variable("e"))
    assert read("xy + x + y", variables="x,y,xy").root.args[0].args[0] is variable("xy")
    assert "--param a=1" in refusal("a*x", variables="x")
    assert "twice" in refusal("x1", variables="x1,x_1")
    assert "not a name" in refusal("x", variables="x,2y")


@pytest.mark.parametrize(
    ("typed", "plain"),
    [("2xy^2", "2*x*y^2"), ("xsinx", "x*sin(x)"), ("ye^x", "y*e^x"), ("cos2pix", "cos(2*pi*x)")],
)
def test_declaring_settles_products(typed, plain):
    assert read(typed, variables="x,y").root is read(plain).root


@pytest.mark.parametrize("typed", ["1/xy", "e^xy"])
def test_a_settled_product_can_still_be_ambiguous(typed, refusal):
    assert "ambiguous" in refusal(typed, variables="x,y")


def test_params(refusal):
    formula = read("f(x, λ) = λx", params={r"\lambda": 2})
    assert (formula.variables, formula.params) == (("x",), {"lambda": 2.0})
    assert formula.root is node("mul", node("param", value="lambda"), variable("x"))
    assert "not in the formula" in refusal("x", params={"a": 1})
    assert "both" in refusal("a*x", params={"a": 1}, variables="a,x")
    assert "no variable" in refusal("a", params={"a": 1})
    for bad in (math.nan, math.inf, "one", None, 10**400):
        assert "finite" in refusal("a*x", params={"a": bad})


def test_steps(refusal):
    formula = read("k = 2\nu = x - 1  # shift\n\ne = u*y; -e^k")
    assert formula.root is read("-((x - 1)*y)^2").root
    assert list(formula.steps.values()) == ["u", "e"]
    assert read("s = x; s = s + y; s^2").root is read("(x + y)^2").root
    assert read("u = x - 1\n-u^2").root is read("-(x - 1)^2").root
    assert read("f = x^2\n - y^2").root is read("x^2 - y^2").root
    assert "may continue" in refusal("u = x\nv = y\n-u")
    assert "before its step" in refusal("x = x - 1; x^2")
    assert "already has a meaning" in refusal("a = 2; a*x", params={"a": 1})


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (
            "peak(u, c) = 1/(1 + (u - c)^2); peak(x, 1)*peak(2y, x)",
            "(1/(1 + (x - 1)^2))*(1/(1 + (2y - x)^2))",
        ),
        ("g(x, y) = x - y; g(y, x + y)", "y - (x + y)"),
        ("g(u) = a*u; h(a, e) = g(a + e); h(x, y)^2", "(a*(x + y))^2"),
        ("r = x + 1; g(u) = r*u; g(g(r))", "(x + 1)*((x + 1)*(x + 1))"),
        ("g(u) = u^2\n-g(x)", "-x^2"),
        ("g = lambda u: u**2; g(x)", "x^2"),
        ("g[u_] := u^2; g[x]", "x^2"),
        ("relu(u) = u/2; relu(x)", "x/2"),
        ("g(v) = sum(v[i]^2 for i in range(n)); g(x)", "sum(x^2)"),
        ("g(v) = sum(v^2); g(x - 1)", "sum((x - 1)^2)"),
        (
            "g(u) = sum(u*x[i] for i in range(n)); sum(g(x[i]) for i in range(n))",
            "sum(x[i]*x[j] for i in range(n) for j in range(n))",
        ),
    ],
)
def test_a_step_with_arguments(typed, plain):
    formula = read(typed)
    assert (formula.root, formula.variables) == (read(plain).root, read(plain).variables)


def test_a_step_with_arguments_misused(refusal):
    assert "before its step" in refusal("g(u) = g(u) + 1; g(x)")
    assert "takes 1 argument, not 2" in refusal("g(u) = u; g(x, y)")
    assert "in brackets" in refusal("g(u) = u; g + x")
    doubling = "".join(f"g{k + 1}(u) = g{k}(u) + g{k}(2u); " for k in range(60))
    assert "limit of 500,000" in refusal(f"g0(u) = u; {doubling} g60(x)")


def test_sigma_is_the_sigmoid_unless_it_stands_bare():
    assert read(r"σ(2x) + \sigma(y)").root is read("sigmoid(2x) + sigmoid(y)").root
    assert read("σ(x + 1)/σ").root is read("σ*(x + 1)/σ").root
    assert read("σ(x + 1)", params={"σ": 2}).root.op == "mul"


def test_gamma_is_the_function_unless_it_stands_bare(refusal):
    for typed in (
        "gamma(x)",
        "Γ(x)",
        r"\Gamma\left(x\right)",
        "Gamma[x]",
        "GAMMA(x)",
        "math.gamma(x)",
    ):
        assert read(typed).root is node("gamma", variable("x"))
    assert read("gamma(x + 1) + gamma x").root is read("gamma*(x + 1) + gamma*x").root
    assert read("sum(gamma[i] + Gamma[i] for i in range(n))").vectors == ("Gamma", "gamma")
    assert read("gamma(x) = x^2").variables == ("x",)
    assert "γ*" in refusal("γ(x - 1)")
    both = read("math.gamma(x)*gamma")
    assert read(reading(both)).root is both.root
    assert "whole number" in refusal("polygamma(x, 2)")


def test_chained_steps_do_not_swell():
    steps = "".join(f"u{k + 1} = u{k}*u{k} + sin(u{k}); " for k in range(200))
    assert len(walk([read(steps + "u200").root])) == 601


@pytest.mark.parametrize(
    "typed",
    [
        "[2xy, 0]",
        "2xy, 0",
        "∇f = (2xy, 0)",
        "<2xy, 0>",
        "np.array([2*x*y, 0])",
        "[2*x*y; 0]",
        r"\begin{pmatrix} 2xy \\ 0 \end{pmatrix}",
    ],
)
def test_a_list_of_answers(typed):
    assert read_expressions(typed, ("x", "y")) == [read("2*x*y").root, number(0)]


@pytest.mark.parametrize(
    "label", ["", "=", "f'(x) =", "dy/dx =", r"\frac{\partial f}{\partial x} ="]
)
def test_one_answer(label):
    assert read_expressions(f"{label} 2xcosx + C", ["x"]) == [read("2*x*cos(x) + C").root]


def test_an_answer_with_a_decimal_comma(refusal):
    assert "0.5x" in refusal("0,5x", reader=read_expressions)


def test_the_function_table_reads():
    for row in FUNCTIONS.values():
        texts = filter(None, (row.means, row.computed, *row.slopes))
        roots = [root for text in texts for root in read_expressions(text, ("u", "v"))]
        roots += [read_condition(row.domain)] if row.domain else []
        assert {each.value for each in walk(roots) if each.op == "variable"} <= {"u", "v"}


def test_condition(refusal):
    u, one = variable("u"), number(1)
    both = node("and", node("le", node("neg", one), u), node("lt", u, one))
    assert read_condition("-1 <= u < 1") is both
    assert "condition is needed" in refusal("u", reader=read_condition)


def test_text_needs_neither_sympy_nor_numpy():
    code = "import sys, symgd.formula.text, symgd.read as r; r.read('θ²'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sympy", "numpy"} & set(loaded)
