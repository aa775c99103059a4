"""Importing an export. It is read twice: to check all of it, and then to store it in pages."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from datetime import date
from itertools import islice

from fadewell.calls.operation import Operation
from fadewell.errors import InvalidInputError
from fadewell.history.changes import Stated, weigh
from fadewell.history.standing import settle
from fadewell.reading.grammar import Statement
from fadewell.reading.passages import read_passages
from fadewell.records import State
from fadewell.storage.database import Mode
from fadewell.storage.ledger import ScopeName, Tables
from fadewell.storage.row import UNREAD, Row
from fadewell.storage.tables.edges import Edge
from fadewell.storage.tables.passages import Passage
from fadewell.storage.tables.reservations import take_reserved
from fadewell.storage.tables.threads import TurnRow
from fadewell.storage.task_names import ANALYSE, REVIEW
from fadewell.text.speakers import calling_words
from fadewell.transfer.archive import (
    MemoryRecord,
    ReceiptsRecord,
    ThreadRecord,
    UserRecord,
    read_records,
)
from fadewell.transfer.decoding import Fault, TextFile
from fadewell.transfer.job import Job
from fadewell.transfer.merging import Entry, Outline, Plan, plan_merge
from fadewell.transfer.rows import to_links, to_row, to_statement
from fadewell.writing.commit import index_passages
from fadewell.writing.extraction.turns import queue_turn
from fadewell.writing.paging import pages
from fadewell.writing.preparing import embedding
from fadewell.writing.speakers import note_speaker

_FIRST_DAY = date(1970, 1, 1)


def outline_export(file: TextFile) -> list[Outline]:
    outlines: list[Outline] = []
    for line, record in read_records(file):
        if isinstance(record, UserRecord):
            outlines.append(Outline(record))
        elif not outlines:
            raise Fault(line, "this record comes before any user's.")
        elif isinstance(record, ThreadRecord):
            places = [TurnRow(0, e.source, e.content, e.memory, e.unkept) for e in record.turns]
            outlines[-1].threads[record.name] += places
        elif isinstance(record, ReceiptsRecord):
            outlines[-1].receipts |= {each.digest: each.memory for each in record.receipts}
        elif record.id in outlines[-1].entries:
            raise Fault(line, f"the id {record.id} is used twice.")
        else:
            outlines[-1].entries[record.id] = Entry.of(to_row(record, {}, None))
    return outlines


def check_destination(outlines: list[Outline], user_id: str | None, namespace: str | None) -> None:
    """Pouring several people's memories into one user would leak them."""
    for field, given in (("user_id", user_id), ("namespace", namespace)):
        held = {getattr(outline.user, field) for outline in outlines}
        if given is not None and len(held) > 1:
            what = field.removesuffix("_id")
            raise InvalidInputError(
                f"this export holds {len(held)} {what}s, which would be mixed up in {given!r}. "
                f"Import it without naming a {what}, or export only the one that you want."
            )


def restore(job: Job, file: TextFile, outlines: list[Outline]) -> None:
    job.total = sum(entry.counts for outline in outlines for entry in outline.entries.values())
    memories = (record for _, record in read_records(file) if isinstance(record, MemoryRecord))
    for outline in outlines:
        user = outline.user
        op = job.operation(ScopeName(job.user_id or user.user_id, job.namespace or user.namespace))
        _restore_scope(job, op, outline, islice(memories, len(outline.entries)))


def _restore_scope(
    job: Job, op: Operation, outline: Outline, records: Iterable[MemoryRecord]
) -> None:
    with op.read() as tables:
        op.parts.embedder.check(tables.scope.store)
    with _writing(op, outline) as tables:
        _restore_counters(tables, outline.user)
        plan = plan_merge(tables, outline)
    for page in pages(records, lambda record: record.text):
        new = [record for record in page if record.id not in plan.aliases]
        rows = [to_row(each, plan.aliases, plan.turn_numbers.get(each.id)) for each in new]
        passages = _embedded(op, rows)
        added = 0
        with _writing(op, outline) as tables:
            for record, row in zip(new, rows, strict=True):
                if _take_place(tables, row):
                    stated = _insert(op, tables, plan, record, row, passages.get(row.id))
                    added += not row.is_entry
                    if plan.is_merge and op.config.writing.reconcile:
                        meeting = [s.stored for s in stated if _meets_own(tables, outline, s)]
                        weigh(tables, meeting, op.now)
        job.count(added, sum(not record.is_entry for record in page) - added)
    with op.maintain() as tables:
        if tables.memories.count_read_before(op.parts.reader.version):
            tables.jobs.add(REVIEW)
    job.report.warnings += [
        f"{memory_id} has another text in the export. The store's own was kept."
        for memory_id in plan.differing
    ]
    if plan.deleted:
        job.report.warnings.append(
            f"{len(plan.deleted)} note(s) of {op.name.user_id} were deleted from this store, and "
            "stay so. To read them, import the export into another store."
        )


