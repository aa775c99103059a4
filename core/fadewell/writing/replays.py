"""Is this a replay? Which stored turn a given turn is, if any, is decided here and nowhere else.

Ask inside the transaction that stores the turn, so that of two calls at once only one stores it.
A thread keeps the digests of a forgotten turn, so a replay does not bring that back either.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from fadewell.calls.operation import Operation
from fadewell.privacy.screening import screened
from fadewell.reading.model.inputs import Lead
from fadewell.records import RECALL_PREFIX, Turn
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.threads import Thread, TurnRow, Unkept
from fadewell.text.digest import digest
from fadewell.writing.drafts import draft_turn, masked_after

GONE = "gone:"  # Opens a stand-in for the id of a turn that was erased without a trace.
RECALL_KEY = re.compile(rf"{RECALL_PREFIX}(\w+)")


class Draft(NamedTuple):
    """A turn as it would be stored, with the digests by which its thread knows it again."""

    turn: Turn
    row: Row
    content: int
    is_kept: bool = True  # If not, only the digests are stored.
    unkept: Unkept | None = None  # Without it, one that is not kept counts as forgotten.

    @property
    def source(self) -> int | None:
        return None if self.row.source_id is None else digest(self.row.source_id)

    def masked_after(self, op: Operation, before: Sequence[Row | Turn]) -> "Draft":
        """Its digests stay, so that a replay is known even without the turns before it."""
        return self._replace(row=masked_after(op, self.row, before))

    def screened(self, op: Operation, lead: Lead) -> "Draft":
        """Its digests stay those of what was said, so that a replay is known without a model."""
        row = screened(op, self.row, lead) if self.is_kept else self.row
        how = Unkept.WITH_REPLIES if self.row.speaker.is_person else Unkept.ALONE
        return self._replace(row=row) if row else self._replace(is_kept=False, unkept=how)

    def after(self, previous: str | None) -> "Draft":
        """The reply to a message that is not kept is not kept either."""
        is_lost = previous == Unkept.WITH_REPLIES and not self.row.speaker.is_person
        return self._replace(is_kept=False, unkept=Unkept.WITH_REPLIES) if is_lost else self

    def forgotten(self) -> "Draft":
        return self._replace(is_kept=False, unkept=None)


def draft(op: Operation, turn: Turn, thread_name: str) -> Draft | None:
    """None for a turn that is never stored."""
    if (row := draft_turn(op, turn, thread_name)) is None:
        return None
    return Draft(turn, row, digest(turn.speaker, row.text, str(row.at if turn.at else "")))


def locate(tables: Tables, thread_name: str, turn_ids: list[str]) -> dict[str, str | None]:
    """The memory id of each turn that was ever stored, or None if it has been forgotten."""
    sources = {digest(turn_id): turn_id for turn_id in turn_ids}
    stored = tables.threads.with_sources(tables.threads.find(digest(thread_name)), sources)
    alive = tables.memories.existing(stored.values())
    return {sources[s]: memory if memory in alive else None for s, memory in stored.items()}


# A batch from `add_turns`, of which nothing is known but the turns themselves.


def in_batch(tables: Tables, thread: Thread, batch: Sequence[Draft]) -> dict[int, str]:
    """The memories of the replayed turns, by index. One with no id is known by its neighbours."""
    if not thread.length:
        return {}
    by_id = tables.threads.with_sources(thread, {d.source for d in batch if d.source is not None})
    run = _opening_run(tables, thread, batch) if any(d.source is None for d in batch) else []
    found = {}
    for index, each in enumerate(batch):
        if each.source in by_id:
            found[index] = by_id[each.source]
        elif each.source is None and index < len(run):
            found[index] = run[index].memory
    return found


def twins(batch: Sequence[Draft]) -> dict[int, int]:
    """An id that a batch uses twice stands for its first turn. Maps each later index to that."""
    first: dict[int, int] = {}
    return {
        index: first[each.source]
        for index, each in enumerate(batch)
        if each.source is not None and first.setdefault(each.source, index) != index
    }


def _opening_run(tables: Tables, thread: Thread, batch: Sequence[Draft]) -> list[TurnRow]:
    """The longest stored run with which the batch opens.

    The run must reach the end of the thread or of the batch. A lone, undated "yes" repeats only
    the thread's last turn: anywhere else, it is a second yes.
    """
    longest: list[TurnRow] = []
    for start in tables.threads.positions_of(thread, batch[0].content):
        run = tables.threads.run(thread, start, len(batch))
        matches = all(old.content == new.content for old, new in zip(run, batch, strict=False))
        convincing = len(run) > 1 or batch[0].turn.at or start == thread.length - 1
        if matches and convincing and len(run) > len(longest):
            longest = run
    return longest


# An agent's history, which is handed over whole at every call.


class Age(Enum):
    NEW = auto()  # Just said, so a second "yes" is a turn of its own.
    OLD = auto()  # It came with the history, and may have been stored.
    STORED = auto()  # It was stored. If no trace of it is left, its user was erased.


@dataclass(frozen=True)
class Heard:
    """A turn of a history, and what the agent knows of it."""

    draft: Draft
    spare_id: str | None  # The id that it is stored under, if its own was used for other words.
    age: Age = Age.OLD
    recorded: Collection[str] = ()  # The memories that are on record for its exchange.
    unanswered: Collection[str] = ()  # Those of which it may be a retry.


class Verdict(NamedTuple):
    memory: str | None  # None if the turn is new.
    id_is_taken: bool = False  # By other words, so a new turn needs its spare id.


def in_history(
    tables: Tables, thread: Thread, history: Sequence[Heard], elsewhere: Collection[str]
) -> list[Verdict]:
    """A verdict for each turn. `elsewhere` is the memories that other messages of its history are.

    The first of these decides: the record of its exchange, its id, a retry, and its words.
    """
    verdicts, used = [], set()
    traces = _Traces(tables, thread, history)
    for index, heard in enumerate(history):
        alike = traces.with_words_of(heard)
        free = [memory for memory in alike if memory not in used]
        named = traces.with_id_of(heard)
        choices = [memory for memory in free if memory in heard.recorded]
        if named and (heard.age is not Age.NEW or named in alike):
            choices.append(named)
        choices += [memory for memory in reversed(alike) if memory in heard.unanswered]
        if heard.age is not Age.NEW:
            choices += [memory for memory in free if memory not in elsewhere]
        if heard.age is Age.STORED:
            choices.append(alike[-1] if alike else f"{GONE}{index}")
        verdicts.append(Verdict(choices[0]) if choices else Verdict(None, named is not None))
        used.add(choices[0] if choices else heard.draft.row.id)
        if not choices:
            traces.add(heard)
    return verdicts


def candidates(tables: Tables, thread: Thread, history: Sequence[Heard]) -> list[list[str]]:
    """All that each turn may be, forgotten or not: the memory with its id, else with its words."""
    traces = _Traces(tables, thread, history)
    return [
        [named] if (named := traces.with_id_of(heard)) else traces.with_words_of(heard)
        for heard in history
    ]


class _Traces:
    """What a thread holds under the ids and the words of some turns."""

    def __init__(self, tables: Tables, thread: Thread, history: Sequence[Heard]) -> None:
        sources = {source for heard in history for source in _sources(heard)}
        self._by_id = tables.threads.with_sources(thread, sources)
        self._by_words: dict[int, list[str]] = {heard.draft.content: [] for heard in history}
        for content, memory in tables.threads.with_contents(thread, self._by_words):
            self._by_words[content].append(memory)

    def with_id_of(self, heard: Heard) -> str | None:
        """A turn that was resumed from the thread has its recall key for an id."""
        found = [self._by_id[source] for source in _sources(heard) if source in self._by_id]
        return next(iter(found + RECALL_KEY.findall(heard.draft.turn.id or "")), None)

    def with_words_of(self, heard: Heard) -> list[str]:
        """The earliest first."""
        return self._by_words[heard.draft.content]

    def add(self, heard: Heard) -> None:
        """A new turn, which a later one of the same history may repeat."""
        self._by_words[heard.draft.content].append(heard.draft.row.id)
        if free := [source for source in _sources(heard) if source not in self._by_id]:
            self._by_id[free[-1]] = heard.draft.row.id


def _sources(heard: Heard) -> list[int]:
    """The digests of its spare id and of its own."""
    return [digest(name) for name in (heard.spare_id, heard.draft.row.source_id) if name]
