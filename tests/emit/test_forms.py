"""The templates, run as they are written, against each form that they are lowered to."""

import importlib
import inspect
import pkgutil
import random
import textwrap
from collections import defaultdict
from types import SimpleNamespace

import numpy as np
import pytest
import symgd.templates
from symgd.templates import loop, minimize, schedules
from symgd.templates.choices import by_name

from symgd.derive.traits import Traits
from symgd.driver import make
from symgd.emit import choices, module, options, solver
from symgd.emit.link import template, template_of
from symgd.emit.load import from_source
from symgd.emit.passes.syntax import TemplateError

TEMPLATES = [
    importlib.import_module(each.name)
    for each in pkgutil.walk_packages(symgd.templates.__path__, "symgd.templates.")
]
WAVY = "(x - 1)^2 + 3*(y + x/2)^2 + sin(x*y)/2"
BOWL = "(x - 1)^2 + 3*(y + x/2)^2"
FOUR = "(w - a)^2 + 2*(x + w/2)^2 + (y - x)^2 + sqrt(1 + (z - y)^2)"
BOX = {"x": (-3, 0.5), "y": (-0.2, 3)}
FORMS = {
    "arrays": {"backend": "numpy"},
    "floats": {},
    "inline": {"inline": True},
    "numba floats": {"backend": "numba", "inline": True},
    "numba fused": {"backend": "numba"},
}


def lowered(form, formula, compile=False, **chosen):
    """Compiling takes seconds, so numba's forms are run by Python unless it is asked for."""
    with pytest.MonkeyPatch.context() as patch:
        if form == "numba fused":
            patch.setattr(choices, "MOST_FLOATS", 0)
        source = make(formula, **FORMS[form], **chosen).source
    if compile:
        return from_source(source)
    scope = {"numba": SimpleNamespace(njit=lambda function, **_: function)}
    exec(source.replace("\nimport numba\n", "\n"), scope)
    return SimpleNamespace(**scope)


def as_written(patch, formula, start, method=None, /, **chosen):
    """The templates' own `minimize`, with their constants set and the loop's slots filled."""
    derived, plan, source = make(formula, backend="numpy", **chosen)
    made, [name] = from_source(source), plan.rules
    flags = choices.choose(Traits(derived), plan, derived.formula).flags
    method = method or importlib.import_module(f"symgd.templates.methods.{plan.name}")
    rule = method
    if name != "none" and (name != "auto" or "AUTO" in flags):
        rule = importlib.import_module(f"symgd.templates.stops.{name.replace('-', '_')}")

    def absent(*kept, **names):
        return ()

    def printed(function):
        return lambda x, *inputs, batch=None: getattr(made, function)(x)

    values = {key: getattr(made, key, {}) for key in ("VARIABLES", "BOUNDS", "EDGES", "MOVES")}
    values |= {key: printed(key) for key in ("objective", "gradient", "hessian", "side")}
    values |= {"RULE": name, "SUCCESSES": (name,), "ENDINGS": defaultdict(str)}
    values["OUT_OF_ITERATIONS"] = "none" if name == "none" else "max-iter"
    for each in TEMPLATES:
        for key, value in vars(each).items():
            if type(value) is bool or key in values:
                patch.setattr(each, key, values.get(key, key in flags))
    slots = dict.fromkeys(("prepare", "update", "search"), method)
    for slot, owner in (
        slots | dict.fromkeys(("open_tally", "tally", "met", "measure"), rule)
    ).items():
        patch.setattr(loop, slot, by_name(part) if (part := getattr(owner, slot, None)) else absent)
    patch.setattr(loop, "met_at_start", loop.met)
    if plan.schedule:
        schedule = {"step": "stepped"}.get(plan.schedule, plan.schedule.replace("-", "_"))
        patch.setattr(loop, "schedule", by_name(getattr(schedules, schedule)))
    return minimize.minimize(start, **{"lr": None, "auto_tol": 1e-8} | plan.settings)


def assert_alike(found, expected, form=""):
    assert (found.reason, found.nit, found.nfev) == (
        expected.reason,
        expected.nit,
        expected.nfev,
    ), form
    for field in ("x", "fun", "jac"):
        np.testing.assert_allclose(found[field], expected[field], 1e-9, 1e-11, err_msg=form)


def start_for(seed, count=2):
    return np.random.default_rng(list(repr(seed).encode())).uniform(-2, 2, count)


