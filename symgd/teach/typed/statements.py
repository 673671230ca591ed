"""What a typed answer says: lines of working, and which of them may be its result."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from symgd.errors import SymgdError
from symgd.read.names import word_set
from symgd.teach.working.notation import Label
from symgd.teach.working.setting import arguments

_RESULTS = word_set("m a ans answer result slope rate d dy df grad")  # names for the answer
_LONG_ENOUGH = r"[-−]?[0.]*[1-9](?:\.?\d){2,}"  # a number with three digits
UNDEFINED = "undefined"  # the text of a side that says that there is no derivative


class Side(NamedTuple):
    text: str
    line: int
    rounded: bool = False  # it gives the first digits of the side before it


@dataclass
class Statement:
    """A chain of things that are said to be equal."""

    sides: list[Side]
    label: Label | None = None  # what the first side names, if it is a function or a derivative
    defines: str = ""  # or the new name that it is
    condition: str = ""  # where it is said to hold
    aside: bool = False  # it is a reason, or part of a sentence
    rival: bool = False  # it is offered as well as the statement before it
    altered: str = ""  # a word beside it that changes its meaning
    at: tuple[str, ...] = ()  # the point at which it is said to hold

    @property
    def result(self) -> Side:
        """The last side, but for the digits of one that is exact."""
        sides = self.sides[self.is_named :] or self.sides
        last = max((k for k, side in enumerate(sides) if not side.rounded), default=len(sides) - 1)
        if re.search(r"\.\d{2}", sides[last].text):  # It is rounded itself.
            long = (side for side in sides[last:] if re.fullmatch(_LONG_ENOUGH, side.text))
            return next(long, sides[last])
        return sides[last]

    @property
    def is_named(self) -> bool:
        return bool(self.label or self.defines)

    @property
    def derivative(self) -> Label | None:
        return self.label if self.label and (self.label.by or self.label.kind) else None


@dataclass
class Sheet:
    statements: list[Statement] = field(default_factory=list)
    functions: tuple[str, ...] = ()  # what the question calls its own
    measured: bool = False  # a unit was passed over

    @property
    def definitions(self) -> dict[str, str]:
        """The student's own names, of which g may be one."""
        return {
            each.defines or "g": each.result.text
            for each in self.statements
            if (each.defines and not each.sides[0].text.endswith(f"({','.join(each.at)})"))
            or (each.label and each.label[:3] == ("g", (), "") and each.sides[1:])
        }

    def is_about_a_part(self, label: Label) -> bool:
        """As u' is, and the derivative of any name that the student has defined."""
        parts = {"u", "v", *(each.defines for each in self.statements if each.defines)}
        return label.name in parts and label.name not in self.functions

    def is_a_value(self, label: Label | None) -> bool:
        """As f(3) is: of the function itself, and not of a derivative."""
        own = label and not (label.by or label.kind) and label.name in (*self.functions, "y")
        return bool(label and own and arguments(label))

    @property
    def answers(self) -> list[Statement]:
        """Those that may be the result: not reasons, restatements or parts, if there are others."""
        whole = [each for each in self.statements if len(each.sides) > each.is_named]

        def rank(each: Statement) -> int:
            if each.derivative:
                return 2 * each.aside + self.is_about_a_part(each.derivative)
            if each.defines and each.at:  # as v(2) is
                return 2 * each.aside
            return 2 * each.aside + (each.is_named and each.defines.lower() not in _RESULTS)

        least = min(map(rank, whole), default=0)
        return [each for each in whole if rank(each) == least]

    @property
    def last(self) -> Statement:
        """The one that is marked."""
        if not (answers := self.answers):
            raise SymgdError("No formula was found in the answer.")
        return answers[-1]
