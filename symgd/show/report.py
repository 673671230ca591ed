"""What the commands print about a formula and a run, as labelled fields."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import typer

from symgd.derive.algebra import add
from symgd.formula.graph import ZERO, Formula, Node, fold, node
from symgd.formula.graph import Array as Whole
from symgd.formula.shapes import declaration
from symgd.formula.text import in_matrices, reading, text, text_of_many
from symgd.wording import LABEL_WIDTH, columns_text, counted, in_columns

if TYPE_CHECKING:
    from symgd.derive.derivatives import Derivatives
    from symgd.run.minima import Sweep
    from symgd.run.problem import Array, Problem
    from symgd.run.verdict import Verdict

MOST_ROWS = 12
MOST_COLUMNS = 400

VERDICTS = {
    "minimum": "a local minimum",
    "maximum": "a local maximum",
    "saddle": "a saddle: f falls one way and rises another",
    "not-stationary": "not a stationary point: f still slopes here",
    "infeasible": "it breaks the constraints",
    "inconclusive": "slope and curvature do not show what this point is",
}


def field(label: str, lines: str | Iterable[str], colour: str | None = None) -> None:
    """A labelled entry. One that is too long is cut, and says so."""
    rows = [lines] if isinstance(lines, str) else list(lines)
    if len(rows) > MOST_ROWS:
        rows = [*rows[: MOST_ROWS - 2], f"... {len(rows) - MOST_ROWS + 1:,} more", rows[-1]]
    for row in rows:
        head = typer.style(label.ljust(LABEL_WIDTH), bold=True)
        typer.echo(head + typer.style(clipped(row), fg=colour))
        label = ""


def clipped(row: str) -> str:
    return (
        row if len(row) <= MOST_COLUMNS else f"{row[:MOST_COLUMNS]} ... ({len(row):,} characters)"
    )


def show_formula(formula: Formula) -> None:
    field("Formula", reading(formula))
    for hint in formula.hints:
        field("Hint", hint, "yellow")
    field("Variables", ", ".join(formula.declarations()))
    params = [f"{name} = {value:.15g}" for name, value in formula.params.items()]
    params += [_sized(name, formula, array.shape) for name, array in formula.arrays.items()]
    if params:
        field("Parameters", ", ".join(params))
    if formula.columns:
        field("Columns", columns_text(formula.columns))
    for name, headers in formula.matrices.items():
        listed = headers if len(headers) < MOST_ROWS else (*headers[:3], "...", headers[-1])
        field("Matrix", f"{declaration(name, formula.shapes[name])} = {', '.join(listed)}")


def _sized(name: str, formula: Formula, shape: tuple[int, ...]) -> str:
    axes = ",".join(map(str, formula.shapes[name]))
    return f"{name}[{axes}] ({' by '.join(map(str, shape)) if shape[1:] else f'length {shape[0]}'})"


def gradient_lines(derived: Derivatives) -> list[str]:
    """The gradient that the module computes. Those of a vector's elements add up."""
    leaves = [*derived.scalars, *(leaf for leaf in derived.gradient if leaf.op == "element")]
    slopes = [derived.gradient.get(leaf, ZERO) for leaf in leaves]

    def thawed(old: Node, args: list[Node]) -> Node:
        return args[0] if old.op == "frozen" else node(old.op, *args, value=old.value)

    plain = fold(slopes, thawed)
    slopes = [plain[slope] for slope in slopes]
    if lines := _in_matrices(derived, leaves, slopes):
        return lines
    definitions, texts = text_of_many(slopes, derived.steps)
    lines = [
        f"df/d{text(leaf)} {'+=' if leaf.op == 'element' else '='} {slope}"
        + "".join(f" {_loop(i)}" for i in leaf.indices)
        for leaf, slope in zip(leaves, texts, strict=True)
    ]
    return [*definitions, *lines]


def _in_matrices(derived: Derivatives, leaves: list[Node], slopes: list[Node]) -> list[str]:
    """The same for whole arrays, if it needs no indices."""
    axes = [leaf.indices for leaf in leaves]
    whole = in_matrices(derived.formula, [*map(Whole, leaves + slopes, axes * 2)], derived.steps)
    if not whole:
        return []
    sums: dict[Node, Node] = {}
    for part, slope in zip(whole[0], whole[0][len(leaves) :], strict=False):
        sums[part] = add(sums.get(part, ZERO), slope)
    definitions, texts = text_of_many(sums.values(), whole[1])
    signs = ("+=" if part.op in ("take", "diagonal") else "=" for part in sums)
    return definitions + [
        f"df/d{text(p)} {s} {t}" for p, s, t in zip(sums, signs, texts, strict=True)
    ]


def _loop(index: Node) -> str:
    """Such as " for i in range(n)", just as a sum over this index writes it."""
    return text(node("sum", ZERO, index)).removeprefix("sum(0").removesuffix(")")


