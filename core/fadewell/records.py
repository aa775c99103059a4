"""The values that go into a memory bank and come out of it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Self, SupportsIndex, TypeVar, overload

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


class MemoryType(StrEnum):
    """How a memory came to be."""

    TURN = "turn"  # A message, from `add_turns`.
    FACT = "fact"  # From `remember`, or a note with no key.
    DOCUMENT = "document"  # A note with a key.
    PROFILE = "profile"  # What a user told of themselves, copied word for word from another memory.
    EXTRACTED = "extracted"  # A fact that an LLM wrote down from a turn.


class Kind(StrEnum):
    """What sort of knowledge a memory holds, which sets how fast it fades."""

    STRATEGY = "strategy"
    FACT = "fact"
    EPISODE = "episode"
    ASSUMPTION = "assumption"
    FAILURE = "failure"


class Level(StrEnum):
    """How much of a memory is shown, from all of it to a one-line pointer."""

    FULL = "full"
    SUMMARY = "summary"
    ESSENCE = "essence"
    GHOST = "ghost"


class State(StrEnum):
    """A dormant memory shows only when asked for. A superseded one is history.

    A withheld one is stored, but none of its words are told.
    """

    ACTIVE = "active"
    DORMANT = "dormant"
    SUPERSEDED = "superseded"
    WITHHELD = "withheld"


class Action(StrEnum):
    """What a write did."""

    ADDED = "added"
    REINFORCED = "reinforced"
    SUPERSEDED = "superseded"
    UPDATED = "updated"  # A keyed note replaced the one with its key.
    UNCHANGED = "unchanged"  # The turn or keyed note was already stored.
    NOT_KEPT = "not kept"  # It was off the record, or all on a topic that is never stored.


RECALL_PREFIX = "recall:fiber:"


class Tabular:
    """Shows as a table in a notebook. The display code lies above this module, so it loads late."""

    def _repr_html_(self) -> str:
        from fadewell.notebook.tables import to_html

        return to_html(self)

    def to_dataframe(self) -> "pd.DataFrame":
        """Every field, uncut, as a pandas DataFrame. Needs the `notebook` extra."""
        from fadewell.notebook.frames import to_dataframe

        return to_dataframe(self)


@dataclass(frozen=True)
class Turn:
    """One message of a conversation. Its `id` is unique within its thread."""

    speaker: str
    text: str
    at: datetime | None = None
    id: str | None = None
    role: str | None = None
    priority: int = 5
    tags: Sequence[str] = ()
    metadata: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Note:
    """One input of `add_notes`: the arguments of `remember`, and an optional key.

    A note with a `key` is a document. It is kept as given, never reconciled or pruned, and
    replaces the note that had the key before.
    """

    text: str
    kind: str = "fact"
    priority: int = 5
    tags: Sequence[str] = ()
    metadata: Mapping[str, Any] | None = None
    at: datetime | None = None
    pinned: bool = False
    fades: bool = True
    key: str | None = None
    expires: datetime | date | None = None  # A date counts to its end.


@dataclass(frozen=True)
class Saved:
    """The outcome of a write. `replaced` holds the ids of the memories that it outdated."""

    id: str
    action: Action
    replaced: tuple[str, ...] = ()


@dataclass(frozen=True)
class Memory(Tabular):
    """A stored memory, with its strength and resting level at the moment it was read."""

    id: str
    text: str
    kind: Kind
    priority: int
    tags: tuple[str, ...]
    metadata: dict[str, Any] = field(hash=False)
    pinned: bool
    fades: bool
    speaker: str | None
    role: str | None
    thread: str | None
    source_id: str | None  # A turn's id, a note's key, or an imported note's file.
    at: datetime
    created_at: datetime
    valid_to: datetime | None
    strength: float
    level: Level
    state: State
    dates: dict[str, str] = field(default_factory=dict, hash=False)  # "yesterday": "2022-03-09"
    outdated: tuple[str, ...] = ()  # The parts of the text that no longer hold.
    superseded_by: str | None = None
    reason: str | None = None  # Why it was superseded.
    edited_at: datetime | None = None  # Of an earlier wording: when an edit replaced it.
    type: MemoryType = MemoryType.FACT
    derived_from: str | None = None  # The id of the memory that an entry or extracted fact is from.
    shared_from: str | None = None  # The shared scope that it is from, or None for the user's own.
    topic: str | None = None  # What a profile entry is about, such as "health".
    expires: datetime | None = None
    expired: bool = False
    withheld: tuple[str, ...] = ()  # The parts of the text that no search or context tells.
    question: str | None = None  # What the assistant had asked, if the text is a short answer.
    serious: bool = False  # Whether an entry tells of an allergy, a medicine or the like.
    cursor: int = field(default=0, compare=False, repr=False)  # For `memories(after=)`.

    @property
    def recall_key(self) -> str:
        return RECALL_PREFIX + self.id

    @property
    def revision(self) -> str:
        """Changes when it is edited, outdated or withheld, but not when it fades or is recalled."""
        stored = [self.text, self.kind, self.priority, self.tags, self.metadata, self.pinned]
        standing = [self.superseded_by, self.outdated, self.withheld]
        content = json.dumps([*stored, self.fades, *standing])
        return hashlib.sha256(content.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Hit(Tabular):
    """A search result. `score` is relevance from 0 to 1; `why` is each signal's contribution.

    `text` is what to give a model: the memory with the marks that a context would put on it, and
    the `newer` statements that must show beside it.
    """

    memory: Memory
    score: float
    why: dict[str, float] = field(hash=False)
    text: str = ""
    newer: tuple[Memory, ...] = ()


@dataclass(frozen=True)
class Ending:
    """Words that no longer hold. `memory` has them, and is their profile entry if they made one."""

    memory: Memory
    words: str
    reason: str  # Such as "done", "withdrawn" or "expired".
    at: datetime
    by: Memory | None  # The later words that ended them, if any are stored.


@dataclass(frozen=True)
class Withholding:
    """A memory with its withheld words. With no `erases_at`, they stay until a person decides."""

    memory: Memory
    reason: str  # Such as "asked to forget" or "rejected".
    erases_at: datetime | None


class _TabularList(list[T], Tabular):
    """An ordinary list, which stays a table when it is sliced."""

    @overload
    def __getitem__(self, index: SupportsIndex) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: SupportsIndex | slice) -> T | Self:
        if isinstance(index, slice):
            return type(self)(super().__getitem__(index))
        return super().__getitem__(index)


class MemoryList(_TabularList[Memory]):
    """A list of memories."""


class HitList(_TabularList[Hit]):
    """A list of hits, the best first."""


@dataclass(frozen=True)
class ContextItem:
    """One memory in a context, with the text that is shown of it, and why it is there."""

    memory: Memory
    level: Level
    text: str
    section: str = "recalled"  # Or "pinned", or "profile".
    score: float | None = None  # As `Hit.score`. None if no query found it.


@dataclass(frozen=True)
class Context(Tabular):
    """A block of recalled memories for a prompt. `text` is empty when there is nothing to show."""

    text: str
    tokens: int
    items: tuple[ContextItem, ...]
    pressure: float = 0.0
    left_out: tuple[str, ...] = ()  # The ids of pinned memories that did not fit.

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Stats(Tabular):
    """Counts for one scope. `total`, `levels` and `kinds` cover active and dormant memories."""

    total: int
    active: int
    dormant: int
    superseded: int
    pinned: int  # Profile entries too.
    profile: int
    threads: int
    levels: dict[str, int]
    kinds: dict[str, int]
    llm_calls: int
    llm_tokens: int
    queued: int = 0  # Jobs that wait to be done, the failing ones included.
    failing: int = 0  # Jobs whose last try failed.
    withheld: int = 0  # Memories of which any words are withheld.


@dataclass(frozen=True)
class CurvePoint:
    """A memory's strength and level at a moment. `recalled` marks a reinforcement."""

    at: datetime
    strength: float
    level: Level
    recalled: bool = False


@dataclass(frozen=True)
class Link:
    """A neighbour in the graph. `kind` is similar, entity, conversation or supersedes."""

    memory: Memory
    kind: str
    weight: float


@dataclass
class UpkeepReport:
    """What `consolidate` did or, in a dry run, would do."""

    dry_run: bool = False
    scanned: int = 0
    pruned: int = 0
    folded: int = 0
    backfilled: int = 0
    llm_calls: int = 0
    llm_tokens: int = 0
    problems: list[str] = field(default_factory=list)
