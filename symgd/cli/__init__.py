"""The command line. Each command imports the stages it needs only when it runs."""

import atexit
import gc
import pickle
import re
import sys
from importlib import import_module
from typing import Annotated, Any

import typer

from symgd.cli.streams import complain, forgiving_streams
from symgd.errors import SymgdError
from symgd.version import VERSION

# Each is the function of that name in the file of that name.
COMMANDS = ("generate", "run", "compare", "critical", "fit", "diff", "check", "mark", "serve")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"symgd {VERSION}")
        raise typer.Exit


def _symgd(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Type a formula, get a standalone numpy module that minimises it.

    Try:  symgd run "(1 - x)^2 + 100*(y - x^2)^2"
    """


def _formulas_last(words: list[str], params: list[Any]) -> list[str]:
    """Move a command's arguments behind `--`, so that "-cos(x)" is not taken for flags."""
    valued = {flag: p for p in params if not getattr(p, "is_flag", True) for flag in p.opts}
    given: set[str] = set()
    flags: list[str] = []
    arguments: list[str] = []
    rest = iter(words)
    for word in rest:
        if (option := valued.get(flag := word.partition("=")[0])) and not option.multiple:
            if option.name in given:
                raise SymgdError(f"{flag} is given twice, and this command takes one.")
            given.add(option.name)
        if word == "--":
            arguments += rest
        elif word in valued:
            value = next(rest, None)
            if value is None:
                raise SymgdError(f"{word} needs a value.")
            flags += [word, value]
        elif re.fullmatch(r"--[a-z][a-z_-]+(=.*)?|-h", word, re.DOTALL):
            flags.append(word)
        else:
            arguments.append(word)
    return [*flags, "--", *arguments]


def main(words: list[str] | None = None) -> None:
    atexit.register(gc.freeze)  # A last search for cycles would take a fifth of a short command.
    try:
        with forgiving_streams():
            _dispatch(sys.argv[1:] if words is None else words)
    except SymgdError as error:
        complain(str(error))
    except MemoryError as error:
        detail = f" ({error})" if str(error) else ""
        complain(f"out of memory{detail}. Try a smaller --size, fewer --starts or less data.")
    except (EOFError, pickle.UnpicklingError):  # Only numba's cache is read that way.
        from symgd.disk.files import cache_folder

        complain(f"numba's cache is damaged. Delete {cache_folder() / 'modules'}, and try again.")
    except BrokenPipeError:  # The reader has seen enough, as `head` does.
        sys.exit(1)
    except OSError as error:
        place = f"use {error.filename}" if error.filename else "write the output"
        complain(f"cannot {place}: {error.strerror or error}.")
    except Exception as error:
        from symgd.emit.load import blame

        if (fault := blame(error)) is None:
            raise
        complain(fault)
    sys.exit(2)


def _dispatch(words: list[str]) -> None:
    app = typer.Typer(
        callback=_symgd,
        add_completion=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    chosen = [name for name in words[:1] if name in COMMANDS]
    for name in chosen or COMMANDS:
        app.command(name)(getattr(import_module(f"symgd.cli.{name}"), name))
    group = typer.main.get_command(app)
    for name in chosen:
        params = group.commands[name].params  # type: ignore[attr-defined]
        words = [name, *_formulas_last(words[1:], params)]
    group.main(words, prog_name="symgd")
