"""`diff` and `check` on higher, implicit and parametric derivatives, and values at a point."""

import re

import mpmath
import pytest
import sympy

import symgd
from symgd.teach.working.breaks import WIDEST, visible

x, y, t = sympy.symbols("x y t")


def last_line(formula, **setting):
    return repr(symgd.diff(formula, **setting)).splitlines()[-1].strip()


@pytest.mark.parametrize(
    ("formula", "ask", "by"),
    [
        ("x**3*log(x)", "f'''", [x] * 3),
        ("x/(x**2 + 1)", "d^4y/dx^4", [x] * 4),
        ("exp(-x**2)*cos(3*x)", "y''", [x] * 2),
        ("atan(y/x) + x**y", "f_xy", [x, y]),
        ("sin(x*y**2)", "∂³f/∂x∂y²", [x, y, y]),
    ],
)
def test_higher_derivatives_agree_with_sympy(formula, ask, by):
    [found] = symgd.diff(formula, ask=ask, steps=True)
    gap = found - sympy.sympify(formula).diff(*by)
    assert abs(gap.subs({x: sympy.Rational(7, 10), y: sympy.Rational(13, 10)}).n(40)) < 1e-30


@pytest.mark.parametrize(
    "equation",
    ["x**2 + x*y + y**2 = 3", "x**3 + y**3 = 6*x*y", "sqrt(x) + sqrt(y) = 2", "exp(y) + y = 3*x"],
)
@pytest.mark.parametrize("order", [1, 2, 3])
def test_implicit_derivatives_agree_with_the_curve_itself(equation, order):
    left, right = map(sympy.sympify, equation.split("="))
    gap = sympy.lambdify((x, y), left - right, "mpmath")
    [found] = symgd.diff(equation, ask="y" + "'" * order, steps=True)
    with mpmath.workdps(40):

        def height(at):
            return mpmath.findroot(lambda up: gap(at, up), 1.7)

        place = mpmath.mpf("0.7")
        value = sympy.lambdify((x, y), found, "mpmath")(place, height(place))
        assert abs(value - mpmath.diff(height, place, order)) < 1e-20
    assert symgd.check(equation, found, ask="y" + "'" * order)


def test_a_parametric_curve():
    [found] = symgd.diff("x = t^2 + t; y = sin(t)", ask="d^2y/dx^2")
    true = (sympy.cos(t) / (2 * t + 1)).diff(t) / (2 * t + 1)
    assert sympy.simplify(found - true) == 0
    assert "# dy/dt over dx/dt" in repr(symgd.diff("x = t^2; y = t^3", steps=True))


def test_a_jacobian_and_a_direction(cli):
    report = cli("diff", "[x^2 y, 5x + sin(y)]", "--at", "1,0", "--json").json
    assert report["jacobian"] == [["2*x*y", "x^2"], ["5", "cos(y)"]]
    assert report["at"]["jacobian"] == [[0, 1], [5, 1]]
    assert symgd.diff("x^2 y", at=(1, 2), direction=(3, 4)).values == [3.2]


def test_the_working_of_an_equation():
    shown = repr(symgd.diff("x^2 + y^2 = 25", ask="y''", steps=True))
    assert "2*x + 2*y*y' = 0" in shown and "chain rule with inner function y" in shown
    assert re.search(r"= -25/y\^3 +# by the equation$", shown)


def test_logarithmic_differentiation_takes_logarithms():
    assert "log(x^sin(x)) = sin(x)*log(x)" in repr(symgd.diff("x^sin(x)", steps=True))


@pytest.mark.parametrize(
    ("formula", "printed"),
    [
        ("(x^2 - 1)/(x - 1)", "1"),
        ("(x^2 - 4)/(x^2 - x - 2)", "-1/(x + 1)^2"),
        ("atan((1 + x)/(1 - x))", "1/(x^2 + 1)"),
        ("log(2x + 4)", "1/(x + 2)"),
        ("x cos(pi/6)", "sqrt(3)/2"),
        ("where(x == 0, 1, sin(x)/x)", "(x*cos(x) - sin(x))/x^2"),
    ],
)
def test_lowest_terms(formula, printed):
    assert last_line(formula) == f"df/dx = {printed}"


