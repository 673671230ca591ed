"""The exact line search, conjugate gradients, BFGS and Newton's full step."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest

import symgd

BOWL = "2x^2 + y^2 - 2x*y - 8x + 2y + 10"
ROSENBROCK = "(1 - x)^2 + 100(y - x^2)^2"
SEARCHING = [
    {"line_search": "exact"},
    {"method": "cg"},
    {"method": "bfgs"},
    {"method": "bfgs", "line_search": "exact"},
    {"method": "newton", "line_search": "exact"},
]


def after(steps, formula, start, **options):
    return symgd.build(formula, stop="none", max_iter=steps, **options).minimize(start).x


@pytest.mark.parametrize("scale", [1e-12, 1.0, 1e12])
def test_the_exact_step_is_the_closed_form_in_any_units(scale):
    found = after(1, f"{scale}*({BOWL})", [-2, -2], line_search="exact")
    assert found == pytest.approx([52 / 85, -207 / 85], rel=1e-13)


def test_the_exact_step_on_a_curve_is_the_first_minimum():
    t = float(mpmath.findroot(lambda t: 16 * (1 - 4 * t) ** 3 + 4 * (1 - 2 * t), 0.35))
    found = after(1, "x^4 + y^2", [1, 1], line_search="exact")
    assert found == pytest.approx([1 - 4 * t, 1 - 2 * t], rel=1e-11)
    assert after(1, "cos(x)", [0.01], line_search="exact") == pytest.approx([np.pi])
    assert after(1, "x + 1/x", [5], line_search="exact") == pytest.approx([1])


@pytest.mark.parametrize("method", ["cg", "bfgs"])
def test_a_quadratic_in_n_variables_takes_n_steps(method):
    draws = np.random.default_rng(0)
    root, b = draws.normal(size=(5, 5)), draws.normal(size=5)
    params = {"A": root @ root.T + np.eye(5), "b": b}
    found = after(
        5, "x^T A x/2 - b^T x", np.zeros(5), params=params, method=method, line_search="exact"
    )
    assert found == pytest.approx(np.linalg.solve(params["A"], b), rel=1e-8)


def test_the_full_step_is_unmodified():
    full = {"method": "newton", "line_search": "none"}
    x = np.array([-1.2, 1.0])
    for _ in range(2):
        slope = [400 * x[0] ** 3 - 400 * x[0] * x[1] + 2 * x[0] - 2, 200 * (x[1] - x[0] ** 2)]
        bend = [[1200 * x[0] ** 2 - 400 * x[1] + 2, -400 * x[0]], [-400 * x[0], 200]]
        x = x - np.linalg.solve(bend, slope)
    assert after(2, ROSENBROCK, [-1.2, 1], **full) == pytest.approx(x)
    saddle = symgd.build("x^2 - y^2", **full).minimize([1, 2])
    assert saddle.x.tolist() == [0, 0] and not saddle.success
    assert "singular" in symgd.build("x + y^2", **full).minimize([1, 2]).message


@pytest.mark.parametrize("options", SEARCHING, ids=str)
def test_each_ends_honestly(options):
    def run(formula, start, **more):
        return symgd.build(formula, **options, **more).minimize(start)

    found = run(f"-({ROSENBROCK})", [-1.2, 1], maximize=True, bounds={"x": (-2, 0.5)})
    assert found.success and found.x == pytest.approx([0.5, 0.25])
    assert run("x^2 - y^2", [1, 0]).reason == "unbounded"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"line_search": "none"}, "needs a fixed rate"),
        ({"line_search": "exact", "lr": 0.1}, "no use for --lr"),
        ({"method": "cg", "line_search": "none"}, "It takes exact"),
        ({"method": "newton", "line_search": "none", "bounds": {"x": (0, 1)}}, "bounds"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(symgd.SymgdError, match=cause):
        symgd.build(BOWL, **options)


@pytest.mark.parametrize(
    "flags",
    [
        "--line-search exact",
        "--line-search armijo",
        "--method cg",
        "--method bfgs --line-search exact",
        "--method newton --line-search none --lr 0.5",
        "--method nesterov --lr 0.1",
    ],
)
def test_the_fractions_are_the_run(cli, flags):
    words = ["run", f"-({BOWL})", "--maximize", "--start", "-2,-2", "--max-iter", 2, *flags.split()]
    exact, table = (cli(*words, "--json", how).json["table"] for how in ("--exact", "--table"))
    assert exact["columns"] == table["columns"] and len(exact["rows"]) == 3
    for fractions, floats in zip(exact["rows"], table["rows"], strict=True):
        assert [each and float(Fraction(each)) for each in fractions] == pytest.approx(
            floats, abs=1e-9
        )


def test_the_table_has_the_step_size(cli):
    table = cli("run", BOWL, "--start", "-2,-2", "--method", "cg", "--exact", "--json").json[
        "table"
    ]
    assert table["columns"][-1] == "step size"
    assert [row[-1] for row in table["rows"]] == ["37/170", "85/74", None]
    irrational = cli("run", "x^4 + y^2", "--start", "1,1", "--line-search", "exact", "--exact")
    assert "not a fraction" in irrational.err


def test_the_iterations_that_were_asked_for_are_no_failure(cli):
    words = ["run", BOWL, "--start", "-2,-2", "--lr", 0.1, "--max-iter", 2]
    out = cli(*words).out
    assert "Failed" not in out and "After 2 iterations" in out and "no minimum" in out
    assert cli(*words, "--json").json["success"] is False
    assert "Failed" in cli(*words, "--stop", "step=1e-6").out
