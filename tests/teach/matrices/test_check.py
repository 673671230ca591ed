"""Verdicts on answers with arrays. The verdicts and the names of mistakes are model-labelled."""

import numpy as np
import pytest

import symgd

SQUARES = "f(X[m,d], w[d], y[m]) = norm(X@w - y)^2"
LOGISTIC = (
    "f(X[m,d], w[d], y[m], b) = -mean(y*log(sigmoid(X@w + b)) + (1 - y)*log(1 - sigmoid(X@w + b)))"
)
QUADRATIC = "f(A[n,n], x[n], b[n]) = x^T A x + b^T x"
LINE = r"\frac{1}{2m}\sum_{i=1}^{m} (\theta_0 + \theta_1 x_i - y_i)^2"
DOUBLE = r"J(X[m,d], w[d], y[m]) = \frac{1}{2m}\sum_{i=1}^m (\sum_{j=1}^d X_{ij} w_j - y_i)^2"
LAYER = "f(X[m,d], W[d,k], Y[m,k], b[k]) = sum((X@W + b - Y)^2)/2"
NETWORK = (
    "Z = X@W1 + b1; A = relu(Z); P = A@W2; "
    "L(X[m,d], W1[d,h], b1[h], W2[h,k], Y[m,k]) = sum((P - Y)^2)/(2m)"
)
ENTROPY = "f(z[k], y[k]) = -sum(y*log(softmax(z)))"
TRACE = "f(A[n,n], B[n,n], X[n,n]) = trace(A@X@B)"
RESIDUAL = r"(\sum_{k=1}^d X_{ik} w_k - y_i)"

RIGHT = [
    (SQUARES, "w", "2X^T(Xw - y)"),
    (SQUARES, "w", "2X^TXw - 2X^Ty"),
    (SQUARES, "w", "2*X'*(X*w - y)"),
    (SQUARES, "w", "2*X^T*(X*w - y)"),
    (SQUARES, "w", "2*np.dot(X.T, X.dot(w) - y)*m/X.shape[0]"),
    (SQUARES, "w", r"$\nabla_w f = 2X^\top(X\mathbf{w} - \mathbf{y})$"),
    (SQUARES, "w", "2*Xᵀ·(X·w − y)"),
    (SQUARES, "w", "let r = Xw - y, then df/dw = 2X^T r"),
    (SQUARES, "w", "df/dw = 2X^T r, where r = p - y, p = Xw"),
    (SQUARES, "w", "The gradient is 2 X transpose (Xw - y)."),
    (SQUARES, "w", "dw = 2*X.T@(X@w - y)"),
    (SQUARES, "w", "2*sum(X[i]*(X[i]@w - y[i]) for i in range(m))"),
    (SQUARES, "w", r"2\sum_{i=1}^m X_{ij}(X_i^T w - y_i)"),
    (SQUARES, "w", "df/dw = 2*(X.T@(X@w - y))[j] for j in range(d)"),
    (SQUARES, None, "[2(Xw - y)w^T, 2X^T(Xw - y), 2(y - Xw)]"),
    (SQUARES, None, "df/dw = 2X^T(Xw - y); d^2f/dw^2 = 2X^TX"),
    (LOGISTIC, "w", r"\frac{1}{m}X^T(\sigma(Xw + b) - y)"),
    (LOGISTIC, "b", r"\frac1m \mathbf{1}^T(\sigma(Xw + b) - y)"),
    (QUADRATIC, "x", "(A + A')*x + b"),
    (QUADRATIC, "x", "(A + A^T)x + b, or 2Ax + b if A is symmetric"),
    (QUADRATIC, "A", "x x^T"),
    (LINE, "theta1", r"r_i = \theta_0 + \theta_1 x_i - y_i; \frac1m\sum_{i=1}^m r_i x_i"),
    (LINE, "theta1", "mean((θ0 + θ1*x - y)*x)"),
    (LINE, "theta1", "(1/m) Σ (θ0 + θ1 x_i - y_i) x_i"),
    (LINE, "theta1", r"\frac1m\sum_{i=1}^m (\theta_0 + \theta_1 x^{(i)} - y^{(i)}) x^{(i)}"),
    (LINE, "theta1", "sum((theta0 + theta1*x[i] - y[i])*x[i] for i in range(m))/m"),
    (
        DOUBLE,
        "w",
        rf"\frac{{\partial J}}{{\partial w_j}} = \frac1m\sum_{{i=1}}^m {RESIDUAL}X_{{ij}}",
    ),
    (DOUBLE, "w_1", rf"\frac1m\sum_{{i=1}}^m {RESIDUAL}X_{{i,1}}"),
    (LAYER, "b", "np.sum(X@W + b - Y, axis=0, keepdims=True)"),
    (NETWORK, "W1", "X^T@(((P - Y)@W2^T)*(Z > 0))/m"),
    (NETWORK, "W1", r"\frac1m X^T(((P - Y)W_2^T) \odot \mathbb{1}[Z > 0])"),
    (NETWORK, "W1", "X.T@((P - Y)@W2.T*relu'(Z))/m"),
    (NETWORK, "W1", "dP = (P - Y)/m\ndA = dP@W2.T\ndZ = dA*(Z > 0)\ndW1 = X.T@dZ"),
    (NETWORK, "W1", r"X^T \frac{\partial L}{\partial Z}"),
    (NETWORK, "Z", "dA*(Z > 0)"),
    (TRACE, "X", "A^T B^T"),
    ("f(X[m,d], w[d], y[m]) = sum(softplus(-y*(X@w)))", "w", r"-X^T(y \odot \sigma(-y \odot Xw))"),
    (SQUARES, "X", "a = X@w - y; outer(2*a, w)"),
    ("f(X[n,n]) = trace(X)", "X", "I_n"),
    ("f(x[n], c) = c*norm(x)^2", "c", r"\langle x, x\rangle"),
    ("f(x[n], c) = sum((x - c)^2)", "c", r"2n(c - \bar{x})"),
    ("f(x[n], y[n]) = dot(y, x^2)", "x", r"2 y \circ x"),
    ("sum(x^2)", "x", "df/dx = [2*x[i] for i in range(n)]"),
    ("f(Z[m,k]) = sum(logsumexp(Z, axis=1))", "Z", "softmax(Z)"),
    ("norm(x)", None, "x/|x|"),
    ("sum(x)", None, "df/dx_i = 1"),
    ("sum(log(x - 50))", None, "1/abs(x - 50)"),
    (r"\sum_{i=1}^{3} x_i^2", None, "2x"),
    (r"\sum_{i=1}^{3} x_i^2", None, "[2x_1, 2x_2, 2x_3]"),
    (r"f(x) = \frac12\|Ax - b\|^2", None, "A^T(Ax - b)"),
    (r"J(w) = \sum_{i=1}^m (w^T x_i - y_i)^2", None, r"2\sum_{i=1}^m (w^T x_i - y_i) x_i"),
]

