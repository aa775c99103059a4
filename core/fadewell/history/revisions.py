"""Refusing a change that was decided on an older state of a memory."""

from fadewell.errors import ConflictError
from fadewell.fading.traces import Fading
from fadewell.storage.row import Row


def check_revision(row: Row, revision: str | None, fading: Fading) -> None:
    """The caller may have read it with its withheld words, or without them."""
    views = (row.to_memory(fading, for_owner=each) for each in (True, False))
    if revision is not None and all(revision != view.revision for view in views):
        raise ConflictError(f"{row.id} has changed since it was read. Read it again first.")
