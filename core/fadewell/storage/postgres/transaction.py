"""A transaction that goes to the server only when it needs an answer."""

from collections.abc import Callable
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
        self._unfinished: list[Callable[[], object]] = []  # Reads that wait for such a query.
        self._is_reading_ahead = False
        self._committed = False

    def send(self, sql: str, *values: Any) -> None:
        """A statement whose result is not needed."""
        self._forget_reads()
        self._waiting.append(self._codec.statement(sql, *values))

    def fetch(self, sql: str, *values: Any) -> list[Any]:
        query = self._codec.statement(sql, *values)
        if not sql.startswith("SELECT"):
            self._forget_reads()
        if (result := self._ahead.get(query)) is not None:
            return self._codec.rows(result)
        if self._is_reading_ahead:
            self._ahead[query] = None
            raise _UnansweredError
        reads, self._unfinished = self._unfinished, []
        for read in reads:
            self._run_ahead(read)
        asked = [each for each, result in self._ahead.items() if result is None]
        self._waiting += dict.fromkeys([query, *asked])
        results = self._exchange()
        self._ahead |= {each: results[each] for each in asked}
        return self._codec.rows(results[query])

    def read_ahead(self, read: Callable[[], object]) -> None:
        """Before each round trip, run `read` as far as it gets, and take its next query along."""
        if self._is_reading_ahead:
            self._run_ahead(read)
        else:
            self._unfinished.append(read)

    def commit(self, *, is_durable: bool) -> None:
        """A first trip is repeated if its connection has died, perhaps just after the COMMIT.

        Bookkeeping that reads nothing first is written to bear that. A durable write need not be.
        """
        if is_durable and not self._pipeline:
            self._exchange()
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

    def _run_ahead(self, read: Callable[[], object]) -> None:
        is_nested, self._is_reading_ahead = self._is_reading_ahead, True
        try:
            read()
        except _UnansweredError:
            if not is_nested:  # Else the outer read will announce it again.
                self._unfinished.append(read)
        finally:
            self._is_reading_ahead = is_nested

    def _forget_reads(self) -> None:
        """A change may alter what they find."""
        self._ahead.clear()
        self._unfinished.clear()

    def _exchange(self) -> dict[Statement, PGresult]:
        batch, self._waiting = self._waiting, []
        return dict(zip(batch, self._round_trip(batch), strict=True))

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
