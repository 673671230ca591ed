"""relative change in f {measure:.3g} (tolerance {relative_change_tol:g})"""

from ..limits import TINY


def measure(f: float, previous: float) -> float:
    return abs(f - previous) / max(abs(f), TINY)


def met(f: float, previous: float, relative_change_tol: float) -> bool:
    return abs(f - previous) <= relative_change_tol * abs(f)
