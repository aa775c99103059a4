"""The ledger is the truth: text, state, history, edges, keywords and vectors, in one database."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from fadewell.runtime.clock import DAY
from fadewell.storage.database import Connection, Database, Mode
from fadewell.storage.migrations import migrate
from fadewell.storage.row import View
from fadewell.storage.tables.edges import Edges
from fadewell.storage.tables.entries import Entries
from fadewell.storage.tables.erased import Erased
from fadewell.storage.tables.graph_changes import GraphChanges
from fadewell.storage.tables.jobs import (
    WHOLE_STORE,
    Job,
    Jobs,
    lease_jobs,
    release_jobs,
    select_due_jobs,
    select_jobs,
)
from fadewell.storage.tables.links import Links
from fadewell.storage.tables.memories import Memories
from fadewell.storage.tables.passages import Passages
from fadewell.storage.tables.prompts import Prompts
from fadewell.storage.tables.receipts import Receipts
from fadewell.storage.tables.scopes import (
    Counters,
    Scope,
    Store,
    count_erasure,
    read_scope,
    read_store,
)
from fadewell.storage.tables.statements import Statements
from fadewell.storage.tables.threads import Threads
from fadewell.storage.task_names import GRAPH, SCRUB
from fadewell.text.digest import digest

_PAGE = 1_000


class ScopeName(NamedTuple):
    user_id: str
    namespace: str


NOBODY = ScopeName("", "")  # No user has this name. Work on the whole store runs under it.


class Tables:
    """One scope's tables, inside one transaction."""

    def __init__(self, db: Connection, scope: Scope, view: View | None = None) -> None:
        self.scope = scope
        self.counters = Counters(db, scope)
        self.memories = Memories(db, scope, view)
        self.entries = Entries(db, scope, view)
        self.passages = Passages(db, scope)
        self.threads = Threads(db, scope)
        self.statements = Statements(db, scope)
        self.links = Links(db, scope)
        self.edges = Edges(db, scope)
        self.graph_changes = GraphChanges(db, scope)
        self.jobs = Jobs(db, scope)
        self.prompts = Prompts(db, scope)
        self.erased = Erased(db, scope)
        self.receipts = Receipts(db, scope)


