"""Many starts as a figure: which start reaches which minimum."""

import itertools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch
from numpy.typing import NDArray

from symgd.pictures.canvas import (
    HALO,
    REMARK,
    STAR,
    Picture,
    contours,
    curve,
    equals,
    legend,
    picture,
)
from symgd.pictures.extra import COLOURS, INK
from symgd.pictures.plane import Ground, Plane
from symgd.run.minima import Sweep
from symgd.run.problem import Array, Problem
from symgd.wording import counted, number

MOST_DOTS = 2000
MOST_KEYS = 6  # as many as there are colours
MOST_STARS = 200
PIXELS = 512
_LOST = "#8c8c8c"


def draw(problem: Problem, found: Sweep, region: tuple[Array, Array]) -> Picture:
    """Each place takes the colour of the nearest start. On a slice, only the starts have one."""
    count = found.starts.shape[1]
    ends = np.array([each.result.x for each in found.minima]).reshape(-1, count)
    anchor = ends[0] if len(ends) else (region[0] + region[1]) / 2
    plane = Plane(problem, anchor, _telling(ends, region))
    ground = Ground(plane, *_window(plane, ends, region))
    # The best minima have a colour each. Others take them again, paler.
    order = np.arange(len(ends))
    palette = to_rgba_array([*(COLOURS[place % MOST_KEYS] for place in order), _LOST])
    palette[:-1, :3] += 0.45 * (1 - palette[:-1, :3]) * (order >= MOST_KEYS)[:, None]

    figure = picture(problem, 8, 5 if count == 1 else 7.2)
    axes = figure.add_subplot()
    starts, ends = found.starts[:, plane.places], ends[:, plane.places]
    if count == 1:
        heights = np.array([each.result.fun for each in found.minima])
        others = curve(axes, ground, ground.height_range(heights))
        dots = np.column_stack([starts[:MOST_DOTS], plane.heights(starts[:MOST_DOTS])])
        ends = np.column_stack([ends, heights])
    else:
        others, dots = contours(axes, ground, filled=False), starts[:MOST_DOTS]
    axes.autoscale(False)
    if plane.is_slice:
        through = "the best point" if len(ends) else "the middle of the region"
        words = f"{plane.caption(through)}\nStarts are projected onto it."
    else:
        _shade(axes, plane, found, palette, region)
        words = f"Basins from {len(starts):,} start{'s' * (len(starts) > 1)}: "
        words += "each place has the colour of the nearest one"
    axes.set_title(words, **REMARK)
    if plane.is_slice or len(starts) <= MOST_DOTS:
        size = float(np.clip(4000 / len(dots), 4, 22))
        colours = palette[found.reached[: len(dots)]]
        axes.scatter(dots[:, 0], dots[:, 1], size, colours, linewidths=0, zorder=4)
    valleys = [place for place, each in enumerate(found.minima) if each.shape != "point"]
    level = np.flatnonzero(np.isin(found.reached, valleys))[:MOST_DOTS]
    spots = np.column_stack([found.results.x[level][:, plane.places], found.results.fun[level]])
    axes.scatter(spots[:, 0], spots[:, 1], 12, INK, linewidths=0, zorder=4.5)
    (stars,) = axes.plot(*ends[:MOST_STARS].T, zorder=5, **STAR)
    stars.set_markersize(15 if len(ends) < 20 else 7)
    for place, end in enumerate(ends[:MOST_KEYS], 1):
        label = axes.annotate(str(place), end, (8, 6), textcoords="offset points", zorder=6)
        label.set(color=INK, fontweight="bold", path_effects=HALO)
    legend(figure, _keys(ground, found, palette) + others)
    return figure


def _telling(ends: Array, region: tuple[Array, Array]) -> list[int]:
    """The two variables in which the minima differ most."""
    spans = region[1] - region[0]
    spread = np.ptp(ends, axis=0) if len(ends) else 0 * spans
    shares = np.where(spans > 0, (spread / np.where(spans > 0, spans, 1)).round(2), -1)
    return sorted(np.argsort(-shares, kind="stable")[:2].tolist())


