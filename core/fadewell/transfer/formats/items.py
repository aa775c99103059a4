"""Rows and JSON objects as notes, or as the turns of conversations."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from fadewell.errors import InvalidInputError
from fadewell.records import Note, Turn
from fadewell.transfer.decoding import located
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.content import Chat, Content, Item, Place
from fadewell.transfer.formats.moments import settle_order, to_moment

_ROLES = {
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(["assistant", "ai", "bot", "model", "gpt", "chatbot"], "assistant"),
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys(["tool", "function"], "tool"),
}
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")
_NOTE_FIELDS = ("text", "at", "time", "tags", "kind", "priority", "pinned", "fades", "metadata")


class Group(NamedTuple):
    """Messages that the file itself sets apart as one conversation."""

    name: str | None
    items: list[Item]


def is_message(item: Item) -> bool:
    """A note may have an author or a role too, but not one called "assistant"."""
    known = _known(item)
    said_by = {str(known.get(field)).strip().casefold() for field in ("role", "speaker")}
    return bool(said_by & _ROLES.keys()) or "speaker" in map(fields.plain, item.fields)


def read_notes(items: list[Item], date_order: str | None) -> Content:
    order = _order(items, date_order)
    content = Content()
    for item in items:
        with located(item.place):
            content.notes.append((item.place, _note(item, order)))
    return content


def read_chats(groups: list[Group], date_order: str | None) -> Content:
    order = _order((item for group in groups for item in group.items), date_order)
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


def _order(items: Iterable[Item], stated: str | None) -> str:
    return settle_order(((item.place, _known(item).get("at")) for item in items), stated)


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
    if "text" not in known and not any("call" in name for name in item.fields):
        raise InvalidInputError('this message has no "content" or "text". Add one.')
    usual = _ROLES.get((role or speaker).casefold())
    return Turn(
        speaker=_ROLES.get(speaker.casefold(), speaker) or usual or role,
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
