"""`symgd mark`."""

import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from symgd.cli.common import ForceFlag, HintFlag, JsonFlag, SheetOption, print_json
from symgd.cli.showing import wrote
from symgd.wording import counted

T = TypeVar("T")


def mark(
    answers: Annotated[
        Path,
        typer.Argument(
            metavar="ANSWERS.csv", help="With the columns formula, answer and optionally wrt."
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE.csv",
            help="By default ANSWERS-marks.csv, beside the input.",
        ),
    ] = None,
    sheet: SheetOption = None,
    hint: HintFlag = False,
    force: ForceFlag = False,
    json: JsonFlag = False,
) -> None:
    """Check a whole class's derivatives, and add verdict, mistake and feedback to each row.

    Example:  symgd mark class.csv -o marks.csv
    """
    from symgd.teach.marking.class_file import ClassFile
    from symgd.teach.marking.mark import VERDICTS

    file = ClassFile(answers, sheet)
    output = output or answers.with_name(f"{answers.stem}-marks.csv")
    file.check_output(output, force)
    marks = list(_with_progress(file.marks(hint), len(file.table.rows)))
    file.save(output, marks, force)
    questions = file.summary(marks)
    totals = {key: sum(q[key] for q in questions) for key in ("answers", *VERDICTS)}
    if json:
        report = {"path": str(output), **totals, "questions": questions}
        print_json(report | {"left_out": file.table.left_out})
        return
    for part in file.table.left_out:
        print(f"Left out {part}\n")
    for question in questions:
        by = f"  (with respect to {question['wrt'][:40]})" if question["wrt"] else ""
        print(_printable((question["formula"][:100] or "(no formula)") + by))
        print(f"  {_counts(question, VERDICTS)}")
        if common := [f"{name} ({n})" for name, n in question["mistakes"].items()][:3]:
            print(f"  Commonest mistakes: {', '.join(common)}")
        if question["problem"]:
            print(f"  {_printable(question['problem'])}")
        print()
    print(f"In all, {_counts(totals, VERDICTS)}.")
    wrote(output, json)


def _counts(tally: dict[str, Any], words: Iterable[str]) -> str:
    counts = ", ".join(f"{tally[word]} {word}" for word in words if tally[word])
    return counted(tally["answers"], "answer") + f": {counts}" * bool(counts)


def _printable(cell: str) -> str:
    return "".join(c if c.isprintable() else " " for c in cell)


def _with_progress(items: Iterable[T], total: int) -> Iterator[T]:
    """A bar in a terminal, and a line every few seconds in a log."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        yield from track(items, "Marking", total, console=Console(stderr=True), transient=True)
        return
    shown = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if done % 250 == 0 or time.monotonic() > shown + 2:
            print(f"Marked {done} of {total}", file=sys.stderr)
            shown = time.monotonic()
