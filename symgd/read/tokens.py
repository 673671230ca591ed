"""Text into tokens. Unicode and LaTeX end here: both give the tokens of plain text."""

import math
import re
import unicodedata
from fractions import Fraction

from symgd.formula.graph import Node, number
from symgd.formula.greek import GREEK, GREEK_NAMES
from symgd.read import spellings
from symgd.read.names import (
    FRACTIONS,
    SUBSCRIPTS,
    SUPERSCRIPTS,
    canonical,
    is_name,
    level,
)
from symgd.read.source import MAX_NESTING, TOO_DEEP, Piece, Source, clip

MAX_DIGITS = 2000
CLOSERS = {"(": ")", "[": "]", "{": "}", "⌊": "⌋", "⌈": "⌉", "|(": ")|", "‖(": ")‖"}
LEAVES = frozenset({"number", "name", "column", "constant"})
_CLOSING = frozenset(CLOSERS.values())
_DEEPER = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
_OUTSIDE = {"=": "define", ";": "break", "\n": "line"}
_INSIDE = {"=": "eq", ";": ";", "\n": ""}
_LAYOUT = frozenset({*CLOSERS, *_CLOSING, *_OUTSIDE})

_ASCII = r"""
    [ \t]*+(?:
      (?P<word>[A-Za-z][A-Za-z0-9]*+(?![\w.$\u0302-\u0304]))
    | (?P<symbol>\*\*|\.[*/^]|\.\.\.|[<>=!~:]=|<>|//|&&|(?<=\ )\|\|(?=\ )|[-+*/^()\[\]{},;=\r\n])
    | (?P<number>(?:[0-9]++(?:_[0-9]{3})*+(?:\.(?![*/^]|\.\.)[0-9]*+)?|\.[0-9]++)
                 (?:(?:[eE]|\*\^)[-+]?[0-9]++)?)
    | (?P<rare>[^ \t]) | \Z)
"""
_COMMON = re.compile(_ASCII, re.VERBOSE)

# Compiled on first use: most formulas never need it.
_GREEK = "".join(GREEK)
_LETTER = rf"[^\W\d_{_GREEK}{SUPERSCRIPTS}{SUBSCRIPTS}{FRACTIONS}ℯⅇ]"
_BRACED = r"\{\s*+\\?\w++\s*+\}"
_SUBSCRIPT = rf"""(?:_\{{\s*+(?:\\(?:text|mathrm){_BRACED}|\\?\w++(?:,\ ?\w++)*+)\s*+\}}
    | _(?:[0-9]++|[A-Za-z]++|[{_GREEK}]|\\[A-Za-z]++) | [₀-₉]++(?![₊₋])
    | [{SUBSCRIPTS[14:]}]++(?![{SUBSCRIPTS}]))"""
