"""What a context holds besides the hits: pinned memories and the profile."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fadewell.calls.namespaces import is_project
from fadewell.calls.operation import Operation
from fadewell.fading.traces import Fading
from fadewell.reading.labels import CONVENTION, SAFETY, Act, Topic
from fadewell.recall import tuning
from fadewell.recall.beside import is_among
from fadewell.recall.marks import INSTRUCTION
from fadewell.recall.plan import NO_MESSAGE, Plan, with_own_topics
from fadewell.recall.query.understanding import Query
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.entries import Glance, Label
from fadewell.text.speakers import ASSISTANT, USER

TODAY = "Today is "
WISHES = f"Except lines marked {INSTRUCTION}: follow those, as the user's standing wishes."

_MOST_PINS = 1_000
_LISTED = {"open": Act.OPEN, "reminders": Act.REMEMBER}  # By `Plan.profile`: all of these show.


class Choice(NamedTuple):
    """An entry that may show. A greater one is more important."""

    is_first: bool  # It is asked for, or serious.
    is_next: bool  # It is one of the first instructions.
    worth: float
    is_due: bool  # It shows whatever its worth.
    leads: bool  # It does not wait for the hits.
    seq: int


def select(
    op: Operation,
    tables: Tables,
    query: Query | None,
    wanted: Filter,
    sources: Sequence[str],
    limit: int,
) -> tuple[list[Row], list[Row], list[Row]]:
    """The pins, the profile and its spare entries, in order of importance.

    The entries of `sources` are weighed too, though the message may not need their topics.
    """
    pinned = tables.memories.pinned(wanted, _MOST_PINS)
    leading: list[Row] = []
    spare: list[Row] = []
    if op.config.writing.profile and not (wanted.narrows or op.shared_from):
        shown = {*wanted.exclude, *(row.id for row in pinned)}
        leading, spare = _in_order(op, tables, query, sources, limit + len(shown))
        leading = _as_facts(tables, leading + _of_people_named(op, tables, query), shown)
        spare = _as_facts(tables, spare, shown)
        pinned += [row for row in leading if row.trace.pinned]
    pinned.sort(key=lambda row: (row.has_expired(op.now), -row.trace.priority))
    return pinned, [row for row in leading if not row.trace.pinned], spare


def date_line(op: Operation) -> str:
    return f"{TODAY}{op.moment.date()}."


def is_listed(act: str | None, plan: Plan) -> bool:
    """Whether the message asks for all entries with this act."""
    return plan.profile == "whole" or act == _LISTED.get(plan.profile, "")


def _in_order(
    op: Operation, tables: Tables, query: Query | None, sources: Sequence[str], limit: int
) -> tuple[list[Row], list[Row]]:
    """What is asked for or serious, the instructions, and then the rest, taking turns by topic."""
    plan = query.plan if query else with_own_topics(NO_MESSAGE, op.config.topics, None)
    fading = op.fading(tables)
    if is_project(op.name.namespace) and plan.profile == "needed":  # Any work is on the project.
        plan = replace(plan, needs={**plan.needs, CONVENTION: 1.0})
    if plan.profile in ("whole", "reminders"):
        glance = tables.entries.glance(op.now)
    else:
        topics: list[str] = [
            topic for topic, need in plan.needs.items() if need >= tuning.LEAST_NEED
        ]
        topics += [Topic.INSTRUCTION, *[Topic.TODO] * (plan.profile == "open")]
        topics += [CONVENTION] * _is_on_project(plan)
        glance = tables.entries.glance_to_show(op.now, topics, sources)
    pins = {label.seq for label in glance.labels if label.pinned}
    chosen = sorted(_choices(_closest_first(tables, glance, query), plan), reverse=True)
    loaded = pins | {each.seq for each in sorted(chosen, key=lambda each: not each.is_due)[:limit]}
    chosen = [each for each in chosen if each.seq in loaded]
    rows = {row.seq: row for row in tables.memories.with_seqs(each.seq for each in chosen)}
    kept = [e for e in chosen if e.is_due or e.worth >= _least_worth(rows[e.seq], plan, fading)]
    return [rows[e.seq] for e in kept if e.leads], [rows[e.seq] for e in kept if not e.leads]


def _choices(entries: Iterable[tuple[Label, float]], plan: Plan) -> Iterator[Choice]:
    """Each comes with its similarity to the message, and loses for those before it on its topic.

    All the topics that are not needed count as one.
    """
    ranks: Counter[str | None] = Counter()
    for (seq, topic, act, is_serious, pinned), near in entries:
        need, is_order = _need_of(topic, is_serious, plan), topic == Topic.INSTRUCTION
        group = topic if need >= tuning.LEAST_NEED or is_order else None
        rank = ranks[group]
        is_essential = topic in plan.essentials
        step = tuning.STEP_OF_ESSENTIAL if is_essential else tuning.STEP_OF_OTHER
        worth = near + tuning.NEED_WEIGHT * math.log10(max(need, tuning.NO_NEED)) - step * rank
        is_urgent = bool(is_serious) and need >= tuning.NEEDED_IF_SERIOUS
        is_due = is_urgent or is_listed(act, plan) or is_order or bool(pinned)
        is_due |= topic == CONVENTION and need == 1 and rank < tuning.CONVENTIONS_DUE
        is_weighed = plan.profile != "plain" or need >= tuning.LIKELY or near >= tuning.PLAINLY_NEAR
        if is_due or (is_weighed and worth >= tuning.WORTH_OF_ESSENTIAL):
            is_first = is_urgent or (is_listed(act, plan) and plan.lists_entries)
            is_next = is_order and rank < tuning.WISHES_FIRST
            places = tuning.LEADING_ESSENTIALS if is_essential else tuning.LEADING_OTHERS
            yield Choice(is_first, is_next, worth, is_due, is_due or rank < places * need, seq)
            ranks[group] += not is_urgent


def _need_of(topic: str | None, is_serious: int, plan: Plan) -> float:
    """An allergy may be filed under health or diet, so a need for either counts for it."""
    if topic == CONVENTION:
        return float(_is_on_project(plan))
    needs: Mapping[Any, float] = plan.needs
    return max(needs.get(each, 0.0) for each in (topic, *SAFETY * is_serious))


def _is_on_project(plan: Plan) -> bool:
    """Whether it wants work done that is plainly no matter of the user's private life."""
    if CONVENTION in plan.needs:  # It was said in a repository, or there is no message to go by.
        return True
    if plan.profile == "plain" or plan.wants.task + plan.wants.work < tuning.LIKELY:
        return False
    work = plan.needs[Topic.TOOLS] + plan.needs[Topic.WORK]
    life = max(plan.needs[topic] for topic in Topic if topic not in (Topic.TOOLS, Topic.WORK))
    return work >= tuning.NEED_OF_WORK and life < max(tuning.NEED_OF_LIFE, plan.needs[Topic.TOOLS])


