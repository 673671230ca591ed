"""One spelling for each name and character, and the natural order of names."""

import re
import unicodedata
from functools import lru_cache

from symgd.formula.greek import GREEK

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀᵝᵞᶿᐟ"
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
KEYWORDS = frozenset({"and", "or", "not", "if", "else", "for", "in"})

ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar"}

_KEPT = frozenset(SUPERSCRIPTS + SUBSCRIPTS + FRACTIONS + "ℯⅇϖ")
_PLAIN = {
    **dict.fromkeys("−–—‐‑‒﹣➖", "-"),
    **dict.fromkeys("×·⋅∙•∗✕✖⨯⁎", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys("\u2061\u2062", " "),
    **dict.fromkeys("\u2028\u2029\x85", "\n"),
    **dict(zip("ˆ∣│∥′’“”∆ς⩽⩾〖〗", "^||‖''\"\"Δσ≤≥()", strict=True)),
}


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _plain_character(character: str) -> str:
    if character in _KEPT:
        return character
    if character not in _PLAIN and unicodedata.category(character) == "Cf":
        return ""
    usual = unicodedata.normalize("NFKC", character)
    numeral = unicodedata.category(character) == "No" or "<su" in unicodedata.decomposition(
        character
    )
    return _PLAIN.get(usual) or (usual if len(usual) == 1 and not numeral else character)


def plain(text: str) -> str:
    """Replace italic, wide and typographic characters, and drop invisible ones."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", text)
    return text.translate({ord(c): _plain_character(c) for c in set(text) if not c.isascii()})


def level(script: str) -> str:
    """Raised or lowered characters, as ordinary ones."""
    return plain(unicodedata.normalize("NFKC", script))


@lru_cache(maxsize=4096)
def canonical(name: str) -> str:
    """The one spelling of a name: x_1, x[1] and x₁ give x1; θ gives theta, and ŷ y_hat."""
    if name.isascii() and name.isalnum():
        return name
    if simple := re.fullmatch(r"([A-Za-z]+)_([0-9]+)", name):
        return simple[1] + simple[2]
    name = plain(name).strip()
    accented = rf"(\w)([{''.join(ACCENTS)}])([\d_{SUBSCRIPTS}].*)?"
    if found := re.fullmatch(accented, unicodedata.normalize("NFD", name)):
        name = f"{found[1]}_{ACCENTS[found[2]]}{found[3] or ''}"
    name = re.sub(
        r"(\\(?:hat|bar|tilde|vec|bm|boldsymbol|math[a-z]+))\b ?(\\?[A-Za-z]+)", r"\1{\2}", name
    )
    name = re.sub(r"\\(hat|bar|tilde)\s*\{\s*(\\?\w+)\s*\}", r"\2_\1", name)
    name = re.sub(r"\\(?:math[a-z]+|text[a-z]*|operatorname|boldsymbol|bm|vec)\s*(?=\{)", "", name)
    name = re.sub(r"\\(?:var(?!pi)(?=[a-z]))?", "", name)
    name = re.sub(r"\[\s*(\d+)\s*\]$", r"_\1", name)
    name = re.sub(f"[{SUBSCRIPTS}]+", lambda found: "_" + level(found[0]), name)
    if "{" in name:
        name = re.sub(r"[{}\s]", "", name).replace(",", "_")
    name = re.sub(r"^(?:Δ|Delta )\s*(?=[^\W\d_])", "Delta_", name)
    name = "".join(GREEK.get(letter, letter) for letter in name)
    return re.sub(r"(?<=[^\W\d_])_(?=\d+(?:_|$))", "", name)


def is_name(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_") and name == level(name)


def identifier(label: str) -> str:
    """A canonical name for any label, such as a column's header."""
    name = canonical("_".join(re.findall(r"\w+", level(canonical(label)))).strip("_"))
    name = "".join(c for c in name if ("a" + c).isidentifier())
    if not is_name(name):
        name = canonical("v" + name)
    return name + "_" * (name in KEYWORDS)


def unused(name: str, *taken: set[str]) -> str:
    while any(name in names for names in taken):
        name += "_"
    return name


def natural(name: str) -> tuple[list[tuple[int, str]], str]:
    """A sort key that ignores case and puts x2 before x10."""
    parts = re.split(r"([0-9]+)", name.lower())
    numbers = [part.lstrip("0") for part in parts]
    return [(len(numbers[k]), numbers[k]) if k % 2 else (0, p) for k, p in enumerate(parts)], name
