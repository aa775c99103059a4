"""Turns that a user took back, by editing an earlier message."""

from fadewell.operation import Operation
from fadewell.records import State
from fadewell.writing.reconcile import reconcile_again
from fadewell.writing.validity import reopen, supersede

ABANDONED = "the user edited the conversation"


def abandon(op: Operation, ids: list[str], successor: str) -> None:
    """Outdate turns and what was taken from them. What they had outdated holds again."""
    with op.write() as tables:
        rows = tables.memories.with_ids(set(ids) - {successor})
        rows += tables.memories.derived_from(row.id for row in rows)
        for row in rows:
            if row.state != State.SUPERSEDED:
                supersede(tables, row, successor, op.now, ABANDONED)
        reconcile_again(tables, tables.statements.ended_by([row.id for row in rows]))


def take_up(op: Operation, ids: list[str]) -> None:
    """The user went back to the abandoned turns, so they hold again."""
    with op.write() as tables:
        for row in tables.memories.with_ids(ids) + tables.memories.derived_from(ids):
            if row.reason == ABANDONED:
                reopen(tables, row)
