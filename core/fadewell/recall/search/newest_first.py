"""What holds now comes before what it replaced."""

from collections import defaultdict
from dataclasses import replace

from fadewell.history.newer import Newer, newer_than
from fadewell.recall.query.understanding import Query
from fadewell.recall.search.ranked import Ranked
from fadewell.recall.tuning import ALIKE_FACTS, NEAR_EQUAL, ORDERED_BY_AGE
from fadewell.records import State
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, SURE, Row
from fadewell.storage.tables.links import CONFLICT
from fadewell.text.terms import terms


def newest_first(
    tables: Tables, ranked: list[Ranked], query: Query, wanted: Filter
) -> list[Ranked]:
    """Put what ended a hit ahead of it, even if the query never matched that.

    "Where do I live?" may find only "I live in Hanoi", when the answer is "I moved to Berlin".
    """
    hits = {hit.row.id: hit for hit in ranked}
    changed = [h.row for h in ranked if any(n.sureness >= CONFLICT for n in h.row.standing.newer)]
    newer = defaultdict(list, newer_than(tables, changed))
    _newer_answers_first(ranked[:ORDERED_BY_AGE], newer)
    if wanted.as_of is None and wanted.state != State.SUPERSEDED:
        for hit in ranked:
            for row in _enders(tables, hit.row, newer[hit.row.id], query, wanted):
                stand_in = replace(
                    hit, row=row, why={}, span=row.span, pieces=[], is_small_talk=False
                )
                hits.setdefault(row.id, stand_in).lift("current", above=hit)
        hits = {id: hit for id, hit in hits.items() if hit.row.state != State.SUPERSEDED}
    return sorted(hits.values(), key=lambda hit: -hit.total)


def _newer_answers_first(hits: list[Ranked], newer: dict[str, list[Newer]]) -> None:
    """Of two that answer the query in different ways, the newer leads."""
    told = sorted(
        (hit for hit in hits if not (hit.row.is_document or hit.is_echo)),
        key=lambda hit: (max(hit.row.at, hit.row.valid_from), hit.row.seq),
    )
    totals = {hit: hit.total for hit in told}
    for index, later in enumerate(told):
        for older in told[:index]:
            is_tie = totals[older] - totals[later] < NEAR_EQUAL and _are_alike_facts(later, older)
            if is_tie or _gives_another_answer(later, older, newer[older.row.id]):
                later.lift("newer", above=older)


def _gives_another_answer(later: Ranked, older: Ranked, newer: list[Newer]) -> bool:
    """As "Room 30" does after "Room 12", unless the query asks for Room 12."""
    conflicts = any(
        n.row.memory_id == later.row.id and CONFLICT <= n.sureness < SURE for n in newer
    )
    asks_for_old = any(map(str.isdigit, older.held_terms - later.held_terms))
    return conflicts and not asks_for_old and not older.held_terms.isdisjoint(later.held_terms)


def _are_alike_facts(one: Ranked, other: Ranked) -> bool:
    are_facts = one.row.is_fact and other.row.is_fact
    return (
        are_facts
        and one.held_terms == other.held_terms
        and bool(one.vector @ other.vector > ALIKE_FACTS)
    )


def _enders(
    tables: Tables, row: Row, newer: list[Newer], query: Query, wanted: Filter
) -> list[Row]:
    """The later memories that ended those of its words that the query asks about."""
    sure = [each for each in newer if each.is_sure]
    if not sure or row.standing.reason == EDITED:  # An edit says that the old words were wrong.
        return []
    if row.standing.valid_to is None and (asked := set(query.terms) & set(terms(row.text))):
        sure = [each for each in sure if not asked.isdisjoint(terms(each.than))]
    rows = tables.memories.with_ids(each.row.memory_id for each in sure)
    return [each for each in rows if tables.memories.passes(each, wanted)]
