"""Type a formula, get a standalone numpy module that minimises it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symgd.errors import SymgdError
from symgd.version import VERSION as __version__

if TYPE_CHECKING:
    from symgd.driver import build, generate
    from symgd.extrema import critical
    from symgd.fitting import fit, fit_many
    from symgd.pictures import plot
    from symgd.show.comparison import compare
    from symgd.teach import check, diff

__all__ = [
    "SymgdError",
    "__version__",
    "build",
    "check",
    "compare",
    "critical",
    "diff",
    "fit",
    "fit_many",
    "generate",
    "plot",
]

# Each function is imported on first use, so that no command pays for the others.
_HOMES = {
    "build": "symgd.driver",
    "generate": "symgd.driver",
    "diff": "symgd.teach",
    "check": "symgd.teach",
    "critical": "symgd.extrema",
    "fit": "symgd.fitting",
    "fit_many": "symgd.fitting",
    "compare": "symgd.show.comparison",
    "plot": "symgd.pictures",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'symgd' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
