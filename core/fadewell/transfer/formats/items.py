"""Rows and JSON objects as notes, or as the turns of conversations."""

import re
from datetime import datetime
from typing import Any, NamedTuple

from fadewell.errors import InvalidInputError
from fadewell.records import Note, Turn
from fadewell.transfer.decoding import located
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.content import Chat, Content, Item, Place
from fadewell.transfer.formats.moments import settle_order, to_moment

_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")
_NOTE_NAMES = ("note", "notes", "memory", "fact")
_NOTE_FIELDS = ("text", "at", "time", "tags", "kind", "priority", "pinned", "fades", "metadata")


class Group(NamedTuple):
    """Messages that the file itself sets apart as one conversation."""

    name: str | None
    items: list[Item]


def read_groups(groups: list[Group], date_order: str | None) -> Content:
    items = [item for group in groups for item in group.items]
    order = settle_order(((item.place, _known(item).get("at")) for item in items), date_order)
    return _chats(groups, order) if any(map(_is_message, items)) else _notes(items, order)


def _is_message(item: Item) -> bool:
    """A note may have an author or a name too, so those alone do not make a conversation."""
    known, given = _known(item), fields.recognise(tuple(item.fields))
    names = {field: fields.plain(given[field]) for field in known}
    if names.get("text") in _NOTE_NAMES or not names.keys() & {"role", "speaker"}:
        return False
    return (
        "role" in names
        or names["speaker"] in ("speaker", "sender", "from")
        or names.get("text") == "message"
        or fields.plain(_name(known["speaker"])) in fields.ROLES
    )


def _notes(items: list[Item], order: str) -> Content:
    content = Content()
    for item in items:
        with located(item.place):
            content.notes.append((item.place, _note(item, order)))
    return content


def _chats(groups: list[Group], order: str) -> Content:
    content = Content()
    for group in groups:
        threads: dict[str | None, list[tuple[Place, Turn]]] = {}
        for item in group.items:
            known = _known(item)
            name = str(known["thread"]).strip() if "thread" in known else group.name
            with located(item.place):
                threads.setdefault(name, []).append((item.place, _turn(item, known, order)))
        content.chats += [Chat(name, turns) for name, turns in threads.items()]
    return content


def _known(item: Item) -> dict[str, Any]:
    """The item's values under our names. An empty cell is as good as none."""
    names = fields.recognise(tuple(item.fields))
    values = {field: item.fields[name] for field, name in names.items()}
    return {f: value for f, value in values.items() if f == "text" or not fields.is_nothing(value)}


def _moment(known: dict[str, Any], order: str) -> datetime | None:
    if "at" not in known:
        return None
    day, time = str(known["at"]), str(known.get("time", "")).strip()
    apart = _TIME_OF_DAY.match(time) and not _TIME_OF_DAY.search(day)
    return to_moment(f"{day} {time}" if apart else day, order)


def _note(item: Item, order: str) -> Note:
    """Columns that mean nothing to us are kept as metadata."""
    known, names = _known(item), fields.recognise(tuple(item.fields))
    used = {names[field] for field in _NOTE_FIELDS if field in names}
    rest = {n: v for n, v in item.fields.items() if n not in used and v not in (None, "")}
    if "text" not in known:
        raise InvalidInputError('this is no message or note: it has no "content" or "text".')
    if not (text := fields.to_text(known.get("text"))):
        raise InvalidInputError("this note has no text. Fill it in, or delete it.")
    return Note(
        text,
        kind=str(known.get("kind", "fact")).strip().casefold(),
        priority=fields.to_priority(known.get("priority", 5)),
        tags=fields.to_tags(known.get("tags", [])),
        metadata=rest | fields.to_metadata(known.get("metadata", {})),
        at=_moment(known, order),
        pinned=fields.to_flag(known.get("pinned", False), "pinned"),
        fades=fields.to_flag(known.get("fades", True), "fades"),
    )


def _turn(item: Item, known: dict[str, Any], order: str) -> Turn:
    speaker, role = _name(known.get("speaker")), _name(known.get("role"))
    if not (speaker or role):
        raise InvalidInputError("this message has no role or speaker. Add one.")
    usual = fields.ROLES.get(fields.plain(role or speaker))
    if "text" not in known and usual != "tool" and not any("call" in name for name in item.fields):
        raise InvalidInputError('this message has no "content" or "text". Add one.')
    return Turn(
        speaker=fields.ROLES.get(fields.plain(speaker), speaker) or usual or role,
        text=fields.to_text(known.get("text")),
        at=_moment(known, order),
        role=usual,
        tags=fields.to_tags(known.get("tags", [])),
        metadata=fields.to_metadata(known.get("metadata", {})),
    )


def _name(value: object) -> str:
    if isinstance(value, dict):
        value = value.get("name") or value.get("role")
    return "" if value is None else str(value).strip()
