"""The full pass over a scope: prune, fold duplicates, backfill. It works a page at a time."""

from collections.abc import Sequence

from fadewell.records import State, UpkeepReport
from fadewell.storage.database import Mode
from fadewell.storage.ledger import Book
from fadewell.storage.tables.memories import Row
from fadewell.text.statements import Statement
from fadewell.upkeep.abstracting import abstract
from fadewell.upkeep.pruning import prune, spent
from fadewell.workspace import Call
from fadewell.writing.analysis import condensed_columns, read
from fadewell.writing.reconcile import find_repeat
from fadewell.writing.reinforcing import absorb
from fadewell.writing.validity import supersede

_PAGE = 200
_DUPLICATE = "folded into a duplicate"


def consolidate(call: Call, report: UpkeepReport) -> None:
    """Each page commits with its cursor, so an interrupted pass resumes where it stopped."""
    with call.read() as book:
        cursor = book.scope.consolidate_cursor
    while cursor := _page(call, cursor, report):
        pass
    abstract(call, report)
    if not report.dry_run:
        call.parts.index.catch_up(call.name)


def _page(call: Call, cursor: int, report: UpkeepReport) -> int:
    """Returns the next cursor, or 0 at the end."""
    backfill = _condense_missing(call, cursor)
    with call.maintain(Mode.READ if report.dry_run else Mode.WRITE) as book:
        rows = book.memories.page(cursor, _PAGE)
        cursor = rows[-1].seq if len(rows) == _PAGE else 0
        unfilled = [row for row in rows if row.seq in backfill and row.condenser is None]
        folded = {row.seq for row in rows if _fold(book, row, dry_run=report.dry_run)}
        current = book.memories.with_seqs(row.seq for row in rows if row.seq not in folded)
        pruned = spent(call, book, current)
        if not report.dry_run:
            for row in unfilled:
                book.memories.update(row, **backfill[row.seq])
            prune(call, book, pruned)
            book.counters.set(consolidate_cursor=cursor)
    report.scanned += len(rows)
    report.backfilled += len(unfilled)
    report.folded += len(folded)
    report.pruned += len(pruned)
    return cursor


def _condense_missing(call: Call, cursor: int) -> dict[int, dict[str, str | None]]:
    if not call.config.fidelity.enabled:
        return {}
    with call.read() as book:
        rows = [row for row in book.memories.page(cursor, _PAGE) if row.condenser is None]
    readings = zip(rows, read(call, rows), strict=True)
    return {row.seq: condensed_columns(row.text, reading) for row, reading in readings}


def _fold(book: Book, row: Row, *, dry_run: bool) -> bool:
    """Fold a fact into an earlier one that says the same. It stays in that one's history."""
    if not row.is_fact or row.state == State.SUPERSEDED or row.successor is not None:
        return False
    kept = find_repeat(book, row, _statements(book, row))
    if kept is None or kept.seq > row.seq:
        return False
    if not dry_run:
        book.memories.update(
            absorb(book, kept, row),
            stability=max(kept.stability, row.stability),
            reinforced_at=max(kept.reinforced_at, row.reinforced_at),
            state=State.ACTIVE.value if State.ACTIVE in (kept.state, row.state) else kept.state,
        )
        supersede(book, row, kept.id, row.valid_from, _DUPLICATE)
    return True


def _statements(book: Book, row: Row) -> Sequence[Statement]:
    return [Statement.from_json(statement.body) for statement in book.statements.of([row.seq])]
