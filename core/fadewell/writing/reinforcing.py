"""Use makes a memory stronger."""

from fadewell.calls import checks
from fadewell.fading.curve import reinforced_stability
from fadewell.fading.traces import Fading
from fadewell.history.changes import backdate, with_rows
from fadewell.records import State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row, Via

_RECALLS_KEPT = 32
_ONE_RECALL_SECONDS = 3_600


def reinforce(tables: Tables, row: Row, fading: Fading) -> Row:
    """Restart the memory's clock, raise its stability, and wake it if it was dormant.

    The row may be from an earlier read. If it was recalled or has ended since, nothing changes.
    """
    if row.state in (State.SUPERSEDED, State.WITHHELD):
        return row
    stability = reinforced_stability(row.trace.stability, fading.retention(row.trace))
    at = max(fading.now, row.trace.reinforced_at)
    recalls = list(row.trace.recalls)
    if recalls and at - recalls[-1][0] < _ONE_RECALL_SECONDS:
        recalls.pop()
    return tables.memories.update(
        row,
        if_same=("state", "reinforced_at"),
        state=State.ACTIVE.value,
        stability=stability,
        reinforced_at=at,
        recalls=[*recalls, (at, stability)][-_RECALLS_KEPT:],
    )


def absorb(tables: Tables, known: Row, repeat: Row) -> Row:
    """Give a fact whatever its repeat adds to it."""
    stated = with_rows(tables, tables.statements.of([known.seq]))
    tables.statements.affirm((e.stored for e in stated if e.ended_at is None), repeat.valid_from)
    if repeat.valid_from < known.valid_from and repeat.fingerprint == known.fingerprint:
        known = backdate(tables, known, repeat.valid_from)
    if repeat.expires_at is not None or known.has_expired(repeat.at):
        for row in (known, *tables.memories.derived_from([known.id])):
            tables.memories.update(row, expires_at=repeat.expires_at)
    if known.via == Via.IMPORT and repeat.via is None:  # It no longer rests on its file alone.
        known = tables.memories.update(known, via=None, source_id=None)
    tags = dict.fromkeys([*known.tags, *repeat.tags])
    return tables.memories.update(
        known,
        priority=max(known.trace.priority, repeat.trace.priority),
        pinned=max(known.trace.pinned, repeat.trace.pinned),
        fades=min(known.trace.fades, repeat.trace.fades),
        tags=checks.tags(tags.keys()),
        metadata=checks.metadata({**known.metadata, **repeat.metadata}),
    )
