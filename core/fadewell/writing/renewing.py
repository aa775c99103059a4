"""Bringing a stored memory's entries and statements in line with a new reading of it.

It never undoes what the user did: an `update`, a `forget`, a `restore` or a `replaces=`.

"""

from fadewell.calls.operation import Operation
from fadewell.history.removal import remove
from fadewell.history.standing import REPLACED, settle
from fadewell.history.weighing import reconcile_again
from fadewell.reading.authorship import own_text
from fadewell.reading.grammar import Statement
from fadewell.records import State
from fadewell.storage.ledger import Tables
from fadewell.storage.migrations.format_1.entries import entry_texts
from fadewell.storage.row import EDITED, Row
from fadewell.writing.analysis import Analysed
from fadewell.writing.commit import commit, reconcile_statements
from fadewell.writing.tombstones import mark_texts_forgotten, span_in, was_forgotten

_FORMAT_1_READER = 1


def renew(op: Operation, tables: Tables, item: Analysed, old_reader: int) -> None:
    row = item.row
    if row.state == State.SUPERSEDED or row.standing.reason == REPLACED:
        return
    stated = [Statement.from_json(each.body) for each in tables.statements.of([row.seq])]
    entries = [each for each in tables.memories.derived_from([row.id]) if each.is_entry]
    if old_reader == _FORMAT_1_READER and row.is_turn:
        mark_texts_forgotten(
            tables, row, set(entry_texts(stated)) - {each.text for each in entries}
        )
    if row.findings.borrowed:
        entries = _without_false(tables, row, entries)
    if has_false := any(_is_borrowed(row, statement.text) for statement in stated):
        tables.statements.delete(row.seq)
        row = settle(tables, row)
        reconcile_again(tables, tables.statements.ended_by([row.id]))
    taken = [span for each in entries if (span := span_in(row, each.text))]
    for entry in item.entries if row.standing.valid_to is None else ():
        start, stop = span_in(row, entry.row.text) or (0, 0)
        is_new = not any(start < end and begin < stop for begin, end in taken)
        if is_new and not was_forgotten(tables, row, entry.row.text):
            commit(op, tables, entry)
    if has_false or not stated:
        reconcile_statements(op, tables, row, item)


def _without_false(tables: Tables, source: Row, entries: list[Row]) -> list[Row]:
    """Remove the entries that were taken from borrowed words, unless the user has edited them."""
    edited = {
        id
        for each in entries
        if each.standing.reason == EDITED
        for id in (each.id, each.standing.successor)
    }
    false = [each for each in entries if each.id not in edited and _is_borrowed(source, each.text)]
    if false:
        remove(tables, false)
    return [each for each in entries if each not in false]


def _is_borrowed(source: Row, text: str) -> bool:
    own = source._replace(text=own_text(source.text, source.findings.borrowed))
    span = span_in(source, text)
    return span is not None and text not in own.text and not own.text[slice(*span)].strip()
