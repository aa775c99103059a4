"""The conversations of a thread, their blocks, and the memories that their prompts hold."""

import uuid
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from fadewell.storage.database import Connection
from fadewell.storage.tables.scopes import Table
from fadewell.text.speakers import ASSISTANT

EDITED_OUT = 0  # The `version` of a message that an edit abandoned.

_KEPT_CONVERSATIONS = 64  # For each thread. An older one goes on without its blocks.
_IN_BLOCK = "how IN ('block', 'correction')"
_MESSAGE = "how IN ('said', 'abandoned')"
_FROM = "conversation = ? AND position >= ?"


class How(StrEnum):
    """How a memory comes to be in an exchange."""

    SAID = "said"  # It is one of the messages.
    BLOCK = "block"
    CORRECTION = "correction"  # The block tells that it has changed.
    QUOTED = "quoted"  # A result of our tools has it.
    REWORDED = "reworded"  # No memory, but the mark of one that must not be sent as it was.
    ABANDONED = "abandoned"  # An edit or another reply took its place. It must not come back.


class Shown(NamedTuple):
    """A row of `shown`. `version` is a digest: of a said message's words, else of what held."""

    position: int
    how: str
    id: str
    memory: int | None  # None once it is deleted.
    whole: int
    version: int

    @property
    def is_discarded(self) -> bool:
        """Whether it is a reply that was asked for again."""
        return self.how == How.ABANDONED and self.version != EDITED_OUT


class KnownExchange(NamedTuple):
    """A row of `exchanges`, with the state of its conversation."""

    conversation: int
    position: int
    asked: int | None  # A digest of its query, once it has had a prompt.
    reply: int | None  # A digest of its last message, while it is over.
    last_position: int
    recency: int
    used_at: float
    layout: str
    is_spoiled: bool  # A block has lost a memory since the conversation's last prompt.
    base: int | None  # See `forks`.


def wipe_blocks(db: Connection) -> None:
    """Empty every block that holds a memory which was just deleted, whoever's block it is."""
    spoiled = (
        "(conversation, position) IN "
        f"(SELECT conversation, position FROM shown WHERE memory IS NULL AND {_IN_BLOCK})"
    )
    db.run(f"UPDATE exchanges SET block = '' WHERE {spoiled}")
    db.run(f"DELETE FROM shown WHERE {_IN_BLOCK} AND {spoiled}")


