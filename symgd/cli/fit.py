"""`symgd fit`."""

from pathlib import Path
from typing import Annotated

import typer

from symgd.cli.common import (
    BoundsOption,
    DecimalOption,
    ForceFlag,
    JsonFlag,
    SheetOption,
    formula_text,
    parse_box,
    parse_values,
    print_json,
)
from symgd.cli.showing import wrote
from symgd.cli.start import DropMissingFlag, parse_start

_REPORTED = (
    *("model", "columns", "parameters", "fixed", "rows", "dropped", "params", "stderr"),
    *("intervals", "covariance", "correlation", "rss", "r_squared", "dof", "loss", "loss_scale"),
    *("success", "reason", "message", "hints", "left_out"),
)


def fit(
    model: Annotated[
        str,
        typer.Argument(metavar="MODEL", help='Such as "y = a*exp(-b*x)". - reads standard input.'),
    ],
    data: Annotated[
        Path, typer.Argument(metavar="DATA.csv", help="A table: text, or an .xlsx workbook.")
    ],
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
    drop_missing: DropMissingFlag = False,
    decimal: DecimalOption = None,
    sheet: SheetOption = None,
    no_search: Annotated[
        bool, typer.Option("--no-search", help="Go downhill from --start, and look nowhere else.")
    ] = False,
    max_iter: Annotated[
        int, typer.Option(metavar="N", help="The iteration cap of one descent.")
    ] = 500,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the curve and residuals: .png, .svg or .pdf."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.py", help="Keep the standalone module."),
    ] = None,
    force: ForceFlag = False,
    json: JsonFlag = False,
) -> None:
    """Fit a model to a table. Names that are not columns are its parameters.

    No starting values are needed. Put a header with spaces in backticks: `Time (s)`.

    Example:  symgd fit "y = a*exp(-b*x)" data.csv
    """
    from symgd import fitting
    from symgd.disk.outputs import check_place
    from symgd.emit.store import replaceable

    starts = ",".join(start) if start else None
    if plot:
        from symgd.pictures.extra import check_picture

        check_picture(plot, [data, starts], force)
    if output:
        check_place(output, [data, starts])
        replaceable(output, force)

    result = fitting.fit(
        formula_text(model),
        data,
        parse_start(starts),
        params=parse_values(param, "--param"),
        bounds=parse_box(bounds),
        sigma=sigma,
        absolute_sigma=absolute_sigma,
        loss=loss,
        loss_scale=loss_scale,
        drop_missing=drop_missing,
        decimal=decimal,
        sheet=sheet,
        search=not no_search,
        max_iter=max_iter,
    )
    try:
        if not json:
            print(result, flush=True)
    finally:  # The module is kept even if the report cannot be shown.
        if output:
            result.save(output, force)
    if output:
        wrote(output, json)
    if plot:
        result.plot(plot, force)
        wrote(plot, json)
    if json:
        report = {key: getattr(result, key) for key in _REPORTED}
        print_json(report | {"path": output and str(output)})
    if not result.success:
        raise typer.Exit(1)
