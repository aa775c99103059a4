"""Knowing a history again: which recorded conversation it continues, and from where.

Replayed messages have no lasting ids, so an exchange is known by a digest of its place, its words,
the words before it and the history's first message. Only the end of a long history is looked at.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from fadewell.agents import window
from fadewell.agents.layout import Layout
from fadewell.agents.messages import Message
from fadewell.storage.tables.prompts import Match, Prompts, Shown
from fadewell.text.digest import digest

_LATEST = 2  # Exchanges that are tried before all the rest: this turn's, and the one before.
_MESSAGES_BEFORE = 2
RETRY_SECONDS = 3_600  # How long an exchange with no answer counts as under way.


@dataclass
class Place:
    """Where a history stands. `known` is its latest exchange that is on record."""

    known: Match | None = None
    layout: Layout = field(default_factory=Layout)
    said: list[Shown] = field(default_factory=list)  # What is stored of `known`, and after it.
    same_reply: bool = False  # Whether `known` is over, and ends as the history has it.

    @property
    def start(self) -> int:
        """All before this position has been dealt with."""
        return self.known.position if self.known else 0

    @property
    def is_fork(self) -> bool:
        """Whether the recorded conversation went on differently."""
        return self.known is not None and self.known.last_position > self.known.position


def find(prompts: Prompts, thread: int, history: Sequence[Message], now: float) -> Place:
    starts, ends, end = window.starts(history), {}, len(history)
    for count in (_LATEST, None):
        for position in (batch := list(islice(starts, count))):
            ends[position], end = end, position
        marks = [mark(history, position) for position in batch]
        if marks and (found := prompts.matches(thread, marks)):
            break
    else:
        return Place()

    def ends_alike(match: Match) -> bool:
        return match.reply == ending(history, ends[match.position])

    known = max(found, key=lambda match: (match.position, ends_alike(match), match.recency))
    if _starts_anew(known, history, now):
        return Place()
    said = prompts.said(known.conversation, known.position)
    return Place(known, Layout.parse(known.layout), said, ends_alike(known))


def mark(history: Sequence[Message], position: int) -> int:
    first = window.first(history)
    near = history[max(first, position - _MESSAGES_BEFORE) : position + 1]
    words = (message.speech or message.calls for message in [*history[first : first + 1], *near])
    return digest(str(position), *words)


def ending(history: Sequence[Message], end: int) -> int:
    """A digest of the last message of the exchange that stops at `end`."""
    return digest(history[end - 1].speech.strip() if end else "")


def _starts_anew(known: Match, history: Sequence[Message], now: float) -> bool:
    """Many chats open with "hi". A lone first message is the same one only if it is under way."""
    if known.position != window.first(history) or known.position < len(history) - 1:
        return False
    if history and history[-1].stored:
        return False
    is_over = known.reply is not None or known.last_position > known.position
    return is_over or now - known.used_at > RETRY_SECONDS
