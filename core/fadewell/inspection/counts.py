"""A scope in numbers.

Memories that fade at one rate form a cohort, in which the longer unused is always the weaker. So
the curve is computed for a few members of each cohort, and not for every memory.
"""

import heapq
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from operator import attrgetter

from fadewell.fading.traces import Fading, Trace
from fadewell.records import Kind, Level, Stats
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row

Cohort = list[tuple[int, Trace]]  # Each memory's `seq` and trace, the weakest first.

_RATE = attrgetter("kind", "priority", "pinned", "fades", "stability")
_RANK = {level: rank for rank, level in enumerate(reversed(Level))}


def stats(tables: Tables, fading: Fading) -> Stats:
    active, dormant = tables.memories.traces("active"), tables.memories.traces("dormant")
    cohorts = _cohorts(active | dormant)
    levels: Counter[Level] = Counter()
    kinds: Counter[str] = Counter()
    for cohort in cohorts:
        kinds[cohort[0][1].kind] += len(cohort)
        for level, count in _levels(cohort, fading):
            levels[level] += count
    queued, failing = tables.jobs.count()
    return Stats(
        total=len(active) + len(dormant),
        active=len(active),
        dormant=len(dormant),
        superseded=tables.memories.count("superseded"),
        pinned=sum(len(cohort) for cohort in cohorts if cohort[0][1].pinned),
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
        if cohort[0][1].fades and not cohort[0][1].pinned
        for trace in cohort[:count]
    )
    traces = heapq.nsmallest(count, candidates, lambda each: fading.strength(each[1]))
    rows = tables.memories.with_seqs(seq for seq, _ in traces)
    return sorted(rows, key=lambda row: (fading.strength(row.trace), row.seq))


def _cohorts(traces: dict[int, Trace]) -> list[Cohort]:
    cohorts = defaultdict(list)
    for seq, trace in sorted(traces.items(), key=lambda each: each[1].reinforced_at):
        cohorts[_RATE(trace)].append((seq, trace))
    return list(cohorts.values())


def _levels(cohort: Cohort, fading: Fading) -> Iterator[tuple[Level, int]]:
    """Each level that a cohort has members at, and how many."""
    start = 0
    while start < len(cohort):
        level = fading.level(cohort[start][1])
        stop = bisect_right(
            cohort, _RANK[level], start + 1, key=lambda t: _RANK[fading.level(t[1])]
        )
        yield level, stop - start
        start = stop
