"""Gradients of arrays as they are printed. The expected forms are the textbooks' own."""

import numpy as np
import pytest

import symgd

DATA = "f(X[m,d], w[d], y[m], lambda)"
SQUARES = "f(X[m,d], w[d], y[m]) = norm(X@w - y)^2"
LOGISTIC = (
    "z = X@w + b; a = sigmoid(z); L(X[m,d], w[d], b, y[m]) = -mean(y*log(a) + (1 - y)*log(1 - a))"
)
NETWORK = (
    "Z = X@W + b; A = tanh(Z); P = A@V; "
    "L(X[m,d], W[d,h], b[h], V[h,k], Y[m,k]) = sum((P - Y)^2)/(2m)"
)
LINE = r"\frac{1}{2m}\sum_{i=1}^{m} (\theta_0 + \theta_1 x_i - y_i)^2"

GRADIENTS = [
    (SQUARES, "w", "2*X^T@(X@w - y)"),
    (SQUARES, "X", "2*(X@w - y)@w^T"),
    (f"{DATA} = (X@w - y).T@(X@w - y) + lambda*w.T@w", "w", "2*X.T@(X@w - y) + 2*lambda*w"),
    (f"{DATA} = norm(X@w - y)^2/(2m) + lambda*norm(w, 1)", "w", "X^T@(X@w - y)/m + lambda*sign(w)"),
    (f"{DATA} = mean(softplus(X@w) - y*(X@w))", "w", "X^T@(sigmoid(X@w) - y)/m"),
    ("x^T A x + b^T x", "x", "(A + A^T)@x + b"),
    ("f(z[k], y[k]) = logsumexp(z) - dot(y, z)", "z", "softmax(z) - y"),
    ("f(z[k], y[k]) = -sum(y*log(softmax(z)))", "z", "sum(y)*softmax(z) - y"),
    ("norm(x)", "x", "x/norm(x)"),
    ("sum(x)", "x", "ones(n)"),
    ("mean((x - mean(x))^2)", "x", "2*(x - mean(x))/n"),
    ("trace(A@X@B)", "X", "A^T@B^T"),
    ("tr(X^T A X)", "X", "(A + A^T)@X"),
    ("a^T X b", "X", "a@b^T"),
    ("f(A[m,n], U[m,k], V[n,k]) = norm(A - U V^T)^2", "V", "-2*(A - U@V^T)^T@U"),
    ("f(X[m,d], W[d,k], Y[m,k], b[k]) = sum((X@W + b - Y)^2)/2", "b", "sum(X@W + b - Y, axis=0)"),
    ("f(w, b, x[], y[]) = mean((w*x + b - y)^2)", "w", "2*mean(x*(w*x + b - y))"),
    (LINE, "theta1", r"(1/m)*\sum_{i=1}^{m} x_i*(theta0 + theta1*x_i - y_i)"),
    (r"\sum_{i=1}^n \sum_{j=1}^n A_{ij} x_i x_j", "x", r"\sum_{i=1}^{n} (A_{ji} + A_{ij})*x_i"),
    (
        r"\sum_{i=1}^m (\theta^T x^{(i)} - y^{(i)})^2",
        "theta",
        r"2*\sum_{i=1}^{m} (theta^T@x_i - y_i)*x_i",
    ),
    (
        "sum(x[i]*x[i+1] for i in range(n - 1))",
        "x",
        "where(i < n - 1, x[i + 1], 0) + where(i >= 1, x[i - 1], 0)",
    ),
    ("sum(x^2) + x[0]^2", "x[0]", "4*x[0]"),
    (LOGISTIC, "w", "X^T@(a - y)/m"),
    (LOGISTIC, "z", "(a - y)/m"),
    (NETWORK, "W", "X^T@((1 - A^2)*((P - Y)@V^T))/m"),
]

HESSIANS = [
    (SQUARES, "w", "2*X^T@X"),
    ("x^T A x", "x", "A + A^T"),
    ("norm(x)", "x", "I/norm(x) - x@x^T/norm(x)^3"),
    ("logsumexp(z)", "z", "diag(softmax(z)) - softmax(z)@softmax(z)^T"),
    (LOGISTIC, "w", "X^T@diag(a*(1 - a))@X/m"),
    ("f(A[m,n], x[n], b[m]) = -sum(log(b - A@x))", "x", "A^T@diag(1/(b - A@x)^2)@A"),
]


@pytest.mark.parametrize(("formula", "wrt", "expected"), GRADIENTS)
def test_gradients_read_as_a_textbook_writes_them_and_are_judged_correct(formula, wrt, expected):
    assert list(symgd.diff(formula, wrt)) == [expected]
    assert symgd.check(formula, expected, wrt).correct


@pytest.mark.parametrize(("formula", "wrt", "expected"), HESSIANS)
def test_hessians(formula, wrt, expected):
    assert symgd.diff(formula, wrt, hessian=True).hessian == [[expected]]
    assert symgd.check(formula, expected, wrt, ask="hessian").correct


