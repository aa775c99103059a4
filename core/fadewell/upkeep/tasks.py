"""All the work that the queue does, and when the daily part of it is queued. There is no daemon."""

import logging
from collections.abc import Collection
from dataclasses import replace
from functools import partial

from fadewell.calls.operation import BankParts, Operation
from fadewell.errors import StorageError
from fadewell.history.changes import weigh_planned
from fadewell.privacy.erasure import clear_traces
from fadewell.privacy.retention import erase_due
from fadewell.records import UpkeepReport
from fadewell.runtime.clock import DAY
from fadewell.storage import task_names
from fadewell.storage.database import Effort, Mode
from fadewell.storage.ledger import Tables
from fadewell.storage.tables.jobs import Job
from fadewell.storage.tables.scopes import Scope
from fadewell.upkeep import abstracting, pruning
from fadewell.upkeep.queue import Queue, Task
from fadewell.writing import rereading
from fadewell.writing.extraction.running import extract

_log = logging.getLogger("fadewell")


def tasks_for(parts: BankParts) -> dict[str, Task]:
    """The tasks of a bank, the most urgent first."""
    index, llm = parts.index, parts.config.llm
    tasks = {
        task_names.ANALYSE: Task(rereading.read_stored, batch=rereading.BATCH),
        task_names.PRUNE: Task(_prune),
        task_names.PRUNE_REST: Task(_prune_rest),
        task_names.ERASE_DUE: Task(_erase_due, only_when_due=True),
        task_names.TIDY_INDEX: Task(
            lambda op, _: index.tidy(), only_when_due=True, is_possible=index.may_write
        ),
        task_names.INDEX: Task(lambda op, _: index.feed(op.name), is_possible=index.may_write),
        task_names.SCRUB: Task(_scrub),
        task_names.REVIEW: Task(lambda op, _: queue_rereads(op), on_close=False),
        task_names.REREAD: Task(rereading.read_stored, batch=16, on_close=False),
    }
    if parts.llm and llm.extract:
        tasks[task_names.EXTRACT] = Task(
            partial(extract, parts.llm), remote=True, lease=llm.timeout + 30
        )
    if abstracting.is_on(parts.config):
        tasks[task_names.ABSTRACT] = Task(
            _abstract, remote=True, lease=llm.timeout * llm.max_calls + 10
        )
    return tasks


def begin(
    op: Operation,
    queue: Queue,
    *,
    in_use: bool = False,
    writing: bool = False,
    wait: bool = True,
    unneeded: Collection[str] = (),
) -> Operation:
    """What comes before a public method: catch up with the queue, and start any upkeep due.

    Only a call that is `in_use` starts upkeep, so looking changes nothing, and only one that is
    `writing` may lead to calls to an LLM.
    """
    op = replace(op, began_with=(scope := op.parts.ledger.scope(op.name)))
    try:
        if wait and scope.awaited_jobs:
            queue.catch_up(op.name, unneeded)
        if in_use:
            _start_upkeep(op, scope, writing=writing, wait=wait)
        for name in () if writing else op.shared:
            queue.catch_up(name)
    except StorageError as error:
        if writing:
            raise
        _log.warning("Upkeep is put off: %s", error)  # A full disk need not stop a read.
    return op


def queue_rereads(op: Operation) -> None:
    with op.maintain() as tables:
        if tables.memories.count_read_before(op.parts.reader.version):
            tables.jobs.add_rereads(op.parts.reader.version)


def _start_upkeep(op: Operation, scope: Scope, *, writing: bool, wait: bool) -> None:
    """Each sort starts at most once in 24 hours."""
    prunes = scope.seq and op.now - scope.pruned_at >= DAY
    may_abstract = writing and scope.passages and abstracting.is_on(op.config)
    abstracts = may_abstract and op.now - scope.abstracted_at >= DAY
    if not (prunes or abstracts):
        return
    with op.maintain() as tables:
        if prunes:
            if op.config.writing.reconcile:
                weigh_planned(tables, scope.pruned_at, op.now)
            if wait:
                _start_pruning(op, tables)
            else:
                tables.jobs.add(task_names.PRUNE, at=op.now)
            tables.counters.set(pruned_at=op.now)
        if abstracts:
            tables.counters.set(abstracted_at=op.now)
            tables.jobs.add(task_names.ABSTRACT, at=op.now)


def _start_pruning(op: Operation, tables: Tables) -> None:
    """Reads wait for this, so it does one slice, and queues the rest of the day's upkeep."""
    erase_due(op, tables)
    cursor = pruning.prune_a_slice(op, tables, after=0)
    if tables.memories.count_read_before(op.parts.reader.version):
        tables.jobs.add(task_names.REVIEW)
    if cursor:
        tables.jobs.add(task_names.PRUNE_REST, at=op.now)
    tables.counters.set(prune_cursor=cursor)


def _prune(op: Operation, _: list[Job]) -> None:
    with op.maintain() as tables:
        _start_pruning(op, tables)


def _prune_rest(op: Operation, _: list[Job]) -> bool:
    with op.maintain() as tables:
        cursor = pruning.prune_a_slice(op, tables, tables.scope.prune_cursor)
        tables.counters.set(prune_cursor=cursor)
    return bool(cursor)


def _erase_due(op: Operation, jobs: list[Job]) -> None:
    """The job is finished first, so that it can be queued anew for what is due later."""
    if name := op.parts.ledger.name_of(int(jobs[0].subject)):
        with (op := replace(op, name=name)).maintain(Mode.WRITE) as tables:
            tables.jobs.finish(jobs[0])
            erase_due(op, tables)
        if tables.memories.deleted:
            clear_traces(op.parts.ledger)


def _scrub(op: Operation, _: list[Job]) -> None:
    if not op.parts.ledger.database.scrub(Effort.THOROUGH):
        raise StorageError("A long read keeps deleted text in the ledger's log.")


def _abstract(op: Operation, _: list[Job]) -> None:
    outage = abstracting.abstract(op, report := UpkeepReport())
    for problem in report.problems:
        _log.warning("LLM essence: %s", problem)
    if outage:
        raise outage
