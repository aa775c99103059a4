"""Reading stored memories: those that wait for it, and what an older reader read."""

from fadewell.calls.operation import Operation
from fadewell.records import State
from fadewell.storage.database import Mode
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.jobs import Job
from fadewell.writing.commit import commit
from fadewell.writing.merging import keeping_labels
from fadewell.writing.preparing import EXTRACTIVE, Prepared, prepare


def read_stored(op: Operation, jobs: list[Job]) -> None:
    """Bring memories up to the present reader. One that was searchable stays so all the while."""
    with op.read() as tables:
        rows = sorted(tables.memories.with_ids(job.subject for job in jobs), key=lambda r: r.seq)
    rows = [row for row in rows if row.findings.reader_version < op.parts.reader.version]
    items = prepare(op, [row for row in rows if row.state != State.WITHHELD])
    before = {row.seq: row for row in rows}
    # The texts are on disk already. If a power cut undoes this, it brings the jobs back too.
    with op.maintain(Mode.TOUCH) as tables:
        for item in items:
            if row := _still_unchanged(tables, before[item.row.seq]):
                commit(op, tables, _onto(tables, row, item))


def _still_unchanged(tables: Tables, read: Row) -> Row | None:
    """The row as it is now, unless it was forgotten, edited or read in the meantime.

    This is why a job has its effect once, and never brings back what is gone.
    """
    for row in tables.memories.with_seqs([read.seq]):
        is_same = (row.id, row.text) == (read.id, read.text)
        if is_same and row.findings.reader_version == read.findings.reader_version:
            return row
    return None


def _onto(tables: Tables, row: Row, item: Prepared) -> Prepared:
    """Put a reading on the row as it is now."""
    columns = item.row.findings._asdict()
    if row.is_entry:  # Its source's reading decides on its labels.
        columns = keeping_labels(row, item.row.findings)._asdict()
        columns["fades"] = row.trace.fades if row.findings.topic else item.row.trace.fades
    elif row.expires_at is None:
        columns["expires_at"] = item.row.expires_at
    if row.gist.condenser in (None, EXTRACTIVE):  # What an LLM wrote, or failed to write, stays.
        columns |= item.row.gist._asdict()
    # Which of an extracted fact's claims join the profile was settled when it was stored.
    if row.is_extracted and not item.is_first_reading:
        item = item._replace(reading=item.reading._replace(claims=None), entries=())
    return item._replace(row=tables.memories.update(row, **columns))
