"""The families that a likelihood may use, one row each. Texts call the observed value y."""

from typing import Literal, NamedTuple


class Family(NamedTuple):
    arguments: dict[str, str]  # each with its domain
    log_density: str
    support: Literal["real", "positive", "whole"]
    allows: str  # the condition on y
    words: str  # for that condition
    mean: str
    spread: str  # the standard deviation, or a scale where that may be infinite
    sizes: tuple[str, ...]  # about how large each argument is. `miss` is a residual.
    light: bool = True  # Its tails are, so outliers cannot give the likelihood a second peak.
    limits: tuple[tuple[str, str], ...] = ()  # where it has become a simpler family, and why


_COUNT = "y >= 0 and y == floor(y)"


def _rise(u: str, h: str) -> str:
    """lgamma(u + h) - lgamma(u) - h*log(u). For a large u, Stirling's series keeps the digits."""
    end, start = (f"(1/12 - (1/360 - 1/1260/{v}^2)/{v}^2)/{v}" for v in (f"({u} + {h})", u))
    series = f"({u} + {h} - 1/2)*log1p({h}/{u}) - {h} + {end} - {start}"
    return f"where({u} < 30, lgamma({u} + {h}) - lgamma({u}) - {h}*log({u}), {series})"


FAMILIES = {
    "normal": Family(
        {"mean": "", "sd": "sd > 0"},
        "-((y - mean)/sd)^2/2 - log(sd) - log(2*pi)/2",
        *("real", "", ""),
        mean="mean",
        spread="sd",
        sizes=("y", "miss"),
    ),
    "student": Family(
        {"nu": "nu > 0", "mean": "", "scale": "scale > 0"},
        f"{_rise('(nu/2)', '0.5')} - log(2*pi)/2 - log(scale)"
        " - (nu + 1)/2*log1p(((y - mean)/scale)^2/nu)",
        *("real", "", ""),
        mean="mean",
        spread="scale",
        sizes=("3", "y", "miss"),
        light=False,
        limits=(("nu > 1e4", "nu grows, for the tails are no heavier than normal. Use normal"),),
    ),
    "poisson": Family(
        {"mean": "mean >= 0"},
        "where(y > 0, y*log(mean), 0) - mean - lgamma(y + 1)",
        *("whole", _COUNT, "a whole number, 0 or more"),
        mean="mean",
        spread="sqrt(mean)",
        sizes=("y",),
    ),
    "bernoulli": Family(
        {"p": "0 <= p <= 1"},
        "where(y > 0, log(p), log(1 - p))",
        *("whole", "y == 0 or y == 1", "0 or 1"),
        mean="p",
        spread="sqrt(p*(1 - p))",
        sizes=("1/2",),
    ),
    "binomial": Family(
        {"trials": "trials >= 0 and trials == floor(trials)", "p": "0 <= p <= 1"},
        "where(y > 0, y*log(p), 0) + where(y < trials, (trials - y)*log(1 - p), 0)"
        " + lgamma(trials + 1) - lgamma(y + 1) - lgamma(trials - y + 1)",
        *("whole", f"{_COUNT} and y <= trials", "a whole number from 0 to the trials"),
        mean="trials*p",
        spread="sqrt(trials*p*(1 - p))",
        sizes=("", "1/2"),
    ),
    "negbinomial": Family(
        {"mean": "mean >= 0", "size": "size > 0"},
        f"{_rise('size', 'y')} - lgamma(y + 1) - (size + y)*log1p(mean/size)"
        " + where(y > 0, y*log(mean), 0)",
        *("whole", _COUNT, "a whole number, 0 or more"),
        mean="mean",
        spread="sqrt(mean + mean^2/size)",
        sizes=("y", "3"),
        limits=(("size > 1e4*(1 + mean)", "size grows, for the counts vary little. Use poisson"),),
    ),
    "exponential": Family(
        {"rate": "rate > 0"},
        "log(rate) - rate*y",
        *("positive", "y >= 0", "0 or more"),
        mean="1/rate",
        spread="1/rate",
        sizes=("1/y",),
    ),
    "gamma": Family(
        {"shape": "shape > 0", "scale": "scale > 0"},
        "shape*log(y) - shape*log(scale) - y/scale - lgamma(shape) - log(y)",
        *("positive", "y > 0", "positive"),
        mean="shape*scale",
        spread="sqrt(shape)*scale",
        sizes=("2", "y"),
    ),
    "weibull": Family(
        {"shape": "shape > 0", "scale": "scale > 0"},
        "log(shape) + shape*(log(y) - log(scale)) - exp(shape*(log(y) - log(scale))) - log(y)",
        *("positive", "y > 0", "positive"),
        mean="scale*exp(lgamma(1 + 1/shape))",
        spread="scale*sqrt(exp(lgamma(1 + 2/shape)) - exp(2*lgamma(1 + 1/shape)))",
        sizes=("2", "y"),
    ),
}


def signature(name: str) -> str:
    return f"{name}({', '.join(FAMILIES[name].arguments)})"
