"""An editor's HTML, and the layout of LaTeX, as lines of plain text."""

import html
import re
from html.parser import HTMLParser

from symgd.teach.working.notation import flattened

_BLOCKS = "p div br li ul ol tr table tbody pre blockquote h1 h2 h3 h4 h5 h6".split()  # noqa: SIM905
_HIDDEN = ("s", "del", "strike", "script", "style")
_INLINE = ("span", "b", "i", "u", "em", "strong", "font", "code", "sup", "sub", "img", "td", "a")
_TAG = re.compile(
    rf"</?(?:{'|'.join((*_BLOCKS, *_HIDDEN, *_INLINE))})(?:\s+[\w-]+\s*=[^<>]*)?\s*/?>", re.I
)
_ARROWS = r"\\(?:Rightarrow|Longrightarrow|implies|therefore|rightarrow|to|iff)(?![A-Za-z])"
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
    r"\\(?:text|textrm|textbf|mbox)\{([^{}]*)\}": r" \1 ",
    r"\{,\}": ",",
    r"\\(?:left|right)(?=[()\[\]])": "",
}


def lines_of(text: str) -> list[str]:
    if "<" in text and _TAG.search(text):
        text = _Editor.read(text)
    elif "&" in text:
        text = re.sub(r"&#?\w+;", lambda found: html.unescape(found[0]), text)
    text = re.sub(r"[ \t\xa0]+", " ", re.sub(r"\r\n?|_x000D_", "\n", text))
    text = re.sub(r"(?<=[fgy])`{1,4}(?= ?[(=])", lambda found: "'" * len(found[0]), text)
    text = re.sub(r'(?m)(?<!\S)(\*\*|["“])(?=\S)(.+)(?:\1|”)(?=\.? ?$)', r"\2", text)
    text = re.sub(r"```\w*|`|(?m:^ ?[•▪>] )", "", flattened(text))
    if "\\" in text or "$" in text:
        text = re.sub(r"\\begin\{([pb]matrix|cases)\}(.*?)\\end\{\1\}", _grid, text, flags=re.S)
        for pattern, plain in _LATEX.items():
            text = re.sub(pattern, plain, text)
    text = re.sub(r"(?m)((?:^|[=:]|[a-z]{2} ) ?)<([^<>=\n]+[,;][^<>=\n]+)>", r"\1⟨\2⟩", text)
    text = re.sub(rf"{_ARROWS}|[⇒⟹→∴⇔]|(?<!<)[=-]=?>(?!\s*$)", " so ", text)
    text = re.sub("î|ĵ|k̂", lambda found: " " + {"î": "i", "ĵ": "j"}.get(found[0], "k"), text)
    return [line.strip() for line in text.split("\n") if line.strip()]


def _grid(found: re.Match[str]) -> str:
    rows = [row for row in found[2].replace("\n", " ").split("\\\\") if row.strip()]
    if found[1] == "cases":
        return "; ".join(row.replace("&", " for ") for row in rows)
    return f"[{'; '.join(row.replace('&', ',') for row in rows)}]"


class _Editor(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.hidden = 0

    @classmethod
    def read(cls, text: str) -> str:
        """A < that starts no tag, as in x<a, is kept."""
        editor = cls()
        editor.feed(re.sub(f"({_TAG.pattern})|<", lambda f: f[1] or "&lt;", text, flags=re.I))
        editor.close()
        written = re.sub(r"\x02\s*\x03|\x01\s*\x03", "", "".join(editor.pieces))
        written = re.sub(r"\x02([^\x03]*)\x03(\x02)", r"\2\1", written)  # one power in two tags
        written = re.sub(r"\x02\s*(\d+|-1)\s*\x03", lambda f: f[1].translate(_RAISED), written)
        written = re.sub(r"\x01\s*(\w+)\s*\x03", r"_\1 ", written)
        return written.replace("\x02", "^(").replace("\x01", "_(").replace("\x03", ")")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.hidden += tag in _HIDDEN
        if tag == "img":  # An equation editor leaves its LaTeX beside the picture.
            self.handle_data(f" {dict(attrs).get('data-equation-content') or '[picture]'} ")
        self.handle_data({"sup": "\x02", "sub": "\x01"}.get(tag, "\n" * (tag in _BLOCKS)))

    def handle_endtag(self, tag: str) -> None:
        self.handle_data("\x03" if tag in ("sup", "sub") else "\n" * (tag in _BLOCKS))
        self.hidden -= tag in _HIDDEN and self.hidden > 0

    def handle_data(self, data: str) -> None:
        if not self.hidden:
            self.pieces.append(data)


_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
