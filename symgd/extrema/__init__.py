"""Find and classify every critical point.

exercise --cut--> smooth pieces --solve, or search--> points and families --classify--> report
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from symgd.emit.options import Box
from symgd.errors import SymgdError
from symgd.extrema import reasons, report
from symgd.extrema.classify import kind_of
from symgd.extrema.exercise import Exercise, digits_for, read_exercise
from symgd.extrema.find import Finder
from symgd.extrema.local import Ways
from symgd.extrema.notation import Plain, Typeset
from symgd.extrema.precise import MP, Digits, value
from symgd.extrema.result import Family, Point, Record
from symgd.extrema.search import on_arrays
from symgd.extrema.working import AtPoint, OnFamily
from symgd.teach.working.conditions import read_params
from symgd.wording import labelled

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Critical", "Family", "Point", "critical"]

TIME_LIMIT = 10.0


@dataclass(eq=False, repr=False)
class Critical(Record):
    complete: bool  # It is shown that there are no critical points but `points`.
    solved: bool  # It is shown that, in the region, there are none but these and `families`.
    points: list[Point]
    families: list[Family]
    searched: dict[str, tuple[float, float]] | None  # the box of a numerical search
    found: Finder = field(repr=False)
    outside: int = field(repr=False)  # points that the region leaves out

    def fields(self, style: Plain | None = None) -> list[report.Field]:
        exercise = self.found.exercise
        with MP.workdps(digits_for(exercise.formula, exercise.params)):
            parts = self.found, self.points, self.families, self.outside, style or Plain()
            return [each for each in report.fields(*parts) if each[1]]

    def __repr__(self) -> str:
        return "\n".join(labelled(self.fields()))

    def latex(self) -> str:
        return report.as_latex(self.fields(Typeset()))

    def plot(self, path: str | PathLike[str] | None = None, force: bool = False) -> "Figure":
        """The points on f as a matplotlib figure, saved if a path is given."""
        from symgd.pictures.extra import drawn, require

        require()
        from symgd.extrema.picture import draw

        return drawn(lambda: draw(self.found, self.points, self.families), path, [], force)


def critical(
    formula: Any,
    *,
    constraints: Sequence[Any] | None = None,
    bounds: Mapping[str, Sequence[float | str | None]] | None = None,
    variables: str | Sequence[str] | None = None,
    params: Mapping[str, Any] | None = None,
    region: Box | None = None,
    time_limit: float = TIME_LIMIT,
) -> Critical:
    """Find and classify the critical points of `formula`, which is text or a sympy expression.

    `bounds`, such as {"x": (0, "2*pi")}, are constraints, so their edges are examined too. Only
    points in `region` are listed. What cannot be solved exactly in `time_limit` seconds is
    searched for there, or from -10 to 10. A param is exact, and may be text such as "pi/4".
    """
    if not isinstance(time_limit, int | float) or not time_limit >= 0:
        raise SymgdError("--time-limit is a number of seconds, from 0 up.")
    exact = read_params(params)
    parsed = read_exercise(formula, constraints, bounds, variables, exact)
    with MP.workdps(digits_for(parsed, exact)):
        found = Finder(exercise := Exercise(parsed, exact, region))
        found.run(time_limit)
        wanted = [spot for spot in found.spots if found.is_listed(spot)]
        families = [_family(OnFamily(locus)) for locus in found.loci]
        shared = {each.working.locus: each.working.ways for each in families}
        points = [_point(AtPoint(exercise, s, shared.get(s.family, Ways()))) for s in wanted]
    for piece, samples in found.curves:
        height = on_arrays(piece.f, dict(zip(exercise.variables, samples[0], strict=True)))
        fun = round(float(height), 12) + 0.0
        families.append(Family(f"f ≈ {fun:g}", None, False, fun, "undecided", samples, None))
    points.sort(key=lambda point: [*(float(f"{each:.7e}") for each in point.x), *point.x])
    families.sort(key=lambda family: (family.dimension == 0, family.samples[0].tolist()))
    outside = sum(spot.family is None for spot in found.spots)
    outside -= sum(spot.family is None for spot in wanted)
    solved = not found.searched and not found.creases
    ends = zip(exercise.low.tolist(), exercise.high.tolist(), strict=True)
    box = dict(zip(parsed.variables, ends, strict=True)) if found.searched else None
    complete = solved and not families and not outside
    return Critical(complete, solved, points, families, box, found, outside)


def _floats(exact: Any) -> list[float]:
    return [float(value(each)) for each in exact]


def _point(working: AtPoint) -> Point:
    x, hessian, weights = _floats(working.x), working.hessian, working.multipliers
    return Point(
        x=np.array(x),
        point=dict(zip(working.exercise.formula.variables, x, strict=True)),
        exact=[None if each.has(Digits) else Plain().expr(each) for each in working.x],
        fun=float(value(working.height)),
        kind=kind_of(working.ways),
        smooth=working.spot.smooth,
        hessian=None if hessian is None else np.reshape(_floats(hessian), hessian.shape),
        multipliers=None if weights is None else _floats(weights),
        working=working,
    )


def _family(working: OnFamily) -> Family:
    locus = working.locus
    return Family(
        where=reasons.where(locus, Plain()),
        dimension=locus.dimension,
        periodic=bool(locus.counters),
        fun=None if working.height is None else float(value(working.height)),
        kind=kind_of(working.ways),
        samples=np.array([_floats(each) for each in locus.samples]),
        working=working,
    )
