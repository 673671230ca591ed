"""Textbook exercises, with the answers that their closed forms give."""

import random
import threading
from itertools import product
from math import e, log, pi, sqrt

import mpmath
import numpy as np
import pytest
import sympy

import symgd
from symgd.extrema.limit import within

MIN, MAX, SADDLE = "minimum", "maximum", "saddle"
HALF = sqrt(0.5)


def check(found, expected):
    assert [point.kind for point in found.points] == [kind for *_, kind in expected]
    for point, (*x, _) in zip(found.points, expected, strict=True):
        assert point.x == pytest.approx(x, abs=1e-9)


SMOOTH = {
    "x + y": [],
    "x^4 - 4x^3": [(0, SADDLE), (3, MIN)],
    "x + 1/x": [(-1, MAX), (1, MIN)],
    "ln(x)/x": [(e, MAX)],
    "x^x": [(1 / e, MIN)],
    "exp(x) + exp(-2x)": [(log(2) / 3, MIN)],
    "exp(x) + x^2": [(-float(mpmath.lambertw(0.5)), MIN)],
    "exp(-1/x^2)": [],
    "(x^2 - 1)/(x - 1) + x^2 - 3x": [],  # The slope would vanish at the hole.
    "x^3 + y^3 - 3x*y": [(0, 0, SADDLE), (1, 1, MIN)],
    "x*exp(-x^2 - y^2)": [(-HALF, 0, MIN), (HALF, 0, MAX)],
    "3x*exp(y) - x^3 - exp(3y)": [(1, 0, MAX)],
    "exp(x)*cos(y)": [],
    "x*y + 50/x + 20/y": [(5, 2, MIN)],
    "x^2 + y^2 + exp(x*y)": [(0, 0, MIN)],
    "x^2 + x*y + y^2 - 4ln(x) - 10ln(y)": [(1, 2, MIN)],
    "(x - 1e9)^2*(x - 1e9 - 1)^2": [(1e9, MIN), (1e9 + 0.5, MAX), (1e9 + 1, MIN)],
    "x^3 + 1e-200*x^2": [(0, MAX), (0, MIN)],
}
SILENT = {
    "x^101": [(0, SADDLE)],
    "x^4 + y^4": [(0, 0, MIN)],
    "x^2 + y^3": [(0, 0, SADDLE)],
    "x^3 - 3x*y^2": [(0, 0, SADDLE)],
    "(y - x^2)*(y - 2x^2)": [(0, 0, SADDLE)],  # Peano's: a minimum along every line.
    "x^2 - 2x*y^2 + y^4 - y^5": [(0, 0, SADDLE)],
    "x^3*y - x^4 - x^2*y^2 - y^4": [(0, 0, MAX)],
    "x^4 + y^4 + z^4 - x^2*y^2": [(0, 0, 0, MIN)],
    "x^2 - 2x*y + y^2 + x^4": [(0, 0, MIN)],
}
KINKED = {
    "abs(x - 1) + x^2/4": [(1, MIN)],
    "abs(x) + 2x": [(0, SADDLE)],
    "x*abs(x) + x": [],
    "x^(4/3) + x": [(-27 / 64, MIN)],
    "where(x < 1, x^2, 2x - 1)": [(0, MIN)],
    "where(x <= 0, x^2 + 1, x)": [(0, SADDLE)],
    "where(x == 0, 0, exp(-1/x^2))": [(0, MIN)],
    "x^(2/3)*(6 - x)^(1/3)": [(0, MIN), (4, MAX), (6, SADDLE)],
    "x*sqrt(4 - x^2)": [(-2, MAX), (-sqrt(2), MIN), (sqrt(2), MAX), (2, MIN)],
    "sqrt(x^2 + y^2) + x/2": [(0, 0, MIN)],
    "sqrt(x^2 + y^2) + 2x": [(0, 0, SADDLE)],
}
CONSTRAINED = {
    "x*y subject to x + y = 10": [(5, 5, MAX)],
    "x*y*z subject to 2x*z + 2y*z + x*y = 12": [(-2, -2, -1, MIN), (2, 2, 1, MAX)],
    "x^2 + y^2 subject to x + y = 1, 2x + 2y = 2": [(0.5, 0.5, MIN)],
    "x + y subject to x + y = 1, x + y = 2": [],
    "y subject to y = x^3": [(0, 0, SADDLE)],
    "x subject to y^2 = x^3": [(0, 0, MIN)],
    "x^2 + y^2 subject to x >= 0": [(0, 0, MIN)],
    "x^3 - 3x subject to -2 <= x <= 3": [(-2, MIN), (-1, MAX), (1, MIN), (3, MAX)],
    "sin(x/2) subject to 0 <= x <= 14": [(0, MIN), (pi, MAX), (3 * pi, MIN), (14, MAX)],
    "sin(x) subject to 30 <= x <= 34": [(30, MIN), (10.5 * pi, MAX), (34, MIN)],
    "x^0.3*y^0.7 subject to 2x + 3y = 60": [(0, 20, MIN), (9, 14, MAX), (30, 0, MIN)],
    "-x*ln(x) - y*ln(y) - z*ln(z) subject to x + y + z = 1": [(1 / 3, 1 / 3, 1 / 3, MAX)],
    "3x + 2y subject to x + y <= 4, x + 3y <= 6, 0 <= x <= 3, y >= 0": [
        (0, 0, MIN),
        (0, 2, SADDLE),
        (3, 0, SADDLE),
        (3, 1, MAX),
    ],
}


