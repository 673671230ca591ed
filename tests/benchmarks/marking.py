"""Marking 1,000 distinct answers, diagnosis included, beside sympy's `simplify`.

symgd's time covers reading the file, the verdicts, the mistakes and writing the marks.
sympy's covers only `simplify(derivative - answer) == 0`, on expressions that are ready.
On a few answers it would exhaust memory, so each is cut off after a second, and counted as that.
Each side runs in a fresh process, is timed in CPU seconds, and leaves its imports out.
Then the command itself marks an export of 1,000 students by ten questions of several kinds.
"""

import csv
import json
import multiprocessing
import operator
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import sympy
from sympy.simplify.fu import TR8

ANSWERS = 1000
PATIENCE = 1.0  # seconds
# a, b and c stand for small whole numbers.
QUESTIONS = """
a*x**3 - b*x**2 + c*x
(a*x + b)**c
(x + a)**3*(x - b)**2
sin(a*x**2 + b)
x**a*exp(b*x)
x**a*log(b*x)
sin(a*x)*cos(b*x)
(a*x + b)/(x**2 + c)
sqrt(a*x**2 + b)
log(x**2 + a*x + b + 30)
exp(-a*x**2)*cos(b*x)
a/(b + exp(-c*x))
atan(a*x)/b
tan(a*x + b)
cos(a*x)**b
x/sqrt(a + x**2)
a**x*x**b
sin(a*x)/(b + cos(a*x))
a*x**2*y + b*y**3 + sin(x*y)
(a - x)**2 + b*(y - x**2)**2
log(exp(a*x) + exp(b*y))
exp(-(x - a)**2/(b*y**2))
sqrt(a*x**2 + b*y**2)
asin(x/a)*b
x*log(a*x**2 + b)
""".strip().splitlines()
x = sympy.Symbol("x")
# As it comes, multiplied out, factored, over one denominator, and with products of waves as sums.
SPELLINGS = (lambda e: e, sympy.expand, sympy.factor_terms, sympy.together, TR8)


def answers_like(right, draw):
    """Right answers in several forms, and wrong ones, about half each."""
    parts = [part for part in sympy.preorder_traversal(right) if not part.is_Symbol]
    while True:
        if draw.random() < 0.5:
            yield draw.choice(SPELLINGS)(right), True
            continue
        part = draw.choice(parts)
        slip = draw.choice([-part, part + 1, part * draw.randint(2, 9), part * x, sympy.S.One])
        wrong = right.xreplace({part: slip})
        point = {
            s: sympy.Rational(3 + 2 * (s != x), 7) for s in wrong.free_symbols | right.free_symbols
        }
        gap = (wrong - right).subs(point).n()
        if gap.is_finite and abs(gap) > 1e-9 and not wrong.has(sympy.I):
            yield draw.choice(SPELLINGS)(wrong), False


def make_class(each):
    """Rows of formula, answer and whether it is right, with `each` answers to a question."""
    draw, rows = random.Random(5), {}
    while len(rows) < ANSWERS:
        numbers = {sympy.Symbol(letter): draw.randint(2, 7) for letter in "abc"}
        formula = sympy.sympify(draw.choice(QUESTIONS)).subs(numbers)
        goal = min(len(rows) + each, ANSWERS)
        for _, (answer, right) in zip(
            range(5 * each), answers_like(formula.diff(x), draw), strict=False
        ):
            if len(rows) < goal:
                rows.setdefault((str(formula), str(answer).replace("E", "exp(1)")), right)
    return [(*key, right) for key, right in rows.items()]


def with_symgd(rows):
    from symgd.teach.marking.class_file import ClassFile
    from symgd.teach.marking.mark import mark_answer
    from symgd.teach.marking.saving import save

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "class.csv")
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(
                [("formula", "answer", "wrt"), *((*r[:2], "x") for r in rows)]
            )
        start = time.process_time()
        answers = ClassFile(path)
        found = {task: mark_answer(task) for task in answers.tasks()}
        _, *marks = columns = answers.columns(found)
        save(Path(folder, "marks.csv"), answers.table, columns, answers.formulas)
        seconds = time.process_time() - start
    return seconds, [{"correct": True, "wrong": False}.get(mark.verdict) for mark in marks]


