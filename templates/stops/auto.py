"""within about {distance:.2g}"""

from ..choices import ALONE, Vector
from ..vectors import norm


def open_tally(x: Vector) -> tuple[float]:
    travelled = norm(x)
    return (travelled,)


def tally(travelled: float, moved: float) -> tuple[float]:
    travelled += moved
    return (travelled,)


def met(travelled: float, moved: float, settled: float) -> bool:
    """The auto rule confirmed a local {extreme}"""
    return moved <= settled * travelled


def is_auto(ended: str) -> bool:
    return ended == "auto" if ALONE else ended.startswith("auto")
