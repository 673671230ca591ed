"""Methods side by side: `compare`, and the table and findings that it prints as."""

import html
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from symgd.run.best import Best, Rates, best_point, rates_at
from symgd.run.compare import run_all
from symgd.run.entry import Entry, length
from symgd.run.problem import Array
from symgd.run.verdict import MOST_EXACT
from symgd.show.report import point_text
from symgd.show.sheet import Cell, Sheet
from symgd.wording import labelled, number

_NO_RATES = {
    "constraints": "Under constraints, the methods choose their own steps.",
    "kink": "No fixed rate settles: the slope jumps at the {}.",
    "flat": "f has no curvature at the {}, so every fixed rate crawls near it.",
    "bounds": "The bounds hold every variable at the {}, so they set no limit on the rate.",
    "unknown": "Unknown: they follow from the curvature at a smooth {}, and none was found.",
}


@dataclass(repr=False)
class Comparison:
    """Prints as a table, in a notebook too. `rows` holds the same as numbers."""

    entries: list[Entry]
    start: Array
    best: Best | None
    rates: Rates

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One dict an entry, as pandas.DataFrame takes them."""
        own = ("method", "lr", "stop", "seconds", "distance", "verdict")
        found = ("nit", "nfev", "x", "fun", "success", "reason", "message")
        return [
            {name: getattr(entry, name) for name in own}
            | {name: getattr(entry.result, name) for name in found}
            | {"point": entry.problem.by_name(entry.result.x)}
            | entry.problem.held(entry.result)
            for entry in self.entries
        ]

    def __repr__(self) -> str:
        return "\n".join([sheet(self).text(), "", *labelled(findings(self).items())])

    def _repr_html_(self) -> str:
        paragraphs = (
            f"<p><b>{label}</b> {'<br>'.join(map(html.escape, rows))}</p>"
            for label, rows in findings(self).items()
        )
        return "\n".join([sheet(self).html(), *paragraphs])


def compare(
    formula: Any,
    *,
    method: str | Iterable[str] | None = None,
    lr: float | str | Iterable[float | str | None] | None = None,
    stop: str | Iterable[str] | None = None,
    start: Any = None,
    size: int | None = None,
    drop_missing: bool = False,
    **options: Any,
) -> Comparison:
    """Run every combination of `method`, `lr` and `stop`, each one value or a list, from `start`.

    The other options are those of `build`. Each applies to the methods that can use it.
    None or "auto" among the rates leaves the rate to the method.
    """
    return compared(run_all(formula, method, lr, stop, start, size, drop_missing, options))


def compared(entries: list[Entry]) -> Comparison:
    best = best_point(entries)
    for entry in entries:
        if best and not entry.escaped and math.isfinite(entry.result.fun):
            entry.distance = float(length(entry.result.x - best.x))
    return Comparison(entries, entries[0].start, best, rates_at(entries, best))


def sheet(comparison: Comparison) -> Sheet:
    columns = [
        "method",
        "lr",
        "stop",
        "iterations",
        "evaluations",
        "time",
        "f",
        "distance",
        "ended",
    ]
    return Sheet(columns, [_row(entry) for entry in comparison.entries])


def _row(entry: Entry) -> list[Cell]:
    result = entry.result
    return [
        entry.problem.plan.title,
        "auto" if entry.problem.plan.name == "adaptive" else entry.lr and number(entry.lr, 12),
        entry.stop,
        int(result.nit),
        int(result.nfev),
        _duration(entry.seconds),
        None if entry.escaped else float(result.fun),
        None if math.isnan(entry.distance) else float(f"{entry.distance:.2g}"),
        _ending(entry),
    ]


def _duration(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 9.9e-4 else (1e3, "ms") if seconds < 0.99 else (1, "s")
    return f"{float(f'{seconds * scale:.2g}'):>3g} {unit}"


def _ending(entry: Entry) -> str:
    """The reason, and for a rule that was met, what kind of point it was met at."""
    if not entry.result.success:
        return f"failed: {entry.result.reason}"
    place = {"not-stationary": "on a slope", "inconclusive": "at an unclear point"}
    return f"{entry.result.reason}, {place.get(entry.verdict, f'at a {entry.verdict}')}"


def findings(comparison: Comparison) -> dict[str, list[str]]:
    """The lines below the table, by their labels."""
    problem, best, rates = comparison.entries[0].problem, comparison.best, comparison.rates
    sought = "maximum" if problem.plan.maximize else "minimum"
    found = {}
    if best:
        kind = f"a local {sought}" if best.confirmed else f"not known to be a {sought}"
        found["Best"] = [f"f = {best.fun:.9g} at {point_text(problem, best.x, 7)}  ({kind})"]
    if not rates.curvatures:
        return found | {"Rates": [_NO_RATES[rates.shape].format(sought)]}
    about = "about " * (len(comparison.start) > MOST_EXACT)
    least, most = (number(value, 4) for value in rates.curvatures)
    lines = [
        f"{name} is stable at the {sought} for 0 < lr < {about}{number(limit, 4)}"
        + f"  (2/λmax, with λmax = {most})" * (name == "gd")
        for name, limit in rates.stable.items()
    ]
    if rates.best:
        rule = f"(2/(λmin + λmax), with λmin = {least})"
        lines.insert(1, f"its best fixed rate there is {about}{number(rates.best, 4)}  {rule}")
    else:
        lines.insert(1, "no fixed rate is quick there: f is all but flat in one direction")
    return found | {"Rates": lines}
