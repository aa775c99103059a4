"""Forgetting on request: the rows go, and then their traces on disk."""

from fadewell.operation import Operation
from fadewell.storage.database import Mode
from fadewell.writing.removal import forget


def forget_ids(op: Operation, ids: list[str]) -> int:
    with op.maintain(Mode.WRITE) as tables:
        rows = [tables.memories.get(memory_id) for memory_id in dict.fromkeys(ids)]
        forget(tables, rows)
    _clear_traces(op)
    return len(rows)


def forget_thread(op: Operation, thread: str) -> int:
    with op.maintain(Mode.WRITE) as tables:
        rows = tables.memories.in_thread(thread)
        forget(tables, rows)
    if rows:
        _clear_traces(op)
    return len(rows)


def erase(op: Operation) -> int:
    op.check_writable()
    count, was_indexed = op.parts.ledger.erase(op.name.user_id)
    _clear_traces(op)
    if was_indexed:
        op.parts.index.drop_orphans()
    return count


def _clear_traces(op: Operation) -> None:
    """Chroma holds no text. It drops the vectors with its next batch."""
    op.parts.ledger.database.scrub(thorough=False)
