"""Keep what the linker has made, from one run to the next."""

import json
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from symgd.disk.files import cache_folder, write_atomically
from symgd.emit.seal import checksum
from symgd.errors import SymgdError
from symgd.version import VERSION


@cache
def linked(what: str, *choices: Any) -> Any:
    """What the function `what` of solver.py or fitter.py gives. It takes longer than a run."""
    kept = cache_folder() / VERSION / f"{checksum(repr((what, choices, _edition())))}.json"
    with suppress(OSError, ValueError):
        return json.loads(kept.read_bytes())
    from symgd.emit import fitter, solver

    text = json.dumps(getattr(fitter if what == "fitter" else solver, what)(*choices))
    with suppress(SymgdError):
        write_atomically(kept, text)
    return json.loads(text)


@cache
def _edition() -> list[tuple[int, int]]:
    """This changes whenever a template or a pass does."""
    folders = Path(str(files("symgd.templates"))), Path(__file__).parent
    found = (path.stat() for folder in folders for path in sorted(folder.rglob("*.py")))
    return [(each.st_mtime_ns, each.st_size) for each in found]
