"""A fit for each label of a column, as one table."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import nan
from pathlib import Path
from typing import Any

import numpy as np

from symgd.disk.sheets import check_sheet, write_sheet
from symgd.errors import SymgdError
from symgd.fitting import report
from symgd.fitting.prepared import Prepared
from symgd.fitting.result import FitResult, Fitted
from symgd.fitting.rows import Rows
from symgd.table import Data

JOINT = ", "  # between the labels of several columns


class GroupFits(Fitted):
    def __init__(
        self, facts: dict[str, Any], by: Sequence[str], groups: dict[str, FitResult], delimiter: str
    ) -> None:
        self.__dict__.update(facts)
        self.by, self.groups, self.delimiter = JOINT.join(by), groups, delimiter
        self.parameters = tuple({name: 0 for one in groups.values() for name in one.parameters})
        self.rows = sum(one.rows for one in groups.values())
        reasons = Counter(one.reason for one in groups.values() if not one.success)
        self.success = not reasons
        self.reason = reasons.most_common(1)[0][0] if reasons else "converged"
        self.message = f"{len(groups) - reasons.total():,} of {len(groups):,} groups converged."

    def __getitem__(self, label: Any) -> FitResult:
        return self.groups[JOINT.join(map(str, label)) if isinstance(label, tuple) else str(label)]

    def table(self) -> list[list[Any]]:
        """The headers, and then a row for each group."""
        derived = [*{name: 0 for one in self.groups.values() for name in one.derived}]
        names = [*self.parameters, *derived]
        scores = ("loglik", "aic", "bic") if self.families else ("rss", "r_squared", "aic", "bic")
        ends = (*scores, "success", "reason", "message")
        pairs = [name + suffix for name in names for suffix in ("", "_stderr")]
        rows: list[list[Any]] = [[self.by, "rows", *pairs, *ends]]
        for label, one in self.groups.items():
            found = {name: (one.params[name], one.stderr[name]) for name in one.parameters}
            found |= {name: (each["value"], each["stderr"]) for name, each in one.derived.items()}
            cells = [cell for name in names for cell in found.get(name, (nan, nan))]
            rows.append([label, one.rows, *cells, *(getattr(one, name) for name in ends)])
        return rows

    def save(self, path: str | os.PathLike[str], force: bool = False) -> Path:
        """Write the table, if the name ends in .csv. Otherwise keep the standalone module."""
        if Path(path).suffix.lower() != ".csv":
            return super().save(path, force)
        check_sheet(Path(path), [self.file], force)
        write_sheet(Path(path), self.table(), self.delimiter)
        return Path(path)

    def __repr__(self) -> str:
        return report.of_groups(self)


def fit_apart(
    made: Prepared,
    table: Data,
    rows: Rows,
    by: Sequence[str],
    start: Any,
    search: bool,
    about: dict[str, Any],
) -> GroupFits:
    members = defaultdict[tuple[str, ...], list[int]](list)
    for at, key in enumerate(zip(*(rows.labels[header].tolist() for header in by), strict=True)):
        members[key].append(at)
    labels = [*map(JOINT.join, members)]
    for label in (label for label, count in Counter(labels).items() if count > 1):
        raise SymgdError(f"--by: two groups would be named {label!r}. Take the commas out.")
    places = map(np.array, members.values())
    tables = [{h: column[at] for h, column in rows.values.items()} for at in places]
    try:
        if made.recipe.groups:
            found = [_alone(made, values, start, search) for values in tables]
        else:
            found = made.module.fit_each(tables, start, search=search)
    except ValueError as error:
        raise SymgdError(str(error)) from None
    groups = {}
    for label, some, values, one in zip(labels, members.values(), tables, found, strict=True):
        groups[label] = result = FitResult(made.facts | {"file": about["file"]}, one, values)
        result.message = rows.placed(result.message, made.recipe.columns, some)
    delimiter = getattr(getattr(getattr(table, "layout", None), "grid", None), "delimiter", ",")
    return GroupFits(made.facts | about, by, groups, ";" if delimiter == ";" else ",")


def _alone(made: Prepared, values: dict[str, Any], start: Any, search: bool) -> Any:
    """With a[batch], the tables differ in their parameters, and so share no starts."""
    try:
        return made.module.fit(values, start, search=search)
    except ValueError as error:
        return {
            **{"success": False, "reason": "refused", "message": str(error)},
            **{"params": {}, "stderr": {}, "intervals": {}, "covariance": [], "correlation": []},
            **{"residuals": [], "rss": nan, "r_squared": nan, "dof": 0},
        }
