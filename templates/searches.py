"""What the methods that choose their own steps share."""

import math
from typing import Any

import numpy as np

from . import formula
from .choices import BOUNDED, FENCED, PENALISED, RESTRICTED, WAVY, Inputs, Vector
from .formula import evaluate
from .limits import DEEP, FAR, ROUNDING, TINY
from .vectors import norm

FIRST_STEP = 0.01  # as a share of the start's size
ENOUGH = 1e-4  # of the fall that the slope promises (Armijo's condition)
LEVELLED = 0.9  # A search goes on while the slope is still this share of what it was (Wolfe's).
LEVEL = 1e-13  # An exact search goes on until it is this share.
SURPRISE = 0.05  # Steps grow until f strays from a parabola by this share of its change.
GROWTH = 8.0  # The most that a step may outgrow the last one, lest it leap over a hill.

# The point that is chosen, f and g there, the step to it, its length, and the count of evaluations.
Found = tuple[Vector, float, Vector, Vector, float, int]


def first_step(x: Vector) -> float:
    return FIRST_STEP * max(norm(x), 1.0)


def attempt(
    trial: Vector, x: Vector, nfev: int, home: float, low: Vector, high: Vector, inputs: Inputs
) -> Found:
    if BOUNDED:
        trial = np.clip(trial, low, high)
    step = trial - x
    value, slope = evaluate(trial, *inputs)
    moved, nfev = norm(step), nfev + 1
    if FENCED and value < math.inf and formula.side(trial, *inputs) != home:
        value = math.inf  # It lies beyond a pole.
    if PENALISED and BOUNDED and RESTRICTED:
        if not np.where(step != 0.0, slope, 0.0) @ step < math.inf:
            value = math.inf  # It has fallen onto an edge, from which no slope leads back.
    return trial, value, slope, step, moved, nfev


def feel_way(
    reach: float, f: float, value: float, fall: Any, end: Any, moved: float
) -> tuple[float, bool]:
    bumpy = False
    if moved * GROWTH > reach:  # If f strays far from a parabola, a hill may lie between.
        stray = abs(value - f - (fall + end) / 2.0) - ROUNDING * abs(f)
        leeway = SURPRISE * (abs(fall) + abs(end))
        bumpy = stray > leeway + (abs(end - fall) / 2.0 if end > fall else leeway)
        reach = moved * (1 + (leeway / stray) ** 0.5 if 0 < leeway < stray * GROWTH**2 else GROWTH)
    return reach, bumpy


def wolfe(
    d: Vector,
    reach: float,
    x: Vector,
    f: float,
    g: Vector,
    push: Vector,
    nfev: int,
    home: float,
    low: Vector,
    high: Vector,
    inputs: Inputs,
) -> tuple[Any, ...]:
    # Wolfe's search: find a t at which f is enough lower, and falls less steeply.
    length = norm(d)
    t, short, long = reach / length if WAVY and length > reach else 1.0, 0.0, math.inf
    while True:
        trial, value, slope, step, moved, nfev = attempt(
            x + t * d, x, nfev, home, low, high, inputs
        )
        fall, end = push @ step, slope @ step
        if not short and not 0.0 < moved < math.inf:
            trial = x
            value, slope = f, g
            step = np.zeros_like(x)
            moved = 0.0
            break
        if WAVY:
            reach, bumpy = feel_way(reach, f, value, fall, end, moved)
        if not -math.inf < value <= f + ENOUGH * fall + ROUNDING * abs(f) or (
            WAVY and bumpy and t > short
        ):
            long = t
            if short:
                t = short if short + TINY > LEVELLED * long else (short + long) / 2.0
            else:  # Go to the lowest point of a parabola, but from a tenth to half of the way.
                excess = value - f - fall
                t *= min(max(-0.5 * fall / excess, 0.1), 0.5) if 0.0 < excess < math.inf else 0.1
        elif not end < LEVELLED * fall or t + TINY > LEVELLED * long or moved > FAR or value < DEEP:
            break
        elif BOUNDED and norm(x + t * d - trial) > 0.0:  # It has met a bound.
            break
        else:
            short = t
            t = min(t * min(4.0, reach / moved) if WAVY else 4.0 * t, (t + long) / 2.0)
    return trial, value, slope, step, moved, nfev, reach


def lowest_along(
    d: Vector,
    x: Vector,
    f: float,
    g: Vector,
    nfev: int,
    home: float,
    low: Vector,
    high: Vector,
    inputs: Inputs,
) -> Found:
    # The exact search: find the first t at which f stops falling, between `short` and `long`.
    fall = g @ d
    t = min(first_step(x) / (norm(d) or 1.0), 1.0 / TINY) if -math.inf < fall < 0.0 else 0.0
    short, long, least, last, last_end, tries = 0.0, math.inf, f, 0.0, fall, 0
    while t:
        trial, value, slope, step, moved, nfev = attempt(
            x + t * d, x, nfev, home, low, high, inputs
        )
        end = slope @ np.where(trial == x + t * d, d, 0.0) if BOUNDED else slope @ d
        lower = -math.inf < value <= least + ROUNDING * abs(least)
        if t == short or (lower and (abs(end) <= -LEVEL * fall or moved > FAR or value < DEEP)):
            break
        if lower and end < 0.0:
            short, least = t, value
        else:
            long = t
        # A secant through the last two slopes. On a parabola, it is the answer.
        guess = t - end / (end - last_end) * (t - last) if end != last_end else math.nan
        if lower and abs(guess - t) * moved < ROUNDING * t * norm(x):  # It would move no further.
            break
        last, last_end, tries = t, end, tries + 1
        if long == math.inf:
            t = guess if t < guess < (2.0 * t if WAVY else math.inf) else 2.0 * t
        elif not moved or long - short <= ROUNDING * long + TINY:
            t = short
        elif short < guess < long and (tries < 20 or tries % 2):
            t = guess
        else:
            t = (short + long) / 2.0 if short else long / 10.0
    if not t:
        trial = x
        value, slope = f, g
        step = np.zeros_like(x)
        moved = 0.0
    return trial, value, slope, step, moved, nfev


def change_of_slope(step: Vector, slope: Vector, g: Vector) -> tuple[Vector, Any, float]:
    y = np.where(step != 0.0, slope - g, 0.0) if BOUNDED else slope - g
    bend, turn = step @ y, norm(y)
    return y, bend, turn
