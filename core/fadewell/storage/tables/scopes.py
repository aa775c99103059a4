"""Scopes, and the facts about the whole store that come with each."""

from typing import NamedTuple

from fadewell.storage.database import Connection
from fadewell.storage.task_names import ANALYSE, PRUNE
from fadewell.text.digest import digest


class Store(NamedTuple):
    name: str
    embedder: str | None
    width: int
    baseline: float
    generation: int
    reembedded: int | None
    graph: int | None
    fingerprint: str | None


class Scope(NamedTuple):
    """A row of `scopes`. A scope that was never written to has `seq` 0, and owns no rows."""

    store: Store
    user_id: str
    namespace: str
    seq: int = 0
    passages: int = 0
    terms: int = 0
    head: int = 0
    removals: int = 0
    indexed: int = 0
    backlog: int = 0
    active_day: int | None = None
    pruned_at: float = 0.0
    prune_cursor: int = 0
    consolidate_cursor: int = 0
    llm_calls: int = 0
    llm_tokens: int = 0
    abstracted_at: float = 0.0
    extract_day: int = 0
    extract_calls: int = 0
    awaited_jobs: int = 0  # 1 if the queue holds work that a read must finish first.
    erasures: int = 0  # In this user's group. Known even for a scope that was never written to.

    def was_erased_since(self, earlier: "Scope") -> bool:
        return self.seq != earlier.seq if earlier.seq else self.erasures != earlier.erasures


_STORE = ", ".join(Store._fields)
_SCOPE = ", ".join(Scope._fields[3:-2])
_AWAITED = (
    "coalesce((SELECT 1 FROM jobs WHERE scope = scopes.seq "
    f"AND task IN ('{ANALYSE}', '{PRUNE}') LIMIT 1), 0)"
)
_ERASURES = "coalesce((SELECT count FROM erasures WHERE user_group = ?), 0)"
_USER_GROUPS = 4_096


def read_store(db: Connection) -> Store:
    return Store(*db.run(f"SELECT {_STORE} FROM store")[0])


def read_scope(db: Connection, user_id: str, namespace: str) -> Scope:
    sql = (
        f"SELECT {_STORE}, {_SCOPE}, {_AWAITED}, {_ERASURES} "
        "FROM store LEFT JOIN scopes ON user_id = ? AND namespace = ?"
    )
    [(*cells, erasures)] = db.run(sql, user_group(user_id), user_id, namespace)
    store, own = Store(*cells[: len(Store._fields)]), cells[len(Store._fields) :]
    if not own[0]:
        return Scope(store, user_id, namespace, erasures=erasures)
    return Scope._make([store, user_id, namespace, *own, erasures])


def user_group(user_id: str) -> int:
    """What outlasts an erasure is filed under this, which many ids share."""
    return digest(user_id) % _USER_GROUPS


def count_erasure(db: Connection, user_id: str) -> None:
    db.run(
        "INSERT INTO erasures VALUES (?, 1) "
        "ON CONFLICT (user_group) DO UPDATE SET count = erasures.count + 1",
        user_group(user_id),
    )


def mark_unindexed(db: Connection) -> None:
    """Record that the vector store holds nothing."""
    db.run("UPDATE scopes SET indexed = 0, backlog = passages")
    db.run("DELETE FROM removals")


class Table:
    def __init__(self, db: Connection, scope: Scope) -> None:
        self._db = db
        self._scope = scope.seq
        self.changed: set[int] = set()  # The memories whose part of the graph it has written to.

    def _count(self, table: str, where: str, *values: object) -> int:
        sql = f"SELECT count(*) FROM {table} WHERE scope = ? AND {where}"
        return int(self._db.run(sql, self._scope, *values)[0][0])


class Counters(Table):
    """The scope's own row, and the days on which its user was active."""

    def set(self, **values: float) -> None:
        columns = ", ".join(f"{name} = ?" for name in values)
        self._db.run(f"UPDATE scopes SET {columns} WHERE seq = ?", *values.values(), self._scope)

    def add(self, **values: int) -> None:
        columns = ", ".join(f"{name} = {name} + ?" for name in values)
        self._db.run(f"UPDATE scopes SET {columns} WHERE seq = ?", *values.values(), self._scope)

    def add_passages(self, count: int, terms: int, head: int) -> None:
        sql = "UPDATE scopes SET passages = passages + ?, backlog = backlog + ?, terms = terms + ?"
        self._db.run(f"{sql}, head = ? WHERE seq = ?", count, count, terms, head, self._scope)

    def mark_active(self, day: int) -> None:
        self._db.run(
            "INSERT INTO active_days VALUES (?, ?) ON CONFLICT DO NOTHING", self._scope, day
        )
        self.set(active_day=day)

    def active_days(self) -> list[int]:
        rows = self._db.run("SELECT day FROM active_days WHERE scope = ? ORDER BY day", self._scope)
        return [day for (day,) in rows]
