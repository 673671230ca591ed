"""Runs as the data that templates/page/ draws, and as one page that needs no network."""

import base64
import math
from importlib.resources import files
from typing import Any

import numpy as np

from symgd.emit.render import fill
from symgd.formula.text import reading
from symgd.pictures import maths, outlines
from symgd.pictures.extra import GROUND, STAMP
from symgd.pictures.fences import Fence
from symgd.pictures.plane import Ground, params_text
from symgd.pictures.scene import Path, Scene
from symgd.run.verdict import Verdict, judge, rate_advice
from symgd.show import comparison
from symgd.show.report import MOST_ROWS, clipped, point_text, result_fields
from symgd.wording import number

MESH = 61  # points along a side of the surface
MOST_STOPS = 500  # of the slider
MOST_FOLLOWED = 4  # variables
VIEW = ("dom.js", "plot.js", "surface.js", "panels.js", "numbers.js", "view.js")


def assets(*names: str) -> str:
    folder = files("symgd.templates") / "page"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def page(scene: Scene) -> str:
    problem = scene.problem
    given = {"formula": maths.as_read(problem.formula), "gradient": maths.gradient(problem.derived)}
    return fill(
        "page/saved.html.jinja",
        stamp=STAMP,
        title=clipped(reading(problem.formula)),
        params=params_text(problem),
        saved=given | {"scene": drawn(scene)},
        style=assets("page.css"),
        script=assets(*VIEW, "saved.js"),
    )


@np.errstate(all="ignore")
def drawn(scene: Scene) -> dict[str, Any]:
    """All that the page shows of a scene, ready for JSON."""
    ground, best, plane = scene.ground, scene.best, scene.plane
    followed = _followed(scene)
    measure = scene.convergence() if scene.walkers else None
    values = dict(zip(map(id, scene.walkers), measure.values if measure else [], strict=True))
    begins = not all(path.is_grid for path in scene.paths)
    return {
        "names": [plane.labels[scene.places[column]] for column in followed],
        "axes": [followed.index(column) for column in range(len(plane.places))],
        "window": np.column_stack([ground.low, ground.high]).tolist(),
        "square": ground.square,
        "sign": plane.sign,
        "caption": scene.caption and f"{scene.caption}. Paths are projected onto it.",
        "heights": scene.height_range,
        "ground": _ground(ground, scene.height_range),
        "start": _mark(scene, "start", scene.start) if begins else None,
        "goal": _mark(scene, scene.goal, best.x) if best and best.confirmed else None,
        "measure": measure and measure._replace(values=[])._asdict(),
        "limits": [scene.limits([column]) for column in followed if measure],
        "logarithmic": scene.logarithmic,
        "last": scene.last,
        "settled": scene.settled,
        "stops": _stops(scene),
        "paths": [_path(scene, path, values.get(id(path))) for path in scene.paths],
        **_comparison(scene.subject),
    }


def _followed(scene: Scene) -> list[int]:
    """The columns of a track that the page shows, in the order of their variables."""
    return np.argsort(scene.places[:MOST_FOLLOWED]).tolist()  # type: ignore[no-any-return]


def _ground(ground: Ground, heights: tuple[float, float]) -> dict[str, Any]:
    low, high = heights
    z = ground.z.clip(low - 20 * (high - low), high + 20 * (high - low))
    holes = np.isnan(ground.z)
    shared = {
        "side": outlines.SIDE,
        "undefined": outlines.above(holes * 1.0, 0.01) if holes.sum() > 2 else "",
        "fences": [_fence(each) for each in (ground.bounds, *ground.constraints) if each],
    }
    if z.ndim == 1:
        return shared | {"curve": _packed(z)}
    mesh = _mesh(z)
    return shared | {
        "levels": ground.levels.tolist(),
        "bands": outlines.bands(ground.z, ground.levels),
        "shades": GROUND[:: ground.plane.sign],
        "mesh": _packed(mesh),
        "bearing": _bearing(np.nan_to_num((mesh.clip(low, high) - low) / (high - low))),
    }


def _fence(fence: Fence) -> dict[str, Any]:
    return {
        "label": clipped(fence.label),
        "dash": fence.dash,
        "area": outlines.above(fence.excess) if fence.rules_out else "",
        "line": outlines.line(fence.excess),
        "mesh": _packed(_mesh(fence.excess)) if fence.excess.ndim == 2 else None,
    }


