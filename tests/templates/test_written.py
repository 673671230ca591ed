"""The module that `generate` writes: short, to be read and edited, and right in every form."""

import ast
import importlib
import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import symgd
from symgd.driver import make

BOWL = "x0**2+x1**2"
HIMMELBLAU = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2"
TUTORIAL = {"lr": 0.03, "stop": "step=1e-6"}
BACKENDS = ["auto", "numpy", "numba"]


@pytest.fixture
def written(tmp_path):
    """Write a module, apply any edits to its text, and run it."""

    def write(formula, edits=(), **options):
        path = symgd.generate(formula, tmp_path / "m.py", force=True, **options)
        text = path.read_text(encoding="utf-8")
        for old, new in edits:
            assert text.count(old) == 1, old
            text = text.replace(old, new)
        path.write_text(text, encoding="utf-8")
        return load(path)

    return write


def load(path):
    spec = importlib.util.spec_from_file_location("m", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def python(folder, *words):
    return subprocess.check_output([sys.executable, *words], cwd=folder, text=True)


@pytest.mark.parametrize(
    ("formula", "options", "most"),
    [
        (BOWL, TUTORIAL | {"plain": True}, 40),
        (BOWL, TUTORIAL, 130),
        (BOWL, {}, 170),
        (HIMMELBLAU, {}, 300),
    ],
)
def test_it_is_short_and_runs_no_text(formula, options, most):
    source = make(formula, script=True, **options).source
    assert len(source.splitlines()) <= most
    assert max(map(len, source.splitlines()[3:])) <= 100
    nodes = [*ast.walk(ast.parse(source))]
    assert not {each.id for each in nodes if isinstance(each, ast.Name)} & {"eval", "exec"}
    lines = [each.lineno for each in nodes if isinstance(each, ast.stmt)]
    assert len(lines) == len({*lines})


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("options", [{}, TUTORIAL, {"method": "lbfgs"}], ids=str)
def test_an_edit_changes_every_result(written, options, backend):
    square = "x0*x0" if backend == "numba" else "x0**2"
    edits = [
        (f"return {square}", "return (x0 - 3)**2"),
        ("2.0*x0" if backend == "numba" else "2*x0", "2*(x0 - 3)"),
    ]
    module = written(BOWL, edits, backend=backend, **options)
    result = module.minimize([1, 1])
    assert result.success
    np.testing.assert_allclose([*result.x, result.fun], [3, 0, 0], atol=1e-4)
    np.testing.assert_allclose(module.minimize_many([[1, 1], [5, 2]]).x, [[3, 0]] * 2, atol=1e-4)


def test_an_edit_that_leaves_no_minimum_is_no_success(written):
    module = written(BOWL, [("+ x1**2", "- x1**2"), ("2*x1", "-2*x1")])
    assert not module.minimize([1, 0]).success
    assert not module.minimize([1, 1]).success


def test_the_verdict_is_on_the_edited_formula(cli):
    cli("generate", BOWL, "-o", "m.py", "--lr", 0.1, "--stop", "step=1e-9")
    text = Path("m.py").read_text(encoding="utf-8")
    edited = text.replace("+ x1**2", "- x1**2").replace("2*x1", "-2*x1")
    Path("m.py").write_text(edited, encoding="utf-8")
    assert cli("run", "m.py", "--start", "1,0", "--json").json["verdict"] == "saddle"


def test_a_copy_of_the_formula_is_owned_up_to():
    assert "Edit it freely" in make(BOWL).source
    for source in make(BOWL, inline=True).source, make("|x - 1|", backend="numba").source:
        assert "Edit it freely" not in source and "own copy" in source


@pytest.mark.parametrize("formula", [BOWL, HIMMELBLAU, "x - log(x)", "sum((x - 1)^2)"])
def test_it_runs_as_a_script(formula, tmp_path):
    symgd.generate(formula, tmp_path / "objective.py")
    assert "success: True" in python(tmp_path, "objective.py")


def test_plain_gives_the_tutorials_figures(written):
    result = written(BOWL, plain=True, **TUTORIAL).minimize([100, 100])
    assert result.nit == 259
    np.testing.assert_allclose(result.x, 1.09676626e-05, rtol=1e-8)


@pytest.mark.parametrize("method", ["gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"])
@pytest.mark.parametrize("stop", ["step=1e-4", "gradient=0.1", "change=1e-6"])
def test_plain_takes_the_same_steps_as_the_full_module(written, method, stop):
    options = {"method": method, "lr": 0.002, "stop": stop, "max_iter": 3000}
    plain = written(HIMMELBLAU, plain=True, **options).minimize([2.9, 2.1])
    full = symgd.build(HIMMELBLAU, **options).minimize([2.9, 2.1])
    assert (plain.nit, plain.success) == (full.nit, full.success)
    np.testing.assert_allclose(plain.x, full.x, rtol=1e-9)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    "options", [{}, {"method": "newton"}, {"lr": 0.05, "stop": "gradient=1e-9"}], ids=str
)
def test_parameters_data_and_bounds_reach_a_written_loop(written, options, backend):
    data = {"y": [1.0, 2.0, 6.0]}
    inputs = {"params": {"a": 1}, "bounds": {"v": (4, None)}, "data": data}
    module = written("mean((m - a*y)^2) + v - log(v)", backend=backend, **inputs, **options)
    result = module.minimize({"v": 9, "m": 0}, data=data, params={"a": 2})
    assert result.success
    assert result.point == pytest.approx({"m": 6, "v": 4})


