"""Open WebUI's export: a list of chats, each a tree of messages under `chat.history`."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from fadewell.records import Turn
from fadewell.transfer.decoding import TextFile
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.branches import shown_branch
from fadewell.transfer.formats.content import Content, Format, Glance, ImportSource
from fadewell.transfer.formats.json_values import numbered, records
from fadewell.transfer.formats.roles import speaking_role

# Reasoning, tool calls and code runs are folded into the reply like this.
_WORKING = re.compile(r'<details\s+type="\w+".*?(?:</details>|\Z)', re.DOTALL)


def recognises(glance: Glance) -> bool:
    return bool(glance.keys & {"chat.history.messages", "chat.messages"}) or any(
        key.startswith("history.messages.") and key.endswith(".parentId") for key in glance.keys
    )


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    for place, record in records(file):
        content = Content()
        with content.skipping_damage(place):
            chat, owner = record.get("chat", record), record.get("user_id")
            messages = numbered(place, _shown(chat))
            title = record.get("title") or chat.get("title")
            if str(owner).startswith("shared-"):  # The copy behind a chat's public link.
                content.skipped += len(messages)
            else:
                to_turn = partial(_turn, title, record.get("created_at"), source)
                content.add_chat(record.get("id") or title, messages, to_turn, owner)
        yield content


def _shown(chat: Any) -> list[Any]:
    history = chat.get("history") or {}
    if not history.get("messages"):
        return list(chat["messages"])
    current = history.get("currentId")
    return shown_branch(history["messages"], "parentId", current, lambda m: m.get("timestamp") or 0)


def _turn(title: object, begun: object, source: ImportSource, message: Any) -> Turn | None:
    if (role := speaking_role(message["role"])) is None:
        return None
    replies = [item for item in message.get("output") or [] if item.get("type") == "message"]
    text = fields.to_text(message.get("content") or [reply.get("content") for reply in replies])
    text = _WORKING.sub("", text).strip() if role == "assistant" else text
    at = source.moment(message.get("timestamp") or begun)
    return Turn(role, text, at, role=role, metadata=fields.titled(title))


FORMAT = Format("open-webui", read, recognises, is_streamed=True)
