"""Claude Code waits for a hook to exit. It need not wait for the analysis of what was stored.

So a child does the work and hands its answer over, and goes on alone. If it hangs or crashes,
the hook still ends well.
"""

import os
import select
import signal
import sys
import threading
from collections.abc import Callable

from fadewell import FadewellError

PATIENCE = 50  # Seconds.

_DONE = b"\0"


def can_detach() -> bool:
    return sys.platform != "win32" and threading.active_count() == 1


def detached(answer: Callable[[], bytes], finish: Callable[[], None]) -> bytes:
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.close(reading)
            _leave_terminal()
            with os.fdopen(writing, "wb") as pipe:
                pipe.write(answer() + _DONE)
            finish()
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        if not select.select([pipe], [], [], PATIENCE)[0]:
            os.kill(child, signal.SIGKILL)
            raise FadewellError(f"Memory gave no answer in {PATIENCE} seconds.")
        if not (data := pipe.read()).endswith(_DONE):
            raise FadewellError("Its process ended before it answered.")
    return data.removesuffix(_DONE)


def _leave_terminal() -> None:
    """Whoever reads the hook's output would wait until the child has closed it too."""
    os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