def test_floats_that_would_raise_give_what_numpy_does(written):
    module = written("exp(x) - sqrt(x) + where(y > 0, y^2.5, -y) + (y - 2)^2")
    assert module.minimize([-1, 1]).reason == "undefined"
    result = module.minimize([600, 50])
    assert result.success
    np.testing.assert_allclose(module.gradient(result.x), 0, atol=1e-6)


def test_a_result_is_a_dict_and_names_its_point():
    module = symgd.build("sum((w[i] - i)^2 for i in range(n)) + (b - 7)^2")
    result = module.minimize({"w": [0, 0, 0], "b": 0})
    assert dict(result)["nit"] == result.nit and result.get("nothing") is None
    assert result.point["b"] == pytest.approx(7)
    np.testing.assert_allclose(result.point["w"], [0, 1, 2], atol=1e-7)
    assert module.minimize(result.point).success
    with pytest.raises(ValueError, match="start"):
        module.minimize({"w": [0, 0, 0]})


def test_a_callback_gets_the_result_only_if_that_is_its_one_parameter():
    module, seen = symgd.build(BOWL, **TUTORIAL), []

    class Falsy(list):
        def __call__(self, xk):
            self.append(xk)

    module.minimize(
        [1, 1], max_iter=1, callback=lambda xk, intermediate_result=None: seen.append(xk)
    )
    module.minimize(
        [1, 1],
        max_iter=1,
        callback=lambda *, intermediate_result: seen.append(intermediate_result.x),
    )
    module.minimize([1, 1], max_iter=1, callback=(falsy := Falsy()))
    assert [each.tolist() for each in seen + falsy] == [[0.94, 0.94]] * 3


def test_workers_import_a_written_module(tmp_path, monkeypatch):
    symgd.generate(HIMMELBLAU, tmp_path / "for_workers.py")
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("for_workers")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        many = module.minimize_many([[4, 4], [3, 1]], executor=pool)
    np.testing.assert_allclose(many.x, [[3, 2]] * 2)


def test_a_written_module_can_be_sent_by_value(tmp_path, monkeypatch):
    cloudpickle = pytest.importorskip("cloudpickle")
    (folder := tmp_path / "here").mkdir()
    symgd.generate(HIMMELBLAU, folder / "by_value.py")
    monkeypatch.syspath_prepend(folder)
    cloudpickle.register_pickle_by_value(module := importlib.import_module("by_value"))
    (tmp_path / "job").write_bytes(cloudpickle.dumps(module.minimize))
    code = "import pickle; print(pickle.load(open('job', 'rb'))([4, 4]).x.round(6))"
    assert python(tmp_path, "-c", code) == "[3. 2.]\n"


def test_numba_caches_a_module_under_any_name(tmp_path):
    path = symgd.generate("(x - 1)^2", tmp_path / "package" / "m.py", backend="numba", **TUTORIAL)
    code = "{}; print(minimize([0]).x.round(3))"
    for folder, line in [
        (tmp_path, "from package.m import minimize"),
        (path.parent, "from m import minimize"),
        (tmp_path, "import runpy; minimize = runpy.run_path('package/m.py')['minimize']"),
    ]:
        assert python(folder, "-c", code.format(line)) == "[1.]\n"


@pytest.mark.parametrize(
    "options", [{}, {"line_search": "armijo"}, {"method": "lbfgs"}, {"method": "newton"}], ids=str
)
@pytest.mark.parametrize(
    ("formula", "start", "best"),
    [
        ("(x - 2)^2 + 10(y + 1)^2 + 3", [0, 0], [2, -1]),
        ("(x + 0.1)^2 + (x + 0.2)^2 + (x - 0.3)^2", [0], [0]),
        ("(x - 1)^2 + (x + 1)^2", [1e-9], [0]),
        ("x^2 + 3y^2", [1e-9, 0], [0, 0]),
    ],
)
def test_a_bowl_is_confirmed_where_rounding_blurs_its_bottom(
    written, formula, start, best, options
):
    module = written(formula, **options)
    result = module.minimize(start)
    assert result.success and module.minimize(result.x).success
    np.testing.assert_allclose(result.x, best, atol=1e-7)


def test_run_owns_up_to_an_edit_and_names_the_line_of_its_error(cli):
    cli("generate", BOWL, "-o", "m.py")
    assert not cli("run", "m.py", "--json").json["hints"]
    text = Path("m.py").read_text(encoding="utf-8")
    Path("m.py").write_text(text.replace("+ x1**2", "+ x1**2 + 1"), encoding="utf-8")
    assert "edited" in cli("run", "m.py", "--json").json["hints"][0]
    Path("m.py").write_text(text.replace("+ x1**2", "+ x2**2"), encoding="utf-8")
    line = 1 + text.splitlines().index("    return x0**2 + x1**2")
    outcome = cli("run", "m.py", "--start", "1,1")
    assert outcome.status == 2 and f"m.py, line {line}: NameError" in outcome.err


def test_an_unbounded_run_does_not_report_the_inflection_that_it_passed(cli):
    report = cli("run", "x^3", "--start", "1", "--json").json
    assert report["reason"] == "unbounded" and report["x"][0] < -1e10
