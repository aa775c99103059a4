"""The step that fills in a ledger's links and spans, a page at a time."""

import json
import struct
from typing import Any

from fadewell.storage.database import Connection
from fadewell.storage.migrations.format_3.converting import UNREAD, converted_pages
from fadewell.storage.migrations.format_3.memories import Link, Memory, OldStore
from fadewell.storage.migrations.format_3.standing import standing

_IN_BLOCK = "how IN ('block', 'correction')"


def add_links(db: Connection) -> None:
    db.run("CREATE INDEX receipts_by_memory ON receipts (memory)")
    for page in converted_pages(OldStore(db.run)):
        statements = [each for memory in page for each in memory.statements]
        db.run(
            "DELETE FROM statements WHERE seq IN ?", [e.seq for e in statements if not e.is_kept]
        )
        db.run_many(
            "UPDATE statements SET start = ?, stop = ? WHERE seq = ?",
            [(*each.span, each.seq) for each in statements if each.is_kept],
        )
        db.run_many(  # Of two links at one moment the first counts, and that is an entry's own.
            f"INSERT INTO links (scope, target, {', '.join(Link._fields)}) "
            f"VALUES (?, ?, {', '.join('?' * len(Link._fields))})",
            [(memory.scope, memory.seq, *link) for memory in page[::-1] for link in memory.links],
        )
        for memory in page:
            if memory.links or memory.derived_from or memory.reason:
                _store(db, memory)
    db.run("DROP INDEX receipts_by_memory")


def _store(db: Connection, memory: Memory) -> None:
    names = ("source_span", "edited", "at", "valid_from", "pinned", "fades")
    columns = {name: getattr(memory, name) for name in names} | standing(memory)
    if columns["withheld"]:
        columns |= UNREAD
        _drop_passages(db, memory)
        _drop_from_prompts(db, memory)
        db.run("DELETE FROM mentions WHERE memory = ?", memory.seq)
    if columns["withheld"] and columns["state"] != "withheld":
        sql = "INSERT INTO jobs (scope, task, subject) VALUES (?, 'analyse', ?)"
        db.run(f"{sql} ON CONFLICT DO NOTHING", memory.scope, memory.id)
    db.run(
        f"UPDATE memories SET {', '.join(f'{name} = ?' for name in columns)} WHERE seq = ?",
        *map(_cell, columns.values()),
        memory.seq,
    )


def _cell(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, list | tuple | dict) else value


def _drop_passages(db: Connection, memory: Memory) -> None:
    sql = "DELETE FROM passages WHERE memory = ? RETURNING seq, terms"
    for seq, packed in db.run(sql, memory.seq):
        terms = [term for (term,) in struct.iter_unpack("<q", packed)]
        db.remove_keywords(seq, [f"{memory.scope}x{term:x}" for term in dict.fromkeys(terms)])
        db.run("INSERT INTO removals VALUES (?, ?)", memory.scope, seq)
        db.run(
            "UPDATE scopes SET passages = passages - 1, terms = terms - ?, "
            "removals = removals + 1, backlog = backlog + 1 WHERE seq = ?",
            len(terms),
            memory.scope,
        )


def _drop_from_prompts(db: Connection, memory: Memory) -> None:
    """An agent's stored block, or the thread's own history, would send the words again."""
    db.run(
        "INSERT INTO shown SELECT DISTINCT conversation, position, 'reworded', id, "
        "CAST(NULL AS BIGINT), 0, 0 FROM shown WHERE memory = ? AND how IN ('said', 'quoted')",
        memory.seq,
    )
    spoiled = (
        "(conversation, position) IN "
        f"(SELECT conversation, position FROM shown WHERE memory = ? AND {_IN_BLOCK})"
    )
    db.run(f"UPDATE exchanges SET block = '' WHERE {spoiled}", memory.seq)
    db.run(f"DELETE FROM shown WHERE {_IN_BLOCK} AND {spoiled}", memory.seq)
