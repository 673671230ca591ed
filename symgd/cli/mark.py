"""`symgd mark`."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from symgd.cli.check import StrictFlag
from symgd.cli.common import ForceFlag, HintFlag, JsonFlag, SheetOption, print_json
from symgd.cli.showing import wrote
from symgd.wording import counted

T = TypeVar("T")

_MOST_QUESTIONS, _MOST_TO_REVIEW = 30, 6  # on the screen


def mark(
    answers: Annotated[
        Path,
        typer.Argument(
            metavar="ANSWERS.csv",
            help="A platform's export, with --key; or rows with the columns formula and answer.",
        ),
    ],
    key: Annotated[
        Path | None,
        typer.Option(
            metavar="KEY.csv",
            help="With the columns question, formula and optionally ask, wrt, at, assume, points.",
        ),
    ] = None,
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
    strict: StrictFlag = False,
    force: ForceFlag = False,
    json: JsonFlag = False,
) -> None:
    """Check a whole class's derivatives, and add verdicts, feedback and points to each row.

    Example:  symgd mark export.csv --key key.csv
    """
    from symgd.teach.marking.class_file import ClassFile
    from symgd.teach.marking.export import Export
    from symgd.teach.marking.mark import mark_answer
    from symgd.teach.marking.saving import check_place, save
    from symgd.teach.marking.workers import marked

    file = Export(answers, key, sheet) if key else ClassFile(answers, sheet)
    output = output or answers.with_name(f"{answers.stem}-marks.csv")
    check = partial(check_place, output, [answers, key or answers], force)
    check()
    tasks = file.tasks()
    marker = partial(mark_answer, hint=hint, strict=strict)
    marks = dict(_with_progress(marked(tasks, marker), len(tasks)))
    check()
    save(output, file.table, file.columns(marks), file.formulas)
    report = file.report(marks)
    counts = {
        word: sum(q[word] for q in report["questions"]) for word in ("answers", *file.verdicts)
    }
    if json:
        print_json({"path": str(output), **counts, **report, "left_out": file.table.left_out})
        return
    for part in file.table.left_out:
        print(f"Left out {part}\n")
    if others := report.get("not_students"):
        rows = ", ".join(f"row {each['row']} ({each['label']})" for each in others)
        print(f"Not marked, as no student's: {_printable(rows, 200)}\n")
    _show_questions(report["questions"], file.verdicts)
    said = ", ".join(f"{counts[word]} {word}" for word in file.verdicts if counts[word])
    print(f"\nIn all, {counted(counts['answers'], 'answer')}{': ' * bool(said)}{said}.")
    if totals := report.get("totals"):
        mean = sum(totals) / len(totals)
        students = counted(len(totals), "student")
        print(f"{students}, with a mean of {mean:.1f} out of {report['out_of']}.")
    _show_review(report["review"])
    wrote(output, json)


def _show_questions(questions: list[dict[str, Any]], verdicts: Sequence[str]) -> None:
    """A line each."""
    shown = questions[:_MOST_QUESTIONS]
    words = [word for word in verdicts if word == "correct" or any(q[word] for q in shown)]
    names = [_printable(_name(question), 28) for question in shown]
    width = max(map(len, ["Question", *names]))
    print(
        "Question".ljust(width),
        *(word.capitalize() for word in words),
        "Commonest mistakes",
        sep="  ",
    )
    for name, question in zip(names, shown, strict=True):
        common = ", ".join([f"{name} ({n})" for name, n in question["mistakes"].items()][:2])
        counts = (str(question[word]).rjust(len(word)) for word in words)
        last = _printable(question.get("problem") or common, 100)
        print("  ".join([name.ljust(width), *counts, last]).rstrip())
    if len(questions) > len(shown):
        print(f"... and {len(questions) - len(shown):,} more, which --json lists")


def _name(question: dict[str, Any]) -> str:
    asked = question["ask"] or (question["wrt"] and f"by {question['wrt']}")
    return str(
        question.get("question")
        or (question["formula"] or "(no formula)") + f", {asked}" * bool(asked)
    )


def _show_review(review: list[dict[str, Any]]) -> None:
    if review:
        print(f"\nFor you to mark, {counted(len(review), 'answer')}:")
        for each in review[:_MOST_TO_REVIEW]:
            place = f"row {each['row']}, {_printable(each['question'], 24)}"
            print(f"  {place}: {_printable(each['answer'], 36)}  ({each['verdict']})")
        if len(review) > _MOST_TO_REVIEW:
            print(f"  ... and {len(review) - _MOST_TO_REVIEW:,} more, which the marks show")
    print()


def _printable(cell: str, most: int) -> str:
    cell = cell if len(cell) <= most else cell[: most - 3] + "..."
    return "".join(c if c.isprintable() else " " for c in cell)


def _with_progress(items: Iterable[T], total: int) -> Iterator[T]:
    """One line that is rewritten in a terminal, and a line every few seconds in a log."""
    live, shown = sys.stderr.isatty(), time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() > shown + (0.2 if live else 2):
            print(f"Marked {done} of {total}", end="\r" if live else "\n", file=sys.stderr)
            shown = time.monotonic()
    if live:
        print(" " * 40, end="\r", file=sys.stderr)