CASES = [
    (WAVY, {"lr": 0.05, "stop": "step=0.01"}),
    (WAVY, {"lr": 0.05, "stop": "gradient=0.3", "bounds": BOX, "schedule": "cosine"}),
    (WAVY, {"method": "momentum", "lr": 0.05, "stop": "patience=2", "schedule": "exponential"}),
    (WAVY, {"method": "nesterov", "lr": 0.02, "stop": "change=0.01", "schedule": "inverse-time"}),
    (WAVY, {"method": "adagrad", "lr": 0.5, "stop": "relative-step=0.02", "bounds": BOX}),
    (WAVY, {"method": "rmsprop", "lr": 0.05, "stop": "time=1e6", "schedule": "step", "period": 7}),
    (f"-({WAVY})", {"method": "adam", "lr": 0.2, "stop": "target=-0.5", "maximize": True}),
    (WAVY, {"stop": "relative-change=1e-4"}),
    (BOWL, {"stop": "step=1e-3"}),
    (WAVY, {"line_search": "armijo", "stop": "none", "max_iter": 8, "bounds": BOX}),
    (WAVY, {"method": "lbfgs", "stop": "gradient=1e-4", "memory": 2}),
    (f"{WAVY} + 1/(x + 2.5)", {"method": "lbfgs", "stop": "gradient=1e-4", "bounds": BOX}),
    (WAVY, {"method": "newton", "stop": "gradient=1e-4", "bounds": BOX}),
    (WAVY, {"line_search": "exact", "stop": "none", "max_iter": 3, "bounds": BOX}),
    (WAVY, {"method": "cg", "stop": "gradient=1e-2"}),
    (WAVY, {"method": "bfgs", "stop": "gradient=1e-4", "bounds": BOX}),
    (WAVY, {"method": "newton", "line_search": "none", "stop": "none", "max_iter": 3}),
    (WAVY, {"method": "neighbors", "lr": 0.3, "neighborhood": "all"}),
    (WAVY, {"method": "grid", "points": 9, "bounds": BOX}),
]


def test_the_cases_cover_every_method_rule_and_schedule():
    plans = [options.plan(**chosen) for _, chosen in CASES]
    assert {each.name for each in plans} == {*options.METHODS, *options.VARIANTS}
    assert {rule for each in plans for rule in each.rules} == {*options.RULES}
    assert {each.schedule for each in plans} == {None, *options.SCHEDULES}


@pytest.mark.parametrize(("formula", "chosen"), CASES, ids=lambda v: str(v)[:60])
def test_each_form_takes_the_steps_that_are_written(monkeypatch, formula, chosen):
    chosen, start = {"max_iter": 40} | chosen, start_for(chosen)
    forms = {form: lowered(form, formula, **chosen) for form in FORMS}
    expected = as_written(monkeypatch, formula, start, **chosen)
    assert expected.nit
    for form, made in forms.items():
        assert_alike(made.minimize(start), expected, form)


@pytest.mark.parametrize(
    ("formula", "chosen"), [(BOWL, {}), (WAVY, {"method": "lbfgs", "bounds": BOX})]
)
def test_each_form_confirms_the_minimum_as_written(monkeypatch, formula, chosen):
    forms = {form: lowered(form, formula, **chosen) for form in FORMS}
    expected = as_written(monkeypatch, formula, start := start_for(formula), **chosen)
    assert expected.reason == "auto"
    for form, made in forms.items():
        found = made.minimize(start)
        assert (found.reason, found.distance < 1e-7) == ("auto", True), form
        np.testing.assert_allclose(found.x, expected.x, atol=1e-7, err_msg=form)


@pytest.mark.parametrize("bounds", [{}, BOX])
def test_newtons_step_in_floats_is_the_one_that_is_written(monkeypatch, bounds):
    from symgd.templates.confirm import curvature

    made = lowered("inline", WAVY, bounds=bounds)
    bottom = as_written(monkeypatch, WAVY, [0.3, 0.4], bounds=bounds).x
    low, high = np.array([bounds.get(name, (-np.inf, np.inf)) for name in "xy"]).T
    lengths = []
    for off in np.random.default_rng(0).normal(size=(12, 2)) * np.logspace(-8, -1, 12)[:, None]:
        x = (bottom + off * (low < bottom) * (bottom < high)).clip(low, high)
        given = {"x": x, "g": made.gradient(x), "start": x + 1, "auto_tol": 1e-5}
        given |= {"box": (low, high), "inputs": ()}
        lengths.append(curvature.distance_in_bowl(**given))
        wanted = inspect.signature(made.distance_in_bowl).parameters
        found = made.distance_in_bowl(*(np.array(given[name]).tolist() for name in wanted))
        np.testing.assert_allclose(found, lengths[-1], 1e-4, 1e-14)
    assert bounds or 0 < np.isnan(lengths).sum() < len(lengths)


@pytest.mark.parametrize(
    "name", [name for name, row in options.METHODS.items() if not row.searches]
)
def test_the_plain_form_takes_the_steps_that_are_written(monkeypatch, name):
    chosen = {"method": name, "lr": 0.05, "stop": "step=0.01", "max_iter": 40, "bounds": BOX}
    found = lowered("arrays", WAVY, plain=True, **chosen).minimize(start := start_for(name))
    expected = as_written(monkeypatch, WAVY, start, **chosen)
    assert found.nit == expected.nit
    np.testing.assert_allclose(found.x, expected.x, 1e-9)


