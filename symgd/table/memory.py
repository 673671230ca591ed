"""Columns that are given in Python: a dict, a DataFrame or a structured array."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from symgd.errors import SymgdError
from symgd.table.data import ELAPSED, Data
from symgd.table.numbers import Floats, parse_values


class InMemory(Data):
    def __init__(self, source: Any, keys: Iterable[Any], decimal: str | None) -> None:
        self.source, self.keys, self.decimal = source, list(keys), decimal
        self.name, self.headers = "the data", [str(key).strip() for key in self.keys]
        self.matrices: dict[str, int] = {}

    def widths(self, words: Collection[str]) -> dict[str, int]:
        text = " ".join(words)  # Xw and X_i name X too.
        entries = zip(self.headers, self.keys, strict=True)
        arrays = {
            h: self._array(h) for h, key in entries if h in text and _is_nested(self.source[key])
        }
        found = {h: a.shape[1] for h, a in arrays.items() if a.ndim == 2 and a.size}
        self.matrices |= found
        return found

    def _array(self, header: str) -> Any:
        given = self.source[self.keys[self.headers.index(header)]]
        try:
            # numpy would make text of every number in a list that also holds some.
            array = np.asarray(given)
            array = np.asarray(given, object) if array.dtype.kind == "U" else array
        except ValueError:
            raise _not_flat(header) from None
        if array.dtype.kind in "mM":
            raise SymgdError(f"column {header!r} holds times or dates ({array.dtype}). {ELAPSED}")
        if array.dtype.kind == "c":
            raise SymgdError(f"column {header!r} holds {array.dtype}. Convert it to real numbers.")
        if hasattr(given, "recordmask"):
            return np.where(given.mask, np.nan, array)
        return array

    def _every_row(self, headers: list[str]) -> dict[str, Floats]:
        """A prediction may also be for one number, or for a grid."""
        values = {}
        for header in headers:
            array = self._array(header)
            flat = InMemory({header: array.ravel()}, [header], self.decimal)
            read = flat._checked([header], True)[0][header] if array.size else np.empty(0)
            values[header] = read.reshape(array.shape)
        return values

    def _read(
        self, headers: list[str], drop_missing: bool
    ) -> tuple[dict[str, Floats], Sequence[int]]:
        values, mixed = {}, {}
        for header in headers:
            array = self._array(header)
            if array.ndim != 1 + (header in self.matrices):
                raise _not_flat(header)
            if array.ndim == 2 and array.dtype.kind not in "biuf":
                raise SymgdError(
                    f"the matrix {header!r} holds {array.dtype}. Convert it to floats."
                )
            if array.dtype.kind in "biuf":
                values[header] = np.ascontiguousarray(array, float)
            else:
                mixed[header] = array.astype(str) if array.dtype.kind == "S" else array
        values |= parse_values(mixed, lambda at, h: self._place(at + 1, h), self.decimal)
        lengths = {len(column) for column in values.values()}
        if len(lengths) > 1:
            sizes = ", ".join(f"{name} has {len(column)}" for name, column in values.items())
            raise SymgdError(f"the columns differ in length: {sizes}.")
        return values, range(1, max(lengths, default=0) + 1)

    def _texts(self, header: str) -> Iterable[str]:
        if (array := self._array(header)).ndim != 1:
            raise _not_flat(header)
        return map(str, (array.astype(str) if array.dtype.kind == "S" else array).tolist())

    def _cell(self, at: int, header: str) -> str:
        return str(self._array(header)[at])


def _is_nested(entry: Any) -> bool:
    listed = isinstance(entry, list | tuple) and len(entry) > 0 and np.ndim(entry[0]) == 1
    return listed or len(getattr(entry, "shape", ())) == 2


def _not_flat(header: str) -> SymgdError:
    return SymgdError(f"column {header!r} must be a flat sequence, with one number a row.")
