"""A scope in numbers."""

import heapq
from collections import Counter

from fadewell.forgetting.fading import Fading
from fadewell.records import Kind, Level, Stats
from fadewell.storage.ledger import Book
from fadewell.storage.tables.memories import Row


def stats(book: Book, fading: Fading) -> Stats:
    active, dormant = book.memories.traces("active"), book.memories.traces("dormant")
    traces = active + dormant
    levels = Counter(map(fading.level, traces))
    kinds = Counter(trace.kind for trace in traces)
    return Stats(
        total=len(traces),
        active=len(active),
        dormant=len(dormant),
        superseded=book.memories.count("superseded"),
        pinned=sum(trace.pinned for trace in traces),
        profile=len(book.memories.profile()),
        threads=book.threads.count_in_use(),
        levels={level.value: levels[level] for level in Level},
        kinds={kind.value: kinds[kind] for kind in Kind},
        llm_calls=book.scope.llm_calls,
        llm_tokens=book.scope.llm_tokens,
    )


def weakest(book: Book, fading: Fading, count: int) -> list[Row]:
    """The active memories that are nearest to being pruned."""
    fade = (trace for trace in book.memories.traces("active") if trace.fades and not trace.pinned)
    rows = book.memories.with_seqs(t.seq for t in heapq.nsmallest(count, fade, fading.strength))
    return sorted(rows, key=lambda row: (fading.strength(row), row.seq))