def test_an_exact_value():
    assert last_line("sin(x)", at="pi/6") == "df/dx = sqrt(3)/2 ≈ 0.8660254038"
    assert last_line("hypot(x, y)", at="2,2") == "df/dy = sqrt(2)/2 ≈ 0.7071067812"


@pytest.mark.parametrize(
    ("formula", "ask", "at", "value"),
    [
        ("where(x == 0, 1, (exp(x) - 1)/x)", "f'", 0, 1 / 2),
        ("where(x != 0, (exp(x) - 1)/x, 1)", "f'''", 0, 1 / 4),
        ("where(x == 1, 1, log(x)/(x - 1))", "f'", 1, -1 / 2),
        ("where(x == 0, 0, x^2 sin(1/x) + 3x)", "f'", 0, 3),
        ("where(x == 0, 0, x sin(1/x))", "f'", 0, None),
        ("where(x == 0, 0, exp(-1/x^2))", "f''", 0, 0),
        ("where(x == 0, 5, x)", "f'", 0, None),
        ("sinc(x)", "f''''", 0, 1 / 5),
        ("floor(x)", "f'", 1, None),
        ("sign(x)", "f'", 0, None),
        ("where(x < 1, x, x + 1)", "f'", 1, None),
        ("where(x < 1, x^2, 2x - 1)", "f'", 1, 2),
        ("where(x < 1, x^2, 2x - 1)", "f''", 1, None),
        ("cbrt(x)", "f'", 0, None),
        ("|x|^3", "f''", 0, 0),
        ("where(x == 0 and y == 0, 0, x y (x^2 - y^2)/(x^2 + y^2))", "f_xy", (0, 0), -1),
        ("where(x == 0 and y == 0, 0, x y (x^2 - y^2)/(x^2 + y^2))", "f_yx", (0, 0), 1),
    ],
)
def test_at_a_patch_or_a_jump_the_definition_decides(formula, ask, at, value):
    assert symgd.diff(formula, ask=ask, at=at).values == [value]


def test_where_an_equation_settles_no_slope_the_verdict_is_undecided():
    assert symgd.check("y^3 = x^3", "1", at=(0, 0)).correct is None


def test_long_latex_is_broken():
    source = symgd.diff("x^2 sin(3x) exp(x^2) log(x + 1)/(x^3 + cos(x))", steps=True).latex()
    rows = source.splitlines()[1:-1]
    assert max(map(visible, rows)) < 1.3 * WIDEST
    for row in rows:
        assert row.count(r"\left") == row.count(r"\right") and row.count("{") == row.count("}")


@pytest.mark.parametrize(
    ("formula", "setting", "cause"),
    [
        ("x^2", {"ask": "the slope"}, "which derivative"),
        ("x^2", {"ask": "f_y"}, "which derivative"),
        ("x^2", {"ask": "df/dt"}, "no t"),
        ("x*y", {"ask": "f'''"}, "prime"),
        ("ax^2 + 1", {"ask": "f''"}, r"a\*x"),
        ("p^2 + q^2 = 1", {}, "dy/dx"),
        ("x^2 + y^2 = 25", {"at": "1,1"}, "not on the curve"),
        ("x^2 + y^2 = 25", {"at": "x=3"}, "for y"),
        ("x*y", {"direction": "1,2,3"}, "each of x, y"),
        ("x*y", {"direction": "0,0"}, "direction"),
        ("x^2", {"assume": "q > 0"}, "q"),
        ("x^2", {"assume": "x is big"}, "cannot read"),
    ],
)
def test_a_faulty_question_is_refused(formula, setting, cause):
    with pytest.raises(symgd.SymgdError, match=cause):
        symgd.check(formula, "1", **setting)


