"""The ledger's statements and values, as psycopg takes them."""

import itertools
import re
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any

import numpy as np
import psycopg
from pgvector.psycopg.vector import VectorBinaryDumper
from psycopg.abc import Buffer
from psycopg.adapt import Dumper, Loader
from psycopg.pq import Format
from psycopg.types.numeric import Int8BinaryDumper, Int8Dumper

RawConnection = psycopg.Connection[Any]


class Session:
    """A connection that is inside a transaction."""

    def __init__(self, raw: RawConnection) -> None:
        self._raw = raw

    def send(self, sql: str, *values: Any) -> None:
        """A statement whose rows are not needed. In a pipeline, nothing waits for it."""
        self._execute(sql, values)

    def fetch(self, sql: str, *values: Any) -> list[Any]:
        return self._execute(sql, values).fetchall()

    def pipeline(self) -> AbstractContextManager[object]:
        return self._raw.pipeline()

    def _execute(self, sql: str, values: tuple[Any, ...]) -> psycopg.Cursor[Any]:
        """Rows come in binary, so that floats stay exact whatever the server's settings."""
        return self._raw.execute(_numbered(sql) if values else sql, values, binary=True)


def configure(raw: RawConnection) -> None:
    """Make a new connection ready for the ledger. Nothing is set on the server."""
    # A pooler such as PgBouncer makes up the process id that it greets a client with.
    [(process,)] = raw.execute("SELECT pg_backend_pid()")
    if process != raw.info.backend_pid:
        raw.prepare_threshold = None  # The next transaction may get another session.
    raw.cursor_factory = psycopg.RawCursor
    # Every whole number is a bigint, so that one plan serves. Those in lists travel as text.
    raw.adapters.register_dumper(int, Int8Dumper)
    raw.adapters.register_dumper(int, Int8BinaryDumper)
    raw.adapters.register_dumper(bool, Int8BinaryDumper)
    # Not `register_vector`: it needs the extension, which a new database does not have yet.
    raw.adapters.register_dumper(np.ndarray, VectorBinaryDumper)
    raw.adapters.register_dumper(str, _TextDumper)
    raw.adapters.register_loader("text", _TextLoader)


@lru_cache(maxsize=1_024)
def _numbered(sql: str) -> str:
    numbers = itertools.count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", sql.replace("IN ?", "= ANY(?)"))


class _TextDumper(Dumper):
    """PostgreSQL's text cannot hold NUL. This escape loses nothing, and keeps the sort order."""

    def dump(self, obj: str) -> bytes:
        return obj.encode().replace(b"\1", b"\1\2").replace(b"\0", b"\1\1")


class _TextLoader(Loader):
    format = Format.BINARY

    def load(self, data: Buffer) -> str:
        return str(data, "utf-8").replace("\1\1", "\0").replace("\1\2", "\1")
