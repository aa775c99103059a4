"""The ledger's default home: one SQLite file, shared by threads and processes."""

import json
import logging
import os
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
from filelock import FileLock

from fadewell.embedding.base import Vectors
from fadewell.errors import StorageError
from fadewell.storage.database import Mode, Seqs

LEDGER_FILE = "ledger.sqlite3"

_QUICK_REWRITE_BYTES = 32 << 20
_ADVICE = {
    sqlite3.SQLITE_FULL: "The disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "The disk refused the request. Check its free space and health",
    sqlite3.SQLITE_READONLY: "It is read-only. Make the folder and its files writable",
    sqlite3.SQLITE_CANTOPEN: "It cannot be opened. Make the folder and its files writable",
    sqlite3.SQLITE_CORRUPT: "It is damaged. Restore it from a backup",
    sqlite3.SQLITE_NOTADB: "It is damaged, or is no ledger. Restore it from a backup",
    sqlite3.SQLITE_BUSY: "Another process kept it busy. Try again, or raise storage.timeout",
}

_log = logging.getLogger("fadewell")


class SqliteConnection:
    column_types = MappingProxyType(
        {
            "serial": "INTEGER PRIMARY KEY AUTOINCREMENT",
            "sorted_text": "TEXT",
            "blob": "BLOB",
            "vector": "BLOB",
            "clustered": "WITHOUT ROWID",
            "prepare": "SELECT 1",
            "keyword_index": "CREATE VIRTUAL TABLE keywords "
            "USING fts5(tokens, content='', detail=none, columnsize=0, tokenize=ascii)",
        }
    )

    def __init__(self, raw: sqlite3.Connection) -> None:
        self._raw = raw

    def run(self, sql: str, *values: Any) -> list[Any]:
        sql = sql.replace("IN ?", "IN (SELECT value FROM json_each(?))")
        return self._raw.execute(sql, [_adapt(value) for value in values]).fetchall()

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._raw.executemany(sql, rows)

    def lock(self, name: int) -> None:
        """A write transaction already holds the whole file."""

    def lock_store(self) -> None:
        """A write transaction already holds the whole file."""

    def has_table(self, name: str) -> bool:
        return bool(self.run("SELECT 1 FROM sqlite_master WHERE name = ?", name))

    def vectors(self, cells: Sequence[bytes]) -> Vectors:
        return np.frombuffer(b"".join(cells), "<f4").reshape(len(cells), -1)

    def add_keywords(self, passage: int, tokens: Sequence[str]) -> None:
        self.run("INSERT INTO keywords (rowid, tokens) VALUES (?, ?)", passage, " ".join(tokens))

    def remove_keywords(self, passage: int, tokens: Sequence[str]) -> None:
        self.run(
            "INSERT INTO keywords (keywords, rowid, tokens) VALUES ('delete', ?, ?)",
            *(passage, " ".join(tokens)),
        )

    def postings(self, token: str, limit: int) -> Seqs:
        [(joined,)] = self.run(  # One string is much quicker to fetch than many rows.
            "SELECT group_concat(rowid) FROM "
            "(SELECT rowid FROM keywords WHERE keywords MATCH ? ORDER BY rowid DESC LIMIT ?)",
            *(token, limit),
        )
        return np.fromstring(joined or "", dtype=np.int64, sep=",")


def _adapt(value: Any) -> Any:
    if isinstance(value, list):
        return json.dumps(value)
    return value.astype("<f4").tobytes() if isinstance(value, np.ndarray) else value


