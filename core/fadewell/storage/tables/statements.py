"""What each memory states, and for how long that held."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from fadewell.storage.tables.scopes import Table
from fadewell.text.digest import digest

_NEAREST_IN_TIME = 24


class StatementRow(NamedTuple):
    memory: int
    body: str
    stated_at: float
    ended_at: float | None = None
    ended_by: str | None = None
    reason: str | None = None
    seq: int = 0


_COLUMNS = ", ".join(StatementRow._fields)


class Statements(Table):
    def insert(self, row: StatementRow, speaker_id: int, keys: Iterable[str]) -> StatementRow:
        [(seq,)] = self._db.run(
            f"INSERT INTO statements ({', '.join(StatementRow._fields[:-1])}) "
            "VALUES (?, ?, ?, ?, ?, ?) RETURNING seq",
            *row[:-1],
        )
        self._db.run_many(
            "INSERT INTO topics VALUES (?, ?, ?)",
            [(topic, row.stated_at, seq) for topic in self._topics(speaker_id, keys)],
        )
        self.changed.add(row.memory)
        return row._replace(seq=seq)

    def end(self, seq: int, at: float | None, by: str | None, reason: str | None) -> None:
        """End a statement or, given None throughout, open it again."""
        rows = self._db.run(
            "UPDATE statements SET ended_at = ?, ended_by = ?, reason = ? WHERE seq = ? "
            "RETURNING memory",
            *(at, by, reason, seq),
        )
        self.changed.update(memory for (memory,) in rows)

    def affirm(self, memory: int, at: float) -> None:
        self._db.run(
            "UPDATE statements SET stated_at = ? "
            "WHERE memory = ? AND ended_at IS NULL AND stated_at < ?",
            *(at, memory, at),
        )

    def delete(self, memory: int) -> None:
        self._db.run("DELETE FROM statements WHERE memory = ?", memory)
        self.changed.add(memory)

    def of(self, memories: list[int]) -> list[StatementRow]:
        return self._select("memory IN ?", memories)

    def ended_by(self, ids: list[str]) -> list[StatementRow]:
        return self._select(
            "ended_by IN ? AND (SELECT scope FROM memories m WHERE m.seq = memory) = ?",
            *(ids, self._scope),
        )

    def about(self, speaker_id: int, keys: Iterable[str], at: float) -> list[StatementRow]:
        """What one speaker said on these topics, shortly before a moment and shortly after."""
        on_topic = "SELECT statement FROM topics WHERE topic = ? AND at"
        sql = (
            f"SELECT * FROM ({on_topic} <= ? ORDER BY at DESC, statement DESC "
            f"LIMIT {_NEAREST_IN_TIME}) AS earlier UNION ALL "
            f"SELECT * FROM ({on_topic} > ? ORDER BY at LIMIT {_NEAREST_IN_TIME}) AS later"
        )
        seqs = {
            seq
            for topic in self._topics(speaker_id, keys)
            for (seq,) in self._db.run(sql, topic, at, topic, at)
        }
        return self._select("seq IN ?", list(seqs)) if seqs else []

    def _topics(self, speaker_id: int, keys: Iterable[str]) -> set[int]:
        return {digest(str(self._scope), str(speaker_id), key) for key in keys}

    def _select(self, where: str, *values: Any) -> list[StatementRow]:
        rows = self._db.run(
            f"SELECT {_COLUMNS} FROM statements WHERE {where} ORDER BY seq", *values
        )
        return list(map(StatementRow._make, rows))
