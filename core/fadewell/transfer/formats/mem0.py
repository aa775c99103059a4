"""What Mem0's `get_all()` returns, saved as JSON: one result, a list of them, or one by user."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC
from typing import Any

from fadewell.errors import InvalidInputError
from fadewell.records import Note, Turn
from fadewell.transfer.decoding import FilePlace, TextFile
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.content import (
    Content,
    Format,
    FoundChat,
    FoundNote,
    Glance,
    ImportSource,
)
from fadewell.transfer.formats.items import Item, written_note
from fadewell.transfer.formats.json_values import numbered, records
from fadewell.transfer.formats.moments import DateOrder

_OWN_KEYS = ("hash", "user_id", "agent_id", "run_id")
_KEPT_KEYS = ("agent_id", "app_id", "run_id", "attributed_to")


def recognises(glance: Glance) -> bool:
    """A memory has these keys beside it, at the top or within a list or two."""
    holders = (key.removesuffix("memory") for key in glance.keys if key.split(".")[-1] == "memory")
    return any(
        glance.has(holder + "id", holder + "created_at", holder + key)
        for holder in holders
        if holder.count(".") <= 2
        for key in _OWN_KEYS
    )


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    content = Content()
    for line, value in records(file):
        for place, memory in _memories(line, value, content):
            with content.skipping_damage(place):
                _add(content, place, memory, source)
    yield content


def _memories(
    place: FilePlace, value: Any, content: Content, depth: int = 0
) -> Iterator[tuple[FilePlace, Any]]:
    if isinstance(value, list) and depth < 4:
        for inner_place, inner in numbered(place, value):
            yield from _memories(inner_place, inner, content, depth + 1)
    elif isinstance(value, dict) and not value.keys() & {"memory", "id"} and depth < 4:
        if value.get("relations"):
            content.warnings.append("Mem0's relations were left out. The graph is built anew.")
        if value.get("next") and not depth:
            content.warnings.append("This page of memories has a next one. Import that too.")
        for key, inner in value.items():
            if key != "relations" and isinstance(inner, list | dict):
                yield from _memories(place, inner, content, depth + 1)
    else:
        yield place, value


def _add(content: Content, place: FilePlace, memory: Any, source: ImportSource) -> None:
    """A memory is dated by its last change, since Mem0 rewrites its text in place."""
    text = fields.to_text(memory["memory"])
    at = source.moment(memory.get("updated_at") or memory.get("created_at"), UTC)
    owner = None if fields.is_nothing(memory.get("user_id")) else str(memory["user_id"]).strip()
    tags = fields.to_tags(memory.get("categories") or [])
    metadata = fields.to_metadata(memory.get("metadata") or {})
    metadata |= {key: memory[key] for key in _KEPT_KEYS if memory.get(key)}
    metadata |= {"mem0_id": memory["id"]} if memory.get("id") else {}
    speaker, role = memory.get("actor_id"), str(memory.get("role") or "user")
    if not text:
        content.skipped += 1
    elif role == "user" and speaker in (None, owner):
        ends = source.moment(memory.get("expiration_date"))
        note = Note(text, tags=tags, metadata=metadata, at=at, expires=ends and ends.date())
        content.notes.append(FoundNote(place, note, owner, _as_plain_note(place, memory, source)))
    else:  # With infer=False Mem0 stores messages as they are, whoever said them.
        speaker, role = source.people.identify(None, speaker) if role == "user" else (role, role)
        turn = Turn(speaker, text, at, role=role, tags=tags, metadata=metadata)
        content.chats.append(
            FoundChat(f"mem0-{memory.get('run_id') or 'messages'}", [(place, turn)], owner)
        )


def _as_plain_note(place: FilePlace, memory: Any, source: ImportSource) -> Note | None:
    """Stores of format 1 took a dump for plain notes, and know its memories so."""
    with suppress(InvalidInputError):
        return written_note(Item(place, memory), source.date_order or DateOrder.DMY)
    return None


FORMAT = Format("mem0", read, recognises, names_users=True)
