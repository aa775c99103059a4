"""Changing a stored memory. Its earlier text stays in its history."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, TypedDict

from fadewell.calls import checks
from fadewell.calls.operation import Operation
from fadewell.errors import InvalidInputError
from fadewell.history.links import ON_REQUEST, endings_of, undo
from fadewell.history.revisions import check_revision
from fadewell.history.withholding import release, restorable
from fadewell.records import Kind, State
from fadewell.storage.columns import with_columns
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, Row
from fadewell.writing.preparing import prepare
from fadewell.writing.reinforcing import reinforce
from fadewell.writing.rewording import redraft, reword


class Changes(TypedDict, total=False):
    """The keyword arguments of `update`. None leaves a field as it is."""

    kind: str | None
    priority: int | None
    tags: list[str] | tuple[str, ...] | None
    metadata: dict[str, Any] | None
    pinned: bool | None
    fades: bool | None


class _Undone(StrEnum):
    """What `restore` can be told to keep to."""

    ENDED = "ended"
    WITHHELD = "withheld"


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
    text = None if text is None else checks.text(text)
    _change(op, lambda tables: _editable(op, tables, memory_id, revision), text, columns)


def restore(op: Operation, memory_id: str, only: str | None, revision: str | None) -> str:
    """Returns the id of what holds again. An earlier wording goes back into its memory."""
    only = None if only is None else checks.choice(only, _Undone, "value of only")
    with op.read() as tables:
        asked = tables.memories.get(memory_id)
        check_revision(asked, revision, op.fading(tables))
    is_wording = asked.standing.reason == EDITED and only != _Undone.WITHHELD
    wording_of = asked.standing.successor if is_wording else None
    memory_id = wording_of or asked.id
    if wording_of:
        _change(op, lambda tables: tables.memories.get(memory_id), asked.full_text, {})
    with op.write() as tables:
        row = tables.memories.get(memory_id)
        check_revision(row, None if wording_of else revision, op.fading(tables))
        if endings := [] if only == _Undone.WITHHELD else endings_of(tables, row):
            undo(tables, endings)
        has_undone = endings or wording_of or row.state == State.DORMANT
        links = restorable(tables, [row])
        if only != _Undone.ENDED and (
            only
            or not has_undone
            or row.state == State.WITHHELD
            or any(e.reason in ON_REQUEST for e in links)
        ):
            release(tables, links)
        reinforce(tables, tables.memories.get(memory_id), op.fading(tables))
    return memory_id


def _change(
    op: Operation, find: Callable[[Tables], Row], text: str | None, columns: dict[str, Any]
) -> None:
    """The new text is read outside the lock, and read anew if words were withheld meanwhile."""
    with op.read() as tables:
        read = find(tables)
    if text is not None and text in (read.full_text, read.readable(read.full_text)):
        text = None
    items = [] if text is None else prepare(op, [redraft(op, with_columns(read, **columns), text)])
    with op.write() as tables:
        row = find(tables)
        if not items or row.standing.withheld == read.standing.withheld:
            if items or (columns and row.state == State.DORMANT):
                row = reinforce(tables, row, op.fading(tables))
            if items:
                reword(op, tables, row, items[0], columns)
            elif columns:
                tables.memories.update(row, **columns)
            return
    _change(op, find, text, columns)


def _checked(changes: Changes) -> dict[str, Any]:
    if unknown := sorted(changes.keys() - _COLUMNS.keys()):
        raise InvalidInputError(f"Cannot update {unknown[0]!r}. Use text, {', '.join(_COLUMNS)}.")
    return {name: _COLUMNS[name](value) for name, value in changes.items() if value is not None}


def _editable(op: Operation, tables: Tables, memory_id: str, revision: str | None) -> Row:
    row = tables.memories.get(memory_id)
    check_revision(row, revision, op.fading(tables))
    if row.state == State.SUPERSEDED:
        raise InvalidInputError(
            f"{row.id} is superseded. Update {row.standing.successor} instead, or restore it first."
        )
    return row
