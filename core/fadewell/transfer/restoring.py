"""Importing an export. It is read twice: to check all of it, and then to store it in pages."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from datetime import date
from itertools import islice

from fadewell.calls.operation import Operation
from fadewell.errors import InvalidInputError
from fadewell.history.changes import Stated, weigh
from fadewell.reading.grammar import Statement
from fadewell.reading.passages import read_passages
from fadewell.storage.database import Mode
from fadewell.storage.ledger import ScopeName, Tables
from fadewell.storage.row import UNREAD, Row
from fadewell.storage.tables.edges import Edge
from fadewell.storage.tables.reservations import take_reserved
from fadewell.storage.tables.threads import TurnRow
from fadewell.storage.task_names import ANALYSE, REVIEW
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
from fadewell.transfer.rows import to_row, to_statement
from fadewell.writing.commit import index_passages
from fadewell.writing.extraction.turns import queue_turn
from fadewell.writing.preparing import Prepared, embedding
from fadewell.writing.speakers import note_speaker

_PAGE_ROWS = 256
_PAGE_CHARS = 500_000
_FIRST_DAY = date(1970, 1, 1)


def outline_export(file: TextFile) -> list[Outline]:
    outlines: list[Outline] = []
    for line, record in read_records(file):
        if isinstance(record, UserRecord):
            outlines.append(Outline(record))
        elif not outlines:
            raise Fault(line, "this record comes before any user's.")
        elif isinstance(record, ThreadRecord):
            places = [TurnRow(0, turn.source, turn.content, turn.memory) for turn in record.turns]
            outlines[-1].threads[record.name] += places
        elif isinstance(record, ReceiptsRecord):
            outlines[-1].receipts |= {each.digest: each.memory for each in record.receipts}
        elif record.id in outlines[-1].entries:
            raise Fault(line, f"the id {record.id} is used twice.")
        else:
            outlines[-1].entries[record.id] = Entry.of(to_row(record, {}))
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
        op.parts.check_embedder(tables.scope.store)
    with _writing(op, outline) as tables:
        _restore_counters(tables, outline.user)
        plan = plan_merge(tables, outline)
        merging = tables.scope.passages > 0
    for page in _pages(records):
        new = [record for record in page if record.id not in plan.aliases]
        batch = _embedded(op, [to_row(record, plan.aliases) for record in new])
        added = 0
        with _writing(op, outline) as tables:
            for record, item in zip(new, batch, strict=True):
                if row := _insert(op, tables, plan, record, item):
                    claims = _insert_statements(tables, plan, record, row)
                    added += not row.is_entry
                    if merging and op.config.writing.reconcile:
                        weigh(
                            tables,
                            [c.stored for c in claims if _meets_own(tables, outline, c)],
                            op.now,
                        )
        job.count(added, sum(not record.is_entry for record in page) - added)
    with op.maintain() as tables:
        if tables.memories.count_read_before(op.parts.reader.version):
            tables.jobs.add(REVIEW)
    job.report.warnings += [
        f"{memory_id} has another text in the export. The store's own was kept."
        for memory_id in plan.differing
    ]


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


def _pages(records: Iterable[MemoryRecord]) -> Iterator[list[MemoryRecord]]:
    page: list[MemoryRecord] = []
    chars = 0
    for record in records:
        page.append(record)
        chars += len(record.text)
        if len(page) == _PAGE_ROWS or chars >= _PAGE_CHARS:
            yield page
            page, chars = [], 0
    if page:
        yield page


def _embedded(op: Operation, rows: list[Row]) -> list[Prepared]:
    """Only passages are made anew. All that a parser once found is in the export."""
    return list(map(Prepared, rows, read_passages(rows, embedding(op, {})))) if rows else []


def _insert(
    op: Operation, tables: Tables, plan: Plan, record: MemoryRecord, item: Prepared
) -> Row | None:
    """None if another import got there first."""
    turn_number = plan.turn_numbers.get(record.id)
    if tables.memories.existing([record.id]) or (
        turn_number and not take_reserved(tables.threads, turn_number)
    ):
        return None
    row = item.row._replace(turn_number=turn_number)
    if record.awaits_extraction:
        queue_turn(tables, record.id, op.config.llm)
    if record.reader_version == UNREAD:  # It was exported while it waited in the queue.
        tables.jobs.add(ANALYSE, record.id)
        return tables.memories.insert(row)
    index_passages(op, tables, row := tables.memories.insert(row), item.reading.passages)
    note_speaker(tables, row)
    targets = [plan.aliases.get(link.to, link.to) for link in record.links]
    seqs = {other.id: other.seq for other in tables.memories.with_ids(targets)}
    tables.edges.insert(
        Edge(row.seq, seqs[target], link.kind, link.weight)
        for link, target in zip(record.links, targets, strict=True)
        if target in seqs
    )
    tables.edges.mention(row.seq, record.mentions)
    return row


def _insert_statements(tables: Tables, plan: Plan, record: MemoryRecord, row: Row) -> list[Stated]:
    claims = []
    for stated in record.statements:
        stored = to_statement(stated, row.seq, plan.aliases)
        keys = Statement.from_json(stored.body).keys
        claims.append(Stated(tables.statements.insert(stored, row.speaker.id, keys), row))
    return claims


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
