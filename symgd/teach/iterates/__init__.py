"""Descent by hand: each method one step at a time, and the marking of a student's iterates."""

from typing import TYPE_CHECKING, Any

from symgd.errors import SymgdError

if TYPE_CHECKING:
    from symgd.teach.iterates.examiner import Examiner


def examine(formula: Any, **setting: Any) -> "Examiner":
    """What judges iterates. It takes `start`, and the keywords of `build` that choose a method."""
    from symgd.emit.options import flag
    from symgd.teach.iterates.examiner import Examiner
    from symgd.teach.iterates.question import Question

    given = {keyword: value for keyword, value in setting.items() if value is not None}
    for keyword in given.keys() & {"wrt", "ask", "at", "direction", "assume"}:
        raise SymgdError(
            f"{flag(keyword)} asks about a derivative, so it does not go with a method."
        )
    if "start" not in given:
        raise SymgdError("to mark iterates, give the point that they begin from with --start.")
    return Examiner(Question(formula, **given))
