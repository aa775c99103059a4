"""A memory as the ledger holds it: a text, and a small part for each side of it.

Times are seconds since 1970. `columns` lays a row out flat for SQL.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta, timezone
from enum import StrEnum
from typing import Any, NamedTuple

from fadewell.fading.traces import Fading, Trace
from fadewell.records import Kind, Memory, MemoryType, State
from fadewell.runtime.clock import from_seconds
from fadewell.text.questions import with_question
from fadewell.text.spans import Span, close_gaps, overlap
from fadewell.text.speakers import ASSISTANT, USER, is_tool

EDITED = "edited"  # The `reason` of an earlier wording.
SURE = 1.0
AFTER_ALL = 2**62  # Above any `turn_number`.
# The `shared_from` of the person's own memory, read in a project. It is read-only there, but being
# no other's it has no label: its lines are unmarked, and its profile and instructions apply.
PERSONAL = ""
UNREAD = 0  # The `reader_version` of a stored text whose analysis waits in the queue.


class Via(StrEnum):
    """How a text came in, if not from a chat or the application's own call."""

    IMPORT = "import"
    TOOL = "tool"  # A model wrote it, or reworded it.


class Speaker(NamedTuple):
    """Who said it. A note has no name, and counts as the user's."""

    name: str | None = None
    role: str | None = None
    id: int = USER  # See `text/speakers.py`.
    is_user: int = 1  # See `writing/speakers.py`.

    @property
    def is_person(self) -> bool:
        return self.id != ASSISTANT and not is_tool(self.name, self.role)


class Ended(NamedTuple):
    """A span that no longer holds, and since when."""

    start: int
    stop: int
    at: float


class Followed(NamedTuple):
    """A span that must not show without a later memory."""

    start: int
    stop: int
    by: str
    sureness: float  # `SURE` if that has ended it, or else the weight of a doubt.


class Withheld(NamedTuple):
    """Where the text is blank, and the words that belong there. Erased words are spaces."""

    start: int
    words: str

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.words)


class Standing(NamedTuple):
    """How a text stands. `history/standing.py` alone works it out, from its links."""

    valid_to: float | None = None  # When the last of it ended.
    successor: str | None = None  # What last ended a part of it,
    reason: str | None = None  # and why.
    ended: Sequence[Ended] = ()
    newer: Sequence[Followed] = ()
    withheld: Sequence[Withheld] = ()
    outcome: str | None = None  # The effect of the last of its links that is one of `OUTCOMES`.

    @property
    def holds(self) -> bool:
        """Whether no part of it has ended."""
        return self.reason is None

    def ended_at(self, span: Span) -> float | None:
        moments = (at for start, stop, at in self.ended if overlap((start, stop), span))
        return min(moments, default=self.valid_to)

    def withholds(self, span: Span) -> bool:
        return any(overlap(each.span, span) for each in self.withheld)


class Findings(NamedTuple):
    """What the reader found in the text."""

    reader_version: int = UNREAD
    dates: Mapping[str, str] = {}  # {"yesterday": "2022-03-09"}
    borrowed: Sequence[tuple[int, int, str]] = ()  # Spans that are not the speaker's own words.
    passing: Sequence[tuple[int, int, float]] = ()  # Spans that hold only until a moment.
    told: Sequence[tuple[int, int, float]] = ()  # Spans that may be claims, with the chance.
    question: str | None = None  # The assistant's, if the text needs it to make sense.
    intent: str | None = None  # A turn's. This and the next two are in `reading/labels.py`.
    act: str | None = None  # An entry's, or that of a turn which tells how advice turned out.
    # The rest are an entry's.
    topic: str | None = None
    tells_change: int = 0  # Whether it is news, like "sold the car".
    is_serious: int = 0


class Gist(NamedTuple):
    """The shorter forms in which a faded memory shows. Each is None if it would equal the text."""

    condenser: str | None = None  # What wrote them.
    summary: str | None = None
    essence: str | None = None


