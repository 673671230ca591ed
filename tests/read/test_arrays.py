"""How vectors and matrices are spelled, and which shapes they get."""

import numpy as np
import pytest

import symgd
from symgd.formula.text import reading, text
from symgd.read import ShapeError, read, read_array

RANDOM = np.random.default_rng(0)
A, S, b, c, x = (RANDOM.normal(size=shape) for shape in ((3, 4), (4, 4), 3, 4, 4))
GIVEN = {"A": A, "S": S, "b": b, "c": c}
TABLE = {"columns": ["X", "Y", "y", "g", "z0", "z1"], "widths": {"X": 5, "Y": 3}}


def params_in(typed):
    bare = typed.replace("abs", "").replace("trace", "").replace("cdot", "").replace("frac", "")
    return {name: array for name, array in GIVEN.items() if name in bare}


@pytest.mark.parametrize(
    "typed",
    [
        "x^T S x + c^T x",
        "x^TSx + c^Tx",
        "xᵀSx + c·x",
        "x'*S*x + c'*x",
        r"x^\top S x + c^{\top} x",
        r"x^{T} S x + c \cdot x",
        "x.T @ S @ x + np.dot(c, x)",
        "x.T.dot(S).dot(x) + c.dot(x)",
        "(S.T@x + c)^T x",
        "trace(S^T x x^T) + (c*x).sum()",
        "⟨x, Sx⟩ + ⟨c, x⟩",
        r"\left\langle S, x x^T \right\rangle + \langle x, c \rangle",
        r"\sum_{i,j} S_{ij} x_i x_j + \sum_i c_i x_i",
        r"\sum_{ij} S_{i,j} x_i x_j + c@x",
        r"\sum_{i,j=1}^{n} S_{ij} x_i x_j + \sum_{i=1}^n c_i x_i",
        "sum(S*outer(x, x)) + c@x",
        "sum(x[:, None]*S*x[None, :]) + c@x",
        "sum(sum(S.*x, axis=1).*x) + c@x",
        "sum(S[i,j]*x[i]*x[j] for i in range(n) for j in range(n)) + c@x",
        "sum(S[i][j]*x[i]*x[j] + c[i]*x[i]/n for i in range(n) for j in range(n))",
        "sum(x[i]*(S[i]@x + c[i]) for i in range(m))",
        "u = S@x + c; sum(u[i]*x[i] for i in range(n))",
        "sum((S@x)[i]*x[i] for i in range(n)) + c@x",
        "x@(S[:, 1:]@x[1:] + S[:, 0]*x[0] + c)",
        r"\sum_{i=1}^n \sum_{j=1}^n S_{ij} x_i x_j + \sum_i c_i x_i",
    ],
)
def test_spellings_of_a_quadratic_form(typed):
    module = symgd.build(typed, params={"S": S, "c": c}, stop="none", lr=1)
    assert module.objective(x) == pytest.approx(x @ S @ x + c @ x)
    np.testing.assert_allclose(module.gradient(x), (S + S.T) @ x + c)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"\|Ax - b\|_2^2", sum((A @ x - b) ** 2)),
        (r"\lVert A x - b \rVert_1", sum(abs(A @ x - b))),
        ("||A(x - c)||", np.linalg.norm(A @ (x - c))),
        ("norm(x - c)", np.linalg.norm(x - c)),
        (r"\|A \odot x\|_F + 0*x@x", np.linalg.norm(A * x)),
        ("np.linalg.norm(A + x[None, :], 'fro') + 0*x@x", np.linalg.norm(A + x)),
        ("sum(norm(A*x[None, :], axis=0))", np.linalg.norm(A * x, axis=0).sum()),
        ("sum(sum(A.^2)) + x'*x", np.sum(A**2) + x @ x),
        ("logsumexp(A@diag(x), axis=-1)[2]", np.log(np.exp(A * x)[2].sum())),
        ("softmax(A@diag(x), axis=0)[1, 2]", np.exp(A * x)[1, 2] / np.exp(A * x)[:, 2].sum()),
        ("Z = A@diag(x); sum((Z - mean(Z, axis=1, keepdims=True))^2)", 4 * (A * x).var(1).sum()),
        ("sum(A@x)/A.shape[0]*A.shape[1]", sum(A @ x) / 3 * 4),
        ("f(A[m,d], x[d]) = sum(A@x)/m + d", sum(A @ x) / 3 + 4),
        ("sum(c*x^2) + x[0]/4", c @ x**2 + x[0] / 4),
        ("x@(S + 2*eye(len(x)))@ones(len(x))", sum(x @ S) + 2 * sum(x)),
    ],
)
def test_norms_axes_and_sizes(typed, meant):
    module = symgd.build(typed, params=params_in(typed.replace("linalg", "")), stop="none", lr=1)
    assert module.objective(x) == pytest.approx(meant)


@pytest.mark.parametrize(
    ("typed", "declared"),
    [
        ("mean((y - X@w - b)^2)", "b w[d]"),
        ("sum((X@W - Y)^2)", "W[d,k]"),
        ("sum((X@w - Y)^2)", "w[d,k]"),
        ("sum((X@W - y)^2)", "W[d]"),
        ("mean((y - X@w[1:] - w[0])^2)", "w[d]"),
        ("mean((y - u[g] - a*z0)^2)", "a u[d]"),
        ("sum((y - u)^2) + u[0]^2", "u[rows]"),
        ("f(X[m,p], w[p]) = sum((Xw - y)^2)/m", "w[p]"),
        ("f(w[3]) = w@w + sum(y)", "w[3]"),
        ("f(W[d,h], c[h], v[h]) = mean((y - tanh(X@W + c)@v)^2)", "W[d,h] c[h] v[h]"),
    ],
)
def test_shapes_are_inferred(typed, declared):
    assert read(typed, **TABLE).declarations() == declared.split()


