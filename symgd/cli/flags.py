"""The flags that choose what a module holds, shared by `generate`, `run` and `compare`."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from symgd.cli.common import (
    BoundsOption,
    DecimalOption,
    ParamOption,
    SheetOption,
    SizeOption,
    SubjectToOption,
    VarsOption,
    flag_number,
    parse_arrays,
    parse_box,
    parse_matrices,
    parse_number,
    parse_sizes,
)
from symgd.emit.options import BACKENDS, METHODS, NEIGHBORHOODS, SCHEDULES

Command = TypeVar("Command", bound=Callable[..., None])


def _flag(kind: Any, name: str, example: str, panel: str, words: str) -> Any:
    parser = _rate if name == "--lr" else flag_number if kind is float else None
    option = typer.Option(name, metavar=example, help=words, rich_help_panel=panel, parser=parser)
    return Annotated[kind | None, option]


def _rate(text: str) -> float | None:
    return None if text == "auto" else flag_number(text)


def parse_rate(text: str) -> float | None:
    return None if text == "auto" else parse_number(text, "--lr")


def _setting(kind: Any, name: str, words: str) -> Any:
    return _flag(kind, name, "N" if kind is int else "X", "Settings of one method", words)


STOP_HELP = (
    "auto (default), step=T, relative-step=T, gradient=T, change=T, relative-change=T, target=V, "
    'patience=N, time=SECONDS or none. Join them: "step=1e-6 or time=2".'
)
FLAGS = {
    "variables": VarsOption,
    "params": ParamOption,
    "bounds": BoundsOption,
    "constraints": SubjectToOption,
    "maximize": Annotated[bool | None, typer.Option("--maximize", help="Climb instead.")],
    "data": Annotated[
        Path | None,
        typer.Option("--data", metavar="FILE", help="A table whose columns the formula names."),
    ],
    "matrix": Annotated[
        list[str] | None,
        typer.Option(
            "--matrix", metavar="X=c0:c7", help="Columns of --data as a matrix. Repeatable."
        ),
    ],
    "size": SizeOption,
    "decimal": DecimalOption,
    "sheet": SheetOption,
    "method": _flag(str, "--method", "NAME", "Method", f"{', '.join(METHODS)}. Default gd."),
    "lr": _flag(float, "--lr", "RATE", "Method", "A fixed rate. Without it gd chooses each step."),
    "stop": _flag(str, "--stop", "RULE", "Method", STOP_HELP),
    "max_iter": _flag(int, "--max-iter", "N", "Method", "The iteration cap. Default 100000."),
    "backend": _flag(str, "--backend", "NAME", "Method", f"{', '.join(BACKENDS)}. Default auto."),
    "schedule": _flag(
        str, "--schedule", "NAME", "Method", f"Decay of a fixed rate: {', '.join(SCHEDULES)}."
    ),
    "line_search": _flag(
        str, "--line-search", "NAME", "Method", "exact, armijo (gd), or none (newton's full step)."
    ),
    "batch_size": _flag(
        int, "--batch-size", "N", "Method", "Rows of --data for each fixed-rate step."
    ),
    "seed": _setting(int, "--seed", "--batch-size: fixes the order of the rows (0)."),
    "momentum": _setting(float, "--momentum", "momentum, nesterov: share of velocity kept (0.9)."),
    "alpha": _setting(float, "--alpha", "rmsprop: smoothing of the squares (0.99)."),
    "beta1": _setting(float, "--beta1", "adam: smoothing of the gradient (0.9)."),
    "beta2": _setting(float, "--beta2", "adam: smoothing of its square (0.999)."),
    "eps": _setting(float, "--eps", "adam, rmsprop (1e-8), adagrad (1e-10): added to the divisor."),
    "memory": _setting(int, "--memory", "lbfgs: steps remembered (5 to 20, by size)."),
    "decay": _setting(
        float, "--decay", "Schedules: inverse-time (0.01), exponential (0.999), step (0.5)."
    ),
    "period": _setting(int, "--period", "The step schedule: iterations between cuts (100)."),
    "shrink": _setting(float, "--shrink", "armijo: factor of each backtrack (0.5)."),
    "armijo": _setting(float, "--armijo", "armijo: share of the promised fall required (1e-4)."),
    "points": _setting(int, "--points", "grid: points a side, both bounds included (101)."),
    "neighborhood": _flag(
        str,
        "--neighborhood",
        "NAME",
        "Settings of one method",
        f"neighbors: {', '.join(NEIGHBORHOODS)}.",
    ),
}


def with_build_flags(command: Command, flags: dict[str, Any] = FLAGS) -> Command:
    """Give a command's **flags every one of these that it does not declare itself."""
    signature = inspect.signature(command)
    own = {name: p for name, p in signature.parameters.items() if p.kind is not p.VAR_KEYWORD}
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in flags.items()
        if name not in own
    ]
    command.__signature__ = signature.replace(parameters=[*own.values(), *shared])  # type: ignore[attr-defined]
    command.__annotations__ |= {each.name: each.annotation for each in shared}
    return command


def build_options(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given, as the keywords of `symgd.build`."""
    options = flags | {
        "params": parse_arrays(flags["params"], "--param") or None,
        "matrix": parse_matrices(flags["matrix"]) or None,
        "size": parse_sizes(flags.get("size")),
        "bounds": parse_box(flags["bounds"]) or None,
        "constraints": flags["constraints"] or None,
        "maximize": flags["maximize"] or None,
    }
    return {keyword: value for keyword, value in options.items() if value is not None}
