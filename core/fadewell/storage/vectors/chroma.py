"""Chroma holds ids and vectors only, one collection per scope."""

import ctypes
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from fadewell.models.embedding.base import Vectors
from fadewell.runtime.forking import let_go_before_fork, no_fork
from fadewell.storage.database import Seqs
from fadewell.storage.vectors.exact import Nearest
from fadewell.storage.vectors.hosts import Host
from fadewell.storage.vectors.store import VectorStoreError

_MOST_OPEN = 32  # Each open collection costs 2.5 MB and four file handles.
_GRAPH = {"hnsw": {"space": "cosine", "ef_search": 100}}


class Chroma:
    def __init__(self, host: Host) -> None:
        self.leftovers = host.leftovers
        self._host = host
        self._client: Any = None
        self._close_client: Callable[[], object] = lambda: None
        self._collections: dict[str, Any] = {}
        self._lock = threading.RLock()
        let_go_before_fork(self)

    def is_available(self) -> bool:
        with no_fork(), self._lock:
            return self._host.claim()

    def count(self, name: str) -> int:
        with self._connected():
            return int(self._host.write(self._collection(name).count))

    def nearest(self, name: str, queries: Vectors, count: int) -> list[Nearest] | None:
        if name not in self._collections:  # Before the lock, which is held during Chroma's import.
            return None
        with self._connected():
            if not (collection := self._collections.get(name)):
                return None
            found = self._host.read(
                lambda: collection.query(queries, n_results=count, include=["distances"])
            )
        return [
            (np.array(ids, np.int64), 1 - np.array(distances, np.float32))
            for ids, distances in zip(found["ids"], found["distances"], strict=True)
        ]

    def apply(self, name: str, seqs: Seqs, vectors: Vectors, removed: list[int]) -> None:
        with self._connected():
            collection = self._collection(name)
            if len(seqs):
                self._host.write(lambda: collection.upsert(list(map(str, seqs)), vectors))
            if removed:
                self._host.write(lambda: collection.delete(list(map(str, removed))))

    def names(self) -> list[str]:
        with self._connected():
            return [
                collection.name for collection in self._host.read(self._client.list_collections)
            ]

    def drop(self, name: str) -> None:
        with self._connected():
            self._collections.pop(name, None)
            self._host.write(lambda: self._client.delete_collection(name))

    def discard(self) -> None:
        with no_fork(), self._lock:
            self._disconnect()
            if self._host.claim():
                with suppress(OSError):
                    self._host.discard()

    def close(self) -> None:
        with no_fork():
            self.let_go()

    def let_go(self) -> None:
        """Leave Chroma to whichever process needs it next."""
        with self._lock:
            self._disconnect()
            self._host.release()

    def _collection(self, name: str) -> Any:
        if name not in self._collections:
            if len(self._collections) >= _MOST_OPEN:
                self._disconnect()
                _return_freed_memory()
                self._connect()
            self._collections[name] = self._host.write(lambda: self._open(name))
        return self._collections[name]

    def _open(self, name: str) -> Any:
        collection = self._client.get_or_create_collection(
            name, configuration=_GRAPH, embedding_function=None
        )
        self._host.load(collection)
        return collection

    @contextmanager
    def _connected(self) -> Iterator[None]:
        with no_fork(), self._lock:
            if not self._host.claim():
                raise VectorStoreError("Another process has taken Chroma over.")
            try:
                if self._client is None:
                    self._connect()
                yield
            except (KeyboardInterrupt, SystemExit):
                raise
            except BaseException as error:  # A panic in Chroma's Rust core is no Exception.
                self.discard()
                raise VectorStoreError(f"Chroma failed: {error}.") from error

    def _connect(self) -> None:
        """Chroma shares a client until it is closed, so even a dropped bank must close its own."""
        self._client = self._host.connect()
        self._close_client = weakref.finalize(self, self._client.close)

    def _disconnect(self) -> None:
        self._client = None
        self._collections.clear()
        self._close_client()


def _return_freed_memory() -> None:
    """glibc would keep what each of Chroma's threads freed, and the process would only grow."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
