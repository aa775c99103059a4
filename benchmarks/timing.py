"""Stopwatches that run inside a worker. Times are in milliseconds unless named otherwise."""

import resource
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean, median
from typing import TypeVar

from benchmarks.adapters import Adapter, BudgetedAdapter, Thread
from benchmarks.jobs import Store

_T = TypeVar("_T")

SEARCH = "search p50, ms"
CONTEXT = "context p50 at 1,000 tokens, ms"
ONE_WRITE = "one write p50, ms"
BATCHED_WRITE = "batched write per turn, ms"
FIRST_RESULT = "new process to first result, s"

_LEAST_SAMPLES = 3


@dataclass(frozen=True)
class Workload:
    """What to time. Each measure ends with its inputs, or once `seconds` have passed."""

    queries: Sequence[str]
    threads: Sequence[Thread]
    seconds: float


def measure(store: Store, workload: Workload, launched: float) -> dict[str, float]:
    with store.open() as adapter:
        first, *queries = workload.queries
        figures = {FIRST_RESULT: _first_result(adapter, first, launched)}
        stopwatch = _Stopwatch(adapter, store.now, workload.seconds)
        figures |= _reads(adapter, stopwatch, queries)
        figures["peak memory after reads, MB"] = _peak_megabytes()
        figures |= _writes(adapter, stopwatch, workload.threads)
    return figures | {"peak memory, MB": _peak_megabytes()}


class _Stopwatch:
    """Times calls. The clock moves a minute between them, so that reinforcement has work to do."""

    def __init__(self, adapter: Adapter, now: datetime, seconds: float) -> None:
        self.now = now
        self._adapter = adapter
        self._seconds = seconds

    def time(self, call: Callable[[_T], object], inputs: Sequence[_T]) -> list[float]:
        times: list[float] = []
        for item in inputs:
            self.now += timedelta(minutes=1)
            self._adapter.set_time(self.now)
            start = time.perf_counter()
            call(item)
            times.append((time.perf_counter() - start) * 1000)
            if len(times) >= _LEAST_SAMPLES and sum(times) > self._seconds * 1000:
                break
        return times


def _first_result(adapter: Adapter, query: str, launched: float) -> float:
    """Seconds from the launch of this process to its first hits."""
    adapter.search(query, 5)
    return time.time() - launched


def _reads(adapter: Adapter, stopwatch: _Stopwatch, queries: Sequence[str]) -> dict[str, float]:
    """No query is used twice, so that no cache can answer it."""
    searches = stopwatch.time(lambda query: adapter.search(query, 5), queries[0::3])
    figures = {
        SEARCH: median(searches),
        "search mean, ms": fmean(searches),
        "query embedding p50, ms": median(stopwatch.time(adapter.embed, queries[1::3])),
    }
    if isinstance(adapter, BudgetedAdapter):
        contexts = stopwatch.time(lambda query: adapter.context(query, 1000), queries[2::3])
        figures[CONTEXT] = median(contexts)
    return figures


def _writes(adapter: Adapter, stopwatch: _Stopwatch, threads: Sequence[Thread]) -> dict[str, float]:
    """Half of the threads arrive a turn at a time, and the others whole."""

    def add(thread: Thread) -> None:
        adapter.add(replace(thread, at=stopwatch.now))

    warm_up, *turns = [replace(t, lines=(line,)) for t in threads[0::2] for line in t.lines]
    add(warm_up)
    singles = stopwatch.time(add, turns)
    batches = zip(stopwatch.time(add, threads[1::2]), threads[1::2], strict=False)
    return {
        ONE_WRITE: median(singles),
        "one write mean, ms": fmean(singles),
        BATCHED_WRITE: median(ms / len(thread.lines) for ms, thread in batches),
    }


def _peak_megabytes() -> float:
    """Linux's `ru_maxrss` includes the parent's peak, so read the process's own there."""
    if sys.platform == "linux":
        kilobytes = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
        return int(kilobytes) / 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
