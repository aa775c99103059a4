"""Grow a local store of one user by copying its rows, far quicker than writing through the API.

A copy has its model's text, time, entries, statements, links and edges, under keys of its own.
Equal passages would crowd a search as no real history does. So each is blended with another that
is picked at random, as `corpus` blends turns: it gets half of that one's terms, and the mean of the
two vectors. Edges and links stay within a copy. The store is fit for timing, and not for scoring.
"""

import random
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from fadewell.storage.filters import TURNS_PER_THREAD
from fadewell.storage.sqlite import LEDGER_FILE

_STRIDE = 1_000_000  # Between a row's number and its first copy's.
_MEMORY_ID = re.compile(r"(?<=\bm)\d{12}\b")


def _shifted(*columns: str) -> dict[str, str]:
    return {column: f"{column} + :shift" for column in columns}


def _renamed(*columns: str) -> dict[str, str]:
    return {column: f"renamed({column}, :shift)" for column in columns}


_CHANGES = {  # The first column of each tells a model's row from a copy.
    "memories": _shifted("seq")
    | _renamed("id", "derived_from", "successor", "newer")
    | {"turn_number": f"turn_number + :shift * {TURNS_PER_THREAD}"},
    "threads": _shifted("seq", "name"),
    "turns": _shifted("thread") | _renamed("memory"),
    "statements": _shifted("seq", "memory"),
    "topics": _shifted("statement"),
    "links": _shifted("seq", "target") | _renamed("source", "claim"),
    "edges": _shifted("source", "target"),
    "mentions": _shifted("memory"),
    "labels": _shifted("memory"),
}
_RECOUNT = (
    "UPDATE scopes SET (passages, backlog, terms, head) = "
    "(SELECT count(*), count(*), sum(length(terms)) / 8, max(seq) FROM passages), indexed = 0"
)


def grow(folder: Path, copies: int) -> None:
    """Add that many copies of every memory. The bank must be closed, and then be reindexed."""
    shifts = [_STRIDE * number for number in range(1, copies + 1)]
    with closing(sqlite3.connect(folder / LEDGER_FILE)) as db, db:
        db.row_factory = sqlite3.Row
        db.create_function("renamed", 2, _with_other_ids)
        for table, changes in _CHANGES.items():
            values = ", ".join(changes.get(column, column) for column in _columns(db, table))
            models = f"{table} WHERE {next(iter(changes))} < {_STRIDE}"
            db.executemany(
                f"INSERT INTO {table} SELECT {values} FROM {models}", [{"shift": s} for s in shifts]
            )
        _copy_passages(db, shifts)
        db.execute(_RECOUNT)


def _columns(db: sqlite3.Connection, table: str) -> list[str]:
    return [column["name"] for column in db.execute(f"PRAGMA table_info({table})")]


def _with_other_ids(cell: str | None, shift: int) -> str | None:
    return cell and _MEMORY_ID.sub(lambda id: f"{(int(id[0]) + shift) % 10**12:012}", cell)


def _copy_passages(db: sqlite3.Connection, shifts: list[int]) -> None:
    models = [dict(row) for row in db.execute("SELECT * FROM passages")]
    values = ", ".join(f":{column}" for column in _columns(db, "passages"))
    for copy in _blends(models, shifts):
        db.execute(f"INSERT INTO passages VALUES ({values})", copy)
        terms = set(np.frombuffer(copy["terms"], "<i8").tolist())
        tokens = " ".join(f"{copy['scope']}x{term:x}" for term in terms)
        db.execute("INSERT INTO keywords (rowid, tokens) VALUES (?, ?)", (copy["seq"], tokens))


def _blends(models: list[dict[str, Any]], shifts: list[int]) -> Iterator[dict[str, Any]]:
    rng = random.Random(0)
    for shift in shifts:
        for model, other in zip(models, rng.sample(models, len(models)), strict=True):
            own, others = (np.frombuffer(each["terms"], "<i8") for each in (model, other))
            one, two = (np.frombuffer(each["vector"], np.int8) for each in (model, other))
            yield model | {
                "seq": model["seq"] + shift,
                "memory": model["memory"] + shift,
                "terms": own[: len(own) // 2].tobytes() + others[len(others) // 2 :].tobytes(),
                "vector": np.rint(one / 2 + two / 2).astype(np.int8).tobytes(),
            }
