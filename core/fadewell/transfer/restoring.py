"""Importing an export. It is read twice: to check all of it, and then to store it in pages."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from datetime import date
from itertools import islice

from fadewell.errors import InvalidInputError
from fadewell.storage.database import Mode
from fadewell.storage.ledger import Book, ScopeName
from fadewell.storage.tables.archive import take_reserved
from fadewell.storage.tables.edges import Edge
from fadewell.storage.tables.memories import Row
from fadewell.storage.tables.threads import TurnRow
from fadewell.text.parser import Reading
from fadewell.text.statements import Statement
from fadewell.transfer.archive import MemoryRecord, ThreadRecord, UserRecord, read_records
from fadewell.transfer.decoding import Fault, TextFile
from fadewell.transfer.job import Job, keep_index_up
from fadewell.transfer.merging import Entry, Outline, Plan, plan_merge
from fadewell.transfer.rows import to_row, to_statement
from fadewell.workspace import Call
from fadewell.writing.analysis import Analysed, cut_passages
from fadewell.writing.commit import place
from fadewell.writing.reconcile import Claim, keys_of, reconcile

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
        call = job.call(ScopeName(job.user_id or user.user_id, job.namespace or user.namespace))
        _restore_scope(job, call, outline, islice(memories, len(outline.entries)))


def _restore_scope(job: Job, call: Call, outline: Outline, records: Iterable[MemoryRecord]) -> None:
    with call.read() as book:
        call.parts.check_embedder(book.scope.store)
    with _writing(call, outline) as book:
        _restore_counters(book, outline.user)
        plan = plan_merge(book, outline)
        merging = book.scope.passages > 0
    for page in _pages(records):
        new = [record for record in page if record.id not in plan.aliases]
        batch = _embedded(call, [to_row(record, plan.aliases) for record in new])
        added = 0
        with _writing(call, outline) as book:
            for record, item in zip(new, batch, strict=True):
                if row := _insert(call, book, plan, record, item):
                    claims = _insert_statements(book, plan, record, row)
                    added += row.origin is None
                    if merging and call.config.writing.reconcile:
                        reconcile(book, [c for c in claims if _meets_own(book, outline, c)])
        job.count(added, sum(record.origin is None for record in page) - added)
        keep_index_up(call)
    job.report.warnings += [
        f"{memory_id} has another text in the export. The store's own was kept."
        for memory_id in plan.differing
    ]


def _writing(call: Call, outline: Outline) -> AbstractContextManager[Book]:
    """An import is no sign that the user was active today."""
    return call.parts.ledger.open(call.name, Mode.WRITE, outline.user.pruned_at.timestamp())


def _restore_counters(book: Book, user: UserRecord) -> None:
    days = {(day - _FIRST_DAY).days for day in user.active_days}
    for day in sorted(days - set(book.counters.active_days())):
        book.counters.mark_active(day)
    book.counters.set(
        llm_calls=max(user.llm_calls, book.scope.llm_calls),
        llm_tokens=max(user.llm_tokens, book.scope.llm_tokens),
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


def _embedded(call: Call, rows: list[Row]) -> list[Analysed]:
    """Only passages are made anew. All that a parser once found is in the export."""
    passages = cut_passages(call, rows) if rows else []
    return [Analysed(row, own, Reading()) for row, own in zip(rows, passages, strict=True)]


def _insert(call: Call, book: Book, plan: Plan, record: MemoryRecord, item: Analysed) -> Row | None:
    """None if another import got there first."""
    slot = plan.slots.get(record.id)
    if book.memories.existing([record.id]) or (slot and not take_reserved(book.threads, slot)):
        return None
    item.row = item.row._replace(slot=slot)
    row = place(call, book, item)
    targets = [plan.aliases.get(link.to, link.to) for link in record.links]
    seqs = {other.id: other.seq for other in book.memories.with_ids(targets)}
    book.edges.insert(
        Edge(row.seq, seqs[target], link.kind, link.weight)
        for link, target in zip(record.links, targets, strict=True)
        if target in seqs
    )
    book.edges.mention(row.seq, record.mentions)
    return row


def _insert_statements(book: Book, plan: Plan, record: MemoryRecord, row: Row) -> list[Claim]:
    claims = []
    for stated in record.statements:
        stored = to_statement(stated, row.seq, plan.aliases)
        keys = keys_of(row, Statement.from_json(stored.body))
        claims.append(Claim(book.statements.insert(stored, row.voice, keys), row))
    return claims


def _meets_own(book: Book, outline: Outline, claim: Claim) -> bool:
    """Whether it still holds, on a topic of which the store knows more than the export.

    Among themselves, the export's statements have been weighed already.
    """
    if claim.stored.ended_at is not None:
        return False
    keys = keys_of(claim.row, claim.statement)
    rivals = book.statements.about(claim.row.voice, keys, claim.stored.stated_at)
    rows = book.memories.with_seqs({rival.memory for rival in rivals if rival.ended_at is None})
    return any(row.id not in outline.entries or outline.entries[row.id].outdated for row in rows)
