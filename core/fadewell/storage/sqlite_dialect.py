"""The ledger's SQL, as SQLite speaks it."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from types import MappingProxyType
from typing import Any

import numpy as np

from fadewell.errors import StorageError
from fadewell.models.embedding.base import Vectors
from fadewell.storage.database import Seqs

_OLDEST = (3, 35)  # It brought RETURNING.
_STEPS = 127
_COMPOUND = (list, np.ndarray)
_EXTENSIONS = {
    "FTS5": "CREATE VIRTUAL TABLE probe USING fts5(text)",
    "JSON1": "SELECT value FROM json_each('[]')",
}


def check_sqlite() -> None:
    """Refuse an SQLite that lacks what our SQL needs, before any file is touched."""
    found = sqlite3.sqlite_version
    if sqlite3.sqlite_version_info >= _OLDEST:
        if not (missing := [name for name, sql in _EXTENSIONS.items() if not _runs(sql)]):
            return
        found += f" without {' and '.join(missing)}"
    raise StorageError(
        f"Fadewell needs SQLite {_OLDEST[0]}.{_OLDEST[1]} or newer, with FTS5 and JSON1, and this "
        f"Python has {found}. Use a Python from python.org, uv or conda-forge, or a "
        "postgresql:// store."
    )


def _runs(sql: str) -> bool:
    with closing(sqlite3.connect(":memory:")) as raw:
        try:
            raw.execute(sql)
        except sqlite3.OperationalError:
            return False
    return True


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
        cells = [_adapt(each) if isinstance(each, _COMPOUND) else each for each in values]
        return self._raw.execute(sql, cells).fetchall()

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._raw.executemany(sql, rows)

    def lock(self, name: int) -> None:
        """A write transaction already holds the whole file."""

    def lock_store(self) -> None:
        """A write transaction already holds the whole file."""

    def migrating(self, version: int) -> AbstractContextManager[None]:
        return nullcontext()

    def has_table(self, name: str) -> bool:
        return bool(self.run("SELECT 1 FROM sqlite_master WHERE name = ?", name))

    def vectors(self, cells: Sequence[bytes]) -> Vectors:
        steps = np.frombuffer(b"".join(cells), np.int8).reshape(len(cells), -1).astype(np.float32)
        steps /= np.maximum(np.sqrt(np.einsum("ij,ij->i", steps, steps)), 1)[:, None]
        return steps

    def add_keywords(self, passage: int, tokens: Sequence[str]) -> None:
        self.run("INSERT INTO keywords (rowid, tokens) VALUES (?, ?)", passage, " ".join(tokens))

    def remove_keywords(self, passage: int, tokens: Sequence[str]) -> None:
        self.run(
            "INSERT INTO keywords (keywords, rowid, tokens) VALUES ('delete', ?, ?)",
            passage,
            " ".join(tokens),
        )

    def postings(self, tokens: list[str], limit: int) -> list[Seqs]:
        return [self._holding(token, limit) for token in tokens]

    def _holding(self, token: str, limit: int) -> Seqs:
        [(joined,)] = self.run(  # One string is much quicker to fetch than many rows.
            "SELECT group_concat(rowid) FROM "
            "(SELECT rowid FROM keywords WHERE keywords MATCH ? ORDER BY rowid DESC LIMIT ?)",
            token,
            limit,
        )
        return np.fromstring(joined or "", dtype=np.int64, sep=",")


def _adapt(value: list[Any] | Vectors) -> str | bytes:
    return json.dumps(value) if isinstance(value, list) else _packed(value)


def _packed(vector: Vectors) -> bytes:
    """A byte for each number. That keeps the direction, so a cosine hardly moves."""
    scale = _STEPS / max(float(np.abs(vector).max()), 1e-12)
    return bytes(np.rint(vector * scale).astype(np.int8))
