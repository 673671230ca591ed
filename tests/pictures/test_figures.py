from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import symgd
from symgd.pictures.basins import nearest

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def keys(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_the_panels_show_the_run():
    figure = symgd.plot("x^2 + 2*y^2", start=[4, 1], lr=0.125, stop="none", max_iter=10)
    panels = {axes.get_ylabel(): axes for axes in figure.axes[1:]}
    x, y = 4 * 0.75 ** np.arange(11), 0.5 ** np.arange(11)
    assert figure.axes[0].lines[0].get_xydata() == pytest.approx(np.column_stack([x, y]))
    assert panels["f − f*"].get_yscale() == "log"
    assert panels["f − f*"].lines[0].get_ydata() == pytest.approx(x**2 + 2 * y**2)
    assert panels["x"].lines[0].get_ydata() == pytest.approx(x)
    assert panels["y"].lines[0].get_ydata() == pytest.approx(y)


def test_a_comparison_is_drawn_and_shows_in_a_notebook():
    figure = symgd.plot(symgd.compare("x^2", start=[1], lr=[0.5, 2], stop="gradient=1e-9"))
    assert keys(figure)[0] == "gd, lr 0.5: 1 iteration"
    assert keys(figure)[1].startswith("gd, lr 2: diverged")
    assert figure._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("formula", "options", "key"),
    [
        ("log(x) + y^2", {"start": [-1, 1]}, "f is undefined"),
        ("x - log(x)", {"start": [3], "lr": 6}, "gd, lr 6: leaves the domain after 0 iterations"),
        ("x^2 - y^2", {"start": [1, 0.01]}, "start"),
        ("0*x + 0*y + 1", {}, "start"),
        (
            "-(x - a)^2 - y^2",
            {"params": {"a": 2}, "maximize": True, "bounds": {"x": (0, 1)}},
            "maximum",
        ),
        (
            "x^2 + y^2",
            {"method": "grid", "points": 5, "bounds": {"x": (-1, 2), "y": (1, 1)}},
            "out of bounds",
        ),
        ("x + y s.t. x^2 + y^2 = 1", {}, "x^2 + y^2 = 1"),
        ("(x - 3)^2 s.t. x^2 <= 2", {}, "ruled out"),
        ("x^2 + y^2 s.t. x + y >= 3, x + y <= 1", {}, "ruled out"),
        ("x^T A x - b^T x", {"params": {"A": [[4, 1], [1, 3]], "b": [1, 2]}}, "minimum"),
        ("sum((x[i] - i)^2 for i in range(n))", {"size": 200}, "minimum"),
        (
            "mean((h - w*t)^2)",
            {"data": {"t": [1, 2], "h": [3, 5]}, "method": "neighbors"},
            "minimum",
        ),
    ],
)
def test_every_kind_of_problem_is_drawn(formula, options, key, tmp_path):
    assert key in keys(symgd.plot(formula, tmp_path / "a.svg", **options))
    assert (tmp_path / "a.svg").read_text().rstrip().endswith("</svg>")


def test_a_start_outside_the_domain_of_a_curve_is_in_view():
    axes = symgd.plot("sqrt(x) + 1/x", start=[-3]).axes[0]
    ((x, y),) = next(line for line in axes.lines if line.get_label() == "start").get_xydata()
    assert x == -3
    assert axes.get_ylim()[0] < y < axes.get_ylim()[1]


def test_the_animation_has_a_frame_for_each_iteration(cli):
    words = ("x^2", "--start", "1", "--lr", "0.2", "--stop", "none", "--max-iter", "4")
    assert cli("run", *words, "--plot", "a.gif", "--json").json["nit"] == 4
    with Image.open("a.gif") as film:
        assert film.n_frames == 5
        assert film.convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_basins_of_a_double_well_part_at_the_ridge(cli):
    options = {"starts": 400, "region": {"x": (-2, 2), "y": (-2, 2)}, "lr": 0.02}
    figure = symgd.plot("(x^2 - 1)^2 + y^2", **options)
    image = np.asarray(figure.axes[0].images[0].get_array())
    left, right = (
        np.unique(half.reshape(-1, 4), axis=0) for half in (image[::9, :200], image[::9, -200:])
    )
    assert len(left) == len(right) == 1
    assert (left != right).any()
    assert [key.endswith("200 starts") for key in keys(figure)] == [True, True]


@pytest.mark.parametrize("formula", ["sin(3x) + x^2/5", "x + y", "(x^2 - 1)^2 + y^2 + z^2"])
def test_the_command_draws_basins(cli, formula):
    assert cli("run", formula, "--starts", "12", "--plot", "b.pdf", "--json").json["starts"] == 12
    assert Path("b.pdf").read_bytes().startswith(b"%PDF")


def test_nearest_agrees_with_brute_force():
    points = np.random.default_rng(0).random((30, 2))
    middles = (np.stack(np.meshgrid(*[np.arange(128)] * 2), axis=-1) + 0.5) / 128
    truth = np.linalg.norm(middles[:, :, None] - points, axis=-1).argmin(axis=-1)
    assert (nearest(points, 128) == truth).mean() > 0.999


@pytest.mark.parametrize(
    ("formula", "title"),
    [
        ("x^2/2", r"$f(x) = \frac{x^{2}}{2}$"),
        ("u = x - 1; u^2", "$u = x - 1$,   $f(x) = u^{2}$"),
        ("x^2 s.t. x >= 1", r"$f(x) = x^{2}$,   $\text{subject to }x \geq 1$"),
        (
            "sum((x - k)^2 for k in range(3))",
            r"$f(x) = \sum_{0 \leq k < 3} \left(x - k\right)^{2}$",
        ),
        ("where(x < 0, x^2, x^4)", "f = where(x < 0, x^2, x^4)"),
    ],
)
def test_the_title_is_typeset_where_it_can_be(formula, title):
    assert symgd.plot(formula, start=[2]).get_suptitle() == title


def test_a_region_sets_the_window_and_the_slice(cli):
    region = {"b": (-10, 10), "c": (None, 50)}
    axes = symgd.plot("a^2 + b^2 + c^2", start=[9, 2, 1], region=region).axes[0]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("b", "c")
    assert (*axes.get_xlim(), axes.get_ylim()[1]) == (-10, 10, 50)
    for command in ("run", "compare"):
        words = (command, "x^2", "--method", "gd", "--region")
        assert cli(*words, "x=-7:7", "--plot", "a.html").status == 0
        assert '"window": [[-7.0, 7.0]]' in Path("a.html").read_text()
        assert "--region names z" in cli(*words, "z=0:1", "--plot", "a.html").err
        assert "--plot" in cli(*words, "x=0:1").err
