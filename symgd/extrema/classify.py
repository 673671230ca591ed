"""What kind of point this is, from each piece that touches it.

A side of a switch, s >= 0, is the smooth equation s = w^2 in one more variable. So one test serves
for constraints, kinks, roots and the edge of the domain.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, product
from math import lcm

import numpy as np
import sympy

from symgd.extrema import precise
from symgd.extrema.local import BOTH, Ways, along, only
from symgd.extrema.pieces import Piece
from symgd.extrema.precise import (
    MP,
    Digits,
    Expr,
    Place,
    Real,
    Undefined,
    gradient,
    sign,
    total,
    value,
)
from symgd.extrema.roots import recognised
from symgd.extrema.signs import is_quadratic
from symgd.extrema.solve import solve

_NEAR = [MP.mpf(10) ** -places for places in (12, 24)]


def kind_of(ways: Ways) -> str:
    if ways.seen == BOTH:
        return "saddle"
    return "minimum" if -1 in ways.never else "maximum" if 1 in ways.never else "undecided"


def classify(pieces: Sequence[Piece], home: Piece, at: Place, height: Expr, jumps: bool) -> Ways:
    """`height` is f at the point. `jumps` is whether f may be discontinuous."""
    near = [piece for piece in pieces if piece is home or piece.touches(at)]
    if not jumps:  # The others are edges of these.
        near = [a for a in near if not any(_is_edge(a, b) for b in near)]
    each = [_in_piece(piece, at, height) for piece in near]
    seen = frozenset().union(*(ways.seen for ways in each))
    never = BOTH.intersection(*(ways.never for ways in each))
    if len(seen | never) < 2:
        seen |= _probed(near, at, value(home.f, at)) - never
    return Ways(seen, never, max(ways.order for ways in each))


def _is_edge(piece: Piece, of: Piece) -> bool:
    if piece is of or piece.sides.keys() != of.sides.keys():
        return False
    return all(side in (0, of.sides[switch]) for switch, side in piece.sides.items())


def by_form(piece: Piece, height: Expr) -> Ways:
    """What the look of f - height rules out, as when it is a sum of squares."""
    if height.has(Digits):
        return Ways()
    return Ways(never=BOTH - piece.signs(piece.f - height))


def _in_piece(piece: Piece, at: Place, height: Expr) -> Ways:
    found = Ways()
    with suppress(Undefined):
        found = _lifted(piece, at, value(height))
    if not found.is_settled:
        found |= by_form(piece, height)
    if not found.is_settled:
        with suppress(Undefined):
            if piece.equations:
                found |= _on_branches(piece, at, height)
            else:
                found |= _one_sided(piece, at, height) if len(at) == 1 else _cone(piece, at, height)
    return found


def _on_branches(piece: Piece, at: Place, height: Expr) -> Ways:
    """At a cusp or a crossing of a curve: f wherever the curve meets a tiny sphere around it."""
    centre = {x: recognised(precise.digits(it)) for x, it in at.items()}
    if len(piece.equations) < len(at) - 1 or any(each.has(Digits) for each in centre.values()):
        return Ways()
    sphere = sum((x - c) ** 2 for x, c in centre.items()) - sympy.Rational(1, 10**16)
    seen = set()
    for solution in solve([*piece.equations, sphere], list(at), []):
        if solution.stuck or not all(
            x in solution.values and solution.values[x].is_number for x in at
        ):
            return Ways()
        with suppress(Undefined):
            if piece.holds(there := {x: value(solution.values[x]) for x in at}):
                seen.add(sign(total([value(piece.f, there), -value(height)])))
    return Ways() if 0 in seen else Ways(frozenset(seen), BOTH - seen)


def _lifted(piece: Piece, at: Place, height: Real) -> Ways:
    edges = [side * each for each, side in piece.sides.items() if side and not value(each, at)]
    parts, lifts = sympy.Tuple(piece.f, *piece.equations, *edges), []
    for edge in edges:
        roots = [p for p in parts.atoms(sympy.Pow) if p.base == edge and not p.exp.is_Integer]
        if not all(root.exp.is_Rational for root in roots):
            raise Undefined
        w, power = sympy.Dummy(real=True), 2 * lcm(*(root.exp.q for root in roots))
        parts = parts.xreplace({root: w ** (power * root.exp) for root in roots})
        lifts.append((w, power, bool(roots)))
    f, *given = parts
    fixed = given[: len(piece.equations)]
    sides = [each - w**n for each, (w, n, _) in zip(given[len(fixed) :], lifts, strict=True)]
    whole = {**at, **{w: MP.zero for w, _, _ in lifts}}
    if any(value(each, whole) for each in fixed):
        return Ways(never=BOTH)
    step = sign(total([value(f, whole), -height]))

    def rank(equations: Sequence[Expr]) -> int:
        return len(precise.reduced([gradient(each, whole) for each in equations]))

    def ways_on(equations: Sequence[Expr]) -> Ways:
        used = sympy.Tuple(f, *equations).free_symbols
        return along(f, equations, {x: it for x, it in whole.items() if x in used})

    most, found = rank([*fixed, *sides]), Ways()
    is_regular = most == len(fixed) + len(sides)
    if step:
        return only(step) if is_regular else Ways(never=frozenset({-step}))
    if is_regular:
        found = ways_on([*fixed, *sides])
    # Leaving out an equation only adds points, so what f never does there it never does here.
    for kept in [fixed] * bool(sides) if is_regular else combinations([*fixed, *sides], most):
        if not (found.never or found.is_settled) and rank(kept) == len(kept):
            ways = ways_on(kept)
            is_implied = not sides and all(map(_is_linear, fixed))
            found |= ways if is_implied else Ways(never=ways.never, order=ways.order)
    return found


def _is_linear(expr: Expr) -> bool:
    return all(expr.diff(x).is_number for x in expr.free_symbols)


def _one_sided(piece: Piece, at: Place, height: Expr) -> Ways:
    """By sympy's leading term on each side within the piece, if the values agree with it."""
    [(x, place)], t = at.items(), sympy.Dummy(positive=True)
    exact, seen = recognised(precise.digits(place)), set()
    for way in (1, -1):
        probes = [{x: place + way * near} for near in _NEAR]
        if not any(map(piece.covers, probes)):
            continue
        change = piece.f.subs(x, exact + way * t) - height
        if change.has(Digits):
            return Ways()
        try:
            lead = change.as_leading_term(t)
        except (sympy.PoleError, NotImplementedError, ValueError):
            return Ways()
        if lead.has(sympy.sin, sympy.cos, sympy.tan, sympy.AccumBounds):
            return Ways()
        found = {sign(value(each, {t: near})) for each in (lead, change) for near in _NEAR}
        if len(found) > 1:
            return Ways()
        seen |= found - {0}
    return Ways(frozenset(seen), BOTH - seen)


