"""Fill a layout."""

import json
import textwrap
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib.resources import files
from sys import stdlib_module_names
from typing import Any

import jinja2

from symgd.disk.files import cache_folder
from symgd.version import VERSION

WIDTH = 100


@cache
def environment() -> jinja2.Environment:
    compiled = None
    with suppress(OSError):  # Compiling the templates takes longer than a whole run.
        (folder := cache_folder() / VERSION).mkdir(parents=True, exist_ok=True)
        compiled = _Compiled(str(folder))
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader(str(files("symgd.templates"))),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=compiled,
    )
    made.filters |= {"literal": _literal, "docstring": _docstring, "entries": _entries}
    made.filters |= {"swapped": _swapped, "apply": lambda value, function: function(value)}
    return made


class _Compiled(jinja2.FileSystemBytecodeCache):
    def load_bytecode(self, bucket: Any) -> None:
        with suppress(Exception):  # A damaged file is compiled again.
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Any) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def fill(template: str, **context: Any) -> str:
    return environment().get_template(template).render(context)


def import_lines(lines: Iterable[str]) -> str:
    """In the usual order: the standard library, then the rest."""
    groups: tuple[list[str], list[str]] = [], []
    for line in sorted(lines, key=lambda line: (line.startswith("from"), line)):
        group, (head, _, name) = (
            groups[line.split()[1].split(".")[0] not in stdlib_module_names],
            line.rpartition(" "),
        )
        if group and line.startswith("from") and group[-1].startswith(head):
            group[-1] += f", {name}"
        else:
            group.append(line)
    return "\n\n".join(filter(None, map("\n".join, groups)))


def _literal(value: Any, indent: str = "") -> str:
    """Python for plain data, in lines if it is long. Text stays text, whatever it holds."""
    if isinstance(value, Mapping):
        left, items, right = "{", [f"{_literal(k)}: {_literal(v)}" for k, v in value.items()], "}"
    elif isinstance(value, tuple | list):
        left, right = "[]" if isinstance(value, list) else ("(", ",)" if len(value) == 1 else ")")
        items = [*map(_literal, value)]
    else:
        return (
            json.dumps(value, ensure_ascii=False)
            if isinstance(value, str) and value.isprintable()
            else repr(value)
        )
    if sum(map(len, items)) + 2 * len(items) < WIDTH - 24:
        return left + ", ".join(items) + right
    rows = [""]
    for item in items:
        rows += [""] * (len(rows[-1]) + len(item) > WIDTH - 12 and rows[-1] != "")
        rows[-1] += f" {item},"
    return "\n".join([left, *(f"{indent}   {row}" for row in rows), indent + right[-1]])


def _docstring(words: str) -> str:
    """`words` hold no quotation marks. A long formula is cut, since the recipe has it whole."""
    lines = textwrap.wrap(
        words if len(words) < 4000 else f"{words[:3000]} ... {words[-200:]}", WIDTH - 6
    )
    return "\n".join(lines) + "\n" * (len(lines) > 1)


def _entries(lines: str) -> str:
    """Lines of the form `key: words`, as the entries of a dict."""
    entries = []
    for key, _, words in (line.partition(": ") for line in lines.splitlines()):
        rows = textwrap.wrap(f'"{key}": "{words}",', WIDTH - 6, break_on_hyphens=False)
        entries.append("    " + ' "\n    "'.join(rows) + "\n")
    return "".join(entries)


def _swapped(swaps: Mapping[str, str]) -> str:
    """The keywords of `using` that give each function its other meaning."""
    own = [f'"{name}": {other}' for name, other in swaps.items() if "." not in name]
    numpy = [f'"{name[3:]}": {other}' for name, other in swaps.items() if "." in name]
    own += [f'"np": SimpleNamespace(**vars(np) | {{{", ".join(numpy)}}})'] * bool(numpy)
    return "{" + ", ".join(own) + "}"
