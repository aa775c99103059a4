"""The graph: edges between memories, and the entities that they mention."""

from collections.abc import Iterable
from typing import NamedTuple

from fadewell.storage.tables.scopes import Table
from fadewell.text.digest import digest
from fadewell.text.folding import fold


class Edge(NamedTuple):
    source: int
    target: int
    kind: str
    weight: float


class Edges(Table):
    def insert(self, edges: Iterable[Edge]) -> None:
        """An edge to a memory that has just been deleted is passed over."""
        edges = list(edges)
        self.changed.update(edge.source for edge in edges)
        self._db.run_many(
            "INSERT INTO edges SELECT ?, seq, ?, ? FROM memories WHERE seq = ? AND +scope = ? "
            "ON CONFLICT DO NOTHING",
            [(edge.source, edge.kind, edge.weight, edge.target, self._scope) for edge in edges],
        )

    def hand_over(self, old: int, new: int, kind: str) -> None:
        """Take one kind of edge off a memory. Those that arrived at it now arrive at another."""
        self._db.run("UPDATE edges SET target = ? WHERE target = ? AND kind = ?", new, old, kind)
        self._db.run("DELETE FROM edges WHERE source = ? AND kind = ?", old, kind)
        self.changed.update((old, new))

    def around(self, memories: list[int], limit: int, heavier_than: float = -1.0) -> list[Edge]:
        """Edges that leave these memories, and up to `limit` that arrive at them."""
        edges = "SELECT source, target, kind, weight FROM edges WHERE weight > ? AND"
        sql = (
            f"{edges} source IN ? UNION ALL SELECT * FROM ({edges} target IN ? LIMIT ?) AS arriving"
        )
        rows = self._db.run(sql, heavier_than, memories, heavier_than, memories, limit)
        return list(map(Edge._make, rows))

    def mention(self, memory: int, names: Iterable[str]) -> None:
        self.changed.add(memory)
        self._db.run_many(
            "INSERT INTO mentions VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            [(memory, self._entity(name), name) for name in names],
        )

    def drop_mentions(self, memory: int) -> None:
        self._db.run("DELETE FROM mentions WHERE memory = ?", memory)
        self.changed.add(memory)

    def mentioning(self, name: str, limit: int) -> list[int]:
        """The newest memories that mention an entity."""
        sql = "SELECT memory FROM mentions WHERE entity = ? ORDER BY memory DESC LIMIT ?"
        return [memory for (memory,) in self._db.run(sql, self._entity(name), limit)]

    def mentions(self, memories: list[int]) -> list[tuple[int, str]]:
        return self._db.run(
            "SELECT memory, name FROM mentions WHERE memory IN ? ORDER BY memory, name", memories
        )

    def _entity(self, name: str) -> int:
        return digest(str(self._scope), fold(name))