@pytest.mark.parametrize(
    ("typed", "place", "cause"),
    [
        ("norm(A@x - x)", 10, "a vector of length 3, and the right is a vector of length 4"),
        ("norm(A@b) + x^2", 7, "a matrix, 3 by 4, and the right is a vector of length 3"),
        ("norm(A@x - c)", 10, "length 3, and the right is a vector of length 4"),
        ("norm(A@X - c)", 10, "do not match"),
        ("norm(A*x - b)", 7, "norm(A@x - b)"),
        ("norm(S*x - c)", 7, "may be their product"),
        ("x^T*S*x", 4, "may be their product"),
        ("x@S^-1@x", 3, "no inverse"),
        ("trace(A)*x", 1, "square"),
        ("x*sum(A/sum(A, axis=1))", 8, "keepdims"),
        ("x*sum(A, axis=2)", 3, "no axis 2"),
        ("x*norm(A, 1)", 3, "operator"),
        ("x*sum(softmax(A))", 7, "which way"),
        ("norm(A@x - b)/m", 15, "any of the sizes"),
        ("norm(A@x - b)/n", 15, "any of the sizes"),
        ("sum(tanh(A@W + u))", 16, "for each row"),
        ("norm(A.*x - 1)", 9, "for each row"),
        ("sum(A[i,j]*x[i]*x[j] for i in range(n) for j in range(n))", 40, "3 positions"),
        ("x*b[0, 1]", 3, "cannot take 2 positions"),
        ("norm(A@w + w0 - b)", 12, "norm(A@w + w[0] - b)"),
        ("A@x", 1, "many values"),
    ],
)
def test_refusal(typed, place, cause, refusal):
    message = refusal(typed, params=params_in(typed))
    assert message.startswith(f"Column {place}:")
    assert cause in message


@pytest.mark.parametrize(
    "typed", ["mean((y - Z@w)^2)", "mean((y - Z*w)^2)", "f(Z[m,d], w[d]) = mean((y - Z@w)^2)"]
)
def test_what_looks_like_columns_is_no_unknown(typed, refusal):
    assert "--matrix Z=z0:z1" in refusal(typed, **TABLE)


def test_a_declared_shape_must_be_that_of_the_array(refusal):
    assert "but it is a matrix, 3 by 4" in refusal("f(A[n,n], x[n]) = x@A@x", params={"A": A})


def test_a_raised_t_stays_a_power_where_it_can_be_one():
    assert read("x^T + 1").variables == ("T", "x")
    assert reading(read("T*sum(x^T)", variables="T,x[]")) == "T*sum(x[i]^T for i in range(n))"


def test_an_answer_is_read_in_the_shapes_of_its_formula():
    formula = read("z = W@x; f(W[k,d], x[d], y[k]) = norm(z - y)", hold=True)
    assert [*formula.layers] == ["z"]
    for typed, sizes in (("dW = (z - y) x^T", "k d"), ("W^T W + I", "d d"), ("W.T@z", "d")):
        assert [text(axis.args[1]) for axis in read_array(typed, formula).axes] == sizes.split()
    with pytest.raises(ShapeError, match="k by d, and the right is a vector of length k"):
        read_array("W@y", formula)


@pytest.mark.parametrize(
    "formula",
    [
        "trace(X^2)",
        "x^T A^2 x",
        "f(X[n,n]) = trace(2(X^T)^5 + X)",
        "B = A^2; f(A[n,n], x[n]) = sum(B@x)",
    ],
)
def test_a_power_of_a_square_matrix_is_not_used_as_a_matrix(formula):
    with pytest.raises(symgd.SymgdError, match="power of a square matrix"):
        read(formula)


@pytest.mark.parametrize(
    ("formula", "hinted"),
    [
        ("trace(X**2)", True),
        ("norm(A^2@x)", True),
        ("f(X[m,d], w[d]) = sum(X^2@w)", False),
        ("f(X[n,n], w[n]) = sum((1 - tanh(X)^2)@w)", False),
        ("f(X[n,n], U[n,k], V[k,n]) = sum((X - U@V)^2)", False),
    ],
)
def test_other_powers_raise_each_element(formula, hinted):
    assert any("raises each element" in hint for hint in read(formula).hints) is hinted


@pytest.mark.parametrize(
    ("typed", "variables"),
    [
        ("trace(W.T@S@W) subject to W.T@W = eye(2)", "W[4,2]"),
        ("norm(W - 2*eye(n)) + trace(W)", "W[n,n]"),
        ("norm(W[1:, 1:] - eye(n - 1))", "W[n,n]"),
        ("norm(U@diag(exp(s))@V.T - A)", "U[3,k],s[k],V[4,k]"),
        ("norm(W - diag(diag(W))) + sum(W*S)", "W[4,4]"),
    ],
)
def test_eye_diag_and_trace_are_echoed_as_typed(typed, variables):
    params = {name: GIVEN[name] for name in "AS" if name in typed}
    assert reading(read(typed, variables=variables, params=params, constraints=[])) == typed
