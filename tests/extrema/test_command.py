import re
import shlex
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "critical.md"


@pytest.mark.parametrize(
    ("command", "shown"),
    re.findall(r"```text\n\$ symgd (.*)\n([^`]*)```", MANUAL.read_text("utf-8")),
)
def test_the_manual_shows_what_is_printed(cli, command, shown):
    assert cli(*shlex.split(command)).out == shown


def test_json(cli):
    done = cli(
        "critical", "a*x - 3y", "--subject-to", "x^2 + y^2 = 136", "--param", "a=5", "--json"
    )
    assert done.status == 0 and done.json["complete"] is True
    low, high = done.json["points"]
    assert (low["x"], low["kind"], low["multipliers"]) == ([-10, 6], "minimum", [-0.25])
    assert (high["point"], high["fun"], high["exact"]) == ({"x": 10, "y": -6}, 68, ["10", "-6"])


def test_latex(cli):
    out = cli("critical", "x*exp(-x^2 - y^2)", "--latex").out
    assert r"\left(-\frac{1}{\sqrt{2}}, 0\right)" in out and r"\begin{pmatrix}" in out
    assert out.count("{") == out.count("}") and out.isascii()


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("x^(2/3)*(x - 5) subject to x <= 4", ["local maximum", "ruled out"]),
        ("(x*y - 1)^2 subject to x^2 + y^2 <= 9", ["minima", "x^2 + y^2 &lt;= 9"]),
    ],
)
def test_plot(cli, formula, words):
    pytest.importorskip("matplotlib")
    assert cli("critical", formula, "--plot", "points.svg").status == 0
    drawn = Path("points.svg").read_text("utf-8")
    assert all(word in drawn for word in words)


def test_a_plot_replaces_no_other_file(cli):
    pytest.importorskip("matplotlib")
    Path("mine.png").write_text("mine")
    assert cli("critical", "x^2", "--plot", "mine.png").status == 2
    assert Path("mine.png").read_text() == "mine"
    assert "one or two variables" in cli("critical", "x*y*z", "--plot", "new.png").err


def test_bounds_are_exact_constraints(cli):
    found = cli("critical", "cos(x)", "--bounds", "x=0:2*pi", "--latex", "--json").json
    assert [(each["exact"], each["kind"]) for each in found["points"]] == [
        (["0"], "maximum"),
        (["pi"], "minimum"),
        (["2*pi"], "maximum"),
    ]
    assert r"2 \pi" in found["latex"]


@pytest.mark.parametrize(
    ("formula", "param", "exact"),
    [
        ("x^3 - 3a*x^2 + x/3", "a=1/3", ["1/3"]),  # This is (x - 1/3)^3 + 1/27.
        ("x^3 - 3a*x^2 + 6x", "a=sqrt(2)", ["sqrt(2)"]),
        ("x^3 - 3a^2*x", "a=-pi", ["-pi", "pi"]),
        ("x^a + x", "a=4/3", ["-27/64"]),
    ],
)
def test_a_param_is_exact(cli, formula, param, exact):
    found = cli("critical", formula, "--param", param, "--json").json
    assert [point["exact"][0] for point in found["points"]] == exact
    assert (
        f"Parameters {param.replace('=', ' = ')}\n"
        in cli("critical", formula, "--param", param).out
    )
