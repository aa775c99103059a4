"""The memories themselves."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from fadewell.clock import from_seconds
from fadewell.errors import NotFoundError
from fadewell.forgetting.fading import Fading
from fadewell.records import Kind, Memory, MemoryType, State
from fadewell.storage.database import Connection
from fadewell.storage.filters import Filter, condition, labels_of
from fadewell.storage.tables.prompts import wipe_blocks
from fadewell.storage.tables.scopes import Scope, Table
from fadewell.text.authorship import Borrowed

Recall = tuple[float, float]  # When a memory was recalled, and its stability from then on.

EDITED = "edited"  # The `reason` of an earlier wording.
UNREAD = 0  # The `reader_version` of a stored turn whose analysis waits in the queue.


class Row(NamedTuple):
    """A row of `memories`, with its JSON decoded. Times are seconds since 1970."""

    id: str
    type: MemoryType
    text: str
    kind: str
    priority: int
    pinned: int
    fades: int
    at: float  # When it was said, or happened.
    utc_offset: int
    created_at: float
    valid_from: float
    reinforced_at: float
    tags: Sequence[str] = ()
    metadata: Mapping[str, Any] = {}
    derived_from: str | None = None  # The id of the memory that it was taken from.
    fingerprint: int | None = None  # A digest of a document's key, or of a fact's wording.

    # Who said it, and where.
    speaker: str | None = None
    speaker_id: int = 0  # See `text/speakers.py`.
    role: str | None = None
    thread: str | None = None
    source_id: str | None = None  # A turn's id, or a document's key.
    turn_number: int | None = None  # See `Thread.turn_number`.

    # How it has faded and been used.
    state: str = "active"
    stability: float = 1.0
    ghosted_at: float | None = None
    recalls: Sequence[Recall] = ()

    # When it stopped holding, by which memory, and why.
    valid_to: float | None = None
    successor: str | None = None
    reason: str | None = None
    outdated: Sequence[str] = ()  # The parts of the text that no longer hold.
    expires_at: float | None = None

    # What analysis made of the text.
    reader_version: int = UNREAD
    dates: Mapping[str, str] = {}  # {"yesterday": "2022-03-09"}
    condenser: str | None = None  # What wrote the summary and the essence.
    summary: str | None = None  # None where it would equal the text, like the essence.
    essence: str | None = None
    borrowed: Sequence[Borrowed] = ()  # The spans that are not the speaker's own words.
    topic: str | None = None  # A profile entry's. See `profile/topics.py`.
    tells_change: int = 0  # Whether an entry is news, like "sold the car".

    seq: int = 0  # The ledger's own number for the row, or 0 before it is stored.
    shared_from: str | None = None  # The shared scope that it was read from. Not a column.

    @property
    def moment(self) -> datetime:
        """When it happened, on the user's own day."""
        return from_seconds(self.at).astimezone(timezone(timedelta(seconds=self.utc_offset)))

    @property
    def is_turn(self) -> bool:
        return self.type is MemoryType.TURN

    @property
    def is_document(self) -> bool:
        return self.type is MemoryType.DOCUMENT

    @property
    def is_fact(self) -> bool:
        """Remembered, or extracted by an LLM."""
        return self.type in (MemoryType.FACT, MemoryType.EXTRACTED)

    @property
    def is_extracted(self) -> bool:
        return self.type is MemoryType.EXTRACTED

    @property
    def is_entry(self) -> bool:
        return self.type is MemoryType.PROFILE

    @property
    def is_instruction(self) -> bool:
        """Whether it is a standing instruction of the user's that still holds."""
        return self.topic == "instruction" and not (self.valid_to or self.shared_from)

    @property
    def is_edited(self) -> bool:
        """Whether its words are newer than the day that it is dated."""
        return self.valid_from > self.at

    def has_expired(self, now: float) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def to_memory(self, fading: Fading) -> Memory:
        return Memory(
            id=self.id,
            text=self.text,
            kind=Kind(self.kind),
            priority=self.priority,
            tags=tuple(self.tags),
            metadata=dict(self.metadata),
            pinned=bool(self.pinned),
            fades=bool(self.fades),
            speaker=self.speaker,
            role=self.role,
            thread=self.thread,
            source_id=self.source_id,
            at=self.moment,
            created_at=from_seconds(self.created_at),
            valid_to=None if self.valid_to is None else from_seconds(self.valid_to),
            strength=fading.strength(self),
            level=fading.level(self),
            state=State(self.state),
            dates=dict(self.dates),
            outdated=tuple(self.outdated),
            superseded_by=self.successor,
            reason=self.reason,
            # An edit counts as a use, and it is the last one that the old wording has.
            edited_at=from_seconds(self.reinforced_at) if self.reason == EDITED else None,
            type=self.type,
            derived_from=self.derived_from,
            shared_from=self.shared_from,
            topic=self.topic,
            expires=None if self.expires_at is None else from_seconds(self.expires_at),
            expired=self.has_expired(fading.now),
        )


