"""A limit on the processor time of pure Python work, in any thread and on any system."""

import ctypes
import threading
import time
from collections.abc import Callable


class _OutOfTime(BaseException):
    """Not an Exception, so that no library catches it."""


def within(seconds: float, work: Callable[[], None]) -> bool:
    """Do the work, or break it off when the time is up. Returns whether it finished."""
    if seconds <= 0:
        return False
    end, worker = time.process_time() + seconds, ctypes.c_ulong(threading.get_ident())
    working, over = True, threading.Event()

    def watch() -> None:
        while not over.wait(0.1):
            if time.process_time() > end and working:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(worker, ctypes.py_object(_OutOfTime))

    watcher = threading.Thread(target=watch, daemon=True)
    try:
        try:
            watcher.start()
            work()
        finally:
            working = False
            over.set()
            watcher.join()  # An interruption that is on its way arrives here.
    except _OutOfTime:
        over.set()
        return False
    return True
