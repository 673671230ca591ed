"""A fit for each label of a column, as one table."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

from symgd.disk.sheets import check_sheet, write_sheet
from symgd.fitting import report
from symgd.fitting.result import FitResult, Fitted


class GroupFits(Fitted):
    def __init__(
        self, facts: dict[str, Any], by: str, groups: dict[str, FitResult], delimiter: str
    ) -> None:
        self.__dict__.update(facts)
        self.by, self.groups, self.delimiter = by, groups, delimiter
        self.parameters = tuple({name: 0 for one in groups.values() for name in one.parameters})
        self.rows = sum(one.rows for one in groups.values())
        reasons = Counter(one.reason for one in groups.values() if not one.success)
        self.success = not reasons
        self.reason = reasons.most_common(1)[0][0] if reasons else "converged"
        self.message = f"{len(groups) - reasons.total():,} of {len(groups):,} groups converged."

    def __getitem__(self, label: Any) -> FitResult:
        return self.groups[str(label)]

    def table(self) -> list[list[Any]]:
        """The headers, and then a row for each group."""
        derived = [*{name: 0 for one in self.groups.values() for name in one.derived}]
        names, nan = [*self.parameters, *derived], float("nan")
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
