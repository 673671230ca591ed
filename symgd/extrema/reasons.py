"""Why a point or a family is of its kind, as a student would write it."""

from collections.abc import Generator, Iterator, Mapping

import sympy

from symgd.extrema.classify import kind_of
from symgd.extrema.families import Locus
from symgd.extrema.local import BOTH, Ways
from symgd.extrema.notation import Plain
from symgd.extrema.precise import Expr, sign, slope, value
from symgd.extrema.working import AtPoint, OnFamily, short

NAMES = {"minimum": "local minimum", "maximum": "local maximum", "undecided": "undecided"}
_SIGNS = {-1: "< 0", 0: "= 0", 1: "> 0"}


def name_of(kind: str, is_free: bool) -> str:
    """`is_free` is whether there are several variables and no constraint."""
    return NAMES.get(kind, "saddle point" if is_free else "neither")


def _outcome(ways: Ways) -> str:
    if ways.seen == BOTH:
        return "f is both higher and lower nearby"
    if ways.never == BOTH:
        return "no point nearby has another value of f"
    return f"f is never {'lower' if -1 in ways.never else 'higher'} nearby"


def _compared(it: Expr, style: Plain) -> str:
    """Such as "= 27 > 0"."""
    way = sign(value(it))
    return style.equals(it) + f" {_SIGNS[way]}" * bool(way)


def _determinant(matrix: Expr) -> Expr:
    found = matrix.det(method="laplace" if matrix.rows < 5 else "lu")
    return short(found, value(found))


def of_point(working: AtPoint, style: Plain) -> Iterator[str]:
    spot, ways, f = working.spot, working.ways, style.math("f")
    decided = kind_of(ways) != "undecided"
    if not spot.sharp:
        yield "This is a repeated root, found by a search: too few digits are known to test it."
        return
    if spot.piece.on_kink:
        what = "derivative" if len(spot.x) == 1 else "gradient"
        if working.exercise.relations:
            yield "This is on a kink or an edge, so there are no multipliers."
        else:
            yield (
                f"{f} changes form here, and its {what} is 0."
                if spot.smooth
                else (f"{f} has no {what} here.")
            )
        settled = False
    elif working.active:
        settled = yield from _constrained(working, style)
    else:
        settled = yield from _free(working, style)
    if settled:
        return
    if not decided:
        yield "Looking further did not settle it."
    elif len(spot.x) == 1 and ways.order > 2 and not spot.piece.equations:
        [x], order = working.exercise.variables, ways.order
        first = working.constant(spot.piece.f.diff(x, order))
        shown = style.math(f"{style.partial('f', [x] * order, True)} {_compared(first, style)}")
        parity = "odd" if order % 2 else "even"
        yield f"The first derivative that is not 0 is {shown}, and its order is {parity}."
    elif ways.order > 2 and not spot.piece.equations:
        yield f"The Taylor series, to order {ways.order}, shows that {_outcome(ways)}."
    else:
        yield f"Comparing values shows that {_outcome(ways)}."


def _free(working: AtPoint, style: Plain) -> Generator[str, None, bool]:
    """The second-derivative test. Returns whether it decides."""
    hessian, variables = working.hessian, working.exercise.variables
    settled = working.ways.order == 2 and kind_of(working.ways) != "undecided"
    silent = "." if settled else ", so the test is silent."

    def second(i: int, j: int) -> str:
        return style.partial("f", [variables[i], variables[j]], len(variables) == 1)

    corner = style.math(f"{second(0, 0)} {_compared(hessian[0, 0], style)}")
    if len(variables) == 1:
        yield corner + silent
        return settled
    yield style.math(f"H = {style.matrix(hessian.tolist())}")
    if len(variables) == 2:
        xx, xy, _, yy = (style.bracketed(style.expr(each)) for each in hessian)
        rule = f"{second(0, 0)}{style.times}{second(1, 1)} - {style.power(second(0, 1), 2)}"
        found = _determinant(hessian)
        line = style.math(f"D = {rule} = {xx}{yy} - {style.power(xy, 2)} {_compared(found, style)}")
        yield line + f", and {corner}" * (value(found) > 0) + silent
    else:
        minors = (_determinant(hessian[:k, :k]) for k in range(1, len(variables) + 1))
        each = (f"{style.below('D', k)} {style.equals(d)}" for k, d in enumerate(minors, 1))
        shape = {"minimum": "positive definite", "maximum": "negative definite"}
        verdict = shape.get(kind_of(working.ways), "indefinite") if settled else "only semidefinite"
        listed = ", ".join(map(style.math, each))
        yield f"The leading minors are {listed}. {style.math('H')} is {verdict}{silent}"
    return settled


def multiplier_names(count: int, style: Plain) -> list[str]:
    return [style.pull] if count == 1 else [style.below(style.pull, k + 1) for k in range(count)]


