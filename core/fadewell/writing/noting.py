"""Storing facts and documents."""

from collections import Counter
from collections.abc import Sequence

from fadewell.errors import InvalidInputError
from fadewell.records import Action, Note, Saved, State
from fadewell.storage.ledger import Book
from fadewell.storage.tables.memories import Row
from fadewell.storage.tables.threads import TurnRow
from fadewell.text.digest import digest
from fadewell.workspace import Call
from fadewell.writing.analysis import Analysed
from fadewell.writing.commit import commit, in_order, in_pages, inherit, prepare
from fadewell.writing.drafts import draft_note
from fadewell.writing.reconcile import find_repeat
from fadewell.writing.reinforcing import absorb, reinforce
from fadewell.writing.removal import delete
from fadewell.writing.validity import REPLACED, reopen, supersede

_ALIKE = 0.7
_RECEIPTS = digest("", "receipts")  # A thread of digests alone, under a name no caller can give.


def remember(call: Call, note: Note, replaces: str | None) -> Saved:
    [item] = prepare(call, [draft_note(call, note)])
    with call.write() as book:
        old = None if replaces is None else _replaceable(book, replaces)
        if old is None or (old.is_fact and old.text == item.row.text and not old.successor):
            return _store_fact(call, book, item)
        return _replace(call, book, old, item)


def add_notes(call: Call, notes: Sequence[Note], *, once: bool) -> list[Saved]:
    rows = [draft_note(call, note) for note in notes]
    receipts = _receipts(notes, rows) if once else {}
    keys = Counter(row.source_id for row in rows)
    with call.read() as book:
        saved = {
            index: known
            for index, row in enumerate(rows)
            if (row.is_fact or keys[row.source_id] == 1)
            and (known := _known(book, row, receipts.get(index)))
        }

    def store(page: dict[int, Row]) -> None:
        batch = prepare(call, list(page.values()))
        with call.write() as book:
            results = [
                _store(call, book, item, receipts.get(index))
                for index, item in zip(page, batch, strict=True)
            ]
        saved.update(zip(page, results, strict=True))

    in_pages({i: row for i, row in enumerate(rows) if i not in saved}, saved, store)
    return in_order(saved)


def find_document(book: Book, key: str) -> Row | None:
    rows = book.memories.with_fingerprint(digest("key", key))
    return next((row for row in rows if row.is_document and row.source_id == key), None)


def _store(call: Call, book: Book, item: Analysed, receipt: int | None) -> Saved:
    if known := _known(book, item.row, receipt):
        return known
    if item.row.source_id is not None:
        return _store_document(call, book, item, find_document(book, item.row.source_id))
    saved = _store_fact(call, book, item)
    if receipt is not None:
        thread = book.threads.open(_RECEIPTS)
        book.threads.append(thread, TurnRow(thread.length, receipt, 0, saved.id))
    return saved


def _store_fact(call: Call, book: Book, item: Analysed) -> Saved:
    known = _repeated(call, book, item)
    return _say_again(call, book, known, item) if known else commit(call, book, item)


def _repeated(call: Call, book: Book, item: Analysed, but: Row | None = None) -> Row | None:
    statements = item.reading.statements if call.config.writing.reconcile else ()
    known = find_repeat(book, item.row, statements)
    return None if known == but else known


def _say_again(call: Call, book: Book, known: Row, item: Analysed) -> Saved:
    """A fact that is repeated after a look-alike was kept beside it becomes the newer again."""
    repeat = item.row
    alike = book.memories.with_ids(i for i, weight in item.similar.items() if weight >= _ALIKE)
    if any(other.is_fact and known.at < other.at < repeat.at for other in alike):
        known = book.memories.update(known, at=repeat.at, utc_offset=repeat.utc_offset)
    reinforce(book, absorb(book, known, repeat), call.fading(book))
    return Saved(known.id, Action.REINFORCED)


def _replace(call: Call, book: Book, old: Row, item: Analysed) -> Saved:
    """The caller's word beats the grammar and the dates: the old ends, and the new holds."""
    entries = [row for row in book.memories.derived_from([old.id]) if not row.successor]
    known = _repeated(call, book, item, but=old)
    for row in (old, *entries):
        supersede(book, row, (known or item.row).id, item.row.at, REPLACED)
    saved = _say_again(call, book, known, item) if known else commit(call, book, item)
    if (new := book.memories.get(saved.id)).successor == old.id:
        new = reopen(book, new)
    inherit(book, new, [old])
    return Saved(new.id, Action.SUPERSEDED, tuple(dict.fromkeys([old.id, *saved.replaced])))


def _store_document(call: Call, book: Book, item: Analysed, old: Row | None) -> Saved:
    if old is None:
        return commit(call, book, item)
    delete(book, [old])
    item.row = item.row._replace(id=old.id, created_at=old.created_at)
    return Saved(commit(call, book, item).id, Action.UPDATED)


def _known(book: Book, row: Row, receipt: int | None) -> Saved | None:
    """The result for a note that needs no storing."""
    if row.source_id is not None:
        old = find_document(book, row.source_id)
        undated = row.at == row.created_at
        same = old is not None and _content(old) == _content(row) and (undated or old.at == row.at)
        return Saved(old.id, Action.UNCHANGED) if old and same else None
    if receipt is None:
        return None
    stored = book.threads.with_sources(book.threads.find(_RECEIPTS), [receipt])
    return Saved(stored[receipt], Action.UNCHANGED) if stored else None


def _content(row: Row) -> tuple[object, ...]:
    return row.text, row.kind, row.priority, row.tags, row.metadata, row.pinned, row.fades


def _receipts(notes: Sequence[Note], rows: Sequence[Row]) -> dict[int, int]:
    """A digest for each note. It counts repeats, so that "2, then 5, then 2" keeps its end."""
    seen: Counter[int] = Counter()
    receipts = {}
    for index, (note, row) in enumerate(zip(notes, rows, strict=True)):
        content = digest(row.text, row.kind, row.metadata, str(row.at if note.at else ""))
        seen[content] += 1
        receipts[index] = digest(str(content), str(seen[content]))
    return receipts


def _replaceable(book: Book, memory_id: str) -> Row:
    row = book.memories.get(memory_id)
    if row.state == State.SUPERSEDED:
        raise InvalidInputError(f"{row.id} is already superseded. Replace {row.successor} instead.")
    return row
