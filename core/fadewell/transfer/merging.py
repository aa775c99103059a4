"""Working out what an export adds to a scope, which may hold some of it already.

An import only adds. Where the store has a memory of its own, or has forgotten a turn, that stands.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from fadewell.records import State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, Row
from fadewell.storage.tables.reservations import is_reserved, reserved
from fadewell.storage.tables.threads import TurnRow
from fadewell.text.digest import digest
from fadewell.transfer.archive import UserRecord

_PAGE = 500


class Entry(NamedTuple):
    """Just enough of a memory to recognise it."""

    text: int
    fingerprint: int | None  # Only of a current note.
    identity: int  # Equal for two notes that may stand for each other.
    owner: str | None  # The memory of which it is a profile entry or an earlier wording.
    is_turn: bool
    outdated: bool
    counts: bool  # A profile entry is not counted as a memory.

    @classmethod
    def of(cls, row: Row) -> "Entry":
        current = row.state != State.SUPERSEDED and not row.is_turn
        return cls(
            text=digest(row.text),
            fingerprint=row.fingerprint if current else None,
            identity=digest(row.source_id) if row.source_id else _fact_identity(row),
            owner=row.derived_from
            or (row.standing.successor if row.standing.reason == EDITED else None),
            is_turn=row.is_turn,
            outdated=row.standing.successor is not None,
            counts=not row.is_entry,
        )


@dataclass
class Outline:
    """One scope of an export, without its texts."""

    user: UserRecord
    threads: dict[int, list[TurnRow]] = field(default_factory=lambda: defaultdict(list))
    entries: dict[str, Entry] = field(default_factory=dict)
    receipts: dict[int, str] = field(default_factory=dict)


@dataclass
class Plan:
    aliases: dict[str, str] = field(default_factory=dict)  # The store's id for what it has.
    turn_numbers: dict[str, int] = field(default_factory=dict)  # The place held for each new turn.
    differing: list[str] = field(default_factory=list)  # What the store has in other words.


def plan_merge(tables: Tables, outline: Outline) -> Plan:
    """Match the export with the store, and reserve the places of its turns."""
    plan = Plan()
    for name, turns in outline.threads.items():
        _merge_thread(tables, name, turns, outline, plan)
    if tables.scope.passages:
        for memory_id, own in _counterparts(tables, outline):
            plan.aliases[memory_id] = own.id
            if digest(own.text) != outline.entries[memory_id].text:
                plan.differing.append(own.id)
    for memory_id, entry in outline.entries.items():
        if entry.owner in plan.aliases:
            plan.aliases.setdefault(memory_id, plan.aliases[entry.owner])
    for receipt, memory_id in outline.receipts.items():
        tables.receipts.add(receipt, plan.aliases.get(memory_id, memory_id))
    return plan


def _fact_identity(row: Row) -> int:
    return digest(
        row.text,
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
    entry = outline.entries[memory_id]
    rows = [] if entry.fingerprint is None else tables.memories.with_fingerprint(entry.fingerprint)
    others = (row for row in rows if row.id not in outline.entries)
    return next((row for row in others if Entry.of(row).identity == entry.identity), None)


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
        alive = entry is not None and entry.is_turn  # Else a tombstone.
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
