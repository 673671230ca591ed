"""The HTML of a rich text editor, as it would be typed."""

import html
import re
from html.parser import HTMLParser

from symgd.teach.typed import mathml

_BLOCKS = "p div br li ul ol tr table tbody pre blockquote h1 h2 h3 h4 h5 h6".split()  # noqa: SIM905
_HIDDEN = ("s", "del", "strike", "script", "style")
_INLINE = ("span", "b", "i", "u", "em", "strong", "font", "code", "sup", "sub", "img", "td", "a")
_TAG = re.compile(
    rf"</?(?:{'|'.join((*_BLOCKS, *_HIDDEN, *_INLINE))})(?:\s+[\w-]+\s*=[^<>]*)?\s*/?>", re.I
)


def typed(text: str) -> str:
    text = re.sub(r"(?s)<!--.*?-->|</?o:p>", "", text)
    text = re.sub(r"(?s)<math\b.*?</math>", lambda found: mathml.typed(found[0]), text)
    if _TAG.search(text):
        return _Editor.read(text)
    return re.sub(r"&#?\w+;", lambda found: html.unescape(found[0]), text)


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
        written = re.sub(r"[\x01\x02]\s*\x03|\x03\x02", "", "".join(editor.pieces))
        written = re.sub(
            r"\x02\s*(\d+|-1)\s*\x03", lambda f: f[1].translate(mathml.RAISED), written
        )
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
