"""The memories that Neo4j has yet to be told about."""

from collections.abc import Iterable

from fadewell.storage.database import Connection
from fadewell.storage.tables.jobs import WHOLE_STORE, Jobs
from fadewell.storage.tables.scopes import Table, read_scope
from fadewell.storage.task_names import GRAPH, REBUILD_GRAPH

_AGAIN = (
    "ON CONFLICT (scope, memory) DO UPDATE SET revision = graph_changes.revision + 1, refusals = 0"
)


def attach_graph(db: Connection, graph: int) -> None:
    """Record where a store that has no graph yet copies it to, and queue the filling."""
    db.run("UPDATE store SET graph = ? WHERE graph IS NULL", graph)
    Jobs(db, read_scope(db, "", "")).add_for_store(REBUILD_GRAPH)


def detach_graph(db: Connection) -> None:
    """Stop noting changes, and drop those that wait."""
    db.run("UPDATE store SET graph = NULL")
    db.run("DELETE FROM graph_changes")
    db.run("DELETE FROM jobs WHERE task = ? OR task = ?", GRAPH, REBUILD_GRAPH)


class GraphChanges(Table):
    def add(self, memories: Iterable[int]) -> None:
        self._db.run(  # A forget must not wait out the pause that other changes have earned.
            "UPDATE jobs SET due_at = 0, failures = 0 WHERE scope = ? AND task = ? AND subject = ? "
            "AND failures > 0 "
            "AND EXISTS (SELECT 1 FROM graph_changes WHERE scope = ? AND refusals > 0)",
            WHOLE_STORE,
            GRAPH,
            str(self._scope),
            self._scope,
        )
        self._db.run_many(
            f"INSERT INTO graph_changes (scope, memory) VALUES (?, ?) {_AGAIN}",
            [(self._scope, memory) for memory in memories],
        )

    def add_all(self) -> None:
        self._db.run(
            "INSERT INTO graph_changes (scope, memory) "
            f"SELECT scope, seq FROM memories WHERE scope = ? {_AGAIN}",
            self._scope,
        )

    def oldest(self, limit: int) -> dict[int, int]:
        """Each memory's `seq`, with the revision that `clear` needs. The refused go last."""
        sql = "SELECT memory, revision FROM graph_changes WHERE scope = ? ORDER BY refusals, memory"
        return dict(self._db.run(f"{sql} LIMIT ?", self._scope, limit))

    def not_put_off(self, limit: int) -> dict[int, int]:
        sql = "SELECT memory, revision FROM graph_changes WHERE scope = ? AND refusals = 0"
        return dict(self._db.run(f"{sql} ORDER BY memory LIMIT ?", self._scope, limit))

    def put_off(self, refused: dict[int, int]) -> None:
        """Neo4j lacks a part of these, but has nothing of them that it should not."""
        self._db.run_many(
            "UPDATE graph_changes SET refusals = refusals + 1 "
            "WHERE scope = ? AND memory = ? AND revision = ?",
            [(self._scope, *change) for change in refused.items()],
        )

    def clear(self, sent: dict[int, int]) -> None:
        """A memory that has changed again since it was read stays."""
        self._db.run_many(
            "DELETE FROM graph_changes WHERE scope = ? AND memory = ? AND revision = ?",
            [(self._scope, *change) for change in sent.items()],
        )
