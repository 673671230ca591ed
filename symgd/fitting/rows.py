"""The rows to fit: those that --where chooses, with their numbers and their labels."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from symgd.derive.stable import stabilise
from symgd.emit.code import straight
from symgd.emit.kept import linked
from symgd.emit.load import from_source
from symgd.errors import SymgdError
from symgd.fitting.equations import header_for, read_beside
from symgd.fitting.statements import NAME, unquoted
from symgd.formula.graph import COMPARISONS, Node, fold, node
from symgd.table import Data
from symgd.table.labels import Part, with_gaps

_COLUMN, _TEXT = rf"`[^`]*`|{NAME}", r"\"[^\"]*\"|'[^']*'|“[^”]*”"
_MATCH = re.compile(rf"({_COLUMN})\s*(==?|!=|≠)\s*({_TEXT})|({_TEXT})\s*(==?|!=|≠)\s*({_COLUMN})")
_AMONG = re.compile(rf"({_COLUMN})\s+(not\s+)?in\s*[(\[]((?:{_TEXT}|[^()\[\]\"'])*)[)\]]")


class Rows(NamedTuple):
    values: dict[str, Any]  # by header
    labels: dict[str, Any]
    numbers: Sequence[int]  # of the rows, as the user counts them
    dropped: int
    places: Any  # of the rows among all of the table's
    total: int
    name: str  # of the table

    def describe(self, at: int, columns: Mapping[str, str]) -> str:
        cells = ", ".join(f"{name} = {self.values[h][at]:g}" for name, h in columns.items())
        return f"{self.name}, row {self.numbers[at]} ({cells})"

    def placed(self, words: str, columns: Mapping[str, str], some: Sequence[int] = ()) -> str:
        """A module's refusal of these rows, or `some` of them, with the row as users count it."""
        if not (row := re.match(r"(.*) at index (\d+)\.", words)):
            return words
        where = self.describe(some[int(row[2])] if some else int(row[2]), columns)
        return f"{where}: {row[1]}. Mend that row, or leave it out."


class Condition(NamedTuple):
    text: str
    test: Node
    columns: Mapping[str, str]  # name in the graph: header
    matches: Mapping[str, tuple[str, str]]  # name in the graph: a header, and the label it must be


def one_header(name: Any, headers: Sequence[str], option: str) -> str:
    if len(found := header_for(str(name), headers)) != 1:
        raise SymgdError(f"{option}: {name!r} must be one of the columns: {', '.join(headers)}.")
    return found[0]


def read_rows(
    table: Data,
    numbers: Sequence[str],
    texts: Sequence[str],
    condition: Condition | None,
    drop_missing: bool,
) -> Rows:
    if not texts and not condition:
        read = table.columns(numbers, drop_missing)
        count = len(read.row_numbers)
        return Rows(read.values, {}, read.row_numbers, read.dropped, slice(None), count, table.name)
    asked = [*condition.columns.values()] if condition else []
    matched = [header for header, _ in condition.matches.values()] if condition else []
    values, labels, rows = with_gaps(table, [*numbers, *asked], [*texts, *matched], drop_missing)
    gaps = {header: np.where(column == "", np.nan, 0.0) for header, column in labels.items()}
    may = must = np.ones(len(rows), bool)
    if condition:
        may, must = _truth(condition, values, labels, len(rows))
        if not may.any():
            raise SymgdError(f"--where: no row of {table.name} has {condition.text}.")
    # A gap in a column of the condition matters only where it leaves that undecided.
    checked = {
        header: np.where(must, 0.0, (gaps | values)[header]) for header in (*asked, *matched)
    }
    checked |= {header: (gaps | values)[header] for header in (*texts, *numbers)}
    whole = np.isfinite([*checked.values()]).all(axis=0)
    read = Part(table, checked, rows, np.flatnonzero(must | may & ~whole)).columns(
        checked, drop_missing
    )
    kept = np.flatnonzero(must & whole)
    chosen = {header: labels[header][kept] for header in texts}
    found = {header: read.values[header] for header in numbers}
    return Rows(found, chosen, read.row_numbers, read.dropped, kept, len(rows), table.name)


