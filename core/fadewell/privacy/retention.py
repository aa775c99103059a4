"""Erasing what is due: words whose grace is over, and all that is older than `keep_days`."""

from fadewell.calls.operation import Operation
from fadewell.history.links import FORGOTTEN, ON_REQUEST
from fadewell.history.removal import delete
from fadewell.history.withholding import drop_questions, erase_withheld, withhold, withholding
from fadewell.runtime.clock import DAY
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import LinkRow, MadeBy
from fadewell.storage.task_names import ERASE_DUE
from fadewell.text.spans import has_words, joined

_PAGE = 500
_SOONEST = 60  # Seconds. The reply to a request is yet to be compared with its words.


def erase_due(op: Operation, tables: Tables) -> None:
    """Erase what is due, and queue a job for when more will be."""
    settings = op.config.privacy
    erase_withheld(tables, [link for link, at in erasure_times(op, tables).items() if at <= op.now])
    after = 0
    while settings.keep_days and (
        rows := tables.memories.older_than(op.now - settings.keep_days * DAY, after, _PAGE)
    ):
        _erase_old(tables, rows, op.now)
        after = rows[-1].seq
    plan_erasure(op, tables)


def plan_erasure(op: Operation, tables: Tables) -> None:
    settings = op.config.privacy
    waits = [at - op.now for at in erasure_times(op, tables).values()]
    waits += [DAY] if settings.keep_days and tables.scope.passages else []
    if waits:
        delay = max(_SOONEST, min(*waits, DAY))
        tables.jobs.add_for_store(ERASE_DUE, str(tables.scope.seq), delay=delay)


def erasure_times(op: Operation, tables: Tables) -> dict[LinkRow, float]:
    """When withheld words go. Never what was withheld on a guess, or on a model's word."""
    grace, links = op.config.privacy.grace_days * DAY, tables.links.withholding(ON_REQUEST)
    return {link: link.at + grace for link in links if link.made_by == MadeBy.PERSON}


def _erase_old(tables: Tables, rows: list[Row], now: float) -> None:
    """Only a pinned entry's words stay in its source. What the rows had ended stays ended."""
    derived = tables.memories.derived_from(row.id for row in rows)
    facts = tables.memories.derived_from(row.id for row in derived if not row.is_entry)
    pins = [row for row in (*derived, *facts) if row.trace.pinned]
    needed = {pin.derived_from for pin in pins}
    needed |= {row.derived_from for row in derived if row.id in needed}
    doomed = [e for e in (*rows, *derived, *facts) if e.id not in needed and not e.trace.pinned]
    delete(tables, doomed)
    drop_questions(tables, doomed)
    for row in (each for each in rows if each.id in needed):
        kept = [e.source_span for e in derived if e.derived_from == row.id and e not in doomed]
        spans = joined(filter(None, kept), [row.span])
        edges = [0, *(edge for span in spans for edge in span), len(row.text)]
        gaps = [
            gap
            for gap in zip(edges[::2], edges[1::2], strict=True)
            if has_words(row.full_text[slice(*gap)])
        ]
        withhold(tables, row.seq, gaps, withholding(FORGOTTEN, now), erase=True)
