"""Recording that a read has used some memories."""

import logging
from collections.abc import Sequence

from fadewell.calls.operation import Operation
from fadewell.errors import StorageError
from fadewell.storage.database import Mode
from fadewell.storage.row import Row
from fadewell.storage.tables.scopes import Scope
from fadewell.writing.reinforcing import reinforce

_log = logging.getLogger("fadewell")


def record_use(
    op: Operation, scope: Scope, recalled: Sequence[Row], ghosted: Sequence[Row]
) -> None:
    """Reinforce what was recalled, start the ghosts' boost, and count the day as active."""
    if not scope.seq or not (recalled or ghosted or scope.active_day != op.day_number):
        return
    try:
        with op.maintain(Mode.TOUCH) as tables:
            if tables.scope.seq != scope.seq:
                return  # The user was erased meanwhile.
            op.mark_active(tables)
            fading = op.fading(tables)
            for row in recalled:
                reinforce(tables, row, fading)
            for row in ghosted:
                tables.memories.update(row, ghosted_at=op.now)
    except StorageError as error:  # A full disk is no reason to withhold what was found.
        _log.warning("A recall was not recorded. %s", error)
