"""Storing facts and documents."""

import json
from collections import Counter
from collections.abc import Sequence

from fadewell.calls.operation import Operation
from fadewell.errors import InvalidInputError
from fadewell.history.links import REPLACED, link
from fadewell.history.removal import delete
from fadewell.history.repeats import find_repeat
from fadewell.privacy.screening import screened
from fadewell.reading.model.inputs import Lead
from fadewell.records import Action, Note, Saved, State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect, LinkRow, MadeBy
from fadewell.text.digest import digest
from fadewell.text.wording import wording
from fadewell.writing.commit import commit, inherit
from fadewell.writing.drafts import draft_note
from fadewell.writing.paging import in_order, in_pages
from fadewell.writing.preparing import Prepared, prepare
from fadewell.writing.reinforcing import absorb, reinforce

_ALIKE = 0.7
_NOT_KEPT = Saved("", Action.NOT_KEPT)


def remember(op: Operation, note: Note, replaces: str | None) -> Saved:
    if (row := _screened(op, draft_note(op, note))) is None:
        return _NOT_KEPT
    [item] = prepare(op, [row])
    with op.write() as tables:
        old = None if replaces is None else _replaceable(tables, replaces)
        if old is None or (old.is_fact and old.text == item.row.text and old.standing.holds):
            return _store_fact(op, tables, item)
        return _replace(op, tables, old, item)


def add_notes(op: Operation, notes: Sequence[Note], *, once: bool) -> list[Saved]:
    rows = [draft_note(op, note) for note in notes]
    receipts = _receipts(notes, rows) if once else {}
    keys = Counter(row.source_id for row in rows)
    with op.read() as tables:
        saved = {
            index: known
            for index, row in enumerate(rows)
            if (row.is_fact or keys[row.source_id] == 1)
            and (known := _known(tables, row, receipts.get(index)))
        }

    def store(page: dict[int, Row]) -> None:
        kept = {index: each for index, row in page.items() if (each := _screened(op, row))}
        batch = prepare(op, list(kept.values()))
        with op.write() as tables:
            results = [
                _store(op, tables, item, receipts.get(index))
                for index, item in zip(kept, batch, strict=True)
            ]
        saved.update(dict.fromkeys(page, _NOT_KEPT) | dict(zip(kept, results, strict=True)))

    in_pages({i: row for i, row in enumerate(rows) if i not in saved}, saved, store)
    return in_order(saved)


def find_stored_once(op: Operation, notes: Sequence[Note]) -> list[str | None]:
    """For each note, the id under which `add_notes(once=True)` stored it, if it did."""
    receipts = _receipts(notes, [draft_note(op, note) for note in notes])
    with op.read() as tables:
        return [tables.receipts.find(receipt) for receipt in receipts.values()]


def find_document(tables: Tables, key: str) -> Row | None:
    rows = tables.memories.with_fingerprint(digest("key", key))
    return next((row for row in rows if row.is_document and row.source_id == key), None)


def _screened(op: Operation, note: Row) -> Row | None:
    kept = screened(op, note, Lead())
    return kept._replace(fingerprint=wording(kept.text)) if kept and kept.is_fact else kept


def _store(op: Operation, tables: Tables, item: Prepared, receipt: int | None) -> Saved:
    if known := _known(tables, item.row, receipt):
        return known
    if item.row.is_document:
        return _store_document(op, tables, item, find_document(tables, item.row.source_id or ""))
    saved = _store_fact(op, tables, item)
    if receipt is not None:
        tables.receipts.add(receipt, saved.id)
    return saved


def _store_fact(op: Operation, tables: Tables, item: Prepared) -> Saved:
    known = _repeated(op, tables, item)
    return _say_again(op, tables, known, item) if known else commit(op, tables, item)


def _repeated(op: Operation, tables: Tables, item: Prepared, but: Row | None = None) -> Row | None:
    statements = (
        [each for _, each in item.reading.statements] if op.config.writing.reconcile else ()
    )
    known = find_repeat(tables, item.row, statements)
    return None if but and known and known.id == but.memory_id else known


def _say_again(op: Operation, tables: Tables, known: Row, item: Prepared) -> Saved:
    """Reinforce a repeated fact. If a similar one came in between, it takes the new date too."""
    repeat = item.row
    alike = tables.memories.with_ids(n.passage.id for n in item.near if n.similarity >= _ALIKE)
    if any(other.is_fact and known.at < other.at < repeat.at for other in alike):
        for row in (*tables.memories.derived_from([known.id]), known):
            known = tables.memories.update(row, at=repeat.at, utc_offset=repeat.utc_offset)
    reinforce(tables, absorb(tables, known, repeat), op.fading(tables))
    return Saved(known.id, Action.REINFORCED)


def _replace(op: Operation, tables: Tables, old: Row, item: Prepared) -> Saved:
    """The caller's word beats the grammar and the dates: the old ends, and the new holds."""
    known = _repeated(op, tables, item, but=old)
    ending = LinkRow(Effect.ENDS, MadeBy.PERSON, REPLACED, item.row.at, (known or item.row).id)
    link(tables, [(ending, old, old.span)])
    saved = _say_again(op, tables, known, item) if known else commit(op, tables, item)
    inherit(tables, new := tables.memories.get(saved.id), [old])
    return Saved(new.id, Action.SUPERSEDED, tuple(dict.fromkeys([old.id, *saved.replaced])))


def _store_document(op: Operation, tables: Tables, item: Prepared, old: Row | None) -> Saved:
    if old is None:
        return commit(op, tables, item)
    delete(tables, [old])
    item = item._replace(row=item.row._replace(id=old.id, created_at=old.created_at))
    return Saved(commit(op, tables, item).id, Action.UPDATED)


def _known(tables: Tables, row: Row, receipt: int | None) -> Saved | None:
    """The result for a note that needs no storing."""
    if row.source_id is not None:
        old = find_document(tables, row.source_id)
        undated = row.at == row.created_at
        same = old is not None and _content(old) == _content(row) and (undated or old.at == row.at)
        return Saved(old.id, Action.UNCHANGED) if old and same else None
    stored = None if receipt is None else tables.receipts.find(receipt)
    return Saved(stored, Action.UNCHANGED) if stored else None


def _content(row: Row) -> tuple[object, ...]:
    """Metadata is compared as JSON, where 1, 1.0 and true differ."""
    labels = json.dumps([row.tags, row.metadata])
    return (
        row.text,
        row.trace.kind,
        row.trace.priority,
        labels,
        row.trace.pinned,
        row.trace.fades,
        row.expires_at,
    )


def _receipts(notes: Sequence[Note], rows: Sequence[Row]) -> dict[int, int]:
    """A digest for each note. It counts repeats, so that "2, then 5, then 2" keeps its end."""
    seen: Counter[int] = Counter()
    receipts = {}
    for index, (note, row) in enumerate(zip(notes, rows, strict=True)):
        content = digest(
            row.text, row.trace.kind, json.dumps(row.metadata), str(row.at if note.at else "")
        )
        seen[content] += 1
        receipts[index] = digest(str(content), str(seen[content]))
    return receipts


def _replaceable(tables: Tables, memory_id: str) -> Row:
    row = tables.memories.get(memory_id)
    if row.state == State.SUPERSEDED:
        raise InvalidInputError(
            f"{row.id} is already superseded. Replace {row.standing.successor} instead."
        )
    return row
