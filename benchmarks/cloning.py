"""Multiply the users of a PostgreSQL store, far quicker than writing each through the API.

A clone has all of its model's rows under keys of its own, so it answers and changes as the model
would. Queued jobs are not cloned, so flush the bank first.
"""

import json
from collections.abc import Iterator
from typing import Any

import psycopg

from fadewell.reading.grammar import Statement
from fadewell.storage.filters import TURNS_PER_THREAD, labels_of
from fadewell.text.digest import digest
from fadewell.text.folding import fold

_STRIDE = 1_000_000  # Between a row's number and its first clone's.

Connection = psycopg.Connection[Any]


def _shifted(*columns: str) -> dict[str, str]:
    return {column: f"{column} + shift" for column in columns}


def _renamed(*columns: str) -> dict[str, str]:
    return {column: f"{column} || '-' || shift" for column in columns}


_SCOPE = "(SELECT scope FROM passages WHERE seq = passage)"
_CHANGES = {
    "scopes": _shifted("seq", "head") | _renamed("user_id"),
    "active_days": _shifted("scope"),
    "memories": _shifted("seq", "scope")
    | _renamed("id", "derived_from", "successor")
    | {"newer": """regexp_replace(newer, '("[^"]+)"', '\\1-' || shift || '"', 'g')"""}
    | {"turn_number": f"turn_number + shift * {TURNS_PER_THREAD}"},
    "passages": _shifted("seq", "scope", "memory"),
    "keywords": _shifted("passage")
    | {"tokens": f"replace(tokens::text, {_SCOPE} || 'x', {_SCOPE} + shift || 'x')::tsvector"},
    "threads": _shifted("seq", "scope"),
    "turns": _shifted("thread") | _renamed("memory"),
    "receipts": _shifted("scope") | _renamed("memory"),
    "speakers": _shifted("scope"),
    "statements": _shifted("seq", "memory"),
    "links": _shifted("seq", "scope", "target") | _renamed("source", "claim"),
    "edges": _shifted("source", "target"),
}


def clone_users(url: str, clones: int) -> None:
    """Give every user that many clones."""
    shifts = [_STRIDE * number for number in range(1, clones + 1)]
    with psycopg.connect(url, autocommit=True) as db:
        db.execute("SET search_path = fadewell, public")
        db.execute("SET session_replication_role = replica")  # No checks of foreign keys.
        for table, rows in {"mentions": _mentions, "topics": _topics, "labels": _labels}.items():
            _copy(db, table, list(rows(db, shifts)))
        for table, changes in _CHANGES.items():
            _clone_table(db, table, changes, shifts)
        db.execute(
            "SELECT setval(oid, %s) FROM pg_class WHERE relkind = 'S'", [_STRIDE * (clones + 1)]
        )
        db.execute("VACUUM ANALYZE")
        db.execute("CHECKPOINT")


def _clone_table(db: Connection, table: str, changes: dict[str, str], shifts: list[int]) -> None:
    columns = [column.name for column in db.execute(f"TABLE {table} LIMIT 0").description or ()]
    values = ", ".join(changes.get(column, column) for column in columns)
    db.execute(
        f"INSERT INTO {table} SELECT {values} FROM unnest(%s::bigint[]) AS shift, {table} "
        "ORDER BY shift",
        [shifts],
    )


def _copy(db: Connection, table: str, rows: list[tuple[Any, ...]]) -> None:
    with db.cursor().copy(f"COPY {table} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def _mentions(db: Connection, shifts: list[int]) -> Iterator[tuple[int, int, str]]:
    """These, topics and labels are keyed by digests of their scope, which SQL cannot compute."""
    sql = "SELECT scope, memory, name FROM mentions JOIN memories ON seq = memory"
    for scope, memory, name in db.execute(sql).fetchall():
        for shift in shifts:
            yield memory + shift, digest(str(scope + shift), fold(name)), name


def _topics(db: Connection, shifts: list[int]) -> Iterator[tuple[int, float, int]]:
    sql = (
        "SELECT scope, speaker_id, body, stated_at, s.seq "
        "FROM statements s JOIN memories m ON m.seq = memory"
    )
    for scope, speaker_id, body, at, seq in db.execute(sql).fetchall():
        for key in Statement.from_json(body).keys:
            for shift in shifts:
                yield digest(str(scope + shift), str(speaker_id), key), at, seq + shift


def _labels(db: Connection, shifts: list[int]) -> Iterator[tuple[Any, ...]]:
    sql = "SELECT scope, seq, tags, metadata FROM memories WHERE seq IN (SELECT memory FROM labels)"
    for scope, memory, tags, metadata in db.execute(sql).fetchall():
        for shift in shifts:
            for label in labels_of(json.loads(tags), json.loads(metadata), scope + shift):
                yield memory + shift, *label
