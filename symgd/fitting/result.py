"""What a fit found, as plain data that prints as a report."""

import os
import warnings
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from symgd.disk.outputs import check_place
from symgd.emit.load import from_source
from symgd.emit.store import save
from symgd.errors import SymgdError
from symgd.fitting import report
from symgd.table import load
from symgd.table.labels import labels
from symgd.table.numbers import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

loaded = lru_cache(maxsize=64)(from_source)


class Band(NamedTuple):
    value: Floats
    low: Floats
    high: Floats


class Fitted:
    """What is known of a fit before it runs."""

    model: str
    response: str  # the left side as text
    responses: Sequence[str] = ()
    families: Sequence[str] = ()
    columns: dict[str, str]  # name here: header in the data
    inputs: list[str]  # those on the right
    labelled: Mapping[str, str] = {}  # for each parameter such as a[batch], that column
    fixed: dict[str, float]
    sigma: str | None
    absolute_sigma: bool
    loss: str | None
    hints: Sequence[str]
    where: str | None = None
    dropped: int = 0
    left_out: Sequence[str] = ()  # the parts of the file that are not in the table
    file: str | None = None  # that the rows came from
    source: str  # of the standalone module

    def save(self, path: str | os.PathLike[str], force: bool = False) -> Path:
        """Keep the standalone module, which has `fit` and `predict` and holds no data."""
        check_place(Path(path), [self.file])
        save(Path(path), self.source, force)
        return Path(path)

    def plot(self, path: str | os.PathLike[str] | None = None, force: bool = False) -> "Figure":
        """The curves, bands and residuals as a matplotlib figure, saved if a path is given."""
        from symgd.pictures.extra import drawn, require

        require()
        from symgd.fitting.picture import draw

        return drawn(lambda: draw(self, loaded(self.source)), path, [self.file], force)


class FitResult(Fitted):
    """An error that would mean nothing is NaN, and `message` says why."""

    params: dict[str, float]  # fitted, then fixed
    parameters: tuple[str, ...]  # fitted
    stderr: dict[str, float]
    intervals: dict[str, tuple[float, float]]  # 95%
    covariance: Floats  # in the order of `parameters`
    correlation: Floats
    derived: Mapping[str, Mapping[str, Any]] = {}  # a value, stderr and interval for each name
    residuals: Floats  # divided by sigma, or by the spread of a family
    rss: float
    r_squared: float
    dof: int
    loglik: float = nan
    aic: float = nan
    bic: float = nan
    loss_scale: float | None = None
    success: bool
    reason: str  # converged, undetermined, unsettled or max-iter
    message: str
    data: dict[str, Any]  # the rows that were fitted, by header
    rows: int

    def __init__(self, facts: dict[str, Any], found: Any, data: dict[str, Any]) -> None:
        self.__dict__ = facts | found
        self.data, self.parameters = data, tuple(found["stderr"])
        self.rows = len(next(iter(data.values())))

    def predict(
        self,
        data: Any,
        interval: str | None = None,
        *,
        level: float = 0.95,
        decimal: str | None = None,
        sheet: str | None = None,
    ) -> Any:
        """What the model expects at the fitted values, for any data that `fit` takes.

        With "confidence" or "prediction" as the `interval`, it gives a Band that holds the true
        curve, or a new row. Several equations give a dict, by left side. A gap gives NaN.
        """
        names = [*self.inputs]
        if interval == "prediction":
            names += {*getattr(loaded(self.source), "ERROR_INPUTS", ())} - {*self.responses}
        columns = {name: self.columns[name] for name in names}
        table = load(data, [*columns, *columns.values(), *self.labelled.values()], decimal, sheet)
        for part in table.left_out:
            warnings.warn(f"Left out {part}", stacklevel=2)
        values: dict[str, Any] = {h: labels(table, h) for h in self.labelled.values()}
        if self.sigma in columns.keys() - self.inputs and self.sigma not in table.headers:
            errors = self.data[columns[self.sigma]]
            if columns[self.sigma] not in table.headers and errors.min() == errors.max():
                values[columns.pop(self.sigma)] = errors[0]  # A new row's is the same.
        return banded(self.source, values | table.inputs(columns), self, interval, level)

    def __repr__(self) -> str:
        return report.of_fit(self)


def banded(source: str, data: Any, result: Any, interval: str | None, level: float) -> Any:
    """What the module predicts, with each band as a Band."""
    try:
        if interval is None:
            return loaded(source).predict(data, result.params)
        found = loaded(source).predict(data, result, interval, level)
    except (TypeError, ValueError) as error:
        raise SymgdError(str(error)) from None
    return {k: Band(*v) for k, v in found.items()} if isinstance(found, dict) else Band(*found)
