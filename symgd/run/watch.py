"""Run a module while showing progress, and keep the best point in case of Ctrl-C."""

import sys
import time
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

import numpy as np

from symgd.derive.penalty import is_penalised
from symgd.run.problem import Array, Problem

QUIET_SECONDS = 0.5
UNLUCKY = ("unbounded", "flat", "stalled", "infeasible")  # Another start may end otherwise.


class Progress:
    """A line on the terminal that is written over, once the work has taken a while."""

    def __init__(self) -> None:
        self.began = self.shown = time.perf_counter()

    def show(self, line: str, at_once: bool = False) -> None:
        now = time.perf_counter()
        due = now - self.began > QUIET_SECONDS and now - self.shown > 0.1
        if (due or at_once) and sys.stderr.isatty():
            print(f"\r{line}   (Ctrl-C stops)\x1b[K", end="", file=sys.stderr, flush=True)
            self.shown = now

    def clear(self) -> None:
        if self.shown > self.began:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


class Watcher:
    """A callback that asks to be called about twenty times a second, so that it costs nothing."""

    def __init__(self, problem: Problem, start: Array) -> None:
        self.every = 1
        # Under constraints a lower f may only be a breach, so the last point counts as the best.
        self.sign = 0 if is_penalised(problem.formula) else -1 if problem.plan.maximize else 1
        self.best = SimpleNamespace(x=start, fun=float("nan"), nit=0)
        self.nit = 0
        self.called = time.perf_counter()
        self.progress = Progress()

    def __call__(self, intermediate_result: Any) -> None:
        now, self.nit = time.perf_counter(), intermediate_result.nit
        if not self.sign * intermediate_result.fun > self.sign * self.best.fun:
            self.best = intermediate_result
        self.every = min(2 * self.every, 2**20) if now - self.called < 0.03 else self.every
        self.called = now
        self.progress.show(f"iteration {self.nit:,}   f = {intermediate_result.fun:.8g}")


def interrupted(error: BaseException | None) -> bool:
    """Ctrl-C in compiled code arrives as the cause of a SystemError."""
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)


def watched(problem: Problem, start: Array, trace: bool = False) -> Any:
    """`minimize`; if interrupted, the best point seen, with the reason "interrupted"."""
    watcher = Watcher(problem, start.clip(*problem.box(len(start))))
    try:
        return problem.minimize(start, trace=trace, callback=watcher)
    except (KeyboardInterrupt, SystemError) as error:
        if not interrupted(error):
            raise
        x = watcher.best.x
        return SimpleNamespace(
            x=x,
            fun=float(problem.objective(x)),
            jac=problem.gradient(x),
            nit=watcher.nit,
            nfev=None,
            success=False,
            reason="interrupted",
            message="Interrupted. This is the best point seen so far.",
            trace=None,
        )
    finally:
        watcher.progress.clear()


def first_success(
    problem: Problem, first: Array, others: Iterable[Array]
) -> tuple[Array, Any, int]:
    """The first start that succeeds, or else the very first, its result, and the other failures.

    A problem is called infeasible only if it is so from every start.
    """
    result, failed = watched(problem, first), 0
    for failed, start in enumerate(others if result.reason in UNLUCKY else (), 1):
        again = watched(problem, start)
        if again.success or again.reason == "interrupted":
            return start, again, failed
        if result.reason == "infeasible" != again.reason:
            first, result = start, again
    return first, result, failed


def watched_many(problem: Problem, starts: Array) -> Any:
    """`minimize_many`, a part at a time; if interrupted, for the starts that were finished."""
    progress = Progress()
    parts: list[dict[str, Any]] = []
    done, size = 0, 1
    try:
        while done < len(starts):
            progress.show(f"{done:,} of {len(starts):,} starts", at_once=not done)
            began = time.perf_counter()
            results = problem.minimize_many(starts[done : done + size])
            parts.append({**vars(results), "message": results.message})
            done += size
            size *= 2 if time.perf_counter() - began < 0.2 else 1
    except (KeyboardInterrupt, SystemError) as error:
        if not interrupted(error):
            raise
        if not parts:
            print("Interrupted before any start had finished.", file=sys.stderr)
            raise SystemExit(1) from None
    finally:
        progress.clear()
    names = parts[0].keys() - {"trace", "point"}
    return SimpleNamespace(**{name: np.concatenate([p[name] for p in parts]) for name in names})