def _writing(op: Operation, outline: Outline) -> AbstractContextManager[Tables]:
    """An import is no sign that the user was active today."""
    return op.parts.ledger.open(op.name, Mode.WRITE, outline.user.pruned_at.timestamp())


def _restore_counters(tables: Tables, user: UserRecord) -> None:
    days = {(day - _FIRST_DAY).days for day in user.active_days}
    for day in sorted(days - set(tables.counters.active_days())):
        tables.counters.mark_active(day)
    tables.counters.set(
        llm_calls=max(user.llm_calls, tables.scope.llm_calls),
        llm_tokens=max(user.llm_tokens, tables.scope.llm_tokens),
    )


def _embedded(op: Operation, rows: list[Row]) -> dict[str, Sequence[Passage]]:
    """The passages of each row that had any. All that a parser once found is in the export."""
    rows = [r for r in rows if r.findings.reader_version != UNREAD and r.state != State.WITHHELD]
    readings = read_passages(rows, embedding(op, {})) if rows else []
    return {row.id: reading.passages for row, reading in zip(rows, readings, strict=True)}


def _take_place(tables: Tables, row: Row) -> bool:
    """False if another import got there first."""
    if tables.memories.existing([row.id]):
        return False
    return not row.turn_number or take_reserved(tables.threads, row.turn_number)


def _insert(
    op: Operation,
    tables: Tables,
    plan: Plan,
    record: MemoryRecord,
    row: Row,
    passages: Sequence[Passage] | None,
) -> list[Stated]:
    """Store a memory with all that hangs on it. Returns its statements."""
    row = tables.memories.insert(row)
    tables.links.insert(to_links(record, row.seq, plan.aliases))
    if row.is_entry or record.links:  # An entry stands as its source does, whichever comes first.
        settle(tables, [row.seq])
    if passages:
        index_passages(op, tables, row, passages)
    elif row.state != State.WITHHELD:  # It was exported while it waited in the queue.
        tables.jobs.add(ANALYSE, row.id)
    if record.awaits_extraction:
        queue_turn(tables, row.id, op.config.llm)
    if plan.is_merge:
        note_speaker(tables, row)
    elif row.speaker.name:  # The export says who the user is.
        tables.threads.add_speaker(calling_words(row.speaker.name), row.speaker.id)
    _insert_edges(tables, plan, record, row)
    statements = (to_statement(each, row.seq) for each in record.statements)
    return [
        Stated(
            tables.statements.insert(each, row.speaker.id, Statement.from_json(each.body).keys), row
        )
        for each in statements
    ]


def _insert_edges(tables: Tables, plan: Plan, record: MemoryRecord, row: Row) -> None:
    targets = [plan.aliases.get(edge.to, edge.to) for edge in record.edges]
    seqs = {other.id: other.seq for other in tables.memories.with_ids(targets)}
    tables.edges.insert(
        Edge(row.seq, seqs[target], edge.kind, edge.weight)
        for edge, target in zip(record.edges, targets, strict=True)
        if target in seqs
    )
    tables.edges.mention(row.seq, record.mentions)


def _meets_own(tables: Tables, outline: Outline, claim: Stated) -> bool:
    """Whether it still holds, on a topic of which the store knows more than the export.

    Among themselves, the export's statements have been weighed already.
    """
    if claim.ended_at is not None:
        return False
    keys = claim.statement.keys
    rivals = tables.statements.about(claim.row.speaker.id, keys, claim.stored.stated_at)
    rows = tables.memories.with_seqs({rival.memory for rival in rivals})
    return any(row.id not in outline.entries or outline.entries[row.id].outdated for row in rows)
