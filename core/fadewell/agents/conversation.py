"""One thread of an agent: storing its messages, and knowing them again."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from fadewell.agents import access, window
from fadewell.agents.messages import FORGOTTEN, Message, label
from fadewell.records import RECALL_PREFIX, Turn
from fadewell.text.digest import digest
from fadewell.text.envelope import OPENING
from fadewell.text.speakers import ASSISTANT, speaker_id_of
from fadewell.user import UserMemory

DEFAULT_THREAD = "default"

_RESUMED_TURNS = 200
_COUNTED_REPEATS = 100  # The ledger lists no more places of one wording than this.
_KEY = re.compile(rf"{RECALL_PREFIX}(\w+)")


@dataclass(frozen=True)
class Shown:
    """The history for a prompt."""

    texts: dict[int, str]  # By position in the whole history. Forgetting may have changed a text.
    memory_ids: tuple[str, ...] = ()  # What a context must not repeat.


class Conversation:
    def __init__(self, memory: UserMemory, thread: object = None) -> None:
        self.memory = access.checked(memory)
        self.thread = DEFAULT_THREAD if thread is None else label(thread)

    def count(self, text: str) -> int:
        return access.count_tokens(self.memory, text)

    def save(self, messages: Iterable[Message]) -> None:
        """Store messages that have just been said. A second "yes" is a turn of its own."""
        turns = [turn for message in messages for turn in message.turns()]
        taken = self._locate(turns)
        alike = access.stored_alike(self.memory, self.thread, turns) if taken else []
        for index, memories in enumerate(alike):
            if turns[index].id in taken and not memories:
                turns[index] = _reworded(turns[index])
        self._add(turns)

    def catch_up(self, history: Iterable[Message]) -> None:
        """Store what is new in a history that may be a replay, whatever became of its ids."""
        said = [(message, turn) for message in history for turn in message.turns()]
        known = self._locate([turn for message, turn in said if not message.stored])
        unsure = {i: t for i, (m, t) in enumerate(said) if not m.stored and t.id not in known}
        found = access.stored_alike(self.memory, self.thread, list(unsure.values()))
        alike = dict(zip(unsure, found, strict=True))
        times: Counter[tuple[str, str]] = Counter()
        new = []
        for index, (_, turn) in enumerate(said):
            times[wording := (turn.speaker, turn.text)] += 1
            if index in alike and len(alike[index]) < min(times[wording], _COUNTED_REPEATS):
                new.append(turn)
        self._add(new)

    def resume(self) -> list[Message]:
        """The end of the stored thread, as a history to go on from."""
        return [
            Message(
                "assistant" if speaker_id_of(m.speaker or "", m.role, "") == ASSISTANT else "user",
                m.text,
                id=m.recall_key,
                stored=True,
            )
            for m in access.last_turns(self.memory, self.thread, _RESUMED_TURNS)
        ]

    def show(self, history: Sequence[Message], kept: list[int], answering: int) -> Shown:
        """The kept messages, less what was forgotten.

        Those from `answering` on all keep their place, and one that was only just said is sent
        even if the same words were forgotten before.
        """
        traces = self._trace({i: history[i] for i in kept})
        gone = (i for i, ids in traces.items() if None in ids)
        forgotten = {i for i in gone if i < answering or history[i].stored}
        stale = {i for i in kept if i < answering and self._quotes_forgotten(history[i].text)}
        spoiled = {i for i in forgotten if i < answering}
        spoiled |= {i for i in stale if history[i].role == "tool"}
        texts = {i: history[i].text for i in window.without(history, kept, spoiled)}
        texts |= {i: history[i].speech or FORGOTTEN for i in stale if i in texts}
        texts |= {i: FORGOTTEN for i in forgotten if i in texts}
        return Shown(texts, tuple(each for i in texts for each in traces.get(i, ()) if each))

    def _trace(self, messages: dict[int, Message]) -> dict[int, list[str | None]]:
        """The memories of each message, with None for a part that is gone."""
        said = [(i, turn) for i, message in messages.items() for turn in message.turns()]
        by_id = self._locate([each for _, turn in said for each in (turn, _reworded(turn))])
        traces: dict[int, list[str | None]] = {i: [] for i, _ in said}
        unnamed = []
        for i, turn in said:
            if name := next((n for n in (_reworded(turn).id, turn.id) if n in by_id), None):
                traces[i].append(by_id[name])
            else:
                unnamed.append((i, turn))
        alike = access.stored_alike(self.memory, self.thread, [turn for _, turn in unnamed])
        candidates = [
            _KEY.findall(t.id or "") + m for (_, t), m in zip(unnamed, alike, strict=True)
        ]
        alive = access.existing(self.memory, (each for ids in candidates for each in ids))
        for (i, _), ids in zip(unnamed, candidates, strict=True):
            if ids or messages[i].stored:
                traces[i] += [each for each in ids if each in alive] or [None]
        return traces

    def _quotes_forgotten(self, text: str) -> bool:
        """Whether it holds a result of our tools, with a memory that has gone since."""
        quoted = set(_KEY.findall(text)) if OPENING in text else set()
        return bool(quoted) and access.existing(self.memory, quoted) != quoted

    def _locate(self, turns: Sequence[Turn]) -> dict[str, str | None]:
        return self.memory.locate(self.thread, [turn.id for turn in turns if turn.id])

    def _add(self, turns: list[Turn]) -> None:
        if turns:
            self.memory.add_turns(turns, self.thread)


def _reworded(turn: Turn) -> Turn:
    """The turn under an id of its own, for when its id was first used for other words."""
    words = turn.text.encode(errors="replace").decode()
    return replace(turn, id=turn.id and label(f"{turn.id}~{digest(words):x}"))
