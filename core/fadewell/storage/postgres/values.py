"""The ledger's SQL and values, as PostgreSQL wants them. Numbers go in binary, and stay exact."""

import itertools
import re
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import AdaptersMap, Dumper, Loader, PyFormat, Transformer
from psycopg.pq import Format
from psycopg.pq.abc import PGresult
from psycopg.types.numeric import Int8BinaryDumper

from fadewell.models.embedding.base import Vectors


class Statement(NamedTuple):
    """SQL and its values, ready to send."""

    sql: bytes
    values: tuple[bytes | None, ...] = ()
    types: tuple[int, ...] = ()
    formats: tuple[Format, ...] = ()


class Codec:
    """Encodes statements and decodes rows, for one thread."""

    def __init__(self) -> None:
        self._driver = Transformer(_ADAPTERS)

    def statement(self, sql: str, *values: Any) -> Statement:
        if not values:
            return Statement(sql.encode())
        cells = self._driver.dump_sequence([*map(_packed, values)], [PyFormat.AUTO] * len(values))
        return Statement(
            _numbered(sql),
            tuple(None if cell is None else bytes(cell) for cell in cells),
            tuple(self._driver.types or ()),
            tuple(self._driver.formats or ()),
        )

    def rows(self, result: PGresult) -> list[Any]:
        self._driver.set_pgresult(result)
        return self._driver.load_rows(0, result.ntuples, tuple)


def decode_vectors(cells: Sequence[bytes]) -> Vectors:
    rows = np.frombuffer(b"".join(cells), ">f4").reshape(len(cells), -1)
    return rows[:, 1:].astype(np.float32)  # Each cell opens with four bytes of header.


def _packed(value: Any) -> Any:
    """A list of numbers as an array's literal. The driver would visit each item in Python."""
    is_numbers = type(value) is list and value and type(value[0]) is int
    return f"{{{','.join(map(str, value))}}}" if is_numbers else value


@lru_cache(maxsize=1_024)
def _numbered(sql: str) -> bytes:
    numbers = itertools.count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", sql.replace("IN ?", "= ANY(?)")).encode()


class _VectorDumper(Dumper):
    format = Format.BINARY

    def dump(self, obj: Vectors) -> bytes:
        return struct.pack(">HH", len(obj), 0) + obj.astype(">f4").tobytes()


class _TextDumper(Dumper):
    """PostgreSQL's text cannot hold NUL. This escape loses nothing, and keeps the sort order."""

    def dump(self, obj: str) -> bytes:
        return obj.encode().replace(b"\1", b"\1\2").replace(b"\0", b"\1\1")


class _TextLoader(Loader):
    format = Format.BINARY

    def load(self, data: Buffer) -> str:
        return str(data, "utf-8").replace("\1\1", "\0").replace("\1\2", "\1")


_ADAPTERS = AdaptersMap(psycopg.adapters)
_ADAPTERS.register_dumper(int, Int8BinaryDumper)  # One plan, whatever a number's size.
_ADAPTERS.register_dumper(bool, Int8BinaryDumper)
_ADAPTERS.register_dumper(np.ndarray, _VectorDumper)
_ADAPTERS.register_dumper(str, _TextDumper)
_ADAPTERS.register_loader("text", _TextLoader)
