"""A transaction that goes to the server only when it needs an answer."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psycopg
from psycopg.pq.abc import PGresult

from fadewell.storage.postgres.errors import is_disconnection
from fadewell.storage.postgres.pipeline import Pipeline
from fadewell.storage.postgres.pool import Pool
from fadewell.storage.postgres.values import Codec, Statement


class _UnansweredError(Exception):
    """Stops a read that was only run to learn its query."""


class Transaction:
    """BEGIN, settings, locks and changes wait here, and travel with the next query or COMMIT."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._codec = Codec()
        self._pipeline: Pipeline | None = None
        self._waiting: list[Statement] = []
        self._ahead: dict[Statement, PGresult | None] = {}  # None while the query waits.
        self._is_reading_ahead = False
        self._committed = False

    def send(self, sql: str, *values: Any) -> None:
        """A statement whose result is not needed."""
        self._ahead.clear()  # It may change what those queries find.
        self._waiting.append(self._codec.statement(sql, *values))

    def fetch(self, sql: str, *values: Any) -> list[Any]:
        query = self._codec.statement(sql, *values)
        if not sql.startswith("SELECT"):
            self._ahead.clear()
        if (result := self._ahead.get(query)) is not None:
            return self._codec.rows(result)
        if query not in self._ahead:
            self._waiting.append(query)
        if self._is_reading_ahead:
            self._ahead[query] = None
            raise _UnansweredError
        return self._codec.rows(self._exchange()[query])

    def read_ahead(self, read: Callable[[], object]) -> None:
        """Run `read` as far as its first unanswered query, and leave that waiting."""
        was_reading_ahead, self._is_reading_ahead = self._is_reading_ahead, True
        try:
            with suppress(_UnansweredError):
                read()
        finally:
            self._is_reading_ahead = was_reading_ahead

    def commit(self) -> None:
        if not self._pipeline:
            self._exchange()  # A first trip may be repeated, and a COMMIT must not be.
        self.fetch("COMMIT")
        self._committed = True

    def end(self) -> None:
        """Roll back whatever is not committed, and give up the connection."""
        if self._pipeline:
            try:
                if not self._committed:
                    self._pipeline.roll_back()
            finally:
                self._pool.give_back(self._pipeline)

    def _exchange(self) -> dict[Statement, PGresult]:
        batch, self._waiting = self._waiting, []
        results = dict(zip(batch, self._round_trip(batch), strict=True))
        self._ahead |= {query: results[query] for query in self._ahead.keys() & results.keys()}
        return results

    def _round_trip(self, batch: list[Statement]) -> list[PGresult]:
        if self._pipeline:
            return self._pipeline.exchange(batch)
        self._pipeline = self._pool.take()
        try:
            return self._pipeline.exchange(batch)
        except psycopg.Error as error:
            if not is_disconnection(error):
                raise
        self._pipeline = self._pool.connect()  # It had died while idle, which must cost no call.
        return self._pipeline.exchange(batch)
