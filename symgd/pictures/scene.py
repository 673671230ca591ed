"""What a picture of runs shows, whichever library draws it: paths, on a plane, in a window."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from symgd.derive.penalty import is_penalised
from symgd.emit.options import Box
from symgd.errors import SymgdError
from symgd.pictures.extra import COLOURS, dashes
from symgd.pictures.plane import Ground, Plane, affordable, nearest_defined, window
from symgd.pictures.region import corners_of, framed
from symgd.pictures.rounding import rounding_floor
from symgd.run.best import best_point
from symgd.run.entry import Entry, length
from symgd.run.problem import Array
from symgd.show.comparison import Comparison
from symgd.show.track import Track, track
from symgd.wording import counted, number

MOST_VARIABLES = 60
_PATH_COLOURS = (COLOURS[1], COLOURS[0], *COLOURS[2:5], COLOURS[6], COLOURS[5])


class Detail(NamedTuple):
    """How finely a scene is sampled."""

    side: int = 361  # points along a side of the ground
    iterates: int = 3000  # of one path
    patience: float = 1.0  # the share of plane.SECONDS that a costly formula may take
    around: int = 0  # an iteration near which none is thinned out


FULL = Detail()


@dataclass
class Path:
    entry: Entry
    label: str
    colour: str
    dash: tuple[float, ...]  # lengths drawn and left out by turns, in line widths
    wild: bool  # It ran away, and sets no scale.
    track: Track  # Its first variables are those of the plane.

    @property
    def is_grid(self) -> bool:
        return self.entry.method == "grid"

    @property
    def ending(self) -> str:
        result = self.entry.result
        if self.is_grid:
            return f"best of {result.nfev:,} points"
        count = counted(result.nit, "iteration")
        if result.success:
            return count
        if result.reason == "undefined":
            began = math.isfinite(result.fun)
            return f"leaves the domain after {count}" if began else "undefined at the start"
        cut_short = "diverging" if self.wild else "unfinished"
        return (
            f"{cut_short if result.reason in ('max-iter', 'time') else result.reason} after {count}"
        )


class Convergence(NamedTuple):
    """A measure that falls to 0."""

    name: str
    values: list[Array]  # for each walker
    limits: tuple[float, float]
    rounding: float  # Below this it cannot be told from 0.


class Scene:
    @np.errstate(all="ignore")
    def __init__(
        self, subject: Entry | Comparison, region: Box | None = None, detail: Detail = FULL
    ) -> None:
        self.subject = subject
        entries = subject.entries if isinstance(subject, Comparison) else [subject]
        self.best = subject.best if isinstance(subject, Comparison) else best_point(entries)
        self.problem = problem = entries[0].problem
        self.penalised = is_penalised(problem.formula)
        self.start = entries[0].start.clip(*problem.box(len(entries[0].start)))
        wild = [self._is_wild(entry) for entry in entries]
        if self.best and all(wild) and not self.best.confirmed:
            self.best = None
        ends = [entry.result.x for entry, lost in zip(entries, wild, strict=True) if not lost]
        anchor = self.best.x if self.best else self.start
        sides = corners_of(problem, len(anchor), region)
        runaways = [self.runaway(each) for each, lost in zip(entries, wild, strict=True) if lost]
        named = np.flatnonzero(np.isfinite(sides).any(axis=0)).tolist()
        self.places = self._followed([*ends, anchor], runaways, named, lost=not ends)
        self.plane = Plane(problem, anchor, self.places[:2])
        self.caption = self.plane.caption(f"the {self.goal}" if self.best else "the start")
        share = detail.patience * affordable(problem, anchor) / 4 / len(entries)
        most = int(np.clip(share, 60, detail.iterates))
        self.sampled = _sampled(max(entry.result.nit for entry in entries), most, detail.around)
        self.paths = [
            Path(
                entry,
                _label(entry, entries),
                _PATH_COLOURS[place % len(_PATH_COLOURS)],
                dashes(place // len(_PATH_COLOURS)),
                wild[place],
                track(entry, self.sampled, self.places),
            )
            for place, entry in enumerate(entries)
        ]
        low, high = framed(*window(self.plane, self._spots()), *sides[:, self.plane.places])
        if not np.isfinite(high - low).all():
            raise SymgdError("this run lies too near the largest float64 to be drawn.")
        self.ground = Ground(self.plane, low, high, detail.side, detail.patience)

    @property
    def goal(self) -> str:
        if not (self.best and self.best.confirmed):
            return "best point"
        return "maximum" if self.problem.plan.maximize else "minimum"

    @property
    def walkers(self) -> list[Path]:
        """The paths that have iterations to show."""
        return [path for path in self.paths if path.entry.result.nit and not path.is_grid]

    def _is_wild(self, entry: Entry) -> bool:
        """Did it overflow, or end far off and higher than it began?"""
        result = entry.result
        if entry.escaped or self.penalised:  # Meeting constraints may raise f.
            return entry.escaped
        sign = -1 if self.problem.plan.maximize else 1
        worse = sign * result.fun > sign * self.problem.objective(self.start)
        goal = self.best.x if self.best and self.best.confirmed else 0 * self.start
        return bool(worse and length(result.x - self.start) > 4 * length(goal - self.start))

    @np.errstate(all="ignore")
    def runaway(self, entry: Entry) -> int:
        """The place of the variable that went farthest."""
        return int(np.abs(entry.result.x - self.start).argmax())

    def _followed(
        self, ends: list[Array], runaways: list[int], named: list[int], lost: bool
    ) -> list[int]:
        """The places of the variables to follow. The first two are those of the plane.

        They are those that the region names, that blew up if every run was lost, or moved most.
        """
        moved = np.sum([np.abs(end - self.start) for end in ends], axis=0)
        if not moved.any():
            moved = np.nan_to_num(np.abs(self.problem.gradient(self.start)))
        shares = (moved / (moved.max() or 1)).round(3)  # Near ties go to the earlier variable.
        shares[runaways] += 2 * lost
        shares[named] += 4
        first = sorted(np.argsort(-shares, kind="stable")[:2].tolist())
        spread = np.linspace(0, len(moved) - 1, min(len(moved), MOST_VARIABLES)).round()
        return list(dict.fromkeys([*first, *runaways, *spread.astype(int).tolist()]))

    def _spots(self) -> Array:
        """What must be in view: the tame paths, or else the first steps, and around the goal."""
        if any(path.is_grid for path in self.paths):
            return np.array(self.plane.box)
        start = self.start[self.plane.places]
        if not math.isfinite(self.paths[0].track.fun[0]):  # Show where it might have begun.
            edge = nearest_defined(self.plane, start)
            return np.array([start, 2 * edge - start])
        aimed = self.best and (self.best.confirmed or self.penalised)
        goal = self.plane.anchor[self.plane.places] if aimed else start
        tame = [_eventful(path) for path in self.paths if not path.wild]
        reach = max(np.abs(each - start).max() for each in [goal, *(x[-1] for x in tame)])
        if not tame:
            reach = reach or max(np.abs(start).max(), 1.0)
        spots = np.concatenate(tame or [path.track.x[:6, :2] for path in self.paths])
        away = np.abs(spots - start).max(axis=1)
        spots = spots[away <= 5 * (reach or np.median(away))]  # One leap must not dwarf the rest.
        if tame and np.abs(goal - start).max() > 30 * np.ptp(spots, axis=0).max() > 0:
            return np.asarray(spots)  # With the goal in view, the path would be a dot.
        beyond = (0.7 if len(goal) == 1 else 0.35) * (goal - start)
        return np.array([start, goal, *spots, (goal + beyond).clip(*self.plane.box)])

    def shown(self, path: Path) -> int:
        """How many of a path's iterates to draw: a wild one stops once it has left for good."""
        spots, fun = path.track.x[:, :2], path.track.fun
        if not path.wild:
            return len(spots)
        inside = ((self.ground.low <= spots) & (spots <= self.ground.high)).all(axis=1)
        # It may leave along a variable that a slice does not show.
        inside &= np.abs(fun / 20 - fun[0] / 20) <= np.ptp([*self.ground.levels, fun[0]])
        return int(np.flatnonzero(inside).max(initial=0)) + 2

    @np.errstate(all="ignore")
    def _remoteness(self, path: Path) -> Array:
        """By what factor each iterate must be drawn in, to lie within 100 windows."""
        low, high = self.ground.low, self.ground.high
        offsets = (path.track.x[: self.shown(path), :2] - (low + high) / 2) / (high - low)
        far: Array = np.abs(offsets).max(axis=1) / 100
        return far

    @np.errstate(all="ignore")
    def spots(self, path: Path) -> Array:
        """A path in the plane. Far points are drawn in along their direction from the window."""
        spots, far = path.track.x[: self.shown(path), :2], self._remoteness(path)[:, None]
        centre = (self.ground.low + self.ground.high) / 2
        return np.where(far > 1, centre + (spots - centre) / far, spots)

    @cached_property
    def height_range(self) -> tuple[float, float]:
        seen = []
        for path in [path for path in self.paths if not path.wild] or self.paths:
            spots = self.spots(path)[-1 if path.is_grid else 0 :]
            inside = ((self.ground.low <= spots) & (spots <= self.ground.high)).all(axis=1)
            seen.append(self.heights(path)[-len(spots) :][inside])
        return self.ground.height_range(np.concatenate(seen))

    @np.errstate(all="ignore")
    def heights(self, path: Path) -> Array:
        """f along a path as it is drawn: on a slice, that is where its shadow falls."""
        if self.plane.is_slice:
            return self.plane.heights(self.spots(path))
        fun, far = path.track.fun[: self.shown(path)], self._remoteness(path)
        return np.where(far > 1, fun[0] + (fun - fun[0]) / far, fun)

    def placed(self, point: Array) -> Array:
        """A point's spot in the plane, and its height. Where f has none, it lies on the floor."""
        spot = point[self.plane.places]
        height = np.nan_to_num(self.plane.heights(spot[None]), nan=self.height_range[0])
        return np.append(spot, height)

    @np.errstate(all="ignore")
    def convergence(self) -> Convergence:
        if self.best and self.best.confirmed:
            name = "f − f*" if self.plane.sign > 0 else "f* − f"
            name = "|f − f*|" if self.penalised else name  # A breach may be better than the best.
            rounding = rounding_floor(self.problem, self.best, self.start)
            values = [
                np.abs(path.track.fun - self.best.fun).clip(rounding) for path in self.walkers
            ]
        else:
            name, rounding = "|gradient|", 0.0
            values = [path.track.gradient_norm for path in self.walkers]
        pairs = list(zip(self.walkers, values, strict=True))
        tame = [each for path, each in pairs if not path.wild]
        usual = np.concatenate(tame or [each[path.track.k <= self.last] for path, each in pairs])
        usual = usual[(usual > 1e-250) & (usual < 1e200)]
        low, high = (usual.min(), usual.max()) if usual.size else (1.0, 1.0)
        low = max(low, min(high, 1e-36 * np.nan_to_num(values[0][0])))
        room = 10 ** max((math.log10(high) - math.log10(low)) * 0.06, 0.5)
        low, high = low / room, high * room ** (3 if 0 < len(tame) < len(values) else 1)
        if high < 100 * low:  # Let the axis have numbers on it.
            low, high = 10.0 ** math.floor(math.log10(low)), 10.0 ** math.ceil(math.log10(high))
        values = [each.clip(low / room, high * 1e30) for each in values]
        return Convergence(name, values, (low, high), rounding if rounding > low else 0.0)

    def limits(self, columns: list[int]) -> tuple[float, float]:
        """For an axis that shows these of the followed variables."""
        tame = [path for path in self.walkers if not path.wild]
        early = (path.track.x[path.track.k <= self.last] for path in tame or self.walkers)
        seen = np.concatenate([each[:, columns] for each in early])
        low, high = seen.min().clip(-1e200, 1e200), seen.max().clip(-1e200, 1e200)
        room = max(0.1 * (high - low), 1e-9 * abs(low)) if high > low else abs(low) / 10 or 1
        return low - room, high + room

    @cached_property
    def last(self) -> int:
        """The last iteration to show. Of wild paths alone, it is soon after they leave."""
        tame = [path.entry.result.nit for path in self.walkers if not path.wild]
        return int(max(tame or [p.track.k[: self.shown(p) + 2][-1] for p in self.walkers] or [0]))

    @cached_property
    def settled(self) -> int:
        """The last iteration to show of the variables: soon after the eye loses their movement."""
        tame = [path.track for path in self.walkers if not path.wild]
        if not tame or self.logarithmic:
            return self.last
        spans = np.ptp(np.concatenate([each.x for each in tame]), axis=0)
        moving = (each.k[(np.abs(each.x - each.x[-1]) > spans / 200).any(axis=1)] for each in tame)
        enough = 10 + int(1.1 * max(k.max(initial=0) for k in moving))
        return enough if enough < 0.6 * self.last else self.last

    @cached_property
    def logarithmic(self) -> bool:
        """Are the runs so long, or so unlike in length, that iterations need a log scale?"""
        tame = [path.entry.result.nit for path in self.walkers if not path.wild]
        return bool(tame) and max(tame) > min(1000, 12 * min(tame) + 30)

    def frames(self, most: int) -> list[int]:
        """Up to `most` iterations for an animation, slow at first, when most happens."""
        known = np.append(self.sampled[self.sampled < self.last], self.last)
        if len(known) > most:
            growth = np.geomspace(1e-4, 700 / most, 500)
            growth = growth[np.argmax(np.expm1(growth * (most - 1)) >= growth * self.last)]
            wanted = (np.expm1(growth * np.arange(most)) / growth).round().clip(0, self.last)
            known = np.unique(known[np.searchsorted(known, wanted)])
        return [int(k) for k in known]


