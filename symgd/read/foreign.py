"""Spellings that mean something else where they came from. Each is read so, or refused."""

import re
from collections.abc import Iterable

from symgd.formula.graph import ONE
from symgd.read.ambiguity import is_whole
from symgd.read.scope import Scope
from symgd.read.source import Piece, Source

# A dialect: the names that are constants there, and what to write for each.
_CONSTANTS = {
    "Mathematica": {
        "E": "e",
        "Degree": "(pi/180)",
        "GoldenRatio": "((1 + sqrt(5))/2)",
        "EulerGamma": "0.5772156649015329",
        "Catalan": "0.915965594177219",
        "I": "",
    },
    "MATLAB": {"eps": "2^-52", "realmin": "2^-1022", "realmax": "", "i": "", "j": ""},
}
_SUFFIXES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys("ijJ", ("this may be a complex number, and a formula holds real ones only.",)),
    "f": ("this may be the end of a number, as in C.", ""),
    "d0": ("this may be the end of a number, as in Fortran.", ""),
}
_NUMPY = ("np", "numpy", "jnp", "torch", "scipy", "special")  # and the libraries that follow it
_ALONG_AXIS = ("sum", "mean", "average", "product", "logsumexp", "softmax", "max", "min")
_FACE = r"\\(var|math(?:bf|bb|cal|frak|scr)|boldsymbol|bm|vec)"


def check_name(source: Source, token: Piece) -> None:
    """Refuse a new variable that is a constant in the text's own program."""
    name = token.value
    meant = _CONSTANTS.get(source.dialect, {}).get(name)
    if meant is not None:
        cause = f"{name} is a constant in {source.dialect}, but would be a variable here."
        source.refuse(cause, token, *filter(None, [meant]), f"{name}0")


def check_suffixes(scope: Scope, lines: Iterable[list[Piece]]) -> None:
    """2j and 0.5f are numbers in other languages, unless the letter is also found on its own."""
    source, bare = scope.source, set()
    suffixes: dict[str, Piece] = {}
    for line in lines if re.search(r"[0-9.](?:[ijJf]|d0)\b", source.bare) else ():
        for before, token in zip(line[:1] + line, line, strict=False):
            name = token.value
            if token.kind != "name" or name not in _SUFFIXES:
                continue
            if before.kind != "number" or before.end != token.start:
                bare.add(name)
            elif before.value is ONE and name in "ijJ":  # which is nobody's coefficient
                suffixes[f"1{name}"] = token
            elif (name in "ij" or "." in source.quote(before)) and not scope.declares(name):
                suffixes.setdefault(name, token)
    for token in (token for name, token in suffixes.items() if name not in bare):
        cause, *readings = _SUFFIXES[token.value]
        source.refuse(cause, token, *readings, f"*{token.value}")


def check_faces(source: Source, lines: Iterable[list[Piece]]) -> None:
    r"""\phi and \varphi are one name here, as are x and \mathbf{x}. Together they meant two."""
    first: dict[str, tuple[str, Piece]] = {}
    pairs = (pair for line in lines for pair in zip(line, line[1:] + line[-1:], strict=True))
    for token in (a for a, b in pairs if a.kind == "name" and b.kind not in ("_", "[")):
        found = re.match(_FACE, source.quote(token))
        face, other = first.setdefault(token.value, (found[1] if found else "", token))
        if face != (found[1] if found else ""):
            both = f"{source.quote(other)} and {source.quote(token)}"
            source.refuse(f"{both} would both be {token.value}. Rename one.", token)


def check_power(source: Source, piece: Piece) -> None:
    """A spreadsheet reads -a^b as (-a)^b. Both it and MATLAB read a^b^c as (a^b)^c."""
    inner = piece.args[-1]
    while piece.kind == "pow" and inner.kind == "neg":
        inner = inner.args[0]
    leftward = ("spreadsheet", "MATLAB") if piece.kind == "pow" else ("spreadsheet",)
    if inner.kind == "pow" and source.dialect in leftward:
        before = source.text[piece.start : inner.start]
        base, exponent = map(source.quote, inner.args)
        program = source.dialect.replace("spreadsheet", "a spreadsheet")
        source.refuse(
            f"{program} groups this from the left, and mathematics from the right.",
            piece,
            f"({before}{base})^{exponent}",
            f"{before}({base}^{exponent})",
        )