WRONG = [
    (SQUARES, "w", "2X(Xw - y)", "missing-transpose"),
    (SQUARES, "w", "2X^T(X^T w - y)", "extra-transpose"),
    (SQUARES, "w", "2(Xw - y)X^T", "factor-order"),
    (SQUARES, "w", "2(Xw - y)^T X", "transposed"),
    (SQUARES, "w", "2*X.T*(X@w - y)", "wrong-product"),
    (SQUARES, "w", "2*X[i,j]*(X[i]@w - y[i])", "missing-sum"),
    (SQUARES, "w", "2X^T(Xw - y)/m", "extra-mean"),
    (SQUARES, "w", "2*norm(X@w - y)", "shape"),
    (SQUARES, "w", "2(Xw - y)", "chain-rule"),
    (SQUARES, "w", "X^T(Xw - y)", "constant-factor"),
    (SQUARES, "w", "m*X^T(Xw - y)", "constant-factor"),
    (SQUARES, "w", "2X^T(y - Xw)", "sign"),
    (SQUARES, "w", "2X^T(Xw + y)", "sign"),
    (SQUARES, "w", "2X^TXw", "missing-term"),
    (SQUARES, "w", "2X^T(Xw - q)", "unknown-name"),
    (SQUARES, "w", "df/dy = 2X^T(Xw - y)", "wrong-label"),
    (SQUARES, "w", "X^T(Xw - y) or 2X^T(Xw - y)", "constant-factor"),
    (SQUARES, "w", "2X^T(Xw - y) + 1e-20", None),
    (SQUARES, "w", "2*X.T@min(X@w - y, 5000)", None),
    (SQUARES, "w,y", "df/dw = 2X^T(Xw - y)", "missing-part"),
    (LOGISTIC, "w", "X^T(σ(Xw + b) - y)", "missing-mean"),
    (LOGISTIC, "w", "X^T(σ(Xw + b) - y)/d", "wrong-size"),
    (LOGISTIC, "b", "(σ(Xw + b) - y)/m", "missing-sum"),
    (QUADRATIC, "x", "2Ax + b", "assumed-symmetric"),
    (QUADRATIC, "x", "Ax + b", "product-rule"),
    (QUADRATIC, "x", "(A + A^T)x", "missing-term"),
    (QUADRATIC, "A", "x^T x", "factor-order"),
    (LINE, "theta1", r"\frac1m\sum_{i=1}^m (\theta_0 + \theta_1 x_i - y_i)", "chain-rule"),
    (LINE, "theta1", r"\frac1m (\theta_0 + \theta_1 x_i - y_i) x_i", "missing-sum"),
    (LINE, "theta1", "sum(theta0 + theta1*x - y)*sum(x)/m", "split-sum"),
    (LINE, "theta1", r"\frac1m\sum_{i=2}^m (\theta_0 + \theta_1 x_i - y_i) x_i", None),
    (LINE, "theta1", r"\frac1m\sum_{i=0}^m (\theta_0 + \theta_1 x_i - y_i) x_i", None),
    (DOUBLE, "w_1", rf"\frac1m\sum_{{i=1}}^m {RESIDUAL}X_{{i,2}}", None),
    (LAYER, "W", "(X@W + b - Y)^T@X", "transposed"),
    (LAYER, "b", "X@W + b - Y", "missing-sum"),
    (NETWORK, "W1", "X^T@((P - Y)@W2^T)/m", "chain-rule"),
    (NETWORK, "W1", "X^T@(((P - Y)@W2)*(Z > 0))/m", "missing-transpose"),
    (NETWORK, "W1", "dP = P - Y\ndZ = (dP@W2.T)*(Z > 0)\ndW1 = X.T@dZ", "missing-mean"),
    (NETWORK, "b1", "dZ[i, j] = dA[i, j]; sum(dZ[i, j] for i in range(m))", "chain-rule"),
    (NETWORK, "Z", "dZ", "unknown-name"),
    (ENTROPY, "z", "softmax(z) - y", "assumed-one-hot"),
    (TRACE, "X", "B^T A^T", "factor-order"),
    (TRACE, "X", "A^T*B^T", "wrong-product"),
    ("sum(x^3)", None, "3x^3", "power-rule"),
    ("sum(x)", None, "1", "shape"),
    ("sum(x*log(x^2))", None, "2log(x) + 2", None),
    ("sum(max(x, 3e11))", None, "0", None),
    ("sum(x[i]^2 for i in range(7, n))", None, "0", None),
]


