"""The order of each conversation, who speaks in it, and its tombstones."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from fadewell.storage.filters import TURNS_PER_THREAD
from fadewell.storage.tables.scopes import Table

_MOST_ALIGNMENTS = 100


class Unkept(StrEnum):
    """A turn that was never stored. Unlike a forgotten one, it may stay in its own prompts."""

    ALONE = "alone"
    WITH_REPLIES = "with replies"


class TurnRow(NamedTuple):
    position: int
    source: int | None
    content: int
    memory: str
    unkept: str | None = None


class Thread(NamedTuple):
    """A thread that was never written to has `seq` 0."""

    seq: int
    length: int
    last_unkept: str | None = None  # Of its latest turn.

    def turn_number(self, position: int) -> int:
        """A turn's thread and position as one number, so that the turn after n is n + 1."""
        return self.seq * TURNS_PER_THREAD + position


class Threads(Table):
    def find(self, name: int) -> Thread:
        rows = self._db.run(
            "SELECT seq, coalesce(position + 1, 0), unkept FROM threads "
            "LEFT JOIN turns ON thread = seq "
            "AND position = (SELECT max(position) FROM turns WHERE thread = seq) "
            "WHERE scope = ? AND name = ?",
            self._scope,
            name,
        )
        return Thread(*rows[0]) if rows else Thread(0, 0)

    def open(self, name: int) -> Thread:
        if not (thread := self.find(name)).seq:
            [(seq,)] = self._db.run(
                "INSERT INTO threads (scope, name) VALUES (?, ?) RETURNING seq", self._scope, name
            )
            return Thread(seq, 0)
        return thread

    def names(self) -> list[int]:
        rows = self._db.run("SELECT name FROM threads WHERE scope = ? ORDER BY seq", self._scope)
        return [name for (name,) in rows]

    def count_in_use(self) -> int:
        count: int = self._db.run(
            "SELECT count(*) FROM threads t WHERE scope = ? AND EXISTS (SELECT 1 FROM memories "
            f"WHERE turn_number >= t.seq * {TURNS_PER_THREAD} "
            f"AND turn_number < (t.seq + 1) * {TURNS_PER_THREAD})",
            self._scope,
        )[0][0]
        return count

    def append(self, thread: Thread, turn: TurnRow) -> None:
        self._db.run("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?)", thread.seq, *turn)

    def with_sources(self, thread: Thread, sources: Iterable[int]) -> dict[int, str]:
        """The memory id that each known turn id was stored under, forgotten or not."""
        sql, wanted = (
            "SELECT source, memory FROM turns WHERE thread = ? AND source IN ?",
            [*sources],
        )
        return dict(self._db.run(sql, thread.seq, wanted)) if wanted else {}

    def with_contents(self, thread: Thread, contents: Iterable[int]) -> list[tuple[int, str]]:
        """The content and the memory id of each such turn, by content and then by age."""
        return self._db.run(
            "SELECT content, memory FROM turns WHERE thread = ? AND content IN ? "
            "ORDER BY content, position",
            thread.seq,
            list(contents),
        )

    def unkept(self, thread: Thread, ids: Iterable[str]) -> set[str]:
        sql = "SELECT memory FROM turns WHERE thread = ? AND unkept IS NOT NULL AND memory IN ?"
        return {memory for (memory,) in self._db.run(sql, thread.seq, list(ids))}

    def has_unanswered(self, ids: list[str]) -> bool:
        sql = "SELECT 1 FROM threads JOIN turns ON thread = seq "
        sql += "WHERE scope = ? AND unkept = ? AND memory IN ?"
        return bool(self._db.run(sql, self._scope, str(Unkept.WITH_REPLIES), ids))

    def positions_of(self, thread: Thread, content: int) -> list[int]:
        """Where a content stands: its first place, and its last ones."""
        found = "FROM turns WHERE thread = ? AND content = ?"
        key = (thread.seq, content)
        last = self._db.run(
            f"SELECT position {found} ORDER BY position DESC LIMIT {_MOST_ALIGNMENTS}", *key
        )
        has_more = len(last) == _MOST_ALIGNMENTS
        first = self._db.run(f"SELECT min(position) {found}", *key) if has_more else []
        return sorted({position for (position,) in first + last})

    def run(self, thread: Thread, start: int, count: int) -> list[TurnRow]:
        rows = self._db.run(
            "SELECT position, source, content, memory, unkept FROM turns "
            "WHERE thread = ? AND position >= ? ORDER BY position LIMIT ?",
            thread.seq,
            start,
            count,
        )
        return list(map(TurnRow._make, rows))

    def memories_in(self, turn_numbers: list[int]) -> list[int]:
        return [
            seq
            for (seq,) in self._db.run(
                "SELECT seq FROM memories WHERE turn_number IN ?", turn_numbers
            )
        ]

    def add_speaker(self, words: Iterable[int], speaker_id: int) -> None:
        self._db.run_many(
            "INSERT INTO speakers VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            [(self._scope, word, speaker_id) for word in words],
        )

    def speakers(self, words: Iterable[int]) -> dict[int, int]:
        """The speaker id that each of these words names, if any."""
        return dict(
            self._db.run(
                "SELECT word, speaker_id FROM speakers WHERE scope = ? AND word IN ?",
                self._scope,
                list(words),
            )
        )
