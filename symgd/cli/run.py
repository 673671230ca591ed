"""`symgd run`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from symgd.cli.common import (
    ForceFlag,
    JsonFlag,
    TargetArgument,
    formula_text,
    parse_box,
    print_json,
)
from symgd.cli.flags import build_options, with_build_flags
from symgd.cli.showing import (
    ExactFlag,
    LatexFlag,
    PlotOption,
    RegionOption,
    TableFlag,
    TraceOption,
    describe,
    show_problem,
    show_start,
    wrote,
)
from symgd.cli.start import DropMissingFlag, StartOption, parse_start
from symgd.errors import SymgdError

if TYPE_CHECKING:
    from symgd.run.minima import Sweep
    from symgd.run.problem import Array, Problem
    from symgd.show.sheet import Sheet

FIELDS = ("x", "fun", "jac", "nit", "nfev", "success", "reason", "message")


class _Asked(NamedTuple):
    table: bool
    exact: bool
    latex: bool
    trace: Path | None
    plot: Path | None
    json: bool
    region: Any
    errors: bool

    @property
    def quiet(self) -> bool:
        return self.json or self.latex


@with_build_flags
def run(
    formula: TargetArgument,
    start: StartOption = None,
    starts: Annotated[
        int | None,
        typer.Option("--starts", metavar="N", help="Run from N starts, and list the minima."),
    ] = None,
    region: RegionOption = None,
    drop_missing: DropMissingFlag = False,
    errors: Annotated[
        bool, typer.Option("--errors", help="Standard errors, if f is a negative log-likelihood.")
    ] = False,
    table: TableFlag = False,
    exact: ExactFlag = False,
    latex: LatexFlag = False,
    trace: TraceOption = None,
    plot: PlotOption = None,
    force: ForceFlag = False,
    json: JsonFlag = False,
    **flags: Any,
) -> None:
    """Minimise a formula, and say what kind of point was found.

    Example:  symgd run "(1 - x)^2 + 100*(y - x^2)^2" --start -1.2,1
    """
    from symgd.run.many import check_starts, sweep_region
    from symgd.run.problem import open_problem
    from symgd.run.starts import starts_to_try

    sides = parse_box(region, "--region")
    asked = _Asked(table or exact or latex, exact, latex, trace, plot, json, sides, errors)
    check_starts(start, starts, None if plot else region)
    if starts is not None and (asked.table or trace):
        raise SymgdError("a table or a trace follows one run. Give one --start, not --starts.")
    inputs = [formula, *(start or ()), flags["data"]]
    if trace:
        from symgd.show.trace import check_length, check_trace

        check_trace(trace, inputs, force)
    if plot:
        from symgd.pictures.extra import FIGURE_SUFFIXES, SUFFIXES, check_picture

        check_picture(plot, inputs, force, SUFFIXES if starts is None else FIGURE_SUFFIXES)
    problem = open_problem(formula_text(formula), drop_missing, **build_options(flags))
    if trace:
        check_length(problem)
    if starts is None:
        success = _one(problem, starts_to_try(problem, parse_start(start), None), asked)
    else:
        found, box = sweep_region(problem, starts, asked.region, None)
        success = _many(problem, found, box, asked)
    if not success:
        raise typer.Exit(1)


def _one(problem: "Problem", starts: Iterator["Array"], asked: _Asked) -> bool:
    from symgd.run.verdict import judge, rate_advice
    from symgd.run.watch import first_success
    from symgd.show.report import show_result

    start, table = next(starts), None
    _check_errors(problem, start, asked)
    if asked.exact:  # First, since it may refuse.
        from symgd.show import exact

        table = exact.sheet(problem, start, asked.latex)
    if not asked.quiet:
        show_problem(problem)
    start, result, failed = first_success(problem, start, starts)
    if not asked.quiet and problem.plan.name != "grid":
        show_start(problem, start, failed, result.success)
    verdict = judge(problem, result, start)
    reached = verdict.kind == ("maximum" if problem.plan.maximize else "minimum")
    rate = None if reached and result.success else rate_advice(problem, result, start)
    report = (
        _report(problem, result, start, verdict) | {"stable_rate": rate, "failed_starts": failed}
        if asked.json
        else {}
    )
    finished = result.reason != "interrupted"  # Tables and files would take as long again.
    if asked.table and finished:
        report |= _show_table(table, problem, start, result, asked)
    if not asked.quiet:
        show_result(problem, result, verdict, rate)
    elif not (asked.json or result.success):
        typer.echo(result.message, err=True)
    report |= _errors(problem, result.x, reached and result.success, asked)
    if (asked.trace or asked.plot) and finished:
        _write_files(problem, start, result, asked)
    if asked.json:
        print_json(report)
    return bool(result.success)


def _check_errors(problem: "Problem", start: "Array", asked: _Asked) -> None:
    if asked.errors:
        from symgd.run.errors import check_errors

        check_errors(problem, len(start))


def _errors(problem: "Problem", x: "Array", reached: bool, asked: _Asked) -> dict[str, Any]:
    """Print the errors, if they are asked for, and return what they add to the JSON."""
    if not asked.errors:
        return {}
    from symgd.run.errors import errors_at
    from symgd.show.errors import plain_errors, show_errors

    errors = errors_at(problem, x, reached)
    if not asked.quiet:
        show_errors(problem, x, errors)
    return plain_errors(problem, errors)


def _show_table(
    fractions: "Sheet | None", problem: "Problem", start: "Array", result: Any, asked: _Asked
) -> dict[str, Any]:
    """Print the table, or return what it adds to the JSON."""
    from symgd.run.entry import Entry
    from symgd.show import iterations

    if fractions:
        table = iterations.up_to(fractions, result.nit)
    else:
        table = iterations.sheet(Entry(problem, start, result), asked.latex)
    if asked.json:
        return {"table": table.plain()} | ({"latex": table.latex()} if asked.latex else {})
    typer.echo(table.latex() if asked.latex else f"\n{table.text()}\n")
    return {}


def _write_files(problem: "Problem", start: "Array", result: Any, asked: _Asked) -> None:
    from symgd import pictures
    from symgd.run.entry import Entry
    from symgd.show.trace import write_trace

    entry = Entry(problem, start, result)
    if asked.trace:
        wrote(asked.trace, asked.quiet, write_trace(entry, asked.trace))
    if asked.plot:
        pictures.save(entry, asked.plot, asked.region)
        wrote(asked.plot, asked.quiet)


def _many(problem: "Problem", found: "Sweep", box: tuple["Array", "Array"], asked: _Asked) -> bool:
    from symgd.run.minima import row
    from symgd.run.verdict import judge
    from symgd.show.report import field, show_sweep, unreached

    starts = found.starts
    _check_errors(problem, starts[0], asked)
    if not asked.json:
        show_problem(problem)
        sides = zip(problem.labels(len(box[0]))[:6], *box, strict=False)
        over = ", ".join(f"{name} = {low:g}:{high:g}" for name, low, high in sides)
        field("Starts", f"{len(starts):,}, over {over}" + ", ..." * (len(box[0]) > 6))
        show_sweep(problem, found)
    best = found.minima[0].result.x if found.minima else starts[0]
    errors = _errors(problem, best, bool(found.minima), asked)
    if asked.plot:
        from symgd import pictures

        pictures.save_basins(problem, found, box, asked.plot)
        wrote(asked.plot, asked.json)
    if asked.json:
        result = found.minima[0].result if found.minima else row(found.results, found.lowest)
        start = found.minima[0].start if found.minima else starts[found.lowest]
        minima = [
            {"x": m.result.x, "point": problem.by_name(m.result.x), "fun": m.result.fun}
            | {"count": m.count, "shape": m.shape}
            | problem.held(m.result)
            for m in found.minima
        ]
        report = _report(problem, result, start, judge(problem, result, start)) | errors
        print_json(report | {"starts": len(starts), "minima": minima, "others": unreached(found)})
    return bool(found.minima)


def _report(problem: "Problem", result: Any, start: "Array", verdict: Any) -> dict[str, Any]:
    labels = {name: problem.layout.names[axis] for name, axis in problem.formula.labels.items()}
    return describe(problem) | {
        "start": start,
        **{name: getattr(result, name) for name in FIELDS},
        **problem.held(result),
        "point": problem.by_name(result.x),
        **({"labels": labels} if labels else {}),
        "trace": result.trace and vars(result.trace),
        "verdict": verdict.kind,
        "distance": verdict.distance,
    }
