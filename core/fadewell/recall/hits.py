"""A search as its caller sees it: the best hits of all scopes, each with what a model must know."""

from collections.abc import Sequence
from heapq import merge

from fadewell.calls.operation import Operation
from fadewell.fading.condense.clipping import clip
from fadewell.fading.traces import Fading
from fadewell.recall import marks, sharing
from fadewell.recall.beside import beside
from fadewell.recall.query.inflections import in_languages_of
from fadewell.recall.query.understanding import understand
from fadewell.recall.search.searching import search
from fadewell.recall.use import record_use
from fadewell.records import Hit
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row, to_memories
from fadewell.storage.tables.scopes import Scope

_NEWER_CHARS = 600

Scored = tuple[Row, float, dict[str, float]]


def find_hits(
    op: Operation, query: str, wanted: Filter, count: int, min_score: float, *, reinforce: bool
) -> list[Hit]:
    """The user's own win ties, and only those are reinforced."""
    others = sharing.scopes(op)
    with in_languages_of([op, *others]):
        own, direct, scope = _of_scope(op, query, wanted, count)
        shared = [_of_scope(each, query, wanted, count)[0] for each in others]
    best = list(merge(own, *shared, key=lambda hit: -hit.score))[:count]
    shown = {hit.memory.id: hit for hit in best if hit.score >= min_score}
    if reinforce:
        record_use(op, scope, [row for row in direct if row.id in shown], ())
    return list(shown.values())


def to_hits(
    op: Operation, tables: Tables, fading: Fading, scored: Sequence[Scored], wanted: Filter
) -> list[Hit]:
    newer = beside(op, tables, [row for row, *_ in scored], wanted)
    hits = []
    for row, score, parts in scored:
        later = list({each.row.id: each.row for each in newer[row.id]}.values())
        why = {name: round(part, 3) for name, part in parts.items() if abs(part) >= 0.005}
        text = _with_newer(row, later, op.now)
        hits.append(Hit(row.to_memory(fading), score, why, text, tuple(to_memories(later, fading))))
    return hits


def _of_scope(
    op: Operation, text: str, wanted: Filter, count: int
) -> tuple[list[Hit], list[Row], Scope]:
    """The hits, the rows of the direct ones, and the scope as it was read."""
    query = understand(op, text)
    with op.read() as tables:
        fading = op.fading(tables)
        ranked = search(op, tables, fading, query, wanted, count) if query else []
        scored = [(each.row, each.score, each.why) for each in ranked]
        hits = to_hits(op, tables, fading, scored, wanted)
    return hits, [each.row for each in ranked if each.is_direct], tables.scope


def _with_newer(row: Row, newer: Sequence[Row], now: float) -> str:
    lines = [_marked(row, row.text, now)]
    for each in newer:
        lines.append(
            f"Later ({each.moment.date()}): {_marked(each, clip(each.text, _NEWER_CHARS), now)}"
        )
    return "\n".join(lines)


def _marked(row: Row, text: str, now: float) -> str:
    text = row.readable(text)
    notes = [marks.validity(row, text, now), marks.authorship(row, text), marks.purpose(row)]
    return " ".join(filter(None, [*notes, text]))
