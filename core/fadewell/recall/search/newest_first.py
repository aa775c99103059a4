"""What holds now comes before what it replaced."""

import re
from dataclasses import replace

from fadewell.recall.query.understanding import Query
from fadewell.recall.search.ranked import Ranked
from fadewell.records import Kind, State
from fadewell.storage.columns import with_columns
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, Row
from fadewell.text.sentences import question_share
from fadewell.text.speakers import ASSISTANT
from fadewell.text.terms import terms

_SHORT_LIVED = (Kind.FAILURE, Kind.ASSUMPTION)
_NUMBERED = re.compile(r"\b([^\W\d_]+)(?: is)?(?: now)?:? #?(\d+)")
_ALIKE = 0.7
_RELATED = 0.35
_NEAR_EQUAL = 1.5
_COMPARED = 10
_LONGEST_CHAIN = 50


def newer_first(ranked: list[Ranked]) -> None:
    """Of two statements that answer the query in different ways, the newer leads."""
    told = sorted(
        (hit for hit in ranked[:_COMPARED] if not (hit.row.is_document or hit.is_echo)),
        key=lambda hit: (max(hit.row.at, hit.row.valid_from), hit.row.seq),
    )
    totals = {hit: hit.total for hit in told}
    numbers = {hit: _numbered(hit) for hit in told}
    for index, newer in enumerate(told):
        for older in told[:index]:
            if _changes_a_number(newer, older, numbers):
                older.revised_by.append(newer.row)
                newer.lift("newer", above=older)
            elif totals[older] - totals[newer] < _NEAR_EQUAL and _are_alike_facts(newer, older):
                newer.lift("newer", above=older)
    ranked.sort(key=lambda hit: -hit.total)


def current_first(
    tables: Tables, ranked: list[Ranked], query: Query, wanted: Filter
) -> list[Ranked]:
    """Put each outdated hit's successor ahead of it, even if the query never matched that.

    "Where do I live?" may find only "I live in Hanoi", when the answer is "I moved to Berlin".
    """
    hits = {hit.row.id: hit for hit in ranked}
    outdated = [
        h for h in ranked if h.row.standing.successor and _asks_about_outdated_part(h.row, query)
    ]
    latest = _latest(tables, [hit.row for hit in outdated], wanted)
    for hit in outdated:
        if row := latest.get(hit.row.id):
            span = (0, len(row.text))
            stand_in = replace(hit, row=row, why={}, span=span, pieces=[], revised_by=[])
            hits.setdefault(row.id, stand_in).lift("current", above=hit)
    current = (hit for hit in hits.values() if hit.row.state != State.SUPERSEDED)
    return sorted(current, key=lambda hit: -hit.total)


def without_dormant_short_lived(ranked: list[Ranked]) -> list[Ranked]:
    """A dormant failure or assumption stays only if it matches clearly better than all else."""
    spent = [
        hit.row.state == State.DORMANT and hit.row.trace.kind in _SHORT_LIVED for hit in ranked
    ]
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
    if as_of is None or row.standing.successor is None:
        return row
    if any(
        later.valid_from <= as_of for later in tables.memories.with_ids([row.standing.successor])
    ):
        return row
    return with_columns(row, successor=None, outdated=())


def _are_alike_facts(newer: Ranked, older: Ranked) -> bool:
    return bool(
        newer.row.is_fact
        and older.row.is_fact
        and older.held_terms == newer.held_terms
        and older.vector @ newer.vector > _ALIKE
    )


def _numbered(hit: Ranked) -> dict[str, set[str]]:
    """The numbers that follow each of the query's terms in a turn: {"room": {"12"}}."""
    found: dict[str, set[str]] = {}
    pairs = _NUMBERED.findall(hit.passage) if any(map(hit.passage.count, "0123456789")) else []
    if pairs and hit.row.is_turn and question_share(hit.passage) < 1:
        for word, number in pairs:
            for term in hit.held_terms.intersection(terms(word)):
                found.setdefault(term, set()).add(number)
    return found


def _changes_a_number(
    newer: Ranked, older: Ranked, numbers: dict[Ranked, dict[str, set[str]]]
) -> bool:
    """Whether a person says "Room 30" after they or the assistant said "Room 12"."""
    speakers = (newer.row.speaker.id, ASSISTANT)
    if (
        not numbers[newer]
        or newer.row.speaker.id == ASSISTANT
        or older.row.speaker.id not in speakers
    ):
        return False
    now, before = numbers[newer], numbers[older]
    return any(
        before[term].isdisjoint(now[term] | older.held_terms)  # Not if it asks for Room 12.
        and older.vector @ newer.vector > _RELATED
        for term in now.keys() & before.keys()
    )


def _asks_about_outdated_part(row: Row, query: Query) -> bool:
    if row.standing.valid_to is not None:
        return row.standing.reason != EDITED  # An edit says that the old words were wrong.
    asked = set(query.terms) & set(terms(row.text))
    return not asked or not asked.isdisjoint(terms(" ".join(row.standing.outdated)))


def _latest(tables: Tables, rows: list[Row], wanted: Filter) -> dict[str, Row]:
    """For each row's id, the end of its chain of successors, if the filter allows that."""
    ahead = {row.id: row.standing.successor for row in rows if row.standing.successor}
    found = (
        {row.id: row for row in tables.memories.successors([r.seq for r in rows], _LONGEST_CHAIN)}
        if ahead
        else {}
    )
    ends: dict[str, Row] = {}
    for _ in range(_LONGEST_CHAIN):
        if not ahead:
            break
        reached = {first: found[later] for first, later in ahead.items() if later in found}
        ends |= {first: row for first, row in reached.items() if row.standing.valid_to is None}
        ahead = {
            f: row.standing.successor
            for f, row in reached.items()
            if f not in ends and row.standing.successor
        }
    if wanted.narrows:
        return {first: row for first, row in ends.items() if tables.memories.passes(row, wanted)}
    return {f: r for f, r in ends.items() if not r.is_entry and r.id not in wanted.exclude}
