"""Knowing a history again: which recorded conversation it continues, and from where.

Replayed messages have no lasting ids, so an exchange is known by its mark: a digest of its
position, its words, the words before it and the history's first message. Only the end of a long
history is looked at.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, takewhile

from fadewell.agents import window
from fadewell.agents.messages import Message
from fadewell.storage.ledger import Tables
from fadewell.storage.tables.erased import reply_digest
from fadewell.storage.tables.prompts import How, KnownExchange, Prompts, Shown
from fadewell.text.digest import digest
from fadewell.writing.replays import locate

DEFAULT_THREAD = "default"
RETRY_SECONDS = 3_600  # How long an exchange with no answer counts as under way.

_LATEST = 2  # Exchanges that are tried before all the rest: this turn's, and the one before.
_MESSAGES_BEFORE = 2


@dataclass(frozen=True)
class Match:
    """A history beside the record. `known` is its latest exchange that is on record."""

    history: Sequence[Message]
    known: KnownExchange | None = None
    messages: list[Shown] = field(default_factory=list)  # The record of `known`, and after it.

    @property
    def start(self) -> int:
        """All before this position has been dealt with."""
        return self.known.position if self.known else 0

    @property
    def new(self) -> list[int]:
        """Where the exchanges after `known` start, the latest first."""
        after = self.known.position if self.known else -1
        return list(takewhile(lambda position: position > after, window.starts(self.history)))

    @property
    def end(self) -> int:
        """Where `known` stops in the history."""
        return min(self.new, default=len(self.history))

    @property
    def is_fork(self) -> bool:
        """Whether the recorded conversation went on differently."""
        return self.known is not None and self.known.last_position > self.known.position

    @property
    def same_reply(self) -> bool:
        """Whether `known` is over, and ends as the history has it."""
        return self.known is not None and self.known.reply == ending(self.history, self.end)

    @property
    def said(self) -> list[Shown]:
        """The turns that are on record for `known`."""
        return [row for row in self.messages if row.position == self.start and row.how == How.SAID]

    @property
    def discarded(self) -> list[Shown]:
        """The replies that `known` had before."""
        return [row for row in self.messages if row.position == self.start and row.is_discarded]


class Matcher:
    """Matches the histories of one model call, while other calls may change the record."""

    def __init__(self, thread: str) -> None:
        self._thread = thread
        self._other_chats: set[int] | None = None  # As the call's first look at an opening found.

    def match(self, tables: Tables, history: Sequence[Message], now: float) -> Match:
        known = _latest_known(tables.prompts, digest(self._thread), history)
        match = Match(history)
        if known:
            messages = tables.prompts.messages(known.conversation, known.position)
            match = Match(history, known, messages)
        if window.first(history) < len(history) - 1 or (history and history[-1].stored):
            return match
        if self._other_chats is None:
            self._other_chats = set(tables.prompts.conversations(digest(self._thread)))
            if known and self._is_same_opening(tables, match, known, now):
                self._other_chats.discard(known.conversation)
        return Match(history) if known and known.conversation in self._other_chats else match

    def _is_same_opening(
        self, tables: Tables, match: Match, known: KnownExchange, now: float
    ) -> bool:
        """Many chats open with "hi", so a lone first message needs more than the same words."""
        ids = [turn.id for message in match.history[-1:] for turn in message.turns() if turn.id]
        if ids and locate(tables, self._thread, ids):
            return True
        if match.is_fork or now - known.used_at > RETRY_SECONDS:
            return False
        if known.reply is None:  # A retry.
            return True
        # The reply is asked for again, if the thread is a named one that holds nothing else.
        is_whole = all(row.memory is not None for row in match.said)
        is_alone = self._other_chats == {known.conversation}
        return is_whole and is_alone and self._thread != DEFAULT_THREAD


def mark(history: Sequence[Message], position: int) -> int:
    first = window.first(history)
    near = history[max(first, position - _MESSAGES_BEFORE) : position + 1]
    words = (message.speech or message.calls for message in [*history[first : first + 1], *near])
    return digest(str(position), *words)


def ending(history: Sequence[Message], end: int) -> int:
    """A digest of the reply with which an exchange stops at `end`, or 0 if nothing answered it."""
    return reply_digest(history[end - 1].speech) if end and history[end - 1].role != "user" else 0


def erased_until(tables: Tables, thread: str, match: Match, fresh_from: int) -> int:
    """The messages before this position were said before their user was erased."""
    history, user_id = match.history, tables.scope.user_id
    starts = match.new[::-1]
    ends = dict(pairwise([*starts, len(history)]))
    replies = {end: ending(history, end) for end in ends.values() if end <= fresh_from}
    replies = {end: reply for end, reply in replies.items() if history[end - 1].is_answer}
    erased = tables.erased.replies(user_id, replies.values())
    found = [(n, end) for n, (end, reply) in enumerate(replies.items(), 1) if reply in erased]
    # One stock reply in a long history proves nothing, so half of them must be known.
    sure = [end for count, (n, end) in enumerate(found, 1) if 2 * count >= n]
    if match.known is None:
        marks = {mark(history, start): end for start, end in ends.items()}
        sure += [marks[each] for each in tables.erased.under_way(user_id, digest(thread), marks)]
    return max(sure, default=0)


def _latest_known(
    prompts: Prompts, thread: int, history: Sequence[Message]
) -> KnownExchange | None:
    """Of several conversations, that with the same reply, else one that waits for a reply."""
    starts, end = window.starts(history), len(history)
    ends: dict[int, int] = {}

    def likeness(known: KnownExchange) -> tuple[int, bool, bool, int]:
        same_reply = known.reply == ending(history, ends[known.position])
        return known.position, same_reply, known.reply is None, known.recency

    for count in (_LATEST, None):
        for position in (batch := list(islice(starts, count))):
            ends[position], end = end, position
        marks = [mark(history, position) for position in batch]
        if marks and (found := prompts.with_marks(thread, marks)):
            return max(found, key=likeness)
    return None
