"""Pictures of runs, comparisons and basins. matplotlib and plotly are imported only to draw."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symgd.errors import SymgdError
from symgd.files import write_atomically
from symgd.pictures.extra import FIGURE_SUFFIXES, check_suffix, require, save_figure
from symgd.show.outputs import check_output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from symgd.options import Box
    from symgd.pictures.scene import Scene
    from symgd.run.compare import Comparison, Entry
    from symgd.run.minima import Sweep
    from symgd.run.problem import Array, Problem

__all__ = ["check", "plot", "save", "save_basins"]

SUFFIXES = (*FIGURE_SUFFIXES, ".gif", ".html")


def plot(
    subject: Any,
    output: str | PathLike[str] | None = None,
    *,
    starts: int | None = None,
    region: "Box | None" = None,
    force: bool = False,
    **options: Any,
) -> "Figure":
    """Draw the descent, and return the matplotlib figure. Given `output`, write that file too.

    `subject` is what `compare` returned, or a formula or a generated module with the options of
    `compare`: one run unless `method`, `lr` or `stop` is a list. `starts=200` draws the basins.
    """
    from symgd.run.compare import Comparison, compare

    require()
    path = None if output is None else Path(output)
    if path:
        check(path, [subject, options.get("data")], force, basins=starts is not None)
    if isinstance(subject, Comparison) and (options or region or starts is not None):
        raise SymgdError(
            "a comparison has already run, and takes no options. Give them to compare."
        )
    if starts is not None:
        figure = _basins(subject, starts, region, **options)
        if path:
            save_figure(figure, path)
        return figure
    if region:
        raise SymgdError("region places many starts. Add starts, or use bounds.")
    from symgd.pictures.descent import Drawing
    from symgd.pictures.scene import Scene

    if not isinstance(subject, Comparison):
        found = compare(subject, method=options.pop("method", []), **options)
        subject = found.entries[0] if len(found.entries) == 1 else found
    scene = Scene(subject)
    if path:
        _write(scene, path)
    return Drawing(scene).figure


def check(path: Path, inputs: Iterable[Any], force: bool = False, basins: bool = False) -> None:
    """Refuse, before any work is done, a picture that could not or must not be written."""
    suffix = check_suffix(path, FIGURE_SUFFIXES if basins else SUFFIXES)
    require("plotly" if suffix == ".html" else "matplotlib")
    check_output(path, inputs, force)


def save(subject: "Entry | Comparison", path: Path) -> None:
    from symgd.pictures.scene import Scene

    _write(Scene(subject), path)


def save_basins(
    problem: "Problem", found: "Sweep", region: tuple["Array", "Array"], path: Path
) -> None:
    from symgd.pictures import basins

    save_figure(basins.draw(problem, found, region), path)


def _write(scene: "Scene", path: Path) -> None:
    if path.suffix.lower() == ".html":
        from symgd.pictures.page import page

        write_atomically(path, page(scene))
        return
    from symgd.pictures.descent import Drawing

    if path.suffix.lower() == ".gif":
        from symgd.pictures.film import film

        write_atomically(path, film(Drawing(scene)))
    else:
        save_figure(Drawing(scene).figure, path)


def _basins(
    formula: Any, count: int, region: "Box | None", size: int | None = None, **options: Any
) -> "Figure":
    from symgd.pictures import basins
    from symgd.run.minima import sweep
    from symgd.run.problem import open_problem
    from symgd.run.starts import point_length, region_of, spread_starts

    if options.pop("start", None) is not None:
        raise SymgdError("start and starts exclude each other. Place the starts with region.")
    problem = open_problem(formula, **options)
    if problem.plan.name == "grid":
        raise SymgdError("grid searches the whole of the bounds, and has no use for starts.")
    box = region_of(problem, point_length(problem, size), region)
    return basins.draw(problem, sweep(problem, spread_starts(count, *box)), box)
