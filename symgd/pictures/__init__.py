"""Pictures of runs, comparisons and basins. The libraries are imported only to draw."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symgd.disk.files import write_atomically
from symgd.errors import SymgdError
from symgd.pictures.extra import FIGURE_SUFFIXES, SUFFIXES, check_picture, require, save_figure
from symgd.run.many import check_starts, sweep_region
from symgd.run.problem import open_problem
from symgd.show.comparison import Comparison, compare

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from symgd.emit.options import Box
    from symgd.pictures.scene import Scene
    from symgd.run.entry import Entry
    from symgd.run.minima import Sweep
    from symgd.run.problem import Array, Problem

__all__ = ["plot", "save", "save_basins"]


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

    `subject` is what `compare`, `critical` or `fit` returned, or a formula or a generated module
    with the options of `compare`: one run unless `method`, `lr` or `stop` is a list. `starts=200`
    draws the basins. `region` is the window, such as {"x": (-2, 2)}, and where starts lie.
    """
    require()
    if type(subject).__module__.startswith("symgd.") and hasattr(subject, "plot"):
        if options or region or starts is not None:
            raise SymgdError("a result is drawn as it is, and takes no options.")
        figure: Figure = subject.plot(output, force)
        return figure
    path = None if output is None else Path(output)
    if path:
        suffixes = SUFFIXES if starts is None else FIGURE_SUFFIXES
        check_picture(path, [subject, options.get("data")], force, suffixes)
    if isinstance(subject, Comparison) and (options or starts is not None):
        raise SymgdError(
            "a comparison has already run, and takes no options. Give them to compare."
        )
    check_starts(options.get("start"), starts, None)
    if starts is not None:
        figure = _basins(subject, starts, region, **options)
        if path:
            save_figure(figure, path)
        return figure
    from symgd.pictures.descent import Drawing
    from symgd.pictures.scene import Scene

    if not isinstance(subject, Comparison):
        found = compare(subject, method=options.pop("method", []), **options)
        subject = found.entries[0] if len(found.entries) == 1 else found
    scene = Scene(subject, region)
    if path:
        _write(scene, path)
    return Drawing(scene).figure


def save(subject: "Entry | Comparison", path: Path, region: "Box | None" = None) -> None:
    from symgd.pictures.scene import Scene

    _write(Scene(subject, region), path)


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

    problem = open_problem(formula, **options)
    return basins.draw(problem, *sweep_region(problem, count, region, size))
