"""What a first look over the whole text tells of its names."""

from symgd.formula.greek import GREEK_NAMES
from symgd.read.columns import Columns
from symgd.read.source import Piece, Source
from symgd.read.vocabulary import needs_no_brackets


def is_short(name: str) -> bool:
    """Whether a name is one letter, perhaps Greek, perhaps numbered."""
    stem = name.rstrip("0123456789")
    return len(stem) == 1 or stem in GREEK_NAMES


def bound(line: list[Piece]) -> set[str]:
    """The indices that the sums in a line bind."""
    signs = [k for k, token in enumerate(line) if token.kind == "Σ" or token.value == "for"]
    after = (line[k + 1 : k + (4 if line[k].kind == "Σ" else 2)] for k in signs)
    return {name for near in after for name in [t.value for t in near if t.kind == "name"][:1]}


class Scope:
    """`known` names are declared, so they stay whole. If `settled`, there should be no others."""

    def __init__(
        self,
        source: Source,
        lines: list[list[Piece]],
        known: set[str],
        settled: bool,
        columns: Columns,
    ) -> None:
        self.source, self.settled, self.columns = source, settled, columns
        self.matrices: set[str] = set()
        self.indices: set[str] = set()
        self.written: set[str] = set()
        self.values: set[str] = set()  # names that stand somewhere with no ( after them
        for line in lines:
            for k, token in enumerate(line):
                if token.kind == "name":
                    after = line[k + 1].kind if k + 1 < len(line) else ""
                    self.written.add(token.value)
                    if after != "(":
                        self.values.add(token.value)
                if token.kind == "Σ" or token.value == "for":
                    self.indices |= bound(line[k : k + 4])
        self.known = known | self.indices
        self.taken = self.known | self.written

    def declares(self, name: str) -> bool:
        return name in self.known or name == "pi" or self.columns.has(name)

    def has_value(self, name: str) -> bool:
        """Whether a name is declared, or stands on its own somewhere."""
        alone = name in self.values and name != "e" and not needs_no_brackets(name)
        return alone or self.declares(name)
