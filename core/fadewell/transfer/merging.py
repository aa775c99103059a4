"""Working out what an export adds to a scope, which may hold some of it already.

An import only adds. Where the store has a memory of its own, that stands, and so does what it has
withheld or forgotten of it.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from fadewell.history.links import ABANDONED
from fadewell.history.removal import receipt_for_id
from fadewell.records import MemoryType, State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, Row
from fadewell.storage.tables.reservations import is_reserved, reserved
from fadewell.storage.tables.threads import TurnRow
from fadewell.text.digest import digest
from fadewell.text.spans import Span, overlap
from fadewell.transfer.archive import UserRecord

_PAGE = 500


class Entry(NamedTuple):
    """Just enough of a memory to recognise it."""

    text: int
    fingerprint: int | None  # Only of a current note.
    identity: int  # Equal for two notes that may stand for each other.
    owner: str | None  # The memory that it was taken from, or of which it is an earlier wording.
    source_span: Span | None
    type: MemoryType
    outdated: bool

    @classmethod
    def of(cls, row: Row) -> "Entry":
        is_current_note = row.state != State.SUPERSEDED and not row.is_turn
        return cls(
            text=digest(row.full_text),
            fingerprint=row.fingerprint if is_current_note else None,
            identity=digest(row.source_id)
            if row.source_id and not row.is_fact
            else _fact_identity(row),
            owner=row.standing.successor if row.standing.reason == EDITED else row.derived_from,
            source_span=row.source_span,
            type=row.type,
            outdated=not row.standing.holds,
        )

    @property
    def counts(self) -> bool:
        """A profile entry is not counted as a memory."""
        return self.type is not MemoryType.PROFILE


@dataclass
class Outline:
    """One scope of an export, without its texts."""

    user: UserRecord
    threads: dict[int, list[TurnRow]] = field(default_factory=lambda: defaultdict(list))
    entries: dict[str, Entry] = field(default_factory=dict)
    receipts: dict[int, str] = field(default_factory=dict)


@dataclass
class Plan:
    is_merge: bool  # Whether the scope has memories already.
    aliases: dict[str, str] = field(default_factory=dict)  # The store's id for what it has.
    turn_numbers: dict[str, int] = field(default_factory=dict)  # The place held for each new turn.
    differing: list[str] = field(default_factory=list)  # What the store has in other words.
    deleted: list[str] = field(default_factory=list)  # The notes that it had, and has no more.


def plan_merge(tables: Tables, outline: Outline) -> Plan:
    """Match the export with the store, and reserve the places of its turns."""
    plan = Plan(is_merge=bool(tables.memories.page(0, 1)))
    for name, turns in outline.threads.items():
        _merge_thread(tables, name, turns, outline, plan)
    if plan.is_merge:
        for memory_id, own in _counterparts(tables, outline):
            plan.aliases[memory_id] = own.id
            if digest(own.full_text) != outline.entries[memory_id].text:
                plan.differing.append(own.id)
            if own.id != memory_id:
                tables.receipts.add(receipt_for_id(memory_id), own.id)
    _leave_out_deleted(tables, outline, plan)
    _follow_owners(tables, outline, plan)
    for receipt, memory_id in outline.receipts.items():
        # With a receipt for a note that is still to come, an interrupted import would lose it.
        if not (memory_id in outline.entries and receipt == receipt_for_id(memory_id)):
            tables.receipts.add(receipt, plan.aliases.get(memory_id, memory_id))
    return plan


def _leave_out_deleted(tables: Tables, outline: Outline, plan: Plan) -> None:
    for memory_id, entry in outline.entries.items():
        if memory_id in plan.aliases or entry.owner or entry.type is MemoryType.TURN:
            continue
        if own := tables.receipts.find(receipt_for_id(memory_id)):
            plan.aliases[memory_id] = own
            plan.deleted += [] if tables.memories.existing([own]) else [memory_id]


def _follow_owners(tables: Tables, outline: Outline, plan: Plan) -> None:
    """Where the store's own memory stands, so do its wordings, entries and extracted facts."""
    owned = defaultdict(list)
    for memory_id, entry in outline.entries.items():
        owned[entry.owner].append(memory_id)
    forgotten = set(_noted_as_gone(tables, outline)) if plan.is_merge else set()
    owners = list(plan.aliases)
    while owners:
        owner = owners.pop()
        for each in owned[owner]:
            if each in plan.aliases:
                continue
            if each in forgotten or not _is_missing(tables, outline, outline.entries[each]):
                plan.aliases[each] = plan.aliases[owner]
                owners.append(each)