View = Callable[[Row], Row]  # Applied to each row that is read.


def to_memories(rows: Iterable[Row], fading: Fading) -> list[Memory]:
    return [row.to_memory(fading) for row in rows]


class TraceRow(NamedTuple):
    """Just enough of a memory to place it on the curve."""

    kind: str
    priority: int
    pinned: int
    fades: int
    stability: float
    reinforced_at: float
    seq: int


_ALL = 2**62
_SHORT_KEY = re.compile(r"m[0-9]{6}(?:[0-9]{3})?")
_ID_CHARS = 13
_SIGNS_OF_USE = {"stability", "reinforced_at", "recalls", "ghosted_at"}
COLUMNS = Row._fields[: Row._fields.index("seq") + 1]
_COLUMNS = ", ".join(COLUMNS)
_INSERT = (
    f"INSERT INTO memories (scope, {', '.join(COLUMNS[:-1])}) "
    f"VALUES ({', '.join('?' * len(COLUMNS))})"
)


_LISTS, _DICTS = ("tags", "recalls", "outdated", "borrowed"), ("metadata", "dates")
_JSON_PLACES = [Row._fields.index(name) for name in (*_LISTS, *_DICTS)]
_TYPE_PLACE = Row._fields.index("type")


def decode_row(cells: Sequence[Any]) -> Row:
    """A row from its columns. Most JSON cells are empty, and those skip the parser."""
    values = list(cells)
    values[_TYPE_PLACE] = MemoryType(values[_TYPE_PLACE])
    for place in _JSON_PLACES:
        cell = values[place]
        values[place] = [] if cell == "[]" else {} if cell == "{}" else json.loads(cell)
    return Row(*values)


def _encoded(values: Mapping[str, Any]) -> list[Any]:
    return [
        json.dumps(value) if name in _LISTS + _DICTS else str(value) if name == "type" else value
        for name, value in values.items()
    ]


