"""What is said of a result, and is no part of it: its units, and how it was rounded."""

import re
from collections.abc import Collection

from symgd.teach.typed.runs import names_of

_ROUNDING = re.compile(
    r"(?i)(?<=[\d)\].]),? \(?(?:(?:correct |rounded )?to )?\d{1,2} ?"
    r"(?:d\.? ?p|s\.? ?f|dec[a-z.]*(?: places?)?|sig[a-z.]*(?: (?:fig|dig)[a-z]*)?)\b\.?\)?"
)
_UNIT = (
    r"(?:(?:kilo|centi|milli)?(?:met(?:er|re)|lit(?:er|re)|gram|second)s?|inch(?:es)?|people|feet"
    r"|(?:sec|minute|min|hour|hr|day|week|month|year|yr|mile|gallon|gal|lb|radian|rad|degree"
    r"|newton|joule|watt|volt|amp|dollar|euro|unit|item)s?|foot|ft|mph|kph|mol|Hz|k?Pa|° ?[CF]?"
    r"|mi|in|[kcm]?m|[km]?g|m?[lL]|k?[NJWV]|ohms?|[shAKΩ€£])"
)
_PERIOD = "(?:yr|year|month|week|day|hour|hr|minute|min|second|sec)"
_POWER = r"(?:\^[({]?[-−]?[123][)}]?|⁻?[¹²³]|-[123]|[23])?"
_UNITS = re.compile(
    rf"(?:(?<=[\d)π])|(?<=[\w)}}²³])(?<!per) +)(\( ?)?(?:square |cubic )?"
    rf"({_UNIT}|[a-z]{{4,20}}(?=/)|(?=/[a-z]{{2}})(?<=\d )|(?=/{_PERIOD})){_POWER}"
    rf"((?:(?: ?[/·*] ?| per | ?){_UNIT}{_POWER}){{0,3}})(?(1) ?\))"
    r"(?= *(?:$|[,;≈=]|\.(?!\w)| (?:at|when|after|and|or|so|because|per|each)\b))"
)
_MEASURE = rf"{_UNIT}{_POWER}(?:(?: ?[/·*] ?| per | ){_UNIT}{_POWER}){{0,3}}"
_CONVERTED = re.compile(
    rf"(?<=[\d)π]) ?({_MEASURE}),? ?(?:[=≈]|or|(\()(?:[=≈]|or)?) ?[-−]?\d[\d.,/ ]*"
    rf"({_MEASURE})(?(2)\))(?![\w/^])"
)
_AMOUNT = r"(?:^|[=≈:] ?|[a-z]{2} )[-+−]?[\d.,/]+$"


def without_rounding(line: str) -> str:
    """0.866 (3 s.f.) as 0.866."""
    return _ROUNDING.sub("", line)


def is_unit(text: str) -> bool:
    return bool(re.fullmatch(_MEASURE, text))


def without_units(line: str, taken: Collection[str]) -> str:
    """6 m/s as 6, unless the names that are `taken` spell the unit. So is 6 m/s = 21.6 km/h."""

    def first_only(found: re.Match[str]) -> str:
        is_factor = any(names_of(re.split(r"\W", u)[0], tuple(taken)) for u in found.group(1, 3))
        return found[0] if is_factor or found[1] == found[3] else f" {found[1]}"

    def kept(found: re.Match[str]) -> str:
        first, is_compound = found[2], bool(found[3])
        if names_of(first, tuple(taken)) and first not in ("sec", "min"):
            return found[0]
        if is_compound or (len(first) > 1 and first not in ("in", "sec", "min")):
            return ""
        is_amount = found[0][0] == " " and re.search(_AMOUNT, line[: found.start()])
        return "" if is_amount else found[0]  # One letter may as well be a factor.

    line = _CONVERTED.sub(first_only, _CONVERTED.sub(first_only, line))
    return _UNITS.sub(kept, line)
