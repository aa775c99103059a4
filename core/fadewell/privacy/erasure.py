"""Deleting for good: the rows go, and then their traces on disk."""

import logging
from collections.abc import Sequence

from fadewell.calls.operation import Operation
from fadewell.errors import ModelError
from fadewell.history.forgetting import forget, reject
from fadewell.history.revisions import check_revision
from fadewell.history.withholding import erase_withheld, restorable
from fadewell.privacy.replies import replies_before_delete, withhold_replies
from fadewell.records import State
from fadewell.runtime.caches import clear_caches
from fadewell.storage.database import Effort, Mode
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import NOBODY, Ledger
from fadewell.storage.task_names import SCRUB
from fadewell.text.digest import digest

_log = logging.getLogger("fadewell")


def forget_ids(
    op: Operation,
    ids: list[str],
    *,
    wait: bool = True,
    keep_earlier: bool = False,
    revisions: Sequence[str | None] = (),
) -> int:
    """It deletes even if the models fail. Replies that reword a memory may then stay."""
    op.check_writable()
    told = [] if keep_earlier else replies_before_delete(op, ids)
    with op.maintain(Mode.WRITE) as tables:
        rows = {memory_id: tables.memories.get(memory_id) for memory_id in ids}
        for memory_id, revision in zip(ids, revisions, strict=False):
            check_revision(rows[memory_id], revision, op.fading(tables))
        (reject if keep_earlier else forget)(tables, [*rows.values()], op.now)
    try:
        withhold_replies(op, told)
    except ModelError as error:
        _log.warning("Replies that reword what was forgotten may remain. %s", error)
    clear_traces(op.parts.ledger, Effort.IF_QUICK if wait else Effort.LOG_ONLY)
    return len(rows)


def erase_withheld_now(op: Operation, ids: list[str]) -> int:
    """Erase the withheld words of these memories, or of all if none is named. Counts them."""
    with op.maintain(Mode.WRITE) as tables:
        rows = [tables.memories.get(memory_id) for memory_id in ids]
        rows = rows or tables.memories.listed(Filter(), State.WITHHELD)
        erase_withheld(tables, links := restorable(tables, rows))
    clear_traces(op.parts.ledger)
    return len({row.seq for row in rows} & {link.target for link in links})


def forget_thread(op: Operation, thread: str) -> int:
    with op.maintain(Mode.WRITE) as tables:
        rows = tables.memories.in_thread(thread)
        tables.erased.note_under_way(op.name.user_id, digest(thread))
        tables.prompts.drop_thread(digest(thread))
        forget(tables, rows, op.now)
    if rows:
        clear_traces(op.parts.ledger)
    return len(rows)


def erase(op: Operation) -> int:
    op.check_writable()
    count, was_indexed = op.parts.ledger.erase(op.name.user_id)
    clear_traces(op.parts.ledger)
    if was_indexed:
        op.parts.index.drop_orphans()
    return count


def clear_traces(ledger: Ledger, effort: Effort = Effort.IF_QUICK) -> None:
    """After a delete, empty the caches, and scrub the ledger's files as far as `effort` allows.

    The delete has queued a scrub too, which stays queued if this one is not complete. The vector
    store holds no text, and drops the vectors with its next batch.
    """
    clear_caches()
    if not ledger.database.can_scrub:
        return
    with ledger.open(NOBODY, Mode.READ) as tables:
        owed = tables.jobs.of(SCRUB)
    if ledger.database.scrub(effort) and owed:
        with ledger.open(NOBODY, Mode.TOUCH) as tables:
            tables.jobs.finish(owed[0])
