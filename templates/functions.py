"""Functions that a printed formula may call. A module gets only those that it does call.

Each is for arrays, or for one float. Those for floats are also what numba compiles.
"""

import functools
import math
from typing import Any

import numpy as np

LINEAR = 20.0  # Beyond this, log(cosh(u)) is |u| - log(2) to the last digit.
ROOT_HALF = 0.7071067811865476  # sqrt(1/2)
ROOT_TAU = 2.5066282746310007  # sqrt(2*pi)
LEFT_TAIL = -5.0  # Below this, the normal distribution goes by a continued fraction.
BERNOULLI = (
    1 / 6,
    -1 / 30,
    1 / 42,
    -1 / 30,
    5 / 66,
    -691 / 2730,
    7 / 6,
    -3617 / 510,
)  # B2, B4, ...


def sigmoid(u: Any) -> Any:
    return 1 / (1 + np.exp(-u))


def expit(u: float) -> float:
    """The sigmoid of one float."""
    small = math.exp(-abs(u))
    return (small if u < 0 else 1.0) / (1.0 + small)


def softplus(u: Any) -> Any:
    """log(1 + exp(u)), without overflow."""
    return np.maximum(u, 0.0) + np.log1p(np.exp(-np.abs(u)))


def log1pexp(u: float) -> float:
    """The softplus of one float."""
    return (0.0 if u < 0 else u) + math.log1p(math.exp(-abs(u)))


def logcosh(u: Any) -> Any:
    """log(cosh(u)), without overflow, and accurate near 0."""
    size = np.abs(u)
    return np.where(size > LINEAR, size - np.log(2), np.log1p(2 * np.sinh(size / 2) ** 2))[()]


def lncosh(u: float) -> float:
    """log(cosh(u)) of one float."""
    return abs(u) - math.log(2.0) if abs(u) > LINEAR else math.log1p(2.0 * math.sinh(u / 2) ** 2)


def erf(u: Any) -> Any:
    return np.array(np.frompyfunc(math.erf, 1, 1)(u), float)[()]


def polynomial(coefficients: tuple[float, ...], t: Any) -> Any:
    """By Horner's rule, with the highest power first."""
    total = 0.0 * t
    for coefficient in coefficients:
        total *= t
        total += coefficient
    return total


def erfcx(size: Any) -> Any:
    """exp(size^2)*erfc(size), for size >= 0, by a Chebyshev fit."""
    fit = (
        1.252169228211782e-09,
        -2.6471770049944693e-10,
        -1.5522062791612513e-08,
        -8.276487613621898e-10,
        1.231160742255897e-07,
        7.597760874906101e-08,
        -8.444415138513227e-07,
        -1.42495728038385e-06,
        4.693043799316667e-06,
        1.8861481777975764e-05,
        -3.634558037436345e-06,
        -0.00017681308475719695,
        -0.0004550528495048933,
        0.0002809589371945609,
        0.0061120556821152045,
        0.026370053328949945,
        0.07638151490700863,
        0.17401093724091568,
        0.33085158787810337,
        0.5408538313131965,
        0.7732087022652361,
        0.9765487290808824,
        1.095995661000491,
    )
    return polynomial(fit, 8 / (size + 4) - 1) / (size + 4)


def erfc(u: Any) -> Any:
    tail = np.exp(-np.square(u)) * erfcx(np.abs(u))
    return np.where(u < 0, 2 - tail, tail)[()]


def normcdf(u: Any) -> Any:
    return erfc(-u * ROOT_HALF) / 2


def ndtr(u: float) -> float:
    """normcdf of one float."""
    return math.erfc(-u * ROOT_HALF) / 2


def normlogcdf(u: Any) -> Any:
    """log(normcdf(u)), accurate in both tails."""
    scaled, exponent = erfcx(np.abs(u) * ROOT_HALF) / 2, -np.square(u) / 2
    return np.where(u < 0, np.log(scaled) + exponent, np.log1p(-scaled * np.exp(exponent)))[()]


def log_ndtr(u: float) -> float:
    """log(normcdf(u)) of one float."""
    if u < LEFT_TAIL:
        return -u * u / 2 - math.log(ROOT_TAU * pdf_over_cdf(u))
    return math.log(ndtr(u)) if u < 0 else math.log1p(-ndtr(-u))


def invmills(u: Any) -> Any:
    """normpdf(u)/normcdf(u), even where both underflow."""
    scaled, bell = erfcx(np.abs(u) * ROOT_HALF) / 2, np.exp(-np.square(u) / 2)
    return np.where(u < 0, 1 / scaled, bell / (1 - scaled * bell))[()] / ROOT_TAU


