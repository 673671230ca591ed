"""Curve fitting: speed beside SciPy's curve_fit, reading a long file, and the search for a start.

python tests/benchmarks/fitting.py [speed] [small] [many] [groups] [kink] [read] [search] [--seeds 0:5] [--only NAME]
"""

# ruff: noqa: C408, E501

import argparse
import tempfile
import time
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import curve_fit, least_squares
from timing import duration, once, race, row, summary

import symgd
from symgd.emit.load import from_source
from symgd.table import load

NUMPY = {**vars(np), "abs": np.abs, "min": np.minimum, "max": np.maximum}
ROWS = 1_000_000

# A model, its true parameters and a start about 20% off, for x from 0.01 to 10.
TIMED = [
    ("a*(1 - exp(-b*x))", {"a": (240, 200), "b": (0.55, 0.45)}),
    ("a*exp(-b*x) + c", {"a": (2.5, 2), "b": (1.3, 1), "c": (0.5, 0.6)}),
    ("a*x/(b + x)", {"a": (12, 10), "b": (1.6, 2)}),
    (
        "a*exp(-(x - m)**2/(2*s**2)) + c",
        {"a": (3, 2.5), "m": (4, 4.3), "s": (0.8, 1), "c": (1, 0.8)},
    ),
    ("a/(1 + exp(-k*(x - m)))", {"a": (5, 4), "k": (1.5, 1.2), "m": (5, 4)}),
    ("a*sin(w*x + f)", {"a": (2, 1.6), "w": (3, 3.05), "f": (0.5, 0.4)}),
    ("a*exp(-b*x) + c*exp(-d*x)", {"a": (3, 2.5), "b": (2, 2.4), "c": (1, 1.2), "d": (0.2, 0.25)}),
]