METHOD = '''"""a trial

x <- x - step
"""
import math
import numpy as np
from symgd.templates.choices import Vector
from symgd.templates.vectors import norm
{more}

def prepare(x: Vector) -> tuple[Vector, Vector, float]:
    {m} = np.zeros_like(x)
    {v} = x
    {t} = 1.0
    return {m}, {v}, {t}

def update({m}: Vector, {v}: Vector, {t}: float, x: Vector, g: Vector, nit: int, lr: float):
{body}
'''
TRIAL = {"method": "trial", "params": {"a": 0.5}, "stop": "none", "max_iter": 6}
START = [0.7, -1.3, 0.4, 1.9]


@pytest.fixture
def install(monkeypatch):
    """Make a method called trial, which keeps m, v and t, from the body of its `update`."""
    monkeypatch.setitem(options.METHODS, "trial", options.Method({"lr": 0.1}))
    monkeypatch.setattr(module, "linked", lambda what, *given: _linked(what, given))

    def install(body, more="", m="m", v="v", t="t"):
        body += f"\nreturn step, {m}, {v}, {t}" * ("return" not in body)
        text = METHOD.format(body=textwrap.indent(body, "    "), more=more, m=m, v=v, t=t)
        own = template_of(
            text.replace("from symgd.templates", "from ."), "templates/methods/trial.py"
        )
        monkeypatch.setattr(solver, "template", lambda f: own if "trial" in f else template(f))
        exec(text, scope := {})
        return SimpleNamespace(**scope)

    return install


def _linked(what, given):
    return getattr(solver, what)(*given)


def by_hand(method, gradient):
    x = np.array(START)
    kept = method.prepare(x)
    for nit in range(1, TRIAL["max_iter"] + 1):
        step, *kept = method.update(*kept, x, gradient(x), nit, 0.1)
        x = x - step
    return x


CLIPPED = "step = lr*np.clip(g, -1.0, 1.0)"
SCALAR_S = "s = 1.0/(1.0 + norm(g))\nstep = lr*s*g"
JUST_UPDATED = "m = 0.5*m + g\nt = 1.0/(1.0 + m @ m)\nv = t*m + v/norm(m + v)\nstep = lr*t*v"
SWAP = "m, v = v - g, m\nstep = lr*(m + 2.0*v)"
NAMES = "order reach low x0 g0 p0 k factor params rate last state max batch settings kept free"
TRANSLATED = {
    "clipped": CLIPPED,
    "a scalar named s": SCALAR_S,
    "a scalar of a vector just updated": JUST_UPDATED,
    "a swap": SWAP,
    "an alias": "old = m\nm = m + g\nstep = lr*(m - 0.5*old)",
    "results by other names": "s = lr*g + m\nnew = s/2.0\nreturn s, new, m, t + 1.0",
    "one expression": "return lr*g + 0.1*m, m + v, 2*v, t",
    "its own x and g": "g = abs(g)*np.sign(g)/len(g)\nx = x*g\nstep = lr*(x + g)",
    "a mask": "up = g > m\nm = g\nstep = lr*np.where(~up, g, 2.0*g)*float(np.sum(~up | (x > 0.0)))",
    "a guarded scalar": "t = t - 1.0\nstep = lr*g*(math.log(t) if t > 0.0 else 1.0)",
    "a branch that is not needed": "if nit > 2:\n    idle = g\nelse:\n    m = g\nstep = lr*(g + m)",
    "the loop's names": "\n".join(
        [
            f"{name} = t + {k}.0\nt = min({name}, 99.0, 98.0)/2.0"
            for k, name in enumerate(NAMES.split())
        ]
        + ["step = lr*np.maximum(g, -1.0)*np.max(x)/t"]
    ),
}


@pytest.mark.parametrize("body", TRANSLATED.values(), ids=TRANSLATED)
def test_a_new_method_is_translated_rightly(install, body):
    method = install(body)
    for form in FORMS:
        made = lowered(form, FOUR, **TRIAL)
        expected = by_hand(method, made.gradient)
        np.testing.assert_allclose(made.minimize(START).x, expected, 1e-10, err_msg=form)


@pytest.mark.parametrize("form", ["numba floats", "numba fused"])
def test_numba_compiles_it_to_the_same(install, form):
    pytest.importorskip("numba")
    parts = (CLIPPED, SCALAR_S, JUST_UPDATED, SWAP, TRANSLATED["a mask"])
    body = "".join(f"{part}\nm = m + step\n" for part in parts)
    method, made = install(body), lowered(form, FOUR, compile=True, **TRIAL)
    np.testing.assert_allclose(made.minimize(START).x, by_hand(method, made.gradient), 1e-9)


