"""Descent by hand. The true iterates are worked out here in the open, or are closed forms."""

import numpy as np
import pytest

import symgd

BOWL = "2x^2 + y^2 - 2x*y - 8x + 2y + 10"  # Its gradient is (4x - 2y - 8, 2y - 2x + 2).
FIXED = {"start": [-2, -2], "lr": 0.1}


def marks(answer, formula=BOWL, **options):
    verdict = symgd.check(formula, answer, **(options or FIXED))
    assert verdict.correct is all(part.verdict == "correct" for part in verdict.parts)
    return [part.verdict for part in verdict.parts]


@pytest.mark.parametrize(
    "answer",
    [
        "x1 = (-0.8, -2.2); x2 = (-0.12, -2.12)",
        "x_1=(-0.8,-2.2),x_2=(-0.12,-2.12).",
        "x₁ = (−0.8, −2.2) and x₂ = (−0.12, −2.12)",
        "x⁽¹⁾ = [-0.8, -2.2]ᵀ, x⁽²⁾ = [-0.12, -2.12]ᵀ",
        "x^(1) = [-0.8; -2.2]\nx^(2) = [-0.12 -2.12]'",
        "x(1) = <-4/5, -11/5>, x(2) = <-3/25, -53/25>",
        r"$\mathbf{x}^{(1)} = \begin{pmatrix} -0.8 \\ -2.2 \end{pmatrix}$, "
        r"$\mathbf{x}^{(2)} = (-\frac{3}{25}, -2.12)^T$",
        "<p>X<sub>1</sub> = (-0.8, -2.2)</p><p>X<sub>2</sub> = (-0.12, -2.12)</p>",
        "(x1, y1) = (-0.8, -2.2); (x2, y2) = (-0.12, -2.12)",
        "x1 = -0.8, y1 = -2.2, x2 = -0.12, y2 = -2.12",
        "x1 = -0.8, x2 = -0.12; y1 = -2.2, y2 = -2.12",
        "Step 1: x = -0.8, y = -2.2. Step 2: x = -0.12, y = -2.12.",
        "Iteration 1: (-0.8, -2.2)\nIteration 2: (-0.12, -2.12)",
        "1. (-0.8, -2.2)\n2. (-0.12, -2.12)",
        "x1 = -0.8, -2.2; x2 = -0.12, -2.12",
        "x1 = (-0,8; -2,2); x2 = (-0,12; -2,12)",
        "x1 = (-0,8, -2,2); x2 = (-0,12, -2,12)",
        "(-0.8, -2.2), (-0.12, -2.12)",
        "(-0.8,-2.2) (-0.12,-2.12)",
        "[(-0.8, -2.2), (-0.12, -2.12)]",
        "(-2, -2) -> (-0.8, -2.2) -> (-0.12, -2.12)",
        "x0 = (-2, -2), x1 = (-0.8, -2.2), x2 = (-0.12, -2.12)",
        "x1 = (-2, -2), x2 = (-0.8, -2.2), x3 = (-0.12, -2.12)",
        "θ1 = (-0.8, -2.2), θ2 ≈ (-0.1, -2.1) (1 d.p.)",
        "(x1,y1)=(-0.8,-2.2) (x2,y2)=(-0.12,-2.12)",
        "k | x | y | f\n--|---|---|--\n0 | -2 | -2 | 16\n"
        "1 | -0.8 | -2.2 | 4.6\n2 | -0.12 | -2.12 | 0.7",
        "After one step we get (-0.8, -2.2). After the second step we reach (-0.12, -2.12).",
        "The first iterate is (-0.8, -2.2) and the second is (-0.12, -2.12).",
        "grad f = (4x - 2y - 8, 2y - 2x + 2), alpha = 0.1\nx_{k+1} = x_k - 0.1 g_k\n"
        "g0 = (-12, 2), so x1 = x0 - 0.1 g0 = (-2, -2) - 0.1(-12, 2)\n= (-0.8, -2.2)\n"
        "f(x1) = 14.6, ∇f(x1) = (-6.8, -0.8)\nAnswer: x2 = (-0.12, -2.12)",
        "x1 = x0 - 0.1 g0. The gradient at x0 is (-12, 2). So x1 = (-0.8, -2.2).\n"
        "x2 = (-0.12, -2.12), and the gradient at x2 is (-4.24, -2).",
        [(-0.8, -2.2), np.array([-0.12, -2.12])],
    ],
)
def test_right_iterates_as_they_are_typed(answer):
    assert marks(answer) == ["correct"] * 2


