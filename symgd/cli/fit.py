"""`symgd fit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from symgd.cli.common import (
    BoundsOption,
    DecimalOption,
    ForceFlag,
    JsonFlag,
    SheetOption,
    flag_number,
    formula_text,
    parse_box,
    parse_values,
    print_json,
)
from symgd.cli.showing import wrote
from symgd.cli.start import DropMissingFlag, parse_start
from symgd.errors import SymgdError

_GIVEN = (
    "model",
    "columns",
    "parameters",
    "fixed",
    "where",
    "dropped",
    "loss",
    "hints",
    "left_out",
)
_ENDED = ("rows", "success", "reason", "message")
_FOUND = (
    *("params", "stderr", "intervals", "derived", "covariance", "correlation", "rss", "r_squared"),
    *("dof", "loglik", "aic", "bic", "loss_scale"),
)


def fit(
    model: Annotated[
        str,
        typer.Argument(metavar="MODEL", help='Such as "y = a*exp(-b*x)". - reads standard input.'),
    ],
    data: Annotated[
        Path | None, typer.Argument(metavar="DATA.csv", help="A table: text, or an .xlsx workbook.")
    ] = None,
    named: Annotated[
        Path | None, typer.Option("--data", metavar="FILE", help="Another way to give the table.")
    ] = None,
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
        list[str] | None,
        typer.Option(metavar="FORMULA", help="Each row's error: a column, or such as sqrt(y)."),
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
        typer.Option(
            metavar="SIZE",
            parser=flag_number,
            help="Where outliers begin. By default it is estimated.",
        ),
    ] = None,
    derive: Annotated[
        list[str] | None,
        typer.Option(metavar='"h = 1/b"', help="Report this too, with its error. Repeatable."),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="CONDITION", help='Fit only rows such as t >= 2 and batch == "A".'),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Fit the rows of each label separately. Repeatable."),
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
    backend: Annotated[
        str | None, typer.Option(metavar="NAME", help="numba compiles the fits from a start.")
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw curve, bands and residuals: .png, .svg or .pdf."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Keep the module (.py), or the table of --by (.csv).",
        ),
    ] = None,
    force: ForceFlag = False,
    json: JsonFlag = False,
) -> None:
    """Fit a model to a table. Names that are not columns are its parameters.

    No starting values are needed. Put a header with spaces in backticks: `Time (s)`.
    count ~ poisson(exp(a + b*x)) is a likelihood, and so with normal, student, bernoulli,
    binomial, negbinomial, exponential, gamma and weibull.

    Example:  symgd fit "y = a*exp(-b*x)" data.csv
    """
    from symgd import fitting
    from symgd.disk.outputs import check_place
    from symgd.disk.sheets import check_sheet
    from symgd.emit.store import replaceable

    if (data is None) == (named is None):
        raise SymgdError('give one table after the model, as in: symgd fit "y = a*x + b" data.csv')
    inputs = [data or named, *(start or ())]
    if plot:
        from symgd.pictures.extra import check_picture

        check_picture(plot, inputs, force)
    if output and output.suffix.lower() == ".csv":
        if not by:
            raise SymgdError(f"{output} would be a table of groups. Give --by, or a name in .py.")
        check_sheet(output, inputs, force)
    elif output:
        check_place(output, inputs)
        replaceable(output, force)

    result = fitting.fit(
        formula_text(model),
        data or named,
        parse_start(start),
        params=parse_values(param, "--param"),
        bounds=parse_box(bounds),
        sigma=sigma or None,
        absolute_sigma=absolute_sigma,
        loss=loss,
        loss_scale=loss_scale,
        derive=derive,
        where=where,
        by=by,
        drop_missing=drop_missing,
        decimal=decimal,
        sheet=sheet,
        search=not no_search,
        max_iter=max_iter,
        backend=backend,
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
        report = _fields(result, *_GIVEN, *_ENDED, *(["by"] if by else _FOUND))
        if by:
            report["groups"] = {k: _fields(v, *_ENDED, *_FOUND) for k, v in result.groups.items()}
        print_json(report | {"path": output and str(output)})
    if not result.success:
        raise typer.Exit(1)


def _fields(result: Any, *names: str) -> dict[str, Any]:
    return {name: getattr(result, name) for name in names}
