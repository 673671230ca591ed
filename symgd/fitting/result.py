"""What a fit found, as plain data that prints as a report."""

import math
import os
import warnings
from collections.abc import Sequence
from dataclasses import InitVar, dataclass
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symgd.disk.outputs import check_place
from symgd.emit.load import from_source
from symgd.emit.store import save
from symgd.errors import SymgdError
from symgd.fitting.recipe import Recipe, columns_in
from symgd.table import load
from symgd.table.numbers import Floats
from symgd.wording import columns_text, in_columns, labelled

if TYPE_CHECKING:
    from matplotlib.figure import Figure

loaded = lru_cache(maxsize=64)(from_source)


@dataclass(repr=False, eq=False)
class FitResult:
    """An error that would mean nothing is NaN, and `message` says why."""

    params: dict[str, float]  # fitted, then fixed
    stderr: dict[str, float]
    intervals: dict[str, tuple[float, float]]  # 95%
    covariance: Floats  # in the order of `parameters`
    correlation: Floats
    residuals: Floats  # divided by sigma, if there is one
    rss: float
    r_squared: float
    dof: int
    success: bool
    reason: str  # converged, undetermined, unsettled or max-iter
    message: str
    dropped: int
    data: dict[str, Floats]  # the rows that were fitted, by header
    file: str | None  # that they came from
    source: str  # of the standalone module
    recipe: InitVar[Recipe]
    left_out: Sequence[str] = ()  # the parts of the file that are not in the table
    loss_scale: float | None = None

    def __post_init__(self, recipe: Recipe) -> None:
        self.model, self.response, self.hints = recipe.equation, recipe.response, recipe.hints
        self.parameters, self.fixed = recipe.parameters, dict(recipe.fixed)
        self.columns, self.inputs = dict(recipe.columns), columns_in(recipe.right)
        self.sigma, self.absolute_sigma = recipe.sigma, recipe.absolute_sigma
        self.loss, self.rows = recipe.loss, len(self.residuals)

    def predict(self, data: Any, *, decimal: str | None = None, sheet: str | None = None) -> Any:
        """The right side of the model at the fitted values, for any data that `fit` takes.

        A row that lacks a number gives NaN.
        """
        columns = {name: self.columns[name] for name in self.inputs}
        table = load(data, [*columns, *columns.values()], decimal, sheet)
        for part in table.left_out:
            warnings.warn(f"Left out {part}", stacklevel=2)
        data = table.inputs(columns)
        try:
            return loaded(self.source).predict(data, self.params)
        except (TypeError, ValueError) as error:
            raise SymgdError(str(error)) from None

    def save(self, path: str | os.PathLike[str], force: bool = False) -> Path:
        """Keep the standalone module, which has `fit` and `predict` and holds no data."""
        check_place(Path(path), [self.file])
        save(Path(path), self.source, force)
        return Path(path)

    def plot(self, path: str | os.PathLike[str] | None = None, force: bool = False) -> "Figure":
        """The curve and the residuals as a matplotlib figure, saved if a path is given."""
        from symgd.pictures.extra import check_picture, require, save_figure

        require()
        from symgd.fitting.picture import draw

        if path is not None:
            check_picture(Path(path), [self.file], force)
        figure = draw(self)
        if path is not None:
            save_figure(figure, Path(path))
        return figure

    def __repr__(self) -> str:
        parts = (self._reading(), self._values(), self._correlations(), self._quality())
        outcome = self.message if self.success else f"No success. {self.message}"
        return "\n\n".join([*filter(None, parts), outcome])

    def _reading(self) -> str:
        dropped = f" ({self.dropped:,} dropped for a missing number)" if self.dropped else ""
        lines = [
            ("Model", self.model),
            ("Columns", columns_text(self.columns)),
            ("Parameters", ", ".join(self.parameters)),
            ("Rows", f"{self.rows:,}{dropped}"),
            *(("Left out", part) for part in self.left_out),
        ]
        if self.sigma:
            kind = "standard deviations" if self.absolute_sigma else "relative errors"
            lines.append(("Weights", f"1/{self.sigma}², with {self.sigma} as {kind}"))
        if self.loss:
            lines.append(("Loss", f"{self.loss}, at the scale {self.loss_scale:.4g}"))
        lines += [("Hint", hint) for hint in self.hints]
        return "\n".join(labelled((label, [line]) for label, line in lines))

    def _values(self) -> str:
        lines = [("", "value", "std. error", "95% interval")]
        for name, value in self.params.items():
            error = self.stderr.get(name, math.nan)
            if math.isfinite(error):
                low, high = (_digits(end, error, 4) for end in self.intervals[name])
                lines.append((name, _digits(value, error, 7), f"{error:.3g}", f"{low} to {high}"))
            else:
                lines.append((name, f"{value:.7g}", "fixed" if name in self.fixed else "none", ""))
        return _aligned(lines, "<>><")

    def _correlations(self) -> str:
        known = [k for k, name in enumerate(self.parameters) if math.isfinite(self.stderr[name])]
        names, matrix = self.parameters, self.correlation
        if len(known) < 2:
            return ""
        if len(known) > 9:
            pairs = sorted(combinations(known, 2), key=lambda pair: -abs(matrix[pair]))[:10]
            lines = [[f"{names[j]}, {names[k]}", f"{matrix[j, k]:.4f}"] for j, k in pairs]
            return "Strongest correlations\n" + _aligned(lines, "<>")
        lines = [["Correlations", *(names[k] for k in known[:-1])]]
        lines += [[names[j], *(f"{matrix[j, k]:.4f}" for k in known if k < j)] for j in known[1:]]
        return _aligned(lines, "<" + ">" * len(known))

    def _quality(self) -> str:
        if not math.isfinite(self.rss):
            return ""
        mean = self.rss / self.dof if self.dof else math.nan
        lines = [
            ("Residual sum of squares" + " (χ²)" * bool(self.sigma), f"{self.rss:.8g}"),
            ("Degrees of freedom", f"{self.dof:,}"),
            ("Reduced χ²", f"{mean:.5g}")
            if self.sigma
            else ("Residual std. dev.", f"{mean**0.5:.5g}"),
            ("R²", f"{self.r_squared:.8g}"),
        ]
        return _aligned([line for line in lines if line[1] != "nan"], "<<")


def _digits(value: float, error: float, least: int) -> str:
    """Enough digits to show the first two of the error."""
    needed = math.ceil(math.log10(min(abs(value) / error + 1, 1e20))) + 2 if error else least
    return f"{value:.{min(max(needed, least), 15)}g}"


def _aligned(lines: Sequence[Sequence[str]], sides: str) -> str:
    return "\n".join(in_columns(lines, sides))
