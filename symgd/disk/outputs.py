"""Check where an output will go, before any work is done."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, BinaryIO

from symgd.errors import SymgdError


def check_place(path: Path, inputs: Iterable[Any]) -> None:
    """Refuse a path that cannot be written, or is one of those `inputs` that name a file."""
    try:
        target = Path(os.path.realpath(path))
        folder = next(parent for parent in target.parents or [target] if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise SymgdError(f"cannot write {path}: {folder} is not a folder that may be written.")
        if not target.exists():
            return
        if not target.is_file():
            raise SymgdError(f"cannot write {path}: it is not a file. Give a file's name.")
        for each in inputs:
            if isinstance(each, str | os.PathLike) and os.path.isfile(each) and path.samefile(each):
                raise SymgdError(f"{path} is an input. Choose another file for the output.")
    except OSError as error:
        raise SymgdError(f"cannot write {path}: {error.strerror}.") from None


def check_output(
    path: Path, inputs: Iterable[Any], force: bool, is_ours: Callable[[BinaryIO], bool], why: str
) -> None:
    """Refuse also a file that holds someone's work. `why` says how it fails `is_ours`."""
    check_place(path, inputs)
    if force or not path.exists():
        return
    try:
        with path.open("rb") as file:
            replaceable = not path.stat().st_size or is_ours(file)
    except OSError as error:
        raise SymgdError(f"cannot read {path}: {error.strerror}.") from None
    if not replaceable:
        raise SymgdError(f"{path} {why}. Choose another file, or replace it with --force.")