def pdf_over_cdf(u: float) -> float:
    """normpdf(u)/normcdf(u) of one float."""
    if not u < LEFT_TAIL:
        return math.exp(-u * u / 2) / (ROOT_TAU * ndtr(u))
    ratio = -u
    for k in range(30, 0, -1):
        ratio = k / ratio - u
    return ratio


def stirling_error(x: Any) -> Any:
    """What Stirling's formula lacks of lgamma(x), for x >= 1, by a Chebyshev fit."""
    fit = (
        -1.2781410245493376e-11,
        -4.128054704627411e-11,
        -7.934899850917347e-11,
        -2.8700710994794265e-10,
        -1.062567897177389e-09,
        -3.5963092005131776e-09,
        -1.2724116191766594e-08,
        -4.379098188537072e-08,
        -1.5464871332880457e-07,
        -5.691525102697062e-07,
        -2.039198787882426e-06,
        -7.470265418332435e-06,
        -2.9211355641345267e-05,
        -0.00010823033793147855,
        -0.00032825428276323204,
        -0.0007200595192258401,
        -0.0007762599042827415,
        0.08303377705499498,
    )
    return polynomial(fit, 4 / (x + 1) - 1) / x


def lgamma(u: Any) -> Any:
    """log(|gamma(u)|), by Stirling's formula from 1 up, and by reflection below 0."""
    size = np.abs(u)
    x = size + (size < 1)
    value = (x - 0.5) * (np.log(x) - 1) + 0.4189385332046727  # log(2*pi)/2 - 1/2
    value += stirling_error(x) - np.log(np.minimum(size, 1))
    if np.any(u < 0):
        wave = np.abs(np.sin(np.pi * (u - np.round(u)))) / np.pi
        return np.where(u < 0, -np.log(size) - np.log(wave) - value, value)[()]
    return value


def gamma_function(u: Any) -> Any:
    """gamma(u), which has no value at -1, -2, ..."""
    below = np.where(u == np.floor(u), np.nan, 1 - 2 * (np.floor(u) % 2))
    return np.where(u < 0, below, 1.0) * np.exp(lgamma(u))


def polygamma(order: float, u: Any) -> Any:
    """The derivative of this order of digamma(u), which is the slope of lgamma(u)."""
    value = psi_series(order, np.abs(u))
    if np.any(u < 0):
        return np.where(u < 0, psi_reflected(order, u), value)[()]
    return value


def psi_n(order: float, u: float) -> Any:
    """polygamma of one float."""
    return psi_reflected(order, u) if u < 0 else psi_series(order, u)


def psi_series(order: float, u: Any) -> Any:
    """polygamma for u > 0: ten terms of its sum, and Euler and Maclaurin's formula for the rest."""
    n, far = int(order), 1 / (u + 10)
    term = (n + 1) / 2 * far * far
    rest = far / 2
    for k in range(8):
        rest = rest + BERNOULLI[k] * term
        term = (
            term * (far * far) * ((n + 2 * k + 2) * (n + 2 * k + 3) / ((2 * k + 3) * (2 * k + 4)))
        )
    total = far**n * (rest + 1 / n) if n else rest + np.log(far)
    for k in range(10):
        total = total + (1 / (u + (9 - k))) ** (n + 1)
    return (-1) ** (n + 1) * math.gamma(n + 1.0) * total


def psi_reflected(order: float, u: Any) -> Any:
    """polygamma for u < 0, from its values at three positive points."""
    floor = np.floor(u)
    between = psi_series(order, floor + 1 - u) - psi_series(order, 1 - u)
    return psi_series(order, u - floor) - (-1) ** int(order) * between


def magnitude(*parts: Any, axis: Any = ()) -> Any:
    """The Euclidean norm of the parts together, with all their axes (None) or the last (-1)."""
    if axis == ():
        return functools.reduce(np.hypot, parts) if parts[1:] else np.abs(parts[0])
    squares = [np.einsum("...i,...i", u, u) if axis else np.vdot(u, u) for u in parts]
    return np.sqrt(sum(squares[1:], squares[0]))


def directions(*parts: Any, axis: Any = ()) -> list[Any]:
    """The slope of `magnitude` along each part: a unit vector, or 0 at the tip."""
    size = magnitude(*parts, axis=axis)
    size = size + (size == 0)
    return [u / (size[..., None] if axis else size) for u in parts]


def unit_vector(*parts: float) -> list[float]:
    """The directions of single floats."""
    size = math.hypot(*parts) or 1.0
    return [u / size for u in parts]


def sign(u: float) -> float:
    return 1.0 if u > 0 else -1.0 if u < 0 else u


def floor(u: float) -> float:
    return float(math.floor(u)) if math.isfinite(u) else u


def ceil(u: float) -> float:
    return float(math.ceil(u)) if math.isfinite(u) else u


def where(condition: bool, then: float, otherwise: float) -> float:
    return then if condition else otherwise


def negation(condition: bool) -> bool:
    return not condition