@pytest.mark.parametrize(("formula", "expected"), (SMOOTH | SILENT | KINKED | CONSTRAINED).items())
def test_every_point_and_its_kind(formula, expected):
    found = symgd.critical(formula)
    check(found, expected)
    assert found.complete
    assert ("all the critical points" if expected else "no critical points") in str(found)
    assert found.latex().count("$") % 2 == 0


def test_roots_with_no_closed_form_are_not_lost():
    """Snell's law: the least time is at a root of a quartic."""
    root = mpmath.findroot(
        lambda x: x / mpmath.hypot(x, 2) + (x - 5) / mpmath.hypot(x - 5, 1) / 3, 1
    )
    found = symgd.critical("sqrt(x^2 + 4) + sqrt((x - 5)^2 + 1)/3")
    check(found, [(float(root), MIN)])
    assert found.complete and found.points[0].exact == [None]


def test_himmelblau_has_nine_points():
    found = symgd.critical("(x^2 + y - 11)^2 + (x + y^2 - 7)^2")
    assert sorted(p.kind for p in found.points) == [MAX] + [MIN] * 4 + [SADDLE] * 4
    assert found.points[0].x == pytest.approx([-3.779310, -3.283186])
    assert found.complete


def test_a_multiplier_is_the_rate_of_the_best_value():
    def best(volume):
        return symgd.critical(f"2pi*r^2 + 2pi*r*h subject to pi*r^2*h = {volume}, r > 0").points[0]

    rate = (best(330.001).fun - best(329.999).fun) / 0.002
    assert best(330).multipliers == pytest.approx([rate, 0])
    assert symgd.critical("x", constraints=["y^2 = x^3"]).points[0].multipliers is None


@pytest.mark.parametrize(
    ("formula", "families"),
    [
        ("(x - y)^2", {"y = x": MIN}),
        ("(x - y)^3", {"y = x": SADDLE}),
        ("x^2*y", {"x = 0": "undecided"}),
        ("(x^2 + y^2)*exp(-x^2 - y^2)", {"x^2 + y^2 = 1": MAX}),
        ("x - sin(x)", {"x = 2*pi*k, for every whole k": SADDLE}),
        (
            "exp(-x)*sin(x)",
            {
                "x = pi/4 + 2*pi*k, for every whole k": MAX,
                "x = 5*pi/4 + 2*pi*k, for every whole k": MIN,
            },
        ),
    ],
)
def test_curves_and_periodic_points_are_families(formula, families):
    found = symgd.critical(formula)
    assert {family.where: family.kind for family in found.families} == families
    assert found.solved and not found.complete


def test_equations_that_share_no_unknown_are_solved_apart():
    found = symgd.critical("+".join(f"(x{k}^2 - 1)^2" for k in range(4)))
    kinds = {0: MIN, 4: MAX}
    check(found, [(*x, kinds.get(x.count(0), SADDLE)) for x in product((-1, 0, 1), repeat=4)])
    mixed, root = symgd.critical("exp(x) + x^2 + exp(y) + y^2"), -float(mpmath.lambertw(0.5))
    check(mixed, [(root, root, MIN)])
    assert found.complete and mixed.complete


def test_too_many_combinations_are_left_to_the_search():
    names = [f"x{k}" for k in range(12)]
    found = symgd.critical(
        "+".join(f"({x}^2 - 1)^2" for x in names), region=dict.fromkeys(names, (0.8, 1.2))
    )
    check(found, [(*[1] * 12, MIN)])
    assert not found.solved


