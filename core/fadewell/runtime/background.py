"""A background thread that polls for work, and gets out of the way of forks and exits."""

import atexit
import logging
import os
import threading
import time
import weakref
from collections.abc import Callable

from fadewell.errors import StorageError

POLL_SECONDS = 2.0  # How soon work that another process left is noticed.
_GRACE_SECONDS = 0.02  # After a wake-up, so that the caller returns first and work gathers.

_log = logging.getLogger("fadewell")
_workers: "weakref.WeakSet[Worker]" = weakref.WeakSet()


class Worker:
    """Calls `step` until it returns False, and again when it is woken or a poll is due.

    The thread holds the worker only while it works, so a bank that is dropped is still collected.
    """

    def __init__(self, step: Callable[[], bool], *, finish_at_exit: bool) -> None:
        self._step = step
        self._finish_at_exit = finish_at_exit
        self._stopped = False
        self._last_problem = ""
        self._start()
        _workers.add(self)

    def wake(self) -> None:
        if self._process != os.getpid() and not self._stopped:  # A fork leaves threads behind.
            self._start()
        self._woken.set()

    def stop(self) -> None:
        """Return once the step under way has ended."""
        self._stopped = True
        if self._process == os.getpid() and self._thread is not threading.current_thread():
            self._woken.set()
            self._thread.join()

    def _start(self) -> None:
        self._woken = threading.Event()
        self._thread = threading.Thread(
            target=_loop, args=(weakref.ref(self), self._woken), name="fadewell-queue", daemon=True
        )
        self._thread.start()
        self._process = os.getpid()

    def _work(self) -> None:
        try:
            while not self._stopped and self._step():
                self._last_problem = ""
        except Exception as error:  # noqa: BLE001 - A vector store may be anyone's code.
            problem = str(error) if isinstance(error, StorageError) else type(error).__name__
            if problem != self._last_problem:
                _log.warning("Queued work is put off. %s", problem)
            self._last_problem = problem


def _loop(reference: "weakref.ref[Worker]", woken: threading.Event) -> None:
    while True:
        was_woken = woken.wait(POLL_SECONDS)
        if (worker := reference()) is None or worker._stopped:
            return
        if was_woken:
            time.sleep(_GRACE_SECONDS)
        woken.clear()
        worker._work()
        if worker._stopped:
            return
        del worker


@atexit.register
def _stop_at_exit() -> None:
    """A thread that is still inside a model's native code at exit can crash the process."""
    for worker in list(_workers):
        if worker._finish_at_exit:
            worker.stop()