def _window(plane: Plane, ends: Array, region: tuple[Array, Array]) -> tuple[Array, Array]:
    """The region, widened for minima that lie on its edge or not far outside."""
    low, high = (side[plane.places] for side in region)
    span = np.where(high > low, high - low, np.maximum(np.abs(low), 1))
    spots = ends[:MOST_KEYS, plane.places]
    spots = spots[((low - span <= spots) & (spots <= high + span)).all(axis=1)]
    room = 0.05 * span
    corners = np.vstack(
        [low - room * (low == high), high + room * (low == high), spots - room, spots + room]
    )
    return corners.min(axis=0), corners.max(axis=0)


def _shade(
    axes: Axes, plane: Plane, found: Sweep, palette: Any, region: tuple[Array, Array]
) -> None:
    low, high = region
    if not (high > low).all():
        return
    basin = found.reached[nearest((found.starts - low) / (high - low), PIXELS)]
    image = palette[basin]
    image[..., :3] += 0.6 * (1 - image[..., :3])
    for axis in (0, 1):  # White borders part the basins for any eye.
        image[np.diff(basin, axis=axis, prepend=basin.take([0], axis)) != 0] = 1
    if len(low) == 2:
        middles = [
            a + (np.arange(PIXELS) + 0.5) / PIXELS * (b - a) for a, b in zip(*region, strict=True)
        ]
        if plane.problem.derived.restricted and not plane.problem.derived.has_sums:
            image[np.isnan(plane.heights(np.stack(np.meshgrid(*middles), axis=-1))), 3] = 0
    extent = (low[0], high[0], *((low[1], high[1]) if len(low) == 2 else axes.get_ylim()))
    axes.imshow(image, origin="lower", extent=extent, aspect=axes.get_aspect(), zorder=0.5)


def nearest(points: Array, side: int) -> NDArray[np.intp]:
    """For each pixel of the unit square (or of one row), the place of the nearest of the points.

    By jump flooding: each pixel adopts any nearer point that a pixel some way off knows of, and
    that way halves each round. The time does not grow with the number of points.
    """
    x, y = np.pad(points * side, ((0, 0), (0, 2 - points.shape[1]))).astype(np.float32).T
    rows = side if points.shape[1] == 2 else 1
    down, across = np.mgrid[:rows, :side].astype(np.float32) + np.float32(0.5)
    owner = np.zeros((rows, side), np.intp)
    owner[y.astype(int).clip(0, rows - 1), x.astype(int).clip(0, side - 1)] = np.arange(len(x))
    least = (x[owner] - across) ** 2 + (y[owner] - down) ** 2
    for jump in [*(side >> n for n in range(1, side.bit_length())), 1]:
        for shift in filter(any, itertools.product((-jump, 0, jump), repeat=2)):
            other = np.roll(owner, shift, axis=(0, 1))
            distance = (x[other] - across) ** 2 + (y[other] - down) ** 2
            owner, least = np.where(distance < least, other, owner), np.minimum(distance, least)
    return owner


def _keys(ground: Ground, found: Sweep, palette: Any) -> list[Patch]:
    def starts(count: int) -> str:
        return counted(count, "start")

    keys, plane = [], ground.plane
    for place, each in enumerate(found.minima[:MOST_KEYS]):
        label = f"{place + 1}: f {equals(each.result.fun, ground.levels, 4)}"
        if each.shape != "point":
            ridge = each.shape == "valley" and plane.sign < 0
            label += f" on a {'ridge' if ridge else each.shape} (dark dots)"
        elif not plane.is_slice:
            x = each.result.x * (np.abs(each.result.x) > 1e-6 * (ground.high - ground.low))
            place_text = ", ".join(number(value, 4) for value in x)
            label += f" at ({place_text})" if len(x) > 1 else f" at {place_text}"
        keys.append(Patch(color=palette[place], label=f"{label}, {starts(each.count)}"))
    if rest := found.minima[MOST_KEYS:]:
        label = f"{len(rest):,} more, {starts(sum(each.count for each in rest))}"
        keys.append(Patch(color="none", label=label))
    if lost := int((found.reached < 0).sum()):
        sought = "minimum" if plane.sign > 0 else "maximum"
        keys.append(Patch(color=_LOST, label=f"no {sought}, {starts(lost)}"))
    return keys
