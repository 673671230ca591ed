"""The kept module, and the templates that it is made of."""

import ast
import importlib
import pickle
import pkgutil
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import special
from symgd.templates import fit as templates

import symgd
from symgd.emit import solver
from symgd.emit.link import template

X = np.linspace(0.1, 8, 40)
DATA = {"x": X, "y": 3 * np.exp(-0.7 * X) + np.random.default_rng(0).normal(0, 0.02, 40)}
MODEL = "y = a*exp(-b*x)"
PARTS = [each.name for each in pkgutil.iter_modules(templates.__path__)]


def kept(model=MODEL, data=DATA, edit=str, **options):
    names = {}
    exec(edit(symgd.fit(model, data, **options).source), names)
    return SimpleNamespace(**names)


def test_the_templates_run_as_written_and_agree_with_the_module(monkeypatch):
    """As written, every choice is on but the loss, so the model needs all of them."""
    model, data = "log(y) = a*abs(x - m) + b*sin(k*x + f)", {"x": X, "s": 1 + X / 8}
    data["y"] = np.exp(2 * np.abs(X - 3) + np.sin(2 * X + 1) + DATA["y"] / 100)
    module = kept(model, data, params={"k": 2}, bounds={"b": (0, 0.9)}, sigma="s")
    laid_out = vars(module) | {"VARIABLES": module.PARAMETERS, "PARAMS": module.FIXED}
    wanted = {*template("fit/given").definitions, "VARIABLES", "PARAMS", "COLUMNS", "BOUNDS"}
    for part in ("inputs", *(f"fit.{part}" for part in PARTS)):
        for name in wanted & laid_out.keys():
            monkeypatch.setattr(f"symgd.templates.{part}.{name}", laid_out[name], raising=False)
    entry = importlib.import_module("symgd.templates.fit.entry")
    ours = entry.fit(data, params=None, bounds=None, loss_scale=None, search=True, max_iter=500)
    theirs = module.fit(data)
    assert ours.success and ours.message == theirs.message
    assert ours.params == pytest.approx(theirs.params, rel=1e-9)
    assert ours.params == pytest.approx({"a": 2, "b": 0.9, "f": 1, "k": 2, "m": 3}, rel=0.05)
    bands = importlib.import_module("symgd.templates.fit.bands")
    assert bands.predict(data, ours.params) == pytest.approx(module.predict(data, theirs.params))


def test_no_two_templates_of_a_fit_define_one_name():
    shared = ("functions", "formula", "inputs", "result", "limits", "vectors", *solver.CONFIRM)
    theirs = [name for file in (*shared, "choices") for name in template(file).definitions]
    ours = [name for part in PARTS for name in template(f"fit/{part}").definitions]
    assert len({*ours}) == len(ours) and not {*ours} & {*theirs}


@pytest.mark.parametrize(
    ("model", "options", "absent"),
    [
        ("y = a*x + b", {}, "guesses newton_step random loss BOUNDS FIXED sigma"),
        ("y = a*x + b", {"loss": "huber", "sigma": "x"}, "guesses newton_step cauchy soft_l1"),
        ("y = exp(-b*x)*abs(x)", {}, "LINEAR_IN project Survey frequency draw_near PHASES"),
        ("y = a*abs(x - m)", {"sigma": "x", "absolute_sigma": True}, "student Rounded sparse"),
    ],
)
def test_a_module_holds_only_what_it_needs(model, options, absent):
    source = symgd.fit(model, DATA, **options).source
    assert [word for word in absent.split() if word in source] == []
    tree = ast.parse(source)
    used = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and type(n.ctx) is ast.Load}
    defined = {getattr(each, "name", None) for each in tree.body}
    defined |= {each.targets[0].id for each in tree.body if isinstance(each, ast.Assign)}
    assert defined - used == {None, "fit", "fit_many", "predict"} and not used & {"eval", "exec"}


def test_the_model_stands_once_under_its_own_names_so_an_edit_changes_every_result():
    def edit(source):
        assert "def model(height, rate, x):" in source
        edited, count = re.subn(r"np\.exp\(-rate\*x\)", "np.exp(-rate*x)/2", source)
        assert count == 1
        return edited

    before, after = (kept("y = height*exp(-rate*x)", edit=each) for each in (str, edit))
    one, other = before.fit(DATA), after.fit(DATA)
    assert other.success and other.params["height"] == pytest.approx(2 * one.params["height"])
    assert other.stderr["height"] == pytest.approx(2 * one.stderr["height"])
    assert after.predict(DATA, one.params) == pytest.approx(before.predict(DATA, one.params) / 2)


