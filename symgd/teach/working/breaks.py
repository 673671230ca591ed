"""Breaking a long line of LaTeX before its plus and minus signs."""

import re
from bisect import bisect_right
from itertools import accumulate, pairwise, takewhile

WIDEST = 64  # in characters as they are seen

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.|\s+|.")
_UNSEEN = re.compile(r"\\(?:left|right|Big[lr]|math\w+|operatorname|text|,)|[\s^_]")
_WORD = re.compile(r"\\(?:(?:arc)?(?:sin|cos|tan|sec|csc|cot)h?|ln|log|min|max)(?![a-z])")


def visible(source: str) -> float:
    """About how wide it is when typeset. A fraction is as wide as its wider half."""
    widths: list[float] = [0]
    tops: dict[int, float | None] = {}  # at each depth, the numerator of a fraction that is open
    for token in _TOKEN.findall(source):
        depth = len(widths)
        if token == "{":
            widths.append(0)
        elif token == "}" and depth > 1:
            inner = widths.pop()
            if tops.get(depth - 1, 0) is None:
                tops[depth - 1] = inner
            else:
                widths[-1] += max(inner, tops.pop(depth - 1, 0) or 0)
        elif token == r"\frac":
            tops[depth] = None
        elif not _UNSEEN.fullmatch(token):
            widths[-1] += len(token) - 1 if _WORD.match(token) else 2 if token in "+-" else 1
    return widths[0]


def broken(source: str) -> list[str]:
    """Rows of at most WIDEST, where there are signs enough. Brackets may span them."""
    tokens = _TOKEN.findall(source)
    signs: dict[int, int] = {}  # the place of each, and how many brackets it is in
    pairs, opened, depth = [], [], 0
    for k, token in enumerate(tokens):
        if token == "{" or token.startswith(r"\begin"):
            depth += 1
        elif token == "}" or token.startswith(r"\end"):
            depth -= 1
        elif not depth and token == r"\left":
            opened.append(k)
        elif not depth and token == r"\right":
            pairs.append((left := opened.pop(), k))
            if k - left < 200 and visible("".join(tokens[left:k])) < WIDEST / 3:  # It stays whole.
                for place in range(left, k):
                    signs.pop(place, None)
        elif not depth and token in ("+", "-") and k and tokens[k - 1] == " ":
            signs[k] = len(opened)
    places = [0, *signs, len(tokens)]
    widths = (visible("".join(tokens[a:b])) for a, b in pairwise(places))
    reach = dict(zip(places, accumulate(widths, initial=0), strict=True))
    cuts = [0]
    while reach[len(tokens)] - reach[cuts[-1]] > WIDEST and cuts[-1] < places[-2]:
        later = places[bisect_right(places, cuts[-1]) : -1]
        fitting = list(takewhile(lambda k: reach[k] - reach[cuts[-1]] <= WIDEST, later))
        cuts.append(max(fitting or later[:1], key=lambda k: reach[k] - WIDEST / 4 * signs[k]))
    for left, right in pairs:
        if bisect_right(cuts, left) != bisect_right(cuts, right):  # These have to share a row.
            tokens[left], tokens[right] = r"\Bigl", r"\Bigr"
    return ["".join(tokens[a:b]).strip() for a, b in pairwise([*cuts, len(tokens)])]
