"""Forgetting on request: the rows go, and then their traces on disk."""

from fadewell.storage.database import Mode
from fadewell.workspace import Call
from fadewell.writing.removal import forget


def forget_ids(call: Call, ids: list[str]) -> int:
    with call.maintain(Mode.WRITE) as book:
        rows = [book.memories.get(memory_id) for memory_id in dict.fromkeys(ids)]
        forget(book, rows)
    _clear_traces(call)
    return len(rows)


def forget_thread(call: Call, thread: str) -> int:
    with call.maintain(Mode.WRITE) as book:
        rows = book.memories.in_thread(thread)
        forget(book, rows)
    if rows:
        _clear_traces(call)
    return len(rows)


def erase(call: Call) -> int:
    call.check_writable()
    count, was_indexed = call.parts.ledger.erase(call.name.user_id)
    _clear_traces(call)
    if was_indexed:
        call.parts.index.drop_orphans()
    return count


def _clear_traces(call: Call) -> None:
    """Chroma holds no text. It drops the vectors with its next batch."""
    call.parts.ledger.database.scrub(thorough=False)