def test_a_matrix_has_no_hessian():
    assert "in X have no matrix form" in repr(symgd.diff(SQUARES, hessian=True))
    with pytest.raises(symgd.SymgdError, match="4 axes"):
        symgd.diff(SQUARES, "X", hessian=True)


def test_what_is_assumed_shortens_the_result():
    assert symgd.diff("f(x) = x^T A x", assume="A symmetric") == ["2*A@x"]
    entropy = "f(z[k], y[k]) = -sum(y*log(softmax(z)))"
    assert symgd.diff(entropy, "z", assume="y one-hot") == ["softmax(z) - y"]


def test_steps_are_backpropagation_in_the_users_names():
    steps = symgd.diff(NETWORK, "W,b", steps=True).report()["steps"]
    assert {name: lines[0]["expression"] for name, lines in steps.items()} == {
        "dP": "(P - Y)/m",
        "dA": "dP@V^T",
        "dZ": "dA*(1 - A^2)",
        "dL/dW": "X^T@dZ",
        "dL/db": "sum(dZ, axis=0)",
    }


def test_steps_name_the_inner_function_if_the_user_did_not():
    worked = repr(symgd.diff(LINE, "theta1", steps=True))
    assert "u_i = theta0 + theta1*x_i - y_i" in worked
    assert r"\sum_{i=1}^{m} x_i*du_i" in worked


@pytest.mark.parametrize("formula", [SQUARES, LOGISTIC, NETWORK, LINE, "x^T A x"])
@pytest.mark.parametrize("steps", [False, True])
def test_all_that_is_printed_is_a_correct_answer(formula, steps):
    assert symgd.check(formula, repr(symgd.diff(formula, steps=steps))).correct


def test_values_forward_and_back():
    X, w, y = np.array([[1, 2], [3, -1], [0, 1]]), np.array([0.5, -1]), np.array([1, 0, 1])
    gradient = symgd.diff(LOGISTIC, "w,b", at={"X": X, "w": w, "b": 0, "y": y}, steps=True)
    a = 1 / (1 + np.exp(-X @ w))
    assert np.allclose(gradient.values[0], X.T @ (a - y) / 3)
    assert np.isclose(gradient.values[1], np.mean(a - y))
    at = gradient.report()["at"]
    assert np.allclose(at["layers"]["a"], a)
    assert np.allclose(at["layers"]["dz"], (a - y) / 3)
    assert np.isclose(at["value"], -np.mean(y * np.log(a) + (1 - y) * np.log(1 - a)))


def test_values_where_there_are_none():
    assert symgd.diff("sum(log(x))", at="-1,2").report()["at"]["gradient"] == [[None, None]]
    assert symgd.diff("sum(abs(x))", at="0,2").report()["at"]["kink"]


def test_latex():
    assert r"\frac{1}{m} X^{\top} \left(a - y\right)" in symgd.diff(LOGISTIC, "w").latex()
    assert r"\frac{1}{m} \sum_{i=1}^{m} x_{i}" in symgd.diff(LINE, "theta1").latex()
    rows = symgd.diff(NETWORK, "W", steps=True).rows()
    assert r"\frac{\partial L}{\partial A} \odot \left(1 - A^{\odot 2}\right)" in [
        value for _, value, _ in rows
    ]


def test_the_command_takes_arrays_typed_or_in_a_file(cli, tmp_path):
    (tmp_path / "a.csv").write_text("4,1\n1,3\n")
    for given in ("A=[[4,1],[1,3]]", "A=[4 1; 1 3]", "A=a.csv"):
        found = cli("diff", "x^T A x", "--param", given, "--at", "1,2", "--hessian", "--json").json
        assert found["gradient"] == ["(A + A^T)@x"]
        assert found["at"]["gradient"] == [[12, 14]]
        assert found["at"]["hessian"] == [[[[8, 2], [2, 6]]]]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["f(X[m,d], w[m]) = sum(X@w)"], "shapes do not match"),
        (["mean((y - w*x)^2)"], "unclear which of"),
        ([SQUARES, "--wrt", "q"], "has no q"),
        ([SQUARES, "--at", "w=[1,2]"], "give a value for X, y"),
        ([SQUARES, "--at", "X=[[1,2]], w=[1,2,3], y=[1]"], "where d = 2, but it is given 3"),
        ([SQUARES, "--at", "X=[[1,2],[3]]"], "rows of one length"),
        ([SQUARES, "--assume", "X symmetric"], "not a square matrix"),
        ([SQUARES, "--direction", "1,2"], "ask for the gradient"),
        (["sum(x^2) + y^2 = 1"], "not an equation"),
    ],
)
def test_bad_questions(cli, words, cause):
    done = cli("diff", *words)
    assert done.status == 2
    assert cause in done.err
    assert "--data" not in done.err
