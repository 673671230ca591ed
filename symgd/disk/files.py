"""Writing files whole or not at all, and the folder for things worth keeping between runs."""

import os
import shutil
from pathlib import Path

from symgd.errors import SymgdError


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write `path`, making its folder. A failure leaves what was there untouched."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.urandom(6).hex()}")
    try:
        if target.exists() and not target.is_file():
            raise SymgdError(f"cannot write {path}: it is not a file. Give a file's name.")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SymgdError(f"cannot write {path}: {error.strerror}.") from None


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "symgd"
