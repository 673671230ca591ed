"""Explore's jobs: a formula's runs, its worked gradient, and its module."""

from typing import Any

import numpy as np

from symgd.derive.derivatives import Derivatives
from symgd.driver import make
from symgd.emit.layout import open_sizes
from symgd.emit.options import METHODS
from symgd.emit.render import fill
from symgd.emit.seal import seal, unseal
from symgd.errors import SymgdError
from symgd.formula.graph import Formula
from symgd.pictures import maths
from symgd.pictures.page import drawn
from symgd.pictures.scene import Detail, Scene
from symgd.read import read
from symgd.run.compare import run_all
from symgd.run.entry import Entry
from symgd.run.problem import open_problem
from symgd.run.starts import start_point
from symgd.show.comparison import compared
from symgd.web.choices import MOST_ITERATIONS, Choices, Start, read_choices, takes, unused
from symgd.web.examples import EVERYDAY
from symgd.web.form import Form, Refusal, blaming, whole

DETAIL = Detail(side=181, iterates=1500, patience=0.05)


def explore(form: Form) -> dict[str, Any]:
    """How the formula is read, and then its runs or what stands in their way."""
    formula = _formula(form)
    with blaming("f"):
        reading = {
            "formula": maths.as_read(formula),
            "gradient": maths.gradient(Derivatives(formula)),
            "hints": formula.hints,
            "variables": formula.variables,
            "unused": unused(form, formula),
            "sized": bool(open_sizes(formula)),
        }
    try:
        choices = read_choices(form, formula)
        runs = _runs(choices, formula)
        detail = DETAIL._replace(around=whole(form.get("k", "1"), "k", MOST_ITERATIONS))
        scene = Scene(compared(runs), choices.region, detail)
    except SymgdError as error:
        return {"reading": reading, "error": Refusal.told(error)}
    start = None if choices.methods == ["grid"] else _shortest(runs[0])
    return {
        "reading": reading,
        "scene": drawn(scene),
        "start": start if isinstance(start, dict) else {},
        "command": choices.command(start),
    }


def working(form: Form) -> dict[str, Any]:
    return {"steps": maths.worked(maths.derivative(_formula(form), steps=True))}


def module(form: Form) -> dict[str, Any]:
    """As `symgd generate` writes it, for the run with this number. As a script, it repeats that."""
    formula = _formula(form)
    choices = read_choices(form, formula)
    runs = _runs(choices, formula)
    entry = runs[whole(form.get("run", "1"), "run", len(runs)) - 1]
    options: dict[str, Any] = choices.options | {
        "lr": entry.lr if entry.lr in choices.rates else None
    }
    if options.get("line_search") != entry.problem.plan.line_search:
        options["line_search"] = None
    if not takes(entry.method, stop=options.get("stop")):
        options["stop"] = None
    source = make(choices.text, method=entry.method, size=choices.size, **options).source
    header, main = (
        unseal(source),
        {"formula": formula, "start": entry.start.tolist(), "missing": []},
    )
    assert header
    return {"source": seal(source.split("\n", 3)[3] + fill("main.py.jinja", **main), header.recipe)}


def rehearse() -> None:
    """The first solver of each kind takes longer to make than an answer may, and is then kept."""
    for method in METHODS:
        for formula in EVERYDAY if method == "gd" else EVERYDAY[:2]:
            for rate in ("", "0.1")[: 1 + (method == "gd")]:
                explore({"f": formula, "method": method, "lr": rate, "most": "9"})


def _formula(form: Form) -> Formula:
    if "f" not in form:
        raise Refusal("Type a formula, such as x^2 + y^2.", "f")
    if form["f"].endswith(".py"):  # To the command line, that is a module to execute.
        raise Refusal("The page takes a formula, and not the name of a file.", "f")
    try:
        return read(form["f"], constraints=form.get("subject", ()))
    except SymgdError as error:
        with blaming("f"):
            read(form["f"], constraints=())
        raise Refusal(str(error), "subject") from None


def _start(choices: Choices, formula: Formula) -> Start:
    """What the form leaves blank is as in the default start. A grid has none."""
    given = choices.start
    if not given or choices.methods == ["grid"]:
        return None
    if given.keys() == set(formula.variables):
        return given
    options: dict[str, Any] = {k: choices.options.get(k) for k in ("bounds", "constraints")}
    problem = open_problem(choices.text, size=choices.size, **options)
    usual = start_point(problem).tolist()
    return [
        given.get(place, given.get(place.partition("[")[0], x))
        for place, x in zip(problem.labels(len(usual)), usual, strict=True)
    ]


def _shortest(run: Entry) -> Start:
    """Its start by name, unless the elements of an array differ."""
    parts = {name: {*np.ravel(x).tolist()} for name, x in run.problem.by_name(run.start).items()}
    if any(len(values) != 1 for values in parts.values()):
        return [*map(float, run.start)]
    return {name: value for name, (value,) in parts.items()}


def _runs(choices: Choices, formula: Formula) -> list[Entry]:
    options, start = dict(choices.options), _start(choices, formula)
    lists = choices.methods, choices.rates, options.pop("stop", None)
    return run_all(choices.text, *lists, start, choices.size, False, options, repeats=1)
