"""Spellings that people read in two ways. Each is refused with its readings, or gets a hint."""

import re
from typing import NoReturn

from symgd.read.names import level
from symgd.read.source import Piece, Source, clip
from symgd.read.vocabulary import E


def either(source: Source, at: Piece, first: Piece, last: Piece, *readings: str) -> NoReturn:
    cause = f"{clip(source.quote(first, last))} is ambiguous."
    source.refuse(cause, at, *readings, span=(first, last))


def _last(piece: Piece, *through: str) -> Piece:
    while piece.kind in through:
        piece = piece.args[-1]
    return piece


def _first(piece: Piece) -> Piece:
    while piece.kind == "pow":
        piece = piece.args[0]
    return piece


def is_whole(piece: Piece) -> bool:
    return piece.kind == "number" and piece.value.value.denominator == 1


def check_product(source: Source, left: Piece, right: Piece) -> None:
    """Judge two factors that have no sign between them."""
    quote = source.quote
    last, first, tight = _last(left, "mul", "neg"), _first(right), left.end >= right.start
    if left.kind == "div" and left.value == "/" and (tight or not _is_fraction(left)):
        top, bottom, factor = *left.args, quote(right)
        readings = f"({quote(left)})*{factor}", f"{quote(top)}/({quote(bottom)}*{factor})"
        either(source, right, left, right, *readings)
    if last.kind == "pow":
        _check_exponent(source, last, right, tight)
    if last.kind == "number" and right.value == "frac" and all(map(_is_digits, right.args)):
        mixed = f"({quote(last)} + {quote(right)})"
        either(source, right, last, right, f"{quote(last)}*{quote(right)}", mixed)
    if last.kind == "number" and right.value is E and tight:
        sign, following = source.text[right.end : right.end + 1], source.text[right.end + 1 :][:1]
        if sign in ("-", "+") and following.strip():
            factor = quote(last)
            end = Piece("", None, right.end, right.end + 1)
            either(source, right, last, end, f"{factor}*e {sign} ", f"{factor}*e^{sign}")
    if first.kind == "number":
        _check_number(source, last, right, tight)


def _is_fraction(quotient: Piece) -> bool:
    """Whether it is one number over another, which leads a product as in 4/3 pi r^3."""
    top, bottom = quotient.args
    return _last(top, "mul", "neg").kind == bottom.kind == "number"


def _is_digits(piece: Piece) -> bool:
    return is_whole(_last(piece, "group"))


def _check_exponent(source: Source, power: Piece, right: Piece, tight: bool) -> None:
    base, exponent = power.args
    quote, end = source.quote, _last(exponent, "neg", "pow")
    if _last(exponent, "group").value == "T" and right.kind != "call":
        source.refuse(
            "T has a value here. For a transpose write .T, and for a power put * after it.",
            exponent,
        )
    if tight and source.text[right.start] == "√" and quote(exponent) in ("³", "⁴", "⁵", "ⁿ"):
        root = f"*nthroot({quote(right)[1:]}, {level(quote(exponent))})"
        either(source, right, power, right, f"{quote(power)}*{quote(right)}", quote(base) + root)
    if not tight or end.kind not in ("number", "name", "column", "constant"):
        return
    if end.kind == "number" and base.kind not in ("number", "constant"):
        first = _first(right)
        if first.kind in ("group", "call") or first.value is E or first.value == "frac":
            return
        if (source.latex and exponent.end - exponent.start == 1) or _is_monomial(base, right):
            return
    elif source.latex and base.kind == "constant" and right.kind == "call":
        return
    raised = "exp" if base.value is E else f"{quote(base)}^"
    inside = f"{raised}({quote(exponent)}*{quote(right)})"
    outside = f"exp({quote(exponent)})" if base.value is E else quote(power)
    either(source, right, power, right, inside, f"{outside}*{quote(right)}")


def _is_monomial(base: Piece, factor: Piece) -> bool:
    """Whether a letter after a power is the next factor, as in x^2y, and not as in x^2n or a^2x."""
    letter = _first(factor)
    if letter.kind not in ("name", "column") or letter.value == base.value:
        return False
    exponents = ("n", "k") if base.value in ("x", "y", "z") else ("n", "k", "x", "t")
    return factor.kind == "pow" or letter.value not in exponents


def _check_number(source: Source, last: Piece, right: Piece, tight: bool) -> None:
    """A number after a factor may be a lost exponent or subscript, or follow a lost sign."""
    following = source.text[right.end : right.end + 1]
    leads = following.isalpha() or following in ("(", "\\")
    if right.kind == "pow":
        times = last.value in ("x", "X") and source.quote(_first(right)) == "10"
        if last.kind != "number" and not times:
            return
        if times:
            source.refuse("this x may stand for a times sign.", last, "*", f"{last.value}*")
    elif leads and not tight and last.kind not in ("number", "name"):
        return
    a, b = source.quote(last), source.quote(right)
    readings = [f"{a}*{b}", f"{a} + {b}"]
    if last.kind != "number":
        readings.append(f"{a}^{b}")
    elif a.isdigit():
        readings.append(a + b)
    source.refuse("a sign is missing before this number.", right, *readings, span=(last, right))


def check_power(source: Source, power: Piece) -> None:
    """x^{(i)} numbers an example or an iterate more often than it raises x."""
    braces = power.args[1]
    if braces.value == "{" and braces.args[0].value == "(":
        inside = braces.args[0].args[0]
        if inside.kind in ("name", "number"):
            cause, typed = "a raised bracket may be a label or a power.", source.quote(inside)
            readings = (f"{source.quote(power.args[0])}{sign}{{{typed}}}" for sign in "_^")
            source.refuse(cause, braces, *readings, span=(power, power))


def check_quotient(source: Source, left: Piece, right: Piece) -> None:
    """x^1/2 is half of x, but was probably meant as a root."""
    power = _last(left, "mul", "neg")
    if power.kind != "pow" or right.start - left.end > 1:
        return
    base, exponent = power.args
    top = _last(exponent, "neg")
    if is_whole(top) and is_whole(right):
        above, below = top.value.value, right.value.value
        likely = above == 1 or (below == 2 and above % 2 == 1)
    else:
        likely = base.value is E and top.kind != "group"
    if likely:
        a, b, c = (clip(source.quote(piece)) for piece in (base, exponent, right))
        source.hint(
            "exponent", f"{a}^{b}/{c} is read as ({a}^{b})/{c}. Did you mean {a}^({b}/{c})?"
        )


def refuse_list(source: Source, items: list[Piece]) -> NoReturn:
    """Refuse a comma that separates nothing."""
    comma = decimal_comma(source, items)
    if comma:
        source.refuse(
            "a number has no comma. Use a decimal point, and no separator of thousands.",
            comma,
            *([".", ""] if re.match(r"\d{3}\b", source.text[comma.end : comma.end + 4]) else ["."]),
        )
    at = items[1] if len(items) > 1 else items[0]
    source.refuse("a formula has one value, but this is a list. Combine the parts.", at)


def decimal_comma(source: Source, items: list[Piece]) -> Piece | None:
    for left, right in zip(items, items[1:], strict=False):
        around = source.text[left.end - 1 : right.start + 1]
        ends = _last(left, "add", "sub", "mul", "div", "neg", "pow").kind == "number"
        if ends and len(around) == 3 and around[1] == "," and (around[0] + around[2]).isdigit():
            return Piece(",", None, left.end, right.start)
    return None
