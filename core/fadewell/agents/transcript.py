"""Which turns of a history a thread stores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fadewell.agents import window
from fadewell.agents.messages import Message, label
from fadewell.agents.port import AgentPort
from fadewell.agents.settings import Settings
from fadewell.reading.reader import lead_of
from fadewell.records import Turn
from fadewell.text.digest import digest
from fadewell.writing import replays
from fadewell.writing.replays import Draft, Heard


class HistoryTurn(NamedTuple):
    """A message, or one part of a long one."""

    exchange: int  # Where its exchange starts in the history.
    position: int
    heard: Heard

    def with_draft(self, draft: Draft) -> "HistoryTurn":
        return self._replace(heard=replace(self.heard, draft=draft))


@dataclass(frozen=True)
class Transcript:
    port: AgentPort
    thread: str
    settings: Settings

    def turns(self, history: Sequence[Message], positions: Sequence[int]) -> list[HistoryTurn]:
        """What `capture` lets through. That is the caller's code, so hold no transaction."""
        return [
            HistoryTurn(exchange[0], i, heard)
            for exchange in window.exchanges(history, positions)
            for i in exchange
            for heard in self.heard(self.settings.captured(history[i], history[exchange[0]]))
        ]

    def screened(self, history: Sequence[Message], turn: HistoryTurn) -> HistoryTurn:
        """Less what must never be stored. It runs the reader, so hold no transaction."""
        op, before = self.port.memory.operation(), window.said_before(history, turn.position)
        draft = turn.heard.draft.masked_after(op, before)
        return turn.with_draft(draft.screened(op, lead_of(None, before)))

    def heard(self, turns: Sequence[Turn]) -> list[Heard]:
        drafts = (replays.draft(self.port.memory.operation(), turn, self.thread) for turn in turns)
        return [Heard(draft, _spare_id(draft.turn)) for draft in drafts if draft]

    def candidates(self, turns: Sequence[HistoryTurn]) -> list[list[str]]:
        """For each turn, the memories that it may be, forgotten or not."""
        with self.port.tables() as tables:
            thread = tables.threads.find(digest(self.thread))
            return replays.candidates(tables, thread, [turn.heard for turn in turns])

    def unkept(self, ids: Iterable[str]) -> set[str]:
        """Those that were never stored, but may stay in their own prompts."""
        with self.port.tables() as tables:
            return tables.threads.unkept(tables.threads.find(digest(self.thread)), ids)


def wording(turn: Turn) -> int:
    """The digest under which a conversation's record keeps a turn."""
    return digest(turn.role or "", turn.text)


def _spare_id(turn: Turn) -> str | None:
    words = turn.text.encode(errors="replace").decode()
    return turn.id and label(f"{turn.id}~{digest(words):x}")
