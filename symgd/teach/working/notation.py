"""The ways in which a textbook names a derivative: f''(2), y', f_xy, d^2y/dx^2, ∇f, J."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from symgd.formula.greek import GREEK, GREEK_NAMES
from symgd.read.names import ACCENTS, SUBSCRIPTS, level, plain
from symgd.teach.working.brackets import unwrapped

MOST_ORDER = 200
_WHOLE = {
    "gradient": r"(?:∇|(?i:nabla|gradient|grad))(?:_(?P<by>\w+?))??_?\(?(?P<name>{name})?\)?",
    "hessian": r"(?:(?:∇|nabla|D)\^2|(?i:hessian|hess)|H)_?\(?(?P<name>{name})?\)?",
    "jacobian": r"(?:(?i:jacobian|jac)|J|D(?=[fFgG]))_?\(?(?P<name>{name})?\)?",
    "determinant": r"(?i:det)(?:\(?(?:J|Df)_?\w?\)?)?|\|J\||(?i:(?:jacobian)?determinant)",
    "directional": r"(?:D|∇|nabla)_?[uvn](?:_hat)?\(?(?P<name>{name})?\)?|(?i:directional)"
    r"|(?:∇|grad){name}(?:\([^()]+\))?(?:[*·.]|cdot)[uvn](?:_hat)?",
}
_GRID = r"(?:det)?[(|]?[dD]\((\w+(?:,\w+)+)\)/[dD]\((\w+(?:,\w+)+)\)[)|]?"  # ∂(u,v)/∂(x,y)
_ACCENTED = (
    rf"\\(hat|bar|tilde)(?:\s*\{{\s*(\\?[^\W\d_]+)\s*\}}| ([^\W\d_])\b)"
    rf"|([^\W\d_])([{''.join(ACCENTS)}])"
)
_ROMAN = {"iv": 4, "v": 5, "vi": 6}
_ORDER = r"(?:\^\d+|[²³⁴])?"
_OPERATOR = (  # d/dx, and what it is applied to
    rf"\(?(d{_ORDER}\s*/\s*(?:d\\?[^\W\d²³⁴]+?(?:_?\d)?{_ORDER})+)\)?(?:\s+|\s*(?=[(\[{{\\]))(\S.*)"
)
_GREEK = "|".join(sorted(GREEK_NAMES, key=len, reverse=True))


class Label(NamedTuple):
    name: str = ""  # of the function, if it says
    by: tuple[str, ...] = ()  # "" is a prime, which does not say its variable
    kind: str = ""  # a key of _WHOLE, for what is more than one plain derivative
    at: tuple[str, ...] = ()  # its arguments as typed: x, 2 or x=2
    operand: str = ""  # what d/dx[...] is applied to
    grid: tuple[tuple[str, ...], ...] = ()  # the functions and the variables of ∂(u,v)/∂(x,y)


def flattened(text: str) -> str:
    """With the LaTeX and the signs that only derivatives use in plain characters."""
    if text.isascii() and "\\" not in text:
        return text.replace('"', "''") if text.count('"') == 1 else text
    text = plain(re.sub("[″‴⁗]", lambda found: "'" * ("″‴⁗".index(found[0]) + 2), text))
    text = re.sub(r"(?<=[^\W\d])\"|´´", "''", text).replace("´", "'").replace("‘", "'")
    text = re.sub(r"\^\{((?:\s*\\prime)+)\s*\}|\^?(\\prime)", _primes, text)
    text = re.sub(r"δ(?=[\w^²]+ ?/ ?δ)|(?<=/)δ(?=\w)", "d", text)
    text = re.sub(r"\\partial\s*|∂|\\(?:mathrm|text|operatorname)\{d\}\s*", "d", text)
    text = re.sub(r"\\(d?)dot\s*\{?(\w)\}?", lambda f: f[2] + "'" * len(f[1] + "d") + "(t)", text)
    text = (
        text.replace("ÿ", "y''")
        .replace("ẍ", "x''")
        .replace("ẋ", "x'(t)")
        .replace("ẏ", "y'(t)")
        .replace("\\nabla", "∇")
    )
    text = unicodedata.normalize(
        "NFC", re.sub(_ACCENTED, _named, unicodedata.normalize("NFD", text))
    )
    inner = r"\{\s*(d(?:[^{}]|\{[^{}]*\}){0,40})\}"
    return re.sub(rf"\\[dt]?frac\s*{inner}\s*{inner}", _quotient, text)


def _named(found: re.Match[str]) -> str:
    """ŷ and \\hat{y} as y_hat, apart from the letters beside it. î is a unit vector."""
    letter, accent = found[2] or found[3] or found[4], found[1] or ACCENTS[found[5]]
    before, after = found.string[: found.start()][-1:], found.string[found.end() :][:1]
    left, right = " " * (before.isalpha() and before != "d"), " " * after.isalpha()
    return found[0] if letter in "ijk" else f"{left}{letter}_{accent}{right}"


def _primes(found: re.Match[str]) -> str:
    return "'" * found[0].count("prime")


def _quotient(found: re.Match[str]) -> str:
    written = f"{_squeezed(found[1])}/{_squeezed(found[2])}"
    return f" {written} " if re.fullmatch(rf"d[\w^]*/d[\w^]+|{_GRID}", written) else found[0]


def _squeezed(text: str) -> str:
    """One spelling, with no spaces or braces."""
    text = re.sub("[⁰¹²³⁴-⁹⁽⁾]+", lambda found: "^" + level(found[0]), text)
    text = re.sub(f"[{SUBSCRIPTS}]+", lambda found: "_" + level(found[0]), text)
    text = re.sub(
        r"\\(?:left|right|[bB]ig+|vec|hat|math[a-z]+|boldsymbol|[,;!])|[\s{}\\]", "", text
    )
    return re.sub(r"(?<=\w)_(?=\d)", "", "".join(GREEK.get(letter, letter) for letter in text))


def read_label(text: str, letters: Collection[str], names: Collection[str] = ()) -> Label | None:
    """The derivative, or the function itself, that the whole text names, if it names one.

    `letters` are the question's variables and constants, and `names` those of its functions.
    """
    text = flattened(text).strip()
    if text[:1].isdigit() or text[:1] in "+-":
        return None
    if grid := re.fullmatch(rf"{_GRID}(?:\|_?(.+))?", _squeezed(text)):
        at = tuple(unwrapped(grid[3]).split(",")) if grid[3] else ()
        return Label(
            kind="determinant", at=at, grid=tuple((*g.split(","),) for g in grid.group(1, 2))
        )
    if applied := re.fullmatch(_OPERATOR, text):
        label, operand = read_label(applied[1], letters), applied[2]
    elif within := re.fullmatch(rf"(d{_ORDER}) ?(\(.+\)) ?(/ ?d[^()]+)", text):  # d(x^2)/dx
        label, operand = read_label(within[1] + within[3], letters), within[2]
    elif called := re.fullmatch(r"(\w)(\([\w, ]+\))('+)", text):
        return read_label(called[1] + called[3] + called[2], letters, names)
    elif (primed := re.fullmatch(r"(.+)(?<=[)\]])('+)", text)) and "," not in unwrapped(primed[1]):
        whole = unwrapped(primed[1]) != primed[1]
        label, operand = Label("", ("",) * len(primed[2])) if whole else None, primed[1]
    else:
        return _plain(_squeezed(text), letters, names) if len(text) <= 120 else None
    inner = label and len(operand) < 120 and read_label(unwrapped(operand), letters, names)
    if label and inner and not inner.kind:
        return inner._replace(by=inner.by + label.by)
    return label and label._replace(operand=operand)


def _plain(written: str, letters: Collection[str], names: Collection[str]) -> Label | None:
    """A label that is applied to nothing, with any arguments."""
    at = ""
    if bar := re.fullmatch(r"(.+?)\|_?(.+)", written):
        written, at = bar[1], unwrapped(bar[2])
    label = _bare(unwrapped(written), letters, names)
    called = re.fullmatch(r"(.+?(?<!\^))\(((?:[^()]|\([^()]*\))+)\)", written)
    if not label and not at and called:
        label, at = _bare(called[1], letters, names), called[2]
    if not label or len(label.by) > MOST_ORDER:
        return None
    if at and not (label.by or label.kind or re.fullmatch(r"[\w,.]+", at)):  # y(1 + x)
        return None
    return label._replace(at=tuple(at.split(","))) if at else label


def _bare(written: str, letters: Collection[str], names: Collection[str]) -> Label | None:
    """A label without its arguments."""
    own = sorted({*names, *letters}, key=len, reverse=True)
    name = "(?:" + "|".join([*map(re.escape, own[:200]), _GREEK, r"[^\W\d_]"]) + ")"
    if written in names or (written in "fgFy" and len(written) == 1 and written not in letters):
        return Label(written)
    if written in letters:
        return None
    if found := re.fullmatch(rf"({name})('+)", written):
        return Label(found[1], ("",) * len(found[2]))
    found = re.fullmatch(rf"({name})\^\((\d{{1,3}}|iv|vi?)\)", written)
    if found and found[1] in {*names, "f", "y"}:
        return Label(found[1], ("",) * int(_ROMAN.get(found[2], found[2])))
    if found := re.fullmatch(
        rf"[dD](?:\^?(\d+))?({name})?(?:\([\w,]+\))?/\(?([dD][\w^*]+)\)?", written
    ):
        by = _below(found[3].replace("*", ""), name, letters)
        return Label(found[2] or "", by) if by and len(by) == int(found[1] or 1) else None
    found = re.fullmatch(rf"d(?:({name})_?d)?(\w+)", written)  # as code names it: dfdx, or dx
    if found and found[2] in letters:
        return Label(found[1] or "", (found[2],))
    found = re.fullmatch(rf"[dD]_(\w+?)\(?({name})\)?", written)
    if found and (by := _run(found[1], letters)):
        return Label(found[2], by)
    if found := re.fullmatch(rf"({name})('*)(_?)(\w+)", written):
        marked = found[2] or found[3] or found[1] in {*names, "f", "F", "z"} - set(letters)
        if marked and found[1] != "D" and (by := _run(found[4], letters)):
            return Label(found[1], by)
    for kind, pattern in _WHOLE.items():
        if found := re.fullmatch(pattern.replace("{name}", name), written):
            parts = found.groupdict()
            by = _run(parts.get("by") or "", letters)
            if by or not parts.get("by"):
                return Label(parts.get("name") or "", by, "" if by else kind)
    return None


def _run(written: str, letters: Collection[str]) -> tuple[str, ...]:
    """The letters of a subscript such as xxy, if it is made of nothing else."""
    known = "|".join(map(re.escape, sorted(letters, key=len, reverse=True)[:200]))
    found = re.findall(known, written)
    return tuple(found) if written and "".join(found) == written else ()


def _below(written: str, name: str, letters: Collection[str]) -> tuple[str, ...]:
    """The variables of dx^2dy, with repeats."""
    parts = list(re.finditer(rf"[dD]({name})(?:\^?(\d{{1,3}}))?", written))
    if "".join(part[0] for part in parts) != written:
        return ()
    spelt = {letter.lower(): letter for letter in letters} | {letter: letter for letter in letters}
    return tuple(
        spelt.get(part[1]) or spelt.get(part[1].lower(), part[1])
        for part in parts
        for _ in range(int(part[2] or 1))
    )
