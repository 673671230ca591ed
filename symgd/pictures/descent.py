"""Runs as a figure: their paths, beside convergence and each variable against the iteration."""

import math
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.gridspec import SubplotSpec
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from symgd.pictures.canvas import (
    REMARK,
    STAR,
    Picture,
    contours,
    curve,
    equals,
    legend,
    line_style,
    picture,
)
from symgd.pictures.extra import INK
from symgd.pictures.scene import Path, Scene
from symgd.run.problem import Array

MOST_PANELS = 12


class Stroke(NamedTuple):
    """A line that grows with the iteration, and the marker at its head."""

    k: Any
    line: Line2D
    head: Line2D


class Drawing:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.strokes: list[Stroke] = []
        self.figure: Picture = picture(scene.problem, 12 if scene.walkers else 7, 6.2)
        if scene.walkers:
            halves = self.figure.add_gridspec(1, 2, width_ratios=(1.25, 1), wspace=0.04)
            self.map = self.figure.add_subplot(halves[0])
            self._panels(halves[1])
        else:
            self.map = self.figure.add_subplot()
        legend(self.figure, self._map())

    def _stroke(self, axes: Axes, path: Path, x: Any, y: Array, **style: Any) -> Line2D:
        """Shorter runs lie on top, so that those which only stop sooner are seen too."""
        paths = self.scene.paths
        above = sum(other.entry.result.nit > path.entry.result.nit for other in paths) / len(paths)
        style = {
            "color": path.colour,
            "ls": line_style(path.dash),
            "lw": 1.5,
            "zorder": 4 + above,
        } | style
        if path.wild and not all(other.wild for other in paths):
            style |= {"lw": 1, "alpha": 0.75, "zorder": 3}
        (line,) = axes.plot(x, y, **style)
        marker = "o" if path.entry.result.success else "" if path.wild else "X"
        (head,) = axes.plot(x[-1:], y[-1:], marker, color=path.colour, mec="white", ms=7, zorder=7)
        head.set_markeredgewidth(0.7)
        self.strokes.append(Stroke(path.track.k[: len(x)], line, head))
        return line

    def _map(self) -> list[Any]:
        scene, axes, ground = self.scene, self.map, self.scene.ground
        flat = len(ground.low) == 1
        others = curve(axes, ground, scene.height_range) if flat else contours(axes, ground)
        axes.autoscale(False)
        if scene.caption:
            axes.set_title(f"{scene.caption}\nPaths are projected onto it.", **REMARK)
        keys = []
        for path in scene.paths:
            spots = scene.spots(path)
            if flat:
                low, high = scene.height_range
                heights = scene.heights(path).clip(
                    low - 1e4 * (high - low), high + 1e4 * (high - low)
                )
                spots = np.column_stack([spots, heights])
            if path.is_grid:
                key = self._grid(path, spots[-1])
            else:
                key = self._stroke(axes, path, *spots.T, marker="o", ms=3.6, mew=0)
                key.set_markevery(_apart(spots, axes))
            key.set_label(f"{path.label}: {path.ending}")
            keys.append(key)
        if not all(path.is_grid for path in scene.paths):
            start = scene.placed(scene.start)[:2]
            keys += axes.plot(*start, "s", mfc="white", mec=INK, ms=7, zorder=6, label="start")
        if scene.best and scene.best.confirmed:
            keys += axes.plot(*scene.placed(scene.best.x)[:2], zorder=8, label=scene.goal, **STAR)
        return keys + others

    def _grid(self, path: Path, best: Array) -> Line2D:
        plane, points = self.scene.plane, int(path.entry.problem.plan.settings["points"])
        if points <= (41 if len(plane.places) == 2 else 201):
            sides = [np.linspace(*side, points) for side in zip(*plane.box, strict=True)]
            spots = np.stack(np.meshgrid(*sides), axis=-1).reshape(-1, len(sides))
            y = spots[:, 1] if len(sides) == 2 else plane.heights(spots)
            self.map.plot(spots[:, 0], y, "o", color=path.colour, ms=3, mew=0, zorder=3)
        return self.map.plot(*best, "D", color=path.colour, mec="white", ms=8, zorder=9)[0]

    def _panels(self, space: SubplotSpec) -> None:
        scene = self.scene
        count = len(scene.start) if len(scene.start) <= MOST_PANELS else 1
        columns = 1 if count <= 3 else 2 if count <= 8 else 3
        rows = math.ceil(count / columns)
        cells = space.subgridspec(
            1 + rows, columns, height_ratios=[max(1, 0.75 * rows), *[1] * rows]
        )
        own_scale = columns > 1 or scene.settled < scene.last
        self._convergence(self._panel(cells[0, :], scene.last, labelled=own_scale))
        for place in range(count):
            cell = cells[1 + place // columns, place % columns]
            axes = self._panel(cell, scene.settled, place + columns >= count, narrow=columns > 1)
            if count == len(scene.start):
                self._variables(axes, [scene.places.index(place)], scene.plane.labels[place])
            else:
                shown, total = len(scene.places), len(scene.start)
                name = f"{shown} of {total:,} variables" if shown < total else "each variable"
                self._variables(axes, list(range(shown)), name)

    def _panel(self, cell: SubplotSpec, last: int, labelled: bool, narrow: bool = False) -> Axes:
        axes = self.figure.add_subplot(cell)
        logarithmic = self.scene.logarithmic
        if logarithmic:
            axes.set_xscale("symlog", linthresh=1, linscale=0.3)
            decades = int(math.log10(last)) + 1
            stride = math.ceil(decades / (2 if narrow else 7))
            axes.set_xticks([0, *(10**n for n in range(stride - 1, decades, stride))])
            axes.set_xticks([], minor=True)
        else:
            axes.xaxis.set_major_locator(
                MaxNLocator(3 if narrow else 7, integer=True, steps=[1, 2, 5])
            )
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.set_xlim((-0.2, last * 1.3) if logarithmic else (-0.02 * last, 1.03 * last))
        axes.set_xlabel("iteration" * labelled)
        axes.tick_params(labelsize=8.5, labelbottom=labelled)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92", linewidth=0.7)
        return axes

    def _convergence(self, axes: Axes) -> None:
        name, values, limits, rounding = self.scene.convergence()
        axes.set(yscale="log", ylim=limits, ylabel=name)
        axes.set_yticks([], minor=True)
        if self.scene.best and self.scene.best.confirmed:
            least = equals(self.scene.best.fun, self.scene.ground.levels, 6)
            axes.set_title(f"f* {least} at the {self.scene.goal}", loc="right", **REMARK)
        if rounding:
            axes.axhline(rounding, color="0.5", lw=0.8, ls=":")
            across = axes.get_yaxis_transform()
            axes.text(0.015, rounding, "rounding", transform=across, va="bottom", **REMARK)
        for path, each in zip(self.scene.walkers, values, strict=True):
            self._stroke(axes, path, path.track.k, each)

    def _variables(self, axes: Axes, columns: list[int], name: str) -> None:
        scene = self.scene
        tame = [path for path in scene.walkers if not path.wild]
        low, high = scene.limits(columns)
        far = 1e3 * (high - low)
        axes.set(ylabel=name, ylim=(low, high))
        axes.locator_params("y", nbins=4)
        for path in scene.walkers:
            count = scene.shown(path) if tame else int((path.track.k <= scene.last).sum())
            k = path.track.k[:count]
            x = path.track.x[:count, columns].clip(low - far, high + far)
            if len(columns) == 1:
                self._stroke(axes, path, k, x[:, 0])
            else:
                lines = [np.column_stack([k, each]) for each in x.T]
                bundle = LineCollection(lines, color=path.colour, linewidth=0.7, alpha=0.5)
                bundle.set_rasterized(x.size > 20_000)
                axes.add_collection(bundle)


def _apart(spots: Array, axes: Axes) -> list[bool]:
    """Which iterates get a dot: those of a step long enough to see."""
    spans = np.ptp([axes.get_xlim(), axes.get_ylim()], axis=1)
    steps = np.hypot(*(np.diff(spots, axis=0) / spans).T)
    return [True, *((steps > 0.006) & (np.arange(len(steps)) < 300)).tolist()]
