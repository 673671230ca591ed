"""Telling the words of a line from its mathematics."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from symgd.read.names import word_set
from symgd.teach.typed.runs import names_of
from symgd.teach.working.brackets import depths, outside

CONSEQUENCES = word_set("so therefore thus hence then finally answer result")
_COMMON = CONSEQUENCES | word_set(
    """a i an the is are was be it it's its this that we my our you get got gets gives give giving
    have has find found obtain becomes become which of to for if when where at by with using use
    used from on in as and or but because since let all any rule rules chain product quotient power
    sum derivative derivatives differentiate differentiating gradient slope solution ans final
    think guess maybe probably perhaps believe hope sure not no don't isn't know idea simplify
    simplified simplifies simplifying factor factored expand expanded apply applying substitute
    substituting implicit implicitly otherwise else equivalently alternatively also now first next
    step value right correct wrong should would will here there respect thanks done qed ie
    undefined dne does doesn't exist real constant except everywhere valid provided approximately
    actually wait possibly none marks see page question about ok okay sorry please
    tangent normal""",
)
_SPOKEN = {
    r"plus": "+",
    r"minus|negative": "-",
    r"times|multiplied by": "*",
    r"one over": "1/",
    r"divided by|over": "/",
    r"(?:raised )?to the power(?: of)?": "^",
    r"(?<=[fy] )double prime(?: of [a-z])?": "''",
    r"(?<=[fy] )prime(?: of [a-z])?": "'",
    r"in(?= [(\[]-?[\d.π]| R\b)": "∈",
    r"squared": "^2",
    r"cubed": "^3",
    r"(?:is )?equal to|equals": "=",
    r"zero": "0",
    r"i\.e\.?": "so",
    r"w\.r\.t\.?|wrt": "with respect to",
}
_SPEECH = re.compile("|".join(rf"(?<![\w\\])({said})(?![\w(])" for said in _SPOKEN), re.I)
_WORD = (
    r"(?<![\w\\^'|])(?<!np\.)[^\W\d_²³¹⁰-⁹]++(?:'(?:s|t|m|ve|d|ll|re)\b)?+(?![\w(^'\[{|]|\.[a-z])"
)
_BETWEEN = re.compile(r"[\s,:.!?-]*")
_RELATION = r"[<>≤≥≠∈]|!=|=/="
_PUNCTUATION = " ,:!?."


class Island(NamedTuple):
    """A stretch of mathematics, with the words before and after it in lower case."""

    before: tuple[str, ...]
    text: str
    after: tuple[str, ...]


def islands(line: str, letters: tuple[str, ...]) -> list[Island]:
    line = re.sub(r"^[nN]/[aA]$", "", line) if "n" not in letters else line
    line = re.sub(r"#.*|[:;]-?[)D]\s*$|[✓✔□∎]", "", line)
    line = re.sub(r" -+ (?=(?:by|using|chain|product|quotient|power|this|see|I) )", ", ", line)
    line = _SPEECH.sub(lambda found: list(_SPOKEN.values())[(found.lastindex or 1) - 1], line)
    line = _without_asides(line, letters)
    found: list[Island] = []
    words: tuple[str, ...] = ()
    start = 0
    for run in [*_runs(line, letters), []]:
        text = _trimmed(line[start : run[0].start() if run else None])
        said = tuple(word[0].lower() for word in run)
        if re.search(r"\w", text):
            found.append(Island(words, text, said))
            words = ()
        words, start = words + said, run[-1].end() if run else 0
    return found


def _trimmed(text: str) -> str:
    """A leading point may be a decimal's, and the ! after a whole number a factorial's."""
    text = re.sub(r"^(?:[\s,:!?]|\.(?!\d))+", "", text)
    bare = text.rstrip(_PUNCTUATION)
    return bare + "!" * bool(re.search(r"(?<![\d.,^])\d+!(?!!)[ ,:!?.]*$", text))


def is_condition(text: str) -> bool:
    return any(outside(text, _RELATION)) and not re.search(r"\belse\b", text)


def _without_asides(line: str, letters: tuple[str, ...]) -> str:
    """(product rule) is dropped, (x > 0) loses its brackets, and a remark goes to the end."""
    depth = depths(line)
    for opening in reversed(list(outside(line, r"(?<![^\s.,])[(\[]"))):
        start = opening.start()
        end = next((k for k in range(start + 1, len(depth)) if depth[k] <= 0), 0)
        inside = line[start + 1 : end - 1]
        if not end or re.search(r"where\s*$", line[:start]):
            continue
        if re.match(r"\s*(?:or\b|so\b|=)", inside):
            kept = f" {inside} "
        elif any(_runs(inside, letters)):
            kept, alone = " ", not line[:start].strip() and not line[end:].strip()
            line += f" {'' if alone else 'because'} {inside}" if islands(inside, letters) else ""
        elif start and (is_condition(inside) or any(outside(inside, "="))):
            kept = f" where {inside} "
        else:
            continue
        line = line[:start] + kept + line[end:]
    return line


def _runs(line: str, letters: tuple[str, ...]) -> Iterator[list[re.Match[str]]]:
    """Words that stand together, and are plainly not products of letters."""
    coded = bool(re.search(r"\bif\b.*\belse\b", line))
    runs: list[list[re.Match[str]]] = []
    for word in outside(line, _WORD):
        lower = word[0].lower()
        partial = len(lower) < 5 and set(word[0][1:]) <= set(letters)  # as fx is, or one letter
        spelt = partial or names_of(word[0], letters)
        if (spelt and lower not in _COMMON) or (coded and lower in ("if", "else", "and", "or")):
            continue
        if runs and _BETWEEN.fullmatch(line, runs[-1][-1].end(), word.start()):
            runs[-1].append(word)
        else:
            runs.append([word])
    for run in runs:
        while run and _is_factor(run[0], line, letters, leads=True):
            del run[0]
        while run and _is_factor(run[-1], line, letters, leads=False):
            del run[-1]
        sure = [w[0].lower() for w in run if len(w[0]) > 1 and not _is_spelt(w[0], letters)]
        titled = sure and line[run[-1].end() :].lstrip()[:1] == ":"
        if titled or _COMMON.intersection(sure) or sum(len(word) > 2 for word in sure) > 1:
            yield run


def _is_spelt(word: str, letters: tuple[str, ...]) -> bool:
    """Could it be a product? "since" is no sinc(e)."""
    return bool(names_of(word, letters)) and not (len(word) > 4 and word.lower() in _COMMON)


def _is_factor(word: re.Match[str], line: str, letters: tuple[str, ...], leads: bool) -> bool:
    """Does a word at the end of a run belong to the mathematics beside it?"""
    beside = line[: word.start()].rstrip()[-1:] if leads else line[word.end() :].lstrip()[:1]
    spelt = _is_spelt(word[0], letters)
    if word[0] in letters and (beside or not leads):
        return True
    if beside and beside in "+*/^" + "-" * (leads or spelt) + "=" * (leads and spelt):
        return spelt or word[0].lower() not in _COMMON or len(word[0]) == 1
    if len(word[0]) == 1:
        return bool(beside) and (word[0] != "I" or not leads)
    return spelt and not leads and not beside