@pytest.mark.parametrize(
    ("answer", "verdicts", "slip"),
    [
        ("x1 = (-3.2, -1.8); x2 = (-1.48, -2.28)", "wrong follows", "uphill"),
        ("x1 = (-3.2, -1.8); x2 = (-4.92, -1.32)", "wrong wrong", "uphill"),
        ("x1 = (-0.8, -2.2); x2 = (0.4, -2.4)", "correct wrong", "stale-gradient"),
        ("x1 = (-0.8, -1.96); x2 = (-0.072, -1.928)", "wrong follows", "one-at-a-time"),
        ("x1 = (10, -4); x2 = (6, -1.4)", "wrong follows", "forgotten-rate"),
        ("x1 = (1.2, -0.2)", "wrong", "step-only"),
        ("x1 = (-1.88, -2.02)", "wrong", "wrong-rate"),
        ("x1 = (-0.8, -2.2); x2 = (-1.32, -1.92)", "correct wrong", "old-point"),
        ("x1 = (-0.9, -2.2); x2 = (-0.12, -2.12)", "wrong correct", None),
        ("x1 = (-0.8, -2.2); x2 = (-0.13, -2.12)", "correct wrong", None),
        ("x1 = (-1, -2)", "wrong", None),
        ("x2 = (-0.8, -2.2)", "wrong", None),
        ("x0 = (2, 2); x1 = (2.4, 1.8)", "wrong follows", None),
    ],
)
def test_slips_are_named_and_followed_through(answer, verdicts, slip):
    assert marks(answer) == verdicts.split()
    assert symgd.check(BOWL, answer, **FIXED).mistakes[:1] == [slip] * bool(slip)


def test_rounding_is_the_students_own():
    cubic = {"formula": "x^3/3 - 2x", "start": 1, "method": "newton"}  # 3/2, 17/12, 577/408
    for answer in (
        "1.5, 1.42, 1.414",
        "x1 = 3/2; x2 = 1.4166...; x3 = 577/408",
        "1,5; 1,417; 1,4142",
    ):
        assert marks(answer, **cubic) == ["correct"] * 3
    assert marks("x1 = 1.5, x2 = 1.418", **cubic) == ["correct", "wrong"]
    assert marks("x1 = 1.5, x2 = 10/7", **cubic) == ["correct", "wrong"]
    # 1/3 is carried as 0.33, whose square is 0.1089 where the true one is 0.1111.
    squaring = {"formula": "x^2/2 - x^3/3", "start": "1/sqrt(3)", "lr": 1}
    assert marks("x1 = 0.33, x2 = 0.1089", **squaring) == ["correct"] * 2
    assert marks("x1 = (-2.0, -2.0)", start=[-2, -2], lr=0.001) == ["wrong"]


def test_every_kind_of_method():
    start = {"start": [-2, -2]}
    first = "x1 = (52/85, -207/85)"  # t = g.g/g.Hg = 148/680
    assert marks(f"{first}; x2 = (1.097, 0.478)", line_search="exact", **start) == ["correct"] * 2
    assert marks("t = 0.22, x1 = (0.64, -2.44)", line_search="exact", **start) == ["correct"]
    for method in ("cg", "bfgs"):
        assert marks(f"{first}; x2 = (3, 2)", method=method, **start) == ["correct"] * 2
        steepest = symgd.check(BOWL, f"{first}; x2 = (1.097, 0.478)", method=method, **start)
        assert steepest.mistakes == ["forgotten-memory"]
    assert marks("(3, 2)", method="newton", **start) == ["correct"]
    assert symgd.check(BOWL, "(50, -30)", method="newton", **start).mistakes == ["no-inverse"]
    assert marks("(1, -2.5); (0.5, 0)", line_search="armijo", **start) == ["correct"] * 2
    assert marks("(-0.8, -2.2); (0.96, -2.3)", method="momentum", **FIXED) == ["correct"] * 2
    assert marks("(-3.2, -1.8); (-2.56, -2.1)", method="momentum", **FIXED) == ["wrong", "follows"]
    assert marks("(-1.9, -2.1)", method="adam", **FIXED) == ["correct"]
    assert marks("(-3.2, -1.8)", maximize=True, **FIXED) == ["correct"]
    assert marks("(-1, -2.2)", bounds={"x": (None, -1)}, **FIXED) == ["correct"]
    assert marks("0.5, 0", "x^2", start=1, lr=0.5, method="neighbors") == ["correct"] * 2
    traced = symgd.build(BOWL, method="lbfgs", stop="none", max_iter=2).minimize(
        [-2, -2], trace=True
    )
    assert marks(traced.trace.x[1:], method="lbfgs", **start) == ["correct"] * 2


