"""Nearest neighbours from whichever source is quickest and complete."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from fadewell.config import StorageConfig
from fadewell.models.embedding.base import Vectors
from fadewell.runtime.clock import DAY
from fadewell.runtime.forking import no_fork
from fadewell.storage.database import Mode
from fadewell.storage.ledger import NOBODY, Ledger, ScopeName, Tables
from fadewell.storage.tables.scopes import Scope, Store, mark_unindexed
from fadewell.storage.task_names import INDEX, TIDY_INDEX
from fadewell.storage.vectors.chroma_folder import ChromaFolder
from fadewell.storage.vectors.exact import ExactScan, Nearest, best
from fadewell.storage.vectors.store import VectorStore, VectorStoreError

BULK_WINDOW = 10_000  # A bulk load is compared with the last one to two times this many passages.

_STEP = 512  # Under the 1,000 changes at which Chroma first saves a graph: see `seal`.
_EVERY = 2**62
_REST = 30.0  # Seconds for which a vector store that keeps failing is not opened again.
_KEEP_LEFTOVERS = 7 * DAY

_log = logging.getLogger("fadewell")


class VectorIndex:
    """The vector store serves large scopes. A scan serves small ones, and what the store lacks."""

    def __init__(
        self, ledger: Ledger, config: StorageConfig, store: VectorStore | None, has_pgvector: bool
    ) -> None:
        self._ledger = ledger
        self._config = config
        self._store = store
        self._exact = ExactScan()
        self._has_pgvector = has_pgvector
        self._whole: set[str] = set()  # Collections that this process has found complete.
        self._wanted: set[ScopeName] = set()  # Large scopes that a search had to scan.
        self._rests_until = 0.0
        self._loading: set[int] = set()  # The threads that are in a bulk load.
        self._sending = threading.Lock()
        if store:
            ledger.before_commit.append(self._note_changes)

    def nearest(self, tables: Tables, queries: Vectors, count: int) -> list[Nearest]:
        """Never waits for the vector store to open. `tend` opens it for later searches."""
        scope = tables.scope
        if not scope.passages:
            return [(np.empty(0, np.int64), np.empty(0, np.float32))] * len(queries)
        if threading.get_ident() in self._loading and not self._has_pgvector:
            after = max(0, scope.head // BULK_WINDOW - 1) * BULK_WINDOW
            room = 2 * BULK_WINDOW if after else 0  # A small scope needs none set aside.
            return self._exact.nearest(tables, queries, count, after, room)
        if self._store and scope.passages > self._config.exact_up_to:
            with self._giving_way():
                if found := self._from_store(self._store, tables, queries, count):
                    return found
            self._wanted.add(ScopeName(scope.user_id, scope.namespace))
        if self._has_pgvector:
            return [tables.passages.nearest(query, count) for query in queries]
        return self._exact.nearest(tables, queries, count)

    @contextmanager
    def bulk_load(self) -> Iterator[None]:
        """Keep this thread's writes from filling memory with vectors.

        They are compared only with the latest passages, and are not sent to the vector store
        until a later write, search or reindex asks for that.
        """
        self._loading.add(threading.get_ident())
        try:
            yield
        finally:
            self._loading.discard(threading.get_ident())

    def may_write(self) -> bool:
        """False while another process owns the vector store."""
        return self._store is None or self._store.is_available()

    def feed(self, name: ScopeName) -> bool:
        """Send the vector store one batch of a scope's changes, and say whether more wait."""
        try:
            return self._step(name)
        except VectorStoreError:
            return self._step(name)  # A damaged folder is gone by now, so this may work.

    def tend(self) -> None:
        """Open the collections that searches have missed, and queue what is found wanting."""
        for name in list(self._wanted) if time.monotonic() >= self._rests_until else ():
            self._wanted.discard(name)
            with self._ledger.open(name, Mode.READ) as tables:
                is_ready = self.is_whole(tables) and tables.scope.indexed
            if not is_ready and self.may_write():
                with self._ledger.open(name, Mode.TOUCH) as tables:
                    tables.jobs.add(INDEX)

    def catch_up(self, name: ScopeName) -> None:
        """Send all that the store lacks of a scope, unless that is too small for a collection."""
        with self._ledger.open(name, Mode.READ) as tables:
            scope, removed = tables.scope, tables.passages.removals(_EVERY)
        least = min(self._config.index_batch, self._config.exact_up_to + 1)
        if scope.indexed or (self._store and scope.passages >= least):
            self._send_all(name)
        elif removed:
            with self._ledger.open(name, Mode.TOUCH) as tables:
                tables.passages.clear_removals(removed)
                _record_progress(tables, tables.scope.indexed)

    def tidy(self) -> None:
        """Leave no vector of a deleted memory in the vector store."""
        if not isinstance(self._store, ChromaFolder):
            self.drop_orphans()
            return
        with self._ledger.open(NOBODY, Mode.READ) as tables:
            owed = tables.jobs.of(TIDY_INDEX)
        if owed and self._store.is_available():
            self._start_afresh(self._store)
            with self._ledger.open(NOBODY, Mode.TOUCH) as tables:
                tables.jobs.finish(owed[0])
            for name in self._ledger.scopes().values():
                self.catch_up(name)

    def rebuild(self) -> None:
        """Fill a new generation of collections. Where another process owns the store, it will."""
        with self._ledger.open(NOBODY, Mode.WRITE) as tables:
            self._note_leftovers(tables)
        self.tidy()
        for name in self._ledger.scopes().values():
            self._send_all(name)

    def drop_orphans(self) -> None:
        """Drop the collections of erased users and of earlier models."""
        if not (store := self._available()):
            return
        with self._giving_way():
            names = store.names()  # Before the ledger is read, so that no new scope is missed.
            own = self._ledger.store()
            live = {_collection(own, seq) for seq in self._ledger.scopes()}
            for name in names:
                if name.startswith(own.name) and name not in live:
                    store.drop(name)

    def is_whole(self, tables: Tables) -> bool:
        """Whether the store holds all that the ledger sent it, as far as this process can tell."""
        if not (tables.scope.indexed and (store := self._available())):
            return True
        with self._giving_way():
            return self._holds(store, tables)
        return False

    def close(self) -> None:
        if self._store:
            self._store.close()

    def _available(self) -> VectorStore | None:
        return self._store if self._store and self._store.is_available() else None

    def _note_changes(self, tables: Tables) -> None:
        """Queue a batch for the vector store once one has gathered."""
        changes = tables.passages.added + tables.passages.removed
        is_due = changes and tables.scope.backlog + changes >= self._config.index_batch
        if is_due and threading.get_ident() not in self._loading:
            tables.jobs.add(INDEX)
        if tables.passages.removed and tables.scope.indexed:
            self._note_leftovers(tables)

    def _note_leftovers(self, tables: Tables) -> None:
        """Embedded Chroma only marks a vector as deleted. To be rid of it, the folder has to go."""
        if isinstance(self._store, ChromaFolder):
            tables.jobs.add_for_store(TIDY_INDEX, delay=_KEEP_LEFTOVERS)

    def _holds(self, store: VectorStore, tables: Tables) -> bool:
        scope = tables.scope
        self._whole.discard(name := _collection(scope.store, scope.seq))
        if is_whole := store.count(name) >= tables.passages.count(0, scope.indexed):
            self._whole.add(name)
        return is_whole

    def _from_store(
        self, store: VectorStore, tables: Tables, queries: Vectors, count: int
    ) -> list[Nearest] | None:
        scope = tables.scope
        if not scope.indexed or (name := _collection(scope.store, scope.seq)) not in self._whole:
            return None
        removed = tables.passages.removals(_STEP) if scope.backlog else []
        if not (indexed := store.nearest(name, queries, count + len(removed))):
            return None
        found = []
        recent = self._exact.nearest(tables, queries, count, after=scope.indexed)
        for (seqs, cosines), new in zip(indexed, recent, strict=True):
            valid = seqs <= scope.indexed
            if removed:
                valid &= ~np.isin(seqs, removed)
            seqs, cosines = np.append(seqs[valid], new[0]), np.append(cosines[valid], new[1])
            found.append(best(seqs, cosines, max(count, len(new[0]))))
        return found

    def _start_afresh(self, chroma: ChromaFolder) -> None:
        with no_fork(), self._sending:
            with self._ledger.whole_store() as db:
                mark_unindexed(db)
            chroma.discard()

    def _send_all(self, name: ScopeName) -> None:
        while self.feed(name):
            pass

    def _step(self, name: ScopeName) -> bool:
        if not (store := self._available()):
            return False
        with no_fork(), self._sending:
            with self._ledger.open(name, Mode.READ) as tables:
                scope = tables.scope
                if not scope.seq or scope.store.reembedded is not None:
                    return False
                start = scope.indexed if self._holds(store, tables) else 0
                seqs, vectors = tables.passages.vectors_after(start, _STEP)
                removed = tables.passages.removals(_STEP)
            if len(seqs) or removed:
                store.apply(_collection(scope.store, scope.seq), seqs, vectors, removed)
                self._record_step(scope, start, int(seqs[-1]) if len(seqs) else start, removed)
        return _STEP in (len(seqs), len(removed))

    def _record_step(self, scope: Scope, start: int, reached: int, removed: list[int]) -> None:
        with self._ledger.open(ScopeName(scope.user_id, scope.namespace), Mode.TOUCH) as tables:
            overtaken = (tables.scope.seq, tables.scope.removals) != (scope.seq, scope.removals)
            if overtaken or any(seq <= start for seq in removed):
                self._note_leftovers(tables)  # Whoever deleted them may not have known.
            if (tables.scope.seq, tables.scope.store) == (scope.seq, scope.store):
                tables.passages.clear_removals(removed)
                _record_progress(tables, reached)
                self._whole.add(_collection(scope.store, scope.seq))

    @contextmanager
    def _giving_way(self) -> Iterator[None]:
        """When the vector store fails, the scan takes over for a while."""
        try:
            yield
        except VectorStoreError as error:
            self._rests_until = time.monotonic() + (0 if self._whole else _REST)
            self._whole.clear()
            _log.warning("%s Searching the ledger until the index is rebuilt.", error)


def _record_progress(tables: Tables, indexed: int) -> None:
    unsent = tables.passages.count(indexed, tables.scope.head)
    tables.counters.set(indexed=indexed, backlog=unsent + len(tables.passages.removals(_STEP)))


def _collection(store: Store, scope: int) -> str:
    return f"{store.name}-{store.generation}-{scope}"
