"""What a context holds besides the hits: pinned memories and the profile."""

import math
from collections import Counter

import numpy as np

from fadewell.calls.operation import Operation
from fadewell.fading.traces import Fading
from fadewell.models.embedding.encoder import similarity
from fadewell.models.embedding.products import dots
from fadewell.reading.labels import ESSENTIAL, SAFETY, Act
from fadewell.recall import tuning
from fadewell.recall.beside import is_among
from fadewell.recall.marks import INSTRUCTION
from fadewell.recall.plan import NO_MESSAGE, Plan
from fadewell.recall.query.understanding import Query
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
    """What is asked for or serious, the instructions, and then the rest, taking turns by topic."""
    plan, fading = query.plan if query else NO_MESSAGE, op.fading(tables)
    ranks: Counter[str | None] = Counter()
    places = []
    for row, near in _closest_first(tables, tables.entries.own(), query):
        if row.has_expired(op.now) and not row.trace.pinned:
            continue
        need, rank = _need_of(row, plan), ranks[row.findings.topic]
        worth = near + tuning.NEED_WEIGHT * math.log10(max(need, tuning.LEAST_NEED))
        is_urgent = bool(row.findings.is_serious) and need >= tuning.NEEDED_IF_SERIOUS
        is_listed = _is_listed(row, plan)
        is_due = is_urgent or is_listed or row.trace.pinned or row.is_instruction
        is_weighed = plan.profile != "plain" or need >= tuning.LIKELY or near >= tuning.PLAINLY_NEAR
        if is_due or (is_weighed and _is_wanted(row, worth, rank, fading)):
            is_first = is_urgent or (is_listed and plan.lists_entries)
            is_next = row.is_instruction and rank < tuning.WISHES_FIRST
            places.append(((is_first, is_next, worth - tuning.SAME_TOPIC_STEP * rank), row))
            ranks[row.findings.topic] += not is_urgent
    return [row for _, row in sorted(places, key=lambda pair: pair[0], reverse=True)]


def _need_of(entry: Row, plan: Plan) -> float:
    """An allergy may be filed under health or diet, so a need for either counts for it."""
    topics = {entry.findings.topic, *(SAFETY if entry.findings.is_serious else ())}
    return max((need for topic, need in plan.needs.items() if topic in topics), default=0.0)


def _is_listed(entry: Row, plan: Plan) -> bool:
    """Whether the message asks for all entries of its sort."""
    sorts = {"open": Act.OPEN, "reminders": Act.REMEMBER}
    return plan.profile == "whole" or entry.findings.act == sorts.get(plan.profile, "")


def _is_wanted(entry: Row, worth: float, rank: int, fading: Fading) -> bool:
    """`rank` is how many on its topic show already."""
    if entry.findings.topic in ESSENTIAL or not entry.trace.fades:
        return worth >= tuning.WORTH_OF_ESSENTIAL and rank < tuning.OF_ESSENTIAL_TOPIC
    if rank >= tuning.OF_OTHER_TOPIC:
        return worth >= tuning.WORTH_BEYOND_COUNT
    is_fresh = fading.retention(entry.trace) > tuning.FADED_RETENTION
    return worth >= (tuning.WORTH_WHEN_FRESH if is_fresh else tuning.WORTH_WHEN_FADED)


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
        fact._replace(findings=entry.findings, expires_at=entry.expires_at)
        if (fact := facts.get(entry.memory_id)) and fact.text.rstrip(".!。") == entry.text
        else entry
        for entry in entries
    ]
