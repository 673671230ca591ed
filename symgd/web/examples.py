"""What the pages offer to begin with. Explore opens on the first."""

from typing import NamedTuple

from symgd.web.form import Form


class Example(NamedTuple):
    name: str
    lesson: str
    form: Form


def _at(x: str, y: str) -> Form:
    return {"start.x": x, "start.y": y}


EXAMPLES = (
    Example(
        "Bowl",
        "Each step keeps four fifths of the distance. Which rate lands on the bottom at once?",
        {"f": "x^2 + y^2", "lr": "0.1", **_at("4", "3")},
    ),
    Example(
        "Three rates",
        "One rate creeps, one zigzags in and one zigzags out. The steep direction sets the limit.",
        {"f": "x^2 + 10y^2", "lr": "0.02, 0.09, 0.11", **_at("9", "2")},
    ),
    Example(
        "Momentum",
        "Pushes across the valley cancel and pushes along it add up: ten times as quick.",
        {
            "f": "(1 - x)^2 + 100(y - x^2)^2",
            "method": "gd,momentum",
            "lr": "0.001",
            "stop": "gradient",
            "tolerance": "1e-3",
            **_at("-1.2", "1"),
        },
    ),
    Example(
        "Four minima",
        "Descent finds a minimum, and the start decides which. Click the map to find all four.",
        {
            "f": "(x^2 + y - 11)^2 + (x + y^2 - 7)^2",
            "lr": "0.01",
            **_at("-0.5", "0.5"),
            **{"from.x": "-5", "to.x": "5", "from.y": "-5", "to.y": "5"},
        },
    ),
    Example(
        "A saddle",
        "A small gradient does not prove a minimum. Move the start a little, or stop by auto.",
        {
            "f": "x^2 + (y^2 - 1)^2",
            "lr": "0.1",
            "stop": "gradient",
            "tolerance": "1e-6",
            **_at("1.5", "0"),
            **{"from.x": "-1.4", "to.x": "1.8", "from.y": "-1.6", "to.y": "1.6"},
        },
    ),
    Example(
        "A bound",
        "At a bound, a minimum can have a slope: the way down is closed.",
        {"f": "(x - 3)^2", "lr": "0.1", "start.x": "-2", "high.x": "1.5", "to.x": "4"},
    ),
    Example(
        "A constraint",
        "At the best point a contour just touches the constraint. Raise the 10 by one: "
        "the multiplier foretells the gain.",
        {
            "f": "x*y",
            "subject": "x + y = 10",
            "maximize": "yes",
            **_at("1", "3"),
            **{"from.x": "0", "to.x": "10", "from.y": "0", "to.y": "10"},
        },
    ),
)

# One of each kind that is often typed, in two variables and then in one.
EVERYDAY = (
    *("x^2 + y^2", "(1 - x)^2 + (y - x^2)^2", "x^4 + y^4", "x^2 - y^2", "x + y", "x^3 - 3x + y^2"),
    *("sin(x) + y^2", "sin(x) cos(y)", "x exp(-x^2 - y^2)", "exp(x) - x + y^2"),
    *("x - ln(x) + y^2", "x + 1/x + y^2", "abs(x) + y^2", "sqrt(1 + x^2 + y^2)"),
    *("x^2 + y^2 s.t. x + y = 1", "x^2 + y^2 s.t. x + y >= 1", "x + y s.t. x^2 + y^2 = 1"),
    *("x", "x^2", "x^3 - 3x", "x^4 - x^2", "sin(x)", "sin(x) + x^2", "exp(x) - x"),
    *("x - ln(x)", "x + 1/x", "abs(x)"),
)

EXERCISES = (
    "x^3 - 5x^2 + 2",
    "sin(x^2)",
    "x^2 e^(3x)",
    "(2x + 1)/(x - 3)",
    "ln(1 + x^2)",
    "sqrt(1 - x^2)",
    "x^2 y + sin(x*y)",
    "x^x",
    "x^2 + y^2 = 25",
)
