"""A fit as a picture: the data with each curve and its bands, above the residuals."""

import math
import textwrap
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from symgd.pictures.extra import COLOURS, plain

MOST_POINTS = 20_000
MOST_CURVES = 200
MOST_PANELS = 4  # one for each equation
BAND_POINTS = 250
DATA, CURVE = COLOURS[:2]


class Series(NamedTuple):
    """The rows that lie along one curve."""

    name: str
    fit: Any
    rows: Any
    labels: dict[str, Any]  # that they share


def draw(result: Any, module: ModuleType) -> Figure:
    """With one input column, the curve along it. With more, the observed against the fitted."""
    responses = (result.responses or [result.response])[:MOST_PANELS]
    figure = Figure(figsize=(3.5 + 4 * len(responses), 5.5), layout="constrained")
    panels = figure.subplots(2, len(responses), sharex="col", height_ratios=(3, 1), squeeze=False)
    every = [*_series(result)]
    for k, response in enumerate(responses):
        above, below = panels[:, k]
        with np.errstate(all="ignore"):
            if result.inputs:
                _panel(above, below, result, module, every, k)
            else:
                _histogram(above, below, module, every, k)
        name = result.columns.get(response, response)
        (above.set_ylabel if result.inputs else below.set_xlabel)(plain(name))
        if len(every) <= len(COLOURS) and not k and above.get_legend_handles_labels()[0]:
            above.legend(edgecolor="none", framealpha=0.85)
        for axes in (above, below):
            axes.spines[["top", "right"]].set_visible(False)

    model = result.model if result.success else f"No success ({result.reason}): {result.model}"
    figure.suptitle(plain(textwrap.fill(model, 80, max_lines=2, placeholder=" …")), fontsize=11)
    words = _values(result) if hasattr(result, "params") else result.message
    words += f"\n{MOST_CURVES} groups are drawn." * (len(every) == MOST_CURVES)
    if responses[1:]:
        figure.supxlabel(plain(words), fontsize=9, color="0.3")
    else:
        panels[0, 0].set_title(plain(words), fontsize=9, color="0.3")
    figure.align_ylabels()
    return figure


def _series(result: Any) -> Iterator[Series]:
    count = 0
    for name, fit in getattr(result, "groups", {"": result}).items():
        headers = [*dict.fromkeys(fit.labelled.values())]
        members: dict[tuple[Any, ...], Any] = {} if headers else {(): np.arange(fit.rows)}
        for at, key in enumerate(zip(*(fit.data[header] for header in headers), strict=True)):
            members.setdefault(key, []).append(at)
        for key, rows in members.items():
            if fit.reason != "refused" and (count := count + 1) <= MOST_CURVES:
                words = ", ".join(filter(None, [name, *map(str, key)]))
                yield Series(words, fit, np.array(rows), dict(zip(headers, key, strict=True)))


def _of(found: Any, k: int) -> Any:
    """Equation k's part of a prediction."""
    return [*found.values()][k] if isinstance(found, dict) else found


def _observed(series: Series, module: ModuleType, k: int) -> tuple[Any, Any, Any]:
    """Equation k's left side, its errors if it has any, and its residuals."""
    fit, rows = series.fit, series.rows
    given = [fit.data[header][rows] for header in fit.columns.values()]
    given += [k] * (len(fit.responses) > 1) + [*getattr(module, "FIXED", {}).values()]
    sigma = fit.data[fit.columns[fit.sigma]][rows] if fit.sigma in fit.columns else None
    if hasattr(module, "row_errors"):
        sigma = module.row_errors(*given) + np.zeros(len(rows))
    residuals = fit.residuals[k * fit.rows + rows]
    if not fit.families:
        fitted = _of(fit.predict({header: column[rows] for header, column in fit.data.items()}), k)
        return fitted + residuals * (1 if sigma is None else sigma), sigma, residuals
    return module.observed(*given), sigma, residuals


