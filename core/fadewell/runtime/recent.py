"""What a model gave for the texts that it saw last."""

import hashlib
import threading
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """Results are kept under a hash, so that no forgotten text stays in the process."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: dict[bytes, T] = {}
        self._lock = threading.Lock()

    def get(self, text: str) -> T | None:
        return self._results.get(_key(text))

    def add(self, text: str, result: T) -> None:
        with self._lock:
            self._results[_key(text)] = result
            if len(self._results) > self._size:
                del self._results[next(iter(self._results))]


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
