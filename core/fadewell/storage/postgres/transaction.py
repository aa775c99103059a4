"""A transaction that goes to the server only when it needs an answer."""

from collections.abc import Sequence
from typing import Any

import psycopg
from psycopg.pq.abc import PGresult

from fadewell.storage.postgres.errors import is_disconnection
from fadewell.storage.postgres.pipeline import Pipeline
from fadewell.storage.postgres.pool import Pool
from fadewell.storage.postgres.values import Codec, Statement


class Transaction:
    """BEGIN, settings, locks and changes wait here, and travel with the next query or COMMIT."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._codec = Codec()
        self._pipeline: Pipeline | None = None
        self._waiting: list[Statement] = []
        self._committed = False

    def send(self, sql: str, *values: Any) -> None:
        self._waiting.append(self._codec.statement(sql, *values))

    def fetch(self, sql: str, *values: Any) -> list[Any]:
        self.send(sql, *values)
        return self._codec.rows(self._exchange()[-1])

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

    def _exchange(self) -> Sequence[PGresult]:
        batch, self._waiting = self._waiting, []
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
