"""A table of texts and numbers, laid out for a terminal, a page or LaTeX."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from symgd.formula.latex import numeral
from symgd.wording import in_columns, number

Cell = str | int | float | Fraction | None


@dataclass
class Sheet:
    columns: list[str]
    rows: list[list[Cell]]
    note: str = ""
    typeset: list[str] = field(default_factory=list)  # the columns in LaTeX's maths
    exact: bool = False  # then a float is marked as approximate

    def cells(self) -> list[list[str]]:
        return [[self._written(cell) for cell in row] for row in self.rows]

    def _written(self, cell: Cell) -> str:
        if isinstance(cell, float):
            return "≈" * self.exact + number(cell)
        return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else str(cell)

    def _wordy(self) -> list[bool]:
        """Which columns hold words, and so are set to the left."""
        return [any(isinstance(c, str) for c in column) for column in zip(*self.rows, strict=True)]

    def plain(self) -> dict[str, object]:
        """For JSON, where a fraction is text such as "9/100"."""
        rows = [[str(c) if isinstance(c, Fraction) else c for c in row] for row in self.rows]
        return {"columns": self.columns, "rows": rows}

    def text(self) -> str:
        cells = self.cells()
        rule = ["-" * max(map(len, column)) for column in zip(self.columns, *cells, strict=True)]
        sides = "".join("<" if wordy else ">" for wordy in self._wordy())
        lines = in_columns([self.columns, rule, *cells], sides, gap=2)
        return "\n".join(filter(None, [*lines, self.note]))

    def html(self) -> str:
        sides = ["left" if wordy else "right" for wordy in self._wordy()]

        def line(row: Sequence[str], tag: str = "td") -> str:
            cells = (
                f'<{tag} style="text-align: {side}">{html.escape(cell)}</{tag}>'
                for side, cell in zip(sides, row, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>"

        head, body = line(self.columns, "th"), "\n".join(map(line, self.cells()))
        return f"<table>\n<thead>{head}</thead>\n<tbody>\n{body}\n</tbody>\n</table>"

    def latex(self) -> str:
        """A tabular that needs no package."""
        head = [f"${each}$" for each in self.typeset] or self.columns
        rows = [head, *([self._typeset(cell) for cell in row] for row in self.rows)]
        fractional = any(isinstance(c, Fraction) and c % 1 for row in self.rows for c in row)
        lines = [" & ".join(row) + r" \\" + "[3pt]" * fractional for row in rows]
        sides = "".join("l" if wordy else "r" for wordy in self._wordy())
        return "\n".join(
            [
                rf"\begin{{tabular}}{{{sides}}}",
                *(r"\hline", lines[0], r"\hline", *lines[1:], r"\hline"),
                r"\end{tabular}",
                *(f"% {line}" for line in self.note.splitlines()),
            ]
        )

    def _typeset(self, cell: Cell) -> str:
        written = self._written(cell)
        if cell is None or isinstance(cell, str) or "undefined" in written:
            return written.replace("µ", r"$\mu$").replace("≈", "")
        shown = numeral(written).replace(",", r"\,").replace("inf", r"\infty")
        return "$" + shown.replace("≈", r"\approx ") + "$"
