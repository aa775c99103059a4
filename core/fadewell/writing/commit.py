"""Putting one analysed memory into the ledger, and taking many through in pages."""

from collections.abc import Callable, Iterable, Sequence

from fadewell.calls.operation import Operation
from fadewell.errors import ModelError, StorageError
from fadewell.history.weighing import end_as_before, reconcile, record_statements
from fadewell.records import Action, Saved
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.passages import Passage
from fadewell.text.speakers import calling_words
from fadewell.writing.analysis import Analysed, analyse
from fadewell.writing.extracting import queue_extraction
from fadewell.writing.neighbours import find_similar, link

_PAGE_ROWS = 256
_PAGE_CHARS = 500_000
_RECENT_TURNS = 24


def prepare(op: Operation, rows: Sequence[Row]) -> list[Analysed]:
    batch = analyse(op, rows)
    find_similar(op, batch)
    return batch


def commit(op: Operation, tables: Tables, item: Analysed) -> Saved:
    """Store a memory and its profile entries, and end whatever they outdate."""
    for entry in item.entries:
        commit(op, tables, entry)
    row = place(op, tables, item)
    queue_extraction(op, tables, row)
    outdated = reconcile_statements(op, tables, row, item)
    replaced = tuple(
        old.id for old in outdated if not old.is_entry and old.standing.valid_to is not None
    )
    return Saved(row.id, Action.SUPERSEDED if replaced else Action.ADDED, replaced)


def place(op: Operation, tables: Tables, item: Analysed) -> Row:
    """Give a memory its passages and edges. Its row is inserted, unless it waited in the queue."""
    row = item.row if item.row.seq else tables.memories.insert(item.row)
    index_passages(op, tables, row, item.passages)
    if not row.is_entry:
        link(tables, row, item)
    if row.speaker.name:
        tables.threads.add_speaker(calling_words(row.speaker.name), row.speaker.id)
    return row


def index_passages(op: Operation, tables: Tables, row: Row, passages: list[Passage]) -> None:
    op.parts.check_embedder(tables.scope.store, passages[0].vector)
    if row.turn_number is not None:
        said = tables.passages.terms_between(row.turn_number - _RECENT_TURNS, row.turn_number - 1)
        passages = [
            passage._replace(new_terms=len(set(passage.terms) - said)) for passage in passages
        ]
    tables.passages.insert(row.seq, passages)


def reconcile_statements(op: Operation, tables: Tables, row: Row, item: Analysed) -> list[Row]:
    """Record what a memory states, and return the memories that this outdates."""
    if row.standing.successor:  # A queued turn that the caller has replaced meanwhile.
        return []
    claims = record_statements(tables, row, item.reading.statements)
    claims = end_as_before(tables, claims, item.ended)
    outdated = reconcile(tables, claims) if op.config.writing.reconcile else []
    inherit(tables, row, outdated)
    return outdated


def inherit(tables: Tables, row: Row, replaced: Iterable[Row]) -> None:
    """What takes the place of a pinned or lasting fact is pinned or lasting too."""
    facts = [row, *(old for old in replaced if old.is_fact)]
    pinned, fades = (
        max(fact.trace.pinned for fact in facts),
        min(fact.trace.fades for fact in facts),
    )
    if (pinned, fades) != (row.trace.pinned, row.trace.fades):
        tables.memories.update(row, pinned=pinned, fades=fades)


def in_pages(
    rows: dict[int, Row], saved: dict[int, Saved], store: Callable[[dict[int, Row]], None]
) -> None:
    """Call `store` on one page after another. It adds its results to `saved`.

    Each page is a transaction. If one fails, the error says what is stored.
    """
    page: dict[int, Row] = {}
    chars = 0
    total = len(saved) + len(rows)
    try:
        for left, (index, row) in enumerate(rows.items(), start=1 - len(rows)):
            page[index] = row
            chars += len(row.text)
            if not left or len(page) == _PAGE_ROWS or chars >= _PAGE_CHARS:
                store(page)
                page, chars = {}, 0
    except (ModelError, StorageError) as error:
        error.saved = in_order(saved)
        if total > 1:
            error.args = (f"{error} {len(saved)} of {total} are stored; see this error's `saved`.",)
        raise


def in_order(saved: dict[int, Saved]) -> list[Saved]:
    return [saved[index] for index in sorted(saved)]
