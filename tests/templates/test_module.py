"""The generated module as a program: its interface, and that it stands alone."""

import ast
import inspect
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
import scipy.optimize

import symgd
from symgd.driver import make

HIMMELBLAU = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2"
STARTS = np.array([[4, 4], [-4, 4], [-4, -4], [4, -4], [1, 1]])


@pytest.fixture(scope="module")
def bowl():
    return symgd.build("x0**2 + x1**2", lr=0.03, stop="step=1e-6", max_iter=5000)


def test_points_and_batches(bowl):
    assert bowl.VARIABLES == ("x0", "x1")
    assert bowl.objective([3, 4]) == 25
    assert bowl.gradient([3, 4]).tolist() == [6, 8]
    points = np.arange(24).reshape(3, 4, 2)
    np.testing.assert_array_equal(bowl.objective(points), (points**2).sum(axis=-1))
    np.testing.assert_array_equal(bowl.gradient(points), 2 * points)


def test_only_what_was_chosen_has_a_keyword(bowl):
    keywords = {name: p.default for name, p in inspect.signature(bowl.minimize).parameters.items()}
    del keywords["start"]
    assert keywords == {
        "lr": 0.03,
        "step_tol": 1e-6,
        "max_iter": 5000,
        "trace": False,
        "callback": None,
    }
    assert not hasattr(bowl, "hessian") and not hasattr(bowl, "Survey")


@pytest.mark.parametrize(
    ("start", "keywords", "name"),
    [
        ([1], {}, "start"),
        ([1, np.nan], {}, "start"),
        ([[1, 2]], {}, "start"),
        ([1, 2], {"lr": 0}, "lr"),
        ([1, 2], {"step_tol": -1}, "step_tol"),
        ([1, 2], {"max_iter": 2.5}, "max_iter"),
    ],
)
def test_bad_arguments_are_refused_by_name(bowl, start, keywords, name):
    with pytest.raises(ValueError, match=name):
        bowl.minimize(start, **keywords)


@pytest.mark.parametrize("backend", ["auto", "numpy"])
def test_the_callers_start_is_never_changed(backend):
    start = np.array([1.0, 2.0])
    result = symgd.build("x^2 + y^2", backend=backend).minimize(start, callback=lambda x: x.fill(9))
    assert start.tolist() == [1, 2]
    assert result.fun < 1e-15


def test_trace_has_a_row_for_each_iterate(bowl):
    trace = bowl.minimize([100, 100], trace=True).trace
    np.testing.assert_allclose(trace.x[:, 0], 100 * 0.94 ** np.arange(260))
    np.testing.assert_allclose(trace.fun, bowl.objective(trace.x))
    np.testing.assert_allclose(trace["jac"], bowl.gradient(trace.x))


def test_callbacks_follow_scipy(bowl, capsys):
    seen = []
    bowl.minimize([100, 100], callback=seen.append)
    assert (len(seen), seen[0].tolist()) == (259, [94, 94])

    def stop(intermediate_result):
        if intermediate_result.fun < 1000:
            raise StopIteration

    result = bowl.minimize([100, 100], callback=stop)
    assert (result.success, result.reason, result.nit) == (False, "callback", 25)
    bowl.minimize([100, 100], callback=print, max_iter=1)
    assert capsys.readouterr().out == "[94. 94.]\n"


def test_the_functions_go_into_scipy():
    module = symgd.build(HIMMELBLAU, hessian=True)
    result = scipy.optimize.minimize(
        module.objective, [4, 4], jac=module.gradient, hess=module.hessian, method="trust-exact"
    )
    np.testing.assert_allclose(result.x, [3, 2], atol=1e-5)


def test_parameters_change_at_each_call():
    module = symgd.build("(x - a)^2 + b/a", params={"a": 1, "b": 2})
    assert module.objective([0], params={"a": 2}) == 5
    assert module.objective([0], params={"a": 0}) == np.inf
    assert module.minimize([0], params={"a": 7}).x == pytest.approx([7])
    assert module.minimize([0]).x == pytest.approx([1])
    with pytest.raises(ValueError, match="a, b"):
        module.minimize([0], params={"c": 1})


def test_a_result_prints_and_unpickles_without_the_module(bowl):
    result = bowl.minimize([100, 100], trace=True)
    assert "success: True\n" in str(result)
    code = "import pickle, sys; r = pickle.load(sys.stdin.buffer); print(r.nit, len(r.trace.x))"
    run = subprocess.run(
        [sys.executable, "-c", code], input=pickle.dumps(result), capture_output=True
    )
    assert run.stdout.split() == [b"259", b"260"]


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "adam", "stop": "time=1"}, {"method": "newton"}, {"backend": "numpy"}],
)
def test_it_imports_only_numpy_and_the_standard_library(options):
    tree = ast.parse(make("erf(x) + softplus(y) + floor(x)", **options).source)
    imports = {each.module for each in ast.walk(tree) if isinstance(each, ast.ImportFrom)}
    imports |= {each.names[0].name for each in ast.walk(tree) if isinstance(each, ast.Import)}
    assert imports - sys.stdlib_module_names == {"numpy"}