@pytest.mark.parametrize("name", ["model", "random", "rows", "observed", "axis", "t1", "draw_size"])
def test_a_parameter_may_have_a_name_that_the_module_uses(name):
    result = symgd.fit(f"y = a*sin({name}*x)*exp(-k*x)", {"x": X, "y": np.sin(3 * X) / np.exp(X)})
    assert result.params == pytest.approx({"a": 1, name: 3, "k": 1})


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("normcdf", special.ndtr),
        ("lgamma", special.gammaln),
        ("erf", special.erf),
        ("log(cosh", lambda u: np.log(np.cosh(u))),
    ],
)
def test_a_function_that_numpy_lacks_comes_with_the_module(name, function):
    model = f"y = a*{name}(b*x)" + ")" * name.count("(")
    result = symgd.fit(model, {"x": X, "y": 2 * function(0.4 * X)})
    assert result.success and result.params == pytest.approx({"a": 2, "b": 0.4})


def test_its_result_is_a_dict_too_and_unpickles_anywhere():
    result = kept().fit(DATA)
    assert result["params"] is result.params and "rss" in repr(result)
    reader = "import pickle, sys; print(pickle.load(sys.stdin.buffer).reason)"
    done = subprocess.run(
        [sys.executable, "-c", reader], input=pickle.dumps(result), capture_output=True
    )
    assert done.stdout.strip() == b"converged"


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (MODEL, np.rec.fromarrays([X, DATA["y"]], names="x,y")),
        (MODEL, pd.DataFrame({" x": X, "y ": DATA["y"]})),
        (MODEL, {"x": [*map(str, X)], "y": pd.array(DATA["y"], "Float64")}),
        ("`1` = a*exp(-b*`0`)", pd.DataFrame(np.c_[X, DATA["y"]])),
        ("y = a*exp(-b*`time since start`)", {"time since start": X, "y": DATA["y"]}),
    ],
)
def test_it_takes_whatever_table_symgd_takes(model, data):
    module, plain = kept(model, data), symgd.fit(MODEL, DATA)
    assert module.fit(data).params == pytest.approx(plain.params)
    assert module.predict(data, plain.params) == pytest.approx(plain.predict(DATA))


def test_a_masked_number_is_not_fitted_or_predicted():
    module, masked = kept(), np.ma.masked_equal(np.r_[X[:-1], -999], -999)
    with pytest.raises(ValueError, match="x is missing or infinite at index 39"):
        module.fit(DATA | {"x": masked})
    assert np.isnan(module.predict({"x": masked}, {"a": 1, "b": 0})).tolist() == [0] * 39 + [1]
    with pytest.raises(symgd.SymgdError, match="row 40 .*sigma is missing"):
        symgd.fit(MODEL, DATA, sigma=masked)


@pytest.mark.parametrize("x", [pd.to_timedelta(X, "s"), np.arange(40).astype("M8[D]"), X + 1j])
def test_a_duration_a_date_or_a_complex_number_is_refused(x):
    module = kept()
    with pytest.raises(ValueError, match="'x' to an array of real numbers"):
        module.fit(DATA | {"x": x})
    with pytest.raises(ValueError, match="'x' to an array of real numbers"):
        module.predict({"x": x}, {"a": 1, "b": 1})


def test_predict_keeps_the_shape_of_its_input():
    module, params = kept(), {"a": 2, "b": 0}
    assert module.predict({"x": np.ones((2, 3))}, params).tolist() == [[2] * 3] * 2
    assert np.ndim(module.predict({"x": 1}, params)) == 0


def test_the_keywords_change_what_was_chosen():
    module = kept(MODEL + " + c", params={"c": 0}, bounds={"b": (1, 2)}, loss="huber")
    result = module.fit(DATA, params={"c": 0.01}, bounds={"b": (0, 0.5)}, loss_scale=3)
    assert (result.params["b"], result.params["c"], result.loss_scale) == (0.5, 0.01, 3)
    with pytest.raises(ValueError, match="start must be finite numbers for a, b"):
        module.fit(DATA, {"q": 1})


def test_fits_that_differ_in_one_option_do_not_share_a_module():
    for c in (0, 1, 0):
        assert symgd.fit("y = a*x + c", DATA, params={"c": c}).predict({"x": [0]}) == c


def test_a_result_and_a_module_of_the_first_release_still_work(tmp_path):
    result = pickle.loads((Path(__file__).parents[1] / "stored" / "fit1.pickle").read_bytes())
    assert result.predict({"x": [10]}) == pytest.approx(2.12 * 10 + 0.92)
    assert "Converged." in str(result) and result.plot().axes
    path = result.save(tmp_path / "kept.py")
    assert symgd.fit(MODEL, DATA).save(path) == path
