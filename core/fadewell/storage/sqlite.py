"""The ledger's default home: one SQLite file, shared by threads and processes."""

import logging
import sqlite3
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from fadewell.errors import StorageError
from fadewell.runtime.causes import system_cause
from fadewell.runtime.forking import let_go_before_fork, no_fork
from fadewell.storage.database import Effort, Mode
from fadewell.storage.files import PRIVATE, make_private, size_of
from fadewell.storage.sqlite_dialect import SqliteConnection, check_sqlite

LEDGER_FILE = "ledger.sqlite3"
QUICK_REWRITE_BYTES = 32 << 20

_SMALLEST_PAGE = 512
_MOST_IDLE = 8
_RETRY_PAUSE = 0.01
_ADVICE = {
    sqlite3.SQLITE_FULL: "The disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "The disk refused the request. Check its free space and health",
    sqlite3.SQLITE_READONLY: "It is read-only. Make the folder and its files writable",
    sqlite3.SQLITE_CANTOPEN: "It cannot be opened. Make the folder and its files writable",
    sqlite3.SQLITE_CORRUPT: "It is damaged. Restore it from a backup",
    sqlite3.SQLITE_NOTADB: "It is damaged, or is no ledger. Restore it from a backup",
    sqlite3.SQLITE_BUSY: "Another process kept it busy. Try again, or raise storage.timeout",
}
_OTHER_ADVICE = "If that does not explain it, run bank.check()"

_log = logging.getLogger("fadewell")


class SqliteDatabase:
    can_scrub = True

    def __init__(self, folder: Path, timeout: float) -> None:
        check_sqlite()
        self.path = folder / LEDGER_FILE
        self._timeout = timeout
        self._idle: list[sqlite3.Connection] = []
        self._pool = threading.Lock()
        self._writer = threading.Lock()  # Threads queue here, and need not poll the file's lock.
        self._closed = False
        let_go_before_fork(self)
        with no_fork(), self._explained():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._prepare()

    @contextmanager
    def transaction(self, mode: Mode) -> Iterator[SqliteConnection]:
        if mode is Mode.READ:
            with self._connection() as raw:
                raw.execute("BEGIN")
                yield SqliteConnection(raw)
            return
        with self._writing(durably=mode is Mode.WRITE) as raw:
            raw.execute("BEGIN IMMEDIATE")
            yield SqliteConnection(raw)
            raw.commit()

    def scrub(self, effort: Effort) -> bool:
        """Deleted rows are zeroed, but copies linger in the log, and where SQLite once moved them.

        Only a rewrite of the file clears the latter.
        """
        is_quick = effort is Effort.IF_QUICK and size_of(self.path) <= QUICK_REWRITE_BYTES
        rewrite = is_quick or effort is Effort.THOROUGH
        try:
            with self._writing() as raw:
                if rewrite:
                    raw.execute("INSERT INTO keywords (keywords) VALUES ('optimize')")
                    raw.execute("VACUUM")
                return self._empty_log(raw) and rewrite
        except StorageError as error:
            raise StorageError(
                f"The memories are deleted, but traces of them are still on disk. {error}"
            ) from error

    def problems(self) -> list[str]:
        with self._connection() as raw:
            return [line for (line,) in raw.execute("PRAGMA integrity_check") if line != "ok"]

    def back_up(self, folder: Path) -> None:
        """Copy one snapshot, while others go on writing. A copy that was cut short is no ledger."""
        draft = folder / "ledger.partial"
        draft.touch(mode=PRIVATE)
        try:
            with self._connection(f"Cannot copy the ledger {self.path} to {folder}") as raw:
                raw.execute("VACUUM INTO ?", [str(draft.absolute())])
                with closing(sqlite3.connect(draft)) as copy, copy:
                    # Under a name of its own, the copy never takes the original's index for its.
                    copy.execute("UPDATE store SET name = ?", [uuid.uuid4().hex])
                    copy.execute("UPDATE scopes SET indexed = 0, backlog = passages")
            draft.replace(folder / LEDGER_FILE)
        finally:
            draft.unlink(missing_ok=True)

    def close(self) -> None:
        with no_fork():
            self._closed = True
            self.let_go()

    def let_go(self) -> None:
        with self._pool:
            while self._idle:
                self._idle.pop().close()

    def _prepare(self) -> None:
        # Entering WAL mode does not wait for other processes, so openers take turns.
        with FileLock(self.path.with_suffix(".lock"), timeout=self._timeout, mode=PRIVATE):
            if size_of(self.path) < _SMALLEST_PAGE:
                self._create()
            make_private(self.path.parent.glob(f"{LEDGER_FILE}*"))
            with self._connection() as raw:
                raw.execute("PRAGMA journal_mode = WAL")

    def _create(self) -> None:
        """A ledger appears whole or not at all, so an empty one is a sign of damage."""
        if self.path.exists() or size_of(Path(f"{self.path}-wal")):
            raise StorageError(
                f"The ledger {self.path} is damaged: it has been emptied or removed. Restore it "
                f"from a backup, or delete {LEDGER_FILE}* to start a new store."
            )
        draft = self.path.with_suffix(".partial")
        draft.unlink(missing_ok=True)
        draft.touch(mode=PRIVATE)
        with closing(sqlite3.connect(draft)) as raw:
            raw.execute("PRAGMA journal_mode = WAL")
        draft.replace(self.path)

    def _empty_log(self, raw: sqlite3.Connection) -> bool:
        """SQLite waits for readers by itself, but not for another process's checkpoint."""
        deadline = time.monotonic() + self._timeout
        while raw.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > deadline:
                _log.warning("A long read keeps deleted text in the log of %s for now.", self.path)
                return False
            time.sleep(_RETRY_PAUSE)
        return True

    @contextmanager
    def _writing(self, *, durably: bool = True) -> Iterator[sqlite3.Connection]:
        with no_fork(), self._writer, self._connection() as raw:
            raw.execute(f"PRAGMA synchronous = {'FULL' if durably else 'NORMAL'}")
            yield raw

    @contextmanager
    def _connection(self, failure: str = "") -> Iterator[sqlite3.Connection]:
        """Whatever is not committed in the block is rolled back."""
        with no_fork(), self._explained(failure):
            with self._pool:
                if self._closed:
                    raise StorageError("This memory bank is closed. Open a new one.")
                idle = self._idle.pop() if self._idle else None
            raw = idle or self._connect()
            try:
                yield raw
            finally:
                raw.rollback()
                with self._pool:
                    if self._closed or len(self._idle) >= _MOST_IDLE:
                        raw.close()
                    else:
                        self._idle.append(raw)

    def _connect(self) -> sqlite3.Connection:
        raw = sqlite3.connect(
            f"{self.path.absolute().as_uri()}?mode=rw",  # A lost file is not created anew.
            uri=True,
            timeout=self._timeout,
            isolation_level=None,
            check_same_thread=False,
        )
        raw.executescript(
            "PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA cache_size = -32000; "
            f"PRAGMA journal_size_limit = {QUICK_REWRITE_BYTES};"
        )
        return raw

    @contextmanager
    def _explained(self, failure: str = "") -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            failure = failure or f"Cannot use the ledger {self.path}"
            raise StorageError(f"{failure} ({error}). {_advice(error)}.") from error


def _advice(error: sqlite3.Error | OSError) -> str:
    if isinstance(error, Timeout):
        return _ADVICE[sqlite3.SQLITE_BUSY]
    if isinstance(error, OSError):
        return system_cause(error) or "Check that its path leads to a folder"
    return _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, _OTHER_ADVICE)
