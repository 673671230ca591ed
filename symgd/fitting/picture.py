"""A FitResult as a picture: the data with the curve, above the residuals."""

import math
import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from symgd.pictures.extra import COLOURS, plain

MOST_POINTS = 20_000
DATA, CURVE = COLOURS[:2]


def draw(result: Any) -> Figure:
    """With one input column, the curve along it. With more, the observed against the fitted."""
    figure = Figure(figsize=(7.5, 5.5), layout="constrained")
    above, below = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    with np.errstate(all="ignore"):
        fitted = result.predict(result.data)
        sigma = result.data[result.columns[result.sigma]] if result.sigma else None
        observed = fitted + result.residuals * (1 if sigma is None else sigma)
        response = result.columns.get(result.response, result.response)
        if len(result.inputs) == 1:
            across = result.columns[result.inputs[0]]
            x = result.data[across]
            decades = x.min() > 0 and np.quantile(x, 0.5) < 0.03 * x.max() > 10 * x.min()
            above.set_xscale("log" if decades else "linear")
            grid = (np.geomspace if decades else np.linspace)(x.min(), x.max(), 4000)
            curve = result.predict({across: grid})
        else:
            across, x = f"fitted {response}", fitted
            grid = curve = np.sort(fitted)

    shown = _thinned(result.residuals)
    count = f" ({len(shown):,} of {len(x):,} rows)" if len(shown) < len(x) else ""
    bars = sigma if sigma is not None and len(x) <= 300 else None
    _points(above, x[shown], observed[shown], bars, f"data{count}")
    low, high = above.get_ylim()
    above.plot(grid, curve, color=CURVE, linewidth=1.6, label="fit", zorder=3)
    bottom, top = above.get_ylim()  # A pole between two rows must not flatten the data.
    above.set_ylim(max(bottom, low - (high - low) / 2), min(top, high + (high - low) / 2))
    above.set_ylabel(plain(response))
    above.legend(edgecolor="none", framealpha=0.85)

    below.axhline(0, color=CURVE, linewidth=1, zorder=3)
    _points(below, x[shown], result.residuals[shown])
    below.set(xlabel=plain(across), ylabel="residual" if sigma is None else "residual / σ")
    for axes in (above, below):
        axes.spines[["top", "right"]].set_visible(False)

    model = result.model if result.success else f"No success ({result.reason}): {result.model}"
    figure.suptitle(plain(textwrap.fill(model, 80, max_lines=2, placeholder=" …")), fontsize=11)
    above.set_title(_values(result), fontsize=9, color="0.3")
    figure.align_ylabels()
    return figure


def _thinned(residuals: Any) -> Any:
    """The rows to draw: all of them, or a random choice together with those that fit worst."""
    if len(residuals) <= MOST_POINTS:
        return np.arange(len(residuals))
    some = np.random.default_rng(0).choice(len(residuals), MOST_POINTS, replace=False)
    return np.union1d(some, np.argpartition(np.abs(residuals), -100)[-100:])


def _points(axes: Axes, x: Any, y: Any, bars: Any = None, label: str = "") -> None:
    dense = len(x) > 1000
    axes.errorbar(
        x,
        y,
        bars,
        fmt="o",
        color=DATA,
        markersize=1.5 if dense else 4,
        markeredgewidth=0,
        elinewidth=0.8,
        alpha=0.4 if dense else 0.9,
        rasterized=dense,
        label=label,
    )


def _values(result: Any) -> str:
    items = []
    for name in result.parameters:
        error = result.stderr[name]
        margin = f" ± {error:.2g}" if math.isfinite(error) else ""
        items.append(f"{name} = {result.params[name]:.6g}{margin}".replace(" ", "\u00a0"))
    return textwrap.fill(
        ",  ".join(items), 95, max_lines=3, placeholder=" …", break_on_hyphens=False
    )
