"""Nearest neighbours from whichever source is quickest and complete."""

import logging
import threading
from collections.abc import Callable

import numpy as np

from fadewell.config import StorageConfig
from fadewell.embedding.base import Vectors
from fadewell.storage.database import Mode
from fadewell.storage.ledger import Book, Ledger, ScopeName
from fadewell.storage.tables.scopes import Scope, Store
from fadewell.storage.vectors.chroma import Chroma, ChromaError
from fadewell.storage.vectors.exact import ExactScan, Nearest, best

Scan = Callable[[Book, Vectors, int], list[Nearest]]

_STEP = 512

_log = logging.getLogger("fadewell")


def scan_in_database(book: Book, queries: Vectors, count: int) -> list[Nearest]:
    return [book.passages.nearest(query, count) for query in queries]


class VectorIndex:
    """Chroma serves large scopes. A scan serves small ones, and whatever Chroma has not seen."""

    def __init__(
        self, ledger: Ledger, config: StorageConfig, chroma: Chroma | None, scan: Scan | None = None
    ) -> None:
        self._ledger = ledger
        self._config = config
        self._chroma = chroma
        self._exact = ExactScan()
        self._scan: Scan = scan or self._exact.nearest
        self._verified: set[str] = set()
        self._lost: set[int] = set()  # Scopes that a search found missing from Chroma.
        self._catching_up = threading.Lock()

    def nearest(self, book: Book, queries: Vectors, count: int) -> list[Nearest]:
        scope = book.scope
        if not scope.passages:
            return [(np.empty(0, np.int64), np.empty(0, np.float32))] * len(queries)
        large = scope.passages > self._config.exact_up_to
        if large and scope.indexed and (chroma := self._usable()):
            try:
                if self._is_whole(chroma, book):
                    return self._from_chroma(chroma, book, queries, count)
            except ChromaError as error:
                self._give_way(error)
            self._lost.add(scope.seq)
        return self._scan(book, queries, count)

    def keep_up(self, scope: Scope) -> None:
        """Send Chroma one batch, if one is waiting."""
        waiting = scope.backlog >= self._config.index_batch or scope.seq in self._lost
        if waiting and self._catching_up.acquire(blocking=False):
            self._lost.discard(scope.seq)
            try:
                self._step(ScopeName(scope.user_id, scope.namespace))
            except ChromaError as error:
                self._give_way(error)
            finally:
                self._catching_up.release()

    def catch_up(self, name: ScopeName) -> None:
        """Send Chroma all that it lacks of a scope."""
        with self._catching_up:
            self._verified.clear()
            try:
                while self._step(name):
                    pass
            except ChromaError as error:  # A damaged folder is gone by now, so start afresh.
                self._give_way(error)
                while self._step(name):
                    pass

    def drop_orphans(self) -> None:
        """Drop the collections of erased users and of earlier models."""
        if not (chroma := self._usable()):
            return
        try:
            names = chroma.names()  # Before the ledger is read, so that no new scope is missed.
            store = self._ledger.store()
            live = {_collection(store, seq) for seq in self._ledger.scopes()}
            for name in names:
                if name.startswith(store.name) and name not in live:
                    chroma.drop(name)
        except ChromaError as error:
            self._give_way(error)

    def is_whole(self, book: Book) -> bool:
        """Whether Chroma holds all that the ledger sent it, as far as this process can tell."""
        self._verified.clear()
        chroma = self._usable() if book.scope.indexed else None
        try:
            return chroma is None or self._is_whole(chroma, book)
        except ChromaError as error:
            self._give_way(error)
            return False

    def close(self) -> None:
        if self._chroma:
            self._chroma.close()

    def _usable(self) -> Chroma | None:
        return self._chroma if self._chroma and self._chroma.is_usable() else None

    def _from_chroma(
        self, chroma: Chroma, book: Book, queries: Vectors, count: int
    ) -> list[Nearest]:
        scope = book.scope
        indexed = chroma.nearest(_collection(scope.store, scope.seq), queries, count)
        recent = self._exact.nearest(book, queries, count, after=scope.indexed)
        return [
            best(np.concatenate([old[0], new[0]]), np.concatenate([old[1], new[1]]), count)
            for old, new in zip(indexed, recent, strict=True)
        ]

    def _is_whole(self, chroma: Chroma, book: Book) -> bool:
        name = _collection(book.scope.store, book.scope.seq)
        if name not in self._verified:
            if chroma.count(name) < book.passages.count(0, book.scope.indexed):
                return False
            self._verified.add(name)
        return True

    def _step(self, name: ScopeName) -> bool:
        """Send one batch of changes, and say whether there were any."""
        if not (chroma := self._usable()):
            return False
        with self._ledger.open(name, Mode.READ) as book:
            scope = book.scope
            if not scope.seq or scope.store.reembedded is not None:
                return False
            start = scope.indexed if self._is_whole(chroma, book) else 0
            seqs, vectors = book.passages.vectors_after(start, _STEP)
            removed = book.passages.removals(_STEP)
        if not len(seqs) and not removed:
            return False
        chroma.apply(_collection(scope.store, scope.seq), seqs, vectors, removed)
        with self._ledger.open(name, Mode.TOUCH) as book:
            if (book.scope.seq, book.scope.store) == (scope.seq, scope.store):
                indexed = int(seqs[-1]) if len(seqs) else start
                book.passages.clear_removals(removed)
                backlog = book.passages.count(indexed, book.scope.head)
                backlog += len(book.passages.removals(_STEP))
                book.counters.set(indexed=indexed, backlog=backlog)
        return True

    def _give_way(self, error: ChromaError) -> None:
        self._verified.clear()
        _log.warning("%s Searching the ledger until the index is rebuilt.", error)


def _collection(store: Store, scope: int) -> str:
    return f"{store.name}-{store.generation}-{scope}"
