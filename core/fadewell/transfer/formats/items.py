"""Rows and JSON objects as notes, or as the turns of conversations."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from fadewell.errors import InvalidInputError
from fadewell.records import Note, Turn
from fadewell.transfer.decoding import FilePlace, located
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.content import Content, FoundChat, FoundNote, ImportSource
from fadewell.transfer.formats.moments import settle_order, to_moment
from fadewell.transfer.formats.roles import hidden_roles, stated_role, usual_role

_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")
_LABELLED = re.compile(r"([^:\n]{1,40}):\s+(.*)", re.DOTALL)
_NOTE_NAMES = ("note", "notes", "memory", "fact")
_NOTE_FIELDS = ("text", "at", "time", "tags", "kind", "priority", "pinned", "fades", "metadata")
_NO_TEXT = 'this is no message or note: it has no "content" or "text".'


@dataclass
class Item:
    """A row of a table or an object of a JSON file, under the file's own names."""

    place: FilePlace
    fields: dict[str, Any]

    @property
    def names(self) -> dict[str, str]:
        """The file's name for each of our fields that it has."""
        return fields.recognise(tuple(self.fields))

    @cached_property
    def known(self) -> dict[str, Any]:
        """The values under our names. An empty cell is as good as none."""
        values = {field: self.fields[name] for field, name in self.names.items()}
        return {f: v for f, v in values.items() if f == "text" or not fields.is_nothing(v)}


class Group(NamedTuple):
    """Messages that the file itself sets apart as one conversation."""

    name: str | None
    items: list[Item]
    owner: object = None
    is_chat: bool = False  # The file calls them messages.


def read_groups(
    groups: list[Group], source: ImportSource, content: Content | None = None
) -> Content:
    content = content or Content()
    items = [item for group in groups for item in group.items]
    _find_roles([item for item in items if not _is_called_note(item)])
    dates = ((item.place, item.known.get("at")) for item in items)
    order = settle_order(dates, source.date_order)
    is_chat = any(group.is_chat and not all(map(_is_called_note, group.items)) for group in groups)
    if any(map(_is_message, items)) or _has_several_voices(items, is_chat):
        _add_chats(content, groups, order, source)
    elif is_chat:
        raise InvalidInputError(
            'its messages do not say who speaks. Give each a "role" or a "speaker", or call the '
            'list "notes" if all are the user\'s own.'
        )
    else:
        _add_notes(content, groups, order)
    return content


def _find_roles(items: list[Item]) -> None:
    """Where no field is called "role", another may hold it, or each text may open with it."""
    if any("role" in item.known for item in items):
        return
    taken = {name for item in items for f, name in item.names.items() if f != "kind"}
    rows = [{n: v for n, v in item.fields.items() if n not in taken} for item in items]
    if roles := hidden_roles(rows):
        for item, role in zip(items, roles, strict=True):
            item.known.update({"role": role} if role else {})
        return
    labels = [_LABELLED.fullmatch(fields.to_text(item.known.get("text"))) for item in items]
    if all(labels) and hidden_roles([{"label": label[1]} for label in labels if label]):
        for item, label in zip(items, filter(None, labels), strict=True):
            item.known.update(role=label[1], text=label[2])


def _is_called_note(item: Item) -> bool:
    return fields.plain(item.names.get("text", "")) in _NOTE_NAMES


def _has_several_voices(items: list[Item], is_chat: bool) -> bool:
    """A "name" may be a note's title, unless it comes back."""
    signed = [
        item
        for item in items
        if "speaker" in item.known and "owner" not in item.known and not _is_called_note(item)
    ]
    names = {_name(item.known["speaker"]) for item in signed}
    are_titles = all(fields.plain(item.names["speaker"]) == "name" for item in signed)
    if is_chat:
        return any("speaker" in item.known for item in items)
    return len(names) > 1 and (not are_titles or len(signed) >= 1.5 * len(names))


def _is_message(item: Item) -> bool:
    """A note may have an author or a name too, so those alone do not make a conversation."""
    known, names = item.known, {field: fields.plain(name) for field, name in item.names.items()}
    if _is_called_note(item) or not known.keys() & {"role", "speaker"}:
        return False
    return (
        "role" in known
        or names["speaker"] not in ("name", "author", "user", "username")
        or names.get("text") == "message"
        or usual_role(_name(known["speaker"])) is not None
    )


