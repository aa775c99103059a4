"""Receipts: digests of what must not be stored again, such as notes of `add_notes(once=True)`."""

from fadewell.storage.tables.scopes import Table


class Receipts(Table):
    def add(self, receipt: int, memory_id: str) -> None:
        sql = "INSERT INTO receipts VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        self._db.run(sql, self._scope, receipt, memory_id)

    def find(self, receipt: int) -> str | None:
        """The id under which the note was stored."""
        sql = "SELECT memory FROM receipts WHERE scope = ? AND digest = ?"
        return next((memory for (memory,) in self._db.run(sql, self._scope, receipt)), None)

    def page(self, after: int, limit: int) -> list[tuple[int, str]]:
        sql = "SELECT digest, memory FROM receipts WHERE scope = ? AND digest > ?"
        return self._db.run(f"{sql} ORDER BY digest LIMIT ?", self._scope, after, limit)