def with_simplify(rows):
    pairs = [(sympy.sympify(formula).diff(x), sympy.sympify(answer)) for formula, answer, _ in rows]
    sympy.simplify(sympy.sin(x) / x + 1)
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    start, verdicts = time.process_time(), []
    for right, answer in pairs:
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
            verdict = sympy.simplify(right - answer) == 0
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except KeyboardInterrupt:
            verdict = None
        verdicts.append(verdict)
    return time.process_time() - start, verdicts


# A formula, what is asked of it, and the point.
SHEET = [
    ("a*x**3 - b*x**2 + c*x", "", ""),
    ("sin(a*x**2 + b)", "", ""),
    ("x**a*exp(b*x)", "", ""),
    ("(a*x + b)/(x**2 + c)", "", ""),
    ("sqrt(a*x**2 + b)", "", ""),
    ("x**a*log(b*x)", "f''", ""),
    ("a*x**2*y + b*y**3 + sin(x*y)", "f_xy", ""),
    ("x**3 + a*x*y + y**2 = b", "dy/dx", ""),
    ("x = a*cos(t); y = sin(b*t)", "dy/dx", ""),
    ("a*x**3 + exp(b*x)", "f'", "1"),
]
TYPINGS = ("{}", "{}", "Answer: {}.", "<p>{}</p>", "I get\n= {}")


def solution(formula, ask, at):
    y, t = sympy.symbols("y t")
    if ";" in formula:
        across, up = (sympy.sympify(part[4:].strip()) for part in formula.split("; "))
        return up.diff(t) / across.diff(t)
    f = sympy.sympify(formula.replace("=", "-"))
    if "=" in formula:
        return -f.diff(x) / f.diff(y)
    slope = f.diff(*{"f''": (x, x), "f_xy": (x, y)}.get(ask, (x,)))
    return slope.subs(x, int(at)) if at else slope


def a_whole_class(own_numbers, students=1000):
    """The wall time of `symgd mark`, and how many totals are right."""
    draw, letters = random.Random(6), sympy.symbols("a b c")
    solutions = [solution(*question) for question in SHEET]
    rows, totals = [["student", *"abc", *(f"Q{k}" for k in range(len(SHEET)))]], []
    for student in range(students):
        numbers = [draw.randint(2, 40) for _ in letters] if own_numbers else [3, 5, 2]
        rights = [
            each.xreplace(dict(zip(letters, map(sympy.S, numbers), strict=True)))
            for each in solutions
        ]
        answers = [next(answers_like(right, draw)) for right in rights]
        typed = (str(answer).replace("E", "exp(1)").replace("**", "^") for answer, _ in answers)
        rows.append([student, *numbers, *(draw.choice(TYPINGS).format(each) for each in typed)])
        totals.append(sum(right for _, right in answers))
    key = [("question", "formula", "ask", "at"), *((f"Q{k}", *q) for k, q in enumerate(SHEET))]
    with tempfile.TemporaryDirectory() as folder:
        for name, table in ("export.csv", rows), ("key.csv", key):
            with Path(folder, name).open("w", newline="") as file:
                csv.writer(file).writerows(table)
        words = [sys.executable, "-m", "symgd", "mark", "export.csv", "--key", "key.csv", "--json"]
        start, before = time.perf_counter(), os.times()
        done = subprocess.run(words, cwd=folder, capture_output=True, check=True)
        seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
    return seconds, cpu, sum(map(operator.eq, totals, json.loads(done.stdout)["totals"]))


def main():
    print("| Answers a question | Right | symgd, ms | `simplify`, ms | Ratio | Right verdicts |")
    print("|---|---|---|---|---|---|")
    for each in (10, 1):
        rows = make_class(each)
        truth = [right for *_, right in rows]
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            (ours, verdicts), (theirs, simplified) = (
                pool.apply(side, [rows]) for side in (with_symgd, with_simplify)
            )
        scores = [sum(map(operator.is_, truth, given)) for given in (verdicts, simplified)]
        print(
            f"| {each} | {sum(truth)} | {1e3 * ours / ANSWERS:.1f} | {1e3 * theirs / ANSWERS:.1f} "
            f"| {theirs / ours:.1f}x | {scores[0]} and {scores[1]} of {ANSWERS} |"
        )
    print("\n| 1,000 students, 10 questions | Wall, s | CPU, s | Right totals |\n|---|---|---|---|")
    for own_numbers, name in (False, "The same numbers"), (True, "Each their own numbers"):
        print("| {} | {:.1f} | {:.1f} | {} of 1000 |".format(name, *a_whole_class(own_numbers)))


if __name__ == "__main__":
    main()