def point_text(problem: Problem, point: Array, digits: int = 10) -> str:
    if _is_shaped(problem.formula):
        return ", ".join(_parts(problem, point, digits, MOST_ROWS // 2))
    if len(point) > 2 * MOST_ROWS:
        values = [f"{value:.{digits}g}" for value in (*point[:3], *point[-2:])]
        return f"[{', '.join([*values[:3], '...', *values[3:]])}]  ({len(point):,} values)"
    labels = problem.labels(len(point))
    return ", ".join(
        f"{name} = {value:.{digits}g}" for name, value in zip(labels, point, strict=True)
    )


def _is_shaped(formula: Formula) -> bool:
    """Whether a list of all its elements would hide which array each belongs to."""
    return bool(formula.vectors) and (
        len(formula.variables) > 1 or formula.shapes[formula.vectors[0]][1:] != ()
    )


def _parts(problem: Problem, point: Array, digits: int, most: int) -> Iterator[str]:
    """Each variable by name, with no more than `most` numbers along an axis."""

    def listed(part: Any, labels: Sequence[Sequence[str] | None]) -> str:
        if not labels:
            return f"{part:.{digits}g}"
        places = range(len(part)) if len(part) <= most else (0, 1, None, len(part) - 1)
        items = (
            "..."
            if k is None
            else (f"{labels[0][k]}: " if labels[0] else "") + listed(part[k], labels[1:])
            for k in places
        )
        return f"[{', '.join(items)}]"

    for name, part in problem.by_name(point).items():
        axes = problem.formula.shapes.get(name, ())
        size = f"  ({' by '.join(map(str, part.shape))}{' values' * (len(axes) == 1)})"
        cut = max(part.shape, default=0) > most
        yield f"{name} = {listed(part, [*map(problem.layout.names.get, axes)])}{size * cut}"


def _point_lines(problem: Problem, point: Array, digits: int) -> str | list[str]:
    """A line for each variable, and for each row of a matrix if there is room."""
    if not _is_shaped(problem.formula):
        return point_text(problem, point, digits)
    parts = [*_parts(problem, point, digits, MOST_ROWS)]
    rows = [
        row
        for part in parts
        for row in part.replace("], ", "],\n" + " " * (part.index("=") + 3)).splitlines()
    ]
    return rows if len(rows) <= MOST_ROWS else [*_parts(problem, point, digits, 4)]


def show_result(problem: Problem, result: Any, verdict: Verdict, rate: float | None) -> None:
    for each in result_fields(problem, result, verdict, rate):
        field(*each)


def result_fields(
    problem: Problem, result: Any, verdict: Verdict, rate: float | None
) -> Iterator[tuple[str, str | list[str], str | None]]:
    """What the terminal and the page say of a run: each field's label, lines and colour."""
    sought = "maximum" if problem.plan.maximize else "minimum"
    digits = 15 if problem.plan.name == "neighbors" else 9
    yield "Point", _point_lines(problem, result.x, digits), None
    yield "Value", f"f = {result.fun:.12g}", None
    evaluations = f", {counted(result.nfev, 'evaluation')}" if result.nfev else ""
    yield "Work", counted(result.nit, "iteration") + evaluations, None
    if result.reason == "max-iter" and problem.plan.is_counted:
        yield "Stopped", f"After {counted(result.nit, 'iteration')}, as --max-iter asked.", None
    else:
        yield (
            ("Stopped", result.message, None)
            if result.success
            else ("Failed", result.message, "red")
        )
    words = VERDICTS[verdict.kind]
    if math.isnan(result.fun):
        words = f"no {sought}; f is not defined here"
    elif verdict.kind == "inconclusive":
        words = f"not known to be a {sought}: {words}"
    elif verdict.kind != sought:
        words = f"no {sought}; {words}"
    elif math.isfinite(verdict.distance) and verdict.distance:
        words += f", about {verdict.distance:.2g} away"
    colour = "green" if verdict.kind == sought else "yellow"
    yield "Verdict", words, colour
    if problem.formula.constraints or problem.plan.bounds:
        from symgd.show.limits import limit_fields

        yield from limit_fields(problem, result, verdict.kind == sought)
    if rate:
        rule = " (2/λmax)" if problem.plan.name == "gd" else ""
        lr = problem.plan.settings["lr"]
        advice = f"The rate {lr:g} is unstable here. Keep --lr below {rate:.4g}{rule}."
        yield "Advice", advice, None


def show_sweep(problem: Problem, found: Sweep) -> None:
    climbs = problem.plan.maximize
    plural = "maxima" if climbs else "minima"
    lies = {
        "point": "",
        "valley": f"a ring or {'ridge' if climbs else 'valley'} of equal {plural}, through ",
        "plateau": f"a plateau of equal {plural}, through ",
    }
    cells = [
        (
            f"f = {each.result.fun:.10g}",
            counted(each.count, "start"),
            lies[each.shape] + point_text(problem, each.result.x, 8),
        )
        for each in found.minima
    ]
    rows = in_columns(cells, "<<<")
    summary = f"{len(rows):,} found" + ", best first" * (len(rows) > 1)
    field(plural.title(), summary, None if rows else "red")
    field("", rows)
    if others := unreached(found):
        field("Others", ", ".join(f"{count:,} {reason}" for reason, count in others.items()))
    if not rows:
        end, results = found.lowest, found.results
        where = [
            f"f = {results.fun[end]:.10g}, at {point_text(problem, results.x[end], 8)}",
            f"from the start {point_text(problem, found.starts[end], 8)}",
        ]
        field("Highest" if climbs else "Lowest", where * math.isfinite(results.fun[end]))
        field("Stopped" if results.success[end] else "Failed", str(results.message[end]), "red")


def unreached(found: Sweep) -> dict[str, int]:
    """How the starts that reached no minimum ended."""
    lost = found.reached < 0
    endings = zip(found.results.success[lost], found.results.reason[lost], strict=True)
    counts = Counter("stopped elsewhere" if met else str(reason) for met, reason in endings)
    return counts + Counter(interrupted=found.unrun)
