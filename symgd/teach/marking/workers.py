"""Marking in other processes, so that all cores work and no answer can stall the rest."""

import gc
import multiprocessing
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait

from symgd.teach.marking.mark import Mark, Task

PATIENCE = 20.0  # seconds, for one answer
_BATCH = 50
_MOST_WORKERS = 8
_GIVEN_UP = Mark("undecided", "", "It cannot be judged: it could not be worked out in time.")
_FAILED = Mark("undecided", "", "It cannot be judged: the marking of it failed.")

Marker = Callable[[Task], Mark]


def marked(
    tasks: Sequence[Task], marker: Marker, patience: float = PATIENCE
) -> Iterator[tuple[Task, Mark]]:
    """Each task with its mark, in any order. Those of one question are best kept together."""
    waiting = deque(tasks)
    count = min(os.cpu_count() or 1, _MOST_WORKERS, 1 + len(tasks) // (4 * _BATCH))
    workers: list[_Worker] = []
    try:
        while waiting or any(worker.tasks for worker in workers):
            while waiting and len(workers) < count:
                workers.append(_Worker(marker))
            for worker in workers:
                if waiting and not worker.tasks:
                    worker.give([waiting.popleft() for _ in range(min(_BATCH, len(waiting)))])
            busy = [worker for worker in workers if worker.tasks]
            wait([worker.pipe for worker in busy], patience / 20)
            for worker in busy:
                if mark := worker.take(patience):
                    yield worker.tasks.popleft(), mark
                if mark is _GIVEN_UP or mark is _FAILED:
                    waiting.extendleft(reversed(worker.tasks))
                    workers.remove(worker)
                    worker.stop()
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    def __init__(self, marker: Marker) -> None:
        self.pipe, far = multiprocessing.Pipe()
        self.process = multiprocessing.Process(target=_serve, args=(far, marker), daemon=True)
        self.process.start()
        far.close()
        self.tasks: deque[Task] = deque()
        self.heard = time.monotonic()

    def give(self, tasks: list[Task]) -> None:
        self.pipe.send(tasks)
        self.tasks, self.heard = deque(tasks), time.monotonic()

    def take(self, patience: float) -> Mark | None:
        """The mark of its first task, if that is done or past hope."""
        if not self.pipe.poll():
            return _GIVEN_UP if time.monotonic() > self.heard + patience else None
        self.heard = time.monotonic()
        try:
            mark: Mark = self.pipe.recv()
        except (EOFError, OSError):
            return _FAILED
        return mark

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _serve(pipe: Connection, marker: Marker) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops it.
    gc.freeze()
    gc.set_threshold(50_000)  # Graphs have no cycles, and looking for some is a tenth of the time.
    parent = multiprocessing.parent_process()
    while parent and pipe in wait([pipe, parent.sentinel]):
        for task in pipe.recv():
            pipe.send(marker(task))
