"""Deleting memories, and mending what pointed at them."""

from collections.abc import Callable, Sequence

from fadewell.history import echoes
from fadewell.history.standing import SAID_AGAIN, reopen
from fadewell.history.weighing import reconcile_again
from fadewell.records import State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, Row
from fadewell.writing.extracting import entries_replaced_by, note_forgotten
from fadewell.writing.tombstones import mark_forgotten


def forget(tables: Tables, rows: Sequence[Row]) -> None:
    """Delete memories with their earlier versions, and what came from them.

    What they had outdated without being a version of it holds again. The assistant's sentences
    that only repeated them go too.
    """
    doomed = with_earlier_versions(tables, rows) + entries_replaced_by(tables, rows)
    note_forgotten(tables, doomed)
    mark_forgotten(tables, doomed)
    entries = tables.memories.derived_from(row.id for row in doomed)
    replies = echoes.replies_that_repeat(tables, doomed)
    doomed += entries + [reply for reply, _ in replies]
    remove(tables, list({row.seq: row for row in doomed}.values()))
    for reply, rest in replies:
        if rest:
            echoes.store_again(tables, reply, rest)


def retract(tables: Tables, rows: Sequence[Row]) -> None:
    """Delete memories that were wrong, with their wordings and repeats, and what came from them.

    All that they had outdated holds again. For an entry, so does the source of what it outdated.
    """
    doomed = _with_predecessors(
        tables, rows, lambda row, _: row.standing.reason in {EDITED, SAID_AGAIN}
    )
    note_forgotten(tables, doomed)
    mark_forgotten(tables, doomed)
    doomed += tables.memories.derived_from(row.id for row in doomed)
    outdated = tables.memories.succeeded_by(row.id for row in doomed)
    remove(tables, list({row.seq: row for row in doomed}.values()))
    # The source of a wrong entry is still stored, and must not outdate the same things again.
    wrong_sources = {row.derived_from for row in doomed if row.derived_from}
    ids = {i for row in outdated for i in (row.id, row.derived_from) if i} - wrong_sources
    for row in tables.memories.with_ids(ids):
        if row.standing.successor in wrong_sources:
            reopen(tables, row)


def remove(tables: Tables, rows: Sequence[Row]) -> None:
    if extracted := [row.id for row in rows if row.is_extracted]:  # They have entries of their own.
        rows = [*rows, *tables.memories.derived_from(extracted)]
    ids = [row.id for row in rows]
    delete(tables, rows)
    reconcile_again(tables, tables.statements.ended_by(ids))
    for row in tables.memories.succeeded_by(ids):
        reopen(tables, row)


def delete(tables: Tables, rows: Sequence[Row]) -> None:
    seqs = [row.seq for row in rows]
    tables.passages.delete(seqs)
    tables.memories.delete(seqs)
    tables.jobs.drop([row.id for row in rows])


def with_earlier_versions(tables: Tables, rows: Sequence[Row]) -> list[Row]:
    return _with_predecessors(tables, rows, _is_version_of)


def _with_predecessors(
    tables: Tables, rows: Sequence[Row], belongs: Callable[[Row, Row], bool]
) -> list[Row]:
    """The rows, and each chain before them for as long as `belongs(row, its successor)`."""
    found = {row.id: row for row in rows}
    frontier = list(found)
    while frontier:
        earlier = [
            row
            for row in tables.memories.succeeded_by(frontier)
            if row.id not in found and belongs(row, found[row.standing.successor or ""])
        ]
        found |= {row.id: row for row in earlier}
        frontier = [row.id for row in earlier]
    return list(found.values())


def _is_version_of(row: Row, successor: Row) -> bool:
    """What a turn, or a fact from one, outdated is no version of it. Nor is an entry of a fact."""
    alike = not (successor.is_turn or successor.is_extracted) and row.is_entry == successor.is_entry
    return row.state == State.SUPERSEDED and (row.standing.reason == EDITED or alike)
