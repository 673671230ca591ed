"""Fill a template, and give the result just the imports and helper functions that it uses.

A template marks their places with the lines `<imports>` and `<helpers>`.
"""

import re
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from symgd.disk.files import cache_folder
from symgd.version import VERSION

# By the text that shows a need of them. Standard library first, then the rest.
_IMPORTS = (
    {
        "functools.": "import functools",
        "inspect.": "import inspect",
        "itertools.": "import itertools",
        "math.": "import math",
        "os.cpu_count": "import os",
        "time.perf_counter": "import time",
        "ThreadPoolExecutor(": "from concurrent.futures import ThreadPoolExecutor",
        "SimpleNamespace": "from types import SimpleNamespace",
    },
    {"numba.": "import numba", "np.": "import numpy as np"},
)


@cache
def environment() -> jinja2.Environment:
    compiled = None
    with suppress(OSError):  # Compiling the templates takes longer than a whole run.
        (folder := cache_folder() / VERSION).mkdir(parents=True, exist_ok=True)
        compiled = _Compiled(str(folder))
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(str(files("symgd.templates"))),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=compiled,
    )


class _Compiled(jinja2.FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Any) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def fill(template: str, **context: Any) -> str:
    return environment().get_template(template).render(context)


def render(template: str, **context: Any) -> str:
    """A whole module. `jit`, if in the context, is the decorator line for compiled helpers."""
    source = fill(template, **context)
    head, _, body = source.partition("<imports>\n")
    called = set(re.findall(r"(?<![\w.])([a-z]\w+)\(", re.sub(r'(?s)""".*?"""|#[^\n]*', "", body)))
    helpers = fill("helpers.py.jinja", called=called, jit=context.get("jit", ""))
    body = body.replace("<helpers>\n", helpers)
    groups = (
        "".join(f"{line}\n" for sign, line in group.items() if sign in body) for group in _IMPORTS
    )
    return head + "\n".join(filter(None, groups)) + body