_RARE = rf"""(?x)
      (?P<cell>\$?[A-Z]{{1,3}}\$[0-9]++)
    | (?P<space>\s|\#[^\r\n]*+|\$|\\[ ,;:!()\[\]]|\\\r?\n|\\(?:left|right)\.
        | \\(?:q?quad|displaystyle|textstyle|rm|limits|nonumber|[bB]igg?[lr]?)(?![A-Za-z])
        | \\(?:begin|end)\{{(?:equation|displaymath|math)\*?\}})
    | (?P<library>(?:np|numpy|math|jnp|torch|sympy|sp|scipy|Math|special)
        (?:\.(?:linalg|special))?\.(?P<member>[A-Za-z]\w*+))
    | (?P<method>\.(?:T|transpose\(\)|(?:dot|sum|mean|trace)(?=\())(?!\w)|\.')
    | (?P<shape>\.shape\[[01]\])
    | (?P<fro>'fro'|"fro")
    | (?P<frac>\\[dtc]?frac(?![A-Za-z])(?:\ *+[0-9]){{0,2}})
    | (?P<sized>\\(?:left|right)\s*+(?:\\[A-Za-z]++|\\?[^\w\s])|\\(?:begin|end)\{{\w++\}}
        | \\[lr]?[vV]ert(?![A-Za-z]))
    | (?P<sum>\\sum(?![A-Za-z])|∑|Σ(?=_))
    | (?P<name>(?:\\(?:math[a-z]+|text[a-z]*|operatorname|boldsymbol|bm|vec|hat|bar|tilde)
                    (?:\s*+{_BRACED}|\ [A-Za-z](?![A-Za-z])|\ ?\\[A-Za-z]++)
                | [A-Za-z{_GREEK}][\u0302-\u0304]
                | (?:Δ|\\Delta\ )(?:[A-Za-z{_GREEK}](?![A-Za-z(])[0-9]*+)
                | π | \\pi(?![A-Za-z]) | [{_GREEK}][0-9]*+ | (?P<command>\\[A-Za-z]++)
                | {_LETTER}(?:{_LETTER}|[0-9]|_(?![{{\\({_GREEK}]))*+){_SUBSCRIPT}?)
    | (?P<quoted>`[^`\n]++`|"[^"\n]++")
    | (?P<raised>[{SUPERSCRIPTS}]++(?:[./][⁰¹²³⁴-⁹]++)?) | (?P<lowered>[{SUBSCRIPTS}]++)
    | (?P<fraction>[{FRACTIONS}])
    | (?P<symbol>\\[{{}}|\\]|.)
"""


def tokenize(source: Source, text: str = "") -> list[Piece]:
    """The tokens, whose brackets are known to pair. `text` may respell the source, in place."""
    lost = re.search(spellings.LOST_BACKSLASH, source.text)
    if lost:
        source.refuse(
            "this control character looks like a LaTeX command in an ordinary Python string. "
            "Use a raw string: r'...'",
            Piece("", None, *lost.span()),
        )
    for pattern, why in spellings.FOREIGN:
        if found := re.search(pattern, source.bare):
            source.refuse(why, Piece("", None, *found.span()))
    if len(source.text) > MAX_NESTING:
        run = re.search(rf"(?<![-+|])[-+|]{{{MAX_NESTING + 1}}}", source.text)
        if run:
            source.refuse(TOO_DEEP, Piece("", None, run.end() - 1, run.end()))
    return _pair(source, _scan(source, text or source.text))


def _scan(source: Source, text: str, script: Piece | None = None) -> list[Piece]:
    """`script` is the place of a raised or lowered text, which is scanned on its own."""
    tokens: list[Piece] = []
    literals: dict[str, Node] = {}
    symbols, senses, position, depth = spellings.SYMBOLS, spellings.SENSES, 0, 0
    while True:
        for found in _COMMON.finditer(text, position):
            kind = found.lastgroup
            if kind is None:
                return tokens
            word = found[kind]
            start, end = (script.start, script.end) if script else found.span(kind)
            if kind == "symbol":
                depth += _DEEPER.get(word, 0)
                if depth > MAX_NESTING:  # without scanning the rest
                    source.refuse(TOO_DEEP, Piece("", None, start, end))
                tokens.append(Piece(symbols[word], senses.get(word), start, end))
            elif kind == "word":
                tokens.append(Piece("name", word, start, end))
            elif kind == "number":
                token = Piece("number", literals.get(word), start, end)
                if token.value is None:
                    token.value = literals[word] = _literal(source, token, word)
                tokens.append(token)
            else:
                rare = re.compile(_RARE).match(text, found.start(kind))
                assert rare
                position = rare.end()
                tokens += _rare(source, rare, script or Piece("", None, *rare.span()))
                break
        else:
            return tokens


def _literal(source: Source, at: Piece, word: str) -> Node:
    if len(word) > MAX_DIGITS:
        source.refuse(f"a number may have at most {MAX_DIGITS:,} digits. Round it.", at)
    if len(word) < 300 and word.isdigit():
        return number(int(word))
    word = word.replace("*^", "e").replace("_", "").lower()
    if not word.partition("e")[0].strip("0."):
        return number(0)
    if float(word) in (0, math.inf):
        source.refuse(
            f"{clip(word)} is beyond the range of float64 (about 5e-324 to 1.8e308). "
            "Rescale the formula.",
            at,
        )
    return number(Fraction(word))


