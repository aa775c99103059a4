"""JSON and JSON Lines: messages, conversations that hold messages, or notes."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fadewell.transfer.decoding import Fault, located
from fadewell.transfer.formats import chatgpt, fields
from fadewell.transfer.formats.content import Content, Item, Place
from fadewell.transfer.formats.items import Group, read_groups

_LISTS = (
    *("messages", "chatmessages", "conversations", "conversation", "turns", "history", "chat"),
    *("chats", "contents", "notes", "memories", "items", "records", "results", "data"),
)
_NAMES = ("conversationid", "threadid", "sessionid", "thread", "uuid", "id", "title", "name")
_WORKING = re.compile(r"reasoning|\w+_call(?:_output)?")  # Items of OpenAI's Responses API.
_SPACE = re.compile(r"\s*")
_RECORD = re.compile(r"\s*\n[{\[].*[}\]][ \t]*$", re.MULTILINE)
_DECODER = json.JSONDecoder(strict=False)


def read_json(text: str, date_order: str | None) -> Content:
    loose: list[Item] = []
    groups: list[Group] = []
    for line, value in _values(text):
        try:
            _collect(line, value, loose, groups)
        except RecursionError:
            raise Fault(line, "the JSON is nested too deeply.") from None
    return read_groups([Group(None, loose), *groups], date_order)


def _collect(place: Place, value: Any, items: list[Item], groups: list[Group]) -> None:
    """Sort a value into the current conversation's items, or into conversations of its own."""
    if isinstance(value, list):
        value = {"role": value[0], "content": value[1]} if _is_pair(value) else {"messages": value}
    elif isinstance(value, str):
        value = {"text": value}
    elif not isinstance(value, dict):
        raise Fault(place, f"expected a message or a note, and found {json.dumps(value)}.")
    keys = {fields.plain(key): inner for key, inner in value.items()}
    name = next((str(keys[key]) for key in _NAMES if not fields.is_nothing(keys.get(key))), None)
    listed = next((keys[key] for key in _LISTS if isinstance(keys.get(key), list)), None)
    if isinstance(value.get("mapping"), dict):
        with located(place):
            groups.append(Group(name, _numbered(place, chatgpt.shown_messages(value))))
    elif listed is None or "role" in keys or isinstance(keys.get("text"), str):
        items.append(Item(place, _unwrapped(value)))
    else:
        groups.append(group := Group(name, []))
        for item in _numbered(place, listed):
            _collect(*item, group.items, groups)


def _is_pair(value: list[Any]) -> bool:
    """Whether it is a message in the manner of ["user", "Hello."]."""
    return len(value) == 2 and isinstance(value[0], str) and fields.plain(value[0]) in fields.ROLES


def _numbered(place: Place, values: list[Any]) -> list[Item]:
    return [Item(f"{place}, item {number}", value) for number, value in enumerate(values, start=1)]


def _unwrapped(message: dict[str, Any]) -> dict[str, Any]:
    """LangChain keeps a message under "data" or "kwargs", and calls its role "type"."""
    for key in ("data", "kwargs", "message"):
        if isinstance(inner := message.get(key), dict) and "content" in inner:
            message = {name: value for name, value in message.items() if name != key} | inner
    if "blocks" in message and "content" not in message:  # LlamaIndex
        message = message | {"content": message["blocks"]}
    if "role" not in message and message.get("type") in ("human", "ai", "system", "tool"):
        message = message | {"role": message["type"]}
    if "role" not in message and _WORKING.fullmatch(str(message.get("type"))):
        message = message | {"role": "tool"}
    return message


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its line. The members of a lone array count as top-level."""
    line, counted = 1, 0
    try:
        for start, value in _members(text) if _is_one_array(text) else _sequence(text):
            line, counted = line + text.count("\n", counted, start), start
            yield line, value
    except json.JSONDecodeError as error:
        if error.pos >= len(read := error.doc.rstrip()):
            raise Fault(read.count("\n") + 1, "the JSON is broken: it is cut short.") from None
        cause = error.msg.removesuffix(" at")
        raise Fault(error.lineno, f"the JSON is broken at column {error.colno}: {cause}.") from None
    except (ValueError, RecursionError):
        raise Fault(line, "the JSON is nested too deeply, or has an endless number.") from None


def _is_one_array(text: str) -> bool:
    return text.startswith("[", _skip(text, 0)) and not re.search(r"\][ \t]*+\n\s*+\[", text)


def _sequence(text: str) -> Iterator[tuple[int, Any]]:
    position = 0
    while (start := _skip(text, position)) < len(text):
        try:
            value, position = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError:
            _check_line(text, start)
            raise
        yield start, value


def _check_line(text: str, start: int) -> None:
    """In JSON Lines a fault belongs to its own line, though the decoder reads on into the next."""
    if (end := text.find("\n", start)) > 0 and _RECORD.match(text, end):
        _DECODER.raw_decode(text[:end], start)


def _members(text: str) -> Iterator[tuple[int, Any]]:
    start = _skip(text, text.index("[") + 1)
    while not text.startswith("]", start):
        value, end = _DECODER.raw_decode(text, start)
        yield start, value
        if text.startswith(",", start := _skip(text, end)):
            start = _skip(text, start + 1)
        elif not text.startswith("]", start):
            raise json.JSONDecodeError("Expecting ',' or ']'", text, start)
    if (extra := _skip(text, start + 1)) < len(text):
        raise json.JSONDecodeError("Extra data", text, extra)


def _skip(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
