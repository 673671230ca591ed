"""Clear away what copying brings along with a formula. Every character keeps its column."""

import re
import unicodedata

from symgd.errors import SymgdError
from symgd.formula.greek import GREEK, GREEK_NAMES
from symgd.read.names import plain

_POWER_FIRST = (
    r"(?<=[^\W\d])(\^[0-9]|\^\{[^{}]{1,20}\}|[⁰¹²³⁴-⁹]{1,3})"
    r"(_[0-9a-z]\b|_\{[^{}]{1,20}\}|[₀-₉ᵢⱼ]{1,6})"
)
_ALIGNMENT = r"\\(?:begin|end)\{(?:align|aligned|split)\*?\}|&|\\\\"
_FULL_STOP = r"(?<![\\.t])[.,](?=\s{0,9}(?:\\[\])]|\${1,2})?\s{0,9}\Z)"


def tidy(text: str) -> str:
    if not text.isascii():
        _check_shapes(text)
    text = plain(text)
    if len(text) > 2 and text[0] == text[-1] == "'":  # the Windows shell passes these on
        text = f" {text[1:-1]}"
    if "_" in text or not text.isascii():
        text = re.sub(_POWER_FIRST, r"\2\1", text)  # x^2_1 is x_1^2
    if "\\" not in text:
        return text
    if text.lstrip().startswith("{\\displaystyle") and text.rstrip().endswith("}"):
        text = text.replace("{", " ", 1).rstrip()[:-1]
    if "\\begin{align" in text or "\\begin{split" in text:
        text = re.sub(_ALIGNMENT, lambda found: " " * len(found[0]), text)
    text = re.sub(r"\\\[([A-Z][a-z]+)\]", _mathematica_letter, text)
    return re.sub(_FULL_STOP, " ", text)


def _check_shapes(text: str) -> None:
    """ϕ and φ are one name here. Together they meant two."""
    shapes: dict[str, dict[bool, str]] = {}
    for letter in sorted(set(re.sub("#.*", "", text))):
        if name := GREEK.get(plain(letter)):
            found = shapes.setdefault(name, {})
            found["SYMBOL" in unicodedata.name(letter)] = letter
            if len(found) > 1:
                raise SymgdError(
                    f"{' and '.join(found.values())} would both be {name}. Rename one."
                )


def _mathematica_letter(found: re.Match[str]) -> str:
    return f"  {found[1].lower()} " if found[1] in GREEK_NAMES else found[0]
