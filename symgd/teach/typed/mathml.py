"""An equation editor's MathML, as it would be typed."""

import html
import re
from xml.etree import ElementTree

RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SHAPES = {
    "mfrac": "(({})/({}))",
    "msup": "{}^({})",
    "msub": "{}_{}",
    "msubsup": "{}_{}^({})",
    "mroot": " nthroot({}, {})",
}
_RUNS = {
    "msqrt": " sqrt({})",
    "mfenced": "({})",
    "mtext": " {} ",
    "mtable": "[{}]",
    "mtr": "{};",
    "mtd": "{},",
}


def typed(source: str) -> str:
    """What cannot be read is left as a picture would be."""
    source = re.sub(r"&(?!lt;|gt;|amp;)#?\w+;", lambda found: html.unescape(found[0]), source)
    try:
        return f" {_written(ElementTree.fromstring(source))} "
    except (ElementTree.ParseError, IndexError, KeyError, RecursionError):
        return " [picture] "


def _written(element: ElementTree.Element) -> str:
    tag = element.tag.rpartition("}")[2]
    parts = [_written(child) for child in element]
    if tag == "mfrac" and all(re.match(r"[d∂]", part) for part in parts):
        return " {}/{} ".format(*(part.replace("∂", "d") for part in parts))
    if tag == "msup" and re.fullmatch(r"\d+|['′″]+", parts[1]):
        return parts[0] + parts[1].translate(RAISED)
    if tag in _SHAPES:
        return _SHAPES[tag].format(*parts)
    if tag.startswith("annotation"):
        return ""
    if tag == "mspace" and element.get("linebreak"):
        return "\n"
    if tag == "mfenced" and element.get("open") == "|":
        return f" abs({''.join(parts)})"
    if tag not in (*_RUNS, "math", "semantics", "mrow", "mstyle", "mspace", "mi", "mn", "mo"):
        raise KeyError(tag)
    return _RUNS.get(tag, "{}").format((element.text or "").strip() + "".join(parts))
