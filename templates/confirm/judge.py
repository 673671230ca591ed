"""What the auto rule does when the steps have died away: look for evidence, and act on it."""

import functools
import math
from inspect import unwrap
from typing import Any

import numpy as np

from .. import formula
from ..choices import (
    ALONE,
    CLEAR,
    CONES,
    CORNERS,
    DIRECT,
    EDGES,
    HAS_EDGES,
    KINKS,
    LEAPS,
    MAXIMIZE,
    PARAMS,
    PENALISED,
    POLES,
    RISES,
    SUPERLINEAR,
    WAVY,
    Array,
    Inputs,
    State,
)
from ..formula import evaluate, packed, slope_alone
from ..inputs import sides
from ..loop import begin
from ..stops.auto import is_auto
from ..vectors import norm
from .cones import Blunted
from .corners import Rounded, locate_at_corners
from .curvature import distance_in_bowl, floors, newton_step
from .descent import SPENT
from .survey import Survey
from .swift import Swift

MARGIN = 1 if SUPERLINEAR and DIRECT else 100  # The tolerance over the steps, for a look.
HOPELESS = 1e-40  # Steps this much shorter than the way travelled will not get there.
FIRST_LOOK = 1000  # A run is surveyed at this length, and each time it doubles.
MOST_LOOKS = 100  # A run that stops this often short of a minimum has stalled.


def judge(
    state: State,
    ended: str,
    distance: float,
    nfev: int,
    settled: float,
    looks: int,
    nit: int,
    origin: Any,
    auto_tol: float,
    box: Any,
    inputs: Inputs,
) -> tuple[State, str, float, int, float, int]:
    low, high = box
    if DIRECT and is_auto(ended):
        distance = distance_in_bowl(state[0], state[2], origin, auto_tol, box, inputs)
        nfev += 2 * len(origin)
        if SUPERLINEAR and math.isnan(distance) and settled > auto_tol * SPENT:
            ended, settled = (
                "",
                settled * SPENT * SPENT,
            )  # More steps cost less than a survey.
    if CLEAR:
        if is_auto(ended):
            probe: Any = [auto_tol * (norm(state[0]) + min(math.dist(state[0], origin), 1) or 1)]
            distance = newton_step(
                downhill if MAXIMIZE else formula.gradient,
                state[0],
                np.array(state[2]),
                probe * len(origin),
                low,
                high,
            )[1]
            nfev, settled = nfev + 2 * len(origin), settled / MARGIN
            ended = ended if distance >= 0 else "" if settled > HOPELESS else "stalled"
    elif LEAPS and ALONE:
        if is_unsure(ended, distance) or (not ended and nit == FIRST_LOOK * 2**looks):
            ended, point, distance, nfev = survey(np.array(state[0]), origin, nfev, box, inputs)
            state, looks = begin(packed(point), inputs), looks + 1
            ended = ended or ("stalled" if looks > MOST_LOOKS else "")
    elif is_unsure(ended, distance):
        found, point, distance, nfev = survey(np.array(state[0]), origin, nfev, box, inputs)
        x = np.array(state[0])
        if found == "auto" and all(
            abs(point - x) <= auto_tol * (abs(x) + floors(x, np.array(origin)))
        ):
            distance += math.dist(point, x)
        elif LEAPS:
            state, distance, looks = begin(packed(point), inputs), math.nan, looks + 1
            ended = found if found not in ("", "auto") else "stalled" if looks > MOST_LOOKS else ""
        else:  # A fixed rate never leaps. Ask again when its steps are smaller still.
            distance, settled = math.nan, settled / MARGIN
            ended = "" if settled > HOPELESS else "stalled"
    return state, ended, distance, nfev, settled, looks


def is_unsure(ended: str, distance: float) -> bool:
    return (is_auto(ended) and (not DIRECT or math.isnan(distance))) or (
        LEAPS and not RISES and ended == "unbounded"
    )


def downhill(point: Array) -> Any:
    return -formula.gradient(point)


def survey(
    x: Array, start: Any, nfev: int, box: Any, inputs: Inputs, excuses: Any = None
) -> tuple[str, Array, float, int]:
    """What a close look around the last point finds."""
    params, data = inputs
    numbers = tuple(map(np.float64, params))
    around = surveyor(x, start, box, numbers, inputs)
    if PENALISED and WAVY:
        around.bought, around.would_crawl = excuses
    with np.errstate(all="ignore"):
        if CORNERS:
            rounded = (Blunted if CONES else Rounded)(
                formula.objective, formula.gradient, numbers, data
            )
            return *locate_at_corners(around, rounded, x), nfev + around.nfev
        return *(around.locate(x) if KINKS or POLES else around.examine(x)), nfev + around.nfev


def surveyor(x: Array, start: Any, box: Any, numbers: Any, inputs: Inputs) -> Survey:
    low, high = np.array(box)
    params, data = inputs
    if HAS_EDGES:
        lowest, highest = sides(
            EDGES, len(start), params[: len(PARAMS)] if PENALISED else params, data
        )
        low, high = np.maximum(low, lowest), np.minimum(high, highest)
    return (functools.partial(Swift, inputs) if DIRECT else Survey)(
        lambda point: evaluate(point, *inputs),
        x,
        np.array(start),
        low,
        high,
        slopes=lambda point: unwrap(formula.gradient)(point, numbers, data),
        fences=lambda point: formula.side(point, *inputs),
        prober=lambda point: slope_alone(point, numbers, data),
    )
