"""Sending Neo4j what has changed.

Each scope has one job, which belongs to the whole store so that it outlives an erased user. Only
one worker has that job at a time, so an older state never overwrites a newer one.

A store feeds one copy. Other settings never start a second one, since `forget` and `erase` would
no longer reach the first: that has to be detached.
"""

import logging
from functools import partial

from fadewell.calls.operation import BankParts, Operation
from fadewell.config import GraphConfig
from fadewell.errors import require
from fadewell.storage.database import Mode
from fadewell.storage.ledger import NOBODY, Ledger
from fadewell.storage.neo4j.copy import GraphCopy
from fadewell.storage.neo4j.server import Server
from fadewell.storage.tables.graph_changes import attach_graph, detach_graph
from fadewell.storage.tables.jobs import Job
from fadewell.storage.task_names import GRAPH, REBUILD_GRAPH
from fadewell.text.digest import digest
from fadewell.upkeep.graph_pages import PageSender
from fadewell.upkeep.queue import Task

_TIMEOUTS_IN_A_LEASE = 4
_ELSEWHERE = (
    "Nothing is sent to Neo4j: this store's graph was begun with another graph.url or "
    "graph.database, or by the store that this is a backup of. To start a new copy, run "
    "`fadewell detach-graph`. Give it the old settings to delete the old copy too."
)
_WAITING = (
    "Changes, forget and erase included, wait for Neo4j, but graph.url is not set here. "
    "If no other process sends them, set it or run `fadewell detach-graph`."
)

_log = logging.getLogger("fadewell")


class GraphFeed:
    """Without `graph.url` it has no tasks, and leaves the jobs to a process that has one."""

    def __init__(self, config: GraphConfig) -> None:
        if config.url:
            require("neo4j", "neo4j")
        self._config = config
        self._server = Server(config)
        self._target: int | None = None  # A digest of the copy that these settings lead to.

    def attach(self, ledger: Ledger) -> dict[str, Task]:
        """The tasks for the queue. The graph of a store that has none yet is filled."""
        if not self._config.url:
            return {}
        store = ledger.store()
        self._target = digest(store.name, self._config.url, self._config.database or "")
        if store.graph is None:
            with ledger.whole_store() as db:
                attach_graph(db, self._target)
        elif store.graph != self._target:
            _log.warning(_ELSEWHERE)
        self._copy = GraphCopy(self._server, store.name)
        self._sender = PageSender(self._copy)
        task = partial(
            Task,
            remote=True,
            lease=_TIMEOUTS_IN_A_LEASE * self._config.timeout,
            is_possible=lambda: ledger.store().graph == self._target,
        )
        return {REBUILD_GRAPH: task(self._compare), GRAPH: task(self._send_a_page)}

    def detach(self, ledger: Ledger) -> bool:
        """Says whether the nodes were deleted. If that fails, the graph stays attached."""
        graph = ledger.store().graph
        with ledger.whole_store() as db:
            detach_graph(db)  # First, so that no worker sends more.
        if graph is None or graph != self._target:
            return False
        try:
            self._copy.erase_all()
        except BaseException:
            with ledger.whole_store() as db:
                attach_graph(db, graph)
            raise
        return True

    def problems(self, parts: BankParts) -> list[str]:
        if parts.ledger.store().graph in (None, self._target):
            return []
        if self._config.url:
            return [_ELSEWHERE]
        return [_WAITING] if any(job.task == GRAPH for job in parts.ledger.jobs()) else []

    def close(self) -> None:
        self._server.close()

    def _send_a_page(self, op: Operation, jobs: list[Job]) -> bool:
        """Says whether there may be more."""
        return self._sender.send(op.parts.ledger, int(jobs[0].subject))

    def _compare(self, op: Operation, _: list[Job]) -> None:
        """Queue every memory that either side has. Nodes stay, and so do others' edges to them."""
        ledger = op.parts.ledger
        self._copy.tidy()
        for scope in sorted(self._copy.scopes() | ledger.scopes().keys()):
            copied = self._copy.memories(scope)
            with ledger.open(ledger.name_of(scope) or NOBODY, Mode.WRITE) as tables:
                if tables.scope.store.graph != self._target:
                    return  # It was detached meanwhile.
                if tables.scope.seq == scope:
                    tables.graph_changes.add(copied)
                    tables.graph_changes.add_all()
                tables.jobs.add_for_store(GRAPH, str(scope))


def queue_rebuild(ledger: Ledger) -> bool:
    """Says whether the store has a graph to rebuild."""
    with ledger.open(NOBODY, Mode.WRITE) as tables:
        if has_graph := tables.scope.store.graph is not None:
            tables.jobs.add_for_store(REBUILD_GRAPH)
    return has_graph
