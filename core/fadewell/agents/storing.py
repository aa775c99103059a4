"""Storing each message once, however often a history is handed over."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import uuid4

from fadewell.agents import window
from fadewell.agents.messages import Message, label
from fadewell.agents.places import RETRY_SECONDS, Place
from fadewell.agents.port import AgentPort
from fadewell.agents.settings import Settings
from fadewell.records import RECALL_PREFIX, Action, Turn
from fadewell.text.digest import digest
from fadewell.user import UserMemory

GONE = "gone:"  # Opens a stand-in for the id of a turn that is forgotten or erased.
RECALL_KEY = re.compile(rf"{RECALL_PREFIX}(\w+)")

_COUNTED_REPEATS = 100  # The ledger lists no more places of one wording than this.


@dataclass
class Piece:
    """One turn of a message, and the memory that it is or becomes."""

    exchange: int
    position: int
    turn: Turn
    stored: bool  # As `Message.stored`.
    memory_id: str = ""
    has_known_id: bool = False

    @property
    def wording(self) -> int:
        return digest(self.turn.role or "", self.turn.text)


@dataclass(frozen=True)
class Storer:
    memory: UserMemory
    thread: str
    settings: Settings

    def store(self, pieces: list[Piece], place: Place, fresh_from: int) -> None:
        """Give each piece its memory, and store those that have none yet.

        Messages from `fresh_from` on have just been said, so a second "yes" among them is a turn
        of its own. Earlier ones may be a replay, and are looked for by id and by their words.
        """
        self._recognise([p for p in pieces if p.position < fresh_from or p.stored], place)
        self._add([piece for piece in pieces if not piece.memory_id])

    def recognise_prompted(self, pieces: list[Piece]) -> None:
        """Find the pieces that were stored with a prompt which still waits for its answer.

        That prompt may have had other messages before them, such as a system prompt or a window.
        """
        port = AgentPort(self.memory)
        if unnamed := [piece for piece in pieces if not piece.turn.id]:
            with port.prompts() as prompts:
                waiting = set(prompts.under_way(port.now - RETRY_SECONDS))
            for piece, ids in zip(unnamed, self.candidates(unnamed), strict=True):
                piece.memory_id = next((each for each in reversed(ids) if each in waiting), "")

    def pieces(self, history: Sequence[Message], positions: Sequence[int]) -> list[Piece]:
        """What `capture` lets through of these messages."""
        return [
            Piece(exchange[0], i, turn, history[i].stored)
            for exchange in window.exchanges(history, positions)
            for i in exchange
            for turn in self.settings.captured(history[i], history[exchange[0]])
        ]

    def candidates(self, pieces: Sequence[Piece]) -> list[list[str]]:
        """For each piece, the memories that it may be: the one with its id, else with its words."""
        names = [(_reworded(piece.turn).id, piece.turn.id) for piece in pieces]
        asked = [name for pair in names for name in pair if name]
        by_id = AgentPort(self.memory).locate(self.thread, asked) if asked else {}
        found = [
            [by_id[name] or GONE for name in pair if name and name in by_id][:1]
            or RECALL_KEY.findall(pair[1] or "")  # A resumed turn has its key for an id.
            for pair in names
        ]
        for piece, ids in zip(pieces, found, strict=True):
            piece.has_known_id = bool(ids)
        unnamed = [index for index, ids in enumerate(found) if not ids]
        alike = AgentPort(self.memory).stored_alike(self.thread, [pieces[i].turn for i in unnamed])
        for index, ids in zip(unnamed, alike, strict=True):
            found[index] = ids
        return found

    def unrecorded(self, history: Sequence[Message], place: Place) -> list[Piece]:
        """What was said, and is not in the record of its conversation."""
        pieces = self.pieces(history, range(place.start, len(history)))
        if place.known is None:
            return pieces
        rows = [row for row in place.said if row.position == place.start]
        recorded = Counter(row.version for row in rows)
        # If the exchange never ended here, storing its reply has failed, and is made up for now.
        is_owed = place.known.reply is None and not any(row.id.startswith(GONE) for row in rows)
        left = []
        for piece in pieces:
            if piece.exchange != place.start:
                left.append(piece)
            elif recorded[piece.wording]:
                recorded[piece.wording] -= 1
            elif not _was_passed_over(piece, place):
                piece.stored &= not is_owed
                left.append(piece)
        return left

    def _recognise(self, pieces: list[Piece], place: Place) -> None:
        found = self.candidates(pieces)
        taken: set[str] = set()
        if place.known and (ids := [each for ids in found for each in ids]):
            with AgentPort(self.memory).prompts() as prompts:
                taken = prompts.said_among(place.known.conversation, place.start, ids)
        for piece, ids in zip(pieces, found, strict=True):
            free = (each for each in ids if each not in taken)
            is_sure = piece.stored or piece.has_known_id or len(ids) >= _COUNTED_REPEATS
            piece.memory_id = next(free, "") or ((ids or [GONE])[-1] if is_sure else "")
            if piece.memory_id == GONE:
                piece.memory_id = f"{GONE}{piece.position}"
            elif piece.memory_id:
                taken.add(piece.memory_id)

    def _add(self, pieces: list[Piece]) -> None:
        if not pieces:
            return
        turns = [p.turn if p.turn.id else replace(p.turn, id=uuid4().hex) for p in pieces]
        results = self.memory.add_turns(turns, self.thread, wait=False)
        for piece, turn, saved in zip(pieces, turns, results, strict=True):
            if saved.action is Action.UNCHANGED:  # Its id is known, but perhaps for other words.
                [alike] = AgentPort(self.memory).stored_alike(self.thread, [turn])
                if saved.id not in alike:
                    [saved] = self.memory.add_turns([_reworded(turn)], self.thread, wait=False)
            piece.memory_id = saved.id


def _was_passed_over(piece: Piece, place: Place) -> bool:
    """What a finished exchange did not store was a notice, or was held back by a guard."""
    if place.known is None or place.known.reply is None:
        return False
    return place.same_reply or piece.position == piece.exchange


def _reworded(turn: Turn) -> Turn:
    """The turn under an id of its own, for when its id was first used for other words."""
    words = turn.text.encode(errors="replace").decode()
    return replace(turn, id=turn.id and label(f"{turn.id}~{digest(words):x}"))