@pytest.mark.parametrize(("formula", "wrt", "answer"), RIGHT)
def test_right_answers_in_every_spelling(formula, wrt, answer):
    assert symgd.check(formula, answer, wrt).correct is True


@pytest.mark.parametrize(("formula", "wrt", "answer", "mistake"), WRONG)
def test_wrong_answers_and_their_mistakes(formula, wrt, answer, mistake):
    verdict = symgd.check(formula, answer, wrt)
    assert verdict.correct is False
    assert mistake is None or verdict.mistakes[0] == mistake


@pytest.mark.parametrize(
    "answer", ["not 2X^T(Xw - y)", "the transpose of 2X^T(Xw - y)", "I don't know", "2X^T(Xw -"]
)
def test_unreadable_answers(answer):
    with pytest.raises(symgd.SymgdError):
        symgd.check(SQUARES, answer, "w")


def test_strict_refuses_a_star_that_may_be_either_product():
    with pytest.raises(symgd.SymgdError, match="element by element"):
        symgd.check(SQUARES, "2*X^T*(X*w - y)", "w", strict=True)


def test_a_wrong_shape_is_told_with_both_shapes():
    verdict = symgd.check(LAYER, "(X@W + b - Y)^T@X", "W")
    assert "a matrix of k by d, and df/dW is a matrix of d by k" in verdict.feedback
    assert verdict.derivative == "X^T@(X@W + b - Y)"


def test_the_counterexample_is_one():
    verdict = symgd.check(QUADRATIC, "2Ax + b", "x")
    at, n = verdict.counterexample, verdict.counterexample["n"]
    a = np.array([[at[f"A[{i},{j}]"] for j in range(n)] for i in range(n)])
    assert not np.allclose((a - a.T) @ [at[f"x[{i}]"] for i in range(n)], 0)


def test_a_hint_keeps_the_solution_back():
    verdict = symgd.check(QUADRATIC, "(A + A^T)x", "x", hint=True)
    assert verdict.derivative is None
    assert "should be" not in verdict.feedback
    assert "It is b" not in verdict.feedback


