"""What a page sends: short texts by name. None is ever taken for a file, a module or code."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from symgd.errors import SymgdError

Form = dict[str, str]

MOST_BYTES = 32_000  # of a request
MOST_CHARACTERS = 2000  # of one field


class Refusal(SymgdError):
    """Bad input, and the field that holds it."""

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field

    @staticmethod
    def told(error: SymgdError) -> dict[str, str]:
        return {"message": str(error), "field": getattr(error, "field", "")}


@contextmanager
def blaming(field: str) -> Iterator[None]:
    try:
        yield
    except SymgdError as error:
        raise Refusal(str(error), getattr(error, "field", field)) from None


def read_form(body: bytes) -> Form:
    """The fields that are not blank."""
    given = None
    with suppress(ValueError, RecursionError):
        given = json.loads(body)
    if not isinstance(given, dict) or not all(isinstance(each, str) for each in given.values()):
        raise Refusal("A request is a JSON object whose values are text.")
    for name, text in given.items():
        if len(text) > MOST_CHARACTERS:
            limit = f"The page takes up to {MOST_CHARACTERS:,}; the command line takes more."
            raise Refusal(f"This has {len(text):,} characters. {limit}", name)
    return {name: text.strip() for name, text in given.items() if text.strip()}


def number(text: str, field: str) -> float:
    """A finite number, which may be written as a constant such as pi/4."""
    from symgd.formula.constants import value_of
    from symgd.read import read_expressions

    with suppress(ValueError, OverflowError):
        [constant] = read_expressions(text)
        if math.isfinite(value := value_of(constant)):
            return value
    mend = " Write it with a decimal point." * ("," in text)
    mend += " For no limit, leave it blank." * ("inf" in text.lower() or "∞" in text)
    raise Refusal(f"{text.strip()[:40]!r} is not a number.{mend}", field)


def whole(text: str, field: str, most: int) -> int:
    value = number(text, field)
    if value % 1 or not 1 <= value <= most:
        raise Refusal(f"The page takes a whole number from 1 to {most:,} here.", field)
    return int(value)
