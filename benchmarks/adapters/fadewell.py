"""Fadewell through its public API."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from benchmarks.adapters import USER, Block, BudgetedAdapter, Hit, Thread
from fadewell import Level, Memory, MemoryBank, SimulatedClock, Turn


class Fadewell(BudgetedAdapter):
    def __init__(
        self, folder: Path, now: datetime, config: Mapping[str, Any] | None = None
    ) -> None:
        self._clock = SimulatedClock(now)
        self._bank = MemoryBank(folder, clock=self._clock, config=config)
        self._user = self._bank.user(USER)

    def set_time(self, now: datetime) -> None:
        self._clock.set(now)

    def add(self, thread: Thread) -> None:
        self.set_time(thread.at)
        turns = []
        for line in thread.lines:
            if line.speaker is None:
                self._user.remember(line.text, at=thread.at)
            else:
                turns.append(Turn(speaker=line.speaker, text=line.text, at=thread.at, id=line.id))
        if turns:
            self._user.add_turns(turns, thread=thread.name)

    def fill(self, threads: list[Thread]) -> None:
        """Follow the history with the clock, then run upkeep at the time of the questions."""
        now = self._clock()
        super().fill(threads)
        self.set_time(now)
        self._bank.consolidate()

    def search(self, query: str, k: int) -> list[Hit]:
        hits = self._user.search(query, k=k, reinforce=self.reinforce)
        return [Hit(id=_id(hit.memory), text=hit.memory.text) for hit in hits]

    def context(self, query: str, budget: int) -> Block:
        context = self._user.context(query, budget=budget, reinforce=self.reinforce)
        shown = [_id(item.memory) for item in context.items if item.level != Level.GHOST]
        return Block(text=context.text, ids=shown)

    def embed(self, query: str) -> object:
        return self._bank._parts.encoder.query(query)  # No public call only embeds.

    def close(self) -> None:
        self._bank.close()


def _id(memory: Memory) -> str:
    return memory.source_id or memory.id
