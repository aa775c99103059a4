"""Putting spent memories to sleep, or deleting them."""

from collections.abc import Sequence

from fadewell.clock import DAY
from fadewell.records import State
from fadewell.storage.ledger import Book
from fadewell.storage.tables.memories import Row
from fadewell.storage.tables.scopes import Scope
from fadewell.workspace import Call
from fadewell.writing.removal import delete, with_earlier_versions

_SLICE = 500


def is_due(scope: Scope, now: float) -> bool:
    """A pass starts at most once in 24 hours, and goes on from call to call until it ends."""
    return bool(scope.seq) and (scope.prune_cursor > 0 or now - scope.pruned_at >= DAY)


def prune_a_slice(call: Call) -> Scope:
    """One short step of the daily pass. Returns the scope with the time at which that began."""
    with call.maintain() as book:
        scope = book.scope
        if not is_due(scope, call.now):
            return scope
        rows = book.memories.prunable(scope.prune_cursor, _SLICE, _states(call))
        prune(call, book, spent(call, book, rows))
        began = scope.pruned_at if scope.prune_cursor else call.now
        book.counters.set(pruned_at=began, prune_cursor=rows[-1].seq if len(rows) == _SLICE else 0)
    return scope._replace(pruned_at=began)


def spent(call: Call, book: Book, rows: Sequence[Row]) -> list[Row]:
    """The rows that pruning would change."""
    states, fading = _states(call), call.fading(book)
    rows = [r for r in rows if r.state in states and not r.is_document and fading.is_spent(r)]
    sources = _profile_sources(book, [row for row in rows if row.state == State.DORMANT])
    return [row for row in rows if row.id not in sources]


def prune(call: Call, book: Book, rows: Sequence[Row]) -> None:
    """A turn that the profile rests on is never deleted."""
    if call.config.forgetting.prune == "delete":
        sources = _profile_sources(book, rows)
        delete(book, with_earlier_versions(book, [row for row in rows if row.id not in sources]))
    book.memories.put_to_sleep([row.seq for row in rows])


def _profile_sources(book: Book, rows: Sequence[Row]) -> set[str | None]:
    return {entry.origin for entry in book.memories.derived_from(row.id for row in rows)}


def _states(call: Call) -> list[str]:
    return ["active", "dormant"] if call.config.forgetting.prune == "delete" else ["active"]
