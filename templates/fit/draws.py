"""Random values for `guesses`, one for each guess. Their odds were set by trial on many curves."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ..choices import Array
from ..limits import TINY
from .given import GUESSES

DECADES = (0.4, 1.2)  # the spreads of a near and of a wild factor, in powers of ten
ODD = 0.25  # the share of guesses that go against the usual case
NARROW = 0.05  # a peak's width beside the whole axis
CLOSE = 0.1  # The rows' spacing is the gap that all but this share of gaps exceed.
MOST_CYCLES = 12  # for each row, however uneven the rows are
PADDING = 4  # points of the spectrum for each cycle


def sometimes(random: Generator, share: float) -> Any:
    return random.random(GUESSES) < share


def any_factor(random: Generator) -> Any:
    """Around 1, within a few powers of ten, and mostly positive."""
    decades = random.normal(size=GUESSES) * random.choice(DECADES, GUESSES)
    return np.where(sometimes(random, ODD), -1, 1) * 10**decades


def size_of(random: Generator, u: Any) -> Any:
    """The size of u, which holds two rows of data for each guess, or of its change between them."""
    one, other = np.broadcast_to(u, (2, GUESSES))
    return np.abs(np.where(sometimes(random, 0.5) & (one != other) | (one == 0), one - other, one))


def draw_size(random: Generator, top: Any, bottom: Any, power: float) -> Any:
    """A value whose power is about as large as top/bottom."""
    return any_factor(random) * (size_of(random, top) / size_of(random, bottom)) ** (1 / power)


def draw_width(random: Generator, top: Any, bottom: Any, power: float) -> Any:
    return draw_size(random, top, bottom, power) * np.where(sometimes(random, 0.5), NARROW, 1)


def draw_growth(random: Generator, top: Any, bottom: Any, power: float) -> Any:
    return np.exp(draw_size(random, top, bottom, power))


def draw_near(random: Generator, u: Array) -> Any:
    """A value that u takes, or one beside those, or just one of that size."""
    beside = u[0] + sometimes(random, ODD) * any_factor(random) * (u[0] - u[1])
    return np.where(sometimes(random, ODD), draw_size(random, u, 1, 1), beside)


def draw_frequency(random: Generator, residuals: Array, u: Array, bottom: Any, power: float) -> Any:
    """A value whose power, times bottom, is a frequency at which the residuals swing with u."""
    gaps = np.diff(np.unique(u))
    if not len(gaps) or not np.isfinite(span := gaps.sum()):
        return any_factor(random)
    # More cycles than the spacing of the rows can show would be aliases.
    cycles = min(span / np.quantile(gaps, CLOSE) / 2, len(u) * MOST_CYCLES)
    cells = 2 ** int(np.ceil(np.log2(PADDING * (cycles + 2))))
    places = np.rint((u - u.min()) / span * cells).astype(int)
    swings = np.bincount(places, residuals - residuals.mean())
    heights = np.abs(np.fft.rfft(swings, PADDING * cells))[1 : int(PADDING * cycles) + 1]
    chances = np.square((heights / (heights.max() or 1)) ** 2) + TINY  # This favours the peaks.
    peaks = 1 + random.choice(len(heights), GUESSES, p=chances / chances.sum())
    swung = (peaks + random.uniform(-0.5, 0.5, GUESSES)) / PADDING
    anywhere = (10 * cycles) ** random.random(GUESSES) / 10  # from a tenth of a cycle up
    angular = 2 * np.pi / span * np.where(sometimes(random, ODD), anywhere, swung)
    return (angular / size_of(random, bottom)) ** (1 / power)
