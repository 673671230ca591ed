"""A fit, or a table of them, in words."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any

from symgd.wording import columns_text, in_columns, labelled

MOST_FAILURES = 20  # groups whose messages are shown


def of_fit(fit: Any) -> str:
    parts = (_reading(fit), _values(fit), _correlations(fit), _quality(fit))
    outcome = fit.message if fit.success else f"No success. {fit.message}"
    return "\n\n".join([*filter(None, parts), outcome])


def of_groups(fits: Any) -> str:
    headers, *rows = fits.table()
    first = len(headers) - (6 if fits.families else 7)  # of the scores
    scores = ["log-likelihood", "AIC"] if fits.families else ["RSS", "R²"]
    lines = [[*headers[:2], *headers[2:first:2], *scores, ""]]
    for row in rows:
        pairs = zip(row[2:first:2], row[3:first:2], strict=True)
        quality = ("" if math.isnan(score) else f"{score:.6g}" for score in row[first : first + 2])
        cells = [*(_with_error(*pair) for pair in pairs), *quality]
        lines.append([_shown(row[0]), f"{row[1]:,}", *cells, "" if row[-3] else row[-2]])
    failures = [f"{_shown(row[0])}: {row[-1]}" for row in rows if not row[-3]]
    if failures[MOST_FAILURES:]:
        failures[MOST_FAILURES:] = [f"and {len(failures) - MOST_FAILURES:,} more, in -o FILE.csv"]
    table = _aligned(lines, "<" + ">" * (len(lines[0]) - 2) + "<")
    outcome = fits.message if fits.success else f"No success. {fits.message}"
    return "\n\n".join([_reading(fits), table, "\n".join([outcome, *failures])])


def _shown(label: str) -> str:
    return label if label.isprintable() else repr(label)


def _with_error(value: float, error: float) -> str:
    if not math.isfinite(error):
        return "" if math.isnan(value) else f"{value:.6g}"
    return f"{_digits(value, error, 4)} ± {error:.2g}"


def _reading(fit: Any) -> str:
    dropped = f" ({fit.dropped:,} dropped for a missing number)" if fit.dropped else ""
    chosen = f", where {fit.where}" if fit.where else ""
    names: dict[str, list[str]] = {}
    for name in fit.parameters:
        names.setdefault(name.partition("[")[0], []).append(name)
    listed = (
        f"{name} for each {fit.labelled[name]} ({len(each):,})" if name in fit.labelled else name
        for name, each in names.items()
    )
    labels = dict.fromkeys(h for h in fit.labelled.values() if h not in fit.columns.values())
    lines = [
        ("Model", fit.model),
        ("Columns", ", ".join([columns_text(fit.columns), *labels])),
        ("Parameters", ", ".join(listed)),
        ("Rows", f"{fit.rows:,}{chosen}{dropped}"),
        *(("Left out", part) for part in fit.left_out),
    ]
    if fit.sigma:
        kind = "standard deviations" if fit.absolute_sigma else "relative errors"
        sigma = fit.sigma if fit.sigma.isidentifier() else "σ"
        what = sigma if sigma == fit.sigma else f"σ = {fit.sigma}"
        lines.append(("Weights", f"1/{sigma}², with {what} as {kind}"))
    if fit.loss:
        scale = getattr(fit, "loss_scale", None)
        lines.append(("Loss", fit.loss + (f", at the scale {scale:.4g}" if scale else "")))
    lines += [("Hint", hint) for hint in fit.hints]
    return "\n".join(labelled((label, [line]) for label, line in lines))


def _values(fit: Any) -> str:
    def line(name: str, value: float, error: float, interval: Sequence[float]) -> Sequence[str]:
        if not math.isfinite(error):
            return _shown(name), f"{value:.7g}", "fixed" if name in fit.fixed else "none", ""
        low, high = (_digits(end, error, 4) for end in interval)
        return _shown(name), _digits(value, error, 7), f"{error:.3g}", f"{low} to {high}"

    lines: list[Sequence[str]] = [("", "value", "std. error", "95% interval")]
    for name, value in fit.params.items():
        lines.append(line(name, value, fit.stderr.get(name, math.nan), fit.intervals.get(name, ())))
    lines += [("",)] * bool(fit.derived)
    lines += [line(name, *each.values()) for name, each in fit.derived.items()]
    return _aligned(lines, "<>><")


def _correlations(fit: Any) -> str:
    known = [k for k, name in enumerate(fit.parameters) if math.isfinite(fit.stderr[name])]
    names, matrix = [*map(_shown, fit.parameters)], fit.correlation
    if len(known) < 2 or matrix is None:
        return ""
    if len(known) > 9:
        pairs = sorted(combinations(known, 2), key=lambda pair: -abs(matrix[pair]))[:10]
        lines = [[f"{names[j]}, {names[k]}", f"{matrix[j, k]:.4f}"] for j, k in pairs]
        return "Strongest correlations\n" + _aligned(lines, "<>")
    lines = [["Correlations", *(names[k] for k in known[:-1])]]
    lines += [[names[j], *(f"{matrix[j, k]:z.4f}" for k in known if k < j)] for j in known[1:]]
    return _aligned(lines, "<" + ">" * len(known))


def _quality(fit: Any) -> str:
    mean = fit.rss / fit.dof if fit.dof else math.nan
    lines = [
        ("Residual sum of squares" + " (χ²)" * bool(fit.sigma), f"{fit.rss:.8g}"),
        ("Degrees of freedom", f"{fit.dof:,}"),
        ("Reduced χ²", f"{mean:.5g}") if fit.sigma else ("Residual std. dev.", f"{mean**0.5:.5g}"),
        ("R²", f"{fit.r_squared:.8g}"),
        ("Log-likelihood", f"{fit.loglik:.8g}"),
        ("AIC", f"{fit.aic:.8g}"),
        ("BIC", f"{fit.bic:.8g}"),
    ]
    return _aligned([line for line in lines if line[1].strip("-") not in ("nan", "inf")], "<<")


def _digits(value: float, error: float, least: int) -> str:
    """Enough digits to show the first two of the error."""
    needed = math.ceil(math.log10(min(abs(value) / error + 1, 1e20))) + 2 if error else least
    return f"{value:.{min(max(needed, least), 15)}g}"


def _aligned(lines: Sequence[Sequence[str]], sides: str) -> str:
    return "\n".join(in_columns(lines, sides))
