"""A run of letters, as the names that it is made of."""

from functools import lru_cache

from symgd.formula.greek import GREEK, GREEK_NAMES
from symgd.read.vocabulary import needs_no_brackets

_ABROAD = {"tg": "tan", "ctg": "cot", "cotg": "cot", "sen": "sin", "arcsen": "asin"}
_LONGEST = 40


@lru_cache(4096)
def names_of(run: str, letters: tuple[str, ...]) -> tuple[str, ...]:
    """The fewest known names that spell it, in their own letter case. None may do."""
    spelt = {name.lower(): name for name in ("e", "pi", *letters)}
    if run in letters or (run in GREEK_NAMES and run.lower() not in spelt):
        return (run,)
    if len(run) > _LONGEST:
        return ()
    best: list[tuple[str, ...] | None] = [()]
    for end in range(1, len(run) + 1):
        options = []
        for start, before in enumerate(best):
            word = run[start:end]
            if word in letters or word in GREEK:
                name = word
            else:
                word = word.lower()
                name = spelt.get(word) or _ABROAD.get(word) or word * needs_no_brackets(word)
            if name and before is not None:
                options.append((*before, name))
        best.append(min(options, key=len, default=None))
    return best[-1] or ()
