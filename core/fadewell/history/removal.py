"""Deleting memories, and mending what pointed at them."""

from collections.abc import Sequence

from fadewell.history.changes import withdraw
from fadewell.history.links import ABANDONED, SAID_AGAIN
from fadewell.history.newer import earlier_than
from fadewell.records import State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, Row
from fadewell.text.digest import digest


def remove(tables: Tables, rows: Sequence[Row]) -> None:
    """Delete memories with all that was taken from them. What they had ended holds again.

    A turn that the user took back stays so, with nothing in its place.
    """
    doomed = with_derived(tables, rows)
    delete(tables, doomed)
    links = tables.links.made_from(row.id for row in doomed)
    tables.links.insert(each._replace(source=None) for each in links if each.reason == ABANDONED)
    withdraw(tables, links)


def delete(tables: Tables, rows: Sequence[Row]) -> None:
    """Delete the rows alone. The links that they made stay."""
    seqs = [row.seq for row in rows]
    tables.passages.delete(seqs)
    tables.memories.delete(seqs)
    tables.jobs.drop([row.id for row in rows])
    for row in rows:
        if not (row.is_turn or row.derived_from):
            tables.receipts.add(receipt_for_id(row.id), row.id)


def receipt_for_id(note_id: str) -> int:
    """It says that the store has had a note, so that an older export does not bring it back.

    A turn needs none, since its thread keeps its place.
    """
    return digest("had", note_id)


def with_derived(tables: Tables, rows: Sequence[Row]) -> list[Row]:
    """With their entries and extracted facts, and the entries of those facts."""
    found = {row.seq: row for row in rows}
    while rows := tables.memories.derived_from(row.id for row in rows if not row.is_entry):
        found |= {row.seq: row for row in rows}
    return list(found.values())


def with_wordings(tables: Tables, rows: Sequence[Row]) -> list[Row]:
    """With their earlier wordings, and the entries that said the same before them."""
    return earlier_than(tables, rows, lambda row, _: row.standing.reason in (EDITED, SAID_AGAIN))


def with_versions(tables: Tables, rows: Sequence[Row]) -> list[Row]:
    """With their wordings, and the notes that a note has wholly superseded."""
    return earlier_than(tables, rows, _is_version_of)


def _is_version_of(row: Row, successor: Row) -> bool:
    if row.standing.reason in (EDITED, SAID_AGAIN):
        return True
    by_note = not (successor.is_turn or successor.derived_from)
    return by_note and row.state == State.SUPERSEDED and not row.is_entry
