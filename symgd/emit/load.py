"""Turn the source of a generated module into a module."""

import functools
import importlib.abc
import importlib.util
import sys
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from symgd.disk.files import cache_folder, write_atomically
from symgd.emit.seal import FORMAT, checksum, unseal
from symgd.errors import SymgdError

# A worker runs a module's own text once, and so needs only what the module needs.
_ON_A_WORKER = """(
    scope := vars((sys := __import__("sys")).modules.setdefault(name, type(sys)(name))),
    scope.get("__loader__") or (exec(source, scope), scope.update(__loader__=True)),
    scope[function](*row, **options),
)[-1]"""
_EDITED: dict[str, Path] = {}  # the file behind each edited module that was loaded


class _Loader(importlib.abc.InspectLoader):
    """Holds the source, which tracebacks show and `minimize_many` sends to workers."""

    def __init__(self, source: str, origin: str) -> None:
        self.source, self.origin = source, origin

    def get_source(self, fullname: str) -> str:
        return self.source

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.source, self.origin, "exec")


def from_source(source: str) -> ModuleType:
    name = f"symgd_{checksum(source)}"
    origin = cache_folder() / "modules" / f"{name}.py"
    compiled = "\nimport numba\n" in source
    if compiled:  # numba's cache needs a real file. Named by its content, it is never stale.
        require_numba()
        if not origin.is_file():
            write_atomically(origin, source)
    spec = importlib.util.spec_from_loader(name, _Loader(source, str(origin)))
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    module.__file__ = str(origin)
    sys.modules[name] = module
    spec.loader.exec_module(module)
    return module


def portable(module: ModuleType) -> ModuleType:
    """Let `minimize_many` reach workers that cannot import this module, which has no file."""
    many = getattr(module, "minimize_many", None)

    def minimize_many(starts: Any, *, executor: Any = None, **options: Any) -> Any:
        def sent(run: Any, *columns: Any, chunksize: int) -> Any:
            given = {"name": module.__name__, "source": source_of(module)}
            given |= {"function": run.func.__name__, "options": run.keywords}
            job = functools.partial(eval, _ON_A_WORKER, given)
            rows = [{"row": row} for row in zip(*columns, strict=True)]
            return executor.map(job, rows, chunksize=chunksize)

        return many(starts, executor=executor and SimpleNamespace(map=sent), **options)  # type: ignore[misc]

    if many:
        vars(module)["minimize_many"] = functools.wraps(many)(minimize_many)
    return module


def source_of(module: ModuleType) -> str:
    return str(module.__spec__.loader.get_source(module.__name__))  # type: ignore[union-attr]


def from_file(path: Path) -> ModuleType:
    """Run a module that symgd wrote, edits included."""
    try:
        source = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SymgdError(f"cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise SymgdError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    found = unseal(source)
    if found is None:
        raise SymgdError(f"{path} was not written by symgd, or has lost its first three lines.")
    if found.format > FORMAT:
        raise SymgdError(f"{path} was written by a newer symgd. Upgrade to run it.")
    try:
        module = from_source(source)
    except SymgdError:
        raise
    except Exception as error:
        raise SymgdError(f"{path} does not load: {type(error).__name__}: {error}") from None
    if found.edited:
        _EDITED[module.__name__] = path
    return module


def blame(error: Exception) -> str | None:
    """The place and the words of an error that arose in a module that a user has edited."""
    from traceback import walk_tb

    for frame, line in reversed([*walk_tb(error.__traceback__)]):
        if path := _EDITED.get(frame.f_globals.get("__name__", "")):
            return f"{path}, line {line}: {type(error).__name__}: {error}"
    return None


def require_numba() -> None:
    if importlib.util.find_spec("numba") is None:
        raise SymgdError('the numba back end is an extra. In a clone, run: pip install ".[numba]"')