def test_a_family_whose_kind_varies_claims_none():
    found = symgd.critical("x*sin(x) + cos(x)", region={"x": (-2, 5)})
    check(found, [(-pi / 2, MAX), (0, MIN), (pi / 2, MAX), (3 * pi / 2, MIN)])
    assert {family.kind for family in found.families} == {"undecided"}


def test_what_is_left_out_is_never_complete():
    part = symgd.critical("x^3 - 3x", region={"x": (0, None)})
    check(part, [(1, MIN)])
    assert part.solved and not part.complete and "leaves out 1 critical point" in str(part)
    creased = symgd.critical("abs(x) + y^2")
    check(creased, [(0, 0, MIN)])
    assert not creased.complete and "no gradient all along x = 0" in str(creased)


def test_a_search_says_where_it_looked():
    found = symgd.critical("sinc(x)", region={"x": (-1, 8)})
    low, high = (float(mpmath.findroot(lambda x: mpmath.tan(x) - x, x)) for x in (4.5, 7.7))
    check(found, [(0, MAX), (low, MIN), (high, MAX)])
    assert not found.complete and found.searched == {"x": (-1, 8)}
    assert "found in -1 <= x <= 8" in str(found)


def test_a_search_claims_no_root_in_a_tail_and_no_kind_for_a_blurred_one():
    check(symgd.critical("exp(-x^4)*(1 + y^2)", time_limit=0), [(0, 0, SADDLE)])
    assert not symgd.critical("x^3/3 + 1e-30*x", time_limit=0).points
    found = symgd.critical("(x*sin(x) - 1)^3", region={"x": (1, 1.5)})
    assert [point.kind for point in found.points] == ["undecided"]


def test_a_search_reports_curves():
    found = symgd.critical("sin(x^2 + y^2)", region={"x": (-2, 2), "y": (-1, 1)})
    check(found, [(0, 0, MIN)])
    assert sorted(family.fun for family in found.families) == pytest.approx([-1, 1])


def test_a_search_takes_no_flat_point_for_a_curve():
    found = symgd.critical("2x^5*y + 2x^2*y^3 - 3x*y^2 + 3y^3", time_limit=0)
    assert not found.families
    assert [point.kind for point in found.points if abs(point.x).max() < 0.1] == [SADDLE]


def test_solving_and_searching_agree_on_random_polynomials():
    draws, (x, y) = random.Random(0), sympy.symbols("x y", real=True)
    for _ in range(8):
        powers = draws.sample([(i, j) for i in range(4) for j in range(4 - i) if i + j], 5)
        f = x**4 - y**4 + sum(draws.choice([-3, -1, 1, 2]) * x**i * y**j for i, j in powers)
        solved = symgd.critical(f)
        assert solved.complete
        check(symgd.critical(f, time_limit=0), [(*p.x, p.kind) for p in solved.points])
        hessian = sympy.lambdify((x, y), sympy.hessian(f, (x, y)))
        for point in solved.points:
            assert point.hessian == pytest.approx(hessian(*point.x))
            if np.linalg.det(point.hessian) < -1e-9:
                assert point.kind == SADDLE


def test_the_time_limit_breaks_off_work_in_any_thread():
    def forever():
        while True:
            pass

    finished = []
    thread = threading.Thread(target=lambda: finished.append(within(0.01, forever)), daemon=True)
    thread.start()
    thread.join(30)
    assert finished == [False] and within(30, lambda: None)


@pytest.mark.parametrize(
    ("formula", "options", "cause"),
    [
        ("sum(x^2)", {}, "plain variables"),
        ("floor(x) + x", {}, "infinitely many"),
        ("x^1e9", {}, "too high"),
        ("sqrt(-1 - x^2)", {}, "not a real number anywhere"),
        ("+".join(f"x{k}" for k in range(13)), {}, "up to 12 variables"),
        ("sin(" * 50 + "x" + ")" * 50, {}, "nested 40 deep"),
        ("x^2", {"region": {"t": (0, 1)}}, "--region names t, but the variables are x"),
        ("x^2", {"bounds": {"t": (0, 1)}}, "--bounds names t, but the variables are x"),
        ("x^2", {"bounds": {"x": ("pi", 3)}}, "no x lies from 3.14159 up to 3"),
        ("x^2", {"bounds": {"x": (1,)}}, "a low and a high side"),
        ("x^2", {"bounds": [(0, 1)]}, "bounds go by name"),
        ("a*x^2", {"params": {"a": "1/0"}}, "finite real number"),
        ("x^2", {"time_limit": -1}, "seconds"),
    ],
)
def test_refusals(formula, options, cause):
    with pytest.raises(symgd.SymgdError, match=cause):
        symgd.critical(formula, **options)
