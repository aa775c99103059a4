"""Putting one prepared memory into the ledger."""

from collections.abc import Iterable, Sequence

from fadewell.calls.operation import Operation
from fadewell.history import bearings
from fadewell.history.changes import record, weigh
from fadewell.history.numbers import find_other_numbers
from fadewell.history.order import is_planned
from fadewell.history.standing import settle
from fadewell.history.withholding import check_question
from fadewell.reading.grammar import Statement
from fadewell.records import Action, Saved, State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.passages import Passage
from fadewell.storage.tables.statements import StatementRow
from fadewell.writing.extraction.turns import queue_extraction
from fadewell.writing.merging import only_new
from fadewell.writing.neighbours import add_edges
from fadewell.writing.preparing import Prepared
from fadewell.writing.speakers import note_speaker

_RECENT_TURNS = 24


def commit(op: Operation, tables: Tables, item: Prepared) -> Saved:
    """Store a memory with its entries and statements, and link it to what it changes.

    For a row that is stored already, it adds only what the reading has newly found.
    """
    if is_stored := bool(item.row.seq):
        item = only_new(tables, item)
    item = _store(op, tables, item)
    row, entries = item.row, [_store(op, tables, each) for each in item.entries]
    if row.state == State.SUPERSEDED:
        return Saved(row.id, Action.ADDED)
    if item.is_first_reading and not row.is_entry:
        add_edges(tables, row, item.near, item.reading.names)
        note_speaker(tables, row)
        queue_extraction(op, tables, row)
    if is_stored and entries:
        settle(tables, [row.seq])  # Its links hold for its new entries too.
    statements = _record_statements(tables, item)
    changed = weigh(tables, statements, op.now) if op.config.writing.reconcile else []
    new = [row] if row.is_entry and item.is_first_reading else [each.row for each in entries]
    may_end = op.config.writing.reconcile and not is_planned(row, op.now)
    changed += bearings.store(tables, item.links, new, may_end=may_end)
    if row.standing.valid_to is None:
        find_other_numbers(tables, row, item.near, op.now)
    changed = list({each.id: each for each in changed}.values())
    if row.is_turn and row.findings.question:  # Its reply may have gone while it was being read.
        check_question(tables, row)
    ended = [old for old in changed if old.standing.successor == row.id and not old.is_entry]
    inherit(tables, row, ended)
    _pass_on_pins(tables, [each.row for each in entries])
    replaced = tuple(old.id for old in ended if old.standing.valid_to is not None)
    return Saved(row.id, Action.SUPERSEDED if replaced else Action.ADDED, replaced)


def index_passages(op: Operation, tables: Tables, row: Row, passages: Sequence[Passage]) -> None:
    op.parts.embedder.check(tables.scope.store, passages[0].vector)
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


def _store(op: Operation, tables: Tables, item: Prepared) -> Prepared:
    row = item.row if item.row.seq else tables.memories.insert(item.row)
    if item.reading.passages:
        index_passages(op, tables, row, item.reading.passages)
    return item._replace(row=row)


def _record_statements(tables: Tables, item: Prepared) -> list[StatementRow]:
    """One empty statement stands for what was not understood, so the fact is no duplicate."""
    row, said = item.row, item.reading.statements
    kept = [(span, statement) for span, statement in said if not statement.opaque]
    if kept and len(kept) < len(said) and row.is_fact:
        kept.append(((0, 0), Statement("")))
    return [record(tables, row, span, statement, row.valid_from) for span, statement in kept]


def _pass_on_pins(tables: Tables, entries: list[Row]) -> None:
    """An entry that ends or repeats a pinned one is pinned too."""
    replaced = tables.memories.succeeded_by(each.id for each in entries)
    for entry in entries:
        if any(old.trace.pinned and old.standing.successor == entry.id for old in replaced):
            tables.memories.update(entry, pinned=1)
