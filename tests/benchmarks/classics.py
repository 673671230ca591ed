"""Problems of Moré, Garbow and Hillstrom, "Testing unconstrained optimization software" (1981).

Each is a sum of squares, given here by its residuals, with the standard start and the published
values of its minima.
"""

import math
from typing import NamedTuple


class Classic(NamedTuple):
    name: str
    formula: str
    start: list
    minima: tuple


def squares(name, residuals, start, *minima):
    listed = residuals.split(";") if isinstance(residuals, str) else residuals
    formula = " + ".join(f"({each})**2" for each in listed)
    return Classic(name, formula, [*map(float, start)], minima or (0.0,))


def total(terms):
    return f"({' + '.join(terms) or 0})"


def numbered(values):
    return enumerate(map(float, values.split()), 1)


def x(i):
    """Counted from 1, as in the paper, and 0 beyond the ends."""
    return f"x{i - 1}" if i in TEN else "0"


TEN = range(1, 11)
BOWED = [i / 11 * (i / 11 - 1) for i in TEN]
BARD = ".14 .18 .22 .25 .29 .32 .35 .39 .37 .58 .73 .96 1.34 2.10 4.39"
MEYER = "34780 28610 23650 19630 16370 13720 11540 9744 8261 7030 6005 5147 4427 3820 3307 2872"
KOWALIK = zip(
    (0.1957, 0.1947, 0.1735, 0.16, 0.0844, 0.0627, 0.0456, 0.0342, 0.0323, 0.0235, 0.0246),
    (4, 2, 1, 0.5, 0.25, 0.167, 0.125, 0.1, 0.0833, 0.0714, 0.0625),
    strict=True,
)
SPREAD = total(f"{j}*({x(j)} - 1)" for j in TEN)
CLASSICS = [
    squares("Rosenbrock", "10*(x1 - x0**2); 1 - x0", [-1.2, 1]),
    squares(
        "Freudenstein and Roth",
        "x0 - 13 + ((5 - x1)*x1 - 2)*x1; x0 - 29 + ((x1 + 1)*x1 - 14)*x1",
        [0.5, -2],
        *(0, 48.984253679),
    ),
    squares("Powell, badly scaled", "10000*x0*x1 - 1; exp(-x0) + exp(-x1) - 1.0001", [0, 1]),
    squares("Brown, badly scaled", "x0 - 1e6; x1 - 2e-6; x0*x1 - 2", [1, 1]),
    squares("Beale", [f"{y} - x0*(1 - x1**{i})" for i, y in numbered("1.5 2.25 2.625")], [1, 1]),
    squares(
        "Jennrich and Sampson",
        [f"{2 + 2 * i} - exp({i}*x0) - exp({i}*x1)" for i in TEN],
        [0.3, 0.4],
        124.36218236,
    ),
    squares(
        "Helical valley",
        "10*(x2 - 2.5 - 5*atan2(-x0, x1)/pi); 10*(sqrt(x0**2 + x1**2) - 1); x2",
        [-1, 0, 0],
    ),
    squares(
        "Bard",
        [f"{y} - x0 - {i}/({16 - i}*x1 + {min(i, 16 - i)}*x2)" for i, y in numbered(BARD)],
        [1, 1, 1],
        8.2148773066e-3,
    ),
    squares(
        "Meyer",
        [f"x0*exp(x1/({45 + 5 * i} + x2)) - {y}" for i, y in numbered(MEYER)],
        [0.02, 4000, 250],
        87.945855171,
    ),
    squares(
        "Box",
        [
            f"exp(-{i / 10}*x0) - exp(-{i / 10}*x1) - {math.exp(-i / 10) - math.exp(-i)}*x2"
            for i in TEN
        ],
        [0, 10, 20],
    ),
    squares(
        "Powell, singular",
        "x0 + 10*x1; sqrt(5)*(x2 - x3); (x1 - 2*x2)**2; sqrt(10)*(x0 - x3)**2",
        [3, -1, 0, 1],
    ),
    squares(
        "Wood",
        "10*(x1 - x0**2); 1 - x0; sqrt(90)*(x3 - x2**2); 1 - x2; sqrt(10)*(x1 + x3 - 2);"
        "(x1 - x3)/sqrt(10)",
        [-3, -1, -3, -1],
    ),
    squares(
        "Kowalik and Osborne",
        [f"{y} - x0*({u * u} + {u}*x1)/({u * u} + {u}*x2 + x3)" for y, u in KOWALIK],
        [0.25, 0.39, 0.415, 0.39],
        3.0750560385e-4,
    ),
    squares(
        "Brown and Dennis",
        [
            f"(x0 + {t}*x1 - {math.exp(t)})**2 + (x2 + ({math.sin(t)})*x3 - ({math.cos(t)}))**2"
            for t in (i / 5 for i in range(1, 21))
        ],
        [25, 5, -5, -1],
        85822.201626,
    ),
    squares(
        "Extended Rosenbrock",
        ";".join(f"10*({x(i + 1)} - {x(i)}**2); 1 - {x(i)}" for i in TEN[::2]),
        [-1.2, 1] * 5,
    ),
    squares(
        "Penalty I",
        [*(f"{1e-5**0.5}*({x(i)} - 1)" for i in TEN), total(f"{x(i)}**2" for i in TEN) + " - 0.25"],
        TEN,
        7.0876514671e-5,
    ),
    squares(
        "Variably dimensioned",
        [*(f"{x(i)} - 1" for i in TEN), SPREAD, f"{SPREAD}**2"],
        [1 - i / 10 for i in TEN],
    ),
    squares(
        "Trigonometric",
        [
            f"10 - {total(f'cos({x(j)})' for j in TEN)} + {i}*(1 - cos({x(i)})) - sin({x(i)})"
            for i in TEN
        ],
        [0.1] * 10,
        *(0, 2.7950561219e-5),
    ),
    squares(
        "Discrete boundary value",
        [f"2*{x(i)} - {x(i - 1)} - {x(i + 1)} + ({x(i)} + {1 + i / 11})**3/242" for i in TEN],
        BOWED,
    ),
    squares(
        "Discrete integral equation",
        [
            total(f"{min(i, j) * (11 - max(i, j))}*({x(j)} + {1 + j / 11})**3" for j in TEN)
            + f"/2662 + {x(i)}"
            for i in TEN
        ],
        BOWED,
    ),
    squares(
        "Broyden, tridiagonal",
        [f"(3 - 2*{x(i)})*{x(i)} - {x(i - 1)} - 2*{x(i + 1)} + 1" for i in TEN],
        [-1] * 10,
    ),
    squares(
        "Broyden, banded",
        [
            f"{x(i)}*(2 + 5*{x(i)}**2) + 1 - "
            + total(f"{x(j)}*(1 + {x(j)})" for j in TEN if i - 5 <= j <= i + 1 and j != i)
            for i in TEN
        ],
        [-1] * 10,
    ),
    squares(
        "Linear, of full rank",
        [f"{x(i) if i <= 5 else 0} - (x0 + x1 + x2 + x3 + x4)/5 - 1" for i in TEN],
        [1] * 5,
        5,
    ),
    squares("Linear, of rank 1", [f"{i}*(x0 + 2*x1 + 3*x2) - 1" for i in TEN], [1] * 3, 15 / 7),
]
