"""The queue: the one way that work happens later.

A job is a row in the ledger, added in the transaction that makes it needed, so it survives any
crash. Three things run jobs, all through `_try`:

- a background thread in each process that has the store open;
- a read, which first finishes the jobs of its user whose results it must see;
- `flush` and `close`.

Two processes may work on one job, as when a read will not wait for another process. So a task
either gives the same result when it runs twice, or commits only if `Jobs.finish` says yes.
"""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import groupby

from fadewell.calls.operation import BankParts, Operation
from fadewell.errors import FadewellError, StorageError
from fadewell.runtime.background import Worker
from fadewell.runtime.clock import Clock, aware, from_seconds
from fadewell.runtime.forking import no_fork
from fadewell.storage.database import Mode
from fadewell.storage.ledger import ScopeName
from fadewell.storage.tables.jobs import Job
from fadewell.storage.task_names import ANALYSE, PRUNE

_LONGEST_PAUSE = 3_600.0  # Seconds between the tries of a failing job. They start at 2, and double.
_SUSPECT = 3  # After so many failures a job runs alone, and reads stop waiting for it.
_MOST_ROUNDS = 8  # Of jobs that queue further jobs. A flush must end while others go on writing.
_LEASE_POLL = 0.05
_LOCKS = 256

_log = logging.getLogger("fadewell")


@dataclass(frozen=True)
class Task:
    """One sort of work. `run` gets jobs of one scope, and returns True if they need another run."""

    run: Callable[[Operation, list[Job]], bool | None]
    batch: int = 1  # The most jobs in one run.
    remote: bool = False  # It waits on a server, so it has its own thread, and one runner at most.
    lease: float = 60.0  # Seconds after which others take a job over from a worker that has died.
    on_close: bool = True  # Whether `close` finishes it.
    only_when_due: bool = False  # Whether `flush` and `close` respect its delay.
    is_possible: Callable[[], bool] = lambda: True  # If not, it is left to another process.


