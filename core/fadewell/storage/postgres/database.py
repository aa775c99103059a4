"""The ledger's transactions on a PostgreSQL server."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg

from fadewell.errors import StorageError
from fadewell.storage.database import Effort, Mode
from fadewell.storage.postgres.connection import PostgresConnection
from fadewell.storage.postgres.errors import explained
from fadewell.storage.postgres.pool import Pool
from fadewell.storage.postgres.schema import find_home
from fadewell.storage.postgres.transaction import Transaction
from fadewell.storage.postgres.url import connection_options, milliseconds

_BEGIN = {
    Mode.READ: ["BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"],
    Mode.TOUCH: ["BEGIN ISOLATION LEVEL READ COMMITTED", "SET LOCAL synchronous_commit = off"],
    Mode.WRITE: [
        "BEGIN ISOLATION LEVEL READ COMMITTED",
        "SELECT set_config('synchronous_commit', 'on', true) "
        "WHERE current_setting('synchronous_commit') = 'off'",
    ],
}
# Each lasts for one transaction, since a pooler lends the session to others afterwards.
_SETTINGS = {
    # Every query is written for an index. A plan made for a young table must suit a large one too.
    "enable_seqscan": "'off'",
    "jit": "'off'",
    "plan_cache_mode": "'force_generic_plan'",
    # Have the server probe too, or a machine that vanished would keep its locks for hours.
    "tcp_keepalives_idle": "'20'",
    "tcp_keepalives_interval": "'5'",
    "lock_timeout": "?",
    "search_path": "?",
}
_CONFIGURE = "SELECT " + ", ".join(f"set_config('{n}', {v}, true)" for n, v in _SETTINGS.items())


class PostgresDatabase:
    can_scrub = False
    is_remote = True

    def __init__(self, url: str, pool_size: int, timeout: float) -> None:
        self._pool = Pool(connection_options(url, timeout), pool_size, timeout)
        self._lock_timeout = str(milliseconds(timeout))
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            with self._begun(Mode.READ) as server:
                self._home = find_home(server)
            on_failure.pop_all()

    @contextmanager
    def transaction(self, mode: Mode) -> Iterator[PostgresConnection]:
        with self._begun(mode) as server:
            server.send(_CONFIGURE, self._lock_timeout, self._home.search_path)
            yield PostgresConnection(server, self._home)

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
        self._pool.close()

    @contextmanager
    def _begun(self, mode: Mode) -> Iterator[Transaction]:
        server = Transaction(self._pool)
        try:
            for sql in _BEGIN[mode]:
                server.send(sql)
            yield server
            if mode is not Mode.READ:
                server.commit(is_durable=mode is Mode.WRITE)
        except psycopg.Error as error:
            raise explained(error) from None  # The driver's details can quote a user's text.
        finally:
            server.end()
