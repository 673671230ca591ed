"""The critical points, drawn on f's curve or contours, with the constraints."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from symgd.errors import SymgdError
from symgd.extrema.exercise import Exercise
from symgd.extrema.find import Finder
from symgd.extrema.notation import Plain
from symgd.extrema.reasons import name_of
from symgd.extrema.result import Family, Point
from symgd.extrema.search import Array, on_arrays
from symgd.formula.text import reading
from symgd.pictures import canvas
from symgd.pictures.extra import COLOURS, INK, plain
from symgd.pictures.plane import Ground, Plane
from symgd.run.problem import Problem, open_problem
from symgd.wording import number

MOST_LABELS = 12
LONGEST_LABEL = 24
_MARKS = {"minimum": "v", "maximum": "^", "saddle": "X", "undecided": "o"}
_COLOURS = dict(zip(_MARKS, COLOURS, strict=False))


def draw(found: Finder, points: Sequence[Point], families: Sequence[Family]) -> Figure:
    exercise = found.exercise
    if (size := len(exercise.variables)) > 2:
        raise SymgdError(f"--plot draws one or two variables, and this formula has {size}.")
    problem = _problem(exercise)
    low, high = _window(exercise, points, families)
    ground = Ground(Plane(problem, (low + high) / 2, list(range(size))), low, high)
    figure = canvas.picture(problem, 7.5, 4.8 if size == 1 else 6.4)
    title = "f = " * (not exercise.formula.steps) + reading(exercise.formula)
    figure.suptitle(plain(title[:200]), color=INK, wrap=True)
    axes = figure.subplots()
    if size == 1:
        heights = np.array([point.fun for point in points])
        bottom, top = ground.height_range(heights)
        room = (top - bottom) / 12  # for the labels
        keys = canvas.curve(axes, ground, (bottom - room, top + room))
    else:
        keys = canvas.contours(axes, ground)
    grid = np.meshgrid(*ground.ticks)
    with np.errstate(all="ignore"):
        keys += [key for family in families for key in _family(axes, family, grid)]
    for kind, mark in _MARKS.items():
        if spots := [[*point.x, point.fun][:2] for point in points if point.kind == kind]:
            label = name_of(kind, size > 1 and not exercise.relations)
            style: dict[str, Any] = {"ms": 10, "mfc": _COLOURS[kind], "mec": "white", "zorder": 6}
            keys += axes.plot(*np.transpose(spots), mark, label=label, **style)
    for point in points if len(points) <= MOST_LABELS else ():
        if len(place := Plain().point(point.working.x)) > LONGEST_LABEL:
            place = ", ".join(number(x, 4) for x in point.x).join("()" if size > 1 else ("", ""))
        axes.annotate(
            plain(f"{exercise.variables[0]} = " * (size == 1) + place),
            ([*point.x, point.fun][0], [*point.x, point.fun][1]),
            (0, -16 if point.kind == "minimum" else 9),
            textcoords="offset points",
            ha="center",
            fontsize=9,
            path_effects=canvas.HALO,
            zorder=7,
        )
    if keys:
        canvas.legend(figure, list({key.get_label(): key for key in keys}.values()))
    return figure


def _problem(exercise: Exercise) -> Problem:
    """A module that evaluates f and the constraints, with odd roots taken as real."""
    real = replace(exercise.formula, root=exercise.root, constraints=tuple(exercise.relations))
    return open_problem(reading(real), variables=real.variables)


def _window(
    exercise: Exercise, points: Sequence[Point], families: Sequence[Family]
) -> tuple[Array, Array]:
    """The region if it is given, and otherwise a square around what was found."""
    nearest = (min(each.samples, key=np.linalg.norm) for each in families if each.dimension != 0)
    spots = [*(point.x for point in points), *(way * x for x in nearest for way in (1.5, -1.5))]
    seen = np.array(spots or [np.zeros(len(exercise.variables))])
    centre = (seen.min(0) + seen.max(0)) / 2
    half = 0.85 * np.ptp(seen, axis=0).max() or max(2.0, 0.75 * np.abs(centre).max())
    given = [None not in exercise.region.get(x.name, [None]) for x in exercise.variables]
    return np.where(given, exercise.low, centre - half), np.where(
        given, exercise.high, centre + half
    )


def _family(axes: Axes, family: Family, grid: Sequence[Array]) -> list[Any]:
    """A curve of critical points in the plane."""
    if len(grid) != 2 or family.dimension not in (1, None):
        return []
    colour = _COLOURS[family.kind]
    if family.working is None:
        axes.plot(*family.samples.T, ".", color=colour, ms=3, zorder=4, scalex=False, scaley=False)
    else:
        locus = family.working.locus
        for turn in range(-12, 13) if locus.counters else [0]:
            _curve(axes, locus, dict.fromkeys(locus.counters, np.float64(turn)), grid, colour)
    words = {"minimum": "minima", "maximum": "maxima", "saddle": "saddle points"}
    return [Line2D([], [], color=colour, lw=2.5, label=words.get(family.kind, "critical points"))]


def _curve(
    axes: Axes, locus: Any, counts: dict[Any, Any], grid: Sequence[Array], colour: str
) -> None:
    variables, equation = locus.exercise.variables, locus.solution.equation
    if equation is not None:
        known = dict(zip(variables, grid, strict=True))
        level = np.where(_is_inside(locus, known), on_arrays(equation, known), np.nan)
        axes.contour(*grid, level, [0], colors=colour, linewidths=2.5, zorder=4)
        return
    [free] = locus.free
    whole = grid[variables.index(free)]
    known = {free: np.linspace(whole.min(), whole.max(), 2000), **counts}
    path = np.array(np.broadcast_arrays(*(on_arrays(each, known) for each in locus.x)))
    far = (np.abs(np.diff(path, append=path[:, -1:])) > np.ptp(whole) / 4).any(0)  # at a pole
    path[:, far | ~_is_inside(locus, dict(zip(variables, path, strict=True)))] = np.nan
    axes.plot(*path, color=colour, lw=2.5, zorder=4, scalex=False, scaley=False)


def _is_inside(locus: Any, known: dict[Any, Any]) -> Any:
    inside = np.ones(np.shape(next(iter(known.values()))), bool)
    for switch, side in locus.piece.sides.items():
        inside &= side * on_arrays(switch, known) >= 0
    return inside
