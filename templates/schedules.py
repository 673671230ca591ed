"""What changes as a fixed-rate run goes on: the rate after k iterations, and the rows in use."""

import math
from typing import Any


def inverse_time(k: int, lr: float, decay: float) -> float:
    return lr / (1.0 + decay * k)


def exponential(k: int, lr: float, decay: float) -> Any:
    return lr * decay ** float(k)


def stepped(k: int, lr: float, decay: float, period: int) -> Any:
    return lr * decay ** float(k // period)


def cosine(k: int, lr: float, max_iter: int) -> float:
    return lr * (1.0 + math.cos(math.pi * k / max_iter)) / 2.0


def next_batch(nit: int, order: Any, batch_size: int) -> Any:
    first = (nit - 1) % math.ceil(len(order) / batch_size) * batch_size
    batch = order[first : first + batch_size]
    return batch
