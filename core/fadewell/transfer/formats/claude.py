"""The export of the Claude app: its conversations, and what it remembers of the user."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from fadewell.records import Turn
from fadewell.transfer.decoding import FilePlace, TextFile
from fadewell.transfer.formats import claude_manifest, fields
from fadewell.transfer.formats.branches import shown_branch
from fadewell.transfer.formats.content import (
    Content,
    Format,
    FoundNote,
    Glance,
    ImportSource,
    tidied_turn,
)
from fadewell.transfer.formats.json_values import numbered, records
from fadewell.transfer.formats.prose import markdown_notes
from fadewell.transfer.formats.roles import speaking_role

_MEMORY_KEYS = frozenset({"conversations_memory", "project_memories", "memory_files"})
_PARENT = "parent_message_uuid"
_UNSAID = re.compile(
    r"(?:```\n)?This block is not supported on your current device yet\.(?:\n```)?"
    r"|<antThinking>.*?(?:</antThinking>|\Z)",
    re.DOTALL,
)
_BOLD_LINE = re.compile(r"^\*{1,2}([^*\n]+)\*{1,2}[ \t]*$", re.MULTILINE)  # Memories' headings.


def recognises(glance: Glance) -> bool:
    has_chats = glance.has("chat_messages.sender") or glance.has("chat_messages", "uuid", "account")
    return has_chats or bool(glance.keys & _MEMORY_KEYS)


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    for place, record in records(file):
        if isinstance(record, dict) and "data_files" in record:  # With the format stated.
            yield from claude_manifest.read(file, source)
            return
        content = Content()
        with content.skipping_damage(place):
            if _MEMORY_KEYS & record.keys():
                content.notes += _memories(place, record, source)
            else:
                messages = numbered(place, _shown(record))
                name = record.get("uuid") or record.get("name")
                owner = (record.get("account") or {}).get("uuid")
                content.add_chat(name, messages, partial(_turn, record, source), owner)
        yield content


def _shown(conversation: Any) -> list[Any]:
    """Newer exports hold the abandoned branches too. Older ones do not link their messages."""
    messages: list[Any] = conversation["chat_messages"]
    if not all(isinstance(m, dict) and m.get("uuid") and m.get(_PARENT) for m in messages):
        return messages
    nodes = {message["uuid"]: message for message in messages}
    roots = [message[_PARENT] for message in messages if message[_PARENT] not in nodes]
    if len(set(roots)) != 1 or len(roots) == len(messages):
        return messages
    current = conversation.get("current_leaf_message_uuid")
    return shown_branch(nodes, _PARENT, current, lambda message: str(message.get("created_at")))


def _turn(conversation: Any, source: ImportSource, message: Any) -> Turn | None:
    if (role := speaking_role(message["sender"])) is None:
        return None
    at = source.moment(message.get("created_at") or conversation.get("created_at"))
    words = _spoken(message)
    written, text = fields.to_text(message.get("text")) or words, _UNSAID.sub("", words).strip()
    return tidied_turn(role, written, text, at, fields.titled(conversation.get("name")))


def _spoken(message: Any) -> str:
    """`text` may be empty, or have the thinking run into it, so the blocks come first."""
    blocks = message.get("content") or []
    if isinstance(blocks, str):
        return blocks
    spoken = [block.get("text") for block in blocks if block.get("type") in ("text", "voice_note")]
    if words := fields.to_text(spoken):
        return words
    text = fields.to_text(message.get("text"))
    for block in blocks:
        text = text.replace(fields.to_text(block.get("thinking")), "")
    return text


def _memories(place: FilePlace, record: Any, source: ImportSource) -> Iterator[FoundNote]:
    """Each is a page of Markdown: one for the account, one for each project, and files."""
    owner = str(record["account_uuid"]) if record.get("account_uuid") else None
    projects = record.get("project_memories") or {}
    pages: list[tuple[Any, dict[str, str], Any]] = [(record.get("conversations_memory"), {}, None)]
    pages += [(text, {"project": id}, None) for id, text in projects.items()]
    for file in record.get("memory_files") or []:
        metadata = {"note": PurePosixPath(file["path"]).stem}
        pages.append((file.get("content"), metadata, file.get("updated_at")))
    for text, metadata, changed in pages:
        at = source.moment(changed)
        for _, note in markdown_notes(_BOLD_LINE.sub(r"# \1", source.mask(fields.to_text(text)))):
            yield FoundNote(place, replace(note, metadata=metadata, at=at), owner)


FORMAT = Format(
    "claude",
    read,
    recognises,
    layout=r"conversations[\d-]*\.json|memories(?:/[^/]+)?\.json",
    is_streamed=True,
)
