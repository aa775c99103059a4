"""Chroma holds ids and vectors only, one collection per scope."""

import ctypes
import sys
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from fadewell.models.embedding.base import Vectors
from fadewell.runtime.forking import let_go_before_fork, no_fork
from fadewell.storage.database import Seqs
from fadewell.storage.vectors.exact import Nearest
from fadewell.storage.vectors.store import VectorStoreError

Result = TypeVar("Result")

_MOST_OPEN = 32  # Each open collection costs 2.5 MB and four file handles.
_GRAPH = {"hnsw": {"space": "cosine", "ef_search": 100}}


class Chroma(ABC):
    """What is the same whether it is embedded or a server."""

    def __init__(self) -> None:
        self._client: Any = None
        self._close_client: Callable[[], object] = lambda: None
        self._collections: dict[str, Any] = {}
        self._lock = threading.RLock()
        let_go_before_fork(self)

    def is_available(self) -> bool:
        return True

    def count(self, name: str) -> int:
        with self._connected():
            return int(self._write(self._collection(name).count))

    def nearest(self, name: str, queries: Vectors, count: int) -> list[Nearest] | None:
        if name not in self._collections:  # Before the lock, which is held during Chroma's import.
            return None
        with self._connected():
            if not (collection := self._collections.get(name)):
                return None
            found = self._read(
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
                self._write(lambda: collection.upsert(list(map(str, seqs)), vectors))
            if removed:
                self._write(lambda: collection.delete(list(map(str, removed))))

    def names(self) -> list[str]:
        with self._connected():
            return [collection.name for collection in self._read(self._client.list_collections)]

    def drop(self, name: str) -> None:
        with self._connected():
            self._collections.pop(name, None)
            self._write(lambda: self._client.delete_collection(name))

    def close(self) -> None:
        with no_fork():
            self.let_go()

    def let_go(self) -> None:
        with self._lock:
            self._disconnect()

    @abstractmethod
    def _new_client(self) -> Any: ...

    def _read(self, call: Callable[[], Result]) -> Result:
        """Make a call that leaves Chroma's files as they are."""
        return call()

    def _write(self, call: Callable[[], Result]) -> Result:
        """Make a call that may have Chroma load or change its files."""
        return self._read(call)

    def _recover(self) -> None:
        """After a failure, so that the next call starts anew."""
        self._disconnect()

    def _collection(self, name: str) -> Any:
        if name not in self._collections:
            if len(self._collections) >= _MOST_OPEN:
                self._disconnect()
                _return_freed_memory()
                self._connect()
            self._collections[name] = self._write(lambda: self._open(name))
        return self._collections[name]

    def _open(self, name: str) -> Any:
        return self._client.get_or_create_collection(
            name, configuration=_GRAPH, embedding_function=None
        )

    @contextmanager
    def _connected(self) -> Iterator[None]:
        with no_fork(), self._lock:
            if not self.is_available():
                raise VectorStoreError("Another process has taken Chroma over.")
            try:
                if self._client is None:
                    self._connect()
                yield
            except (KeyboardInterrupt, SystemExit):
                raise
            except BaseException as error:  # A panic in Chroma's Rust core is no Exception.
                self._recover()
                raise VectorStoreError(f"Chroma failed: {error}.") from error

    def _connect(self) -> None:
        """Chroma shares a client until it is closed, so even a dropped bank must close its own."""
        self._client = self._new_client()
        self._close_client = weakref.finalize(self, self._client.close)

    def _disconnect(self) -> None:
        self._client = None
        self._collections.clear()
        self._close_client()


def _return_freed_memory() -> None:
    """glibc would keep what each of Chroma's threads freed, and the process would only grow."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