def read_condition(text: str, headers: Sequence[str], names: Mapping[str, str]) -> Condition:
    """The reader compares only numbers, so each match of a label becomes a column of 0 and 1."""
    matches: dict[str, tuple[str, str]] = {}

    def numeric(found: re.Match[str]) -> str:
        column, sign, label = found.group(1, 2, 3) if found[1] else found.group(6, 5, 4)
        name = f"match{len(matches)}_of_where"
        matches[name] = one_header(column, headers, "--where"), label[1:-1].strip()
        return f"({name} == {int(sign[0] == '=')})"

    def spelled_out(found: re.Match[str]) -> str:
        options = re.findall(rf"{_TEXT}|[^,\s]+", found[3])
        return f"({found[2] or ''}({' or '.join(f'{found[1]} == {each}' for each in options)}))"

    plain = _MATCH.sub(numeric, _AMONG.sub(spelled_out, str(text)))
    for sign in [*re.finditer(r"(?<![<>=!~])=(?!=)", unquoted(plain))][::-1]:
        plain = f"{plain[: sign.start()]}={plain[sign.start() :]}"
    try:
        root, formula = read_beside(f"where({plain}, 1, 0)", [*headers, *matches], names)
    except SymgdError as error:
        cause = re.sub(r", match\d+_of_where|^Column \d+: ", "", str(error).splitlines()[0])
        raise SymgdError(
            f'--where: {cause}\nA condition is such as t >= 2 and batch == "A".'
        ) from None
    for name in formula.variables:
        known = f"The columns are: {', '.join(headers[:20])}."
        raise SymgdError(
            f'--where: {name} is no column. Write a label in quotes, as "{name}". {known}'
        )
    columns = {name: header for name, header in formula.columns.items() if header not in matches}
    return Condition(text, root.args[0], columns, matches)


def _truth(
    condition: Condition, values: Mapping[str, Any], labels: Mapping[str, Any], count: int
) -> tuple[Any, Any]:
    """The rows in which the condition may hold, whatever fills their gaps, and in which it must."""
    columns = {name: values[header] for name, header in condition.columns.items()}
    for name, (header, label) in condition.matches.items():
        if label and label not in labels[header]:
            some = ", ".join([*dict.fromkeys(filter(None, labels[header]))][:12])
            raise SymgdError(f"--where: no row has {label!r} as its {header}. Labels are {some}.")
        columns[name] = np.where(
            (labels[header] == "") & bool(label), np.nan, labels[header] == label
        )

    def truth(each: Node, below: list[Any]) -> Any:
        if each.op in COMPARISONS:
            a, b = (np.broadcast_to(side, count) for side in _evaluated(each.args, columns))
            holds, unknown = getattr(a, f"__{each.op}__")(b), np.isnan(a) | np.isnan(b)
            return holds | unknown, holds & ~unknown
        if each.op in ("and", "or"):
            return getattr(np, f"logical_{each.op}")(*below)
        return ~np.array(below[0])[::-1] if each.op == "not" else None

    may, must = fold([condition.test], truth)[condition.test]
    return may, must


def _evaluated(roots: Sequence[Node], columns: Mapping[str, Any]) -> Any:
    names = {node("param", value=name): f"column{k}" for k, name in enumerate(columns)}
    code = straight([*map(stabilise, roots)], names)
    helpers = linked("helpers", tuple(sorted(code.calls)), ())["definitions"]
    lines = ["import math", "import numpy as np", *(text for _, _, text, _ in helpers)]
    lines.append(f"def sides({', '.join(names.values())}):")
    lines += [f"    {line}" for line in (*code.lines, f"return {', '.join(code.results)}")]
    with np.errstate(all="ignore"):
        return from_source("\n".join(lines)).sides(*columns.values())
