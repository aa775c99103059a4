"""A new reading of a stored text, against what the ledger has of it already.

Stored entries and statements stay, with all that a person did to them, unless their words now
prove to be borrowed.
"""

from fadewell.history.changes import found_from, withdraw
from fadewell.history.removal import remove
from fadewell.records import State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.text.spans import Span, covers, overlap
from fadewell.writing.preparing import Prepared


def only_new(tables: Tables, item: Prepared) -> Prepared:
    """Drop from the ledger what the reading shows wrong, and from the reading what is stored."""
    row, reading = item.row, item.reading
    if tables.passages.are_stored(row.seq, reading.passages):
        reading = reading._replace(passages=())
    else:
        tables.passages.delete([row.seq])
    if row.state == State.SUPERSEDED:
        return item._replace(reading=reading, entries=())
    stated, claimed = _own_statements(tables, row), _own_entries(tables, row)
    statements = tuple(each for each in reading.statements if _is_free(each[0], stated))
    entries = [each for each in item.entries if _is_free(each.row.source_span, claimed)]
    return item._replace(reading=reading._replace(statements=statements), entries=entries)


def _own_statements(tables: Tables, row: Row) -> list[Span]:
    statements = tables.statements.of([row.seq])
    if false := [each for each in statements if _is_borrowed(row, each.span)]:
        tables.statements.delete(false)
        withdraw(tables, found_from(tables, [row.id]))
    return [each.span for each in statements if each not in false]


def _own_entries(tables: Tables, row: Row) -> list[Span]:
    entries = [each for each in tables.memories.derived_from([row.id]) if each.is_entry]
    untouched = [each for each in entries if not (each.edited or each.trace.pinned)]
    if false := [each for each in untouched if _is_borrowed(row, each.source_span)]:
        remove(tables, false)
    return [each.source_span for each in entries if each.source_span and each not in false]


def _is_borrowed(row: Row, span: Span | None) -> bool:
    return span is not None and any(covers((a, b), span) for a, b, _ in row.findings.borrowed)


def _is_free(span: Span | None, taken: list[Span]) -> bool:
    return span is not None and not any(overlap(span, each) for each in taken)
