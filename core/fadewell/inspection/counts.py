"""A scope in numbers."""

import heapq
from collections import Counter

from fadewell.fading.traces import Fading
from fadewell.records import Kind, Level, Stats
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row


def stats(tables: Tables, fading: Fading) -> Stats:
    active, dormant = tables.memories.traces("active"), tables.memories.traces("dormant")
    traces = [*active.values(), *dormant.values()]
    levels, kinds = Counter(map(fading.level, traces)), Counter(trace.kind for trace in traces)
    entries = tables.entries.own()
    queued, failing = tables.jobs.count()
    return Stats(
        total=len(traces),
        active=len(active),
        dormant=len(dormant),
        superseded=tables.memories.count("superseded"),
        withheld=tables.memories.count_withheld(),
        pinned=sum(trace.pinned for trace in [*traces, *(row.trace for row in entries)]),
        profile=len(entries),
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
    strengths = {
        seq: (fading.strength(trace), seq)
        for seq, trace in tables.memories.traces("active").items()
        if trace.fades and not trace.pinned
    }
    rows = tables.memories.with_seqs(seq for _, seq in heapq.nsmallest(count, strengths.values()))
    return sorted(rows, key=lambda row: strengths[row.seq])
