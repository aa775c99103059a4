"""Claude Code's transcripts in ~/.claude/projects. Most of their "user" lines nobody typed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from fadewell.records import Turn
from fadewell.transfer.decoding import FilePlace, TextFile
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.content import (
    Content,
    Format,
    FoundChat,
    Glance,
    ImportSource,
    tidied_turn,
)
from fadewell.transfer.formats.json_values import parse, records

_OWN_KEYS = frozenset({"parentUuid", "leafUuid", "isSidechain", "isSnapshotUpdate"})
_NOT_SPOKEN = """
    isMeta isSidechain isCompactSummary isVisibleInTranscriptOnly isApiErrorMessage toolUseResult
    """.split()  # noqa: SIM905
# Shell commands and notices. The tags that other harnesses share are in text/markup.py.
_PROGRAM_BLOCK = re.compile(
    r"<((?:bash|task|teammate|cross-session)[-_][\w-]+)"
    r"(?: [^<>]*)?>.*?(?:</\1>|\Z)|\[Request interrupted by user[^\]\n]*\]"
    r"|</?user-memory-input>",  # Only the tags: the person typed what is between them.
    re.DOTALL,
)


def recognises(glance: Glance) -> bool:
    return bool(glance.keys & _OWN_KEYS) or any(
        glance.has("sessionId", "type", key) for key in ("message.role", "operation")
    )


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    content = Content()
    sessions: defaultdict[str, list[tuple[FilePlace, Any]]] = defaultdict(list)
    seen = source.cache.setdefault("uuids", set())  # A resumed session repeats the earlier lines.
    for place, line in _lines(file, content):
        with content.skipping_damage(place):
            turn = _turn(line, source)
            mark = (line.get("uuid"), turn.at, hash(turn.text)) if turn else None
            if turn is None or mark in seen:
                content.skipped += 1
                continue
            if line.get("uuid"):
                seen.add(mark)
            sessions[str(line.get("sessionId") or file.path.stem)].append((place, turn))
    content.chats = [FoundChat(name, turns) for name, turns in sessions.items()]
    yield content


def _lines(file: TextFile, content: Content) -> Iterator[tuple[FilePlace, Any]]:
    """A session that is running, or was killed, leaves a line half written."""
    if not re.match(r'\s*\{ *"', file.head()):
        yield from records(file)
        return
    for number, line in file.lines():
        if (value := parse(line)) is None:
            content.skip(number, "the JSON is broken, or cut short.")
        else:
            yield number, value


def _turn(line: Any, source: ImportSource) -> Turn | None:
    role, message = line.get("type"), line.get("message")
    attachment = line.get("attachment") or {}
    if attachment.get("type") == "queued_command":  # Typed while the assistant was at work.
        role, message, line = "user", {"content": attachment.get("prompt")}, attachment | line
    if (
        role not in ("user", "assistant")
        or any(line.get(flag) for flag in _NOT_SPOKEN)
        or (line.get("origin") or {}).get("kind", "human") != "human"
        or message.get("model") == "<synthetic>"
    ):
        return None
    written = fields.to_text(message["content"])
    text = _PROGRAM_BLOCK.sub("", written).strip() if role == "user" else written
    metadata = {"folder": line["cwd"]} if line.get("cwd") else {}
    at = source.moment(line.get("timestamp"))
    return tidied_turn(role, written, text, at, metadata) if text else None


FORMAT = Format(
    "claude-code", read, recognises, layout=r"(?:projects/[^/]+/)?[^/]+\.jsonl", is_streamed=True
)