def _cone(piece: Piece, at: Place, height: Expr) -> Ways:
    """At the tip of a distance, sqrt(q): does its own slope outweigh that of the rest?"""
    tips = [p for p in piece.f.atoms(sympy.Pow) if not (p.exp.is_Integer or value(p.base, at))]
    if len({tip.base for tip in tips}) != 1 or not is_quadratic(q := tips[0].base):
        return Ways()
    bent, r = precise.hessian(q / 2, at), sympy.Dummy(positive=True)
    if precise.curvatures(bent) != {1} or any(gradient(q, at)):
        return Ways()
    f, whole = piece.f.xreplace({tip: r ** (2 * tip.exp) for tip in tips}), {**at, r: MP.zero}
    *tilt, rise = gradient(f, whole)
    margin = total([rise**2, -precise.dot(tilt, precise.combination(bent, tilt) or tilt)])
    if not margin or not precise.same(value(f, whole), value(height)):
        return Ways()
    return only(sign(rise), 1) if margin > 0 else Ways(BOTH, order=1)


def _directions(size: int) -> Iterator[Sequence[float]]:
    if size <= 3:
        yield from (each for each in product((0.0, 1.0, -1.0), repeat=size) if any(each))
    if size > 1:
        yield from np.random.default_rng(0).normal(size=(24, size)).tolist()


def _moved(at: Place, direction: Sequence[float], distance: Real) -> Place:
    return {x: at[x] + distance * d for x, d in zip(at, direction, strict=True)}


def _height(pieces: Sequence[Piece], at: Place) -> Real | None:
    return next((value(piece.f, at) for piece in pieces if piece.holds(at)), None)


def _probed(pieces: Sequence[Piece], at: Place, height: Real) -> frozenset[int]:
    """The ways that f goes on straight lines, at both 1e-12 and 1e-24 from the point."""
    seen = set()
    for direction in _directions(len(at)):
        heights = [_height(pieces, _moved(at, direction, near)) for near in _NEAR]
        if len(ways := {0 if h is None else sign(total([h, -height])) for h in heights}) == 1:
            seen |= ways
    return frozenset(seen - {0})


def gradient_across(near: Sequence[Piece], at: Place) -> list[Real] | None:
    """f's gradient where pieces join smoothly, as x*abs(x) does at 0. None at a true kink."""

    def rates(directions: Sequence[Sequence[float]], places: int) -> list[Real]:
        step = MP.mpf(10) ** -places
        here = height(at)
        return [total([height(_moved(at, each, step)), -here]) / step for each in directions]

    def height(there: Place) -> Real:
        for piece in near:
            if piece.covers(there):
                return value(piece.f, there)
        raise Undefined

    directions = list(_directions(len(at)))
    try:
        coarse, fine = (rates(directions, places) for places in (30, 60))
        found = rates(np.eye(len(at)).tolist(), 60)
    except Undefined:
        return None
    before, scale = max(map(abs, coarse)), max(map(abs, fine))
    if scale <= before / 2:  # The slopes vanish as the step does.
        return [MP.zero] * len(at)
    errors = (abs(a - MP.fdot(found, each)) for a, each in zip(fine, directions, strict=True))
    return found if scale < 2 * before and max(errors) <= 1e-6 * scale else None
