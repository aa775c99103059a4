"""Meta's JSON for Messenger and Instagram, and Messenger's download of encrypted chats."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from typing import Any

from fadewell.errors import InvalidInputError
from fadewell.records import Turn
from fadewell.transfer.decoding import FilePlace, TextFile, in_file
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.content import (
    Content,
    Format,
    Glance,
    ImportSource,
    turn_id,
    turn_key,
)
from fadewell.transfer.formats.json_values import numbered, records

_PART = re.compile(r"message_(\d+)\.json")
_SPOKEN = ("generic", "share", "text", "link", "media")
_UNSAID = ("is_unsent", "isUnsent", "users", "missed")
_MEDIA = ("share", "photos", "videos", "audio_files", "files", "gifs", "sticker")
_NOTICE = re.compile(  # Nothing in the file marks these.
    r"(?:[^\n]{1,60} r|R)eacted \S{1,8} to your message|(?:[^\n]{1,60} l|L)iked a message"
    r"|[^\n]{1,60} sent an attachment\.|You are now connected on Messenger\.?"
)


def recognises(glance: Glance) -> bool:
    return glance.has("messages.sender_name", "messages.timestamp_ms") or glance.has(
        "participants", "threadName", "messages.senderName"
    )


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    """A long chat is cut into message_1.json and so on, which are read as one."""
    if file.path in source.cache:
        return
    content, chat, messages = Content(), dict[str, Any](), list[tuple[FilePlace, Any]]()
    for part in _parts(file, source):
        source.cache[part.path] = True
        for place, record in _records(part, file):
            with content.skipping_damage(place):
                messages += numbered(place, record["messages"])
                chat = chat or record
    title = chat.get("title") or chat.get("threadName")
    name = PurePath(str(chat.get("thread_path") or _mended(title) or file.path.parent.name)).name
    in_order = messages if "threadName" in chat else messages[::-1]
    content.add_chat(f"messenger-{name}", in_order, partial(_turn, _mended(title), source))
    content.chats[0].sort_by_time()
    content.chats[0].earlier = dict(_as_plain_log(str(title), messages, source))
    yield content


def _parts(file: TextFile, source: ImportSource) -> list[TextFile]:
    """From the newest on, as the messages within each are."""
    if "parts" not in source.cache:
        source.cache["parts"] = by_folder = dict[PurePath, dict[int, TextFile]]()
        for path, each in source.files.items():
            if found := _PART.fullmatch(path.name):
                by_folder.setdefault(path.parent, {})[int(found[1])] = each
    if not _PART.fullmatch(file.path.name):
        return [file]
    return [part for _, part in sorted(source.cache["parts"][file.path.parent].items())]


def _records(part: TextFile, named: TextFile) -> list[tuple[FilePlace, Any]]:
    """Errors and warnings already name one of the parts."""
    if part is named:
        return list(records(part))
    try:
        return [(f"{place} of {part.path.name}", record) for place, record in records(part)]
    except InvalidInputError as error:
        raise InvalidInputError(f"it goes on in {in_file(part.path.name, error)}") from None


def _turn(title: str, source: ImportSource, message: Any) -> Turn | None:
    name = _mended(message["senderName" if "senderName" in message else "sender_name"])
    text = _mended(message.get("content", message.get("text")))
    # With a file or a link, Meta tells in the account's language what the sender did.
    first, named = (fields.plain(each.partition(" ")[0]) for each in (text, name))
    tells_of_sender = first == named and text.endswith(".")
    if (
        fields.plain(message.get("type") or "generic") not in _SPOKEN
        or "call_duration" in message
        or any(map(message.get, _UNSAID))
        or (tells_of_sender and any(map(message.get, _MEDIA)))
        or _NOTICE.fullmatch(text)
    ):
        return None
    speaker, role = source.people.identify(None, name or "Deleted account")
    at = source.moment(message.get("timestamp_ms") or message["timestamp"])
    return Turn(speaker, text, at, role=role, metadata=fields.titled(title))


def _mended(value: object) -> str:
    """Meta writes each byte of UTF-8 as a character of its own: "cafÃ©"."""
    text = "" if value is None else str(value)
    with suppress(UnicodeError):
        text = unicodedata.normalize("NFC", text).encode("latin-1").decode()
    return fields.to_text(text)


def _as_plain_log(
    thread: str, messages: list[tuple[FilePlace, Any]], source: ImportSource
) -> Iterator[tuple[FilePlace, tuple[str, str]]]:
    """Older stores took such a file for a plain chat log, and named its turns so."""
    seen = Counter[str]()
    for place, message in messages:
        with suppress(InvalidInputError, KeyError, TypeError):
            name, text = " ".join(str(message["sender_name"]).split()), message["content"]
            key = turn_key(name, fields.to_text(text), source.moment(message["timestamp_ms"]))
            yield place, (thread, turn_id(key, seen))


FORMAT = Format(
    "messenger",
    read,
    recognises,
    layout=rf"(?:(?:your_\w+/)?messages/[^/]+/[^/]+/)?{_PART.pattern}",
)