class SqliteDatabase:
    def __init__(self, folder: Path, timeout: float) -> None:
        self.path = folder / LEDGER_FILE
        self._timeout = timeout
        self._idle: list[sqlite3.Connection] = []
        self._busy = 0
        self._pool = threading.Condition()
        self._writer = threading.Lock()  # Threads queue here, and need not poll the file's lock.
        self._rewrite_owed = False
        self._closed = False
        with self._explained():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._create()
        _open_databases.add(self)

    @contextmanager
    def transaction(self, mode: Mode) -> Iterator[SqliteConnection]:
        with self._connection() as raw, nullcontext() if mode is Mode.READ else self._writer:
            if mode is not Mode.READ:
                raw.execute(f"PRAGMA synchronous = {'FULL' if mode is Mode.WRITE else 'NORMAL'}")
            raw.execute("BEGIN" if mode is Mode.READ else "BEGIN IMMEDIATE")
            with raw:
                yield SqliteConnection(raw)

    def scrub(self, *, thorough: bool) -> None:
        """Deleted rows are zeroed, but copies linger in the log, and where SQLite once moved them.

        Only a rewrite of the file clears the latter, so a large file gets it on closing.
        """
        with self._connection() as raw, self._writer:
            self._rewrite_owed = not thorough and self.path.stat().st_size > _QUICK_REWRITE_BYTES
            raw.execute("PRAGMA synchronous = FULL")
            if not self._rewrite_owed:
                raw.execute("INSERT INTO keywords (keywords) VALUES ('optimize')")
                raw.execute("VACUUM")
            if raw.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                self._rewrite_owed = True
                _log.warning("A long read keeps deleted text in the log of %s for now.", self.path)

    def problems(self) -> list[str]:
        with self._connection() as raw:
            return [line for (line,) in raw.execute("PRAGMA quick_check") if line != "ok"]

    def back_up(self, folder: Path) -> None:
        """Copy one snapshot, while others go on writing."""
        with self._connection() as raw:
            (target := folder / LEDGER_FILE).touch(mode=0o600)
            with closing(sqlite3.connect(target)) as copy:
                raw.backup(copy)

    def close(self) -> None:
        try:
            if self._rewrite_owed and not self._closed:
                self.scrub(thorough=True)
        finally:
            self._closed = True
            self._pause()
            self._resume()

    def _create(self) -> None:
        # Entering WAL mode does not wait for other processes, so first openers take turns.
        with FileLock(self.path.with_suffix(".lock"), timeout=self._timeout, mode=0o600):
            if not self.path.exists():
                self.path.touch(mode=0o600)
            with self._connection() as raw:
                raw.execute("PRAGMA journal_mode = WAL")

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with self._explained():
            with self._pool:
                if self._closed:
                    raise StorageError("This memory bank is closed. Open a new one.")
                raw = self._idle.pop() if self._idle else self._connect()
                self._busy += 1
            try:
                yield raw
            finally:
                with self._pool:
                    self._idle.append(raw)
                    self._busy -= 1
                    self._pool.notify_all()

    def _connect(self) -> sqlite3.Connection:
        raw = sqlite3.connect(
            self.path, timeout=self._timeout, isolation_level=None, check_same_thread=False
        )
        raw.executescript(
            "PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA cache_size = -32000;"
        )
        return raw

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            advice = _ADVICE.get(code, "Check that its folder is writable and has free space")
            raise StorageError(f"Cannot use the ledger {self.path} ({error}). {advice}.") from error

    def _pause(self) -> None:
        """Close every connection and let none open: SQLite's locks do not survive a fork."""
        self._pool.acquire()
        self._pool.wait_for(lambda: not self._busy, self._timeout)
        while self._idle:
            self._idle.pop().close()

    def _resume(self) -> None:
        self._pool.release()


_open_databases: weakref.WeakSet[SqliteDatabase] = weakref.WeakSet()
_paused: list[SqliteDatabase] = []
_forking = threading.Lock()


def _before_fork() -> None:
    _forking.acquire()
    _paused[:] = _open_databases
    for database in _paused:
        database._pause()


def _after_fork_in_parent() -> None:
    while _paused:
        _paused.pop()._resume()
    _forking.release()


def _after_fork_in_child() -> None:
    while _paused:
        _paused.pop()._pool = threading.Condition()
    _forking.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork,
        after_in_parent=_after_fork_in_parent,
        after_in_child=_after_fork_in_child,
    )
