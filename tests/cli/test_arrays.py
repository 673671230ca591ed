"""Models with matrices, from the command line and from Python, against closed forms."""

import ast
import re
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import symgd
from symgd.driver import make
from symgd.run.problem import open_problem
from symgd.run.starts import start_point

RANDOM = np.random.default_rng(0)
X, y = RANDOM.normal(size=(30, 3)).round(3), RANDOM.normal(size=30).round(3)
GROUP = np.array(["b", "a", "c"] * 10)
DATA = {"X": X, "y": y, "g": GROUP}
RIDGE = np.linalg.solve(X.T @ X + np.eye(3), X.T @ y)
TABLE = ("--data", "table.csv", "--matrix", "X=x0:x2")


@pytest.fixture
def run(cli):
    rows = (",".join(map(str, (*row, *rest))) for row, *rest in zip(X, y, GROUP, strict=True))
    Path("table.csv").write_text("\n".join(["x0,x1,x2,y,g", *rows]), encoding="utf-8")
    np.savetxt("X.csv", X, delimiter=",")
    np.save("y.npy", y)
    return lambda *words: cli("run", *words, "--json")


@pytest.mark.parametrize(
    ("options", "tolerance"),
    [
        ("", 1e-8),
        ("--method newton", 1e-8),
        ("--method lbfgs --memory 2 --backend numba", 1e-8),
        ("--method adam --lr 0.01", 1e-6),
        ("--method neighbors --neighborhood axes --lr 0.01", 0.01),
        ("--method grid --bounds w=-1:1 --points 21", 0.1),
        ("--lr 0.003 --batch-size 8 --stop none --max-iter 3000 --schedule cosine", 0.01),
    ],
)
def test_ridge_with_any_method(run, options, tolerance):
    found = run("norm(y - X@w)^2 + w@w", *TABLE, *options.split()).json
    assert found["success"]
    np.testing.assert_allclose(found["point"]["w"], RIDGE, atol=tolerance)


def test_a_stored_module_holds_no_file_and_serves_every_size(run, cli):
    files = ("--param", "X=X.csv", "--param", "y=y.npy")
    cli("generate", "norm(y - X@w)^2 + w@w", *files, "-o", "ridge.py")
    assert str(X[0, 0]) not in Path("ridge.py").read_text(encoding="utf-8")
    np.testing.assert_allclose(run("ridge.py", *files).json["point"]["w"], RIDGE)
    small = run("ridge.py", "--param", "X=[[1,0],[0,2]]", "--param", "y=[2,5]")
    assert small.json["point"]["w"] == pytest.approx([1, 2])
    assert "needs the array X" in run("ridge.py").err
    assert "(30,), but needs (1,)" in run("ridge.py", "--param", "X=[[1]]", *files[2:]).err


def test_a_column_picks_by_its_labels(run):
    found = run("mean((y - X@w - u[g])^2)", *TABLE).json
    best = np.linalg.lstsq(np.hstack([GROUP[:, None] == ["a", "b", "c"], X]), y)[0]
    assert found["labels"] == {"g": ["a", "b", "c"]}
    np.testing.assert_allclose([*found["point"]["u"], *found["point"]["w"]], best)


def test_two_columns_share_their_labels():
    games = {"home": [10, 2, 2, 7], "away": [2, 7, 10, 2], "lead": [8.0, -5.0, -8.0, 5.0]}
    module = symgd.build("sum((lead - s[home] + s[away])^2)", data=games, bounds={"s[7]": (7, 7)})
    np.testing.assert_allclose(module.minimize(np.zeros(3), data=games).x, [2, 7, 10])


def test_the_best_approximation_of_a_given_rank(run):
    found = run("sum((X - U@V)^2)", "--param", "X=X.csv", "--size", "k=2").json
    assert np.shape(found["point"]["U"]) == (30, 2)
    assert found["fun"] == pytest.approx(np.linalg.svd(X)[1][2] ** 2)


def test_sizes_that_nothing_fixes(run):
    words = "sum((W - 1)^2)", "--vars", "W[p,q]"
    assert "--size p=2,q=2" in run(*words).err
    found = run(*words, "--size", "p=2,q=3", "--bounds", "W[0,-1]=:0").json
    np.testing.assert_allclose(found["point"]["W"], [[1, 1, 0], [1, 1, 1]])


@pytest.mark.parametrize(
    "formula",
    [
        "f(U[m,k], V[k,d]) = sum((X - U@V)^2) + sum(U^2)",
        r"f(u[m], w[d]) = \sum_{i=1}^{m} (y_i - X_i @ w - u_i)^2",
        "Z = X@W; mean(logsumexp(Z[i]) - Z[i, g[i]] for i in range(m))",
    ],
)
def test_batches_add_up_to_the_gradient(formula):
    module = symgd.build(formula, data=DATA, lr=0.1, batch_size=10)
    point, data = RANDOM.normal(size=9 if "Z" in formula else 33), module.columns(DATA)
    parts = [module.slope_at(point, data, rows) for rows in np.split(RANDOM.permutation(30), 3)]
    nudges = 1e-6 * np.eye(len(point))
    ahead, behind = (module.objective(point + way, data=DATA) for way in (nudges, -nudges))
    np.testing.assert_allclose(np.mean(parts, axis=0), (ahead - behind) / 2e-6, atol=1e-6)


