# mypy: disable-error-code="import-not-found,import-untyped"
"""NeuralMemory's free tier: its graph in SQLite, entered by keywords and embeddings."""

import asyncio
from datetime import datetime
from pathlib import Path

from neural_memory import Brain, BrainConfig, MemoryEncoder, ReflexPipeline
from neural_memory.storage.factory import open_sqlite_storage

from benchmarks.adapters import MINILM, USER, Adapter, Hit, Thread

_CONFIG = BrainConfig(
    embedding_model=MINILM,
    embedding_similarity_threshold=0.3,  # Few questions come within the default 0.7 of a turn.
    stratum_diversity_cap=1.0,  # The default stops at four hits when all memories are episodes.
    encoding_profile="lean",  # On LoCoMo it recalls as much as the default, and writes faster.
)


class NeuralMemory(Adapter):
    def __init__(self, folder: Path, now: datetime) -> None:
        self._loop = asyncio.Runner()
        self._storage = self._loop.run(
            open_sqlite_storage(folder / "brain.db", storage_adapter="unified", brain_id=USER)
        )
        if self._loop.run(self._storage.get_brain(USER)) is None:
            self._loop.run(self._storage.save_brain(Brain.create(USER, _CONFIG, brain_id=USER)))
        self._encoder = MemoryEncoder(self._storage, _CONFIG)
        self._pipeline = ReflexPipeline(self._storage, _CONFIG)
        self.set_time(now)

    def set_time(self, now: datetime) -> None:
        self._now = now.replace(tzinfo=None)  # It works in naive UTC.

    def add(self, thread: Thread) -> None:
        self.set_time(thread.at)
        for line in thread.lines:
            self._loop.run(self._encoder.encode(str(line), self._now, {"line": line.id}))

    def search(self, query: str, k: int) -> list[Hit]:
        return self._loop.run(self._search(query, k))

    async def _search(self, query: str, k: int) -> list[Hit]:
        result = await self._pipeline.query(query, reference_time=self._now)
        fibers = [await self._storage.get_fiber(id_) for id_ in result.fibers_matched[:k]]
        anchors = await self._storage.get_neurons_batch([f.anchor_neuron_id for f in fibers])
        return [
            Hit(id=fiber.metadata["line"], text=anchors[fiber.anchor_neuron_id].content)
            for fiber in fibers
            if "line" in fiber.metadata
        ]

    def embed(self, query: str) -> object:
        return self._loop.run(self._pipeline._embedding_provider.embed(query))

    def close(self) -> None:
        self._loop.run(self._pipeline.flush_background_tasks())
        self._loop.run(self._storage.close())
        self._loop.close()
