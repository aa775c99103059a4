"""The queue's rows. `upkeep/queue.py` works them off."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fadewell.storage.database import Connection
from fadewell.storage.tables.scopes import Scope, Table
from fadewell.storage.task_names import REREAD

WHOLE_STORE = 0  # The scope of a job that belongs to no user.


class Job(NamedTuple):
    """A row of `jobs`. Format 2's `queue.sql` explains the columns."""

    seq: int
    scope: int
    task: str
    subject: str
    asked_at: float
    due_at: float
    leased_until: float
    revision: int
    failures: int
    error: str | None


_COLUMNS = ", ".join(Job._fields)
_FINISH = "DELETE FROM jobs WHERE seq = ? AND revision = ?"
_ADD = (
    "INSERT INTO jobs (scope, task, subject, asked_at, due_at) VALUES (?, ?, ?, ?, ?) "
    "ON CONFLICT (scope, task, subject) "
    "DO UPDATE SET revision = jobs.revision + 1, asked_at = excluded.asked_at"
)


class Jobs(Table):
    """One scope's jobs. They are added in the transaction that makes them needed."""

    def __init__(self, db: Connection, scope: Scope) -> None:
        super().__init__(db, scope)
        self.added_to: set[int] = set()  # The scopes that this transaction has queued work for.

    def add(self, task: str, subject: str = "", *, at: float = 0, delay: float = 0) -> None:
        """Queue a job once. If it is under way, it will run again, since it may have read too soon.

        `at` is the moment that the job works with, on the bank's clock. By default that is
        whenever it runs. A new job waits for `delay` seconds, or for a flush.
        """
        if self._scope:  # An erased user has no work.
            self._add(self._scope, task, subject, at, delay)

    def add_for_store(self, task: str, subject: str = "", *, delay: float = 0) -> None:
        """Queue a job that outlives this user. Asking again never puts it off."""
        self._add(WHOLE_STORE, task, subject, 0, delay)

    def add_rereads(self, reader_version: int) -> None:
        """A job for each memory that an older reader read, the earliest first."""
        sql = (
            "INSERT INTO jobs (scope, task, subject) SELECT scope, ?, id FROM memories "
            "WHERE scope = ? AND reader_version BETWEEN 1 AND ? ORDER BY seq ON CONFLICT DO NOTHING"
        )
        self._db.run(sql, REREAD, self._scope, reader_version - 1)
        self.added_to.add(self._scope)

    def of(self, task: str) -> list[Job]:
        return select_jobs(self._db, "scope = ? AND task = ?", self._scope, task)

    def count(self) -> tuple[int, int]:
        """How many jobs there are, and how many of them failed when last tried."""
        sql = "SELECT count(*), count(error) FROM jobs WHERE scope = ? AND scope != ?"
        [(queued, failing)] = self._db.run(sql, self._scope, WHOLE_STORE)
        return queued, failing

    def finish(self, job: Job) -> bool:
        """Delete a job. False if it is gone, or was asked for again since it was read.

        Work that must happen exactly once calls this in its own transaction, and goes on only if
        it gets True.
        """
        return bool(self._db.run(f"{_FINISH} RETURNING seq", job.seq, job.revision))

    def fail(self, job: Job, error: str, pause: float, *, counts: bool = True) -> None:
        sql = "UPDATE jobs SET leased_until = 0, failures = failures + ?, error = ?, due_at = ?"
        self._db.run(f"{sql} WHERE seq = ?", int(counts), error, time.time() + pause, job.seq)

    def drop(self, memory_ids: list[str]) -> None:
        """Cancel all work on these memories."""
        self._db.run("DELETE FROM jobs WHERE +scope = ? AND subject IN ?", self._scope, memory_ids)

    def _add(self, scope: int, task: str, subject: str, at: float, delay: float) -> None:
        due_at = time.time() + delay if delay else 0
        self._db.run(_ADD, scope, task, subject, float(at), float(due_at))
        self.added_to.add(scope)


def select_jobs(db: Connection, where: str, *values: Any) -> list[Job]:
    rows = db.run(f"SELECT {_COLUMNS} FROM jobs WHERE {where} ORDER BY seq", *values)
    return list(map(Job._make, rows))


def select_due_jobs(db: Connection, limits: Mapping[str, int]) -> list[Job]:
    """Up to so many of each task."""
    free = "task = ? AND due_at <= ? AND leased_until <= ?"
    of_task = f"SELECT * FROM (SELECT {_COLUMNS} FROM jobs WHERE {free} ORDER BY seq LIMIT ?) AS j"
    now = time.time()
    values = (value for task, limit in limits.items() for value in (task, now, now, limit))
    return sorted(map(Job._make, db.run(" UNION ALL ".join([of_task] * len(limits)), *values)))


def lease_jobs(
    db: Connection, jobs: Sequence[Job], seconds: float, *, even_if_leased: bool
) -> list[Job]:
    """Keep other workers off those of these jobs that are still there, and return them."""
    now, seqs = time.time(), [job.seq for job in jobs]
    sql = "UPDATE jobs SET leased_until = ? WHERE seq IN ? AND (leased_until <= ? OR 1 = ?)"
    rows = db.run(f"{sql} RETURNING {_COLUMNS}", now + seconds, seqs, now, int(even_if_leased))
    return sorted(map(Job._make, rows))


def release_jobs(db: Connection, jobs: Sequence[Job], *, are_done: bool) -> None:
    """After a try that went well, hand back those that are not done, or were asked for again."""
    if are_done:
        db.run_many(_FINISH, [(job.seq, job.revision) for job in jobs])
    sql = "UPDATE jobs SET leased_until = 0, failures = 0, error = NULL WHERE seq IN ?"
    db.run(sql, [job.seq for job in jobs])
