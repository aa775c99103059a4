"""What a client gets back. Each field is the Python record's field of the same name."""

import json
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field, field_validator

from fadewell import Action, Kind, Level, MemoryType, State


class _Shape(BaseModel, from_attributes=True):
    pass


class Memory(_Shape):
    id: str
    text: str
    type: MemoryType
    kind: Kind
    topic: str | None
    question: str | None = Field(description="What the assistant had asked, for a short answer.")
    serious: bool
    priority: int
    tags: list[str]
    metadata: dict[str, Any]
    pinned: bool
    fades: bool
    speaker: str | None
    role: str | None
    thread: str | None
    source_id: str | None
    derived_from: str | None
    shared_from: str | None
    at: datetime
    dates: dict[str, str]
    created_at: datetime
    edited_at: datetime | None
    strength: float
    level: Level
    state: State
    expires: datetime | None
    expired: bool
    valid_to: datetime | None
    superseded_by: str | None
    reason: str | None = Field(description="Why it ended, wholly or in part.")
    outdated: list[str] = Field(description="The parts of the text that no longer hold.")
    withheld: list[str] = Field(description="The parts that no search or context tells.")
    recall_key: str
    revision: str

    @field_validator("metadata")
    @classmethod
    def _encodable(cls, metadata: dict[str, Any]) -> Any:
        """It may hold half an emoji, which UTF-8 cannot."""
        return json.loads(json.dumps(metadata, ensure_ascii=False).encode(errors="replace"))


class Ending(_Shape):
    memory: Memory
    words: str = Field(description="The words that no longer hold.")
    reason: str
    at: datetime
    by: Memory | None = Field(description="The later words that ended them, if any are stored.")


class Withholding(_Shape):
    memory: Memory
    reason: str
    erases_at: datetime | None = Field(description="If null, they stay until a person decides.")


class _Paged(_Shape):
    next_offset: int | None = Field(description="The next page's offset, if there is one.")


class Page(_Paged):
    memories: list[Memory]
    next_after: int | None = Field(description="Unlike an offset, it holds as the list changes.")


class Endings(_Paged):
    endings: list[Ending]


class Withholdings(_Paged):
    withholdings: list[Withholding]


class Saved(_Shape):
    id: str
    action: Action
    replaced: list[str]


class Hit(_Shape):
    text: str = Field(description="What to give a model: the memory, with its marks.")
    score: float
    why: dict[str, float]
    memory: Memory
    newer: list[Memory]


class ContextItem(_Shape):
    text: str
    tokens: int
    level: Level
    section: str
    score: float | None
    memory: Memory


class Context(_Shape):
    text: str = Field(description="The block for the prompt. Empty if there is nothing to show.")
    tokens: int
    pressure: float
    items: list[ContextItem]
    left_out: list[str] = Field(description="The ids of pinned memories that did not fit.")


class Source(_Shape):
    """The memory that an entry was taken from."""

    id: str
    text: str = Field(description="The words around the entry.")
    kind: Kind
    speaker: str | None
    at: datetime


class Entry(_Shape):
    memory: Memory
    source: Source | None


class Topic(_Shape):
    topic: str
    count: int
    entries: list[Entry]


class Link(_Shape):
    kind: str
    weight: float
    memory: Memory


class UserNamespace(_Shape):
    user: str
    namespace: str


class Erased(_Shape):
    erased: int


class Failure(_Shape):
    error: str
