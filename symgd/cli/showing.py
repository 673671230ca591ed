"""How the commands present a problem and the files they wrote, and the flags for those."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symgd.wording import counted

if TYPE_CHECKING:
    from symgd.formula.graph import Formula
    from symgd.run.problem import Array, Problem


def _flag(name: str, words: str, example: str | None = None) -> Any:
    return typer.Option(name, metavar=example, help=words, rich_help_panel="Tables and pictures")


TableFlag = Annotated[bool, _flag("--table", "Print the iterations. Long runs are thinned.")]
ExactFlag = Annotated[
    bool, _flag("--exact", "The first steps of a textbook's method, in fractions.")
]
LatexFlag = Annotated[bool, _flag("--latex", "Print only the table, as LaTeX.")]
TraceOption = Annotated[
    Path | None, _flag("--trace", "Write every iteration at full precision.", "FILE.csv")
]
PlotOption = Annotated[
    Path | None,
    _flag("--plot", "Draw it: .png, .svg, .pdf, an animated .gif, or a 3D .html page.", "FILE"),
]
RegionOption = Annotated[
    list[str] | None,
    _flag(
        "--region",
        "The window of --plot, and where run's --starts lie (the bounds, or -5:5).",
        "x=-5:5",
    ),
]


def show_problem(problem: "Problem") -> None:
    from symgd.show.report import field, show_formula

    show_formula(problem.formula)
    if problem.dropped:
        field("Dropped", f"{counted(problem.dropped, 'row')} with a missing number", "yellow")
    field("Left out", problem.left_out, "yellow")


def show_start(problem: "Problem", start: "Array", failed: int = 0, success: bool = True) -> None:
    from symgd.show.report import field, point_text

    inside = start.clip(*problem.box(len(start)))
    moved = "  (moved inside the bounds)" * bool((inside != start).any())
    field("Start", point_text(problem, inside, 15) + moved)
    if failed and success:
        field("", f"It was tried after {counted(failed, 'other start')} had failed.")
    elif failed:
        field("", f"{counted(failed, 'other start')} did no better.")


def describe_formula(formula: "Formula") -> dict[str, Any]:
    """The keys that a command's JSON begins with."""
    from symgd.formula.text import reading

    return {"formula": reading(formula), "variables": formula.variables, "hints": formula.hints}


def describe(problem: "Problem") -> dict[str, Any]:
    unread = {"dropped": problem.dropped, "left_out": problem.left_out}
    return describe_formula(problem.formula) | (unread if problem.formula.columns else {})


def wrote(path: Path, quiet: bool, caveat: str = "") -> None:
    """When standard output is JSON or LaTeX, only a caveat is told, on standard error."""
    from symgd.show.report import field

    if not quiet:
        field("Wrote", f"{path}  ({caveat})" if caveat else str(path))
    elif caveat:
        typer.echo(f"{path} holds {caveat}.", err=True)
