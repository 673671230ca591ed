"""gradient descent with Barzilai and Borwein's rate

x <- x - rate*g
"""

import math
from typing import Any

from ..choices import BOWL, PENALISED, WAVY, Inputs, Vector
from ..limits import TINY
from ..searches import ENOUGH, attempt, change_of_slope, feel_way, first_step
from ..vectors import norm

Recent = tuple[float, ...]


def prepare(x: Vector, f: float) -> tuple[float, Recent, float, float]:
    rate, recent = 0.0, (f, f, f, f, f, f, f, f, f, f)
    last_short, reach = math.inf, first_step(x)
    return rate, recent, last_short, reach


def search(
    rate: float,
    recent: Recent,
    last_short: float,
    reach: float,
    x: Vector,
    f: float,
    g: Vector,
    push: Vector,
    steepness: float,
    nfev: int,
    home: float,
    low: Vector,
    high: Vector,
    inputs: Inputs,
) -> tuple[Any, ...]:
    if PENALISED:  # Each round changes the penalty, and may raise f.
        recent = (f,) + recent[1:]
    if WAVY:
        rate = min(rate if rate > 0.0 else math.inf, reach / (steepness + TINY * reach))
    else:
        rate = rate or first_step(x) / (norm(push) or 1.0)
    while True:  # Shorten the step until f is below its recent values.
        trial, value, slope, step, moved, nfev = attempt(
            x - rate * push, x, nfev, home, low, high, inputs
        )
        fall, end = push @ step, slope @ step
        if WAVY:
            reach, bumpy = feel_way(reach, f, value, fall, end, moved)
        if BOWL:
            if value <= max(recent) or not rate > 0.0:
                break
        elif (
            -math.inf < value <= max(recent) + ENOUGH * fall and not (WAVY and bumpy)
        ) or not rate > 0.0:
            break
        rate /= 4.0
    recent = (value,) + recent[:-1]
    y, bend, turn = change_of_slope(step, slope, g)
    if BOWL:
        rate = moved / bend * moved if bend > 0.0 else 0.0  # 1/curvature, along the last step
    elif 0.0 < bend < math.inf and turn:
        # Both are 1/curvature along the step. Where they differ much, the smaller is safer.
        long, short = moved / bend * moved, bend / turn / turn
        rate, last_short = min(short, last_short) if short < long / 2.0 else long, short
    elif moved:  # f does not curve upwards here, so try a step up to four times as long.
        rate *= 4.0 * steepness / (steepness + turn)
    return trial, value, slope, step, moved, nfev, rate, recent, last_short, reach
