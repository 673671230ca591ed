"""Jobs run in other processes, with limits on time and memory, so that a heavy one delays nobody.

As many jobs run at once as there are cores. One that proves slow gives up its turn, and goes on
at a low priority beside the others. Its process is not used again.
"""

import json
import multiprocessing
import os
import signal
import sys
import threading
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
OVERDUE = 6  # A job that waits for the processor is given this many times its seconds by the clock.


class Limits(NamedTuple):
    seconds: float = 5.0  # of processor time, for one job
    memory: int = 2**30  # bytes, for one process
    turn: float = 0.4  # seconds, after which a job counts as slow
    slow: int = 8  # jobs at one time. One more ends the oldest.


@dataclass(eq=False)
class _Worker:
    process: Any
    pipe: Any
    evicted: bool = False

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Workers:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.context: Any = multiprocessing.get_context("forkserver" if POSIX else "spawn")
        self.context.set_forkserver_preload([PRELOADED])
        self.cores = min(os.cpu_count() or 1, 8)
        self.turns, self.lock = threading.Semaphore(self.cores), threading.RLock()
        self.idle = [self._started() for _ in range(self.cores)]
        self.slow: list[_Worker] = []

    def _started(self) -> _Worker:
        ours, theirs = self.context.Pipe()
        process = self.context.Process(target=_deaf, args=(_work, theirs, self.limits), daemon=True)
        process.start()
        theirs.close()
        ours.recv_bytes()  # It is ready.
        return _Worker(process, ours)

    def run(self, job: Job, *arguments: Any) -> bytes:
        """What the job returns, as JSON. Whatever goes wrong is told under "error"."""
        with self.turns:
            worker = self._free()
            with suppress(OSError):
                worker.pipe.send((job, arguments))
            quick = worker.pipe.poll(self.limits.turn)
        if not quick:
            self._demote(worker)
        reply, timely = b"", quick or worker.pipe.poll(self.limits.seconds * OVERDUE**POSIX)
        with suppress(EOFError, OSError):
            reply = worker.pipe.recv_bytes() if timely else b""
        with self.lock:
            if quick and reply:
                self.idle.append(worker)
                return reply
            self.slow = [each for each in self.slow if each is not worker]
        worker.end()
        return reply or _failure(self._cause(worker, timely))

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
                oldest = self.slow.pop(0)
                oldest.evicted = True
                oldest.process.kill()

    def _cause(self, worker: _Worker, timely: bool) -> str:
        if worker.evicted:
            return "This is slow work, and the server is busy with more of it. Try again soon."
        if not timely or (POSIX and worker.process.exitcode == -signal.SIGPROF):
            return _too_heavy(f"{self.limits.seconds:g} s of work")
        return "The process that was working on this has stopped. Try again."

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
    with suppress(EOFError, OSError):
        pipe.send_bytes(b"")
        while True:
            job, arguments = pipe.recv()
            if POSIX:  # Its signal ends the process, even in the middle of a call into C.
                signal.setitimer(signal.ITIMER_PROF, limits.seconds)
            pipe.send_bytes(_answer(job, arguments, limits))
            for name in [name for name in sys.modules if name.startswith("symgd_")]:
                del sys.modules[name]  # the modules that were generated for it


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
