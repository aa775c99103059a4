"""Turns that a user took back, by editing an earlier message."""

from fadewell.calls.operation import Operation
from fadewell.history.removal import remove
from fadewell.history.standing import ABANDONED, reopen, supersede
from fadewell.history.weighing import reconcile_again
from fadewell.records import State
from fadewell.writing.extracting import queue_extraction


def abandon(op: Operation, ids: list[str], successor: str) -> None:
    """Outdate turns and what was taken from them. What they had outdated holds again.

    Their extracted facts are erased, and `take_up` asks for them anew.
    """
    with op.write() as tables:
        turns = set(ids) - {successor}
        if facts := [row for row in tables.memories.derived_from(turns) if row.is_extracted]:
            remove(tables, facts)
        rows = tables.memories.with_ids(turns)
        rows += tables.memories.derived_from(row.id for row in rows)
        for row in rows:
            if row.state != State.SUPERSEDED:
                supersede(tables, row, successor, op.now, ABANDONED)
        reconcile_again(tables, tables.statements.ended_by([row.id for row in rows]))


def take_up(op: Operation, ids: list[str]) -> None:
    """The user went back to the abandoned turns, so they hold again."""
    with op.write() as tables:
        for row in tables.memories.with_ids(ids) + tables.memories.derived_from(ids):
            if row.standing.reason == ABANDONED:
                queue_extraction(op, tables, reopen(tables, row))
