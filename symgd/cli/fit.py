"""symgd fit"""

from pathlib import Path
from typing import Annotated

import typer

from symgd.cli.common import (
    BoundsOption,
    ForceFlag,
    JsonFlag,
    formula_text,
    parse_box,
    parse_number,
    parse_values,
    print_json,
)
from symgd.errors import SymgdError

_REPORTED = (
    *("model", "columns", "parameters", "fixed", "rows", "dropped", "params", "stderr"),
    *("intervals", "covariance", "correlation", "rss", "r_squared", "dof", "loss", "loss_scale"),
    *("success", "reason", "message", "hints"),
)


def fit(
    model: Annotated[str, typer.Argument(metavar="MODEL", help='Such as "y = a*exp(-b*x)".')],
    data: Annotated[Path, typer.Argument(metavar="DATA.csv", help="A table with a header row.")],
    start: Annotated[
        list[str] | None,
        typer.Option(metavar="a=1,b=2", help="Starting values, for all or some parameters."),
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option("--param", "--fix", metavar="a=1", help="Hold a parameter at this value."),
    ] = None,
    bounds: BoundsOption = None,
    sigma: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column of each row's error.")
    ] = None,
    absolute_sigma: Annotated[
        bool,
        typer.Option("--absolute-sigma", help="Take them as standard deviations, not as relative."),
    ] = False,
    loss: Annotated[
        str | None, typer.Option(metavar="NAME", help="Resist outliers: huber, soft-l1 or cauchy.")
    ] = None,
    loss_scale: Annotated[
        float | None,
        typer.Option(metavar="SIZE", help="Where outliers begin. By default it is estimated."),
    ] = None,
    drop_missing: Annotated[
        bool, typer.Option("--drop-missing", help="Leave out rows that lack a number.")
    ] = False,
    no_search: Annotated[
        bool, typer.Option("--no-search", help="Go downhill from --start, and look nowhere else.")
    ] = False,
    max_iter: Annotated[int, typer.Option(metavar="N", help="The iteration cap.")] = 500,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the curve and residuals: .png, .svg or .pdf."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.py", help="Keep the standalone module."),
    ] = None,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Fit a model to a table. Names that are not columns are its parameters.

    No starting values are needed. Put a header with spaces in backticks: `Time (s)`.
    """
    from symgd import fitting
    from symgd.pictures import extra
    from symgd.store import replaceable

    for path in filter(None, (plot, output)):
        if path.exists() and data.exists() and path.samefile(data):
            raise SymgdError(f"{path} is the data. Choose another file for the output.")
    if plot:
        extra.check_suffix(plot)
        extra.require()
    if output:
        replaceable(output, force)

    result = fitting.fit(
        formula_text(model),
        data,
        _start(start or []),
        params=parse_values(param, "--param"),
        bounds=parse_box(bounds),
        sigma=sigma,
        absolute_sigma=absolute_sigma,
        loss=loss,
        loss_scale=loss_scale,
        drop_missing=drop_missing,
        search=not no_search,
        max_iter=max_iter,
    )
    if not as_json:
        print(result)
    if output:
        result.save(output, force)
    if plot:
        result.plot(plot)
    if as_json:
        print_json({key: getattr(result, key) for key in _REPORTED})
    else:
        for path in filter(None, (output, plot)):
            print(f"Wrote {path}")
    if not result.success:
        raise typer.Exit(1)


def _start(texts: list[str]) -> dict[str, float] | list[float]:
    if not texts or any("=" in text for text in texts):
        return parse_values(texts, "--start")
    return [parse_number(item, "--start") for text in texts for item in text.split(",")]
