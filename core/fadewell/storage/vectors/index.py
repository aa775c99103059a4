"""Nearest neighbours from whichever source is quickest and complete."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from fadewell.clock import DAY
from fadewell.config import StorageConfig
from fadewell.embedding.base import Vectors
from fadewell.forking import no_fork
from fadewell.storage.database import Mode
from fadewell.storage.ledger import Ledger, ScopeName, Tables
from fadewell.storage.tables.scopes import Scope, Store
from fadewell.storage.vectors.chroma import Chroma, ChromaError
from fadewell.storage.vectors.exact import ExactScan, Nearest, best

Scan = Callable[[Tables, Vectors, int], list[Nearest]]

_STEP = 512  # Under the 1,000 changes at which Chroma first saves a graph: see `seal`.
_EVERY = 2**62
_KEEP_LEFTOVERS = 7 * DAY

_log = logging.getLogger("fadewell")


def scan_in_database(tables: Tables, queries: Vectors, count: int) -> list[Nearest]:
    return [tables.passages.nearest(query, count) for query in queries]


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
        self._lost: set[int] = set()  # Scopes that a search found missing from Chroma.
        self._sending = threading.Lock()
        self._leftovers = chroma.leftovers if chroma else None
        if self._leftovers:
            ledger.on_indexed_deleted = self._leftovers.set

    def nearest(self, tables: Tables, queries: Vectors, count: int) -> list[Nearest]:
        scope = tables.scope
        if not scope.passages:
            return [(np.empty(0, np.int64), np.empty(0, np.float32))] * len(queries)
        large = scope.passages > self._config.exact_up_to
        if large and scope.indexed and (chroma := self._usable()):
            with _giving_way():
                if found := self._from_chroma(chroma, tables, queries, count):
                    return found
            self._lost.add(scope.seq)
        return self._scan(tables, queries, count)

    def keep_up(self, scope: Scope) -> None:
        """Send Chroma one batch, if one is waiting."""
        if self._leftovers and self._leftovers.is_older_than(_KEEP_LEFTOVERS):
            self._start_afresh()
        if scope.backlog < self._config.index_batch and scope.seq not in self._lost:
            return
        with no_fork(), _giving_way():
            if self._sending.acquire(blocking=False):
                try:
                    self._lost.discard(scope.seq)
                    self._step(ScopeName(scope.user_id, scope.namespace))
                finally:
                    self._sending.release()

    def catch_up(self, name: ScopeName) -> None:
        """Send Chroma all that it lacks of a scope, unless that is too small for a collection."""
        with self._ledger.open(name, Mode.READ) as tables:
            scope, removed = tables.scope, tables.passages.removals(_EVERY)
        least = min(self._config.index_batch, self._config.exact_up_to + 1)
        if scope.indexed or (self._chroma and scope.passages >= least):
            self._send_all(name)
        elif removed:
            with self._ledger.open(name, Mode.TOUCH) as tables:
                tables.passages.clear_removals(removed)
                _record_progress(tables, tables.scope.indexed)

    def tidy(self) -> None:
        """Leave no vector of a deleted memory in Chroma."""
        if self._leftovers and self._leftovers.is_set() and self._start_afresh():
            for name in self._ledger.scopes().values():
                self.catch_up(name)
        elif self._chroma and not self._leftovers:
            self.drop_orphans()

    def rebuild(self) -> None:
        """Fill a new generation of collections. Where another process owns Chroma, it will."""
        if self._leftovers:
            self._leftovers.set()
            self._start_afresh()
        else:
            self.drop_orphans()
        for name in self._ledger.scopes().values():
            self._send_all(name)

    def drop_orphans(self) -> None:
        """Drop the collections of erased users and of earlier models."""
        if not (chroma := self._usable()):
            return
        with _giving_way():
            names = chroma.names()  # Before the ledger is read, so that no new scope is missed.
            store = self._ledger.store()
            live = {_collection(store, seq) for seq in self._ledger.scopes()}
            for name in names:
                if name.startswith(store.name) and name not in live:
                    chroma.drop(name)

    def is_whole(self, tables: Tables) -> bool:
        """Whether Chroma holds all that the ledger sent it, as far as this process can tell."""
        if not (tables.scope.indexed and (chroma := self._usable(afresh=True))):
            return True
        with _giving_way():
            return _holds(chroma, tables)
        return False

    def close(self) -> None:
        if self._chroma:
            with no_fork():
                self._chroma.let_go()

    def _usable(self, *, afresh: bool = False) -> Chroma | None:
        if self._chroma and afresh:
            self._chroma.doubt()
        return self._chroma if self._chroma and self._chroma.is_usable() else None

    def _from_chroma(
        self, chroma: Chroma, tables: Tables, queries: Vectors, count: int
    ) -> list[Nearest] | None:
        scope = tables.scope
        removed = tables.passages.removals(_STEP) if scope.backlog else []
        name = _collection(scope.store, scope.seq)
        indexed = _holds(chroma, tables) and chroma.nearest(name, queries, count + len(removed))
        if not indexed:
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

    def _start_afresh(self) -> bool:
        """Chroma only marks a vector as deleted. To be rid of it, the folder has to go."""
        if not (chroma := self._usable()):
            return False
        with no_fork(), self._sending:
            if self._leftovers:
                self._leftovers.postpone()  # In case the folder cannot be removed.
            self._ledger.mark_unindexed()
            chroma.discard()
        return True

    def _send_all(self, name: ScopeName) -> None:
        self._usable(afresh=True)
        with _giving_way():
            while self._locked_step(name):
                pass
            return
        while self._locked_step(name):  # A damaged folder is gone by now, so this may work.
            pass

    def _locked_step(self, name: ScopeName) -> bool:
        with no_fork(), self._sending:
            return self._step(name)

    def _step(self, name: ScopeName) -> bool:
        """Send one batch of changes, and say whether there were any."""
        if not (chroma := self._usable()):
            return False
        with self._ledger.open(name, Mode.READ) as tables:
            scope = tables.scope
            if not scope.seq or scope.store.reembedded is not None:
                return False
            start = scope.indexed if _holds(chroma, tables) else 0
            seqs, vectors = tables.passages.vectors_after(start, _STEP)
            removed = tables.passages.removals(_STEP)
        if not len(seqs) and not removed:
            return False
        chroma.apply(_collection(scope.store, scope.seq), seqs, vectors, removed)
        with self._ledger.open(name, Mode.TOUCH) as tables:
            overtaken = (tables.scope.seq, tables.scope.removals) != (scope.seq, scope.removals)
            if overtaken or any(seq <= start for seq in removed):
                self._ledger.on_indexed_deleted()  # Whoever deleted them may not have known.
            if (tables.scope.seq, tables.scope.store) == (scope.seq, scope.store):
                tables.passages.clear_removals(removed)
                _record_progress(tables, int(seqs[-1]) if len(seqs) else start)
        return True


@contextmanager
def _giving_way() -> Iterator[None]:
    try:
        yield
    except ChromaError as error:
        _log.warning("%s Searching the ledger until the index is rebuilt.", error)


def _holds(chroma: Chroma, tables: Tables) -> bool:
    scope = tables.scope
    name = _collection(scope.store, scope.seq)
    return chroma.holds(name, scope.indexed, lambda: tables.passages.count(0, scope.indexed))


def _record_progress(tables: Tables, indexed: int) -> None:
    waiting = tables.passages.count(indexed, tables.scope.head) + len(
        tables.passages.removals(_STEP)
    )
    tables.counters.set(indexed=indexed, backlog=waiting)


def _collection(store: Store, scope: int) -> str:
    return f"{store.name}-{store.generation}-{scope}"
