"""Telling where = stands for "is about"."""

import re

from symgd.errors import SymgdError
from symgd.formula.constants import value_of
from symgd.teach.typed.pasted import Powers
from symgd.teach.typed.spelling import readings
from symgd.teach.working.brackets import split, unwrapped

_DECIMAL = r"-?\d*\.(\d{1,20})"


def is_rounded(before: str, after: str) -> bool:
    """Are these the first digits of what stands before them, as in 1/3 = 0.33? Lists count."""
    if not re.search(r"\.\d", after):
        return False
    exact, short = (split(unwrapped(each.replace("−", "-")), ",") for each in (before, after))
    return len(exact) == len(short) and all(map(_begins, exact, short))


def _begins(exact: str, short: str) -> bool:
    if not (decimal := re.fullmatch(_DECIMAL, short.strip())):
        return exact.strip() == short.strip()
    try:
        values = [value_of(each.graph) for each in readings(exact, (), False, Powers())]
    except SymgdError:
        return False
    return any(abs(x - float(short)) < 0.999 * 10.0 ** -len(decimal[1]) for x in values)
