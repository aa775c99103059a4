"""Analysing memories that are stored already: queued turns, and what an older reader read."""

from fadewell.calls.operation import Operation
from fadewell.storage.columns import columns_of
from fadewell.storage.database import Mode
from fadewell.storage.ledger import Tables
from fadewell.storage.row import UNREAD, Row
from fadewell.storage.tables.jobs import Job
from fadewell.writing.analysis import EXTRACTIVE, Analysed, analyse
from fadewell.writing.commit import commit, index_passages, prepare
from fadewell.writing.renewing import renew

_FROM_READER = ("reader_version", "dates", "borrowed", "expires_at", "topic", "tells_change")
_CONDENSED = ("condenser", "summary", "essence")


def analyse_turns(op: Operation, jobs: list[Job]) -> None:
    """Finish the write of turns that were stored with `wait=False`."""
    with op.read() as tables:
        rows = [row for row in _subjects(tables, jobs) if row.findings.reader_version == UNREAD]
    batch = prepare(op, rows) if rows else []
    # The turns are on disk already. If a power cut undoes this, it brings the jobs back too.
    with op.maintain(Mode.TOUCH) as tables:
        for item in batch:
            if row := _still_unchanged(tables, item, UNREAD):
                item.row = _with_analysis(tables, row, item)
                commit(op, tables, item)


def reread(op: Operation, jobs: list[Job]) -> None:
    """Bring memories up to the present reader. Each stays searchable all the while."""
    with op.read() as tables:
        rows = [
            r
            for r in _subjects(tables, jobs)
            if r.findings.reader_version < op.parts.reader.version
        ]
        known = tables.passages.vectors_by_text(rows)
    batch = analyse(op, rows, known_vectors=known) if rows else []
    with op.maintain(Mode.TOUCH) as tables:
        for before, item in zip(rows, batch, strict=True):
            if row := _still_unchanged(tables, item, before.findings.reader_version):
                item.row = _with_analysis(tables, row, item)
                _renew_passages(op, tables, item)
                renew(op, tables, item, before.findings.reader_version)


def _subjects(tables: Tables, jobs: list[Job]) -> list[Row]:
    return sorted(tables.memories.with_ids(job.subject for job in jobs), key=lambda row: row.seq)


def _still_unchanged(tables: Tables, item: Analysed, reader_version: int) -> Row | None:
    """The row as it is now, unless it was forgotten, edited or analysed in the meantime.

    This is why a job has its effect once, and never brings back what is gone.
    """
    for row in tables.memories.with_seqs([item.row.seq]):
        if (row.id, row.findings.reader_version) == (item.row.id, reader_version):
            return row
    return None


def _with_analysis(tables: Tables, row: Row, item: Analysed) -> Row:
    """A summary that an LLM wrote, or failed to write, stays as it is."""
    recondensed = item.row.gist.condenser and row.gist.condenser in (None, EXTRACTIVE)
    names = _FROM_READER + (_CONDENSED if recondensed else ())
    return tables.memories.update(row, **{name: columns_of(item.row)[name] for name in names})


def _renew_passages(op: Operation, tables: Tables, item: Analysed) -> None:
    if not tables.passages.are_stored(item.row.seq, item.passages):
        tables.passages.delete([item.row.seq])
        index_passages(op, tables, item.row, item.passages)
