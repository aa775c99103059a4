"""Fadewell through its public API."""

from collections.abc import Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.adapters import USER, Block, BudgetedAdapter, Hit, Thread
from benchmarks.embeddings import cached_embedder
from fadewell import Level, Memory, MemoryBank, SimulatedClock, Turn
from fadewell.models.embedding.onnx import OnnxEmbedder
from fadewell.recall.search.ranker import Ranker


class Fadewell(BudgetedAdapter):
    def __init__(
        self,
        folder: Path,
        now: datetime,
        config: Mapping[str, Any] | None = None,
        *,
        cached: bool = False,
        ranker: Ranker | None = None,
        depth: int = BudgetedAdapter.depth,
    ) -> None:
        """`cached` takes the vectors from the benchmarks' cache, which suits all but timing."""
        self.depth, self._clock = depth, SimulatedClock(now)
        embedder = cached_embedder() if cached else None
        self._bank = MemoryBank(folder, self._clock, config, embedder=embedder, ranker=ranker)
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
        shown = [item for item in context.items if item.level != Level.GHOST]
        return Block(
            text=context.text,
            ids=[_id(item.memory) for item in shown],
            peoples_texts=[item.text for item in shown if item.memory.speaker != "assistant"],
        )

    def embed(self, query: str) -> object:
        return self._model.embed_query(query)

    @cached_property
    def _model(self) -> OnnxEmbedder:
        """A second copy of the bank's model, since no call of the bank only embeds."""
        return OnnxEmbedder(self._bank.config.embedding)

    def close(self) -> None:
        self._bank.close()


def _id(memory: Memory) -> str:
    return memory.source_id or memory.id
