"""Changing a stored memory. Its earlier text stays in its history."""

from collections.abc import Callable
from typing import Any, TypedDict

from fadewell.calls import checks
from fadewell.calls.operation import Operation
from fadewell.errors import ConflictError, InvalidInputError
from fadewell.history.removal import remove
from fadewell.history.standing import REPLACED, SAID_AGAIN, reopen, supersede
from fadewell.history.weighing import reconcile_again
from fadewell.records import Kind, State
from fadewell.storage.columns import columns_of, with_columns
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, Row
from fadewell.writing.analysis import Analysed
from fadewell.writing.commit import commit, prepare
from fadewell.writing.drafts import masked, new_id, told_end, wording
from fadewell.writing.extracting import queue_extraction
from fadewell.writing.reinforcing import reinforce

_FROM_TEXT = (
    "text",
    "dates",
    "condenser",
    "summary",
    "essence",
    "fingerprint",
    "valid_from",
    "reader_version",
    "borrowed",
    "expires_at",
    "topic",
    "tells_change",
)
_NOT_OUTDATED = (None, SAID_AGAIN, REPLACED)
_HOLDING: dict[str, Any] = {"valid_to": None, "successor": None, "reason": None, "outdated": ()}


class Changes(TypedDict, total=False):
    """The keyword arguments of `update`. None leaves a field as it is."""

    kind: str | None
    priority: int | None
    tags: list[str] | tuple[str, ...] | None
    metadata: dict[str, Any] | None
    pinned: bool | None
    fades: bool | None


_COLUMNS: dict[str, Callable[[Any], object]] = {
    "kind": lambda value: checks.choice(value, Kind, "kind"),
    "priority": checks.priority,
    "tags": checks.tags,
    "metadata": checks.metadata,
    "pinned": lambda value: checks.flag(value, "pinned"),
    "fades": lambda value: checks.flag(value, "fades"),
}


def update(
    op: Operation, memory_id: str, text: str | None, changes: Changes, revision: str | None = None
) -> None:
    columns = _checked(changes)
    revision = None if revision is None else checks.name(revision, "if_revision")
    with op.read() as tables:
        row = _editable(op, tables, memory_id, revision)
    item = None
    if text is not None and (text := checks.text(text)) != row.text:
        [item] = prepare(op, [_redraft(op, with_columns(row, **columns), text)])
    with op.write() as tables:
        row = _editable(op, tables, memory_id, revision)
        if item or (columns and row.state == State.DORMANT):
            row = reinforce(tables, row, op.fading(tables))
        if item:
            _replace_text(op, tables, row, item, columns)
        elif columns:
            tables.memories.update(row, **columns)


def restore(op: Operation, memory_id: str) -> str:
    """Returns the id of what holds again. An earlier wording goes back into its memory."""
    with op.read() as tables:
        row = asked = tables.memories.get(memory_id)
        if asked.standing.reason == EDITED and asked.standing.successor:
            row = tables.memories.get(asked.standing.successor)
    item = None
    if asked.text != row.text:
        [item] = prepare(op, [_redraft(op, row, asked.text)])
    with op.write() as tables:
        row = tables.memories.get(row.id)
        for entry in tables.memories.derived_from([row.id]):
            if row.standing.successor and entry.standing.reason not in {EDITED, SAID_AGAIN}:
                reopen(tables, entry)
        row = reinforce(tables, reopen(tables, row), op.fading(tables))
        if item:
            _replace_text(op, tables, row, item, {})
    return row.id


def _checked(changes: Changes) -> dict[str, Any]:
    if unknown := sorted(changes.keys() - _COLUMNS.keys()):
        raise InvalidInputError(f"Cannot update {unknown[0]!r}. Use text, {', '.join(_COLUMNS)}.")
    return {name: _COLUMNS[name](value) for name, value in changes.items() if value is not None}


def _editable(op: Operation, tables: Tables, memory_id: str, revision: str | None) -> Row:
    row = tables.memories.get(memory_id)
    if revision is not None and revision != row.to_memory(op.fading(tables)).revision:
        raise ConflictError(f"{row.id} has changed since it was read. Read it again, then update.")
    if row.state == State.SUPERSEDED:
        raise InvalidInputError(
            f"{row.id} is superseded. Update {row.standing.successor} instead, or restore it first."
        )
    return row


def _redraft(op: Operation, row: Row, text: str) -> Row:
    """A fact's new text holds from now on. A turn's holds from when it was said."""
    redrafted = with_columns(
        row,
        text=masked(op, text) if row.is_turn else text,
        fingerprint=wording(text) if row.is_fact else row.fingerprint,
        valid_from=row.valid_from if row.is_turn else max(row.valid_from, op.now),
        condenser=None,
        summary=None,
        essence=None,
        borrowed=(),
        **_HOLDING,
    )
    was_given = row.is_document or row.expires_at != told_end(row)
    return redrafted if was_given else redrafted._replace(expires_at=None)


def _replace_text(
    op: Operation, tables: Tables, row: Row, item: Analysed, columns: dict[str, Any]
) -> None:
    """The old row steps into history under a new id, and a new row takes over the old id."""
    derived = tables.memories.derived_from([row.id])
    remove(tables, derived)
    ended = [each for each in tables.statements.of([row.seq]) if each.reason not in _NOT_OUTDATED]
    for each in (item, *item.entries):
        each.ended = ended
    earlier = tables.memories.update(
        row, id=new_id(), turn_number=None, state="superseded", outdated=()
    )
    tables.statements.delete(row.seq)
    supersede(tables, earlier, row.id, item.row.valid_from, EDITED)
    from_text = {name: columns_of(item.row)[name] for name in _FROM_TEXT}
    if row.is_entry:  # It may have become an essential.
        columns = columns | {"fades": item.row.trace.fades}
    item.row = with_columns(row, **columns, **from_text, **_HOLDING, seq=0)
    if row.is_turn:  # What the old words outdated holds again, unless the new ones outdate it too.
        reconcile_again(tables, tables.statements.ended_by([row.id]))
    commit(op, tables, item)
    if row.is_turn:
        queue_extraction(op, tables, item.row, had_facts=any(r.is_extracted for r in derived))
        tables.edges.hand_over(row.seq, tables.memories.get(row.id).seq, "conversation")
