"""The default model behind a cache on disk, so that each text of a data set is embedded once."""

import hashlib
import sqlite3
import threading
from functools import cache, cached_property

import numpy as np

from benchmarks.systems import WORK
from fadewell.config import EmbeddingConfig
from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.onnx import OnnxEmbedder
from fadewell.runtime.downloads import DEFAULT_EMBEDDER


class CachedEmbedder:
    """It gives the very vectors of the default model, and so takes its name. Never time it."""

    model_name = DEFAULT_EMBEDDER

    def __init__(self) -> None:
        WORK.mkdir(parents=True, exist_ok=True)
        self._lock = threading.Lock()
        self._db = sqlite3.connect(WORK / "embeddings.sqlite3", 120, check_same_thread=False)
        self._db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"
        )

    def embed_documents(self, texts: list[str]) -> Vectors:
        with self._lock:
            cells = {text: self._cell(text) for text in texts}
            if new := [text for text, cell in cells.items() if not cell]:
                vectors = self._model.embed_documents(new).astype("<f4")
                cells |= {text: row.tobytes() for text, row in zip(new, vectors, strict=True)}
                with self._db:
                    rows = [(_key(text), cells[text]) for text in new]
                    self._db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        return np.array([np.frombuffer(cells[text], "<f4") for text in texts])

    def embed_query(self, text: str) -> Vectors:
        vector: Vectors = self.embed_documents([text])[0]
        return vector

    def _cell(self, text: str) -> bytes:
        row = self._db.execute("SELECT vector FROM vectors WHERE key = ?", [_key(text)]).fetchone()
        return bytes(row[0]) if row else b""

    @cached_property
    def _model(self) -> OnnxEmbedder:
        return OnnxEmbedder(EmbeddingConfig(workers=1))


@cache
def cached_embedder() -> CachedEmbedder:
    return CachedEmbedder()


def _key(text: str) -> bytes:
    """The model's tokenizer ignores the space around a text."""
    return hashlib.blake2b(text.strip().encode(errors="replace"), digest_size=16).digest()
