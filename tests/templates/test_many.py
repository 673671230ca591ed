"""Many starts at once, and params for each, give what single runs give."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from symgd.templates import vectors

import symgd

WAVY = "(x - a)^2 + 2*(y + x/2)^2 + sin(x*y)/2"
BOX = {"x": (0.2, 1.5), "y": (None, -0.6)}
STARTS = np.random.default_rng(0).uniform(-2, 2, (100, 2))
EACH = np.linspace(0.5, 1.5, len(STARTS))


def assert_as_single_runs(module, starts, each, **keywords):
    many = module.minimize_many(starts, params={"a": each}, **keywords)
    for row, (start, a) in enumerate(zip(starts, np.broadcast_to(each, len(starts)), strict=True)):
        one = module.minimize(start, params={"a": a}, **keywords)
        assert many.keys() == one.keys()
        for name in ("nit", "nfev", "success", "reason"):
            assert many[name][row] == one[name], (row, name)
        for name in ("x", "fun", "jac"):
            np.testing.assert_allclose(many[name][row], one[name], 1e-9, 1e-12, err_msg=name)
        assert many.message[row].partition("about")[0] == one.message.partition("about")[0]
    return many


@pytest.mark.parametrize("each", [0.7, EACH], ids=["shared", "own"])
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        (WAVY, {"lr": 0.05, "stop": "step=1e-6"}),
        (WAVY, {"lr": 0.05}),
        (WAVY, {"lr": 0.05, "bounds": BOX}),
        (WAVY, {"lr": 0.05, "stop": "gradient=2", "bounds": BOX, "schedule": "cosine"}),
        (WAVY, {"lr": 0.05, "stop": "gradient=1e-3 and step=1e-4 or change=1e-9"}),
        (WAVY, {"method": "momentum", "lr": 0.05, "stop": "patience=9", "schedule": "exponential"}),
        (WAVY, {"method": "nesterov", "lr": 0.02, "stop": "relative-change=1e-7"}),
        (WAVY, {"method": "adagrad", "lr": 0.5, "stop": "relative-step=1e-4", "max_iter": 70}),
        (WAVY, {"method": "rmsprop", "stop": "none", "schedule": "step", "max_iter": 128}),
        (f"-({WAVY})", {"method": "adam", "lr": 0.1, "stop": "target=-0.1", "maximize": True}),
        ("x^4 + a*y^2", {"lr": 0.3, "stop": "step=1e-3"}),  # Some diverge.
        ("x - a*log(x) + sqrt(a*y + 1) + y^2", {"lr": 0.4, "stop": "step=1e-6"}),
        ("a*x + 0*y", {"lr": 1e-170, "stop": "step=1e-180", "max_iter": 3}),
        ("|x - a| + max(y, -y/2) + where(a > 1, x, y)/9", {"lr": 0.01, "stop": "change=1e-3"}),
    ],
    ids=str,
)
def test_runs_abreast_end_as_single_runs_do(formula, options, each):
    module = symgd.build(formula, params={"a": 1}, **{"max_iter": 500} | options)
    assert module.descend_abreast
    assert_as_single_runs(module, STARTS, each)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "adam", "lr": 0.1, "stop": "patience=5 or gradient=1", "bounds": BOX},
        {"lr": 0.3, "max_iter": 30, "schedule": "cosine", "stop": "step=1e-3"},
    ],
    ids=str,
)
def test_compiled_runs_in_lanes_end_as_single_runs_do(monkeypatch, options):
    pytest.importorskip("numba")
    monkeypatch.setattr("os.cpu_count", lambda: 1)  # So that a part fills more than its lanes.
    module = symgd.build(f"{WAVY} + x^4/9", params={"a": 1}, backend="numba", **options)
    assert module.coast
    assert_as_single_runs(module, np.r_[STARTS, 9 * STARTS], np.r_[EACH, EACH])


@pytest.mark.parametrize("size", [0.0, 5e-324, 1e-200, 1e-151, 3.0, 1e200, np.inf])
def test_a_compiled_length_holds_over_the_whole_range(monkeypatch, size):
    for name in ("COMPILED", "FLOATS"):
        monkeypatch.setattr(vectors, name, True)
    assert vectors.norm((3 * size, -4 * size)) == pytest.approx(5 * size, rel=1e-15, abs=0)


def test_few_runs_are_repeated_alone_and_blocks_keep_their_order(monkeypatch):
    module = symgd.build("(x - a)^2 + y^2", params={"a": 0}, lr=0.1, stop="step=1e-9")
    single, alone = module.minimize, []
    monkeypatch.setattr(module, "minimize", lambda *a, **k: alone.append(a) or single(*a, **k))
    many = module.minimize_many([5, 5], params={"a": (a := np.linspace(-3, 3, 30_001))})
    np.testing.assert_allclose(many.x, np.c_[a, 0 * a], atol=1e-8)
    assert many.success.all() and len(alone) < 100


def test_a_saddle_is_no_success_among_many():
    module = symgd.build("x^2 + (y^2 - a)^2", params={"a": 1}, lr=0.02, max_iter=3000)
    many = assert_as_single_runs(module, STARTS * [1, 0], 1.0)
    assert not many.success.any()


def test_late_fields_are_there_for_whoever_lists_them():
    many = symgd.build("x^2 + y^2", lr=0.1, stop="step=1e-6").minimize_many(STARTS)
    assert "message" in many and len(dict(many)) == len(many) and "message" in repr(many)
    assert pickle.loads(pickle.dumps(many)).point[7] == dict(zip("xy", many.x[7], strict=True))
    assert many.get("nothing") is None


@pytest.mark.parametrize("options", [{}, {"inline": False}, {"backend": "numba", "lr": 0.1}])
def test_each_start_may_have_its_own_params(options):
    pytest.importorskip(options.get("backend", "numpy"))
    module = symgd.build("(x - a)^2 + (y - a*b)^2", params={"a": 0, "b": 2}, **options)
    best = np.c_[EACH, 2 * EACH]
    for params in ({"a": EACH}, {"a": EACH.tolist(), "b": 2}, [{"a": a} for a in EACH]):
        for starts in (STARTS, [1, 1]):
            np.testing.assert_allclose(module.minimize_many(starts, params=params).x, best, 1e-6)
    traced = module.minimize_many(STARTS[:3], params={"a": EACH[:3]}, trace=True)
    np.testing.assert_allclose(traced.x, best[:3], 1e-6)


def test_an_array_has_a_row_for_each_start_here_and_on_workers():
    module = symgd.build("norm(A@x - b)^2", params={"A": np.diag([1.0, 2]), "b": [0, 0]})
    given = {"params": {"b": STARTS[:2]}}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        there = module.minimize_many([0, 0], executor=pool, **given)
    for many in (there, module.minimize_many([0, 0], **given)):
        np.testing.assert_allclose(many.x, STARTS[:2] / [1, 2], 1e-6)


def test_each_constrained_run_may_have_its_own_params():
    module = symgd.build("x^2 + y^2 subject to x + y = c", params={"c": 1})
    many = module.minimize_many([0, 0], params={"c": [2, 4]})
    np.testing.assert_allclose(many.x, [[1, 1], [2, 2]], 1e-6)


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"a": [1, 2]}, "100 starts, but params for 2"),
        ({"a": []}, "params for 0"),
        ({"a": EACH, "b": [1, 2]}, "a, b may have one extra axis"),
        ({"c": EACH}, "a, b, and no others"),
        ({"a": [*EACH[1:], np.nan]}, "finite"),
        ({"a": STARTS}, "a may have one extra axis"),
    ],
)
def test_params_that_do_not_fit_are_refused(params, words):
    module = symgd.build("(x - a)^2 + b*y^2", params={"a": 0, "b": 2}, lr=0.1)
    with pytest.raises(ValueError, match=words):
        module.minimize_many(STARTS, params=params)
