"""Which column of the data a name means."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from symgd.read.names import identifier, plain, unused
from symgd.read.source import Piece, Source, clip, listing
from symgd.read.vocabulary import needs_no_brackets


class Columns:
    def __init__(self, source: Source, headers: Iterable[str]) -> None:
        self.source = source
        given = list(headers)
        self.headers = [str(header) for header in given]
        self.used: dict[str, str] = {}  # a header: its name in the graph
        self._exact: dict[str, list[str]] = {}
        self._loose: dict[str, list[tuple[str, str]]] = {}
        for header, original in zip(self.headers, given, strict=True):
            self._exact.setdefault(plain(header).strip(), []).append(header)
            if alias := getattr(original, "alias", ""):  # x or y, in a table with no header
                self._loose[alias] = [(alias, header)]
            # Where a formula spells m/z out, its m is something else.
            whole = f"`{header}`" in source.text or identifier(header) in source.text
            without_unit = re.split(r"[(\[]| / " if whole else r"[(\[/]", header)[0]
            for label in {header, without_unit}:
                if any(c.isalpha() for c in label) and not needs_no_brackets(label):
                    name = identifier(label)
                    self._loose.setdefault(name.casefold(), []).append((name, header))

    def candidates(self, name: str) -> list[tuple[str, str]]:
        """The best matches for a name, each as the header's own spelling and the header."""
        if name in self._exact:
            return [(name, header) for header in self._exact[name]]
        loose = self._loose.get(name.casefold(), [])
        same = [match for match in loose if match[0] == name]
        return same if same or name == "pi" else loose

    def has(self, name: str) -> bool:
        """Whether a column is spelled just so, leaving its unit aside."""
        return any(spelled == name for spelled, _ in self.candidates(name))

    def header(self, token: Piece) -> str | None:
        """The header that a name or a quoted label means, if any."""
        name = token.value
        if token.kind == "quoted":
            matches = [(name, header) for header in self._exact.get(name.strip(), [])]
            if not matches:
                self.source.refuse(
                    f"no column has this header. {self.describe()}"
                    if self.headers
                    else "quotation marks name a column, but there is no data. Remove them.",
                    token,
                )
        else:
            matches = self.candidates(name)
        if not matches:
            return None
        headers = list(dict.fromkeys(header for _, header in matches))
        if len(headers) > 1:
            readings = [f"`{header}`" for header in headers[:5]]
            self.source.refuse(f"{name} matches several columns.", token, *readings)
        if self._exact[plain(headers[0]).strip()].count(headers[0]) > 1:
            self.source.refuse(f"two columns are headed {clip(headers[0])}. Rename one.", token)
        spelled = matches[0][0]
        if len(name) == 1 and spelled != name:
            self.source.refuse(
                f"{name} differs from the column {spelled} only in its case. "
                "If it is not that column, give it another name.",
                token,
                spelled,
            )
        return headers[0]

    def name(self, header: str, token: Piece, written: set[str], known: set[str]) -> str:
        """The column's name in the graph: as first typed, or made from its header."""
        if header not in self.used:
            name = token.value
            if token.kind == "quoted":
                name = identifier(header)
                taken = {t for t in written if [h for _, h in self.candidates(t)] != [header]}
                name = unused(name, taken, known, {"e"})
            self.used[header] = unused(name, set(self.used.values()))
        return self.used[header]

    def check_near(self, variables: Sequence[str]) -> None:
        """Point out an unknown whose name is nearly that of a column that is not used."""
        spare = {k: found[0][1] for k, found in self._loose.items() if found[0][1] not in self.used}
        for name in variables[:50] if spare else ():
            for near in get_close_matches(name.casefold(), [*spare][:400], 1, 0.7):
                guess = f"Did you mean the column `{clip(spare[near])}`?"
                self.source.hint(f"column {name}", f"{clip(name)} is an unknown here. {guess}")

    def describe(self) -> str:
        return f"The columns are: {listing(self.headers, 20)}."
