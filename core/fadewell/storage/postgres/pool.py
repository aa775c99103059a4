"""A pool of connections that outlives forks and restarts of the server.

psycopg's pool would discard each connection that comes back with a reply still on its way.
"""

import os
import threading
from typing import Any

import psycopg

from fadewell.errors import StorageError
from fadewell.storage.postgres.errors import reason
from fadewell.storage.postgres.pipeline import Pipeline


class _Places:
    """One process's share of the pool."""

    def __init__(self, size: int) -> None:
        self.free = threading.Semaphore(size)
        self.idle: list[Pipeline] = []


class Pool:
    def __init__(self, options: dict[str, Any], size: int, timeout: float) -> None:
        self._options = options
        self._size = size
        self._timeout = timeout
        # A parent's connections are kept but never touched: their sockets are still the parent's.
        self._by_process: dict[int, _Places] = {}
        self._closed = False

    def take(self) -> Pipeline:
        """The connection that was last in use, or a new one."""
        if self._closed:
            raise StorageError("This memory bank is closed. Open a new one.")
        places = self._places()
        if not places.free.acquire(timeout=min(self._timeout, threading.TIMEOUT_MAX)):
            raise StorageError(
                f"No connection to PostgreSQL came free in {self._timeout:g} seconds. "
                "Check the server, or raise storage.pool_size or storage.timeout."
            )
        try:
            return self._idle() or self.connect()
        except BaseException:
            places.free.release()
            raise

    def give_back(self, pipeline: Pipeline) -> None:
        places = self._places()
        if not pipeline.closed:
            places.idle.append(pipeline)
        places.free.release()
        if self._closed:
            self.close()

    def connect(self) -> Pipeline:
        """A new connection, for a caller that holds a place."""
        try:
            return Pipeline(self._options)
        except psycopg.Error as error:
            why = reason(error)
        # Raised out here, because the driver's error has the password among its attributes.
        raise StorageError(
            f"Cannot connect to PostgreSQL ({why}). "
            "Check that the server is running and that the URL is right, then try again."
        )

    def close(self) -> None:
        self._closed = True
        while pipeline := self._idle():
            pipeline.close()

    def _idle(self) -> Pipeline | None:
        try:
            return self._places().idle.pop()
        except IndexError:
            return None

    def _places(self) -> _Places:
        process = os.getpid()
        return self._by_process.get(process) or self._by_process.setdefault(
            process, _Places(self._size)
        )
