"""An answer as lines of plain text, without its markup or the layout of its LaTeX."""

import re

from symgd.teach.working.notation import flattened

_ARROWS = r"\\(?:Rightarrow|Longrightarrow|implies|therefore|rightarrow|to|iff)(?![A-Za-z])"
_ANGLED = r"<([^<>=\n]+[,;][^<>=\n]+)>"
_MISTYPED = {
    r"(?<![^\W\dx])In(?=[(|]|\d?x\b| ?[x\d] ?(?:[-+*/)\n]|$))": "ln",
    r"(?m)(?:^|(?<=[=:] )|(?<=[=:]))~(?= ?-?\d)": "≈",
    r"\b([fy])(\([2-9]\))(?=\([a-z]\) ?=)": r"\1^\2",
    r"(?m)^ ?\| ([^|\n]+) \| ?\n(?= ?(?:\| [^|\n]+ \|) ?$)": r"[\1]\n",  # rows between bars
    r"(?m)(?<=\]\n) ?\| ([^|\n]+) \| ?$": r"[\1]",
    r"[£€](?=\d)|。": "",
    r"^'(.+?)'?$": r"\1",
}
_EXPORTED = {  # what Canvas and Moodle make of an editor's equations, pictures and italics
    r"\[LaTeX: (.*?)\](?: ?\(\S*equation_images\S*\)|(?= *$))": r" \1 ",
    r"\[[^][]*\] \((?:https?:)?/\S+\)|\[[^][]*\.(?:png|jpe?g|gif|heic)\]": "[picture]",
    r"(?<![^\W\d])(?<![}\]])_([^\W_]{1,9})_": r"\1",
}
_LATEX = {
    r"\$+|(?<!\\)\\[()\]]|(?<!\\)\\\[(?![A-Z][a-z]+\])": " ",
    r"\\(?:displaystyle|boxed|q?quad\b)|(?<!\\)\\[,;:! ]|~(?!=)": " ",
    r"\\(?:begin|end)\{(?:align|aligned|split|equation|gather|eqnarray)\*?\}|&": " ",
    r"\\\\": "\n",
    r"(?:\\left)?\\langle|\\left<": "⟨",
    r"(?:\\right)?\\rangle|\\right>": "⟩",
    r"\\approx": "≈",
    r"\\neq?(?![a-z])": "≠",
    r"\\geq?(?:slant)?(?![a-z])": "≥",
    r"\\leq?(?:slant)?(?![a-z])": "≤",
    r"\\in(?![a-z])": "∈",
    r"\\([ij])math": r"\1",
    r"\\(?:hat|vec|mathbf|boldsymbol)\s*(?:\{([ijk])\}|([ijk])\b)": r" \1\2",
    r"\\(?:text|textrm|textbf|mbox)\{([^{}]*)\}|\\mathrm\{([^{}]*/[^{}]*)\}": r" \1\2 ",
    r"\{,\}": ",",
    r"\\(?:left|right)(?=[()\[\]])": "",
}


def lines_of(text: str) -> list[str]:
    if "<" in text or "&" in text:
        from symgd.teach.typed.editor import typed

        text = typed(text)
    text = re.sub(r"[ \t\xa0]+", " ", re.sub(r"\r\n?|_x000D_|\\n(?![a-z])", "\n", text))
    for mistyped, meant in (_EXPORTED | _MISTYPED).items():
        text = re.sub(mistyped, meant, text)
    if re.search(r"^ ?\* |\n ?\* .*=", text):  # a list, and no product that goes on
        text = re.sub(r"(?m)^ ?\* ", "", text)
    text = re.sub(r"(?<=[fgy])`{1,4}(?= ?[(=])", lambda found: "'" * len(found[0]), text)
    text = re.sub(r'(?m)(?<!\S)(\*\*|["“])(?=\S)(.+)(?:\1|”)(?=\.? ?$)', r"\2", text)
    text = re.sub(r"```\w*|`|(?m:^ ?[•▪>] )", "", flattened(text))
    if "\\" in text or "$" in text:
        text = re.sub(r"\\begin\{([pb]matrix|cases)\}(.*?)\\end\{\1\}", _grid, text, flags=re.S)
        for pattern, plain in _LATEX.items():
            text = re.sub(pattern, plain, text)
    text = re.sub(rf"(?m)((?:^|[=:*.]|\\cdot|[a-z]{{2}} ) ?){_ANGLED}", r"\1⟨\2⟩", text)
    text = re.sub(rf"(?m){_ANGLED}(?= ?(?:$|[*/]|\\cdot)| =)", r"⟨\1⟩", text)  # as in 2<x, y>
    text = re.sub(rf"{_ARROWS}|[⇒⟹→∴⇔]|(?<!<)[=-]=?>(?!\s*$)", " so ", text)
    text = re.sub("î|ĵ|k̂", lambda found: " " + {"î": "i", "ĵ": "j"}.get(found[0], "k"), text)
    return [line.strip() for line in text.split("\n") if line.strip()]


def _grid(found: re.Match[str]) -> str:
    rows = [row for row in found[2].replace("\n", " ").split("\\\\") if row.strip()]
    if found[1] == "cases":
        return "; ".join(row.replace("&", " for ") for row in rows)
    return f"[{'; '.join(row.replace('&', ',') for row in rows)}]"