class Memories(Table):
    """`+scope` in a query checks the scope, but keeps the planner off that column's indexes."""

    def __init__(self, db: Connection, scope: Scope, view: View | None = None) -> None:
        super().__init__(db, scope)
        self._view = view
        self.deleted = 0  # In this transaction.

    def insert(self, row: Row) -> Row:
        [(seq,)] = self._insert(row, " RETURNING seq")
        self.changed.add(seq)
        return row._replace(seq=seq)

    def insert_unread(self, row: Row) -> None:
        """Store a turn whose analysis is queued. Not asking for its `seq` saves a round trip."""
        self._insert(row, "")

    def update(self, row: Row, if_same: Sequence[str] = (), **values: Any) -> Row:
        """With `if_same`, only if those columns still hold what the row has."""
        columns = ", ".join(f"{name} = ?" for name in values)
        where = " AND ".join(f"{name} = ?" for name in ("seq", *if_same))
        self._db.run(
            f"UPDATE memories SET {columns} WHERE {where}",
            *(*_encoded(values), row.seq, *(getattr(row, name) for name in if_same)),
        )
        changed = row._replace(**values)
        if any(getattr(row, name) != values[name] for name in values.keys() - _SIGNS_OF_USE):
            self.changed.add(row.seq)
        if "tags" in values or "metadata" in values:
            self._db.run("DELETE FROM labels WHERE memory = ?", row.seq)
            self._label(changed)
        return changed

    def delete(self, seqs: list[int]) -> None:
        self._db.run("DELETE FROM memories WHERE seq IN ? AND +scope = ?", seqs, self._scope)
        self.deleted += len(seqs)
        if seqs:
            wipe_blocks(self._db)
        self.changed.update(seqs)

    def get(self, memory_id: str) -> Row:
        """By its id, or by the start of it, which is the short key of an excerpt."""
        rows = self.with_ids([memory_id])
        if not rows and _SHORT_KEY.fullmatch(memory_id):
            bounds = (memory_id.ljust(_ID_CHARS, digit) for digit in "09")
            rows = self._select("scope = ? AND id BETWEEN ? AND ? LIMIT 5", *bounds)
        if len(rows) > 1:
            ids = " and ".join(row.id for row in rows)
            raise NotFoundError(f"The key {memory_id!r} fits {ids}. Pass one of those.")
        if rows:
            return rows[0]
        raise NotFoundError(
            f"No memory has the id {memory_id!r} for this user and namespace. "
            "Take an id from a search or a listing."
        )

    def with_ids(self, ids: Iterable[str]) -> list[Row]:
        return self._select("scope = ? AND id IN ?", list(ids))

    def existing(self, ids: Iterable[str]) -> set[str]:
        sql = "SELECT id FROM memories WHERE scope = ? AND id IN ?"
        return {memory_id for (memory_id,) in self._db.run(sql, self._scope, list(ids))}

    def with_seqs(self, seqs: Iterable[int]) -> list[Row]:
        return self._select("+scope = ? AND seq IN ?", list(seqs))

    def with_fingerprint(self, fingerprint: int) -> list[Row]:
        rows = self._select("scope = ? AND fingerprint = ? AND state != 'superseded'", fingerprint)
        return sorted(rows, key=lambda row: row.seq)

    def in_thread(self, thread: str) -> list[Row]:
        sql, values = condition(Filter(thread=thread), self._scope)
        return self._select(f"+scope = ? AND {sql}", *values)

    def succeeded_by(self, ids: Iterable[str]) -> list[Row]:
        return self._select("+scope = ? AND successor IN ?", list(ids))

    def successors(self, seqs: list[int], steps: int) -> list[Row]:
        """What replaced these memories, what replaced that, and so on."""
        return self._select(
            "scope = ? AND id IN (WITH RECURSIVE later (id, step) AS ("
            "SELECT successor, 1 FROM memories WHERE seq IN ? UNION "
            "SELECT (SELECT successor FROM memories WHERE scope = ? AND id = later.id), step + 1 "
            "FROM later WHERE id IS NOT NULL AND step < ?) SELECT id FROM later)",
            *(seqs, self._scope, steps),
        )

    def derived_from(self, ids: Iterable[str]) -> list[Row]:
        return self._select("+scope = ? AND derived_from IN ?", list(ids))

    def passes(self, row: Row, wanted: Filter) -> bool:
        sql, values = condition(wanted, self._scope)
        return bool(
            self._db.run(f"SELECT 1 FROM memories m WHERE seq = ? AND {sql}", row.seq, *values)
        )

    def pinned(self, wanted: Filter, limit: int) -> list[Row]:
        sql, values = condition(wanted, self._scope)
        return self._select(
            f"scope = ? AND pinned = 1 AND state = 'active' AND {sql} ORDER BY seq DESC LIMIT ?",
            *(*values, limit),
        )

    def current_facts(self, min_priority: int, limit: int) -> list[Row]:
        """The newest first."""
        return self._select(
            "scope = ? AND type IN ('fact', 'extracted') AND successor IS NULL AND priority >= ? "
            "ORDER BY seq DESC LIMIT ?",
            *(min_priority, limit),
        )

    def likely_strongest(self, wanted: Filter, limit: int) -> list[Row]:
        """The last used and the longest lasting: the strongest are among these."""
        sql, values = condition(wanted, self._scope)
        active = f"scope = ? AND state = 'active' AND {sql}"
        recent = self._select(f"{active} ORDER BY reinforced_at DESC LIMIT ?", *values, limit)
        lasting = self._select(
            f"{active} AND (fades = 0 OR priority > 5) "
            "ORDER BY priority DESC, reinforced_at DESC LIMIT ?",
            *(*values, limit),
        )
        return list({row.seq: row for row in recent + lasting}.values())

    def latest_turns(self, wanted: Filter, limit: int) -> list[Row]:
        return self._latest(MemoryType.TURN, wanted, limit)

    def latest_facts(self, wanted: Filter, limit: int) -> list[Row]:
        return self._latest(MemoryType.FACT, wanted, limit)

    def _latest(self, type: MemoryType, wanted: Filter, limit: int) -> list[Row]:
        sql, values = condition(wanted, self._scope)
        return self._select(
            f"scope = ? AND type = ? AND state != 'superseded' AND {sql} "
            "ORDER BY at DESC, seq DESC LIMIT ?",
            *(str(type), *values, limit),
        )

    def listed(
        self, wanted: Filter, state: str | None, newest_first: bool, limit: int | None, offset: int
    ) -> list[Row]:
        sql, values = condition(wanted, self._scope)
        states = [state] if state else ["active", "dormant"]
        if wanted.as_of is not None and not state:
            states.append("superseded")
        return self._select(
            f"scope = ? AND {sql} AND state || '' IN ? "
            f"ORDER BY seq {'DESC' if newest_first else 'ASC'} LIMIT ? OFFSET ?",
            *(*values, states, _ALL if limit is None else limit, offset),
        )

    def page(self, after: int, limit: int) -> list[Row]:
        """Rows of every state and sort, in the order that they were stored."""
        return self._select("scope = ? AND seq > ? ORDER BY seq LIMIT ?", after, limit)

    def prunable(self, after: int, limit: int, states: list[str]) -> list[Row]:
        return self._select(
            "scope = ? AND seq > ? AND state || '' IN ? AND fades = 1 ORDER BY seq LIMIT ?",
            *(after, states, limit),
        )

    def put_to_sleep(self, seqs: list[int]) -> None:
        self._db.run("UPDATE memories SET state = 'dormant' WHERE seq IN ?", seqs)
        self.changed.update(seqs)

    def count(self, state: str) -> int:
        sql = "SELECT count(*) FROM memories WHERE scope = ? AND state = ? AND type != 'profile'"
        count: int = self._db.run(sql, self._scope, state)[0][0]
        return count

    def count_read_before(self, reader_version: int) -> int:
        count: int = self._db.run(
            "SELECT count(*) FROM memories WHERE scope = ? AND reader_version BETWEEN 1 AND ?",
            *(self._scope, reader_version - 1),
        )[0][0]
        return count

    def traces(self, state: str) -> list[TraceRow]:
        rows = self._db.run(
            f"SELECT {', '.join(TraceRow._fields)} FROM memories "
            "WHERE scope = ? AND state = ? AND type != 'profile'",
            *(self._scope, state),
        )
        return list(map(TraceRow._make, rows))

    def _select(self, where: str, *values: Any) -> list[Row]:
        rows = self._db.run(
            f"SELECT {_COLUMNS} FROM memories m WHERE {where}", self._scope, *values
        )
        return self._decoded(rows)

    def _decoded(self, rows: Iterable[Sequence[Any]]) -> list[Row]:
        decoded = map(decode_row, rows)
        return list(map(self._view, decoded) if self._view else decoded)

    def _insert(self, row: Row, returning: str) -> list[Any]:
        values = _encoded(row._asdict())[: len(COLUMNS) - 1]
        returned = self._db.run(_INSERT + returning, self._scope, *values)
        self._label(row)
        return returned

    def _label(self, row: Row) -> None:
        labels = labels_of(row.tags, row.metadata, self._scope)
        self._db.run_many(
            "INSERT INTO labels VALUES "
            "((SELECT seq FROM memories WHERE scope = ? AND id = ?), ?, ?, ?)",
            [(self._scope, row.id, *label) for label in labels],
        )
