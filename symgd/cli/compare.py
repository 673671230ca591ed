"""`symgd compare`."""

from typing import Annotated, Any

import typer

from symgd.cli.common import (
    ForceFlag,
    JsonFlag,
    TargetArgument,
    formula_text,
    parse_box,
    print_json,
)
from symgd.cli.flags import STOP_HELP, build_options, parse_rate, with_build_flags
from symgd.cli.showing import (
    LatexFlag,
    PlotOption,
    RegionOption,
    describe,
    show_problem,
    show_start,
    wrote,
)
from symgd.cli.start import DropMissingFlag, StartOption, parse_start
from symgd.emit.options import METHODS
from symgd.errors import SymgdError


def _several(example: str, words: str) -> Any:
    return typer.Option(metavar=example, help=f"Repeatable. {words}", rich_help_panel="Method")


@with_build_flags
def compare(
    formula: TargetArgument,
    method: Annotated[list[str] | None, _several("NAME", f"{', '.join(METHODS)}.")] = None,
    lr: Annotated[
        list[str] | None, _several("RATE", "A fixed rate, or auto to leave it to the method.")
    ] = None,
    stop: Annotated[list[str] | None, _several("RULE", STOP_HELP)] = None,
    start: StartOption = None,
    drop_missing: DropMissingFlag = False,
    latex: LatexFlag = False,
    plot: PlotOption = None,
    region: RegionOption = None,
    force: ForceFlag = False,
    json: JsonFlag = False,
    **flags: Any,
) -> None:
    """Run methods, rates and stopping rules side by side, from one start.

    Every combination runs, and each option applies to the methods that can use it.

    Example:  symgd compare "x^2 + 10*y^2" --start 9,2 --method gd --method momentum --lr 0.02
    """
    from symgd import pictures
    from symgd.pictures.extra import SUFFIXES, check_picture
    from symgd.show import comparison
    from symgd.show.report import field

    window = parse_box(region, "--region")
    if window and not plot:
        raise SymgdError("--region sets a picture's window. Add --plot, or use --bounds.")
    if plot:
        check_picture(plot, [formula, *(start or ()), flags["data"]], force, SUFFIXES)
    found = comparison.compare(
        formula_text(formula),
        method=method or None,
        lr=[parse_rate(rate.strip()) for rates in lr or () for rate in rates.split(",")],
        stop=stop,
        start=parse_start(start),
        drop_missing=drop_missing,
        **build_options(flags),
    )
    problem, table = found.entries[0].problem, comparison.sheet(found)
    if latex and not json:
        typer.echo(table.latex())
    elif not json:
        show_problem(problem)
        if any(entry.method != "grid" for entry in found.entries):
            show_start(problem, found.start)
        typer.echo(f"\n{table.text()}\n")
        for label, lines in comparison.findings(found).items():
            field(label, lines)
    if plot:
        pictures.save(found, plot, window)
        wrote(plot, json or latex)
    if json:
        report = {
            "start": found.start,
            "entries": found.rows,
            "best": found.best and found.best._asdict(),
            "stable_rate": found.rates.stable.get("gd"),
            "stable_rates": found.rates.stable,
            "best_rate": found.rates.best,
        }
        print_json(describe(problem) | report | ({"latex": table.latex()} if latex else {}))
