"""The solution, laid out for a terminal or as LaTeX."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import sympy

from symgd.extrema import reasons
from symgd.extrema.find import Finder
from symgd.extrema.notation import Plain
from symgd.extrema.precise import MP, Digits, Expr, digits, slope, value
from symgd.extrema.result import Family, Point
from symgd.wording import counted

MOST_WORKED = 12  # With more points, each gets one line.
MOST_FORMS = 4
_SHAPES = {0: "Family", 1: "Curve", None: "Curve"}  # by dimension
Field = tuple[str, list[str]]


def fields(
    found: Finder, points: Sequence[Point], families: Sequence[Family], outside: int, style: Plain
) -> Iterator[Field]:
    exercise = found.exercise
    formula = exercise.formula
    is_free = len(exercise.variables) > 1 and not exercise.relations
    yield "Formula", [style.math(f"f = {style.graph(formula.root)}")]
    sides = (
        (style.graph(c.args[0]), style.sign(c.op), style.graph(c.args[1]))
        for c in formula.constraints
    )
    yield "Subject to", [style.math(" ".join(each)) for each in sides]
    given = (f"{style.name(name)} = {style.graph(it)}" for name, it in exercise.params.items())
    yield "Parameters", [", ".join(map(style.math, given))] * bool(formula.params)
    yield "Hint", list(exercise.hints)
    yield "Equations", list(_equations(found, style))
    for family in families:
        yield (
            _SHAPES.get(family.dimension, "Set")
            if len(exercise.variables) > 1 or not family.dimension
            else "Interval",
            _family(family, is_free, style),
        )
    listed = [p for p in points if exercise.region or not _is_told(p, families)]
    for point in listed:
        why = reasons.of_point(point.working, style) if len(listed) <= MOST_WORKED else ()
        yield "Point", [_headline(point, style), *why]
    creases = (reasons.conditions(piece.sides, style) for piece in found.creases)
    lines = [f"f may have no gradient all along {each}." for each in creases]
    ending = "Only those points of a kink that are listed can be minima or maxima."
    yield "Kinks", [*lines, *[ending] * bool(lines and not found.searched)]
    yield "Result", list(_result(found, points, families, outside, style))


def _is_told(point: Point, families: Sequence[Family]) -> bool:
    """Does its family say all that there is to say?"""
    own = point.working.spot.family
    return any(
        own is not None
        and family.working
        and family.working.locus is own
        and family.kind != "undecided"
        for family in families
    )


def _equations(found: Finder, style: Plain) -> Iterator[str]:
    """What vanishes at a smooth critical point, for each form that the formula takes."""
    variables = found.exercise.variables
    forms: dict[tuple[Expr, ...], dict[str, None]] = defaultdict(dict)  # and where it takes it
    for piece in found.exercise.pieces:
        if not piece.on_kink:
            sides = {switch: piece.sides[switch] for switch in piece.sides if switch in piece.kinks}
            forms[piece.f, *piece.gaps][reasons.conditions(sides, style)] = None
    for (f, *gaps), places in forms.items() if len(forms) <= MOST_FORMS else ():
        names = reasons.multiplier_names(len(gaps), style)
        if len(forms) > 1:
            yield f"Where {', or '.join(places)}:"
        if gaps:
            terms = (
                f" - {name}{style.times}{style.bracketed(style.expr(gap))}"
                for name, gap in zip(names, gaps, strict=True)
            )
            yield style.math("L = f" + "".join(terms))
        for x in variables:
            rates = (_shortest(slope(gap, x)) for gap in gaps)
            pulls = sum(sympy.Symbol(name) * rate for name, rate in zip(names, rates, strict=True))
            label = style.partial("L" if gaps else "f", [x], len(variables) == 1)
            rate = _shortest(slope(f, x)) - pulls
            line = f"{label} = {style.expr(rate)}" + " = 0" * (not rate.is_number)
            yield "  " * (len(forms) > 1) + style.math(line)


def _shortest(expr: Expr) -> Expr:
    if sympy.count_ops(expr) > 60 or any(
        abs(p.exp) > 8 for p in expr.atoms(sympy.Pow) if p.exp.is_number
    ):
        return expr
    return min(
        [expr, sympy.powsimp(sympy.factor(expr)), sympy.expand(expr)], key=lambda e: len(str(e))
    )


def _about(exact: Sequence[Expr], style: Plain) -> str:
    """Exact values, followed by decimals unless they are fractions."""
    shown = style.point(exact)
    rounded = style.point([digits(value(each)) for each in exact])
    if all(each.is_Rational or each.has(Digits) for each in exact):
        return f"{style.approx if any(each.has(Digits) for each in exact) else '='} {shown}"
    return f"= {shown} {style.approx} {rounded}"


def _headline(point: Point, style: Plain) -> str:
    working = point.working
    place = style.math(f"{style.point(working.exercise.variables)} {_about(working.x, style)}")
    height = style.math(f"f {_about([working.height], style)}")
    is_free = len(point.x) > 1 and point.smooth and not working.active
    return f"{place}: {reasons.name_of(point.kind, is_free)}, {height}"


def _family(family: Family, is_free: bool, style: Plain) -> list[str]:
    if (working := family.working) is None:
        through = style.point([digits(MP.mpf(each)) for each in family.samples[0].tolist()])
        height = style.math(f"f {style.approx} {style.decimal(family.fun or 0.0)}")
        return [f"Through {style.math(through)}, among others: undecided, {height}"]
    why = reasons.of_family(working, style)
    parts = [] if family.kind == "undecided" and why else [reasons.name_of(family.kind, is_free)]
    if working.height is not None:
        parts.append(style.math(f"f {_about([working.height], style)}"))
    head = reasons.where(working.locus, style) + ": " * bool(parts) + ", ".join(parts)
    return [head, *[why] * bool(why)]


def _result(
    found: Finder, points: Sequence[Point], families: Sequence[Family], outside: int, style: Plain
) -> Iterator[str]:
    exercise = found.exercise
    ends = zip(exercise.variables, exercise.low, exercise.high, strict=True)
    le = style.sign("le")
    box = ", ".join(
        style.math(f"{style.decimal(low)} {le} {style.name(x.name)} {le} {style.decimal(high)}")
        for x, low, high in ends
    )
    anything = bool(points or families)
    if found.searched:
        cause = "The time for solving ran out" if found.timed_out else "No exact solution was found"
        yield f"{'These' if anything else 'None'} were found in {box}. There may be others."
        yield f"{cause}, so this is a numerical search."
    elif outside or (exercise.region and families):
        yield "These are all in the region." if anything else "There are none in the region."
        if outside:
            yield f"It leaves out {counted(outside, 'critical point')}."
    else:
        yield "These are all the critical points." if anything else "There are no critical points."
    if exercise.relations and len(points) > 1 and not (families or found.searched):
        heights = sorted((point.working.height for point in points), key=value)
        least, most = (
            style.math(f"f {_about([each], style)}") for each in (heights[0], heights[-1])
        )
        yield f"Among them, the least is {least} and the greatest is {most}."
    if found.cut_short:
        yield "There are too many points to list them all. Give a smaller region."
    elif not (exercise.region or found.searched) and any(
        p.working.spot.family and not _is_told(p, families) for p in points
    ):
        yield f"Of each family, those in {box} are listed."


def as_latex(entries: Sequence[Field]) -> str:
    items = (
        rf"\item[{label}] " + " \\\\\n  ".join(lines) for label, lines in entries if label != "Hint"
    )
    return "\n".join([r"\begin{description}", *items, r"\end{description}"])
