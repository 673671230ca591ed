"""What Explore answers, with no server between."""

import json
import runpy
import shlex
from itertools import pairwise
from pathlib import Path

import pytest

from symgd.errors import SymgdError
from symgd.web.examples import EXAMPLES
from symgd.web.explore import explore, module


def refusal(form):
    try:
        return explore(form)["error"]
    except SymgdError as error:
        return {"message": str(error), "field": error.field}


def endings(name):
    scene = explore(next(each.form for each in EXAMPLES if each.name == name))["scene"]
    return [(path["ending"], path["report"][0]["lines"][0]) for path in scene["paths"]]


def test_the_examples_show_what_their_lessons_say():
    slow, quick, lost = (ending for ending, _ in endings("Three rates"))
    assert int(slow.split()[0]) > 4 * int(quick.split()[0])
    assert lost.startswith("diverged")
    gd, momentum = (int(ending.split()[0].replace(",", "")) for ending, _ in endings("Momentum"))
    assert 9 < gd / momentum < 12
    assert "local maximum" in endings("A constraint")[0][1]
    assert "a saddle" in endings("A saddle")[0][1]


@pytest.mark.parametrize(
    "form",
    [
        {"f": "-x^2 - (y - 1)^2", "maximize": "yes", "high.y": "1/2", "most": "3", "lr": "0.1"},
        {"f": "x^2 + y^2", "method": "grid", "low.x": "1", "high.x": "2", "low.y": "0"}
        | {"high.y": "1", "start.x": "5"},
        {"f": "sum((x[i] - i)^2 for i in range(n))", "size": "5", "start.x": "1"},
        {"f": "f(W[2,k]) = sum(W^2)", "start.W[1,2]": "7", "lr": "0.1", "most": "1"},
        {"f": "x*y", "subject": "x + y = 10", "maximize": "yes", "lr": "0.1", "stop": "none"},
        {"f": "x^4 + y^2", "method": "newton", "search": "none", "most": "2"},
        {"f": "x^2 + 9y^2", "search": "exact", "lr": "0.1", "most": "2"},
        {"f": r"$\theta^2$", "search": "armijo", "stop": "step", "tolerance": "1e-3"},
        {"f": "(x^2 + y - 11)^2 + (x + y^2 - 7)^2", "start.x": "-3", "start.y": "-3", "lr": "0.01"},
        {"f": "f(b, w[n]) = (b - 1)^2 + sum((w - 2)^4)", "start.b": "3", "lr": "0.01", "most": "5"},
    ],
)
def test_the_command_and_the_module_give_the_same_point(cli, form, capsys):
    reply = json.loads(json.dumps(explore(form), allow_nan=False))
    (point,) = (row for row in reply["scene"]["paths"][0]["report"] if row["label"] == "Point")
    assert f"Point      {point['lines'][0]}\n" in cli(*shlex.split(reply["command"])[1:]).out
    Path("made.py").write_text(module(form)["source"], encoding="utf-8")
    words = shlex.split(reply["command"])
    start = [word for pair in pairwise(words) if pair[0] in ("--start", "--size") for word in pair]
    assert f"Point      {point['lines'][0]}\n" in (out := cli("run", "made.py", *start).out)
    assert "edited" not in out
    made = runpy.run_path("made.py", run_name="__main__")
    printed, run = capsys.readouterr().out, cli(*words[1:], "--json").json
    assert printed == f"{made['minimize'](run['start'])}\n"


@pytest.mark.parametrize("formula", ["x - ln(x - 1001)", "x[1] - ln(x[1] - x[0]) + x[0]^2"])
def test_a_blank_start_lies_in_the_domain(formula):
    assert explore({"f": formula})["scene"]["paths"][0]["success"]


@pytest.mark.parametrize(
    ("form", "field", "words"),
    [
        ({"f": "x^2", "start.x": "0,5"}, "start.x", "decimal point"),
        ({"f": "x^2", "lr": "fast"}, "lr", "not a number"),
        ({"f": "x^2", "lr": "-1"}, "lr", "more than 0"),
        ({"f": "x^2", "lr": "0,5"}, "lr", "write 0.5"),
        ({"f": "x^2", "low.x": "-inf"}, "low.x", "leave it blank"),
        ({"f": "x^2", "lr": ",".join("1" * 17)}, "lr", "up to 16"),
        ({"f": "x^2", "method": "os"}, "method", "The choices are"),
        ({"f": "x^2", "most": "1e9"}, "most", "1,000,000"),
        ({"f": "sum(x^2)", "size": "1e6"}, "size", "1,000"),
        ({"f": "x^2", "low.x": "2", "high.x": "1"}, "high.x", "No x is at least 2"),
        ({"f": "x^2", "from.x": "1", "to.x": "1"}, "", "cannot be drawn"),
        ({"f": "x^2", "start.x": "1e308"}, "", "to be drawn"),
        ({}, "f", "Type a formula"),
    ],
)
def test_bad_input_is_told_with_its_field(form, field, words):
    told = refusal(form)
    assert words in told["message"]
    assert told["field"] == field


def test_no_field_names_a_file(cli, tmp_path):
    cli("generate", "x^2", "-o", "m.py")
    with open("m.py", "a") as module:
        module.write("\nopen('ran', 'w')\n")
    (tmp_path / "x # .py").write_text((tmp_path / "m.py").read_text())
    (tmp_path / "start.txt").write_text("7")
    for name in ("m.py", str(tmp_path / "m.py"), "x # .py"):
        assert "not the name of a file" in refusal({"f": name})["message"]
    assert not (tmp_path / "ran").exists()
    assert "not a number" in refusal({"f": "x^2", "start.x": "start.txt"})["message"]
    ignored = {"data": "start.txt", "backend": "numba", "start": "start.txt"}
    assert explore({"f": "x^2"} | ignored)["command"] == explore({"f": "x^2"})["command"]
