"""The header of a generated module: what it was made from, and a checksum that shows edits."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from symgd.version import VERSION

FORMAT = 2
COPIED = "copied for speed"  # These words mark a copy of the formula.

_STAMP = re.compile(r"# Written by symgd \S+ \(format (\d+), checksum (\w+)\)\.\n")
_RECIPE = re.compile(r"^# recipe: (\{.*\})$", re.MULTILINE)


class Seal(NamedTuple):
    format: int
    recipe: dict[str, Any]
    edited: bool


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def seal(source: str, recipe: Mapping[str, Any]) -> str:
    """Put the header on a module. `recipe` holds its "formula" and the options chosen."""
    advice = (
        "The loop has its own copy of the formula. To change the formula, generate it anew."
        if COPIED in source
        else "Edit it freely: symgd replaces an edited file only when forced to."
    )
    # JSON keeps any text on one line, and Python reads no encoding mark from the third.
    body = f"# {advice}\n# recipe: {json.dumps(recipe)}\n{source}"
    return f"# Written by symgd {VERSION} (format {FORMAT}, checksum {checksum(body)}).\n{body}"


def unseal(source: str) -> Seal | None:
    """What the header says, or None if symgd did not write this."""
    stamp, recipe = _STAMP.search(source), _RECIPE.search(source)
    if not (stamp and recipe):
        return None
    try:
        edited = stamp.start() > 0 or checksum(source[stamp.end() :]) != stamp[2]
        return Seal(int(stamp[1]), json.loads(recipe[1]), edited)
    except ValueError:
        return None
