"""Claude Code's transcripts in ~/.claude/projects. Most of their "user" lines nobody typed."""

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
)
from fadewell.transfer.formats.rewinds import Rewinds
from fadewell.transfer.formats.sessions import session_lines, session_turn

_OWN_KEYS = frozenset({"parentUuid", "leafUuid", "isSidechain", "isSnapshotUpdate"})
_NOT_SPOKEN = """
    isMeta isSidechain isCompactSummary isVisibleInTranscriptOnly isApiErrorMessage toolUseResult
    wakeupSource
    """.split()  # noqa: SIM905


def recognises(glance: Glance) -> bool:
    return bool(glance.keys & _OWN_KEYS) or any(
        glance.has("sessionId", "type", key) for key in ("message.role", "operation")
    )


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    content, rewinds = Content(), Rewinds()
    said: list[tuple[FilePlace, Turn, str, str | None]] = []
    seen = source.cache.setdefault("uuids", set())  # A resumed session repeats the earlier lines.
    for place, line in session_lines(file, content):
        with content.skipping_damage(place):
            turn = _turn(line, source)
            rewinds.add(line, turn.role if turn else None)
            mark = (uuid := line.get("uuid"), turn.at, hash(turn.text)) if turn else None
            if turn is None or mark in seen:
                content.skipped += 1
                continue
            if uuid:
                seen.add(mark)
            said.append((place, turn, str(line.get("sessionId") or file.path.stem), uuid))
    rewound, chats = rewinds.rewound(), dict[str, FoundChat]()
    for place, turn, session, uuid in said:
        chat = chats.setdefault(session, FoundChat(session))
        if uuid in rewound:
            chat.rewound.append(turn)
            content.skipped += 1
        else:
            chat.turns.append((place, turn))
    content.chats = list(chats.values())
    yield content


def _turn(line: Any, source: ImportSource) -> Turn | None:
    if (said := said_in(line)) is None:
        return None
    role, written, line = said
    return session_turn(role, written, source.moment(line.get("timestamp")), line.get("cwd"))


def said_in(line: Any) -> tuple[str, str, Any] | None:
    """The role and the words of a line that the user or the assistant said, and its fields."""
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
    return role, fields.to_text(message["content"]), line


FORMAT = Format(
    "claude-code", read, recognises, layout=r"(?:projects/[^/]+/)?[^/]+\.jsonl", is_streamed=True
)