@pytest.mark.parametrize(
    ("answer", "note"),
    [
        (
            "u = x^2, v = sin(3x)\nu' = 2x, v' = cos(3x)\nf' = 2x sin(3x) + x^2 cos(3x)",
            "line 2, at = cos(3x)",
        ),
        ("f' = 2x sin(3x) + x^2*3cos(3x)\n= x(2sin(3x) + 3cos(3x))\n= 5x", "line 2"),
        ("f' = 2x*3cos(3x)\n= 6x cos(3x)", "line 1"),
        ("2x sin(3x) + 3x^2 cos(3x) = 5x^3 = 5x*x*x", "at = 5x^3"),
    ],
)
def test_the_first_false_line_is_pointed_at(answer, note):
    verdict = symgd.check("x^2 sin(3x)", answer)
    assert verdict.correct is False and note in verdict.feedback


def test_true_working_gets_no_note():
    assert not symgd.check("x^x", "ln y = x ln x\ny'/y = ln x + 1\ny' = y(ln x + 1)").notes
    assert not symgd.check("x^2 + y^2 = 1", "2x + 2yy' = 0\n2yy' = -2x\ny' = -x/y").notes


def test_an_ambiguous_answer_gets_a_note_or_with_strict_is_refused(cli):
    assert "read as 2*exp(2*x)" in symgd.check("e^(2x)", "2e^2x").feedback
    assert cli("check", "e^(2x)", "2e^2x", "--strict").status == 2
    assert cli("check", "e^(2x)", "2E^(2X).", "--strict").status == 0


def test_a_hint_keeps_the_brackets_and_the_value_back():
    assert "2*x + 1" in symgd.check("ln(2x + 1)", "2/2x+1").explanations[0]
    assert "2*x + 1" not in symgd.check("ln(2x + 1)", "2/2x+1", hint=True).explanations[0]
    assert "12" not in symgd.check("x^3", "8", at=2, hint=True).feedback


@pytest.mark.parametrize("formula", ["(x - 1)/(sqrt(x) - 1)", "(x - 4)/(sqrt(x) + 2)"])
def test_a_common_factor_with_a_root_is_cancelled(formula):
    assert repr(symgd.diff(formula)).endswith("df/dx = 1/(2*sqrt(x))")


def test_a_derivative_under_the_functions_own_name_gets_a_note():
    verdict = symgd.check("x^2", "f(x) = 2x")
    assert verdict.correct
    assert verdict.notes == ["f(x) is the function itself. Label this df/dx."]


def test_a_reading_gives_no_derivative_away():
    from symgd.teach.kinds import examiner

    read = examiner("7x^11", ask="f''").read
    assert read("f''(x) = 0 + f'(x)") == read("u = 2f'(x); f''(x) = u") == []
    assert len(read("770x^9")) == 1


def test_a_determinant_shows_its_order():
    spherical = "x = rho sin(phi) cos(theta); y = rho sin(phi) sin(theta); z = rho cos(phi)"
    assert last_line(spherical, ask="det J") == "det J = d(x,y,z)/d(rho,phi,theta) = rho^2*sin(phi)"
    assert last_line("u = x + y; v = x*y", ask="∂(u,v)/∂(y,x)").endswith("d(u,v)/d(y,x) = y - x")
    with pytest.raises(symgd.SymgdError, match="u, v above the line"):
        symgd.diff("u = x + y; v = x*y", ask="∂(x,y)/∂(u,v)")


def test_short_rounding_is_the_only_mistake():
    assert symgd.check("x^2 + y^2 = 10", "-0.33", at="1,3").mistakes == ["rounded-constant"]


def test_a_root_of_a_negative_number_points_to_cbrt():
    with pytest.raises(symgd.SymgdError, match="power of a negative number.*cbrt"):
        symgd.diff("x^(1/3)", at=-8)
