import numpy as np
import pytest

import symgd
from symgd.pictures import plane
from symgd.pictures.scene import Scene

ROSENBROCK = "(1 - x)^2 + 100*(y - x^2)^2"


def scene(formula, **options):
    return Scene(symgd.compare(formula, **{"method": "gd"} | options))


def test_a_long_run_is_thinned_and_rosenbrocks_valley_is_resolved():
    seen = scene(ROSENBROCK, start=[-1.2, 1], lr=1e-4)
    (path,) = seen.paths
    assert path.track.k[-1] == 100_000
    assert len(path.track.k) <= 3001
    assert ((seen.ground.low < path.track.x) & (path.track.x < seen.ground.high)).all()
    assert np.hypot(*np.diff(path.track.x, axis=0).T).max() < 0.03
    assert (seen.ground.levels < 24.2).sum() >= 5  # Contours cross the valley below the start.
    assert seen.logarithmic
    assert seen.frames(60)[:3] + seen.frames(60)[-1:] == [0, 1, 2, 100_000]


@pytest.mark.parametrize("wild", [0.1001, 0.11, 1e200])
def test_a_diverging_entry_changes_no_scale(wild):
    calm, mixed = (scene("x^2 + 10*y^2", start=[9, 2], lr=lr) for lr in ([0.05], [0.05, wild]))
    assert mixed.paths[1].wild
    assert np.array([mixed.ground.low, mixed.ground.high]) == pytest.approx(
        np.array([calm.ground.low, calm.ground.high])
    )
    assert mixed.last == calm.last
    assert mixed.convergence().limits[1] < 1e9


def test_a_slice_is_along_what_moved_most_and_says_so():
    seen = scene("(a - 1)^2 + (b - 5)^2 + (c - 2)^2 + (d + 7)^2", start=[0, 0, 0, 0])
    assert seen.caption == "Slice along b and d through the minimum, with a = 1, c = 2"
    b, d = np.meshgrid(*seen.ground.ticks)
    assert seen.ground.z == pytest.approx((b - 5) ** 2 + (d + 7) ** 2, abs=1e-9)


def test_a_restricted_domain_is_blank_outside_and_has_finite_levels():
    ground = scene("x - log(x) + y^2", start=[3, 3], lr=0.1).ground
    assert (np.isnan(ground.z).all(axis=0) == (ground.ticks[0] <= 0)).all()
    assert np.isnan(ground.z).any()
    assert (np.diff(ground.levels) > 0).all()


def test_variables_in_unlike_units_get_their_own_scales():
    ground = scene("(w/1000 - 1)^2 + (100*b - 2)^2", start=[0, 0], method="newton").ground
    assert not ground.square
    assert (ground.high - ground.low)[0] < 1


def test_a_costly_formula_is_sampled_coarsely_with_no_false_pits(monkeypatch):
    monkeypatch.setattr(plane, "SECONDS", 0)
    ground = scene("(x + y)^2*50 + (x - y)^2", start=[3, 1]).ground
    x, y = np.meshgrid(*ground.ticks)
    assert len(x) > 100
    assert ground.z == pytest.approx((x + y) ** 2 * 50 + (x - y) ** 2, abs=1e-9)


def test_an_endless_flat_tail_does_not_fill_the_picture():
    assert 5 < scene("exp(-x)", start=[0]).ground.high[0] < 30


def test_a_path_that_diverges_out_of_the_slice_is_cut_short():
    seen = scene("a^2 + b^2 + 50*c^2", start=[9, 9, 0.1], lr=[0.01, 0.1])
    assert seen.plane.names == ["a", "b"]
    assert seen.shown(seen.paths[1]) < 6


def test_a_path_that_leaves_in_one_leap_keeps_its_direction():
    scene = Scene(symgd.compare("x", start=[1], method=["adam", "lbfgs"], max_iter=100))
    leap = scene.paths[1]
    (x0, x1), (f0, f1) = scene.spots(leap)[:2, 0], scene.heights(leap)[:2]
    assert (f1 - f0) / (x1 - x0) == pytest.approx(1, rel=0.02)


@pytest.mark.parametrize(
    ("formula", "least", "most"),
    [
        ("x^2 - 2*x + 1", 5e-17, 1e-15),  # The terms are of size 1, though f* is 0.
        ("exp(x - 1) - x", 5e-17, 1e-15),
        ("(x - 1)^2 + 1e6", 5e-11, 1e-9),
        ("(x^2 + 1e6) - 1e6", 5e-11, 1e-9),
        ("(x - 1)^2", 0, 1e-29),
    ],
)
def test_the_rounding_floor_is_where_the_noise_is(formula, least, most):
    seen = scene(formula, start=[3], lr=0.1, stop="none", max_iter=500)
    assert least <= seen.convergence().rounding <= most


def test_no_two_entries_look_alike_and_line_searches_are_named():
    rates = [None, *np.linspace(0.01, 0.4, 39)]
    paths = scene("x^2", start=[1], lr=rates, max_iter=3).paths
    assert len({(path.colour, path.dash) for path in paths}) == 40
    assert paths[0].label == "gd, adaptive line search"
    assert "armijo" in scene("x^2", start=[1], line_search="armijo").paths[0].label
    assert scene("x^2", start=[1], method="cg").paths[0].label == "cg, exact line search"


def test_the_whole_of_the_bounds_is_shown_unless_the_path_would_be_a_dot():
    near, far = (scene("(x - 2)^2", start=[1], bounds={"x": (0, most)}) for most in (5, 500))
    assert near.ground.low[0] < 0 < 5 < near.ground.high[0]
    assert far.ground.high[0] < 5


def test_constraints_are_fences_and_bounds_are_not_counted_twice():
    formula = "x + y subject to x^2 + y^2 = 1, y >= -0.5, x <= 100"
    ground = scene(formula, start=[1, 0]).ground
    x, y = np.meshgrid(*ground.ticks)
    circle, floor = ground.constraints
    assert (circle.rules_out, floor.rules_out, ground.bounds) == (False, True, None)
    assert circle.excess == pytest.approx(x**2 + y**2 - 1, abs=1e-9)
    assert floor.excess == pytest.approx(-0.5 - y, abs=1e-9)


def test_a_slice_shows_only_the_elements_of_a_constraint_that_cut_it():
    formula = "sum((x[i] - i)^2 for i in range(n)) s.t. x[i]^2 <= 2 for i in range(n)"
    found = symgd.compare(formula, method="lbfgs", start=[0] * 5)
    ground = Scene(found, {"x[0]": (-2, 2), "x[1]": (-2, 2)}).ground
    x, y = np.meshgrid(*ground.ticks)
    (fence,) = ground.constraints
    assert fence.excess == pytest.approx(np.maximum(x**2, y**2) - 2, abs=1e-9)
