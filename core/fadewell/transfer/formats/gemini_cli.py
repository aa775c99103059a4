"""Gemini CLI's sessions in ~/.gemini/tmp: one JSON object, or JSON Lines that build one up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from fadewell.records import Turn
from fadewell.transfer.decoding import FilePlace, TextFile
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.content import Content, Format, Glance, ImportSource
from fadewell.transfer.formats.json_values import numbered
from fadewell.transfer.formats.sessions import session_lines, session_turn

_ROLES = {"user": "user", "gemini": "assistant", "model": "assistant"}
_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)")
_FOLDER = re.compile(
    r"(?:<session_context>|This is the Gemini CLI).*?"
    r"(?:working in the directory: |Workspace Directories:\W*?- )([^\n]+)",
    re.DOTALL,
)


@dataclass
class _Session:
    about: dict[str, Any] = field(default_factory=dict)
    messages: dict[object, tuple[FilePlace, Any]] = field(default_factory=dict)  # By id.


def recognises(glance: Glance) -> bool:
    return glance.has("sessionId", "projectHash") or glance.has(
        "sessionId", "startTime", "lastUpdated", "messages.type"
    )


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    content, session = Content(), _Session()
    for place, record in session_lines(file, content):
        with content.skipping_damage(place):
            _apply(session, place, record)
    if session.about.get("kind") == "subagent":  # Its "user" is another model.
        content.skipped += len(session.messages)
    else:
        name = session.about.get("sessionId") or file.path.stem
        to_turn = partial(_turn, _folder(file, session), source)
        content.add_chat(name, list(session.messages.values()), to_turn)
    yield content


def _apply(session: _Session, place: FilePlace, record: Any) -> None:
    """A message is written again whenever it grows. Patches only trim what the model is sent."""
    messages = session.messages
    if "$rewindTo" in record:
        while record["$rewindTo"] in messages:
            messages.popitem()
    elif "type" in record:
        messages[record.get("id", place)] = place, record
    elif "$patch" not in record:
        session.about |= (about := record.get("$set", record))
        said = {_words(message) for _, message in messages.values()}
        for inner, message in numbered(place, about.get("messages") or []):
            if _words(message) not in said:  # A history that is written anew may have new ids.
                messages.setdefault(message.get("id", inner), (inner, message))


def _words(message: Any) -> str:
    """`displayContent` is what was typed, before the files and commands in it were expanded."""
    return fields.to_text(message.get("displayContent") or message.get("content"))


def _turn(folder: str | None, source: ImportSource, message: Any) -> Turn | None:
    role, written = _ROLES.get(fields.plain(message["type"])), _words(message)
    if role is None or (role == "user" and _COMMAND.match(written)):
        return None
    return session_turn(role, written, source.moment(message.get("timestamp")), folder)


def _folder(file: TextFile, session: _Session) -> str | None:
    """It is told to the model at the start, and noted beside the folder of the sessions."""
    for _, message in session.messages.values():
        if found := _FOLDER.match(_words(message)):
            return found[1].strip()
    marker = Path(file.path.parent.parent, ".project_root")
    if file.path.parent.name == "chats" and marker.is_file() and not marker.is_symlink():
        return marker.read_text("utf-8", "replace").strip()
    return None


FORMAT = Format(
    "gemini-cli", read, recognises, layout=r"(?:(?:tmp/[^/]+/)?chats/)?session-[^/]+\.jsonl?"
)
