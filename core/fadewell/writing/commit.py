"""Putting one analysed memory into the ledger, and taking many through in pages."""

from collections.abc import Callable, Iterable, Sequence

from fadewell.errors import ModelError, StorageError
from fadewell.records import Action, Saved
from fadewell.storage.ledger import Book
from fadewell.storage.tables.memories import Row
from fadewell.text.voices import calling_words
from fadewell.workspace import Call
from fadewell.writing.analysis import Analysed, analyse
from fadewell.writing.linking import find_similar, link
from fadewell.writing.reconcile import reconcile, record_statements

_PAGE_ROWS = 256
_PAGE_CHARS = 500_000
_RECENT_TURNS = 24


def prepare(call: Call, rows: Sequence[Row], *, with_profile: bool = True) -> list[Analysed]:
    batch = analyse(call, rows, with_profile=with_profile)
    find_similar(call, batch)
    return batch


def commit(call: Call, book: Book, item: Analysed) -> Saved:
    """Store a memory and its profile entries, and end whatever they outdate."""
    for entry in item.entries:
        commit(call, book, entry)
    row = place(call, book, item)
    claims = record_statements(book, row, item.reading.statements)
    outdated = reconcile(book, claims) if call.config.writing.reconcile else []
    inherit(book, row, outdated)
    replaced = tuple(old.id for old in outdated if old.origin is None and old.valid_to is not None)
    return Saved(row.id, Action.SUPERSEDED if replaced else Action.ADDED, replaced)


def place(call: Call, book: Book, item: Analysed) -> Row:
    """Insert a memory with its passages and edges."""
    call.parts.check_embedder(book.scope.store, item.passages[0].vector)
    row, passages = book.memories.insert(item.row), item.passages
    if row.slot is not None:
        said = book.passages.terms_between(row.slot - _RECENT_TURNS, row.slot - 1)
        passages = [passage._replace(news=len(set(passage.terms) - said)) for passage in passages]
    book.passages.insert(row.seq, passages)
    if row.origin is None:
        link(book, row, item)
    if row.speaker:
        book.threads.add_speaker(calling_words(row.speaker), row.voice)
    return row


def inherit(book: Book, row: Row, replaced: Iterable[Row]) -> None:
    """What takes the place of a pinned or lasting fact is pinned or lasting too."""
    facts = [row, *(old for old in replaced if old.is_fact)]
    pinned, fades = max(fact.pinned for fact in facts), min(fact.fades for fact in facts)
    if (pinned, fades) != (row.pinned, row.fades):
        book.memories.update(row, pinned=pinned, fades=fades)


def in_pages(
    rows: dict[int, Row], saved: dict[int, Saved], store: Callable[[dict[int, Row]], None]
) -> None:
    """Call `store` on one page after another. It adds its results to `saved`.

    Each page is a transaction. If one fails, the error says what is stored.
    """
    page: dict[int, Row] = {}
    chars = 0
    total = len(saved) + len(rows)
    try:
        for left, (index, row) in enumerate(rows.items(), start=1 - len(rows)):
            page[index] = row
            chars += len(row.text)
            if not left or len(page) == _PAGE_ROWS or chars >= _PAGE_CHARS:
                store(page)
                page, chars = {}, 0
    except (ModelError, StorageError) as error:
        error.saved = in_order(saved)
        if total > 1:
            error.args = (f"{error} {len(saved)} of {total} are stored; see this error's `saved`.",)
        raise


def in_order(saved: dict[int, Saved]) -> list[Saved]:
    return [saved[index] for index in sorted(saved)]
