"""Writing files whole or not at all, and the folder for things worth keeping between runs."""

import atexit
import os
import shutil
from contextlib import suppress
from functools import cache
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
    """The user's own or, where that cannot be written, one for this process. It never raises."""
    with suppress(OSError, RuntimeError):
        given = os.environ.get("XDG_CACHE_HOME")
        folder = Path(given or Path.home() / ".cache", "symgd")
        if given or Path.home().is_dir():
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    return _passing_folder()


@cache
def _passing_folder() -> Path:
    """Private, since code is cached. With no such folder either, every write to it fails."""
    import tempfile

    try:
        folder = tempfile.mkdtemp(prefix="symgd-")
    except OSError:
        return Path(os.devnull, "symgd")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
