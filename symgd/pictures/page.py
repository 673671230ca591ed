"""Runs as one page that needs no network. Its script is in templates/page.html.jinja."""

import math
from typing import Any

import numpy as np
from plotly.offline import get_plotlyjs

from symgd.emit.render import fill
from symgd.formula.text import reading
from symgd.pictures.extra import GROUND, INK, STAMP
from symgd.pictures.plane import params_text
from symgd.pictures.scene import Path, Scene
from symgd.show import iterations
from symgd.show.comparison import Comparison
from symgd.show.report import MOST_ROWS, clipped, gradient_lines

MOST_STOPS = 500  # of the slider
MOST_SIDE = 180  # of the surface's mesh


def page(scene: Scene) -> str:
    problem, subject = scene.problem, scene.subject
    if isinstance(subject, Comparison):
        table, note = subject._repr_html_(), ""
    else:
        sheet = iterations.sheet(subject)
        table, note = sheet.html(), f"{subject.result.message} {sheet.note}"
    gradient = gradient_lines(problem.derived)
    return fill(
        "page.html.jinja",
        stamp=STAMP,
        formula=clipped(reading(problem.formula)),
        params=params_text(problem),
        gradient=[*map(clipped, gradient[:MOST_ROWS]), *["..."] * (len(gradient) > MOST_ROWS)],
        caption=scene.caption,
        table=table,
        note=note,
        scene=_data(scene),
        plotly=get_plotlyjs(),
    )


def _data(scene: Scene) -> dict[str, Any]:
    ground, best = scene.ground, scene.best
    flat = len(ground.low) == 1
    every = 1 if flat else -(-len(ground.ticks[0]) // MOST_SIDE)
    z = np.where(ground.allowed, ground.z, np.nan)[(slice(None, None, every),) * ground.z.ndim]
    low, high = scene.height_range
    measure = scene.convergence() if scene.walkers else None
    values = dict(zip(map(id, scene.walkers), measure.values if measure else [], strict=True))
    return {
        "names": scene.plane.names,
        "sign": scene.plane.sign,
        "ticks": [_listed(each[::every]) for each in ground.ticks],
        "z": _listed(z.clip(low - 20 * (high - low), high + 20 * (high - low))),
        # f counted in contours, so that the colours spread as the levels do.
        "band": _listed(np.interp(z, ground.levels, np.arange(len(ground.levels))).round(3)),
        "bands": len(ground.levels) - 1,
        "square": ground.square,
        "defined": bool(np.isfinite(z).any()),
        "bearing": 0 if flat else _bearing(np.nan_to_num(z.clip(low, high) - low)),
        "heights": [low, high],
        "goal": best
        and best.confirmed
        and {"name": scene.goal, "at": _listed(best.x[scene.plane.places]), "f": best.fun},
        "measure": measure and {"name": measure.name, "limits": measure.limits},
        "logarithmic": scene.logarithmic,
        "stops": scene.frames(MOST_STOPS),
        "paths": [_path(scene, path, values.get(id(path))) for path in scene.paths],
        "ground": GROUND[:: scene.plane.sign],
        "ink": INK,
    }


def _bearing(z: Any) -> float:
    """The side from which the surface is lowest, and so hides least."""
    offsets = np.linspace(-1, 1, len(z))
    return math.atan2(-z.sum(axis=1) @ offsets, -z.sum(axis=0) @ offsets)


def _path(scene: Scene, path: Path, measure: Any) -> dict[str, Any]:
    rows = slice(-1 if path.is_grid else 0, None)
    track, (low, high) = path.track, scene.height_range
    heights = scene.heights(path).clip(low - 1e3 * (high - low), high + 1e3 * (high - low))
    return {
        "label": path.label,
        "ending": path.ending,
        "success": bool(path.entry.result.success),
        "colour": path.colour,
        "k": track.k[rows].tolist(),
        "spots": _listed(scene.spots(path)[rows].T),
        "heights": _listed(heights[rows]),
        "x": _listed(track.x[rows, :2].T),
        "f": _listed(track.fun[rows]),
        "slopes": _listed(track.jac[rows, :2].T),
        "measure": None if measure is None else _listed(measure),
    }


def _listed(values: Any) -> Any:
    """For JSON, which has no NaN."""
    listed = values.astype(object)
    listed[~np.isfinite(values)] = None
    return listed.tolist()
