"""What the matplotlib pictures share: the figure, and the ground as a curve or as contours."""

import io
import re
import textwrap
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.mathtext import MathTextParser
from matplotlib.patches import Patch, Rectangle
from matplotlib.patheffects import withStroke

from symgd.formula.text import reading
from symgd.pictures.extra import GROUND, INK, plain
from symgd.pictures.plane import Ground, params_text
from symgd.pictures.typeset import equations
from symgd.run.problem import Array, Problem
from symgd.wording import number

HALO = [withStroke(linewidth=3, foreground="white")]
STAR: dict[str, Any] = {"marker": "*", "ms": 15, "mfc": "#F0E442", "mec": INK, "mew": 0.8, "ls": ""}
REMARK: dict[str, Any] = {"fontsize": 9, "color": "0.3"}
_UNDEFINED: dict[str, Any] = {"facecolor": "#f4f4f4", "edgecolor": "#c4c4c4", "hatch": "///"}
_OUTSIDE: dict[str, Any] = {"facecolor": "#8c8378", "alpha": 0.55, "linewidth": 0}


class Picture(Figure):
    """A figure that a notebook shows without pyplot."""

    def _repr_png_(self) -> bytes:
        content = io.BytesIO()
        self.savefig(content, format="png", dpi=90)
        return content.getvalue()


def picture(problem: Problem, width: float, height: float) -> Picture:
    figure = Picture(figsize=(width, height), layout="constrained")
    figure.suptitle(_title(problem, width), fontsize=14, color=INK)
    return figure


def _title(problem: Problem, inches: float) -> str:
    """Typeset, if it fits in a line and matplotlib can. It has no braces for cases."""
    values = params_text(problem)
    given = f"   with {values}" * bool(values)
    if lines := equations(problem.formula):
        title = ",   ".join(f"${line}$" for line in lines) + plain(given)
        title = re.sub(r"\\[lg]e\b", r"\g<0>q", title)  # It knows \leq, and not \le.
        with suppress(ValueError):
            if (
                MathTextParser("path").parse(title, prop=FontProperties(size=14)).width
                < 68 * inches
            ):
                return title
    formula = reading(problem.formula)[:400]
    title = ("" if " = " in formula else "f = ") + formula + given
    return plain(textwrap.fill(title, int(8 * inches), max_lines=2, placeholder=" …"))


def equals(value: float, levels: Array, digits: int) -> str:
    """A value of f with its sign of equality. What is nothing beside the contours is about 0."""
    return (
        "≈ 0" if 0 < abs(value) < 1e-9 * np.median(np.abs(levels)) else f"= {number(value, digits)}"
    )


def curve(axes: Axes, ground: Ground, limits: tuple[float, float]) -> list[Any]:
    """f against its one variable. Returns entries for the legend."""
    low, high = limits
    span = high - low
    z = ground.z.clip(low - 10 * span, high + 10 * span)
    poles = np.flatnonzero((np.maximum(z[1:], z[:-1]) > high) & (np.minimum(z[1:], z[:-1]) < low))
    x = ground.ticks[0]
    axes.plot(np.insert(x, poles + 1, np.nan), np.insert(z, poles + 1, np.nan), color=INK, lw=1.6)
    axes.set(xlabel=ground.plane.names[0], ylabel="f", xlim=(x[0], x[-1]))
    axes.set_ylim(low - span / 16, high + span / 16)
    axes.spines[["top", "right"]].set_visible(False)
    if (holes := np.isnan(ground.z)).sum() > 2:
        across = axes.get_xaxis_transform()
        axes.fill_between(x, 0, 1, where=holes, transform=across, lw=0, **_UNDEFINED)
    return _limits(axes, ground)


