"""{measure:.0f} iterations without a better f (patience {patience})"""


def open_tally(f: float) -> tuple[float, int]:
    record, waited = f, 0
    return record, waited


def tally(record: float, waited: int, f: float) -> tuple[float, int]:
    record, waited = min(record, f), 0 if f < record else waited + 1
    return record, waited


def measure(record: float, waited: int) -> float:
    return waited


def met(record: float, waited: int, patience: int) -> bool:
    return waited >= patience