def _constrained(working: AtPoint, style: Plain) -> Generator[str, None, bool]:
    """The multipliers' signs and the bordered Hessian. Returns whether they decide."""
    piece, variables, weights = working.spot.piece, working.exercise.variables, working.multipliers
    if weights is None:
        yield "The constraints' gradients are dependent here, and no multipliers exist."
        return False
    relations, ways = working.exercise.relations, working.ways
    names = multiplier_names(len(weights), style)
    yield ", ".join(
        style.math(f"{n} {style.equals(w)}") for n, w in zip(names, weights, strict=True)
    )
    walls = [k for k in working.active if relations[k].op != "eq"]
    for k in walls:
        if inward := sign(value(weights[k])) * (1 if relations[k].op == "ge" else -1):
            which = "the constraint" if len(relations) == 1 else f"constraint {k + 1}"
            yield f"{style.math('f')} {'rises' if inward > 0 else 'falls'} inward from {which}."
    count = len(working.active)
    if len(variables) != count + 1:
        if len(variables) > count and ways.order == 2 and not walls and ways.is_settled:
            shape = "indefinite" if ways.seen == BOTH else "positive definite"
            shape = "negative definite" if ways.seen == {-1} else shape
            yield f"Along the constraints, the Hessian of {style.math('L')} is {shape}."
            return True
        return False
    pulls = [sympy.Dummy() for _ in working.active]
    lagrangian = piece.f - sum(
        m * piece.gaps[k] for m, k in zip(pulls, working.active, strict=True)
    )
    given = {m: weights[k] for m, k in zip(pulls, working.active, strict=True)}
    inner = working.second(lagrangian.xreplace(given), variables)
    border = sympy.Matrix(
        [[working.constant(slope(piece.gaps[k], x)) for x in variables] for k in working.active]
    )
    bordered = sympy.BlockMatrix([[sympy.zeros(count), border], [border.T, inner]]).as_explicit()
    found = _determinant(bordered)
    bend = sign(value(found)) * (-1) ** count
    ending = f"f curves {'up' if bend > 0 else 'down'} along the constraint" + "s" * (count > 1)
    yield f"The bordered Hessian is {style.math(style.matrix(bordered.tolist()))}."
    shown = style.math(f"D {_compared(found, style)}")
    yield f"Its determinant is {shown}, so {ending if bend else 'the test is silent'}."
    return bool(bend) and ways.order == 2 and ways.is_settled


def conditions(sides: Mapping[Expr, int], style: Plain) -> str:
    """The signs of switches, with the equations first."""
    found = []
    for switch, side in sorted(sides.items(), key=lambda each: abs(each[1])):
        constant, rest = switch.as_independent(*switch.free_symbols, as_Add=True)
        op = {-1: "lt", 0: "eq", 1: "gt"}[side]
        found.append(style.math(f"{style.expr(rest)} {style.sign(op)} {style.expr(-constant)}"))
    return " and ".join(found)


def where(locus: Locus, style: Plain) -> str:
    taken = {x.name for x in locus.exercise.variables}
    letters = (each for each in "kmnjlpqrstuvwabcdghiKMN" if each not in taken)
    counters = {k: sympy.Symbol(next(letters)) for k in locus.counters}
    values = locus.solution.values
    parts = [
        style.math(f"{style.name(x.name)} {_in_terms_of(values[x], counters, style)}")
        for x in locus.exercise.variables
        if x in values
    ]
    if (equation := locus.solution.equation) is not None:
        parts.append(conditions({equation: 0}, style))
    sides = locus.piece.sides.items()
    if left := {s: side for s, side in sides if side and not locus.on(s).expand().is_number}:
        parts.append(conditions(left, style))
    whole = " and ".join(style.math(k.name) for k in counters.values())
    written = ", ".join(parts) or "wherever f is defined"

    return written + f", for every whole {whole}" * bool(whole)


def _in_terms_of(expr: Expr, counters: dict[Expr, Expr], style: Plain) -> str:
    """Such as "= pi/2 + 2*pi*k", with the whole numbers last."""
    first, turns = expr.as_independent(*counters, as_Add=True)
    if counters and first and turns:
        rest = style.expr(turns.xreplace(counters))
        return f"{style.equals(first)} " + (f"- {rest[1:]}" if rest[0] == "-" else f"+ {rest}")
    forms = [expr, sympy.together(expr), sympy.cancel(expr)]
    return style.equals(min(forms, key=sympy.count_ops).xreplace(counters))


def of_family(working: OnFamily, style: Plain) -> str:
    locus, ways = working.locus, working.ways
    if locus.dimension == len(locus.exercise.variables) - len(locus.piece.equalities) and (
        not locus.piece.zeros
    ):
        return "f is constant here, so each point is as much a maximum as a minimum."
    if working.rise is not None:
        rise = style.expr(working.rise.xreplace({k: sympy.Symbol("k") for k in locus.counters}))
        cases = (
            f"a {NAMES[kind]} where {style.math(f'{rise} {_SIGNS[way]}')}"
            for way, kind in ((1, "minimum"), (-1, "maximum"))
            if way in locus.piece.signs(working.rise)
        )
        return f"It is {', '.join(cases)}, and elsewhere undecided."
    if kind_of(ways) == "undecided":
        return "" if locus.dimension else "The kind may change from one to the next."
    if not locus.dimension:
        return ""
    if not ways.order:
        return f"By its form, {_outcome(ways)}."
    return f"Across it, the derivatives of order {ways.order} show that {_outcome(ways)}."
