"""The types that the templates share, and the choices that are made when a module is generated.

The generator puts each choice in as a constant, and keeps only the code that it leads to. The
values here let the files run as they are written: on arrays, ready for any formula.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Vector = NDArray[Any]  # One entry for each variable. It may be lowered to plain floats.
Point = Any  # A vector that is only passed on: an array, or a tuple of floats.
Inputs = tuple[Any, ...]  # params and data, as far as the formula has them
State = tuple[Any, ...]  # x, f and g, then what the method and the rules keep
Evaluate = Callable[[Point], tuple[float, Vector]]

# The formula.
VARIABLES: tuple[str, ...] = ("x", "y")
PARAMS: dict[str, Any] = {}
COLUMNS: dict[str, str] = {}
RANKS: dict[str, int] = {}  # the number of axes of each array that is given
MATRICES: dict[str, tuple[str, ...]] = {}  # the headers in each
LABELS: dict[str, tuple[str, ...]] = {}  # the columns that pick along each axis
HAS_VECTORS = False  # Some variable is a vector or a matrix.
HAS_ARRAYS = False  # Some param is.
WIDE = False  # The data holds a matrix,
STACKS = False  # which may be given as its columns.
LABELLED = False  # A column picks elements.
SHAPED = False  # `shapes` tells which shape each array must have.
PINNED = False  # An element has bounds of its own.
SUMS = False  # It takes one point at a time.
RESTRICTED = True  # It is not real everywhere.
POLES = True  # It may be infinite at a finite point.
FENCED = False  # `side` tells on which side of its poles a point lies.
KINKS = True  # Its slope may jump, or its domain end.
CORNERS = True  # It holds abs, max or min,
CONES = True  # or a Euclidean norm that may reach 0.
FADES = True  # It is no polynomial, so its slope may underflow.
EDGES: dict[str, tuple[float | None, float | None]] = {}  # of its domain, along the axes
HAS_EDGES = False
WAVY = True  # Its Hessian is not constant.
RISES = False  # It grows without limit in every direction, so a run cannot run away.
BOWL = False  # It is a quadratic bowl of modest proportions.
CLEAR = False  # Such a bowl is confirmed without a survey.

# The job.
BOUNDS: dict[str, tuple[float | None, float | None]] = {}
CONSTRAINED = False
SIMPLE = False  # Some constraints only bound a variable, and are kept exactly.
PENALISED = False  # There are others, and what is minimised includes a penalty for each.
POLYNOMIAL = False  # f and all the constraints are polynomials.
POWERS = False  # Nothing in them fades faster than a power does.
QUADRATIC = False  # f is at most that, and the constraints are linear. So f cannot fade.
GUIDED = False  # All are smooth, in so many variables that an interior-point method may help.
INDEXED = False  # Some have many elements.
BOUNDED = True
BOXED = True  # There are bounds, or edges of the domain that act as bounds.
MAXIMIZE = False
SEARCHES = False  # The method only moves to points that it has tried. Otherwise its rate is fixed.
QUASI = False  # It is lbfgs, whose search needs no finite slope to end.
SUPERLINEAR = False  # Near a minimum, each of its steps is a small part of the last.
EXACT = False  # Its line search is exact.
GRID = False
SCHEDULED = False
BATCHES = False
TIMED = False
AUTO = False  # The auto rule is among the rules, and has a minimum to confirm.
ALONE = False  # It needs no other rule to be met.
LEAPS = False  # The method moves to the points that the survey finds.
IDLES = False  # A rule counts iterations in which nothing moves.
AT_START = False  # A rule can be met before any step.
EARLY = False  # The rules may be read before any step.
NEEDS_VALUE = True  # The loop reads f at each iterate.
RULE = "step"  # how a run ends that meets it
OUT_OF_ITERATIONS = "max-iter"
SUCCESSES = ("step",)
ENDINGS: dict[str, str] = {}

# The form.
FLOATS = False  # The loop's vectors are plain floats.
ON_FLOATS = False  # The formula is run on plain floats.
RAISES = False  # On those, its gradient may raise.
INLINE = False  # The loop has a copy of the formula.
COMPILED = False
DIRECT = False  # A clear bowl is confirmed in floats, before any survey.
LISTED = False  # The constraints are so few that their vectors are plain floats too.
FEW = False  # There are so few variables that lists of vectors beat matrices.
SEVERAL = True  # There may be more than a dozen variables.
COSTLY = False  # f costs so much that a probe takes the gradient alone.
MANY = True  # There may be too many to probe each.


def by_name(part: Callable[..., Any]) -> Callable[..., Any]:
    """Let a part pick the keywords that it names. One that the loop has no use for is None."""
    wanted = [*inspect.signature(part).parameters]
    return lambda *kept, **names: part(*kept, *map(names.get, wanted[len(kept) :]))
