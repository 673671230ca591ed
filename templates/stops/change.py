"""change in f {measure:.3g} (tolerance {change_tol:g})"""


def measure(f: float, previous: float) -> float:
    return abs(f - previous)


def met(f: float, previous: float, change_tol: float) -> bool:
    return abs(f - previous) < change_tol
