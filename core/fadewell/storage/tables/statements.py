"""What each memory states, as the grammar read it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from fadewell.storage.tables.scopes import Table
from fadewell.text.digest import digest
from fadewell.text.spans import Span

_NEAREST_IN_TIME = 24


class StatementRow(NamedTuple):
    memory: int
    body: str
    stated_at: float  # When it was last said.
    start: int
    stop: int
    seq: int = 0

    @property
    def span(self) -> Span:
        return self.start, self.stop


_COLUMNS = ", ".join(StatementRow._fields)


class Statements(Table):
    def insert(self, row: StatementRow, speaker_id: int, keys: Iterable[str]) -> StatementRow:
        [(seq,)] = self._db.run(
            f"INSERT INTO statements ({', '.join(StatementRow._fields[:-1])}) "
            "VALUES (?, ?, ?, ?, ?) RETURNING seq",
            *row[:-1],
        )
        self._db.run_many(
            "INSERT INTO topics VALUES (?, ?, ?)",
            [(topic, row.stated_at, seq) for topic in self._topics(speaker_id, keys)],
        )
        self.changed.add(row.memory)
        return row._replace(seq=seq)

    def affirm(self, statements: Iterable[StatementRow], at: float) -> None:
        sql = "UPDATE statements SET stated_at = ? WHERE seq IN ? AND stated_at < ?"
        self._db.run(sql, at, [each.seq for each in statements], at)

    def redate(self, statement: StatementRow, at: float) -> None:
        self._db.run("UPDATE statements SET stated_at = ? WHERE seq = ?", at, statement.seq)

    def delete(self, statements: list[StatementRow]) -> None:
        if statements:
            self._db.run("DELETE FROM statements WHERE seq IN ?", [each.seq for each in statements])
            self.changed.update(each.memory for each in statements)

    def of(self, memories: list[int]) -> list[StatementRow]:
        return self._select("memory IN ?", memories)

    def dated_ahead(self, since: float, until: float) -> list[StatementRow]:
        """Those of facts that were stored before their date, which lies in this stretch."""
        facts = "SELECT seq FROM memories WHERE scope = ? AND at > ? AND at <= ? AND type = 'fact'"
        return self._select(f"memory IN ({facts} AND at > created_at)", self._scope, since, until)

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