class Ledger:
    def __init__(self, database: Database) -> None:
        self.database = database
        # Each is shown every write to a scope, so that it can queue work in the same transaction.
        self.before_commit: list[Callable[[Tables], None]] = [self._queue_scrub, _queue_graph]
        self.on_queued: Callable[[set[int]], None] = lambda scopes: None  # Wakes the queue.
        migrate(database)

    @contextmanager
    def open(
        self,
        name: ScopeName,
        mode: Mode,
        create_at: float | None = None,
        view: View | None = None,
    ) -> Iterator[Tables]:
        """A transaction on one scope. Writers of one user take turns."""
        with self.database.transaction(mode) as db:
            if mode is not Mode.READ:
                db.lock(digest(name.user_id))
            scope = read_scope(db, *name)
            if create_at is not None and not scope.seq:
                sql = "INSERT INTO scopes (user_id, namespace, pruned_at) VALUES (?, ?, ?)"
                db.run(sql, *name, create_at)
                scope = read_scope(db, *name)
            yield (tables := Tables(db, scope, view))
            if mode is not Mode.READ:
                self._finish(tables)
        if tables.jobs.added_to:
            self.on_queued(tables.jobs.added_to)

    @contextmanager
    def whole_store(self) -> Iterator[Connection]:
        """A write that holds off the writers of every scope."""
        with self.database.transaction(Mode.WRITE) as db:
            db.lock_store()
            yield db

    def scope(self, name: ScopeName) -> Scope:
        with self.database.transaction(Mode.READ) as db:
            return read_scope(db, *name)

    def jobs(self, *, failing: bool = False) -> list[Job]:
        """Every scope's jobs, the oldest first."""
        with self.database.transaction(Mode.READ) as db:
            return select_jobs(db, "error IS NOT NULL" if failing else "1 = 1")

    def due_jobs(self, limits: Mapping[str, int]) -> dict[str, list[Job]]:
        """For each task, its oldest jobs that no worker has, and that need not wait."""
        with self.database.transaction(Mode.READ) as db:
            due = select_due_jobs(db, limits)
        return {task: [job for job in due if job.task == task] for task in limits}

    def lease(
        self, jobs: Sequence[Job], seconds: float, *, even_if_leased: bool
    ) -> tuple[ScopeName, list[Job]]:
        """Whose jobs these are, and those of them that the caller now has to itself."""
        with self.database.transaction(Mode.TOUCH) as db:
            if (name := _name_of(db, jobs[0].scope)) is None:
                return NOBODY, []
            db.lock(digest(name.user_id))
            return name, lease_jobs(db, jobs, seconds, even_if_leased=even_if_leased)

    def release(self, name: ScopeName, jobs: Sequence[Job], *, are_done: bool) -> None:
        with self.database.transaction(Mode.TOUCH) as db:
            db.lock(digest(name.user_id))
            release_jobs(db, jobs, are_done=are_done)

    def name_of(self, scope: int) -> ScopeName | None:
        """None once the user is erased."""
        with self.database.transaction(Mode.READ) as db:
            return _name_of(db, scope)

    def store(self) -> Store:
        with self.database.transaction(Mode.READ) as db:
            return read_store(db)

    def scopes(self) -> dict[int, ScopeName]:
        with self.database.transaction(Mode.READ) as db:
            rows = db.run("SELECT seq, user_id, namespace FROM scopes ORDER BY seq")
        return {seq: ScopeName(*name) for seq, *name in rows}

    def namespaces(self, user_id: str) -> list[str]:
        with self.database.transaction(Mode.READ) as db:
            return _namespaces(db, user_id)

    def erase(self, user_id: str) -> tuple[int, bool]:
        """Delete a user everywhere. Says how many memories they had, and if Chroma knew any."""
        count, was_indexed, queued = 0, False, set()
        with self.database.transaction(Mode.WRITE) as db:
            db.lock(digest(user_id))
            for namespace in _namespaces(db, user_id):
                tables = Tables(db, read_scope(db, user_id, namespace))
                was_indexed |= tables.scope.indexed > 0
                tables.erased.note_under_way(user_id)
                tables.erased.note_replies(user_id)
                while rows := tables.memories.page(0, _PAGE):
                    count += sum(not row.is_entry and row.state != "superseded" for row in rows)
                    tables.passages.delete([row.seq for row in rows])
                    tables.memories.delete([row.seq for row in rows])
                self._finish(tables)
                queued |= tables.jobs.added_to
                db.run("DELETE FROM jobs WHERE scope = ?", tables.scope.seq)
            db.run("DELETE FROM scopes WHERE user_id = ?", user_id)
            count_erasure(db, user_id)
        self.on_queued(queued)
        return count, was_indexed

    def _finish(self, tables: Tables) -> None:
        for hook in self.before_commit:
            hook(tables)

    def _queue_scrub(self, tables: Tables) -> None:
        if tables.memories.deleted and self.database.can_scrub:
            tables.jobs.add_for_store(SCRUB, delay=DAY)


def _namespaces(db: Connection, user_id: str) -> list[str]:
    """The oldest first."""
    rows = db.run("SELECT seq, namespace FROM scopes WHERE user_id = ?", user_id)
    return [namespace for _, namespace in sorted(rows)]


def _name_of(db: Connection, scope: int) -> ScopeName | None:
    if scope == WHOLE_STORE:
        return NOBODY
    rows = db.run("SELECT user_id, namespace FROM scopes WHERE seq = ?", scope)
    return ScopeName(*rows[0]) if rows else None


def _queue_graph(tables: Tables) -> None:
    changed = tables.memories.changed | tables.edges.changed | tables.statements.changed
    if changed and tables.scope.store.graph is not None:
        tables.graph_changes.add(changed)
        tables.jobs.add_for_store(GRAPH, str(tables.scope.seq))