def _noted_as_gone(tables: Tables, outline: Outline) -> Iterator[str]:
    """The ids for which the store has a receipt that the export lacks."""
    after = -1
    while receipts := tables.receipts.page(after, _PAGE):
        yield from (memory_id for each, memory_id in receipts if each not in outline.receipts)
        after = receipts[-1][0]


def _is_missing(tables: Tables, outline: Outline, claim: Entry) -> bool:
    """Whether the store has a claim's words, and has done nothing else with them.

    An import that was interrupted between a memory and its entries leaves it so.
    """
    span, sources = claim.source_span, tables.memories.with_ids([claim.owner or ""])
    if not (span and sources and (exported := outline.entries.get(sources[0].id))):
        return False
    [source] = sources
    if digest(source.full_text) != exported.text or source.standing.withholds(span):
        return False
    if source.standing.reason == ABANDONED and not exported.outdated:
        return False
    return not any(
        each.type is claim.type and overlap(each.source_span or (0, 0), span)
        for each in tables.memories.derived_from([source.id])
        if each.id not in outline.entries
    )


def _fact_identity(row: Row) -> int:
    return digest(
        row.full_text,
        row.trace.kind,
        json.dumps([row.tags, row.metadata, row.findings.dates, row.trace.pinned]),
    )


def _counterparts(tables: Tables, outline: Outline) -> Iterator[tuple[str, Row]]:
    """The store's memories with the same id, the same key, or the same fact."""
    ids = list(outline.entries)
    for start in range(0, len(ids), _PAGE):
        page = ids[start : start + _PAGE]
        same_id = {row.id: row for row in tables.memories.with_ids(page)}
        for memory_id in page:
            if own := same_id.get(memory_id) or _same_note(tables, outline, memory_id):
                yield memory_id, own


def _same_note(tables: Tables, outline: Outline, memory_id: str) -> Row | None:
    """Words that the store has withheld are withheld whatever tags or id they come with."""
    entry = outline.entries[memory_id]
    if entry.fingerprint is None:
        return None
    rows = tables.memories.with_fingerprint(entry.fingerprint)
    same = [row for row in rows if Entry.of(row).identity == entry.identity]
    same += tables.memories.withheld_with_fingerprint(entry.fingerprint)
    return next((row for row in same if row.id not in outline.entries), None)


def _merge_thread(
    tables: Tables, name: int, turns: list[TurnRow], outline: Outline, plan: Plan
) -> None:
    """Turns that the thread lacks go to its end, in their own order."""
    thread = tables.threads.open(name)
    stored = tables.threads.run(thread, 0, thread.length)
    sources = {own.source for own in stored}
    length = thread.length
    for turn, own in zip(turns, _twins(turns, stored), strict=True):
        entry = outline.entries.get(turn.memory)
        alive = entry is not None and entry.type is MemoryType.TURN  # Else a tombstone.
        if own is None:
            # Two stores may each have an "m1". The id stays with the turn that had it first.
            own = turn._replace(
                position=length, source=None if turn.source in sources else turn.source
            )
            tables.threads.append(thread, own := reserved(own) if alive else own)
            length += 1
        if is_reserved(own):
            plan.turn_numbers[turn.memory] = thread.turn_number(own.position)
        elif alive:
            plan.aliases[turn.memory] = own.memory


def _twins(turns: list[TurnRow], stored: list[TurnRow]) -> Iterator[TurnRow | None]:
    """The stored place of each turn: by memory, by id and content, or within a shared opening."""
    by_memory = {own.memory: own for own in stored}
    by_source = {(own.source, own.content): own for own in stored}
    aligned = True
    for position, turn in enumerate(turns):
        beside = stored[position] if position < len(stored) else None
        aligned = aligned and beside is not None and beside[1:3] == turn[1:3]
        named = None if turn.source is None else by_source.get((turn.source, turn.content))
        yield by_memory.get(turn.memory) or named or (beside if aligned else None)
