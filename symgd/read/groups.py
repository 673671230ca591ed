"""In a model, a[batch] is one parameter that has a value for each label of a column.

It is no array there, so n is no length, and a2 is a parameter of its own.
"""

import re

from symgd.read import ambiguity, subscripts
from symgd.read.arrays import Value
from symgd.read.columns import Columns
from symgd.read.lower import Lowering
from symgd.read.source import Piece, clip
from symgd.read.vectors import inner


class Groups:
    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.headers: dict[str, str] = {}  # for each such parameter, that of its labels

    def item(self, lowering: Lowering, piece: Piece) -> Value:
        """The meaning of a name with a subscript."""
        source, name, places = lowering.source, piece.value.value, [*map(inner, piece.args)]
        if name in lowering.shapes or all(map(ambiguity.is_whole, places)):
            return subscripts.item(lowering, piece)
        if [place.kind for place in places] != ["column"]:
            typed = clip(", ".join(map(source.quote, places)))
            cause = f"in {clip(name)}[{typed}], {typed} must be one of the columns."
            source.refuse(f"{cause} {self.columns.describe()}", places[0])
        bracket = source.text[piece.value.end : piece.end].strip()
        if re.search(rf"(?:\A|[-+*/^(=,])\s*{re.escape(bracket)}", source.text):
            cause = f"{bracket} may be a factor, as a concentration is, or pick by its labels."
            source.refuse(cause, piece, f"{source.quote(piece.value)}*{bracket}")
        header = next(h for h, used in self.columns.used.items() if used == places[0].value)
        if self.headers.setdefault(name, header) != header:
            source.refuse(f"{name} has a value for the labels of two columns. Rename one.", piece)
        return lowering.named(piece, name)

    def check_apart(self, piece: Piece) -> None:
        if piece.kind == "name" and (name := piece.value) in self.headers:
            both = f"{name} and {name}[{self.headers[name]}]"
            self.columns.source.refuse(f"{both} would be different parameters. Rename one.", piece)
