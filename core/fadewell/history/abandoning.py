"""Turns that a user took back, by editing an earlier message or asking for another reply."""

from fadewell.calls.operation import Operation
from fadewell.history.changes import links_found_in, weigh, withdraw
from fadewell.history.links import ABANDONED, link, unlink
from fadewell.history.removal import remove
from fadewell.history.withholding import read_again
from fadewell.storage.tables.links import Effect, LinkRow, MadeBy


def abandon(op: Operation, ids: list[str], successor: str | None) -> None:
    """The turns count as never having held, so what they had ended holds again.

    Their extracted facts are deleted, and `take_up` has them made anew.
    """
    with op.write() as tables:
        rows = tables.memories.with_ids(set(ids) - {successor})
        derived = tables.memories.derived_from(row.id for row in rows)
        remove(tables, [row for row in derived if row.is_extracted])
        ending = LinkRow(Effect.ENDS, MadeBy.PERSON, ABANDONED, at=0.0, source=successor)
        link(tables, [(ending._replace(at=row.valid_from), row, row.span) for row in rows])
        withdraw(tables, links_found_in(tables, (row.id for row in rows)))


def take_up(op: Operation, ids: list[str]) -> None:
    """The user went back to the abandoned turns, so they hold again."""
    with op.write() as tables:
        onto = tables.links.onto(row.seq for row in tables.memories.with_ids(ids))
        unlink(tables, links := [each for each in onto if each.reason == ABANDONED])
        rows = tables.memories.with_seqs({each.target for each in links})
        for row in rows + tables.memories.derived_from(row.id for row in rows):
            read_again(tables, row)
        weigh(tables, tables.statements.of([row.seq for row in rows]), op.now)