def _eventful(path: Path) -> Array:
    """A path in the plane, less the endless tail of one on which f only flattens out."""
    spots, fun = path.track.x[:, :2], path.track.fun
    if path.entry.result.reason != "flat":
        return spots
    return spots[: 1 + np.argmax(np.abs(fun - fun[-1]) <= 1e-4 * abs(fun[0] - fun[-1]))]


def _sampled(nit: int, most: int, around: int) -> Array:
    """Every early iterate, then ever fewer. They come in pairs, so that a zigzag stays one."""
    if nit <= most:
        return np.arange(nit + 1.0)
    later = np.geomspace(most // 3, nit, most // 4).round()
    near = np.add.outer([min(around, nit), nit], np.arange(-most // 30, most // 30)).clip(0, nit)
    return np.unique(np.concatenate([np.arange(most // 3), later, later + 1, near.ravel()]))


def _label(entry: Entry, entries: list[Entry]) -> str:
    plan = entry.problem.plan
    named = bool(plan.line_search) and plan.name != "gd"
    search = f", {plan.line_search.replace('none', 'no')} line search" * named
    rate = "" if entry.lr is None else f", lr {number(entry.lr)}"
    stops = {each.stop for each in entries if each.method != "grid"}
    stop = f", {entry.stop}" * (len(stops) > 1 and entry.method != "grid")
    return entry.method + search + rate + stop
