"""Recalling for a prompt, and searching for a retriever."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable
from typing import Any

from fadewell.agents import access
from fadewell.agents.messages import as_query
from fadewell.records import Hit, Memory
from fadewell.user import UserMemory

_TURNS_UNDER_WAY = 1_024


class Recaller:
    """Retrieves once a turn, however many steps it takes. The prompt then stays the same too."""

    def __init__(self) -> None:
        self._blocks: OrderedDict[Hashable, tuple[str, int, set[str]]] = OrderedDict()
        self._lock = threading.Lock()

    def block(
        self, memory: UserMemory, turn: Hashable, text: str, budget: int, exclude: Iterable[str]
    ) -> str:
        """The context for a message. It is made anew if it no longer fits or holds."""
        with self._lock:
            known = self._blocks.get(turn)
        if known:
            block, tokens, ids = known
            if tokens <= budget and access.existing(memory, ids) == ids:
                return block
        context = memory.context(as_query(text), budget, exclude=exclude)
        with self._lock:
            self._blocks[turn] = context.text, context.tokens, {i.memory.id for i in context.items}
            if len(self._blocks) > _TURNS_UNDER_WAY:
                self._blocks.popitem(last=False)
        return context.text

    def end(self, turn: Hashable) -> None:
        with self._lock:
            self._blocks.pop(turn, None)


def retrieve(memory: UserMemory, text: str, options: dict[str, Any]) -> list[Hit]:
    """Search for whatever a pipeline hands over. A blank query finds nothing."""
    return memory.search(query, **options) if (query := as_query(text)) else []


def describe(memory: Memory) -> dict[str, Any]:
    """A memory's metadata and our own fields, as plain JSON for a framework's document."""
    ours = {
        "recall_key": memory.recall_key,
        "kind": str(memory.kind),
        "at": memory.at.isoformat(),
        "state": str(memory.state),
        "tags": list(memory.tags),
        "speaker": memory.speaker,
        "thread": memory.thread,
    }
    return memory.metadata | {key: value for key, value in ours.items() if value}