# A model, and the range of each parameter for x from 0 to 1. A third entry gives the parameter's
# unit as powers of those of x and y, or is "at" for a place on the x axis, which may then shift.
Y, RATE, WIDTH = (0, 1), (-1, 0), (1, 0)
PEAK = "{0}*exp(-(x - {1})**2/(2*{2}**2))"
FAMILIES = {
    "decay": ("a*exp(-b*x) + c", dict(a=(1, 5, Y), b=(1, 30, RATE), c=(-2, 2, Y))),
    "growth": ("a*exp(b*x)", dict(a=(-5, -1, Y), b=(1, 9, RATE))),
    "two decays": ("a*exp(-x/s) + b*exp(-x/t) + c", dict(a=(1, 5, Y), s=(.02, .06, WIDTH), b=(1, 5, Y), t=(.2, .5, WIDTH), c=(0, 1, Y))),
    "three decays": ("a*exp(-k*x) + b*exp(-l*x) + c*exp(-m*x)", dict(a=(1, 3, Y), k=(1, 2, RATE), b=(1, 3, Y), l=(7, 10, RATE), c=(2, 4, Y), m=(35, 50, RATE))),
    "absorption": ("a*k/(k - l)*(exp(-l*x) - exp(-k*x))", dict(a=(1, 3, Y), k=(10, 30, RATE), l=(1, 4, RATE))),
    "stretched": ("a*exp(-(x/t)**b)", dict(a=(1, 5, Y), t=(.1, .5, WIDTH), b=(.4, 3))),
    "compound": ("a*b**x", dict(a=(1, 5, Y), b=(2, 30, "base"))),
    "power": ("a*x**b + c", dict(a=(1, 5, "any"), b=(.3, 3), c=(0, 1, Y))),
    "logarithm": ("a*log(x - m) + c", dict(a=(1, 5, Y), m=(-.2, -.01, "at"), c=(0, 1, Y))),
    "arrhenius": ("a*exp(-b/(8.314*(x + m)))", dict(a=(1, 5, Y), b=(20, 80, WIDTH), m=(.5, 1, WIDTH))),
    "peak": (PEAK.format(*"ams") + " + c", dict(a=(1, 5, Y), m=(.1, .9, "at"), s=(.015, .2, WIDTH), c=(-9, 9, Y))),
    "dip": ("c + b*x - a/(1 + ((x - m)/w)**2)", dict(a=(1, 5, Y), m=(.1, .9, "at"), w=(.015, .1, WIDTH), c=(5, 9, Y), b=(-3, 3, (-1, 1)))),
    "two peaks": (PEAK.format(*"ams") + " + " + PEAK.format(*"bnt"), dict(a=(1, 5, Y), m=(.3, .42, "at"), s=(.02, .08, WIDTH), b=(1, 5, Y), n=(.52, .7, "at"), t=(.02, .08, WIDTH))),
    "four peaks": (" + ".join(PEAK.format(f"a{k}", f"m{k}", f"s{k}") for k in range(4)) + " + c", dict(c=(0, 1, Y)) | {f"{n}{k}": r for k in range(4) for n, r in (("a", (1, 5, Y)), ("m", (.1 + .22*k, .22 + .22*k, "at")), ("s", (.015, .04, WIDTH)))}),
    "voigt": ("a*(f/(1 + ((x - m)/w)**2) + (1 - f)*exp(-log(2)*((x - m)/w)**2))", dict(a=(1, 5, Y), f=(.2, .8), m=(.2, .8, "at"), w=(.03, .1, WIDTH))),
    "lognormal": ("a*exp(-log(x/m)**2/(2*s**2))", dict(a=(1, 5, Y), m=(.1, .5, WIDTH), s=(.2, .7))),
    "gamma": ("a*x**k*exp(-x/t)", dict(a=(1, 5, "any"), k=(1, 5), t=(.04, .15, WIDTH))),
    "resonance": ("a/sqrt((w**2 - x**2)**2 + (g*x)**2)", dict(a=(1, 5, (2, 1)), w=(.3, .7, WIDTH), g=(.03, .2, WIDTH))),
    "planck": ("a*(x + m)**3/(exp((x + m)/t) - 1)", dict(a=(1, 5, (-3, 1)), m=(.02, .05, WIDTH), t=(.07, .15, WIDTH))),
    "sine": ("a*sin(w*x + f) + c", dict(a=(1, 5, Y), w=(4, 110, RATE), f=(-3, 3), c=(-9, 9, Y))),
    "period": ("a*cos(2*pi*(x - m)/t) + b*x + c", dict(a=(1, 2, Y), m=(0, .1, "at"), t=(.07, .4, WIDTH), b=(-20, 20, (-1, 1)), c=(0, 9, Y))),
    "ringing": ("a*exp(-x/t)*cos(2*pi*n*x + f) + c", dict(a=(1, 5, Y), t=(.15, 1, WIDTH), n=(2, 16, RATE), f=(-3, 3), c=(-1, 1, Y))),
    "two sines": ("a*sin(v*x + f) + b*sin(w*x + g)", dict(a=(2, 5, Y), v=(6, 40, RATE), f=(-3, 3), b=(.5, 2, Y), w=(46, 100, RATE), g=(-3, 3))),
    "chirp": ("a*sin(w*x + k*x**2)", dict(a=(1, 5, Y), w=(10, 30, RATE), k=(5, 25, (-2, 0)))),
    "packet": (PEAK.format(*"ams") + "*cos(w*x + f)", dict(a=(1, 5, Y), m=(.3, .7, "at"), s=(.08, .2, WIDTH), w=(30, 100, RATE), f=(-3, 3))),
    "logistic": ("c + a/(1 + exp(-k*(x - m)))", dict(a=(1, 5, Y), k=(8, 60, RATE), m=(.2, .8, "at"), c=(0, 2, Y))),
    "population": ("a/(1 + b*exp(-r*x))", dict(a=(1, 5, Y), b=(10, 900), r=(9, 20, RATE))),
    "gompertz": ("a*exp(-b*exp(-k*x))", dict(a=(1, 5, Y), b=(3, 30), k=(5, 15, RATE))),
    "hill": ("c + a*x**n/(k**n + x**n)", dict(a=(1, 5, Y), n=(1, 6), k=(.1, .5, WIDTH), c=(0, 1, Y))),
    "dose": ("d + (a - d)/(1 + (x/c)**b)**g", dict(a=(3, 5, Y), d=(0, 1, Y), c=(.1, .4, WIDTH), b=(2, 5), g=(.5, 2))),
    "two steps": ("a*tanh((x - m)/s) + b*tanh((x - n)/t) + c", dict(a=(1, 3, Y), m=(.2, .35, "at"), s=(.03, .1, WIDTH), b=(-3, -1, Y), n=(.6, .8, "at"), t=(.03, .1, WIDTH), c=(0, 1, Y))),
    "saturation": ("v*x/(k + x + x**2/i)", dict(v=(1, 5, Y), k=(.03, .2, WIDTH), i=(.2, 1, WIDTH))),
    "rational": ("(a + b*x + c*x**2)/(1 + d*x + f*x**2)", dict(a=(1, 3, Y), b=(-9, 9, (-1, 1)), c=(5, 30, (-2, 1)), d=(-5, 3, RATE), f=(9, 30, (-2, 0)))),
    "pole": ("a/(x - m) + c", dict(a=(1, 5, (1, 1)), m=(1.02, 1.3, "at"), c=(0, 5, Y))),
    "hinge": ("a + b*x + c*max(x - m, 0)", dict(a=(0, 1, Y), b=(1, 2, (-1, 1)), c=(-6, -2, (-1, 1)), m=(.2, .8, "at"))),
    "onset": ("where(x < m, c, c + a*(1 - exp(-(x - m)/t)))", dict(a=(1, 5, Y), c=(0, 1, Y), m=(.1, .5, "at"), t=(.05, .3, WIDTH))),
}  # fmt: skip


