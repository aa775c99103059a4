"""Upkeep that rides on ordinary calls, in steps too short to notice. There is no daemon."""

import logging
import threading

from fadewell.errors import FadewellError, StorageError
from fadewell.forking import no_fork
from fadewell.operation import Operation
from fadewell.records import UpkeepReport
from fadewell.storage.tables.scopes import Scope
from fadewell.upkeep import abstracting, pruning

_log = logging.getLogger("fadewell")


class Caretaker:
    def __init__(self) -> None:
        self._worker: threading.Thread | None = None
        self._lock = threading.Lock()
        self._abstracted: dict[int, float] = {}  # For each scope, the pass that it last followed.

    def tend(self, op: Operation, *, writing: bool) -> None:
        """Run before a call that may write. The LLM is asked only beside a write, on a thread."""
        with op.read() as tables:
            scope = tables.scope
        try:
            if pruning.is_due(scope, op.now):
                scope = pruning.prune_a_slice(op)
            op.parts.index.keep_up(scope)
        except StorageError as error:
            if writing:
                raise
            _log.warning("Upkeep is put off: %s", error)  # A full disk need not stop a read.
        if writing and scope.passages and abstracting.is_on(op):
            self._abstract_once_a_pass(op, scope)

    def wait(self) -> None:
        if self._worker:
            self._worker.join()

    def _abstract_once_a_pass(self, op: Operation, scope: Scope) -> None:
        with no_fork(), self._lock:
            idle = self._worker is None or not self._worker.is_alive()
            if idle and self._abstracted.get(scope.seq) != scope.pruned_at:
                self._abstracted[scope.seq] = scope.pruned_at
                self._worker = threading.Thread(target=_abstract, args=(op,), daemon=True)
                self._worker.start()


def _abstract(op: Operation) -> None:
    report = UpkeepReport()
    try:
        abstracting.abstract(op, report)
    except FadewellError as error:
        report.problems.append(str(error))
    for problem in report.problems:
        _log.warning("LLM essence: %s", problem)
