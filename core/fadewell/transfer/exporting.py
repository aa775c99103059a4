"""Writing an export."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from fadewell.calls import checks
from fadewell.errors import InvalidInputError, NotFoundError, StorageError
from fadewell.records import State
from fadewell.runtime.clock import DAY, from_seconds
from fadewell.storage.database import Mode
from fadewell.storage.ledger import Ledger, ScopeName, Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.reservations import is_reserved
from fadewell.storage.tables.threads import Unkept
from fadewell.storage.task_names import EXTRACT_TURN
from fadewell.transfer import archive
from fadewell.transfer.rows import to_record
from fadewell.upkeep.reindexing import Progress

_PAGE = 500


def export(
    ledger: Ledger,
    path: Path,
    user_id: str | None,
    namespace: str | None,
    progress: Progress | None,
) -> int:
    """Each scope is read as one snapshot, so that the store may be in use meanwhile."""
    scopes = _chosen(ledger, user_id, namespace)
    total = sum(_size(ledger, name) for name in scopes) if progress else 0
    records = memories = 0
    with _replacing(path) as file:
        file.write(archive.Header().to_line())
        for name in scopes:
            with ledger.open(name, Mode.READ) as tables:
                for record in _records(tables):
                    file.write(record.to_line())
                    records += 1
                    if isinstance(record, archive.MemoryRecord) and not record.is_entry:
                        memories += 1
                        if progress:
                            progress(memories, max(memories, total))
        file.write(archive.End(records=records).to_line())
    return memories


def _chosen(ledger: Ledger, user_id: str | None, namespace: str | None) -> list[ScopeName]:
    scopes = list(ledger.scopes().values())
    for field, wanted in (("user_id", user_id), ("namespace", namespace)):
        if wanted is not None:
            checks.name(wanted, field)
            if not (scopes := [name for name in scopes if getattr(name, field) == wanted]):
                raise NotFoundError(
                    f"There is nothing to export with the {field} {wanted!r}. Check its spelling."
                )
    return scopes


def _size(ledger: Ledger, name: ScopeName) -> int:
    with ledger.open(name, Mode.READ) as tables:
        return sum(tables.memories.count(state.value) for state in State)


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A private file that takes the path's place only once it is whole and on disk."""
    try:
        if (path := path.resolve()).exists() and not path.is_file():
            raise InvalidInputError(f"{path} is not a file. Name one, such as memory.jsonl.")
        if path.exists() and _is_database(path):
            raise InvalidInputError(f"{path} is a database, and would be lost. Name another file.")
        handle, draft = tempfile.mkstemp(".part", ".fadewell-", path.parent)
        try:
            with os.fdopen(handle, "wb") as file:
                yield file
                file.flush()
                os.fsync(handle)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(
            f"Cannot write {path}: {error.strerror}. Choose another place."
        ) from error


def _is_database(path: Path) -> bool:
    """By name, since opening and closing a live ledger would drop this process's locks on it."""
    return re.search(r"\.(?:db|sqlite3?)(?:-wal|-shm)?$", path.name) is not None


def _records(tables: Tables) -> Iterator[archive.Record]:
    scope = tables.scope
    yield archive.UserRecord(
        user_id=scope.user_id,
        namespace=scope.namespace,
        active_days=[from_seconds(day * DAY).date() for day in tables.counters.active_days()],
        pruned_at=from_seconds(scope.pruned_at),
        llm_calls=scope.llm_calls,
        llm_tokens=scope.llm_tokens,
    )
    for name in tables.threads.names():
        yield from _thread_records(tables, name)
    after = -1
    while receipts := tables.receipts.page(after, _PAGE):
        yield archive.ReceiptsRecord(
            receipts=[archive.Receipt(digest=each, memory=memory) for each, memory in receipts]
        )
        after = receipts[-1][0]
    after, waiting = 0, {job.subject for job in tables.jobs.of(EXTRACT_TURN)}
    while rows := tables.memories.page(after, _PAGE):
        for record in _memory_records(tables, rows):
            record.awaits_extraction = record.id in waiting or None
            yield record
        after = rows[-1].seq


def _thread_records(tables: Tables, name: int) -> Iterator[archive.ThreadRecord]:
    thread = tables.threads.find(name)
    for start in range(0, thread.length, _PAGE):
        places = [
            archive.Place(
                memory=turn.memory,
                source=turn.source,
                content=turn.content,
                unkept=Unkept(turn.unkept) if turn.unkept else None,
            )
            for turn in tables.threads.run(thread, start, _PAGE)
            if not is_reserved(turn)
        ]
        yield archive.ThreadRecord(name=name, turns=places)


def _memory_records(tables: Tables, rows: list[Row]) -> Iterator[archive.MemoryRecord]:
    seqs = [row.seq for row in rows]
    statements, links = defaultdict(list), defaultdict(list)
    for statement in tables.statements.of(seqs):
        statements[statement.memory].append(statement)
    for link in tables.links.onto(seqs):
        links[link.target].append(link)
    mentions, edges = defaultdict(list), defaultdict(list)
    for memory, name in sorted(tables.edges.mentions(seqs)):
        mentions[memory].append(name)
    leaving = sorted(tables.edges.around(seqs, 0))
    ids = {row.seq: row.id for row in tables.memories.with_seqs({edge.target for edge in leaving})}
    for source, target, kind, weight in leaving:
        edges[source].append(archive.EdgeRecord(to=ids[target], kind=kind, weight=weight))
    for seq, row in zip(seqs, rows, strict=True):
        yield to_record(row, statements[seq], links[seq], edges[seq], mentions[seq])