class Prompts(Table):
    def with_marks(self, thread: int, marks: list[int]) -> list[KnownExchange]:
        rows = self._db.run(
            "SELECT seq, position, asked, reply, "
            "(SELECT max(position) FROM exchanges WHERE conversation = seq), "
            "recency, used_at, layout, "
            "EXISTS (SELECT 1 FROM exchanges WHERE conversation = seq AND block = ''), base "
            "FROM exchanges JOIN conversations ON seq = conversation "
            "WHERE mark IN ? AND +scope = ? AND thread = ?",
            marks,
            self._scope,
            thread,
        )
        return list(map(KnownExchange._make, rows))

    def conversations(self, thread: int) -> list[int]:
        sql = "SELECT seq FROM conversations WHERE scope = ? AND thread = ?"
        return [seq for (seq,) in self._db.run(sql, self._scope, thread)]

    def length(self, conversation: int) -> int:
        sql = "SELECT coalesce(max(position) + 1, 0) FROM exchanges WHERE conversation = ?"
        length: int = self._db.run(sql, conversation)[0][0]
        return length

    def latest(self, thread: int) -> int | None:
        rows = self._db.run(
            "SELECT seq FROM conversations WHERE scope = ? AND thread = ? AND EXISTS ("
            "SELECT 1 FROM exchanges WHERE conversation = seq AND given IS NOT NULL) "
            "ORDER BY recency DESC LIMIT 1",
            self._scope,
            thread,
        )
        return rows[0][0] if rows else None

    def last_opening(self, thread: int, since: float, but: int) -> list[str]:
        """The first message of the thread's latest other conversation, if that is so recent."""
        rows = self._db.run(
            "SELECT id FROM shown WHERE how = 'said' AND conversation = ("
            "SELECT seq FROM conversations WHERE scope = ? AND thread = ? AND used_at >= ? "
            "AND seq != ? AND base IS NULL ORDER BY recency DESC LIMIT 1) "
            "ORDER BY position, coalesce(memory, 0) LIMIT 1",
            self._scope,
            thread,
            since,
            but,
        )
        return [memory_id for (memory_id,) in rows]

    def under_way(self, since: float) -> list[str]:
        """What was said in the exchanges that have had a prompt of late, and no answer yet."""
        rows = self._db.run(
            "SELECT id FROM conversations c JOIN exchanges e ON e.conversation = c.seq "
            "AND e.position = (SELECT max(position) FROM exchanges WHERE conversation = c.seq) "
            "JOIN shown s ON s.conversation = c.seq AND s.position = e.position "
            "WHERE scope = ? AND used_at >= ? AND asked IS NOT NULL AND reply IS NULL "
            "AND how = 'said'",
            self._scope,
            since,
        )
        return [memory_id for (memory_id,) in rows]

    def start(self, thread: int, but: int = 0) -> int:
        """Drops the thread's oldest conversation if it has too many, `but` never this one."""
        self._db.run(
            "DELETE FROM conversations WHERE seq != ? AND scope = ? AND thread = ? AND seq NOT IN ("
            "SELECT seq FROM conversations WHERE scope = ? AND thread = ? "
            f"ORDER BY recency DESC LIMIT {_KEPT_CONVERSATIONS - 1})",
            but,
            self._scope,
            thread,
            self._scope,
            thread,
        )
        conversation: int = self._db.run(
            "INSERT INTO conversations (scope, thread, recency, used_at, layout) "
            "VALUES (?, ?, 0, 0, '') RETURNING seq",
            self._scope,
            thread,
        )[0][0]
        return conversation

    def touch(self, thread: int, conversation: int, now: float, layout: str) -> None:
        self._db.run(
            "UPDATE conversations SET used_at = ?, layout = ?, recency = 1 + ("
            "SELECT max(recency) FROM conversations WHERE scope = ? AND thread = ?) WHERE seq = ?",
            now,
            layout,
            self._scope,
            thread,
            conversation,
        )

    def layout(self, conversation: int, position: int, mark: int) -> tuple[str, int | None] | None:
        """With the `asked` of one exchange. None if that was dropped, or has left with a branch."""
        rows = self._db.run(
            "SELECT layout, asked FROM conversations JOIN exchanges ON conversation = seq "
            "WHERE seq = ? AND position = ? AND +mark = ?",
            conversation,
            position,
            mark,
        )
        return rows[0] if rows else None

    def set_layout(self, conversation: int, layout: str) -> None:
        self._db.run("UPDATE conversations SET layout = ? WHERE seq = ?", layout, conversation)

    def unsettle(self, conversation: int, position: int) -> None:
        """From here on, what it said may be outdated, and what it abandoned may hold."""
        self._db.run(
            "UPDATE conversations SET abandoned = ? "
            "WHERE seq = ? AND (abandoned IS NULL OR abandoned > ?)",
            position,
            conversation,
            position,
        )

    def unsettled_from(self, conversation: int) -> int | None:
        sql = "SELECT abandoned FROM conversations WHERE seq = ?"
        return next((position for (position,) in self._db.run(sql, conversation)), None)

    def settle(self, conversation: int) -> None:
        self._db.run("UPDATE conversations SET abandoned = NULL WHERE seq = ?", conversation)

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
            *values.values(),
            conversation,
            position,
        )

    def note_outcome(self, request: int, outcome: str) -> None:
        """For each exchange in which this memory was said."""
        self._db.run(
            "UPDATE exchanges SET outcome = ? WHERE (conversation, position) IN "
            "(SELECT conversation, position FROM shown WHERE memory = ? AND how = 'said')",
            outcome,
            request,
        )

    def outcome(self, conversation: int, position: int) -> str | None:
        sql = "SELECT outcome FROM exchanges WHERE conversation = ? AND position = ?"
        return next((outcome for (outcome,) in self._db.run(sql, conversation, position)), None)

    def blocks(self, conversation: int) -> dict[int, str]:
        sql = "SELECT position, block FROM exchanges WHERE conversation = ? AND block IS NOT NULL"
        return dict(self._db.run(sql, conversation))

    def drop_blocks(self, conversation: int, positions: list[int]) -> None:
        chosen = "conversation = ? AND position IN ?"
        self._db.run(f"UPDATE exchanges SET block = NULL WHERE {chosen}", conversation, positions)
        self._db.run(f"DELETE FROM shown WHERE {chosen} AND {_IN_BLOCK}", conversation, positions)

    def given(self, conversation: int, turns_back: int) -> tuple[str, str | None, str] | None:
        """The items, block and layout of a turn that had a prompt, counted from the latest."""
        rows = self._db.run(
            "SELECT given, block, layout FROM exchanges JOIN conversations ON seq = conversation "
            "WHERE conversation = ? AND given IS NOT NULL "
            "ORDER BY position DESC LIMIT 1 OFFSET ?",
            conversation,
            turns_back,
        )
        return rows[0] if rows else None

    def add_shown(self, conversation: int, rows: Iterable[Shown]) -> None:
        self._db.run_many(
            "INSERT INTO shown VALUES (?, ?, ?, ?, (SELECT seq FROM memories WHERE seq = ?), ?, ?) "
            "ON CONFLICT DO NOTHING",
            [(conversation, row.position, str(row.how), *row[2:]) for row in rows],
        )

    def set_messages(
        self, conversation: int, how: How, turns: Iterable[tuple[int, str, int]]
    ) -> None:
        """Record turns as said or as abandoned, whichever they were before.

        `turns` holds each one's exchange, the id of its memory and a digest of its words.
        """
        rows = [(conversation, position, key, words) for position, key, words in turns]
        self._db.run_many(
            f"DELETE FROM shown WHERE conversation = ? AND position = ? AND {_MESSAGE} AND id = ?",
            [row[:3] for row in rows],
        )
        self._db.run_many(
            "INSERT INTO shown VALUES "
            "(?, ?, ?, ?, (SELECT seq FROM memories WHERE scope = ? AND id = ?), 1, ?) "
            "ON CONFLICT DO NOTHING",
            [(seq, at, str(how), key, self._scope, key, words) for seq, at, key, words in rows],
        )

    def wipe_if_deleted(self) -> None:
        """For a block that was just added: one of its memories may have gone since the recall."""
        wipe_blocks(self._db)

    def note_reworded(self, memory: int) -> None:
        """Some words of a memory were withheld or released. Its prompts count that as a delete."""
        self._db.run(
            "INSERT INTO shown SELECT DISTINCT conversation, position, 'reworded', ?, "
            "CAST(NULL AS BIGINT), 0, 0 FROM shown WHERE memory = ? AND how IN ('said', 'quoted')",
            uuid.uuid4().hex,
            memory,
        )
        self._db.run(f"UPDATE shown SET memory = NULL WHERE memory = ? AND {_IN_BLOCK}", memory)
        wipe_blocks(self._db)

    def drop_quotes(self, conversation: int) -> None:
        self._db.run("DELETE FROM shown WHERE conversation = ? AND how = 'quoted'", conversation)

    def messages(self, conversation: int, start: int) -> list[Shown]:
        """What is said or abandoned, in the order of storing."""
        rows = self._db.run(
            f"SELECT {', '.join(Shown._fields)} FROM shown WHERE {_FROM} AND {_MESSAGE} "
            "ORDER BY position, coalesce(memory, 0), id",
            conversation,
            start,
        )
        return list(map(Shown._make, rows))

    def message_ids(self, conversation: int, through: int) -> set[str]:
        sql = f"SELECT id FROM shown WHERE conversation = ? AND position <= ? AND {_MESSAGE}"
        return {memory_id for (memory_id,) in self._db.run(sql, conversation, through)}

    def exchanges_with(self, how: How, memories: list[int]) -> list[tuple[int, int]]:
        """The conversation and the position of each exchange that has one of them in this way."""
        sql = "SELECT DISTINCT conversation, position FROM shown WHERE memory IN ? AND how = ?"
        return self._db.run(sql, memories, str(how))

    def replies_to_others(self, memories: list[int]) -> list[tuple[str, str, int, int]]:
        """Each reply elsewhere that may have been shown one: user, namespace, that one, itself."""
        return self._db.run(
            "SELECT DISTINCT s.user_id, s.namespace, given.memory, m.seq "
            "FROM shown given JOIN conversations c ON c.seq = given.conversation "
            "JOIN conversations b ON b.scope = c.scope AND b.thread = c.thread "
            "AND (b.seq = c.seq OR b.own_from > given.position) JOIN shown said "
            "ON said.conversation = b.seq AND said.position >= given.position "
            "JOIN memories m ON m.seq = said.memory JOIN scopes s ON s.seq = m.scope "
            "WHERE given.memory IN ? AND given.how IN ('block', 'quoted') AND said.how = 'said' "
            f"AND m.speaker_id = {ASSISTANT} AND c.scope != ?",
            memories,
            self._scope,
        )

    def count_deleted(self, conversation: int, start: int) -> int:
        sql = f"SELECT count(*) FROM shown WHERE {_FROM} AND +memory IS NULL"
        sql += " AND how != 'abandoned'"
        count: int = self._db.run(sql, conversation, start)[0][0]
        return count

    def whole_ids(self, conversation: int, start: int, current: int) -> list[str]:
        """Less an earlier reply that the history lacks and none replaced: its stream was closed."""
        sql = (
            f"SELECT id FROM shown lost WHERE {_FROM} AND whole = 1 AND (how != 'abandoned' "
            f"OR position >= ? OR version = {EDITED_OUT} OR EXISTS (SELECT 1 FROM shown said "
            "JOIN memories m ON m.seq = said.memory WHERE said.conversation = lost.conversation "
            f"AND said.position = lost.position AND how = 'said' AND m.speaker_id = {ASSISTANT}))"
        )
        return [memory_id for (memory_id,) in self._db.run(sql, conversation, start, current)]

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
            conversation,
            start,
            plain,
        )
