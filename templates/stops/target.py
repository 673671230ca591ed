"""f {measure:.6g} (target {target:g})"""

from ..choices import MAXIMIZE


def measure(f: float) -> float:
    return -f if MAXIMIZE else f


def met(f: float, target: float) -> bool:
    return -f >= target if MAXIMIZE else f <= target
