"""The vectors of the texts that a model saw last."""

import hashlib
import threading

from fadewell.models.embedding.base import Vectors


class RecentVectors:
    """They are kept under a hash, so that no forgotten text stays in the process."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._vectors: dict[bytes, Vectors] = {}
        self._lock = threading.Lock()

    def get(self, text: str) -> Vectors | None:
        return self._vectors.get(_key(text))

    def add(self, text: str, vector: Vectors) -> None:
        with self._lock:
            self._vectors[_key(text)] = vector
            if len(self._vectors) > self._size:
                del self._vectors[next(iter(self._vectors))]


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