@pytest.mark.parametrize(
    ("formula", "wrt", "assume", "right", "wrong"),
    [
        (QUADRATIC, "x", "A symmetric", "2Ax + b", "Ax + b"),
        (QUADRATIC, "x", "A is positive definite", "2Ax + b", "2Ax"),
        (ENTROPY, "z", "y one-hot", "softmax(z) - y^2", "y - softmax(z)"),
        (ENTROPY, "z", "sum(y) = 1", "softmax(z) - y", "softmax(z) - y^2"),
        ("f(x[n], y[n]) = sum((y*x)^2)", "x", "y in {-1, 1}", "2x", "2*y*x"),
        ("f(x[n], y[n]) = sum((y*x)^2)", "x", "y binary", "2*y*x", "2x"),
        ("sum(abs(x)^3)", "x", "x > 0", "3x^2", "-3x^2"),
    ],
)
def test_what_is_assumed(formula, wrt, assume, right, wrong):
    assert symgd.check(formula, right, wrt).correct is False
    assert symgd.check(formula, right, wrt, assume=assume).correct is True
    assert symgd.check(formula, wrong, wrt, assume=assume).correct is False


def test_hessians():
    assert symgd.check(SQUARES, "2X^TX", "w", ask="hessian").correct
    assert symgd.check(SQUARES, "2XX^T", "w", ask="hessian").correct is False
    assert symgd.check("norm(x)^2", "2I", ask="f''").correct
    assert symgd.check("norm(x)^2", "2", ask="f''").mistakes == ["shape"]
    assert symgd.check(SQUARES, "d^2f/dydw = -2X", ask="d^2f/dwdy").correct


@pytest.mark.parametrize(
    ("answer", "correct"),
    [("[25/3, 3]", True), ("[8.33, 3]", True), ([25 / 3, 3], True), ("(A + A^T)x", True)]
    + [("[8.3, 3]", False), ("2Ax", False), ("[25/3, 3, 0]", False)],
)
def test_a_value_at_a_point(answer, correct):
    verdict = symgd.check("x^T A x", answer, params={"A": [[4, 1], [0, 3]]}, at="1,1/3")
    assert verdict.correct is correct
    assert verdict.derivative == (None if correct else "[8.33333, 3]")


def test_what_cannot_be_judged():
    assert symgd.check("sum(log(-x^2))", "2/x").correct is None
    assert symgd.check("sum(abs(x))", "[0, 1]", at="0,1").correct is None
    large = symgd.check("f(X[1000,784], w[784]) = sum(X@w)", "sum(X, axis=0)", "w")
    assert "Name their sizes" in large.feedback


def test_code():
    assert symgd.check(SQUARES, lambda w, X, y: 2 * X.T @ (X @ w - y), "w").correct
    assert symgd.check(SQUARES, lambda X, w, y: X.T @ (X @ w - y), "w").correct is False
    assert symgd.check(SQUARES, lambda X, w, y: 2 * (X @ w - y), "w").mistakes == ["shape"]

    def backward(X, w, y, b):
        error = 1 / (1 + np.exp(-X @ w - b)) - y
        return {"dw": X.T @ error / len(y), "db": error.sum()}

    verdict = symgd.check(LOGISTIC, backward, "w,b")
    assert [part.mistakes for part in verdict.parts] == [[], ["missing-mean"]]
    with pytest.raises(symgd.SymgdError, match="It should take X, w, y"):
        symgd.check(SQUARES, lambda p: p, "w")


def test_the_command_and_its_json(cli):
    done = cli("check", SQUARES, "2*X@(X@w - y)", "--wrt", "w", "--json")
    assert done.status == 1
    assert done.json["formula"] == SQUARES
    assert done.json["mistakes"] == ["missing-transpose", "shape"]
    assert done.json["parts"][0]["derivative"] == "2*X^T@(X@w - y)"
    assert cli("check", SQUARES, "2*X^T@(X@w - y)").status == 2


def test_marking_a_class(cli, tmp_path):
    key = f'question,formula,wrt,assume\nQ1,"{SQUARES}",w,\nQ2,"{QUADRATIC}",x,A symmetric\n'
    (tmp_path / "key.csv").write_text(key)
    (tmp_path / "class.csv").write_text(
        "student,Q1,Q2\nAda,2X^T(Xw - y),2Ax + b\nBo,2X(Xw - y),(A + A^T)x + b\nCy,,Ax + b\n"
    )
    assert cli("mark", "class.csv", "--key", "key.csv", "--json").json["totals"] == [2, 1, 0]
