"""What every picture needs: the optional libraries, a palette, and a safe way to save."""

import io
import warnings
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from symgd.disk.files import write_atomically
from symgd.disk.outputs import check_output
from symgd.errors import SymgdError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
SUFFIXES = (*FIGURE_SUFFIXES, ".gif", ".html")
STAMP = "Drawn by symgd"  # Every picture carries it.
# Okabe and Ito's colours, which stay distinct with every common kind of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GROUND = ("#ffffff", "#dfe8ef", "#9fb3c4")  # from the best values of f to the worst
INK = "#22303c"


def require(library: str = "matplotlib") -> None:
    """Refuse at once, without importing it, if a plotting library is not installed."""
    if find_spec(library) is None:
        raise SymgdError(
            f'pictures need {library}. In a clone of symgd, run: pip install ".[plot]"'
        )


def check_picture(
    path: Path, inputs: Iterable[Any], force: bool, suffixes: Sequence[str] = FIGURE_SUFFIXES
) -> None:
    """Refuse, before any work is done, a picture that could not or must not be written."""
    suffix = path.suffix.lower()
    if suffix not in suffixes:
        raise SymgdError(f"cannot draw {path}: end its name with one of {', '.join(suffixes)}.")
    for library in ("contourpy", "latex2mathml") if suffix == ".html" else ("matplotlib",):
        require(library)

    def is_stamped(file: BinaryIO) -> bool:
        """The stamp must be where it describes this file, and not a picture embedded in it."""
        if suffix == ".pdf":
            return STAMP.encode() in file.read(10**8).rpartition(b"\nxref")[0][-400:]
        return STAMP.encode() in file.read(150 if suffix == ".html" else 1200)

    check_output(path, inputs, force, is_stamped, "is not a picture that symgd drew")


def drawn(
    draw: Callable[[], "Figure"],
    path: str | PathLike[str] | None,
    inputs: Iterable[Any],
    force: bool,
) -> "Figure":
    """The figure, which is also saved if there is a path. That is checked before any drawing."""
    if path is not None:
        check_picture(Path(path), inputs, force)
    figure = draw()
    if path is not None:
        save_figure(figure, Path(path))
    return figure


def dashes(turn: int) -> tuple[float, ...]:
    """Lengths drawn and left out: solid, dashes, dots, and then dashes with ever more dots."""
    return [(), (4.0, 2.0), (1.0, 1.5)][turn] if turn < 3 else (6.0, 1.5, *(1.0, 1.5) * (turn - 2))


def plain(text: str) -> str:
    """Users' text as a label. matplotlib would typeset whatever stands between two dollars."""
    return text.replace("$", r"\$")


def save_figure(figure: "Figure", path: Path) -> None:
    """Write the figure whole or not at all, in the format that the suffix names."""
    content, kind = io.BytesIO(), path.suffix.lower()[1:]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(content, format=kind, dpi=150, metadata={"Creator": STAMP})
    write_atomically(path, content.getvalue())
