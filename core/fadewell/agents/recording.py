"""Bringing the record of a conversation up to a history, which may have forked from it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise, takewhile
from typing import NamedTuple

from fadewell.agents import places, tracing, window
from fadewell.agents.layout import Layout
from fadewell.agents.messages import Message
from fadewell.agents.places import Place
from fadewell.agents.port import AgentPort
from fadewell.agents.redacting import quotes
from fadewell.agents.storing import Piece, Storer
from fadewell.storage.tables.prompts import How, Prompts, Shown
from fadewell.text.digest import digest

_ALIKE = 0.5  # The least share of its words that an edited message keeps.
_COMPARED_WORDS = 200


class _Replaced(NamedTuple):
    """The turns that an edit took out of a conversation."""

    conversation: int
    position: int
    ids: list[str]


@dataclass(frozen=True)
class Recorder:
    storer: Storer
    history: Sequence[Message]
    place: Place

    @property
    def _port(self) -> AgentPort:
        return AgentPort(self.storer.memory)

    def before_prompt(self, is_rewound: Callable[[], bool], *, store_all: bool) -> int:
        """Store the earlier exchanges, put the last on record, and return the conversation."""
        history, known, asking = self.history, self.place.known, window.current(self.history)
        replaced = self._replaced(is_rewound)
        pieces = self.storer.unrecorded(history, self.place)
        if not (store_all or replaced):
            pieces = [piece for piece in pieces if piece.position < asking or piece.stored]
        self._store(pieces, asking)
        ending = {}
        if known and known.position == asking and history and not history[-1].is_answer:
            ending = {"reply": None}  # If it was over, it is being answered again.
        return self._record(pieces, replaced, ending)

    def after_saying(self, fresh_from: int, *, over: bool) -> None:
        history, place = self.history, self.place
        if place.known and place.known.asked and not self._new_exchanges():
            fresh_from = min(fresh_from, place.start + 1)  # A reply to our own prompt is no replay.
        replaced = self._replaced(lambda: False)
        pieces = self.storer.unrecorded(history, place)
        if self._new_exchanges():
            self.storer.recognise_prompted([p for p in pieces if p.position >= fresh_from])
        self._store(pieces, fresh_from)
        if pieces or not place.is_fork or self._new_exchanges():  # Else it only went back.
            ending = {"reply": places.ending(history, len(history))} if over else {}
            self._record(pieces, replaced, ending)

    def _store(self, pieces: list[Piece], fresh_from: int) -> None:
        if pieces:
            with tracing.traced("store") as facts:
                self.storer.store(pieces, self.place, fresh_from)
                facts["ids"] = [piece.memory_id for piece in pieces]

    def _record(
        self, pieces: list[Piece], replaced: _Replaced | None, ending: Mapping[str, int | None]
    ) -> int:
        history, asking = self.history, window.current(self.history)
        shown = quotes(self._port, history, range(self.place.start, len(history)))
        edit = next((piece.memory_id for piece in pieces if piece.position == asking), None)
        if replaced and edit:
            self._abandon(replaced, edit)
            shown += [Shown(asking, How.ABANDONED, each, None, 1, 0) for each in replaced.ids]
        self._take_up_abandoned()
        with self._port.prompts(write=True) as prompts:
            conversation = self._continue(prompts)
            prompts.add_said(conversation, [(p.exchange, p.memory_id, p.wording) for p in pieces])
            prompts.add_shown(conversation, shown)
            if ending:
                prompts.update(conversation, asking, **ending)
        return conversation

    def _continue(self, prompts: Prompts) -> int:
        """Add the new exchanges to their conversation, to a copy of its start, or to a new one."""
        known, thread, new = self.place.known, digest(self.storer.thread), self._new_exchanges()
        self._adjust_layout(new)
        if known and not self.place.is_fork:
            conversation = known.conversation
        else:
            conversation = prompts.start(thread)
            if known:
                prompts.copy(known.conversation, conversation, known.position)
        prompts.add_exchanges(conversation, [(i, places.mark(self.history, i)) for i in new])
        starts = [*new, *([known.position] if known else [])]
        for end, position in pairwise(starts):  # All but the last are over.
            prompts.update(conversation, position, reply=places.ending(self.history, end))
        prompts.touch(thread, conversation, self._port.now, self.place.layout.dump())
        return conversation

    def _new_exchanges(self) -> list[int]:
        """Where they start, the latest first."""
        after = self.place.known.position if self.place.known else -1
        return list(takewhile(lambda position: position > after, window.starts(self.history)))

    def _adjust_layout(self, new: list[int]) -> None:
        """Keep what holds for this history. Thinking is dropped unless it answered our prompt."""
        history, place, known = self.history, self.place, self.place.known
        if known and known.position < place.layout.start:  # It forks in what the limit had cut.
            place.layout = Layout()
            place.layout.drop_thinking(history, 0, len(history))
        place.layout.forget_after(min(new, default=len(history)) - 1)
        if new:
            is_ours = known and known.asked and (known.reply is None or place.same_reply)
            place.layout.drop_thinking(history, new[-1] if is_ours else place.start, new[0])

    def _replaced(self, is_rewound: Callable[[], bool]) -> _Replaced | None:
        """What the last message replaces, if it is an edit of an earlier one."""
        history, place, new = self.history, self.place, self._new_exchanges()
        if new != [len(history) - 1] or history[-1].role != "user" or history[-1].stored:
            return None
        if place.known is None:
            return self._whole_conversation() if is_rewound() else None
        later = [row for row in place.said if row.position > place.start]
        if later and (is_rewound() or (place.same_reply and self._rewords(later[0]))):
            return _Replaced(place.known.conversation, later[0].position, [r.id for r in later])
        return None

    def _whole_conversation(self) -> _Replaced | None:
        with self._port.prompts() as prompts:
            if (latest := prompts.latest(digest(self.storer.thread))) is None:
                return None
            return _Replaced(latest, 0, [row.id for row in prompts.said(latest, 0)])

    def _rewords(self, said: Shown) -> bool:
        """Whether the last message is an edit of `said`, and not from a second chat window."""
        row = self._port.rows([said.id]).get(said.id)
        if row is None or said.position != len(self.history) - 1:
            return False
        old, new = (
            t.casefold().split()[:_COMPARED_WORDS] for t in (row.text, self.history[-1].speech)
        )
        return SequenceMatcher(None, old, new).ratio() >= _ALIKE

    def _abandon(self, replaced: _Replaced, edit: str) -> None:
        self._port.abandon(replaced.ids, edit)
        with self._port.prompts(write=True) as prompts:
            prompts.set_abandoned(replaced.conversation, replaced.position)

    def _take_up_abandoned(self) -> None:
        known = self.place.known
        if known and known.abandoned is not None and known.position >= known.abandoned:
            with self._port.prompts(write=True) as prompts:
                ids = [row.id for row in prompts.said(known.conversation, known.abandoned)]
                prompts.set_abandoned(known.conversation, None)
            self._port.take_up(ids)
