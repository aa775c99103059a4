"""Putting one prepared memory into the ledger."""

from collections.abc import Iterable, Sequence

from fadewell.calls.operation import Operation
from fadewell.history.changes import found_from, record, weigh, withdraw
from fadewell.history.doubts import find_doubts
from fadewell.history.removal import remove
from fadewell.history.standing import settle
from fadewell.reading.grammar import Statement
from fadewell.records import Action, Saved, State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.passages import Passage
from fadewell.storage.tables.statements import StatementRow
from fadewell.text.spans import Span, covers, overlap
from fadewell.writing.extraction.turns import queue_extraction
from fadewell.writing.neighbours import add_edges
from fadewell.writing.preparing import Prepared
from fadewell.writing.speakers import note_speaker

_RECENT_TURNS = 24


def commit(op: Operation, tables: Tables, item: Prepared) -> Saved:
    """Store a memory with its entries and statements, and link it to what it changes.

    For a memory that was read before, it adds what the new reading has found, and drops what now
    proves to be borrowed. What a person did to it stays.
    """
    is_stored = bool(item.row.seq)
    row = item.row if is_stored else tables.memories.insert(item.row)
    index_passages(op, tables, row, item.reading.passages)
    if row.state == State.SUPERSEDED:
        return Saved(row.id, Action.ADDED)
    taken_by_entries, taken_by_statements = _keep_own_words(tables, row) if is_stored else ([], [])
    entries = [each for each in item.entries if _is_free(each.row.source_span, taken_by_entries)]
    entries = [_with_entry_stored(op, tables, e) for e in entries]
    if item.is_first_reading and not row.is_entry:
        add_edges(tables, row, item.near, item.reading.names)
        note_speaker(tables, row)
        queue_extraction(op, tables, row)
    if is_stored and entries:
        settle(tables, [row.seq])  # Its links hold for its new entries too.
    said = [each for each in item.reading.statements if _is_free(each[0], taken_by_statements)]
    statements = _record_statements(tables, row, said)
    outdated = weigh(tables, statements, op.now) if op.config.writing.reconcile else []
    for each in (item._replace(row=row), *entries):
        find_doubts(tables, each.row.seq, each.near, op.now)
    _pass_on_pins(tables, [each.row for each in entries])
    outdated = [old for old in outdated if old.standing.successor == row.id and not old.is_entry]
    inherit(tables, row, outdated)
    replaced = tuple(old.id for old in outdated if old.standing.valid_to is not None)
    return Saved(row.id, Action.SUPERSEDED if replaced else Action.ADDED, replaced)


def index_passages(op: Operation, tables: Tables, row: Row, passages: Sequence[Passage]) -> None:
    op.parts.embedder.check(tables.scope.store, passages[0].vector)
    if tables.passages.are_stored(row.seq, passages):
        return
    tables.passages.delete([row.seq])
    if row.turn_number is not None:
        said = tables.passages.terms_between(row.turn_number - _RECENT_TURNS, row.turn_number - 1)
        passages = [each._replace(new_terms=len(set(each.terms) - said)) for each in passages]
    tables.passages.insert(row.seq, passages)


def inherit(tables: Tables, row: Row, replaced: Iterable[Row]) -> None:
    """What takes the place of a pinned or lasting fact is pinned or lasting too."""
    traces = [row.trace, *(old.trace for old in replaced if old.is_fact)]
    pinned, fades = max(each.pinned for each in traces), min(each.fades for each in traces)
    if (pinned, fades) != (row.trace.pinned, row.trace.fades):
        tables.memories.update(row, pinned=pinned, fades=fades)


def _with_entry_stored(op: Operation, tables: Tables, entry: Prepared) -> Prepared:
    row = tables.memories.insert(entry.row)
    index_passages(op, tables, row, entry.reading.passages)
    return entry._replace(row=row)


def _pass_on_pins(tables: Tables, entries: list[Row]) -> None:
    """An entry that ends or repeats a pinned one is pinned too."""
    replaced = tables.memories.succeeded_by(each.id for each in entries) if entries else []
    for entry in entries:
        if any(old.trace.pinned and old.standing.successor == entry.id for old in replaced):
            tables.memories.update(entry, pinned=1)


def _keep_own_words(tables: Tables, row: Row) -> tuple[list[Span], list[Span]]:
    """Drop the entries and statements that are on borrowed words. Gives the spans of the rest."""

    def is_borrowed(span: Span | None) -> bool:
        return span is not None and any(covers(each[:2], span) for each in row.findings.borrowed)

    statements = tables.statements.of([row.seq])
    if false := [each for each in statements if is_borrowed(each.span)]:
        tables.statements.delete(false)
        withdraw(tables, found_from(tables, [row.id]))
    entries = [each for each in tables.memories.derived_from([row.id]) if each.is_entry]
    untouched = [each for each in entries if not (each.edited or each.trace.pinned)]
    if wrong := [each for each in untouched if is_borrowed(each.source_span)]:
        remove(tables, wrong)
    return (
        [each.source_span for each in entries if each.source_span and each not in wrong],
        [each.span for each in statements if each not in false],
    )


def _is_free(span: Span | None, taken: list[Span]) -> bool:
    return span is not None and not any(span == each or overlap(span, each) for each in taken)


def _record_statements(
    tables: Tables, row: Row, said: list[tuple[Span, Statement]]
) -> list[StatementRow]:
    """All that was not understood is one empty statement, which keeps a fact from being folded."""
    kept = [each for each in said if not each[1].opaque]
    if kept and len(kept) < len(said) and row.is_fact:
        kept.append(((0, 0), Statement("")))
    return [record(tables, row, span, statement, row.valid_from) for span, statement in kept]