def contours(axes: Axes, ground: Ground, filled: bool = True) -> list[Any]:
    """f over its two variables, darkest where it is worst. Returns entries for the legend."""
    plane, levels, (x, y) = ground.plane, ground.levels, ground.ticks
    axes.set(xlabel=plane.names[0], ylabel=plane.names[1], xlim=x[[0, -1]], ylim=y[[0, -1]])
    if ground.square:
        axes.set_aspect("equal")
    if np.isnan(ground.z).any():
        axes.add_patch(Rectangle((0, 0), 1, 1, transform=axes.transAxes, zorder=0, **_UNDEFINED))
    if np.isnan(ground.z).all():
        return _limits(axes, ground)
    if filled:
        shades = LinearSegmentedColormap.from_list("", GROUND[:: plane.sign])
        colours = shades(np.linspace(0, 1, len(levels) - 1))
        bands = axes.contourf(x, y, ground.z, levels, colors=colours)
        bar = axes.inset_axes((1.02, 0, 0.03, 1))
        scale = axes.figure.colorbar(bands, cax=bar)
        marked = levels[1:-1][:: plane.sign][::2]
        digits = next(
            (d for d in range(6, 17) if len({number(v, d) for v in marked}) == len(marked)), 6
        )
        scale.set_ticks(marked.tolist(), labels=[number(v, digits) for v in marked], fontsize=8)
        bar.set_title("f", fontsize=10)
        bar.spines["outline"].set_linewidth(0.4)
    if len(levels) > 2:
        axes.contour(
            x, y, ground.z, levels[1:-1], colors=INK, linewidths=0.5, linestyles="solid", alpha=0.35
        )
    return _limits(axes, ground)


def _limits(axes: Axes, ground: Ground) -> list[Any]:
    """Shade what the bounds and the constraints rule out."""
    low, high = np.clip(ground.plane.given_box, ground.low, ground.high)

    for left, right in ((ground.low[0], low[0]), (high[0], ground.high[0])):
        axes.axvspan(left, right, zorder=2, **_OUTSIDE)
    if len(low) == 2:
        for bottom, top in ((ground.low[1], low[1]), (high[1], ground.high[1])):
            axes.fill_between([low[0], high[0]], bottom, top, zorder=2, **_OUTSIDE)
    keys = [
        (np.isnan(ground.z).sum() > 2, Patch(label="f is undefined", linewidth=0, **_UNDEFINED)),
        (ground.bounds, Patch(label="out of bounds", **_OUTSIDE)),
    ]
    return [key for needed, key in keys if needed] + _constraints(axes, ground)


def _constraints(axes: Axes, ground: Ground) -> list[Any]:
    keys: dict[str, Any] = {}
    style: dict[str, Any]
    x = ground.ticks[0]
    for fence in ground.constraints:
        width, dash = 1.3 if fence.rules_out else 2.0, line_style(fence.dash)
        if len(ground.ticks) == 2:
            style = {"colors": INK, "linewidths": width, "linestyles": [dash], "zorder": 2.5}
            axes.contour(*ground.ticks, fence.excess, [0], **style)
        else:
            crossed = np.flatnonzero(np.abs(np.diff(np.sign(fence.excess))) > 0)
            for left, right in zip(crossed[:50], crossed[:50] + 1, strict=True):
                share = fence.excess[left] / (fence.excess[left] - fence.excess[right])
                axes.axvline(x[left] + share * (x[right] - x[left]), color=INK, lw=width, ls=dash)
        label = plain(textwrap.shorten(fence.label, 50, placeholder=" …"))
        keys[fence.label] = Line2D([], [], color=INK, lw=width, ls=dash, label=label)
    if walls := [fence.excess for fence in ground.constraints if fence.rules_out]:
        excess = np.fmax.reduce(walls)
        if len(ground.ticks) == 2:
            style = {"colors": _OUTSIDE["facecolor"], "alpha": _OUTSIDE["alpha"], "zorder": 2}
            axes.contourf(*ground.ticks, excess, [0, np.nanmax(excess)], **style)
        else:
            axes.fill_between(x, 0, 1, excess > 0, transform=axes.get_xaxis_transform(), **_OUTSIDE)
        keys[""] = Patch(label="ruled out", **_OUTSIDE)
    return list(keys.values())


def line_style(dash: tuple[float, ...]) -> Any:
    return (0, dash) if dash else "solid"


def legend(figure: Figure, keys: list[Any]) -> None:
    """Below the picture, where it hides nothing. The figure grows to hold it."""
    width, height = figure.get_size_inches()
    widest = 0.75 + 0.072 * max(len(key.get_label()) for key in keys)
    in_one = sum(0.75 + 0.072 * len(key.get_label()) for key in keys) < width
    columns = len(keys) if in_one else max(1, int(width / widest))
    figure.set_size_inches(width, height + 0.22 * (rows := -(-len(keys) // columns)))
    figure.legend(
        handles=keys, loc="outside lower center", ncols=-(-len(keys) // rows), frameon=False
    )