def _add_notes(content: Content, groups: list[Group], order: str) -> None:
    authors = set()
    for group in groups:
        for item in group.items:
            known = item.known
            if not fields.to_text(known.get("text")):
                content.skip(item.place, "this note has no text." if "text" in known else _NO_TEXT)
                continue
            if _is_a_programs(item):
                content.skip(item.place, "this note is an assistant's or a tool's.")
                continue
            owner = _name(known.get("owner", group.owner)) or None
            authors.add(None if owner else _name(known.get("speaker")))
            with located(item.place):
                written = written_note(item, order)
            column = item.names.get("owner")
            metadata = {k: v for k, v in (written.metadata or {}).items() if k != column}
            note = replace(written, metadata=metadata)
            content.notes.append(FoundNote(item.place, note, owner, written))
    if len(named := sorted(filter(None, authors))) > 1:
        content.warnings.append(
            f"These notes name several people ({', '.join(named[:3])}), and all go to one user. "
            'Call that column "speaker" if this is a chat, or "user_id" if each is a user.'
        )


def _is_a_programs(note: Item) -> bool:
    is_titled = fields.plain(note.names.get("speaker", "")) == "name"
    author = note.known.get("role", None if is_titled else note.known.get("speaker"))
    return usual_role(_name(author)) not in (None, "user")


def _add_chats(content: Content, groups: list[Group], order: str, source: ImportSource) -> None:
    said: list[tuple[Group, Item, Turn]] = []
    for group in groups:
        for item in group.items:
            if lacking := _lacks(item):
                content.skip(item.place, lacking)
                continue
            with located(item.place):
                said.append((group, item, _turn(item.known, order)))
    people = {turn.speaker for *_, turn in said if _is_named_person(turn)}
    # One named speaker is the user only where nobody else is, and no role says otherwise.
    has_user = any(turn.speaker == "user" for *_, turn in said)
    accounts = {_name(item.known.get("speaker")) for _, item, turn in said if turn.role}
    chats: dict[object, FoundChat] = {}
    owners: dict[object, str] = {}
    for group, item, turn in said:
        known = item.known
        name = str(known["thread"]).strip() if "thread" in known else group.name
        # Among people, a user id on a message says who spoke, and not whose memory this is.
        is_speakers_id = len(people) > 1 and turn.role is None
        if owner := _name(group.owner if is_speakers_id else known.get("owner", group.owner)):
            owners[id(group), name] = owner  # A reply without one belongs with its question.
        is_in_doubt = turn.role is None and (has_user or "role" in known)
        if is_in_doubt or (_is_named_person(turn) and (len(people) > 1 or source.people.me)):
            names_account = is_in_doubt and turn.speaker in accounts  # And so not who spoke.
            label = _name(known.get("role")) if names_account else ""
            speaker, role = source.people.identify(None, label or turn.speaker)
            turn = replace(turn, speaker=speaker, role=role)
        chat = FoundChat(name, owner=owners.get((id(group), name)))
        chats.setdefault((id(group), name, chat.owner), chat).turns.append((item.place, turn))
    content.chats += chats.values()


def _is_named_person(turn: Turn) -> bool:
    return turn.role in (None, "user") and turn.speaker != "user"


def _lacks(item: Item) -> str | None:
    """Why a record in a chat log is no message."""
    known = item.known
    speaker, role = _name(known.get("speaker")), _name(known.get("role"))
    if not (speaker or role):
        return "this record has no role or speaker."
    is_working = stated_role(role or speaker) == "tool" or any(
        "call" in name for name in item.fields
    )
    return None if "text" in known or is_working else 'this message has no "content" or "text".'


def _moment(known: dict[str, Any], order: str) -> datetime | None:
    if "at" not in known:
        return None
    day, time = str(known["at"]), str(known.get("time", "")).strip()
    apart = _TIME_OF_DAY.match(time) and not _TIME_OF_DAY.search(day)
    return to_moment(f"{day} {time}" if apart else day, order, None)


def written_note(item: Item, order: str) -> Note:
    """Columns that mean nothing to us are kept as metadata."""
    known, names = item.known, item.names
    used = {names[field] for field in _NOTE_FIELDS if field in names}
    rest = {n: v for n, v in item.fields.items() if n not in used and v not in (None, "")}
    return Note(
        fields.to_text(known["text"]),
        kind=str(known.get("kind", "fact")).strip().casefold(),
        priority=fields.to_priority(known.get("priority", 5)),
        tags=fields.to_tags(known.get("tags", [])),
        metadata=rest | fields.to_metadata(known.get("metadata", {})),
        at=_moment(known, order),
        pinned=fields.to_flag(known.get("pinned", False), "pinned"),
        fades=fields.to_flag(known.get("fades", True), "fades"),
    )


def _turn(known: dict[str, Any], order: str) -> Turn:
    speaker, role = _name(known.get("speaker")), _name(known.get("role"))
    usual = stated_role(role) if role else usual_role(speaker)
    return Turn(
        speaker=usual_role(speaker) or speaker or usual or role,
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