def function(model, names):
    return eval(f"lambda x, {', '.join(names)}: {model}", NUMPY)


def seconds(run, *arguments, repeats=5):
    """The least of several times, after one run that pays for imports."""
    times = []
    for _ in range(repeats + 1):
        began = time.perf_counter()
        run(*arguments)
        times.append(time.perf_counter() - began)
    return min(times[1:])


def speed(_):
    print(f"{ROWS:,} rows, ms; the module has been generated by an earlier call")
    print(f"{'model':34}{'curve_fit':>10}{'symgd':>8}{'ratio':>7}{'no start':>10}{'ratio':>7}")
    random = np.random.default_rng(0)
    x = np.linspace(0.01, 10, ROWS)
    for model, values in TIMED:
        true, guess = zip(*values.values(), strict=True)
        f, start = function(model, values), dict(zip(values, guess, strict=True))
        y = f(x, *true)
        y += random.normal(0, 0.05 * y.std(), ROWS)
        data, best = {"x": x, "y": y}, curve_fit(f, x, y, guess)[0]
        for given in (start, None):
            result = symgd.fit(f"y = {model}", data, given)
            assert result.success and result.rss <= np.sum((y - f(x, *best)) ** 2) * (1 + 1e-9)
        theirs = seconds(curve_fit, f, x, y, guess)
        ours, unaided = (seconds(symgd.fit, f"y = {model}", data, s) for s in (start, None))
        print(
            f"{model:34}{theirs * 1e3:10.0f}{ours * 1e3:8.0f}{theirs / ours:7.1f}"
            f"{unaided * 1e3:10.0f}{theirs / unaided:7.1f}"
        )


def curves(model, values, count):
    """Curves of 50 rows with 5% noise, whose amplitudes differ by up to 10%."""
    random, x = np.random.default_rng(0), np.linspace(0.01, 10, 50)
    true, guess = zip(*values.values(), strict=True)
    f = function(model, values)
    y = f(x, *true) * random.uniform(0.9, 1.1, (count, 1))
    return f, x, y + random.normal(0, 0.05 * y.std(), y.shape), guess


def small(_):
    print("50 rows, from a start and with no search")
    ratios = {}
    for backend, (model, values) in product(("numpy", "numba"), TIMED):
        f, x, (y,), guess = curves(model, values, 1)
        given = {"x": x, "y": y}, dict(zip(values, guess, strict=True))
        ours = partial(symgd.fit, f"y = {model}", *given, search=False, backend=backend)
        assert ours().success and ours().rss <= np.sum(
            (y - f(x, *curve_fit(f, x, y, guess)[0])) ** 2
        ) * (1 + 1e-9)
        kept = partial(from_source(ours().source).fit, *given, search=False)
        theirs, *times = race(partial(curve_fit, f, x, y, guess), kept, ours)
        for how, took in zip(("a kept module", "symgd.fit"), times, strict=True):
            ratios.setdefault(f"{how}, {backend}", []).append(theirs / took)
        row(f"{model[:21]}, {backend}", times[0], curve_fit=theirs)
    for what, found in ratios.items():
        summary(found, what)


def many(_):
    print("10,000 such curves by fit_many, and by a loop (timed on 500 of them)")
    ratios = {"numpy": [], "numba": []}
    for backend, (model, values) in product(ratios, TIMED):
        f, x, y, guess = curves(model, values, 10_000)
        given = f"y = {model}", {"x": x, "y": y}, dict(zip(values, guess, strict=True))
        ours = partial(symgd.fit_many, *given, search=False, backend=backend)

        def loop(f=f, x=x, y=y, guess=guess):
            return [np.sum((one - f(x, *curve_fit(f, x, one, guess)[0])) ** 2) for one in y[:500]]

        result = ours()
        assert result.success.all() and (result.rss[:500] <= np.multiply(loop(), 1 + 1e-9)).all()
        theirs, took = race(partial(bare_loop, f, x, y[:500], guess), ours, rounds=5)
        ratios[backend].append(row(f"{model[:21]}, {backend}", took, curve_fit=20 * theirs))
    for backend, found in ratios.items():
        summary(found, backend)


def bare_loop(f, x, y, guess):
    for one in y:
        curve_fit(f, x, one, guess)


