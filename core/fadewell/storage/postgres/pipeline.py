"""One connection to the server, which takes any number of statements in one round trip.

This uses libpq's pipeline mode directly. psycopg's own wrapper spends a round trip on leaving it,
and cannot send a statement without waiting for the reply.
"""

from collections.abc import Sequence
from typing import Any

import psycopg
from psycopg import generators
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus, Format
from psycopg.pq.abc import PGresult

from fadewell.storage.postgres.values import Statement

_MOST_PREPARED = 500


class Pipeline:
    """After any error it is closed, which also rolls its transaction back."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._raw = psycopg.connect(**options)
        # A pooler such as PgBouncer makes up the process id that it greets a client with.
        [(process,)] = self._raw.execute("SELECT pg_backend_pid()")
        self._has_pooler = process != self._raw.info.backend_pid
        self._prepared: dict[tuple[bytes, tuple[int, ...]], bytes] = {}
        self._unread = 0  # Batches whose replies have yet to be read.
        self._raw.pgconn.enter_pipeline_mode()

    @property
    def closed(self) -> bool:
        return self._raw.closed

    def exchange(self, statements: Sequence[Statement]) -> list[PGresult]:
        """One round trip: the result of each statement."""
        try:
            if self._has_pooler:  # It must see one transaction end before the next begins.
                self._read_replies()
            is_result = [flag for statement in statements for flag in self._enqueue(statement)]
            self._flush()
            replies = zip(self._read_replies(), is_result, strict=True)
            return [reply for reply, wanted in replies if wanted]
        except BaseException:
            self.close()
            raise

    def roll_back(self) -> None:
        """End the transaction. Nothing depends on the reply, so nothing waits for it."""
        try:
            self._enqueue(Statement(b"ROLLBACK"))
            self._flush()
        except psycopg.Error:
            self.close()

    def close(self) -> None:
        self._raw.close()

    def _enqueue(self, statement: Statement) -> list[bool]:
        """For each reply that this will bring, says whether it is the statement's result."""
        sql, values, types, formats = statement
        server, replies = self._raw.pgconn, [True]
        # Behind a pooler, the next transaction may get a session that has prepared nothing.
        may_prepare = values and not self._has_pooler and len(self._prepared) < _MOST_PREPARED
        if may_prepare and (sql, types) not in self._prepared:
            self._prepared[sql, types] = b"fadewell_%d" % len(self._prepared)
            server.send_prepare(self._prepared[sql, types], sql, types)
            replies = [False, True]
        if name := self._prepared.get((sql, types)):
            server.send_query_prepared(name, values, formats, Format.BINARY)
        else:
            server.send_query_params(sql, values, types, formats, Format.BINARY)
        return replies

    def _flush(self) -> None:
        self._raw.pgconn.pipeline_sync()
        self._unread += 1
        self._raw.wait(generators.send(self._raw.pgconn))

    def _read_replies(self) -> list[PGresult]:
        """Wait for every batch that was sent, and return the replies to the last."""
        replies: list[PGresult] = []
        while self._unread:
            replies = []
            while (reply := self._next_reply()).status != ExecStatus.PIPELINE_SYNC:
                replies.append(reply)
            self._unread -= 1
        return replies

    def _next_reply(self) -> PGresult:
        replies: list[PGresult] = self._raw.wait(generators.fetch_many(self._raw.pgconn))
        if not replies:
            raise psycopg.OperationalError("the connection is lost")
        if replies[0].status == ExecStatus.FATAL_ERROR:
            raise error_from_result(replies[0])
        return replies[0]