def check_call(source: Source, call: Piece, word: Piece, square: bool) -> None:
    """Mend or refuse the calls that mean different things in different programs."""
    if len(call.args) == 1 and call.value not in ("sinc", "log", "acot"):
        return
    *library, typed = source.quote(word).split(".")
    numpy = bool(library) and library[0] in _NUMPY
    sheet = source.dialect == "spreadsheet" or typed.isupper()
    name, args = call.value, call.args
    if args[-1].kind == "option":
        return

    def both(form: str) -> list[str]:
        return [form.format(*map(source.quote, order)) for order in (args[::-1], args)]

    if len(args) > 1 and typed.lower() in (*_ALONG_AXIS, "total") and not sheet:
        _check_axis(source, call, library[0] if numpy else "")
    elif name == "sinc":
        if library[:1] == ["sp"]:
            cause = "sinc(x) is sin(x)/x in sympy, and sin(pi*x)/(pi*x) in SciPy."
            source.refuse(cause, word, "sympy.sinc", "np.sinc")
        if numpy or (source.dialect == "MATLAB" and not library):
            call.value = "sinc_pi"
        elif not library and not square:
            source.hint("sinc", "sinc(x) is sin(x)/x. For numpy's or MATLAB's, write np.sinc(x).")
    elif len(args) == 1 and sheet and name == "log":
        cause = "LOG has base 10 in a spreadsheet, but log is natural here."
        source.refuse(cause, word, "LOG10", "LN")
    elif len(args) == 1 and sheet and name == "acot":
        cause = "a spreadsheet's ACOT lies between 0 and pi, but acot(x) is atan(1/x)."
        source.refuse(cause, call, *both("(pi/2 - atan({}))")[:1])
    elif len(args) != 2:
        return
    elif square and typed in ("Log", "ArcTan"):
        call.value, call.args = "log" if typed == "Log" else "atan2", args[::-1]
    elif typed.lower() == "atan2" and sheet:
        cause = "a spreadsheet's ATAN2 takes (x, y), but atan2 takes (y, x)."
        source.refuse(cause, call, *both("arctan2({}, {})"))
    elif name == "log" and not sheet and (square or _as_base(args[0]) > _as_base(args[1])):
        readings = both("(log({})/log({}))")
        source.refuse("programs differ on whether the base comes first or last.", call, *readings)


def _check_axis(source: Source, call: Piece, library: str) -> None:
    name, (first, second, *rest) = call.value, call.args
    counted = not rest and is_whole(second.args[0] if second.kind == "neg" else second)
    paired = name in ("max", "min", "product")  # torch.max(x, y) is max(x, y)
    if (counted and (library or not paired)) or (library and not (paired and library == "torch")):
        listed = ", ".join(map(source.quote, call.args))
        if paired:
            readings = [f"{name}({listed})"]
        else:
            readings = [f"{name}({source.quote(first)})", f"{name}([{listed}])"]
        cause = "numpy and MATLAB take this for an axis, and count differently. Write axis=."
        source.refuse(
            cause,
            second,
            *readings[: 1 if name == "softmax" or second.kind == "eq" else 2],
            span=(call, call),
        )


def _as_base(piece: Piece) -> int:
    """How much it looks like a logarithm's base: 2 for a constant, and 1 for such a letter as b."""
    if piece.kind == "name":
        return int(piece.value in ("a", "b", "base"))
    parts = [piece]
    for part in parts:
        if part.kind in ("name", "column", "item") or len(parts) > 30:
            return 0
        parts += part.args
    return 2
