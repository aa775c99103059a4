"""A scope in numbers.

Memories that fade at one rate form a cohort, in which the longer unused is always the weaker. So
the curve is computed for a few members of each cohort, and not for every memory.
"""

import heapq
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from operator import attrgetter

from fadewell.fading.traces import Fading
from fadewell.records import Kind, Level, Stats
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.memories import TraceRow

Cohort = list[TraceRow]  # The weakest first.

_RATE = attrgetter("kind", "priority", "pinned", "fades", "stability")
_RANK = {level: rank for rank, level in enumerate(reversed(Level))}


def stats(tables: Tables, fading: Fading) -> Stats:
    active, dormant = tables.memories.traces("active"), tables.memories.traces("dormant")
    cohorts = _cohorts(active + dormant)
    levels: Counter[Level] = Counter()
    kinds: Counter[str] = Counter()
    for cohort in cohorts:
        kinds[cohort[0].kind] += len(cohort)
        for level, count in _levels(cohort, fading):
            levels[level] += count
    queued, failing = tables.jobs.count()
    return Stats(
        total=len(active) + len(dormant),
        active=len(active),
        dormant=len(dormant),
        superseded=tables.memories.count("superseded"),
        pinned=sum(len(cohort) for cohort in cohorts if cohort[0].pinned),
        profile=len(tables.entries.own().rows),
        threads=tables.threads.count_in_use(),
        levels={level.value: levels[level] for level in Level},
        kinds={kind.value: kinds[kind] for kind in Kind},
        llm_calls=tables.scope.llm_calls,
        llm_tokens=tables.scope.llm_tokens,
        queued=queued,
        failing=failing,
    )


def weakest(tables: Tables, fading: Fading, count: int) -> list[Row]:
    """The active memories that are nearest to being pruned."""
    candidates = (
        trace
        for cohort in _cohorts(tables.memories.traces("active"))
        if cohort[0].fades and not cohort[0].pinned
        for trace in cohort[:count]
    )
    traces = heapq.nsmallest(count, candidates, fading.strength)
    rows = tables.memories.with_seqs(trace.seq for trace in traces)
    return sorted(rows, key=lambda row: (fading.strength(row), row.seq))


def _cohorts(traces: list[TraceRow]) -> list[Cohort]:
    cohorts = defaultdict(list)
    for trace in sorted(traces, key=attrgetter("reinforced_at")):
        cohorts[_RATE(trace)].append(trace)
    return list(cohorts.values())


def _levels(cohort: Cohort, fading: Fading) -> Iterator[tuple[Level, int]]:
    """Each level that a cohort has members at, and how many."""
    start = 0
    while start < len(cohort):
        level = fading.level(cohort[start])
        stop = bisect_right(cohort, _RANK[level], start + 1, key=lambda t: _RANK[fading.level(t)])
        yield level, stop - start
        start = stop
