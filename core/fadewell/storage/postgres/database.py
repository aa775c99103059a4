"""The ledger's transactions on a PostgreSQL server."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

import psycopg

from fadewell.errors import StorageError
from fadewell.storage.database import Effort, Mode
from fadewell.storage.postgres.connection import PostgresConnection
from fadewell.storage.postgres.errors import explained
from fadewell.storage.postgres.pool import Pool
from fadewell.storage.postgres.schema import find_home
from fadewell.storage.postgres.session import Session
from fadewell.storage.postgres.url import connection_options, milliseconds

_BEGIN = {
    Mode.READ: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    Mode.TOUCH: "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = off",
    Mode.WRITE: "BEGIN ISOLATION LEVEL READ COMMITTED; "
    "SELECT set_config('synchronous_commit', 'on', true) "
    "WHERE current_setting('synchronous_commit') = 'off'",
}
# Each lasts for one transaction, since a pooler lends the session to others afterwards.
_SETTINGS = {
    # Every query is written for an index. A plan made for a young table must suit a large one too.
    "enable_seqscan": "off",
    "jit": "off",
    "plan_cache_mode": "force_generic_plan",
    # Have the server probe too, or a machine that vanished would keep its locks for hours.
    "tcp_keepalives_idle": 20,
    "tcp_keepalives_interval": 5,
}


class PostgresDatabase:
    can_scrub = False

    def __init__(self, url: str, pool_size: int, timeout: float) -> None:
        self._pool = Pool(connection_options(url, timeout), pool_size, timeout)
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            with self._session(Mode.READ) as session:
                self._home = find_home(session)
            on_failure.pop_all()
        own = {"lock_timeout": milliseconds(timeout), "search_path": self._home.search_path}
        self._settings = "; ".join(
            f"SET LOCAL {name} = {value}" for name, value in (_SETTINGS | own).items()
        )

    @contextmanager
    def transaction(self, mode: Mode) -> Iterator[PostgresConnection]:
        with self._session(mode, self._settings) as session:
            yield PostgresConnection(session, self._home)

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
    def _session(self, mode: Mode, settings: str = "") -> Iterator[Session]:
        """A read needs the answer to each statement, so only a write gains from a pipeline."""
        try:
            with (
                self._pool.transaction(f"{_BEGIN[mode]}; {settings}") as session,
                nullcontext() if mode is Mode.READ else session.pipeline(),
            ):
                yield session
                session.send("COMMIT")  # For reads too: ROLLBACK drops prepared statements.
        except psycopg.Error as error:
            raise explained(error) from None  # The driver's details can quote a user's text.
