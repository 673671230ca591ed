"""Save a generated module without losing anyone's work."""

import glob
from contextlib import suppress
from pathlib import Path

from symgd.disk.files import write_atomically
from symgd.emit.seal import unseal
from symgd.errors import SymgdError

IMPORTED = ("numpy", "numba", "math", "inspect", "types", "functools", "itertools", "time", "os")


def replaceable(path: Path, force: bool = False) -> str | None:
    """Refuse a path that must not be written. Returns the formula that it holds now, if any."""
    if path.suffix != ".py":
        raise SymgdError(f"{path} cannot be imported. Give a file name that ends in .py.")
    if path.stem in IMPORTED:
        raise SymgdError(f"{path} would hide {path.stem}, which it imports. Choose another name.")
    try:
        if not path.is_file():
            return None
        found = unseal(path.read_text(encoding="utf-8", errors="replace"))
    except OSError as error:
        raise SymgdError(f"cannot read {path}: {error.strerror}.") from None
    if not force and (found is None or found.edited):
        why = "was edited after symgd wrote it" if found else "was not written by symgd"
        raise SymgdError(f"{path} {why}. Choose another file with -o, or replace it with --force.")
    return found.recipe.get("formula") if found else None


def save(path: Path, source: str, force: bool = False) -> str | None:
    """Write the module. Returns the formula of the one it replaced, if any."""
    held = replaceable(path, force)
    write_atomically(path, source)
    # Python and numba judge their caches by time and size, which a quick rewrite leaves the same.
    for stale in (path.parent / "__pycache__").glob(f"{glob.escape(path.stem)}.*"):
        with suppress(OSError):
            stale.unlink()
    return held
