"""A memory as the ledger holds it."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from fadewell.fading.traces import Fading
from fadewell.reading.authorship import Borrowed
from fadewell.records import Kind, Memory, MemoryType, State
from fadewell.runtime.clock import from_seconds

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


COLUMNS = Row._fields[: Row._fields.index("seq") + 1]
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


def encode_cells(values: Mapping[str, Any]) -> list[Any]:
    return [
        json.dumps(value) if name in _LISTS + _DICTS else str(value) if name == "type" else value
        for name, value in values.items()
    ]
