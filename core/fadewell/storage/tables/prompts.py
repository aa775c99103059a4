"""The conversations of a thread, their blocks, and the memories that their prompts hold."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from fadewell.storage.database import Connection
from fadewell.storage.tables.scopes import Table

_KEPT_CONVERSATIONS = 64  # For each thread. An older one goes on without its blocks.
_IN_BLOCK = "how IN ('block', 'correction')"
_FROM = "conversation = ? AND position >= ?"


class How(StrEnum):
    """How a memory comes to be in an exchange."""

    SAID = "said"  # It is one of the messages.
    BLOCK = "block"
    CORRECTION = "correction"  # The block tells that it has changed.
    QUOTED = "quoted"  # A result of our tools has it.
    ABANDONED = "abandoned"  # An edit took it out of the history. It must not come back.


class Shown(NamedTuple):
    """A row of `shown`. `version` is a digest: of a said message's words, else of what held."""

    position: int
    how: str
    id: str
    memory: int | None  # None once it is deleted.
    whole: int
    version: int


class Match(NamedTuple):
    """An exchange that was seen before, with the state of its conversation."""

    conversation: int
    position: int
    asked: int | None
    reply: int | None
    last_position: int
    recency: int
    used_at: float
    abandoned: int | None
    layout: str


def wipe_blocks(db: Connection) -> None:
    """Empty every block that holds a memory which was just deleted, whoever's block it is."""
    spoiled = (
        "(conversation, position) IN "
        f"(SELECT conversation, position FROM shown WHERE memory IS NULL AND {_IN_BLOCK})"
    )
    db.run(f"UPDATE exchanges SET block = '' WHERE {spoiled}")
    db.run(f"DELETE FROM shown WHERE {_IN_BLOCK} AND {spoiled}")


