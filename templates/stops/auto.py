"""within about {distance:.2g}"""

from ..choices import ALONE, CONES, LEAPS, Vector
from ..vectors import norm


def open_tally(x: Vector) -> tuple[float]:
    travelled = norm(x)
    return (travelled,)


def tally(travelled: float, moved: float) -> tuple[float]:
    travelled += moved
    return (travelled,)


def met(
    travelled: float, moved: float, settled: float, f: float, previous: float, g: Vector
) -> bool:
    """The auto rule confirmed a local {extreme}"""
    # From a tip at 0, the whole way may be too short for f to feel.
    return moved <= settled * travelled or (
        CONES and LEAPS and f >= previous and norm(g) * travelled <= settled * abs(f)
    )


def is_auto(ended: str) -> bool:
    return ended == "auto" if ALONE else ended.startswith("auto")
