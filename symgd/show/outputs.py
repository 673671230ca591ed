"""Check where a trace or a picture will go, before any work is done."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from symgd.errors import SymgdError

STAMP = "Drawn by symgd"  # Every picture carries it, and every trace has these last columns.
TRACE_ENDS = ("gradient_norm", "step_length")


def check_output(path: Path, inputs: Iterable[Any] = (), force: bool = False) -> None:
    """Refuse a path that cannot be written, is an input, or holds someone else's work.

    Those of `inputs` that name no file are ignored.
    """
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
        if not force and target.stat().st_size and not _is_ours(path):
            kind = "a trace that symgd wrote" if _is_trace(path) else "a picture that symgd drew"
            raise SymgdError(
                f"{path} is not {kind}. Choose another file, or replace it with --force."
            )
    except OSError as error:
        raise SymgdError(f"cannot write {path}: {error.strerror}.") from None


def check_trace(path: Path, inputs: Iterable[Any] = (), force: bool = False) -> None:
    if not _is_trace(path):
        raise SymgdError(f"--trace writes comma-separated values: end the name {path} with .csv.")
    check_output(path, inputs, force)


def _is_trace(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        if _is_trace(path):
            return file.readline(10**9).rstrip().endswith(",".join(TRACE_ENDS).encode())
        # The stamp must be where it describes this file, and not a picture embedded in it.
        if path.suffix.lower() == ".pdf":
            return STAMP.encode() in file.read(10**8).rpartition(b"\nxref")[0][-400:]
        return STAMP.encode() in file.read(150 if path.suffix.lower() == ".html" else 1200)
