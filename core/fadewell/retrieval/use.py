"""What a read leaves behind."""

import logging
from collections.abc import Sequence

from fadewell.clock import DAY
from fadewell.errors import StorageError
from fadewell.storage.database import Mode
from fadewell.storage.tables.memories import Row
from fadewell.storage.tables.scopes import Scope
from fadewell.workspace import Call
from fadewell.writing.reinforcing import reinforce

_log = logging.getLogger("fadewell")


def record_use(call: Call, scope: Scope, recalled: Sequence[Row], ghosted: Sequence[Row]) -> None:
    """Reinforce what was recalled, start the ghosts' boost, and count the day as active."""
    if not scope.seq or not (recalled or ghosted or scope.active_day != call.now // DAY):
        return
    try:
        _record(call, scope, recalled, ghosted)
    except StorageError as error:  # A full disk is no reason to withhold what was found.
        _log.warning("A recall was not recorded. %s", error)


def _record(call: Call, scope: Scope, recalled: Sequence[Row], ghosted: Sequence[Row]) -> None:
    with call.maintain(Mode.TOUCH) as book:
        if book.scope.seq != scope.seq:
            return  # The user was erased meanwhile.
        call.mark_active(book)
        fading = call.fading(book)
        for row in book.memories.with_seqs(row.seq for row in recalled):
            reinforce(book, row, fading)
        for row in ghosted:
            book.memories.update(row, ghosted_at=call.now)
