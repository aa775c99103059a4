"""ChatGPT's conversations.json, whole or split into conversations-000.json and so on."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from fadewell.records import Turn
from fadewell.transfer.decoding import FilePlace, TextFile
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.branches import shown_branch
from fadewell.transfer.formats.content import Content, Format, Glance, ImportSource, tidied_turn
from fadewell.transfer.formats.json_values import numbered, parse, records
from fadewell.transfer.formats.roles import speaking_role

_SHOWN_CONTENT = ("text", "multimodal_text")
_NAMES = ("conversation_id", "id", "title")
# A widget in a reply: U+E200, its sort and its arguments parted by U+E202, and U+E201.
_WIDGET = re.compile("( ?)\ue200([^\ue200\ue201]*)\ue201")
_LEFTOVER = re.compile(
    r" ?【[^【】\n]{0,40}†[^【】\n]{0,200}】| ?:contentReference\[oaicite:\d+\]\{index=\d+\}"
    "|[\ue200-\ue206]"
)


def recognises(glance: Glance) -> bool:
    return any(key.startswith("mapping.") and key.endswith(".message") for key in glance.keys)


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    for place, conversation in records(file):
        content = Content()
        add_conversation(content, place, conversation, source)
        yield content


def add_conversation(
    content: Content, place: FilePlace, conversation: Any, source: ImportSource
) -> None:
    with content.skipping_damage(place):
        nodes = conversation["mapping"]
        branch = shown_branch(nodes, "parent", conversation.get("current_node"), _time_of)
        messages = numbered(place, [node["message"] for node in branch if node.get("message")])
        name = next((conversation[key] for key in _NAMES if conversation.get(key)), None)
        content.add_chat(name, messages, partial(_turn, conversation, source))


def _time_of(node: Any) -> float:
    time = (node.get("message") or {}).get("create_time")
    return 0 if isinstance(time, str) else float(time or 0)


def _turn(conversation: Any, source: ImportSource, message: Any) -> Turn | None:
    role, content = speaking_role(message["author"]["role"]), message.get("content") or {}
    if (
        role is None
        or message.get("recipient") not in (None, "all")
        or content.get("content_type", "text") not in _SHOWN_CONTENT
        or (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    ):
        return None
    written = fields.to_text(content.get("parts"))
    text = _LEFTOVER.sub("", _WIDGET.sub(_widget_words, written)).strip()
    at = source.moment(message.get("create_time") or conversation.get("create_time"))
    return tidied_turn(role, written, text, at, fields.titled(conversation.get("title")))


def _widget_words(widget: re.Match[str]) -> str:
    """An entity or a link is part of its sentence. Citations, images and the like are not."""
    space = widget[1]
    sort, *arguments = str(widget[2]).split("\ue202")
    first, second = [*arguments, "", ""][:2]
    if sort.endswith("entity") or sort == "product":
        return space + _entity_name(first)
    if sort in ("url", "link_title", "video"):
        return space + (f"{first} ({second})" if "://" in second else first)
    return ""


def _entity_name(written: str) -> str:
    """The first text after the entity's sort, in ["city", "Lisbon", "capital of Portugal"]."""
    if not isinstance(parts := parse(written), list):
        return written
    return next((part for part in parts[1:] if isinstance(part, str)), "")


FORMAT = Format("chatgpt", read, recognises, layout=r"conversations[\d-]*\.json", is_streamed=True)
