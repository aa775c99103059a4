"""Rebuilding the vector index, with new vectors if the embedding model has changed."""

from collections.abc import Callable

from fadewell.calls.operation import BankParts

Progress = Callable[[int, int], None]  # Called with how many are done, and how many there are.


def reindex(parts: BankParts, progress: Progress | None) -> int:
    """Returns how many passages were embedded again. An interrupted run resumes."""
    embedder, done = parts.embedder, 0
    is_pending = embedder.begin_reindex()
    while is_pending:
        if progress:
            progress(done, done + embedder.count_pending())
        count = embedder.embed_a_page()
        done, is_pending = done + count, count > 0
    embedder.end_reindex()
    parts.index.rebuild()
    return done
