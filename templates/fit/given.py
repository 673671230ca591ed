"""What the layout writes for one model, and the choices that are made for its fit."""

from typing import Any

model: Any  # of the parameters, the INPUTS and the fixed values. It yields f, then each slope.
observed: Any  # the left side, of all the columns and the fixed values
guesses: Any
INPUTS: tuple[str, ...] = ()
SIGMA = "sigma"
LINEAR_IN: list[int] = []
PHASES: list[int] = []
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
TRANSFORMED = True  # The left side is more than a column.
WEIGHTED = True
ABSOLUTE = False  # sigma holds true standard deviations.
ROBUST = False
CONVEX = False  # The cost is, so that a level point is its minimum.
