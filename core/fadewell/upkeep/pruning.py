"""Putting spent memories to sleep, or deleting them."""

from collections.abc import Sequence

from fadewell.calls.operation import Operation
from fadewell.history.removal import delete, with_derived, with_versions
from fadewell.records import State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row

_SLICE = 500


def prune_a_slice(op: Operation, tables: Tables, after: int) -> int:
    """One short step of the daily pass. Returns where the next starts, or 0 at the end."""
    traces, fading = tables.memories.prunable(after, _SLICE, _states(op)), op.fading(tables)
    if weak := [seq for seq, trace in traces.items() if fading.is_spent(trace)]:
        prune(op, tables, spent(op, tables, tables.memories.with_seqs(weak)))
    return max(traces) if len(traces) == _SLICE else 0


def spent(op: Operation, tables: Tables, rows: Sequence[Row]) -> list[Row]:
    """The rows that pruning would change."""
    states, fading = _states(op), op.fading(tables)
    rows = [row for row in rows if not (row.is_document or row.is_entry)]
    rows = [row for row in rows if row.state in states and fading.is_spent(row.trace)]
    sources = _profile_sources(tables, [row for row in rows if row.state == State.DORMANT])
    return [row for row in rows if row.id not in sources]


def prune(op: Operation, tables: Tables, rows: Sequence[Row]) -> None:
    """A memory that an essential rests on is never deleted. Other entries go with their source."""
    if op.config.forgetting.prune == "delete":
        sources = _profile_sources(tables, rows)
        doomed = with_versions(tables, [row for row in rows if row.id not in sources])
        delete(tables, with_derived(tables, doomed))
    tables.memories.put_to_sleep([row.seq for row in rows])


def _profile_sources(tables: Tables, rows: Sequence[Row]) -> set[str | None]:
    derived = tables.memories.derived_from(row.id for row in rows)
    return {
        row.derived_from
        for row in derived
        if row.trace.pinned or not (row.is_entry and row.trace.fades)
    }


def _states(op: Operation) -> list[str]:
    return ["active", "dormant"] if op.config.forgetting.prune == "delete" else ["active"]