def test_a_start_and_a_result_go_by_name_and_shape():
    module = symgd.build("f(W[d,k], b) = sum((X@W - 1)^2) + (b - 2)^2", data=DATA)
    point = module.minimize({"b": 0, "W": np.zeros((3, 2))}, data=DATA).point
    assert point["b"] == pytest.approx(2)
    np.testing.assert_allclose(point["W"], np.linalg.lstsq(X, np.ones((30, 2)))[0])
    with pytest.raises(ValueError, match=r"shapes \[\(3, 2\), \(\)\]"):
        module.minimize({"b": 0, "W": np.zeros((2, 3))}, data=DATA)
    with pytest.raises(ValueError, match="X as a matrix"):
        module.minimize(np.zeros(7), data={"X": y})


def test_workers_get_the_arrays_that_a_module_was_built_with():
    module = symgd.build("norm(A@w - 1)^2", params={"A": np.tile(X, (2, 1))})
    with ProcessPoolExecutor(1) as pool:
        results = module.minimize_many(np.zeros((1, 3)), executor=pool)
    np.testing.assert_allclose(results.x[0], np.linalg.lstsq(X, np.ones(30))[0])


NETWORK = "f(W[d,h], c[h], V[h,k]) = mean(logsumexp(relu(X@W + c)@V, axis=1)) + trace(W^T@W)"


def test_products_have_no_loop_and_no_large_temporary():
    data = {"X": RANDOM.normal(size=(2000, 40))}
    source = make(NETWORK, data=data, size={"h": 30, "k": 20}, hessian=True).source
    kernels = ("objective", "gradient", "hessian_times")
    for each in (each for each in ast.parse(source).body if getattr(each, "name", "") in kernels):
        assert not any(isinstance(part, ast.For) for part in ast.walk(each))
    module = symgd.build(NETWORK, data=data, size={"h": 30, "k": 20})
    tracemalloc.start()
    module.gradient(RANDOM.normal(size=61 * 30), data=data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * 2000 * 30 * 8


@pytest.mark.parametrize("formula", ["sum(X@X.T@a)", "a@(X@X.T)@a", "sum(tanh(X@X.T)@a)"])
def test_no_square_of_the_rows_is_held(formula):
    tall, a = RANDOM.normal(size=(2000, 3)), np.ones(2000)
    module = symgd.build(formula, params={"X": tall}, stop="none", lr=1)
    tracemalloc.start()
    slope = module.gradient(a)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    square = np.tanh(tall @ tall.T) if "tanh" in formula else tall @ tall.T
    np.testing.assert_allclose(slope, (1 + (formula[0] == "a")) * square @ a, atol=1e-8)
    assert peak < square.nbytes / 8


def test_a_stored_module_keeps_its_size_as_a_default(run, cli):
    cli("generate", "sum((x - 1)^2)", "--size", "3", "-o", "ones.py")
    for flags, length in (([], 3), (["--size", "2"], 2), (["--start", "0,0,0,0"], 4)):
        assert run("ones.py", *flags).json["x"] == pytest.approx([1] * length)


def test_the_logarithm_of_a_softmax_holds_in_the_tails():
    module = symgd.build("-sum(Y*log(softmax(W, axis=1)))", params={"Y": [[0, 1]]})
    assert module.objective([1000, 0]) == 1000
    assert module.gradient([1000, 0]).tolist() == [1, -1]


@pytest.mark.parametrize(
    ("content", "meant"),
    [
        ("1,2\n3,4\n", [[1, 2], [3, 4]]),
        ("a;b\r\n1,5;2\r\n3;4\r\n", [[1.5, 2], [3, 4]]),
        ("# a, b\n1e0 2\n3 4", [[1, 2], [3, 4]]),
        ("1,2,3\n", [1, 2, 3]),
        ("b\n1\n2\n", [1, 2]),
        ("1,2\n3,\n", "row 2"),
        ("1,n/a\n3,4\n5,6\n", "row 1"),
        ("0,1,2\n0.5,1.5,2.5\n", "may be a header"),
        ("about 1.5\n2.5\n3.5\n", "may be a header"),
        (",a,b\n0,1,2\n1,3,4\n", "number the rows"),
    ],
)
def test_a_file_of_numbers(cli, content, meant):
    Path("A.csv").write_text(content, encoding="utf-8")
    name = "X" if np.ndim(meant) != 1 else "x"
    outcome = cli("run", f"sum(({name} - A)^2)", "--param", "A=A.csv", "--json")
    if isinstance(meant, str):
        assert meant in outcome.err
    else:
        np.testing.assert_allclose(outcome.json["point"][name], meant)


MANUAL = (Path(__file__).parents[2] / "docs" / "vectors.md").read_text(encoding="utf-8")
MODELS = re.findall(r"\| `([^`]+)` \|\n", MANUAL.partition("## Giving")[0])


@pytest.mark.parametrize("formula", MODELS)
def test_each_model_of_the_manual_is_minimised(formula):
    kinds = (np.arange(30) % 2)[:, None] == [0, 1]
    data = DATA | {"y": np.sign(y), "Y": kinds, "kind": GROUP}
    given = {"params": {"A": X.T @ X, "b": y[:3]}} if "A" in formula else {"data": data}
    size = 1 if "f(" in formula else None
    problem = open_problem(formula, size=size, stop="gradient=1e-5 or step=1e-9", **given)
    assert problem.minimize(start_point(problem)).success
