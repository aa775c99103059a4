"""Spreading a batch of work over the cores."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def spread(work: Callable[[T], R], items: Sequence[T], workers: int) -> list[R]:
    """`work(item)` for each item, in order, on `workers` threads, of which the caller is one.

    No thread outlives the call, so a fork has none to lose. `ThreadPoolExecutor` would not do: it
    refuses work while Python exits, when the queue may still be in the middle of a job.
    """
    waiting = iter(range(len(items)))  # Shared, so each thread takes the next that is left.
    results: dict[int, R] = {}
    errors: list[BaseException] = []

    def take_items() -> None:
        try:
            for position in waiting:
                if errors:
                    return
                results[position] = work(items[position])
        except BaseException as error:  # noqa: BLE001 - It is raised again in the caller.
            errors.append(error)

    helpers = _start(take_items, min(workers, len(items)) - 1)
    take_items()
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]
    return [results[position] for position in range(len(items))]


def _start(target: Callable[[], None], count: int) -> list[threading.Thread]:
    """As many of `count` threads as the system gives."""
    started = []
    for _ in range(count):
        thread = threading.Thread(target=target, name="fadewell-embed")
        try:
            thread.start()
        except RuntimeError:
            break
        started.append(thread)
    return started
