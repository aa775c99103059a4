"""A pool of connections that outlives forks and restarts of the server."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import psycopg
from psycopg.pq import TransactionStatus
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from fadewell.errors import StorageError
from fadewell.storage.database import Effort, Mode
from fadewell.storage.postgres.connection import PostgresConnection, Raw, adapt
from fadewell.storage.postgres.url import connection_options, milliseconds

_PATIENCE = 0.5  # Seconds to wait for the pool before asking whether the server is there.
_BEGIN = {
    Mode.READ: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    Mode.TOUCH: "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = off",
    Mode.WRITE: "BEGIN ISOLATION LEVEL READ COMMITTED; "
    "SELECT set_config('synchronous_commit', 'on', true) "
    "WHERE current_setting('synchronous_commit') = 'off'",
}
# Every query is written for an index. A plan made for a young table must suit a large one too.
_PLANNING = (
    "SET LOCAL enable_seqscan = off; SET LOCAL jit = off; "
    "SET LOCAL plan_cache_mode = force_generic_plan"
)
_CLOSED = "This memory bank is closed. Open a new one."
_LOST = (
    "Check that the server is running, then try again. "
    "A write that was under way is stored wholly or not at all"
)
_TAKEN = "Other tables are in the way. Give Fadewell a database or a schema of its own"
_ADVICE = {  # By SQLSTATE, or by its first two characters.
    "08": _LOST,
    "57": _LOST,
    "0A000": "Install pgvector on the server",
    "22P05": "Create the database with the encoding UTF8",
    "25006": "It is read-only. Connect to the primary server",
    "42501": "The role must be able to create and use tables, and a superuser may have to run "
    "CREATE EXTENSION vector in this database",
    "42703": _TAKEN,
    "42P07": _TAKEN,
    "42704": "Put the schema of the vector extension on the role's search_path",
    "53100": "The server's disk is full. Free some space and try again",
    "55P03": "Another worker kept it busy. Try again, or raise storage.timeout",
}


class PostgresDatabase:
    can_scrub = False

    def __init__(self, url: str, pool_size: int, timeout: float) -> None:
        self._options = connection_options(url, timeout)
        self._pool_size = pool_size
        self._timeout = timeout
        self._settings = f"{_PLANNING}; SET LOCAL lock_timeout = {milliseconds(timeout)}"
        # By process. A parent's pool is kept but never touched: its sockets are still the parent's.
        self._pools: dict[int, ConnectionPool[Raw]] = {}
        self._closed = False
        self._check_server()

    @contextmanager
    def transaction(self, mode: Mode) -> Iterator[PostgresConnection]:
        try:
            with self._begun(mode) as raw, nullcontext() if mode is Mode.READ else raw.pipeline():
                yield PostgresConnection(raw)
                raw.execute("COMMIT", prepare=False)
        except psycopg.Error as error:
            raise _explained(error) from None  # The driver's details can quote a user's text.

    def scrub(self, effort: Effort) -> bool:
        """The server's files and log are beyond a client's reach. Autovacuum clears dead rows."""
        return True

    def problems(self) -> list[str]:
        with self.transaction(Mode.READ) as db:
            [(failures,)] = db.run(
                "SELECT checksum_failures FROM pg_stat_database WHERE datname = current_database()"
            )
        return [f"PostgreSQL counts {failures} checksum failures"] if failures else []

    def back_up(self, folder: Path) -> None:
        raise StorageError(
            "A store on PostgreSQL is backed up with pg_dump. "
            "For a copy that any store can import, run `fadewell export` or bank.export()."
        )

    def close(self) -> None:
        self._closed = True
        if pool := self._pools.get(os.getpid()):
            pool.close()

    @contextmanager
    def _begun(self, mode: Mode) -> Iterator[Raw]:
        """BEGIN is also the test of a connection, so one that died while idle costs no call."""
        pool, deadline = self._pool(), time.monotonic() + self._timeout
        while True:
            with self._borrowed(pool, deadline) as raw:
                try:
                    raw.execute(f"{_BEGIN[mode]}; {self._settings}", prepare=False)
                except psycopg.Error:
                    if raw.broken and time.monotonic() < deadline:
                        continue
                    raise
                yield raw
                return

    @contextmanager
    def _borrowed(self, pool: ConnectionPool[Raw], deadline: float) -> Iterator[Raw]:
        raw = self._wait_for(pool, deadline)
        try:
            yield raw
        finally:
            if raw.info.transaction_status is not TransactionStatus.IDLE:
                with suppress(psycopg.Error):  # The pool replaces a connection that is past help.
                    raw.rollback()
            pool.putconn(raw)

    def _wait_for(self, pool: ConnectionPool[Raw], deadline: float) -> Raw:
        """Wait for a busy pool, but not for a server that refuses."""
        failures = _failures(pool)
        while True:
            with suppress(PoolTimeout):
                return pool.getconn(_PATIENCE)
            if failures != (failures := _failures(pool)):
                self._check_server()
            if time.monotonic() >= deadline:
                raise StorageError(
                    f"No connection to PostgreSQL came free in {self._timeout:g} seconds. "
                    "Check the server, or raise storage.pool_size or storage.timeout."
                )

    def _pool(self) -> ConnectionPool[Raw]:
        if self._closed:
            raise StorageError(_CLOSED)
        if (process := os.getpid()) not in self._pools:
            unopened: ConnectionPool[Raw] = ConnectionPool(
                kwargs=self._options,
                configure=_configure,
                min_size=1,
                max_size=self._pool_size,
                reconnect_timeout=0,  # No backing off: the next call tries afresh.
                name="fadewell",
                open=False,
            )
            self._pools.setdefault(process, unopened)
        self._pools[process].open()
        return self._pools[process]

    def _check_server(self) -> None:
        """The pool connects in the background, and keeps the reason for a failure to itself."""
        try:
            return psycopg.connect(**self._options).close()
        except psycopg.Error as error:
            reason = _reason(error)
        # Raised out here, because the driver's error has the password among its attributes.
        raise StorageError(
            f"Cannot connect to PostgreSQL ({reason}). "
            "Check that the server is running and that the URL is right, then try again."
        )


def _configure(raw: Raw) -> None:
    """Have the server probe too, or a machine that vanished would keep its locks for hours."""
    adapt(raw)
    raw.execute("SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5")


def _failures(pool: ConnectionPool[Raw]) -> int:
    return pool.get_stats().get("connections_errors", 0)


def _explained(error: psycopg.Error) -> StorageError:
    if isinstance(error, PoolClosed):
        return StorageError(_CLOSED)
    state = error.sqlstate or "08"  # With no code, the server never answered.
    advice = _ADVICE.get(state) or _ADVICE.get(state[:2], "See the server's log")
    return StorageError(f"Cannot use the ledger on PostgreSQL ({_reason(error)}). {advice}.")


def _reason(error: psycopg.Error) -> str:
    return error.diag.message_primary or str(error).partition("\n")[0]
