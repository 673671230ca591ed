"""Standard output and error as a user's machine has them: in any encoding, full or closed."""

import codecs
import io
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from symgd.formula.greek import GREEK

_SPELLED = GREEK | {"−": "-", "·": "*", "×": "*", "≤": "<=", "≥": ">=", "±": "+/-", "√": "sqrt "}
_RAISED = re.compile("[⁰¹²³⁴-⁹⁺⁻]+")


@contextmanager
def forgiving_streams() -> Iterator[None]:
    """Spell what an encoding lacks. A failure to write is raised here, and not again at exit."""
    codecs.register_error("symgd", _spell)
    codecs.register(_seven_bit)
    streams = [each for each in (sys.stdout, sys.stderr) if isinstance(each, io.TextIOWrapper)]
    for stream in streams:
        seven_bit = codecs.lookup(stream.encoding).name == "ascii"
        stream.reconfigure(encoding="seven_bit" if seven_bit else None, errors="symgd")
    try:
        yield
    finally:
        for stream in streams:
            try:
                stream.flush()
            except OSError:
                _discard(stream)
                raise


def complain(message: str) -> None:
    try:
        print(f"Error: {message}", file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _seven_bit(name: str) -> codecs.CodecInfo | None:
    """ASCII by another name, since typer writes UTF-8 to a stream that says it is ASCII."""
    if name != "seven_bit":
        return None
    codec = codecs.lookup("ascii")
    return codecs.CodecInfo(
        codec.encode, codec.decode, incrementalencoder=codec.incrementalencoder, name=name
    )


def _spell(error: UnicodeError) -> tuple[str, int]:
    """χ² as chi^2, and anything without such a spelling as its escape."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = _RAISED.sub(r"^\g<0>", error.object[error.start : error.end])
    spelled = "".join(_SPELLED.get(c, c) for c in unicodedata.normalize("NFKC", lacking))
    return spelled.encode("ascii", "backslashreplace").decode(), error.end
