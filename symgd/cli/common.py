"""What the commands share: common flags, reading their values, and printing."""

import json
import math
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from symgd.errors import SymgdError

FormulaArgument = Annotated[
    str, typer.Argument(metavar="FORMULA", help='Such as "x^2 + y^2". - reads standard input.')
]
TargetArgument = Annotated[
    str,
    typer.Argument(
        metavar="FORMULA|MODULE.py",
        help="A formula (- reads standard input), or a generated module, which is executed.",
    ),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
ForceFlag = Annotated[
    bool, typer.Option("--force", help="Replace the output file, whatever it holds.")
]
HintFlag = Annotated[
    bool, typer.Option("--hint", help="Point at the mistake, and keep the solution back.")
]
VarsOption = Annotated[
    str | None, typer.Option("--vars", metavar="x,y", help=r"The variables in order: b,w\[d].")
]
ParamOption = Annotated[
    list[str] | None,
    typer.Option(
        "--param", metavar="a=1", help="A constant: a number, [1,2] or a file of them. Repeatable."
    ),
]
BoundsOption = Annotated[
    list[str] | None,
    typer.Option("--bounds", metavar="x=0:1", help="A box; an empty side is open. Repeatable."),
]
SizeOption = Annotated[
    list[str] | None,
    typer.Option("--size", metavar="N", help="The length of each vector, or k=2. Repeatable."),
]
SubjectToOption = Annotated[
    list[str] | None,
    typer.Option("--subject-to", metavar="x+y=1", help="A constraint: =, <= or >=. Repeatable."),
]
DecimalOption = Annotated[
    str | None,
    typer.Option("--decimal", metavar="MARK", help="The table's decimal mark: a point or a comma."),
]
SheetOption = Annotated[
    str | None, typer.Option("--sheet", metavar="NAME", help="Which sheet of an .xlsx workbook.")
]


def formula_text(argument: str) -> str:
    """The argument itself, or standard input for `-`, read only as far as the limit on size."""
    from symgd.read import MAX_CHARACTERS

    if argument != "-":
        return argument
    if not hasattr(sys.stdin, "buffer"):  # Something has decoded it already, or closed it.
        return sys.stdin.read(MAX_CHARACTERS + 1) if sys.stdin else ""
    from symgd.disk.decoding import decode

    content = sys.stdin.buffer.read(4 * (MAX_CHARACTERS + 1))
    text, _ = decode(content, "standard input", "Save it as UTF-8.")
    return text.replace("\r\n", "\n")


def parse_number(text: str, flag: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        from symgd.formula.constants import constant_values
        from symgd.formula.graph import walk
        from symgd.read import read_expressions

    with suppress(ValueError, KeyError):  # It may be a constant, such as pi/4.
        [constant] = read_expressions(text)
        return constant_values(walk([constant]))[constant]
    raise SymgdError(f"{flag}: {text.strip()!r} is not a number.")


def flag_number(text: str | float) -> float:
    """typer's `parser` for a flag that takes one number, so that 1/3 serves there too."""
    try:
        return parse_number(str(text), "")
    except SymgdError:
        raise typer.BadParameter(f"{text!r} is not a number.") from None


def _items(text: str) -> list[str]:
    """What stands between the commas that are outside all square brackets."""
    items, depth = [""], 0
    for part in re.split(r"([][,])", text):
        depth += (part == "[") - (part == "]")
        if part == "," and not depth:
            items.append("")
        else:
            items[-1] += part
    return items


def parse_pairs(texts: Iterable[str] | None, flag: str, example: str) -> dict[str, str]:
    """["a=1,b=2", "c=3"] as a dict of texts."""
    pairs: dict[str, str] = {}
    for item in (item for text in texts or () for item in _items(text) if item.strip()):
        name, equals, value = (part.strip() for part in item.partition("="))
        if not (name and equals):
            raise SymgdError(f"{flag}: cannot read {item.strip()!r}. Write it as {example}.")
        if name in pairs:
            raise SymgdError(f"{flag}: {name} is given twice.")
        pairs[name] = value
    return pairs


def parse_values(texts: Iterable[str] | None, flag: str) -> dict[str, float]:
    pairs = parse_pairs(texts, flag, "a=1.5")
    return {name: parse_number(value, flag) for name, value in pairs.items()}


def parse_arrays(texts: Iterable[str] | None, flag: str) -> dict[str, Any]:
    """As `parse_values`, where a value may also be a list, a list of lists, or a file's path."""
    return {n: _array(v, flag) for n, v in parse_pairs(texts, flag, "a=1.5 or b=[1,2]").items()}


def _array(text: str, flag: str, depth: int = 0) -> Any:
    if not depth and re.search(r"\.[A-Za-z][A-Za-z0-9]{1,3}$", text) and not text.startswith("np."):
        return Path(text)
    if not (text.startswith("[") and text.endswith("]")) or depth > 1:
        return parse_number(text, flag)
    if ";" in text and not depth:  # MATLAB's rows, of which a column is a vector
        rows = [_array(f"[{row}]", flag, 1) for row in text[1:-1].split(";")]
        return [row[0] for row in rows] if all(len(row) == 1 for row in rows) else rows
    inside = text[1:-1].strip()
    items = _items(inside) if "," in inside else re.findall(r"\[[^][]*\]|\S+", inside)
    return [_array(item.strip(), flag, depth + 1) for item in items]


def parse_sizes(texts: Iterable[str] | None) -> int | dict[str, int] | None:
    """["100"] or ["k=2", "h=8"]."""
    texts = [*(texts or ())]
    named = len(texts) > 1 or "=" in "".join(texts)
    pairs = parse_pairs(texts, "--size", "k=2") if named else dict(zip([""], texts, strict=False))
    for value in (value for value in pairs.values() if not re.fullmatch(r"-?[0-9]{1,30}", value)):
        raise SymgdError(f"--size must be a whole number, not {value!r}.")
    sizes = {name: int(value) for name, value in pairs.items()}
    return sizes if named else sizes.get("")


def parse_matrices(texts: Iterable[str] | None) -> dict[str, str]:
    found = {}
    for text in texts or ():
        name, equals, columns = (part.strip() for part in text.partition("="))
        if not (equals and name.isidentifier()) or name in found:
            raise SymgdError(
                f"--matrix: cannot use {text!r}. Name each once, as in X=c0:c7 or X=a,b."
            )
        found[name] = columns
    return found


def parse_box(
    texts: Iterable[str] | None, flag: str = "--bounds", exact: bool = False
) -> dict[str, Any]:
    """Each name's low and high side, or None where it is open. `exact` sides stay as text."""
    box = {}
    for name, sides in parse_pairs(texts, flag, "x=0:1").items():
        if sides.count(":") != 1:
            example = f"{name.rstrip('<> ')}=0:1, and leave an open side empty"
            raise SymgdError(f"{flag}: cannot read {name}={sides}. Write it as {example}.")
        typed = [side.strip() or None for side in sides.split(":")]
        numbers = [side and parse_number(side, flag) for side in typed]
        box[name] = tuple(typed if exact else numbers)
    return box


def print_json(report: Mapping[str, Any]) -> None:
    """Strict JSON: arrays become lists, and a number that is not finite becomes null."""

    def plain(value: Any) -> Any:
        value = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(value, Mapping):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        return None if isinstance(value, float) and not math.isfinite(value) else value

    print(json.dumps(plain(report), allow_nan=False))
