"""The flags with which `symgd check` marks iterates."""

from copy import copy
from typing import Annotated, Any

import typer

from symgd.cli.common import parse_arrays, parse_box
from symgd.cli.flags import FLAGS, Command, with_build_flags

_PANEL = "Iterates of a method"
_SHARED = (
    *("method", "line_search", "schedule", "maximize", "bounds", "momentum", "alpha", "beta1"),
    *("beta2", "eps", "decay", "period", "shrink", "armijo", "neighborhood"),
)


def _text(name: str, example: str, words: str, kind: Any = str) -> Any:
    option = typer.Option(name, metavar=example, help=words, rich_help_panel=_PANEL)
    return Annotated[kind | None, option]


def _in_panel(annotation: Any) -> Any:
    option = copy(annotation.__metadata__[0])
    option.rich_help_panel = _PANEL
    return Annotated[annotation.__origin__, option]


def with_descent_flags(command: Command) -> Command:
    """Give a command's **descent a start, and the flags that choose a method."""
    flags = {
        "start": _text(
            "--start", "1,2", 'The answer is iterates from here: "x1 = (0.8, 1.6)".', list[str]
        ),
        "steps": _text("--steps", "N", "The answer must get as far as this iterate."),
        "lr": _text("--lr", "RATE", "The fixed rate, such as 0.1 or 1/3."),
    }
    return with_build_flags(command, flags | {name: _in_panel(FLAGS[name]) for name in _SHARED})


def descent_options(flags: dict[str, Any], params: list[str] | None) -> dict[str, Any]:
    """Those that were given, as keywords of `symgd.check`."""
    given = {name: value for name, value in flags.items() if value is not None}
    if "start" in given:
        given["start"] = ",".join(given["start"])
    if "bounds" in given:
        given["bounds"] = parse_box(given["bounds"])
    return given and given | {"params": parse_arrays(params, "--param")}