def _panel(
    above: Axes, below: Axes, result: Any, module: ModuleType, every: list[Series], k: int
) -> None:
    across, curves = result.columns[result.inputs[0]], []
    along = len(result.inputs) == 1
    below.axhline(0, color="0.3" if every[1:] else CURVE, linewidth=1, zorder=3)
    for place, series in enumerate(every):
        fit, rows = series.fit, series.rows
        colours = (COLOURS[place % len(COLOURS)],) * 2 if every[1:] else (DATA, CURVE)
        observed, sigma, residuals = _observed(series, module, k)
        x = fit.data[across][rows] if along else _of(fit.predict(fit.data), k)[rows]
        shown = _thinned(residuals, MOST_POINTS // len(every))
        count = f" ({len(shown):,} of {len(x):,} rows)" if len(shown) < len(x) else ""
        bars = sigma if result.rows <= 300 else None
        label = plain(series.name) if every[1:] else f"data{count}"
        _points(above, x[shown], observed[shown], colours[0], result.rows, bars, label)
        _points(below, x[shown], residuals[shown], colours[0], result.rows)
        curves.append((series, x, colours[1]))

    low, high = above.get_ylim()
    every_x = np.concatenate([[], *(x for _, x, _ in curves)])
    least, most = every_x.min(initial=np.inf), every_x.max(initial=0)
    decades = along and 0 < least < np.inf and np.median(every_x) < 0.03 * most > 10 * least
    above.set_xscale("log" if decades else "linear")
    spaced = np.geomspace if decades else np.linspace
    for series, x, colour in curves:
        grid = curve = spaced(x.min(), x.max(), max(4000 // len(every), 200))
        if along:
            curve = _of(series.fit.predict({across: grid} | _labels(series, len(grid))), k)
        if along and len(every) <= len(COLOURS) and series.fit.success:
            _bands(
                above,
                series,
                across,
                spaced(x.min(), x.max(), BAND_POINTS),
                colour,
                k,
                not every[1:],
            )
        label = "" if every[1:] else "fit"
        above.plot(
            grid,
            curve,
            color=colour,
            linewidth=1.6 if len(every) < 20 else 0.6,
            label=label,
            zorder=3,
        )
    bottom, top = above.get_ylim()  # A pole between two rows must not flatten the data.
    above.set_ylim(max(bottom, low - (high - low) / 2), min(top, high + (high - low) / 2))
    response = (result.responses or [result.response])[k]
    scaled = result.sigma or result.families
    below.set_xlabel(plain(across if along else f"fitted {result.columns.get(response, response)}"))
    below.set_ylabel("residual / σ" if scaled else "residual")


def _labels(series: Series, count: int) -> dict[str, Any]:
    return {header: [label] * count for header, label in series.labels.items()}


def _bands(
    axes: Axes, series: Series, across: str, grid: Any, colour: str, k: int, alone: bool
) -> None:
    """New rows have a band only where the grid tells their errors, and they are not just 0 or 1."""
    for interval, alpha in (("prediction", 0.1), ("confidence", 0.25))[not alone :]:
        if interval == "prediction" and "bernoulli" in series.fit.families[k : k + 1]:
            continue
        try:
            band = _of(series.fit.predict({across: grid} | _labels(series, len(grid)), interval), k)
        except ValueError:
            continue
        label = f"95% {interval} band" if alone else ""
        axes.fill_between(
            grid, band.low, band.high, color=colour, alpha=alpha, linewidth=0, label=label
        )


def _histogram(above: Axes, below: Axes, module: ModuleType, every: list[Series], k: int) -> None:
    """With no input column: the shares of the rows against the density, and each row below."""
    for place, series in enumerate(every):
        fit, (observed, _, _) = series.fit, _observed(series, module, k)
        colours = (COLOURS[place % len(COLOURS)],) * 2 if every[1:] else (DATA, CURVE)
        low, high = observed.min(), observed.max()
        grid = np.linspace(low, high, 500)
        bins: Any = min(60, 2 + math.isqrt(len(observed)))
        if fit.families and module.SUPPORTS[k] == "whole":
            grid, width = np.unique(np.round(grid)), max(1, (high - low) // bins)
            bins = np.arange(low - 0.5, high + width, width)
        label = plain(series.name) if every[1:] else "data"
        above.hist(observed, bins, density=True, color=colours[0], alpha=0.35, label=label)
        shown = observed[:: 1 + len(observed) * len(every) // MOST_POINTS]
        below.plot(shown, np.full(len(shown), place), "|", color=colours[0], alpha=0.6)
        if fit.families:
            labels = {name: series.labels[header] for name, header in fit.labelled.items()}
            keys = [
                f"{n}[{module.label_of(labels[n])}]" if n in labels else n
                for n in module.PARAMETERS
            ]
            rest = [k] * (len(fit.responses) > 1) + [*getattr(module, "FIXED", {}).values()]
            found = module.model(*(np.float64(fit.params[key]) for key in keys), *rest)
            etas = [next(found) for _ in range(module.PREDICTORS)]
            logs = next(module.density(*etas, grid, *rest)) + module.constant_part(grid, *rest)
            above.plot(grid, np.exp(logs), color=colours[1], label="" if every[1:] else "fit")
        else:
            mean = _of(fit.predict(_labels(series, 1)), k)
            above.axvline(mean.item(), color=colours[1], label="" if every[1:] else "fit")
    above.set_ylabel("density")
    below.set(yticks=[], ylabel="rows")


def _thinned(residuals: Any, most: int) -> Any:
    """The rows to draw: all of them, or a random choice together with those that fit worst."""
    if len(residuals) <= most:
        return np.arange(len(residuals))
    some = np.random.default_rng(0).choice(len(residuals), most, replace=False)
    return np.union1d(some, np.argpartition(np.abs(residuals), -100)[-100:])


def _points(
    axes: Axes, x: Any, y: Any, colour: str, count: int, bars: Any = None, label: str = ""
) -> None:
    dense = count > 1000
    axes.errorbar(
        x,
        y,
        bars,
        fmt="o",
        color=colour,
        markersize=1.5 if dense else 4,
        markeredgewidth=0,
        elinewidth=0.8,
        alpha=0.4 if dense else 0.9,
        rasterized=dense,
        label=label,
    )


def _values(result: Any) -> str:
    pairs = {name: (result.params[name], result.stderr[name]) for name in result.parameters}
    pairs |= {name: (each["value"], each["stderr"]) for name, each in result.derived.items()}
    items = []
    for name in sorted(pairs, key=lambda name: "[" in name)[:50]:
        value, error = pairs[name]
        margin = f" ± {error:.2g}" if math.isfinite(error) else ""
        items.append(f"{name} = {value:.6g}{margin}".replace(" ", "\u00a0"))
    return textwrap.fill(
        ",  ".join(items), 95, max_lines=3, placeholder=" …", break_on_hyphens=False
    )
