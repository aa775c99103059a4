"""The full pass over a scope: prune, fold duplicates, backfill. It works a page at a time."""

from collections.abc import Sequence
from typing import Any

from fadewell.calls.operation import Operation
from fadewell.history.links import SAID_AGAIN, link, link_from, unlink
from fadewell.history.repeats import find_repeat
from fadewell.privacy.retention import erase_due
from fadewell.reading.grammar import Statement
from fadewell.records import State, UpkeepReport
from fadewell.storage.database import Mode
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect, MadeBy
from fadewell.upkeep.abstracting import abstract
from fadewell.upkeep.pruning import prune, spent
from fadewell.writing.preparing import prepare
from fadewell.writing.reinforcing import absorb

_PAGE = 200
_DUPLICATE = "folded into a duplicate"


def consolidate(op: Operation, report: UpkeepReport) -> None:
    """Each page commits with its cursor, so an interrupted pass resumes where it stopped."""
    with op.maintain(Mode.READ if report.dry_run else Mode.WRITE) as tables:
        cursor = tables.scope.consolidate_cursor
        if not report.dry_run:
            erase_due(op, tables)
    while cursor := _page(op, cursor, report):
        pass
    abstract(op, report)
    if not report.dry_run:
        op.parts.index.catch_up(op.name)


def _page(op: Operation, cursor: int, report: UpkeepReport) -> int:
    """Returns the next cursor, or 0 at the end."""
    backfill = _condense_missing(op, cursor)
    with op.maintain(Mode.READ if report.dry_run else Mode.WRITE) as tables:
        rows = tables.memories.page(cursor, _PAGE)
        cursor = rows[-1].seq if len(rows) == _PAGE else 0
        unfilled = [row for row in rows if row.seq in backfill and row.gist.condenser is None]
        folded = {row.seq for row in rows if _fold(tables, row, dry_run=report.dry_run)}
        current = tables.memories.with_seqs(row.seq for row in rows if row.seq not in folded)
        pruned = spent(op, tables, current)
        if not report.dry_run:
            for row in unfilled:
                tables.memories.update(row, **backfill[row.seq])
            prune(op, tables, pruned)
            tables.counters.set(consolidate_cursor=cursor)
    report.scanned += len(rows)
    report.backfilled += len(unfilled)
    report.folded += len(folded)
    report.pruned += len(pruned)
    return cursor


def _condense_missing(op: Operation, cursor: int) -> dict[int, dict[str, Any]]:
    if not op.config.fidelity.enabled:
        return {}
    with op.read() as tables:
        rows = [row for row in tables.memories.page(cursor, _PAGE) if row.gist.condenser is None]
    items = prepare(op, [row for row in rows if row.state != State.WITHHELD])
    return {item.row.seq: item.row.gist._asdict() for item in items}


def _fold(tables: Tables, row: Row, *, dry_run: bool) -> bool:
    """Fold a fact into an earlier one that says the same. It stays in that one's history."""
    if not row.is_fact or not row.standing.holds or row.standing.withheld:
        return False
    kept = find_repeat(tables, row, _statements(tables, row))
    if kept is None or kept.seq > row.seq:
        return False
    if not dry_run:
        tables.memories.update(
            absorb(tables, kept, row),
            stability=max(kept.trace.stability, row.trace.stability),
            reinforced_at=max(kept.trace.reinforced_at, row.trace.reinforced_at),
            state=State.ACTIVE.value if State.ACTIVE in (kept.state, row.state) else kept.state,
        )
        # Its entries go with it, so those that they said again must hold.
        unlink(tables, [e for e in tables.links.made_from([row.id]) if e.reason == SAID_AGAIN])
        repeat = link_from(kept, Effect.REPEATS, MadeBy.GRAMMAR, _DUPLICATE, row.valid_from)
        link(tables, [(repeat, row, row.span)])
    return True


def _statements(tables: Tables, row: Row) -> Sequence[Statement]:
    return [Statement.from_json(statement.body) for statement in tables.statements.of([row.seq])]
