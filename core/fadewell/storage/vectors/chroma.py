"""Chroma, embedded or as a server. It holds ids and vectors only, one collection per scope."""

import logging
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import urlsplit

import numpy as np
from filelock import FileLock, Timeout

from fadewell.embedding.base import Vectors
from fadewell.errors import StorageError
from fadewell.storage.database import Seqs
from fadewell.storage.vectors.exact import Nearest

_MOST_OPEN = 64  # Each open collection costs 2.5 MB and four file handles.
_GRAPH = {"hnsw": {"space": "cosine", "ef_search": 100}}

_log = logging.getLogger("fadewell")


class ChromaError(StorageError):
    """Chroma failed. The ledger can still answer."""


class Host(Protocol):
    """Where Chroma runs."""

    def is_usable(self) -> bool: ...

    def connect(self) -> Any: ...

    def writing(self) -> Any:
        """A context manager around each change."""

    def reset(self) -> None:
        """Discard what may be damaged. No client is open."""

    def release(self) -> None: ...


class Folder:
    """Embedded Chroma. Two processes would corrupt it, so it belongs to the holder of a lock."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._unfinished = path / "unfinished"
        self._lock = FileLock(path.with_suffix(".lock"), thread_local=False, mode=0o600)
        self._pid = os.getpid()

    def is_usable(self) -> bool:
        if self._pid != os.getpid():
            return False
        try:
            if not self._lock.is_locked:
                self._lock.acquire(blocking=False)
        except (Timeout, OSError):
            return False
        return True

    def connect(self) -> Any:
        import chromadb

        if self._unfinished.exists():
            self.reset()
        self._path.mkdir(mode=0o700, exist_ok=True)
        return chromadb.PersistentClient(
            self._path, chromadb.config.Settings(anonymized_telemetry=False)
        )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Chroma has no transactions, so a write that was cut short condemns the folder."""
        self._unfinished.touch(mode=0o600)
        yield
        self._unfinished.unlink()

    def reset(self) -> None:
        shutil.rmtree(self._path, ignore_errors=True)

    def release(self) -> None:
        if self._pid == os.getpid():
            self._lock.release(force=True)


class Server:
    def __init__(self, url: str) -> None:
        self._url = urlsplit(url)

    def is_usable(self) -> bool:
        return True

    def connect(self) -> Any:
        import chromadb

        secure = self._url.scheme == "https"
        return chromadb.HttpClient(
            host=self._url.hostname or "",
            port=self._url.port or (443 if secure else 8000),
            ssl=secure,
            settings=chromadb.config.Settings(anonymized_telemetry=False),
        )

    @contextmanager
    def writing(self) -> Iterator[None]:
        yield

    def reset(self) -> None:
        """The server looks after its own files."""

    def release(self) -> None:
        """Nothing is held."""


class Chroma:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._client: Any = None
        self._collections: dict[str, Any] = {}
        self._lock = threading.RLock()

    def is_usable(self) -> bool:
        return self._host.is_usable()

    def count(self, name: str) -> int:
        with self._connected():
            return int(self._collection(name).count())

    def nearest(self, name: str, queries: Vectors, count: int) -> list[Nearest]:
        with self._connected():
            found = self._collection(name).query(queries, n_results=count, include=["distances"])
        return [
            (np.array(ids, np.int64), 1 - np.array(distances, np.float32))
            for ids, distances in zip(found["ids"], found["distances"], strict=True)
        ]

    def apply(self, name: str, seqs: Seqs, vectors: Vectors, removed: list[int]) -> None:
        with self._connected():
            collection = self._collection(name)
            with self._host.writing():
                if len(seqs):
                    collection.upsert(ids=list(map(str, seqs)), embeddings=vectors)
                if removed:
                    collection.delete(ids=list(map(str, removed)))

    def names(self) -> list[str]:
        with self._connected():
            return [collection.name for collection in self._client.list_collections()]

    def drop(self, name: str) -> None:
        with self._connected(), self._host.writing():
            self._collections.pop(name, None)
            self._client.delete_collection(name)

    def close(self) -> None:
        with self._lock:
            self._disconnect()
            self._host.release()

    def _collection(self, name: str) -> Any:
        if name not in self._collections:
            if len(self._collections) >= _MOST_OPEN:
                self._disconnect()
                self._client = self._host.connect()
            self._collections[name] = self._client.get_or_create_collection(
                name, configuration=_GRAPH, embedding_function=None
            )
        return self._collections[name]

    @contextmanager
    def _connected(self) -> Iterator[None]:
        with self._lock:
            try:
                self._client = self._client or self._host.connect()
                yield
            except (KeyboardInterrupt, SystemExit):
                raise
            except BaseException as error:  # A panic in Chroma's Rust core is no Exception.
                self._disconnect()
                self._host.reset()
                raise ChromaError(f"Chroma failed: {error}") from error

    def _disconnect(self) -> None:
        client, self._client = self._client, None
        self._collections.clear()
        if client is not None:
            client.close()
