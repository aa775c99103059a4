# mypy: disable-error-code="import-not-found,import-untyped"
"""mem0 without an LLM, in its most accurate and its fastest local set-up."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any
from unittest.mock import patch

from mem0 import Memory

from benchmarks.adapters import MINILM, USER, Adapter, Hit, Thread

_WIDTH = 384


class _Mem0(Adapter):
    def __init__(self, folder: Path, provider: str, **store: Any) -> None:
        store = {"path": str(folder / provider), "embedding_model_dims": _WIDTH, **store}
        self._memory = Memory.from_config(
            {
                "embedder": {"provider": "huggingface", "config": {"model": MINILM}},
                "vector_store": {"provider": provider, "config": store},
                "history_db_path": str(folder / "history.db"),
                # mem0 insists on building an LLM client; `infer=False` never calls it.
                "llm": {"provider": "openai", "config": {"api_key": "unused"}},
            }
        )

    def add(self, thread: Thread) -> None:
        """With `infer=False`, mem0 stores a list of messages one by one in any case."""
        for line in thread.lines:
            self._memory.add(str(line), user_id=USER, metadata={"line": line.id}, infer=False)

    def search(self, query: str, k: int) -> list[Hit]:
        found = self._memory.search(query, top_k=k, filters={"user_id": USER})["results"]
        return [Hit(id=hit["metadata"]["line"], text=hit["memory"]) for hit in found]

    def embed(self, query: str) -> object:
        return self._memory.embedding_model.embed(query, "search")

    def close(self) -> None:
        self._memory.close()


class Mem0Hybrid(_Mem0):
    """Qdrant is the only embedded store on which mem0 adds BM25 to its vectors."""

    def __init__(
        self, folder: Path, now: datetime, vectors: Mapping[str, Any] | None = None
    ) -> None:
        """`vectors` are taken in place of the model's own, for the texts that they cover."""
        from fastembed import SparseTextEmbedding
        from spacy.lang.en.stop_words import STOP_WORDS

        super().__init__(folder, "qdrant", on_disk=True)
        # The BM25 "model" is only a list of stop words, and mem0 silently drops BM25 when it
        # cannot download it. With spaCy's list, keyword search is certain to be on.
        self._memory.vector_store._bm25_encoder = SparseTextEmbedding(
            "Qdrant/bm25", specific_model_path=str(folder), stopwords=STOP_WORDS
        )
        if known := vectors:
            embed = self._memory.embedding_model.embed
            self._memory.embedding_model.embed = lambda text, *action: (
                known[text].tolist() if text in known else embed(text, *action)
            )

    def close(self) -> None:
        self._memory.vector_store.client.close()
        super().close()


class Mem0Faiss(_Mem0):
    """Vectors alone, on the embedded store that mem0 searches fastest."""

    def __init__(self, folder: Path, now: datetime) -> None:
        super().__init__(folder, "faiss", distance_strategy="cosine")

    def fill(self, threads: list[Thread]) -> None:
        """Save once at the end, as each insert would rewrite the whole index."""
        with patch.object(self._memory.vector_store, "_save"):
            super().fill(threads)
        self._memory.vector_store._save()
