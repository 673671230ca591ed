"""`symgd run`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from symgd.cli.common import JsonFlag, formula_text, parse_box, print_json
from symgd.cli.flags import build_options, with_build_flags
from symgd.cli.start import DropMissingFlag, SizeOption, StartOption, parse_start
from symgd.errors import SymgdError

if TYPE_CHECKING:
    from symgd.run.problem import Array, Problem

FIELDS = ("x", "fun", "jac", "nit", "nfev", "success", "reason", "message")


@with_build_flags
def run(
    formula: Annotated[
        str,
        typer.Argument(
            metavar="FORMULA|MODULE.py",
            help="A formula (- reads standard input), or a generated module, which is executed.",
        ),
    ],
    start: StartOption = None,
    size: SizeOption = None,
    starts: Annotated[
        int | None,
        typer.Option("--starts", metavar="N", help="Run from N starts, and list the minima."),
    ] = None,
    region: Annotated[
        list[str] | None,
        typer.Option(metavar="x=-5:5", help="Where --starts lie. Default: the bounds, or -5:5."),
    ] = None,
    drop_missing: DropMissingFlag = False,
    json: JsonFlag = False,
    **flags: Any,
) -> None:
    """Minimise a formula, and say what kind of point was found.

    Example:  symgd run "(1 - x)^2 + 100*(y - x^2)^2" --start -1.2,1
    """
    from symgd.run.problem import open_problem
    from symgd.run.starts import point_length, region_of, spread_starts, start_point

    if starts is not None and start is not None:
        raise SymgdError("--start and --starts exclude each other. Place the starts with --region.")
    if region and starts is None:
        raise SymgdError("--region places many starts. Add --starts, or use --bounds.")
    problem = open_problem(formula_text(formula), drop_missing, **build_options(flags))
    if starts is None:
        success = _one(problem, start_point(problem, parse_start(start), size), json)
    else:
        box = region_of(problem, point_length(problem, size), parse_box(region, "--region"))
        success = _many(problem, spread_starts(starts, *box), box, json)
    if not success:
        raise typer.Exit(1)


def _one(problem: "Problem", start: "Array", json: bool) -> bool:
    from symgd.run.verdict import judge, rate_advice
    from symgd.run.watch import watched
    from symgd.show.report import field, point_text, show_result

    if not json:
        _show_problem(problem)
        if problem.plan.name != "grid":
            inside = start.clip(*problem.box(len(start)))
            moved = "  (moved inside the bounds)" * bool((inside != start).any())
            field("Start", point_text(problem, inside, 15) + moved)
    result = watched(problem, start)
    verdict = judge(problem, result, start)
    reached = verdict.kind == ("maximum" if problem.plan.maximize else "minimum")
    rate = None if reached and result.success else rate_advice(problem, result, start)
    if json:
        print_json(_report(problem, result, start, verdict) | {"stable_rate": rate})
    else:
        show_result(problem, result, verdict, rate)
    return bool(result.success)


def _many(problem: "Problem", starts: "Array", box: tuple["Array", "Array"], json: bool) -> bool:
    from symgd.run.minima import row, sweep
    from symgd.run.verdict import judge
    from symgd.show.report import field, show_sweep, unreached

    if problem.plan.name == "grid":
        raise SymgdError("grid searches the whole of the bounds, and has no use for --starts.")
    found = sweep(problem, starts)
    if json:
        result = found.minima[0].result if found.minima else row(found.results, 0)
        start = found.minima[0].start if found.minima else starts[0]
        minima = [{"x": m.result.x, "fun": m.result.fun, "count": m.count} for m in found.minima]
        report = _report(problem, result, start, judge(problem, result, start))
        print_json(report | {"starts": len(starts), "minima": minima, "others": unreached(found)})
    else:
        _show_problem(problem)
        sides = zip(problem.labels(len(box[0]))[:6], *box, strict=False)
        over = ", ".join(f"{name} = {low:g}:{high:g}" for name, low, high in sides)
        field("Starts", f"{len(starts):,}, over {over}" + ", ..." * (len(box[0]) > 6))
        show_sweep(problem, found)
    return bool(found.minima)


def _show_problem(problem: "Problem") -> None:
    from symgd.show.report import field, show_formula

    show_formula(problem.formula)
    if problem.dropped:
        field("Dropped", f"{problem.dropped:,} rows with a missing value", "yellow")


def _report(problem: "Problem", result: Any, start: "Array", verdict: Any) -> dict[str, Any]:
    from symgd.text import reading

    formula = problem.formula
    return {
        "formula": reading(formula),
        "variables": formula.variables,
        "hints": formula.hints,
        "start": start,
        **{name: getattr(result, name) for name in FIELDS},
        "trace": result.trace and vars(result.trace),
        "verdict": verdict.kind,
        "distance": verdict.distance,
    } | ({"dropped": problem.dropped} if formula.columns else {})
