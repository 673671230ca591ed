import numpy as np
import pytest

from symgd.formula.graph import walk
from symgd.formula.text import reading
from symgd.read import read

X, Y = np.random.default_rng(1).normal(size=(2, 6))
NUMPY = {"np": np, "mean": np.mean, "x": X, "y": Y, "n": 6}


@pytest.mark.parametrize(
    "typed",
    [
        "sum(100*(x[i+1] - x[i]**2)**2 + (1 - x[i])**2 for i in range(n - 1))",
        "sum(i*x[i] for i in range(1, len(x), 2))/n + x[0] + x[n//2] + x[n - 1]",
        "sum([x[2*i]*x[2*i + 1] for i in range(n//2)])",
        "sum(i*x[i] for i in range(n - 1, 0, -2))",
        "sum(x[i]*y[j] for i in range(n) for j in range(i))",
        "np.mean([x[i]*y[j] for i in range(n) for j in range(i)])",
        "np.mean([x[i]*y[j] for i in range(n) for j in range(n) if j != i])",
        "sum(x[i]*x[j]*x[k] for i in range(n) for j in range(2) for k in range(i))",
        "sum(x[i]*sum(x[i] for i in range(i)) for i in range(n))",
        "sum(i*u*v for i, u in enumerate(x) for v in y)",
        "sum((u - v)**2 for u, v in zip(x, y))",
        "sum(y[i] for i in range(len(x))) + sum(x)",
        "sum((x - mean(x))**2) + np.linalg.norm(x) + np.linalg.norm(x, 1)",
        "np.dot(x, y) + x @ x",
        "sum(sum((x - x[i])**2)**2 for i in range(n))",
        "sum(100*(x[1:] - x[:-1]**2)**2) + sum(x[2:n-1]*x[:-3]) + sum(x[-2:]*x[1:3])",
        "sum((x[1::2] - x[::2]**2)**2) + sum(x*x[::-1]**2)",
    ],
)
def test_agrees_with_python(typed, value):
    formula = read(typed)
    assert formula.vectors == formula.variables
    assert formula.root.indices == ()
    assert value(formula.root, x=X, y=Y, n=6) == pytest.approx(eval(typed, dict(NUMPY)))
    assert read(reading(formula), variables=formula.variables).root is formula.root


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"\sum_{i=0}^{n-1} i x_i + 1", np.arange(6) @ X + 1),
        (r"\sum_{i=1}^{n} i x_i + x_1 + \|x\|^2", np.arange(1, 7) @ X + X[0] + X @ X),
        (r"\sum_{i=1}^{n-1} (x_{i+1} - x_i)^2", sum(np.diff(X) ** 2)),
        (r"\sum_{i=1}^{n-1} (x_i - x_{i-1})^2", sum(np.diff(X) ** 2)),
        (r"\sum_{i=1}^n \sum_{j=i+1}^n x_i x_j", (sum(X) ** 2 - X @ X) / 2),
        ("∑ᵢ xᵢ²", X @ X),
        ("||x||^2", X @ X),
        ("d = x[1:] - x[:-1]; sum(d^2) + sum(d)", sum(np.diff(X) ** 2) + X[5] - X[0]),
        ("n = len(x); r = x[i] - 1; sum(r for i in range(n))", sum(X) - 6),
    ],
)
def test_other_spellings(typed, meant, value):
    formula = read(typed)
    assert value(formula.root, x=X, n=6) == pytest.approx(meant)
    assert read(reading(formula), variables=formula.variables).root is formula.root


def test_a_node_varies_with_the_indices_that_no_sum_in_it_binds():
    typed = "sum(x[i]*sum(x[j] for j in range(n))*sum(x[k] for k in range(i)) for i in range(n))"
    sums = [each for each in walk([read(typed).root]) if each.op == "sum"]
    varies = {each.args[1].value: [index.value for index in each.indices] for each in sums}
    assert varies == {"j": [], "k": ["i"], "i": []}


@pytest.mark.parametrize(
    ("typed", "options", "variables", "vectors"),
    [
        ("f(x) = sum(x^2)", {}, "x", "x"),
        ("sum((x - a)^2) + a^2", {}, "a x", "x"),
        ("sum((x - a)^2)", {"params": {"a": 1}}, "x", "x"),
        ("f(x[], a) = sum((x - a)^2)", {}, "x a", "x"),
        ("sum((x - y)^2)", {"variables": "y[],x[]"}, "y x", "y x"),
        ("f(x[]) = x[0]^2 + x_1^2", {}, "x", "x"),
        ("sum((x - k)^2 for k in range(5))", {}, "x", ""),
    ],
)
def test_which_names_are_vectors(typed, options, variables, vectors):
    formula = read(typed, **options)
    assert (list(formula.variables), list(formula.vectors)) == (variables.split(), vectors.split())
    again = read(reading(formula), variables=formula.variables, params=formula.params)
    assert (again.root, again.vectors) == (formula.root, formula.vectors)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("sum((x - a)^2)", '--vars "x[],a"'),
        ("sum(x) + x[-1]", "sum(x) + x[n-1]"),
        ("sum(x(i) for i in range(n))", "sum(x[i] for i in range(n))"),
        ("f(x[]) = x^2", "many values"),
        ("sum(x[i] for i in range(n)) + i", "outside its sum"),
        ("sum(x[1:]*x)", "length n-1, and the right is a vector of length n"),
        ("sum(x[i/2] for i in range(n))", "whole numbers"),
        ("sum(x[i] for i in range(0, n, 0))", "not 0"),
        ("sum(x[i] for i in range(0, n, n))", "fixed"),
        ("sum(x^k for k in range(n))", "there is none"),
        ("n = 3; sum(x[i] for i in range(n))", "n is their length"),
        ("sum(x[i+j+k+m+p]" + "".join(f" for {c} in range(n)" for c in "ijkmp") + ")", "4 deep"),
    ],
)
def test_refusal(typed, cause, refusal):
    assert cause in refusal(typed)
