"""What a context holds besides the hits: pinned memories and the profile."""

from collections import Counter

import numpy as np

from fadewell.calls.operation import Operation
from fadewell.models.embedding.encoder import similarity
from fadewell.models.embedding.products import dots
from fadewell.reading.profile.topics import ESSENTIAL, SAFETY
from fadewell.recall import tuning
from fadewell.recall.beside import is_among
from fadewell.recall.marks import INSTRUCTION
from fadewell.recall.plan import NO_MESSAGE
from fadewell.recall.query.understanding import Query
from fadewell.storage.columns import with_columns
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.entries import Profile
from fadewell.text.speakers import ASSISTANT, USER

TODAY = "Today is "
WISHES = f"Except lines marked {INSTRUCTION}: follow those, as the user's standing wishes."


def select(
    op: Operation, tables: Tables, query: Query | None, wanted: Filter, limit: int
) -> tuple[list[Row], list[Row]]:
    """The pins and the profile, in order of importance. They show though nothing finds them."""
    pinned = tables.memories.pinned(wanted, limit)
    profile: list[Row] = []
    if op.config.writing.profile and not (wanted.narrows or op.shared_from):
        shown = {*wanted.exclude, *(row.id for row in pinned)}
        entries = _in_order(op, tables, query) + _of_people_named(tables, query)
        entries = _as_facts(tables, [row for row in entries if not is_among(row, shown)])
        entries = [row for row in entries if not is_among(row, shown)]
        pinned += [row for row in entries if row.trace.pinned]
        profile = [row for row in entries if not row.trace.pinned]
    pinned.sort(key=lambda row: (row.has_expired(op.now), -row.trace.priority))
    return pinned, profile


def date_line(op: Operation) -> str:
    return f"{TODAY}{op.moment.date()}."


def _in_order(op: Operation, tables: Tables, query: Query | None) -> list[Row]:
    """Health and diet first. Then the other essentials and what is near, taking turns by topic."""
    profile, fading = tables.entries.own(), op.fading(tables)
    shows = (query.plan if query else NO_MESSAGE).profile
    ranks: Counter[str | None] = Counter()
    worth = {}
    for row, near in _closest_first(tables, profile, query):
        trace, topic = row.trace, row.findings.topic
        is_essential = (trace.pinned or not trace.fades) and not row.has_expired(op.now)
        is_fresh = fading.retention(trace) > tuning.FADED_RETENTION
        is_near = near >= (tuning.NEAR if is_fresh else tuning.NEAR_WHEN_FADED)
        if is_essential or shows == "whole" or (shows == "near" and is_near):
            is_first = is_essential and topic in SAFETY and ranks["safety"] < tuning.SAFETY_FIRST
            order = ESSENTIAL.index(topic) if topic in ESSENTIAL else len(ESSENTIAL)
            lead = is_essential * (tuning.ESSENTIAL_LEAD - order / 100)
            worth[row.seq] = (is_first, near + lead - tuning.SAME_TOPIC_STEP * ranks[topic])
            ranks.update([topic, "safety"] if is_first else [topic])
    chosen = [row for row in profile.rows if row.seq in worth]
    return sorted(chosen, key=lambda row: worth[row.seq], reverse=True)


def _closest_first(
    tables: Tables, profile: Profile, query: Query | None
) -> list[tuple[Row, float]]:
    """Each entry with its similarity to the query. Of two about as close, the newer leads."""
    near = np.zeros(len(profile.rows), np.float32)
    if query is not None and profile.rows:
        alike = similarity(dots(query.vectors, profile.vectors).T, tables.scope.store.baseline)
        near = (alike * query.vector_weights).max(axis=1)
    order = np.argsort(-near - np.linspace(0, tuning.NEWEST_LEAD, len(near)))
    return [(profile.rows[index], float(near[index])) for index in order]


def _of_people_named(tables: Tables, query: Query | None) -> list[Row]:
    """To cook for Ben, one needs his allergy. To say where he works, one does not."""
    if query is None or not query.names or query.plan.seeks_fact:
        return []
    others = {*query.speaker_ids} - {USER, ASSISTANT}
    profile = tables.entries.of_speakers(sorted(others), SAFETY)
    return [row for row, _ in _closest_first(tables, profile, query)[: tuning.ENTRIES_OF_OTHERS]]


def _as_facts(tables: Tables, entries: list[Row]) -> list[Row]:
    """A fact that says no more than its entry is shown in its place, under the caller's own id."""
    ids = {
        row.memory_id
        for row in entries
        if row.is_copy and row.speaker.name is None and not row.trace.pinned
    }
    facts = {row.id: row for row in tables.memories.with_ids(ids)} if ids else {}
    return [
        with_columns(fact, topic=entry.findings.topic)
        if (fact := facts.get(entry.memory_id)) and fact.text.rstrip(".!。") == entry.text
        else entry
        for entry in entries
    ]
