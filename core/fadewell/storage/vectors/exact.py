"""The exact scan: the ledger's vectors, kept in memory and topped up by sequence number."""

import threading
from collections import OrderedDict

import numpy as np

from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.products import dots
from fadewell.storage.database import Seqs
from fadewell.storage.ledger import Tables
from fadewell.storage.tables.scopes import Scope

Nearest = tuple[Seqs, Vectors]  # Passages and their cosines, best first.

_CACHE_BYTES = 192 << 20
_MOST_STALE = 64
_PAGE = 4_096


def best(seqs: Seqs, cosines: Vectors, count: int) -> Nearest:
    top = np.argpartition(-cosines, count)[:count] if len(seqs) > count else np.arange(len(seqs))
    top = top[np.argsort(-cosines[top], kind="stable")]
    return seqs[top], cosines[top]


class _Matrix:
    """A scope's vectors from one passage on. Rows are only appended, so views stay valid."""

    def __init__(self, scope: Scope, after: int) -> None:
        self.source = (scope.store.generation, after)
        self.removals = scope.removals
        self.head = after
        self.size = 0
        self.seqs = np.empty(0, np.int64)
        self.vectors = np.empty((0, scope.store.width), np.float32)

    def catch_up(self, tables: Tables, room: int) -> None:
        if self.head >= tables.scope.head:
            return
        needed = self.size + tables.passages.count(self.head, tables.scope.head)
        if needed > len(self.seqs):
            self._grow(room if needed <= room else needed + needed // 4)
        while self.size < needed:
            seqs, vectors = tables.passages.vectors_after(self.head, min(_PAGE, needed - self.size))
            stop = self.size + len(seqs)
            self.seqs[self.size : stop], self.vectors[self.size : stop] = seqs, vectors
            self.size, self.head = stop, int(seqs[-1])
        self.head = tables.scope.head

    def _grow(self, capacity: int) -> None:
        seqs = np.empty(capacity, np.int64)
        vectors = np.empty((capacity, self.vectors.shape[1]), np.float32)
        seqs[: self.size], vectors[: self.size] = self.seqs[: self.size], self.vectors[: self.size]
        self.seqs, self.vectors = seqs, vectors


class ExactScan:
    """Call it in read transactions only, so that it never keeps a row that is rolled back."""

    def __init__(self) -> None:
        self._matrices: OrderedDict[int, _Matrix] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def nearest(
        self, tables: Tables, queries: Vectors, count: int, after: int = 0, room: int = 0
    ) -> list[Nearest]:
        """Search the passages newer than `after`. A few deleted ones may come along as extras.

        `room` is how many are expected in the end. A matrix that is dropped and grown step by
        step, again and again, leaves holes in the heap that the process never gives back.
        """
        with self._lock:
            matrix = self._current(tables, after, room)
            seqs, vectors = matrix.seqs[: matrix.size], matrix.vectors[: matrix.size]
        stale = max(0, tables.scope.removals - matrix.removals)
        return [best(seqs, cosines, count + stale) for cosines in dots(queries, vectors)]

    def _current(self, tables: Tables, after: int, room: int) -> _Matrix:
        scope = tables.scope
        if matrix := self._matrices.pop(scope.seq, None):
            self._bytes -= matrix.vectors.nbytes
        if (
            matrix is None
            or matrix.source != (scope.store.generation, after)
            or scope.removals - matrix.removals > _MOST_STALE
        ):
            matrix = _Matrix(scope, after)
        matrix.catch_up(tables, room)
        while self._matrices and self._bytes + matrix.vectors.nbytes > _CACHE_BYTES:
            self._bytes -= self._matrices.popitem(last=False)[1].vectors.nbytes
        self._matrices[scope.seq] = matrix
        self._bytes += matrix.vectors.nbytes
        return matrix
