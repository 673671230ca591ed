"""What the layout writes for one model, and the choices that are made for its fit."""

from typing import Any

model: Any  # of the parameters, the INPUTS and the fixed values. It yields f, then each slope.
observed: Any  # the left side, of all the columns and the fixed values
row_errors: Any  # sigma, of the same
demands: Any  # of the same too. It yields each condition on the rows, and its words.
density: Any  # of a likelihood's predictors, the left side, the INPUTS and the fixed values
constant_part: Any  # of that log-density, which no parameter changes
expected: Any  # the mean, the spread and the mean's slopes, of the same less the left side
valid_mean: Any  # the mean, with each argument of the family brought into its domain
limits: Any  # of the same. It yields where the family has become a simpler one, and the words.
derive: Any  # of DERIVED_FROM and the fixed values. It yields a name, a value and its slopes.
model_at: Any  # all that `model` yields, for one row and for numba
guesses: Any
INPUTS: tuple[str, ...] = ()
RESPONSES: tuple[str, ...] = ()  # the left side of each equation
ERROR_INPUTS: tuple[str, ...] = ()  # the columns that sigma is made of
GROUPS: dict[str, str] = {}  # for each parameter that has a value for each label, their column
DERIVED_FROM: tuple[str, ...] = ()
SUPPORTS: tuple[str, ...] = ()  # for each equation: real, positive or whole
PREDICTORS = 1
LINEAR_IN: list[int] = []
PHASES: list[int] = []
ORIGIN: list[float] = []
BENDS: Any = None  # for each pair of parameters, which second derivative is theirs, or 0
BEND_COUNT = 0
TUNING = 1.0
GUESSES = 128
DESCENTS = 5
FEW_ROWS = 200
PATIENCE = 3
MOST_ROUNDS = 9

NONLINEAR = True  # in some parameter
PROJECTS = True  # and linear in another
HAS_PHASES = True
HAS_FIXED = True
HAS_DEMANDS = True
HAS_LIMITS = False
HAS_DERIVED = False
WEIGHTED = True
ABSOLUTE = False  # sigma holds true standard deviations.
ROBUST = False
CONVEX = False  # The cost is, so that a level point is its minimum.
LIKELIHOOD = False
GENTLE = False  # Its predictors are linear and its tails light, so it has one peak.
COUNTS = False  # Its rows hold whole numbers, which it may come to predict with certainty.
STACKED = False  # There are several equations, whose rows follow one another.
GROUPED = False
OWN_BENT = False  # The model is not linear in the parameters that each group has of its own.
QUICK = False  # The model is small and smooth, and also yields its second derivatives.
JITTED = False  # numba compiles its sprint.