def _least_worth(entry: Row, plan: Plan, fading: Fading) -> float:
    if entry.findings.topic in plan.essentials or not entry.trace.fades:
        return tuning.WORTH_OF_ESSENTIAL
    is_fresh = fading.retention(entry.trace) > tuning.FADED_RETENTION
    return tuning.WORTH_WHEN_FRESH if is_fresh else tuning.WORTH_WHEN_FADED


def _closest_first(
    tables: Tables, glance: Glance, query: Query | None
) -> list[tuple[Label, float]]:
    """Each entry with its similarity to the query. Of two about as close, the newer leads."""
    near = np.zeros(len(glance.labels))
    if query is not None and glance.labels:
        near = query.similarity_to(glance.vectors, tables.scope.store.baseline)
    order = np.argsort(-near - np.linspace(0, tuning.NEWEST_LEAD, len(near)))
    return list(zip([glance.labels[n] for n in order.tolist()], near[order].tolist(), strict=True))


def _of_people_named(op: Operation, tables: Tables, query: Query | None) -> list[Row]:
    """To cook for Ben, one needs his allergy. To say where he works, one does not."""
    if query is None or not query.names or query.plan.seeks_fact:
        return []
    others = sorted({*query.speaker_ids} - {USER, ASSISTANT})
    closest = _closest_first(tables, tables.entries.glance_at_others(op.now, others, SAFETY), query)
    return tables.memories.with_seqs(each.seq for each, _ in closest[: tuning.ENTRIES_OF_OTHERS])


def _as_facts(tables: Tables, entries: list[Row], shown: Collection[str]) -> list[Row]:
    """A fact that says no more than its entry is shown in its place, under the caller's own id."""
    ids = {
        row.memory_id
        for row in entries
        if row.is_copy and row.speaker.name is None and not row.trace.pinned
    }
    facts = {row.id: row for row in tables.memories.with_ids(ids)}
    rows = [
        fact._replace(findings=entry.findings, expires_at=entry.expires_at)
        if (fact := facts.get(entry.memory_id)) and fact.text.rstrip(".!。") == entry.text
        else entry
        for entry in entries
    ]
    return [
        row
        for row, entry in zip(rows, entries, strict=True)
        if not (is_among(row, shown) or is_among(entry, shown))
    ]
