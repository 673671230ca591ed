"""{measure:.3g} s (limit {time_limit:g} s)"""


def measure(elapsed: float) -> float:
    return elapsed


def met(elapsed: float, time_limit: float) -> bool:
    return elapsed >= time_limit
