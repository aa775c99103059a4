"""JSON and JSON Lines of no known app: messages, conversations that hold messages, or notes."""

import re
from collections.abc import Iterator
from typing import Any

from fadewell.transfer.decoding import FilePlace, TextFile
from fadewell.transfer.formats import chatgpt, fields
from fadewell.transfer.formats.content import Content, Format, ImportSource
from fadewell.transfer.formats.items import Group, Item, read_groups
from fadewell.transfer.formats.json_values import numbered, records, values
from fadewell.transfer.formats.roles import usual_role

_CHAT_LISTS = """
    messages chatmessages conversations conversation turns history chathistory chat chats
    transcript dialogue dialog
    """.split()  # noqa: SIM905
_LISTS = [*_CHAT_LISTS, "contents", "notes", "memories", "items", "records", "results", "data"]
_CALL_IDS = ("tool_call_id", "tool_use_id", "toolCallId")  # A message with one is a tool's result.
_NAMES = ("conversationid", "threadid", "sessionid", "thread", "uuid", "id", "title", "name")
_WORKING = re.compile(r"reasoning|\w+_call(?:_output)?")  # Items of OpenAI's Responses API.


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    collector = _Collector(source)
    is_one_value = sum(1 for _ in values(file)) == 1  # Of several lists, each is a conversation.
    for place, value in records(file) if is_one_value else values(file):
        collector.add(place, value, collector.groups[0])
    yield read_groups(collector.groups, source, collector.content)


class _Collector:
    """Sorts values into conversations. The first group holds those that stand in none."""

    def __init__(self, source: ImportSource) -> None:
        self.groups = [Group(None, [])]
        self.content = Content()
        self._source = source

    def add(self, place: FilePlace, value: Any, group: Group) -> None:
        may_be_notes = isinstance(value, list) and list(map(type, value)) != [str, str]
        if isinstance(value, list):
            is_pair = _is_pair(value)
            value = {"role": value[0], "content": value[1]} if is_pair else {"messages": value}
        elif isinstance(value, str):
            value = {"text": value}
        elif not isinstance(value, dict):
            self.content.skip(place, f"expected a message or a note, not {value}.")
            return
        keys = {fields.plain(key): inner for key, inner in value.items()}
        name = next((str(keys[k]) for k in _NAMES if not fields.is_nothing(keys.get(k))), None)
        listed = next((key for key in _LISTS if isinstance(keys.get(key), list)), None)
        if isinstance(value.get("mapping"), dict):
            chatgpt.add_conversation(self.content, place, value, self._source)
        elif listed is None or "role" in keys or isinstance(keys.get("text"), str):
            group.items.append(Item(place, _unwrapped(value)))
        else:
            is_chat = group.is_chat or (listed in _CHAT_LISTS and not may_be_notes)
            self.groups.append(inner := Group(name, [], keys.get("userid") or group.owner, is_chat))
            for member in numbered(place, keys[listed]):
                self.add(*member, inner)


def _is_pair(value: list[Any]) -> bool:
    """Whether it is a message in the manner of ["user", "Hello."]."""
    return len(value) == 2 and isinstance(value[0], str) and bool(usual_role(value[0]))


def _unwrapped(message: dict[str, Any]) -> dict[str, Any]:
    """LangChain keeps a message under "data" or "kwargs", and calls its role "type"."""
    lineage = message.get("id") if "lc" in message else None  # It ends with a class: "AIMessage".
    if isinstance(lineage, list) and lineage and usual_role(str(lineage[-1])):
        message = message | {"role": lineage[-1]}
    for key in ("data", "kwargs", "message"):
        if isinstance(inner := message.get(key), dict) and "content" in inner:
            message = {name: value for name, value in message.items() if name != key} | inner
    if "blocks" in message and "content" not in message:  # LlamaIndex
        message = message | {"content": message["blocks"]}
    if "role" not in message and message.get("type") in ("human", "ai", "system", "tool"):
        message = message | {"role": message["type"]}
    is_result = any(map(message.get, _CALL_IDS))
    if is_result or ("role" not in message and _WORKING.fullmatch(str(message.get("type")))):
        message = message | {"role": "tool"}
    return message


FORMAT = Format("json", read, suffixes=(".json", ".jsonl", ".ndjson"), names_users=True)
