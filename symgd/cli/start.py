"""The flags that say where a run begins, shared by `run` and `compare`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from symgd.cli.common import parse_arrays, parse_number
from symgd.errors import SymgdError

StartOption = Annotated[
    list[str] | None,
    typer.Option(
        "--start",
        metavar="1,2",
        help="Values in order, x=1,y=2, or a file of numbers. Default: a repeatable random point.",
    ),
]
DropMissingFlag = Annotated[
    bool, typer.Option("--drop-missing", help="Leave out rows that lack a number.")
]


def parse_start(texts: list[str] | None) -> Any:
    from symgd.driver import from_files

    if not texts:
        return None
    text = ",".join(texts)
    bare = re.sub(r"(?s)^\s*[(\[]([^()]*)[)\]]\s*$", r"\1", text).strip()
    if "=" in text:
        given = parse_arrays([bare], "--start")
        return given | from_files(given, None)[0]
    if text.lstrip().startswith("[["):
        return parse_arrays([f"x={text}"], "--start")["x"]
    words = re.split(r"\s*[,;]\s*|\s+", bare)
    if len(text) > 1000 or not Path(text).is_file() or re.fullmatch(r"[-+.\de]+", text):
        if len(words) == 1 and re.search(r"\.[a-z]{3}$", text):
            raise SymgdError(f"--start: there is no file {text}.")
        return [parse_number(word, "--start") for word in words]
    return _start_file(Path(text))


def _start_file(path: Path) -> Any:
    """One row or one column of numbers, as text, a workbook or numpy's .npy format."""
    import numpy as np

    from symgd.table.opening import open_grids

    if path.suffix == ".npy":
        try:
            return (
                np.atleast_1d(np.load(path).squeeze()).astype(float, casting="same_kind").tolist()
            )
        except (OSError, ValueError, TypeError, EOFError) as error:
            raise SymgdError(f"--start: cannot read {path}: {error}") from None
    grid = open_grids(path)[0]
    lines = map(grid.line, range(1, grid.height + 1))
    rows = [row for line in lines if (row := re.sub("# .*", "", line).strip("[]\t ,;"))]
    if not rows:
        raise SymgdError(f"--start: {path} holds no numbers.")
    if len(rows) > 1 and re.match(r'"?(?!nan|inf|n/?a\b)[^\W\d]', rows[0], re.IGNORECASE):
        rows = rows[1:]  # A header.
    if len(rows) == 1:
        rows = re.split(r"\s*;\s*" if ";" in rows[0] else r"\s*,\s*|\s+", rows[0])
    elif row := next((row for row in rows if re.search(r"[,;\s]", row)), ""):
        raise SymgdError(
            f"--start: {path} must hold one number a line, with a decimal point, not {row!r}."
        )
    try:
        return [float(row.strip('"').replace("−", "-")) for row in rows]
    except ValueError as error:
        raise SymgdError(f"--start {path}: {error}.") from None