def test_variables_that_look_like_labels():
    given = {"formula": "x1^2 + 2x2^2", "start": [1, 1], "lr": 0.1}
    assert marks("x1 = (0.8, 0.6), x2 = (0.64, 0.36)", **given) == ["correct"] * 2
    assert marks("x1 = 0.8, x2 = 0.6", **given) == ["correct"]
    assert marks("(x1, x2) = (0.8, 0.6)", **given) == ["correct"]
    assert (
        marks("x_1^(1) = 0.8, x_2^(1) = 0.6, x_1^(2) = 0.64, x_2^(2) = 0.36", **given)
        == ["correct"] * 2
    )
    arrays = {"params": {"A": [[2, 0], [0, 4]]}, "start": "1,1", "lr": "1/10"}
    assert marks("w1 = (0.8, 0.6)", "w^T A w/2", **arrays) == ["correct"]


def test_a_point_outside_the_domain_is_only_wrong():
    assert marks("x1 = -1, x2 = 3", "x - ln(x)", start=2, lr=1) == ["wrong", "wrong"]


def test_an_answer_must_get_as_far_as_is_asked():
    assert marks("x1 = (-0.8, -2.2)", steps=2, **FIXED) == ["correct", "wrong"]
    assert marks("x2 = (-0.12, -2.12)", steps=2, **FIXED) == ["correct"]


def test_a_hint_keeps_the_point_back():
    told = symgd.check(BOWL, "(-3.2, -1.8); (0, 0)", hint=True, **FIXED).feedback
    assert "uphill" in told and not any(each in told for each in ("-0.8", "-0.12", "-1.48"))


@pytest.mark.parametrize(
    ("answer", "options", "cause"),
    [
        ("no idea", FIXED, "No iterate"),
        ("x1 = (1, 2, 3)", FIXED, "2 coordinates"),
        ("x1 = x0 - 0.1 g", FIXED, "cannot be read"),
        ("x1 = not (-0.8, -2.2)", FIXED, "cannot be read"),
        ("x1 is not = (-0.8, -2.2)", FIXED, "is not"),
        ("x1 = (-0.8, -2.2) or (1, 1)", FIXED, "cannot be read"),
        ("x1 = (-0.8, -2.2); x2 = ?", FIXED, "cannot be read"),
        ("x1 = -0.8, y1 = -2.2, x2 = -0.12", FIXED, "no value for y"),
        ("x999 = (3, 2)", FIXED, "up to step 200"),
        ("(1, 2)", {"start": [1, 2]}, "give the rate"),
        ("(1, 2)", {"lr": 0.1}, "--start"),
        ("(1, 2)", {"start": [1], "lr": 0.1}, "each of x, y"),
        ("(1, 2)", {**FIXED, "ask": "f_x"}, "derivative"),
    ],
)
def test_refusals(answer, options, cause):
    with pytest.raises(symgd.SymgdError, match=cause):
        symgd.check(BOWL, answer, **options)


def test_the_command(cli):
    answer = "x1 = (-3.2, -1.8); x2 = (-1.48, -2.28)"
    done = cli("check", BOWL, answer, "--start", "-2,-2", "--lr", "0.1", "--json")
    assert (done.status, done.json["correct"], done.json["mistakes"]) == (1, False, ["uphill"])
    assert [part["verdict"] for part in done.json["parts"]] == ["wrong", "follows"]


def test_a_key_may_set_iterates_from_each_students_own_start(cli, tmp_path):
    (tmp_path / "key.csv").write_text("question,formula,start,lr\nQ1,x^2,{a},0.1\n")
    (tmp_path / "class.csv").write_text("name,a,Q1\nA,1,x1 = 0.8\nB,2,x1 = 0.8\nC,2,x1 = 1.6\n")
    assert cli("mark", "class.csv", "--key", "key.csv", "--json").json["totals"] == [1, 0, 1]