class Prompts(Table):
    def matches(self, thread: int, marks: list[int]) -> list[Match]:
        rows = self._db.run(
            "SELECT seq, position, asked, reply, "
            "(SELECT max(position) FROM exchanges WHERE conversation = seq), "
            "recency, used_at, abandoned, layout "
            "FROM exchanges JOIN conversations ON seq = conversation "
            "WHERE mark IN ? AND +scope = ? AND thread = ?",
            *(marks, self._scope, thread),
        )
        return list(map(Match._make, rows))

    def latest(self, thread: int) -> int | None:
        rows = self._db.run(
            "SELECT seq FROM conversations WHERE scope = ? AND thread = ? AND EXISTS ("
            "SELECT 1 FROM exchanges WHERE conversation = seq AND given IS NOT NULL) "
            "ORDER BY recency DESC LIMIT 1",
            *(self._scope, thread),
        )
        return rows[0][0] if rows else None

    def under_way(self, since: float) -> list[str]:
        """What was said in the exchanges that have had a prompt of late, and no answer yet."""
        rows = self._db.run(
            "SELECT id FROM conversations c JOIN exchanges e ON e.conversation = c.seq "
            "AND e.position = (SELECT max(position) FROM exchanges WHERE conversation = c.seq) "
            "JOIN shown s ON s.conversation = c.seq AND s.position = e.position "
            "WHERE scope = ? AND used_at >= ? AND asked IS NOT NULL AND reply IS NULL "
            "AND how = 'said'",
            *(self._scope, since),
        )
        return [memory_id for (memory_id,) in rows]

    def start(self, thread: int) -> int:
        self._db.run(
            "DELETE FROM conversations WHERE scope = ? AND thread = ? AND seq NOT IN ("
            "SELECT seq FROM conversations WHERE scope = ? AND thread = ? "
            f"ORDER BY recency DESC LIMIT {_KEPT_CONVERSATIONS - 1})",
            *(self._scope, thread) * 2,
        )
        conversation: int = self._db.run(
            "INSERT INTO conversations (scope, thread, recency, used_at, layout) "
            "VALUES (?, ?, 0, 0, '') RETURNING seq",
            *(self._scope, thread),
        )[0][0]
        return conversation

    def copy(self, source: int, target: int, through: int) -> None:
        for table, columns in (
            ("exchanges", "position, mark, asked, reply, given, block"),
            ("shown", ", ".join(Shown._fields)),
        ):
            self._db.run(
                f"INSERT INTO {table} SELECT ?, {columns} FROM {table} "
                "WHERE conversation = ? AND position <= ?",
                *(target, source, through),
            )

    def touch(self, thread: int, conversation: int, now: float, layout: str) -> None:
        self._db.run(
            "UPDATE conversations SET used_at = ?, layout = ?, recency = 1 + ("
            "SELECT max(recency) FROM conversations WHERE scope = ? AND thread = ?) WHERE seq = ?",
            *(now, layout, self._scope, thread, conversation),
        )

    def set_layout(self, conversation: int, layout: str) -> None:
        self._db.run("UPDATE conversations SET layout = ? WHERE seq = ?", layout, conversation)

    def set_abandoned(self, conversation: int, position: int | None) -> None:
        self._db.run("UPDATE conversations SET abandoned = ? WHERE seq = ?", position, conversation)

    def drop_thread(self, thread: int) -> None:
        sql = "DELETE FROM conversations WHERE scope = ? AND thread = ?"
        self._db.run(sql, self._scope, thread)

    def add_exchanges(self, conversation: int, marks: Iterable[tuple[int, int]]) -> None:
        """`marks` holds each one's position and mark."""
        self._db.run_many(
            "INSERT INTO exchanges (conversation, position, mark) VALUES (?, ?, ?) "
            "ON CONFLICT DO NOTHING",
            [(conversation, *each) for each in marks],
        )

    def update(self, conversation: int, position: int, **values: Any) -> None:
        columns = ", ".join(f"{name} = ?" for name in values)
        self._db.run(
            f"UPDATE exchanges SET {columns} WHERE conversation = ? AND position = ?",
            *(*values.values(), conversation, position),
        )

    def blocks(self, conversation: int) -> dict[int, str]:
        sql = "SELECT position, block FROM exchanges WHERE conversation = ? AND block IS NOT NULL"
        return dict(self._db.run(sql, conversation))

    def drop_blocks(self, conversation: int, positions: list[int]) -> None:
        chosen = "conversation = ? AND position IN ?"
        self._db.run(f"UPDATE exchanges SET block = NULL WHERE {chosen}", conversation, positions)
        self._db.run(f"DELETE FROM shown WHERE {chosen} AND {_IN_BLOCK}", conversation, positions)

    def given(self, conversation: int, turns_back: int) -> tuple[str, str | None] | None:
        """The items and the block of a turn that had a prompt, counted from the latest."""
        rows = self._db.run(
            "SELECT given, block FROM exchanges WHERE conversation = ? AND given IS NOT NULL "
            "ORDER BY position DESC LIMIT 1 OFFSET ?",
            *(conversation, turns_back),
        )
        return rows[0] if rows else None

    def add_shown(self, conversation: int, rows: Iterable[Shown]) -> None:
        self._db.run_many(
            "INSERT INTO shown VALUES (?, ?, ?, ?, (SELECT seq FROM memories WHERE seq = ?), ?, ?) "
            "ON CONFLICT DO NOTHING",
            [(conversation, row.position, str(row.how), *row[2:]) for row in rows],
        )

    def add_said(self, conversation: int, said: Iterable[tuple[int, str, int]]) -> None:
        """`said` holds each turn's exchange, the id of its memory and a digest of its words."""
        self._db.run_many(
            "INSERT INTO shown VALUES "
            "(?, ?, 'said', ?, (SELECT seq FROM memories WHERE scope = ? AND id = ?), 1, ?) "
            "ON CONFLICT DO NOTHING",
            [(conversation, at, key, self._scope, key, words) for at, key, words in said],
        )

    def wipe_if_deleted(self) -> None:
        """For a block that was just added: one of its memories may have gone since the recall."""
        wipe_blocks(self._db)

    def wipe_blocks_with(self, memory: int) -> None:
        """For a memory that stays, but of which some words must not be sent again."""
        self._db.run(f"UPDATE shown SET memory = NULL WHERE memory = ? AND {_IN_BLOCK}", memory)
        wipe_blocks(self._db)

    def drop_quotes(self, conversation: int) -> None:
        self._db.run("DELETE FROM shown WHERE conversation = ? AND how = 'quoted'", conversation)

    def said(self, conversation: int, start: int) -> list[Shown]:
        rows = self._db.run(
            f"SELECT {', '.join(Shown._fields)} FROM shown WHERE {_FROM} AND how = 'said' "
            "ORDER BY position, memory",
            *(conversation, start),
        )
        return list(map(Shown._make, rows))

    def said_among(self, conversation: int, through: int, ids: list[str]) -> set[str]:
        rows = self._db.run(
            "SELECT id FROM shown "
            "WHERE conversation = ? AND position <= ? AND how = 'said' AND id IN ?",
            *(conversation, through, ids),
        )
        return {memory_id for (memory_id,) in rows}

    def count_deleted(self, conversation: int, start: int) -> int:
        sql = f"SELECT count(*) FROM shown WHERE {_FROM} AND +memory IS NULL"
        sql += " AND how != 'abandoned'"
        count: int = self._db.run(sql, conversation, start)[0][0]
        return count

    def whole_ids(self, conversation: int, start: int) -> list[str]:
        sql = f"SELECT id FROM shown WHERE {_FROM} AND whole = 1"
        return [memory_id for (memory_id,) in self._db.run(sql, conversation, start)]

    def partial_ids(self, conversation: int, start: int) -> list[tuple[str, int]]:
        """The memories of which a block holds a part, each with the block's position."""
        sql = f"SELECT id, position FROM shown WHERE {_FROM} AND whole = 0 AND {_IN_BLOCK}"
        return self._db.run(sql, conversation, start)

    def maybe_changed(
        self, conversation: int, start: int, plain: int
    ) -> list[tuple[str, str, int, str, int]]:
        """What is or was outdated, in the prompt's order: user, namespace, seq, how and version.

        `plain` is the version of a memory that holds. Of the messages, only edited ones count.
        """
        return self._db.run(
            "SELECT user_id, namespace, m.seq, how, version FROM shown "
            "JOIN memories m ON m.seq = memory JOIN scopes s ON s.seq = m.scope "
            f"WHERE {_FROM} AND CASE how WHEN 'said' THEN m.reason = 'edited' "
            "WHEN 'abandoned' THEN FALSE ELSE how = 'correction' OR version != ? "
            "OR m.reason IS NOT NULL OR m.expires_at IS NOT NULL END ORDER BY position",
            *(conversation, start, plain),
        )