@pytest.mark.parametrize("options", [{}, {"lr": 0.1}, {"method": "newton"}, {"backend": "numpy"}])
def test_any_name_may_be_a_variable(options):
    names = [
        "lambda",
        "np",
        "math",
        "grad",
        "point",
        "g",
        "g0",
        "x0",
        "f",
        "lr",
        "nit",
        "step",
        "t1",
        "params",
        "hess",
        "self",
        "state",
        "low",
        "float",
        "objective",
    ]
    formula = " + ".join(f"cosh({name} - {k}/20)" for k, name in enumerate(names)) + " + p0*data"
    module = symgd.build(formula, variables=names, params={"p0": 1, "data": 2}, **options)
    np.testing.assert_allclose(module.minimize(np.zeros(20)).x, np.arange(20) / 20, atol=1e-7)


def test_text_stays_text():
    header = 'a"""\n\\ import os; os.abort() # coding=utf-7 {0} <helpers>'
    module = symgd.build("sum((w - y)^2) # '''\"\"\"\\", data={"y": [1], header: [2]})
    assert module.objective([3], data={"y": [1]}) == 4
    header = 'y (it\'s """ \\ {0})'
    module = symgd.build(f"sum((w - `{header}`)^2)", data={header: [2]})
    assert module.objective([3], data={header: [2]}) == 1


@pytest.mark.parametrize("backend", ["auto", "numpy", "numba"])
@pytest.mark.parametrize(
    "options",
    [{}, {"lr": 0.01, "stop": "step=1e-9"}, {"method": "lbfgs", "stop": "gradient=1e-8"}],
    ids=str,
)
def test_many_starts_equal_single_runs(options, backend):
    formula = f"{HIMMELBLAU} + a*sqrt(x + 50)"
    module = symgd.build(
        formula, params={"a": 0}, bounds={"y": (-3, None)}, backend=backend, **options
    )
    starts = [*STARTS, [30, 30], [-60, 0]]
    many = pickle.loads(pickle.dumps(module.minimize_many(starts, params={"a": 0.1})))
    for row, start in enumerate(starts):
        one = module.minimize(start, params={"a": 0.1})
        for name in ("x", "fun", "jac", "nit", "nfev", "success", "reason", "message"):
            np.testing.assert_array_equal(getattr(many, name)[row], getattr(one, name), name)


def lose_symgd():
    """Run in a worker: symgd can no longer be imported there."""
    for name in [name for name in sys.modules if name.startswith("symgd")]:
        del sys.modules[name]
    sys.modules["symgd"] = None


def check_executor(executor, backend="auto"):
    module = symgd.build(HIMMELBLAU, lr=0.01, stop="step=1e-9", backend=backend)
    there, here = (
        module.minimize_many(STARTS, executor=executor, lr=0.005),
        module.minimize_many(STARTS, lr=0.005),
    )
    np.testing.assert_array_equal(there.x, here.x)
    assert there.message.tolist() == here.message.tolist()
    assert there.success.all()


@pytest.mark.parametrize("backend", ["auto", "numba"])
def test_a_process_pool_without_symgd(backend):
    setup = inspect.getsource(lose_symgd) + "import sys\nlose_symgd()"
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, initializer=exec, initargs=(setup, {})) as pool:
        check_executor(pool, backend)


def test_a_thread_pool_returns_traces():
    with ThreadPoolExecutor(2) as pool:
        many = symgd.build(HIMMELBLAU).minimize_many(STARTS, executor=pool, trace=True)
    assert [trace.x[0].tolist() for trace in many.trace] == STARTS.tolist()


def test_a_local_dask_cluster_without_symgd():
    distributed = pytest.importorskip("distributed")
    setup = inspect.getsource(lose_symgd) + "import sys\nlose_symgd()"
    options = {
        "n_workers": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        client.run(exec, setup, {})
        check_executor(client.get_executor())


def test_numba_code_is_cached_and_never_stale(tmp_path):
    code = "import m; print(m.minimize([0]).x[0], sum(m.descend.stats.cache_hits.values()))"

    def run():
        return subprocess.check_output(
            [sys.executable, "-c", code], cwd=tmp_path, text=True
        ).split()

    options = {"backend": "numba", "lr": 0.5, "stop": "step=1e-9"}
    symgd.generate("(x - 1)^2", output=tmp_path / "m.py", **options)
    assert [run(), run()] == [["1.0", "0"], ["1.0", "1"]]
    symgd.generate("(x - 2)^2", output=tmp_path / "m.py", **options)
    assert run() == ["2.0", "0"]