def groups(_):
    print("1,000 groups of 20 rows, with no start")
    random, t = np.random.default_rng(0), np.tile(np.linspace(0, 10, 20), 1000)
    a, k = random.uniform((3, 0.3), (6, 0.6), (1000, 2)).repeat(20, axis=0).T
    y = a * np.exp(-k * t) + 1 + random.normal(0, 0.05, len(t))
    data = {"t": t, "y": y, "count": random.poisson(9 * y), "batch": np.arange(1000).repeat(20)}
    for model, by in [
        ("y = a[batch]*exp(-k*t) + c", None),
        ("y = a[batch]*exp(-k[batch]*t) + c", None),
        ("count ~ poisson(exp(a[batch] + b*t))", None),
        ("y = a*exp(-k*t) + c", "batch"),
    ]:
        assert symgd.fit(model, data, by=by).success
        print(
            f"  {model + ' by batch' * bool(by):38}{duration(once(partial(symgd.fit, model, data, by=by)))}"
        )


def kink(_):
    x = np.linspace(0, 10, ROWS)
    y = 2 * np.abs(x - x[400_000]) + np.random.default_rng(0).normal(0, 0.1, ROWS)
    y[400_000] -= 500  # This row holds the corner where it is.
    ours = partial(symgd.fit, "y = a*abs(x - m) + c", {"x": x, "y": y})
    assert ours().success
    print(f"a minimum on a kink, {ROWS:,} rows: {duration(once(ours))}")


def read(_):
    numbers = np.random.default_rng(0).uniform(0, 100, (ROWS, 3)).tolist()
    text = "x,y,z\n" + "".join(f"{x:.8g},{y:.8g},{z:.8g}\n" for x, y, z in numbers)
    forms = {"commas": text, "decimal commas": text.replace(",", ";").replace(".", ",")}
    with tempfile.TemporaryDirectory() as folder:
        for name, content in forms.items():
            (path := Path(folder, "long.csv")).write_text(content)
            took = seconds(lambda path: load(path).numbers("xy"), path, repeats=2)
            print(f"reading 2 of 3 columns, {ROWS:,} rows, {name}: {took:.2f} s")


def invented(model, ranges, random):
    """Data in random units, exact or noisy, on even or random x. Returns the true values too."""
    wide, tall = 10 ** random.uniform(-7, 7, 2) if random.random() < 0.7 else (10.0, 1.0)
    units = [entry[2] for entry in ranges.values() if len(entry) > 2]
    shift = random.choice([0, -0.5, 3, 50]) if "at" in units else 0
    rows = random.choice([60, 150, 500, 3000, 20_000])
    x = np.linspace(0, 1, rows) if random.random() < 0.6 else random.random(rows)
    true = {}
    for name, (low, high, *unit) in ranges.items():
        value = random.uniform(low, high)
        match unit:
            case ["at"]:
                value = (value + shift) * wide
            case ["base"]:
                wide = np.clip(wide, 0.1, 1e4)
                value **= 1 / wide
            case [(across, up)]:
                value *= wide**across * tall**up
        true[name] = value
    x, f = (x + shift) * wide, function(model, true)
    if "any" in units:
        true["a"] *= tall / np.abs(f(x, **true | {"c": 0} if "c" in true else true)).max()
    y = f(x, **true)
    return x, y + random.choice([0, 1e-4, 0.02, 0.1]) * y.std() * random.normal(size=rows), true


def search(arguments):
    """A case is met if its fit is as good as the one that SciPy reaches from the true values."""
    counts, times = {"met": 0, "missed and said so": 0, "missed silently": 0}, []
    for place, (name, (model, ranges)) in enumerate(FAMILIES.items()):
        for seed in range(*map(int, arguments.seeds.split(":"))):
            if arguments.only not in (None, name):
                continue
            x, y, true = invented(model, ranges, np.random.default_rng([place, seed]))
            f, scale = function(model, true), np.array([*true.values()])
            best = least_squares(
                lambda u, f, x, y, scale: (f(x, *u * scale) - y) / y.std(),
                np.ones(len(scale)),
                args=(f, x, y, scale),
            )
            began = time.perf_counter()
            result = symgd.fit(f"y = {model}", {"x": x, "y": y})
            times.append(time.perf_counter() - began)
            ratio = result.rss / (2 * best.cost * y.var() + 1e-20 * y @ y)
            met = ratio <= 1 + 1e-6
            counts[
                "met" if met else "missed silently" if result.success else "missed and said so"
            ] += 1
            if not (met and result.success and times[-1] < 3):
                print(
                    f"  {name}, seed {seed}, {len(x)} rows: {ratio:.6g} times the rss, {result.reason}, {times[-1]:.1f} s"
                )
    print(f"with no start: {counts}; median {np.median(times):.2f} s, worst {max(times):.2f} s")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (speed, small, many, groups, kink, read, search)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument("--seeds", default="0:5")
    parser.add_argument("--only", choices=FAMILIES)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in arguments.parts or parts:
        parts[part](arguments)
