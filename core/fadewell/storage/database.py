"""The little that differs between SQLite and PostgreSQL.

Ledger SQL is written once, with `?` for a value and `IN ?` for a list.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from enum import Enum, auto
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from fadewell.models.embedding.base import Vectors

Seqs = NDArray[np.int64]


class Mode(Enum):
    READ = auto()  # One snapshot, and no lock.
    WRITE = auto()  # On disk before it returns.
    TOUCH = auto()  # A write that does not wait for the disk: a power cut may undo it.


class Effort(Enum):
    """How far to go in clearing the ledger's files of deleted text."""

    LOG_ONLY = auto()
    IF_QUICK = auto()  # Also rewrite the file, unless it is large.
    THOROUGH = auto()


class Connection(Protocol):
    """A connection inside a transaction."""

    @property
    def column_types(self) -> Mapping[str, str]:
        """What the placeholders in the migrations stand for."""

    def run(self, sql: str, *values: Any) -> list[Any]:
        """Execute one statement, and return its rows."""

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...

    def lock(self, name: int) -> None:
        """Hold off other writers that ask for this name until the transaction ends."""

    def lock_store(self) -> None:
        """Hold off all other writers until the transaction ends."""

    def migrating(self, version: int) -> AbstractContextManager[None]:
        """Goes around the steps to this version of the tables, and locks the store."""

    def has_table(self, name: str) -> bool: ...

    def vectors(self, cells: Sequence[bytes]) -> Vectors:
        """Decode the cells of a vector column, as one matrix."""

    def add_keywords(self, passage: int, tokens: Sequence[str]) -> None: ...

    def remove_keywords(self, passage: int, tokens: Sequence[str]) -> None: ...

    def postings(self, tokens: list[str], limit: int) -> list[Seqs]:
        """For each token, the newest passages that hold it, newest first."""


class Database(Protocol):
    can_scrub: bool  # Whether its files are within our reach.

    def transaction(self, mode: Mode) -> AbstractContextManager[Connection]: ...

    def scrub(self, effort: Effort) -> bool:
        """Remove the traces of deleted rows, and say whether none can be left."""

    def problems(self) -> list[str]:
        """What an integrity check finds."""

    def back_up(self, folder: Path) -> None:
        """Write one consistent snapshot into a folder that can be opened as a store."""

    def close(self) -> None: ...
