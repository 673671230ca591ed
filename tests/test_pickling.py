"""Results cross to another process, as they do from a pool of workers."""

import pickle
import subprocess
import sys

import pytest

import symgd
from symgd.read import read

SHOW = "import pickle, sys; print(ascii([*map(str, pickle.load(sys.stdin.buffer))]))"
CRITICAL = (
    "x^3 + y^3 - 3x*y",
    "x^5 - 3x^2 + x",  # with no exact form
    "abs(x) + y^2",
    "x*sin(x) + cos(x)",
    "(x^2 + y^2 - 1)^2",
    "sinc(x)",  # by a search
    "x*y subject to x^2 + y^2 <= 3",
    "+".join(f"{k}*x" for k in range(300)) + "+x^2",
)


def test_results_print_the_same_in_a_fresh_process():
    results = [
        *map(symgd.critical, CRITICAL),
        symgd.diff("x^2*sin(y)", steps=True),
        symgd.diff("f(X[m,d], w[d]) = norm(tanh(X@w))^2", steps=True),
        symgd.check("sin(x^2)", "cos(x^2)"),
        symgd.check("f(A[n,n], x[n]) = x@A@x", "2*A@x", wrt="x"),
    ]
    sent = pickle.dumps(results)
    done = subprocess.run([sys.executable, "-c", SHOW], input=sent, capture_output=True, timeout=60)
    assert done.stdout.decode().strip() == ascii([*map(str, results)]), done.stderr


def test_critical_points_keep_their_fields_and_methods():
    found = symgd.critical("x^3 - 3a*x", params={"a": 2})
    back = pickle.loads(pickle.dumps(found))
    assert back.complete and [point.kind for point in back.points] == ["maximum", "minimum"]
    assert back.points[1].x == pytest.approx([2**0.5])
    assert back.latex() == found.latex()


def test_a_deep_graph_comes_back_as_the_same_nodes():
    root = read("sin(" * 5000 + "x" + ")" * 5000).root
    assert pickle.loads(pickle.dumps(root)) is root