class Row(NamedTuple):
    id: str
    type: MemoryType
    text: str  # What may be told of it: withheld words are blank.
    at: float  # When it was said, or happened.
    utc_offset: int
    created_at: float
    valid_from: float
    trace: Trace
    speaker: Speaker = Speaker()
    standing: Standing = Standing()
    findings: Findings = Findings()
    gist: Gist = Gist()
    state: str = "active"
    expires_at: float | None = None
    tags: Sequence[str] = ()
    metadata: Mapping[str, Any] = {}
    derived_from: str | None = None  # The id of the memory that it was taken from.
    source_span: Span | None = None  # Where in that memory its words stand.
    edited: int = 0  # Whether a person has reworded it.
    via: str | None = None  # See `Via`.
    fingerprint: int | None = None  # A digest of a document's key, or of a fact's wording.
    thread: str | None = None
    source_id: str | None = None  # A turn's id, a document's key, or an imported note's file.
    turn_number: int | None = None  # See `Thread.turn_number`.
    skipped: int = 0  # How many turns just before it are from another branch or chat.
    seq: int = 0  # The ledger's own number for the row, or 0 before it is stored.
    shared_from: str | None = None  # The shared scope that it was read from. Not a column.

    @property
    def moment(self) -> datetime:
        """When it happened, on the user's own day."""
        return from_seconds(self.at).astimezone(timezone(timedelta(seconds=self.utc_offset)))

    @property
    def follows(self) -> int:
        """The number of the turn before it in its chat. One not yet stored comes after all."""
        return self.turn_number - 1 - self.skipped if self.turn_number else AFTER_ALL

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
        return self.findings.topic == "instruction" and not (
            self.standing.valid_to or self.shared_from
        )

    @property
    def may_order(self) -> bool:
        """Only the user's own words, or the application's own call, make an instruction."""
        return self.via is None or (self.via == Via.IMPORT and self.speaker.name is not None)

    @property
    def is_copy(self) -> bool:
        """Whether it is an entry in its source's words, so that it stands as those words do."""
        return self.is_entry and not self.edited

    @property
    def memory_id(self) -> str:
        """The id under which a search finds its words."""
        return (self.is_copy and self.derived_from) or self.id

    @property
    def span(self) -> Span:
        return 0, len(self.text)

    @property
    def telling(self) -> str:
        """Its words as they make sense alone: an answer comes with its question."""
        return with_question(self.text, self.findings.question)

    @property
    def full_text(self) -> str:
        """With the withheld words. Only its owner may see this, and never a model."""
        text = self.text
        for start, words in self.standing.withheld:
            text = text[:start] + words + text[start + len(words) :]
        return text

    @property
    def outdated(self) -> tuple[str, ...]:
        """The words that no longer hold."""
        parts = (self.readable(self.text[start:stop]) for start, stop, _ in self.standing.ended)
        return tuple(dict.fromkeys(filter(None, parts)))

    def rests_on(self, span: Span) -> bool:
        """Whether it was taken from any of these words of its source."""
        return self.source_span is not None and overlap(self.source_span, span)

    def readable(self, text: str) -> str:
        """All or part of its text, without the gaps that withheld words have left."""
        return close_gaps(text) if self.standing.withheld else text

    def has_expired(self, now: float) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def lapsed(self, now: float) -> list[str]:
        """The words that told of a state which has passed."""
        spans = (slice(start, stop) for start, stop, end in self.findings.passing if end <= now)
        return [words for span in spans if (words := self.readable(self.text[span]))]

    def to_memory(self, fading: Fading, *, for_owner: bool = False) -> Memory:
        for_owner = for_owner and self.shared_from is None
        withheld = (words.strip() for _, words in self.standing.withheld if for_owner)
        return Memory(
            id=self.id,
            text=self.readable(self.full_text if for_owner else self.text),
            withheld=tuple(filter(None, withheld)),
            kind=Kind(self.trace.kind),
            priority=self.trace.priority,
            tags=tuple(self.tags),
            metadata=dict(self.metadata),
            pinned=bool(self.trace.pinned),
            fades=bool(self.trace.fades),
            speaker=self.speaker.name,
            role=self.speaker.role,
            thread=self.thread,
            source_id=self.source_id,
            at=self.moment,
            created_at=from_seconds(self.created_at),
            valid_to=None
            if self.standing.valid_to is None
            else from_seconds(self.standing.valid_to),
            strength=fading.strength(self.trace),
            level=fading.level(self.trace),
            state=State(self.state),
            dates=dict(self.findings.dates),
            outdated=self.outdated,
            superseded_by=self.standing.successor,
            reason=self.standing.reason,
            # An edit counts as a use, and it is the last one that the old wording has.
            edited_at=from_seconds(self.trace.reinforced_at)
            if self.standing.reason == EDITED
            else None,
            type=self.type,
            derived_from=self.derived_from,
            shared_from=self.shared_from,
            topic=self.findings.topic,
            question=self.findings.question,
            serious=bool(self.findings.is_serious),
            expires=None if self.expires_at is None else from_seconds(self.expires_at),
            expired=self.has_expired(fading.now),
            cursor=self.seq,
        )


View = Callable[[Row], Row]  # Applied to each row that is read.


def to_memories(rows: Iterable[Row], fading: Fading, *, for_owner: bool = False) -> list[Memory]:
    return [row.to_memory(fading, for_owner=for_owner) for row in rows]
