"""What no longer holds, and the words that ended it."""

from collections.abc import Iterator
from typing import NamedTuple

from fadewell.fading.traces import Fading
from fadewell.history.links import entry_on
from fadewell.records import Ending
from fadewell.runtime.clock import from_seconds
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, Ended, Row
from fadewell.storage.tables.links import Effect, LinkRow
from fadewell.text.spans import Span, has_words

_EXPIRED = "expired"


class _Found(NamedTuple):
    row: Row
    span: Span
    at: float
    link: LinkRow | None  # None if it ran out by itself.


def endings(tables: Tables, fading: Fading, page: slice) -> list[Ending]:
    """The latest first."""
    found = [*_by_links(tables), *_expired(tables, fading.now)]
    told = [each for each in found if has_words(each.row.text[slice(*each.span)])]
    told.sort(key=lambda each: (each.at, each.row.seq), reverse=True)
    return [_record(tables, fading, each) for each in told[page]]


def _by_links(tables: Tables) -> Iterator[_Found]:
    """Of several links onto the same words, only the one that counts in their standing."""
    rows = {row.seq: row for row in tables.memories.with_endings()}
    links: dict[tuple[int, Span], LinkRow] = {}
    for link in tables.links.onto(rows):
        counts = Ended(*link.span, link.at) in rows[link.target].standing.ended
        if counts and link.effect == Effect.ENDS and link.reason != EDITED:
            links.setdefault((link.target, link.span), link)
    return (_Found(rows[link.target], link.span, link.at, link) for link in links.values())


def _expired(tables: Tables, now: float) -> Iterator[_Found]:
    """A note stands for the entries that expired with it."""
    rows = tables.memories.expired(now)
    ids = {row.id for row in rows}
    for row in rows:
        if row.expires_at is not None and row.derived_from not in ids:
            yield _Found(row, row.span, row.expires_at, None)


def _record(tables: Tables, fading: Fading, found: _Found) -> Ending:
    row, span, at, link = found
    entry = entry_on(tables, row, span) if row.is_turn else None
    later = tables.memories.with_ids(filter(None, (link.claim, link.source))) if link else []
    by = max(later, key=lambda each: each.is_entry, default=None)
    return Ending(
        memory=(entry or row).to_memory(fading),
        words=row.readable(row.text[slice(*span)]),
        reason=link.reason if link else _EXPIRED,
        at=from_seconds(at).astimezone(row.moment.tzinfo),
        by=by.to_memory(fading) if by else None,
    )
