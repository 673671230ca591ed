"""Run a module while showing progress, and keep the best point in case of Ctrl-C."""

import sys
import time
from types import SimpleNamespace
from typing import Any

from symgd.run.problem import Array, Problem

QUIET_SECONDS = 0.5


class Watcher:
    """A callback that asks to be called about twenty times a second, so that it costs nothing."""

    def __init__(self, problem: Problem, start: Array) -> None:
        self.every = 1
        self.sign = -1 if problem.plan.maximize else 1
        self.best = SimpleNamespace(x=start, fun=float("nan"), nit=0)
        self.nit = 0
        self.began = self.called = self.shown = time.perf_counter()

    def __call__(self, intermediate_result: Any) -> None:
        now, self.nit = time.perf_counter(), intermediate_result.nit
        if not self.sign * intermediate_result.fun > self.sign * self.best.fun:
            self.best = intermediate_result
        self.every = min(2 * self.every, 2**20) if now - self.called < 0.03 else self.every
        self.called = now
        if now - self.began > QUIET_SECONDS and now - self.shown > 0.1 and sys.stderr.isatty():
            line = f"iteration {self.nit:,}   f = {intermediate_result.fun:.8g}   (Ctrl-C stops)"
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
            self.shown = now


def watched(problem: Problem, start: Array, trace: bool = False) -> Any:
    """`minimize`; if interrupted, the best point seen, with the reason "interrupted"."""
    watcher = Watcher(problem, start.clip(*problem.box(len(start))))
    try:
        return problem.minimize(start, trace=trace, callback=watcher)
    except KeyboardInterrupt:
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
        if watcher.shown > watcher.began:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
