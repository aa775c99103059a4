"""Reading stored memories: those that wait for it, and what an older reader read."""

from itertools import takewhile

from fadewell.calls.operation import Operation
from fadewell.privacy.replies import withhold_late_reply
from fadewell.privacy.requests import Request, asks_to_forget, honour
from fadewell.records import State
from fadewell.runtime.clock import DAY
from fadewell.storage.database import Mode
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.jobs import Job
from fadewell.storage.tables.links import MadeBy
from fadewell.storage.task_names import ANALYSE
from fadewell.writing.commit import commit
from fadewell.writing.merging import keeping_labels
from fadewell.writing.preparing import EXTRACTIVE, Prepared, prepare

BATCH = 32


def read_stored(op: Operation, jobs: list[Job]) -> None:
    """Bring memories up to the present reader. One that was searchable stays so all the while.

    A request to forget is acted on once all before it is read. Until then it counts as unread, so
    no crash or export can lose it.
    """
    ids, dealt_with = [job.subject for job in jobs], None
    while rows := _unread(op, ids):
        items = prepare(op, list(rows.values()))
        plain = up_to_request(items, but=dealt_with)
        # The texts are on disk already. If a power cut undoes this, it brings the jobs back too.
        with op.maintain(Mode.TOUCH) as tables:
            for item in plain:
                if row := _still_unchanged(tables, rows[item.row.id]):
                    commit(op, tables, _onto(tables, row, item))
        ids = [item.row.id for item in items[len(plain) :]]
        if dealt_with := next(iter(ids), None):
            _act_on(op, rows[dealt_with], items[len(plain)])


def read_queued(op: Operation) -> None:
    """Read the scope's queued texts now. Their jobs stay, and will find nothing left to do."""
    with op.read() as tables:
        jobs = tables.jobs.of(ANALYSE)
    for start in range(0, len(jobs), BATCH):
        read_stored(op, jobs[start : start + BATCH])


def up_to_request(items: list[Prepared], but: str | None = None) -> list[Prepared]:
    """Those before the first that asks to forget, or is the reply to withheld words."""

    def is_plain(item: Prepared) -> bool:
        return item.row.id == but or not (item.answers or asks_to_forget(item.reading.claims))

    return list(takewhile(is_plain, items))


def _unread(op: Operation, ids: list[str]) -> dict[str, Row]:
    if not ids:
        return {}
    with op.read() as tables:
        rows = sorted(tables.memories.with_ids(ids), key=lambda row: row.seq)
    version = op.parts.reader.version
    return {
        e.id: e for e in rows if e.findings.reader_version < version and e.state != State.WITHHELD
    }


def _act_on(op: Operation, row: Row, item: Prepared) -> None:
    """Do what a request to forget asks. One from an import or long ago never erases."""
    if item.answers:
        withhold_late_reply(op, row, item.answers)
        return
    is_live = item.is_first_reading and not row.via and op.now - row.at < DAY
    made_by = MadeBy.PERSON if is_live else MadeBy.READER
    done = honour(op, Request(row, item.reading.claims or (), made_by, op.now))
    with op.maintain(Mode.TOUCH) as tables:
        tables.prompts.note_outcome(row.seq, done.outcome.name)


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
