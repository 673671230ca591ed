"""What a run returns."""

from types import SimpleNamespace
from typing import Any


class Result(dict[str, Any]):  # Its entries are attributes too, as in SciPy.
    def __init__(self, **fields: Any) -> None:
        super().__init__(fields)
        self.__dict__ = fields

    def __repr__(self) -> str:
        return "\n".join(f"{name:>8}: {value}" for name, value in self.items())

    def __reduce__(self) -> Any:  # Unpickling then needs only the standard library.
        return SimpleNamespace, (), dict(self)