class Queue:
    """Runs `tasks`, the earlier ones first. A job of any other task is left where it is."""

    def __init__(self, parts: BankParts, clock: Clock, tasks: Mapping[str, Task]) -> None:
        self._parts = parts
        self._ledger = parts.ledger
        self._clock = clock
        self._tasks = tasks
        self._locks = [threading.Lock() for _ in range(_LOCKS)]
        self._own_scopes: set[int] = set()  # Those that this bank has queued work for.
        self._workers = [Worker(self._work_locally, finish_at_exit=True)]
        if any(task.remote for task in tasks.values()):
            self._workers.append(Worker(self._work_remotely, finish_at_exit=False))
        self._ledger.on_queued = self._wake

    def catch_up(self, name: ScopeName, unneeded: Collection[str] = ()) -> None:
        """Finish what a read must see. The turns with `unneeded` ids may stay queued."""
        with self._ledger.open(name, Mode.READ) as tables:
            turns, pruning = tables.jobs.of(ANALYSE), tables.jobs.of(PRUNE)
        skipped = set(unneeded)
        while turns and turns[-1].subject in skipped:  # Turns are analysed in their order.
            turns.pop()
        now = time.time()
        for jobs in (turns, pruning):
            self._finish([job for job in jobs if job.failures < _SUSPECT or job.due_at <= now])

    def flush(self, *, remote: bool = True) -> None:
        """Run every job, and those that they queue. One that fails is tried once, and stays."""
        self._parts.index.tend()
        self._drain(lambda _, task: remote or not task.remote, patient=True)

    def close(self) -> None:
        """Stop the threads, and finish the work that this bank has caused."""
        for worker in self._workers:
            worker.stop()
        own = self._own_scopes
        try:
            if own:
                self._drain(lambda job, task: job.scope in own and task.on_close, patient=False)
        except StorageError as error:
            _log.warning("Queued work is left for the next opening. %s", error)
        own.clear()

    def _wake(self, scopes: set[int]) -> None:
        self._own_scopes |= scopes
        for worker in self._workers:
            worker.wake()

    def _work_locally(self) -> bool:
        self._parts.index.tend()
        return self._work(remote=False)

    def _work_remotely(self) -> bool:
        return self._work(remote=True)

    def _work(self, *, remote: bool) -> bool:
        """Run the most urgent batch that is due, and say whether there was one."""
        limits = {name: task.batch for name, task in self._tasks.items() if task.remote == remote}
        for name, due in self._ledger.due_jobs(limits).items():
            if due and self._tasks[name].is_possible():
                self._try(next(self._batches(due)), even_if_leased=False)
                return True
        return False

    def _drain(self, is_wanted: Callable[[Job, Task], bool], *, patient: bool) -> None:
        failed: set[int] = set()
        for _ in range(_MOST_ROUNDS):
            waiting = defaultdict(list)
            for job in self._ledger.jobs():
                if (task := self._tasks.get(job.task)) and job.seq not in failed:
                    is_early = task.only_when_due and job.due_at > time.time()
                    if is_wanted(job, task) and not is_early:
                        waiting[job.task].append(job)
            ready = [
                name for name, task in self._tasks.items() if waiting[name] and task.is_possible()
            ]
            if not ready:
                return
            for name in ready:
                failed |= self._finish(waiting[name], patient=patient)

    def _finish(self, jobs: Sequence[Job], *, patient: bool = False) -> set[int]:
        """Run jobs of one task to their end, and return the numbers of those that failed.

        A remote job that another worker has is waited for only if `patient`. A server that fails
        several times in a row is spared the rest.
        """
        failed: set[int] = set()
        failures_in_a_row = 0
        for batch in self._batches(jobs):
            remote = self._tasks[batch[0].task].remote
            if remote and failures_in_a_row == _SUSPECT:
                failed |= {job.seq for job in batch}
                continue
            while True:
                if remote and patient:
                    self._wait_for_leases(batch)
                more, lost = self._try(batch, even_if_leased=not remote)
                failed |= lost
                if lost or not more:
                    break
            failures_in_a_row = failures_in_a_row + 1 if lost else 0
        return failed

    def _batches(self, jobs: Sequence[Job]) -> Iterator[list[Job]]:
        """Jobs of one task, by scope. Those that keep failing come last, one at a time."""
        sound = sorted((job for job in jobs if job.failures < _SUSPECT), key=lambda job: job.scope)
        groups = [list(group) for _, group in groupby(sound, key=lambda job: job.scope)]
        for group in sorted(groups):  # The scope with the oldest job comes first.
            size = self._tasks[group[0].task].batch
            yield from (group[start : start + size] for start in range(0, len(group), size))
        yield from ([job] for job in jobs if job.failures >= _SUSPECT)

    def _wait_for_leases(self, batch: list[Job]) -> None:
        seqs = {job.seq for job in batch}
        while any(j.seq in seqs and j.leased_until > time.time() for j in self._ledger.jobs()):
            time.sleep(_LEASE_POLL)

    def _try(self, batch: list[Job], *, even_if_leased: bool) -> tuple[bool, set[int]]:
        """Run a batch once. Says whether it needs another run, and which of its jobs failed."""
        task = self._tasks[batch[0].task]
        with nullcontext() if task.remote else self._alone(batch[0]):
            name, jobs = self._ledger.lease(batch, task.lease, even_if_leased=even_if_leased)
            return self._run(task, name, jobs) if jobs else (False, set())

    def _run(self, task: Task, name: ScopeName, jobs: list[Job]) -> tuple[bool, set[int]]:
        asked_at = max(job.asked_at for job in jobs)
        try:
            moment = (
                from_seconds(asked_at) if asked_at else aware(self._clock(), "The clock's time")
            )
            more = bool(task.run(Operation(self._parts, name, moment), jobs))
        except Exception as error:  # noqa: BLE001 - No failure of a job may stop the others.
            if len(jobs) > 1 and not task.remote:
                tries = [self._run(task, name, [job]) for job in jobs]
                return any(more for more, _ in tries), {seq for _, lost in tries for seq in lost}
            self._record_failure(name, jobs, error)
            return False, {job.seq for job in jobs}
        self._ledger.release(name, jobs, are_done=not more)
        return more, set()

    def _record_failure(self, name: ScopeName, jobs: list[Job], error: Exception) -> None:
        """Only our own errors are quoted, since any other may hold a user's text."""
        cause = str(error) if isinstance(error, FadewellError) else type(error).__name__
        _log.warning("The queued job %r failed, and will be tried again: %s", jobs[0].task, cause)
        with self._ledger.open(name, Mode.TOUCH) as tables:
            for job in jobs:
                tables.jobs.fail(job, cause, min(2.0 ** min(job.failures + 1, 20), _LONGEST_PAUSE))

    @contextmanager
    def _alone(self, job: Job) -> Iterator[None]:
        """Within a process, a read waits for the thread that is at its jobs, and repeats none."""
        with no_fork(), self._locks[hash((job.scope, job.task)) % _LOCKS]:
            yield
