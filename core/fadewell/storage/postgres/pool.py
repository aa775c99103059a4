"""psycopg's pool, made to outlive forks and to say why it has no connection to give."""

import os
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from fadewell.errors import StorageError
from fadewell.storage.postgres.errors import not_connected
from fadewell.storage.postgres.session import RawConnection, Session, configure

_PATIENCE = 0.5  # Seconds to wait for the pool before asking whether the server is there.
_CLOSED = "This memory bank is closed. Open a new one."


class Pool:
    def __init__(self, options: dict[str, Any], size: int, timeout: float) -> None:
        self._options = options
        self._size = size
        self._timeout = timeout
        # A parent's pool is kept but never touched: its sockets are still the parent's.
        self._by_process: dict[int, ConnectionPool[RawConnection]] = {}
        self._closed = False
        weakref.finalize(self, _close_own, self._by_process)  # A bank may never be closed.
        self._check_server()

    @contextmanager
    def transaction(self, begin: str) -> Iterator[Session]:
        """Whatever is not committed in the block is rolled back.

        The SQL in `begin` also tests the connection, so those that died while idle cost no call.
        """
        for retries_left in range(self._size, -1, -1):
            with self._borrowed() as raw:
                try:
                    raw.execute(begin, prepare=False)
                except psycopg.Error:
                    if raw.broken and retries_left:
                        continue
                    raise
                yield Session(raw)
                return

    def close(self) -> None:
        self._closed = True
        _close_own(self._by_process)

    @contextmanager
    def _borrowed(self) -> Iterator[RawConnection]:
        pool = self._own_pool()
        raw = self._wait_for(pool)
        try:
            yield raw
        finally:
            try:
                with suppress(psycopg.Error):  # The pool replaces a connection that is broken.
                    raw.rollback()
            finally:
                pool.putconn(raw)

    def _wait_for(self, pool: ConnectionPool[RawConnection]) -> RawConnection:
        """Wait for a pool that is busy, but not for a server that refuses."""
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                return pool.getconn(_PATIENCE)
            except PoolClosed:
                raise StorageError(_CLOSED) from None
            except PoolTimeout:
                is_full = pool.get_stats()["pool_size"] >= self._size
            if not is_full:
                self._check_server()
            if time.monotonic() >= deadline:
                raise StorageError(
                    f"No connection to PostgreSQL came free in {self._timeout:g} seconds. "
                    "Check the server, or raise storage.pool_size or storage.timeout."
                )

    def _own_pool(self) -> ConnectionPool[RawConnection]:
        if self._closed:
            raise StorageError(_CLOSED)
        if (process := os.getpid()) not in self._by_process:
            unopened: ConnectionPool[RawConnection] = ConnectionPool(
                kwargs=self._options,
                configure=configure,
                min_size=1,
                max_size=self._size,
                reconnect_timeout=0,  # No backing off: the next call tries afresh.
                name="fadewell",
                open=False,
            )
            self._by_process.setdefault(process, unopened)  # Another thread may have been first.
        pool = self._by_process[process]
        pool.open()
        return pool

    def _check_server(self) -> None:
        """The pool connects in the background, and tells only its log why that failed."""
        try:
            with psycopg.connect(**self._options) as raw:
                raw.execute("SELECT 1")  # A pooler accepts clients while its server is down.
            return
        except psycopg.Error as error:
            problem = not_connected(error)
        # Raised out here, because the driver's error has the password among its attributes.
        raise problem


def _close_own(by_process: dict[int, ConnectionPool[RawConnection]]) -> None:
    if pool := by_process.get(os.getpid()):
        pool.close()
