"""The fits of many curves, as arrays with a row for each."""

from collections import Counter
from typing import Any

import numpy as np

from symgd.fitting.result import banded
from symgd.wording import in_columns


class ManyFits(dict[str, Any]):
    """Its entries are attributes too, and are those of a FitResult."""

    def __init__(self, facts: dict[str, Any], found: dict[str, Any]) -> None:
        super().__init__(found)
        self.__dict__ = found | {"model": facts["model"], "source": facts["source"]}

    def predict(self, data: Any, interval: str | None = None, *, level: float = 0.95) -> Any:
        """As for one fit, with a row for each curve. `data` holds arrays by name."""
        return banded(vars(self)["source"], data, self, interval, level)

    def __repr__(self) -> str:
        good = self["success"]
        lines = [("", "least", "median", "most")]
        values = self["params"] | {k: v["value"] for k, v in self.get("derived", {}).items()}
        for name, column in values.items() if good.any() else ():
            least, median, most = (f"{v:.6g}" for v in np.percentile(column[good], (0, 50, 100)))
            lines.append((name, least, median, most))
        ends = [f"{good.sum():,} of {len(good):,} curves converged"]
        ends += [f"{count:,} {reason}" for reason, count in Counter(self["reason"][~good]).items()]
        table = in_columns(lines, "<>>>") if good.any() else []
        return "\n".join([vars(self)["model"], *table, "; ".join(ends) + "."])