def _rare(source: Source, found: re.Match[str], at: Piece) -> list[Piece]:
    kind, word = found.lastgroup, found[0]
    if kind == "space":
        return []
    if kind == "cell":
        return [at.beside("name", word.replace("$", ""))]
    if kind == "library":
        return [at.beside("builtin", found["member"])]
    if kind == "method":
        transposes = word in (".T", ".transpose()", ".'")
        return [
            at.beside("T", ".T" if word != ".'" else "'")
            if transposes
            else at.beside(".", word[1:])
        ]
    if kind == "shape":  # as .T.len()
        turned = [at.beside("T", ".T")] * ("1" in word)
        return [*turned, at.beside(".", "len"), at.beside("("), at.beside(")")]
    if kind == "fro":
        return [at.beside("option", ("order", "fro"))]
    if kind == "sum":
        return [at.beside("Σ")]
    if kind == "quoted":
        return [at.beside("quoted", word[1:-1])]
    if kind == "frac":
        digits = [at.beside("number", number(int(c))) for c in word if c.isdigit()]
        return [at.beside("frac"), *digits]
    if kind == "fraction":
        parts = unicodedata.normalize("NFKC", word).split("⁄")
        return [at.beside("frac"), *(at.beside("number", number(int(part))) for part in parts)]
    if kind in ("raised", "lowered"):
        letters = level(word).replace("ᐟ", "/")
        if kind == "raised":  # e⁻ᵏᵗ is a product, and e⁻ˣ² a square
            letters = re.sub(r"(?<=[^\W\d])(?=\d)", "^", letters)
            letters = re.sub(r"(?<=[^\W\d])(?=\w)", " ", letters)
        inside = _scan(source, letters, at)
        return [
            at.beside("^" if kind == "raised" else "_"),
            at.beside("{"),
            *inside,
            at.beside("}"),
        ]
    if kind == "sized":
        word = "".join(word.split())
        if word not in spellings.SYMBOLS:
            word = re.sub(r"^\\(left|right)", "", word)
    if word in spellings.SYMBOLS:
        return [at.beside(spellings.SYMBOLS[word], spellings.SENSES.get(word))]
    if word in ("∀", r"\forall"):
        return [at.beside("name", "for")]
    if word in spellings.BUILTINS:
        return [at.beside("builtin", spellings.BUILTINS[word])]
    name = canonical(word)
    if kind == "name" and is_name(name):
        command = found["command"]
        if not command or canonical(command) in GREEK_NAMES or command in (r"\ell", r"\varpi"):
            return [at.beside("name", name)]
        if command not in spellings.MISFITS:
            return [at.beside("builtin", name)]
        word = command
    shown = clip(word) if word.isprintable() else f"the character U+{ord(word[0]):04X}"
    source.refuse(spellings.MISFITS.get(word, f"{shown} has no meaning in a formula."), at)


def _pair(source: Source, tokens: list[Piece]) -> list[Piece]:
    """Check the brackets, and tell what =, ; and a line's end mean inside and outside them."""
    opened: list[Piece] = []
    for token in tokens:
        kind = token.kind
        if kind not in _LAYOUT:
            continue
        if kind in CLOSERS:
            opened.append(token)
            if len(opened) > MAX_NESTING:
                source.refuse(TOO_DEEP, token)
        elif kind in _OUTSIDE:
            token.kind = (_INSIDE if opened else _OUTSIDE)[kind]
        elif not opened:
            source.refuse(f"this {source.quote(token)} closes no bracket.", token)
        elif CLOSERS[(last := opened.pop()).kind] != kind:
            source.refuse(
                f"this {source.quote(token)} does not match the {source.quote(last)} before it.",
                token,
            )
    if opened:
        source.refuse(f"this {source.quote(opened[-1])} is never closed.", opened[-1])
    return [token for token in tokens if token.kind]