def _mesh(grid: Any) -> Any:
    picked = np.linspace(0, len(grid) - 1, min(MESH, len(grid))).round().astype(int)
    return grid[np.ix_(picked, picked)]


def _bearing(z: Any) -> float:
    """From its lower side and along any valley, the surface hides least."""
    offsets = np.linspace(-1, 1, len(z))
    x, y = (1 if z.mean(axis=axis) @ offsets < -0.1 else -1 for axis in (0, 1))
    steep_x, steep_y = (np.abs(np.diff(z, axis=axis)).mean() for axis in (1, 0))
    return math.atan2(0.35 * y, x) if steep_y > 1.5 * steep_x else math.atan2(y, 0.5 * x)


def _mark(scene: Scene, name: str, point: Any) -> dict[str, Any]:
    words = point_text(scene.problem, point, 6)
    return {"name": name, "at": _packed(scene.placed(point)), "words": words}


def _stops(scene: Scene) -> list[int]:
    """Where the slider can rest: at each early iteration, and then at ever fewer."""
    known = np.append(scene.sampled[scene.sampled < scene.last], scene.last)
    if len(known) > MOST_STOPS:
        early = MOST_STOPS // 3
        wanted = np.geomspace(known[early], scene.last, MOST_STOPS - early).round()
        known = np.unique([*known[:early], *known[np.searchsorted(known, wanted)]])
    return [int(k) for k in known]


def _path(scene: Scene, path: Path, measure: Any) -> dict[str, Any]:
    rows = slice(-1 if path.is_grid else 0, None)
    track, followed, (low, high) = path.track, _followed(scene), scene.height_range
    heights = scene.heights(path).clip(low - 1e3 * (high - low), high + 1e3 * (high - low))

    def columns(table: Any) -> list[Any]:
        return [_packed(each) for each in table[rows].T]

    return {
        "label": path.label,
        "ending": path.ending,
        "success": bool(path.entry.result.success),
        "colour": path.colour,
        "dash": path.dash,
        "report": _report(scene, path),
        "k": _packed(track.k[rows]),
        "spots": columns(np.column_stack([scene.spots(path), heights])),
        "x": columns(track.x[:, followed]),
        "f": _packed(track.fun[rows]),
        "slopes": columns(track.jac[:, followed]),
        "steps": columns(track.step[:, followed]),
        "measure": None if measure is None else _packed(measure),
    }


def _report(scene: Scene, path: Path) -> list[dict[str, Any]]:
    """What `symgd run` says of this run, less what the page has already shown."""
    problem, start, result = path.entry.problem, path.entry.start, path.entry.result
    if path.entry.verdict:
        verdict = Verdict(path.entry.verdict, getattr(result, "distance", math.nan))
    else:
        verdict = judge(problem, result, start)
    reached = result.success and verdict.kind == ("minimum" if scene.plane.sign > 0 else "maximum")
    rate = None if reached else rate_advice(problem, result, start)
    fields = [*result_fields(problem, result, verdict, rate)]
    known = {"Work", "Value", *["Stopped"] * (len(scene.paths) > 1)}
    if path.wild:
        known.add("Point")
        place = scene.runaway(path.entry)
        words = f"{scene.plane.labels[place]} goes from {number(scene.start[place])}"
        fields.append(("Blows up", f"{words} to {number(result.x[place], 3)}.", "red"))
    return [
        {"label": label, "lines": [*map(clipped, rows[:MOST_ROWS])], "tone": colour}
        for label, lines, colour in sorted(fields, key=lambda field: field[0] != "Verdict")
        if label not in known and (rows := [lines] if isinstance(lines, str) else list(lines))
    ]


def _comparison(subject: Any) -> dict[str, Any]:
    if not isinstance(subject, comparison.Comparison):
        return {"table": [], "findings": []}
    sheet, findings = comparison.sheet(subject), comparison.findings(subject)
    if subject.rates.shape in ("unknown", "constraints"):  # There is nothing to say of them.
        del findings["Rates"]
    return {
        "table": [sheet.columns, *sheet.cells()] if len(subject.entries) > 1 else [],
        "findings": [{"label": label, "lines": lines} for label, lines in findings.items()],
    }


def _packed(values: Any) -> dict[str, str]:
    """Exact, quick to write and to read, and unlike JSON's numbers they may be NaN."""
    return {"float64": base64.b64encode(np.asarray(values, "<f8").tobytes()).decode()}
