"""What holds now comes before what it replaced."""

from dataclasses import replace

from fadewell.records import Kind, State
from fadewell.retrieval.query import Query
from fadewell.retrieval.ranked import Ranked
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.tables.memories import Row
from fadewell.text.terms import terms
from fadewell.writing.validity import EDITED

_PASSING = (Kind.FAILURE, Kind.ASSUMPTION)
_ALIKE = 0.7
_NEAR_EQUAL = 1.5
_COMPARED = 10
_LONGEST_CHAIN = 50


def newer_first(ranked: list[Ranked]) -> None:
    """Of two facts that read alike and match the query alike, the newer leads."""
    facts = [hit for hit in ranked[:_COMPARED] if hit.row.is_fact]
    facts.sort(key=lambda hit: (max(hit.row.at, hit.row.valid_from), hit.row.seq))
    totals = {hit.row.seq: hit.total for hit in facts}
    for index, newer in enumerate(facts):
        for older in facts[:index]:
            if (
                older.total > newer.total
                and totals[older.row.seq] - totals[newer.row.seq] < _NEAR_EQUAL
                and older.held_terms == newer.held_terms
                and older.vector @ newer.vector > _ALIKE
            ):
                newer.lift("newer", above=older)
    ranked.sort(key=lambda hit: -hit.total)


def current_first(
    tables: Tables, ranked: list[Ranked], query: Query, wanted: Filter
) -> list[Ranked]:
    """Put each outdated hit's successor ahead of it, even if the query never matched that.

    "Where do I live?" may find only "I live in Hanoi", when the answer is "I moved to Berlin".
    """
    hits = {hit.row.id: hit for hit in ranked}
    for hit in ranked:
        if not hit.row.successor or not _asks_about_outdated_part(hit.row, query):
            continue
        if row := _latest(tables, hit.row, wanted):
            stand_in = replace(hit, row=row, why={}, span=(0, hit.span[1] - hit.span[0]))
            hits.setdefault(row.id, stand_in).lift("current", above=hit)
    current = (hit for hit in hits.values() if hit.row.state != State.SUPERSEDED)
    return sorted(current, key=lambda hit: -hit.total)


def without_spent_passing(ranked: list[Ranked]) -> list[Ranked]:
    """A dormant failure or assumption stays only if it matches clearly better than all else."""
    spent = [hit.row.state == State.DORMANT and hit.row.kind in _PASSING for hit in ranked]
    rival = next(
        (hit.total for hit, is_spent in zip(ranked, spent, strict=True) if not is_spent), 0
    )
    return [
        hit
        for hit, is_spent in zip(ranked, spent, strict=True)
        if not is_spent or hit.total > rival + _NEAR_EQUAL
    ]


def as_it_stood(tables: Tables, row: Row, as_of: float | None) -> Row:
    """Without the mark of a change that came after `as_of`."""
    if as_of is None or row.successor is None:
        return row
    if any(later.valid_from <= as_of for later in tables.memories.with_ids([row.successor])):
        return row
    return row._replace(successor=None, outdated=())


def _asks_about_outdated_part(row: Row, query: Query) -> bool:
    if row.valid_to is not None:
        return row.reason != EDITED  # An edit says that the old words were wrong.
    asked = set(query.terms) & set(terms(row.text))
    return not asked or not asked.isdisjoint(terms(" ".join(row.outdated)))


def _latest(tables: Tables, row: Row, wanted: Filter) -> Row | None:
    """The end of a chain of successors, if the filter allows it."""
    for _ in range(_LONGEST_CHAIN):
        if not (successors := tables.memories.with_ids([row.successor or ""])):
            return None
        if (row := successors[0]).valid_to is None:
            return row if tables.memories.passes(row, wanted) else None
    return None