@pytest.mark.parametrize(
    ("form", "body", "given", "words"),
    [
        ("floats", "old = m\nm += g\nstep = m - old", {}, "trial.py:19: cannot change a vector in"),
        ("numba fused", "m[0] = 1.0\nstep = m", {}, "trial.py:18: cannot change a vector in"),
        ("floats", "step = lr*np.cumsum(g)", {}, r"trial.py:18: .*np.cumsum\(g\)"),
        ("arrays", "step = previous = g", {"m": "previous"}, "trial.py:11: previous is taken"),
        ("arrays", "step = g/min(order, 2.0, 3.0)", {"t": "order"}, "trial.py:17: .* loop's order"),
        ("arrays", "step = g/STRETCH", {"more": "STRETCH = 2.0"}, "trial.py:9: .* STRETCH too"),
    ],
)
def test_what_cannot_be_translated_is_refused_at_its_line(install, form, body, given, words):
    install(body, **given)
    with pytest.raises(TemplateError, match=words):
        lowered(form, FOUR, **TRIAL)


def test_a_scalar_that_is_prepared_from_vectors_is_the_same_in_every_form(install, monkeypatch):
    text = """'''a trial'''
from ..choices import Vector
from ..vectors import norm
def prepare(g: Vector) -> tuple[float]:
    size = norm(2 * g)
    return (size,)
def update(size: float, g: Vector) -> tuple[Vector, float]:
    return g / size, size
"""
    own = template_of(text, "templates/methods/trial.py")
    monkeypatch.setattr(solver, "template", lambda file: own if "trial" in file else template(file))
    for form in FORMS:
        found = lowered(form, FOUR, **TRIAL | {"max_iter": 1}).minimize(START)
        assert np.linalg.norm(found.x - START) == pytest.approx(0.5), form


def random_body(draw):
    """A few statements, in which any variable may have one of the loop's names."""
    spare = draw.sample([*NAMES.replace(" max", "").split(), "s", "f", "moved", "trial", "m0"], 4)
    vectors, scalars = ["m", "v", "x", "g", *spare[:2]], ["t", *spare[2:]]
    forms = {
        "V": [
            *("V + V", "V - S*V", "-V", "(V)*(V)", "(V)/(1.0 + np.abs(V))", "np.tanh(V)"),
            *("np.clip(V, -1.0, 1.0)", "np.maximum(V, S)", "np.where(V > 0.3, V, S)"),
            *("np.sqrt(abs(V) + 1.0)", "(V if nit % 2 else V)", "(V)**2", "np.zeros_like(V)"),
        ],
        "S": ["norm(V)", "(V) @ (V)", "np.max(V)", "np.sum(V)", "min(S, 0.7)", "S - (S)", "lr"],
    }

    def some(kind, depth=2):
        if not depth or draw.random() < 0.35:
            return draw.choice(vectors if kind == "V" else scalars)
        return filled(draw.choice(forms[kind]), depth - 1)

    def filled(form, depth=2):
        return "".join(some(each, depth) if each in forms else each for each in form)

    def statement():
        (a, b), (c, d) = draw.sample(vectors, 2), draw.sample(scalars, 2)
        simple = [f"{a} = V", f"{a} = V", f"{c} = S", f"{c} -= S", f"{a}, {b} = {b}, {a}"]
        simple += [f"{a}, {c}, {b} = V, S, V", f"{c}, {d} = S, {c}", f"{a} = {b}"]
        if draw.random() < 0.8:
            return filled(draw.choice(simple))
        head = draw.choice(["if nit > 3:", "if np.any(V > 0.3):", "for _ in range(2):"])
        tail = f"\nelse:\n    {draw.choice(simple)}" * draw.randrange(2)
        return filled(f"{head}\n    {draw.choice(simple)}{tail}")

    lines = [f"{spare[0]} = g", f"{spare[1]} = x - g", f"{spare[2]}, {spare[3]} = lr, t"]
    lines += [statement() for _ in range(draw.randint(2, 6))]
    return "\n".join(
        [*lines, filled("return lr*np.tanh(V), np.tanh(V), v/(1.0 + abs(v)), math.tanh(S)")]
    )


@pytest.mark.parametrize("seed", range(8))
def test_random_methods_are_translated_rightly_or_refused(install, seed):
    method, translated = install(body := random_body(random.Random(seed))), 0
    for form in FORMS:
        try:
            made = lowered(form, FOUR, **TRIAL)
        except TemplateError as error:
            assert "under an `if` of its own" in str(error), body
            continue
        with np.errstate(all="ignore"):
            found, expected = made.minimize(START).x, by_hand(method, made.gradient)
        np.testing.assert_allclose(found, expected, 1e-7, 1e-9, err_msg=f"{form}\n{body}")
        translated += 1
    assert translated
