"""Jobs run in other processes, with limits on time and memory, so that a heavy one delays nobody.

As many jobs run at once as there are cores. One that proves slow gives up its turn, and goes on
at a low priority beside the others, for as long as anyone waits for it. Its process is not used
again.
"""

import json
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from symgd.errors import SymgdError
from symgd.web.form import Refusal

Job = Callable[..., Mapping[str, Any]]

POSIX = sys.platform != "win32"
PRELOADED = "symgd.web.warm"
# For workers to inherit: one thread each, and no file of the current folder taken for a library.
ENVIRONMENT = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "PYTHONSAFEPATH"), "1"
)
# A worker counts its own time on the processor, where it can. The clock then only backs that up.
OVERDUE = 6 if POSIX else 1
_SLOW, _DEAD = b"slow", b""
_BUSY = "This is slow work, and the server is busy with more of it. Try again soon."
_UNWANTED = "The request was withdrawn."


class Limits(NamedTuple):
    seconds: float = 5.0  # of processor time, for one job
    memory: int = 2**30  # bytes, for one process
    turn: float = 0.5  # of them, after which a job counts as slow
    slow: int = 16  # jobs at one time. One more ends the oldest.


@dataclass(eq=False)
class _Worker:
    process: Any
    pipe: Any

    def heard(self, seconds: float) -> bytes | None:
        """Its next message, if that comes in time."""
        try:
            return self.pipe.recv_bytes() if self.pipe.poll(seconds) else None
        except (EOFError, OSError):
            return _DEAD

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Workers:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        forks = sys.platform == "linux"  # On macOS, numpy's libraries may not survive a fork.
        self.context: Any = multiprocessing.get_context("forkserver" if forks else "spawn")
        self.context.set_forkserver_preload([PRELOADED])
        self.cores = min(os.cpu_count() or 1, 8)
        self.turns, self.lock = threading.Semaphore(self.cores), threading.Lock()
        self.idle = [self._started() for _ in range(self.cores)]
        self.slow: list[_Worker] = []

    def _started(self) -> _Worker:
        ours, theirs = self.context.Pipe()
        process = self.context.Process(target=_deaf, args=(_work, theirs, self.limits), daemon=True)
        process.start()
        theirs.close()
        ours.recv_bytes()
        return _Worker(process, ours)

    def run(self, job: Job, *arguments: Any, unwanted: Callable[[], bool] = bool) -> bytes:
        """What the job returns, as JSON. Whatever goes wrong is told under "error"."""
        with self.turns:
            if unwanted():
                return _failure(_UNWANTED)
            worker = self._free()
            with suppress(OSError):
                worker.pipe.send((job, arguments))
            reply = worker.heard(self.limits.turn * OVERDUE)
        if reply and reply != _SLOW:
            self.idle.append(worker)
            return reply
        try:
            if reply == _DEAD:
                return _failure("The process that was working on this has stopped. Try again.")
            return self._wait_for(worker, unwanted)
        finally:
            worker.end()

    def _wait_for(self, worker: _Worker, unwanted: Callable[[], bool]) -> bytes:
        self._demote(worker)
        overdue = time.monotonic() + self.limits.seconds * OVERDUE
        while (reply := worker.heard(0.1)) in (None, _SLOW):
            if unwanted() or time.monotonic() > overdue:
                reply = None
                break
        with self.lock:
            evicted = worker not in self.slow
            self.slow = [each for each in self.slow if each is not worker]
        heavy = _too_heavy(f"{self.limits.seconds:g} s of work")
        return reply or _failure(_UNWANTED if unwanted() else _BUSY if evicted else heavy)

    def in_spare_time(self, task: Callable[[], None]) -> None:
        process = self.context.Process(target=_deaf, args=(task,), daemon=True)
        process.start()
        _lower_priority(process)

    def _free(self) -> _Worker:
        with self.lock:
            while self.idle:
                if (worker := self.idle.pop()).process.is_alive():
                    return worker
                worker.end()
        return self._started()

    def _demote(self, worker: _Worker) -> None:
        _lower_priority(worker.process)
        with self.lock:
            self.slow.append(worker)
            if len(self.slow) > self.limits.slow:
                self.slow.pop(0).process.kill()
        if len(self.idle) < self.cores:  # Its stand-in is made now, and not while someone waits.
            self.idle.append(self._started())

    def close(self) -> None:
        with self.lock:
            while self.idle:
                self.idle.pop().end()
            for worker in self.slow:
                worker.process.kill()


def _lower_priority(process: Any) -> None:
    if POSIX:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, 15)


def _too_heavy(limit: str) -> str:
    return (
        f"This needs more than the page's limit of {limit}. "
        "Try something smaller, or run it with symgd on the command line."
    )


def _failure(message: str) -> bytes:
    return json.dumps({"error": {"message": message}}).encode()


def _deaf(task: Callable[..., None], *arguments: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends this.
    task(*arguments)


def _work(pipe: Connection, limits: Limits) -> None:
    import_module(PRELOADED)
    if POSIX:
        import resource

        with suppress(ValueError, OSError):  # macOS has no such limit.
            resource.setrlimit(resource.RLIMIT_AS, (limits.memory, limits.memory))
        signal.signal(signal.SIGVTALRM, lambda *_: pipe.send_bytes(_SLOW))
    with suppress(EOFError, OSError):
        pipe.send_bytes(b"ready")
        while True:
            job, arguments = pipe.recv()
            _set_alarms(limits.turn, limits.seconds)
            reply = _answer(job, arguments, limits)
            _set_alarms(0, 0)
            pipe.send_bytes(reply)
            for name in [name for name in sys.modules if name.startswith("symgd_")]:
                del sys.modules[name]  # the modules that were generated for it


def _set_alarms(slow: float, fatal: float) -> None:
    """The second has no handler, so it ends the process even in the middle of a call into C."""
    if POSIX:
        signal.setitimer(signal.ITIMER_VIRTUAL, slow)
        signal.setitimer(signal.ITIMER_PROF, fatal)


def _answer(job: Job, arguments: tuple[Any, ...], limits: Limits) -> bytes:
    try:
        return json.dumps(job(*arguments), separators=(",", ":"), allow_nan=False).encode()
    except SymgdError as error:
        return json.dumps({"error": Refusal.told(error)}).encode()
    except MemoryError:
        return _failure(_too_heavy(f"{limits.memory // 2**20:,} MB of memory"))
    except Exception as error:  # Its own words might hold what was typed.
        print(*traceback.format_tb(error.__traceback__), type(error), sep="", file=sys.stderr)
        return _failure(
            "symgd failed on this, through a fault of its own. Its terminal says where."
        )
